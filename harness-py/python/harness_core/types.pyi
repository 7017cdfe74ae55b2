# Generated from harness-core/src/runtime/api/mod.rs by `python scripts/generate_bindings.py`. Do not edit.
from typing import Any, Literal, TypeAlias

from ._model import Model

__all__ = [
    "Action",
    "ActiveAgent",
    "Activity",
    "ActivityPeriod",
    "AllowOutcome",
    "Approval",
    "AtRisk",
    "BacklogList",
    "BatchEndEvent",
    "CallOutcome",
    "CheckResult",
    "Checkpoint",
    "CheckpointKind",
    "CheckpointList",
    "CompletedAgent",
    "Constrained",
    "ConstraintsOverview",
    "Decision",
    "DeleteAction",
    "DriftAdded",
    "DriftProposal",
    "DriftProposals",
    "DriftSnapshot",
    "DriftStatement",
    "DriftStats",
    "DriftWeek",
    "Effect",
    "Enforcement",
    "ErrorKind",
    "Event",
    "Explanation",
    "FileAction",
    "FileChange",
    "FiledHandoff",
    "Finding",
    "Format",
    "GuardAction",
    "GuardExemption",
    "HandoffList",
    "HookLatency",
    "LastResult",
    "LatencyBand",
    "Learned",
    "Log",
    "LogRecord",
    "Moment",
    "Objection",
    "Pack",
    "Page",
    "Phase",
    "PostToolEvent",
    "PreCompactEvent",
    "PreToolEvent",
    "Problem",
    "ProjectStatus",
    "PromptEvent",
    "ReadAction",
    "RecordFigures",
    "Replayed",
    "ReplayedCall",
    "Report",
    "ReportPage",
    "RestoreOutcome",
    "RestoredItem",
    "RuleAction",
    "RuleAdvice",
    "RuleContext",
    "RuleDenials",
    "RuleKind",
    "RuleStops",
    "RuleUse",
    "RulesReview",
    "Saved",
    "SchemaSubject",
    "Scope",
    "SearchAction",
    "SentHandoff",
    "SessionActivity",
    "SessionEndEvent",
    "SessionRecord",
    "SessionStartEvent",
    "SessionStatus",
    "SetupOutcome",
    "ShellAction",
    "SlotOverview",
    "Stage",
    "StartSource",
    "Status",
    "StopEvent",
    "StoreApproval",
    "StoreCopy",
    "StoreStatus",
    "Subagent",
    "SubagentStartEvent",
    "SubagentStopEvent",
    "Summary",
    "Task",
    "TaskStatus",
    "ToolCall",
    "ToolResult",
    "UndoResult",
    "Validation",
    "Verdict",
    "VerdictChange",
    "WorkSnapshot",
    "WriteAction",
]

class ActiveAgent(Model):
    """A running subagent."""
    type: str
    """The subagent's profile."""
    started_at: str
    """When the subagent started."""
    has_twin: bool
    """Whether another subagent of the same type ran concurrently."""
    def __init__(self, *, type: str, started_at: str, has_twin: bool = ...) -> None: ...

class Activity(Model):
    """The event counts of a period or a session."""
    sessions: int
    """Sessions that started."""
    events: int
    """Events of any kind."""
    calls: int
    """Tool calls."""
    denied: int
    """Tool calls that were denied."""
    asked: int
    """Tool calls that required the user's approval."""
    held: int
    """Tool calls that were blocked until a rule file was read."""
    stops_passed: int
    """Stops that passed."""
    stops_blocked: int
    """Stops that were blocked."""
    stops_released: int
    """Stops that were allowed although a check still failed."""
    rule_characters: int
    """Characters of rule files sent to the model."""
    message_characters: int
    """Characters of other harness messages sent to the model."""
    def __init__(self, *, sessions: int, events: int, calls: int, denied: int, asked: int, held: int, stops_passed: int, stops_blocked: int, stops_released: int, rule_characters: int, message_characters: int) -> None: ...

class ActivityPeriod(Model):
    """One day, or one or more weeks starting on a Monday."""
    start: str
    """The first day of the period."""
    activity: Activity
    """The event counts of the period."""
    def __init__(self, *, start: str, activity: Activity) -> None: ...

class AllowOutcome(Model):
    """The result of `allow`."""
    allowed: Approval | None
    """The call that may now run once."""
    waiting: list[Approval]
    """The calls that still await approval, oldest first."""
    def __init__(self, *, allowed: Approval | None, waiting: list[Approval]) -> None: ...

class Approval(Model):
    """A tool call that needs the user's approval. Secrets are redacted."""
    version: int
    """The version of this format."""
    id: str
    """The id to pass to `harness allow`."""
    key: str
    """A digest of the exact call and its working directory."""
    call: str
    """A human-readable description of the call."""
    reason: str
    """The reason that the call needs approval."""
    allowed: bool
    """Whether the user has allowed the call."""
    expires: str
    """The time at which this record expires."""
    def __init__(self, *, version: int, id: str, key: str, call: str, reason: str, allowed: bool, expires: str) -> None: ...

class AtRisk(Model):
    """A file, branch, stash or repository that has no other copy."""
    name: str
    """A path, `branch NAME` or `stash \"MESSAGE\"`."""
    size: str
    """The size of the change, such as `+3 -1 lines` or `2 commits`."""
    is_foreign: bool
    """Whether it contains work that this session did not do."""
    unsaved_reason: str | None
    """Why no checkpoint can have it, if so."""
    def __init__(self, *, name: str, size: str, is_foreign: bool, unsaved_reason: str | None) -> None: ...

class BacklogList(Model):
    """The current backlog."""
    tasks: list[Task]
    """The tasks, the most urgent first."""
    last_session: Summary | None
    """The latest summary."""
    outage: Problem | None
    """The database error, if this list comes from the last fetched snapshot instead."""
    def __init__(self, *, tasks: list[Task], last_session: Summary | None, outage: Problem | None) -> None: ...

