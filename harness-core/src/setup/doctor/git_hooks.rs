//! Checks that git runs the hooks that `init` added. A clone does not receive them, and `core.hooksPath` can change.

use crate::host::git::Git;
use crate::host::git_hooks::read_active_hook;
use crate::host::project::Project;
use crate::report::{CheckResult, Finding};
use crate::setup::plan::SetupRecord;

/// The setup part, the git hook, and the harness command that the hook runs.
const HOOKS: [(&str, &str, &str); 2] = [("git-hook", "pre-commit", "verify"), ("pre-push", "pre-push", "drift check")];

pub(super) fn check_git_hooks(project: Project<'_>) -> Vec<CheckResult> {
    let (Some(git), Ok(record)) = (Git::discover(project), SetupRecord::load(project)) else { return Vec::new() };
    let check_hook = |(part, hook, command): (&str, &str, &str)| {
        let runs_command = |line: &str| !line.starts_with('#') && line.contains("harness") && line.contains(command);
        let is_active = read_active_hook(project, git, hook).is_some_and(|script| script.lines().any(runs_command));
        let build_finding = || {
            let directory = git.run(&["rev-parse", "--git-path", "hooks"]).unwrap_or_default();
            Finding::new(format!(
                "git does not run `harness {command}` in this clone, whose hooks are in {}; run `harness init --with {part}`",
                directory.trim_end()
            ))
        };
        CheckResult::warn_on_findings(format!("git {hook} hook"), Vec::from_iter((!is_active).then(build_finding)))
    };
    let is_recorded = |(_, hook, _): &(&str, &str, &str)| record.files.contains_key(&format!("git-hook:{hook}"));
    HOOKS.into_iter().filter(is_recorded).map(check_hook).collect()
}
