//! Finds what a plural noun may count: a directory's entries, files with a common suffix, or an enum's members.

use std::collections::{BTreeMap, BTreeSet};

use super::enums::{self, EnumDeclaration};
use super::{build_file_fact, escape_pattern};
use crate::config::drift::Fact;
use crate::enforcement::stop::weakened::is_test_file;
use crate::error::Result;
use crate::util::glob::Glob;
use crate::util::path;
use crate::validation::drift::facts::{self, file_stem};
use crate::validation::drift::files::{FOREIGN_DIRECTORIES, ProjectFiles};

/// Each collection costs a pass over the file list.
const MAX_LOCATIONS_PER_NOUN: usize = 30;
const MIN_ITEM_COUNT: usize = 3;
/// The lowercase stems of files that support a directory's items without being one.
const SUPPORT_STEMS: &str = "__init__ __main__ base common index lib main mod package-info readme template types utils";

/// A set of items in the repository, and the fact that derives it.
pub(super) struct Collection {
    pub fact: Fact,
    pub names: Vec<String>,
    /// The directory that contains the items.
    pub directory: String,
    /// The text with which a document would refer to the collection.
    pub mention: String,
}

pub(super) struct CollectionIndex<'a> {
    files: &'a ProjectFiles<'a>,
    /// For each directory, the paths of all files below it, relative to it.
    directories: BTreeMap<&'a str, Vec<&'a str>>,
    /// For each lowercase last word of a file stem, the directories and suffixes with it, such as `Adapter.java`.
    suffixes: BTreeMap<String, BTreeMap<(&'a str, &'a str), usize>>,
    enums: Vec<EnumDeclaration>,
}

impl<'a> CollectionIndex<'a> {
    pub(super) fn new(files: &'a ProjectFiles<'a>) -> Result<Self> {
        let mut index =
            Self { files, directories: BTreeMap::new(), suffixes: BTreeMap::new(), enums: enums::find_enums(files)? };
        let is_usable = |file: &&String| {
            !file.contains(['*', '?', '[', '{', '\\'])
                && !file.split('/').any(|name| FOREIGN_DIRECTORIES.contains(&name))
        };
        for file in files.list_all_files()?.iter().filter(is_usable) {
            for (offset, _) in file.match_indices('/') {
                let Some((directory, relative)) = file.get(..offset).zip(file.get(offset + 1..)) else { continue };
                index.directories.entry(directory).or_default().push(relative);
            }
            let Some((directory, name)) = file.rsplit_once('/') else { continue };
            let (stem, word) = (file_stem(name), get_last_word(file_stem(name)));
            let item_name = stem.strip_suffix(word).unwrap_or_default().trim_end_matches(['-', '_', '.', ' ']);
            if let Some(suffix) = name.strip_prefix(item_name).filter(|_| !item_name.is_empty()) {
                *index.suffixes.entry(word.to_lowercase()).or_default().entry((directory, suffix)).or_default() += 1;
            }
        }
        Ok(index)
    }

    /// Returns the collections that are named after the lowercase `plural`, the simplest first.
    pub(super) fn find_collections(&self, plural: &str) -> Vec<Collection> {
        let forms = list_noun_forms(plural);
        let is_named = |name: &str| forms.iter().any(|form| form.eq_ignore_ascii_case(get_last_word(name)));
        // A package such as `billing_agent` is one agent, and `.agents` is a tool's directory.
        let is_container = |name: &str| {
            !name.starts_with('.') && is_named(name) && (name.ends_with('s') || get_last_word(name) == name)
        };
        let mut directories: Vec<_> =
            self.directories.iter().filter(|(directory, _)| is_container(path::file_name(directory))).collect();
        directories.sort_by_key(|(directory, _)| directory.matches('/').count());
        let mut sources = Vec::new();
        for (directory, entries) in directories.into_iter().take(MAX_LOCATIONS_PER_NOUN) {
            let mention = format!("{}/", path::file_name(directory));
            sources.extend(
                list_directory_facts(directory, entries).into_iter().map(|fact| (fact, *directory, mention.clone())),
            );
        }
        let suffixes = forms.iter().skip(1).filter_map(|form| self.suffixes.get(form)).flatten();
        for ((directory, suffix), _) in
            suffixes.filter(|(_, count)| **count >= MIN_ITEM_COUNT).take(MAX_LOCATIONS_PER_NOUN)
        {
            let fact = build_file_fact(&format!("{directory}/*{suffix}"))
                .map(|fact| Fact { name: Some(format!("([^/]+){}$", escape_pattern(suffix))), ..fact });
            sources.extend(fact.map(|fact| (fact, *directory, format!("{directory}/"))));
        }
        for declaration in
            self.enums.iter().filter(|declaration| is_named(&declaration.name)).take(MAX_LOCATIONS_PER_NOUN)
        {
            let directory = path::parent(&declaration.file).unwrap_or_default();
            sources.extend(declaration.to_fact().map(|fact| (fact, directory, declaration.name.clone())));
        }
        let derive_collection = |(fact, directory, mention): (Fact, &str, String)| {
            let items = facts::derive_fact(self.files, plural, &fact).ok()?.items;
            Some(Collection { fact, names: items.into_keys().collect(), directory: directory.into(), mention })
        };
        sources.into_iter().filter_map(derive_collection).collect()
    }
}

