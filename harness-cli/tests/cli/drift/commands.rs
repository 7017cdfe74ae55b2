use serde_json::Value;

use super::{LOG, add_log_entry};
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

const PROJECT_FILES: &[(&str, &str)] = &[
    (
        "startup-config.yaml",
        r#"
drift:
  snapshot: .harness/capabilities.snapshot.json
  facts:
    adapters: {files: "src/adapters/*.rs"}
    version: {command: "cat VERSION"}
  claims:
    - {files: ["**/*.md"], pattern: 'all (\w+) adapters', equals: adapters.count}
    - {files: README.md, pattern: 'version (\S+)', equals: version.value}
"#,
    ),
    ("src/adapters/redis.rs", ""),
    ("src/adapters/año 1.rs", ""),
    ("src/adapters/scratch.rs", ""),
    (".gitignore", "scratch.rs\n"),
    ("VERSION", "1.2.0\n"),
    ("README.md", "Version 1.2.0.\n\nAll **two**\nadapters retry.\n"),
];

fn create_project_with_log(base: &str) -> Sandbox {
    Sandbox::with_git_repo(&[
        ("startup-config.yaml", &format!("drift: {{log: log.md, base: {base}}}")),
        ("log.md", LOG),
    ])
}

/// Runs `drift check` in `dir` and returns the exit code and the result of the log history check.
fn check_log_history(project: &Sandbox, dir: &str) -> (i32, Value) {
    let output = project.run_harness(&["drift", "check", "--format", "json", "--dir", dir]);
    (output.code, output.json()["results"][1].clone())
}

#[test]
fn code_change_fails_check_until_docs_and_snapshot_are_updated() {
    let project = Sandbox::new(PROJECT_FILES);
    let printed = project.run_harness(&["drift", "snapshot", "--stdout"]).ok().stdout;
    assert_eq!(project.run_harness(&["drift", "check"]).code, 1);
    project.run_harness(&["drift", "snapshot"]).ok();
    assert_eq!(project.read(".harness/capabilities.snapshot.json"), printed);
    project.run_harness(&["drift", "check"]).ok();

    project.write("src/adapters/kafka.rs", "");
    project.write("VERSION", "1.3.0");
    for command in [&["drift", "check"][..], &["audit"]] {
        let output = project.run_harness(command);
        assert_eq!(output.code, 1);
        assert_contains_all(output.stdout, &["README.md:3", "`adapters.count` is 3", "README.md:1", "gained `kafka`"]);
    }
    assert_contains_all(project.run_harness(&["drift", "snapshot"]).ok().stdout, &["gained `1.3.0` and lost `1.2.0`"]);
    assert_contains_all(
        project.run_harness(&["drift", "check", "--fix"]).ok().stdout,
        &["README.md:3", "\"two\" to \"three\""],
    );
    assert_eq!(project.read("README.md"), "Version 1.3.0.\n\nAll **three**\nadapters retry.\n");
}

#[test]
fn facts_exclude_ignored_deleted_and_nested_worktree_files() {
    let config = "drift: {facts: {pages: {files: '**/*.md'}}}";
    let project = Sandbox::with_git_repo(&[("startup-config.yaml", config), ("kept.md", ""), ("deleted.md", "")]);
    project.run_git(&["worktree", "add", "-q", "nested"]);
    project.write(".git/info/exclude", "kept.md\nprivate.md\n");
    ["private.md", "new.md"].iter().for_each(|file| project.write(file, ""));
    std::fs::remove_file(project.path("deleted.md")).unwrap();
    let snapshot = project.run_harness(&["drift", "snapshot", "--stdout"]).ok().json();
    assert_eq!(snapshot["pages"]["names"], serde_json::json!(["kept", "new"]));
}

#[test]
fn pre_push_hook_rejects_drifted_docs() {
    let project = Sandbox::with_git_repo(&[("startup-config.yaml", "")]);
    project.run_git(&["init", "-q", "--bare", "../remote.git"]);
    let push = || {
        run(project.build_command("git").args(["push", "../remote.git", "main"]).env("HARNESS_EXECUTABLE", HARNESS), "")
    };
    project.run_harness(&["init", "--non-interactive", "--with", "pre-push"]).ok();
    push().ok();

    PROJECT_FILES.iter().for_each(|(file, text)| project.write(file, text));
    project.write("src/adapters/kafka.rs", "");
    project.run_harness(&["drift", "snapshot"]).ok();
    project.commit_all();
    let rejected = push();
    assert_ne!(rejected.code, 0);
    assert_contains_all(rejected.stdout + &rejected.stderr, &["README.md:3"]);
    project.run_harness(&["drift", "check", "--fix"]).ok();
    project.commit_all();
    push().ok();
}

#[test]
fn unconfigured_command_reports_required_config() {
    let project = Sandbox::new(&[("startup-config.yaml", "")]);
    for command in [&["drift", "check"][..], &["drift", "snapshot"], &["drift", "log", "stats"]] {
        let output = project.run_harness(command);
        assert_eq!(output.code, 2);
        assert_contains_all(output.stderr, &["startup-config.yaml", "add "]);
    }
}

