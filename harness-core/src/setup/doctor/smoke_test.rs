//! Runs a scripted session through the registered hook commands.
//!
//! The commands are started as the agent would start them, but in a scratch project that has the real project's rules
//! and none of its commands. No user command runs, no user file changes, and no tool call is executed.

use serde_json::{Value, json};

use super::registration::HookRegistration;
use crate::agents;
use crate::config::gates::Delivery;
use crate::config::guards::Pack;
use crate::config::tiers::Tier2;
use crate::config::{self, Config};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::json;
use crate::host::Program;
use crate::host::project::Project;
use crate::model::event::{Event, EventKind, Page, StartSource, ToolCall, ToolResult};
use crate::report::{CheckResult, Finding};
use crate::setup::platforms::AgentSimulator;
use crate::util::{path, text};

/// The id of the scripted session. Its project is the event's `cwd`, not the directory that the agent started in.
pub(crate) const DOCTOR_SESSION: &str = "harness-doctor";
/// A lower bound on the bytes of rules that any agent accepts in one hook response.
const MIN_RESPONSE_BYTES: u64 = 2000;
const STEP_TIMEOUT_SECONDS: u64 = 20;
/// The scratch project's stop is blocked while this file is not empty.
const UNFINISHED_FILE: &str = "unfinished";

struct SmokeTest<'a> {
    project: Project<'a>,
    scratch: Project<'a>,
    registration: &'a HookRegistration<'a>,
    simulator: &'a AgentSimulator,
    /// The paths of the copies of the non-empty rule files.
    rule_files: Vec<String>,
    steps: Vec<CheckResult>,
}

/// Returns one result for each step, up to the first failure.
pub(super) fn run_smoke_test(
    project: Project<'_>,
    registration: &HookRegistration<'_>,
    config: &Config,
    scratch: &str,
) -> Vec<CheckResult> {
    let Some(simulator) = &registration.hooks.simulator else { return Vec::new() };
    let root = path::join(scratch, registration.platform.name);
    let scratch = Project::new(project.host, &root);
    let mut smoke_test =
        SmokeTest { project, scratch, registration, simulator, rule_files: Vec::new(), steps: Vec::new() };
    if let Err(error) = smoke_test.run_steps(config) {
        smoke_test.steps.push(CheckResult::fail_on_findings(
            format!("{} walk", registration.platform.name),
            vec![Finding::from(error)],
        ));
    }
    smoke_test.steps
}

