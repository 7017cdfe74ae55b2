//! Derives facts from file names, file contents and commands.

mod document;
mod extract;
mod fields;

use std::collections::{BTreeMap, BTreeSet};

use self::extract::Extractor;
use self::fields::FieldExtractor;
use super::files::ProjectFiles;
use super::pattern::Pattern;
use crate::config::drift::Fact;
use crate::config::{self};
use crate::error::{Error, ErrorKind, Result};
use crate::util::{path, text};

const DEFAULT_TIMEOUT_SECONDS: u64 = 60;

/// A fact's items in byte order, each with its own set. The sets are empty unless the fact has `each`.
pub type FactItems = BTreeMap<String, BTreeSet<String>>;

/// The additional fields of a fact's items: by item, and then by field name.
pub type ItemFields = BTreeMap<String, BTreeMap<String, String>>;

/// A fact as it is in the project now.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct DerivedFact {
    pub items: FactItems,
    /// Empty unless the fact has `fields`.
    pub fields: ItemFields,
    pub set_name: Option<String>,
}

impl DerivedFact {
    pub(crate) fn has_sets(&self) -> bool {
        self.items.values().any(|set| !set.is_empty())
    }

    pub(crate) fn get_set_name(&self) -> &str {
        self.set_name.as_deref().unwrap_or("names")
    }
}

/// Facts by name.
pub(crate) type Facts = BTreeMap<String, DerivedFact>;

/// Derives the items of `fact`. An empty result is an error.
pub(crate) fn derive_fact(files: &ProjectFiles<'_>, name: &str, fact: &Fact) -> Result<DerivedFact> {
    let with_location = |error: Error| {
        let error = Error { message: format!("fact `{name}`: {}", error.message), ..error };
        with_config_location(files, error, &["drift".into(), "facts".into(), name.into()])
    };
    let (items, fields) = collect_items(files, fact).map_err(with_location)?;
    if items.is_empty() {
        return Err(with_location(no_items_error()));
    }
    let rename = |item: String| fact.rename.as_ref().map(|template| template.replace("{}", &item)).unwrap_or(item);
    Ok(DerivedFact {
        items: items.into_iter().map(|(item, set)| (rename(item), set)).collect(),
        fields: fields.into_iter().map(|(item, values)| (rename(item), values)).collect(),
        set_name: fact.set_name.clone(),
    })
}

/// Sets the location of `error` to the config key at `entry`, unless it already has a file.
pub(crate) fn with_config_location(
    files: &ProjectFiles<'_>,
    error: Error,
    entry: &[crate::formats::yaml::PathSegment],
) -> Error {
    if error.file.is_some() {
        return error;
    }
    let file = config::location::get_config_name(files.project);
    let line = files.project.read_text(&file).ok().and_then(|text| crate::formats::yaml::find_line(&text, entry));
    error.in_file(file).at_line(line)
}

fn no_items_error() -> Error {
    Error::new(ErrorKind::NotFound, "nothing was found").with_help("update the fact to match the code, or remove it")
}

fn collect_items(files: &ProjectFiles<'_>, fact: &Fact) -> Result<(FactItems, ItemFields)> {
    let extractor = fact.extraction_settings().as_ref().map(Extractor::new).transpose()?;
    let mut names = BTreeSet::new();
    if let Some(command) = &fact.command {
        let output = files.project.shell(command, fact.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS));
        if !output.is_success() {
            let command = crate::util::redact::redact_secrets(command);
            return Err(Error::new(ErrorKind::Command, format!("`{command}` failed: {}", output.exit_summary())));
        }
        let stdout = &output.stdout;
        names = match extractor {
            Some(extractor) => extractor.extract_from_text(stdout)?,
            None => stdout.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect(),
        };
    } else if let Some(extractor) = extractor {
        for file in files.select_files(&fact.files, &fact.exclude)? {
            names.extend(extract_names(files, &file, &extractor)?);
        }
    } else {
        return collect_file_items(files, fact);
    }
    Ok((names.into_iter().map(|name| (name, BTreeSet::new())).collect(), ItemFields::new()))
}

fn collect_file_items(files: &ProjectFiles<'_>, fact: &Fact) -> Result<(FactItems, ItemFields)> {
    let paths = files.select_files(&fact.files, &fact.exclude)?;
    let name_pattern = fact.name.as_deref().map(Pattern::case_sensitive).transpose()?;
    let each = fact.each.as_ref().map(Extractor::new).transpose()?;
    // If two files have the same stem, name all items by path so that they stay distinct.
    let stems_differ = paths.iter().map(|file| file_stem(file)).collect::<BTreeSet<_>>().len() == paths.len();
    let mut items = FactItems::new();
    let mut files_by_item = BTreeMap::<&str, Vec<&str>>::new();
    for file in &paths {
        let name = match &name_pattern {
            Some(name_pattern) => name_pattern.find_group_texts(file)?.first().copied(),
            None => Some(if stems_differ { file_stem(file) } else { file }),
        };
        let Some(name) = name else { continue };
        files_by_item.entry(name).or_default().push(file);
        let set = items.entry(name.to_owned()).or_default();
        if let Some(each) = &each {
            let members = extract_names(files, file, each)?;
            if members.is_empty() {
                return Err(no_items_error().in_file(file));
            }
            set.extend(members);
        }
    }
    let extractors = FieldExtractor::compile_all(&fact.fields)?;
    let mut fields = ItemFields::new();
    for (name, item_files) in files_by_item.iter().filter(|_| !extractors.is_empty()) {
        let values = extractors.iter().map(|extractor| extractor.extract_field(files.project, item_files));
        fields.insert((*name).to_owned(), values.collect::<Result<_>>()?);
    }
    Ok((items, fields))
}

fn extract_names(files: &ProjectFiles<'_>, file: &str, extractor: &Extractor) -> Result<BTreeSet<String>> {
    extractor
        .extract_from_file(file, &text::replace_bare_cr(&files.project.read_text(file)?))
        .map_err(|error| error.in_file(file))
}

pub(super) fn file_stem(file: &str) -> &str {
    let name = path::file_name(file);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}
