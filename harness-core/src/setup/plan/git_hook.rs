//! Adds a command to a git hook, preserving the hook's existing content.

use super::Plan;
use crate::error::Result;
use crate::host::git::Git;
use crate::host::project::Project;
use crate::setup::LAUNCHER;
use crate::util::path;
use crate::util::text::shell_quote;

/// The prefix of a git hook's record key. The key has the hook's name, because its path differs between clones.
const KEY_PREFIX: &str = "git-hook:";
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "ash"];

impl Plan<'_> {
    /// Makes a git hook, such as `pre-commit`, run `harness ARGUMENTS` first and stop if that fails.
    ///
    /// The command does not consume the hook's stdin, and a missing executable does not fail the hook. If the hook
    /// cannot be edited, a note gives the user the command to add.
    pub fn add_git_hook(&mut self, hook: &str, name: &str, arguments: &str) -> Result<()> {
        let Some(git) = Git::discover(self.project) else {
            self.add_note(format!("this is not a git repository, so it has no {hook} hook"));
            return Ok(());
        };
        // Git runs hooks in the repository root.
        let directory = path::strip_directory_prefix(git.repository_root, self.project.root).unwrap_or_default();
        let launcher = shell_quote(&path::join(directory, LAUNCHER));
        let dir_flag = if directory.is_empty() { String::new() } else { format!(" --dir {}", shell_quote(directory)) };
        let command = format!("sh {launcher} {arguments}{dir_flag}");

        let key = format!("{KEY_PREFIX}{hook}");
        if let Some(skip_reason) = find_skip_reason(self.project, git, &resolve_record_key(self.project, &key)?) {
            self.add_note(format!("the {hook} hook {skip_reason}, so it was not changed; make it run `{command}`"));
            return Ok(());
        }
        self.load_draft(&key)?.executable = true;
        let text = self.get_or_create_text(&key, "#!/bin/sh\n")?;
        // The line goes first, since the rest may end in `exit` or `exec`.
        let offset = if text.starts_with("#!") { text.find('\n').map(|end| end + 1) } else { Some(0) };
        let line = format!("[ ! -f {launcher} ] || {command} </dev/null || [ $? = 127 ] || exit 1");
        self.set_block_at(&key, name, &line, &text, offset)
    }
}

/// Returns the absolute path for the record key `key`.
pub(super) fn resolve_record_key(project: Project<'_>, key: &str) -> Result<String> {
    let (Some(hook), Some(git)) = (key.strip_prefix(KEY_PREFIX), Git::discover(project)) else {
        return Ok(project.path(key));
    };
    let directory = path::join(project.root, git.run(&["rev-parse", "--git-path", "hooks"])?.trim_end_matches('\n'));
    // Husky regenerates `.husky/_`, which git uses. The hooks there call those in `.husky`.
    let directory = directory.strip_suffix("/_").filter(|parent| parent.ends_with("/.husky")).unwrap_or(&directory);
    Ok(path::join(directory, &path::to_safe_file_name(hook)))
}

fn find_skip_reason(project: Project<'_>, git: Git<'_>, hook: &str) -> Option<&'static str> {
    let scope = git.run(&["config", "--show-scope", "core.hooksPath"]).unwrap_or_default();
    if scope.starts_with("global") || scope.starts_with("system") {
        return Some("is shared by all your repositories");
    }
    let (metadata, content) = (project.host.stat(hook)?, project.read_text(hook).ok()?);
    let is_shell = |line: &str| line.split(['/', ' ']).any(|word| SHELLS.contains(&word));
    if content.contains('\0') || content.lines().next().is_some_and(|line| line.starts_with("#!") && !is_shell(line)) {
        return Some("is not a shell script");
    }
    (metadata.mode & 0o100 == 0 && !hook.contains("/.husky/")).then_some("is not executable")
}
