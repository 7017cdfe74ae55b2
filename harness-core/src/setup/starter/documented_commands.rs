//! Finds the test commands that a repository's instruction files and CI configuration name.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde_json::Value;

use super::toolchains::{Toolchain, detect_package_manager, format_script_command};
use crate::effects::is_word_in;
use crate::enforcement::stop::affected::node::read_manifest;
use crate::host::project::Project;

pub(super) const INSTRUCTION_FILES: [&str; 5] =
    ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"];
pub(super) const WORKFLOW_DIRECTORY: &str = ".github/workflows";

/// The words that start a test command, by toolchain. Package scripts are recognized separately.
const COMMAND_PREFIXES: [(Option<&str>, &[&str]); 5] = [
    (Some("rust"), &["cargo test", "cargo nextest run"]),
    (Some("go"), &["go test"]),
    (Some("jvm"), &["./gradlew test", "gradle test", "./mvnw test", "./mvnw verify", "mvn test", "mvn verify"]),
    (
        Some("python"),
        &[
            "pytest",
            "python -m pytest",
            "python3 -m pytest",
            "uv run pytest",
            "uv run python -m pytest",
            "poetry run pytest",
            "pdm run pytest",
            ".venv/bin/pytest",
            ".venv/bin/python -m pytest",
        ],
    ),
    (None, &["make test", "just test", "task test", "scripts/test", "./scripts/test", "./scripts/test.sh"]),
];

/// Options with which a command runs only some tests, never exits, or rewrites the expected results.
#[rustfmt::skip]
const REJECTED_OPTIONS: &[&str] = &[
    "-p", "--package", "--lib", "--doc", "--test", "--bin", "--no-run", "--manifest-path", "-E", "-k", "-m", "--lf",
    "--co", "--collect-only", "--pdb", "-run", "-bench", "-fuzz", "-c", "-pl", "-Dtest", "-DskipTests", "--tests", "-t",
    "-F", "--filter", "--watch", "-u", "--update", "--snapshot-update", "--help",
];
/// Options whose value can be the next word.
const VALUE_OPTIONS: &[&str] =
    &["--features", "--exclude", "--profile", "-n", "--tb", "--timeout", "-timeout", "-tags", "-count"];
/// The options of a CI command that also suit a developer's machine.
const PORTABLE_OPTIONS: &[&str] = &["--workspace", "--all", "--all-features", "--locked", "-race", "./..."];
/// A sentence with one of these before a command advises against it.
const NEGATIONS: &[&str] = &["not", "don't", "never", "avoid", "instead"];

/// A test command from the repository's own files.
pub(super) struct DocumentedCommand {
    /// The name of its toolchain; `None` for a wrapper such as `make test`.
    pub toolchain: Option<&'static str>,
    pub command: String,
}

impl DocumentedCommand {
    /// Returns the command. One that assumes an activated virtualenv gets the interpreter that `toolchain` detected.
    pub(crate) fn render(&self, toolchain: &Toolchain) -> String {
        let mut bare_prefixes = ["pytest", "python -m pytest", "python3 -m pytest"].into_iter();
        let arguments = bare_prefixes.find_map(|prefix| self.command.strip_prefix(prefix));
        match (arguments, toolchain.test_command.as_ref().filter(|command| command.contains("pytest"))) {
            (Some(arguments), Some(detected_command)) => format!("{detected_command}{arguments}"),
            _ => self.command.clone(),
        }
    }
}

/// Returns the test commands in order of preference: instruction files first, then CI.
pub(super) fn find_documented_commands(project: Project<'_>) -> Vec<DocumentedCommand> {
    let manifest = read_manifest(project, "").unwrap_or_default();
    let parse_line = |line: &str, is_ci: bool| -> Vec<_> {
        let parts = line.split(" #").next().unwrap_or_default().split("&&").map(str::trim);
        // A command after `cd` does not run in the project root.
        let parts = parts.take_while(|part| !part.starts_with("cd "));
        let commands = parts.filter_map(|part| {
            let words: Vec<_> = part.trim_start_matches("$ ").split_whitespace().collect();
            parse_script_command(project, &manifest, &words).or_else(|| parse_runner_command(project, &words, is_ci))
        });
        commands.collect()
    };
    let instructions = INSTRUCTION_FILES.iter().filter_map(|file| project.read_text(file).ok());
    let mut commands: Vec<_> = instructions
        .flat_map(|markdown| list_code_lines(&markdown))
        .flat_map(|line| parse_line(&line, false))
        .collect();
    let workflows = project.host.list(&project.path(WORKFLOW_DIRECTORY)).unwrap_or_default();
    let mut ci_files: Vec<_> = workflows.iter().map(|entry| format!("{WORKFLOW_DIRECTORY}/{}", entry.name)).collect();
    ci_files.sort_by_key(|file| !file.contains("/ci.") && !file.contains("/test"));
    ci_files.extend([".gitlab-ci.yml", ".circleci/config.yml"].map(String::from));
    for text in ci_files.iter().filter_map(|file| project.read_text(file).ok()) {
        for line in text.replace("\\\r\n", " ").replace("\\\n", " ").lines() {
            let line = ["- ", "run:", "command:", "script:"]
                .iter()
                .fold(line.trim(), |line, key| line.strip_prefix(key).unwrap_or(line).trim());
            commands.extend(parse_line(line.trim_matches(['"', '\'']), true));
        }
    }
    commands
}

