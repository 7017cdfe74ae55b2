//! Merges the changes that two concurrent calls made to one session.
//!
//! The merge works on the stored JSON, so that it covers every field of [`Session`].

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::engine::Session;

/// Fields to which each call adds. Any other number is replaced.
const COUNTER_KEYS: [&str; 3] = ["edits", "held", "prompts"];
/// The array that is one value. Any other array of strings or objects is a set.
const ATOMIC_ARRAY_KEY: &str = "tier1";
/// The string to which each call appends its undelivered output.
const APPENDED_TEXT_KEY: &str = "text";

/// Applies the changes from `base` to `updated` to `stored`. If both replaced one value, `updated` takes precedence.
pub(super) fn merge_sessions(base: &Session, updated: &Session, stored: &Session) -> serde_json::Result<Session> {
    let [base, updated, stored] = [base, updated, stored].map(serde_json::to_value);
    serde_json::from_value(merge_values("", Some(&base?), Some(&updated?), Some(&stored?)).unwrap_or_default())
}

/// `None` is an absent field, which is how an empty collection is stored.
fn merge_values(key: &str, base: Option<&Value>, updated: Option<&Value>, stored: Option<&Value>) -> Option<Value> {
    if updated == base || stored == base {
        return if updated == base { stored } else { updated }.cloned();
    }
    Some(match (updated, stored) {
        (Some(Value::Object(updated)), Some(Value::Object(stored))) => {
            let merge_field = |key: &String| {
                let base = base.and_then(|base| base.get(key));
                Some((key.clone(), merge_values(key, base, updated.get(key), stored.get(key))?))
            };
            let keys: BTreeSet<_> = updated.keys().chain(stored.keys()).collect();
            keys.into_iter().filter_map(merge_field).collect::<Map<_, _>>().into()
        }
        (Some(Value::Number(_)), Some(Value::Number(_))) if COUNTER_KEYS.contains(&key) => {
            let [base, updated, stored] =
                [base, updated, stored].map(|value| value.and_then(Value::as_u64).unwrap_or(0));
            updated.saturating_add(stored).saturating_sub(base).min(u32::MAX.into()).into()
        }
        (Some(Value::String(updated)), Some(Value::String(stored)))
            if key == APPENDED_TEXT_KEY && updated != stored =>
        {
            let added = updated.strip_prefix(base.and_then(Value::as_str).unwrap_or_default()).unwrap_or(updated);
            [stored, added.trim_start()].join("\n\n").trim().into()
        }
        _ => match [base, updated, stored].map(get_set_items) {
            [Some(base), Some(updated), Some(stored)] if key != ATOMIC_ARRAY_KEY => {
                let kept = updated.iter().filter(|item| stored.contains(item) || !base.contains(item));
                let added = stored.iter().filter(|item| !updated.contains(item) && !base.contains(item));
                kept.chain(added).cloned().collect()
            }
            // A value that one call removed and the other modified is kept.
            _ => updated.or(stored)?.clone(),
        },
    })
}

/// Returns the items of an array that is a set. An array that contains numbers or arrays is a tuple or a range list.
fn get_set_items(value: Option<&Value>) -> Option<&[Value]> {
    let items = value.map_or(Some(&[][..]), |value| value.as_array().map(Vec::as_slice))?;
    items.iter().all(|item| item.is_string() || item.is_object()).then_some(items)
}
