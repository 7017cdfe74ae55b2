//! Edits to `HARNESS.md`. Each edit replaces one byte range and preserves the rest of the file.

mod constrain;
mod status;

use std::ops::Range;

pub use constrain::{ConstraintChange, EditedDocument};
pub(super) use status::parse_last_audit_date;
pub use status::write_status;

use super::parse::{Document, Section, iter_lines};
use crate::error::Result;
use crate::host::project::Project;
use crate::util::text::detect_line_ending;

/// The original text of a file and the pending replacements.
struct DocumentEditor {
    text: String,
    document: Document,
    splices: Vec<(Range<usize>, String)>,
}

impl DocumentEditor {
    fn open(project: Project<'_>, file: &str) -> Result<Self> {
        let text = project.read_for_edit(file)?.unwrap_or_default();
        Ok(Self { document: Document::parse(file, &text)?, text, splices: Vec::new() })
    }

    /// Queues a replacement of `range`, converting newlines in `replacement` to the file's line ending.
    fn splice(&mut self, range: Range<usize>, replacement: &str) {
        self.splices.push((range, replacement.replace('\n', detect_line_ending(&self.text))));
    }

    /// Appends `paragraph` to `section`, before any trailing `---`.
    fn append_paragraph(&mut self, section: &Section, paragraph: &str) {
        let is_blank_or_separator =
            |text: &str| text.chars().all(|c| c.is_whitespace() || "*_".contains(c)) || text.trim() == "---";
        let last = iter_lines(&self.text, section.start..section.body.end)
            .filter(|line| !is_blank_or_separator(line.text))
            .last();
        let end = last.map_or(section.body.end, |line| line.end());
        // Directly above a `---`, the paragraph would parse as a setext heading.
        let needs_blank_line =
            iter_lines(&self.text, end..section.body.end).nth(1).is_some_and(|next| !next.is_blank());
        self.splice(end..end, &format!("\n\n{paragraph}{}", if needs_blank_line { "\n" } else { "" }));
    }

    /// Inserts `section` at the byte offset `before`, or at the end of the file if `before` is `None`.
    fn add_section(&mut self, before: Option<usize>, section: &str) {
        let end = self.text.len();
        match before {
            Some(start) => self.splice(start..start, &format!("{section}\n\n")),
            None if self.text.is_empty() => self.splice(0..0, &format!("# Harness\n\n{section}\n")),
            None if self.text.ends_with('\n') => self.splice(end..end, &format!("\n{section}\n")),
            None => self.splice(end..end, &format!("\n\n{section}\n")),
        }
    }

    fn apply_splices(mut self) -> String {
        // Apply in reverse order, so that the remaining offsets stay valid.
        self.splices.sort_by_key(|(range, _)| (range.start, range.end));
        for (range, replacement) in self.splices.into_iter().rev() {
            self.text.replace_range(range, &replacement);
        }
        self.text
    }
}
