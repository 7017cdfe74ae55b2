//! The `git` pack: protects uncommitted work, shared history and the repository's hooks.

use super::{MatchCallback, PackRule, evaluate_commands};
use crate::config::guards::GuardAction::{Ask, Deny};
use crate::effects::{AccessKind, CommandOptions, Invocation, UnknownParts, is_word_in};
use crate::enforcement::guards::{GuardContext, MatchSubject};
use crate::host::project::Project;
use crate::util::path;

static DISCARD_CHANGES: PackRule = PackRule {
    name: "git.discard-changes",
    action: Deny,
    risk: "discards uncommitted changes, which git cannot recover",
    alternative: "`git stash push -- PATH` clears them and keeps a copy; `git reset --keep` moves the branch without loss.",
    commands: &[
        "git reset --hard",
        "git restore !-S|--staged !-p|--patch !--ours|--theirs|-m|--merge|--conflict",
        "git restore -W|--worktree",
        "git checkout -f|--force",
        "git switch -f|--force|--discard-changes",
        "git checkout-index -f|--force !--prefix",
        "git read-tree --reset -u",
        "git submodule deinit -f|--force",
        "git worktree remove -f|--force",
        "gh pr checkout -f|--force",
        "gh repo sync --force",
    ],
};

static OVERWRITE_FILES: PackRule = PackRule {
    name: "git.overwrite-files",
    action: Ask,
    risk: "replaces those files, and any uncommitted changes in them are lost",
    alternative: "`git show REVISION:PATH` prints the other version, and `git stash push -- PATH` keeps the changes.",
    commands: &["git checkout !-b|-B|--orphan|-p|--patch"],
};

static CLEAN: PackRule = PackRule {
    name: "git.clean",
    action: Deny,
    risk: "deletes untracked files, of which git has no copy",
    alternative: "List them with `git clean -n`, then remove them by name or keep them with `git stash -u`.",
    commands: &["git clean !-n|--dry-run !-i|--interactive"],
};

static DROP_STASH: PackRule = PackRule {
    name: "git.drop-stash",
    action: Deny,
    risk: "deletes stashed work, which may exist nowhere else",
    alternative: "Leave it, or use `git stash pop`, which drops a stash only once it is applied.",
    commands: &["git stash drop|clear"],
};

static DELETE_BRANCH: PackRule = PackRule {
    name: "git.delete-branch",
    action: Deny,
    risk: "deletes the branch even if its commits are on no other",
    alternative: "`git branch -d` deletes it only when it is merged.",
    commands: &["git branch -D !-r|--remotes", "git branch -d|--delete -f|--force", "git update-ref -d"],
};

static FORCE_PUSH: PackRule = PackRule {
    name: "git.force-push",
    action: Deny,
    risk: "overwrites the remote's history, with any commits that others have pushed",
    alternative: "`git push --force-with-lease` refuses when the remote has moved.",
    commands: &["git push -f|--force|--mirror !-n|--dry-run"],
};

static DELETE_REMOTE: PackRule = PackRule {
    name: "git.delete-remote-branch",
    action: Ask,
    risk: "deletes a branch or tag on the remote, with any commits that only it contains",
    alternative: "Check with `git branch -r --merged` that it is merged.",
    commands: &["git push -d|--delete|--prune !-n|--dry-run"],
};

static ERASE_HISTORY: PackRule = PackRule {
    name: "git.erase-history",
    action: Ask,
    risk: "erases commits, or the records from which lost ones are recovered",
    alternative: "Plain `git gc` keeps recent work; rewrite history in a fresh clone.",
    commands: &[
        "git reflog expire|delete|drop !-n|--dry-run",
        "git gc --prune=now|--prune=all",
        "git prune !-n|--dry-run",
        "git filter-branch|filter-repo !--analyze|--dry-run",
    ],
};

