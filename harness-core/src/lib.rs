//! Project rules for coding agents, enforced instead of hoped for.
//!
//! An [`Event`](event::Event) goes in and a [`Verdict`](verdict::Verdict) comes out. There are two ways in:
//!
//! - [`Engine`](engine::Engine) is pure, and is all that the crate builds by default. It asks a [`Host`](host::Host)
//!   of yours for files, commands and the time, and you keep each [`Session`](engine::Session).
//! - `Harness`, with the `runtime` feature, is the engine on this machine: it finds the config, keeps state and the
//!   log, and has a method for each command. The `sqlite` and `postgres` features add the stores.
//!
//! ```
//! use harness_core::engine::{Engine, Session};
//! use harness_core::event::{Event, EventKind, ToolCall};
//! use harness_core::{host::MemoryHost, policy::Policy, project::Project, verdict::Decision};
//!
//! let host = MemoryHost::default();
//! let policy = Policy::parse("guards: {rules: [{name: pnpm-only, command: npm install, reason: Use pnpm.}]}")?;
//! let engine = Engine::new(Project::new(&host, "/shop"), &policy);
//! let mut session = Session::default();
//! let mut run = |line| engine.handle(&mut session, &Event::new("s1", EventKind::PreTool { call: ToolCall::shell(line) }));
//!
//! assert_eq!(run("cd web && npm install").rules, ["pnpm-only"]);
//! assert_eq!(run("git reset --hard").decision, Decision::Deny);
//! assert_eq!(run("pnpm install").decision, Decision::Pass);
//! # Ok::<(), harness_core::Error>(())
//! ```

#![warn(unnameable_types, unreachable_pub)]
// Much of the private code has its only callers and re-exports in `runtime`.
#![cfg_attr(not(feature = "runtime"), allow(dead_code, unnameable_types, unreachable_pub, unused_imports))]

// A module imports only those declared above it; `tests/core/layers.rs` checks the order.
mod error;

mod util;

mod formats;

mod model;

pub mod host;

pub mod report;

mod effects;

pub mod config;

mod workspace;

mod continuity;

mod enforcement;

mod validation;

pub mod agents;

mod feedback;

pub mod engine;

mod setup;

#[cfg(feature = "runtime")]
pub mod runtime;

#[doc(hidden)]
pub mod internal;

pub use config::policy;
pub use enforcement::stop::weakened;
pub use enforcement::{checks, cross_check, gates, guards, tiers};
pub use error::{Error, ErrorKind, Result};
pub use host::project;
pub use model::{event, extensions, verdict};
#[cfg(feature = "runtime")]
pub use runtime::Harness;
pub use validation::{constraints, drift, lint};

/// Runs the Rust examples of the manual as doctests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingManual;
