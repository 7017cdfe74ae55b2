//! Detects a project's build and test tools from the files in its root directory.

use serde_json::Value;

use crate::enforcement::stop::affected::node::list_workspace_packages;
use crate::host::project::Project;

/// One language's tools in a project.
pub(super) struct Toolchain {
    pub name: &'static str,
    /// A quick command that passes when the tools are ready.
    pub check_command: String,
    /// The command that runs the tests, if there are any.
    pub test_command: Option<String>,
}

/// Toolchains identified by one marker file, as `(marker, name, check, test)`.
const MARKER_TOOLCHAINS: [(&str, &str, &str, &str); 11] = [
    ("Cargo.toml", "rust", "cargo --version", "cargo test"),
    ("go.mod", "go", "go version", "go test ./..."),
    ("gradlew", "jvm", "command -v java", "./gradlew test"),
    ("mvnw", "jvm", "command -v java", "./mvnw -q test"),
    ("pom.xml", "jvm", "command -v mvn", "mvn -q test"),
    ("settings.gradle", "jvm", "command -v gradle", "gradle test"),
    ("settings.gradle.kts", "jvm", "command -v gradle", "gradle test"),
    ("build.gradle", "jvm", "command -v gradle", "gradle test"),
    ("build.gradle.kts", "jvm", "command -v gradle", "gradle test"),
    (".rspec", "ruby", "bundle check", "bundle exec rspec"),
    ("mix.exs", "elixir", "command -v mix", "mix test"),
];

pub(super) fn detect_toolchains(project: Project<'_>) -> Vec<Toolchain> {
    let marked = MARKER_TOOLCHAINS.into_iter().filter(|(marker, ..)| project.is_file(marker));
    let mut detected: Vec<_> = marked
        .map(|(_, name, check, test)| Toolchain { name, check_command: check.into(), test_command: Some(test.into()) })
        .chain(detect_node(project))
        .chain(detect_python(project))
        .collect();
    detected.dedup_by_key(|toolchain| toolchain.name);
    if detected.iter().all(|toolchain| toolchain.test_command.is_none()) {
        detected.extend(detect_make(project));
    }
    detected
}

/// Returns the tool of the first `(file, tool)` pair in `candidates` whose file exists.
fn find_tool_by_file(project: Project<'_>, candidates: &[(&str, &'static str)]) -> Option<&'static str> {
    candidates.iter().find(|(file, _)| project.is_file(file)).map(|(_, tool)| *tool)
}

/// Returns the command that runs a package script.
pub(super) fn detect_package_manager(project: Project<'_>) -> &'static str {
    let locks = [
        ("pnpm-lock.yaml", "pnpm"),
        ("pnpm-workspace.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun run"),
        ("bun.lockb", "bun run"),
    ];
    find_tool_by_file(project, &locks).unwrap_or("npm")
}

/// Returns the command with which `manager` runs a program of an installed package.
pub(super) fn get_launcher(manager: &str) -> &str {
    match manager {
        "npm" => "npx --no-install",
        "pnpm" => "pnpm exec",
        manager => manager,
    }
}

/// Without `CI`, several runners start in watch mode and never exit.
pub(super) fn format_script_command(manager: &str, script_name: &str) -> String {
    let subcommand = if manager == "npm" && script_name != "test" { " run" } else { "" };
    format!("CI=1 {manager}{subcommand} {script_name}")
}

/// Returns the command that runs the tests of a workspace whose root package has no `test` script.
fn detect_workspace_command(project: Project<'_>, manager: &str) -> Option<String> {
    let packages = list_workspace_packages(project).unwrap_or_default();
    let has_package_tests = packages.iter().any(|package| package.manifest.pointer("/scripts/test").is_some());
    let has_test_task = |file| project.read_text(file).is_ok_and(|text| text.contains("\"test\""));
    let launcher = get_launcher(manager);
    if has_test_task("nx.json") || has_package_tests && project.is_file("nx.json") {
        Some(format!("CI=1 {launcher} nx {{affected}} -t test"))
    } else if has_test_task("turbo.json") || has_test_task("turbo.jsonc") {
        Some(format!("CI=1 {launcher} turbo run test {{affected}}"))
    } else {
        (manager == "pnpm" && has_package_tests).then(|| "CI=1 pnpm {affected} test".into())
    }
}

fn detect_node(project: Project<'_>) -> Option<Toolchain> {
    let package: Value = crate::formats::json::parse(&project.read("package.json").ok()?).ok()?;
    let runner = detect_package_manager(project);
    let script = package.pointer("/scripts/test").and_then(Value::as_str);
    let test = match script.filter(|script| !script.contains("no test specified")) {
        Some(_) => Some(format_script_command(runner, "test")),
        None => detect_workspace_command(project, runner),
    };
    // Yarn can store packages outside `node_modules`.
    let needs_node_modules =
        runner != "yarn" && ["dependencies", "devDependencies"].iter().any(|key| package.get(key).is_some());
    let install_check = if needs_node_modules { " && test -d node_modules" } else { "" };
    let check = format!("command -v {}{install_check}", runner.trim_end_matches(" run"));
    Some(Toolchain { name: "node", check_command: check, test_command: test })
}

fn detect_python(project: Project<'_>) -> Option<Toolchain> {
    let files = [
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "tox.ini",
        "pytest.ini",
        "requirements.txt",
        "requirements-dev.txt",
    ];
    let settings: Vec<_> = files.iter().filter_map(|file| project.read_text(file).ok()).collect();
    let first_test = |directory| {
        let entries = project.host.list(&project.path(directory)).ok()?;
        let test = entries.iter().find(|entry| entry.name.starts_with("test_") && entry.name.ends_with(".py"))?;
        Some((directory, project.read_text(&format!("{directory}/{}", test.name)).ok()?))
    };
    let tests = ["tests", "test", "."].into_iter().find_map(first_test);
    if settings.is_empty() && tests.is_none() {
        return None;
    }
    let manager = find_tool_by_file(project, &[("uv.lock", "uv"), ("poetry.lock", "poetry")]);
    // The config is shared, so the command must work with or without a virtualenv.
    let python = manager.map_or(r#"PATH="$PWD/.venv/bin:$PATH" python3"#.into(), |tool| format!("{tool} run python"));
    let mentions_pytest = settings.iter().any(|text| text.contains("pytest"));
    let test = match tests {
        _ if !mentions_pytest && project.is_file("manage.py") => Some("manage.py test".into()),
        Some((directory, test)) if !mentions_pytest && test.contains("TestCase") => {
            Some(format!("-m unittest discover -s {directory}"))
        }
        _ => (mentions_pytest || tests.is_some()).then(|| "-m pytest -q".into()),
    };
    let check = format!("command -v {}", manager.unwrap_or("python3"));
    Some(Toolchain {
        name: "python",
        check_command: check,
        test_command: test.map(|arguments| format!("{python} {arguments}")),
    })
}

fn detect_make(project: Project<'_>) -> Option<Toolchain> {
    let makefile = project.read_text("Makefile").ok()?;
    let target = ["test", "check"]
        .into_iter()
        .find(|target| makefile.lines().any(|line| line.starts_with(&format!("{target}:"))))?;
    Some(Toolchain {
        name: "make",
        check_command: "command -v make".into(),
        test_command: Some(format!("make {target}")),
    })
}
