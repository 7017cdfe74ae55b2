//! The [`Host`] implementation for the local machine.

mod environment;
pub(crate) mod interrupt;
pub(crate) mod locked_file;
pub(crate) mod platform;
pub(crate) mod process;
pub(crate) mod state_links;
mod watchdog;

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::system::locked_file::LockedFile;
use super::system::state_links::WriteMode;
use crate::error::{Error, ErrorKind, Result};
use crate::host::project::EXECUTABLE_VARIABLE;
use crate::host::{Command, Entry, Exit, FILE_LIMIT, FileKind, Host, Metadata, Output, Replacement};
use crate::runtime::state::sessions::SessionLock;
use crate::util::path;
use crate::util::trace::redact_field;

const LOCK_TIMEOUT: Duration = Duration::from_secs(25);

/// A progress callback. Its arguments are the completed item count, the total count and the last completed item's name.
pub type ProgressCallback = Arc<dyn Fn(usize, usize, &str) + Send + Sync>;

/// A [`Host`] backed by the real file system, processes and clock.
#[derive(Clone, Default)]
pub struct SystemHost {
    pub(crate) progress: Option<ProgressCallback>,
    pub(crate) state_directory: Option<String>,
    pub(crate) is_untrusted: bool,
    /// The lock of the current event's session, which is released before a configured command runs.
    pub(crate) session_lock: Option<Arc<SessionLock>>,
}

pub(crate) fn io_error(path: &str, error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Error::new(ErrorKind::NotFound, "no such file"),
        _ => Error::new(ErrorKind::Io, error.to_string().to_lowercase()),
    }
    .in_file(path)
    .with_source(error)
}

fn with_path_context<T>(path: &str, operation: impl FnOnce() -> io::Result<T>) -> Result<T> {
    operation().map_err(|error| io_error(path, error))
}

/// Runs `operation`. If it fails with `NotFound`, creates the parent directories of `path` and retries.
pub(crate) fn with_parent_directories<T>(path: &str, operation: impl Fn() -> io::Result<T>) -> Result<T> {
    with_path_context(path, || match state_links::reject_parent_links(path).and_then(|()| operation()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            create_parent_directories(path).and_then(|()| operation())
        }
        other => other,
    })
    .map_err(|error| Error { kind: ErrorKind::Io, ..error })
}

fn create_parent_directories(file: &str) -> io::Result<()> {
    if let Some(state_dir) = state_links::find_state_directory(file) {
        // Not recursive, so that a deleted project directory is not recreated.
        for dir in [path::parent(state_dir).unwrap_or(state_dir), state_dir] {
            fs::create_dir(dir).or_else(|error| if Path::new(dir).is_dir() { Ok(()) } else { Err(error) })?;
        }
        platform::set_mode(Path::new(state_dir), 0o700)?;
        let ignore = Path::new(state_dir).join(".gitignore");
        if !fs::read(&ignore).is_ok_and(|content| content == b"*\n") {
            if ignore.is_symlink() {
                fs::remove_file(&ignore)?;
            }
            fs::write(ignore, "*\n")?;
        }
    }
    if let Some(directory) = find_checkpoint_directory().filter(|directory| file.starts_with(directory)) {
        fs::create_dir_all(&directory)?;
        platform::set_mode(Path::new(&directory), 0o700)?;
    }
    path::parent(file).map(platform::to_native_path).map_or(Ok(()), fs::create_dir_all)
}

fn find_checkpoint_directory() -> Option<String> {
    use etcetera::BaseStrategy;
    let directories = etcetera::choose_base_strategy().ok()?;
    // Windows has no state directory, and its data directory roams between machines.
    Some(path_to_string(&directories.state_dir().unwrap_or_else(|| directories.cache_dir())) + "/harness/checkpoints")
}

