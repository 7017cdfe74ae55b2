//! What a call's file accesses do to the content of files.

use super::plan::{Operation, PathSet};
use crate::effects::targets::AccessTarget;
use crate::effects::{AccessKind, Effects, Invocation, UnknownParts};
use crate::host::project::Project;
use crate::util::path;
use crate::workspace::{Version, is_under};

/// How many accesses before a write are searched for its inputs.
const MAX_INPUT_DISTANCE: usize = 256;

/// Builds the steps of a call's file accesses.
pub(super) struct Planner<'a> {
    project: Project<'a>,
    effects: &'a Effects<'a>,
    targets: &'a [AccessTarget<'a>],
    created_directories: Vec<String>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(project: Project<'a>, effects: &'a Effects<'a>, targets: &'a [AccessTarget<'a>]) -> Self {
        Self { project, effects, targets, created_directories: Vec::new() }
    }

    pub(super) fn plan_access(&mut self, index: usize, target: &AccessTarget) -> Vec<Operation> {
        let access = target.access;
        let invocation = access.command_index.and_then(|index| self.effects.commands.get(index));
        let program = invocation.map_or("", |invocation| invocation.program.as_str());
        let path = target.resolved_path.to_string();
        let is_transfer = matches!(program, "cp" | "mv" | "install" | "rsync" | "scp" | "git");
        let previous = index.checked_sub(1).and_then(|previous| self.targets.get(previous));
        let operation = match access.kind {
            AccessKind::Write if program == "mkdir" => {
                self.created_directories.push(path);
                None
            }
            AccessKind::Write => match (previous.filter(|_| target.source.is_some()), invocation) {
                (Some(source), Some(invocation))
                    if is_transfer && (program != "git" || source.access.kind == AccessKind::Move) =>
                {
                    return self.plan_transfer(source, target, invocation);
                }
                _ => self.plan_write(index, target, program),
            },
            // Its transfer step deletes only what the source lacks.
            AccessKind::Delete if program == "rsync" && previous.is_some_and(|write| write.source.is_some()) => None,
            AccessKind::Delete if program == "rmdir" => None,
            AccessKind::Delete => match self.targets.get(index + 1).filter(|next| self.is_patch_move(target, next)) {
                Some(next) => {
                    let destination = next.resolved_path.to_string();
                    Some(Operation::Transfer {
                        source: path,
                        destination,
                        is_move: true,
                        overwrites: true,
                        mirror_excludes: None,
                    })
                }
                None => PathSet::new(target).map(Operation::Delete),
            },
            AccessKind::Move if access.destination.is_none() && program != "git" => {
                return self.expand(target).map(|source| Operation::Archive { source, is_move: true }).collect();
            }
            AccessKind::Move if program == "mv" && access.destination.as_deref() == Some("/dev/null") => {
                PathSet::new(target).map(Operation::Delete)
            }
            AccessKind::Read if matches!(program, "tar" | "zip") => {
                return self.expand(target).map(|source| Operation::Archive { source, is_move: false }).collect();
            }
            _ => None,
        };
        operation.into_iter().collect()
    }

    /// A patch renames a file by deleting it and updating the one with the new name.
    fn is_patch_move(&self, deletion: &AccessTarget, next: &AccessTarget) -> bool {
        let is_update = next.access.kind == AccessKind::Write && next.access.replaced_text.is_some();
        is_update
            && next.access.command_index == deletion.access.command_index
            && self
                .effects
                .patch_move_targets
                .iter()
                .any(|name| path::file_name(name) == path::file_name(&next.access.path))
    }

    fn expand(&self, target: &AccessTarget) -> impl Iterator<Item = String> + use<> {
        if target.access.is_glob {
            target.glob_matches.iter().map(ToString::to_string).collect()
        } else {
            vec![target.resolved_path.to_string()]
        }
        .into_iter()
    }

    fn plan_write(&self, index: usize, target: &AccessTarget, program: &str) -> Option<Operation> {
        let access = target.access;
        if access.is_glob {
            // As in `truncate -s 0 *.txt`.
            return PathSet::new(target).filter(|_| access.overwrites).map(Operation::Delete);
        }
        // The redirections of a command are recorded after its operands.
        let earlier_targets = self.targets.get(..index).unwrap_or_default().iter().rev();
        let reads =
            earlier_targets.take_while(|earlier| earlier.access.path != access.path || !earlier.access.is_mutation());
        let inputs = reads
            .take(MAX_INPUT_DISTANCE)
            .filter(|read| read.access.destination.as_deref() == Some(access.path.as_str()));
        let inputs: Vec<_> = inputs.flat_map(|read| self.expand(read)).collect();
        let is_spelled_out =
            inputs.is_empty() && !access.text.is_empty() && (program.is_empty() || !access.text.has_unknown_part());
        let text = (is_spelled_out && access.overwrites && self.project.is_file(&target.resolved_path))
            .then(|| Version::from_content(access.text.as_bytes(), 0));
        let overwrites = access.overwrites && program != "sponge";
        let path = target.resolved_path.to_string();
        (overwrites || !inputs.is_empty()).then(|| Operation::Write {
            path,
            inputs,
            is_copy: program == "cat",
            overwrites,
            text,
        })
    }

    fn plan_transfer(
        &mut self,
        source: &AccessTarget,
        target: &AccessTarget,
        invocation: &Invocation,
    ) -> Vec<Operation> {
        let (options, is_rsync) = (invocation.parse_options(), invocation.program == "rsync");
        let is_move = source.access.kind == AccessKind::Move;
        let names_contents = is_rsync || invocation.args().iter().any(|word| word.text.ends_with("/."));
        let is_exact_target = !is_rsync && options.has_flag(&["-T", "--no-target-directory"])
            || names_contents && source.access.has_trailing_slash
            || path::file_name(&source.access.path) == path::file_name(&target.access.path);
        let is_directory = |path: &str| {
            self.project.is_directory(path) || self.created_directories.iter().any(|created| is_under(path, created))
        };
        let target_directory = match &target.resolved_path {
            path if source.access.is_glob => path::parent(path),
            path if !is_exact_target && (is_directory(path) || is_rsync && is_directory(&source.resolved_path)) => {
                Some(path.as_str())
            }
            _ => None,
        };
        let mirrors = options.has_flag(&["--delete", "--delete-before", "--delete-after", "--delete-during"]);
        let operations = self.expand(source).map(|source_path| {
            let name =
                path::file_name(if source.access.is_glob { source_path.as_str() } else { source.access.path.as_str() });
            Operation::Transfer {
                destination: target_directory
                    .map_or_else(|| target.resolved_path.to_string(), |directory| path::join(directory, name)),
                source: source_path,
                is_move,
                overwrites: target.access.overwrites,
                mirror_excludes: mirrors.then(|| list_excludes(invocation)),
            }
        });
        let operations: Vec<_> = operations.collect();
        let new_directories = operations.iter().filter_map(|operation| match operation {
            Operation::Transfer { source, destination, .. } if self.project.is_directory(source) => {
                Some(destination.clone())
            }
            _ => None,
        });
        self.created_directories.extend(new_directories.collect::<Vec<_>>());
        operations
    }
}

fn list_excludes(rsync: &Invocation) -> Vec<String> {
    let separate =
        rsync.args().array_windows().filter(|[flag, _]| flag.text == "--exclude").map(|[_, value]| value.text.as_str());
    let attached = rsync.args().iter().filter_map(|word| word.text.strip_prefix("--exclude="));
    separate.chain(attached).map(|pattern| pattern.trim_matches('/').into()).collect()
}
