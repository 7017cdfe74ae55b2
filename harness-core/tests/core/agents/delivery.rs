//! Context delivery: rules count as delivered only if the model can have received them, and no text is dropped.

use harness_core::agents::{Agent, Codex, Copilot, Cursor, Gemini, OpenCode};
use harness_core::engine::StartupStage;
use harness_core::event::{EventKind, StartSource, ToolCall, ToolResult};
use harness_core::verdict::Decision;
use serde_json::json;

use super::send_post_tool;
use crate::support::{TestProject, assert_contains_all};

const UNGATED: &str = "tiers: {tier1: [{name: core, source: core.md}]}\n";
const GATED: &str = "tiers: {tier1: [{name: core, source: core.md}]}\ngates: {block_until_tier1: true}\n";
const CORE: &[(&str, &str)] = &[("core.md", "Use tabs.")];

fn generate_long_rules() -> String {
    (0..1500).map(|number| format!("Règle {number}: 一致させる, and keep it that way.\n")).collect()
}

fn assert_each_line_once(rules: &str, delivered: &str) {
    let delivered_lines: Vec<_> = delivered.lines().filter(|line| line.starts_with("Règle")).collect();
    assert!(delivered_lines.iter().copied().eq(rules.lines()), "{} lines arrived", delivered_lines.len());
}

#[test]
fn rules_are_inlined_for_agents_whose_reads_cannot_be_verified() {
    for agent in [&Codex as &dyn Agent, &Gemini, &OpenCode] {
        let mut project = TestProject::with_agent(agent, GATED, CORE);
        assert_contains_all(&project.start_session(StartSource::Startup).context, &["Use tabs."]);
        assert!(project.allows_command("ls"));
    }
    let mut project = TestProject::with_agent(&Copilot, GATED, CORE);
    assert_contains_all(
        &project.start_session(StartSource::Startup).context,
        &["read these rule files", "/shop/core.md"],
    );
    assert!(!project.allows_command("ls"));
}

#[test]
fn long_rules_span_responses_and_gate_opens_after_the_last() {
    let rules = generate_long_rules();
    for (agent, event, cap) in [(&Codex as &dyn Agent, "PreToolUse", 10_000), (&Gemini, "BeforeTool", 40_000)] {
        let mut project = TestProject::with_agent(agent, GATED, &[("core.md", &rules)]);
        let mut delivered =
            vec![project.start_session(StartSource::Startup).context, project.submit_prompt("go").context];
        // Printing the file is allowed, but does not count as delivery.
        project.report_command_output("cat core.md", &rules);
        assert_eq!(project.session.stage, StartupStage::Tier1Pending);
        for _ in 0..20 {
            let response = agent.encode(event, &project.request_command("ls")).unwrap_or_default();
            let text = response.pointer("/hookSpecificOutput/additionalContext").or(response.get("reason"));
            delivered.extend(text.map(|text| text.as_str().unwrap().to_owned()));
        }
        assert!(project.allows_command("ls") && delivered.iter().all(|text| text.len() <= cap));
        assert_each_line_once(&rules, &delivered.join("\n"));
    }
}

#[test]
fn ungated_rules_continue_after_each_tool_call() {
    let rules = generate_long_rules();
    let mut project = TestProject::with_agent(&Codex, UNGATED, &[("core.md", &rules)]);
    let mut delivered = vec![project.start_session(StartSource::Startup).context];
    for _ in 0..20 {
        assert!(project.allows_command("ls"));
        delivered.push(project.report_command_output("ls", "").context);
    }
    assert_each_line_once(&rules, &delivered.join("\n"));
    assert_eq!(delivered.last().unwrap(), "");
}

#[test]
fn line_longer_than_context_limit_is_delivered_completely() {
    let mut project = TestProject::with_agent(&Codex, GATED, &[("core.md", &"🦀".repeat(6000))]);
    let delivered: String = (0..5).map(|_| project.request_command("ls").reason).collect();
    assert_eq!(delivered.matches('🦀').count(), 6000);
}

#[test]
fn rule_file_modified_during_delivery_restarts_delivery() {
    let mut project =
        TestProject::with_agent(&Codex, GATED, &[("core.md", &generate_long_rules())]).with_started_session();
    project.host.put("/shop/core.md", format!("New first rule.\n{}", generate_long_rules()));
    assert_contains_all(&project.request_command("ls").reason, &["New first rule."]);
}

