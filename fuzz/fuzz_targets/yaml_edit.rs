//! Fuzzes in-place YAML edits: an edit either succeeds or leaves the file unchanged.

#![no_main]

use harness_core::config::{Config, FILE_NAME};
use harness_core::cross_check;
use harness_core::internal::formats::yaml;
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let item = json!({"name": "added", "command": "a: 'b' # c"});
    for keys in [&["checks"][..], &["guards", "rules"]] {
        let Ok(edited) = yaml::add_item(FILE_NAME, text, keys, &item) else { continue };
        let tree = yaml::parse::<Value>(FILE_NAME, &edited).unwrap().value;
        let list = keys.iter().fold(&tree, |node, key| &node[key]);
        assert!(list.as_array().unwrap().contains(&item));
        let mut kept = edited.chars();
        assert!(text.chars().all(|old| kept.any(|new| new == old)));
    }

    let Ok(config) = Config::parse(FILE_NAME, text) else { return };
    harness_fuzz::with_command_output(&[(FILE_NAME, text)], "7", |project| {
        let results = cross_check::run(project, &config.value.cross_check);
        let now = project.read(FILE_NAME).unwrap();
        assert_eq!(results.iter().any(cross_check::CountResult::has_updated_config), now != text.as_bytes());
        Config::parse(FILE_NAME, &project.read_text(FILE_NAME).unwrap()).unwrap();
    });
});
