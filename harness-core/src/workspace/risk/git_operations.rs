//! What a git command does to uncommitted files, stashes and branches.

use crate::effects::{CommandOptions, Invocation, ShellValue, UnknownParts};
use crate::host::project::Project;
use crate::util::path;
use crate::workspace::repository::{self, Repository};

/// With these, `restore` and `checkout` select hunks or resolve a conflict, which is not a discard.
const PATCH_OR_CONFLICT_FLAGS: &[&str] = &["-p", "--patch", "--ours", "--theirs", "-m", "--merge", "--conflict"];

/// Git pathspecs, relative to the command's directory. None means the whole working tree.
pub(super) type Pathspecs = Vec<String>;

pub(super) enum GitOperation {
    Stage {
        pathspecs: Pathspecs,
        includes_untracked: bool,
    },
    /// Commits the index and, if there are `pathspecs`, the tracked files that match.
    Commit {
        pathspecs: Option<Pathspecs>,
    },
    /// Replaces tracked files with their version in `source`, or in the index.
    Discard {
        pathspecs: Pathspecs,
        source: Option<String>,
        resets_index: bool,
    },
    Clean {
        pathspecs: Pathspecs,
        directories: bool,
        ignored: bool,
        untracked: bool,
        nested: bool,
        excludes: Vec<String>,
    },
    /// Deletes the working tree that contains `path`.
    RemoveWorktree {
        path: String,
    },
    PushStash {
        pathspecs: Pathspecs,
        includes_untracked: bool,
        includes_ignored: bool,
    },
    ApplyStash {
        index: usize,
        drops: bool,
    },
    /// Drops one stash, or all.
    DropStash {
        index: Option<usize>,
    },
    /// Deletes a branch, or points it to `target`. No name means the current branch.
    MoveBranch {
        name: Option<String>,
        target: Option<String>,
    },
    /// Makes a branch, a tag, a remote or the current branch reach `revision`.
    KeepRevision {
        revision: String,
    },
    Switch {
        branch: String,
    },
}

impl GitOperation {
    pub(crate) fn is_destructive(&self) -> bool {
        matches!(
            self,
            Self::Discard { .. }
                | Self::Clean { .. }
                | Self::RemoveWorktree { .. }
                | Self::DropStash { .. }
                | Self::MoveBranch { .. }
        )
    }
}

fn to_strings(words: &[&ShellValue]) -> Vec<String> {
    words.iter().map(|word| word.text.clone()).collect()
}

fn discard_all(source: &str) -> GitOperation {
    GitOperation::Discard { pathspecs: Vec::new(), source: Some(source.into()), resets_index: true }
}

fn or_head(revision: &str) -> &str {
    if revision.is_empty() { "HEAD" } else { revision }
}

/// The operations of a git command, each with the directory that it runs in. `None` if they cannot be known.
pub(super) fn parse_git_operations(project: Project<'_>, git: &Invocation) -> Option<Vec<(String, GitOperation)>> {
    let (global_options, options) = (git.parse_global_options().0, git.parse_options());
    let directory =
        global_options.flag_values(&["-C"]).fold(git.cwd.to_string(), |directory, next| path::join(&directory, next));
    if options.has_flag(&["-h", "--help"]) || options.has_flag_or_prefix(&["--dry-run"]) {
        return Some(Vec::new());
    }
    let operations = parse_subcommand(project, &directory, &options)?;
    let has_other_repository = global_options.has_flag(&["--git-dir", "--work-tree"])
        || git.env.iter().any(|variable| variable.starts_with("GIT_DIR=") || variable.starts_with("GIT_WORK_TREE="));
    let has_unknown_operand = options.operands.iter().any(|operand| operand.text.has_unknown_part())
        || options.has_flag(&["--pathspec-from-file", "--recurse-submodules"]);
    let is_known = !has_other_repository && !has_unknown_operand && !directory.has_unknown_part();
    is_known.then(|| operations.into_iter().map(|operation| (directory.clone(), operation)).collect())
}

