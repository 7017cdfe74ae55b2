//! Detects the formatters that a project already uses.

use serde_json::Value;

use super::documented_commands::{INSTRUCTION_FILES, WORKFLOW_DIRECTORY};
use crate::config::edits::Formatter;
use crate::formats::json;
use crate::host::project::Project;
use crate::util::glob::Glob;

/// Files that name the commands that a project runs, apart from its instruction files and workflows.
#[rustfmt::skip]
const TASK_FILES: [&str; 12] = [
    ".pre-commit-config.yaml", "prek.toml", "lefthook.yml", "Makefile", "justfile", "Justfile", "tox.ini", "noxfile.py",
    "pyproject.toml", "CONTRIBUTING.md", "scripts/lint", "scripts/lint.sh",
];
const SCRIPT_PATTERN: &str = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}";

pub(super) fn detect_formatters(project: Project<'_>) -> Vec<Formatter> {
    let workflows = project.host.list(&project.path(WORKFLOW_DIRECTORY)).unwrap_or_default();
    let workflows = workflows.into_iter().map(|entry| format!("{WORKFLOW_DIRECTORY}/{}", entry.name));
    let files = TASK_FILES.into_iter().chain(INSTRUCTION_FILES).map(String::from).chain(workflows);
    let texts: Vec<_> = files.filter_map(|file| project.read_text(&file).ok()).collect();
    let lines = texts.iter().flat_map(|text| text.lines()).filter(|line| !line.trim_start().starts_with('#'));
    let tasks = lines.collect::<Vec<_>>().join("\n");
    let formatters =
        [detect_node(project), detect_python(project, &tasks), detect_rust(project, &tasks), detect_go(project)];
    formatters.into_iter().flatten().collect()
}

fn build_formatter(command: String, pattern: &str) -> Formatter {
    Formatter::new(command, Glob::new(pattern).into_iter().collect())
}