static SKIP_HOOKS: PackRule = PackRule {
    name: "git.skip-hooks",
    action: Deny,
    risk: "skips the repository's hooks, so changes that fail its checks are accepted",
    alternative: "Let the hooks run, and fix what they report.",
    commands: &[
        "git commit -n",
        "git commit|push|merge|pull|rebase|am --no-verify",
        "pre-commit uninstall",
        "prek uninstall",
        "lefthook uninstall",
        "husky uninstall",
    ],
};

static REPLACE_HOOK: PackRule = PackRule {
    name: "git.replace-hook",
    action: Ask,
    risk: "changes a hook of the repository, of which git has no copy, and may turn its checks off",
    alternative: "Let the hook run, and fix what it reports.",
    commands: &[],
};

/// Environment variables that disable a hook manager.
const HOOK_DISABLING_VARIABLES: [&str; 8] = [
    "HUSKY=0",
    "HUSKY_SKIP_HOOKS=",
    "LEFTHOOK=0",
    "LEFTHOOK=false",
    "LEFTHOOK_EXCLUDE=",
    "OVERCOMMIT_DISABLE=",
    "SKIP=",
    "SKIP_SIMPLE_GIT_HOOKS=",
];

/// The maximum number of `git clone` commands tracked per command line.
const MAX_TRACKED_CLONES: usize = 16;

static RULES: [&PackRule; 9] = [
    &DISCARD_CHANGES,
    &OVERWRITE_FILES,
    &CLEAN,
    &DROP_STASH,
    &DELETE_BRANCH,
    &FORCE_PUSH,
    &DELETE_REMOTE,
    &ERASE_HISTORY,
    &SKIP_HOOKS,
];

pub(super) fn evaluate_rules<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    let clones = std::cell::LazyCell::new(|| find_new_clones(context));
    let in_new_clone = |invocation: &Invocation| {
        invocation.fallback_cwd.is_none()
            && clones
                .iter()
                .any(|clone| path::strip_directory_prefix(clone, &git_working_directory(invocation)).is_some())
    };
    evaluate_commands(context, &RULES, on_match, |rule, invocation, options, pattern_matches| {
        let pushes_refspec_with = |prefix: char| {
            let has_prefix = |refspec: &str| refspec.len() > 1 && refspec.starts_with(prefix);
            options.operand_at(0) == "push"
                && !options.has_flag(&["-n", "--dry-run"])
                && options.operands.iter().any(|refspec| has_prefix(&refspec.text))
        };
        let is_match = match rule.name {
            _ if options.has_flag(&["-h"]) => false,
            "git.discard-changes" => {
                pattern_matches || find_checkout_source(context.project, invocation, options) == Some("HEAD")
            }
            "git.overwrite-files" => {
                pattern_matches
                    && find_checkout_source(context.project, invocation, options)
                        .is_some_and(|revision| revision != "HEAD")
            }
            "git.clean" => {
                pattern_matches && !are_all_disposable(options.operands_from(1).iter().map(|path| path.text.as_str()))
            }
            "git.force-push" => {
                pattern_matches
                    || pushes_refspec_with('+')
                    || (options.operand_at(0) == "push" && has_force_push_config(invocation))
            }
            "git.delete-remote-branch" => pattern_matches || pushes_refspec_with(':'),
            "git.skip-hooks" => pattern_matches || disables_hooks(context.project, invocation, options),
            _ => pattern_matches,
        };
        is_match
            && !(is_word_in(rule.name, &["git.discard-changes", "git.overwrite-files", "git.clean"])
                && in_new_clone(invocation))
    });
    evaluate_bypasses(context, on_match);
    evaluate_paths(context, on_match);
    super::message_substitution::evaluate_rule(context, on_match);
}

