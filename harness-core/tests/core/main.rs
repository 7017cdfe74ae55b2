//! Integration tests of the library on an in-memory host, with one directory per library module.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing, clippy::string_slice)]

mod agents;
mod config;
mod continuity;
mod effects;
mod enforcement;
mod engine;
mod error;
mod feedback;
mod formats;
mod layers;
mod model;
mod preservation;
mod report;
mod setup;
mod support;
mod util;
mod validation;
