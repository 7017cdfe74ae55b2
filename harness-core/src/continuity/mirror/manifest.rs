//! The record of what a sync wrote, which distinguishes a stale copy from an edited one.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::config::mirror::Mirror;
use crate::error::{Error, Optional, Result};
use crate::formats::json;
use crate::host::project::Project;
use crate::util::{path, text};

pub(super) const MANIFEST_FILE_NAME: &str = ".sync-manifest.json";
const VERSION: u32 = 1;

/// Fields are declared in alphabetical order, which is their order in the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Manifest {
    /// The digest of each of `files` when it was written. Absent in legacy manifests.
    pub digests: Option<BTreeMap<String, String>>,
    /// Paths relative to the mirror directory.
    pub files: BTreeSet<String>,
    /// The digest of each copy of an instruction file.
    pub routers: BTreeMap<String, String>,
    pub schema_version: u32,
    pub source: String,
}

/// What the manifest records about one copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ManifestEntry<'a> {
    /// No sync wrote it.
    Absent,
    /// A sync wrote it but recorded no digest.
    WithoutDigest,
    /// A sync wrote content with this digest.
    WithDigest(&'a str),
}

pub(super) fn get_path(settings: &Mirror) -> String {
    path::join(&settings.to, MANIFEST_FILE_NAME)
}

/// Hashes `content` with normalized line endings, because a git checkout may convert them.
pub(super) fn compute_digest(content: &[u8]) -> String {
    match memchr::memchr(b'\r', content).and_then(|_| str::from_utf8(content).ok()) {
        Some(text) => text::compute_digest(text.replace("\r\n", "\n")),
        None => text::compute_digest(content),
    }
}

impl Manifest {
    pub(crate) fn empty(settings: &Mirror) -> Self {
        Self {
            digests: Some(BTreeMap::new()),
            schema_version: VERSION,
            source: settings.from.clone(),
            ..Self::default()
        }
    }

    /// The inner error means that the manifest is corrupt. The sync then adopts the copies that match their source and
    /// reports the rest.
    pub(crate) fn read(project: Project<'_>, settings: &Mirror) -> Result<Option<Result<Self>>> {
        let file = get_path(settings);
        match project.read(&file).optional()?.map(|bytes| json::parse::<Self>(&bytes)) {
            Some(Ok(Self { schema_version, .. })) if schema_version > VERSION => {
                let error = Error::config(format!("has version {schema_version}, and only {VERSION} is understood"));
                Err(error.in_file(file).with_help("upgrade harness"))
            }
            Some(Err(error)) => Ok(Some(Err(error.in_file(file).with_help("what earlier syncs wrote is not known")))),
            manifest => Ok(manifest),
        }
    }

    pub(crate) fn get_file_entry(&self, name: &str) -> ManifestEntry<'_> {
        match self.digests.as_ref().and_then(|digests| digests.get(name)) {
            Some(digest) => ManifestEntry::WithDigest(digest),
            None if self.files.contains(name) => ManifestEntry::WithoutDigest,
            None => ManifestEntry::Absent,
        }
    }

    pub(crate) fn get_router_entry(&self, name: &str) -> ManifestEntry<'_> {
        match self.routers.get(name) {
            Some(digest) => ManifestEntry::WithDigest(digest),
            None if self.digests.is_none() => ManifestEntry::WithoutDigest,
            None => ManifestEntry::Absent,
        }
    }

    pub(crate) fn remove_entry(&mut self, name: &str, is_router: bool) {
        if is_router {
            self.routers.remove(name);
        } else {
            self.files.remove(name);
            self.digests.get_or_insert_default().remove(name);
        }
    }

    /// Records a copy. `digest` is `None` if only its name is known.
    pub(crate) fn insert_entry(&mut self, name: &str, is_router: bool, digest: Option<String>) {
        let entry = digest.map(|digest| (name.to_owned(), digest));
        if is_router {
            self.routers.extend(entry);
        } else {
            self.files.insert(name.into());
            self.digests.get_or_insert_default().extend(entry);
        }
    }
}
