use serde_json::{Value, json};

use super::{constraint_with_tool, run_verify};
use crate::support::{Sandbox, assert_contains_all};

const SEARCH: &str = "! grep -Hn dbg! {files}";

/// Creates a repository whose `cart.rs` already violates a constraint with `Lines: added`.
fn create_project(tool: &str) -> Sandbox {
    let document = constraint_with_tool(tool) + "- **Lines**: added\n";
    let scripts = "echo 'check.sh:1: syntax error' >&2; exit 1\n";
    Sandbox::with_git_repo(&[("HARNESS.md", &document), ("cart.rs", "dbg!(old)\n"), ("check.sh", scripts)])
}

fn get_locations(result: &Value) -> Vec<String> {
    let format_location = |finding: &Value| format!("{}:{}", finding["file"].as_str().unwrap(), finding["line"]);
    result["findings"].as_array().unwrap().iter().map(format_location).collect()
}

#[test]
fn only_findings_on_added_lines_count_in_every_selection() {
    for tool in [SEARCH, "! grep -Hn dbg! *.rs"] {
        let project = create_project(tool);
        project.run_git(&["tag", "base"]);
        for (content, expected) in [("fine\ndbg!(old)\n", &[][..]), ("dbg!(new)\ndbg!(old)\n", &["cart.rs:1"])] {
            project.write("cart.rs", content);
            project.run_git(&["add", "-A"]);
            for flags in [&[][..], &["--staged"], &["--since", "base"], &["cart.rs"]] {
                let result = run_verify(&project, flags);
                assert_eq!(get_locations(&result), expected, "{tool} {flags:?}");
                assert_eq!(result["status"], if expected.is_empty() { "pass" } else { "fail" });
            }
        }
        project.commit_all();
        project.write("new.rs", "dbg!(untracked)\n");
        assert_eq!(get_locations(&run_verify(&project, &["--since", "base"])), ["cart.rs:1", "new.rs:1"]);
    }
}

#[test]
fn partly_staged_file_is_filtered_by_the_version_that_the_tool_saw() {
    for (tool, expected) in [(SEARCH, "cart.rs:2"), ("! grep -Hn dbg! *.rs", "cart.rs:3")] {
        let project = create_project(tool);
        project.write("cart.rs", "dbg!(old)\ndbg!(new)\n");
        project.run_git(&["add", "-A"]);
        project.write("cart.rs", "unstaged\ndbg!(old)\ndbg!(new)\n");
        assert_eq!(get_locations(&run_verify(&project, &["--staged"])), [expected]);
    }
}

#[test]
fn run_without_a_change_is_unchecked() {
    let result = run_verify(&create_project(SEARCH), &[]);
    assert_eq!(result["status"], "unchecked");
    assert_contains_all(&result["detail"], &["ignored 1 finding", "--since"]);
}

#[test]
fn failure_of_the_tool_itself_is_not_filtered() {
    for tool in
        ["false {files}", "no-such-program {files}", "sh check.sh {files}", "echo check.sh:1: bad {files}; exit 2"]
    {
        let project = create_project(tool);
        project.write("cart.rs", "dbg!(old)\nfine\n");
        assert_eq!(run_verify(&project, &[])["status"], "fail", "{tool}");
    }
}

#[test]
fn inner_loop_advises_only_on_added_lines() {
    let project = create_project(SEARCH);
    let edit_file = |content: &str| {
        project.write("cart.rs", content);
        let input = json!({"file_path": project.path("cart.rs"), "content": content});
        project.send_event("PostToolUse", json!({"tool_name": "Write", "tool_input": input}))
    };
    assert_eq!(edit_file("dbg!(old)\nfine\n"), Value::Null);
    let advice = edit_file("dbg!(old)\ndbg!(new)\n").to_string();
    assert!(advice.contains("cart.rs:2") && !advice.contains("cart.rs:1"), "{advice}");
}
