//! A lenient parser for hand-written `HARNESS.md` files.

mod active;
mod bullets;
mod entries;
mod fields;
mod headings;
mod rows;
mod values;

use std::ops::Range;

pub(super) use active::span_length;
pub(super) use fields::{INTRODUCTION_FIELD, KNOWN_FIELDS};

use self::entries::{Entries, Passage};
use self::headings::SectionRole;
use super::slot::{Slot, SlotKind};
pub use crate::config::policy_files::CONSTRAINT_FILES as FILE_NAMES;
use crate::error::{Error, ErrorKind, Optional, Result};
use crate::formats::markdown;
use crate::formats::markdown::{Heading, LineIndex};
use crate::host::project::Project;
use crate::report::Finding;

const SIZE_LIMIT: usize = 4 << 20;

/// A parsed `HARNESS.md`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    /// The file, relative to the project root.
    pub file: String,
    /// The constraints and garbage-collection rules, in document order.
    pub slots: Vec<Slot>,
    /// The entries that look like constraints but are not run, each with the reason.
    pub skipped_entries: Vec<Finding>,
    /// The text with comments and fenced examples replaced by spaces.
    pub(super) active_text: String,
    pub(super) sections: Vec<Section>,
}

/// A recognized level 2 section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Section {
    pub kind: SectionKind,
    pub start: usize,
    pub body: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SectionKind {
    Slots(SlotKind),
    Status,
}

/// One line, without its line ending.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub start: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub(crate) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

/// Iterates over the lines in the byte `range` of `text`.
pub(super) fn iter_lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> + Clone {
    text.get(range.clone()).unwrap_or("").split_inclusive('\n').scan(range.start, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some(Line { start, text: line.trim_end_matches(['\r', '\n']) })
    })
}

impl Document {
    /// Loads the entries of the project's constraints files, if it has any. An unrelated file may have the same name,
    /// so `file` is the first one with slots.
    pub fn load(project: Project<'_>) -> Result<Option<Self>> {
        if project.host.is_untrusted() {
            return Ok(None);
        }
        let mut documents = Vec::new();
        for file in FILE_NAMES {
            documents.extend(project.read_text(file).optional()?.map(|text| Self::parse(file, &text)).transpose()?);
        }
        documents.dedup_by(|second, first| second.active_text == first.active_text);
        documents.sort_by_key(|document| document.slots.is_empty());
        Ok(documents.into_iter().reduce(Self::merge_entries))
    }

    /// Appends the entries of `other`, except the slots that are copies.
    fn merge_entries(mut self, mut other: Self) -> Self {
        let is_copy =
            |slot: &Slot| self.slots.iter().any(|own| own.name == slot.name && own.source.fields == slot.source.fields);
        other.slots.retain(|slot| !is_copy(slot));
        self.slots.append(&mut other.slots);
        self.skipped_entries.append(&mut other.skipped_entries);
        self
    }

    /// Parses `text` as the content of `file`. Invalid field values are recorded in the `errors` of their slot.
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        if text.len() > SIZE_LIMIT {
            return Err(Error::new(ErrorKind::Limit, format!("larger than {} MiB", SIZE_LIMIT >> 20)).in_file(file));
        }
        let active = active::blank_inactive_text(text).map_err(|error| error.in_file(file))?;
        let mut headings = markdown::parse_headings(&active);
        // CommonMark treats a paragraph directly above `---` as a heading, but authors mean a separator.
        headings.retain(|heading| is_atx_heading(&active, heading) || headings::find_section_kind(heading).is_some());
        let line_index = LineIndex::new(&active);
        let mut entries = Entries { file, line_index: &line_index, slots: Vec::new(), skipped: Vec::new() };
        split_passages(&active, &headings).iter().for_each(|passage| entries.add_passage(passage));
        let Entries { slots, skipped: skipped_entries, .. } = entries;
        let sections = find_sections(&headings, active.len());
        Ok(Self { file: file.into(), slots, skipped_entries, active_text: active, sections })
    }

    /// Iterates over the slots of the given `kind`.
    pub fn iter_slots(&self, kind: SlotKind) -> impl Iterator<Item = &Slot> + Clone {
        self.slots.iter().filter(move |slot| slot.kind == kind)
    }

    /// Finds the constraint named `name`, ignoring case.
    pub fn find_constraint(&self, name: &str) -> Option<&Slot> {
        let name = crate::util::text::collapse_whitespace(name).to_lowercase();
        self.iter_slots(SlotKind::Constraint).find(|slot| slot.name.to_lowercase() == name)
    }

    pub(super) fn find_section(&self, section_kind: SectionKind) -> Option<&Section> {
        self.sections.iter().find(|section| section.kind == section_kind)
    }
}

fn is_atx_heading(text: &str, heading: &Heading<'_>) -> bool {
    text.get(heading.range.clone()).is_some_and(|source| source.trim_start().starts_with('#'))
}

/// Splits `text` at each of its `headings`.
fn split_passages<'a>(text: &'a str, headings: &[Heading<'a>]) -> Vec<Passage<'a>> {
    let get_start = |index: usize| headings.get(index).map_or(text.len(), |heading| heading.range.start);
    let body = iter_lines(text, text.len() - crate::util::text::strip_bom(text).len()..get_start(0)).collect();
    let role = SectionRole::Unknown;
    let mut passages = vec![Passage { title: "", level: 0, line: 1, start: 0, body, has_subheadings: true, role }];
    let mut ancestors: Vec<(u8, SectionRole)> = Vec::new();
    for (index, heading) in headings.iter().enumerate() {
        // The title of the file does not determine the role of its level 2 sections.
        ancestors.retain(|(level, _)| *level < heading.level && heading.level > 2);
        let parent = ancestors.last().map_or(SectionRole::Unknown, |(_, role)| *role);
        let role = headings::classify_section(heading, parent);
        ancestors.push((heading.level, role));
        passages.push(Passage {
            title: heading.text,
            level: heading.level,
            line: heading.line,
            start: heading.range.start,
            body: iter_lines(text, heading.range.end..get_start(index + 1)).collect(),
            has_subheadings: headings.get(index + 1).is_some_and(|next| next.level > heading.level),
            role,
        });
    }
    passages
}

fn find_sections(headings: &[Heading<'_>], text_length: usize) -> Vec<Section> {
    let top_level: Vec<_> = headings.iter().filter(|heading| heading.level <= 2).collect();
    let ends = top_level.iter().skip(1).map(|next| next.range.start).chain([text_length]);
    let build_section = |(heading, end): (&&Heading<'_>, usize)| {
        let kind = headings::find_section_kind(heading)?;
        Some(Section { kind, start: heading.range.start, body: heading.range.end..end })
    };
    top_level.iter().zip(ends).filter_map(build_section).collect()
}