class BatchEndEvent(Model):
    """All tool calls of one model response have finished, so the model has seen their results."""
    event: Literal["batch_end"]
    session_id: str
    """Identifies the conversation. Subagents share their parent's."""
    cwd: str | None
    """The agent's working directory; the project root when absent."""
    subagent: Subagent | None
    """The subagent that the event comes from, or is about."""
    transcript_path: str | None
    """The path of the agent's transcript file."""
    def __init__(self, *, session_id: str, cwd: str | None = ..., subagent: Subagent | None = ..., transcript_path: str | None = ...) -> None: ...

class CheckResult(Model):
    """The result of one check."""
    name: str
    """The check's name or rule id."""
    status: Status
    """How it ended."""
    findings: list[Finding]
    """What is wrong."""
    advisory: bool
    """A failure is shown but does not fail the report."""
    description: str
    """The condition that the check verifies."""
    detail: str
    """A short description of what the check observed."""
    section: str
    """The group it is counted in, such as `skills`."""
    staged_files: list[str]
    """The files whose findings refer to their staged content, which differs from the content on disk."""
    def __init__(self, *, name: str, status: Status, findings: list[Finding], advisory: bool = ..., description: str = ..., detail: str = ..., section: str = ..., staged_files: list[str] = ...) -> None: ...

class Checkpoint(Model):
    """A checkpoint, without its content."""
    id: str
    """The id that `to` takes."""
    time: str
    """When it was taken."""
    kind: CheckpointKind
    """Why it was taken."""
    session: str
    """The session that took it."""
    call: str
    """The tool call, with secrets redacted. It is empty at the start of a turn."""
    files: list[str]
    """The files that it has, relative to the project root if they are in the project."""
    refs: list[str]
    """The branches and stashes that it has."""
    def __init__(self, *, id: str, time: str, kind: CheckpointKind, session: str, call: str, files: list[str], refs: list[str]) -> None: ...

class CheckpointList(Model):
    """The checkpoints of a project."""
    checkpoints: list[Checkpoint]
    """The checkpoints, newest first."""
    directory: str | None
    """The directory that stores them, if there are any."""
    def __init__(self, *, checkpoints: list[Checkpoint], directory: str | None) -> None: ...

class CompletedAgent(Model):
    """A subagent that has finished."""
    id: str
    """The subagent's id."""
    type: str
    """The subagent's profile."""
    completed_at: str
    """When the subagent finished."""
    def __init__(self, *, id: str, type: str, completed_at: str) -> None: ...

class Constrained(Model):
    """The result of `constrain`."""
    name: str
    """The constraint's name."""
    file: str
    """The file that contains the constraint."""
    line: int
    """The constraint's line number in `file`."""
    enforcement: Enforcement
    """How the constraint is now enforced."""
    added: bool
    """Whether the constraint is new."""
    written: bool
    """Whether the file was written."""
    trial: CheckResult | None
    """The result of the tool's trial run, if there was one."""
    def __init__(self, *, name: str, file: str, line: int, enforcement: Enforcement, added: bool, written: bool, trial: CheckResult | None) -> None: ...

class ConstraintsOverview(Model):
    """The state of a `HARNESS.md`."""
    file: str
    """The file, relative to the project root."""
    last_audit: str | None
    """The date of the last audit, from the Status section."""
    days_since_audit: int | None
    """The number of days since the last audit."""
    constraints: list[SlotOverview]
    """The declared constraints."""
    garbage_collection: list[SlotOverview]
    """The declared garbage-collection rules."""
    skipped_entries: list[Finding]
    """The entries that look like constraints but are not run."""
    def __init__(self, *, file: str, last_audit: str | None, days_since_audit: int | None, constraints: list[SlotOverview], garbage_collection: list[SlotOverview], skipped_entries: list[Finding]) -> None: ...

class DeleteAction(Model):
    """Deletes a file."""
    action: Literal["delete"]
    path: str
    """The file."""
    def __init__(self, *, path: str) -> None: ...

class DriftAdded(Model):
    """The location of a new entry."""
    file: str
    """The path of the log."""
    line: int
    """The entry's line."""
    number: int
    """Its number."""
    date: str
    """The date of its section, as YYYY-MM-DD."""
    warnings: list[str]
    """One message for each field in which a credential was redacted."""
    def __init__(self, *, file: str, line: int, number: int, date: str, warnings: list[str]) -> None: ...

class DriftProposal(Model):
    """A fact, with the claims that keep the documents in agreement with it."""
    name: str
    """The name of the fact, by which the proposal is accepted."""
    value: str
    """The count or the version that the documents and the repository agree on."""
    source: str
    """The file or pattern from which the fact is derived."""
    statements: list[DriftStatement]
    """Where the documents state the value."""
    config: str
    """The fact and its claims, as YAML for the `drift` section."""
    accepted: bool
    """Whether the proposal was added to the config."""
    def __init__(self, *, name: str, value: str, source: str, statements: list[DriftStatement], config: str, accepted: bool) -> None: ...

class DriftProposals(Model):
    """The facts that the documents state and the config lacks."""
    file: str
    """The config to which accepted proposals are added."""
    proposals: list[DriftProposal]
    """One proposal for each fact."""
    def __init__(self, *, file: str, proposals: list[DriftProposal]) -> None: ...

class DriftSnapshot(Model):
    """The facts as they are now, and how the stored snapshot differs."""
    file: str
    """The path of the snapshot file."""
    facts: dict[str, dict[str, list[str]]]
    """Each fact's items, with each item's own set."""
    text: str
    """The facts serialized as JSON."""
    written: bool
    """Whether the file was written."""
    changes: list[str]
    """The differences from the previously stored snapshot."""
    fields: dict[str, dict[str, dict[str, str]]]
    """The additional fields of each item, for the facts that have `fields`."""
    set_names: dict[str, str]
    """The key of the items' sets, for the facts that have a `set_name`."""
    def __init__(self, *, file: str, facts: dict[str, dict[str, list[str]]], text: str, written: bool, changes: list[str], fields: dict[str, dict[str, dict[str, str]]] = ..., set_names: dict[str, str] = ...) -> None: ...

