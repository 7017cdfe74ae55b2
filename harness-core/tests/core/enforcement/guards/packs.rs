use harness_core::event::{Action, ToolCall};
use harness_core::verdict::{Decision, Verdict};

use super::{ROOT, create_pre_tool_event, create_sample_project, evaluate_call, load_command_pairs};
use crate::support::TestProject;

fn evaluate_command(command: &str) -> Verdict {
    evaluate_call("", ToolCall::shell(command))
}

#[test]
fn dangerous_commands_are_blocked_and_safe_counterparts_pass() {
    let mut mismatches = Vec::new();
    for (dangerous, safe, rule, decision) in load_command_pairs() {
        let verdict = evaluate_command(&dangerous);
        if verdict.decision.name() != decision || !verdict.rules.iter().any(|matched_rule| matched_rule == rule) {
            mismatches.push(format!("{dangerous}: expected {decision} by {rule}, got {:?}", verdict.rules));
        }
        if evaluate_command(&safe) != Verdict::default() {
            mismatches.push(format!("{safe}: {}", evaluate_command(&safe).reason));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
    assert!(load_command_pairs().len() >= 150);
}

#[test]
fn denial_states_risk_and_safe_alternative() {
    assert_eq!(
        evaluate_command("git restore src").reason,
        "`git restore src` discards uncommitted changes, which git cannot recover. `git stash push -- PATH` \
         clears them and keeps a copy; `git reset --keep` moves the branch without loss. (rule git.discard-changes)"
    );
}

#[test]
fn only_enabled_packs_are_evaluated() {
    let get_decision = |packs: &str, command: &str| {
        evaluate_call(&format!("guards: {{packs: {packs}}}"), ToolCall::shell(command)).decision
    };
    assert_eq!(get_decision("[git]", "git push -f"), Decision::Deny);
    assert_eq!(get_decision("[git]", "cat .env"), Decision::Pass);
    assert_eq!(get_decision("[]", "git push -f; echo 'unclosed"), Decision::Pass);
}

#[test]
fn guards_apply_to_file_tools() {
    let search = |path: &str, glob: Option<&str>| ToolCall {
        name: "Grep".into(),
        actions: vec![Action::Search { path: path.into(), glob: glob.map(String::from) }],
        ..ToolCall::default()
    };
    for (call, decision) in [
        (ToolCall::read(".env"), Decision::Deny),
        (ToolCall::read("src/../.env"), Decision::Deny),
        (ToolCall::read("settings"), Decision::Deny),
        (ToolCall::read(".env.example"), Decision::Pass),
        (ToolCall::read("~/.ssh/id_ed25519"), Decision::Deny),
        (ToolCall::read("~/.ssh/id_ed25519.pub"), Decision::Pass),
        (ToolCall::read("src/env.rs"), Decision::Pass),
        (search(".env", None), Decision::Deny),
        (search(".", Some("**/.env*")), Decision::Deny),
        (search(".env.example", None), Decision::Pass),
        (search(".", Some("*")), Decision::Pass),
        (search("", None), Decision::Pass),
        (ToolCall::write("startup-config.yaml", ""), Decision::Ask),
        (ToolCall::write(".harness/state/x", ""), Decision::Ask),
        (ToolCall::write("/home/ana/.gemini/settings.json", ""), Decision::Ask),
        (ToolCall::write(".harness/drift-log.md", ""), Decision::Pass),
        (ToolCall::write("examples/startup-config.yaml", ""), Decision::Pass),
        (ToolCall::read("startup-config.yaml"), Decision::Pass),
    ] {
        assert_eq!(evaluate_call("", call.clone()).decision, decision, "{call:?}");
    }
}

#[test]
fn deletion_follows_symlink_only_with_trailing_slash() {
    let project = create_sample_project();
    project.host.create_symlink(&format!("{ROOT}/mine"), "/home/ana");
    let get_decision = |command| project.evaluate_event("", &create_pre_tool_event(ToolCall::shell(command))).decision;
    assert_eq!(get_decision("rm -rf mine/"), Decision::Deny);
    assert_eq!(get_decision("rm -rf mine/*"), Decision::Deny);
    assert_eq!(get_decision("rm -rf mine/Documents"), Decision::Deny);
    assert_eq!(get_decision("rm -rf mine"), Decision::Pass);
}

#[test]
fn checkout_prefers_branch_over_directory_of_same_name() {
    assert_eq!(evaluate_command("git checkout docs").decision, Decision::Pass);
    assert_eq!(evaluate_command("git checkout src").decision, Decision::Deny);
}

#[test]
fn windows_paths_are_compared_case_insensitively() {
    let project = TestProject::with_root("E:/work/shop", &[]);
    let config = "guards: {rules: [{name: keys, write: [keys/**]}]}";
    let get_decision = |call| project.evaluate_event(config, &create_pre_tool_event(call)).decision;
    assert_eq!(get_decision(ToolCall::write(r"E:\work\shop\Keys\a.txt", "")), Decision::Deny);
    assert_eq!(get_decision(ToolCall::write(r"e:\Work\shop\Startup-Config.yaml", "")), Decision::Ask);
    assert_eq!(get_decision(ToolCall::shell("rm -rf /e/work/shop")), Decision::Deny);
    assert_eq!(get_decision(ToolCall::write(r"E:\work\shop\Keyboards\a.txt", "")), Decision::Pass);
}

#[test]
fn unparsable_command_does_not_pass() {
    assert_eq!(evaluate_command("git push -f; echo 'unclosed").decision, Decision::Deny);
    let nested = |depth| format!("{}ls{}", "echo $(".repeat(depth), ")".repeat(depth));
    assert_eq!(evaluate_command(&nested(20)).decision, Decision::Pass);
    for line in [
        nested(10_000),
        format!("{}ls", "sudo ".repeat(5_000)),
        format!("echo {}", "a".repeat(1 << 20)),
        format!("a=ab; {}", "a=$a$a; ".repeat(64)),
        format!("echo {}", "{a,b}".repeat(64)),
        format!("rg {}", "-g a b ".repeat(5_000)),
        format!("git {}status", "-C folder ".repeat(5_000)),
        (0..40).fold("f0() { :; }".into(), |line, n| format!("{line}; f{}() {{ f{n}; f{n}; }}", n + 1)),
        r#"t='trap "$t" EXIT'; eval "$t""#.into(),
        r#"a='eval "$a"; eval "$a"'; eval "$a""#.into(),
    ] {
        assert_eq!(evaluate_command(&line).rules, ["shell.unparsed"], "{}", &line[..20]);
    }
}

#[test]
fn long_script_is_evaluated_completely() {
    let script = "echo one two three > /dev/null\n".repeat(10_000);
    assert_eq!(evaluate_command(&script).decision, Decision::Pass);
    assert_eq!(evaluate_command(&(script + "git push -f")).rules, ["git.force-push"]);
}

#[test]
fn project_rule_applies_through_unknown_wrapper() {
    let config = "guards: {rules: [{name: pnpm-only, command: npm install}]}";
    assert_eq!(evaluate_call(config, ToolCall::shell("sfw npm install zod")).decision, Decision::Deny);
    assert_eq!(evaluate_call(config, ToolCall::shell("man npm install")).decision, Decision::Pass);
}
