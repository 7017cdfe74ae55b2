//! End-to-end tests that run the `harness` executable in temporary projects.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing, clippy::string_slice)]

mod agents;
mod constraints;
mod drift;
mod feedback;
mod guards;
mod hooks;
mod lifecycle;
mod lint;
mod operations;
mod redaction;
mod setup;
mod store;
mod support;
mod workspace;