class DriftStatement(Model):
    """A count or a version in a document."""
    file: str
    """The document, relative to the project root."""
    line: int
    """The line, counted from 1."""
    excerpt: str
    """The text around the value."""
    def __init__(self, *, file: str, line: int, excerpt: str) -> None: ...

class DriftStats(Model):
    """Statistics of the drift log."""
    sections: int
    """The number of dated sections."""
    entries: int
    """The number of table and prose entries."""
    gated: int
    """The number of entries that led to a gate."""
    gated_share: float
    """`gated` as a share of `entries`, from 0 to 1."""
    entries_per_week: float
    """The mean number of entries in `weeks`."""
    weeks: list[DriftWeek]
    """Every week from the first section to today, including weeks with no entries."""
    def __init__(self, *, sections: int, entries: int, gated: int, gated_share: float, entries_per_week: float, weeks: list[DriftWeek]) -> None: ...

class DriftWeek(Model):
    """One week, from Monday to Sunday."""
    start: str
    """Its Monday, as YYYY-MM-DD."""
    entries: int
    """The number of entries."""
    gated: int
    """The number of entries that led to a gate."""
    def __init__(self, *, start: str, entries: int, gated: int) -> None: ...

class Effect(Model):
    """One effect of a tool call."""
    verb: str
    """`runs`, `reads`, `loads` (uses without printing), `writes`, `deletes` or `moves`."""
    object: str
    """The command, or the path relative to the project root. `${…}` is a part that is not known."""
    recursive: bool
    """Whether everything under the path is affected too."""
    def __init__(self, *, verb: str, object: str, recursive: bool) -> None: ...

class Explanation(Model):
    """The effects of a tool call, and the guards' decision."""
    decision: Decision
    """The decision."""
    effects: list[Effect]
    """What the call runs, reads, writes and deletes."""
    rules: list[Objection]
    """The rules that matched."""
    at_risk: list[AtRisk]
    """What the call would destroy that has no other copy."""
    warnings: list[str]
    """The keys of the config that have no effect, such as a misspelt condition."""
    def __init__(self, *, decision: Decision, effects: list[Effect], rules: list[Objection], at_risk: list[AtRisk], warnings: list[str] = ...) -> None: ...

class FileChange(Model):
    """The change to one file."""
    path: str
    """The file, relative to the project root."""
    action: FileAction
    """The action applied to the file."""
    detail: str
    """The part of the file that changed, or the reason why the file was kept."""
    def __init__(self, *, path: str, action: FileAction, detail: str) -> None: ...

class FiledHandoff(Model):
    """A handoff and the path of its file."""
    path: str
    """The path of the handoff file, relative to the project root."""
    schema_version: int
    """The version of this format."""
    created_at: str
    """When the handoff was written."""
    from_: str
    """The sender."""
    to: str
    """The recipient."""
    summary: str
    """The first 2,000 characters of the message."""
    files: list[str]
    """Files that the recipient should look at."""
    delivered_in: str | None
    """The session that received it."""
    delivered_to: str | None
    """The agent that received it: a subagent's id, or `root`."""
    fallback: bool
    """Whether this is the last message of a subagent that wrote no handoff."""
    rest: str
    """The rest of a longer message."""
    session_id: str | None
    """The id of the session that wrote the handoff."""
    warnings: list[str]
    """One message for each field in which a credential was redacted."""
    def __init__(self, *, path: str, schema_version: int, created_at: str, from_: str, to: str, summary: str, files: list[str], delivered_in: str | None = ..., delivered_to: str | None = ..., fallback: bool = ..., rest: str = ..., session_id: str | None = ..., warnings: list[str] = ...) -> None: ...

class Finding(Model):
    """One problem that a check found."""
    message: str
    """The problem, and how to fix it."""
    file: str | None
    """The file, relative to the project root."""
    line: int | None
    """The line, counted from 1."""
    def __init__(self, *, message: str, file: str | None = ..., line: int | None = ...) -> None: ...

class GuardExemption(Model):
    """Conditions that exempt a call from a rule when all of them match."""
    agents: str | list[str] | None
    """The subagent types that the rule applies to; `main` is the main agent. All agents by default."""
    branch: str | list[str] | None
    """The current branch; for `git push`, the destination. A name may contain `*`."""
    command: str | list[str] | None
    """A program with its required arguments and flags, such as `npm install`. Words may contain `*`."""
    content: str | list[str] | None
    """Text that a write adds, matched literally."""
    create: str | list[str] | None
    """Paths that are written and do not exist yet."""
    cwd: str | list[str] | None
    """The command's working directory; `.` is the project root."""
    pattern: str | list[str] | None
    """A regular expression for text that a write adds, or for a command's message or arguments."""
    read: str | list[str] | None
    """Paths that are read."""
    removes: str | list[str] | None
    """A regular expression for a line that a write removes or changes."""
    tool: str | list[str] | None
    """The agent's name for the tool, such as `mcp__prod__*`."""
    write: str | list[str] | None
    """Paths that are written, deleted or moved away."""
    def __init__(self, *, agents: str | list[str] | None = ..., branch: str | list[str] | None = ..., command: str | list[str] | None = ..., content: str | list[str] | None = ..., create: str | list[str] | None = ..., cwd: str | list[str] | None = ..., pattern: str | list[str] | None = ..., read: str | list[str] | None = ..., removes: str | list[str] | None = ..., tool: str | list[str] | None = ..., write: str | list[str] | None = ...) -> None: ...

class HandoffList(Model):
    """Handoffs that have not expired."""
    handoffs: list[FiledHandoff]
    """The handoffs, oldest first."""
    unreadable: list[Problem]
    """One error for each handoff file that could not be read."""
    def __init__(self, *, handoffs: list[FiledHandoff], unreadable: list[Problem]) -> None: ...

class HookLatency(Model):
    """The time spent inside the hook, in microseconds, rounded up to two significant digits."""
    event: str
    """The kind of event."""
    count: int
    """The number of events."""
    median: int
    """The median."""
    p95: int
    """The 95th percentile."""
    p99: int
    """The 99th percentile."""
    max: int
    """The maximum."""
    def __init__(self, *, event: str, count: int, median: int, p95: int, p99: int, max: int) -> None: ...

