//! Checks of a repository: constraints, drift and lint.

pub(crate) mod baseline;
pub mod constraints;
pub mod drift;
pub mod lint;
