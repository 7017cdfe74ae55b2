//! Guard rules and packs. Commands are only evaluated, never executed.

mod cases;
mod conditions;
mod packs;
mod properties;
mod recipes;
mod rules;

use harness_core::engine::{Engine, Session};
use harness_core::event::{Event, EventKind, ToolCall};
use harness_core::policy::Policy;
use harness_core::verdict::Verdict;

use crate::support::TestProject;

pub const ROOT: &str = "/home/ana/shop";

/// Creates a project with the files that `pairs.txt` refers to.
pub fn create_sample_project() -> TestProject {
    let project = TestProject::with_root(ROOT, &[]);
    project.host.set_env("HOME", "/home/ana");
    let files = "startup-config.yaml README.md .env .env.example .git/HEAD .git/refs/heads/docs docs/index.md \
                 .git/hooks/pre-push src/cart.rs target/debug/shop vendor/zed/VERSION .claude/settings.json .harness/state/policy.bin";
    files.split(' ').for_each(|file| project.write_file(file, ""));
    project.write_file("certs/site.pem", "-----BEGIN CERTIFICATE-----\n-----BEGIN PRIVATE KEY-----\n");
    project.write_file("certs/issued.pem", "-----BEGIN CERTIFICATE-----\n");
    project.host.put("/home/ana/.npmrc", "//registry.example.com/:_authToken=dummy\n");
    project.write_file(".npmrc", "//registry.example.com/:_authToken=${TOKEN}\n");
    project.host.create_symlink(&format!("{ROOT}/settings"), &format!("{ROOT}/.env"));
    project
}

fn create_pre_tool_event(call: ToolCall) -> Event {
    Event::new("s1", EventKind::PreTool { call })
}

impl TestProject {
    /// Handles `event` in a new session under `config`.
    fn evaluate_event(&self, config: &str, event: &Event) -> Verdict {
        Engine::new(self.as_project(), &Policy::parse(config).unwrap()).handle(&mut Session::default(), event)
    }
}

fn evaluate_call(config: &str, call: ToolCall) -> Verdict {
    create_sample_project().evaluate_event(config, &create_pre_tool_event(call))
}

/// Parses `pairs.txt` into `(dangerous command, safe command, rule, decision)` tuples.
fn load_command_pairs() -> Vec<(String, String, &'static str, &'static str)> {
    let (mut pairs, mut heading, mut dangerous) = (Vec::new(), ("", ""), "");
    for line in include_str!("pairs.txt").lines().chain(include_str!("infrastructure_pairs.txt").lines()) {
        match line.split_at_checked(2) {
            Some(("- ", command)) => dangerous = command,
            Some(("+ ", safe)) => {
                pairs.push((dangerous.replace('⏎', "\n"), safe.replace('⏎', "\n"), heading.0, heading.1))
            }
            _ if line.starts_with('[') => heading = line.trim_matches(['[', ']']).split_once(' ').unwrap(),
            _ => {}
        }
    }
    pairs
}
