//! The config files from which a policy is compiled.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::config::{FILE_NAME, location};
use crate::error::{Optional, Result};
use crate::host::Host;
use crate::runtime::system;
use crate::util::path;

/// Where a [`Harness`](crate::Harness) looks for the project config.
#[derive(Clone)]
pub(crate) enum ConfigSource {
    /// The project root, or the main checkout for a linked worktree without a config.
    Directory(String),
    /// No project config is loaded.
    Disabled,
}

impl ConfigSource {
    pub(crate) fn get_directory(&self) -> Option<&str> {
        match self {
            Self::Directory(directory) => Some(directory),
            Self::Disabled => None,
        }
    }
}

/// A config file that exists.
pub(super) struct ConfigFile {
    pub path: String,
    /// The result of [`hash_name_and_content`], or the error from reading the file.
    pub hash: Result<u64>,
}

impl ConfigFile {
    /// Finds and hashes the config in `directory`. The default name costs no system call beyond reading the file.
    pub(super) fn find(host: &dyn Host, directory: &str) -> Option<Self> {
        let open = |name: &str| {
            let path = path::join(directory, name);
            let hash = system::hash_file(&path).optional().transpose()?;
            Some(Self { hash: hash.map(|content_hash| hash_name_and_content(&path, content_hash)), path })
        };
        open(FILE_NAME).or_else(|| open(location::list_config_names(host, directory).first()?))
    }
}

/// The name is part of the hash, because the compiled policy's warnings contain it.
pub(super) fn hash_name_and_content(file: &str, content_hash: u64) -> u64 {
    xxh3_64_with_seed(path::file_name(file).as_bytes(), content_hash)
}
