//! `init`: determines the files that a project needs and plans the changes.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::outcome::SetupOutcome;
use super::parts::{SetupContext, SetupPart};
use super::plan::{Plan, SetupRecord};
use super::platforms::Platform;
use super::{launcher, migration, registration, starter};
use crate::config::{self, Config};
use crate::continuity::lifecycle::HandoffStore;
use crate::error::{Error, Result};
use crate::host::project::Project;
use crate::util::text;

/// The options of `init`. An omitted option keeps its value from the previous run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct InitRequest {
    /// The setup level: 1 to 4, or 0 for the recommended setup (the default).
    pub level: Option<u8>,
    /// The agents to set up. By default, those detected in the project.
    pub platforms: Vec<String>,
    /// Optional parts to add.
    pub parts: Vec<String>,
    /// Where rules are stored: `yaml` (the default), `sqlite`, a `.db` file or a PostgreSQL URL.
    pub store: Option<String>,
    /// Whether tier 1 includes the anti-hallucination rules. Defaults to true.
    pub ah_rules: Option<bool>,
    /// Whether tier 1 includes the backlog. Defaults to true.
    pub backlog: Option<bool>,
    /// The command that must pass before the agent stops; empty for none. By default, the project's tests.
    pub proof: Option<String>,
    /// Set up the user-level directories, which apply to every project, instead of this project.
    pub globally: bool,
    /// Report the changes without writing them.
    pub dry_run: bool,
}

/// The options chosen for a project, accumulated over all runs of `init`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SetupChoices {
    /// The setup level, 1 to 4. `None` is the recommended setup.
    pub level: Option<u8>,
    /// The agents' names.
    pub platforms: BTreeSet<String>,
    /// The optional parts' names.
    pub parts: BTreeSet<String>,
    /// Whether the project root is the user's home directory (`init --global`).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub global: bool,
    /// Whether tier 1 omits the anti-hallucination rules.
    pub no_ah_rules: bool,
    /// Whether tier 1 omits the backlog.
    pub no_backlog: bool,
    /// The database URL. It is persisted as `store.url` in the config, not in the setup record.
    #[serde(skip)]
    pub store: Option<String>,
    /// Whether the starter rules are database rows instead of files.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rules_in_store: bool,
    /// Whether the settings are rows of a legacy database, which a generated config must not override.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub settings_in_store: bool,
    /// The proof command, as in [`InitRequest::proof`].
    pub proof: Option<String>,
}

impl SetupChoices {
    /// Loads the choices recorded for `project` and overrides them with `request`.
    pub fn from_request(project: Project<'_>, request: &InitRequest) -> Result<Self> {
        let mut choices = SetupRecord::load(project)?.choices;
        let legacy_level = migration::detect_legacy_level(project).filter(|_| !request.globally);
        choices.level = request.level.or(choices.level).or(legacy_level).filter(|level| *level != 0);
        if let Some(level @ 5..) = choices.level {
            return Err(Error::input(format!("invalid level {level}")).with_help("use 1 to 4, or omit `--level`"));
        }
        for name in &request.platforms {
            choices.platforms.insert(Platform::find_by_name(name)?.name.into());
        }
        if choices.platforms.is_empty() {
            choices.platforms.extend(Platform::detect_all(project).iter().map(|platform| platform.name.into()));
        }
        for name in &request.parts {
            choices.parts.insert(SetupPart::find_by_name(name)?.name.into());
        }
        choices.store = starter::store::resolve_store_url(project, request.store.as_deref())?;
        // An agent without hooks can only get its rules from files.
        let is_gated = |name: &String| {
            Platform::find_by_name(name).is_ok_and(|platform| platform.hooks.is_some() || platform.plugin.is_some())
        };
        let is_new =
            !project.is_file(&config::location::get_config_name(project)) && choices.platforms.iter().all(is_gated);
        choices.rules_in_store = choices.store.is_some() && (choices.rules_in_store || is_new);
        choices.settings_in_store =
            choices.store.is_some() && (choices.settings_in_store || (is_new && legacy_level.is_some()));
        choices.no_ah_rules = request.ah_rules.map_or(choices.no_ah_rules, |is_enabled| !is_enabled);
        choices.no_backlog = request.backlog.map_or(choices.no_backlog, |is_enabled| !is_enabled);
        choices.proof = request.proof.clone().or(choices.proof);
        Ok(choices)
    }

    /// Whether the setup level includes the stop checks.
    pub fn has_stop_checks(&self) -> bool {
        self.level.is_none_or(|level| level == 4)
    }
}

/// Sets up `project`, or updates its setup. User-owned content is never overwritten.
///
/// ```
/// use harness_core::internal::setup;
/// use harness_core::{host::MemoryHost, project::Project};
/// let host = MemoryHost::default();
/// let project = Project::new(&host, "/shop");
/// assert!(setup::init(project, &Default::default())?.has_changes());
/// assert!(!setup::init(project, &Default::default())?.has_changes());
/// # Ok::<(), harness_core::Error>(())
/// ```
pub fn init(project: Project<'_>, request: &InitRequest) -> Result<SetupOutcome> {
    if request.globally {
        return super::global::init_global(project, request);
    }
    let choices = SetupChoices::from_request(project, request)?;
    let platforms = choices.platforms.iter().map(|name| Platform::find_by_name(name)).collect::<Result<_>>()?;
    let mut plan = Plan::open(project)?;
    plan.record.choices = choices.clone();
    launcher::plan_launcher(&mut plan)?;
    starter::plan_config(&mut plan, &choices)?;
    migration::plan_repairs(&mut plan)?;

    let mut context = SetupContext { choices, platforms, config: parse_planned_config(&mut plan)? };
    starter::plan_files(&mut plan, &context)?;
    for name in context.choices.parts.clone() {
        (SetupPart::find_by_name(&name)?.plan)(&mut plan, &context)?;
        context.config = parse_planned_config(&mut plan)?;
    }
    for platform in &context.platforms {
        starter::plan_instructions(&mut plan, platform)?;
        if let Some(hooks) = &platform.hooks {
            registration::plan_hooks(&mut plan, platform.name, hooks, &context)?;
        }
        super::parts::plan_slash_commands(&mut plan, platform)?;
        if platform.hooks.is_none() && platform.plugin.is_none() {
            plan.add_note(format!(
                "nothing is gated in {}: it is given the rules, and no call is checked",
                platform.title
            ));
        }
        platform.plan_extra.map_or(Ok(()), |plan_extra| plan_extra(&mut plan, &context))?;
    }
    let mut outcome = plan.apply(request.dry_run)?;
    super::mirror::sync_after_init(project, &context.config, &mut outcome);
    let handoffs = HandoffStore::new(project, &context.config.lifecycle);
    if !request.dry_run
        && let count @ 1.. = handoffs.import_script_handoffs()?
    {
        outcome.notes.push(format!("imported {} from .claude/state/handoffs", text::format_count(count, "handoff")));
    }
    Ok(outcome)
}

pub(super) fn parse_planned_config(plan: &mut Plan<'_>) -> Result<Config> {
    let file = config::location::get_config_name(plan.project);
    let text = plan.get_text(&file)?.unwrap_or_default();
    Ok(Config::parse(&file, &text)?.value)
}
