//! The requirements in the `stop` section of the config.

use std::collections::BTreeSet;

use super::{POLICY_SNAPSHOT_FILE, StopEvaluation, find_protecting_rule, tracks_changes};
use crate::config::checks::Check;
use crate::config::stop::CleanRepos;
use crate::enforcement::checks::CheckDefaults;
use crate::enforcement::stop::PolicySnapshot;
use crate::enforcement::{checks, stop};
use crate::engine::EventContext;
use crate::model::verdict::{Decision, Verdict};
use crate::util::trace::TraceError;
use crate::util::{redact, text};

const MAX_LISTED_FILES: usize = 20;
const MAX_LISTED_COMMITS: usize = 5;
const REPORTED_VERSION: u32 = 1;

impl StopEvaluation<'_> {
    /// Checks every requirement in the `stop` section.
    pub(in crate::engine) fn check_project(&mut self, verdict: &mut Verdict) {
        let context = self.context;
        let (project, stop) = (self.project, &context.policy.config.stop);
        if stop.require_self_verification {
            self.check_self_verification(verdict);
        }
        if stop.require_clean_repos != CleanRepos::Off {
            self.enforce_requirement(verdict, "stop.clean-repo", |this| {
                this.check_uncommitted_changes(stop.require_clean_repos)
            });
        }
        if stop.require_pushed {
            self.check_pushed_commits(verdict);
        }
        if stop.require_transcript {
            self.enforce_requirement(verdict, "stop.transcript", |_| stop::check_transcript(project));
        }
        self.enforce_requirement(verdict, "stop.shutdown-steps", |_| {
            collect_check_failures(context, &stop.shutdown_steps, CheckDefaults::SHUTDOWN_STEP)
        });
        if stop.require_audit_pass {
            self.enforce_requirement(verdict, "stop.audit", |_| run_audit(context));
        }
        stop.proof.iter().for_each(|proof| self.check_proof(verdict, proof));
        self.report_unreviewed_changes(verdict);
    }

    fn check_self_verification(&mut self, verdict: &mut Verdict) {
        let (context, project) = (self.context, self.project);
        let Some(previous) =
            PolicySnapshot::load(project, &project.session_path(&context.event.session_id, POLICY_SNAPSHOT_FILE))
        else {
            return;
        };
        let current = PolicySnapshot::capture(project, context.policy);
        let unaudited = Some(current.unaudited_since(project, &previous)).filter(|files| !files.is_empty());
        let reason = unaudited.map(|files| {
            let (files, executable) = (text::format_list(&files, MAX_LISTED_FILES), project.quoted_executable());
            format!(
                "Self-verification: {files} changed in this session. Run `{executable} audit` and act on what it finds."
            )
        });
        self.enforce_requirement_with_key(verdict, "stop.self-verification", |_| current.combined_digest(), |_| reason);
    }

    fn check_uncommitted_changes(&self, mode: CleanRepos) -> Option<String> {
        let changes = match self.get_changes() {
            Ok(changes) => changes,
            Err(error) => return Some(format!("The repository could not be checked: {error}")),
        };
        let changed_paths = changes.files.iter().filter(|file| file.is_uncommitted).map(|file| &file.path);
        let paths: Vec<_> =
            if mode == CleanRepos::Any { changes.uncommitted_paths.iter().collect() } else { changed_paths.collect() };
        let files: Vec<_> = paths.into_iter().map(|path| self.project.relative_path(path)).collect();
        files.first()?;
        Some(format!(
            "Uncommitted changes: {}. Commit them, or tell the user why not.",
            text::format_list(&files, MAX_LISTED_FILES)
        ))
    }

    fn check_pushed_commits(&mut self, verdict: &mut Verdict) {
        let project = self.project;
        let branches = self.get_changes().and_then(|_| super::workspace::open(self.context).list_unpushed_branches());
        let descriptions = branches.iter().flatten().map(|branch| {
            let is_project_checkout = crate::util::path::strip_directory_prefix(&branch.root, project.root).is_some();
            let location =
                if is_project_checkout { "" } else { &format!(" in {}", project.relative_path(&branch.root)) };
            let commits = text::format_list(&branch.commits, MAX_LISTED_COMMITS);
            format!("`{}`{location} has {}", branch.name, redact::redact_secrets(&commits))
        });
        let list = descriptions.collect::<Vec<_>>().join("; ");
        let reason = match branches {
            Err(error) => Some(format!("The unpushed commits could not be listed: {error}")),
            Ok(_) => {
                (!list.is_empty()).then(|| format!("Unpushed commits: {list}. Push them, or tell the user why not."))
            }
        };
        self.enforce_requirement_with_key(verdict, "stop.pushed", |_| text::compute_digest(&list), |_| reason);
    }

    /// Reports weakened tests and protected files that changed outside any guarded call, each only once.
    fn report_unreviewed_changes(&self, verdict: &mut Verdict) {
        let context = self.context;
        let Some(changes) = tracks_changes(context).then(|| self.get_changes().ok()).flatten() else {
            return;
        };
        if !context.policy.config.stop.proof.is_empty() {
            let findings =
                stop::find_weakened_tests(self.project, &super::workspace::open(context), &changes.files).into_iter();
            let findings = findings.map(|(identity, finding)| (identity, finding.to_string())).collect();
            report_new_findings(
                context,
                verdict,
                "stop.weakened-tests",
                "Tests were weakened in this session",
                findings,
            );
        }
        let violations = crate::engine::handlers::guard_changes::find_violations(context, &changes.files);
        report_new_findings(
            context,
            verdict,
            "stop.guard-rules",
            "Changes in this session break project rules",
            violations,
        );
        let is_approved = |file: &str| {
            self.state
                .approved
                .iter()
                .any(|approved_path| crate::util::path::strip_directory_prefix(approved_path, file).is_some())
        };
        let changed_paths = changes.files.iter().map(|file| self.project.relative_path(&file.path));
        let unapproved = changed_paths.filter(|file| !is_approved(file)).filter_map(|file| {
            let rule = find_protecting_rule(context.policy, self.project, &self.project.path(file))?;
            Some((format!("unseen {file}"), format!("{file} (rule `{rule}`)")))
        });
        report_new_findings(
            context,
            verdict,
            "stop.protected-paths",
            "Protected files changed in this session",
            unapproved.collect(),
        );
    }
}

