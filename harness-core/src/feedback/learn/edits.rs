//! Pending edits to the files that a lesson changes. No file is written until every edit has succeeded.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::feedback::inventory::to_display_path;
use crate::formats::{markdown, yaml};
use crate::host::project::Project;
use crate::util::text;

const HEADING: &str = "Learned rules";

pub(super) struct PendingEdits<'a> {
    project: Project<'a>,
    /// The new text of each file, by its absolute path.
    pub texts: BTreeMap<String, String>,
}

impl<'a> PendingEdits<'a> {
    pub(crate) fn new(project: Project<'a>) -> Self {
        Self { project, texts: BTreeMap::new() }
    }

    /// Returns the exact text of `file`, including the pending edits.
    pub(crate) fn load_text(&mut self, file: &str) -> Result<&mut String> {
        let path = self.project.path(file);
        let add_file_to_error = |error: Error| error.in_file(to_display_path(self.project, &path));
        let text = if self.texts.contains_key(&path) {
            None
        } else {
            self.project.read_for_edit(&path).map_err(add_file_to_error)?
        };
        Ok(self.texts.entry(path).or_insert(text.unwrap_or_default()))
    }

    pub(crate) fn add_item(&mut self, file: &str, keys: &[&str], item: &impl Serialize) -> Result<()> {
        let text = self.load_text(file)?;
        *text = yaml::add_item(file, text, keys, item)?;
        Ok(())
    }

    /// Appends `line` to `file`.
    pub(crate) fn add_line(&mut self, file: &str, line: &str) -> Result<()> {
        let text = self.load_text(file)?;
        insert_lines(text, text.len(), &format!("{line}\n"));
        Ok(())
    }

    /// Appends `rule` to the list under `HEADING` in `file`, and returns its line number.
    pub(crate) fn add_rule(&mut self, file: &str, rule: &str) -> Result<u32> {
        let name = to_display_path(self.project, &self.project.path(file));
        let text = self.load_text(file)?;
        if find_list_end(text).is_none() {
            let ends_with_blank_line = text.is_empty() || text.ends_with("\n\n") || text.ends_with("\n\r\n");
            insert_lines(text, text.len(), &format!("{}## {HEADING}\n", if ends_with_blank_line { "" } else { "\n" }));
        }
        let (offset, has_items) = find_list_end(text).ok_or_else(|| {
            Error::config("the file ends inside a code block or a comment")
                .in_file(name)
                .with_help("close the code block or comment first")
        })?;
        let needs_trailing_blank =
            !has_items && text.get(offset..).and_then(|rest| rest.lines().next()).is_some_and(|line| !line.is_empty());
        let blank = |is_needed: bool| if is_needed { "\n" } else { "" };
        // An unescaped `<!--` would hide the rule from an agent that strips comments.
        let item =
            format!("{}- {}\n{}", blank(!has_items), rule.replace("<!--", "<\\!--"), blank(needs_trailing_blank));
        let start = insert_lines(text, offset, &item);
        Ok(text::line_number_at(text, start) + u32::from(!has_items))
    }
}

/// Inserts `lines` at byte `offset`, using the line ending of `text`. Returns the offset at which they start.
fn insert_lines(text: &mut String, offset: usize, lines: &str) -> usize {
    let end = text::detect_line_ending(text);
    let separator =
        if text.get(..offset).is_some_and(|head| !head.is_empty() && !head.ends_with('\n')) { end } else { "" };
    text.insert_str(offset, &[separator, &lines.replace('\n', end)].concat());
    offset + separator.len()
}

/// Returns the end offset of the list directly under `HEADING`, and whether the list has any items.
fn find_list_end(text: &str) -> Option<(usize, bool)> {
    let heading =
        markdown::parse_headings(text).into_iter().find(|heading| heading.text.eq_ignore_ascii_case(HEADING))?;
    let (mut end, mut last_item) = (heading.body.start, None);
    for line in text.get(heading.body.clone())?.split_inclusive('\n') {
        let follows_item = last_item == Some(end) && line.starts_with(char::is_alphanumeric);
        end += line.len();
        if line.trim().is_empty() {
            continue;
        }
        if !(follows_item || line.starts_with(' ') || line.starts_with("- ") || line.starts_with("* ")) {
            break;
        }
        last_item = Some(end);
    }
    Some((last_item.unwrap_or(heading.body.start), last_item.is_some()))
}
