//! The optional parts of the setup.
//!
//! To add one, write `parts/NAME.rs` with a [`SetupPart`] whose function calls the [`Plan`]'s change methods
//! (`generate_file`, `set_block`, `add_json_items`, `add_json_value`, `add_git_hook`, `add_note`),
//! and list it in [`PARTS`]. The function is also called on every later `init`. A committed file starts the executable
//! as `sh .harness/launch.sh ARGUMENTS`. A part may add a section to the config with `plan.set_block(config_name,
//! ..)`; the result must still parse.

mod constraints;
mod handoffs;
mod kit;
mod pre_push;
mod private_patterns;
mod specialists;

pub(super) use constraints::plan_slash_commands;

use super::init::SetupChoices;
use super::plan::Plan;
use super::platforms::Platform;
use crate::config::Config;
use crate::error::{Error, Result};

/// What `init --with NAME` can add, in the order in which the wizard offers them.
pub static PARTS: &[&SetupPart] = &[
    &kit::KIT,
    &kit::STATUS_LINE,
    &private_patterns::PART,
    &constraints::GIT_HOOK,
    &constraints::CI,
    &pre_push::PART,
    &handoffs::CONTRACT,
    &handoffs::COMMANDS,
    &specialists::PART,
];

/// An optional part of the setup.
pub struct SetupPart {
    /// The name that `--with` accepts.
    pub name: &'static str,
    /// A short description of what the part adds.
    pub description: &'static str,
    pub(super) plan: fn(&mut Plan<'_>, &SetupContext) -> Result<()>,
}

/// The inputs from which setup changes are planned.
pub(crate) struct SetupContext {
    /// The options from this and earlier runs of `init`.
    pub choices: SetupChoices,
    /// The agents to set up.
    pub platforms: Vec<&'static Platform>,
    /// The config, including the planned changes.
    pub config: Config,
}

impl SetupPart {
    pub(super) fn find_by_name(name: &str) -> Result<&'static Self> {
        PARTS.iter().copied().find(|part| part.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::input(format!("unknown part `{name}`")).with_help("`harness init --help` lists the parts")
        })
    }
}
