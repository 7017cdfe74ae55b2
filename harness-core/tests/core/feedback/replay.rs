use harness_core::agents::Claude;
use harness_core::internal::feedback::Record;
use harness_core::internal::feedback::replay::{Replay, Replayed};
use harness_core::policy::Policy;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{create_denial_fields, create_record, create_shell_record};
use crate::support::{TestProject, assert_contains_all, create_seeded_config};

const PNPM: &str = "guards: {rules: [{name: pnpm, command: npm install}]}";
const SHIP: &str =
    "{gates: {tier2_keyword_scan: true}, tiers: {tier2: [{name: ship, source: ship.md, triggers: [deploy]}]}}";

fn replay_records(config: &str, records: impl IntoIterator<Item = Record>) -> Replayed {
    let (project, policy) = (TestProject::with_home(&[]), Policy::parse(config).unwrap());
    let mut replay = Replay::new(project.as_project(), &policy, 2);
    records.into_iter().for_each(|record| replay.add_record(record));
    assert!(project.host.executed_commands().is_empty());
    replay.into_result()
}

fn summarize_changes(replayed: &Replayed) -> String {
    let changes = replayed
        .changes
        .iter()
        .map(|change| format!("{} {} {} {}", change.calls, change.before, change.after, change.rules.concat()));
    changes.chain((replayed.unjudged > 0).then(|| "unjudged".into())).collect::<Vec<_>>().join("; ")
}

fn create_write_record(path: &str, extra_fields: Value) -> Record {
    create_record(
        "pre_tool",
        super::merge_json(json!({"tool": "Write", "actions": [{"action": "write", "path": path}]}), extra_fields),
    )
}

#[test]
fn only_changed_verdicts_are_reported() {
    let no_fields = || json!({});
    let rule = |extra_fields: &str| format!("guards: {{rules: [{{name: r, {extra_fields}}}]}}");
    let asked = json!({"decision": "deny", "rules": ["r", "approval.needed"], "objected": ["r", "approval.needed"]});
    let reviewer = json!({"subagent": {"id": "a", "type": "reviewer"}});
    for (config, record, expected) in [
        (PNPM.into(), create_shell_record("npm install", no_fields()), "1 pass deny pnpm"),
        (PNPM.into(), create_shell_record("pnpm install", no_fields()), ""),
        (PNPM.into(), create_shell_record("npm install", create_denial_fields("pnpm")), ""),
        (String::new(), create_shell_record("npm install", create_denial_fields("pnpm")), "1 deny pass pnpm"),
        (rule("command: ls, action: warn"), create_shell_record("ls", no_fields()), "1 pass warn r"),
        (rule("command: ls, action: warn"), create_shell_record("ls", json!({"rules": ["r"]})), ""),
        (rule("command: ls, action: ask"), create_shell_record("ls", asked.clone()), ""),
        (rule("command: ls"), create_shell_record("ls", asked), "1 ask deny r"),
        (
            rule("command: git commit, pattern: wip"),
            create_shell_record("git commit -m wip", no_fields()),
            "1 pass deny r",
        ),
        (
            rule("command: git push, branch: main"),
            create_shell_record("git push origin main", no_fields()),
            "1 pass deny r",
        ),
        (rule("command: git push, branch: main"), create_shell_record("git push", no_fields()), "unjudged"),
        (rule("write: a, pattern: x"), create_write_record("a", no_fields()), "unjudged"),
        (rule("write: a, pattern: x"), create_write_record("b", no_fields()), ""),
        (rule("write: '**', agents: reviewer"), create_write_record("a", reviewer), "1 pass deny r"),
        (rule("write: '**', agents: reviewer"), create_write_record("a", no_fields()), ""),
        (rule("write: vendor/**"), create_shell_record("touch a", json!({"cwd": "vendor"})), "1 pass deny r"),
        (
            rule("write: vendor/**"),
            create_write_record("/ada/shop/vendor/a", json!({"root": "/ada/shop"})),
            "1 pass deny r",
        ),
        (
            rule("write: vendor/**"),
            create_shell_record("touch /ada/shop/vendor/a", json!({"root": "/ada/shop"})),
            "1 pass deny r",
        ),
        (
            rule("write: vendor/**"),
            create_shell_record("touch /mnt/ada/shop/vendor/a", json!({"root": "/ada/shop"})),
            "",
        ),
        (rule("write: '*.md', content: TBD"), create_write_record("a.md", no_fields()), "unjudged"),
        (rule("write: '*.md', content: TBD"), create_write_record("a.rs", no_fields()), ""),
        (String::new(), create_shell_record(&"x".repeat(4001), create_denial_fields("r")), "unjudged"),
        (rule("write: '*.md', content: TBD"), create_shell_record("echo [REDACTED] > a.md", no_fields()), "unjudged"),
        (rule("write: '*.md'"), create_shell_record("cat > a.md <<X\n[REDACTED]\nX", no_fields()), "1 pass deny r"),
        (String::new(), create_shell_record("ls [REDACTED]", create_denial_fields("r")), "unjudged"),
        (String::new(), create_shell_record("ls", create_denial_fields("gate.own")), "unjudged"),
        (String::new(), create_shell_record("ls", create_denial_fields("tier1.core")), "1 hold pass tier1.core"),
        (
            "{gates: {block_until_tier1: true}, tiers: {tier1: [{name: core, source: c.md}]}}".into(),
            create_shell_record("ls", create_denial_fields("tier1.core")),
            "",
        ),
        (SHIP.into(), create_shell_record("make deploy", create_denial_fields("tier2.ship")), ""),
        (SHIP.into(), create_shell_record("make", create_denial_fields("tier2.ship")), "unjudged"),
    ] {
        assert_eq!(summarize_changes(&replay_records(&config, [record.clone()])), expected, "{config} {record:?}");
    }
}

