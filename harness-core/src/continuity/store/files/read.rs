//! Converts the config, its rule files and the backlog to rows.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::config::Config;
use crate::config::checks::Check;
use crate::config::location::get_config_name;
use crate::continuity::store::backlog::Backlog;
use crate::continuity::store::table::{OPTIONS_COLUMN, Row, StoreContents};
use crate::continuity::store::{read_lossless_text, settings, table};
use crate::error::Result;
use crate::formats::yaml;
use crate::host::project::Project;

/// Reads the config file as a tree, without its `store` section.
pub(super) fn read_config_tree(project: Project<'_>) -> Result<Option<Row>> {
    let name = get_config_name(project);
    let Some(text) = read_lossless_text(project, &name)? else { return Ok(None) };
    let mut tree = yaml::parse::<Row>(&name, &text)?.value;
    tree.remove("store");
    Ok(Some(tree))
}

pub(super) fn read_editable_files(project: Project<'_>) -> Result<StoreContents> {
    let name = get_config_name(project);
    let text = read_lossless_text(project, &name)?.unwrap_or_default();
    let config = Config::parse(&name, &text)?.value;
    let mut tree = read_config_tree(project)?.unwrap_or_default();
    let mut contents = StoreContents::default();
    *contents.rows_mut("checks") = config.checks.iter().map(build_check_row).collect();
    tree.remove("checks");

    // An entry that is not backed by a file, such as a generated one, is stored as a setting.
    let mut tiers = Row::new();
    let mut names = BTreeSet::new();
    let tier1 = config.tiers.tier1.iter().map(|entry| (1, json!(entry), entry.is_static()));
    for (tier, entry, is_file) in tier1.chain(config.tiers.tier2.iter().map(|entry| (2, json!(entry), true))) {
        let mut entry = table::into_row(entry);
        entry.retain(|_, value| *value != "");
        let source = is_file.then(|| table::get_text(&entry, "source"));
        match source.map(|source| read_lossless_text(project, &source)).transpose()?.flatten() {
            Some(content) => contents.rows_mut("rules").push(build_rule_row(tier, entry, content, &mut names)),
            None => {
                let list = tiers.entry(format!("tier{tier}")).or_insert(json!([]));
                list.as_array_mut().into_iter().for_each(|list| list.push(entry.clone().into()));
            }
        }
    }
    tree.insert("tiers".into(), if tiers.is_empty() { Value::Null } else { tiers.into() });

    let mut backlog = Backlog::load_for_copy(project, config.tiers.backlog_file())?;
    contents.0.extend(backlog.to_contents().0);
    tree.extend(
        (!backlog.other.is_empty())
            .then(|| (super::write::BACKLOG_FIELDS.into(), std::mem::take(&mut backlog.other).into())),
    );
    *contents.rows_mut("config") = settings::flatten_tree(tree);
    Ok(contents)
}

fn build_rule_row(tier: u8, mut entry: Row, content: String, names: &mut BTreeSet<String>) -> Row {
    let mut name = table::get_text(&entry, "name");
    // The two tiers may share a name in a config, but names in the `rules` table are unique.
    while !names.insert(name.clone()) {
        name += "-2";
    }
    let triggers = entry.remove("triggers").map(|triggers| triggers.to_string());
    entry.retain(|field, value| field != "name" && (field != "source" || *value != super::default_source_path(&name)));
    let category = if tier == 1 { &name } else { "general" };
    table::into_row(json!({
        "name": name, "content": content, "category": category, "tier": tier, "triggers": triggers, "active": 1,
        OPTIONS_COLUMN: table::serialize_options(entry),
    }))
}

fn build_check_row(check: &Check) -> Row {
    let mut options = table::into_row(json!(check));
    let columns = ["name", "command", "validator", "fail_message"];
    // An absent validator must be an explicit null, because the column has a non-null default.
    let mut row: Row =
        columns.into_iter().map(|name| (name.into(), options.remove(name).unwrap_or_default())).collect();
    options.remove("optional");
    let rest =
        json!({"optional": u8::from(check.optional), "active": 1, OPTIONS_COLUMN: table::serialize_options(options)});
    row.extend(table::into_row(rest));
    row
}
