//! Converts rows to a config, rule files and a backlog.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::config::tiers::{BACKLOG_FILE, Tiers};
use crate::config::{self, FILE_NAME};
use crate::continuity::store::backlog::Backlog;
use crate::continuity::store::table::{Row, StoreContents};
use crate::continuity::store::{layer, settings, table};
use crate::error::Result;
use crate::formats::yaml;
use crate::host::project::Project;

/// The setting that stores the extra top-level fields of a backlog file.
pub(super) const BACKLOG_FIELDS: &str = "x-backlog";

/// The existing content of the destination directory.
pub(super) enum Destination<'a> {
    /// An export directory, with the config of an earlier export, if any. The rows take precedence.
    Export(Option<Row>),
    /// The project's own files, which take precedence over the rows, as they do in a session.
    Project { project: Project<'a>, tree: Row, tiers: &'a Tiers, backlog: &'a Backlog },
}

impl Destination<'_> {
    /// Returns the tier, name and source of each existing entry, which the export preserves.
    fn list_preserved_entries(&self) -> Vec<(i64, String, String)> {
        let Self::Project { tiers, .. } = self else { return Vec::new() };
        let tier1 = tiers.tier1.iter().map(|entry| (1, &entry.name, &entry.source));
        let entries = tier1.chain(tiers.tier2.iter().map(|entry| (2, &entry.name, &entry.source)));
        entries
            .map(|(tier, name, source)| (tier, name.clone(), source.trim_start_matches("./").to_lowercase()))
            .collect()
    }
}

/// Returns the content of each file to write, by path. Settings that only `destination` has are preserved.
pub(super) fn render_files(contents: &StoreContents, destination: Destination<'_>) -> Result<BTreeMap<String, String>> {
    let (mut files, preserved) = (BTreeMap::new(), destination.list_preserved_entries());
    let is_preserved = |tier: i64, name: &str| preserved.iter().any(|entry| entry.0 == tier && entry.1 == name);
    let mut used_paths: BTreeSet<_> = preserved.iter().map(|(_, _, source)| source.clone()).collect();
    let mut tree = settings::build_tree(contents);
    let other = table::into_row(tree.remove(BACKLOG_FIELDS).unwrap_or_default());
    let mut tree = Value::from(tree);
    for tier in [1, 2] {
        let mut entries = Vec::new();
        for rule in layer::get_active_rules(contents, tier) {
            // In a session, a tier 1 rule is identified by its category.
            if is_preserved(tier, &table::get_text(rule, if tier == 1 { "category" } else { "name" })) {
                continue;
            }
            let (mut name, mut source) = (table::get_text(rule, "name"), resolve_source_path(rule));
            while is_preserved(tier, &name) {
                name += "-2";
            }
            while !used_paths.insert(source.to_lowercase()) {
                source += ".md";
            }
            let mut entry = layer::build_tier_entry(rule, tier, &source);
            *settings::get_or_insert_child(&mut entry, "name") = name.into();
            entries.push(entry);
            files.insert(source, table::get_text(rule, "content"));
        }
        settings::prepend_entries(&mut tree, &["tiers", &format!("tier{tier}")], entries);
    }
    let checks: Vec<_> = contents.active_rows("checks").map(settings::build_check_entry).collect();
    let (has_checks, mut backlog) = (!checks.is_empty(), Backlog { other, ..Backlog::from_contents(contents) });
    settings::prepend_entries(&mut tree, &["checks"], checks);
    let tier1 = tree.pointer_mut("/tiers/tier1").and_then(Value::as_array_mut).into_iter().flatten();
    for entry in tier1.filter_map(Value::as_object_mut).filter(|entry| table::get_text(entry, "type") == "backlog") {
        entry.remove("source");
    }
    let (previous_config, backlog_file, backlog_text) = match destination {
        Destination::Export(previous_config) => (previous_config, BACKLOG_FILE, backlog.to_json()),
        Destination::Project { project, tree: project_tree, tiers, backlog: file_backlog } => {
            tree = config::merge_trees(tree, project_tree.into());
            backlog.merge_from(file_backlog);
            (None, tiers.backlog_file(), backlog.patch_file_text(project, tiers.backlog_file())?)
        }
    };
    // A database adds these two entries implicitly, so the exported config must list them.
    if has_checks {
        add_tier1_entry(&mut tree, layer::REPORT_ENTRY_NAME, "checks");
    }
    if backlog != Backlog::default() {
        add_tier1_entry(&mut tree, layer::BACKLOG_ENTRY_NAME, "backlog");
        files.insert(backlog_file.into(), backlog_text);
    }
    files.insert(
        FILE_NAME.into(),
        yaml::to_yaml(&config::merge_trees(previous_config.unwrap_or_default().into(), tree))?,
    );
    Ok(files)
}

/// Returns the rule's original path if it is a document inside the directory, otherwise the default path. This prevents
/// a row from overwriting an arbitrary file.
fn resolve_source_path(rule: &Row) -> String {
    let source = table::get_text(&table::parse_options(rule), "source");
    let is_safe_component =
        |part: &str| !part.is_empty() && !part.starts_with(['.', '~']) && !part.contains(['\\', ':']);
    let is_document =
        [".md", ".txt"].iter().any(|extension| source.ends_with(extension)) && source.split('/').all(is_safe_component);
    let is_policy_file = config::policy_files::project_paths().any(|file| file.eq_ignore_ascii_case(&source));
    if is_document && !is_policy_file { source } else { super::default_source_path(&table::get_text(rule, "name")) }
}

/// Adds a tier 1 entry, unless one with the same `kind` or `name` exists.
fn add_tier1_entry(tree: &mut Value, name: &str, kind: &str) {
    let list = settings::get_or_insert_child(settings::get_or_insert_child(tree, "tiers"), "tier1");
    let mut entries = settings::as_list(list).to_vec();
    let has_field = |entry: &Value, field: &str, value: &str| entry.get(field).is_some_and(|actual| actual == value);
    if !entries.iter().any(|entry| has_field(entry, "type", kind) || has_field(entry, "name", name)) {
        entries.push(json!({"name": name, "type": kind}));
    }
    *list = entries.into();
}
