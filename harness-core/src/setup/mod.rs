//! `init`, `uninstall` and `doctor`.
//!
//! Setup builds a [`Plan`]: changes are applied to in-memory drafts, then printed or written together. Each change is
//! recorded in `.harness/setup.json`, so it is idempotent and [`uninstall`] reverts it with no further code.
//!
//! - To add an optional part, add an entry to [`PARTS`]: `--with NAME` selects it and the wizard offers it.
//! - To support an agent, add an entry to [`PLATFORMS`] that describes its files, events and handlers.

mod doctor;
mod global;
mod init;
mod launcher;
mod migration;
mod mirror;
mod outcome;
mod parts;
mod plan;
mod platforms;
mod registration;
mod starter;
mod uninstall;

pub use doctor::DoctorRequest;
pub(crate) use doctor::{DOCTOR_SESSION, DoctorContext, doctor};
pub(crate) use global::{GLOBAL_FLAG, is_hook_registered};
pub use init::{InitRequest, SetupChoices, init};
pub(crate) use launcher::link_executable;
pub use outcome::{FileAction, FileChange, SetupOutcome};
pub use parts::{PARTS, SetupPart};
pub use plan::{Plan, RECORD_FILE};
pub use platforms::{PLATFORMS, Platform};
pub use starter::detect_proofs;
pub(crate) use starter::store::build_starter_rules;
pub use uninstall::{UninstallRequest, uninstall};

pub(crate) use crate::util::file_names::LAUNCHER;
