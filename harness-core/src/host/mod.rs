//! The I/O boundary: all access to files, processes and the clock goes through a [`Host`].

mod command;
pub(crate) mod diff;
pub(crate) mod git;
pub(crate) mod git_hooks;
mod links;
mod memory;
mod parallel;
pub mod project;

pub use command::{Command, Exit, OUTPUT_LIMIT, Output, Program};
pub use memory::MemoryHost;

use crate::error::{Error, ErrorKind, Result};

/// The maximum size of a file that is read whole, in bytes.
pub const FILE_LIMIT: u64 = 256 << 20;

/// Files, commands and time. Every path is absolute and [normalised](crate::util::path).
///
/// A missing file is [`ErrorKind::NotFound`](crate::ErrorKind::NotFound).
pub trait Host: Send + Sync {
    /// Reads a file. It is an error if the size exceeds [`FILE_LIMIT`].
    fn read(&self, path: &str) -> Result<Vec<u8>>;

    /// Reads the bytes and metadata of a path that is known to be a regular file, with as few system calls as possible.
    fn read_regular(&self, path: &str) -> Result<(Vec<u8>, Metadata)> {
        let missing = || Error::new(ErrorKind::NotFound, "no such file").in_file(path);
        Ok((self.read(path)?, self.stat(path).ok_or_else(missing)?))
    }

    /// Up to `length` bytes of a file, from `offset`.
    fn read_range(&self, path: &str, offset: u64, length: usize) -> Result<Vec<u8>>;

    /// Replaces a file atomically. It creates missing directories, follows links and preserves permissions.
    fn write(&self, path: &str, bytes: &[u8]) -> Result<()>;

    /// Updates a JSON record in the state directory under an exclusive lock. `update` receives an empty slice if the
    /// record is new.
    fn update_locked(&self, path: &str, update: &mut dyn FnMut(&[u8]) -> Result<Vec<u8>>) -> Result<()> {
        let _lock = self.lock(path)?;
        self.write(path, &update(&self.read(path).unwrap_or_default())?)
    }

    /// Appends `bytes` in a single write, creating the file and its parent directories if needed.
    fn append(&self, path: &str, bytes: &[u8]) -> Result<()>;

    /// Sets a file's Unix permission bits.
    fn set_mode(&self, path: &str, mode: u32) -> Result<()>;

    /// Removes a file, a link or an empty directory.
    fn remove(&self, path: &str) -> Result<()>;

    /// Returns the metadata of `path`, following links.
    fn stat(&self, path: &str) -> Option<Metadata>;

    /// Lists the entries of `directory`, sorted by name.
    fn list(&self, directory: &str) -> Result<Vec<Entry>>;

    /// Lists the files under `directory` that git does not ignore, as sorted relative paths.
    fn walk(&self, directory: &str) -> Result<Vec<String>>;

    /// Resolves the symbolic links in the longest existing prefix of `path`.
    fn resolve(&self, path: &str) -> String;

    /// Acquires the lock at `path`, with a timeout. Dropping the returned guard releases it.
    fn lock(&self, path: &str) -> Result<Box<dyn Send>>;

    /// Runs `command` until it exits or times out, then kills any processes that it left running.
    fn run(&self, command: &Command) -> Output;

    /// Starts a command that outlives this process. Its timeout and input are not used.
    fn spawn(&self, command: &Command) -> Result<()>;

    /// Finds `program` on `PATH`.
    fn which(&self, program: &str) -> Option<String>;

    /// An environment variable.
    fn env(&self, name: &str) -> Option<String>;

    /// Lists the environment variables as `(name, value)` pairs, so that secret values can be redacted from output.
    fn list_env(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Returns the current time.
    fn now(&self) -> jiff::Timestamp;

    /// Sleeps for the given duration, so that another process can make progress.
    fn sleep(&self, _duration: std::time::Duration) {}

    /// Calls `worker` on 1 to `max_workers` threads at once, and returns when every call has. The calls share one queue
    /// of tasks, so the default, a single call on this thread, runs the tasks in sequence.
    fn run_workers(&self, _max_workers: usize, worker: &(dyn Fn() + Sync)) {
        worker();
    }

    /// Returns the number of threads that can compute at once.
    fn get_cpu_count(&self) -> usize {
        1
    }

    /// Returns the current date in the user's time zone.
    fn today(&self) -> jiff::civil::Date;

    /// Whether names that differ only in case are the same file.
    fn is_case_insensitive(&self) -> bool {
        false
    }

    /// Returns the state directory, if it is outside the project.
    fn state_directory(&self) -> Option<&str> {
        None
    }

    /// Whether the user has not yet trusted this project, so that no command from its files may run.
    fn is_untrusted(&self) -> bool {
        false
    }

    /// Reports that `done` of `total` steps are complete; `name` is the last completed step.
    fn report_progress(&self, _done: usize, _total: usize, _name: &str) {}

    /// Like [`stat`](Self::stat), but describes a symlink itself.
    fn stat_link(&self, path: &str) -> Option<Metadata> {
        self.stat(path)
    }

    /// The target of the symlink at `path`, as the link contains it.
    fn read_link(&self, _path: &str) -> Option<String> {
        None
    }

    /// Atomically replaces the file or symlink at `path`, without following it. Missing directories are created.
    fn replace(&self, path: &str, replacement: Replacement<'_>) -> Result<()> {
        match replacement {
            Replacement::File { content, mode } => self.write(path, content).and_then(|()| self.set_mode(path, mode)),
            Replacement::Link { .. } => {
                Err(Error::new(ErrorKind::Io, "this host cannot create a symlink").in_file(path))
            }
        }
    }

    /// The user's private directory for checkpoints, outside every project. A host that has one must also run git.
    /// Without one, guards evaluate the worst case and `undo` is not available.
    fn checkpoint_directory(&self) -> Option<String> {
        None
    }
}

/// What [`Host::replace`] puts at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replacement<'a> {
    /// A regular file.
    File {
        /// Its content.
        content: &'a [u8],
        /// Its Unix permission bits.
        mode: u32,
    },
    /// A symlink.
    Link {
        /// The path that it contains.
        target: &'a str,
    },
}

/// File metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metadata {
    /// The file type; never a link.
    pub kind: FileKind,
    /// Size in bytes.
    pub len: u64,
    /// When its content last changed.
    pub modified: jiff::Timestamp,
    /// When its content or metadata last changed. Unlike `modified`, a program cannot set it back.
    pub changed: jiff::Timestamp,
    /// Unix permission bits.
    pub mode: u32,
}

/// A directory entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The file name, without its directory.
    pub name: String,
    /// The file type; links are not followed.
    pub kind: FileKind,
}

/// The type of a directory entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A regular file.
    File,
    /// A directory.
    Folder,
    /// A symbolic link.
    Link,
    /// A device, pipe or socket.
    Other,
}
