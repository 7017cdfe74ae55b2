//! Lessons, advice, replays and the report, on an in-memory host.

mod learn;
mod replay;
mod report;
mod rule_files;
mod rules;

use harness_core::Result;
use harness_core::config::Config;
use harness_core::internal::config::user::UserConfig;
use harness_core::internal::feedback::learn::{LearnRequest, Learned, Learner};
use harness_core::internal::feedback::{Record, RuleInventory};
use serde_json::{Value, json};

use crate::support::TestProject;

const CONFIG: &str = "startup-config.yaml";

impl TestProject {
    /// Creates a project with `HOME` set to `/home/dev`.
    fn with_home(files: &[(&str, &str)]) -> Self {
        let project = Self::new(files);
        project.host.set_env("HOME", "/home/dev");
        project
    }

    /// Returns the exact content of `file`, or an empty string if it does not exist.
    fn read_file_or_empty(&self, file: &str) -> String {
        String::from_utf8(self.as_project().read(file).unwrap_or_default()).unwrap()
    }

    fn load_merged_config(&self) -> Config {
        let user_config =
            UserConfig::parse("/home/dev", &self.read_file_or_empty("~/.config/harness/startup-config.yaml")).unwrap();
        user_config.merge_under(&self.as_project().read_text(CONFIG).unwrap_or_default()).unwrap().value
    }

    fn learn_rule(&self, rule: &str, extra_fields: Value) -> Result<Learned> {
        let request = merge_json(json!({"rule": rule, "happened": "It broke", "cause": "Nobody said"}), extra_fields);
        let (request, config): (LearnRequest, _) =
            (serde_json::from_value(request).unwrap(), self.load_merged_config());
        let inventory = &RuleInventory::load(self.as_project(), &config, &[]);
        Learner { inventory, is_set_up: self.as_project().is_file(CONFIG), extensions: &() }.learn(&request)
    }

    #[track_caller]
    fn get_learn_error(&self, rule: &str, extra_fields: Value) -> String {
        self.learn_rule(rule, extra_fields).unwrap_err().to_string()
    }
}

fn merge_json(mut object: Value, extra_fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(extra_fields.as_object().unwrap().clone());
    object
}

/// Creates a decision log record for session `s1`, dated Monday 2026-03-02.
fn create_record(event: &str, extra_fields: Value) -> Record {
    let defaults =
        json!({"version": 1, "time": "2026-03-02T09:00:00Z", "agent": "claude", "session": "s1", "event": event});
    serde_json::from_value(merge_json(defaults, extra_fields)).unwrap()
}

/// Creates the record of a shell call. `command` is never executed.
fn create_shell_record(command: &str, extra_fields: Value) -> Record {
    create_record(
        "pre_tool",
        merge_json(json!({"tool": "Bash", "actions": [{"action": "shell", "command": command}]}), extra_fields),
    )
}

fn create_denial_fields(rule: &str) -> Value {
    json!({"decision": "deny", "rules": [rule], "objected": [rule]})
}
