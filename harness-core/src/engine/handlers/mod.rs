//! One event handler per feature.

pub(crate) mod approvals;
pub(crate) mod constraints;
pub(crate) mod cross_check;
pub(crate) mod drift;
pub(crate) mod edits;
pub(crate) mod gates;
pub(crate) mod guard_changes;
pub(crate) mod guards;
pub(crate) mod integrity;
pub(crate) mod lifecycle;
pub(crate) mod mirror;
pub(crate) mod secrets;
pub(crate) mod startup;
pub(crate) mod stop;
pub(crate) mod store;
pub(crate) mod tiers;
pub(crate) mod workspace;
