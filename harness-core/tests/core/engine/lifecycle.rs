use harness_core::event::{EventKind, StartSource, Subagent, ToolCall, ToolResult};
use harness_core::host::{Host, Output};
use harness_core::internal::continuity::lifecycle::{
    Draft, HandoffStore, SessionPhase, SessionRecord, load_command_outcomes,
};
use harness_core::internal::util::text;
use harness_core::report::Status;
use harness_core::verdict::{Decision, Verdict};

use crate::support::{TestProject, assert_contains_all};

const MEMORY: (&str, &str) = (".claude/memory/project.md", "Prices are in cents.");
const PROOF: &str = "stop: {max_retries: 1, proof: [{name: tests, command: make test}]}";

fn open_handoff_store(project: &TestProject) -> HandoffStore<'_> {
    HandoffStore::new(project.as_project(), &project.policy.to_full_config().lifecycle)
}

fn send_handoff(project: &TestProject, from: &str, to: &str, summary: &str) {
    open_handoff_store(project)
        .send_handoff(&Draft { from: from.into(), to: to.into(), summary: summary.into(), ..Draft::default() })
        .unwrap();
}

fn load_record(project: &TestProject) -> SessionRecord {
    SessionRecord::load(project.as_project(), "s1").unwrap()
}

fn send_subagent_event(project: &mut TestProject, id: &str, kind: &str, event: EventKind) -> Verdict {
    project.subagent = Some(Subagent { id: id.into(), kind: kind.into() });
    let verdict = project.send_event(event);
    project.subagent = None;
    verdict
}

fn start_subagent(project: &mut TestProject, id: &str, kind: &str) -> String {
    send_subagent_event(project, id, kind, EventKind::SubagentStart).context
}

fn stop_subagent(project: &mut TestProject, id: &str, kind: &str, message: &str) {
    send_subagent_event(project, id, kind, EventKind::SubagentStop { last_message: message.into() });
}

fn compact_context(project: &mut TestProject) -> String {
    project.send_event(EventKind::PreCompact);
    project.start_session(StartSource::Compact).context
}

fn list_pending_summaries(project: &TestProject) -> Vec<String> {
    open_handoff_store(project).list_pending().into_iter().map(|stored| stored.handoff.summary).collect()
}

#[test]
fn session_record_tracks_stop_end_and_resume() {
    let mut project = TestProject::with_config("", &[]).with_started_session();
    project.edit_file("src/cart.rs", "");
    project.request_stop();
    assert_eq!((load_record(&project).status, load_record(&project).turn_count), (SessionPhase::Waiting, 1));
    project.submit_prompt("go on");
    assert_eq!(load_record(&project).status, SessionPhase::Active);
    start_subagent(&mut project, "a1", "qa");
    project.send_event(EventKind::Stop { last_message: String::new(), waiting: true });
    project.send_event(EventKind::SessionEnd);
    let ended = load_record(&project);
    assert_eq!((ended.status, ended.turn_count, ended.active_agents.len()), (SessionPhase::Ended, 1, 0));
    assert_contains_all(
        &project.start_session(StartSource::Resume).context,
        &["Files edited: src/cart.rs", "subagents: qa (a1)"],
    );
    assert_eq!((load_record(&project).status, load_record(&project).ended_at), (SessionPhase::Active, None));
}

#[test]
fn resume_after_crash_lists_unfinished_subagents() {
    let mut project = TestProject::with_config("", &[]).with_started_session();
    for (id, kind) in [("a1", "qa"), ("a2", "writer")] {
        send_handoff(&project, "root", kind, "Take the cart.");
        start_subagent(&mut project, id, kind);
    }
    stop_subagent(&mut project, "a2", "writer", "Done.");
    let context = project.start_session(StartSource::Resume).context;
    assert_contains_all(&context, &["Unfinished subagents: qa (a1)", "Open handoffs: root -> qa (received"]);
    assert!(!context.contains("root -> writer"));
    assert!(load_record(&project).active_agents.is_empty());
}

#[test]
fn record_ignores_internal_subagents_and_keeps_last_twenty() {
    let mut project = TestProject::with_config("", &[]).with_started_session();
    stop_subagent(&mut project, "summariser", "", "A summary.");
    assert!(load_record(&project).completed_agents.is_empty() && list_pending_summaries(&project).is_empty());
    for number in 0..22 {
        start_subagent(&mut project, &format!("a{number}"), "qa");
        stop_subagent(&mut project, &format!("a{number}"), "qa", "Done.");
    }
    let record = load_record(&project);
    assert_eq!((record.completed_agents.len(), &*record.completed_agents[0].id), (20, "a2"));
    assert!(record.active_agents.is_empty());
}

