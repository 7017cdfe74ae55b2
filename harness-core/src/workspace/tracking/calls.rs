//! Tracks one tool call: what it would destroy before it runs, and what it changed afterwards.

use super::Loss;
use super::timeline::{Call, TimelineEvent};
use super::tracker::{GitState, Tracker};
use super::watch_list::WatchList;
use crate::effects::Effects;
use crate::effects::targets::AccessTarget;
use crate::model::event::{Action, ToolCall, ToolResult};
use crate::util::{path, redact, text};
use crate::workspace::checkpoints::{CheckpointKind, Record, compute_id};
use crate::workspace::risk::{self, Assessment, Plan};
use crate::workspace::{Workspace, disposable, is_under, repository, to_nanos};

/// The most characters of a command line that a checkpoint keeps.
const MAX_TEXT_CHARS: usize = 500;

/// A call that has been assessed, and whose verdict is not known yet.
#[derive(Default)]
pub(crate) struct PendingCall {
    /// What earlier calls turned out to have destroyed.
    pub losses: Vec<Loss>,
    /// `None` for a call that changes nothing.
    call: Option<Call>,
    has_checkpoint: bool,
}

/// Whether `tool_call` may write files that its arguments do not name.
fn is_script(tool_call: &ToolCall, effects: &Effects) -> bool {
    let is_external_tool = tool_call.name.contains("mcp") || tool_call.name.contains("__");
    let is_shell = tool_call.actions.iter().any(|action| matches!(action, Action::Shell { .. }));
    is_shell && !effects.is_read_only() || is_external_tool
}

fn describe_call(tool_call: &ToolCall) -> String {
    match tool_call.actions.first() {
        Some(Action::Shell { command, .. }) => {
            // Half of a secret would not be recognized, so the text is cut after it is redacted.
            let redacted = redact::redact_secrets(text::truncate_chars(command, 4 * MAX_TEXT_CHARS));
            text::truncate_chars(&redacted, MAX_TEXT_CHARS).into()
        }
        action => [tool_call.name.as_str(), action.map_or("", Action::command_or_path)].join(" "),
    }
}