class LastResult(Model):
    """The most recent result of a slot."""
    status: Status
    """The outcome."""
    findings: int
    """The number of findings."""
    date: str
    """The date of the run."""
    all_files: bool
    """Whether the run covered all files instead of only changed ones."""
    def __init__(self, *, status: Status, findings: int, date: str, all_files: bool) -> None: ...

class LatencyBand(Model):
    """One bucket of the latency histogram."""
    up_to: int
    """The bucket's inclusive upper bound, in microseconds. Its lower bound is the previous bucket's `up_to`."""
    count: int
    """The number of hook calls in the bucket."""
    def __init__(self, *, up_to: int, count: int) -> None: ...

class Learned(Model):
    """The result of `learn`."""
    name: str
    """The lesson's name."""
    file: str
    """The file that contains the rule."""
    line: int
    """The rule's line number in `file`."""
    added: bool
    """Whether the rule is new."""
    violations: int
    """The number of violations since the rule was added."""
    changed: list[str]
    """Every file that changes."""
    written: bool
    """Whether the files were written; false in a dry run."""
    notes: list[str]
    """Next steps for the user."""
    warnings: list[str]
    """One message for each field in which a credential was redacted."""
    def __init__(self, *, name: str, file: str, line: int, added: bool, violations: int, changed: list[str], written: bool, notes: list[str], warnings: list[str]) -> None: ...

class Log(Model):
    """Recent decisions, oldest first."""
    records: list[LogRecord]
    """The decisions."""
    def __init__(self, *, records: list[LogRecord]) -> None: ...

class LogRecord(Model):
    """One event and its verdict. Secrets are redacted, and no prompt or file content is stored."""
    version: int
    """The version of this format."""
    time: str
    """When the event was received."""
    agent: str
    """The agent's name."""
    session: str
    """The session's id."""
    event: str
    """The kind of event, such as `pre_tool`."""
    decision: Decision
    """The decision."""
    sent: int
    """The number of other characters sent to the model."""
    micros: int
    """The hook's duration, in microseconds."""
    actions: list[Action]
    """What the call was about to do."""
    cwd: str
    """The working directory, relative to the root."""
    edited: list[str]
    """The files that an edit tool has written, relative to the root."""
    loaded: dict[str, int]
    """The number of characters of each rule file sent to the model, by a key such as `tier2.schema`."""
    objected: list[str]
    """The subset of `rules` that reported a violation."""
    offered: list[str]
    """The tier 2 entries that were available at the start of the session."""
    reason: str
    """The reason, truncated."""
    root: str
    """The project's root on the machine that made the call."""
    rules: list[str]
    """The rules that fired."""
    subagent: Subagent | None
    """The subagent that sent the event, if any."""
    tool: str
    """The tool's name."""
    def __init__(self, *, version: int, time: str, agent: str, session: str, event: str, decision: Decision, sent: int, micros: int, actions: list[Action] = ..., cwd: str = ..., edited: list[str] = ..., loaded: dict[str, int] = ..., objected: list[str] = ..., offered: list[str] = ..., reason: str = ..., root: str = ..., rules: list[str] = ..., subagent: Subagent | None = ..., tool: str = ...) -> None: ...

class Objection(Model):
    """A guard rule that a tool call violates."""
    rule: str
    """The rule id, such as `git.force-push`."""
    action: GuardAction
    """The rule's action."""
    reason: str
    """The risk, and a safe alternative."""
    lifted_by: str | None
    """The `allow` rule that overrides this violation."""
    def __init__(self, *, rule: str, action: GuardAction, reason: str, lifted_by: str | None = ...) -> None: ...

class Page(Model):
    """A range of lines in a file."""
    start: int
    """The first line, counted from 1."""
    lines: int
    """The number of lines."""
    def __init__(self, *, start: int, lines: int) -> None: ...

class PostToolEvent(Model):
    """A tool has run."""
    event: Literal["post_tool"]
    session_id: str
    """Identifies the conversation. Subagents share their parent's."""
    cwd: str | None
    """The agent's working directory; the project root when absent."""
    subagent: Subagent | None
    """The subagent that the event comes from, or is about."""
    transcript_path: str | None
    """The path of the agent's transcript file."""
    call: ToolCall
    """The call."""
    result: ToolResult
    """The result that the model received."""
    def __init__(self, *, session_id: str, cwd: str | None = ..., subagent: Subagent | None = ..., transcript_path: str | None = ..., call: ToolCall, result: ToolResult = ...) -> None: ...

class PreCompactEvent(Model):
    """The context is about to be summarised."""
    event: Literal["pre_compact"]
    session_id: str
    """Identifies the conversation. Subagents share their parent's."""
    cwd: str | None
    """The agent's working directory; the project root when absent."""
    subagent: Subagent | None
    """The subagent that the event comes from, or is about."""
    transcript_path: str | None
    """The path of the agent's transcript file."""
    def __init__(self, *, session_id: str, cwd: str | None = ..., subagent: Subagent | None = ..., transcript_path: str | None = ...) -> None: ...

class PreToolEvent(Model):
    """A tool is about to run."""
    event: Literal["pre_tool"]
    session_id: str
    """Identifies the conversation. Subagents share their parent's."""
    cwd: str | None
    """The agent's working directory; the project root when absent."""
    subagent: Subagent | None
    """The subagent that the event comes from, or is about."""
    transcript_path: str | None
    """The path of the agent's transcript file."""
    call: ToolCall
    """The call."""
    def __init__(self, *, session_id: str, cwd: str | None = ..., subagent: Subagent | None = ..., transcript_path: str | None = ..., call: ToolCall) -> None: ...

class Problem(Model):
    """A user-facing error: a one-line lowercase message, with an optional location and help text."""
    kind: ErrorKind
    """The class of failure."""
    message: str
    """What went wrong."""
    file: str | None
    """The file that contains the error."""
    line: int | None
    """The 1-based line number in `file`."""
    help: str | None
    """How to fix the error."""
    def __init__(self, *, kind: ErrorKind, message: str, file: str | None, line: int | None, help: str | None) -> None: ...

