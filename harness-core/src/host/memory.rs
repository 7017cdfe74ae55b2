//! An in-memory host with stubbed commands and a manual clock.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::{SignedDuration, Timestamp};

use super::{Command, Entry, FileKind, Host, Metadata, Output};
use crate::error::{Error, ErrorKind, Result};
use crate::util::path;

/// A [`Host`] in memory, for embedding and for tests.
///
/// ```
/// use harness_core::host::{Host, MemoryHost, Output};
/// let host = MemoryHost::default();
/// host.put("/shop/rules.md", "Test before you stop.");
/// host.answer("make", Output::new(0, "built", ""));
/// assert!(host.read("/shop/rules.md").is_ok());
/// ```
#[derive(Debug, Default)]
pub struct MemoryHost(Mutex<MemoryHostState>);

#[derive(Debug, Default)]
struct MemoryHostState {
    files: BTreeMap<String, File>,
    links: BTreeMap<String, String>,
    stubbed_outputs: BTreeMap<String, Output>,
    env: BTreeMap<String, String>,
    executed_commands: Vec<Command>,
    now: Timestamp,
}

#[derive(Debug)]
struct File {
    bytes: Vec<u8>,
    mode: u32,
    modified: Timestamp,
}

impl MemoryHost {
    /// Creates or replaces a file.
    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.resolve(path);
        let mut state = self.lock_state();
        let mode = state.files.get(&path).map_or(0o644, |file| file.mode);
        // Give each write a distinct modification time, as a real file system does.
        state.now = state.now.checked_add(SignedDuration::from_nanos(1)).unwrap_or(state.now);
        let file = File { bytes: content.as_ref().to_vec(), mode, modified: state.now };
        state.files.insert(path, file);
    }

    /// Makes `path` a symbolic link to the absolute path `target`.
    pub fn create_symlink(&self, path: &str, target: &str) {
        self.lock_state().links.insert(path.into(), target.into());
    }

    /// Stubs the output of the command with this [command line](Command::command_line). Other commands exit with 127.
    pub fn answer(&self, line: &str, output: Output) {
        self.lock_state().stubbed_outputs.insert(line.into(), output);
    }

    /// Sets an environment variable.
    pub fn set_env(&self, name: &str, value: &str) {
        self.lock_state().env.insert(name.into(), value.into());
    }

    /// Sets the clock, which starts at the Unix epoch.
    pub fn set_time(&self, now: Timestamp) {
        self.lock_state().now = now;
    }

    /// Advances the clock by `seconds`.
    pub fn advance_clock(&self, seconds: i64) {
        self.set_time(self.now().checked_add(SignedDuration::from_secs(seconds)).unwrap_or(Timestamp::MAX));
    }

    /// Every command that was run or started, in order.
    pub fn executed_commands(&self) -> Vec<Command> {
        self.lock_state().executed_commands.clone()
    }

    fn lock_state(&self) -> MutexGuard<'_, MemoryHostState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn not_found_error(path: &str) -> Error {
    Error::new(ErrorKind::NotFound, "no such file").in_file(path)
}

impl Host for MemoryHost {
    fn read(&self, path: &str) -> Result<Vec<u8>> {
        let resolved = self.resolve(path);
        self.lock_state().files.get(&resolved).map(|file| file.bytes.clone()).ok_or_else(|| not_found_error(path))
    }

    fn read_range(&self, path: &str, offset: u64, length: usize) -> Result<Vec<u8>> {
        Ok(self.read(path)?.into_iter().skip(usize::try_from(offset).unwrap_or(usize::MAX)).take(length).collect())
    }

    fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.put(path, bytes);
        Ok(())
    }

    fn append(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.write(path, &[&self.read(path).unwrap_or_default(), bytes].concat())
    }

    fn set_mode(&self, path: &str, mode: u32) -> Result<()> {
        self.lock_state().files.get_mut(path).map(|file| file.mode = mode).ok_or_else(|| not_found_error(path))
    }

    fn remove(&self, path: &str) -> Result<()> {
        let mut state = self.lock_state();
        let removed = state.links.remove(path).is_some() || state.files.remove(path).is_some();
        if removed { Ok(()) } else { Err(not_found_error(path)) }
    }

    fn stat(&self, path: &str) -> Option<Metadata> {
        let path = self.resolve(path);
        let state = self.lock_state();
        let (kind, len, modified, mode) = match state.files.get(&path) {
            Some(file) => (FileKind::File, file.bytes.len() as u64, file.modified, file.mode),
            None => {
                state.files.keys().find_map(|file| path::strip_directory_prefix(&path, file))?;
                (FileKind::Folder, 0, state.now, 0o755)
            }
        };
        Some(Metadata { kind, len, modified, changed: modified, mode })
    }

    fn list(&self, directory: &str) -> Result<Vec<Entry>> {
        let resolved = self.resolve(directory);
        let state = self.lock_state();
        let files = state.files.keys().map(|path| (path, FileKind::File));
        let entries: BTreeMap<_, _> = files
            .chain(state.links.keys().map(|path| (path, FileKind::Link)))
            .filter_map(|(path, kind)| {
                Some((path::strip_directory_prefix(&resolved, path).filter(|rest| !rest.is_empty())?, kind))
            })
            .map(|(rest, kind)| rest.split_once('/').map_or((rest, kind), |(name, _)| (name, FileKind::Folder)))
            .collect();
        if entries.is_empty() {
            return Err(not_found_error(directory));
        }
        Ok(entries.into_iter().map(|(name, kind)| Entry { name: name.into(), kind }).collect())
    }

    fn walk(&self, directory: &str) -> Result<Vec<String>> {
        let state = self.lock_state();
        let relative_paths = state.files.keys().filter_map(|file| path::strip_directory_prefix(directory, file));
        Ok(relative_paths
            .filter(|file| !file.starts_with(crate::util::file_names::STATE_DIRECTORY))
            .map(String::from)
            .collect())
    }

    fn resolve(&self, path: &str) -> String {
        let state = self.lock_state();
        let linked = state
            .links
            .iter()
            .find_map(|(link, target)| Some(path::join(target, path::strip_directory_prefix(link, path)?)));
        linked.unwrap_or_else(|| path.into())
    }

    fn lock(&self, _path: &str) -> Result<Box<dyn Send>> {
        Ok(Box::new(()))
    }

    fn run(&self, command: &Command) -> Output {
        let mut state = self.lock_state();
        state.executed_commands.push(command.clone());
        let line = command.command_line();
        state.stubbed_outputs.get(&line).cloned().unwrap_or_else(|| Output::new(127, "", format!("{line}: not found")))
    }

    fn spawn(&self, command: &Command) -> Result<()> {
        self.lock_state().executed_commands.push(command.clone());
        Ok(())
    }

    fn which(&self, program: &str) -> Option<String> {
        self.env("PATH")?
            .split(':')
            .map(|directory| path::join(directory, program))
            .find(|path| self.stat(path).is_some())
    }

    fn env(&self, name: &str) -> Option<String> {
        self.lock_state().env.get(name).cloned()
    }

    fn list_env(&self) -> Vec<(String, String)> {
        self.lock_state().env.clone().into_iter().collect()
    }

    fn now(&self) -> Timestamp {
        self.lock_state().now
    }

    fn today(&self) -> jiff::civil::Date {
        jiff::tz::TimeZone::UTC.to_datetime(self.now()).date()
    }
}
