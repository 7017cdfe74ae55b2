//! `harness verify` and `harness constrain`, and the constraint results of `audit` and `status`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::verify_rules::{matches_name_filter, verify_rules};
use crate::agents;
use crate::config::policy::Policy;
use crate::enforcement::stop::weakened;
use crate::error::{Error, ErrorKind, Result};
use crate::host::git;
use crate::report::render::escape_control_chars;
use crate::report::{CheckResult, Report, Status};
use crate::runtime::Harness;
use crate::util::{path, text};
use crate::validation::constraints;
use crate::validation::constraints::{
    ConstraintChange, Document, Enforcement, FILE_NAMES, Overview, Plan, Scope, Selection, Verifier,
};

/// What to verify.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct VerifyRequest {
    /// Only the constraints of these scopes. `weekly` and `gc` include the garbage-collection rules that are due.
    pub scopes: Vec<Scope>,
    /// Only the constraints and rules whose names contain one of these strings.
    pub only: Vec<String>,
    /// Only the staged files, with their staged content.
    pub staged: bool,
    /// Only the files changed since the merge base with this git revision.
    pub since: Option<String>,
    /// Also report tests that were weakened since the revision `since`. This check needs no `HARNESS.md`.
    pub weakened_tests: bool,
    /// Only these files: absolute, or relative to the project root.
    pub files: Vec<String>,
    /// Select the files as a hook of pre-commit or prek: `files` and the staged deletions, or the
    /// changes since `PRE_COMMIT_FROM_REF` if that variable is set.
    pub pre_commit: bool,
    /// Let garbage-collection rules with `Auto-fix: true` change files.
    pub fix: bool,
    /// Run garbage-collection rules that are not due.
    pub force: bool,
}

/// A constraint to add or promote.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ConstrainRequest {
    /// The constraint's fields.
    #[serde(flatten)]
    pub change: ConstraintChange,
    /// Write the constraint without a trial run of its tool.
    pub no_trial: bool,
    /// Run the tool, but write nothing.
    pub dry_run: bool,
}

/// The result of `constrain`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Constrained {
    /// The constraint's name.
    pub name: String,
    /// The file that contains the constraint.
    pub file: String,
    /// The constraint's line number in `file`.
    pub line: u32,
    /// How the constraint is now enforced.
    pub enforcement: Enforcement,
    /// Whether the constraint is new.
    pub added: bool,
    /// Whether the file was written.
    pub written: bool,
    /// The result of the tool's trial run, if there was one.
    pub trial: Option<CheckResult>,
}

impl Harness {
    /// Verifies the constraints of `HARNESS.md`. It needs no config.
    pub fn verify(&self, request: &VerifyRequest) -> Result<Report> {
        if !request.weakened_tests {
            return self.verify_constraints(request);
        }
        let Selection::Since(reference) = self.build_selection(request)? else {
            return Err(Error::input("`weakened_tests` needs `since`").with_help("give the revision to compare with"));
        };
        let weakened_result = weakened::check_weakened_tests(self.project(), &reference)?;
        let has_scoped_rules = self.policy()?.guard_rules.decode_all().iter().any(|rule| !rule.scope.is_empty());
        let has_constraints = has_scoped_rules || !request.only.is_empty() || Document::load(self.project())?.is_some();
        let mut results = if has_constraints { self.verify_constraints(request)?.results } else { Vec::new() };
        results.push(weakened_result);
        Ok(Report::new(results))
    }

    fn verify_constraints(&self, request: &VerifyRequest) -> Result<Report> {
        let policy = self.policy()?;
        let rules = policy.guard_rules.decode_all();
        let has_scoped_rules = rules.iter().any(|rule| !rule.scope.is_empty());
        let document = if has_scoped_rules { Document::load(self.project())? } else { Some(self.require_document()?) };
        let VerifyRequest { scopes, only, fix, force, .. } = request.clone();
        let mut plan = Plan { scopes, only, selection: self.build_selection(request)?, fix, force };
        let rule_results = verify_rules(self.project(), &rules, &plan)?;
        // A name that selects only guard rules is not an unknown constraint.
        plan.only.retain(|filter| {
            let mut slots = document.iter().flat_map(|document| &document.slots);
            slots.any(|slot| matches_name_filter(&slot.name, filter))
                || !rule_results.iter().any(|result| matches_name_filter(&result.name, filter))
        });
        let mut results = Vec::new();
        if !plan.only.is_empty() || (request.only.is_empty() && document.is_some()) {
            let document = document.map_or_else(|| self.require_document(), Ok)?;
            results = self.with_verifier(&policy, &document, |verifier| verifier.verify(&plan))?.results;
        }
        results.extend(rule_results);
        results.extend(super::audit::report_unused_keys(policy.warnings.clone()));
        Ok(Report::new(results))
    }

