//! End-to-end tests of the feedback loop: hooks write the event log, and the commands read it.

mod transcripts;

use serde_json::json;

use crate::support::{HARNESS, Sandbox, assert_contains_all};

const CONFIG: &str = "tiers:
  tier1: [{name: core, source: core.md}]
  tier2: [{name: ship, source: ship.md, triggers: [deploy]}, {name: idle, source: ship.md, triggers: [never]}]
gates: {tier2_keyword_scan: true, delivery: inline}
";
const INCIDENT_FLAGS: [&str; 4] = ["--happened", "It ran npm", "--cause", "Nothing says so"];

fn create_project() -> Sandbox {
    Sandbox::new(&[("startup-config.yaml", CONFIG), ("core.md", "Be kind.\n"), ("ship.md", "Tag first.\n")])
}

fn record_session(project: &Sandbox, id: &str, command: &str) {
    project.send_event("SessionStart", json!({"session_id": id, "source": "startup"}));
    project
        .send_event("PreToolUse", json!({"session_id": id, "tool_name": "Bash", "tool_input": {"command": command}}));
}

#[test]
fn lesson_becomes_rule_and_escalates_to_guard() {
    let project = create_project();
    record_session(&project, "before", "npm install");
    let learn = [&["learn", "Use pnpm.", "--name", "pnpm"][..], &INCIDENT_FLAGS].concat();
    assert_contains_all(
        project.run_harness(&learn).ok().stdout,
        &["Learned `pnpm` at core.md:5", "changed .harness/lessons.jsonl"],
    );
    assert_contains_all(project.send_event("SessionStart", json!({"source": "startup"})), &["- Use pnpm."]);
    let rejected = project.run_harness(&learn);
    assert_eq!(rejected.code, 2);
    assert_contains_all(rejected.stderr, &["core.md:5: this rule already exists", "--again"]);

    (0..3).for_each(|_| _ = project.run_harness(&["learn", "--again", "pnpm", "--happened", "Again"]).ok());
    assert_contains_all(project.run_harness(&["rules"]).ok().stdout, &["Escalate `pnpm`: it was violated 3 times"]);
    assert_contains_all(
        project.run_harness(&["replay"]).ok().stdout,
        &["1 call in 1 session: 0 verdicts would change"],
    );

    project.run_harness(&["learn", "--again", "pnpm", "--guard-command", "npm install"]).ok();
    assert_contains_all(
        project.run_harness(&["replay"]).ok().stdout,
        &["pass -> deny  pnpm: 1 call in 1 session", "Bash npm install"],
    );
    assert_contains_all(project.send_pre_shell("npm install"), &["deny", "Use pnpm."]);
    assert!(project.send_pre_shell("pnpm install").is_null());
    assert_contains_all(project.run_harness(&["rules"]).ok().stdout, &["The decision log suggests no change"]);
}

#[test]
fn learn_requires_approval_but_read_only_commands_do_not() {
    let project = create_project();
    assert_contains_all(project.send_pre_shell("harness learn x --happened y --cause z"), &["\"ask\""]);
    for command in ["harness learn x --dry-run", "harness rules", "harness replay", "harness report"] {
        assert!(project.send_pre_shell(command).is_null(), "{command}");
    }
    assert_contains_all(
        project.run_harness(&["report", "-o", "startup-config.yaml"]).stderr,
        &["use a file name that ends in `.html`"],
    );
    assert_eq!(project.read("startup-config.yaml"), CONFIG);
}

#[test]
fn doctor_and_lint_pass_with_lesson_in_each_scope() {
    let project = Sandbox::with_git_repo(&[]);
    project.run_harness(&["init", "--non-interactive", "--level", "4", "--with", "kit"]).ok();
    for scope in ["--skill=capture-learning", "--tier2=release", "--project", "--router", "--user", "--environment"] {
        project.run_harness(&[&["learn", &format!("Mind {scope}."), scope][..], &INCIDENT_FLAGS].concat()).ok();
    }
    project.run_harness(&["doctor"]).ok();
    project.run_harness(&["lint"]).ok();
    assert_contains_all(
        project.send_event("SessionStart", json!({"source": "startup"})),
        &["personal-rules", "environment-notes"],
    );
}

