//! Registers and unregisters the hook command in an agent's settings.

mod handlers;
mod python;

pub(super) use handlers::{Handler, list_handlers};
use serde_json::json;

use super::parts::SetupContext;
use super::plan::json::JsonDocument;
use super::plan::{FileEntry, Plan, record_json_entry};
use super::platforms::{HookEvent, HookSpec};
use super::{global, launcher};
use crate::agents::{self, Agent};
use crate::config::Config;
use crate::config::edits::FormatterTrigger;
use crate::config::gates::Delivery;
use crate::error::Result;
use crate::model::event::EventKind;
use crate::util::text::shell_quote;

const NOT_INSTALLED_NOTICE: &str = "harness is not installed, so the rules of this project are not enforced";
/// The minimum hook timeouts: for the prompt event, and the default.
const PROMPT_TIMEOUT_SECONDS: u64 = 30;
const DEFAULT_TIMEOUT_SECONDS: u64 = 600;
/// Time for the hook's own work, added to the timeouts of the configured commands.
const MARGIN_SECONDS: u64 = 60;

/// Registers the events that the setup level requires, replacing any legacy Python hooks.
pub(super) fn plan_hooks(plan: &mut Plan<'_>, agent: &str, hooks: &HookSpec, context: &SetupContext) -> Result<()> {
    let mut events: Vec<_> =
        hooks.events.iter().filter(|event| is_event_required(agent, event.role, context)).collect();
    if let Some(cause) =
        events.iter().any(|event| event.is_recent).then(|| (hooks.check_client_version)(plan.project)).flatten()
    {
        events.retain(|event| !event.is_recent);
        plan.add_note(format!(
            "{cause}, so the newest events are not registered; update it, then run `harness init` again"
        ));
    }
    for file in hooks.other_files.iter().chain([&hooks.file]).filter(|_| !context.choices.global) {
        replace_legacy_hooks(plan, file)?;
    }
    plan.edit_json(&global::resolve_destination(plan.project, context, hooks.file), "hooks", |document, entry| {
        entry.has_hooks = true;
        let mut existing: Vec<_> =
            list_handlers(document).into_iter().filter(|handler| handler.runs_harness(agent)).collect();
        for event in events {
            let seconds = compute_timeout_seconds(event.role, &context.config).min(event.max_timeout_seconds);
            let new_handler = (hooks.build_handler)(
                &build_hook_command(agent, hooks, event, seconds, context.choices.global),
                seconds,
            );
            // A user-written handler is kept. A generated one is updated in place, because agents approve by position.
            let candidates = existing.iter().enumerate().filter(|(_, handler)| handler.event == event.name);
            match candidates.min_by_key(|(_, handler)| handler.is_generated()).map(|(index, _)| index) {
                Some(index) => existing.remove(index).update_if_generated(&new_handler),
                None if hooks.grouped => document.push(&["hooks", event.name], &json!({"hooks": [new_handler]}))?,
                None => document.push(&["hooks", event.name], &new_handler)?,
            }
        }
        existing.into_iter().filter(Handler::is_generated).for_each(|handler| handler.remove(document));
        Ok(())
    })
}

/// Removes every handler that [`plan_hooks`] generated.
pub(super) fn unregister_hooks(document: &JsonDocument) {
    list_handlers(document).into_iter().filter(Handler::is_generated).for_each(|handler| handler.remove(document));
}