    /// Adds a constraint to `HARNESS.md`, or promotes the one with that name. A tool that cannot run is an error.
    pub fn constrain(&self, request: &ConstrainRequest) -> Result<Constrained> {
        let project = self.project();
        let [default_file, _] = FILE_NAMES;
        let file = Document::load(project)?.map_or(default_file.into(), |document| {
            document.find_constraint(&request.change.name).map_or(&document.file, |slot| &slot.file).clone()
        });
        let edited = request.change.apply(project, &file)?;
        let trial = match edited.slot.enforcement.runs_tool() {
            true => self.with_verifier(&*self.policy()?, &edited.document, |verifier| {
                verifier.validate_tool(&edited.slot, !request.no_trial)
            })?,
            false => None,
        };
        if !request.dry_run {
            // Apply the change again, because the file may have been modified during the trial run.
            let _lock = project.host.lock(&project.state_path("constrain.lock"))?;
            project.write_edited(&file, &request.change.apply(project, &file)?.text)?;
        }
        let (slot, added) = (edited.slot, edited.added);
        Ok(Constrained {
            name: slot.name,
            file,
            line: slot.line,
            enforcement: slot.enforcement,
            added,
            written: !request.dry_run,
            trial,
        })
    }

    /// Returns the constraints with their latest results, or `None` if there is no `HARNESS.md`. Runs no command.
    pub fn load_constraint_overview(&self) -> Result<Option<Overview>> {
        let policy = self.load_active_policy();
        let overview = |document| self.with_verifier(&policy, &document, |verifier| verifier.build_overview());
        Ok(Document::load(self.project())?.map(overview))
    }

    pub(super) fn audit_constraints(&self, policy: &Policy, write: bool) -> Result<Vec<CheckResult>> {
        let document = if write { Some(self.require_document()?) } else { Document::load(self.project())? };
        let Some(document) = document else { return Ok(Vec::new()) };
        let audit = self.with_verifier(policy, &document, |verifier| verifier.audit())?;
        // A file without slots may belong to another tool, whose Status section must not be overwritten.
        if write && !document.slots.is_empty() {
            constraints::write_status(self.project(), &document.file, &audit)?;
        }
        Ok(audit.results)
    }

    fn require_document(&self) -> Result<Document> {
        Document::load(self.project())?.ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("there is no HARNESS.md in {}", self.root))
                .with_help("run `harness constrain` to create it")
        })
    }

    fn with_verifier<T>(&self, policy: &Policy, document: &Document, operation: impl FnOnce(Verifier<'_>) -> T) -> T {
        let config = &policy.config.constraints;
        operation(Verifier {
            project: self.project(),
            document,
            config,
            reviewer: agents::build_reviewer(config).as_ref(),
        })
    }

    fn build_selection(&self, request: &VerifyRequest) -> Result<Selection> {
        match (request.staged, &request.since, request.files.as_slice()) {
            (false, None, files) if request.pre_commit => self.select_pre_commit_files(files),
            (false, None, []) => Ok(Selection::All),
            (true, None, []) => Ok(Selection::Staged),
            (false, Some(reference), []) => Ok(Selection::Since(reference.clone())),
            (false, None, files) => self.expand_paths(files).map(Selection::Files),
            _ => {
                Err(Error::input("`staged`, `since` and `files` are mutually exclusive").with_help("give one of them"))
            }
        }
    }

    /// The hook runners never pass deleted files, and pass all files under `--all-files`.
    fn select_pre_commit_files(&self, names: &[String]) -> Result<Selection> {
        let project = self.project();
        if let Some(reference) = project.host.env("PRE_COMMIT_FROM_REF") {
            return Ok(Selection::Since(reference));
        }
        let Some(git) = git::Git::discover(project).filter(|_| !names.is_empty()) else { return Ok(Selection::Staged) };
        let staged = git.list_names(&["diff", "--cached", "--name-only", "-z", "--no-renames", "--relative"])?;
        let deleted = staged.into_iter().filter(|name| !project.is_file(name));
        Ok(Selection::Files(self.expand_paths(names)?.into_iter().chain(deleted).collect()))
    }

    /// Expands each directory in `names` to the files under it that git does not ignore.
    fn expand_paths(&self, names: &[String]) -> Result<Vec<String>> {
        let project = self.project();
        let (mut files, mut dirs) = (Vec::new(), Vec::new());
        for path in names.iter().map(|name| project.path(name)) {
            if project.is_file(&path) {
                files.push(project.relative_path(&path).to_owned());
            } else if project.is_directory(&path) {
                dirs.push(path);
            } else {
                return Err(
                    Error::new(ErrorKind::NotFound, "no such file or directory").in_file(project.relative_path(&path))
                );
            }
        }
        if !dirs.is_empty() {
            let is_in_dirs =
                |file: &String| dirs.iter().any(|dir| path::strip_directory_prefix(dir, &project.path(file)).is_some());
            files.extend(git::list_files(project)?.into_iter().filter(is_in_dirs));
        }
        Ok(files)
    }
}

impl fmt::Display for Constrained {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match (self.written, self.added) {
            (true, true) => "Added",
            (true, false) => "Updated",
            (false, true) => "Would add",
            (false, false) => "Would update",
        };
        writeln!(
            out,
            "{verb} `{}` ({}) at {}:{}",
            escape_control_chars(&self.name),
            self.enforcement,
            self.file,
            self.line
        )?;
        let Some(trial) = &self.trial else { return Ok(()) };
        if trial.status == Status::Pass {
            return writeln!(out, "Its tool passes.");
        }
        writeln!(out, "Its tool does not pass yet, with {}:", text::format_count(trial.findings.len(), "finding"))?;
        let lines: Vec<_> = trial.findings.iter().take(10).map(ToString::to_string).collect();
        lines
            .iter()
            .flat_map(|finding| finding.lines())
            .try_for_each(|line| writeln!(out, "  {}", escape_control_chars(line)))
    }
}
