//! The files from which an agent gets its rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::config::tiers::Tier1;
use crate::enforcement::tiers::RuleFile;
use crate::host::project::Project;
use crate::util::path;
use crate::validation::lint;

/// The kind of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RuleKind {
    /// An instruction file that the agent loads itself, such as `CLAUDE.md`.
    Router,
    /// A tier 1 entry, which every session needs.
    Tier1,
    /// A tier 2 entry, which is needed when one of its triggers or paths matches.
    Tier2,
    /// One rule that `harness learn` has recorded.
    Lesson,
    /// A guard rule of the config.
    Guard,
    /// A constraint of `HARNESS.md`.
    Constraint,
}

impl RuleKind {
    /// Returns the name of the kind, as serialized in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Router => "router",
            Self::Tier1 => "tier1",
            Self::Tier2 => "tier2",
            Self::Lesson => "lesson",
            Self::Guard => "guard",
            Self::Constraint => "constraint",
        }
    }
}

/// Who can change a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    Project,
    /// The file is outside the project, such as a user-level rule file.
    User,
    /// The file is generated from a command or a database, so an edit would be lost.
    Generated,
}

pub(super) struct RuleSource {
    pub kind: RuleKind,
    pub name: String,
    /// The absolute path. Empty for a generated entry that no session has generated yet.
    pub path: String,
    pub owner: Owner,
    /// `None` if the file cannot be read.
    pub text: Option<String>,
}

impl RuleSource {
    pub(crate) fn count_lines(&self) -> usize {
        self.text.as_ref().map_or(0, |text| text.lines().count())
    }
}

/// The current routers and rule files of a project.
pub struct RuleInventory<'a> {
    pub(super) project: Project<'a>,
    pub(super) config: &'a Config,
    pub(super) sources: Vec<RuleSource>,
}

impl<'a> RuleInventory<'a> {
    /// Reads the files. No generator is run: `generated_files`, from a recent session, are used as their output.
    pub fn load(project: Project<'a>, config: &'a Config, generated_files: &[RuleFile]) -> Self {
        let source = |kind, name: &str, file: &str| {
            let path = if file.is_empty() { String::new() } else { project.path(file) };
            let owner = match path::strip_directory_prefix(project.root, &path) {
                _ if path.is_empty() || path.starts_with(&project.state_path("")) => Owner::Generated,
                Some(_) => Owner::Project,
                None => Owner::User,
            };
            let text = (!path.is_empty()).then(|| project.read_text(&path).ok()).flatten();
            RuleSource { kind, name: name.into(), path, owner, text }
        };
        let tier1 = |entry: &Tier1| {
            let output = generated_files.iter().find(|file| file.name == entry.name).map_or("", |file| &file.path);
            source(RuleKind::Tier1, &entry.name, if entry.is_static() { &entry.source } else { output })
        };
        let mut sources: Vec<RuleSource> = Vec::new();
        for file in config.lint.router.file.as_deref().into_iter().chain(lint::ROUTERS).chain([".claude/CLAUDE.md"]) {
            if project.is_file(file) && !sources.iter().any(|existing| is_same_file(project, &existing.path, file)) {
                sources.push(source(RuleKind::Router, file, file));
            }
        }
        sources.extend(config.tiers.tier1.iter().map(tier1));
        sources.extend(config.tiers.tier2.iter().map(|entry| source(RuleKind::Tier2, &entry.name, &entry.source)));
        Self { project, config, sources }
    }

    pub(super) fn iter_by_kind(&self, kind: RuleKind) -> impl Iterator<Item = &RuleSource> {
        self.sources.iter().filter(move |source| source.kind == kind)
    }

    pub(super) fn count_tier1_lines(&self) -> usize {
        self.iter_by_kind(RuleKind::Tier1).map(RuleSource::count_lines).sum()
    }
}

/// Whether `left` and `right` resolve to the same file.
pub(super) fn is_same_file(project: Project<'_>, left: &str, right: &str) -> bool {
    project.host.resolve(&project.path(left)) == project.host.resolve(&project.path(right))
}

/// Formats the absolute path `file` relative to the project root, or else to `~`, where possible.
pub(super) fn to_display_path(project: Project<'_>, file: &str) -> String {
    let in_home = || Some(format!("~/{}", path::strip_directory_prefix(&project.home_directory()?, file)?));
    path::strip_directory_prefix(project.root, file).map(String::from).or_else(in_home).unwrap_or_else(|| file.into())
}
