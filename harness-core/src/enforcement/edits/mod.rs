//! Post-edit actions: Rule Zero and file sync.

mod rule_zero;
mod sync;

pub(crate) use rule_zero::check_rule_zero;
pub(crate) use sync::{record_identical_copies, sync_edited_file};