/// Waits up to `LOCK_TIMEOUT` for an exclusive lock on `file`.
pub(crate) fn lock_file(file: &File, path: &str) -> Result<()> {
    let mut started = None;
    loop {
        let waited = match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(io_error(path, error)),
            Err(TryLockError::WouldBlock) => started.get_or_insert_with(Instant::now).elapsed(),
        };
        if waited > LOCK_TIMEOUT {
            return Err(
                Error::new(ErrorKind::Io, "timed out waiting for another process to release the lock").in_file(path)
            );
        }
        std::thread::sleep((waited / 8).clamp(Duration::from_micros(100), Duration::from_millis(10)));
    }
}

/// Hashes a file up to the config size limit. Reuses one small buffer, because allocating memory costs more than
/// reading.
pub(crate) fn hash_file(path: &str) -> Result<u64> {
    with_path_context(path, || {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        let mut file =
            BufReader::with_capacity(16 << 10, File::open(path)?.take(crate::formats::yaml::SIZE_LIMIT as u64 + 1));
        while let chunk @ [_, ..] = file.fill_buf()? {
            hasher.update(chunk);
            file.consume(file.buffer().len());
        }
        Ok(hasher.digest())
    })
}

fn convert_file_type(file_type: fs::FileType) -> FileKind {
    match file_type {
        file_type if file_type.is_file() => FileKind::File,
        file_type if file_type.is_dir() => FileKind::Folder,
        file_type if file_type.is_symlink() => FileKind::Link,
        _ => FileKind::Other,
    }
}

fn convert_metadata(metadata: &fs::Metadata) -> Metadata {
    let modified = metadata.modified().ok().and_then(|time| time.try_into().ok()).unwrap_or_default();
    let changed = platform::get_change_time(metadata).unwrap_or(modified);
    Metadata {
        kind: convert_file_type(metadata.file_type()),
        len: metadata.len(),
        modified,
        changed,
        mode: platform::get_mode(metadata),
    }
}

