use harness_core::host::{Host, Output};

use crate::support::TestProject;

fn create_repository(hooks_directory: &str, hook: Option<(&str, &str, u32)>) -> TestProject {
    let project = TestProject::new(&[(".git/HEAD", "")]);
    project.host.answer(
        "git --no-optional-locks rev-parse --git-path hooks",
        Output::new(0, format!("{hooks_directory}\n"), ""),
    );
    if let Some((path, content, mode)) = hook {
        project.write_file(path, content);
        project.host.set_mode(&project.as_project().path(path), mode).unwrap();
    }
    project
}

fn add_hook(project: &TestProject) -> Vec<String> {
    project.apply_plan(|plan| plan.add_git_hook("pre-commit", "verify", "verify --staged")).notes
}

#[test]
fn command_is_inserted_first_in_active_git_hook() {
    let cases = [
        (".git/hooks", ".git/hooks/pre-commit", None),
        ("tools/hooks", "tools/hooks/pre-commit", Some(("#!/usr/bin/env bash\nexec lint\n", 0o755))),
        (".husky/_", ".husky/pre-commit", Some(("exec lint\n", 0o644))),
    ];
    for (directory, path, existing) in cases {
        let project = create_repository(directory, existing.map(|(content, mode)| (path, content, mode)));
        let before = project.snapshot_files();
        assert!(add_hook(&project).is_empty() && add_hook(&project).is_empty());
        let hook = project.read_file(path);
        assert_eq!(hook.matches("verify --staged").count(), 1);
        assert_eq!(hook.ends_with("exec lint\n"), existing.is_some());
        assert_eq!(
            project.host.stat(&project.as_project().path(path)).unwrap().mode,
            existing.map_or(0o755, |(_, mode)| mode)
        );
        project.run_uninstall();
        assert_eq!(project.snapshot_files(), before);
    }
}

#[test]
fn unsupported_git_hook_is_unchanged_and_reported() {
    let path = ".git/hooks/pre-commit";
    for (content, mode, cause) in
        [("#!/usr/bin/env python3\n", 0o755, "not a shell"), ("#!/bin/sh\n", 0o644, "not executable")]
    {
        let project = create_repository(".git/hooks", Some((path, content, mode)));
        assert!(add_hook(&project)[0].contains(cause));
        assert_eq!(project.read_file(path), content);
    }
    let project = create_repository("/home/me/hooks", None);
    project.host.answer(
        "git --no-optional-locks config --show-scope core.hooksPath",
        Output::new(0, "global\t/home/me/hooks\n", ""),
    );
    assert!(add_hook(&project)[0].contains("all your repositories"));
    assert!(!project.as_project().is_file("/home/me/hooks/pre-commit"));
}
