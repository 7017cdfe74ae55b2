//! YAML parsing and in-place edits.

use harness_core::internal::formats::yaml;
use harness_core::internal::formats::yaml::add_item;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{assert_contains_all, create_seeded_config};

fn add_guard_rule(text: &str) -> harness_core::Result<String> {
    add_item("config.yaml", text, &["guards", "rules"], &json!({"name": "new"}))
}

#[test]
fn add_item_supports_block_and_flow_lists() {
    for (before, after) in [
        ("", "guards:\n  rules:\n    - name: new\n"),
        ("# guards:\na: 1", "# guards:\na: 1\nguards:\n  rules:\n    - name: new\n"),
        (
            "guards: # ours\n    packs: []\nb: 2\n",
            "guards: # ours\n    packs: []\n    rules:\n      - name: new\nb: 2\n",
        ),
        ("guards:\n  rules:\n  - old\n\n# b\nb: 2\n", "guards:\n  rules:\n  - old\n  - name: new\n\n# b\nb: 2\n"),
        ("guards:\r\n  rules:\r\n", "guards:\r\n  rules:\r\n    - name: new\r\n"),
        ("guards:\n  rules:\n  - \"a\nb\"\n", "guards:\n  rules:\n  - name: new\n  - \"a\nb\"\n"),
        ("é: 1\nguards:\n  rules: [] # none\n", "é: 1\nguards:\n  rules: [{\"name\":\"new\"}] # none\n"),
        ("guards: {rules: [old]}", "guards: {rules: [{\"name\":\"new\"}, old]}"),
        ("{\"a\": 1}", "{\"guards\": {\"rules\": [{\"name\":\"new\"}]}, \"a\": 1}"),
    ] {
        assert_eq!(add_guard_rule(before).unwrap(), after);
    }
}

#[test]
fn add_item_rejects_aliases_and_non_list_values() {
    for text in ["x: &list [a]\nguards:\n  rules: *list\n", "guards: 3\n", "guards: ~\n"] {
        assert_contains_all(add_guard_rule(text).unwrap_err(), &["cannot add an item to `guards.rules`"]);
    }
}

#[test]
fn byte_order_mark_is_not_indentation() {
    let text = "\u{feff}a: 1\nb: 2\n";
    assert_eq!(yaml::parse::<Value>("a.yaml", text).unwrap().value, json!({"a": 1, "b": 2}));
    assert_eq!(yaml::find_line(text, &["b".into()]), Some(2));
    assert_eq!(yaml::find_offset(text, &["b".into()]), text.find('2'));
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn added_string_round_trips_as_one_value(value in "[ -~é\n]{0,30}", comment in "[ -~]{0,10}") {
        let text = format!("guards: #{comment}\n  rules:\n    - old\nstop: 1\n");
        let added = add_item("config.yaml", &text, &["guards", "rules"], &json!({"reason": value})).unwrap();
        let expected = json!({"guards": {"rules": ["old", {"reason": value}]}, "stop": 1});
        prop_assert_eq!(serde_json::to_value(yaml::parse::<Value>("config.yaml", &added).unwrap().value).unwrap(), expected);
    }
}