/// Returns the timeout, in seconds, that the hook for `role` needs to run the commands in `config`.
pub(super) fn compute_timeout_seconds(role: &str, config: &Config) -> u64 {
    let proofs = config.stop.proof.iter().filter(|proof| proof.runs_command());
    let formatters = config.edits.fix.iter();
    let timeouts: Vec<u64> = match role {
        "prompt" => return PROMPT_TIMEOUT_SECONDS,
        "session_end" => return 10,
        "session_start" => {
            let commands = config.lifecycle.on_start.iter().filter(|command| !command.is_background());
            config
                .checks
                .iter()
                .filter_map(|check| check.timeout)
                .chain(commands.map(|command| command.timeout_seconds()))
                .collect()
        }
        "pre_tool" if config.stop.has_preconditions() => {
            let proof_timeouts = proofs.filter(|proof| !proof.before.is_empty()).map(|proof| proof.timeout);
            proof_timeouts.chain(formatters.map(|formatter| formatter.timeout)).collect()
        }
        "post_tool" => formatters
            .filter(|formatter| formatter.when == FormatterTrigger::Edit)
            .map(|formatter| formatter.timeout)
            .collect(),
        "stop" => (proofs.map(|proof| proof.timeout))
            .chain(formatters.map(|formatter| formatter.timeout))
            .chain(config.stop.shutdown_steps.iter().filter_map(|step| step.timeout))
            .collect(),
        _ => Vec::new(),
    };
    timeouts.into_iter().fold(MARGIN_SECONDS, u64::saturating_add).max(DEFAULT_TIMEOUT_SECONDS)
}

pub(super) fn is_event_required(agent: &str, role: &str, context: &SetupContext) -> bool {
    let restarts = |agent: &dyn Agent| agent.get_capabilities(&EventKind::PreCompact).restarts_after_compaction;
    let min_level = match role {
        "session_start" => 1,
        "pre_tool" if context.choices.parts.contains("specialists") => 1,
        "subagent_start" | "subagent_stop" | "pre_compact" if context.choices.parts.contains("handoffs") => 1,
        "pre_tool" if context.config.stop.has_preconditions() => 1,
        "session_end" if context.config.store.url.is_some() => 1,
        "batch_end" if context.config.gates.delivery != Delivery::Inline => return false,
        // Reads are counted after the tool has run, and each subagent needs the rules itself.
        "prompt" | "pre_tool" | "post_tool" | "batch_end" | "subagent_start" | "subagent_stop" => 2,
        // For such an agent, this event is the only signal that the rules must be sent again.
        "pre_compact" if !agents::find_agent(agent).is_ok_and(restarts) => 2,
        _ => 4,
    };
    context.choices.level.is_none_or(|level| level >= min_level)
}

fn build_hook_command(agent: &str, hooks: &HookSpec, event: &HookEvent, seconds: u64, is_global: bool) -> String {
    let is_default_timeout =
        agents::find_agent(agent).is_ok_and(|agent| agent.get_timeout_seconds(event.name) == seconds);
    let timeout_flag = if is_default_timeout { String::new() } else { format!(" --timeout {seconds}") };
    // Show the notice once per turn. Other events only get the launcher's message on stderr.
    let when_missing = match event.role {
        "session_start" | "prompt" => {
            format!("echo {}", shell_quote(&(hooks.build_notice)(NOT_INSTALLED_NOTICE).to_string()))
        }
        _ => hooks.allow_command.into(),
    };
    let (root, flag) =
        if is_global { (global::ROOT, format!(" {}", global::GLOBAL_FLAG)) } else { (hooks.root, String::new()) };
    launcher::build_command(root, &format!("hook {agent} {}{flag}{timeout_flag}", event.name), &when_missing)
}

fn replace_legacy_hooks(plan: &mut Plan<'_>, file: &str) -> Result<()> {
    let project = plan.project;
    let Some(text) = plan.get_text(file)?.filter(|text| text.contains(".py")) else { return Ok(()) };
    let find_legacy_handlers = |document: &JsonDocument| {
        list_handlers(document).into_iter().filter(|handler| handler.is_python_hook(project)).collect::<Vec<_>>()
    };
    if find_legacy_handlers(&JsonDocument::parse(file, &text)?).is_empty() {
        return Ok(());
    }
    plan.edit_json(file, "replaces the Python hooks", |document, entry: &mut FileEntry| {
        for handler in find_legacy_handlers(document) {
            record_json_entry(
                &mut entry.replaced_handlers,
                &["hooks", &handler.event],
                &handler.to_standalone_element(),
            );
            handler.remove(document);
        }
        Ok(())
    })
}
