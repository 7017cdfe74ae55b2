//! Settings files and hook registration.

use serde_json::{Value, json};

use super::{apply_fixes, assert_findings, create_project, format_findings, lint_files, run_lint};

const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = ".codex/hooks.json";
const GEMINI: &str = ".gemini/settings.json";
const COPILOT: &str = ".github/hooks/a.json";
const CURSOR: &str = ".cursor/hooks.json";

fn format_hook_settings(event: &str, entry: Value) -> String {
    json!({"hooks": {event: [entry]}}).to_string()
}

fn create_matcher_group(matcher: Value, timeout: Value) -> Value {
    json!({"matcher": matcher, "hooks": [{"type": "command", "command": "true", "timeout": timeout}]})
}

fn format_stop_hook(command: &str) -> String {
    format_hook_settings("Stop", json!({"hooks": [{"type": "command", "command": command}]}))
}

#[test]
fn invalid_hooks_are_reported_with_agent_behavior() {
    let plain = || create_matcher_group(json!(""), json!(30));
    let flat = || json!({"type": "command", "command": "true"});
    for (file, text, expected) in [
        (
            CLAUDE,
            format_hook_settings("PreToolUse", create_matcher_group(json!(["Edit"]), json!(5))),
            "hook-shape|Claude Code drops every hook in this file",
        ),
        (
            CLAUDE,
            format_hook_settings("PostToolUse", create_matcher_group(json!(["Edit"]), json!(5))),
            "hook-shape|Claude Code drops this hook",
        ),
        (CLAUDE, format_hook_settings("PreToolUse", flat()), "hook-shape|not inside"),
        (CLAUDE, format_hook_settings("Stop", json!({"hooks": [{"command": "true"}]})), "hook-shape|no `\"type\""),
        (CLAUDE, format_hook_settings("Stop", create_matcher_group(json!(""), json!(0))), "hook-shape|positive"),
        (CLAUDE, json!({"PreToolUse": [plain()]}).to_string(), "hook-shape|outside `hooks`"),
        (CLAUDE, r#"{"hooks": {"Stop": [], "Stop": []}}"#.into(), "hook-shape|defined again"),
        (CLAUDE, format_hook_settings("BeforeTool", plain()), "hook-event|never runs"),
        (CLAUDE, format_hook_settings("Stop", create_matcher_group(json!(""), json!(5000))), "hook-timeout|83 minutes"),
        (
            CLAUDE,
            format_hook_settings("PreToolUse", create_matcher_group(json!("Edit|bash"), json!(5))),
            "hook-matcher|`Bash`",
        ),
        (
            CLAUDE,
            format_hook_settings("PreToolUse", create_matcher_group(json!("Bash(git:*)"), json!(5))),
            "hook-matcher|arguments",
        ),
        (
            CLAUDE,
            format_hook_settings("PreToolUse", create_matcher_group(json!("Bash("), json!(5))),
            "hook-matcher|regular expression",
        ),
        (CLAUDE, "{\n// why\n}".into(), "settings-parse .claude/settings.json:2"),
        (CLAUDE, "{\"model\": \"a\nb\"}".into(), "settings-parse|control character"),
        (CLAUDE, r#"{"permissions": {"deny": "Bash"}}"#.into(), "settings-shape|ignores the whole file"),
        (CLAUDE, r#"{"permissions": {"deny": ["Bash:*"]}}"#.into(), "deny-rule"),
        (CLAUDE, r#"{"disableAllHooks": true}"#.into(), "hooks-disabled"),
        (".mcp.json", r#"{"mcpServers": {"db": {"url": "u"}}}"#.into(), "settings-shape|`db`"),
        (CODEX, r#"{"$schema": "s", "hooks": {}}"#.into(), "hook-shape|Codex drops every hook"),
        (CODEX, format_hook_settings("Stop", flat()), "hook-shape|Codex never runs it"),
        (CODEX, "\u{feff}{}".into(), "settings-parse|byte-order mark"),
        (".codex/config.toml", "[[hooks.Stopp]]\nhooks = []".into(), "hook-event|`Stop`"),
        (".codex/config.toml", "a = 1\nb = ".into(), "settings-parse .codex/config.toml:2"),
        (
            GEMINI,
            format_hook_settings("BeforeTool", create_matcher_group(json!(""), json!(45))),
            "hook-timeout|Gemini CLI|after 45 ms",
        ),
        (GEMINI, format_hook_settings("PreToolUse", plain()), "hook-event"),
        (
            GEMINI,
            format_hook_settings("BeforeTool", create_matcher_group(json!("Bash"), json!(5000))),
            "hook-matcher|run_shell_command",
        ),
        (COPILOT, format_hook_settings("preToolUse", json!({"script": "true"})), "hook-shape|`bash`"),
        (COPILOT, format_hook_settings("preToolUse", json!({"bash": "true", "timeoutSec": 30000})), "hook-timeout"),
        (CURSOR, format_hook_settings("stop", plain()), "hook-shape|directly"),
    ] {
        assert_findings(&lint_files("", &[(file, &text)]), &[expected]);
    }
}

#[test]
fn documented_hook_formats_pass() {
    for (file, text) in [
        (
            CLAUDE,
            format!(
                "\u{feff}{}",
                format_hook_settings("PreToolUse", create_matcher_group(json!("Edit|Write, mcp__db"), json!(3600)))
            ),
        ),
        (CLAUDE, format_hook_settings("PreToolUse", create_matcher_group(json!("Bash(Output)?"), json!(1.5)))),
        (CLAUDE, format_hook_settings("PreToolUse", create_matcher_group(json!("*"), json!(600)))),
        (CLAUDE, format_hook_settings("Stop", json!({"hooks": [{"type": "prompt", "prompt": "Done?", "colour": 1}]}))),
        (CLAUDE, r#"{"new": 1, "hooks": {"note": "x"}, "permissions": {"deny": ["Bash(rm *)", "mcp__db"]}}"#.into()),
        (CODEX, format_hook_settings("Stop", create_matcher_group(Value::Null, json!(3)))),
        (".codex/config.toml", "[hooks.state.a]\ntrusted_hash = 'x'".into()),
        (
            GEMINI,
            format!(
                "// why\n{}",
                format_hook_settings("BeforeTool", create_matcher_group(json!("Bash|run_shell_command"), json!(500)))
            ),
        ),
        (GEMINI, r#"{"hooks": {"disabled": ["a"]}}"#.into()),
        (COPILOT, format_hook_settings("preToolUse", json!({"powershell": "./a.ps1", "timeoutSec": 30}))),
        (COPILOT, format_hook_settings("PreToolUse", create_matcher_group(json!("Bash"), json!(5)))),
        (CURSOR, format_hook_settings("stop", json!({"command": "true", "loop_limit": null}))),
    ] {
        assert_findings(&lint_files("", &[(file, &text)]), &[]);
    }
}

#[test]
fn hook_scripts_must_resolve_from_any_directory() {
    let cases: [(&str, &[&str]); 13] = [
        (r#""$CLAUDE_PROJECT_DIR"/bin/run.sh --to a/b.py"#, &[]),
        (r#"A=1 uv run "${CLAUDE_PROJECT_DIR}/bin/plain.py""#, &[]),
        (r#"cd "$CLAUDE_PROJECT_DIR/bin" && ./run.sh"#, &[]),
        ("[ -x ./gone.sh ] && ./gone.sh", &[]),
        ("python3 -c 'print(1)' gone.py", &[]),
        (r#""$TOOLS"/gone.sh"#, &[]),
        (r#""$CLAUDE_PROJECT_DIR"/bin/gone.sh"#, &["hook-script|`bin/gone.sh` does not exist"]),
        (r#"cat | node "$CLAUDE_PROJECT_DIR/gone.js""#, &["hook-script|`gone.js`"]),
        (r#""$CLAUDE_PROJECT_DIR"/bin/plain.py"#, &["hook-script|not executable"]),
        ("/opt/gone.sh", &["hook-script|/opt/gone.sh"]),
        ("sh ~/gone.sh", &["hook-home-script"]),
        ("python3 bin/plain.py", &["hook-relative-path"]),
        ("$CLAUDE_PROJECT_DIR/bin/run.sh", &["hook-quoting"]),
    ];
    for (command, expected) in cases {
        assert_findings(
            &lint_files("", &[(CLAUDE, &format_stop_hook(command)), ("bin/run.sh", "#!"), ("bin/plain.py", "")]),
            expected,
        );
    }
    let in_root = format_hook_settings("agentStop", json!({"bash": "./run.sh", "cwd": "bin"}));
    assert_findings(&lint_files("", &[(COPILOT, &in_root), ("bin/run.sh", "#!")]), &[]);
}

#[test]
fn home_paths_resolve_into_copy_of_user_directory() {
    let check = |command: &str| {
        let project =
            create_project("/dotfiles/claude", &[("settings.json", &format_stop_hook(command)), ("hooks/a.sh", "#!")]);
        format_findings(&run_lint(&project, "", false))
    };
    assert_findings(&check("~/.claude/hooks/a.sh"), &[]);
    assert_findings(&check("$HOME/.claude/hooks/b.sh"), &["hook-script|`hooks/b.sh`"]);
}

#[test]
fn ineffective_deny_rule_is_reported_unless_effective_equivalent_exists() {
    let lint_deny_rules =
        |rules: &[&str]| lint_files("", &[(CLAUDE, &json!({"permissions": {"deny": rules}}).to_string())]);
    for (ineffective, effective) in [
        ("Write(.env)", "Edit(.env)"),
        ("Grep(keys/**)", "Read(keys/**)"),
        ("Bash(command:curl *)", "Bash(curl *)"),
        ("Read(/home/dev/keys/**)", "Read(//home/dev/keys/**)"),
    ] {
        assert_findings(&lint_deny_rules(&[ineffective]), &[&format!("deny-rule|as in `{effective}`")]);
        assert_findings(&lint_deny_rules(&[ineffective, effective]), &[]);
    }
    assert_findings(&lint_deny_rules(&["Write", "Write(*)", "Read(/keys/**)", "Bash(command -v *)"]), &[]);
}

#[test]
fn deny_rule_minimum_counts_distinct_effective_rules() {
    let files = [(CLAUDE, r#"{"permissions": {"deny": ["Bash(a)", "Bash(a)", "Read(b)"]}}"#)];
    assert_findings(&lint_files("lint: {hygiene: {min_deny_rules: 3}}", &files), &["deny-count|2 deny rules"]);
    assert_findings(&lint_files("lint: {hygiene: {min_deny_rules: 2}}", &files), &[]);
}

#[test]
fn fix_preserves_rest_of_settings_file() {
    let before = "{ \"hooks\": {\r\n\t\"preToolUse\": [{\"matcher\": [\"Edit\", \"Write\"], \"hooks\": [\r\n\
        {\"type\": \"command\", \"command\": \"./bin/a.sh é\", \"timeout\": \"5\"},\r\n\
        {\"type\": \"command\", \"command\": \"sh ${CLAUDE_PROJECT_DIR}/bin/a.sh\"}]}]}}";
    let after = before
        .replace("preToolUse", "PreToolUse")
        .replace("[\"Edit\", \"Write\"]", "\"Edit|Write\"")
        .replace("./bin", r#"\"$CLAUDE_PROJECT_DIR\"/bin"#)
        .replace("${CLAUDE_PROJECT_DIR}", r#"\"${CLAUDE_PROJECT_DIR}\""#)
        .replace("\"5\"", "5");
    assert_eq!(apply_fixes(&[(CLAUDE, before), ("bin/a.sh", "")]), after);
    let gemini = |timeout| format_hook_settings("BeforeTool", create_matcher_group(json!(""), json!(timeout)));
    assert_eq!(apply_fixes(&[(GEMINI, &gemini(45))]), gemini(45000));
}

#[test]
fn fix_does_not_follow_symlink_outside_project() {
    let text = format_hook_settings("stop", json!({"hooks": []}));
    let project = create_project("/shop", &[]);
    project.host.put("/dotfiles/settings.json", &text);
    project.write_file(".claude/notes.md", "");
    project.host.create_symlink("/shop/.claude/settings.json", "/dotfiles/settings.json");
    assert_findings(&format_findings(&run_lint(&project, "", true)), &["hook-event"]);
}

#[test]
fn script_after_a_directory_option_is_not_relative_to_the_session() {
    let lint_command = |command: &str| {
        let settings =
            format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{{"type": "command", "command": "{command}"}}]}}]}}}}"#);
        super::lint_files("", &[(".claude/settings.json", &settings), ("stop.py", "")])
    };
    assert_findings(&lint_command("uv run --directory=$CLAUDE_PROJECT_DIR stop.py"), &[]);
    assert_findings(&lint_command("uv run --python=3.14 stop.py"), &["hook-relative-path"]);
}
