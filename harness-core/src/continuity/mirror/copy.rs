//! Determines the sync action for one file of the mirror.

use std::collections::BTreeSet;

use super::manifest::{self, Manifest, ManifestEntry};
use super::tree::FileTree;
use super::{legacy, references};
use crate::config::mirror::Mirror;
use crate::error::Result;
use crate::host::FileKind;
use crate::host::project::Project;
use crate::util::{path, text};

const PERMISSION_MASK: u32 = 0o777;

/// The paths of a source file and its copy, relative to the project root.
pub(super) struct MirroredFile<'a> {
    /// The copy's key in the manifest.
    pub name: &'a str,
    pub is_router: bool,
    pub source: String,
    pub target: String,
    pub manifest_entry: ManifestEntry<'a>,
}

/// The action that a sync takes for one copy.
pub(super) enum SyncAction {
    /// The copy is up to date and has this digest.
    Keep(String),
    /// The copy resolves to the source through a symlink, or the source imports or refers to it.
    Shared,
    /// The copy is missing or stale.
    Write { content: Vec<u8>, mode: u32, reason: &'static str },
    /// The source was deleted.
    Remove,
    /// The copy must not be modified, for this reason.
    Skip(String),
}

/// The state of a mirror before any copy is read.
pub(super) struct MirrorState<'a> {
    pub project: Project<'a>,
    pub settings: Mirror,
    pub manifest: Manifest,
    /// The files that are mirrored, relative to `mirror.from`.
    pub files: BTreeSet<String>,
    pub mirror: FileTree,
    pub force: bool,
}

