//! The feedback loop: turns failures into rules and rules into checks, and finds unused rules.
//!
//! Readers of the decision log process one [`Record`] at a time and keep only counts, so a long log needs little
//! memory.

mod inventory;
pub(crate) mod learn;
mod lessons;
mod record;
pub(crate) mod replay;
pub(crate) mod report;
pub(crate) mod rules;
mod sessions;

pub use inventory::RuleInventory;
pub use record::Record;
