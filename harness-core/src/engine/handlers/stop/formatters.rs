//! Runs the formatters of `edits.fix` on the session's changed files, and reports what they rewrote.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::compute_changes;
use super::proof_state::ProofInput;
use crate::config::edits::{Formatter, FormatterTrigger};
use crate::config::stop::Proof;
use crate::effects::Effects;
use crate::enforcement::stop::{self, FailureKind};
use crate::enforcement::{edits, guards};
use crate::engine::EventContext;
use crate::engine::handlers::edits::sync_file;
use crate::engine::handlers::workspace;
use crate::error::Result;
use crate::host::project::Project;
use crate::model::verdict::{Decision, Verdict};
use crate::report::render::escape_control_chars;
use crate::util::trace::TraceError;
use crate::util::{path, redact, text};
use crate::workspace::{SessionChanges, Version};

const RULE: &str = "edits.fix";
const STATE_FILE: &str = "formatters.json";
const FORMAT_VERSION: u32 = 1;
const MAX_LISTED_FILES: usize = 20;

/// Runs every formatter. The stop is blocked only if that leaves a committed file with uncommitted changes.
pub(crate) fn format_at_stop(context: &EventContext<'_>, verdict: &mut Verdict) {
    let committed_files = format_changed_files(context, verdict);
    if !committed_files.is_empty() {
        let files = format_paths(context, &committed_files);
        let reason = format!("- A formatter changed {files} after the commit. Commit that, or tell the user why not.");
        verdict.add_violation(Decision::BlockStop, RULE, reason);
    }
}

/// Runs every formatter, and returns the rewritten files that had no uncommitted change before.
pub(super) fn format_changed_files(context: &EventContext<'_>, verdict: &mut Verdict) -> BTreeSet<String> {
    let formatters: Vec<_> = context.policy.config.edits.fix.iter().map(Formatter::to_proof).collect();
    run_formatters(context, verdict, &formatters, |_| true)
}

/// Runs the formatters with `when: edit` on the files that a call wrote. For any other call it makes no system call.
pub(crate) fn format_edited_files(context: &EventContext<'_>, verdict: &mut Verdict, effects: &Effects) {
    let covers_edit = |formatter: &Proof| {
        effects.modified_paths().any(|path| formatter.covers_file(context.project.relative_path(path)))
    };
    let formatters =
        context.policy.config.edits.fix.iter().filter(|formatter| formatter.when == FormatterTrigger::Edit);
    let formatters: Vec<_> = formatters.map(Formatter::to_proof).filter(covers_edit).collect();
    if !formatters.is_empty() {
        let paths: BTreeSet<_> = effects.modified_paths().map(|path| context.project.host.resolve(path)).collect();
        run_formatters(context, verdict, &formatters, |path| paths.contains(path));
    }
}

fn run_formatters(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    formatters: &[Proof],
    is_selected: impl Fn(&str) -> bool,
) -> BTreeSet<String> {
    if formatters.is_empty() {
        return BTreeSet::new();
    }
    let state_path = context.project.session_path(&context.event.session_id, STATE_FILE);
    let stored =
        context.project.load_json::<FormatterState>(&state_path).filter(|state| state.version == FORMAT_VERSION);
    let state = stored.unwrap_or(FormatterState { version: FORMAT_VERSION, ..FormatterState::default() });
    let mut runner = FormatterRunner {
        context,
        verdict,
        state: state.clone(),
        changes: SessionChanges::default(),
        committed_files: BTreeSet::new(),
    };
    let result = runner.scan_changes().and_then(|_| {
        for formatter in formatters {
            for input in ProofInput::list_all(context, formatter, &runner.changes) {
                runner.run_formatter(formatter, &input, &is_selected)?;
            }
        }
        Ok(())
    });
    if let Err(error) = result {
        runner.report_once(&format!("`{RULE}` could not run: {error}"));
    }
    if runner.state != state {
        context.project.save_json(&state_path, &runner.state).trace_error();
    }
    runner.committed_files
}

/// What the formatters have done in one session. It has its own file, which an ordinary tool call never reads.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct FormatterState {
    version: u32,
    /// By the digest of a command and then by absolute path, the version that needs no further run of that command.
    formatted_versions: BTreeMap<String, BTreeMap<String, Version>>,
    /// The digests of the set-up problems that were reported.
    reported_problems: BTreeSet<String>,
}

struct FormatterRunner<'a> {
    context: &'a EventContext<'a>,
    verdict: &'a mut Verdict,
    state: FormatterState,
    changes: SessionChanges,
    committed_files: BTreeSet<String>,
}