class ProjectStatus(Model):
    """The configuration and state of a project."""
    root: str
    """The project root."""
    configured: bool
    """Whether there is a config."""
    disabled: bool
    """`HARNESS_DISABLE` is set, so the hooks do nothing."""
    problems: list[Problem]
    """The config's errors and warnings."""
    tier1: list[str]
    """The names of the tier 1 entries."""
    tier2: list[str]
    """The names of the tier 2 entries."""
    packs: list[Pack]
    """The enabled guard packs."""
    guard_rules: list[str]
    """The names of the project's own guard rules."""
    proofs: list[str]
    """The names of the proofs that a stop needs."""
    session: SessionStatus | None
    """The state of the selected session."""
    constraints: ConstraintsOverview | None
    """The constraints of `HARNESS.md`, where there is one."""
    handoffs: list[FiledHandoff]
    """The handoffs that have not been received."""
    def __init__(self, *, root: str, configured: bool, disabled: bool, problems: list[Problem], tier1: list[str], tier2: list[str], packs: list[Pack], guard_rules: list[str], proofs: list[str], session: SessionStatus | None, constraints: ConstraintsOverview | None, handoffs: list[FiledHandoff]) -> None: ...

class PromptEvent(Model):
    """The agent receives a prompt."""
    event: Literal["prompt"]
    session_id: str
    """Identifies the conversation. Subagents share their parent's."""
    cwd: str | None
    """The agent's working directory; the project root when absent."""
    subagent: Subagent | None
    """The subagent that the event comes from, or is about."""
    transcript_path: str | None
    """The path of the agent's transcript file."""
    synthetic: bool
    """The client generated the message, not a person, so it does not start a new turn."""
    text: str
    """The message."""
    def __init__(self, *, session_id: str, cwd: str | None = ..., subagent: Subagent | None = ..., transcript_path: str | None = ..., synthetic: bool = ..., text: str = ...) -> None: ...

class ReadAction(Model):
    """Reads a file with the agent's read tool."""
    action: Literal["read"]
    path: str
    """The file."""
    def __init__(self, *, path: str) -> None: ...

class RecordFigures(Model):
    """The statistics of the decision log. Dates are in UTC."""
    totals: Activity
    """The sums of `periods`."""
    period_days: int
    """The length of each period in days: 1, or a multiple of 7."""
    periods: list[ActivityPeriod]
    """Every period from the first event to the last, including empty ones."""
    latest_sessions: list[SessionActivity]
    """The latest sessions, newest first."""
    denials: list[RuleDenials]
    """The rules that stopped calls, most frequent first."""
    stops: list[RuleStops]
    """The rules that blocked stops, most frequent first."""
    context: list[RuleContext]
    """The rule files sent to the model, by total characters in descending order."""
    latency: list[HookLatency]
    """The hook latency for each kind of event."""
    latency_histogram: list[LatencyBand]
    """The histogram of hook latency over all events."""
    def __init__(self, *, totals: Activity, period_days: int, periods: list[ActivityPeriod], latest_sessions: list[SessionActivity], denials: list[RuleDenials], stops: list[RuleStops], context: list[RuleContext], latency: list[HookLatency], latency_histogram: list[LatencyBand]) -> None: ...

class Replayed(Model):
    """The result of a replay."""
    sessions: int
    """The number of sessions that called a tool."""
    calls: int
    """The number of tool calls."""
    changed: int
    """The number of calls whose verdict would change."""
    unjudged: int
    """The number of calls that the log has too little data to evaluate."""
    changes: list[VerdictChange]
    """The changes, the most frequent first."""
    warnings: list[str]
    """Warnings about skipped input and about config keys that have no effect."""
    def __init__(self, *, sessions: int, calls: int, changed: int, unjudged: int, changes: list[VerdictChange], warnings: list[str]) -> None: ...

class ReplayedCall(Model):
    """One recorded call."""
    time: str
    """When the call was made."""
    session: str
    """The session's id."""
    call: str
    """The tool, and its command or path, with secrets redacted."""
    def __init__(self, *, time: str, session: str, call: str) -> None: ...

class Report(Model):
    """The results of a run of checks."""
    ok: bool
    """True unless a non-advisory check failed or could not run."""
    results: list[CheckResult]
    """One result for each check."""
    def __init__(self, *, ok: bool, results: list[CheckResult]) -> None: ...

class ReportPage(Model):
    """A report that was written."""
    file: str
    """The page's absolute path."""
    figures: RecordFigures
    """The statistics shown on the page."""
    def __init__(self, *, file: str, figures: RecordFigures) -> None: ...

class RestoredItem(Model):
    """One file, branch or stash that differed from its saved version."""
    name: str
    """A path, `branch NAME` or `stash \"MESSAGE\"`."""
    outcome: RestoreOutcome
    """What happened to it or, in a dry run, what would."""
    detail: str | None
    """Why it failed, or what else there is to know."""
    diff: str | None
    """In a dry run, the unified diff from the disk to the saved version, with secrets redacted."""
    def __init__(self, *, name: str, outcome: RestoreOutcome, detail: str | None, diff: str | None) -> None: ...

class RuleAdvice(Model):
    """One change that the decision log suggests."""
    action: RuleAction
    """The recommended action."""
    rule: str
    """The rule's name."""
    reason: str
    """The reason for the change, and how to make it."""
    def __init__(self, *, action: RuleAction, rule: str, reason: str) -> None: ...

class RuleContext(Model):
    """The model context that one rule file used."""
    rule: str
    """The rule file's key, such as `tier2.schema`."""
    loads: int
    """The number of times that the file, or part of it, was sent to a model."""
    characters: int
    """The total characters over all loads."""
    def __init__(self, *, rule: str, loads: int, characters: int) -> None: ...

