//! Resolves the paths of a tool call to actual files, by following symlinks and expanding wildcards on disk.

use crate::effects::{AccessKind, Effects, FileAccess, UnknownParts};
use crate::host::FileKind;
use crate::host::project::Project;
use crate::util::typed_path::{AbsolutePath, ProjectPath};
use crate::util::{path, wildcard};

/// The maximum number of directories listed per call to expand wildcards. Further patterns are matched as text.
const MAX_DIRECTORY_LISTINGS: usize = 64;

/// No operating system opens a longer path, so longer paths are not resolved.
const MAX_PATH_LENGTH: usize = 4096;

/// A file access, with every path that it may refer to.
pub(crate) struct AccessTarget<'a> {
    pub access: &'a FileAccess<'a>,
    /// The source access, if this one is the destination of a copy or move.
    pub source: Option<&'a FileAccess<'a>>,
    /// The path as written, and with symlinks resolved.
    pub aliases: Vec<AbsolutePath>,
    /// The path with symlinks resolved.
    pub resolved_path: AbsolutePath,
    /// The files that its wildcards match.
    pub glob_matches: Vec<AbsolutePath>,
    /// The path with its unknown prefix replaced by the project root.
    pub assumed_path: Option<AbsolutePath>,
}

impl<'a> AccessTarget<'a> {
    /// Creates a target whose only path is `access.path`.
    pub(crate) fn new(access: &'a FileAccess<'a>) -> Self {
        let (aliases, resolved_path) = (vec![access.path.clone()], access.path.clone());
        Self { access, source: None, aliases, resolved_path, glob_matches: Vec::new(), assumed_path: None }
    }

    pub(crate) fn candidate_paths(&self) -> impl Iterator<Item = &str> {
        self.aliases.iter().chain(&self.glob_matches).chain(&self.assumed_path).map(AbsolutePath::as_str)
    }

    pub(crate) fn operation_label(&self) -> &'static str {
        match self.access.kind {
            AccessKind::Read | AccessKind::Load => "Reading",
            AccessKind::Write => "Writing",
            AccessKind::Delete => "Deleting",
            AccessKind::Move => "Moving",
        }
    }
}

pub(crate) fn resolve_targets<'a>(project: Project<'_>, effects: &'a Effects<'a>) -> Vec<AccessTarget<'a>> {
    let mut remaining_listings = MAX_DIRECTORY_LISTINGS;
    let mut targets: Vec<AccessTarget> = Vec::with_capacity(effects.accesses.len());
    for access in &effects.accesses {
        let is_source = |previous: &&AccessTarget| {
            access.kind == AccessKind::Write && previous.access.destination.as_deref() == Some(access.path.as_str())
        };
        let source = targets.last().filter(is_source);
        let mut target = AccessTarget { source: source.map(|source| source.access), ..AccessTarget::new(access) };
        if let Some(rest) = access.path.strip_unknown_prefix() {
            target.assumed_path =
                rest.strip_prefix('/').map(|rest| AbsolutePath::from_resolved(project.root).join(rest));
        } else if access.path.len() <= MAX_PATH_LENGTH {
            let resolved = AbsolutePath::from_resolved(resolve_symlinks(project, access));
            let path_in_directory =
                |directory: &str, file: &str| AbsolutePath::from_resolved(directory).join(path::file_name(file));
            match source {
                // The wildcards of a copy are expanded in the source directory, not the destination.
                Some(source) if source.access.is_glob => {
                    let directory = path::parent(&resolved).unwrap_or_default();
                    target.glob_matches =
                        source.glob_matches.iter().map(|file| path_in_directory(directory, file)).collect();
                }
                _ if access.is_glob => {
                    target.glob_matches = expand_glob(project, access, &resolved, &mut remaining_listings)
                }
                Some(AccessTarget { access: source, .. })
                    if path::file_name(&source.path) != path::file_name(&resolved) =>
                {
                    target
                        .aliases
                        .extend(project.is_directory(&resolved).then(|| path_in_directory(&resolved, &source.path)));
                }
                _ => {}
            }
            if resolved != access.path {
                target.resolved_path.clone_from(&resolved);
                target.aliases.push(resolved);
            }
        }
        targets.push(target);
    }
    targets
}

/// Returns every known path in `effects`, and the files that its wildcards match.
pub(crate) fn list_accessed_paths(project: Project<'_>, effects: &Effects) -> Vec<String> {
    let mut paths: Vec<_> = effects.accessed_paths().map(String::from).collect();
    if effects.accesses.iter().any(|access| access.is_glob) {
        paths.extend(
            resolve_targets(project, effects).into_iter().flat_map(|target| target.glob_matches).map(String::from),
        );
    }
    paths
}