#[test]
fn undeliverable_context_is_deferred_to_next_supported_event() {
    let mut project = TestProject::with_agent(&Gemini, "edits: {save_reminder_every: 1}", &[]).with_started_session();
    let result = ToolResult { output: "x".repeat(70_000), ..ToolResult::default() };
    assert_eq!(project.send_event(EventKind::PostTool { call: ToolCall::write("a", ""), result }).context, "");
    assert_eq!(project.request_command("ls").context, "");

    project.switch_to_subagent("other");
    assert_eq!(project.report_command_output("ls", "").context, "");
    project.subagent = None;
    assert_contains_all(&project.report_command_output("ls", "").context, &["SAVE REMINDER"]);
    assert_eq!(project.report_command_output("ls", "").context, "");
}

#[test]
fn startup_context_over_byte_limit_continues_in_next_response() {
    let memory: String = (0..300).map(|number| format!("Règle {number}: 一致させること\n")).collect();
    let mut project = TestProject::with_agent(&Codex, "lifecycle: {memory: memory.md}", &[("memory.md", &memory)]);
    let delivered = [project.start_session(StartSource::Startup).context, project.submit_prompt("go").context];
    assert!(memory.len() > 10_000 && delivered.iter().all(|text| text.len() <= 10_000));
    assert_each_line_once(&memory, &delivered.join("\n"));
}

#[test]
fn compaction_without_session_start_redelivers_rules_and_memory() {
    let files = [("core.md", "Use tabs."), ("memory.md", "The shop closes at six.")];
    let compacted = |config: &str| {
        let mut project =
            TestProject::with_agent(&OpenCode, &format!("{config}lifecycle: {{memory: memory.md}}"), &files)
                .with_started_session();
        assert!(project.allows_command("ls"));
        project.send_event(EventKind::PreCompact);
        project
    };
    let mut gated = compacted(GATED);
    assert_contains_all(&gated.request_command("ls").reason, &["Use tabs."]);
    assert!(gated.allows_command("ls"));
    assert_contains_all(&gated.report_command_output("ls", "").context, &["closes at six"]);

    let mut ungated = compacted(UNGATED);
    assert_contains_all(&ungated.report_command_output("ls", "").context, &["Use tabs.", "closes at six"]);
    assert_eq!(ungated.report_command_output("ls", "").context, "");
}

#[test]
fn resume_redelivers_rules_only_for_agents_that_drop_context() {
    let resumed = |agent| {
        TestProject::with_agent(agent, GATED, CORE).with_started_session().start_session(StartSource::Resume).context
    };
    assert!(resumed(&Gemini).contains("Use tabs.") && !resumed(&Codex).contains("Use tabs."));
}

#[test]
fn asynchronous_session_start_does_not_count_as_delivery() {
    let mut project = TestProject::with_agent(&Cursor, GATED, CORE);
    assert_contains_all(&project.start_session(StartSource::Startup).context, &["Use tabs."]);
    assert_eq!(project.submit_prompt("go").context, "");
    assert_contains_all(&project.request_command("ls").reason, &["Use tabs."]);
    assert!(project.allows_command("ls"));
}

#[test]
fn subagent_without_id_has_separate_delivery_state() {
    let config = "tiers: {tier1: [{name: core, source: core.md}], tier2: [{name: db, source: db.md, triggers: [psql]}]}
gates: {block_until_tier1: true, tier2_keyword_scan: true}";
    let delegate = || ToolCall { name: "invoke_agent".into(), input: json!({"agent_name": "helper"}), actions: vec![] };
    let delegated = || {
        let mut project = TestProject::with_agent(&Gemini, config, &[("core.md", "Use tabs."), ("db.md", "Back up.")])
            .with_started_session();
        assert_eq!(project.request_tool_call(delegate()).decision, Decision::Pass);
        project
    };
    let mut project = delegated();
    assert_contains_all(&project.request_command("psql").reason, &["Use tabs.", "Back up."]);
    assert!(project.allows_command("psql"));
    send_post_tool(&mut project, delegate());
    assert!(project.allows_command("ls"));
    assert_contains_all(&project.request_command("psql").reason, &["Back up."]);

    let mut unfinished = delegated();
    unfinished.request_stop();
    assert!(unfinished.allows_command("ls"));
}