/// Returns `plural` and its possible singulars. A subagent is an agent.
fn list_noun_forms(plural: &str) -> Vec<String> {
    let plural = plural.rsplit('-').next().unwrap_or(plural).replace("subagent", "agent");
    let endings = [("s", "s"), ("s", ""), ("ies", "y"), ("es", "")];
    endings
        .iter()
        .filter_map(|(ending, replacement)| Some([plural.strip_suffix(ending)?, replacement].concat()))
        .collect()
}

/// Returns the last word of a name in snake case, kebab case or camel case.
fn get_last_word(name: &str) -> &str {
    let word = name.rsplit(['-', '_', '.', ' ']).next().unwrap_or(name);
    let start = word.rfind(char::is_uppercase).filter(|_| word.ends_with(char::is_lowercase));
    start.and_then(|start| word.get(start..)).unwrap_or(word)
}

/// Returns each way to count `entries`, the files below `directory`.
fn list_directory_facts(directory: &str, entries: &[&str]) -> Vec<Fact> {
    let mut facts = Vec::new();
    let subdirectory_name = Some(format!("^{}/([^/]+)/", escape_pattern(directory)));
    let nested: Vec<_> = entries.iter().filter_map(|entry| entry.split_once('/')).collect();
    let subdirectory_count = nested.iter().map(|(name, _)| name).collect::<BTreeSet<_>>().len();
    if subdirectory_count >= MIN_ITEM_COUNT {
        // A file that most subdirectories have, such as `SKILL.md` or `Cargo.toml`, marks the items.
        let marker = find_most_frequent(nested.iter().map(|(_, file)| *file).filter(|file| !file.contains('/')));
        let marker = marker.filter(|(_, count)| 2 * count > subdirectory_count).map(|(file, _)| file);
        for tail in marker.into_iter().chain(["**"]) {
            facts.extend(
                build_file_fact(&format!("{directory}/*/{tail}"))
                    .map(|fact| Fact { name: subdirectory_name.clone(), ..fact }),
            );
        }
    }
    let direct: Vec<_> = entries.iter().copied().filter(|entry| !entry.contains('/')).collect();
    facts.extend(build_extension_fact(&format!("{directory}/"), &direct));
    if !nested.is_empty() {
        if entries.iter().any(|entry| entry.ends_with("/SKILL.md")) {
            facts.extend(build_file_fact(&format!("{directory}/**/SKILL.md")));
        }
        facts.extend(build_extension_fact(&format!("{directory}/**/"), entries));
    }
    facts
}

/// Returns the fact over the `entries` with the most frequent extension, less tests and supporting files.
fn build_extension_fact(prefix: &str, entries: &[&str]) -> Option<Fact> {
    let names = || entries.iter().map(|entry| path::file_name(entry));
    let extension = find_most_frequent(names().filter_map(|name| Some(name.rsplit_once('.')?.1)));
    let (extension, _) = extension.filter(|(_, count)| *count >= MIN_ITEM_COUNT)?;
    let fact = build_file_fact(&format!("{prefix}*.{extension}"))?;
    let to_exclusion = |name: &str| {
        let stem = name.strip_suffix(extension)?.strip_suffix('.')?;
        let test_suffix =
            ["_test", ".test", ".spec"].into_iter().find(|suffix| stem.ends_with(suffix) && !is_test_file(prefix));
        let is_support =
            SUPPORT_STEMS.split(' ').any(|known| known.eq_ignore_ascii_case(stem)) || stem.starts_with('_');
        test_suffix.map(|suffix| format!("*{suffix}.{extension}")).or_else(|| is_support.then(|| name.to_owned()))
    };
    let exclusions: BTreeSet<_> = names().filter_map(to_exclusion).collect();
    let exclude: Vec<_> = exclusions.into_iter().filter_map(|pattern| Glob::new(pattern).ok()).collect();
    Some(Fact { exclude, ..fact })
}

fn find_most_frequent<'t>(values: impl Iterator<Item = &'t str>) -> Option<(&'t str, usize)> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    // On a tie, a README loses to a file that defines the item.
    counts.into_iter().max_by_key(|(value, count)| (*count, !value.starts_with("README")))
}