/// Like [`list_accessed_paths`], with each path also in the form that has its symbolic links resolved.
pub(crate) fn list_resolved_paths(project: Project<'_>, effects: &Effects) -> Vec<String> {
    let paths = resolve_targets(project, effects).into_iter().flat_map(|target| {
        let aliases = if target.access.known_path().is_some() { target.aliases } else { Vec::new() };
        aliases.into_iter().chain(target.glob_matches)
    });
    paths.map(String::from).collect()
}

/// Splits `path` into the directory before the first wildcard or unknown part, and the remainder.
pub(crate) fn split_literal_prefix(access: &FileAccess, path: &str) -> Option<(String, String)> {
    let known = path.known_prefix();
    let wildcard_index = known.find(['*', '?', '[']).filter(|_| access.is_glob);
    let wildcard_index = wildcard_index.or((known.len() < path.len()).then_some(known.len()))?;
    let (directory, rest) = path.split_at_checked(path.get(..wildcard_index)?.rfind('/')? + 1)?;
    Some((path::normalize(directory), rest.into()))
}

/// Deleting or moving a symlink does not affect its target, unless the path has a trailing slash.
fn follows_last_link(access: &FileAccess) -> bool {
    access.has_trailing_slash || !matches!(access.kind, AccessKind::Delete | AccessKind::Move)
}

fn resolve_symlinks(project: Project<'_>, access: &FileAccess) -> String {
    let written = &access.path;
    let resolved = match (split_literal_prefix(access, written), path::parent(written)) {
        (Some((directory, rest)), _) => path::join(&project.host.resolve(&directory), &rest),
        (None, Some(directory)) if !follows_last_link(access) => {
            path::join(&project.host.resolve(directory), path::file_name(written))
        }
        (None, _) => project.host.resolve(written),
    };
    if path::strip_directory_prefix(project.root, &resolved).is_some() {
        return resolved;
    }
    // The project root may itself be a symlink.
    let resolved_root = project.host.resolve(project.root);
    path::strip_directory_prefix(&resolved_root, &resolved)
        .map_or_else(|| resolved.clone(), |rest| path::join(project.root, rest))
}

/// Expands wildcards like a shell, except that `**` is not recursive: it matches only direct children of its directory.
fn expand_glob(
    project: Project<'_>,
    access: &FileAccess,
    pattern: &str,
    remaining_listings: &mut usize,
) -> Vec<AbsolutePath> {
    let Some((directory, rest)) = split_literal_prefix(access, pattern) else { return Vec::new() };
    let includes_hidden = rest.starts_with("**/");
    let mut paths = vec![AbsolutePath::from_resolved(directory)];
    for part in rest.split('/').filter(|part| *part != "**") {
        let mut next = Vec::new();
        for directory in paths {
            let Some(remaining) = remaining_listings.checked_sub(1) else { break };
            *remaining_listings = remaining;
            for entry in project.host.list(&directory).unwrap_or_default() {
                let visible = includes_hidden || part.starts_with('.') || !entry.name.starts_with('.');
                if visible && wildcard_matches(part, &entry.name) {
                    let path = directory.join(&entry.name);
                    if entry.kind == FileKind::Link && follows_last_link(access) {
                        next.push(AbsolutePath::from_resolved(project.host.resolve(&path)));
                    }
                    next.push(path);
                }
            }
        }
        paths = next;
    }
    paths
}

/// Whether `pattern`, from a command or a rule, matches `text`.
pub(crate) fn wildcard_matches(pattern: &str, text: &str) -> bool {
    // Each brace group doubles the matching cost.
    let is_safe_pattern = pattern.matches('{').count() <= 4;
    pattern == text || (is_safe_pattern && wildcard::is_match(pattern, text))
}

/// Returns the absolute `path` relative to the project root, or `None` if it is the root or outside it.
pub(crate) fn to_project_path<'p>(project: Project<'_>, path: &'p str) -> Option<ProjectPath<'p>> {
    strip_directory_folded(project, project.root, path).and_then(ProjectPath::from_remainder)
}

/// Returns `path` relative to `directory`, or `None` if it is outside. Ignores case on case-insensitive file systems.
pub(crate) fn strip_directory_folded<'p>(project: Project<'_>, directory: &str, path: &'p str) -> Option<&'p str> {
    let head = path
        .get(..directory.len())
        .filter(|head| project.is_case_insensitive() && head.eq_ignore_ascii_case(directory));
    path::strip_directory_prefix(head.unwrap_or(directory), path)
}
