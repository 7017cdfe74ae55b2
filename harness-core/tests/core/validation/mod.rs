//! Constraints, drift and lint.

mod constraints;
mod drift;
mod lint;
