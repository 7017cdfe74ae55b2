use harness_core::event::{EventKind, StartSource, ToolCall};
use harness_core::internal::util::text;
use harness_core::verdict::Decision;

use crate::support::{TestProject, assert_contains_all};

const CONFIG: &str = "gates: {block_until_tier1: true, tier2_keyword_scan: true, delivery: inline}
tiers:
  tier1: [{name: core, source: core.md}]
  tier2: [{name: schema, source: schema.md, triggers: [migration], paths: ['db/**']}]
";

fn create_project() -> TestProject {
    TestProject::with_config(CONFIG, &[("core.md", "Be brief.\n"), ("schema.md", "Add a down step.\n")])
}

fn request_write(project: &mut TestProject, path: &str) -> Decision {
    project.request_tool_call(ToolCall::write(path, "")).decision
}

#[test]
fn tier1_is_inlined_at_startup_and_once_after_compaction() {
    let mut project = create_project();
    assert_contains_all(&project.start_session(StartSource::Startup).context, &["Be brief."]);
    assert!(project.allows_command("ls"));
    assert!(!project.start_session(StartSource::Resume).context.contains("Be brief."));
    assert_contains_all(&project.start_session(StartSource::Compact).context, &["Be brief."]);
    assert_eq!(project.request_tool_call(ToolCall::write("a.rs", "")), Default::default());
    project.switch_to_subagent("a1");
    assert_contains_all(&project.send_event(EventKind::SubagentStart).context, &["Be brief."]);
    assert!(project.allows_command("ls"));
}

#[test]
fn tier2_is_inlined_when_prompt_contains_trigger() {
    let mut project = create_project().with_started_session();
    assert_eq!(project.submit_prompt("Tidy the cart").context, "");
    assert_contains_all(&project.submit_prompt("Write the migrations").context, &["Add a down step."]);
    assert_eq!(request_write(&mut project, "db/1.sql"), Decision::Pass);
}

#[test]
fn matching_calls_in_same_batch_stay_blocked() {
    let mut project = create_project().with_started_session();
    project.send_event(EventKind::BatchEnd);
    assert_contains_all(&project.request_tool_call(ToolCall::write("db/1.sql", "")).reason, &["Add a down step."]);
    project.host.advance_clock(60);
    let sibling = project.request_tool_call(ToolCall::write("db/2.sql", ""));
    assert!(sibling.decision == Decision::Deny && !sibling.reason.contains("down step"));
    assert_eq!(request_write(&mut project, "db/1.sql"), Decision::Deny);
    assert_eq!(request_write(&mut project, "src/a.rs"), Decision::Pass);
    project.send_event(EventKind::BatchEnd);
    assert_eq!(request_write(&mut project, "db/3.sql"), Decision::Pass);
}

#[test]
fn retry_or_delay_unblocks_calls_without_batch_end_event() {
    let mut retried = create_project().with_started_session();
    assert_eq!([request_write(&mut retried, "db/1.sql"), request_write(&mut retried, "db/2.sql")], [Decision::Deny; 2]);
    assert_eq!(request_write(&mut retried, "db/1.sql"), Decision::Pass);

    let mut paused = TestProject { agent: None, ..create_project() }.with_started_session();
    assert_eq!(request_write(&mut paused, "db/1.sql"), Decision::Deny);
    paused.host.advance_clock(5);
    assert_eq!(request_write(&mut paused, "db/2.sql"), Decision::Pass);
}

#[test]
fn files_exceeding_context_limit_must_be_read() {
    let config = "gates: {block_until_tier1: true, delivery: inline}
tiers: {tier1: [{name: a, source: a.md}, {name: b, source: b.md}, {name: c, source: c.md}]}";
    let [a, b, c] = ["a", "b", "😀"].map(|letter| format!("{}\nEND\n", letter.repeat(6000)));
    let mut project = TestProject::with_config(config, &[("a.md", &a), ("b.md", &b), ("c.md", &c)]);
    let context = project.start_session(StartSource::Startup).context;
    assert!(text::utf16_len(&context) <= 10_000);
    assert_contains_all(&context, &[a.trim(), "/shop/b.md", "/shop/c.md"]);
    assert_contains_all(&project.request_command("ls").reason, &[b.trim(), "/shop/c.md"]);
    project.send_event(EventKind::BatchEnd);
    assert!(!project.allows_command("ls"));
    project.report_file_read("c.md");
    project.send_event(EventKind::BatchEnd);
    assert!(project.allows_command("ls"));
}

#[test]
fn lost_session_state_is_rebuilt_and_rules_are_redelivered() {
    let mut project = create_project().with_started_session();
    project.session = Default::default();
    assert_contains_all(&project.request_command("ls").reason, &["Be brief."]);
    assert!(project.allows_command("ls"));
}