#[test]
fn concurrent_learn_commands_preserve_all_lessons() {
    let project = create_project();
    let start = |number| {
        let mut command = project.build_command(HARNESS);
        command
            .args(["learn", &format!("Mind step {number}.")])
            .args(INCIDENT_FLAGS)
            .stdout(std::process::Stdio::null());
        command.spawn().unwrap()
    };
    let children: Vec<_> = (0..6).map(start).collect();
    children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    assert_eq!(project.read("core.md").matches("- Mind step").count(), 6);
    assert_eq!(project.read(".harness/lessons.jsonl").lines().count(), 6);
}

#[test]
fn suggestions_and_statistics_reflect_recorded_events() {
    let project = create_project();
    (0..20).for_each(|number| {
        record_session(&project, &format!("s{number}"), if number < 11 { "echo deploy" } else { "ls" })
    });
    assert_contains_all(
        project.run_harness(&["rules"]).ok().stdout,
        &["Promote `ship`: 11 of the last 20", "Retire `idle`"],
    );
    assert_eq!(project.run_harness(&["replay", "--format", "json"]).ok().json()["changed"], 0);

    let report = project.run_harness(&["report", "--format", "json"]).ok().json();
    let (totals, context) = (&report["figures"]["totals"], &report["figures"]["context"]);
    assert_eq!([&totals["sessions"], &totals["held"], &context[0]["loads"], &context[1]["loads"]], [20, 11, 20, 11]);
    assert_contains_all(project.read(".harness/state/report.html"), &["<code>tier2.ship</code>", "Bash echo deploy"]);
}

#[test]
fn report_days_option_excludes_old_events() {
    let project = create_project();
    record_session(&project, "new", "ls");
    project.write(
        ".harness/state/log/2020-01-01.jsonl",
        "{\"time\":\"2020-01-01T00:00:00Z\",\"session\":\"old\",\"event\":\"stop\"}\n",
    );
    assert_contains_all(project.run_harness(&["report"]).ok().stdout, &["2 sessions, 3 events"]);
    assert_contains_all(
        project.run_harness(&["report", "--days", "7", "-o", "out/r.html"]).ok().stdout,
        &["out/r.html (1 session, 2 events"],
    );
}

#[test]
fn replay_with_proposed_config_has_no_side_effects() {
    let project = create_project();
    record_session(&project, "s1", "touch ran");
    let proposed = "checks: [{command: touch ran}]\nguards: {rules: [{name: calm, command: touch}]}\ngaurds: 1\n";
    project.write("proposed.yaml", proposed);
    let state = || {
        crate::support::run(project.build_command("sh").args(["-c", "find . -type f | sort | xargs cksum"]), "")
            .ok()
            .stdout
    };
    let before = state();
    let replayed = project.run_harness(&["replay", "--config", "proposed.yaml"]).ok().stdout;
    assert_contains_all(replayed, &["pass -> deny  calm", "Note: proposed.yaml:3"]);
    assert_eq!(state(), before);

    project.write("proposed.yaml", "guards:\n  rules: [{name: empty}]\n");
    assert_contains_all(
        project.run_harness(&["replay", "--config", "proposed.yaml"]).stderr,
        &["proposed.yaml:2: `empty` has nothing"],
    );
    assert_contains_all(
        project.run_harness(&["replay", "--config", "absent.yaml"]).stderr,
        &["absent.yaml: no such file"],
    );
    assert_contains_all(project.run_harness(&["replay", ".harness/state/log"]).ok().stdout, &["1 call in 1 session"]);
}
