//! The inner loop: verifies the constraints of `HARNESS.md` before a commit and after an edit. The result is advisory
//! and never denies a call.

use jiff::SignedDuration;

use crate::agents;
use crate::effects::{self, Effects, Invocation};
use crate::engine::{Engine, EventContext};
use crate::error::Result;
use crate::host::git::Git;
use crate::host::project::Project;
use crate::model::event::{Event, EventKind};
use crate::model::verdict::Verdict;
use crate::report::{CheckResult, Report, Status};
use crate::util::{path, text};
use crate::validation::constraints::{Document, Plan, Scope, Selection, Verifier};

const MAX_DISPLAYED_FINDINGS: usize = 8;
const MAX_FINDING_CHARS: usize = 500;

pub(crate) fn check_before_commit(context: &EventContext<'_>, verdict: &mut Verdict, effects: &Effects) {
    verdict.merge(context.engine.check_commit_constraints(effects));
}

pub(crate) fn check_after_edit(context: &EventContext<'_>, verdict: &mut Verdict, effects: &Effects) {
    verdict.merge(context.engine.check_edit_constraints(effects));
}

impl Engine<'_> {
    /// Handles `event` by verifying only the constraints, for a project that has no config. Uses no session state.
    pub fn check_constraints(&self, event: &Event) -> Verdict {
        let cwd = path::join(self.project.root, event.cwd.as_deref().unwrap_or(""));
        match &event.kind {
            EventKind::PreTool { call } => {
                self.check_commit_constraints(&effects::analyze_tool_call(self.project, &cwd, call))
            }
            EventKind::PostTool { call, result } if !result.failed => {
                self.check_edit_constraints(&effects::analyze_tool_call(self.project, &cwd, call))
            }
            _ => Verdict::default(),
        }
    }

    fn check_commit_constraints(&self, effects: &Effects) -> Verdict {
        let Some(commit) = effects.commands.iter().find(|run| is_commit(run)) else { return Verdict::default() };
        let directory =
            commit.parse_global_options().0.flag_values(&["-C"]).fold(commit.cwd.clone(), |from, to| from.join(to));
        let find_repository_root =
            |project| Git::discover(project).map(|git| project.host.resolve(git.repository_root));
        let Some(git) = Git::discover(self.project) else { return Verdict::default() };
        if find_repository_root(Project { root: &directory, ..self.project }) != find_repository_root(self.project) {
            return Verdict::default();
        }
        self.run_verifier("This commit", |verifier| {
            let selection = select_committed_files(git, commit, effects)?;
            verifier.verify(&Plan { scopes: vec![Scope::Commit], selection, ..Plan::default() })
        })
    }

    fn check_edit_constraints(&self, effects: &Effects) -> Verdict {
        let files: Vec<_> = effects
            .modified_paths()
            .filter_map(|file| path::strip_directory_prefix(self.project.root, file))
            .map(String::from)
            .collect();
        if files.is_empty() {
            return Verdict::default();
        }
        self.run_verifier("This edit", |verifier| verifier.verify_edit(&files))
    }

    fn run_verifier(&self, subject: &str, verify: impl FnOnce(Verifier<'_>) -> Result<Report>) -> Verdict {
        let config = &self.policy.config.constraints;
        let report = Document::load(self.project).transpose().map(|document| {
            let timeout = SignedDuration::from_secs(config.inner_timeout.into());
            let deadline =
                self.project.host.now().checked_add(timeout).ok().into_iter().chain(self.project.deadline).min();
            let (project, reviewer) = (Project { deadline, ..self.project }, agents::build_reviewer(config));
            verify(Verifier { project, document: &document?, config, reviewer: reviewer.as_ref() })
        });
        let mut verdict = Verdict::default();
        match report {
            Some(Ok(report)) => report_results(&mut verdict, subject, &report),
            Some(Err(error)) => verdict.add_notice(format!("harness: the constraints were not verified: {error}")),
            None => {}
        }
        verdict
    }
}

fn is_commit(run: &Invocation) -> bool {
    run.program == "git"
        && run.parse_options().starts_with(["commit"])
        && !run.parse_options().has_flag(&["--dry-run", "--help", "-h"])
}

/// Selects the files that `commit` would include. A command line that also stages files has not run yet, so every
/// change in the working tree counts.
fn select_committed_files(git: Git<'_>, commit: &Invocation, effects: &Effects) -> Result<Selection> {
    let options = commit.parse_options();
    let stages_files = ["add", "stage", "rm", "mv"].iter().any(|verb| effects.invokes_command("git", &[verb]));
    if !stages_files && !options.has_flag(&["-a", "--all"]) && options.operands.len() == 1 {
        return Ok(Selection::Staged);
    }
    let changed = git.read_status()?.dirty.into_iter().filter(|file| !path::is_absolute(file));
    if stages_files {
        return Ok(Selection::Files(changed.collect()));
    }
    let untracked: std::collections::BTreeSet<_> =
        git.list_names(&["ls-files", "-z", "--others", "--exclude-standard"])?.into_iter().collect();
    Ok(Selection::Files(changed.filter(|file| !untracked.contains(file)).collect()))
}

fn report_results(verdict: &mut Verdict, subject: &str, report: &Report) {
    let (mut violations, mut errors) = (Vec::new(), Vec::new());
    for result in &report.results {
        match result.status {
            Status::Fail | Status::Warn => {
                verdict.record_fired_rule(format!("constraint.{}", result.name));
                violations.push(format_result(result));
            }
            Status::Error => errors.push(format_result(result)),
            Status::Pass | Status::Unchecked => {}
        }
    }
    if !violations.is_empty() {
        verdict.add_context(format!(
            "{subject} breaks constraints in HARNESS.md. This is advice and blocks nothing; fix the violations that you caused.\n{}",
            violations.join("\n")
        ));
    }
    if !errors.is_empty() {
        let notice = format!(
            "harness: {} could not be verified:\n{}",
            text::format_count(errors.len(), "constraint"),
            errors.join("\n")
        );
        verdict.add_context(&notice);
        verdict.add_notice(notice);
    }
}

fn format_result(result: &CheckResult) -> String {
    let format_finding = |finding: &crate::report::Finding| {
        format!("\n- {}", text::truncate_with_ellipsis(&finding.to_string(), MAX_FINDING_CHARS))
    };
    let displayed: String = result.findings.iter().take(MAX_DISPLAYED_FINDINGS).map(format_finding).collect();
    match result.findings.len().saturating_sub(MAX_DISPLAYED_FINDINGS) {
        0 => format!("{}:{displayed}", result.name),
        omitted_count => format!("{}:{displayed}\n- and {omitted_count} more", result.name),
    }
}
