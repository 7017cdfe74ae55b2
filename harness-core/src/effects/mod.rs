//! What a tool call runs, reads, writes and deletes, whichever tool it uses.
//!
//! Only `targets` accesses the file system. `unknown` marks the values that depend on running the command.

mod builtins;
mod expand;
mod files;
mod find;
mod functions;
mod git;
mod inline;
mod interpreter;
mod invocation;
mod options;
mod patch;
mod paths;
mod powershell;
mod safe_commands;
mod search;
pub(crate) mod shell;
mod streams;
pub(crate) mod targets;
mod unknown;
mod unknown_wrappers;
mod wrappers;

use std::borrow::Cow;

pub use invocation::{Invocation, ShellValue};
pub use options::CommandOptions;
pub use powershell::translate_powershell;
pub(crate) use unknown::UnknownParts;

use crate::effects::shell::SyntaxError;
use crate::host::project::Project;
use crate::model::event::{Action, ToolCall};
use crate::util::typed_path::AbsolutePath;

/// The effects of a tool call that static analysis can determine.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects<'a> {
    /// The programs that run, in order. A wrapper such as `sudo` precedes the command that it wraps.
    pub commands: Vec<Invocation>,
    /// The file accesses, in order.
    pub accesses: Vec<FileAccess<'a>>,
    /// The error that prevented parsing part of the command line. If set, the other fields are a conservative estimate.
    pub syntax_error: Option<SyntaxError>,
    /// The paths whose existence the command line tests, as in `[ -f .env ]`.
    pub tested_paths: Vec<AbsolutePath>,
    /// The new names of the files that a patch renames. Its actions show only a deletion and an update.
    pub patch_move_targets: Vec<String>,
    /// Whether the command line starts a job with `&`, which may outlive it.
    pub has_background_job: bool,
    /// The branch on which a hypothetical call starts, in place of the one that is checked out.
    pub initial_branch: Option<String>,
    /// Whether the command line contains assignments, control flow or subshells.
    has_control_flow: bool,
}

/// The operation performed on a path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AccessKind {
    /// The content is printed or copied.
    #[default]
    Read,
    /// The content is used but not printed, as by `source` or `wc`.
    Load,
    /// The path is created or modified.
    Write,
    /// The path is deleted.
    Delete,
    /// The path is the source of a move.
    Move,
}

/// One operation on one path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileAccess<'a> {
    /// The operation.
    pub kind: AccessKind,
    /// The normalised path. Its root may be an unknown part.
    pub path: AbsolutePath,
    /// Whether `path` contains wildcards.
    pub is_glob: bool,
    /// Whether everything under `path` is affected too.
    pub recursive: bool,
    /// Whether the path was written with a trailing `/`, in which case even a deletion follows a symlink.
    pub has_trailing_slash: bool,
    /// The known part of the written text. Borrowed where possible, because tool input can be large.
    pub text: Cow<'a, str>,
    /// The text that `text` replaces, or `None` if the whole file is overwritten.
    pub replaced_text: Option<Cow<'a, str>>,
    /// Whether the write is known to discard the previous content, unlike an edit, an append or `chmod`.
    pub overwrites: bool,
    /// The path to which the content is copied or moved.
    pub destination: Option<String>,
    /// The index in [`Effects::commands`] of the command that performs the access.
    pub command_index: Option<usize>,
}

impl FileAccess<'_> {
    /// Whether the access writes, deletes or moves the path.
    pub fn is_mutation(&self) -> bool {
        !matches!(self.kind, AccessKind::Read | AccessKind::Load)
    }

    /// Returns `path`, or `None` if it contains wildcards or an unknown part.
    pub fn known_path(&self) -> Option<&str> {
        (!self.is_glob && !self.path.has_unknown_part()).then_some(&self.path)
    }
}

/// Returns the effects of `call`. `cwd` is the agent's absolute working directory.
///
/// ```
/// use harness_core::internal::effects;
/// use harness_core::{event::ToolCall, host::MemoryHost, project::Project};
/// let host = MemoryHost::default();
/// let call = ToolCall::shell("cd vendor && sudo sed -i s/1/2/ zed/VERSION");
/// let effects = effects::analyze_tool_call(Project::new(&host, "/shop"), "/shop", &call);
/// assert_eq!(effects.modified_paths().collect::<Vec<_>>(), ["/shop/vendor/zed/VERSION"]);
/// ```
pub fn analyze_tool_call<'a>(project: Project<'a>, cwd: &str, call: &'a ToolCall) -> Effects<'a> {
    let mut interpreter = interpreter::Interpreter::new(project, cwd);
    for action in &call.actions {
        match action {
            Action::Shell { command, cwd } => interpreter.eval_command_line(
                command,
                cwd.as_deref(),
                powershell::is_powershell_tool(&call.name, project.root),
            ),
            Action::Read { path } => {
                _ = interpreter.record_access(AccessKind::Read, &interpreter.expand_tool_path(path))
            }
            Action::Search { path, glob } => {
                interpreter.record_search(AccessKind::Read, &interpreter.expand_tool_path(path), glob.as_deref())
            }
            Action::Write { path, text, replaces } => {
                if let Some(access) = interpreter.record_access(AccessKind::Write, &interpreter.expand_tool_path(path))
                {
                    (access.text, access.replaced_text) = (text.into(), replaces.as_ref().map(Cow::from));
                    access.overwrites = replaces.is_none();
                }
            }
            Action::Delete { path } => {
                _ = interpreter.record_access(AccessKind::Delete, &interpreter.expand_tool_path(path))
            }
        }
    }
    if call.actions.iter().any(|action| matches!(action, Action::Delete { .. })) {
        let arguments = call.input.as_object().into_iter().flat_map(|object| object.values()).chain([&call.input]);
        arguments.filter_map(|argument| argument.as_str()).for_each(|patch| interpreter.record_patch_moves(patch));
    }
    interpreter.effects
}

impl Effects<'_> {
    /// Returns every known path that is read, written or deleted.
    pub fn accessed_paths(&self) -> impl Iterator<Item = &str> {
        self.accesses.iter().filter_map(FileAccess::known_path)
    }

    /// Returns the known paths that are written, deleted or moved.
    pub fn modified_paths(&self) -> impl Iterator<Item = &str> {
        self.accesses.iter().filter(|access| access.is_mutation()).filter_map(FileAccess::known_path)
    }

    /// Whether `program` is invoked with `words` as its first operands, ignoring wrappers and global options.
    pub fn invokes_command(&self, program: &str, words: &[&str]) -> bool {
        self.commands.iter().any(|invocation| {
            invocation.program == program && invocation.parse_options().starts_with(words.iter().copied())
        })
    }
}

/// Formats a word or path for display, replacing each unknown part with `${…}`.
pub(crate) fn display_word(text: &str) -> String {
    text.replace_unknown_parts("${…}")
}

/// Whether `list` contains `word`.
pub(crate) fn is_word_in(word: &str, list: &[&str]) -> bool {
    list.contains(&word)
}
