//! Snapshots of the main messages that users and models see.

use harness_core::event::{StartSource, ToolCall};
use harness_core::policy::Policy;
use harness_core::verdict::Verdict;
use insta::assert_snapshot;

use crate::support::TestProject;

const TIERS: &str = "
tiers:
  tier1: [{name: core, source: core.md, description: Core rules}]
  tier2: [{name: ship, source: ship.md, triggers: [deploy]}]
";
const RULE_FILES: [(&str, &str); 2] = [("core.md", "Test before you stop.\n"), ("ship.md", "Tag the release.\n")];

fn create_gated_project(delivery: &str) -> TestProject {
    let gates = format!("gates: {{block_until_tier1: true, tier2_keyword_scan: true, delivery: {delivery}}}");
    TestProject::with_config(&format!("{TIERS}{gates}"), &RULE_FILES)
}

fn format_verdict(verdict: Verdict) -> String {
    let fields = [("reason", &verdict.reason), ("context", &verdict.context), ("notice", &verdict.notice)];
    let fields = fields.iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!("\n[{name}]\n{text}"));
    verdict.decision.name().to_owned() + &fields.collect::<String>()
}

#[test]
fn session_start_lists_or_includes_rule_files() {
    let start_session = |delivery| format_verdict(create_gated_project(delivery).start_session(StartSource::Startup));
    assert_snapshot!(start_session("read"), @r"
    pass
    [context]
    STARTUP: 0 OK, 0 FAIL
    Manifest: /shop/.harness/state/sessions/s1/manifest.json

    ACTION REQUIRED: read these rule files in full before you work. Other tools are held until then.
    - /shop/core.md (core, 1 line)
    ");
    assert_snapshot!(start_session("inline"), @r"
    pass
    [context]
    STARTUP: 0 OK, 0 FAIL
    Manifest: /shop/.harness/state/sessions/s1/manifest.json

    This project's rules follow. Follow them; there is no need to read their files.

    === core (core.md) ===
    Test before you stop.
    ");
}

#[test]
fn gate_names_the_unread_rule_file() {
    let mut project = create_gated_project("read").with_started_session();
    assert_snapshot!(format_verdict(project.request_command("make")), @r"
    deny
    [reason]
    Held: this call has not run. Read these rule files in full, then try again:
    - /shop/core.md (core, 1 line)
    ");
    project.report_file_read("core.md");
    assert!(project.allows_command("make"));
    assert_snapshot!(format_verdict(project.request_command("make deploy")), @r"
    deny
    [reason]
    Held: this call has not run. Read these rule files in full, then try again:
    - /shop/ship.md (ship, 1 line)
    ");
}

#[test]
fn built_in_guard_states_risk_and_alternative() {
    let mut project = TestProject::with_config("", &[(".env", "PORT=1")]).with_started_session();
    assert!(project.allows_command("git push origin trunk"));
    assert_snapshot!(format_verdict(project.request_command("git push -f origin trunk")), @r"
    deny
    [reason]
    `git push -f origin trunk` overwrites the remote's history, with any commits that others have pushed. `git push --force-with-lease` refuses when the remote has moved. (rule git.force-push)
    ");
    assert_snapshot!(format_verdict(project.request_command("rm -rf /usr")), @r"
    deny
    [reason]
    Deleting `/usr` destroys files that the system and other programs need. Specify the directory to delete, or use the package manager. (rule filesystem.delete-system)
    ");
    assert_snapshot!(format_verdict(project.request_tool_call(ToolCall::read(".env"))), @r"
    deny
    [reason]
    Reading `.env` would put its secret values in the transcript, or in a file that nothing guards. Read `.env.example`, list the names with `cut -d= -f1 FILE`, or test for one with `grep -q NAME FILE`. (rule secrets.env-file)
    ");
    assert_snapshot!(format_verdict(project.request_command("rm startup-config.yaml")), @r"
    ask
    [reason]
    Deleting `startup-config.yaml` can change or turn off the rules that apply to this session, so a person must approve it. Say what should change and why; `harness explain` shows what a rule does. (rule harness.protected-file)
    ");
    assert_snapshot!(format_verdict(project.request_command("rm -rf 'a")), @r"
    ask
    [reason]
    This command cannot be checked: a closing `'` is missing. Fix its syntax, or split it into simpler commands. (rule shell.unparsed)
    ");
}

#[test]
fn project_guard_states_its_reason() {
    let config = "guards: {rules: [
        {name: pnpm-only, command: npm install, reason: Use pnpm.},
        {name: payroll, read: data/payroll, action: ask, reason: It contains personal data.}]}";
    let mut project = TestProject::with_config(config, &[]).with_started_session();
    assert!(project.allows_command("pnpm install"));
    assert_snapshot!(format_verdict(project.request_command("cd web && npm install")), @r"
    deny
    [reason]
    `npm install` is not allowed in this project. Use pnpm. (rule pnpm-only)
    ");
    assert_snapshot!(format_verdict(project.request_command("cat data/payroll/2026.csv")), @r"
    ask
    [reason]
    Reading `data/payroll/2026.csv` needs a person's approval in this project. It contains personal data. (rule payroll)
    ");
}

#[test]
fn config_error_names_line_key_and_fix() {
    let configs = [
        "gates:\n\tdelivery: read",
        "gates:\n  delivery: inlined",
        "checks:\n  - name: build",
        "stop:\n  max_retries: many",
        "tiers:\n  tier1:\n    - name: core",
        "guards:\n  rules:\n    - name: empty",
        "guards:\n  rules:\n    - {name: generated, write: '*.{js'}",
    ];
    let errors = configs.map(|config| Policy::parse(config).unwrap_err().to_string());
    assert_snapshot!(errors.join("\n"), @r"
    startup-config.yaml:2: not valid YAML: found character that cannot start any token at line 2 column 1, while scanning for the next token; indent with spaces, not tabs
    startup-config.yaml:2: `gates.delivery`: `inlined` is not known; use one of read, inline
    startup-config.yaml:2: `checks[0]`: `command` is missing; add it
    startup-config.yaml:2: `stop.max_retries`: expected a whole number, found `many`
    startup-config.yaml:3: `core` has no `source`; name its file, or give it `type: checks`
    startup-config.yaml:3: `empty` has nothing to match; give it `command`, `read`, `write`, `create`, `content`, `pattern`, `removes` or `tool`
    startup-config.yaml:3: `guards.rules[0].write`: `*.{js` is not a path pattern: a `{` is not closed; write `\{` for the character itself
    ");
    assert_snapshot!(Policy::parse("gates:\n  block_untill_tier1: true").unwrap().warnings[0], @r"startup-config.yaml:2: unknown key `gates.block_untill_tier1`; the nearest known key is `block_until_tier1`");
}