/// Detects git output passed to a command with the same effect as `git restore` or `git clean`.
fn evaluate_bypasses<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    let commands = &context.effects.commands;
    for (index, [source, next]) in commands.array_windows().enumerate().filter(|(_, [first, _])| first.program == "git")
    {
        let index = index + 1 + usize::from(next.program == "xargs");
        let Some(invocation) = commands.get(index).filter(|invocation| is_word_in(&invocation.program, &["git", "rm"]))
        else {
            continue;
        };
        let (source_options, options) = (source.parse_options(), invocation.parse_options());
        let removes = invocation.program == "rm"
            && (source.captured || next.program == "xargs")
            && options.operands.iter().any(|file| file.text.has_unknown_part());
        let reverses = options.operand_at(0) == "apply"
            && invocation.stdin.is_some()
            && options.has_flag(&["-R", "--reverse"])
            && !options.has_flag(&["--cached", "--check"]);
        let revision_end = source_options.separator_index.unwrap_or(source_options.operands.len());
        let rule = match source_options.operand_at(0) {
            "ls-files"
                if removes && source_options.operands.len() == 1 && source_options.has_flag(&["-o", "--others"]) =>
            {
                &CLEAN
            }
            "ls-files" if removes && source_options.operands.len() == 1 => &DISCARD_CHANGES,
            "diff"
                if reverses && (revision_end == 1 || (revision_end == 2 && source_options.operand_at(1) == "HEAD")) =>
            {
                &DISCARD_CHANGES
            }
            _ => continue,
        };
        on_match(rule, MatchSubject::Command(index));
    }
}

fn evaluate_paths<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    let project = context.project;
    let hooks = std::cell::LazyCell::new(|| git_metadata_path(project, "hooks"));
    for target in context.targets {
        let access = target.access;
        let invocation = access.command_index.and_then(|index| context.effects.commands.get(index));
        let is_run_by =
            |programs: &[&str]| invocation.is_some_and(|invocation| is_word_in(&invocation.program, programs));
        // As in `git show HEAD:FILE > FILE`.
        if is_run_by(&["git"])
            && access.destination.as_deref() == Some(access.path.as_str())
            && project.is_file(&access.path)
        {
            access.command_index.into_iter().for_each(|index| on_match(&OVERWRITE_FILES, MatchSubject::Command(index)));
        }
        let is_hook = |name: &&str| {
            access.is_mutation() && path::strip_directory_prefix(&hooks, name).is_some() && !name.ends_with(".sample")
        };
        for name in target.candidate_paths().filter(is_hook) {
            let rule = match access.kind {
                AccessKind::Delete | AccessKind::Move => &SKIP_HOOKS,
                _ if is_run_by(&["chmod"]) && invocation.is_some_and(removes_execute_permission) => &SKIP_HOOKS,
                _ if !is_run_by(&["chmod", "chown", "chgrp", "touch"]) && project.is_file(name) => &REPLACE_HOOK,
                _ => continue,
            };
            on_match(rule, MatchSubject::Path(target, name));
        }
    }
}

fn removes_execute_permission(chmod: &Invocation) -> bool {
    chmod.args().iter().any(|mode| {
        is_word_in(&mode.text, &["-x", "a-x", "u-x", "ugo-x", "000", "400", "444", "600", "644", "664", "0644"])
    })
}

fn has_force_push_config(invocation: &Invocation) -> bool {
    invocation
        .parse_global_options()
        .0
        .flag_values(&["-c"])
        .any(|setting| setting.contains(".push=+") || setting.ends_with(".mirror=true"))
}

fn git_working_directory(git: &Invocation) -> String {
    path::join(&git.cwd, git.parse_global_options().0.flag_value(&["-C"]).unwrap_or_default())
}

/// Returns the directories that the command line itself clones into or initializes, which contain no work to lose.
fn find_new_clones(context: GuardContext) -> Vec<String> {
    let clones =
        context.effects.commands.iter().filter(|invocation| invocation.program == "git").filter_map(|invocation| {
            let options =
                Some(invocation.parse_options()).filter(|options| matches!(options.operand_at(0), "clone" | "init"))?;
            if options.operand_at(0) == "init" {
                return Some(path::join(&git_working_directory(invocation), options.operand_at(1)));
            }
            let last_operand = options.operands_from(1).last()?.text.as_str();
            let directory = if options.operands.len() > 2 {
                last_operand
            } else {
                path::file_name(last_operand).trim_end_matches(".git")
            };
            Some(path::join(&git_working_directory(invocation), directory))
        });
    clones
        .take(MAX_TRACKED_CLONES)
        .filter(|directory| !directory.has_unknown_part() && !context.project.is_directory(directory))
        .collect()
}

