use serde_json::json;

use super::{MINIMAL_PATH, SETTINGS};
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

const CONFIG: &str = "startup-config.yaml";

fn create_level_4_project() -> Sandbox {
    let project = Sandbox::with_git_repo(&[]);
    project.run_isolated(&["init", "--level", "4"]).ok();
    project
}

#[test]
fn smoke_test_reports_each_step_and_verdict() {
    let report = create_level_4_project().run_isolated(&["doctor", "--format", "json"]).ok().json();
    let names = report["results"].as_array().unwrap().iter().map(|result| result["name"].as_str().unwrap());
    let steps: Vec<_> = names.filter_map(|name| name.strip_prefix("claude walk: ")).collect();
    let expected = [
        "a session starts: it is told its rules",
        "a prompt is sent: passes",
        "`ls` before tier 1: held",
        "`ls` once the rules are in: passes",
        "`echo deploy` with a tier 2 trigger: held",
        "`echo deploy` once the rules are in: passes",
        "`git push --force`: denied",
        "a stop with a check failing: blocked",
        "a stop once it passes: allowed",
    ];
    assert_eq!(steps, expected);
    assert_contains_all(report, &["started in a subdirectory"]);
}

#[test]
fn smoke_test_runs_no_user_commands_and_is_not_recorded() {
    let touch = "touch \"$HOME/ran\"";
    let check = json!([{"name": "a", "command": touch}]);
    let config = json!({
        "tiers": {"tier1": [{"name": "a", "type": "generated", "source": touch}]},
        "checks": check,
        "cross_check": {"expected_counts": {"a": {"command": touch, "expected": 1}}},
        "stop": {"shutdown_steps": check, "proof": check},
    });
    let project = Sandbox::with_git_repo(&[(CONFIG, &config.to_string())]);
    project.run_isolated(&["init"]).ok();
    assert_contains_all(project.run_isolated(&["doctor"]).ok().stdout, &["[UNCHECKED] claude last fired", "allowed"]);
    assert!(!project.home.join("ran").exists() && !project.exists(".harness/state/sessions"));

    project.run_registered_hook("SessionStart");
    assert!(project.home.join("ran").exists());
    let report = project.run_isolated(&["doctor"]).ok().stdout;
    let line = |event: &str| report.lines().find(|line| line.trim().starts_with(event)).unwrap();
    assert!(line("SessionStart").ends_with(" ago") && line("PreToolUse").ends_with("not seen"), "{report}");
}

#[test]
fn doctor_reports_cause_of_each_misconfiguration() {
    type BreakSetup = fn(&Sandbox);
    let cases: [(BreakSetup, &str); 10] = [
        (|project| project.write(CONFIG, "gates:\n  delivry: inline\n"), "startup-config.yaml:2"),
        (|project| project.write(CONFIG, "gates: ["), "[FAIL] config"),
        (
            |project| std::fs::remove_file(project.path("rules/release.md")).unwrap(),
            "`rules/release.md` does not exist",
        ),
        (|project| project.remove_state(), "cannot find the executable"),
        (
            |project| project.write(SETTINGS, "// ours\n".to_owned() + &project.read(SETTINGS)),
            "ignores this whole file",
        ),
        (
            |project| project.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
            "`disableAllHooks` is on",
        ),
        (
            |project| project.edit_settings(|settings| settings["hooks"]["PostToolUse"] = json!([])),
            "never opens the gate",
        ),
        (
            |project| {
                project.edit_settings(|settings| {
                    settings["hooks"]["Stop"][0]["hooks"][0]["command"] = json!(": harness hook claude")
                })
            },
            "expected \"blocked\", but the hook returned nothing",
        ),
        (
            |project| {
                project.edit_settings(|settings| {
                    settings["hooks"]["Stop"][0]["hooks"][0]["command"] = json!("./harness hook claude")
                })
            },
            "the Stop hook failed: exit code 127",
        ),
        (
            |project| {
                project.edit_settings(|settings| {
                    settings["hooks"]["Stop"][0]["hooks"][0]["command"] = json!("python3 x/on_stop.py")
                })
            },
            "still runs a Python hook",
        ),
    ];
    for (break_setup, cause) in cases {
        let project = create_level_4_project();
        break_setup(&project);
        let output = project.run_isolated(&["doctor"]);
        assert_contains_all(&output.stdout, &[cause]);
        assert_eq!(output.code, 1, "{cause}");
    }
}

#[test]
fn doctor_suggests_init_for_uninitialized_project() {
    let output = Sandbox::with_git_repo(&[]).run_isolated(&["doctor"]);
    assert_eq!(output.code, 1);
    assert_contains_all(output.stdout, &["run `harness init`"]);
}

#[test]
fn doctor_warns_about_timeout_matcher_ignored_launcher_and_disable_variable() {
    let project = create_level_4_project();
    project.write(".gitignore", ".harness/");
    project.write(CONFIG, "stop: {proof: [{name: a, command: a, timeout: 900}]}");
    project.edit_settings(|settings| settings["hooks"]["PostToolUse"][0]["matcher"] = json!("Write|Edit"));
    let output =
        run(project.build_command(HARNESS).arg("doctor").env("PATH", MINIMAL_PATH).env("HARNESS_DISABLE", "1"), "")
            .ok();
    assert_contains_all(
        output.stdout,
        &["Stop has a timeout of 600 s", "only for `Write|Edit`", "git ignores", "HARNESS_DISABLE is set"],
    );
}

#[test]
fn doctor_fails_for_unsupported_client_version() {
    let project = Sandbox::with_git_repo(&[]);
    project.run_isolated(&["init"]).ok();
    for (version, code) in [("2.1.100", 1), ("2.1.358", 0)] {
        project.write_script("../bin/claude", &format!("echo '{version} (Claude Code)'"));
        let path = format!("{}:{MINIMAL_PATH}", project.path("../bin"));
        assert_eq!(run(project.build_command(HARNESS).args(["doctor", "--quick"]).env("PATH", path), "").code, code);
    }
}

#[test]
fn mistyped_tier1_type_is_not_reported_as_a_missing_file() {
    let config = "tiers: {tier1: [{name: today, type: generatd, source: date}, {name: core, source: gone.md}]}";
    let output = Sandbox::with_git_repo(&[("startup-config.yaml", config)]).run_harness(&["doctor", "--quick"]);
    assert_contains_all(&output.stdout, &["did you mean `generated`?", "`gone.md` does not exist"]);
    assert!(!output.stdout.contains("`date` does not exist"));
}

#[test]
fn missing_skill_command_event_is_reported_until_init_adds_it() {
    let project = create_level_4_project();
    let mut settings: serde_json::Value = serde_json::from_str(&project.read(SETTINGS)).unwrap();
    settings["hooks"].as_object_mut().unwrap().remove("PreSkillShellCommand").unwrap();
    project.write(SETTINGS, settings.to_string());
    let run_doctor = || project.run_isolated(&["doctor", "--quick"]).ok().stdout;
    assert_contains_all(run_doctor(), &["PreSkillShellCommand is not registered", "run `harness init`"]);
    project.run_isolated(&["init"]).ok();
    assert!(project.read(SETTINGS).contains("hook claude PreSkillShellCommand"));
    assert!(!run_doctor().contains("is not registered"));
}