class RuleDenials(Model):
    """The calls that one rule stopped."""
    rule: str
    """The rule."""
    denied: int
    """Calls that were denied."""
    asked: int
    """Calls that required the user's approval."""
    held: int
    """Calls that were blocked until a rule file was read."""
    latest: str
    """A summary of the latest such call."""
    def __init__(self, *, rule: str, denied: int, asked: int, held: int, latest: str) -> None: ...

class RuleStops(Model):
    """The stops that one rule blocked."""
    rule: str
    """The rule."""
    blocked: int
    """Stops that were blocked."""
    released: int
    """Stops that were allowed although the rule still failed."""
    def __init__(self, *, rule: str, blocked: int, released: int) -> None: ...

class RuleUse(Model):
    """One rule's size and usage."""
    kind: RuleKind
    """The kind of rule."""
    name: str
    """The rule's name."""
    file: str | None
    """The file that contains the rule."""
    lines: int | None
    """The number of lines, if the rule is a readable file."""
    characters: int | None
    """The number of characters."""
    sessions: int | None
    """The number of sessions in which the rule was needed or fired; absent if harness cannot observe that."""
    last_used: str | None
    """When the rule was last needed or fired."""
    violations: int
    """The number of violations, including attempted ones."""
    def __init__(self, *, kind: RuleKind, name: str, file: str | None, lines: int | None, characters: int | None, sessions: int | None, last_used: str | None, violations: int) -> None: ...

class RulesReview(Model):
    """The rules, their usage, and recommended changes."""
    sessions: int
    """The number of logged sessions that called a tool."""
    tier1_lines: int
    """The number of lines in tier 1."""
    tier1_cap: int
    """The recommended maximum for `tier1_lines`."""
    rules: list[RuleUse]
    """The size and usage of each rule."""
    advice: list[RuleAdvice]
    """The recommended changes."""
    def __init__(self, *, sessions: int, tier1_lines: int, tier1_cap: int, rules: list[RuleUse], advice: list[RuleAdvice]) -> None: ...

class Saved(Model):
    """The result of saving a task or a summary."""
    location: str
    """The file or database."""
    id: str | None
    """The id of the task or summary in `location`, if it has one."""
    outage: Problem | None
    """The database error, if the change was queued locally to be sent at a later stop."""
    warnings: list[str]
    """One message for each field in which a credential was redacted."""
    def __init__(self, *, location: str, id: str | None, outage: Problem | None, warnings: list[str]) -> None: ...

class SearchAction(Model):
    """Searches the contents of a file or directory."""
    action: Literal["search"]
    path: str
    """The file or directory."""
    glob: str | None
    """Restricts the search to files that match this glob."""
    def __init__(self, *, path: str, glob: str | None = ...) -> None: ...

class SessionActivity(Model):
    """One session."""
    session: str
    """The session's id."""
    agent: str
    """The agent's name."""
    began: str
    """The time of the session's first event."""
    activity: Activity
    """The event counts of the session."""
    def __init__(self, *, session: str, agent: str, began: str, activity: Activity) -> None: ...

class SessionEndEvent(Model):
    """The session has ended."""
    event: Literal["session_end"]
    session_id: str
    """Identifies the conversation. Subagents share their parent's."""
    cwd: str | None
    """The agent's working directory; the project root when absent."""
    subagent: Subagent | None
    """The subagent that the event comes from, or is about."""
    transcript_path: str | None
    """The path of the agent's transcript file."""
    def __init__(self, *, session_id: str, cwd: str | None = ..., subagent: Subagent | None = ..., transcript_path: str | None = ...) -> None: ...

class SessionRecord(Model):
    """The lifecycle record of one session."""
    schema_version: int
    """The version of this format."""
    session_id: str
    """The agent's id for the session."""
    status: Phase
    """The session's status."""
    source: StartSource
    """The reason for the last session start."""
    started_at: str
    """When the session was first recorded."""
    updated_at: str
    """When this record last changed."""
    turn_count: int
    """The number of completed turns."""
    last_turn_completed_at: str | None
    """When the last turn completed."""
    last_compaction_at: str | None
    """When the context was last compacted."""
    ended_at: str | None
    """When the session ended."""
    active_agents: dict[str, ActiveAgent]
    """The running subagents, by id."""
    completed_agents: list[CompletedAgent]
    """The last 20 subagents that finished."""
    snapshot: WorkSnapshot
    """The work in progress at the last stop, compaction or session end."""
    def __init__(self, *, schema_version: int, session_id: str, status: Phase, source: StartSource, started_at: str, updated_at: str, turn_count: int, last_turn_completed_at: str | None, last_compaction_at: str | None, ended_at: str | None, active_agents: dict[str, ActiveAgent], completed_agents: list[CompletedAgent], snapshot: WorkSnapshot) -> None: ...

class SessionStartEvent(Model):
    """A context starts or restarts."""
    event: Literal["session_start"]
    session_id: str
    """Identifies the conversation. Subagents share their parent's."""
    cwd: str | None
    """The agent's working directory; the project root when absent."""
    subagent: Subagent | None
    """The subagent that the event comes from, or is about."""
    transcript_path: str | None
    """The path of the agent's transcript file."""
    source: StartSource
    """Why the context started."""
    def __init__(self, *, session_id: str, cwd: str | None = ..., subagent: Subagent | None = ..., transcript_path: str | None = ..., source: StartSource = ...) -> None: ...

class SessionStatus(Model):
    """The state of a session."""
    id: str
    """The session id."""
    stage: Stage
    """Whether the main agent has received every tier 1 entry."""
    read: list[str]
    """The entries that the agent has received."""
    unread: list[str]
    """The tier 1 files that the agent has not received."""
    failed_checks: list[str]
    """The startup checks that failed."""
    suggestions: list[str]
    """The suggestions from the cross-check."""
    prompts: int
    """The number of prompts in the session."""
    edits: int
    """The number of edits in the session."""
    lifecycle: SessionRecord | None
    """The session's phase, turns and subagents."""
    def __init__(self, *, id: str, stage: Stage, read: list[str], unread: list[str], failed_checks: list[str], suggestions: list[str], prompts: int, edits: int, lifecycle: SessionRecord | None) -> None: ...