fn detect_node(project: Project<'_>) -> Option<Formatter> {
    let package: Value = json::parse(&project.read("package.json").ok()?).ok()?;
    let has_dependency = |name: &str| {
        ["devDependencies", "dependencies"]
            .iter()
            .any(|key| package.get(key).is_some_and(|list| list.get(name).is_some()))
    };
    let scripts = package.get("scripts").and_then(Value::as_object).into_iter().flat_map(|scripts| scripts.values());
    let commands: Vec<Vec<_>> = (scripts.filter_map(Value::as_str))
        .flat_map(|script| script.split(['&', ';', '|']))
        .map(|command| command.split_whitespace().collect())
        .collect();
    let is_run = |program: &str| commands.iter().any(|words| words.contains(&program));
    let has_prettier_config = || {
        let entries = project.host.list(project.root).unwrap_or_default();
        let is_config = |name: &str| name.starts_with(".prettierrc") || name.starts_with("prettier.config.");
        package.get("prettier").is_some() || entries.iter().any(|entry| is_config(&entry.name))
    };
    let has_biome_formatter = || {
        let text = ["biome.json", "biome.jsonc"].iter().find_map(|file| project.read_text(file).ok());
        text.is_some_and(|text| {
            !text.split_whitespace().collect::<String>().contains(r#""formatter":{"enabled":false"#)
        })
    };
    let (program, arguments) = if has_dependency("oxfmt") && is_run("oxfmt") {
        ("oxfmt", "--no-error-on-unmatched-pattern")
    } else if has_dependency("@biomejs/biome") && has_biome_formatter() {
        ("biome", "format --write --no-errors-on-unmatched --files-ignore-unknown=true")
    } else if has_dependency("prettier") && (is_run("prettier") || has_prettier_config()) {
        ("prettier", "--write --ignore-unknown")
    } else {
        return None;
    };
    // Many projects leave their Markdown, JSON and YAML unformatted, unless a script formats the whole directory.
    let formats_all_files = commands.iter().any(|words| words.contains(&program) && words.contains(&"."));
    // Yarn can store packages outside `node_modules`. Otherwise the direct path starts faster than `npx` does.
    let launcher = if project.is_file(".yarnrc.yml") { "yarn " } else { "node_modules/.bin/" };
    let command = format!("{launcher}{program} {arguments} {{files}}");
    Some(build_formatter(command, if formats_all_files { "*" } else { SCRIPT_PATTERN }))
}

fn detect_python(project: Project<'_>, tasks: &str) -> Option<Formatter> {
    let has_ruff_section = ["ruff.toml", ".ruff.toml"]
        .iter()
        .any(|file| project.read_text(file).is_ok_and(|text| text.contains("[format]")));
    let mentions_any = |markers: &[&str]| markers.iter().any(|marker| tasks.contains(marker));
    let (program, arguments) =
        if has_ruff_section || mentions_any(&["ruff format", "ruff-format", "[tool.ruff.format]"]) {
            // Without the flag, ruff formats a file that the project excludes if it is named explicitly.
            ("ruff", "format --force-exclude ".into())
        } else if mentions_any(&["[tool.black]", "psf/black", "black --check"]) {
            ("black", format_black_exclusions(project).unwrap_or_default())
        } else {
            return None;
        };
    let is_locked =
        |file: &str| project.read_text(file).is_ok_and(|text| text.contains(&format!("name = \"{program}\"")));
    let launchers = [("uv.lock", "uv run"), ("poetry.lock", "poetry run")];
    let launcher = launchers.into_iter().find(|(file, _)| is_locked(file));
    let launcher = launcher.map_or(r#"PATH="$PWD/.venv/bin:$PATH""#, |(_, launcher)| launcher);
    Some(build_formatter(format!("{launcher} {program} {arguments}{{files}}"), "*.{py,pyi}"))
}

/// Returns the option that applies the project's exclusions to files that are named explicitly, which Black would format.
fn format_black_exclusions(project: Project<'_>) -> Option<String> {
    let manifest = json::from_toml(&project.read_text("pyproject.toml").ok()?).ok()?;
    let settings = manifest.pointer("/tool/black")?;
    let get_pattern = |key: &str| settings.get(key).or_else(|| settings.get(key.replace('-', "_")))?.as_str();
    get_pattern("exclude").or_else(|| get_pattern("extend-exclude"))?;
    // The option replaces the setting `force-exclude`. Black compiles a pattern that has a line break in verbose mode.
    let patterns =
        ["exclude", "extend-exclude", "force-exclude"].into_iter().filter_map(get_pattern).map(|pattern| match pattern
            .trim_start()
            .strip_prefix("(?x)")
            .or(pattern.contains('\n').then_some(pattern))
        {
            Some(verbose) => {
                let lines = verbose.lines().filter(|line| !line.trim_start().starts_with('#'));
                lines.map(|line| line.split(" #").next().unwrap_or(line).trim()).collect::<Vec<_>>().join(" ")
            }
            None => pattern.replace(' ', r"\x20").replace('#', r"\x23"),
        });
    let patterns: Vec<_> = patterns.filter(|pattern| !pattern.trim().is_empty()).collect();
    let pattern = (!patterns.is_empty()).then(|| format!("(?x){}", patterns.join("|")))?;
    Some(format!("--force-exclude '{}' ", pattern.replace('\'', r"'\''")))
}

fn detect_rust(project: Project<'_>, tasks: &str) -> Option<Formatter> {
    let manifest = project.read_text("Cargo.toml").ok()?;
    let toolchain = if tasks.contains("+nightly fmt") { " +nightly" } else { "" };
    let has_config = project.is_file("rustfmt.toml") || project.is_file(".rustfmt.toml");
    (has_config || tasks.contains("cargo fmt") || !toolchain.is_empty()).then_some(())?;
    // `cargo fmt` would also format the files of other people, but only Cargo knows the edition of each package.
    let edition =
        manifest.lines().find_map(|line| line.strip_prefix("edition")?.split('"').nth(1)?.parse::<u16>().ok());
    let command = edition.map_or_else(
        || format!("cargo{toolchain} fmt --all"),
        // Without `skip_children`, rustfmt also rewrites every module that a file declares.
        |edition| format!("rustfmt{toolchain} --edition {edition} --config skip_children=true {{files}}"),
    );
    Some(build_formatter(command, "*.rs"))
}

fn detect_go(project: Project<'_>) -> Option<Formatter> {
    let exclude = ["vendor", "testdata"].into_iter().filter_map(|name| Glob::new(name).ok()).collect();
    project.is_file("go.mod").then(|| Formatter { exclude, ..build_formatter("gofmt -w {files}".into(), "*.go") })
}

/// Renders the `edits` section, or nothing if `formatters` is empty.
pub(super) fn render_formatters(formatters: &[Formatter]) -> String {
    // A JSON string is valid YAML, and escapes any character in the command.
    let entries = formatters.iter().map(|Formatter { command, paths, exclude, .. }| {
        let [paths, exclude] =
            [paths, exclude].map(|list| serde_json::json!(list).to_string().replace("\",\"", "\", \""));
        let exclude = if exclude == "[]" { String::new() } else { format!("      exclude: {exclude}\n") };
        format!("    - command: {}\n      paths: {paths}\n{exclude}", Value::from(command.as_str()))
    });
    let heading = "\nedits:\n  # Each formats the files that the session changed, before the proofs run.\n  fix:\n";
    if formatters.is_empty() { String::new() } else { heading.to_owned() + &entries.collect::<String>() }
}
