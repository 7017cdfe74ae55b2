//! Rule files: prepares tier 1 entries and matches tier 2 triggers.
//!
//! The entry points are [`prepare_entries`] for tier 1 and [`match_tier2_entries`] for tier 2.

mod calls;
mod manifest;
mod prepare;
mod triggers;

pub use calls::match_tier2_entries;
pub(crate) use calls::match_tier2_with_effects;
pub(crate) use manifest::write_manifest;
pub(crate) use prepare::format_check_report;
pub use prepare::{LINE_BUDGET, PreparedEntry, RuleFile, prepare_entries};
pub(crate) use triggers::extract_scan_text;
pub use triggers::{contains_trigger, find_triggered_entries};
