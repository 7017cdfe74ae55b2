use harness_core::Harness;
use harness_core::internal::host::diff::{DiffLine, DiffRange, FileDiff, read_diff};
use harness_core::internal::host::git::Git;

use crate::support::{Sandbox, run};

/// Formats each changed file as `OLD_PATH>PATH`, followed by its removed and added lines.
fn summarize_diff(sandbox: &Sandbox, range: DiffRange<'_>) -> Vec<String> {
    let harness = Harness::open(&sandbox.root).unwrap();
    let project = harness.project();
    let diff = read_diff(project, Git::discover(project).unwrap(), range, |name| name != "excluded").unwrap();
    let format_lines = |marker: char, lines: &[DiffLine]| {
        lines.iter().map(|line| format!(" {marker}{}:{}", line.number, line.text)).collect::<String>()
    };
    let format_file = |(name, file): (&String, &FileDiff)| {
        let state = [(file.is_deleted, " deleted"), (file.is_binary, " binary")];
        let state: String = state.iter().filter(|(is_set, _)| *is_set).map(|(_, label)| *label).collect();
        let lines = format_lines('-', &file.removed) + &format_lines('+', &file.added);
        format!("{}>{name}{state}{lines}", file.old_path.as_deref().unwrap_or_default())
    };
    diff.iter().map(format_file).collect()
}

#[test]
fn diff_lists_changed_lines_regardless_of_git_config() {
    let long_text = "one\ntwo\nthree\nfour\n";
    let sandbox =
        Sandbox::with_git_repo(&[("a", "1\n-- 2\n3\n4"), ("o ld", long_text), ("gone", "x\n"), ("crlf", "y\n")]);
    for (key, value) in [("color.ui", "always"), ("diff.renames", "false"), ("diff.interHunkContext", "9")] {
        sandbox.run_git(&["config", key, value]);
    }
    sandbox.run_git(&["mv", "o ld", "né w"]);
    sandbox.run_git(&["rm", "-q", "gone"]);
    sandbox.write("né w", format!("{long_text}five\n"));
    sandbox.write("a", "1\n++ 2\n3\n4\ndiff --git b b\r\n");
    sandbox.write("crlf", "y\r\n");
    sandbox.write("né.bin", "\0");
    sandbox.write("excluded", "z");
    let expected =
        ["a>a -2:-- 2 +2:++ 2 +5:diff --git b b", "gone>gone deleted -1:x", "o ld>né w +5:five", ">né.bin binary"];
    assert_eq!(summarize_diff(&sandbox, DiffRange::Uncommitted), expected);
    assert_eq!(summarize_diff(&sandbox, DiffRange::Staged), ["gone>gone deleted -1:x", "o ld>né w"]);
    sandbox.run_git(&["add", "-A"]);
    assert_eq!(summarize_diff(&sandbox, DiffRange::Staged), expected);
    sandbox.commit_all();
    assert_eq!(summarize_diff(&sandbox, DiffRange::Since("HEAD~")), expected);
    assert!(summarize_diff(&sandbox, DiffRange::Uncommitted).is_empty());
}

#[test]
fn every_line_is_added_before_the_first_commit() {
    let sandbox = Sandbox::new(&[("staged", "1\n"), ("untracked", "2\n")]);
    sandbox.run_git(&["init", "-q"]);
    sandbox.run_git(&["add", "staged"]);
    assert_eq!(summarize_diff(&sandbox, DiffRange::Staged), [">staged +1:1"]);
    assert_eq!(summarize_diff(&sandbox, DiffRange::Uncommitted), [">staged +1:1", ">untracked +1:2"]);
}

#[test]
fn lines_from_a_merged_branch_are_not_added() {
    let sandbox = Sandbox::with_git_repo(&[("a", "base\n")]);
    sandbox.run_git(&["switch", "-qc", "other"]);
    sandbox.write("a", "theirs\n");
    sandbox.write("b", "theirs\n");
    sandbox.commit_all();
    sandbox.run_git(&["switch", "-q", "main"]);
    sandbox.write("a", "ours\n");
    sandbox.commit_all();
    assert_eq!(run(sandbox.build_command("git").args(["merge", "other"]), "").code, 1);
    sandbox.write("a", "ours\ntheirs\nnew\n");
    sandbox.run_git(&["add", "a"]);
    assert_eq!(summarize_diff(&sandbox, DiffRange::Staged), ["a>a +3:new"]);
}
