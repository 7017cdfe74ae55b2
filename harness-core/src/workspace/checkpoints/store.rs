//! The store's location, its lock and its content-addressed objects.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Record;
use crate::config::checkpoints::Checkpoints;
use crate::error::{Error, ErrorKind, Result};
use crate::host::project::Project;
use crate::host::{FILE_LIMIT, Replacement};
use crate::util::{path, text};
use crate::workspace::repository::{self, Repository};
use crate::workspace::version::hash_content;
use crate::workspace::{Nanos, Version, to_json_line};

const FORMAT_VERSION: u32 = 1;
/// What a file system typically allocates for a small file, so that many of them count toward the size limit.
const BLOCK_SIZE: u64 = 4096;

/// The checkpoint store of one repository.
#[derive(Clone)]
pub(in crate::workspace) struct Store<'a> {
    pub project: Project<'a>,
    pub settings: &'a Checkpoints,
    pub directory: String,
    /// Whether it is in the host's checkpoint directory. Otherwise it is in the project's state, and only tracks changes.
    pub is_private: bool,
}

/// `store.json`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Header {
    version: u32,
    /// The project that the store belongs to, for a person who finds the directory.
    project: String,
    pub size: u64,
    pub pruned_at: Nanos,
    /// The project's setting at the last pruning, for other projects to tell when this store is abandoned.
    pub retention_days: u32,
}

/// Exclusive access to a store.
pub(in crate::workspace) struct Transaction<'a> {
    pub(super) store: Store<'a>,
    pub(super) header: Header,
    /// The objects that this transaction relies on, which pruning must keep.
    pub(super) pinned_hashes: BTreeSet<String>,
    /// Pruning has already freed all that it can.
    is_full: bool,
    /// The bytes of ignored files that were saved unasked.
    optional_size: u64,
    error: Option<Error>,
    /// The latest failure to write an object, such as a full disk.
    pub write_error: Option<Error>,
}

pub(super) fn to_allocated_size(size: u64) -> u64 {
    size.next_multiple_of(BLOCK_SIZE)
}

/// The counterpart of the project root in the main checkout.
fn find_main_root(project: Project<'_>) -> Option<String> {
    let root = repository::find_root(project, project.root)?;
    let common_directory = Repository::new(project, root).common_directory();
    let main_checkout = path::parent(&common_directory).filter(|_| path::file_name(&common_directory) == ".git")?;
    Some(path::join(main_checkout, path::strip_directory_prefix(root, project.root)?))
}

impl<'a> Store<'a> {
    pub(crate) fn new(project: Project<'a>, settings: &'a Checkpoints) -> Self {
        let private_directory = project.host.checkpoint_directory().map(|directory| {
            // A hook and a person's shell may reach the project through different links.
            let root = project.host.resolve(find_main_root(project).as_deref().unwrap_or(project.root));
            format!("{directory}/{}-{}", path::to_safe_file_name(path::file_name(&root)), text::compute_digest(&root))
        });
        let is_private = private_directory.is_some();
        Self {
            project,
            settings,
            directory: private_directory.unwrap_or_else(|| project.state_path("workspace")),
            is_private,
        }
    }

    pub(crate) fn is_enabled(&self) -> bool {
        self.settings.enabled
    }

    pub(crate) fn max_file_size(&self) -> u64 {
        (u64::from(self.settings.max_file_mb) << 20).min(FILE_LIMIT)
    }

    pub(super) fn max_size(&self) -> u64 {
        u64::from(self.settings.max_size_mb) << 20
    }

    pub(super) fn path(&self, name: &str) -> String {
        [self.directory.as_str(), name].join("/")
    }

    pub(crate) fn session_file(&self, session_name: &str, extension: &str) -> String {
        [&self.directory, "/sessions/", session_name, ".", extension].concat()
    }

    pub(super) fn object_path(&self, hash: &str) -> String {
        [&self.directory, "/objects/", &path::to_safe_file_name(hash)].concat()
    }

    /// Whether `version` can be restored.
    pub(crate) fn contains(&self, version: &Version) -> bool {
        match version {
            Version::File { hash, size, .. } => self.has_object(hash, *size),
            Version::Unread { .. } => false,
            _ => self.is_enabled(),
        }
    }

    fn has_object(&self, hash: &str, size: u64) -> bool {
        self.project.host.stat(&self.object_path(hash)).is_some_and(|metadata| metadata.len == size)
    }

