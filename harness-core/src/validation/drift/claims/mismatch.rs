//! The typed result of comparing a claim with its fact.

use std::fmt;

use crate::report::Finding;
use crate::util::text;

const MAX_EXCERPT_CHARS: usize = 100;
const MAX_NAME_CHARS: usize = 80;
const MAX_LISTED_NAMES: usize = 50;

/// The result of one entry of `drift.claims`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClaimOutcome {
    /// How many statements of the claim the documents contain, correct or not.
    pub statement_count: usize,
    /// Each disagreement between a statement and the fact.
    pub mismatches: Vec<ClaimMismatch>,
}

/// A statement in a document that disagrees with a fact. `Display` formats it without its location.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClaimMismatch {
    /// The document, relative to the project root.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The name of the fact.
    pub fact: String,
    /// The item whose set was compared; `None` if the fact's own items were.
    pub item: Option<String>,
    /// The claim's `equals`, such as `adapters.count`.
    pub equals: String,
    /// The matched text of a count or a value, on one line and without emphasis; empty for a list.
    pub excerpt: String,
    /// The stated and the actual value.
    pub difference: Difference,
}

/// How a statement differs from its fact.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Difference {
    /// A count is wrong.
    Count {
        /// The number in the document.
        stated: u64,
        /// The number of items.
        actual: u64,
    },
    /// A value, such as a version, is wrong.
    Value {
        /// The text in the document.
        stated: String,
        /// The fact's one item.
        actual: String,
    },
    /// A list has a name that the fact lacks.
    ExtraName {
        /// The name in the list.
        stated: String,
    },
    /// A list has a name twice.
    DuplicateName {
        /// The repeated name.
        stated: String,
    },
    /// A list lacks names that the fact has.
    MissingNames {
        /// The names that are not in the list, sorted.
        actual: Vec<String>,
    },
}

impl fmt::Display for ClaimMismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = match &self.item {
            Some(item) if self.equals.ends_with(".sets") => format!("the set of `{item}`"),
            _ => format!("`{}`", self.equals),
        };
        let excerpt = text::truncate_with_ellipsis(&self.excerpt, MAX_EXCERPT_CHARS);
        match &self.difference {
            Difference::Count { actual, .. } => write!(formatter, "says \"{excerpt}\", but {subject} is {actual}"),
            Difference::Value { actual, .. } => write!(formatter, "says \"{excerpt}\", but {subject} is `{actual}`"),
            Difference::ExtraName { stated } => {
                let name = text::truncate_with_ellipsis(stated, MAX_NAME_CHARS);
                write!(formatter, "extra: `{name}` is listed, but is not in {subject}")
            }
            Difference::DuplicateName { stated } => write!(formatter, "extra: `{stated}` is listed twice"),
            Difference::MissingNames { actual } => {
                let names: Vec<_> = actual.iter().map(|name| format!("`{name}`")).collect();
                write!(formatter, "missing: {subject} also contains {}", text::format_list(&names, MAX_LISTED_NAMES))
            }
        }
    }
}

impl From<ClaimMismatch> for Finding {
    fn from(mismatch: ClaimMismatch) -> Self {
        Self::with_location(&mismatch.file, mismatch.line, mismatch.to_string())
    }
}
