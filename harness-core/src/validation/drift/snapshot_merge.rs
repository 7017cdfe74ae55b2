//! Separates the keys that `drift snapshot` produces from the user's own, and updates only the former.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::facts::{DerivedFact, Facts};

/// The keys that a snapshot contains besides the names of facts.
const PRODUCED_KEYS: [&str; 5] = ["schema_version", "count", "names", "items", "name"];

/// Whether `record` has exactly the shape in which a fact is written.
pub(crate) fn is_produced_record(record: &Value) -> bool {
    let has_keys = |value: &Value, keys: [&str; 2]| {
        value.as_object().is_some_and(|object| object.len() == 2 && keys.iter().all(|key| object.contains_key(*key)))
    };
    has_keys(record, ["count", "names"])
        || (has_keys(record, ["count", "items"])
            && iter_array(record.get("items")).all(|item| has_keys(item, ["name", "names"])))
}

/// Returns the first key in `text`, which need not be valid JSON, that a snapshot of `facts` does not contain.
pub(crate) fn find_user_key<'t>(text: &'t str, facts: &Facts) -> Option<&'t str> {
    let mut keys = text.match_indices("\":").filter_map(|(end, _)| Some(text.get(..end)?.rsplit_once('"')?.1));
    let is_item_key = |fact: &DerivedFact, key: &str| {
        fact.get_set_name() == key || fact.fields.values().take(1).any(|fields| fields.contains_key(key))
    };
    keys.find(|key| {
        !PRODUCED_KEYS.contains(key) && !facts.contains_key(*key) && !facts.values().any(|fact| is_item_key(fact, key))
    })
}

pub(crate) fn iter_array(value: Option<&Value>) -> impl Iterator<Item = &Value> {
    value.and_then(Value::as_array).into_iter().flatten()
}

pub(crate) fn to_name(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// Returns the key that holds the set of `item`: `fact.set_name`, `names`, or in a hand-written snapshot the list that
/// shares the most names with `set`.
pub(crate) fn find_set_key<'v>(item: &'v Value, fact: &'v DerivedFact, set: &BTreeSet<String>) -> &'v str {
    if let Some(set_name) = &fact.set_name {
        return set_name;
    }
    let count_shared = |list| iter_array(Some(list)).filter(|name| set.contains(&to_name(name))).count();
    let fields = item.as_object().filter(|fields| !fields.contains_key("names")).into_iter().flatten();
    let best = fields.map(|(key, list)| (count_shared(list), key)).filter(|(count, _)| *count > 0).max();
    best.map_or("names", |(_, key)| key)
}

/// Returns `stored` with the current `facts`.
pub(crate) fn merge_facts(stored: &Value, facts: &Facts) -> Value {
    let mut merged = stored.as_object().cloned().unwrap_or_default();
    merged.retain(|name, record| facts.contains_key(name) || name.starts_with('_') || !is_produced_record(record));
    for (name, fact) in facts {
        let record = merged.get(name).and_then(Value::as_object).cloned().unwrap_or_default();
        merged.insert(name.clone(), merge_record(record, fact).into());
    }
    merged.into()
}

fn merge_record(mut record: Map<String, Value>, fact: &DerivedFact) -> Map<String, Value> {
    let (items, has_sets) = (&fact.items, fact.has_sets());
    let has_items = !fact.fields.is_empty() || record.get("items").is_some_and(Value::is_array);
    record.insert("count".into(), items.len().into());
    if record.contains_key("names") || !(has_sets || has_items) {
        record.insert("names".into(), json!(Vec::from_iter(items.keys())));
    }
    if has_sets || has_items {
        let get_name = |item: &Value| item.get("name").map(to_name);
        let (named, unnamed): (Vec<_>, Vec<_>) =
            iter_array(record.get("items")).partition(|item| get_name(item).is_some());
        let named: std::collections::BTreeMap<_, _> =
            named.into_iter().filter_map(|item| Some((get_name(item)?, item))).collect();
        let merge_item = |(name, set): (&String, &BTreeSet<String>)| {
            let mut item = named.get(name).map_or_else(|| json!({"name": name}), |item| (*item).clone());
            let key = find_set_key(&item, fact, set).to_owned();
            // After `set_name` is added to the config, the set moves from its default key.
            let has_moved_set = item.get(&key).is_none() && item.get("names").is_some_and(Value::is_array);
            if let Some(entries) = item.as_object_mut() {
                entries.retain(|entry_key, _| !has_moved_set || entry_key != "names");
                let fields = fact.fields.get(name).into_iter().flatten();
                entries.extend(fields.map(|(field, value)| (field.clone(), json!(value))));
                if has_sets || entries.contains_key(&key) {
                    entries.insert(key, json!(set));
                }
            }
            item
        };
        let merged: Vec<_> = items.iter().map(merge_item).chain(unnamed.into_iter().cloned()).collect();
        record.insert("items".into(), merged.into());
    }
    record
}
