//! Turns a failure into a rule, and a rule into a check or a guard.

mod edits;
mod request;
mod scope;

use std::fmt;

use edits::PendingEdits;
pub use request::LearnRequest;
use schemars::JsonSchema;
use scope::Destination;
use serde::{Deserialize, Serialize};

use super::inventory::{Owner, RuleInventory, RuleKind, is_same_file, to_display_path};
use super::lessons::{self, Lesson, LessonEntry};
use super::rules::VIOLATIONS_TO_ESCALATE;
use crate::config::guards::GuardRule;
use crate::config::{Config, location, policy_files};
use crate::enforcement::{checks, tiers};
use crate::error::{Error, ErrorKind, Optional, Result};
use crate::model::extensions::Extensions;
use crate::report::render::escape_control_chars;
use crate::util::{path, text};
use crate::validation::lint;

/// The result of `learn`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Learned {
    /// The lesson's name.
    pub name: String,
    /// The file that contains the rule.
    pub file: String,
    /// The rule's line number in `file`.
    pub line: u32,
    /// Whether the rule is new.
    pub added: bool,
    /// The number of violations since the rule was added.
    pub violations: usize,
    /// Every file that changes.
    pub changed: Vec<String>,
    /// Whether the files were written; false in a dry run.
    pub written: bool,
    /// Next steps for the user.
    pub notes: Vec<String>,
    /// One message for each field in which a credential was redacted.
    #[serde(default)]
    pub warnings: Vec<String>,
}

/// Records lessons in a project. It runs no command.
pub struct Learner<'a> {
    /// The existing rules.
    pub inventory: &'a RuleInventory<'a>,
    /// Whether the project has a config or a database.
    pub is_set_up: bool,
    /// The embedding program's validators.
    pub extensions: &'a dyn Extensions,
}