    /// Reads an object, and checks it against its hash.
    pub(crate) fn read_object(&self, hash: &str) -> Result<Vec<u8>> {
        let damaged = || Error::new(ErrorKind::Io, "its saved copy is missing or damaged");
        self.project
            .host
            .read(&self.object_path(hash))
            .ok()
            .filter(|content| hash_content(content) == hash)
            .ok_or_else(damaged)
    }

    /// Runs `update` while no other process can change the store.
    pub(crate) fn transact<T>(&self, update: impl FnOnce(&mut Transaction<'a>) -> T) -> Result<T> {
        let (path, mut update, mut output) = (self.path("store.json"), Some(update), None);
        let saved = self.project.host.update_locked(&path, &mut |content| {
            // The next pruning recomputes a header that is missing or damaged.
            let new_header =
                || Header { version: FORMAT_VERSION, project: self.project.root.into(), ..Header::default() };
            let header: Header = serde_json::from_slice(content).unwrap_or_else(|_| new_header());
            if header.version > FORMAT_VERSION {
                let message =
                    format!("the checkpoint store has version {}, which this build cannot read", header.version);
                return Err(Error::new(ErrorKind::Io, message).in_file(&path).with_help("upgrade harness"));
            }
            let (store, pinned_hashes) = (self.clone(), BTreeSet::new());
            let mut transaction = Transaction {
                store,
                header,
                pinned_hashes,
                is_full: false,
                optional_size: 0,
                error: None,
                write_error: None,
            };
            output = update.take().map(|update| update(&mut transaction));
            transaction.error.map_or_else(|| Ok(to_json_line(&transaction.header)), Err)
        });
        // What `update` found holds even if it could not all be stored.
        output.ok_or_else(|| saved.err().unwrap_or_else(|| Error::new(ErrorKind::Internal, "the store was not locked")))
    }
}

impl Transaction<'_> {
    /// Saves `content`, whose hash is `hash`, unless the store has it.
    pub(crate) fn save(&mut self, hash: &str, content: &[u8]) -> Result<()> {
        if !self.store.is_enabled() {
            return Err(Error::config("`checkpoints.enabled` is false"));
        }
        self.pinned_hashes.insert(hash.into());
        if self.store.has_object(hash, content.len() as u64) {
            return Ok(());
        }
        let size = to_allocated_size(content.len() as u64);
        if self.header.size + size > self.store.max_size() && !self.is_full {
            self.prune(size)?;
            self.is_full = self.header.size + size > self.store.max_size();
        }
        if self.header.size + size > self.store.max_size() {
            let limit = self.store.settings.max_size_mb;
            return Err(Error::new(ErrorKind::Limit, format!("the store is at `checkpoints.max_size_mb` ({limit})")));
        }
        let (path, object) = (self.store.object_path(hash), Replacement::File { content, mode: 0o600 });
        self.store.project.host.replace(&path, object).inspect_err(|error| self.write_error = Some(error.clone()))?;
        self.header.size += size;
        Ok(())
    }

    /// Saves an ignored file that no call threatens yet, while such files take under a quarter of the size limit.
    pub(crate) fn save_if_affordable(&mut self, hash: &str, content: &[u8]) -> bool {
        self.optional_size += content.len() as u64;
        self.optional_size <= self.store.max_size() / 4 && self.save(hash, content).is_ok()
    }

    /// Rewrites the object `hash` if its content is damaged, before the original is destroyed.
    pub(crate) fn verify(&mut self, hash: &str, read_original: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
        self.pinned_hashes.insert(hash.into());
        if self.store.read_object(hash).is_ok() {
            return Ok(());
        }
        self.store.project.host.remove(&self.store.object_path(hash)).ok();
        let content = read_original()?;
        let is_unchanged = hash_content(&content) == hash;
        if is_unchanged { self.save(hash, &content) } else { Err(Error::new(ErrorKind::Io, "it is being written")) }
    }

    pub(crate) fn append(&mut self, record: &Record) -> Result<()> {
        if !self.store.is_enabled() || !self.store.is_private {
            return Ok(());
        }
        let line = to_json_line(record);
        self.header.size += line.len() as u64;
        self.store.project.host.append(&self.store.path(super::log::FILE_NAME), &line)
    }

    /// Keeps the first error, so that the header is not rewritten as if all had been stored.
    pub(crate) fn report(&mut self, result: Result<()>) {
        self.error = self.error.take().or(result.err());
    }
}
