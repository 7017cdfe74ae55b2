//! Serializes, parses and compares the JSON of a snapshot.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use super::facts::{DerivedFact, Facts};
use super::snapshot_merge::{self, iter_array, to_name};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::json;
use crate::util::text;

const VERSION: u64 = 1;
const VERSION_KEY: &str = "schema_version";
pub(super) const REGENERATE_HELP: &str = "run `harness drift snapshot`";
const MAX_LISTED_NAMES: usize = 20;

pub(super) fn serialize_facts(facts: &Facts) -> Result<String> {
    #[derive(Serialize)]
    struct File<'a> {
        schema_version: u64,
        #[serde(flatten)]
        facts: BTreeMap<&'a String, Record<'a>>,
    }
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Record<'a> {
        Plain { count: usize, names: Vec<&'a String> },
        WithItems { count: usize, items: Vec<Item<'a>> },
    }
    #[derive(Serialize)]
    struct Item<'a> {
        name: &'a String,
        #[serde(flatten)]
        fields: Option<&'a BTreeMap<String, String>>,
        #[serde(flatten)]
        set: BTreeMap<&'a str, &'a BTreeSet<String>>,
    }
    fn to_record(fact: &DerivedFact) -> Record<'_> {
        let (count, has_sets) = (fact.items.len(), fact.has_sets());
        if !has_sets && fact.fields.is_empty() {
            return Record::Plain { count, names: fact.items.keys().collect() };
        }
        let items = fact.items.iter().map(|(name, set)| Item {
            name,
            fields: fact.fields.get(name),
            set: has_sets.then_some((fact.get_set_name(), set)).into_iter().collect(),
        });
        Record::WithItems { count, items: items.collect() }
    }
    let facts = facts.iter().map(|(name, fact)| (name, to_record(fact))).collect();
    let json = serde_json::to_string_pretty(&File { schema_version: VERSION, facts });
    Ok(json.map_err(|error| Error::new(ErrorKind::Internal, error.to_string()).with_source(error))? + "\n")
}

/// A fact as stored in the snapshot file. Its fields are only those that the config names.
pub(super) struct StoredFact {
    count: Option<u64>,
    pub content: DerivedFact,
}

/// An error of kind `Input` means that the snapshot is empty or corrupt, as after a merge, and safe to replace.
pub(super) fn parse_snapshot(text: &str, facts: &Facts) -> Result<BTreeMap<String, StoredFact>> {
    if !text.trim().is_empty() && !text.contains(VERSION_KEY) {
        let error = Error::config(format!("this is not a snapshot, since it has no `{VERSION_KEY}`"));
        return Err(error.with_help("remove it, or point `drift.snapshot` elsewhere"));
    }
    let mut file: BTreeMap<String, Value> =
        json::parse(text.as_bytes()).map_err(|error| error.with_help(REGENERATE_HELP))?;
    let version = file.remove(VERSION_KEY).unwrap_or_default();
    if version != VERSION {
        let error = Error::config(format!("`{VERSION_KEY}` is {version}, and this program reads {VERSION}"));
        return Err(error.with_help("upgrade harness, or remove the file"));
    }
    file.retain(|name, record| {
        facts.contains_key(name) || (!name.starts_with('_') && snapshot_merge::is_produced_record(record))
    });
    let removed = DerivedFact::default();
    Ok(file
        .iter()
        .map(|(name, record)| (name.clone(), parse_stored_fact(record, facts.get(name).unwrap_or(&removed))))
        .collect())
}

fn parse_stored_fact(record: &Value, current: &DerivedFact) -> StoredFact {
    let mut content = DerivedFact { set_name: current.set_name.clone(), ..DerivedFact::default() };
    content.items.extend(iter_array(record.get("names")).map(|item| (to_name(item), BTreeSet::new())));
    for item in iter_array(record.get("items")) {
        let Some(name) = item.get("name").map(to_name) else { continue };
        let set_key = current
            .items
            .get(&name)
            .map_or(current.get_set_name(), |set| snapshot_merge::find_set_key(item, current, set));
        // Every item has the same field names, including one that has since been removed.
        let field_names = current.fields.values().take(1).flat_map(BTreeMap::keys);
        let fields: BTreeMap<_, _> =
            field_names.filter_map(|field| Some((field.clone(), to_name(item.get(field)?)))).collect();
        content.fields.extend((!fields.is_empty()).then(|| (name.clone(), fields)));
        content.items.insert(name, iter_array(item.get(set_key)).map(to_name).collect());
    }
    StoredFact { count: record.get("count").and_then(Value::as_u64), content }
}

/// Returns the fact name and a description of each difference between `old` and `new`.
pub(super) fn describe_changes<'a>(old: &'a BTreeMap<String, StoredFact>, new: &'a Facts) -> Vec<(&'a str, String)> {
    let removed = old.keys().filter(|name| !new.contains_key(*name));
    let mut changes: Vec<_> = removed.map(|name| (name.as_str(), format!("`{name}` is no longer a fact"))).collect();
    for (name, DerivedFact { items, fields, .. }) in new {
        let mut add_change = |change| changes.push((name.as_str(), change));
        let Some(StoredFact { count, content: old }) = old.get(name) else {
            add_change(format!("`{name}` is a new fact"));
            continue;
        };
        match describe_difference(&old.items.keys().collect(), &items.keys().collect()) {
            Some(change) => add_change(format!("`{name}` {change}")),
            None if *count != Some(items.len() as u64) => {
                add_change(format!("`{name}.count` is {}, not {}", items.len(), Value::from(*count)));
            }
            None => {}
        }
        for (item, set) in items {
            let Some(old_set) = old.items.get(item) else { continue };
            if let Some(change) = describe_difference(&old_set.iter().collect(), &set.iter().collect()) {
                add_change(format!("`{name}.{item}` {change}"));
            }
            for (field, value) in fields.get(item).into_iter().flatten() {
                match old.fields.get(item).and_then(|old_fields| old_fields.get(field)) {
                    Some(old_value) if old_value == value => {}
                    Some(old_value) => add_change(format!("`{name}.{item}.{field}` is `{value}`, not `{old_value}`")),
                    None => add_change(format!("`{name}.{item}` gained the field `{field}`")),
                }
            }
        }
    }
    changes
}

fn describe_difference(old: &BTreeSet<&String>, new: &BTreeSet<&String>) -> Option<String> {
    let part = |verb: &str, names: Vec<&&String>| {
        let quoted: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
        (!quoted.is_empty()).then(|| format!("{verb} {}", text::format_list(&quoted, MAX_LISTED_NAMES)))
    };
    let parts = [part("gained", new.difference(old).collect()), part("lost", old.difference(new).collect())];
    parts.into_iter().flatten().reduce(|gained, lost| format!("{gained} and {lost}"))
}
