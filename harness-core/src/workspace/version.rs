//! One state of a file.

use serde::{Deserialize, Serialize};

use super::to_nanos;
use crate::host::{FileKind, Host, Metadata};

/// The content of a path at one time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Version {
    /// There is no file.
    #[default]
    Absent,
    /// A regular file.
    File {
        /// The BLAKE3 hash of its content, which is also its name in the store.
        hash: String,
        /// Its size in bytes.
        size: u64,
        /// Its Unix permission bits.
        mode: u32,
    },
    /// A symbolic link.
    Link {
        /// The path that the link contains.
        target: String,
    },
    /// Whatever a commit has at the path, which may be nothing.
    Committed {
        /// The root of the working tree.
        repository: String,
        /// The commit's id.
        commit: String,
    },
    /// A file that is too large or not readable, identified by its metadata.
    Unread {
        /// Its size in bytes.
        size: u64,
        /// A hash of its size, mode and change time.
        fingerprint: u64,
    },
}

/// The fingerprint of a path that has no file.
pub(super) const ABSENT_FINGERPRINT: u64 = 2;
/// Matches no file, so the next check reads the content.
pub(super) const STALE_FINGERPRINT: u64 = 0;

/// Hashes the metadata that changes whenever a file does.
pub(super) fn compute_fingerprint(metadata: Option<&Metadata>) -> u64 {
    metadata.map_or(ABSENT_FINGERPRINT, |metadata| {
        let fields = [metadata.len, to_nanos(metadata.changed).cast_unsigned(), metadata.mode.into()];
        xxhash_rust::xxh3::xxh3_64(fields.map(u64::to_le_bytes).as_flattened()) | 1
    })
}

pub(super) fn read_fingerprint(host: &dyn Host, path: &str) -> u64 {
    compute_fingerprint(host.stat_link(path).as_ref())
}

/// The metadata of the regular file or symbolic link at `path`.
pub(super) fn stat_file(host: &dyn Host, path: &str) -> Option<Metadata> {
    host.stat_link(path).filter(|metadata| matches!(metadata.kind, FileKind::File | FileKind::Link))
}

pub(super) fn hash_content(content: &[u8]) -> String {
    blake3::hash(content).to_hex().as_str().into()
}

impl Version {
    pub(super) fn from_content(content: &[u8], mode: u32) -> Self {
        Self::File { hash: hash_content(content), size: content.len() as u64, mode: mode & 0o7777 }
    }

    /// Reads the version at `path`, with the content of a regular file of at most `max_size` bytes.
    pub(super) fn read(host: &dyn Host, path: &str, metadata: Option<&Metadata>, max_size: u64) -> (Self, Vec<u8>) {
        let Some(metadata) = metadata else { return Default::default() };
        let version = match metadata.kind {
            FileKind::Link => host.read_link(path).map(|target| (Self::Link { target }, Vec::new())),
            _ if metadata.len > max_size => None,
            _ => host.read(path).ok().map(|content| (Self::from_content(&content, metadata.mode), content)),
        };
        let fingerprint = compute_fingerprint(Some(metadata));
        version.unwrap_or((Self::Unread { size: metadata.len, fingerprint }, Vec::new()))
    }

    /// The hash of a regular file's content.
    pub(crate) fn hash(&self) -> Option<&str> {
        if let Self::File { hash, .. } = self { Some(hash) } else { None }
    }

    /// The size in bytes, or 0 where it is not known.
    pub(crate) fn size(&self) -> u64 {
        if let Self::File { size, .. } | Self::Unread { size, .. } = self { *size } else { 0 }
    }

    /// Whether there is no file, or an empty one.
    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Self::Absent | Self::File { size: 0, .. })
    }

    /// Whether the versions are equal apart from their permission bits.
    pub(super) fn has_same_content(&self, other: &Self) -> bool {
        self == other || self.hash().is_some_and(|hash| other.hash() == Some(hash))
    }
}