#[test]
fn new_tier2_entry_blocks_once_per_context_that_has_not_loaded_it() {
    let deploy = |session: &str| create_shell_record("make deploy", json!({"session": session}));
    let inlined = create_record("prompt", json!({"session": "inlined", "loaded": {"tier2.ship": 9}}));
    let read = create_shell_record("cat ship.md", json!({"session": "read"}));
    let replayed =
        replay_records(SHIP, [deploy("a"), deploy("b"), deploy("a"), inlined, deploy("inlined"), read, deploy("read")]);
    assert_eq!(summarize_changes(&replayed), "2 pass hold tier2.ship");
    assert_eq!((replayed.sessions, replayed.calls, replayed.changes[0].examples.len()), (4, 6, 1));
}

#[test]
fn transcript_calls_are_evaluated_with_content_and_displayed_redacted() {
    let (project, config) = (
        TestProject::with_home(&[("a.md", "TBD")]),
        "guards: {rules: [{name: a, content: TBD}, {name: b, command: npm}]}",
    );
    let policy = Policy::parse(config).unwrap();
    let mut replay = Replay::new(project.as_project(), &policy, 5);
    let content = json!([
        {"type": "text", "text": "tool_use"},
        {"type": "tool_use", "id": "1", "name": "Write", "input": {"file_path": "/old/a.md", "content": "TBD"}},
        {"type": "tool_use", "id": "2", "name": "Bash", "input": {"command": "DB_PASSWORD='dummy walrus' npm i \u{1b}[2J"}},
    ]);
    for kind in ["assistant", "user"] {
        let line = json!({"type": kind, "sessionId": "s", "cwd": "/old", "message": {"content": content}}).to_string();
        let calls = Claude::parse_transcript_calls(line.as_bytes(), None).unwrap();
        calls.into_iter().for_each(|call| replay.add_event(call.event, call.time, "/old"));
    }
    let replayed = replay.into_result();
    assert_eq!(summarize_changes(&replayed), "1 pass deny a; 1 pass deny b");
    assert_contains_all(&replayed, &["Write a.md"]);
    assert_contains_all(&replayed, &[r"Bash DB_PASSWORD='[REDACTED]' npm i \u{1b}[2J"]);
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn truncated_transcript_line_yields_no_call(length in 0_usize..2000) {
        let lines = include_str!("../agents/payloads/claude/transcript.jsonl").lines();
        let full_line = lines.map(str::as_bytes).find(|line| !Claude::parse_transcript_calls(line, None).unwrap().is_empty()).unwrap();
        prop_assert!(Claude::parse_transcript_calls(&full_line[..length % full_line.len()], None).unwrap_or_default().is_empty());
    }
}
