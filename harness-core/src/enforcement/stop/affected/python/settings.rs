//! The pytest settings that determine which files it collects. A file that is named on the command line bypasses
//! them, so the selection must apply them itself.

use serde_json::Value;

use crate::formats::json;
use crate::host::project::Project;
use crate::util::glob::{self, Glob};
use crate::util::path;

const DEFAULT_FILE_PATTERNS: [&str; 2] = ["test_*.py", "*_test.py"];
const DEFAULT_SKIPPED_DIRECTORIES: [&str; 6] = ["*.egg", ".*", "build", "dist", "node_modules", "venv"];

pub(super) struct PytestSettings {
    file_patterns: Vec<Glob>,
    /// The patterns of the text files that pytest runs as doctests.
    doctest_patterns: Vec<Glob>,
    test_paths: Vec<Glob>,
    ignored_paths: Vec<Glob>,
    collects_doctests: bool,
    pub ignores_import_errors: bool,
    pub measures_coverage: bool,
}

impl PytestSettings {
    /// Reads the project's settings, and applies the options in `command_words`.
    pub(crate) fn load(project: Project<'_>, command_words: &[String]) -> Self {
        let read_toml = |file, pointer| json::from_toml(&project.read_text(file).ok()?).ok()?.pointer(pointer).cloned();
        let read_ini = |file, header| parse_ini_section(&project.read_text(file).ok()?, header);
        let section = read_toml("pytest.toml", "/pytest")
            .or_else(|| read_ini("pytest.ini", "[pytest]"))
            .or_else(|| read_toml("pyproject.toml", "/tool/pytest/ini_options"))
            .or_else(|| read_toml("pyproject.toml", "/tool/pytest"))
            .or_else(|| read_ini("tox.ini", "[pytest]"))
            .or_else(|| read_ini("setup.cfg", "[tool:pytest]"))
            .unwrap_or_default();
        let overrides = list_option_values(command_words, &["-o", "--override-ini"]);
        let list_words = |key: &str, default: &[&str]| -> Vec<String> {
            let overridden = overrides.iter().rev().find_map(|entry| entry.strip_prefix(key)?.strip_prefix('='));
            match overridden.map(Value::from).as_ref().or(section.get(key)) {
                Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).map(String::from).collect(),
                Some(Value::String(text)) => shlex::split(text).unwrap_or_default(),
                _ => default.iter().copied().map(String::from).collect(),
            }
        };
        let to_globs =
            |patterns: Vec<String>| patterns.into_iter().filter_map(|pattern| Glob::new(pattern).ok()).collect();
        let anchor_path = |name: &str| match path::normalize(name) {
            name if name.is_empty() => "**".into(),
            name => format!("./{name}"),
        };
        let options = [list_words("addopts", &[]).as_slice(), command_words].concat();
        let has_option = |name: &str| options.iter().any(|option| option.split('=').next() == Some(name));
        let mut ignored_paths = list_words("norecursedirs", &DEFAULT_SKIPPED_DIRECTORIES);
        ignored_paths.extend(list_option_values(&options, &["--ignore"]).into_iter().map(anchor_path));
        ignored_paths.extend(list_option_values(&options, &["--ignore-glob"]).into_iter().map(to_recursive_pattern));
        // With `--pyargs`, an entry can name a package, which may be in any directory.
        let to_test_pattern =
            |name: &String| match has_option("--pyargs") && !project.is_directory(name) && !project.is_file(name) {
                true => format!("**/{}", name.replace('.', "/")),
                false => anchor_path(name),
            };
        let mut doctest_patterns = list_option_values(&options, &["--doctest-glob"]);
        doctest_patterns.extend(doctest_patterns.is_empty().then_some("test*.txt"));
        Self {
            file_patterns: to_globs(
                list_words("python_files", &DEFAULT_FILE_PATTERNS)
                    .iter()
                    .map(|pattern| if pattern.contains('/') { format!("**/{pattern}") } else { pattern.clone() })
                    .collect(),
            ),
            doctest_patterns: to_globs(doctest_patterns.into_iter().map(String::from).collect()),
            test_paths: to_globs(list_words("testpaths", &["."]).iter().map(to_test_pattern).collect()),
            ignored_paths: to_globs(ignored_paths),
            collects_doctests: has_option("--doctest-modules"),
            ignores_import_errors: has_option("--doctest-ignore-import-errors"),
            measures_coverage: has_option("--cov"),
        }
    }

    /// Whether pytest runs `file` as a text file of doctests.
    pub(crate) fn is_doctest_file(&self, file: &str) -> bool {
        glob::any_matches(&self.doctest_patterns, path::file_name(file))
    }

    /// Whether `file` has the name of a test file.
    pub(crate) fn is_test_file(&self, file: &str) -> bool {
        glob::any_matches(&self.file_patterns, file) && path::file_name(file) != "conftest.py"
    }

    /// Whether pytest collects `file` when it runs without arguments.
    pub(crate) fn is_collected(&self, file: &str) -> bool {
        let may_have_doctests = self.collects_doctests && !["setup.py", "__main__.py"].contains(&path::file_name(file));
        (may_have_doctests || self.is_test_file(file) || self.is_doctest_file(file))
            && glob::any_matches(&self.test_paths, file)
            && !glob::any_matches(&self.ignored_paths, file)
    }
}

/// Returns the value of each option in `words` that has one of `names`.
fn list_option_values<'w>(words: &'w [String], names: &[&str]) -> Vec<&'w str> {
    let get_value = |(index, word): (usize, &'w String)| match word.split_once('=') {
        Some((name, value)) => names.contains(&name).then_some(value),
        None => words.get(index + 1).filter(|_| names.contains(&word.as_str())).map(String::as_str),
    };
    words.iter().enumerate().filter_map(get_value).collect()
}

/// Converts an `fnmatch` pattern, whose leading `*` also matches directories, to a glob.
pub(super) fn to_recursive_pattern(pattern: &str) -> String {
    let pattern = pattern.strip_prefix("*/").unwrap_or(pattern);
    format!("**/{}", pattern.strip_suffix("/*").unwrap_or(pattern))
}

/// Returns the keys of the section that starts with `header`, as an object of strings.
fn parse_ini_section(text: &str, header: &str) -> Option<Value> {
    let mut lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
    lines.find(|line| line.trim() == header)?;
    let mut entries = Vec::<(String, String)>::new();
    for line in lines.take_while(|line| !line.starts_with('[')) {
        if line.starts_with([' ', '\t'])
            && let Some((_, value)) = entries.last_mut()
        {
            value.extend([" ", line]);
        } else if let Some((key, value)) = line.split_once(['=', ':']) {
            entries.push((key.trim().into(), value.into()));
        }
    }
    Some(entries.into_iter().collect())
}