impl FormatterRunner<'_> {
    /// Updates `changes`, which also checkpoints them. Returns the previous value.
    fn scan_changes(&mut self) -> Result<SessionChanges> {
        let changes = compute_changes(self.context)?;
        workspace::report_losses(self.context, self.verdict, &changes.losses);
        Ok(std::mem::replace(&mut self.changes, changes))
    }

    fn run_formatter(
        &mut self,
        formatter: &Proof,
        input: &ProofInput,
        is_selected: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let (context, command_key) = (self.context, text::compute_digest(&formatter.command));
        let formatted_versions = self.state.formatted_versions.get(&command_key);
        let files = input.versions.iter().filter(|(name, _)| !path::is_absolute(name)).filter_map(|(name, version)| {
            let path = path::join(&input.project_root, name);
            let is_formatted = formatted_versions.and_then(|versions| versions.get(&path)) == Some(version);
            (!is_formatted && is_selected(&path) && can_format(context, &path, version))
                .then(|| (name.clone(), (path, version.clone())))
        });
        let (names, versions): (Vec<_>, BTreeMap<_, _>) = files.unzip();
        if names.is_empty() {
            return Ok(());
        }
        let paths: Vec<_> = versions.keys().cloned().collect();
        for path in &paths {
            // Without this record a copy is kept, and `sync_file` reports that.
            edits::record_identical_copies(context.project, &context.policy.config.edits.sync, path).ok();
        }
        let (project, command) =
            (Project { root: &input.project_root, ..context.project }, redact::redact_secrets(&formatter.command));
        let run = guards::preserve_accepted_changes(context.project, &context.event.session_id, || {
            let run_command = || stop::run_proof(project, formatter, Some(&names), input.base_commit.as_deref());
            workspace::open(context).track_command(&command, &paths, run_command)
        })?;
        let failed_run = run.filter(|run| !run.output.is_success());
        let failure_kind = failed_run.as_ref().map(|run| stop::classify_failure(&run.output));
        match failed_run {
            Some(run) if failure_kind == Some(FailureKind::MissingProgram) => {
                self.report_once(&stop::format_command_failure(&format!("The formatter `{command}`"), &run.output));
            }
            run => {
                self.state.formatted_versions.entry(command_key).or_default().extend(versions);
                run.inspect(|run| {
                    let subject = format!("The formatter `{}`", run.format_command());
                    self.report_failure(&stop::format_command_failure(&subject, &run.output));
                });
            }
        }
        let previous_changes = self.scan_changes()?;
        self.report_rewrites(&command, &previous_changes);
        Ok(())
    }

    /// Reports the files that differ from `previous_changes`, and updates what depends on their content.
    fn report_rewrites(&mut self, command: &str, previous_changes: &SessionChanges) {
        let context = self.context;
        let [before, after] = [previous_changes, &self.changes]
            .map(|changes| changes.files.iter().map(|file| (&file.path, file)).collect::<BTreeMap<_, _>>());
        let mut rewritten_paths = BTreeSet::new();
        for path in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let (old, new) = (before.get(path), after.get(path));
            if old.map(|file| &file.result) == new.map(|file| &file.result) {
                continue;
            }
            rewritten_paths.insert((*path).clone());
            let Some((old, new)) = old.zip(new) else { continue };
            self.committed_files.extend((new.is_uncommitted && !old.is_uncommitted).then(|| (*path).clone()));
            // Otherwise two formatters that disagree would undo each other's changes at every stop.
            let versions = self.state.formatted_versions.values_mut().filter_map(|versions| versions.get_mut(*path));
            versions.filter(|version| **version == old.result).for_each(|version| version.clone_from(&new.result));
        }
        if rewritten_paths.is_empty() {
            return;
        }
        rewritten_paths.iter().for_each(|path| sync_file(context, self.verdict, path));
        let message = format!("The formatter `{command}` changed {}.", format_paths(context, &rewritten_paths));
        self.verdict.record_fired_rule(RULE);
        self.verdict.add_context(format!("{message} Read a changed file again before you edit it."));
        if context.event.kind.is_end_event() {
            self.verdict.add_notice(format!("harness: {message}"));
        }
    }

    /// A file is often incomplete between two edits, so the user hears of a failure only at the end of a turn.
    fn report_failure(&mut self, message: &str) {
        self.verdict.add_context(message);
        if self.context.event.kind.is_end_event() {
            self.verdict.add_notice(format!("harness: {message}"));
        }
    }

    fn report_once(&mut self, message: &str) {
        if self.state.reported_problems.insert(text::compute_digest(message)) {
            self.verdict.add_warning(&format!("harness: {message}"));
        }
    }
}

/// Whether `path` is a regular file that is still as the session left it, with no merge conflict, that no rule protects.
fn can_format(context: &EventContext<'_>, path: &str, version: &Version) -> bool {
    let (current, content) = workspace::open(context).read_current_version(path);
    let has_marker = |marker: &[u8]| content.split(|byte| *byte == b'\n').any(|line| line.starts_with(marker));
    version.hash().is_some_and(|hash| current.hash() == Some(hash))
        && !(has_marker(b"<<<<<<< ") && has_marker(b">>>>>>> "))
        && guards::find_protecting_rule(context.policy, context.project, path).is_none()
}

fn format_paths(context: &EventContext<'_>, paths: &BTreeSet<String>) -> String {
    let names: Vec<_> = paths.iter().map(|path| context.project.relative_path(path)).collect();
    escape_control_chars(&text::format_list(&names, MAX_LISTED_FILES)).to_string()
}