/// Returns the lines of the code blocks in `markdown`, and then the code spans that no negation precedes. A span is
/// more often a mere mention.
fn list_code_lines(markdown: &str) -> Vec<String> {
    let (mut lines, mut prose, mut in_code_block) = (Vec::new(), String::new(), false);
    let mut spans = Vec::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code_block = true,
            Event::End(TagEnd::CodeBlock) => in_code_block = false,
            Event::Start(Tag::Paragraph | Tag::Item | Tag::Heading { .. }) => prose.clear(),
            Event::Text(text) if in_code_block => lines.extend(text.lines().map(String::from)),
            Event::Text(text) => {
                prose = format!("{prose} {} ", text.to_lowercase().replace('’', "'"));
                prose = prose.rsplit(['.', ';', ',', '!']).next().unwrap_or_default().to_owned();
            }
            Event::Code(code) if !prose.split_whitespace().any(|word| is_word_in(word, NEGATIONS)) => {
                spans.push(code.into_string());
            }
            _ => {}
        }
    }
    [lines, spans].concat()
}

/// Recognizes a command such as `pnpm run test:unit` that runs a script of the root `manifest`.
fn parse_script_command(project: Project<'_>, manifest: &Value, words: &[&str]) -> Option<DocumentedCommand> {
    let (["npm" | "pnpm" | "yarn" | "bun", "run", name, ..] | ["npm" | "pnpm" | "yarn", name, ..]) = words else {
        return None;
    };
    let script = manifest.get("scripts")?.get(name)?.as_str()?;
    let is_test_script =
        name.split([':', '-']).all(|part| is_word_in(part, &["test", "tests", "unit", "ci", "run", "all", "once"]));
    let is_watcher = script.split_whitespace().any(|word| word == "--watch" || word == "--watchAll");
    let command = format_script_command(detect_package_manager(project), name);
    (name.starts_with("test") && is_test_script && !is_watcher)
        .then_some(DocumentedCommand { toolchain: Some("node"), command })
}

fn parse_runner_command(project: Project<'_>, words: &[&str], is_ci: bool) -> Option<DocumentedCommand> {
    let mut prefixes = COMMAND_PREFIXES
        .iter()
        .flat_map(|(toolchain, prefixes)| prefixes.iter().map(move |prefix| (*toolchain, *prefix)));
    let (toolchain, prefix, arguments) = prefixes.find_map(|(toolchain, prefix)| {
        Some((toolchain, prefix, words.strip_prefix(prefix.split(' ').collect::<Vec<_>>().as_slice())?))
    })?;
    let program = words.first()?;
    let is_missing_script = program.contains('/') && !program.starts_with(".venv") && !project.is_file(program);
    if is_missing_script || (*program == "make" && !project.is_file("Makefile")) {
        return None;
    }
    let (mut kept, mut previous_word) = (vec![prefix], "");
    for word in arguments.iter().copied() {
        let is_value = is_word_in(std::mem::replace(&mut previous_word, word), VALUE_OPTIONS);
        let is_example_file =
            word.contains(".py") || word.starts_with('<') || word.ends_with("/...") && word != "./...";
        let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=,:".contains(c));
        if is_word_in(word.split('=').next()?, REJECTED_OPTIONS) {
            return None;
        } else if is_ci {
            kept.extend(is_word_in(word, PORTABLE_OPTIONS).then_some(word));
        } else if toolchain == Some("python") && is_example_file {
            continue;
        } else if is_plain && (word.starts_with('-') || is_value || word == "./..." || project.is_directory(word)) {
            kept.push(word);
        } else {
            return None;
        }
    }
    let lacks_packages = toolchain == Some("go") && !kept.contains(&"./...");
    (!lacks_packages).then(|| DocumentedCommand { toolchain, command: kept.join(" ") })
}