impl MirrorState<'_> {
    pub(crate) fn locate_file<'s>(&'s self, name: &'s str) -> MirroredFile<'s> {
        let [source, target] = [&self.settings.from, &self.settings.to].map(|root| [root, "/", name].concat());
        MirroredFile { name, is_router: false, source, target, manifest_entry: self.manifest.get_file_entry(name) }
    }

    pub(crate) fn locate_router<'s>(&'s self, source: &str, name: &'s str) -> MirroredFile<'s> {
        MirroredFile {
            name,
            is_router: true,
            source: source.into(),
            target: name.into(),
            manifest_entry: self.manifest.get_router_entry(name),
        }
    }

    /// Replaces `mirror.from` with `mirror.to` in references to mirrored files. Content that is not UTF-8 is unchanged.
    pub(crate) fn rewrite_paths(&self, content: Vec<u8>) -> Vec<u8> {
        let from = [&self.settings.from, "/"].concat();
        match memchr::memmem::find(&content, from.as_bytes()).and_then(|_| str::from_utf8(&content).ok()) {
            Some(text) => {
                references::rewrite_references(text, &self.settings.from, &self.settings.to, &self.files).into_bytes()
            }
            None => content,
        }
    }

    /// Reads a regular file's content and permission bits.
    pub(crate) fn read(&self, file: &str) -> Result<(Vec<u8>, u32)> {
        let absolute = [self.project.root.trim_end_matches('/'), "/", file].concat();
        let (content, metadata) = self.project.host.read_regular(&absolute).map_err(|error| error.in_file(file))?;
        Ok((content, metadata.mode & PERMISSION_MASK))
    }

    /// Returns the action for `copy`, given the `content` and `mode` of its source.
    pub(crate) fn plan_update(&self, copy: &MirroredFile<'_>, (content, mode): (Vec<u8>, u32)) -> Result<SyncAction> {
        if let Some(action) = self.plan_symlinked_copy(copy) {
            return Ok(action);
        }
        if copy.is_router
            && content.contains(&b'@')
            && references::imports_file(self.project, &copy.source, &copy.target)
        {
            return Ok(SyncAction::Shared);
        }
        let content = self.rewrite_paths(content);
        // A path that the directory walk did not find may still exist, for example on a case-insensitive file system.
        if copy.is_router || !self.mirror.files.contains(copy.name) {
            match self.project.host.stat(&self.project.path(&copy.target)).map(|metadata| metadata.kind) {
                None => return Ok(SyncAction::Write { content, mode, reason: "is missing" }),
                Some(FileKind::File) => {}
                Some(_) => {
                    return Ok(SyncAction::Skip(format!("is in the way of the copy of `{}`; move it", copy.source)));
                }
            }
        }
        let (expected_digest, (actual, actual_mode)) = (manifest::compute_digest(&content), self.read(&copy.target)?);
        if actual == content || manifest::compute_digest(&actual) == expected_digest {
            let has_same_mode = actual_mode == mode;
            return Ok(if has_same_mode {
                SyncAction::Keep(expected_digest)
            } else {
                SyncAction::Write { content, mode, reason: "has different permissions" }
            });
        }
        let is_managed = copy.is_router && contains_only_managed_section(&actual, &content);
        // Even with `force`, the rules that the source refers to are not replaced with that reference.
        if copy.is_router && !is_managed && references::mentions_file(&content, &copy.target) {
            let is_handwritten = matches!(copy.manifest_entry, ManifestEntry::Absent);
            let mentions_itself = references::mentions_file(&actual, &copy.target);
            if is_handwritten && !mentions_itself {
                return Ok(SyncAction::Shared);
            }
            if is_handwritten || !mentions_itself {
                let help = format!("import it with `@{}`, or delete it to get a copy", copy.target);
                return Ok(SyncAction::Skip(format!(
                    "is referenced by `{}`, so it is not overwritten; {help}",
                    copy.source
                )));
            }
        }
        if is_managed || self.may_replace(copy, &actual) {
            return Ok(SyncAction::Write { content, mode, reason: "is out of date" });
        }
        let reason = match copy.manifest_entry {
            ManifestEntry::Absent => "was not written by a sync",
            ManifestEntry::WithoutDigest => "may have been edited in the mirror",
            ManifestEntry::WithDigest(_) => "was edited in the mirror",
        };
        let help = format!("move what should stay into `{}`, then delete this file", copy.source);
        Ok(SyncAction::Skip(format!("{reason}, so it is not overwritten; {help}")))
    }

    /// Returns the action for a copy whose source was deleted.
    pub(crate) fn plan_removal(&self, copy: &MirroredFile<'_>) -> Result<SyncAction> {
        if self.may_replace(copy, &self.project.read(&copy.target)?) {
            return Ok(SyncAction::Remove);
        }
        let help = format!("delete it, or move it to `{}`", copy.source);
        Ok(SyncAction::Skip(format!("has no source file but may contain edits, so it is not deleted; {help}")))
    }

    fn may_replace(&self, copy: &MirroredFile<'_>, actual: &[u8]) -> bool {
        self.force
            || match copy.manifest_entry {
                ManifestEntry::Absent => false,
                ManifestEntry::WithoutDigest => legacy::is_unmodified(self, copy, actual),
                ManifestEntry::WithDigest(digest) => manifest::compute_digest(actual) == digest,
            }
    }

    /// Returns the action for a copy whose path traverses a symlink. A write would follow it into the source or out of
    /// the project.
    fn plan_symlinked_copy(&self, copy: &MirroredFile<'_>) -> Option<SyncAction> {
        let under_link = || path::ancestors(copy.name).any(|name| self.mirror.links.contains(name));
        if !copy.is_router && !under_link() {
            return None;
        }
        if self.resolve_path(&copy.source) == self.resolve_path(&copy.target) {
            return Some(SyncAction::Shared);
        }
        let skip = || SyncAction::Skip("is reached through a link, so it is not written; remove the link".into());
        (!copy.is_router || self.traverses_symlink(&copy.target)).then(skip)
    }

    /// Whether any component of `file` under the project root is a symlink.
    pub(crate) fn traverses_symlink(&self, file: &str) -> bool {
        path::ancestors(file).any(|ancestor| self.is_symlink(ancestor))
    }

    pub(crate) fn is_symlink(&self, file: &str) -> bool {
        let entries = self.project.host.list(&self.project.path(path::parent(file).unwrap_or_default()));
        entries.iter().flatten().any(|entry| entry.kind == FileKind::Link && entry.name == path::file_name(file))
    }

    pub(crate) fn resolve_path(&self, file: &str) -> String {
        self.project.host.resolve(&self.project.path(file))
    }
}

/// Whether `actual` contains only the section that `init` writes and `source` contains it too, so overwriting loses
/// nothing.
fn contains_only_managed_section(actual: &[u8], source: &[u8]) -> bool {
    let normalize = |bytes: &[u8]| text::decode_bytes(bytes).trim().replace("\r\n", "\n");
    let actual = normalize(actual);
    actual.starts_with("<!-- harness:begin instructions -->")
        && actual.ends_with("<!-- harness:end instructions -->")
        && normalize(source).contains(&actual)
}
