//! Finds changes that weaken tests: removed, emptied or skipped tests, assertions that demand less, and runner
//! settings that accept more.
//!
//! The analysis is a function of the changed files. It tokenizes both versions, pairs their test functions across
//! files, and compares each pair. A finding is dropped when the change also removes the subject of the test.

mod assertion_changes;
mod assertions;
mod comparison;
mod conditions;
mod file_suffixes;
mod hunks;
mod language;
mod marker_changes;
mod module_declarations;
mod operands;
mod other_languages;
mod outline;
mod pairing;
mod reachability;
mod removed_behavior;
mod repository;
mod runner_commands;
mod runner_config;
mod runner_settings;
mod session;
mod skips;
mod strength;
mod subjects;
mod suite;
mod test_count;
mod tokenizer;
mod tokens;
mod tolerance;

use std::collections::{BTreeSet, HashMap, HashSet};

use language::{Syntax, find_language, is_excluded_path, is_test_path, split_file_name};
use outline::Outline;
pub(crate) use repository::check_weakened_tests;
pub(crate) use session::find_weakened_tests;
use subjects::Candidate;
use suite::Suite;
pub(crate) use test_count::{count_tests, is_test_file, may_contain_tests};

/// A file that is larger than this, before or after the change, is not compared.
pub const MAX_FILE_BYTES: usize = 2 << 20;

/// A file that was added, edited or deleted. A move is a deletion and an addition.
#[derive(Clone, Copy, Debug)]
pub struct FileChange<'a> {
    /// The path, relative to the project root.
    pub path: &'a str,
    /// The text before the change, or `None` for a new file.
    pub before: Option<&'a str>,
    /// The text after the change, or `None` for a deleted file.
    pub after: Option<&'a str>,
}

/// Returns those of the given identifiers that still occur in the project's source files.
pub type FindSymbols<'a> = &'a dyn Fn(&BTreeSet<&str>) -> HashSet<String>;

/// One way in which a change weakens the tests.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weakening {
    /// The file, relative to the project root.
    pub path: String,
    /// The line, counted from 1. For a removed test, it is the line in the old version.
    pub line: u32,
    /// What was weakened, and how.
    pub message: String,
    /// Identifies the finding in later comparisons. It is stable when lines move.
    pub identity: String,
}

impl Weakening {
    fn new(path: &str, line: u32, message: String, key: &str) -> Self {
        let identity = format!("{path}:{:016x}", xxhash_rust::xxh3::xxh3_64(key.as_bytes()));
        Self { path: path.into(), line, message, identity }
    }
}

/// Whether [`find_weakenings`] needs the text of the changed file at `path`. That includes source files, which show
/// whether the subject of a test was removed.
pub fn is_relevant_path(path: &str) -> bool {
    !is_excluded_path(path)
        && (find_language(path).is_some()
            || runner_config::is_runner_file(path)
            || other_languages::find_skip_markers(path).is_some())
}

/// Returns the weakenings in `changes`, ordered by file and line. It calls `find_symbols` at most once.
pub fn find_weakenings(changes: &[FileChange<'_>], find_symbols: FindSymbols<'_>) -> Vec<Weakening> {
    let (all_changes, changes) = (changes, select_changes(changes));
    let before = parse_test_files(changes.iter().filter_map(|change| Some((change.path, change.before?))));
    let after = parse_test_files(changes.iter().filter_map(|change| Some((change.path, change.after?))));
    let (before, after) = (Suite::new(&before), Suite::new(&after));
    let mut findings =
        subjects::filter_candidates(comparison::compare_suites(&before, &after), &changes, &after, find_symbols);
    findings.extend(module_declarations::find_undeclared_modules(before.outlines, after.outlines, all_changes));
    findings.extend(file_suffixes::find_replaced_suffixes(all_changes));
    findings.extend(other_languages::compare_files(&changes));
    findings.extend(runner_config::compare_runner_files(&changes));
    findings.sort_unstable();
    findings.dedup();
    findings
}

/// Drops the changes that cannot weaken a test, including files that only moved to where a runner still finds them.
fn select_changes<'a>(changes: &'a [FileChange<'a>]) -> Vec<&'a FileChange<'a>> {
    let is_comparable = |change: &&FileChange<'_>| {
        is_relevant_path(change.path)
            && change.before != change.after
            && [change.before, change.after].iter().flatten().all(|text| text.len() <= MAX_FILE_BYTES)
    };
    let get_move_key = |change: &FileChange<'a>| {
        let (stem, extension) = split_file_name(change.path);
        let is_collected = extension != "py" || language::is_python_test_module(stem);
        (change.before.xor(change.after), extension, is_test_path(change.path) && is_collected)
    };
    let mut selected: Vec<_> = changes.iter().filter(is_comparable).collect();
    let mut sides: HashMap<_, (bool, bool)> = HashMap::new();
    for change in &selected {
        let (is_deleted, is_added) = sides.entry(get_move_key(change)).or_default();
        *is_deleted |= change.after.is_none();
        *is_added |= change.before.is_none();
    }
    selected.retain(|change| sides.get(&get_move_key(change)) != Some(&(true, true)));
    selected
}

fn parse_test_files<'a>(files: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Outline<'a>> {
    let parse_file = |(path, source): (&'a str, &'a str)| {
        let language = find_language(path)?;
        let may_have_tests = is_test_path(path) || (language.syntax == Syntax::Rust && source.contains("test"));
        may_have_tests.then(|| Outline::parse(path, source, language))
    };
    files.filter_map(parse_file).collect()
}
