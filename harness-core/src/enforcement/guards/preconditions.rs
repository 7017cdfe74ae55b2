//! Matches a tool call against the `before` of each proof.

use super::Violation;
use super::command_pattern::{command_matches, get_working_directory};
use super::file_conditions::Role;
use crate::config::guards::{GuardAction, parse_commands};
use crate::config::stop::Proof;
use crate::effects::targets::{AccessTarget, resolve_targets};
use crate::effects::{self, Effects, Invocation};
use crate::host::project::Project;
use crate::util::{glob, path, redact, text};

const MAX_COMMAND_CHARS: usize = 80;

/// A command of the call that needs a proof to pass first.
pub(crate) struct Precondition<'a> {
    pub proof: &'a Proof,
    pub invocation: &'a Invocation,
    /// The index of `invocation` in the call's commands.
    pub command_index: usize,
    /// The directory in which `invocation` works.
    pub directory: String,
}

/// Returns the preconditions of a call's commands. It makes no system call.
pub(crate) fn find_preconditions<'a>(
    project: Project<'_>,
    proofs: &'a [Proof],
    effects: &'a Effects<'_>,
) -> Vec<Precondition<'a>> {
    let mut preconditions = Vec::new();
    for proof in proofs.iter().filter(|proof| !proof.before.is_empty() && !effects.commands.is_empty()) {
        let patterns: Vec<_> = parse_commands(&proof.before).collect();
        for (command_index, invocation) in effects.commands.iter().enumerate() {
            if patterns.iter().any(|pattern| command_matches(project, pattern, invocation, Role::Restriction))
                && !is_exempt(proof, invocation)
            {
                let directory = get_working_directory(invocation);
                preconditions.push(Precondition { proof, invocation, command_index, directory });
            }
        }
    }
    preconditions
}

/// Whether `invocation` uses none of the content that `proof` checks.
fn is_exempt(proof: &Proof, invocation: &Invocation) -> bool {
    let options = invocation.parse_options();
    let is_push = invocation.program == "git" && options.operand_at(0) == "push";
    let is_unlisted_flag = |flag: &&str| {
        options.has_flag(&[*flag]) && !proof.before.iter().flat_map(|entry| entry.split(' ')).any(|word| word == *flag)
    };
    options.has_flag(&["--help", "--dry-run"]) || is_push && ["-n", "-d", "--delete"].iter().any(is_unlisted_flag)
}

impl Precondition<'_> {
    /// Returns the id under which a denial is reported.
    pub(crate) fn format_rule(&self) -> String {
        format!("proof.{}", self.proof.name)
    }

    /// Returns a denial's first sentence.
    pub(crate) fn format_requirement(&self) -> String {
        let command = format_command(self.invocation);
        format!("`{command}` is denied until the proof `{}` has passed on the current content.", self.proof.name)
    }

    /// Returns the reason for a denial if an earlier part of the line changes what the proof checks. The proof runs
    /// before the line does, so it would not see that change.
    pub(crate) fn check_earlier_changes(&self, project: Project<'_>, effects: &Effects<'_>) -> Option<String> {
        let targets = resolve_targets(project, effects);
        let is_earlier = |target: &&AccessTarget| {
            target.access.is_mutation() && target.access.command_index.is_none_or(|index| index < self.command_index)
        };
        let file = targets.iter().filter(is_earlier).find_map(|target| self.find_covered_file(project, target));
        let change = file.map(|file| format!("changes `{}`", effects::display_word(&file))).or_else(|| {
            let command = effects.commands.iter().take(self.command_index).find(|run| updates_working_tree(run))?;
            Some(format!("runs `{}`, which may change the files", format_command(command)))
        })?;
        Some(format!(
            "{} This line first {change}, so the proof cannot check the result. Split it into two calls.",
            self.format_requirement()
        ))
    }

    fn find_covered_file(&self, project: Project<'_>, target: &AccessTarget<'_>) -> Option<String> {
        let is_covered = |file: &String| {
            (self.proof.covers_file(file) || glob::any_matches(&self.proof.changed, file))
                && !path::ancestors(file).any(|directory| directory == ".git")
        };
        target.candidate_paths().find_map(|candidate| {
            let name = path::strip_directory_prefix(project.root, candidate)?;
            if !project.is_directory(candidate) {
                return Some(name.to_owned()).filter(is_covered);
            }
            let files = target.access.recursive.then(|| project.host.walk(candidate).ok())??;
            files.iter().map(|file| project.relative_path(&path::join(candidate, file)).to_owned()).find(is_covered)
        })
    }
}

/// Whether `invocation` is a git command that replaces files without naming them.
fn updates_working_tree(invocation: &Invocation) -> bool {
    if invocation.program != "git" || invocation.is_remote {
        return false;
    }
    let options = invocation.parse_options();
    match options.operand_at(0) {
        "pull" | "merge" | "rebase" | "cherry-pick" | "revert" | "am" => true,
        "apply" => !options.has_flag(&["--check", "--stat"]),
        "stash" => !matches!(options.operand_at(1), "list" | "show" | "drop" | "clear"),
        "reset" => options.has_flag(&["--hard", "--merge", "--keep"]),
        // The name of a new branch is a flag's value, and a branch that starts at `HEAD` changes no file.
        "switch" | "checkout" => options.operands.len() > 1 && options.separator_index.is_none(),
        _ => false,
    }
}

fn format_command(invocation: &Invocation) -> String {
    let command = text::collapse_whitespace(&redact::redact_secrets(&invocation.to_string()));
    text::truncate_with_ellipsis(&command, MAX_COMMAND_CHARS).into_owned()
}

/// Returns a violation for each proof that the call needs, for the worst case in which none has passed.
pub(super) fn list_violations(project: Project<'_>, proofs: &[Proof], effects: &Effects<'_>) -> Vec<Violation> {
    let to_violation = |precondition: &Precondition| {
        let reason = precondition.check_earlier_changes(project, effects).unwrap_or_else(|| {
            format!("{} The hook checks it first, and allows the call if it passes.", precondition.format_requirement())
        });
        Violation { rule: precondition.format_rule(), action: GuardAction::Deny, reason, overridden_by: None }
    };
    let preconditions = find_preconditions(project, proofs, effects);
    // The last command of a line comes after the most changes.
    let groups = preconditions.chunk_by(|left, right| std::ptr::eq(left.proof, right.proof));
    groups.filter_map(<[_]>::last).map(to_violation).collect()
}