/// Blocks the stop for the `findings` that were not reported before. The reported set can be large, so it is stored in
/// its own file.
fn report_new_findings(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    rule: &str,
    heading: &str,
    mut findings: Vec<(String, String)>,
) {
    if findings.is_empty() {
        return;
    }
    let path = context.project.session_path(&context.event.session_id, &format!("{rule}.json"));
    let stored = context.project.load_json::<(u32, BTreeSet<String>)>(&path);
    let (_, mut reported) = stored.filter(|(version, _)| *version == REPORTED_VERSION).unwrap_or_default();
    findings.retain(|(identity, _)| reported.insert(identity.clone()));
    // Findings with different identities may have the same text.
    findings.dedup_by(|(_, next), (_, previous)| next == previous);
    if !findings.is_empty() {
        context.project.save_json(&path, &(REPORTED_VERSION, reported)).trace_error();
        let list = text::format_list(&findings.into_iter().map(|(_, line)| line).collect::<Vec<_>>(), MAX_LISTED_FILES);
        verdict.add_notice(format!("harness: {heading}: {list}"));
        verdict.add_violation(
            Decision::BlockStop,
            rule,
            format!("- {heading}: {list}. Undo that, or tell the user why."),
        );
    }
}

fn collect_check_failures(context: &EventContext<'_>, checks: &[Check], defaults: CheckDefaults) -> Option<String> {
    let results = checks::run(context.project, checks, defaults, context.engine.extensions);
    let lines: Vec<_> = results.iter().filter(|result| result.is_blocking()).map(checks::format_result_line).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn run_audit(context: &EventContext<'_>) -> Option<String> {
    let configured = context.policy.config.stop.audit_checks_path.as_deref();
    let file =
        checks::find_audit_file(context.project, configured).unwrap_or(crate::config::policy_files::AUDIT_FILES[0]);
    let mut checks = match checks::read_audit_file(context.project, file) {
        Ok(parsed) => parsed.value,
        Err(error) => return Some(format!("The audit could not run: {error}")),
    };
    checks.retain(Check::is_critical);
    collect_check_failures(context, &checks, CheckDefaults::CHECK)
        .map(|lines| format!("Critical audit checks failed:\n{lines}"))
}