fn git_metadata_path(project: Project<'_>, name: &str) -> String {
    [project.root, ".git", name].join("/")
}

fn are_all_disposable<'p>(paths: impl Iterator<Item = &'p str>) -> bool {
    paths.map(crate::workspace::is_build_output).reduce(|all, next| all && next).unwrap_or(false)
}

/// Returns the revision from which `git checkout` overwrites working tree files, or `None` if it switches branches.
fn find_checkout_source<'a>(
    project: Project<'_>,
    invocation: &Invocation,
    options: &CommandOptions<'a>,
) -> Option<&'a str> {
    if options.operand_at(0) != "checkout"
        || options.has_flag(&[
            "-b",
            "-B",
            "--orphan",
            "-p",
            "--patch",
            "--ours",
            "--theirs",
            "-m",
            "--merge",
            "--conflict",
        ])
    {
        return None;
    }
    let first = options.operand_at(1);
    let directory = git_working_directory(invocation);
    let is_file = |word: &str| {
        let file = path::join(&directory, word);
        // These forms are not valid branch names.
        word.starts_with(['.', '/', ':'])
            || word.ends_with('/')
            || word.contains('*')
            || (path::is_absolute(&file) && project.host.stat(&file).is_some() && !is_branch(project, word))
    };
    match (options.separator_index, options.operands.len()) {
        (_, count) if options.has_flag_or_prefix(&["--pathspec-from-file"]) => {
            Some(if count > 1 { first } else { "HEAD" })
        }
        (Some(dashes), count) if dashes == count => None,
        (Some(1), _) => Some("HEAD"),
        (None, 2..) if is_file(first) => Some("HEAD"),
        (Some(_), 3..) => Some(first),
        (None, 3..) => options.operands_from(2).iter().any(|word| is_file(&word.text)).then_some(first),
        _ => None,
    }
}

fn is_branch(project: Project<'_>, name: &str) -> bool {
    let packed = project.read_text(&git_metadata_path(project, "packed-refs")).unwrap_or_default();
    ["refs/heads/", "refs/remotes/origin/", "refs/tags/"].iter().map(|kind| [kind, name].concat()).any(|reference| {
        project.is_file(&git_metadata_path(project, &reference))
            || packed.lines().any(|line| line.ends_with(&reference))
    })
}

fn disables_hooks(project: Project<'_>, invocation: &Invocation, options: &CommandOptions) -> bool {
    let mentions_hooks_path = |text: &str| text.to_ascii_lowercase().contains("core.hookspath");
    if options.operand_at(0) == "config" {
        let mut words = options.operands.iter().skip_while(|word| !mentions_hooks_path(&word.text));
        // Setting `core.hooksPath` to a directory in the project or the home directory installs hooks, and is allowed.
        let is_user_directory = |directory: &str| {
            let roots = [Some(project.root.to_owned()), project.home_directory()];
            let is_under_root = roots
                .iter()
                .flatten()
                .any(|root| path::strip_directory_prefix(root, &project.path(directory)).is_some());
            is_under_root && !directory.is_empty()
        };
        return words.next().is_some()
            && (options.has_flag(&["--unset", "--unset-all"])
                || options.operand_at(1) == "unset"
                || words.next().is_some_and(|directory| !is_user_directory(&directory.text)));
    }
    let is_disabling_variable = |variable: &String| {
        let disables_manager =
            HOOK_DISABLING_VARIABLES.iter().any(|setting| variable.starts_with(setting)) && !variable.ends_with('=');
        disables_manager || (variable.starts_with("GIT_CONFIG_") && mentions_hooks_path(variable))
    };
    is_word_in(options.operand_at(0), &["commit", "push", "merge", "pull", "rebase", "am"])
        && (invocation.env.iter().any(is_disabling_variable)
            || invocation.parse_global_options().0.flag_values(&["-c", "--config-env"]).any(mentions_hooks_path))
}
