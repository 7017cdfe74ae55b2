//! Selects the file for a lesson, and adds it to the config if necessary.

use serde_json::json;

use super::edits::PendingEdits;
use super::{LearnRequest, Learner};
use crate::config::tiers::Tier2;
use crate::config::{FILE_NAME, location, policy_files};
use crate::error::{Error, ErrorKind, Result};
use crate::feedback::inventory::{Owner, RuleKind};
use crate::util::{path, text};

const SKILL_DIRECTORIES: [&str; 6] =
    [".claude/skills", ".agents/skills", ".codex/skills", ".gemini/skills", ".github/skills", "skills"];

/// The file to which a rule is added.
pub(super) struct Destination {
    /// The absolute path.
    pub file: String,
    /// Whether the file is, or is about to become, a tier 1 file.
    pub in_tier1: bool,
    /// A step that the user must take before an agent receives the rule.
    pub note: Option<&'static str>,
}

impl Learner<'_> {
    pub(super) fn select_destination(
        &self,
        request: &LearnRequest,
        edits: &mut PendingEdits<'_>,
    ) -> Result<Destination> {
        let inventory = self.inventory;
        let to_destination =
            |file: &str| Destination { file: inventory.project.path(file), in_tier1: false, note: None };
        let router = || inventory.iter_by_kind(RuleKind::Router).next().map_or("AGENTS.md", |router| &router.path);
        if let Some(skill) = &request.skill {
            self.find_skill_file(skill).map(|file| to_destination(&file))
        } else if let Some(name) = &request.tier2 {
            self.resolve_tier2_destination(name, request, edits)
        } else if request.project || !(request.router || request.user || request.environment) {
            let project_source = inventory.iter_by_kind(RuleKind::Tier1).find(|source| {
                source.owner == Owner::Project && source.text.is_some() && source.path.to_lowercase().ends_with(".md")
            });
            Ok(to_destination(project_source.map_or_else(router, |source| &source.path)))
        } else if request.router {
            Ok(to_destination(router()))
        } else if request.user {
            self.resolve_user_destination("personal-rules", edits)
        } else {
            self.resolve_user_destination("environment-notes", edits)
        }
    }

    pub(super) fn find_skill_file(&self, name: &str) -> Result<String> {
        let project = self.inventory.project;
        let directories =
            ["", "~/"].into_iter().flat_map(|base| SKILL_DIRECTORIES.map(|directory| [base, directory].concat()));
        let mut files = directories.map(|directory| project.path(&format!("{directory}/{name}/SKILL.md")));
        files.find(|file| project.is_file(file)).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("there is no skill `{name}`"))
                .with_help(format!("skills are looked for in {}", SKILL_DIRECTORIES.join(", ")))
        })
    }

    fn resolve_tier2_destination(
        &self,
        name: &str,
        request: &LearnRequest,
        edits: &mut PendingEdits<'_>,
    ) -> Result<Destination> {
        let (project, config) = (self.inventory.project, self.inventory.config);
        let find_entry = |name: &str| config.tiers.tier2.iter().find(|entry| entry.name == name);
        let source = self.inventory.iter_by_kind(RuleKind::Tier2).find(|source| source.name == name);
        let is_new = !(request.triggers.is_empty() && request.paths.is_empty());
        let entry = match (find_entry(name).zip(source), is_new) {
            (Some(_), true) => {
                let error = Error::input(format!("the tier 2 entry `{name}` exists, with triggers of its own"));
                return Err(error.with_help("omit `--trigger` and `--path`, or choose another name"));
            }
            (Some((_, source)), false) if source.owner != Owner::Generated => {
                return Ok(Destination { file: source.path.clone(), in_tier1: false, note: None });
            }
            // A database rule's file is regenerated for each session, so its lessons go in a separate entry.
            (Some((entry, _)), false) => match format!("{name}-lessons") {
                name if find_entry(&name).is_some() => return self.resolve_tier2_destination(&name, request, edits),
                name => Tier2 { name, description: String::new(), ..entry.clone() },
            },
            (None, true) => {
                let (triggers, paths) = (request.triggers.clone(), request.paths.clone());
                Tier2 { name: name.into(), triggers, paths, ..Tier2::default() }
            }
            (None, false) => {
                let suggestion =
                    text::find_closest_match(name, config.tiers.tier2.iter().map(|entry| entry.name.as_str()));
                let suggestion =
                    suggestion.map(|suggestion| format!("the nearest is `{suggestion}`; ")).unwrap_or_default();
                return Err(Error::new(ErrorKind::NotFound, format!("there is no tier 2 entry `{name}`"))
                    .with_help(format!("{suggestion}to make one, give `--trigger` or `--path`")));
            }
        };
        let entry = Tier2 { source: format!("rules/{}.md", path::to_safe_file_name(&entry.name)), ..entry };
        self.require_config()?;
        edits.add_item(&location::get_config_name(project), &["tiers", "tier2"], &entry)?;
        let has_inactive_triggers = !entry.triggers.is_empty() && !config.gates.tier2_keyword_scan;
        let note = has_inactive_triggers.then_some("triggers have no effect until `gates.tier2_keyword_scan` is true");
        Ok(Destination { file: project.path(&entry.source), in_tier1: false, note })
    }

    /// Finds or creates the tier 1 entry `name` in the user config, which applies to every project that has the hooks.
    fn resolve_user_destination(&self, name: &str, edits: &mut PendingEdits<'_>) -> Result<Destination> {
        let no_home_error = || Error::new(ErrorKind::NotFound, "the home directory is unknown").with_help("set `HOME`");
        let directory = path::join(
            &self.inventory.project.home_directory().ok_or_else(no_home_error)?,
            policy_files::USER_CONFIG_DIRECTORY,
        );
        let file = match self.inventory.iter_by_kind(RuleKind::Tier1).find(|source| source.name == name) {
            Some(source) if source.owner == Owner::User => source.path.clone(),
            Some(_) => {
                let error =
                    Error::config(format!("the project's tier 1 entry `{name}` overrides the user config's entry"));
                return Err(error.in_file(location::get_config_name(self.inventory.project)).with_help("rename it"));
            }
            None => {
                let source = format!("{name}.md");
                edits.add_item(
                    &self.get_user_config_path(),
                    &["tiers", "tier1"],
                    &json!({"name": name, "source": source}),
                )?;
                path::join(&directory, &source)
            }
        };
        Ok(Destination { file, in_tier1: true, note: None })
    }

    /// Returns an error if the project is not set up, because no hook would read a new config.
    pub(super) fn get_user_config_path(&self) -> String {
        format!("~/{}", location::get_user_config_file(self.inventory.project))
    }

    pub(super) fn require_config(&self) -> Result<()> {
        let error = Error::new(ErrorKind::NotFound, format!("there is no {FILE_NAME}, so nothing would enforce this"));
        if self.is_set_up { Ok(()) } else { Err(error.with_help("run `harness init` first")) }
    }
}
