//! `init --store`: sets `store.url` in the config and provides the starter rules as database rows.

use serde_json::json;

use super::{AH_RULES, CORE_RULES, RELEASE_RULES, RULE_FILES};
use crate::config::Config;
use crate::config::location::get_config_name;
use crate::config::store::{DEFAULT_DATABASE, Location, URL_VARIABLE, is_database_name};
use crate::continuity::store;
use crate::continuity::store::StoreContents;
use crate::error::{Error, Result};
use crate::host::project::Project;
use crate::setup::{Plan, SetupChoices};
use crate::util::path;

const BLOCK: &str = "store";

/// Returns the database URL for the `requested` store, or `None` for YAML. Switching from an existing database is an
/// error, because its rules would be lost.
pub(crate) fn resolve_store_url(project: Project<'_>, requested: Option<&str>) -> Result<Option<String>> {
    let config_name = &get_config_name(project);
    let current_url =
        project.read_text(config_name).ok().and_then(|text| Config::parse(config_name, &text).ok()?.value.store.url);
    let Some(requested) = requested else { return Ok(current_url.or_else(|| find_legacy_database(project))) };
    let current_url_of_kind = |shared: bool| {
        current_url.clone().filter(|url| Location::parse(url).is_ok_and(|location| location.is_shared() == shared))
    };
    let requested_url = match requested.to_ascii_lowercase().as_str() {
        "yaml" | "files" => None,
        "sqlite" => current_url_of_kind(false).or(Some(DEFAULT_DATABASE.into())),
        "postgres" | "postgresql" => {
            Some(current_url_of_kind(true).map_or_else(|| read_server_url_from_env(project), Ok)?)
        }
        _ => match Location::parse_without_password(requested)? {
            Location::File(name) if !is_database_name(&name) => {
                let help = "use yaml, sqlite, the path of a .db file, or postgresql://USER@HOST/DATABASE";
                return Err(Error::input(format!("unknown store `{name}`")).with_help(help));
            }
            location => Some(location.to_string()),
        },
    };
    let Some(current_url) = current_url.filter(|current_url| Some(current_url) != requested_url.as_ref()) else {
        return Ok(requested_url);
    };
    let help = requested_url.map_or("`harness store export --replace` moves them into files".into(), |url| {
        format!("copy them with `harness store export {url}`, then change `store.url`")
    });
    Err(Error::input(format!("this project's rules are in {current_url}")).in_file(config_name).with_help(help))
}

/// Detects the database of the legacy Python hooks, which is used instead of a config file. Its rules must be kept when
/// those hooks are replaced.
fn find_legacy_database(project: Project<'_>) -> Option<String> {
    const MAX_SEARCH_BYTES: usize = 64 << 20;
    let has_only_database = !project.is_file(&get_config_name(project)) && project.is_file(DEFAULT_DATABASE);
    let bytes = has_only_database
        .then(|| project.host.read_range(&project.path(DEFAULT_DATABASE), 0, MAX_SEARCH_BYTES).ok())
        .flatten()?;
    memchr::memmem::find(&bytes, b"CREATE TABLE session_summaries").map(|_| DEFAULT_DATABASE.into())
}

fn read_server_url_from_env(project: Project<'_>) -> Result<String> {
    let server = project.host.env(URL_VARIABLE).and_then(|url| Location::parse(&url).ok()).filter(Location::is_shared);
    let missing_url_error =
        || Error::input("no PostgreSQL URL was given").with_help("use --store postgresql://USER@HOST/DATABASE");
    server.map(|server| server.to_string()).ok_or_else(missing_url_error)
}

/// Sets `store.url` in the config, and adds a SQLite file to `.gitignore` because every stop writes to it.
pub(crate) fn plan_store(plan: &mut Plan<'_>, choices: &SetupChoices) -> Result<()> {
    let Some(url) = &choices.store else { return Ok(()) };
    if get_planned_url(plan)?.as_ref() != Some(url) {
        let config_name = &get_config_name(plan.project);
        plan.set_block(config_name, BLOCK, &format!("store:\n  url: {}", json!(url)))?;
        if get_planned_url(plan)?.as_ref() != Some(url) {
            let error = Error::config("`store` cannot be added to the config as it is written").in_file(config_name);
            return Err(error.with_help(format!("set `store.url` to {url} yourself, and run this again")));
        }
        if !choices.rules_in_store {
            plan.add_note(
                "the config's own rules and checks still apply; `harness store import` copies them to the store",
            );
        }
    }
    let file = plan.project.path(url);
    match path::strip_directory_prefix(plan.project.root, &file) {
        Some(file) if !Location::parse(url)?.is_shared() => {
            plan.set_block(".gitignore", BLOCK, &format!("/{file}\n/{file}-*"))
        }
        _ => Ok(()),
    }
}

/// Returns the absolute path of the project's SQLite file if it exists, and keeps its lines in `.gitignore`.
pub(in crate::setup) fn retain_database(plan: &mut Plan<'_>) -> Result<Option<String>> {
    let project = plan.project;
    let ignored = plan.get_block(".gitignore", BLOCK)?;
    let file = ignored.and_then(|block| Some(project.path(block.lines().next()?.strip_prefix('/')?)));
    let file = file.filter(|file| project.is_file(file));
    if file.is_some() {
        plan.retain_block(".gitignore", BLOCK, "it still ignores the database")?;
    }
    Ok(file)
}

fn get_planned_url(plan: &mut Plan<'_>) -> Result<Option<String>> {
    let config_name = &get_config_name(plan.project);
    let text = plan.get_text(config_name)?.unwrap_or_default();
    Ok(Config::parse(config_name, &text).ok().and_then(|parsed| parsed.value.store.url))
}

/// Returns the initial contents of a new database: the rules that would otherwise be generated as files.
pub(crate) fn build_starter_rules(choices: &SetupChoices) -> StoreContents {
    let row = |(file, content): (&str, &str)| {
        let (name, tier, triggers) = match file {
            CORE_RULES => ("core-rules", 1, None),
            AH_RULES if !choices.no_ah_rules => ("ah-rules", 1, None),
            RELEASE_RULES if choices.level >= Some(3) => ("release", 2, Some(r#"["deploy","publish"]"#)),
            _ => return None,
        };
        Some(store::into_row(
            json!({"name": name, "category": name, "content": content, "tier": tier, "triggers": triggers}),
        ))
    };
    let mut contents = StoreContents::default();
    contents.rows_mut("rules").extend(RULE_FILES.into_iter().filter(|_| choices.rules_in_store).filter_map(row));
    contents
}
