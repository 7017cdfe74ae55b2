//! `doctor`: checks for the causes of hook failures, which agents do not report.

mod git_hooks;
mod proofs;
mod registration;
mod smoke_test;

use std::collections::BTreeMap;

use jiff::Timestamp;
use registration::HookRegistration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(crate) use smoke_test::DOCTOR_SESSION;

use super::launcher;
use super::plan::SetupRecord;
use super::platforms::{HookEvent, PLATFORMS, Platform};
use crate::config::tiers::Tier1Kind;
use crate::config::{self, Config, location};
use crate::error::Optional;
use crate::formats::yaml;
use crate::formats::yaml::PathSegment;
use crate::host::project::Project;
use crate::report::{CheckResult, Finding, Report, Status};

/// The options of `doctor`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DoctorRequest {
    /// Check only the files: skip the scripted session and the decision log.
    pub quick: bool,
}

/// The inputs of a full `doctor` run, in addition to the project.
pub(crate) struct DoctorContext<'a> {
    /// An empty temporary directory for the scripted session.
    pub scratch_directory: &'a str,
    /// When each event last fired in a real session, by agent and [kind](crate::model::event::EventKind::name).
    pub last_fired: BTreeMap<(String, String), Timestamp>,
    /// Whether `HARNESS_DISABLE` disables the hooks.
    pub disabled: bool,
    /// The result of the database check, and the config merged with the database's contents.
    pub store: Option<(CheckResult, Config)>,
    /// The last outcomes of the session commands of the project's config and the user's.
    pub command_outcomes: Vec<CheckResult>,
}

/// Checks the config and the hook registrations. With a `context`, also runs a scripted session through the registered
/// commands.
pub(crate) fn doctor(project: Project<'_>, context: Option<&DoctorContext<'_>>) -> Report {
    let (mut results, mut config) = check_config(project);
    if let Some((result, merged_config)) = context.and_then(|context| context.store.clone()) {
        results.push(result);
        config = merged_config;
    }
    let chosen_platforms = SetupRecord::load(project).map(|record| record.choices.platforms).unwrap_or_default();
    let registrations = PLATFORMS
        .iter()
        .filter_map(|platform| Some(HookRegistration::load(project, platform, platform.hooks.as_ref()?)));
    let agents: Vec<_> = registrations
        .filter(|hook_registration| {
            chosen_platforms.contains(hook_registration.platform.name) || hook_registration.is_present()
        })
        .collect();
    let plugins = PLATFORMS.iter().filter_map(|platform| Some((*platform, platform.plugin.as_ref()?)));
    let plugins: Vec<_> = plugins
        .filter(|(platform, plugin)| chosen_platforms.contains(platform.name) || project.is_file(plugin.file))
        .collect();
    if agents.is_empty() && plugins.is_empty() && chosen_platforms.is_empty() {
        results.push(CheckResult::fail_on_findings(
            "wiring",
            vec![Finding::new("no agent has registered hooks; run `harness init`")],
        ));
    }
    if agents.iter().any(HookRegistration::uses_launcher) || !plugins.is_empty() {
        results.push(launcher::check_launcher(project));
    }
    if context.is_some_and(|context| context.disabled) {
        results.push(CheckResult::warn_on_findings(
            "enabled",
            vec![Finding::new("HARNESS_DISABLE is set, so the hooks do nothing")],
        ));
    }
    for hook_registration in agents {
        results.extend(hook_registration.run_checks(&config));
        let Some(context) = context else { continue };
        // The log records roles, so it cannot distinguish the events that share one.
        let events = hook_registration.hooks.events.iter().filter(|event| {
            hook_registration.find_handler(event.role).is_some_and(|handler| handler.event == event.name)
        });
        results.push(check_last_fired(project, hook_registration.platform, events, context));
        if !context.disabled {
            results.extend(smoke_test::run_smoke_test(project, &hook_registration, &config, context.scratch_directory));
        }
    }
    results.extend(match context {
        Some(context) => context.command_outcomes.clone(),
        None => crate::continuity::lifecycle::load_command_outcomes(project, &config.lifecycle),
    });
    for (platform, plugin) in plugins {
        let runs_hook =
            project.read_text(plugin.file).is_ok_and(|text| text.contains(&format!("hook {}", platform.name)));
        let advice =
            format!("this plugin is missing or does not run harness; run `harness init --platform {}`", platform.name);
        let errors = Vec::from_iter((!runs_hook).then(|| Finding::with_location(plugin.file, None, advice)));
        results.push(CheckResult::fail_on_findings(format!("{} wiring", platform.name), errors));
        results.extend(context.map(|context| check_last_fired(project, platform, plugin.events.iter(), context)));
    }
    results.extend(git_hooks::check_git_hooks(project));
    Report::new(results)
}

