use serde_json::json;

use super::{NO_DEBUG, constraint_with_tool, create_project, get_finding_files, run_verify};
use crate::support::{Sandbox, assert_contains_all};

#[test]
fn default_staged_and_since_modes_select_expected_files() {
    let project = create_project();
    project.write("old.rs", "dbg!");
    project.commit_all();
    project.run_git(&["switch", "-qc", "work"]);
    project.write("committed.rs", "dbg!");
    project.commit_all();
    project.write("staged.rs", "dbg!");
    project.run_git(&["rm", "-q", "src/cart.rs"]);
    project.run_git(&["add", "staged.rs"]);
    project.write("untracked.rs", "dbg!");
    assert_eq!(get_finding_files(&run_verify(&project, &[])), ["committed.rs", "old.rs", "staged.rs", "untracked.rs"]);
    assert_eq!(
        get_finding_files(&run_verify(&project, &["--since", "main"])),
        ["committed.rs", "staged.rs", "untracked.rs"]
    );
    assert_eq!(
        run_verify(&project, &["--staged"])["findings"],
        json!([{"file": "staged.rs", "line": 1, "message": "dbg!"}])
    );
    assert_eq!(get_finding_files(&run_verify(&project, &["old.rs"])), ["old.rs"]);
    let unknown = project.run_harness(&["verify", "--since=--output=x"]);
    assert!(unknown.code == 2 && unknown.stderr.contains("is not a commit"), "{unknown:?}");
}

#[test]
fn special_file_names_are_passed_unchanged_and_once() {
    let names = ["-x.rs", "a\nb.rs", "døk/año 1.rs", "it's $(touch ran) \"q\" \\ *.rs"];
    let project = Sandbox::with_git_repo(&[("HARNESS.md", &constraint_with_tool(r"printf '%s\0' {files} >> seen"))]);
    names.iter().for_each(|name| project.write(name, "x"));
    project.run_git(&["add", "-A"]);
    assert_eq!(run_verify(&project, &["--staged"])["status"], "pass");
    assert_eq!(project.read("seen"), format!("./{}\0", names.join("\0")));
    assert!(!project.exists("ran"));
}

#[test]
fn staged_content_is_verified_without_stash_or_leftover_files() {
    for root in ["", "api/"] {
        let project = Sandbox::with_git_repo(&[
            (&format!("{root}HARNESS.md"), NO_DEBUG),
            (&format!("{root}startup-config.yaml"), ""),
        ]);
        let (file, dir) = (format!("{root}src/cart.rs"), project.path(root));
        for (staged, on_disk, expected) in [("dbg!", "fine", &["src/cart.rs"][..]), ("fine", "dbg!", &[])] {
            project.write(&file, staged);
            project.run_git(&["add", &file]);
            project.write(&file, on_disk);
            assert_eq!(get_finding_files(&run_verify(&project, &["--staged", "--dir", &dir])), expected);
            assert_eq!((project.read(&file), project.run_git(&["stash", "list"])), (on_disk.into(), String::new()));
        }
        assert_eq!(project.root.join(root).join(".harness/state/staged").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn tool_without_file_arguments_warns_on_partially_staged_file() {
    let project = Sandbox::with_git_repo(&[("HARNESS.md", &constraint_with_tool("true"))]);
    project.write("a.rs", "staged");
    project.run_git(&["add", "a.rs"]);
    assert_eq!(run_verify(&project, &["--staged"])["status"], "pass");
    project.write("a.rs", "changed");
    assert_eq!(run_verify(&project, &["--staged"])["status"], "warn");
}

#[test]
fn verify_works_without_repository_or_commits() {
    let project = Sandbox::new(&[(".claude/HARNESS.md", NO_DEBUG), ("a.rs", "dbg!")]);
    assert_eq!(get_finding_files(&run_verify(&project, &[])), ["a.rs"]);
    assert_contains_all(project.run_harness(&["verify", "--staged"]).stderr, &["needs a git repository"]);
    project.run_git(&["init", "-q", "--object-format=sha256"]);
    project.run_git(&["add", "a.rs"]);
    assert_eq!(get_finding_files(&run_verify(&project, &["--staged"])), ["a.rs"]);
}

#[test]
fn path_arguments_are_relative_to_working_directory() {
    let project = create_project();
    ["a.rs", "src/a.rs", "src/deep/b.rs", "src2/c.rs"].iter().for_each(|file| project.write(file, "dbg!"));
    assert_eq!(get_finding_files(&run_verify(&project, &["src"])), ["src/a.rs", "src/deep/b.rs"]);
    assert_eq!(
        get_finding_files(&run_verify(&project, &["--dir", "src", "a.rs", "../src2"])),
        ["src/a.rs", "src2/c.rs"]
    );
    assert_contains_all(project.run_harness(&["verify", "gone.rs"]).stderr, &["gone.rs: no such file or directory"]);
}

#[cfg(unix)]
#[test]
fn simple_command_receives_same_arguments_with_or_without_shell() {
    let script = r#"printf '%s|' "$@" > seen"#;
    for shebang in ["#!/bin/sh\n", ""] {
        let project = Sandbox::with_git_repo(&[
            ("HARNESS.md", &constraint_with_tool("./show  --a=b {files} end")),
            ("it's a.rs", ""),
        ]);
        project.write("show", [shebang, script].concat());
        assert!(project.build_command("chmod").args(["+x", "show"]).status().unwrap().success());
        assert_eq!(run_verify(&project, &[])["status"], "pass");
        assert_eq!(project.read("seen"), "--a=b|it's a.rs|end|");
    }
}
