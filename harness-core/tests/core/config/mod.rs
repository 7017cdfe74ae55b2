//! Config parsing and merging.

mod drift;
mod parsing;
mod tier_kinds;
mod user;