fn path_to_string(path: &Path) -> String {
    path::normalize(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

impl Host for SystemHost {
    fn read(&self, path: &str) -> Result<Vec<u8>> {
        // The file type is checked first, because opening a FIFO blocks indefinitely.
        let native_path = platform::to_native_path(path);
        match with_path_context(path, || fs::metadata(&native_path))? {
            metadata if !metadata.is_file() => Err(Error::new(ErrorKind::Io, "not a regular file").in_file(path)),
            metadata if metadata.len() > FILE_LIMIT => {
                Err(Error::new(ErrorKind::Limit, format!("larger than the limit of {} MiB", FILE_LIMIT >> 20))
                    .in_file(path))
            }
            metadata => with_path_context(path, || {
                let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).unwrap_or(0));
                File::open(&native_path)?.take(FILE_LIMIT).read_to_end(&mut bytes).map(|_| bytes)
            }),
        }
    }

    fn read_regular(&self, path: &str) -> Result<(Vec<u8>, Metadata)> {
        let mut file = with_path_context(path, || File::open(path))?;
        let metadata = convert_metadata(&with_path_context(path, || file.metadata())?);
        // One extra byte detects the end of the file without a second read.
        let mut bytes =
            vec![0; usize::try_from(metadata.len).ok().filter(|_| metadata.len <= FILE_LIMIT).unwrap_or(0) + 1];
        let length = with_path_context(path, || file.read(&mut bytes))?;
        bytes.truncate(length);
        Ok((if length as u64 == metadata.len { bytes } else { self.read(path)? }, metadata))
    }

    fn read_range(&self, path: &str, offset: u64, length: usize) -> Result<Vec<u8>> {
        with_path_context(path, || {
            let mut file = File::open(path)?;
            let remaining = usize::try_from(file.metadata()?.len().saturating_sub(offset)).unwrap_or(usize::MAX);
            let mut bytes = Vec::with_capacity(length.min(remaining));
            file.seek(io::SeekFrom::Start(offset))?;
            file.take(length as u64).read_to_end(&mut bytes).map(|_| bytes)
        })
    }

    fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let follows_link = state_links::find_state_directory(path).is_none() && Path::new(path).is_symlink();
        let target = if follows_link { self.resolve(path) } else { path.into() };
        with_parent_directories(&target, || {
            let mut builder = tempfile::Builder::new();
            platform::use_default_permissions(builder.prefix(".harness-"));
            let mut temp_file = builder.tempfile_in(path::parent(&target).unwrap_or("."))?;
            if let Ok(existing) = fs::metadata(&target) {
                temp_file.as_file().set_permissions(existing.permissions())?;
            }
            temp_file.as_file_mut().write_all(bytes)?;
            temp_file.persist(&target).map(drop).map_err(|persist_error| persist_error.error)
        })
    }

    fn update_locked(&self, path: &str, update: &mut dyn FnMut(&[u8]) -> Result<Vec<u8>>) -> Result<()> {
        let file = LockedFile::open(path.into())?;
        update(&file.content).and_then(|content| file.replace_content(content))
    }

    fn append(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let mut file = state_links::open_for_writing(path, WriteMode::Append)?;
        with_path_context(path, || file.write_all(bytes))
    }

    fn set_mode(&self, path: &str, mode: u32) -> Result<()> {
        with_path_context(path, || {
            state_links::reject_links(path).and_then(|()| platform::set_mode(Path::new(path), mode))
        })
    }

    fn remove(&self, path: &str) -> Result<()> {
        with_path_context(path, || {
            state_links::reject_parent_links(path)?;
            if fs::symlink_metadata(path)?.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }
        })
    }

    fn stat(&self, path: &str) -> Option<Metadata> {
        fs::metadata(platform::to_native_path(path)).ok().as_ref().map(convert_metadata)
    }

    fn stat_link(&self, path: &str) -> Option<Metadata> {
        fs::symlink_metadata(platform::to_native_path(path)).ok().as_ref().map(convert_metadata)
    }

    fn read_link(&self, path: &str) -> Option<String> {
        let target = fs::read_link(platform::to_native_path(path)).ok()?;
        Some(path::from_bytes(target.as_os_str().as_encoded_bytes()))
    }

    fn replace(&self, path: &str, replacement: Replacement<'_>) -> Result<()> {
        let staged_name = format!(".harness-{}", crate::util::text::compute_digest(path));
        let directory = platform::to_native_path(path::parent(path).unwrap_or("."));
        with_parent_directories(path, || {
            let mut builder = tempfile::Builder::new();
            // With a fixed name, a retry removes what a killed process left.
            builder.prefix(&staged_name).rand_bytes(0);
            fs::remove_file(directory.join(&staged_name)).ok();
            let staged_path = match replacement {
                Replacement::File { content, mode } => {
                    let mut file = builder.tempfile_in(&directory)?;
                    file.as_file_mut().write_all(content)?;
                    platform::set_mode(file.path(), mode)?;
                    file.into_temp_path()
                }
                Replacement::Link { target } => {
                    let create = |link: &Path| platform::create_symlink(&platform::to_native_path(target), link);
                    builder.make_in(&directory, create)?.into_temp_path()
                }
            };
            staged_path.persist(platform::to_native_path(path)).map_err(|persist_error| persist_error.error)
        })
    }

    fn checkpoint_directory(&self) -> Option<String> {
        find_checkpoint_directory()
    }

    fn list(&self, dir: &str) -> Result<Vec<Entry>> {
        let entry = |entry: fs::DirEntry| {
            Ok(Entry {
                name: path::from_bytes(entry.file_name().as_encoded_bytes()),
                kind: convert_file_type(entry.file_type()?),
            })
        };
        let mut entries: Vec<_> = with_path_context(dir, || {
            fs::read_dir(platform::to_native_path(dir))?.map(|dir_entry| entry(dir_entry?)).collect()
        })?;
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    fn walk(&self, dir: &str) -> Result<Vec<String>> {
        with_path_context(dir, || fs::metadata(dir))?;
        let mut walker = ignore::WalkBuilder::new(dir);
        walker.hidden(false).ignore(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
        let files =
            walker.build().flatten().filter(|entry| entry.file_type().is_some_and(|file_type| !file_type.is_dir()));
        let mut files: Vec<_> =
            files.filter_map(|entry| Some(path_to_string(entry.path().strip_prefix(dir).ok()?))).collect();
        files.sort_unstable();
        Ok(files)
    }

    fn resolve(&self, path: &str) -> String {
        const MAX_SYMLINK_DEPTH: usize = 16;
        #[cfg(target_os = "linux")]
        if state_links::is_free_of_links(path) {
            return path::normalize(path);
        }
        let mut path = path.to_owned();
        for _ in 0..MAX_SYMLINK_DEPTH {
            let real =
                path::ancestors(&path).find_map(|part| Some((path_to_string(&fs::canonicalize(part).ok()?), part)));
            let Some((real, rest)) =
                real.and_then(|(real, part)| Some((real, path::strip_directory_prefix(part, &path)?)))
            else {
                break;
            };
            // The first unresolved component may be a dangling symlink, whose target a write would create.
            let (first, rest) = rest.split_once('/').unwrap_or((rest, ""));
            let next = path::join(&real, first);
            match (!first.is_empty()).then(|| fs::read_link(&next).ok()).flatten() {
                Some(target) => path = path::join(&path::join(&real, &target.to_string_lossy()), rest),
                None => return path::join(&next, rest),
            }
        }
        path
    }

    fn lock(&self, path: &str) -> Result<Box<dyn Send>> {
        let file = state_links::open_for_writing(path, WriteMode::Append)?;
        lock_file(&file, path)?;
        Ok(Box::new(file))
    }

    fn run(&self, command: &Command) -> Output {
        self.session_lock.iter().for_each(|lock| lock.release_before(command));
        let not_started = |reason: &str| Output { exit: Exit::NotStarted(reason.into()), ..Output::new(0, "", "") };
        let output = self.find_rejection_reason(command).map_or_else(|| process::run(command), not_started);
        tracing::debug!(
            command = redact_field(command.command_line()),
            exit = format_exit(&output.exit),
            "command finished"
        );
        output
    }

    fn spawn(&self, command: &Command) -> Result<()> {
        let to_error =
            |error| Error::new(ErrorKind::Command, format!("`{}` could not start: {error}", command.command_line()));
        self.find_rejection_reason(command)
            .map_or_else(|| process::spawn_detached(command), |reason| Err(io::Error::other(reason)))
            .map_err(to_error)
            .inspect(|()| tracing::debug!(command = redact_field(command.command_line()), "command spawned"))
    }

    fn which(&self, program: &str) -> Option<String> {
        which::which(program).ok().map(|path| path_to_string(&path))
    }

    fn env(&self, name: &str) -> Option<String> {
        let current_executable =
            || std::env::current_exe().ok().filter(|path| path.file_stem().is_some_and(|name| name == "harness"));
        let value = std::env::var(name).ok().filter(|value| !value.is_empty());
        value.or_else(|| {
            (name == EXECUTABLE_VARIABLE).then(current_executable).flatten().map(|path| path_to_string(&path))
        })
    }

    fn list_env(&self) -> Vec<(String, String)> {
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok())).collect()
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }

    fn run_workers(&self, max_workers: usize, worker: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| {
            // The calling thread is also a worker, so a failure to spawn a thread only costs time.
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, worker).ok();
            let threads: Vec<_> = (1..max_workers).filter_map(spawn).collect();
            worker();
            for thread in threads {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
        });
    }

    fn get_cpu_count(&self) -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    fn today(&self) -> jiff::civil::Date {
        jiff::tz::TimeZone::system().to_datetime(self.now()).date()
    }

    fn is_case_insensitive(&self) -> bool {
        platform::IS_CASE_INSENSITIVE
    }

    fn state_directory(&self) -> Option<&str> {
        self.state_directory.as_deref()
    }

    fn is_untrusted(&self) -> bool {
        self.is_untrusted
    }

    fn report_progress(&self, completed: usize, total: usize, name: &str) {
        self.progress.iter().for_each(|report| report(completed, total, name));
    }
}

/// Omits the reason of `NotStarted`, which may contain a secret that was truncated before redaction.
fn format_exit(exit: &Exit) -> String {
    if matches!(exit, Exit::NotStarted(_)) { "NotStarted".into() } else { format!("{exit:?}") }
}
