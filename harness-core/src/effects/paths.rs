//! Resolves words to paths and records file accesses.

use super::interpreter::Interpreter;
use super::{AccessKind, FileAccess, ShellValue, UnknownParts, unknown};
use crate::util::path;
use crate::util::typed_path::AbsolutePath;

/// Bytes charged to the budget for each path, because the guards will look it up on disk.
const PATH_COST: usize = 1024;

impl<'p> Interpreter<'p> {
    /// Expands a leading `~/` in a tool's `path` argument. Tools perform no other shell expansion.
    pub(crate) fn expand_tool_path(&self, path: &str) -> ShellValue {
        path.strip_prefix("~/").map_or_else(|| path.into(), |rest| [&self.home_directory(), rest].join("/").into())
    }

    /// Resolves `word` against the working directory and normalises it.
    pub(crate) fn resolve_path(&self, word: &str) -> AbsolutePath {
        let resolved = match word.as_bytes() {
            // Git Bash writes `E:/work` as `/e/work`.
            [b'/', drive, b'/', ..] if path::is_windows(self.project.root) && drive.is_ascii_alphabetic() => {
                path::normalize(&format!("{}:{}", char::from(*drive), word.get(2..).unwrap_or_default()))
            }
            _ => match path::join(if word.has_unknown_prefix() { "" } else { self.scope.cwd.as_str() }, word) {
                // `..` removed the unknown prefix, but the parent of an unknown directory is also unknown.
                resolved if !path::is_absolute(&resolved) && !resolved.has_unknown_prefix() => {
                    path::join(unknown::PART, resolved.trim_start_matches(['.', '/']))
                }
                resolved => resolved,
            },
        };
        AbsolutePath::from_resolved(resolved)
    }

    /// Records an access to `file`, unless it is a standard stream or `/dev/null`. On a remote host, only reads are
    /// recorded.
    pub(crate) fn record_access(&mut self, kind: AccessKind, file: &ShellValue) -> Option<&mut FileAccess<'p>> {
        // The budget applies only to shell expansion; a patch tool may list any number of files.
        let in_shell = self.depth > 0;
        if in_shell && !self.consume_budget(self.scope.cwd.len() + file.text.len()) {
            return None;
        }
        let mut path = self.resolve_path(&file.text);
        let is_stream =
            matches!(path.as_str(), "/dev/null" | "/dev/stdin" | "/dev/stdout" | "/dev/stderr" | "/dev/tty")
                || path.starts_with("/dev/fd/");
        if matches!(file.text.as_str(), "" | "-") || is_stream || (self.scope.remote && kind != AccessKind::Read) {
            return None;
        }
        if in_shell && !self.consume_budget(PATH_COST) {
            return None;
        }
        if self.scope.remote {
            path = AbsolutePath::from_resolved([unknown::PART, ":/", file.text.trim_start_matches('/')].concat());
        }
        self.effects.accesses.push(FileAccess {
            kind: if kind == AccessKind::Read && self.scope.output_hidden { AccessKind::Load } else { kind },
            path,
            is_glob: file.is_glob,
            has_trailing_slash: matches!(path::file_name(&file.text), "" | "." | ".."),
            command_index: self.scope.command_index,
            ..FileAccess::default()
        });
        self.effects.accesses.last_mut()
    }

    pub(crate) fn record_accesses<'v>(
        &mut self,
        kind: AccessKind,
        files: impl IntoIterator<Item = &'v &'v ShellValue>,
        recursive: bool,
    ) {
        for file in files {
            self.record_access(kind, file).into_iter().for_each(|access| access.recursive = recursive);
        }
    }

    pub(crate) fn record_write(&mut self, file: &ShellValue, text: &str, replaced_text: Option<&str>) {
        if self.consume_budget(text.len() + replaced_text.map_or(0, str::len))
            && let Some(access) = self.record_access(AccessKind::Write, file)
        {
            access.text = text.to_owned().into();
            access.replaced_text = replaced_text.map(|old| old.to_owned().into());
            access.overwrites = replaced_text.is_none();
        }
    }

    /// Records a write that replaces the content of `file` with unknown text.
    pub(crate) fn record_overwrite(&mut self, file: &ShellValue) {
        self.record_write(file, "", None);
    }

    /// Records the paths whose existence is tested by `words`, the arguments of `test`, `[` or `[[`.
    pub(crate) fn record_tested_paths(&mut self, words: &[ShellValue]) {
        for [operator, operand] in words.array_windows() {
            if matches!(operator.text.as_str(), "-e" | "-f" | "-s") && self.consume_budget(self.scope.cwd.len()) {
                self.effects.tested_paths.push(self.resolve_path(&operand.text));
            }
        }
    }
}
