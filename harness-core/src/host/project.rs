//! A project: a root directory on a host.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Optional, Result};
use crate::formats::json;
use crate::host::{Command, FileKind, Host, Output, Program};
pub use crate::util::file_names::STATE_DIRECTORY;
use crate::util::{path, text};

/// A project root on a host. Its methods take paths that are absolute or relative to that root.
///
/// ```
/// use harness_core::{host::MemoryHost, project::Project};
/// let host = MemoryHost::default();
/// let project = Project::new(&host, "/shop");
/// project.write("docs/../notes.md", "hello")?;
/// assert_eq!(project.read_text("/shop/notes.md")?, "hello");
/// # Ok::<(), harness_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Project<'a> {
    /// Provides file, process and clock access.
    pub host: &'a dyn Host,
    /// The directory that contains the config: absolute and normalised.
    pub root: &'a str,
    /// The time by which every command must finish, so that a hook responds before its timeout.
    pub deadline: Option<Timestamp>,
}

impl<'a> Project<'a> {
    /// A project with no deadline.
    pub fn new(host: &'a dyn Host, root: &'a str) -> Self {
        Self { host, root, deadline: None }
    }

    /// The absolute form of a path; `~/` is the user's home.
    pub fn path(&self, path: &str) -> String {
        let in_home = path.strip_prefix("~/").and_then(|rest| Some(path::join(&self.home_directory()?, rest)));
        let in_state =
            || Some(path::join(self.host.state_directory()?, path::strip_directory_prefix(STATE_DIRECTORY, path)?));
        in_home.or_else(in_state).unwrap_or_else(|| path::join(self.root, path))
    }

