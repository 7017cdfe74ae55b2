//! The directory tree being linted, and the agent directories in it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::diagnostics::Diagnostics;
use super::dialects::{self, CLAUDE, Dialect};
use super::listing::FileListing;
use super::plugins::PluginIndex;
use super::rules::Rule;
use crate::config::lint::Lint;
use crate::error::{Error, ErrorKind, Optional, Result};
use crate::host::git::Git;
use crate::host::project::Project;
use crate::host::{Entry, FileKind};
use crate::util::path;

/// The largest file that is checked, in bytes.
const SIZE_LIMIT: usize = 8 << 20;

/// The maximum search depth under `skills` or `agents`. It also terminates symlink cycles.
const DEPTH_LIMIT: usize = 4;

pub(super) struct LintTree<'a> {
    pub project: Project<'a>,
    pub config: &'a Lint,
    /// The enabled rules.
    pub rules: &'a [Rule],
    /// The agents' own directories. Plugins are in `plugin_index`.
    pub agent_directories: Vec<AgentDirectory>,
    /// Whether the root is a user-level directory, whose instructions refer to whichever project is open.
    pub is_user_level: bool,
    pub git: Option<Git<'a>>,
    /// The paths of all files and directories, indexed by file name.
    paths_by_name: OnceLock<BTreeMap<String, BTreeSet<String>>>,
    listing: OnceLock<Result<FileListing>>,
    plugin_index: OnceLock<PluginIndex>,
}

/// A directory that contains one agent's `skills`, `agents` and hooks.
pub(super) struct AgentDirectory {
    pub dialect: &'static Dialect,
    pub directory: String,
    pub scope: ConfigScope,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ConfigScope {
    Project,
    User,
    Plugin,
}

impl AgentDirectory {
    pub(crate) fn join_path(&self, name: &str) -> String {
        path::join(&self.directory, name)
    }
}

impl<'a> LintTree<'a> {
    pub(crate) fn new(project: Project<'a>, config: &'a Lint, rules: &'a [Rule]) -> Self {
        let is_home = project.home_directory().is_some_and(|home| home == project.root);
        let mut agent_dirs = Vec::new();
        if let Some(dialect) = detect_user_dialect(project) {
            agent_dirs.push(AgentDirectory { dialect, directory: String::new(), scope: ConfigScope::User });
        } else {
            for dialect in dialects::ALL {
                let (directory, scope) = if is_home {
                    (dialect.user_directory.0, ConfigScope::User)
                } else {
                    (dialect.project_directory, ConfigScope::Project)
                };
                agent_dirs.extend(project.is_directory(directory).then(|| AgentDirectory {
                    dialect,
                    directory: directory.into(),
                    scope,
                }));
            }
        }
        let is_user_level = is_home || agent_dirs.iter().any(|agent_dir| agent_dir.scope == ConfigScope::User);
        Self {
            project,
            config,
            rules,
            agent_directories: agent_dirs,
            is_user_level,
            git: Git::discover(project),
            paths_by_name: OnceLock::new(),
            listing: OnceLock::new(),
            plugin_index: OnceLock::new(),
        }
    }

    /// Leaves out plugins, so that the subagent check needs no listing of the tree.
    pub(crate) fn without_plugins(self) -> Self {
        Self { plugin_index: PluginIndex::default().into(), ..self }
    }

    /// Returns the listing of the tree. The first call runs git, and calls from other threads wait for it.
    pub(crate) fn get_listing(&self) -> &Result<FileListing> {
        self.listing.get_or_init(|| FileListing::load(self))
    }

    /// Lists the files that git does not ignore.
    pub(crate) fn list_visible_files(&self) -> impl Iterator<Item = &str> {
        self.get_listing().iter().flat_map(|listing| listing.iter().map(|(file, _)| file))
    }

    pub(crate) fn get_plugin_index(&self) -> &PluginIndex {
        self.plugin_index.get_or_init(|| PluginIndex::load(self))
    }

    /// Lists the agents' directories, then the plugins.
    pub(crate) fn list_all_directories(&self) -> impl Iterator<Item = &AgentDirectory> {
        self.agent_directories.iter().chain(&self.get_plugin_index().plugins)
    }

    pub(crate) fn is_rule_enabled(&self, rule: &Rule) -> bool {
        self.rules.iter().any(|enabled| enabled.id == rule.id)
    }

    pub(crate) fn path_exists(&self, path: &str) -> bool {
        self.project.host.stat(&self.project.path(path)).is_some()
    }

    /// Reads `file`. If it exists but cannot be read, records an error for `rule`.
    pub(crate) fn read(&self, file: &str, rule: &Rule, diagnostics: &mut Diagnostics) -> Option<Vec<u8>> {
        let bounded = self.project.read(file).and_then(|bytes| match bytes.len() {
            ..=SIZE_LIMIT => Ok(bytes),
            _ => Err(Error::new(ErrorKind::Limit, format!("exceeds the lint size limit of {} MiB", SIZE_LIMIT >> 20))
                .in_file(file)),
        });
        bounded.optional().map_err(|error| diagnostics.add_error(rule, error)).ok()?
    }