fn parse_subcommand(project: Project<'_>, directory: &str, options: &CommandOptions) -> Option<Vec<GitOperation>> {
    use GitOperation::{Clean, Commit, Discard, KeepRevision, MoveBranch, RemoveWorktree, Stage};
    let operands = to_strings(options.operands_from(1));
    let (first, second) = (options.operand_at(1), options.operand_at(2));
    let is_forced = options.has_flag_or_prefix(&["-f", "--force"]);
    Some(match options.operand_at(0) {
        "add" if !options.has_flag(&["-n", "-p", "--patch", "-N", "--intent-to-add"]) => {
            vec![Stage { pathspecs: operands, includes_untracked: !options.has_flag(&["-u", "--update"]) }]
        }
        "commit" => {
            vec![Commit { pathspecs: (options.has_flag(&["-a", "--all"]) || !operands.is_empty()).then_some(operands) }]
        }
        "reset" if options.has_flag_or_prefix(&["--hard"]) => {
            vec![discard_all(or_head(first)), MoveBranch { name: None, target: Some(or_head(first).into()) }]
        }
        "restore" if !options.has_flag(PATCH_OR_CONFLICT_FLAGS) => {
            let resets_index = options.has_flag(&["-S", "--staged"]);
            let source = options.flag_value(&["-s", "--source"]).or(resets_index.then_some("HEAD")).map(String::from);
            let writes_files = !resets_index || options.has_flag(&["-W", "--worktree"]);
            writes_files.then_some(Discard { pathspecs: operands, source, resets_index }).into_iter().collect()
        }
        "checkout" | "switch" => parse_checkout(project, directory, options),
        "checkout-index" if is_forced && !options.has_flag(&["--prefix"]) => {
            vec![Discard { pathspecs: operands, source: None, resets_index: false }]
        }
        "read-tree" if options.has_flag(&["--reset"]) && options.has_flag(&["-u"]) => vec![discard_all(or_head(first))],
        "rm" if is_forced && !options.has_flag(&["--cached", "-n"]) => {
            vec![Discard { pathspecs: operands, source: Some("HEAD".into()), resets_index: true }]
        }
        "clean" if !options.has_flag(&["-n", "-i", "--interactive"]) => vec![Clean {
            directories: options.has_flag(&["-d"]) || !operands.is_empty(),
            pathspecs: if operands.is_empty() { vec![".".into()] } else { operands },
            ignored: options.has_flag(&["-x", "-X"]),
            untracked: !options.has_flag(&["-X"]),
            nested: options.count_flag(&["-f", "--force"]) > 1,
            excludes: options
                .flag_values(&["-e", "--exclude"])
                .map(|pattern| pattern.trim_matches('/').into())
                .collect(),
        }],
        "worktree" if first == "remove" && is_forced => vec![RemoveWorktree { path: path::join(directory, second) }],
        "worktree" if first == "add" => {
            reset_branch(options.flag_value(&["-B"]), options.operand_at(3)).into_iter().collect()
        }
        "submodule" if first == "deinit" && is_forced => {
            let names = operands.get(1..).filter(|names| !names.is_empty() && second != ".")?;
            names.iter().map(|name| RemoveWorktree { path: path::join(directory, name) }).collect()
        }
        "stash" => parse_stash(options)?.into_iter().collect(),
        "branch" => parse_branch(options, &operands),
        "update-ref" if options.has_flag(&["-d"]) => {
            vec![MoveBranch { name: Some(first.strip_prefix("refs/heads/")?.into()), target: None }]
        }
        "tag" if !first.is_empty() && !options.has_flag(&["-d", "--delete", "-l", "--list"]) => {
            vec![KeepRevision { revision: or_head(second).into() }]
        }
        "merge" | "cherry-pick" => operands.into_iter().map(|revision| KeepRevision { revision }).collect(),
        "push" if !options.has_flag(&["-d", "--delete", "-n"]) => {
            let source = second.trim_start_matches('+').split(':').next().unwrap_or_default();
            (!second.starts_with(':')).then(|| KeepRevision { revision: or_head(source).into() }).into_iter().collect()
        }
        _ => Vec::new(),
    })
}

fn reset_branch(name: Option<&str>, target: &str) -> Option<GitOperation> {
    name.map(|name| GitOperation::MoveBranch { name: Some(name.into()), target: Some(or_head(target).into()) })
}