#[test]
fn memory_is_delivered_to_each_new_context_but_not_on_prompts() {
    let mut project =
        TestProject::with_config("", &[MEMORY, (".claude/agent-memory/qa/MEMORY.md", "The login test is slow.")]);
    assert_contains_all(&project.start_session(StartSource::Startup).context, &[MEMORY.1]);
    assert_eq!(project.submit_prompt("hi").context, "");
    assert_contains_all(compact_context(&mut project), &[MEMORY.1]);
    assert_contains_all(start_subagent(&mut project, "a1", "qa"), &[MEMORY.1, "login test"]);
    let after_compaction =
        send_subagent_event(&mut project, "a1", "qa", EventKind::SessionStart { source: StartSource::Compact });
    assert_contains_all(&after_compaction.context, &[MEMORY.1, "login test"]);
    assert!(!start_subagent(&mut project, "a2", "writer").contains("login test"));
}

#[test]
fn long_memory_is_truncated_before_rules_and_handoffs() {
    let config = "{tiers: {tier1: [{name: core, source: rules.md}]}, gates: {delivery: inline}}";
    for rule_lines in [1, 600, 900, 930, 940, 2_000] {
        let (rules, memory) = ("Rule one.\n".repeat(rule_lines), "A fact 🦀\n".repeat(5_000));
        let mut project = TestProject::with_config(config, &[("rules.md", &rules), (MEMORY.0, &memory)]);
        send_handoff(&project, "qa", "root", &"Cart is broken. ".repeat(50));
        let context = project.start_session(StartSource::Startup).context;
        assert!(text::utf16_len(&context) <= 10_000 && !context.contains("[truncated]"), "{rule_lines}");
        let offsets =
            ["rules.md", "Pending handoffs", "(Truncated to fit the context limit; read .claude/memory/project.md)"];
        let offsets = offsets.map(|part| context.find(part).unwrap_or_else(|| panic!("{rule_lines}: no `{part}`")));
        assert!(offsets.is_sorted());
        assert_eq!(context.contains("Cart is broken"), list_pending_summaries(&project).is_empty());
    }
}

#[test]
fn handoff_is_delivered_once_and_only_to_recipient() {
    let mut project = TestProject::with_config("", &[]).with_started_session();
    send_handoff(&project, "root", "qa", "Test the cart.");
    send_handoff(&project, "writer", "root", "Docs are done.");
    assert_eq!(start_subagent(&mut project, "a0", "writer"), "");
    assert_eq!(start_subagent(&mut project, "a1", "qa"), "Pending handoffs:\n- root -> qa: Test the cart.");
    assert_eq!(start_subagent(&mut project, "a2", "qa"), "");
    assert_eq!(project.submit_prompt("hi").context, "Pending handoffs:\n- writer -> root: Docs are done.");
    assert_eq!(project.submit_prompt("hi").context, "");
}

#[test]
fn self_addressed_handoff_is_deferred_to_next_context() {
    let mut project = TestProject::with_config("", &[]).with_started_session();
    send_handoff(&project, "root", "root", "Finish the cart.");
    assert_eq!(project.submit_prompt("bye").context, "");
    assert_contains_all(&project.start_session(StartSource::Clear).context, &["Finish the cart."]);
}

#[test]
fn subagent_handoff_reaches_parent_in_same_turn_without_fallback() {
    let mut project = TestProject::with_config("", &[]).with_started_session();
    start_subagent(&mut project, "a1", "qa");
    send_handoff(&project, "qa", "root", "Two tests fail.");
    stop_subagent(&mut project, "a1", "qa", "Done.");
    assert_eq!(list_pending_summaries(&project), ["Two tests fail."]);
    assert_contains_all(&project.report_command_output("ls", "").context, &["Two tests fail."]);
    assert_eq!(project.report_command_output("ls", "").context, "");
}

#[test]
fn subagent_last_message_is_saved_for_next_context() {
    let mut project = TestProject::with_config("", &[]).with_started_session();
    send_handoff(&project, "qa", "writer", "From an earlier run.");
    start_subagent(&mut project, "a1", "qa");
    stop_subagent(&mut project, "a1", "qa", "Found it, with token=dummy-walrus");
    stop_subagent(&mut project, "a1", "qa", "Tidied up.");
    assert_eq!(project.submit_prompt("hi").context, "", "the parent has just seen it");
    assert_contains_all(
        compact_context(&mut project),
        &["- qa -> root: Found it, with token=[REDACTED]\n  Later: Tidied up."],
    );
    assert!(!compact_context(&mut project).contains("Found it"));
}

#[test]
fn handoff_from_sibling_subagent_does_not_suppress_last_message() {
    let mut project = TestProject::with_config("", &[]).with_started_session();
    ["a1", "a2"].iter().for_each(|id| drop(start_subagent(&mut project, id, "qa")));
    send_handoff(&project, "qa", "root", "By the first.");
    stop_subagent(&mut project, "a2", "qa", "By the second.");
    assert_eq!(list_pending_summaries(&project), ["By the first.", "By the second."]);
}