impl Workspace<'_> {
    /// Whether a call needs [`begin_call`](Self::begin_call). This makes no system call.
    pub(crate) fn may_change_files(tool_call: &ToolCall, effects: &Effects) -> bool {
        is_script(tool_call, effects) || effects.accesses.iter().any(|access| access.is_mutation())
    }

    /// The record of a call that may change files, without its `text`.
    fn build_call(&self, tool_call: &ToolCall, effects: &Effects, targets: &[AccessTarget]) -> Option<Call> {
        let is_script = is_script(tool_call, effects);
        let mutations = targets.iter().filter(|target| target.access.is_mutation());
        let known_paths = mutations.clone().filter(|target| target.access.known_path().is_some());
        let paths =
            known_paths.map(|target| &target.resolved_path).chain(mutations.flat_map(|target| &target.glob_matches));
        let paths: Vec<_> =
            paths.filter(|path| disposable::may_contain_work(self.project, path)).map(ToString::to_string).collect();
        let start = to_nanos(self.project.host.now());
        (is_script || !paths.is_empty()).then(|| Call {
            id: compute_id(&self.session_name, start),
            key: tool_call.compute_digest(),
            start,
            is_script,
            paths,
            ..Call::default()
        })
    }

    /// Applies `query` to the watch list. Returns `None` if the store is not usable or the session has not begun.
    pub(super) fn query_watch_list(&self, query: impl FnOnce(&WatchList<'_>) -> bool) -> Option<bool> {
        WatchList::query(self.project.host, &self.session_file("watch"), self.project.root, query)
    }

    pub(super) fn is_unchanged(&self) -> bool {
        self.query_watch_list(|list| list.is_unchanged()) == Some(true)
    }

    /// Whether the journal already has the state of each of `paths`, as it does before most edits.
    fn are_editable(&self, paths: &[String]) -> bool {
        // Only a nested checkout can lie between a file in the project and the project's own checkout.
        let is_scanned = |path: &str| {
            let checkout = path::parent(path).and_then(|directory| repository::find_root(self.project, directory));
            is_under(self.project.root, path) && checkout.is_some_and(|root| is_under(root, self.project.root))
        };
        let is_editable = |list: &WatchList<'_>| paths.iter().all(|path| list.is_editable(path, || is_scanned(path)));
        paths.is_empty() || self.query_watch_list(is_editable) == Some(true)
    }

    /// Predicts what a call would destroy, without storing anything.
    pub(crate) fn assess_call(&self, effects: &Effects, targets: &[AccessTarget]) -> Assessment {
        if !self.is_inspectable() {
            return Assessment::default();
        }
        let mut tracker = Tracker::new(self, None, &[]);
        tracker.journal.complete();
        let plan = Plan::new(self.project, effects, targets);
        if plan.is_destructive() { risk::assess(&mut tracker, &plan, &mut None) } else { Assessment::default() }
    }

    /// Predicts what a call would destroy, and saves that.
    pub(crate) fn begin_call(
        &self,
        tool_call: &ToolCall,
        effects: &Effects,
        targets: &[AccessTarget],
    ) -> (Assessment, PendingCall) {
        let Some(call) = self.build_call(tool_call, effects, targets) else { return Default::default() };
        let plan = Plan::new(self.project, effects, targets);
        let call = Call {
            text: describe_call(tool_call),
            is_background: effects.has_background_job || tool_call.is_asynchronous(),
            restores: Plan::restores_content(effects),
            is_git_only: call.is_script
                && effects.commands.iter().all(|command| matches!(&*command.program, "git" | "cd")),
            moves: plan.list_moves(),
            ..call
        };
        let (mut assessment, mut pending) = (Assessment::default(), PendingCall::default());
        let needs_check = call.is_script && !self.is_unchanged();
        let is_destructive = self.is_inspectable() && plan.is_destructive();
        if needs_check || is_destructive || !self.are_editable(&call.paths) {
            let result = self.update(&call.paths, |tracker| {
                if needs_check {
                    tracker.check_tracked_files();
                }
                call.paths.iter().for_each(|path| tracker.track_file(path));
                let mut record = Some(self.new_record(&call, CheckpointKind::Destructive));
                let assessment =
                    if is_destructive { risk::assess(tracker, &plan, &mut record) } else { Assessment::default() };
                (assessment, record.is_some_and(|record| !record.files.is_empty() || !record.refs.is_empty()))
            });
            match result {
                Ok(((result, has_checkpoint), losses)) => {
                    (assessment, pending) = (result, PendingCall { losses, call: None, has_checkpoint });
                }
                // With no store, git still tells what is at risk.
                Err(error) if is_destructive => {
                    assessment = self.assess_call(effects, targets);
                    let items = assessment.risks.iter_mut().flat_map(|risk| &mut risk.items);
                    items
                        .filter(|_| self.store.is_enabled())
                        .for_each(|item| item.unsaved_reason = Some(error.to_string()));
                }
                // The next turn reports a store that cannot be opened.
                Err(_) => {}
            }
        }
        (assessment, PendingCall { call: Some(call), ..pending })
    }

    /// Records that the call starts now or, if it was denied, that its checkpoint is of no loss.
    pub(crate) fn confirm_call(&self, pending: PendingCall, is_denied: bool) {
        let Some(call) = pending.call else { return };
        // Without this record a change is attributed to nobody, which is the safe side.
        if !is_denied {
            self.append_event(&TimelineEvent::CallStart(Call { start: to_nanos(self.project.host.now()), ..call }))
                .ok();
        } else if pending.has_checkpoint {
            let record = Record { id: call.id, ..Record::new(self, CheckpointKind::Denied, call.start) };
            self.store.transact(|transaction| transaction.append(&record)).ok();
        }
    }

    /// Saves what a finished call wrote, and returns the work of others that it destroyed.
    pub(crate) fn end_call(
        &self,
        tool_call: &ToolCall,
        effects: &Effects,
        targets: &[AccessTarget],
        result: &ToolResult,
    ) -> Vec<Loss> {
        if self.is_inspectable() && !result.failed {
            self.record_reads(effects, result);
        }
        let Some(call) = self.build_call(tool_call, effects, targets) else { return Vec::new() };
        let has_end_event =
            self.append_event(&TimelineEvent::CallEnd { key: call.key.clone(), time: call.start }).is_ok();
        // What a stash or a checkpoint brings back is in no list yet.
        let restores = call.is_script && Plan::restores_content(effects);
        let needs_check = restores || call.is_script && !self.is_unchanged();
        if !needs_check && call.paths.is_empty() {
            return Vec::new();
        }
        let call = Call { text: describe_call(tool_call), ..call };
        let updated = self.update(&call.paths, |tracker| {
            let is_expected =
                |path: &String| tracker.journal.files.get(path).is_some_and(|file| file.destroyed_by.is_some());
            // An ordinary edit needs nothing from the timeline, which grows with the session.
            let started_call = (call.is_script || call.paths.len() > 1 || call.paths.iter().any(is_expected))
                .then(|| tracker.timeline().calls.iter().rfind(|started| started.key == call.key).cloned());
            let finished_call = started_call.flatten().unwrap_or_else(|| call.clone());
            let paths = finished_call.paths.clone();
            if needs_check || paths != call.paths {
                tracker.journal.complete();
            }
            tracker.finished_call = Some(Call { has_end_event, ..finished_call.clone() });
            // A moved directory has files that no entry names yet.
            let has_moved_directory =
                finished_call.moves.iter().any(|(_, to)| to.as_ref().is_some_and(|to| self.project.is_directory(to)));
            let has_moved_work = tracker.mark_moved_work(&finished_call);
            if restores {
                tracker.scan_all().ok();
                tracker.record_applied_stashes();
            } else if has_moved_work || has_moved_directory && needs_check {
                tracker.scan_all().ok();
            } else if needs_check {
                tracker.check_tracked_files();
            }
            for path in paths.iter().filter(|path| !self.project.is_directory(path)) {
                let is_tracked = tracker.journal.files.contains_key(path);
                if is_tracked
                    || self.project.host.stat_link(path).is_some()
                        && !tracker.is_scanned
                        && tracker.track_location(path)
                {
                    tracker.observe(path, GitState::NotChecked);
                }
            }
        });
        // The next turn reports a store that cannot be opened.
        updated.map_or_default(|((), losses)| losses)
    }
}
