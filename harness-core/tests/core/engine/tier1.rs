use harness_core::event::{EventKind, StartSource, ToolCall, ToolResult};
use harness_core::host::Output;
use harness_core::verdict::Decision;

use crate::support::{TestProject, assert_contains_all};

const CONFIG: &str = "tiers: {tier1: [{name: core, source: rules/core.md}]}\ngates: {block_until_tier1: true}\n";
const RULES: &str = "one\ntwo\n\nfour\nfive\n";

fn create_gated_project() -> TestProject {
    TestProject::with_config(CONFIG, &[("rules/core.md", RULES)]).with_started_session()
}

#[test]
fn tool_calls_are_blocked_until_rule_file_is_read() {
    let mut project = TestProject::with_config(CONFIG, &[("rules/core.md", RULES)]);
    assert_contains_all(
        &project.start_session(StartSource::Startup).context,
        &["STARTUP: 0 OK, 0 FAIL", "/shop/rules/core.md"],
    );
    assert_contains_all(&project.submit_prompt("go").context, &["STARTUP INCOMPLETE", "/shop/rules/core.md"]);
    assert_contains_all(&project.request_command("ls").reason, &["/shop/rules/core.md"]);
    assert_eq!(project.request_tool_call(ToolCall::read("README.md")).decision, Decision::Pass);
    project.report_file_read("rules/core.md");
    assert!(project.allows_command("ls"));
    assert_eq!(project.submit_prompt("go on").context, "");
    assert_eq!(project.session.completed_reads, ["core"]);
}

#[test]
fn failed_empty_or_unrelated_read_does_not_open_gate() {
    let mut project = create_gated_project();
    project.request_tool_call(ToolCall::read("rules/core.md"));
    let failed = ToolResult { failed: true, output: RULES.into(), ..ToolResult::default() };
    project.send_event(EventKind::PostTool { call: ToolCall::read("rules/core.md"), result: failed });
    project.host.put("/shop/other/core.md", RULES);
    project.report_file_read("other/core.md");
    project.report_page_read("rules/core.md", 99, 0);
    assert!(!project.allows_command("ls"));
}

#[test]
fn partial_reads_accumulate() {
    let mut project = create_gated_project();
    project.report_page_read("rules/core.md", 1, 1);
    project.report_page_read("rules/core.md", 1, 1);
    project.report_page_read("rules/core.md", 5, 1);
    assert_contains_all(&project.request_command("ls").reason, &["lines 2 to 4 are still unread"]);
    project.report_page_read("rules/core.md", 2, 3);
    assert!(project.allows_command("ls"));
}

#[test]
fn printing_rule_file_is_allowed_and_counts_printed_lines() {
    let mut project = create_gated_project();
    assert!(project.allows_command("cat rules/core.md"));
    assert!(!project.allows_command("cat README.md"));
    assert!(!project.allows_command("cat rules/core.md && touch x"));
    project.report_command_output("head -2 rules/core.md", "one\ntwo\n");
    assert!(!project.allows_command("ls"));
    project.report_command_output("cat -n rules/core.md | tail -2", "     4\tfour\n     5\tfive\n");
    assert!(project.allows_command("ls"));
}

#[test]
fn wildcard_print_is_allowed_only_if_all_matches_are_rule_files() {
    let mut project = create_gated_project();
    project.host.put("/shop/rules/notes.txt", "");
    assert!(project.allows_command("cat rules/*.md"));
    assert!(!project.allows_command("cat rules/*") && !project.allows_command("cat rules/*.yaml"));
    project.report_command_output("cat rules/*.md", RULES);
    assert!(project.allows_command("ls"));
}

#[test]
fn only_commit_only_commands_bypass_gate() {
    let mut project = create_gated_project();
    assert!(project.allows_command("git add -A && git commit -m \"$(cat <<'EOF'\nTidy; rm it\nEOF\n)\" && git push"));
    for command in
        ["git commit -qm x && touch passed", "git commit -m \"$(touch passed)\"", "git push; ls", "git commit-tree x"]
    {
        assert!(!project.allows_command(command), "{command}");
    }
}