#[test]
fn snapshot_summary_is_delivered_after_compaction() {
    let mut project = TestProject::with_config(PROOF, &[]).with_started_session();
    project.host.answer("make test", Output::new(1, "", "cart is off by one"));
    (0..100).for_each(|number| drop(project.edit_file(&format!("src/{number}.rs"), "")));
    assert_eq!(project.request_stop().decision, Decision::BlockStop);
    assert_eq!(load_record(&project).turn_count, 0);
    start_subagent(&mut project, "a1", "qa");
    send_handoff(&project, "root", "writer", "Document it.");
    let context = compact_context(&mut project);
    let summary = context.split_once("Before the context was compacted:\n").unwrap().1;
    assert_contains_all(
        summary,
        &["edited: src/99.rs, src/98.rs", "`tests`", "off by one", "qa (a1)", "root -> writer (waiting"],
    );
    assert_eq!((summary.lines().count(), load_record(&project).active_agents.len()), (4, 1));

    project.request_stop();
    project.request_stop();
    assert_contains_all(compact_context(&mut project), &["Failing checks"]);
    project.host.answer("make test", Output::new(0, "", ""));
    project.edit_file("src/0.rs", "mended");
    project.request_stop();
    assert!(!compact_context(&mut project).contains("Failing checks"));
}

#[test]
fn failed_proof_run_by_agent_stays_in_snapshot_until_it_passes() {
    let mut project = TestProject::with_config(PROOF, &[]).with_started_session();
    let result = ToolResult { failed: true, ..ToolResult::default() };
    project.send_event(EventKind::PostTool { call: ToolCall::shell("make test"), result });
    assert_contains_all(compact_context(&mut project), &["Failing checks: The proof `tests`"]);
    project.report_command_output("make test", "ok");
    assert!(!compact_context(&mut project).contains("Failing checks"));
}

#[test]
fn start_commands_run_before_checks_and_not_after_compaction() {
    let config = "{checks: [{command: check}], lifecycle: {on_start: [repair, {command: chime, background: true}]}}";
    let mut project = TestProject::with_config(config, &[]);
    project.host.answer("repair", Output::new(3, "", "bad token=dummy-walrus"));
    assert_contains_all(
        &project.start_session(StartSource::Startup).notice,
        &["on_start: repair", "code 3: bad token=[REDACTED]"],
    );
    let lines: Vec<_> = project.host.executed_commands().iter().map(|command| command.command_line()).collect();
    assert_eq!(lines[..3], ["repair", "harness lifecycle background --dir /shop", "check"]);
    compact_context(&mut project);
    assert_eq!(project.count_runs("repair"), 1);
}

#[test]
fn end_command_without_result_fails_after_timeout() {
    let mut project =
        TestProject::with_config("lifecycle: {on_end: [{command: push, timeout: 10}]}", &[]).with_started_session();
    project.send_event(EventKind::SessionEnd);
    assert_eq!((project.count_runs("push"), project.count_runs("harness lifecycle end --dir /shop")), (0, 1));
    let status = || load_command_outcomes(project.as_project(), &project.policy.to_full_config().lifecycle)[0].status;
    assert_eq!(status(), Status::Unchecked);
    project.host.advance_clock(20);
    assert_eq!(status(), Status::Fail);
}

#[test]
fn stop_syncs_only_configured_mirror_and_reports_conflict_once() {
    let files = [("CLAUDE.md", "Ours."), ("AGENTS.md", "By hand."), (".claude/rules/a.md", "A.")];
    let mut plain = TestProject::with_config("", &files).with_started_session();
    plain.request_stop();
    assert!(plain.host.stat("/shop/.agents").is_none());

    let mut project = TestProject::with_config(
        "{mirror: {}, guards: {rules: [{name: copy, write: ['.agents/**'], reason: x}]}}",
        &files,
    )
    .with_started_session();
    let verdict = project.request_stop();
    assert_eq!((verdict.decision, project.read_file(".agents/rules/a.md")), (Decision::Pass, "A.".into()));
    assert_contains_all(&verdict.notice, &["AGENTS.md: was not written by a sync"]);
    assert_eq!(project.request_stop().notice, "");
}

#[test]
fn integrity_errors_are_reported_at_start_and_after_relevant_edit() {
    let router = "<!-- AUTO:INDEX:BEGIN -->\n- `.claude/rules/a.md`\n<!-- AUTO:INDEX:END -->\n";
    let mut project = TestProject::with_config("", &[("CLAUDE.md", router), (".claude/rules/a.md", "")]);
    assert!(!project.start_session(StartSource::Startup).context.contains("INTEGRITY"));
    project.host.put("/shop/.claude/rules/b.md", "");
    assert_eq!(project.edit_file("src/cart.rs", "").context, "");
    assert_contains_all(
        &project.edit_file(".claude/rules/a.md", "x").context,
        &["`.claude/rules/b.md` is not in the index", "sync"],
    );
    assert_eq!(project.edit_file(".claude/rules/a.md", "y").context, "");
    assert_contains_all(compact_context(&mut project), &["INTEGRITY"]);
}
