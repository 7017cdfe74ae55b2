//! Prompts on a terminal for the options of `init`.

use dialoguer::console::Term;
use dialoguer::theme::{ColorfulTheme, Theme};
use dialoguer::{Confirm, Input, MultiSelect, Select};
use harness_core::runtime::{InitRequest, PARTS, PLATFORMS, SetupChoices};
use harness_core::{Error, Harness, Result};

use crate::output;

/// The label of each level, indexed by level number.
const LEVEL_LABELS: [&str; 5] = [
    "Recommended: every hook, rules delivered inline, no forced commits",
    "Level 1: the agent is told which rules to read",
    "Level 2: and cannot work until it has read them",
    "Level 3: and gets further rules when their subject comes up",
    "Level 4: and cannot stop with uncommitted work or failing checks",
];

/// Returns the request that the user chose. If `confirm` is set, previews the changes and returns `None` if the user
/// declines them.
pub fn run_wizard(harness: &Harness, confirm: bool) -> Result<Option<InitRequest>> {
    harness_core::runtime::defer_interrupt(|| {
        let request = prompt_and_confirm(harness, confirm);
        // An interrupted prompt leaves the cursor hidden.
        Term::stderr().show_cursor().ok();
        request
    })
}

fn prompt_and_confirm(harness: &Harness, confirm: bool) -> Result<Option<InitRequest>> {
    let theme = &ColorfulTheme::default();
    let previous = SetupChoices::from_request(harness.project(), &InitRequest::default())?;
    _ = output::print_text(format_args!("Setting up {}", harness.project().root));
    let request = prompt_for_request(harness, &previous, theme).map_err(build_interrupted_error)?;
    if !confirm {
        return Ok(Some(request));
    }
    let preview = harness.init(&InitRequest { dry_run: true, ..request.clone() })?;
    if !preview.has_changes() {
        return Ok(Some(request));
    }
    _ = output::print_text(preview);
    Ok(prompt_yes_no(theme, "Make these changes?", true).map_err(build_interrupted_error)?.then_some(request))
}

fn prompt_for_request(harness: &Harness, previous: &SetupChoices, theme: &dyn Theme) -> dialoguer::Result<InitRequest> {
    let agents =
        PLATFORMS.iter().map(|agent| (agent.name, agent.title.into(), previous.platforms.contains(agent.name)));
    let platforms = prompt_multi_select(theme, "Which agents?", agents.collect())?;
    let levels = Select::with_theme(theme).with_prompt("How much should be enforced?").items(LEVEL_LABELS);
    let level = u8::try_from(levels.default(previous.level.unwrap_or(0).into()).interact()?).ok();
    let ah_rules = Some(prompt_yes_no(theme, "Include the anti-hallucination rules?", !previous.no_ah_rules)?);
    let backlog = Some(prompt_yes_no(theme, "Keep a backlog between sessions?", !previous.no_backlog)?);
    let store = if previous.store.is_none() { prompt_for_store(theme)? } else { None };
    let proof = if matches!(level, Some(0 | 4)) { prompt_for_proof(harness, previous, theme)? } else { None };
    let parts = PARTS.iter().filter(|part| !previous.parts.contains(part.name));
    let parts = prompt_multi_select(
        theme,
        "Anything else?",
        parts.map(|part| (part.name, format!("{}: {}", part.name, part.description), false)).collect(),
    )?;
    Ok(InitRequest { level, platforms, parts, store, ah_rules, backlog, proof, ..InitRequest::default() })
}

fn prompt_for_store(theme: &dyn Theme) -> dialoguer::Result<Option<String>> {
    let stores = ["In files", "In SQLite, on this machine", "On the team's PostgreSQL server"];
    match Select::with_theme(theme).with_prompt("Where should rules be kept?").items(stores).default(0).interact()? {
        0 => Ok(None),
        1 => Ok(Some("sqlite".into())),
        _ => Input::with_theme(theme).with_prompt("Its URL, without a password").interact_text().map(Some),
    }
}

fn prompt_for_proof(
    harness: &Harness,
    previous: &SetupChoices,
    theme: &dyn Theme,
) -> dialoguer::Result<Option<String>> {
    let commands: Vec<_> =
        harness_core::runtime::detect_proofs(harness.project()).into_iter().map(|proof| proof.command).collect();
    let proposed = previous.proof.clone().unwrap_or_else(|| commands.join(" && "));
    let prompt = Input::with_theme(theme).with_prompt("What must pass before the agent stops? (empty for nothing)");
    let input: String = prompt.with_initial_text(&proposed).allow_empty(true).interact_text()?;
    Ok((input != proposed).then_some(input))
}

fn prompt_yes_no(theme: &dyn Theme, prompt: &str, default: bool) -> dialoguer::Result<bool> {
    Confirm::with_theme(theme).with_prompt(prompt).default(default).interact()
}

/// Returns the names of the selected options. Each of `options` is a name, a label, and whether it is preselected.
fn prompt_multi_select(
    theme: &dyn Theme,
    prompt: &str,
    options: Vec<(&str, String, bool)>,
) -> dialoguer::Result<Vec<String>> {
    if options.is_empty() {
        return Ok(Vec::new());
    }
    let list = MultiSelect::with_theme(theme).with_prompt(format!("{prompt} (space selects, enter confirms)"));
    let selected = list.items_checked(options.iter().map(|(_, label, selected)| (label, *selected))).interact()?;
    Ok(selected.into_iter().filter_map(|index| options.get(index)).map(|(name, ..)| (*name).to_owned()).collect())
}

fn build_interrupted_error(error: dialoguer::Error) -> Error {
    Error::input(format!("the wizard was interrupted, and nothing was written: {error}"))
}
