//! The files that configure the harness, or that contain commands that it runs.
//!
//! Paths are relative to the project root. Hook registration paths also apply under the user's home directory.

use crate::util::file_names::{LAUNCHER, STATE_DIRECTORY};

/// Where `harness audit` looks for its checks, in order.
pub(crate) const AUDIT_FILES: [&str; 2] = ["checks/audit-checks.yaml", "audit-checks.yaml"];

/// Where `harness verify` looks for constraints, in order.
pub const CONSTRAINT_FILES: [&str; 2] = ["HARNESS.md", ".claude/HARNESS.md"];

/// The findings that `lint` and `audit` accept.
pub(crate) const BASELINE_FILE: &str = ".harness/baseline.json";

/// The directory of the user config, relative to the home directory.
pub(crate) const USER_CONFIG_DIRECTORY: &str = ".config/harness";

/// The files and directories from which agents load hooks, hook equivalents and trust settings.
pub(crate) const HOOK_REGISTRATION_PATHS: [&str; 23] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".gemini/trustedFolders.json",
    ".github/hooks",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".copilot/hooks",
    ".copilot/config.json",
    ".copilot/settings.json",
    ".opencode/plugins",
    ".opencode/plugin",
    ".config/opencode/plugins",
    ".config/opencode/plugin",
    ".config/opencode/opencode.json",
    ".config/opencode/opencode.jsonc",
    "opencode.json",
    "opencode.jsonc",
    ".cursor/hooks.json",
    ".aider.conf.yml",
    ".windsurf/rules/harness.md",
];

/// Returns every policy file and directory of a project.
pub(crate) fn project_paths() -> impl Iterator<Item = &'static str> {
    [super::FILE_NAME, super::location::ALTERNATIVE_FILE_NAME, LAUNCHER, STATE_DIRECTORY, BASELINE_FILE]
        .into_iter()
        .chain(AUDIT_FILES)
        .chain(CONSTRAINT_FILES)
        .chain(HOOK_REGISTRATION_PATHS)
}

/// Returns every policy file and directory under the user's home directory.
pub(crate) fn home_paths() -> impl Iterator<Item = &'static str> {
    [USER_CONFIG_DIRECTORY, LAUNCHER, STATE_DIRECTORY].into_iter().chain(HOOK_REGISTRATION_PATHS)
}