#[test]
fn unknown_config_key_is_reported() {
    let project = Sandbox::new(&[("startup-config.yaml", "drift: {facts: {a: {files: '*'}}, claim: []}")]);
    assert_contains_all(project.run_harness(&["drift", "check"]).stdout, &["unknown key `drift.claim`"]);
}

#[test]
fn log_history_is_compared_with_merge_base() {
    let project = create_project_with_log("main");
    project.run_git(&["branch", "work"]);
    project.write("log.md", format!("{LOG}\n## 2020-02-03 — Only on main\n"));
    project.commit_all();
    project.run_git(&["switch", "-q", "work"]);
    add_log_entry(&project, "new");
    assert_eq!(check_log_history(&project, ".").1["status"], "pass");

    project.write("log.md", project.read("log.md").replace("old.", "softened."));
    project.commit_all();
    let (code, result) = check_log_history(&project, ".");
    assert_eq!((code, &result["findings"][0]["line"]), (1, &3.into()));
}

#[test]
fn nested_project_log_is_compared_once_present_in_base() {
    let project = Sandbox::with_git_repo(&[("app/startup-config.yaml", "drift: {log: log.md, base: main}")]);
    project.write("app/log.md", LOG);
    assert_eq!(check_log_history(&project, "app").1["status"], "pass");
    project.commit_all();
    project.write("app/log.md", "## 2020-01-07\n");
    assert_eq!(check_log_history(&project, "app").1["status"], "fail");
}

#[test]
fn missing_base_fails_unless_repository_has_no_remote_refs() {
    let project = create_project_with_log("origin/main");
    let (code, result) = check_log_history(&project, ".");
    assert_eq!((code, &result["status"]), (0, &"warn".into()));
    assert_contains_all(project.run_harness(&["drift", "check"]).stdout, &["no merge base with `origin/main`"]);
    project.run_git(&["update-ref", "refs/remotes/pull/1/merge", "HEAD"]);
    assert_eq!(check_log_history(&project, ".").0, 1);
    assert_eq!(check_log_history(&create_project_with_log("trunk"), ".").0, 1);
    project.run_git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    assert_eq!(check_log_history(&project, ".").1["status"], "pass");
}

#[test]
fn concurrent_writers_append_sequentially_numbered_rows() {
    let project = create_project_with_log("main");
    std::thread::scope(|scope| {
        for writer in 0..20 {
            let project = &project;
            scope.spawn(move || add_log_entry(project, &format!("--writer {writer} | piped\nand wrapped")));
        }
    });
    let log = project.read("log.md");
    for number in 0..20 {
        assert_contains_all(
            &log,
            &[&format!("\n| {} | ", number + 1), &format!("--writer {number} \\| piped and wrapped |")],
        );
    }
    let stats = project.run_harness(&["drift", "log", "stats", "--format", "json"]).ok().json();
    assert_eq!((&stats["entries"], &stats["gated"]), (&21.into(), &20.into()));
    project.run_harness(&["drift", "check"]).ok();
    assert_eq!(project.run_git(&["status", "--porcelain"]), " M log.md\n");
}

#[test]
fn default_log_is_used_without_config() {
    let project = Sandbox::with_git_repo(&[]);
    super::add_log_entry(&project, "first");
    assert_contains_all(project.run_harness(&["drift", "check"]).ok().stdout, &["[OK] drift.log"]);
    project.run_harness(&["drift", "log", "stats"]).ok();
    project.write(".harness/drift-log.md", "## 2020-02-30\n");
    let output = project.run_harness(&["drift", "check"]);
    assert_eq!(output.code, 1);
    assert_contains_all(output.stdout, &[".harness/drift-log.md:1: `2020-02-30` is not a possible date"]);
}

#[test]
fn init_writes_only_accepted_proposals() {
    let manifest = "[package]\nname = \"shop\"\nversion = \"1.2.3\"\nrust-version = \"1.100\"\n";
    let project =
        Sandbox::with_git_repo(&[("Cargo.toml", manifest), ("README.md", "`shop = \"1.2\"` needs Rust 1.100.")]);
    let listed = project.run_harness(&["drift", "init"]).ok().stdout;
    assert_contains_all(
        listed,
        &["version: 1.2.3, from Cargo.toml\n  README.md:1: ", "rust_version: 1.100", "2 proposals"],
    );
    assert!(!project.exists("startup-config.yaml"));
    project.run_harness(&["drift", "init", "--accept", "version"]).ok();
    project.run_harness(&["drift", "check"]).ok();
    let remaining = project.run_harness(&["drift", "init", "--accept-all", "--format", "json"]).ok().json();
    assert_eq!(remaining["proposals"][0]["name"], "rust_version");
    project.write("Cargo.toml", manifest.replace("1.100", "1.101"));
    assert_eq!(project.run_harness(&["drift", "check"]).code, 1);
}
