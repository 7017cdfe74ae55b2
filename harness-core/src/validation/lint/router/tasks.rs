//! Looks up package scripts and make targets. In a monorepo, a definition in any package is accepted.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::effects::is_word_in;
use crate::error::{Optional, Result};
use crate::formats::json;
use crate::util::path;
use crate::validation::lint::tree::LintTree;

/// The files that show that a tree is a software project, which can define the tasks that its router names.
#[rustfmt::skip]
const BUILD_FILES: &[&str] = &[
    "package.json", "Makefile", "makefile", "GNUmakefile", "justfile", "Taskfile.yml", "Cargo.toml", "go.mod",
    "pyproject.toml", "setup.py", "requirements.txt", "pom.xml", "build.gradle", "build.gradle.kts", "Gemfile",
    "composer.json", "deno.json", "mix.exs", "Package.swift", "pubspec.yaml",
];

/// Whether `tree` has a build file. Without one, its router is a template or describes a project yet to be created.
pub(super) fn has_build_file(tree: &LintTree<'_>) -> bool {
    BUILD_FILES.iter().any(|name| tree.path_exists(name) || tree.find_by_name(name).next().is_some())
}

pub(super) struct TaskIndex<'a> {
    tree: &'a LintTree<'a>,
    /// The names defined in the root, then those defined anywhere in the tree. Each set is loaded lazily.
    scripts: [Option<BTreeSet<String>>; 2],
    targets: [Option<BTreeSet<String>>; 2],
}

impl<'a> TaskIndex<'a> {
    pub(crate) fn new(tree: &'a LintTree<'a>) -> Self {
        Self { tree, scripts: [None, None], targets: [None, None] }
    }

    /// Returns a message for each script or target that the shell command `line` uses but the tree does not define.
    pub(crate) fn find_missing_tasks(&mut self, line: &str) -> Vec<String> {
        let tree = self.tree;
        let mut missing = Vec::new();
        let line = line.trim_start_matches("$ ").split('#').next().unwrap_or("");
        for command in line.split(['&', ';', '|']) {
            let words: Vec<&str> = command.split_whitespace().skip_while(|word| word.contains('=')).collect();
            if let Some(script) = parse_script_name(&words).filter(|name| is_task_name(name)) {
                if !is_task_defined(tree, &mut self.scripts, &["package.json"], read_package_scripts, script) {
                    missing.push(match read_package_json(tree, "package.json").optional() {
                        Ok(_) => format!("no `package.json` has the script `{script}`"),
                        Err(error) => format!("the script `{script}` cannot be looked up ({error})"),
                    });
                }
            } else if let ["make", arguments @ ..] = words.as_slice() {
                for target in parse_make_targets(arguments) {
                    if !is_task_defined(
                        tree,
                        &mut self.targets,
                        &["Makefile", "makefile", "GNUmakefile"],
                        read_makefile_targets,
                        target,
                    ) {
                        missing.push(format!("no makefile has the target `{target}`"));
                    }
                }
            }
        }
        missing
    }
}

fn is_task_name(word: &str) -> bool {
    word.starts_with(char::is_alphanumeric) && word.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
}

fn parse_script_name<'w>(words: &[&'w str]) -> Option<&'w str> {
    match words {
        _ if words.contains(&"--if-present") => None,
        ["npm" | "pnpm", "run" | "run-script", name, ..] | ["npm" | "pnpm", name @ "test", ..] => Some(name),
        // These forms also run installed programs, whose names contain no colon.
        ["yarn" | "bun", "run", name, ..] | ["pnpm" | "yarn" | "bun", name, ..] => {
            Some(*name).filter(|name| name.contains(':'))
        }
        _ => None,
    }
}

