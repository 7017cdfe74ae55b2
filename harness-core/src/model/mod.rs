//! The engine's input and output types.

pub mod event;
pub mod extensions;
pub(crate) mod patch;
pub mod verdict;
