//! Parses YAML compatibly with PyYAML, and reports the line of each error.
//!
//! Only this module uses the YAML library.

mod insert;
mod lenient;
mod locate;
mod tree;

pub use insert::add_item;
pub(crate) use insert::{InsertPosition, add_entry, plan_insertion};
pub(crate) use lenient::deserialize_one_or_many;
pub use locate::{PathSegment, find_line, find_offset};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, ErrorKind, Result};

/// The maximum size of a YAML file, in bytes.
pub(crate) const SIZE_LIMIT: usize = 8 << 20;

/// The maximum number of warnings for one file.
const WARNING_LIMIT: usize = 20;

/// A deserialized document, with warnings about ignored keys.
#[derive(Debug)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// The document.
    pub value: T,
    /// Unknown and duplicate keys, each with its line.
    pub warnings: Vec<Error>,
}

/// Parses a document into a type.
///
/// A null is treated as an absent key, `yes` and `on` as true, and a scalar as a one-item list where a list is
/// expected. Unknown keys that start with `x-` cause no warning.
///
/// ```
/// use harness_core::internal::formats::yaml;
/// use harness_core::config::Config;
/// let parsed = yaml::parse::<Config>("startup-config.yaml", "gates:\n  block_untill_tier1: yes\n")?;
/// assert_eq!(parsed.warnings[0].line, Some(2));
/// # Ok::<(), harness_core::Error>(())
/// ```
pub fn parse<T: DeserializeOwned>(file: &str, text: &str) -> Result<Parsed<T>> {
    let (tree, duplicates) = tree::read(text).map_err(|error| error.in_file(file))?;
    let with_location = |(path, error): (Vec<PathSegment>, Error)| error.in_file(file).at_line(find_line(text, &path));
    let (value, unknown) = lenient::deserialize_tree(&tree).map_err(with_location)?;
    Ok(Parsed {
        value,
        warnings: duplicates.into_iter().chain(unknown).take(WARNING_LIMIT).map(with_location).collect(),
    })
}

/// Converts a tree that did not come from a file, as leniently as [`parse`].
pub(crate) fn from_tree<T: DeserializeOwned>(tree: &Value) -> Result<Parsed<T>> {
    let (value, unknown) = lenient::deserialize_tree(tree).map_err(|(_, error)| error)?;
    Ok(Parsed { value, warnings: unknown.into_iter().map(|(_, error)| error).collect() })
}

/// Like [`from_tree`], but an unknown key is an error. Use it for values that have several forms.
pub(crate) fn from_tree_strict<T: DeserializeOwned>(tree: &Value) -> Result<T> {
    let parsed = from_tree(tree)?;
    parsed.warnings.into_iter().next().map_or(Ok(parsed.value), Err)
}

/// Parses a boolean word such as `yes`, `off` or `1`, ignoring case.
pub(crate) fn parse_bool(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// Serializes `value` as YAML.
pub(crate) fn to_yaml(value: &impl Serialize) -> Result<String> {
    serde_yaml::to_string(value).map_err(|error| Error::new(ErrorKind::Internal, error.to_string()).with_source(error))
}

/// An error with the path of the node that caused it.
type LocatedError = (Vec<PathSegment>, Error);