fn parse_checkout(project: Project<'_>, directory: &str, options: &CommandOptions) -> Vec<GitOperation> {
    if options.has_flag(PATCH_OR_CONFLICT_FLAGS) {
        return Vec::new();
    }
    let (first, is_switch) = (options.operand_at(1), options.operand_at(0) == "switch");
    let (reset_name, new_name) = (
        options.flag_value(&["-B", "-C", "--force-create"]),
        options.flag_value(&["-b", "-c", "--create", "--orphan"]),
    );
    let is_revision = || {
        let resolve = |root| Repository::new(project, root).resolve_commit(first);
        // Git is asked only about a word that could be either.
        let may_be_path = first.contains('*')
            || first.starts_with(':')
            || project.host.stat_link(&path::join(directory, first)).is_some();
        !may_be_path || repository::find_root(project, directory).and_then(resolve).is_some()
    };
    let first_path_index = match options.separator_index {
        _ if is_switch || reset_name.or(new_name).is_some() => options.operands.len(),
        Some(index) => index,
        None => 1 + usize::from(!first.is_empty() && is_revision()),
    };
    let pathspecs = to_strings(options.operands_from(first_path_index));
    if !pathspecs.is_empty() {
        let source = (first_path_index > 1).then(|| first.to_owned());
        return vec![GitOperation::Discard { pathspecs, resets_index: source.is_some(), source }];
    }
    let mut operations = Vec::new();
    operations.extend(
        options.has_flag_or_prefix(&["-f", "--force", "--discard-changes"]).then(|| discard_all(or_head(first))),
    );
    operations.extend(reset_branch(reset_name, first));
    operations.extend(new_name.map(|_| GitOperation::KeepRevision { revision: or_head(first).into() }));
    let branch = reset_name.or(new_name).or(Some(first).filter(|name| !name.is_empty()));
    operations.extend(branch.map(|branch| GitOperation::Switch { branch: branch.into() }));
    operations
}

/// `None` if the stash is named in a way that only git can resolve.
fn parse_stash(options: &CommandOptions) -> Option<Option<GitOperation>> {
    let parse_index = |name: &str| match name {
        "" | "stash" => Some(0),
        _ => name.trim_prefix("stash@{").trim_suffix("}").parse().ok(),
    };
    let subcommand = if options.separator_index == Some(1) { "" } else { options.operand_at(1) };
    Some(match subcommand {
        "" | "push" | "save" if !options.has_flag(&["-p", "--patch", "-S", "--staged"]) => {
            Some(GitOperation::PushStash {
                pathspecs: if subcommand == "save" {
                    Vec::new()
                } else {
                    to_strings(options.operands_from(1 + usize::from(subcommand == "push")))
                },
                includes_untracked: options.has_flag(&["-u", "--include-untracked", "-a", "--all"]),
                includes_ignored: options.has_flag(&["-a", "--all"]),
            })
        }
        "pop" | "apply" => {
            Some(GitOperation::ApplyStash { index: parse_index(options.operand_at(2))?, drops: subcommand == "pop" })
        }
        "branch" => Some(GitOperation::ApplyStash { index: parse_index(options.operand_at(3))?, drops: true }),
        "drop" => Some(GitOperation::DropStash { index: Some(parse_index(options.operand_at(2))?) }),
        "clear" => Some(GitOperation::DropStash { index: None }),
        _ => None,
    })
}

fn parse_branch(options: &CommandOptions, operands: &[String]) -> Vec<GitOperation> {
    let is_forced = options.has_flag_or_prefix(&["-f", "--force"]);
    match operands {
        _ if options.has_flag(&["-r", "--remotes", "-l", "--list"]) => Vec::new(),
        names if options.has_flag(&["-D"]) || is_forced && options.has_flag_or_prefix(&["-d", "--delete"]) => {
            names.iter().map(|name| GitOperation::MoveBranch { name: Some(name.clone()), target: None }).collect()
        }
        [source @ .., name]
            if options.has_flag(&["-M", "-C"]) || is_forced && options.has_flag(&["-m", "--move", "-c", "--copy"]) =>
        {
            reset_branch(Some(name), source.first().map_or("", String::as_str)).into_iter().collect()
        }
        [name, ..] if is_forced => reset_branch(Some(name), options.operand_at(2)).into_iter().collect(),
        [_, ..] if options.has_only_flags(&["-q", "--quiet", "--no-track", "-t", "--track"]) => {
            vec![GitOperation::KeepRevision { revision: or_head(options.operand_at(2)).into() }]
        }
        _ => Vec::new(),
    }
}
