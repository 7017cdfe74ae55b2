//! Finds the hook script that git runs in this clone.

use super::git::Git;
use super::project::Project;
use crate::util::path;

/// Returns the script that git runs for the hook `name`, or `None` if it is missing or not executable.
pub(crate) fn read_active_hook(project: Project<'_>, git: Git<'_>, name: &str) -> Option<String> {
    let directory =
        path::join(project.root, git.run(&["rev-parse", "--git-path", "hooks"]).ok()?.trim_end_matches('\n'));
    let file = path::join(&directory, &path::to_safe_file_name(name));
    project.host.stat(&file).filter(|metadata| metadata.mode & 0o100 != 0 || path::is_windows(&file))?;
    // The hooks that husky generates in `.husky/_` call those in `.husky`.
    let script = project.read_text(&file.replace("/.husky/_/", "/.husky/")).ok()?;
    // `pre-commit install` renames an existing hook, and keeps running it.
    let previous = script.contains("hook-impl").then(|| project.read_text(&format!("{file}.legacy")).ok()).flatten();
    Some(script + "\n" + &previous.unwrap_or_default())
}
