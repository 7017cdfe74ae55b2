//! `uninstall`: undoes `init`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::outcome::{FileAction, FileChange, SetupOutcome};
use super::plan::{FileEntry, Plan, RECORD_FILE};
use super::platforms::PLATFORMS;
use super::starter::{self, INSTRUCTIONS_BLOCK};
use crate::config::store::{Location, URL_VARIABLE};
use crate::continuity::store;
use crate::error::{Optional, Result};
use crate::host::project::{Project, STATE_DIRECTORY};
use crate::host::{FileKind, Host};
use crate::util::path;

const DATABASE_DETAIL: &str = "the database, with its rules and tasks";

/// The options of `uninstall`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UninstallRequest {
    /// Undo `init --global` instead.
    pub globally: bool,
    /// Report the changes without writing them.
    pub dry_run: bool,
}

/// Removes the hook registrations and managed blocks from user-owned files, and deletes unmodified generated files.
pub fn uninstall(project: Project<'_>, request: &UninstallRequest) -> Result<SetupOutcome> {
    let mut plan = Plan::open(project)?;
    if !project.is_file(RECORD_FILE) {
        infer_record(&mut plan);
    }
    let mut directories = plan.record.directories.clone();
    directories.extend(path::parent(STATE_DIRECTORY).map(String::from));
    let database = starter::store::retain_database(&mut plan)?;
    // Reverting may delete the config, so `store.url` is read first.
    let store_url = starter::store::resolve_store_url(project, None)?;
    let spooled_detail = format_spooled_detail(project.host.env(URL_VARIABLE).as_deref().or(store_url.as_deref()));
    let config = super::init::parse_planned_config(&mut Plan::open(project)?).ok().filter(|_| !request.globally);
    let mut outcome = plan.revert_all(request.dry_run)?;
    config.iter().for_each(|config| super::mirror::sync_after_uninstall(project, config, &mut outcome));
    let spooled = store::list_spooled_files(project).into_iter().map(|file| (file, spooled_detail.as_str()));
    let mut kept_files = Vec::new();
    for (file, detail) in spooled.chain(database.map(|file| (file, DATABASE_DETAIL))) {
        let (path, detail) = (project.relative_path(&file).into(), detail.into());
        outcome.changes.push(FileChange { path, action: FileAction::Keep, detail });
        kept_files.push(file);
    }
    if project.is_directory(STATE_DIRECTORY) {
        let detail = "sessions and the decision log".into();
        outcome.changes.push(FileChange { path: STATE_DIRECTORY.into(), action: FileAction::Delete, detail });
    }
    if !request.dry_run {
        if let Some(Ok(Location::File(file))) = store_url.as_deref().map(Location::parse) {
            store::restrict_database_mode(project, &file);
        }
        remove_state(project, kept_files)?;
        for directory in directories.iter().rev() {
            // Removal fails if the directory still contains user files, which is intended.
            let is_removable = project.is_directory(directory) && project.contains_path(directory);
            let _ = is_removable.then(|| project.host.remove(&project.path(directory)));
        }
    }
    Ok(outcome)
}

/// Describes a spooled file. The command names the database, because the config that named it may be deleted.
fn format_spooled_detail(store_url: Option<&str>) -> String {
    let location = store_url.and_then(|url| Location::parse(url).ok());
    let url = location.map_or("DATABASE_URL".into(), |location| location.to_string().replace('\'', r"'\''"));
    format!(
        "a task or summary that the database has not received; `{URL_VARIABLE}='{url}' harness store sync` sends it"
    )
}

/// Rebuilds a missing setup record from the hook registrations and instruction blocks, which are recognizable by their
/// text. No file is assumed to be generated.
fn infer_record(plan: &mut Plan<'_>) {
    let project = plan.project;
    let mentions_harness = |file: &&str| project.read_text(file).is_ok_and(|text| text.contains("harness"));
    for platform in PLATFORMS {
        for file in platform.hooks.iter().map(|hooks| hooks.file).filter(mentions_harness) {
            plan.entry_mut(file).has_hooks = true;
        }
        for file in platform.instructions.iter().copied().filter(mentions_harness) {
            *plan.entry_mut(file) =
                FileEntry { blocks: [(INSTRUCTIONS_BLOCK.into(), String::new())].into(), ..FileEntry::default() };
        }
    }
}

/// Removes the state directory, except for `kept_files` and, if any of them is in it, its `.gitignore`.
fn remove_state(project: Project<'_>, mut kept_files: Vec<String>) -> Result<()> {
    let directory = project.path(STATE_DIRECTORY);
    kept_files.retain(|file| path::strip_directory_prefix(&directory, file).is_some());
    if !kept_files.is_empty() {
        kept_files.push(path::join(&directory, ".gitignore"));
    }
    remove_tree(project.host, &directory, &kept_files)
}

/// Removes `directory` recursively, except for `kept_files`. Symlinks are removed, never followed.
fn remove_tree(host: &dyn Host, directory: &str, kept_files: &[String]) -> Result<()> {
    let siblings = host.list(path::parent(directory).unwrap_or(directory)).unwrap_or_default();
    let entry = siblings.into_iter().find(|entry| entry.name == path::file_name(directory));
    entry.map_or(Ok(()), |entry| remove_entry(host, directory, entry.kind, kept_files))
}

fn remove_entry(host: &dyn Host, path: &str, kind: FileKind, kept_files: &[String]) -> Result<()> {
    if kind == FileKind::Folder {
        for entry in host.list(path)? {
            remove_entry(host, &path::join(path, &entry.name), entry.kind, kept_files)?;
        }
    }
    let is_kept = kept_files.iter().any(|file| file == path || path::strip_directory_prefix(path, file).is_some());
    if is_kept { Ok(()) } else { host.remove(path).optional().map(drop) }
}
