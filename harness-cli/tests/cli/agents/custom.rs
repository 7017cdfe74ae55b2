use serde_json::{Value, json};

use super::CONFIG;
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

fn get_verdict(project: &Sandbox, event: &Value) -> Value {
    run(project.build_command(HARNESS).args(["hook", "custom"]), event.to_string()).ok().json()
}

#[test]
fn custom_hook_returns_verdict_for_every_event() {
    let project = Sandbox::new(&[CONFIG]);
    let call = |command| json!({"name": "sh", "actions": [{"action": "shell", "command": command}]});
    for (command, decision) in [("touch forbidden", "deny"), ("touch unsure", "ask"), ("touch fine", "pass")] {
        let event = json!({"event": "pre_tool", "session_id": "s1", "call": call(command)});
        assert_eq!(get_verdict(&project, &event)["decision"], decision);
    }
    let malformed = get_verdict(&project, &json!({"event": "pre_tool", "session_id": "s1"}));
    assert_contains_all(malformed, &["\"deny\"", "missing field `call`"]);
    let unknown = get_verdict(&project, &json!({"event": "tea_break", "session_id": "s1"}));
    assert_contains_all(unknown, &["\"pass\"", "`tea_break`"]);
}

#[test]
fn documented_example_produces_documented_verdict() {
    let page = include_str!("../../../../docs/agents.md");
    let mut blocks =
        page.split("```json\n").skip(1).map(|block| block.split_once("```").unwrap().0.parse::<Value>().unwrap());
    let config = page.split("```yaml\n").nth(1).unwrap().split_once("```").unwrap().0;
    assert_eq!(get_verdict(&Sandbox::new(&[(CONFIG.0, config)]), &blocks.next().unwrap()), blocks.next().unwrap());
}

#[test]
fn documented_schemas_are_up_to_date() {
    let files = [
        ("event", include_str!("../../../../docs/event.schema.json")),
        ("verdict", include_str!("../../../../docs/verdict.schema.json")),
    ];
    for (name, committed) in files {
        let printed = Sandbox::new(&[]).run_harness(&["schema", name]).ok().json();
        assert_eq!(
            printed,
            committed.parse::<Value>().unwrap(),
            "run `harness schema {name} > docs/{name}.schema.json`"
        );
    }
}