fn check_config(project: Project<'_>) -> (Vec<CheckResult>, Config) {
    let failed = |finding| (vec![CheckResult::fail_on_findings("config", vec![finding])], Config::default());
    let name = location::get_config_name(project);
    let text = match project.read_text(&name).optional() {
        Ok(Some(text)) => text,
        Ok(None) if project.host.env(config::store::URL_VARIABLE).is_some() => return Default::default(),
        Ok(None) => return failed(Finding::new(format!("there is no {}; run `harness init`", config::FILE_NAME))),
        Err(error) => return failed(error.into()),
    };
    match Config::parse(&name, &text) {
        Ok(parsed) => {
            let ignored_files =
                location::list_config_names(project.host, project.root).into_iter().skip(1).map(|file| {
                    Finding::with_location(file, None, format!("only {name} is loaded; merge this file into it"))
                });
            let findings = parsed.warnings.into_iter().map(Finding::from).chain(ignored_files).collect();
            let config_result = CheckResult::fail_on_findings("config", findings);
            let rule_files =
                CheckResult::fail_on_findings("rule files", find_missing_sources(project, &parsed.value, &text));
            let proofs = proofs::check_proofs(project, &parsed.value, &text);
            ([config_result, rule_files].into_iter().chain(proofs).collect(), parsed.value)
        }
        Err(error) => failed(error.into()),
    }
}

fn find_missing_sources(project: Project<'_>, config: &Config, text: &str) -> Vec<Finding> {
    /// Each finding parses the config again to get its line number.
    const MAX_FINDINGS: usize = 20;
    // The `source` of a mistyped `type` may be a command, and the config check names the typo.
    let tier1 = config.tiers.tier1.iter().enumerate().filter(|(_, entry)| entry.kind == Tier1Kind::File);
    let tier2 = config.tiers.tier2.iter().enumerate().map(|(index, entry)| ("tier2", index, &entry.source));
    let sources = tier1.map(|(index, entry)| ("tier1", index, &entry.source)).chain(tier2);
    let finding = |(tier, index, source): (&str, usize, &String)| {
        let key_path: [PathSegment; 4] = ["tiers".into(), tier.into(), index.into(), "source".into()];
        let message = format!("`{source}` does not exist; write it, or remove the entry");
        Finding::with_location(location::get_config_name(project), yaml::find_line(text, &key_path), message)
    };
    sources.filter(|(.., source)| !project.is_file(source)).take(MAX_FINDINGS).map(finding).collect()
}

fn check_last_fired<'e>(
    project: Project<'_>,
    platform: &Platform,
    events: impl Iterator<Item = &'e HookEvent>,
    context: &DoctorContext<'_>,
) -> CheckResult {
    let (agent, title) = (platform.name, platform.title);
    let times: Vec<_> =
        events.map(|event| (event.name, context.last_fired.get(&(agent.into(), event.role.into())))).collect();
    let name = format!("{agent} last fired");
    if times.iter().all(|(_, time)| time.is_none()) {
        let detail = format!("never; start {title} here, then run `harness doctor` again");
        return CheckResult::new(name, Status::Unchecked, Vec::new()).with_detail(detail);
    }
    let line = |(event, time): &(&str, Option<&Timestamp>)| {
        format!(
            "{event:<20}{}",
            time.map_or("not seen".into(), |time| format_age(project.host.now().duration_since(*time).as_secs()))
        )
    };
    CheckResult::fail_on_findings(name, Vec::new()).with_detail(times.iter().map(line).collect::<Vec<_>>().join("\n"))
}

fn format_age(seconds: i64) -> String {
    match seconds.max(0) {
        seconds @ ..120 => format!("{seconds} s ago"),
        120..7200 => format!("{} min ago", seconds / 60),
        7200..172_800 => format!("{} h ago", seconds / 3600),
        _ => format!("{} days ago", seconds / 86_400),
    }
}
