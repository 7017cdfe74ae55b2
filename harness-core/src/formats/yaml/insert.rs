//! Inserts an item into a YAML list or mapping, and preserves every other byte.

use serde::Serialize;
use serde_json::Value;

use super::{PathSegment, find_line, find_offset, to_yaml, tree};
use crate::error::{Error, Result};

/// Returns `text` with `item` added to the list at `keys`, creating the list if needed. The item is appended where
/// possible, and otherwise prepended.
///
/// ```
/// let text = "checks: # quick ones\n- a\ngates: {}\n";
/// let added = harness_core::internal::formats::yaml::add_item("config.yaml", text, &["checks"], &"b")?;
/// assert_eq!(added, "checks: # quick ones\n- a\n- b\ngates: {}\n");
/// # Ok::<(), harness_core::Error>(())
/// ```
pub fn add_item(file: &str, text: &str, keys: &[&str], item: &impl Serialize) -> Result<String> {
    insert_collection(file, text, keys, to_yaml(&[item])?, serde_json::to_value([item]).unwrap_or_default())
}

/// Like [`add_item`], but adds `name: value` to the mapping at `keys`.
pub(crate) fn add_entry(file: &str, text: &str, keys: &[&str], name: &str, value: Value) -> Result<String> {
    let mapping = serde_json::json!({name: value});
    insert_collection(file, text, keys, to_yaml(&mapping)?, mapping)
}

/// Merges `item`, a list or a mapping with one element, into the collection at `keys`. `lines` is `item` as YAML.
fn insert_collection(file: &str, text: &str, keys: &[&str], lines: String, item: Value) -> Result<String> {
    let (before, _) = tree::read(text).map_err(|error| error.in_file(file))?;
    let insert_in_block = |position| {
        let (lines, offset) = plan_insertion(text, keys, &lines, position);
        let (head, tail) = text.split_at_checked(offset.unwrap_or(text.len()))?;
        let lines = if head.is_empty() || head.ends_with('\n') { lines } else { format!("\n{lines}") };
        let lines = lines.replace('\n', crate::util::text::detect_line_ending(text));
        Some(([head, &lines, tail].concat(), position))
    };
    let in_flow = insert_in_flow(text, &before, keys, &item).map(|text| (text, InsertPosition::First));
    // The insertion is line-based and heuristic, so parse each candidate to verify it.
    let is_valid = |(text, position): &(String, InsertPosition)| {
        tree::read(text).ok().map(|(after, _)| after) == with_item(before.clone(), keys, &item, *position)
            && tree::read(text)
                .is_ok_and(|(_, duplicates)| duplicates.iter().all(|(path, _)| !is_path_prefix(path, keys)))
    };
    let added = [insert_in_block(InsertPosition::Last), insert_in_block(InsertPosition::First), in_flow]
        .into_iter()
        .flatten()
        .find(is_valid);
    added.map(|(text, _)| text).ok_or_else(|| {
        Error::config(format!("cannot add an item to `{}` in its current YAML layout", keys.join(".")))
            .in_file(file)
            .at_line(find_line(text, &to_path(keys)))
            .with_help("put each key once, on a line of its own, with a `-` line for each item")
    })
}

/// Where new items are inserted in a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InsertPosition {
    /// Before the existing items.
    First,
    /// After the existing items.
    Last,
}

/// Returns the lines that add `items` to the block list at `keys`, and the byte offset at which to insert them. An
/// offset of `None` means the end of `text`.
pub(crate) fn plan_insertion(
    text: &str,
    keys: &[&str],
    items: &str,
    position: InsertPosition,
) -> (String, Option<usize>) {
    let mut end = 0;
    let lines = text.split_inclusive('\n').map(|line| {
        end += line.len();
        let content = line.split('#').next().unwrap_or_default().trim_end();
        Line { indent: content.len() - content.trim_start().len(), content: content.trim_start(), end }
    });
    let mut section: Vec<_> = lines.filter(|line| !line.content.is_empty()).collect();
    let (mut indent, mut offset, mut missing) = (0, None, keys);
    while let Some((key, rest)) = missing.split_first() {
        let is_key = |line: &Line<'_>| line.indent == indent && line.content.strip_suffix(':') == Some(key);
        let mut from_key = section.into_iter().skip_while(|line| !is_key(line));
        let Some(key_line) = from_key.next() else { break };
        let is_inside =
            |line: &Line<'_>| line.indent > indent || (line.indent == indent && line.content.starts_with('-'));
        section = from_key.take_while(is_inside).collect();
        indent = section.first().map_or(indent + 2, |line| line.indent);
        offset =
            Some(section.last().filter(|_| position == InsertPosition::Last).map_or(key_line.end, |line| line.end));
        missing = rest;
    }
    let nested = missing.iter().rfold(items.to_owned(), |inner, key| format!("{key}:\n{}", indent_lines(&inner, 2)));
    (indent_lines(&nested, indent), offset)
}

/// A source line without its comment.
struct Line<'a> {
    indent: usize,
    content: &'a str,
    end: usize,
}

fn indent_lines(text: &str, width: usize) -> String {
    text.lines().map(|line| format!("{:width$}{line}\n", "")).collect()
}

/// Inserts `item`, as JSON, at the start of the innermost existing flow collection on the path `keys`.
fn insert_in_flow(text: &str, tree: &Value, keys: &[&str], item: &Value) -> Option<String> {
    let (mut node, mut depth) = (tree, 0);
    while let Some(inner) = keys.get(depth).and_then(|key| node.get(key)) {
        (node, depth) = (inner, depth + 1);
    }
    let (existing, missing) = keys.split_at_checked(depth)?;
    let (head, tail) = text.split_at_checked(find_offset(text, &to_path(existing))? + 1)?;
    let added = missing.iter().rfold(item.to_string(), |inner, key| format!("{{\"{key}\": {inner}}}"));
    let comma = if tail.trim_start().starts_with([']', '}']) { "" } else { ", " };
    Some([head, added.get(1..added.len() - 1)?, comma, tail].concat())
}

fn with_item(mut tree: Value, keys: &[&str], item: &Value, position: InsertPosition) -> Option<Value> {
    let mut node = &mut tree;
    for key in keys {
        if node.is_null() {
            *node = Value::Object(Default::default());
        }
        node = node.as_object_mut()?.entry(*key).or_insert(Value::Null);
    }
    match (node, item.clone()) {
        (node @ Value::Null, item) => *node = item,
        (Value::Array(list), Value::Array(items)) if position == InsertPosition::Last => list.extend(items),
        (Value::Array(list), Value::Array(items)) => _ = list.splice(..0, items),
        (Value::Object(mapping), Value::Object(entries)) => mapping.extend(entries),
        _ => return None,
    }
    Some(tree)
}

fn to_path(keys: &[&str]) -> Vec<PathSegment> {
    keys.iter().copied().map(PathSegment::from).collect()
}

fn is_path_prefix(path: &[PathSegment], keys: &[&str]) -> bool {
    to_path(keys).starts_with(path)
}
