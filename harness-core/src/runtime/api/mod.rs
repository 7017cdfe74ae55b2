//! The facade as a table of operations, from which the Python and Node methods and types are generated.
//!
//! A row `name(Request) -> Response;` stands for `Harness::name(&Request) -> Result<Response>`. To add one:
//!
//! 1. Write the row. The request is a struct with `Deserialize` and `JsonSchema`, and the response has `Serialize` and
//!    `JsonSchema`. Their doc comments become those of the other languages.
//! 2. Run `python scripts/generate_bindings.py` and commit its output. Rerun it to resolve a merge conflict there.
//! 3. Add a `Step` to `tests/scenarios.py`, and run `pytest tests/test_frontends.py`.

mod binding;
mod functions;
mod operation;
mod requests;

pub use binding::{Binding, list_claude_events};
pub use functions::Callback;
use operation::operations;
pub use operation::{Operation, describe};
pub use requests::*;
use serde_json::Value;

use super::commands::*;
use crate::enforcement::guards::ExplainRequest;
use crate::report::Report;
use crate::validation::drift::log::Slip;

// `Request: field` makes that field a positional argument. `= |harness, request| ...` adapts a method with another
// signature.
operations! {
    /// Handles an agent's payload and returns that agent's JSON response, or nothing if there is no output.
    hook(HookRequest: agent, payload) -> Option<Value> = |harness, r| harness.hook(&r.agent, r.event.as_deref(), r.payload);
    /// Handles payload text as `harness hook` does: a malformed tool call is denied instead of causing an error.
    answer(AnswerRequest: agent, event, text) -> Option<Value> = |harness, r| r.run(harness);
    /// Handles an event, updates the session state and logs the decision.
    handle(HandleRequest: event) -> crate::model::verdict::Verdict = |harness, r| Ok(harness.handle(&r.event));
    /// Validates a command's output with a validator such as `contains:ok`.
    validate(ValidateRequest: validator, stdout) -> crate::enforcement::checks::Validation = |harness, r| r.run(harness);
    /// Renders a report as text, JSON, SARIF, GitHub annotations or JUnit XML.
    render(RenderRequest: report) -> String = |harness, r| Ok(r.run(harness));
    /// Returns the JSON Schema of `startup-config.yaml`, of an event or of a verdict.
    schema(SchemaRequest) -> Value = |_, r| Ok(r.of.to_schema());
    /// Sets up the project, or updates its setup.
    init(crate::setup::InitRequest) -> crate::setup::SetupOutcome;
    /// Undoes `init`, keeping every file that the user has changed.
    uninstall(crate::setup::UninstallRequest) -> crate::setup::SetupOutcome;
    /// Checks the config and the hook registration, and runs a scripted session through the hooks.
    doctor(crate::setup::DoctorRequest) -> Report;
    /// Allows one denied call once; requires a user at a terminal. Without `id`, lists the calls awaiting approval.
    allow(AllowRequest: id) -> AllowOutcome;
    /// Restores what the latest destructive call removed or replaced, or the given paths or checkpoint.
    undo(UndoRequest) -> UndoResult;
    /// Lists the checkpoints that `undo` can restore, without their content.
    checkpoints(NoRequest) -> CheckpointList = |harness, _| harness.checkpoints();
    /// Runs every check of the project.
    audit(AuditRequest) -> Report;
    /// Verifies the constraints of `HARNESS.md`.
    verify(VerifyRequest) -> Report;
    /// Adds a constraint to `HARNESS.md`, or promotes one.
    constrain(ConstrainRequest) -> Constrained;
    /// Proposes drift facts and claims from the documents, and adds the accepted ones to the config.
    drift_init(DriftInitRequest) -> crate::validation::drift::Proposals;
    /// Derives the drift facts and records them in the snapshot.
    drift_snapshot(DriftSnapshotRequest) -> crate::validation::drift::Snapshot;
    /// Checks the drift facts, their snapshot, the claims made about them and the log.
    drift_check(DriftCheckRequest) -> Report;
    /// Appends an entry to the drift log.
    drift_log_add(Slip) -> crate::validation::drift::log::Added;
    /// Counts the drift log's entries by week.
    drift_log_stats(NoRequest) -> crate::validation::drift::log::Stats = |harness, _| harness.drift_log_stats();
    /// Checks the structure of routers, skills, subagents, settings and hook registrations.
    lint(crate::validation::lint::LintRequest) -> Report;
    /// Returns every lint rule with its rationale and help text, as Markdown.
    lint_rules(NoRequest) -> String = |_, _| Ok(crate::Harness::lint_rules());
    /// Shows the effects of a command or path, the guards that match it, and the verdict.
    explain(ExplainRequest: command) -> crate::enforcement::guards::Explanation;
    /// Compares the guards' verdicts with the expected verdicts in a file of test cases.
    test(TestRequest) -> Report;
    /// Records what happened, its root cause and the rule, with a check or a guard if one is given.
    learn(crate::feedback::learn::LearnRequest: rule) -> crate::feedback::learn::Learned;
    /// Returns each rule's size and usage, and which rules to promote, retire or escalate.
    rules(NoRequest) -> crate::feedback::rules::RulesReview = |harness, _| harness.rules();
    /// Shows which verdicts on past tool calls would change, without running anything.
    replay(ReplayRequest) -> crate::feedback::replay::Replayed;
    /// Writes a report on the decision log as one HTML page.
    report(ReportRequest) -> crate::feedback::report::ReportPage;
    /// Returns the project's configuration and the state of a session.
    status(StatusRequest) -> ProjectStatus;
    /// Formats one line for Claude Code's status bar from its status input.
    statusline(StatuslineRequest: input) -> String;
    /// Returns the most recent decisions.
    log(LogRequest) -> Log;
    /// Stores a handoff, which is delivered to its recipient once.
    handoff(crate::continuity::lifecycle::Draft) -> SentHandoff;
    /// Lists handoffs, without delivering them.
    handoffs(HandoffsRequest) -> HandoffList;
    /// Updates the generated regions and the mirror, or checks that they are up to date.
    sync(SyncRequest) -> Report;
    /// Returns the tasks and the latest session summary.
    backlog(BacklogRequest) -> BacklogList;
    /// Adds a task to the backlog.
    backlog_add(crate::continuity::store::NewTask: item) -> Saved;
    /// Changes a task's status or priority.
    backlog_update(crate::continuity::store::TaskUpdate: id) -> Saved;
    /// Records a session summary, which the next session receives at startup.
    summary(SummaryRequest: topic) -> Saved;
    /// Creates a database, or migrates its schema.
    store_init(StoreInitRequest) -> StoreStatus;
    /// Copies a directory or a database into the project's database.
    store_import(StoreCopyRequest) -> StoreCopy;
    /// Copies the project's store into a directory or a database.
    store_export(StoreCopyRequest) -> StoreCopy;
    /// Sends locally queued changes and records to the database, and fetches its rules.
    store_sync(NoRequest) -> StoreStatus = |harness, _| harness.store_sync();
    /// Lists the unapproved commands of a shared server; a user at a terminal can approve them.
    store_approve(StoreApproveRequest) -> StoreApproval;
    /// Compares manually stored content with its source file, and logs it as verified.
    store_verify(StoreVerifyRequest: id, file) -> String;
    /// Runs the commands of a session's start or end.
    lifecycle(LifecycleRequest) -> Report;
}