class SetupOutcome(Model):
    """The changes that `init` or `uninstall` made, or would make in a dry run."""
    dry_run: bool
    """Whether this was a dry run, which writes no files."""
    changes: list[FileChange]
    """Each file that was changed or deliberately kept."""
    notes: list[str]
    """Notices and next steps for the user."""
    doctor: Report | None
    """The report of `doctor`, which `init` runs last."""
    def __init__(self, *, dry_run: bool, changes: list[FileChange], notes: list[str], doctor: Report | None) -> None: ...

class ShellAction(Model):
    """Runs a shell command."""
    action: Literal["shell"]
    command: str
    """The command line."""
    cwd: str | None
    """The command's working directory, if it differs from the agent's."""
    def __init__(self, *, command: str, cwd: str | None = ...) -> None: ...

class SlotOverview(Model):
    """The state of one constraint or garbage-collection rule."""
    name: str
    """The name of the slot."""
    file: str
    """The file that declares the slot."""
    line: int
    """The line number of the slot in the file."""
    enforcement: Enforcement
    """How the slot is verified."""
    scopes: list[Scope]
    """The scopes in which the slot is verified."""
    loops: list[str]
    """The feedback loops of `scopes`: `inner`, `middle`, `outer` or `manual`."""
    auto_fix: bool
    """Whether the rule may modify files."""
    obstacle: str | None
    """Why the slot cannot run on this machine, and how to fix that."""
    enforced: bool
    """Whether a violation blocks a commit, a push or a pull request in this clone. For a garbage-collection rule, whether it can run."""
    not_enforced_reason: str | None
    """Why a constraint that can run blocks nothing, and how to fix that."""
    last_result: LastResult | None
    """The most recent result."""
    def __init__(self, *, name: str, file: str, line: int, enforcement: Enforcement, scopes: list[Scope], loops: list[str], auto_fix: bool, obstacle: str | None, enforced: bool, not_enforced_reason: str | None, last_result: LastResult | None) -> None: ...

class StopEvent(Model):
    """The agent is about to end its turn."""
    event: Literal["stop"]
    session_id: str
    """Identifies the conversation. Subagents share their parent's."""
    cwd: str | None
    """The agent's working directory; the project root when absent."""
    subagent: Subagent | None
    """The subagent that the event comes from, or is about."""
    transcript_path: str | None
    """The path of the agent's transcript file."""
    last_message: str
    """Its final message."""
    waiting: bool
    """It is only waiting for its subagents."""
    def __init__(self, *, session_id: str, cwd: str | None = ..., subagent: Subagent | None = ..., transcript_path: str | None = ..., last_message: str = ..., waiting: bool = ...) -> None: ...

class StoreApproval(Model):
    """The result of `store approve`."""
    approved: list[str]
    """The entries that this call approved."""
    waiting: list[str]
    """The entries that still await approval, numbered from 1."""
    def __init__(self, *, approved: list[str], waiting: list[str]) -> None: ...

class StoreCopy(Model):
    """The result of an import or an export."""
    source: str
    """The path or URL that was read."""
    target: str
    """The path or URL that was written."""
    counts: dict[str, int]
    """The row count of each non-empty table, and the number of `records`."""
    unapproved: list[str]
    """Commands from a shared server that the user has not approved, and that would run from `target` without approval."""
    def __init__(self, *, source: str, target: str, counts: dict[str, int], unapproved: list[str]) -> None: ...

class StoreStatus(Model):
    """A summary of the data that a database provides to a session."""
    location: str
    """The database's path or URL, without a password."""
    in_use: bool
    """Whether this project is configured to use the database."""
    counts: dict[str, int]
    """The row count of each table that a session receives."""
    withheld: list[str]
    """The commands and settings that await approval."""
    def __init__(self, *, location: str, in_use: bool, counts: dict[str, int], withheld: list[str]) -> None: ...

class Subagent(Model):
    """A subagent, which has its own context."""
    id: str
    """Unique within the session."""
    type: str
    """Its profile, such as `security-reviewer`."""
    def __init__(self, *, id: str, type: str = ...) -> None: ...

class SubagentStartEvent(Model):
    """A subagent begins."""
    event: Literal["subagent_start"]
    session_id: str
    """Identifies the conversation. Subagents share their parent's."""
    cwd: str | None
    """The agent's working directory; the project root when absent."""
    subagent: Subagent | None
    """The subagent that the event comes from, or is about."""
    transcript_path: str | None
    """The path of the agent's transcript file."""
    def __init__(self, *, session_id: str, cwd: str | None = ..., subagent: Subagent | None = ..., transcript_path: str | None = ...) -> None: ...

class SubagentStopEvent(Model):
    """A subagent is about to finish."""
    event: Literal["subagent_stop"]
    session_id: str
    """Identifies the conversation. Subagents share their parent's."""
    cwd: str | None
    """The agent's working directory; the project root when absent."""
    subagent: Subagent | None
    """The subagent that the event comes from, or is about."""
    transcript_path: str | None
    """The path of the agent's transcript file."""
    last_message: str
    """Its final message."""
    def __init__(self, *, session_id: str, cwd: str | None = ..., subagent: Subagent | None = ..., transcript_path: str | None = ..., last_message: str = ...) -> None: ...

class Summary(Model):
    """The summary of a session."""
    topic: str | None
    """The session's topic."""
    completed: list[str]
    """The items that the session completed."""
    next_items: list[str]
    """The items to do next."""
    date: str | None
    """The date of the session."""
    def __init__(self, *, topic: str | None, completed: list[str], next_items: list[str], date: str | None) -> None: ...

class Task(Model):
    """One task. Existing files use several JSON types for every field except `item`."""
    item: str
    """The task's description."""
    id: Any
    """The task's number or name."""
    priority: Any
    """The priority, from 1 (highest) to 5."""
    status: str | None
    """`active`, which is the default, `completed` or `deferred`."""
    def __init__(self, *, item: str, id: Any = ..., priority: Any = ..., status: str | None = ...) -> None: ...