    /// Returns `path` relative to the root if it is under the root, or else unchanged. Used for display and matching.
    pub fn relative_path<'p>(&self, path: &'p str) -> &'p str {
        path::strip_directory_prefix(self.root, path).unwrap_or(path)
    }

    /// Returns the user's home directory.
    pub fn home_directory(&self) -> Option<String> {
        let home = self.host.env("HOME").or_else(|| self.host.env("USERPROFILE"));
        home.filter(|home| path::is_absolute(home)).map(|home| path::normalize(&home))
    }

    /// Whether names that differ only in case are the same file here.
    pub fn is_case_insensitive(&self) -> bool {
        path::is_windows(self.root) || self.host.is_case_insensitive()
    }

    /// Returns the absolute path of `name` in the state directory.
    pub fn state_path(&self, name: &str) -> String {
        let in_project = || [self.root.trim_end_matches('/'), STATE_DIRECTORY, name].join("/");
        self.host.state_directory().map_or_else(in_project, |directory| [directory, name].join("/"))
    }

    /// The absolute path of one of a session's files.
    pub fn session_path(&self, session_id: &str, name: &str) -> String {
        self.state_path(&format!("sessions/{}/{name}", path::to_safe_file_name(session_id)))
    }

    /// Returns the shell-quoted command with which the agent can run `harness`, even if it is not on `PATH`.
    pub fn quoted_executable(&self) -> String {
        self.host.env(EXECUTABLE_VARIABLE).map_or_else(|| "harness".into(), |path| text::shell_quote(&path))
    }

    /// Whether the path is a regular file.
    pub fn is_file(&self, path: &str) -> bool {
        self.host.stat(&self.path(path)).is_some_and(|metadata| metadata.kind == FileKind::File)
    }

    /// Whether the path is a directory.
    pub fn is_directory(&self, path: &str) -> bool {
        self.host.stat(&self.path(path)).is_some_and(|metadata| metadata.kind == FileKind::Folder)
    }

    /// Whether `path` is under the root after symbolic links are resolved.
    pub fn contains_path(&self, path: &str) -> bool {
        path::strip_directory_prefix(&self.host.resolve(self.root), &self.host.resolve(&self.path(path))).is_some()
    }

    /// Returns a file's size and change time, to detect changes without reading it. Empty if the file is missing.
    pub fn file_fingerprint(&self, path: &str) -> String {
        let metadata = self.host.stat(&self.path(path));
        metadata.map(|metadata| format!("{}@{}", metadata.len, metadata.changed.as_nanosecond())).unwrap_or_default()
    }

    /// A file's bytes.
    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.with_resolved_path(path, |path| self.host.read(path))
    }

    /// A file's text, without its byte-order mark. Line endings are kept.
    pub fn read_text(&self, path: &str) -> Result<String> {
        Ok(text::decode_bytes(&self.read(path)?).into_owned())
    }

    /// Returns the text of `path` without its byte-order mark, or `None` if the file is missing. Fails unless the file
    /// is UTF-8, so that [`write_edited`](Self::write_edited) reproduces every byte that the edit does not change.
    ///
    /// ```
    /// use harness_core::{host::MemoryHost, project::Project};
    /// let host = MemoryHost::default();
    /// let project = Project::new(&host, "/shop");
    /// project.write("notes.md", "\u{feff}old")?;
    /// assert_eq!(project.read_for_edit("notes.md")?.as_deref(), Some("old"));
    /// project.write_edited("notes.md", "new")?;
    /// assert_eq!(project.read("notes.md")?, "\u{feff}new".as_bytes());
    /// # Ok::<(), harness_core::Error>(())
    /// ```
    pub fn read_for_edit(&self, path: &str) -> Result<Option<String>> {
        Ok(self.read_utf8(path)?.map(|content| text::strip_bom(&content).into()))
    }

    /// Replaces the text of `path` with `edited`, and keeps the file's byte-order mark.
    pub fn write_edited(&self, path: &str, edited: &str) -> Result<()> {
        let current = self.read_utf8(path)?.unwrap_or_default();
        let bom = current.strip_suffix(text::strip_bom(&current)).unwrap_or_default();
        self.write(path, [bom, edited].concat())
    }

    fn read_utf8(&self, path: &str) -> Result<Option<String>> {
        let encoding_error = |_| {
            let error = Error::config("not UTF-8, so a change would damage it").with_help("save it as UTF-8");
            error.in_file(self.relative_path(&self.path(path)))
        };
        self.read(path).optional()?.map(|bytes| String::from_utf8(bytes).map_err(encoding_error)).transpose()
    }

    /// Replaces a file, as [`Host::write`] does. A symbolic link that git tracks must not lead out of the working tree.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<()> {
        self.check_write_target(path)?;
        self.with_resolved_path(path, |path| self.host.write(path, content.as_ref()))
    }

    /// Reads a disposable JSON record; `None` if it is missing or corrupt, since it can be rebuilt.
    pub fn load_json<T: DeserializeOwned>(&self, path: &str) -> Option<T> {
        serde_json::from_slice(&self.read(path).ok()?).ok()
    }

    /// Writes `record` as indented JSON.
    pub fn save_json(&self, path: &str, record: &impl Serialize) -> Result<()> {
        self.write(path, json::to_pretty_json(record)?)
    }

    /// Builds a command that runs in the root. Its timeout is `timeout_seconds`, capped by `deadline`.
    pub fn build_command(&self, program: Program, timeout_seconds: u64) -> Command {
        let time_remaining =
            |deadline: Timestamp| deadline.duration_since(self.host.now()).try_into().unwrap_or_default();
        let timeout = Duration::from_secs(timeout_seconds).min(self.deadline.map_or(Duration::MAX, time_remaining));
        Command::new(program, self.root, timeout)
    }

    /// Runs `command_line` in a shell in the root, for at most `timeout_seconds`.
    pub fn shell(&self, command_line: &str, timeout_seconds: u64) -> Output {
        self.host.run(&self.build_command(Program::Shell(command_line.into()), timeout_seconds))
    }

    fn with_resolved_path<T>(&self, path: &str, operation: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let path = self.path(path);
        operation(&path).map_err(|error| error.in_file(self.relative_path(&path)))
    }
}

/// The environment variable that names the `harness` executable. The system host defaults to the running executable.
pub const EXECUTABLE_VARIABLE: &str = "HARNESS_EXECUTABLE";
