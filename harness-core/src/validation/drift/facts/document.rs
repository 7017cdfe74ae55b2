//! Looks a key up in a JSON, YAML or TOML file.

use serde_json::Value;

use crate::error::{Error, ErrorKind, Result};
use crate::formats::yaml::PathSegment;
use crate::formats::{json, yaml};

/// Each unquoted decimal in YAML requires parsing the file again.
const DECIMAL_LIMIT: usize = 100;

type Node<'a> = (Vec<PathSegment>, &'a Value);

/// Returns the scalar, the list items or the mapping keys at `key`.
pub(crate) fn extract_values(file: &str, text: &str, key: &str) -> Result<Vec<String>> {
    let extension = file.rsplit('.').next().unwrap_or("").to_ascii_lowercase();
    let is_yaml = matches!(extension.as_str(), "yaml" | "yml");
    let tree: Value = match extension.as_str() {
        _ if is_yaml => yaml::parse(file, text)?.value,
        "json" => json::parse(text.as_bytes())?,
        "toml" => json::from_toml(text)?,
        _ => return Err(Error::config("`key` reads .json, .yaml, .yml and .toml files").with_help("use `pattern`")),
    };
    let mut values = Vec::new();
    let mut decimal_count = 0;
    for node in select_nodes(&tree, key) {
        if let Value::Object(mapping) = node.1 {
            values.extend(mapping.keys().cloned());
            continue;
        }
        for (path, value) in if node.1.is_array() { select_children(&node, "*") } else { vec![node] } {
            match value {
                Value::Null => {}
                Value::String(value) => values.push(value.clone()),
                Value::Number(number) if is_yaml && number.is_f64() => {
                    decimal_count += 1;
                    if decimal_count > DECIMAL_LIMIT {
                        let message = format!("`{key}` contains more than {DECIMAL_LIMIT} unquoted decimals");
                        return Err(Error::new(ErrorKind::Limit, message).with_help("quote them"));
                    }
                    values
                        .push(find_number_literal(text, &path, value).map_or_else(|| value.to_string(), String::from));
                }
                Value::Number(_) | Value::Bool(_) => values.push(value.to_string()),
                Value::Array(_) | Value::Object(_) => {
                    let error = Error::config(format!("the items of `{key}` are not plain values"));
                    return Err(error.with_help(format!("name a part of each, as in `{key}.*.name`")));
                }
            }
        }
    }
    Ok(values)
}

/// The nodes at a dotted key, or at a JSON pointer when it starts with `/`.
fn select_nodes<'a>(tree: &'a Value, key: &str) -> Vec<Node<'a>> {
    let segments: Vec<String> = match key.strip_prefix('/') {
        Some(pointer) => pointer.split('/').map(|segment| segment.replace("~1", "/").replace("~0", "~")).collect(),
        None => key.split('.').map(String::from).collect(),
    };
    let descend =
        |nodes: Vec<Node<'a>>, segment: &String| nodes.iter().flat_map(|node| select_children(node, segment)).collect();
    segments.iter().fold(vec![(Vec::new(), tree)], descend)
}

fn select_children<'a>((path, value): &Node<'a>, segment: &str) -> Vec<Node<'a>> {
    let child = |segment: PathSegment, value: &'a Value| ([path.as_slice(), &[segment]].concat(), value);
    match *value {
        Value::Object(mapping) => {
            let selected = mapping.iter().filter(|(key, _)| segment == "*" || segment == *key);
            selected.map(|(key, value)| child(key.as_str().into(), value)).collect()
        }
        Value::Array(list) => {
            let selected = list.iter().enumerate().filter(|(index, _)| segment == "*" || segment.parse() == Ok(*index));
            selected.map(|(index, value)| child(index.into(), value)).collect()
        }
        _ => Vec::new(),
    }
}

/// Returns the source text of `number`, because YAML parses the version `3.10` as 3.1.
fn find_number_literal<'t>(text: &'t str, path: &[PathSegment], number: &Value) -> Option<&'t str> {
    let literal = text.get(yaml::find_offset(text, path)?..)?.split([' ', '\t', '\r', '\n', ',', ']', '}']).next()?;
    (literal.parse().ok() == number.as_f64()).then_some(literal)
}
