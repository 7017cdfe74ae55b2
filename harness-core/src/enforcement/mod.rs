//! The rules that hooks apply.

pub(crate) mod approvals;
pub mod checks;
pub mod cross_check;
pub(crate) mod edits;
pub mod gates;
pub mod guards;
pub(crate) mod secrets;
pub(crate) mod stop;
pub mod tiers;