impl Learner<'_> {
    /// Records a lesson. If `request` is rejected, no file changes.
    pub fn learn(&self, request: &LearnRequest) -> Result<Learned> {
        let mut warnings = Vec::new();
        let (request, project) = (request.normalize_and_validate(&mut warnings)?, self.inventory.project);
        let (lessons, mut edits) = (lessons::load_lessons(project)?, PendingEdits::new(project));
        let matches_request = |lesson: &&Lesson| {
            lesson.name == request.rule || lessons::find_rule_line(&lesson.rule, &request.rule).is_some()
        };
        let existing = lessons.iter().find(|lesson| Some(&lesson.name) == request.name.as_ref());
        let existing = existing.or_else(|| lessons.iter().filter(|_| request.again).find(matches_request));
        let rule =
            existing.filter(|existing| existing.name == request.rule).map_or(&request.rule, |existing| &existing.rule);
        let mut notes = Vec::new();
        let (file, line) = if request.again {
            self.locate_existing_rule(rule, &request, existing)?
        } else {
            let destination = self.select_destination(&request, &mut edits)?;
            self.reject_duplicate(rule, &destination.file)?;
            if let Some(existing) = existing {
                let error = Error::input(format!("the lesson `{}` exists", existing.name));
                return Err(error.with_help("choose another name, or add `--again` if that rule was violated"));
            }
            notes.extend(destination.note.map(String::from));
            (destination.file.clone(), self.add_rule_within_limits(rule, &destination, &mut edits)?)
        };
        let name = existing.map(|existing| existing.name.clone()).or(request.name.clone());
        let name = name.unwrap_or_else(|| self.generate_unique_name(rule, &lessons));
        let is_user_level = self.is_user_file(&file);
        let guard = request.build_guard(&name, rule);
        guard.iter().try_for_each(|guard| self.add_guard(guard, is_user_level, &mut edits))?;
        self.add_check(&request, (&name, rule), is_user_level, &mut edits)?;

        let violation = request.again && !request.happened.is_empty();
        let violations = existing.map_or(0, |existing| existing.violations) + usize::from(violation);
        let is_guarded = guard.is_some() || self.inventory.config.guards.rules.iter().any(|guard| guard.name == name);
        if violations >= VIOLATIONS_TO_ESCALATE && !is_guarded {
            notes.push(super::rules::format_guard_help(&name));
        }
        let (file, date) = (to_display_path(project, &file), project.host.today());
        let (rule, happened, cause) = (rule.clone(), request.happened.clone(), request.cause.clone());
        let entry = LessonEntry { version: lessons::VERSION, date, name, rule, file, violation, happened, cause };
        let lessons_file = if is_user_level { lessons::USER_FILE } else { lessons::PROJECT_FILE };
        edits.add_line(lessons_file, &serde_json::to_string(&entry).unwrap_or_default())?;

        let written = !request.dry_run;
        edits.texts.iter().filter(|_| written).try_for_each(|(file, text)| project.write_edited(file, text))?;
        let changed = edits.texts.keys().map(|file| to_display_path(project, file)).collect();
        Ok(Learned {
            name: entry.name,
            file: entry.file,
            line,
            added: !request.again,
            violations,
            changed,
            written,
            notes,
            warnings,
        })
    }

    fn is_user_file(&self, file: &str) -> bool {
        let project = self.inventory.project;
        let user_directory = project.path(&format!("~/{}", policy_files::USER_CONFIG_DIRECTORY));
        let is_shared =
            path::strip_directory_prefix(project.root, file).is_some() || file.starts_with(&project.state_path(""));
        !is_shared || path::strip_directory_prefix(&user_directory, file).is_some()
    }

    /// Returns the file and line of `rule`. Searches the file `first`, then the routers and rule files whose owner
    /// passes `include_owner`.
    fn find_rule(
        &self,
        rule: &str,
        first: Option<&str>,
        include_owner: impl Fn(Owner) -> bool,
    ) -> Option<(String, u32)> {
        let project = self.inventory.project;
        let in_first =
            |file| Some((project.path(file), lessons::find_rule_line(&project.read_text(file).ok()?, rule)?));
        first.and_then(in_first).or_else(|| {
            let mut sources = self.inventory.sources.iter().filter(|source| include_owner(source.owner));
            sources
                .find_map(|source| Some((source.path.clone(), lessons::find_rule_line(source.text.as_ref()?, rule)?)))
        })
    }

    fn locate_existing_rule(
        &self,
        rule: &str,
        request: &LearnRequest,
        existing: Option<&Lesson>,
    ) -> Result<(String, u32)> {
        let skill = request.skill.as_ref().map(|skill| self.find_skill_file(skill)).transpose()?;
        self.find_rule(rule, skill.as_deref().or(existing.map(|existing| existing.file.as_str())), |_| true).ok_or_else(
            || {
                let help = match existing {
                    Some(existing) => {
                        format!("if it was reworded, give its current text and `--name {}`", existing.name)
                    }
                    None => "give its text, or a name that `harness rules` lists; to add it, omit `--again`".into(),
                };
                Error::new(
                    ErrorKind::NotFound,
                    format!("no rule file contains `{}`", text::truncate_with_ellipsis(rule, 80)),
                )
                .with_help(help)
            },
        )
    }

    /// Returns an error if `rule` already exists in the scope of `file`. User-level and project rules are checked
    /// separately, because neither applies everywhere that the other does.
    fn reject_duplicate(&self, rule: &str, file: &str) -> Result<()> {
        let is_user_level = self.is_user_file(file);
        let Some((file, line)) = self.find_rule(rule, Some(file), |owner| (owner == Owner::User) == is_user_level)
        else {
            return Ok(());
        };
        let error =
            Error::input("this rule already exists").with_help("if it was violated, record that with `--again`");
        Err(error.in_file(to_display_path(self.inventory.project, &file)).at_line(line))
    }

    fn add_rule_within_limits(
        &self,
        rule: &str,
        Destination { file, in_tier1, .. }: &Destination,
        edits: &mut PendingEdits<'_>,
    ) -> Result<u32> {
        let inventory = self.inventory;
        let before = edits.load_text(file)?.lines().count();
        let line = edits.add_rule(file, rule)?;
        let text = edits.load_text(file)?;
        let find_source =
            |kind| inventory.iter_by_kind(kind).find(|source| is_same_file(inventory.project, &source.path, file));
        let tier1 = inventory.count_tier1_lines() + text.lines().count() - before;
        let router = find_source(RuleKind::Router)
            .and_then(|source| lint::check_router_limits(&inventory.config.lint, &source.name, text));
        let excess = match router {
            Some(excess) => format!("the router would have {excess}"),
            None if (*in_tier1 || find_source(RuleKind::Tier1).is_some()) && tier1 > tiers::LINE_BUDGET => {
                format!("tier 1 would have {tier1} lines, which exceeds its limit of {}", tiers::LINE_BUDGET)
            }
            None => return Ok(line),
        };
        let help =
            "give a narrower scope with `--tier2` or `--skill`, or remove other rules first: see `harness rules`";
        Err(Error::new(ErrorKind::Limit, excess).in_file(to_display_path(inventory.project, file)).with_help(help))
    }

    fn add_guard(&self, guard: &GuardRule, is_user_level: bool, edits: &mut PendingEdits<'_>) -> Result<()> {
        let is_duplicate = |other: &&GuardRule| {
            other.name == guard.name
                || **other == GuardRule { name: other.name.clone(), reason: other.reason.clone(), ..guard.clone() }
        };
        if let Some(duplicate) = self.inventory.config.guards.rules.iter().find(is_duplicate) {
            return Err(
                Error::input(format!("the guard `{}` exists", duplicate.name)).with_help("change it in the config")
            );
        }
        let mut guard_config = Config::default();
        guard_config.guards.rules.push(guard.clone());
        guard_config.validate().map_err(|invalid| Error { kind: ErrorKind::Input, ..invalid.error })?;
        let file = if is_user_level {
            self.get_user_config_path()
        } else {
            self.require_config().map(|()| location::get_config_name(self.inventory.project))?
        };
        edits.add_item(&file, &["guards", "rules"], guard)
    }

    /// Adds a project check to the audit file. There is no user-level audit, so a user-level check goes in the user
    /// config and runs at session start.
    fn add_check(
        &self,
        request: &LearnRequest,
        (name, rule): (&str, &str),
        is_user_level: bool,
        edits: &mut PendingEdits<'_>,
    ) -> Result<()> {
        let Some(check) = request.build_check(name, rule) else { return Ok(()) };
        check.validator.iter().try_for_each(|spec| checks::validate(spec, "", self.extensions).map(drop))?;
        let (project, config) = (self.inventory.project, self.inventory.config);
        let [default_file, _] = policy_files::AUDIT_FILES;
        let audit = checks::find_audit_file(project, config.stop.audit_checks_path.as_deref()).unwrap_or(default_file);
        let audit_checks =
            checks::read_audit_file(project, audit).optional()?.map(|file| file.value).unwrap_or_default();
        let existing = config.checks.iter().chain(audit_checks.iter().filter(|_| !is_user_level));
        for other in existing {
            if other.name == check.name
                || (other.command.trim(), &other.validator) == (check.command.trim(), &check.validator)
            {
                return Err(Error::input(format!("the check `{}` exists", other.name)).with_help("omit `--check`"));
            }
        }
        let file = if is_user_level { self.get_user_config_path() } else { audit.into() };
        edits.add_item(&file, &["checks"], &check)
    }

    /// Generates a name from the first words of `rule`, with a numeric suffix if that name is in use.
    fn generate_unique_name(&self, rule: &str, lessons: &[Lesson]) -> String {
        let words = rule.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() > 1).take(4);
        let stem = words.map(|word| text::truncate_chars(word, 16).to_lowercase()).collect::<Vec<_>>().join("-");
        let stem = if stem.is_empty() { "lesson".into() } else { stem };
        let guards = self.inventory.config.guards.rules.iter().map(|guard| &guard.name);
        let used_names: Vec<_> = lessons.iter().map(|lesson| &lesson.name).chain(guards).collect();
        let mut names = std::iter::once(stem.clone()).chain((2_usize..).map(|number| format!("{stem}-{number}")));
        names.find(|name| !used_names.contains(&name)).unwrap_or_default()
    }
}

impl fmt::Display for Learned {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match (self.written, self.added) {
            (true, true) => "Learned",
            (true, false) => "Recorded for",
            (false, true) => "Would learn",
            (false, false) => "Would record for",
        };
        write!(
            out,
            "{verb} `{}` at {}:{}",
            escape_control_chars(&self.name),
            escape_control_chars(&self.file),
            self.line
        )?;
        match self.violations {
            0 => writeln!(out)?,
            violations => writeln!(out, " ({})", text::format_count(violations, "violation"))?,
        }
        let verb = if self.written { "changed" } else { "would change" };
        self.changed.iter().try_for_each(|file| writeln!(out, "  {verb} {}", escape_control_chars(file)))?;
        self.warnings.iter().try_for_each(|warning| writeln!(out, "Warning: {warning}."))?;
        self.notes.iter().try_for_each(|note| writeln!(out, "Next: {}", escape_control_chars(note)))
    }
}
