//! Converts the `config` and `checks` tables to a config tree, and identifies the settings that need approval.

use serde_json::{Value, json};

use super::table::{self, Row, StoreContents};

/// The maximum nesting depth of a setting. The remainder of a longer key is not split.
const DEPTH_LIMIT: usize = 16;

/// Builds a tree from the dotted keys of the `config` table. A longer key overrides part of a shorter one's value.
pub(super) fn build_tree(contents: &StoreContents) -> Row {
    let rows = contents.rows("config").iter();
    let mut rows: Vec<_> = rows.map(|row| (table::get_text(row, "key"), table::get_text(row, "value"))).collect();
    rows.sort();
    let mut tree = Value::Null;
    for (key, value) in rows {
        let node = key.trim().splitn(DEPTH_LIMIT, '.').fold(&mut tree, get_or_insert_child);
        *node = serde_json::from_str(&value).unwrap_or(Value::String(value));
    }
    let mut tree = table::into_row(tree);
    tree.remove("store");
    tree
}

/// Converts `tree` to `config` rows, one per key of each section.
pub(super) fn flatten_tree(tree: Row) -> Vec<Row> {
    let row = |key: &str, value: &Value| table::into_row(json!({"key": key, "value": value.to_string()}));
    let rows = |(section, value): (&String, &Value)| match value.as_object() {
        Some(fields) if !fields.is_empty() && !fields.keys().any(|key| key.contains('.')) => {
            fields.iter().map(|(key, value)| row(&format!("{section}.{key}"), value)).collect()
        }
        _ => vec![row(section, value)],
    };
    tree.iter().filter(|(_, value)| !value.is_null()).flat_map(rows).collect()
}

/// Returns the value of `key` in `node`, inserting null if it is absent. A non-object `node` is replaced with an
/// object.
pub(super) fn get_or_insert_child<'t>(node: &'t mut Value, key: &str) -> &'t mut Value {
    if !node.is_object() {
        *node = json!({});
    }
    match node {
        Value::Object(fields) => fields.entry(key).or_insert(Value::Null),
        other => other,
    }
}

/// Inserts `entries` at the start of the list at the path `keys`.
pub(super) fn prepend_entries(tree: &mut Value, keys: &[&str], mut entries: Vec<Value>) {
    if !entries.is_empty() {
        let list = keys.iter().fold(tree, |node, key| get_or_insert_child(node, key));
        entries.extend(as_list(list).iter().cloned());
        *list = entries.into();
    }
}

/// Returns the items of `list`. A single value is a list of one, as in the config.
pub(super) fn as_list(list: &Value) -> &[Value] {
    match list {
        Value::Null => &[],
        Value::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

/// Builds the `checks` entry for `row`. Without a validator, the exit code determines the result.
pub(super) fn build_check_entry(row: &Row) -> Value {
    let mut entry = table::parse_options(row);
    entry.extend(["name", "command"].map(|column| (column.into(), table::get_text(row, column).into())));
    for column in ["validator", "fail_message"] {
        let cell = Some(table::get_text(row, column)).filter(|cell| !cell.is_empty());
        entry.extend(cell.map(|cell| (column.into(), cell.into())));
    }
    entry.extend(table::is_true(row, "optional").then(|| ("optional".into(), true.into())));
    entry.into()
}

/// Removes each setting that is not known to be safe, unless `is_approved` accepts its text, `section.key = value`.
///
/// Safe settings are an allowlist, so a newly added setting requires approval by default.
pub(super) fn remove_unapproved(tree: &mut Row, mut is_approved: impl FnMut(String) -> bool) {
    tree.retain(|section, value| match value {
        _ if section.starts_with("x-") || ["gates", "rule_zero"].contains(&section.as_str()) => true,
        Value::Object(fields) => {
            fields.retain(|key, value| {
                is_safe_setting(section, key, value) || is_approved(format!("{section}.{key} = {value}"))
            });
            !fields.is_empty()
        }
        value => value.is_null() || is_approved(format!("{section} = {value}")),
    });
}

/// Renames the guard rules in `stored` whose names are also in `user_config`. Store guard rules need no approval, so
/// they must not override the user's.
pub(super) fn rename_conflicting_guards(stored: &mut Value, user_config: &Value) {
    let Some(rules) = stored.pointer_mut("/guards/rules") else { return };
    let names = |rules: &Value| -> Vec<_> {
        as_list(rules).iter().filter_map(|rule| rule.get("name")).map(table::to_plain_text).collect()
    };
    let user_names = user_config.pointer("/guards/rules").map(names).unwrap_or_default();
    let (used_names, mut renamed_rules) = ([user_names.clone(), names(rules)].concat(), as_list(rules).to_vec());
    for name in renamed_rules.iter_mut().filter_map(|rule| rule.get_mut("name")) {
        let mut unique_name = table::to_plain_text(name);
        if user_names.contains(&unique_name) {
            while used_names.contains(&unique_name) {
                unique_name += "-store";
            }
            *name = unique_name.into();
        }
    }
    *rules = renamed_rules.into();
}

/// Whether a setting cannot run a command, read an arbitrary file or override a guard.
fn is_safe_setting(section: &str, key: &str, value: &Value) -> bool {
    let all = |field: &str, allowed: &[Option<&str>]| {
        as_list(value).iter().all(|entry| allowed.contains(&entry.get(field).map(table::to_plain_text).as_deref()))
    };
    match (section, key) {
        ("stop", _) => key.starts_with("require_") || key == "max_retries",
        ("edits", "save_reminder_every") | ("lifecycle", "handoff_hours") => true,
        ("tiers", "tier1") => all("type", &[Some("checks"), Some("backlog")]),
        ("guards", "rules") => {
            as_list(value).iter().all(Value::is_object)
                && all("action", &[None, Some("deny"), Some("ask"), Some("warn")])
        }
        _ => false,
    }
}