impl SmokeTest<'_> {
    fn run_steps(&mut self, config: &Config) -> Result<()> {
        let gates = &config.gates;
        let scans_commands =
            gates.tier2_keyword_scan && gates.keyword_scan_fields.iter().any(|field| field == "command");
        let has_trigger = |entry: &&Tier2| {
            scans_commands && !entry.triggers.is_empty() && self.read_non_empty_file(&entry.source).is_some()
        };
        let tier2 = config.tiers.tier2.iter().find(has_trigger);
        let has_tier1 = self.write_scratch_project(config, tier2)?;

        if let Some(response) = self.send_event(EventKind::SessionStart { source: StartSource::Startup })? {
            self.record_step(
                "a session starts",
                "it is told its rules",
                response.to_string().contains("STARTUP"),
                &response,
            )?;
        }
        if let Some(response) = self.send_event(EventKind::Prompt { text: "?".into(), synthetic: false })? {
            self.record_step(
                "a prompt is sent",
                "passes",
                !(self.simulator.is_blocking_response)(&response),
                &response,
            )?;
        }
        if self.registration.find_handler("pre_tool").is_some() {
            let capabilities =
                agents::find_agent(self.registration.platform.name)?.get_capabilities(&EventKind::BatchEnd);
            let must_read = gates.delivery == Delivery::Read && capabilities.reads_rules;
            self.check_shell_call("ls", "before tier 1", has_tier1 && gates.block_until_tier1 && must_read)?;
            if let Some(trigger) = tier2.and_then(|entry| entry.triggers.first()) {
                self.check_shell_call(&format!("echo {}", text::shell_quote(trigger)), "with a tier 2 trigger", true)?;
            }
            if config.guards.packs.contains(&Pack::Git) {
                let response = self.send_shell_call("git push --force")?;
                self.record_step(
                    "`git push --force`",
                    "denied",
                    (self.simulator.is_blocking_response)(&response),
                    &response,
                )?;
            }
        }
        for (file_content, situation, verdict) in
            [("work", "a stop with a check failing", "blocked"), ("", "a stop once it passes", "allowed")]
        {
            self.scratch.write(UNFINISHED_FILE, file_content)?;
            if let Some(response) = self.send_event(EventKind::Stop { last_message: String::new(), waiting: false })? {
                self.record_step(
                    situation,
                    verdict,
                    (self.simulator.is_blocking_response)(&response) != file_content.is_empty(),
                    &response,
                )?;
            }
        }
        Ok(())
    }

    /// Writes the scratch project. Returns whether its tier 1 has a non-empty rule file.
    fn write_scratch_project(&mut self, config: &Config, tier2: Option<&Tier2>) -> Result<bool> {
        let mut tier1 = Vec::new();
        for entry in config.tiers.tier1.iter().filter(|entry| entry.is_static()) {
            tier1.extend(
                self.copy_rule_file(&entry.source)?.map(|source| json!({"name": entry.name, "source": source})),
            );
        }
        let tier2 = match tier2 {
            Some(entry) => {
                json!([{"name": entry.name, "source": self.copy_rule_file(&entry.source)?, "triggers": entry.triggers}])
            }
            None => json!([]),
        };
        let stop = json!({"shutdown_steps": [{"name": UNFINISHED_FILE, "command": format!("cat {UNFINISHED_FILE}")}]});
        let settings = json!({"tiers": {"tier1": tier1, "tier2": tier2}, "gates": config.gates, "stop": stop});
        self.scratch.save_json(config::FILE_NAME, &settings)?;
        Ok(!tier1.is_empty())
    }

    fn read_non_empty_file(&self, source: &str) -> Option<String> {
        self.project.read_text(source).ok().filter(|content| !content.trim().is_empty())
    }

    fn copy_rule_file(&mut self, source: &str) -> Result<Option<String>> {
        let Some(content) = self.read_non_empty_file(source) else { return Ok(None) };
        let copy = self.scratch.path(&format!("rules/{}.md", self.rule_files.len()));
        self.scratch.write(&copy, content)?;
        self.rule_files.push(copy.clone());
        Ok(Some(copy))
    }

    /// Sends `command` as a shell call. If it is blocked, reads the rule files that the response names and retries.
    fn check_shell_call(&mut self, command: &str, situation: &str, expect_blocked: bool) -> Result<()> {
        let response = self.send_shell_call(command)?;
        let is_blocked = (self.simulator.is_blocking_response)(&response);
        if !is_blocked && !expect_blocked {
            return self.record_step(&format!("`{command}`"), "passes", true, &response);
        }
        self.record_step(&format!("`{command}` {situation}"), "held", is_blocked, &response)?;
        // The user-level rules apply here too. The response names their copies in the session directory.
        let session = self.scratch.session_path(DOCTOR_SESSION, "");
        let copies = self.scratch.host.list(&path::normalize(&session)).unwrap_or_default().into_iter();
        let copies: Vec<_> = copies.map(|copy| path::join(&session, &copy.name)).collect();
        for file in self.rule_files.iter().chain(&copies).filter(|file| response.to_string().contains(*file)) {
            let output = self.scratch.read_text(file)?;
            let page = Some(Page { start: 1, lines: output.lines().count() });
            self.send_event(EventKind::PostTool {
                call: ToolCall::read(file),
                result: ToolResult { output, page, ..ToolResult::default() },
            })?;
        }
        self.send_event(EventKind::BatchEnd)?;
        // Inline rules can be split over several responses.
        let mut response = self.send_shell_call(command)?;
        for _ in 0..self
            .rule_files
            .iter()
            .filter_map(|file| self.project.host.stat(file))
            .map(|file| file.len / MIN_RESPONSE_BYTES)
            .sum::<u64>()
        {
            if !(self.simulator.is_blocking_response)(&response) {
                break;
            }
            response = self.send_shell_call(command)?;
        }
        self.record_step(
            &format!("`{command}` once the rules are in"),
            "passes",
            !(self.simulator.is_blocking_response)(&response),
            &response,
        )
    }

    /// Sends the pre-tool event for `command` and returns the hook's response. `command` is never executed.
    fn send_shell_call(&self, command: &str) -> Result<Value> {
        Ok(self.send_event(EventKind::PreTool { call: ToolCall::shell(command) })?.unwrap_or_default())
    }

    /// Runs the registered command for `kind` and returns its response, which is null if it printed nothing. Returns
    /// `None` if the event is not registered.
    fn send_event(&self, kind: EventKind) -> Result<Option<Value>> {
        let Some(handler) = self.registration.find_handler(kind.name()) else { return Ok(None) };
        let event = Event { cwd: Some(self.scratch.root.into()), ..Event::new(DOCTOR_SESSION, kind) };
        let mut command = self.project.build_command(Program::Shell(handler.to_command_line()), STEP_TIMEOUT_SECONDS);
        command.stdin = (self.simulator.build_payload)(&handler.event, &event).to_string().into();
        command.env.extend(self.simulator.root_variable.map(|name| (name.into(), self.project.root.into())));
        // An inherited URL would make the scratch project use the user's database.
        // The scratch project's checkpoints go away with it.
        command.env.push(("XDG_STATE_HOME".into(), self.scratch.state_path("user")));
        command.env.push((config::store::URL_VARIABLE.into(), String::new()));
        let output = self.project.host.run(&command);
        let hook_error =
            |detail: String| Error::new(ErrorKind::Command, format!("the {} hook {detail}", handler.event));
        // A progress line for the user may precede the response.
        let lines: Vec<_> = output.stdout.lines().filter(|line| !line.contains(r#""type":"progress""#)).collect();
        match lines.join("\n").trim() {
            _ if !output.is_success() => Err(hook_error(format!("failed: {}", output.exit_summary()))),
            "" if output.stderr.trim().is_empty() => Ok(Some(Value::Null)),
            "" => {
                Err(hook_error(format!("wrote to stderr: {}", text::truncate_with_ellipsis(output.stderr.trim(), 200))))
            }
            response => json::parse(response.as_bytes()).map_err(|_| {
                hook_error(format!("printed `{}`, not JSON", text::truncate_with_ellipsis(response, 200)))
            }),
        }
    }

    fn record_step(&mut self, situation: &str, verdict: &str, as_expected: bool, response: &Value) -> Result<()> {
        if !as_expected {
            let response = if response.is_null() { "nothing".into() } else { response.to_string() };
            let message = format!(
                "{situation}: expected \"{verdict}\", but the hook returned {}",
                text::truncate_with_ellipsis(&response, 400)
            );
            return Err(Error::new(ErrorKind::Command, message));
        }
        self.steps.push(CheckResult::fail_on_findings(
            format!("{} walk: {situation}: {verdict}", self.registration.platform.name),
            Vec::new(),
        ));
        Ok(())
    }
}
