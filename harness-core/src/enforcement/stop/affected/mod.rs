//! Maps changed files to the arguments with which a test runner runs only the tests that depend on them.

mod cargo;
mod go;
mod gradle;
mod graph;
pub(crate) mod maven;
pub(crate) mod node;
mod python;

use crate::host::project::Project;
use crate::host::{Exit, Output, Program};
use crate::util::{path, text};

/// The timeout of a command that lists a project's packages.
const QUERY_TIMEOUT_SECONDS: u64 = 60;
const PYTEST_EXIT_NO_TESTS: i32 = 5;

/// A program for which `{affected}` can be expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    /// `cargo test` or `cargo nextest run`.
    Cargo,
    /// `go test`.
    Go,
    /// Gradle.
    Gradle,
    /// Maven.
    Maven,
    /// pnpm, in a workspace.
    Pnpm,
    /// Turborepo.
    Turbo,
    /// Nx.
    Nx,
    /// Vitest.
    Vitest,
    /// Jest.
    Jest,
    /// pytest.
    Pytest,
}

impl Runner {
    /// Every runner.
    pub const ALL: [Self; 10] = [
        Self::Cargo,
        Self::Go,
        Self::Gradle,
        Self::Maven,
        Self::Pnpm,
        Self::Turbo,
        Self::Nx,
        Self::Vitest,
        Self::Jest,
        Self::Pytest,
    ];

    /// Returns its name in `{affected:NAME}`.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::Cargo => "cargo",
            Self::Go => "go",
            Self::Gradle => "gradle",
            Self::Maven => "maven",
            Self::Pnpm => "pnpm",
            Self::Turbo => "turbo",
            Self::Nx => "nx",
            Self::Vitest => "vitest",
            Self::Jest => "jest",
            Self::Pytest => "pytest",
        }
    }

    /// Finds a runner by its name or by the name of its executable, ignoring case.
    pub fn from_name(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "gradlew" => Some(Self::Gradle),
            "mvn" | "mvnw" => Some(Self::Maven),
            name => Self::ALL.into_iter().find(|runner| runner.get_name() == name),
        }
    }

    /// Infers the runner from `prefix`, the part of a command before `{affected}`. If it names none, as with a wrapper
    /// script, the manifests in the project root decide.
    pub fn infer(project: Project<'_>, prefix: &str) -> Option<Self> {
        let words: Vec<_> = prefix.rsplit([';', '&', '|', '(', '\n']).next()?.split_whitespace().collect();
        let named = words.iter().enumerate().find_map(|(index, word)| {
            let runner = Self::from_name(path::file_name(word))?;
            // After a script name or `exec`, pnpm passes the arguments on to another program.
            let takes_filters = || words.iter().skip(index + 1).all(|word| word.starts_with('-') || *word == "run");
            (runner != Self::Pnpm || takes_filters()).then_some(runner)
        });
        let manifests = [
            ("Cargo.toml", Self::Cargo),
            ("go.mod", Self::Go),
            ("gradlew", Self::Gradle),
            ("pom.xml", Self::Maven),
            ("pyproject.toml", Self::Pytest),
            ("pytest.ini", Self::Pytest),
            ("setup.py", Self::Pytest),
        ];
        let runs_package_script = words.iter().any(|word| ["npm", "pnpm", "yarn", "bun"].contains(word));
        let find_by_manifest = || manifests.into_iter().find(|(file, _)| project.is_file(file) && !runs_package_script);
        named.or_else(|| find_by_manifest().map(|(_, runner)| runner)).or_else(|| node::find_installed_runner(project))
    }

    /// Returns the arguments that run every test.
    pub fn list_whole_suite_arguments(self) -> Vec<String> {
        let argument = match self {
            Self::Cargo => "--workspace",
            Self::Go => "./...",
            Self::Gradle => "test",
            Self::Pnpm => "--recursive",
            Self::Nx => "run-many",
            Self::Vitest => "run",
            Self::Maven | Self::Turbo | Self::Jest | Self::Pytest => return Vec::new(),
        };
        vec![argument.into()]
    }

    /// Returns the text that the runner prints when a selection contains no test.
    pub fn get_empty_selection_marker(self) -> Option<&'static str> {
        match self {
            // Vitest 5 prints "No affected test files found", and earlier versions "No test files found".
            Self::Vitest => Some(" test files found, exiting"),
            Self::Jest => Some("No tests found"),
            Self::Nx => Some("No tasks were run"),
            Self::Pytest => Some("no tests ran in"),
            Self::Cargo => Some("error: no tests to run"),
            Self::Pnpm => Some("No projects matched the filters"),
            // A selected project has no `test` task, or the settings include it only under a condition.
            Self::Gradle => Some("Cannot locate tasks that match"),
            Self::Go | Self::Maven | Self::Turbo => None,
        }
    }

    /// Whether `output` shows that the runner could not run a selection, so that the whole suite has to run.
    pub(crate) fn rejects_selection(self, output: &Output) -> bool {
        let has_marker = |marker| {
            [&output.stdout, &output.stderr].iter().any(|stream| text::strip_ansi_escapes(stream).contains(marker))
        };
        // pytest prints no marker if every selected test is deselected, or skipped at import.
        self.get_empty_selection_marker().is_some_and(has_marker)
            || self == Self::Pytest && output.exit == Exit::Code(PYTEST_EXIT_NO_TESTS)
    }
}

/// Returns the arguments with which `runner` runs the tests that `changed_files` affect, or `None` if the whole suite
/// must run. The paths are relative to the project root, and may name deleted files. The options in `command`, the
/// proof's command, can change which tests the whole suite contains.
pub(crate) fn select_arguments(
    project: Project<'_>,
    runner: Runner,
    command: &str,
    changed_files: &[String],
) -> Option<Vec<String>> {
    if changed_files.iter().any(|file| path::is_absolute(file) || file.starts_with("../")) {
        return None;
    }
    let words = shlex::split(command).unwrap_or_default();
    let arguments = match runner {
        Runner::Cargo => cargo::select_packages(project, &words, changed_files),
        Runner::Go => go::select_packages(project, changed_files),
        Runner::Gradle => gradle::select_tasks(project, changed_files),
        Runner::Maven => maven::select_modules(project, changed_files),
        Runner::Pnpm => node::select_pnpm_filters(project, changed_files),
        Runner::Turbo => node::select_turbo_filters(project, changed_files),
        Runner::Nx => node::select_nx_files(project, changed_files),
        Runner::Vitest => node::select_vitest_files(project, changed_files),
        Runner::Jest => node::select_jest_files(project, changed_files),
        Runner::Pytest => python::select_test_files(project, &words, changed_files),
    };
    arguments.filter(|arguments| !arguments.is_empty() && !changed_files.is_empty())
}

/// Runs a program in the project root and returns its stdout, or `None` if it fails.
fn run_query(project: Project<'_>, words: &[&str]) -> Option<String> {
    let program = Program::Exec(words.iter().copied().map(String::from).collect());
    let output = project.host.run(&project.build_command(program, QUERY_TIMEOUT_SECONDS));
    output.is_success().then_some(output.stdout)
}

/// Converts a directory that a tool printed to a path relative to the project root.
fn to_relative_directory(project: Project<'_>, directory: &str) -> Option<String> {
    let directory = path::normalize(directory);
    path::strip_directory_prefix(project.root, &directory)
        .or_else(|| path::strip_directory_prefix(&project.host.resolve(project.root), &directory))
        .map(String::from)
}