class ToolCall(Model):
    """One use of a tool."""
    name: str
    """The agent's name for the tool."""
    actions: list[Action]
    """The actions derived from the arguments."""
    input: Any
    """The tool's arguments, in the agent's format."""
    def __init__(self, *, name: str, actions: list[Action] = ..., input: Any = ...) -> None: ...

class ToolResult(Model):
    """The result that the model received from a tool."""
    exit_status_unknown: bool
    """A shell command has not exited yet, or the tool does not report its exit code as an error."""
    failed: bool
    """The tool reported an error."""
    output: str
    """The output of a read or a shell command, if the agent passes it to hooks."""
    page: Page | None
    """The range of lines that a read returned, if the agent reports it."""
    response: Any
    """The whole result, in the agent's format. If present, it is searched for secrets instead of `output`."""
    def __init__(self, *, exit_status_unknown: bool = ..., failed: bool = ..., output: str = ..., page: Page | None = ..., response: Any = ...) -> None: ...

class UndoResult(Model):
    """What `undo` did."""
    ok: bool
    """Whether nothing conflicted or failed."""
    dry_run: bool
    """Whether this only shows what would be done."""
    checkpoint: Checkpoint | None
    """The checkpoint that was restored. There is none when paths were restored from their latest versions."""
    items: list[RestoredItem]
    """What differed from the saved versions. It is empty if there was nothing to restore."""
    revert_id: str | None
    """The id of the checkpoint that reverts this restore."""
    def __init__(self, *, ok: bool, dry_run: bool, checkpoint: Checkpoint | None, items: list[RestoredItem], revert_id: str | None) -> None: ...

class Validation(Model):
    """The result of validating a command's output."""
    passed: bool
    """Whether the output satisfies the validator."""
    detail: str
    """The output, or the part of it that matched."""
    def __init__(self, *, passed: bool, detail: str) -> None: ...

class Verdict(Model):
    """A decision with its reasons."""
    context: str
    """Additional context for the model."""
    decision: Decision
    """The strictest decision of any rule."""
    notice: str
    """Text for the user."""
    output: Any
    """The tool's result with its secrets redacted, which the model must receive instead. It has the shape of the event's `result.response`, or else is a string that replaces `result.output`."""
    reason: str
    """Why the decision is not a pass."""
    rules: list[str]
    """The rules that fired, such as `git.force-push` or `tier2.schema`."""
    def __init__(self, *, context: str = ..., decision: Decision = ..., notice: str = ..., output: Any = ..., reason: str = ..., rules: list[str] = ...) -> None: ...

class VerdictChange(Model):
    """The calls with the same verdict change and the same rules."""
    before: CallOutcome
    """The recorded outcome."""
    after: CallOutcome
    """The outcome under the replayed config."""
    rules: list[str]
    """The rules that caused the stricter of the two outcomes."""
    calls: int
    """The number of calls."""
    sessions: int
    """The number of sessions with such a call."""
    examples: list[ReplayedCall]
    """The first few distinct calls."""
    def __init__(self, *, before: CallOutcome, after: CallOutcome, rules: list[str], calls: int, sessions: int, examples: list[ReplayedCall]) -> None: ...

class WorkSnapshot(Model):
    """An agent's work in progress."""
    edited: list[str]
    """The files last edited, newest first."""
    failing: list[str]
    """The checks that fail."""
    agents: list[str]
    """The subagents that have not finished."""
    handoffs: list[str]
    """Handoffs that are pending for another agent, or that this agent is working on."""
    def __init__(self, *, edited: list[str], failing: list[str], agents: list[str], handoffs: list[str]) -> None: ...

class WriteAction(Model):
    """Creates or edits a file."""
    action: Literal["write"]
    path: str
    """The file."""
    replaces: str | None
    """The replaced text; absent when the whole file is written."""
    text: str
    """The new text."""
    def __init__(self, *, path: str, replaces: str | None = ..., text: str = ...) -> None: ...

Action: TypeAlias = ShellAction | ReadAction | SearchAction | WriteAction | DeleteAction
CallOutcome: TypeAlias = Literal["pass", "warn", "ask", "hold", "deny"]
CheckpointKind: TypeAlias = Literal["turn", "write", "destructive", "denied", "undo"]
Decision: TypeAlias = Literal["pass", "ask", "deny", "block_stop"]
Enforcement: TypeAlias = Literal["unverified", "agent", "deterministic", "deterministic + agent"]
ErrorKind: TypeAlias = Literal["config", "input", "not_found", "limit", "io", "command", "store", "internal"]
Event: TypeAlias = SessionStartEvent | PromptEvent | PreToolEvent | PostToolEvent | BatchEndEvent | SubagentStartEvent | SubagentStopEvent | PreCompactEvent | StopEvent | SessionEndEvent
FileAction: TypeAlias = Literal["create", "update", "delete", "keep"]
Format: TypeAlias = Literal["text", "json", "sarif", "github", "junit"]
GuardAction: TypeAlias = Literal["allow", "warn", "ask", "deny"]
Moment: TypeAlias = Literal["start", "background", "end"]
Pack: TypeAlias = Literal["git", "filesystem", "secrets", "database", "harness", "infrastructure"]
Phase: TypeAlias = Literal["active", "compacting", "waiting", "ended"]
RestoreOutcome: TypeAlias = Literal["restored", "removed", "conflict", "failed"]
RuleAction: TypeAlias = Literal["promote", "retire", "escalate"]
RuleKind: TypeAlias = Literal["router", "tier1", "tier2", "lesson", "guard", "constraint"]
SchemaSubject: TypeAlias = Literal["config", "event", "verdict"]
Scope: TypeAlias = Literal["commit", "pr", "weekly", "manual", "gc"]
SentHandoff: TypeAlias = FiledHandoff
Stage: TypeAlias = Literal["tier1_pending", "complete"]
StartSource: TypeAlias = Literal["startup", "resume", "clear", "compact"]
Status: TypeAlias = Literal["pass", "warn", "fail", "error", "unchecked"]
TaskStatus: TypeAlias = Literal["active", "completed", "deferred"]