    /// Lists the entries of `directory`, except hidden ones and `node_modules`, following symlinks.
    pub(crate) fn list_directory(&self, directory: &str) -> Vec<Entry> {
        let directory = self.project.path(directory);
        let mut entries = self.project.host.list(&directory).unwrap_or_default();
        entries.retain(|entry| !entry.name.starts_with('.') && entry.name != "node_modules");
        for entry in entries.iter_mut().filter(|entry| entry.kind == FileKind::Link) {
            entry.kind =
                self.project.host.stat(&path::join(&directory, &entry.name)).map_or(entry.kind, |target| target.kind);
        }
        entries
    }

    /// Lists the files in `directory`, including subdirectories if `recursive` is set.
    pub(crate) fn list_files(&self, directory: &str, recursive: bool) -> Vec<String> {
        let (mut files, mut pending) = (Vec::new(), vec![(directory.to_owned(), 1)]);
        while let Some((directory, depth)) = pending.pop() {
            for Entry { name, kind } in self.list_directory(&directory) {
                match kind {
                    FileKind::File => files.push(path::join(&directory, &name)),
                    FileKind::Folder if recursive && depth < DEPTH_LIMIT => {
                        pending.push((path::join(&directory, &name), depth + 1));
                    }
                    _ => {}
                }
            }
        }
        files.sort_unstable();
        files
    }

    /// Finds every file and directory named `name`. The index is built lazily, since only unresolved references need
    /// it.
    pub(crate) fn find_by_name(&self, name: &str) -> impl Iterator<Item = &String> {
        let index = self.paths_by_name.get_or_init(|| {
            let mut index: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
            // Git does not list the files of a submodule.
            let walked = (!self.is_user_level && self.path_exists(".gitmodules"))
                .then(|| self.project.host.walk(self.project.root).unwrap_or_default());
            let listed = (!self.is_user_level && walked.is_none()).then(|| self.list_visible_files());
            for file in listed.into_iter().flatten().chain(walked.iter().flatten().map(String::as_str)) {
                for path in path::ancestors(file) {
                    if !index.entry(path::file_name(path).into()).or_default().insert(path.into()) {
                        break;
                    }
                }
            }
            index
        });
        // Git lists a deleted file until the deletion is staged.
        index.get(name).into_iter().flatten().filter(|path| self.path_exists(path))
    }

    /// Whether a path in the tree ends with `suffix`, as when a document omits the leading directories.
    pub(crate) fn has_path_suffix(&self, suffix: &str) -> bool {
        self.find_by_name(path::file_name(suffix))
            .any(|path| path.strip_suffix(suffix).is_some_and(|rest| rest.ends_with('/')))
    }

    /// Whether a plugin manifest lists `skill` or its parent directory, which loads the skill at any depth.
    pub(crate) fn is_listed_by_plugin(&self, skill: &str) -> bool {
        self.get_plugin_index().plugins.iter().any(|agent_dir| {
            let manifests =
                [agent_dir.join_path(".claude-plugin/plugin.json"), ".claude-plugin/marketplace.json".into()];
            let group = path::parent(skill).and_then(|group| group.strip_prefix(&agent_dir.directory)).unwrap_or(skill);
            manifests.iter().any(|file| self.project.read_text(file).is_ok_and(|text| text.contains(group)))
        })
    }
}

/// Returns the dialect of the agent whose user-level directory, or a copy of it, is the project root.
fn detect_user_dialect(project: Project<'_>) -> Option<&'static Dialect> {
    let is_user_directory = |dialect: &&Dialect| {
        let (name, variable) = dialect.user_directory;
        let is_overridden_to_root = !variable.is_empty()
            && project.host.env(variable).is_some_and(|target| path::normalize(&target) == project.root);
        path::file_name(project.root) == name || is_overridden_to_root
    };
    dialects::ALL.into_iter().find(is_user_directory).or_else(|| {
        if project.is_directory(".claude") || project.is_directory(".claude-plugin") {
            return None;
        }
        let settings = project.read("settings.json").ok();
        let has_keys = |bytes: &Vec<u8>| {
            ["\"permissions\"", "\"hooks\"", "\"statusLine\""]
                .iter()
                .any(|key| memchr::memmem::find(bytes, key.as_bytes()).is_some())
        };
        let indicators = [
            project.is_file("CLAUDE.md"),
            settings.is_some(),
            project.is_directory("skills"),
            project.is_directory("agents"),
        ];
        (indicators.iter().filter(|indicator| **indicator).count() >= 3 || settings.as_ref().is_some_and(has_keys))
            .then_some(&CLAUDE)
    })
}
