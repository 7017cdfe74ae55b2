use serde_json::json;

use crate::support::{HARNESS, Sandbox, run};

fn render_statusline(sandbox: &Sandbox, input: impl AsRef<[u8]>) -> String {
    run(sandbox.build_command(HARNESS).arg("statusline"), input).ok().stdout
}

#[test]
fn statusline_shows_session_and_gate_state() {
    let config = "tiers: {tier1: [{name: core, source: rules.md}]}";
    let sandbox =
        Sandbox::with_git_repo(&[("startup-config.yaml", config), ("rules.md", "Be kind.\n"), ("src/a.rs", "")]);
    let input = json!({
        "session_id": "s1", "model": {"id": "x", "display_name": "Opus"}, "cost": {"total_cost_usd": 1.239},
        "workspace": {"current_dir": sandbox.path("src"), "project_dir": sandbox.root}, "context_window": {"used_percentage": 41.6},
    })
    .to_string();
    assert_eq!(render_statusline(&sandbox, &input), "Opus | src | main | context 42% | $1.24 | gate not started\n");
    sandbox.send_event("SessionStart", json!({"source": "startup"}));
    assert!(render_statusline(&sandbox, &input).ends_with("| gate: 1 unread\n"));
    sandbox.write("startup-config.yaml", format!("{config}\ngates: {{delivery: inline}}"));
    sandbox.send_event("SessionStart", json!({"source": "clear"}));
    assert!(render_statusline(&sandbox, &input).ends_with("| gate open\n"));
    let disabled = run(sandbox.build_command(HARNESS).arg("statusline").env("HARNESS_DISABLE", "1"), &input);
    assert!(disabled.stdout.ends_with("| gate off\n"));
}

#[test]
fn statusline_omits_missing_or_malformed_fields() {
    let sandbox = Sandbox::new(&[]);
    let wrong_types =
        r#"{"model": 3, "cwd": [], "cost": {"total_cost_usd": "1"}, "context_window": {"used_percentage": null}}"#;
    for input in [&b""[..], b"{", b"[]", b"null", b"\xff\xfe\0", wrong_types.as_bytes(), "[".repeat(2 << 20).as_bytes()]
    {
        assert_eq!(render_statusline(&sandbox, input), "shop\n");
    }
    let tokens =
        json!({"context_window_size": 1000, "current_usage": {"input_tokens": 50, "cache_read_input_tokens": 200}});
    let input = json!({"model": {"id": "a\nb\u{1b}[2J"}, "context_window": tokens});
    assert_eq!(render_statusline(&sandbox, format!("\u{feff}{input}")), "a\\nb\\u{1b}[2J | shop | context 25%\n");
}

#[test]
fn statusline_shows_worktree_branch_or_commit() {
    let sandbox = Sandbox::with_git_repo(&[]);
    sandbox.run_git(&["worktree", "add", "-qb", "fix/cart", "side"]);
    assert_eq!(render_statusline(&sandbox, json!({"cwd": sandbox.path("side")}).to_string()), "side | fix/cart\n");
    sandbox.run_git(&["checkout", "-q", "--detach"]);
    assert_eq!(
        render_statusline(&sandbox, "{}"),
        format!("shop | {}\n", &sandbox.run_git(&["rev-parse", "HEAD"])[..7])
    );
}
