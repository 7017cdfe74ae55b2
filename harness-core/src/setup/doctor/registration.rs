//! Compares an agent's registered hooks with those that the config requires.

use crate::config::Config;
use crate::config::edits::FormatterTrigger;
use crate::config::gates::Delivery;
use crate::config::stop::CleanRepos;
use crate::error::{Error, Optional};
use crate::host::project::Project;
use crate::report::{CheckResult, Finding};
use crate::setup::plan::json::JsonDocument;
use crate::setup::platforms::{HookEvent, HookSpec, Platform};
use crate::setup::registration::{Handler, compute_timeout_seconds, list_handlers};

/// The hooks that are registered in one agent's settings files.
pub(super) struct HookRegistration<'a> {
    project: Project<'a>,
    pub platform: &'static Platform,
    pub hooks: &'static HookSpec,
    /// Every handler, including those that do not run harness, with its file.
    handlers: Vec<(&'static str, Handler)>,
    read_errors: Vec<Error>,
}

impl<'a> HookRegistration<'a> {
    pub(crate) fn load(project: Project<'a>, platform: &'static Platform, hooks: &'static HookSpec) -> Self {
        let mut registration = Self { project, platform, hooks, handlers: Vec::new(), read_errors: Vec::new() };
        for file in [hooks.file].into_iter().chain(hooks.other_files.iter().copied()) {
            match project.read_text(file).and_then(|text| JsonDocument::parse(file, &text)).optional() {
                Ok(document) => {
                    registration.handlers.extend(document.iter().flat_map(list_handlers).map(|handler| (file, handler)))
                }
                Err(error) => registration.read_errors.push(error),
            }
        }
        registration
    }

    /// Whether any handler runs harness or a legacy Python hook.
    pub(crate) fn is_present(&self) -> bool {
        self.iter_harness_handlers().next().is_some()
            || self.handlers.iter().any(|(_, handler)| handler.is_python_hook(self.project))
    }

    pub(crate) fn uses_launcher(&self) -> bool {
        self.iter_harness_handlers().any(|(_, handler)| handler.is_generated())
    }

    /// Returns the harness handler of the event with `role`.
    pub(crate) fn find_handler(&self, role: &str) -> Option<&Handler> {
        let event = self.hooks.events.iter().find(|event| event.role == role)?;
        self.iter_harness_handlers().map(|(_, handler)| handler).find(|handler| handler.event == event.name)
    }

    pub(crate) fn run_checks(&self, config: &Config) -> Vec<CheckResult> {
        let (agent, hooks) = (self.platform.name, self.hooks);
        let mut errors: Vec<Finding> = self.read_errors.iter().cloned().map(Finding::from).collect();
        let mut warnings = Vec::new();
        if errors.is_empty() {
            errors.extend((hooks.find_blocking_settings)(self.project));
            hooks.events.iter().for_each(|event| self.check_event(event, config, &mut errors, &mut warnings));
        }
        for (file, handler) in self.handlers.iter().filter(|(_, handler)| handler.is_python_hook(self.project)) {
            let message = format!("{} still runs a Python hook; `harness init` replaces it", handler.event);
            errors.push(Finding::with_location(*file, None, message));
        }
        let is_registered =
            |event: &HookEvent| self.iter_harness_handlers().any(|(_, handler)| handler.event == event.name);
        let has_recent_event = hooks.events.iter().any(|event| event.is_recent && is_registered(event));
        let outdated = has_recent_event.then(|| (hooks.check_client_version)(self.project)).flatten();
        errors.extend(outdated.map(|cause| {
            Finding::with_location(hooks.file, None, format!("{cause}; update it, or run `harness init`"))
        }));
        warnings.extend(hooks.caveat.map(Finding::new));

        let registration_result = CheckResult::fail_on_findings(format!("{agent} wiring"), errors);
        let harness_handlers: Vec<_> = self.iter_harness_handlers().map(|(_, handler)| handler).collect();
        let trust_finding =
            hooks.check_trust.map(|check_trust| check_trust(self.project, &harness_handlers).map(Finding::new));
        let trust = trust_finding.map(|trust_finding| {
            CheckResult::warn_on_findings(format!("{agent} trust"), Vec::from_iter(trust_finding))
        });
        [registration_result]
            .into_iter()
            .chain(trust)
            .chain((!warnings.is_empty()).then(|| CheckResult::warn_on_findings(format!("{agent} coverage"), warnings)))
            .collect()
    }

