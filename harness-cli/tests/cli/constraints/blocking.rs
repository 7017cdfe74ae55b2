//! Whether a constraint really blocks, and what `status`, `report` and `doctor` say about that.

use super::{NO_DEBUG, create_project, run_verify};
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

fn get_status(project: &Sandbox) -> String {
    project.run_harness(&["status"]).ok().stdout
}

#[test]
fn row_without_scope_blocks_commit_and_advises_the_agent() {
    let project =
        Sandbox::with_git_repo(&[("HARNESS.md", "| No leftovers | DETERMINISTIC | test | test ! -f a.bak |\n")]);
    project.run_harness(&["init", "--with", "git-hook"]).ok();
    let commit = || {
        run(
            project.build_command("git").env("HARNESS_EXECUTABLE", HARNESS).args(["commit", "--allow-empty", "-qmx"]),
            "",
        )
    };
    commit().ok();
    project.write("a.bak", "");
    assert_eq!(commit().code, 1);
    assert_eq!(run_verify(&project, &["--scope", "pr"])["status"], "fail");
    project.write("startup-config.yaml", "");
    assert_contains_all(project.send_pre_shell("git commit -m x"), &["No leftovers", "This is advice"]);
}

#[test]
fn constraint_is_enforced_only_while_git_runs_the_hook() {
    let project = create_project();
    assert_contains_all(get_status(&project), &["0/1 enforced", "harness init --with git-hook"]);
    let remove_hook = || std::fs::remove_file(project.path(".git/hooks/pre-commit")).unwrap();
    let install_husky = || {
        project.write(".husky/_/pre-commit", "#!/bin/sh\n");
        run(project.build_command("chmod").args(["+x", ".husky/_/pre-commit"]), "").ok();
        project.run_git(&["config", "core.hooksPath", ".husky/_"]);
    };
    let assert_enforced = || {
        project.run_harness(&["init", "--with", "git-hook"]).ok();
        assert_contains_all(get_status(&project), &["1/1 enforced"]);
        assert_contains_all(project.run_harness(&["doctor", "--quick"]).stdout, &["[OK] git pre-commit hook"]);
    };
    assert_enforced();
    for disable_hook in [&remove_hook as &dyn Fn(), &install_husky] {
        disable_hook();
        assert_contains_all(get_status(&project), &["0/1 enforced"]);
        let doctor = project.run_harness(&["doctor", "--quick"]).stdout;
        assert_contains_all(doctor, &["[WARN] git pre-commit hook", "harness init --with git-hook"]);
        assert_enforced();
    }
}

#[test]
fn only_constraints_that_a_ci_job_can_fail_are_enforced() {
    let project = create_project();
    project.run_harness(&["init", "--with", "ci"]).ok();
    let others = "### Advice\n- Enforcement: deterministic (advisory)\n- Tool: true\n\
        ### Weekly\n- Enforcement: deterministic\n- Tool: true\n- Scope: weekly\n\
        ### Deterministic\n- [ ] Valid syntax\n### Agent\n- [ ] Clear names\n";
    project.write("HARNESS.md", format!("{NO_DEBUG}{others}"));
    assert_contains_all(get_status(&project), &["1/5 enforced", "it is advisory"]);
    project.run_harness(&["report", "--output", "page.html"]).ok();
    assert_contains_all(project.read("page.html"), &["Enforced: 1 of 5"]);
    project.write("Makefile", "check:\n\tharness verify --scope=commit\n");
    for (workflow, expected) in [
        ("on: pull_request\nrun: make check", "1/5"),
        ("on: schedule\nrun: make check", "0/5"),
        ("on: pull_request\n# run: harness verify", "0/5"),
        ("on: pull_request\nrun: harness verify --scope pr", "0/5"),
        ("on: pull_request\nrun: harness verify || true", "0/5"),
    ] {
        project.write(".github/workflows/harness.yml", workflow);
        assert_contains_all(get_status(&project), &[&format!("{expected} enforced")]);
    }
}

#[test]
fn excerpt_of_partly_staged_file_is_from_the_index() {
    let project = create_project();
    project.write("src/cart.rs", "dbg!(staged)\n");
    project.run_git(&["add", "-A"]);
    project.write("src/cart.rs", "dbg!(on_disk)\n");
    assert_contains_all(project.run_harness(&["verify", "--staged"]).stdout, &["1 | dbg!(staged)"]);
    assert_contains_all(project.run_harness(&["verify"]).stdout, &["1 | dbg!(on_disk)"]);
}