#[test]
fn read_state_survives_resume_but_not_clear_or_compaction() {
    for (source, is_preserved) in
        [(StartSource::Resume, true), (StartSource::Clear, false), (StartSource::Compact, false)]
    {
        let mut project = create_gated_project();
        project.report_file_read("rules/core.md");
        assert_eq!(project.start_session(source).context.contains("rules/core.md"), !is_preserved);
        assert_eq!(project.allows_command("ls"), is_preserved, "{source:?}");
    }
}

#[test]
fn modified_rule_file_is_unread_unless_reader_modified_it() {
    let mut project = create_gated_project();
    project.report_file_read("rules/core.md");
    project.edit_file("rules/core.md", "mine\n");
    assert!(project.allows_command("ls"));
    project.host.put("/shop/rules/core.md", "theirs\n");
    assert!(!project.allows_command("ls"));
}

#[test]
fn each_subagent_must_read_rules_separately() {
    let mut project = create_gated_project();
    project.report_file_read("rules/core.md");
    project.switch_to_subagent("a1");
    assert_contains_all(&project.send_event(EventKind::SubagentStart).context, &["/shop/rules/core.md"]);
    assert!(!project.allows_command("ls"));
    project.report_file_read("rules/core.md");
    assert!(project.allows_command("ls"));
    project.start_session(StartSource::Compact);
    assert!(!project.allows_command("ls"));
    project.switch_to_subagent("a2");
    assert!(!project.allows_command("ls"));
    project.subagent = None;
    assert!(project.allows_command("ls"));
}

#[test]
fn unavailable_entries_are_reported_and_do_not_block() {
    let config =
        "gates: {block_until_tier1: true}\ntiers: {tier1: [{name: gone, source: gone.md}, {name: report, type: checks},
        {name: backlog, type: generated, source: ./missing.sh}]}";
    let mut project = TestProject::with_config(config, &[]);
    assert_contains_all(
        &project.start_session(StartSource::Startup).notice,
        &["`gone`", "gone.md", "`backlog`", "not found"],
    );
    assert!(project.allows_command("ls"));
}

#[test]
fn generated_and_external_files_are_copied_into_session_directory() {
    let config = "gates: {block_until_tier1: true}
tiers: {tier1: [{name: ../context, type: generated, source: gen}, {name: team, source: ../team.md}]}";
    let mut project = TestProject::with_config(config, &[]);
    project.host.answer("gen", Output::new(3, "state\n", ""));
    project.host.put("/team.md", "shared\n");
    project.start_session(StartSource::Startup);
    let paths: Vec<_> = project.session.unread_files().map(|file| file.path.clone()).collect();
    assert_eq!(paths.len(), 2);
    for path in paths {
        assert!(path.starts_with("/shop/.harness/state/sessions/s1/tier1-") && !path.contains(".."), "{path}");
        project.report_file_read(&path);
    }
    assert!(project.allows_command("ls"));
}

#[test]
fn tier1_over_line_limit_produces_warning() {
    for (lines, warned) in [(1500, false), (1501, true)] {
        let mut project = TestProject::with_config(CONFIG, &[("rules/core.md", &"rule\n".repeat(lines))]);
        assert_eq!(project.start_session(StartSource::Startup).notice.contains("over the advised 1500"), warned);
    }
}

#[test]
fn health_warnings_are_sent_at_prompt_count_thresholds() {
    let mut project = create_gated_project();
    project.report_file_read("rules/core.md");
    let mut warned_prompts = Vec::new();
    for number in 1..=81 {
        project.send_event(EventKind::Prompt { text: "<task-notification>".into(), synthetic: true });
        if !project.submit_prompt("next").context.is_empty() {
            warned_prompts.push(number);
        }
    }
    assert_eq!(warned_prompts, [40, 60, 80]);
}
