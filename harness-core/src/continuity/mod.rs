//! Data that outlives a session: memory and handoffs, the rule store, and the mirror.

pub(crate) mod lifecycle;
pub(crate) mod mirror;
pub(crate) mod store;
