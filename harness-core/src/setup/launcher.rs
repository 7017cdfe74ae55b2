//! How committed files start an executable whose place differs from machine to machine.

use super::plan::Plan;
use crate::config::policy_files::LAUNCHER;
use crate::error::Result;
use crate::host::git::Git;
use crate::host::project::{EXECUTABLE_VARIABLE, Project};
use crate::host::{Command, Program};
use crate::report::{CheckResult, Finding};

pub(super) fn plan(plan: &mut Plan<'_>) -> Result<()> {
    plan.file(LAUNCHER, include_str!("templates/launch.sh"))?;
    plan.file(".harness/.gitattributes", "launch.sh text eol=lf\n").map(drop)
}

/// A shell line that runs `harness ARGUMENTS` for the project whose folder is the shell expression `root`.
///
/// It becomes the executable through the launcher's link, with no other process, unless the link is gone or its
/// target has been replaced since it was checked. It never fails: agents take some exit codes for a denial.
pub(super) fn command(root: &str, arguments: &str, when_missing: &str) -> String {
    let linked = format!(r#"[ -x "$b/harness" ] && [ "$b" -nt "$b/harness" ] && exec "$b"/harness {arguments}"#);
    format!(r#"d="{root}/.harness"; b="$d/state/bin"; {linked}; sh "$d/launch.sh" {arguments} || {when_missing}"#)
}

/// Whether [`command`] wrote this line.
pub(super) fn is_command(line: &str) -> bool {
    line.contains(r#"sh "$d/launch.sh" hook "#)
}

/// Has the hooks start the running executable from now on, wherever it is. [`doctor`](super::doctor) shows a failure.
pub fn link_executable(project: Project<'_>) {
    let mut command = version_command(project);
    command.env.extend(project.host.env(EXECUTABLE_VARIABLE).map(|path| (EXECUTABLE_VARIABLE.into(), path)));
    project.host.run(&command);
}

/// Whether the launcher finds an executable, and which.
pub(super) fn examine(project: Project<'_>) -> CheckResult {
    let output = project.host.run(&version_command(project));
    if output.succeeded() {
        let ignored = Git::find(project).is_some_and(|git| git.run(&["check-ignore", LAUNCHER]).is_ok());
        let advice = "git ignores this file, so a clone's hooks cannot start; ignore only .harness/state";
        let findings = Vec::from_iter(ignored.then(|| Finding::at(LAUNCHER, None, advice)));
        let link = project.state_path("bin/harness");
        let place = if project.is_file(&link) { format!(" at {}", project.host.resolve(&link)) } else { String::new() };
        return CheckResult::warned("executable", findings).with_detail(format!("{}{place}", output.stdout.trim()));
    }
    let fault = if project.is_file(LAUNCHER) {
        "the hooks cannot find the executable; `harness init` links this one"
    } else {
        "the hooks need this file; run `harness init`, and commit it"
    };
    CheckResult::judged("executable", vec![Finding::at(LAUNCHER, None, fault)])
}

fn version_command(project: Project<'_>) -> Command {
    project.command(Program::Exec(["sh", LAUNCHER, "--version"].map(String::from).into()), 20)
}
