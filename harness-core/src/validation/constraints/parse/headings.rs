//! Interprets headings: whether the entries below one are constraints, and what it implies about them.

use super::SectionKind;
use super::values::{split_lowercase_words, strip_notes};
use crate::formats::markdown::Heading;
use crate::validation::constraints::slot::SlotKind;

/// The other sections of the format, which use the same heading and bullet syntax.
const OTHER_SECTIONS: [&str; 7] =
    ["context", "stakeholders", "affordances", "observability", "read side filtering", "cognitive reservoir", "status"];
/// Words in the title of a section whose entries are not in force.
#[rustfmt::skip]
const INACTIVE_WORDS: &[&str] = &[
    "adding", "archive", "archived", "candidate", "candidates", "deprecated", "disabled", "draft", "dropped", "example",
    "examples", "former", "future", "history", "how", "inactive", "obsolete", "old", "planned", "proposed", "rejected",
    "removed", "retired", "sample", "superseded", "template", "writing",
];
/// The titles of explanations.
#[rustfmt::skip]
const EXPLANATION_TITLES: &[&str] = &[
    "background", "example", "examples", "format", "introduction", "legend", "note", "notes", "overview", "purpose",
    "rationale", "summary", "usage",
];

/// What the enclosing headings say about an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SectionRole {
    /// Its entries are slots of this kind.
    Slots(SlotKind),
    /// There is no heading, or it says nothing about constraints.
    Unknown,
    /// One of the `OTHER_SECTIONS`.
    Other,
    /// Its entries are examples, proposals or retired constraints.
    Inactive,
}

fn split_title(heading: &Heading<'_>) -> Vec<String> {
    split_lowercase_words(strip_notes(heading.text.trim_start_matches(|c: char| !c.is_alphabetic())))
}

/// Recognizes the level 2 sections that `constrain` and `audit --write` edit, such as `## 3. Constraints (backend)`.
pub(super) fn find_section_kind(heading: &Heading<'_>) -> Option<SectionKind> {
    match split_title(heading).join(" ").trim_end_matches(" rules") {
        _ if heading.level != 2 => None,
        "constraints" => Some(SectionKind::Slots(SlotKind::Constraint)),
        "garbage collection" | "gc" => Some(SectionKind::Slots(SlotKind::GarbageCollection)),
        "status" => Some(SectionKind::Status),
        _ => None,
    }
}

/// Returns the role of the section that `heading` starts inside a section with the role `parent`.
pub(super) fn classify_section(heading: &Heading<'_>, parent: SectionRole) -> SectionRole {
    if let Some(SectionKind::Slots(kind)) = find_section_kind(heading) {
        return SectionRole::Slots(kind);
    }
    let words = split_title(heading);
    let title = words.join(" ");
    match parent {
        SectionRole::Slots(_) | SectionRole::Inactive => parent,
        _ if split_lowercase_words(heading.text).iter().any(|word| INACTIVE_WORDS.contains(&word.as_str())) => {
            SectionRole::Inactive
        }
        _ if title.contains("garbage collection") || title == "gc" || title == "gc rules" => {
            SectionRole::Slots(SlotKind::GarbageCollection)
        }
        _ if title.contains("constraints") || title == "constraint" => SectionRole::Slots(SlotKind::Constraint),
        _ if OTHER_SECTIONS.contains(&title.as_str()) => SectionRole::Other,
        _ => parent,
    }
}

/// Whether `title` introduces an explanation, such as `How constraints are checked`.
pub(super) fn is_explanation(title: &str) -> bool {
    let words = split_lowercase_words(title);
    EXPLANATION_TITLES.contains(&words.join(" ").as_str())
        || words.first().is_some_and(|word| ["about", "how", "why"].contains(&word.as_str()))
        || words.iter().any(|word| word == "constraint")
        || title.ends_with('?')
}
