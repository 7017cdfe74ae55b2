//! Finds the entries between two headings, and decides which of them are slots.

use super::headings::{SectionRole, is_explanation};
use super::{Line, bullets, fields, rows, values};
use crate::formats::markdown::LineIndex;
use crate::report::Finding;
use crate::util::text::{collapse_whitespace, truncate_with_ellipsis};
use crate::validation::constraints::slot::{Field, Slot, SlotKind, SlotLayout, SlotSource};

/// A heading and the lines up to the next heading. The text before the first heading has level 0.
pub(super) struct Passage<'a> {
    pub title: &'a str,
    pub level: u8,
    pub line: u32,
    /// The byte offset of the heading.
    pub start: usize,
    pub body: Vec<Line<'a>>,
    pub has_subheadings: bool,
    pub role: SectionRole,
}

/// The slots of a file, and the entries that look like slots but are not run.
pub(super) struct Entries<'a> {
    pub file: &'a str,
    pub line_index: &'a LineIndex,
    pub slots: Vec<Slot>,
    pub skipped: Vec<Finding>,
}

impl Entries<'_> {
    pub(super) fn add_passage(&mut self, passage: &Passage<'_>) {
        let block = parse_block(passage);
        let has_fields = block.is_some();
        let mut sources: Vec<_> =
            block.into_iter().chain(rows::parse_rows(&passage.body, has_fields, self.line_index)).collect();
        let SectionRole::Slots(kind) = passage.role else {
            return sources.into_iter().for_each(|source| self.add_outside_section(source, passage.role));
        };
        let skipped_count = self.skipped.len();
        let is_explanation = passage.level > 2 && is_explanation(passage.title);
        if !has_fields {
            sources.extend(self.parse_list(passage, is_explanation));
        }
        let is_bare_heading = sources.is_empty() && self.skipped.len() == skipped_count && !passage.has_subheadings;
        if is_bare_heading && passage.level > 2 && !is_explanation && !values::is_enforcement_name(passage.title) {
            self.skip_entry(passage.title, passage.line, "it has no fields; add `- **Enforcement**:` below it");
        }
        sources.sort_by_key(|source| source.line);
        for mut source in sources {
            if matches!(source.layout, SlotLayout::Row(_) | SlotLayout::Item) && is_group_title(passage.title) {
                source.fields.push(Field { name: fields::GROUP_FIELD.into(), value: passage.title.into() });
            }
            if source.get_field(fields::GUESSED_NAME_FIELD).is_some() && !has_enforcement(&source) {
                self.skip_entry(&source.name, source.line, "its table has no Constraint or Enforcement column");
            } else {
                self.slots.push(values::parse_slot(self.file, kind, source));
            }
        }
    }

    /// Returns the list items that are slots: those with a checkbox, and all below a heading such as `### Agent`.
    fn parse_list(&mut self, passage: &Passage<'_>, is_explanation: bool) -> Vec<SlotSource> {
        let has_enforcement = values::is_enforcement_name(passage.title);
        let mut sources = Vec::new();
        for (source, has_checkbox) in bullets::parse_list_items(&passage.body, self.line_index) {
            if has_checkbox || has_enforcement {
                sources.push(source);
            // An item that defines an enforcement is part of a legend.
            } else if !is_explanation && !values::is_enforcement_name(&source.name) {
                self.skip_entry(&source.name, source.line, "it has no fields; give it a `### ` heading and fields");
            }
        }
        sources
    }

    /// Outside a constraints section, only a complete entry runs.
    fn add_outside_section(&mut self, source: SlotSource, role: SectionRole) {
        let has_field = |name: &str| source.get_field(name).is_some_and(|value| !value.is_empty());
        let is_block = matches!(source.layout, SlotLayout::Block { .. });
        let has_rule = if is_block {
            has_field("rule") || has_field("what it checks")
        } else {
            role == SectionRole::Unknown && source.get_field(fields::GUESSED_NAME_FIELD).is_none()
        };
        let has_enforcement = has_enforcement(&source);
        if !(has_enforcement || (has_rule && (has_field("tool") || has_field("enforcement")))) {
            return;
        }
        let is_gc_rule = has_field("auto-fix") || (is_block && has_field("what it checks"));
        let is_documented_row = source.get_field("enforcement").is_some_and(|value| value == value.to_uppercase());
        let kind = if is_gc_rule { SlotKind::GarbageCollection } else { SlotKind::Constraint };
        let slot = values::parse_slot(self.file, kind, source);
        let is_complete = has_enforcement && (slot.tool.is_ok() || is_documented_row || (is_block && has_rule));
        if role == SectionRole::Unknown && is_complete {
            self.slots.push(slot);
        } else {
            self.skip_entry(&slot.name, slot.line, "it is outside `## Constraints`; move it there, or comment it out");
        }
    }

    fn skip_entry(&mut self, name: &str, line: u32, reason: &str) {
        let message = format!("\"{}\" is not run, because {reason}", truncate_with_ellipsis(name, 80));
        self.skipped.push(Finding::with_location(self.file, line, message));
    }
}

fn has_enforcement(source: &SlotSource) -> bool {
    source.get_field("enforcement").and_then(values::parse_enforcement).is_some()
}

/// Whether `title` gives the enforcement or the scope of the rows and items below it.
fn is_group_title(title: &str) -> bool {
    values::parse_enforcement(title).is_some() || values::parse_title_scopes(title).is_some()
}

/// Parses the heading and its fields as one entry, if any field is known.
fn parse_block(passage: &Passage<'_>) -> Option<SlotSource> {
    let (mut fields, values): (Vec<Field>, Vec<_>) = bullets::parse_fields(&passage.body).into_iter().unzip();
    fields::rename_aliases(&mut fields);
    fields.iter().find(|field| fields::is_known_field(&field.name))?;
    let end = values.last().map_or(passage.start, |value| value.end);
    let layout = SlotLayout::Block { values, end };
    let mut source = SlotSource { name: collapse_whitespace(passage.title), line: passage.line, fields, layout };
    if source.name.is_empty() {
        source.name = collapse_whitespace(source.get_field("rule").unwrap_or("Constraint"));
    }
    let introduction = bullets::extract_introduction(&passage.body);
    source.fields.push(Field { name: fields::INTRODUCTION_FIELD.into(), value: introduction });
    Some(source)
}
