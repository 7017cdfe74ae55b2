//! `init` and `uninstall` in a project that has a mirror.

use crate::support::{Sandbox, assert_contains_all};

const INIT: [&str; 4] = ["init", "--non-interactive", "--with", "specialists"];

#[test]
fn mirror_is_current_after_init_and_after_uninstall() {
    for config in [None, Some("mirror: {}\n")] {
        let sandbox = Sandbox::with_git_repo(&[("CLAUDE.md", "# Shop\n"), (".claude/rules/a.md", "A.")]);
        config.iter().for_each(|config| sandbox.write("startup-config.yaml", config));
        sandbox.run_harness(&["sync"]).ok();
        sandbox.run_harness(&[&INIT[..], &["--dry-run"]].concat()).ok();
        assert!(!sandbox.exists(".agents/agents"));

        assert_contains_all(sandbox.run_harness(&INIT).ok().stdout, &["AGENTS.md  (the mirror)"]);
        sandbox.run_harness(&["sync", "--check"]).ok();
        assert_contains_all(sandbox.read("AGENTS.md"), &["harness:begin"]);

        sandbox.run_harness(&["uninstall"]).ok();
        assert!(!sandbox.exists(".agents/agents") && !sandbox.exists(".harness"));
        sandbox.run_harness(&["sync", "--check"]).ok();
        assert_eq!([sandbox.read("AGENTS.md"), sandbox.read(".agents/rules/a.md")], ["# Shop\n", "A."]);
    }
}

#[test]
fn uninstall_removes_mirror_of_generated_files_except_edited_copies() {
    for is_edited in [false, true] {
        let sandbox = Sandbox::with_git_repo(&[]);
        sandbox.run_harness(&INIT).ok();
        assert!(!sandbox.exists(".agents"));
        sandbox.run_harness(&["sync"]).ok();
        if is_edited {
            sandbox.write("AGENTS.md", "Mine.");
        }
        let output = sandbox.run_harness(&["uninstall"]).ok();
        assert_eq!([sandbox.exists("AGENTS.md"), sandbox.exists(".agents")], [is_edited; 2]);
        assert_eq!(output.stdout.contains("AGENTS.md: has no source file but may contain edits"), is_edited);
    }
}
