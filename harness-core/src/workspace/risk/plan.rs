//! A call's effects as the ordered steps that copy, move or destroy content.

use super::file_operations::Planner;
use super::git_operations::{GitOperation, parse_git_operations};
use crate::effects::targets::{self, AccessTarget};
use crate::effects::{AccessKind, Effects, UnknownParts};
use crate::host::project::Project;
use crate::util::path;
use crate::workspace::{Version, disposable, is_under};

/// The paths that a deletion names.
pub(super) struct PathSet {
    /// The path or, with a `pattern`, the directory that it applies in.
    pub base: String,
    pattern: Option<String>,
    is_recursive: bool,
}

pub(super) enum Operation {
    Delete(PathSet),
    /// Writes what a command made of `inputs`.
    Write {
        path: String,
        inputs: Vec<String>,
        /// The output is the inputs unchanged, as with `cat`.
        is_copy: bool,
        overwrites: bool,
        /// The new content, if the call spells it out.
        text: Option<Version>,
    },
    /// Copies or moves a file or a directory.
    Transfer {
        source: String,
        destination: String,
        is_move: bool,
        overwrites: bool,
        /// Files that `source` does not have are deleted too, apart from those that match these patterns.
        mirror_excludes: Option<Vec<String>>,
    },
    /// Puts a file or a directory into an archive or the trash.
    Archive {
        source: String,
        is_move: bool,
    },
    Git {
        directory: String,
        operation: GitOperation,
    },
}

pub(super) struct Step {
    pub command_index: Option<usize>,
    pub access_index: Option<usize>,
    pub operation: Operation,
    /// Whether there may be something for it to destroy.
    pub is_destructive: bool,
    /// The line first tests whether the path exists, as in `[ -f .env ] || cp .env.example .env`.
    pub is_conditional: bool,
}

#[derive(Default)]
pub(in crate::workspace) struct Plan {
    pub(super) steps: Vec<Step>,
    /// The git commands whose operands or repository are not known.
    pub(super) unknown_commands: Vec<usize>,
}

impl PathSet {
    pub(super) fn new(target: &AccessTarget) -> Option<Self> {
        let (access, path) = (target.access, &target.resolved_path);
        let (base, pattern) = match targets::split_literal_prefix(access, path) {
            Some((base, rest)) => (base, Some(rest.replace_unknown_parts("*"))),
            None => (path.to_string(), None),
        };
        (!path.has_unknown_prefix()).then_some(Self { base, pattern, is_recursive: access.recursive })
    }

    pub(crate) fn contains(&self, path: &str) -> bool {
        let Some(rest) = path::strip_directory_prefix(&self.base, path) else { return false };
        let Some(pattern) = &self.pattern else { return self.is_recursive || rest.is_empty() };
        // A shell's `*` skips hidden names, which `find` does not.
        let is_visible = |name: &str| {
            let (first_name, last_name) = (path::file_name(pattern), path::file_name(name));
            pattern.starts_with("**/") || first_name.starts_with('.') || !last_name.starts_with('.')
        };
        let mut names = path::ancestors(rest).take(if self.is_recursive { usize::MAX } else { 1 });
        names.any(|name| !name.is_empty() && is_visible(name) && targets::wildcard_matches(pattern, name))
    }

    pub(crate) fn is_literal(&self) -> bool {
        self.pattern.is_none()
    }
}

impl Operation {
    /// The path that it writes or deletes.
    pub(crate) fn target(&self) -> Option<&str> {
        match self {
            Self::Delete(PathSet { base: path, .. })
            | Self::Write { path, .. }
            | Self::Transfer { destination: path, .. } => Some(path),
            Self::Archive { .. } | Self::Git { .. } => None,
        }
    }
}

impl Plan {
    pub(crate) fn new(project: Project<'_>, effects: &Effects, targets: &[AccessTarget]) -> Self {
        let mut plan = Self::default();
        let mut planner = Planner::new(project, effects, targets);
        for (index, invocation) in effects.commands.iter().enumerate().filter(|(_, invocation)| !invocation.is_remote) {
            match (invocation.program == "git").then(|| parse_git_operations(project, invocation)) {
                Some(Some(operations)) => plan.steps.extend(operations.into_iter().map(|(directory, operation)| {
                    let is_destructive = operation.is_destructive();
                    let operation = Operation::Git { directory, operation };
                    Step {
                        command_index: Some(index),
                        access_index: None,
                        operation,
                        is_destructive,
                        is_conditional: false,
                    }
                })),
                Some(None) => plan.unknown_commands.push(index),
                None => {}
            }
        }
        let mut filled_paths: Vec<String> = Vec::new();
        for (index, target) in targets.iter().enumerate() {
            for operation in planner.plan_access(index, target) {
                let is_conditional =
                    target.access.kind == AccessKind::Write && effects.tested_paths.contains(&target.access.path);
                let destroys = matches!(
                    operation,
                    Operation::Delete(_)
                        | Operation::Write { overwrites: true, .. }
                        | Operation::Transfer { overwrites: true, .. }
                );
                let is_destructive = operation.target().filter(|_| destroys).is_some_and(|path| {
                    filled_paths.iter().any(|filled| is_under(path, filled) || is_under(filled, path))
                        || disposable::may_contain_work(project, path) && project.host.stat_link(path).is_some()
                });
                if let Operation::Transfer { destination, is_move: true, .. } = &operation {
                    filled_paths.push(destination.clone());
                }
                let command_index = target.access.command_index;
                plan.steps.push(Step {
                    command_index,
                    access_index: Some(index),
                    operation,
                    is_destructive,
                    is_conditional,
                });
            }
        }
        plan.steps.sort_by_key(|step| step.command_index);
        plan
    }

    /// Whether the call brings back earlier content, from a stash or a checkpoint.
    pub(crate) fn restores_content(effects: &Effects) -> bool {
        effects.invokes_command("harness", &["undo"])
            || ["pop", "apply", "branch"].iter().any(|action| effects.invokes_command("git", &["stash", action]))
    }

    pub(crate) fn is_destructive(&self) -> bool {
        self.steps.iter().any(|step| step.is_destructive)
    }

    /// The source and destination of each move.
    pub(crate) fn list_moves(&self) -> Vec<(String, Option<String>)> {
        let moves = self.steps.iter().filter_map(|step| match &step.operation {
            Operation::Transfer { source, destination, is_move: true, .. } => {
                Some((source.clone(), Some(destination.clone())))
            }
            Operation::Archive { source, is_move: true } => Some((source.clone(), None)),
            _ => None,
        });
        moves.collect()
    }
}