fn parse_make_targets<'w>(arguments: &[&'w str]) -> Vec<&'w str> {
    let is_prose = arguments.first().is_some_and(|word| {
        is_word_in(word, &["sure", "it", "a", "an", "the", "this", "that", "them", "any", "changes"])
    });
    let has_own_file = arguments.iter().any(|word| word.starts_with("-f") || word.starts_with("--file"));
    if is_prose || has_own_file {
        return Vec::new();
    }
    let mut words = arguments.iter().copied();
    let mut targets = Vec::new();
    while let Some(word) = words.next() {
        match word {
            "-C" => drop(words.next()),
            _ if word.starts_with('-')
                || word.parse::<u32>().is_ok()
                || (word.contains('=') && !word.contains(['"', '\''])) => {}
            _ if is_task_name(word) => targets.push(word),
            _ => break,
        }
    }
    targets
}

/// Whether one of `files` defines `name`. A `%` in a definition is a wildcard.
fn is_task_defined(
    tree: &LintTree<'_>,
    [at_root, anywhere]: &mut [Option<BTreeSet<String>>; 2],
    files: &[&str],
    read: fn(&LintTree<'_>, &str) -> Vec<String>,
    name: &str,
) -> bool {
    let matches_pattern = |pattern: &String| {
        pattern.split_once('%').is_some_and(|(prefix, suffix)| name.starts_with(prefix) && name.ends_with(suffix))
    };
    let contains_name = |names: &BTreeSet<String>| names.contains(name) || names.iter().any(matches_pattern);
    contains_name(at_root.get_or_insert_with(|| files.iter().flat_map(|file| read(tree, file)).collect()))
        || contains_name(anywhere.get_or_insert_with(|| {
            files.iter().flat_map(|file| tree.find_by_name(file)).flat_map(|file| read(tree, file)).collect()
        }))
}

fn read_package_json(tree: &LintTree<'_>, file: &str) -> Result<Value> {
    json::parse(&tree.project.read(file)?).map_err(|error| error.in_file(file))
}

fn read_package_scripts(tree: &LintTree<'_>, file: &str) -> Vec<String> {
    let package = read_package_json(tree, file).ok();
    let scripts = package.as_ref().and_then(|package| package.get("scripts")?.as_object());
    scripts.into_iter().flat_map(|scripts| scripts.keys().cloned()).collect()
}

/// Returns the targets of `makefile` and its includes. An unreadable include adds the wildcard `%`, since only make
/// could resolve it.
fn read_makefile_targets(tree: &LintTree<'_>, makefile: &str) -> Vec<String> {
    let directory = path::parent(makefile).unwrap_or("");
    let (mut targets, mut seen, mut queue) = (Vec::new(), BTreeSet::new(), vec![makefile.to_owned()]);
    while let Some(file) = queue.pop() {
        let Ok(text) = tree.project.read_text(&file) else {
            targets.extend((file != makefile && !file.ends_with(".d") && !file.contains(".env")).then(|| "%".into()));
            continue;
        };
        let text = text.replace("\\\r\n", " ").replace("\\\n", " ");
        for line in text.lines().filter(|line| !line.starts_with(['\t', '#'])) {
            if let Some(included) = line.trim_start_matches([' ', '-', 's']).strip_prefix("include ") {
                let files = included.split_whitespace().map(|name| path::join(directory, name));
                queue.extend(files.filter(|file| seen.insert(file.clone())));
            } else if let Some((names, _)) = line
                .split_once(':')
                .filter(|(names, rest)| !names.contains('=') && !rest.trim_start_matches(':').starts_with('='))
            {
                targets.extend(names.split_whitespace().map(replace_variable_with_wildcard));
            }
        }
        // A target that is only a variable may expand to any word in an assignment or a `.PHONY` line.
        if text.lines().any(|line| line.starts_with('$')) {
            let definitions = text.lines().filter(|line| line.contains('=') || line.starts_with(".PHONY"));
            targets.extend(
                definitions
                    .flat_map(|line| line.split([' ', '\t', '=', ',', ')']))
                    .filter(|word| is_task_name(word))
                    .map(String::from),
            );
        }
    }
    targets
}

/// Converts `test-$(1)` to `test-%`.
fn replace_variable_with_wildcard(target: &str) -> String {
    target
        .split_once('$')
        .filter(|(prefix, _)| !prefix.is_empty())
        .map_or_else(|| target.into(), |(prefix, _)| format!("{prefix}%"))
}