    fn check_event(&self, event: &HookEvent, config: &Config, errors: &mut Vec<Finding>, warnings: &mut Vec<Finding>) {
        let (name, hooks) = (event.name, self.hooks);
        let registered: Vec<_> = self.iter_harness_handlers().filter(|(_, handler)| handler.event == name).collect();
        let Some((file, handler)) = registered.first() else {
            // A newer event for calls that the main pre-tool event omits. That event's own absence is reported once.
            if event.is_recent && event.role == "pre_tool" {
                let message = format!("{name} is not registered, so no guard checks its commands; run `harness init`");
                let finding = Finding::with_location(hooks.file, None, message);
                return warnings.extend(self.find_handler(event.role).map(|_| finding));
            }
            let Some(effect) = describe_missing_event(event.role, config) else { return };
            let message = format!("{name} is not registered, so {effect}; run `harness init --level recommended`");
            let optional = event.role == "batch_end";
            return if optional { warnings } else { errors }.push(Finding::with_location(hooks.file, None, message));
        };
        let finding = |message: String| Finding::with_location(*file, None, message);
        if registered.iter().any(|(_, other)| other.to_command_line() != handler.to_command_line()) {
            errors.push(finding(format!(
                "{name} is registered more than once, so each event is evaluated twice; keep one handler"
            )));
        }
        let required_seconds = compute_timeout_seconds(event.role, config);
        let is_short = |seconds: &u64| {
            *seconds < required_seconds && required_seconds > compute_timeout_seconds(event.role, &Config::default())
        };
        if let Some(seconds) = (hooks.get_timeout_seconds)(&handler.value)
            .or(Some(compute_timeout_seconds(event.role, &Config::default())))
            .filter(is_short)
        {
            warnings.push(finding(format!(
                "{name} has a timeout of {seconds} s, but the config's commands need up to {required_seconds} s; run `harness init`"
            )));
        }
        let matcher =
            handler.to_standalone_element().get("matcher").and_then(|matcher| matcher.as_str().map(String::from));
        if let Some(matcher) = matcher.filter(|matcher| !["", "*", ".*"].contains(&matcher.as_str())) {
            warnings.push(finding(format!(
                "{name} fires only for `{matcher}`, so other events are not checked; remove the matcher"
            )));
        }
    }

    fn iter_harness_handlers(&self) -> impl Iterator<Item = &(&'static str, Handler)> {
        self.handlers.iter().filter(|(_, handler)| handler.runs_harness(self.platform.name))
    }
}

/// Describes the effect of not registering the event with `role`. Returns `None` if `config` does not need it.
fn describe_missing_event(role: &str, config: &Config) -> Option<&'static str> {
    let (gates, stop) = (&config.gates, &config.stop);
    let gated = gates.block_until_tier1 || (gates.tier2_keyword_scan && !config.tiers.tier2.is_empty());
    let checks_stop = stop.require_clean_repos != CleanRepos::Off
        || stop.require_audit_pass
        || stop.require_transcript
        || stop.require_pushed;
    match role {
        "session_start" => Some("no session gets its rules"),
        "pre_tool" if gated || !config.guards.rules.is_empty() => Some("no call is blocked"),
        "pre_tool" if stop.has_preconditions() => Some("`before` denies no command"),
        "post_tool" if gated => Some("reading a rule file never opens the gate"),
        "batch_end" if gated && gates.delivery == Delivery::Inline => {
            Some("a blocked call must be sent again unchanged")
        }
        "stop" if checks_stop || !stop.proof.is_empty() || !stop.shutdown_steps.is_empty() => {
            Some("no stop is checked")
        }
        "post_tool" if config.edits.fix.iter().any(|formatter| formatter.when == FormatterTrigger::Edit) => {
            Some("no formatter runs after an edit")
        }
        "stop" if !config.edits.fix.is_empty() => Some("`edits.fix` does not run at a stop"),
        "stop" if config.mirror.is_some() => Some("no stop syncs the mirror"),
        "session_end" if !config.lifecycle.on_end.is_empty() => Some("`lifecycle.on_end` never runs"),
        _ => None,
    }
}
