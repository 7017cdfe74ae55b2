# Generated from harness-core/src/runtime/api/mod.rs by `python scripts/generate_bindings.py`. Do not edit.
"""Events, verdicts and reports."""

from typing import Any, Literal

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

    _required = ('type', 'started_at')
    _defaults = {
        "has_twin": lambda: False,
    }


class Activity(Model):
    """The event counts of a period or a session."""

    _required = ('sessions', 'events', 'calls', 'denied', 'asked', 'held', 'stops_passed', 'stops_blocked', 'stops_released', 'rule_characters', 'message_characters')


class ActivityPeriod(Model):
    """One day, or one or more weeks starting on a Monday."""

    _required = ('start', 'activity')
    _nested = {
        "activity": lambda value: Activity._read(value),
    }


class AllowOutcome(Model):
    """The result of `allow`."""

    _required = ('allowed', 'waiting')
    _nested = {
        "allowed": lambda value: None if value is None else Approval._read(value),
        "waiting": lambda value: [Approval._read(item) for item in value],
    }


class Approval(Model):
    """A tool call that needs the user's approval. Secrets are redacted."""

    _required = ('version', 'id', 'key', 'call', 'reason', 'allowed', 'expires')


class AtRisk(Model):
    """A file, branch, stash or repository that has no other copy."""

    _required = ('name', 'size', 'is_foreign', 'unsaved_reason')


class BacklogList(Model):
    """The current backlog."""

    _required = ('tasks', 'last_session', 'outage')
    _nested = {
        "tasks": lambda value: [Task._read(item) for item in value],
        "last_session": lambda value: None if value is None else Summary._read(value),
        "outage": lambda value: None if value is None else Problem._read(value),
    }


class BatchEndEvent(Model):
    """All tool calls of one model response have finished, so the model has seen their results."""

    _tag = {"event": "batch_end"}
    _required = ('session_id',)
    _defaults = {
        "cwd": lambda: None,
        "subagent": lambda: None,
        "transcript_path": lambda: None,
    }
    _nested = {
        "subagent": lambda value: None if value is None else Subagent._read(value),
    }


class CheckResult(Model):
    """The result of one check."""

    _required = ('name', 'status', 'findings')
    _defaults = {
        "advisory": lambda: False,
        "description": lambda: "",
        "detail": lambda: "",
        "section": lambda: "",
        "staged_files": lambda: [],
    }
    _nested = {
        "findings": lambda value: [Finding._read(item) for item in value],
    }


class Checkpoint(Model):
    """A checkpoint, without its content."""

    _required = ('id', 'time', 'kind', 'session', 'call', 'files', 'refs')


class CheckpointList(Model):
    """The checkpoints of a project."""

    _required = ('checkpoints', 'directory')
    _nested = {
        "checkpoints": lambda value: [Checkpoint._read(item) for item in value],
    }


class CompletedAgent(Model):
    """A subagent that has finished."""

    _required = ('id', 'type', 'completed_at')


class Constrained(Model):
    """The result of `constrain`."""

    _required = ('name', 'file', 'line', 'enforcement', 'added', 'written', 'trial')
    _nested = {
        "trial": lambda value: None if value is None else CheckResult._read(value),
    }


class ConstraintsOverview(Model):
    """The state of a `HARNESS.md`."""

    _required = ('file', 'last_audit', 'days_since_audit', 'constraints', 'garbage_collection', 'skipped_entries')
    _nested = {
        "constraints": lambda value: [SlotOverview._read(item) for item in value],
        "garbage_collection": lambda value: [SlotOverview._read(item) for item in value],
        "skipped_entries": lambda value: [Finding._read(item) for item in value],
    }


class DeleteAction(Model):
    """Deletes a file."""

    _tag = {"action": "delete"}
    _required = ('path',)


class DriftAdded(Model):
    """The location of a new entry."""

    _required = ('file', 'line', 'number', 'date', 'warnings')


class DriftProposal(Model):
    """A fact, with the claims that keep the documents in agreement with it."""

    _required = ('name', 'value', 'source', 'statements', 'config', 'accepted')
    _nested = {
        "statements": lambda value: [DriftStatement._read(item) for item in value],
    }


class DriftProposals(Model):
    """The facts that the documents state and the config lacks."""

    _required = ('file', 'proposals')
    _nested = {
        "proposals": lambda value: [DriftProposal._read(item) for item in value],
    }


class DriftSnapshot(Model):
    """The facts as they are now, and how the stored snapshot differs."""

    _required = ('file', 'facts', 'text', 'written', 'changes')
    _defaults = {
        "fields": lambda: {},
        "set_names": lambda: {},
    }


class DriftStatement(Model):
    """A count or a version in a document."""

    _required = ('file', 'line', 'excerpt')


class DriftStats(Model):
    """Statistics of the drift log."""

    _required = ('sections', 'entries', 'gated', 'gated_share', 'entries_per_week', 'weeks')
    _nested = {
        "weeks": lambda value: [DriftWeek._read(item) for item in value],
    }


class DriftWeek(Model):
    """One week, from Monday to Sunday."""

    _required = ('start', 'entries', 'gated')


class Effect(Model):
    """One effect of a tool call."""

    _required = ('verb', 'object', 'recursive')


class Explanation(Model):
    """The effects of a tool call, and the guards' decision."""

    _required = ('decision', 'effects', 'rules', 'at_risk')
    _defaults = {
        "warnings": lambda: [],
    }
    _nested = {
        "effects": lambda value: [Effect._read(item) for item in value],
        "rules": lambda value: [Objection._read(item) for item in value],
        "at_risk": lambda value: [AtRisk._read(item) for item in value],
    }


class FileChange(Model):
    """The change to one file."""

    _required = ('path', 'action', 'detail')


class FiledHandoff(Model):
    """A handoff and the path of its file."""

    _required = ('path', 'schema_version', 'created_at', 'from', 'to', 'summary', 'files')
    _defaults = {
        "delivered_in": lambda: None,
        "delivered_to": lambda: None,
        "fallback": lambda: False,
        "rest": lambda: "",
        "session_id": lambda: None,
        "warnings": lambda: [],
    }


class Finding(Model):
    """One problem that a check found."""

    _required = ('message',)
    _defaults = {
        "file": lambda: None,
        "line": lambda: None,
    }


class GuardExemption(Model):
    """Conditions that exempt a call from a rule when all of them match."""

    _required = ()
    _defaults = {
        "agents": lambda: None,
        "branch": lambda: None,
        "command": lambda: None,
        "content": lambda: None,
        "create": lambda: None,
        "cwd": lambda: None,
        "pattern": lambda: None,
        "read": lambda: None,
        "removes": lambda: None,
        "tool": lambda: None,
        "write": lambda: None,
    }


class HandoffList(Model):
    """Handoffs that have not expired."""

    _required = ('handoffs', 'unreadable')
    _nested = {
        "handoffs": lambda value: [FiledHandoff._read(item) for item in value],
        "unreadable": lambda value: [Problem._read(item) for item in value],
    }


class HookLatency(Model):
    """The time spent inside the hook, in microseconds, rounded up to two significant digits."""

    _required = ('event', 'count', 'median', 'p95', 'p99', 'max')


class LastResult(Model):
    """The most recent result of a slot."""

    _required = ('status', 'findings', 'date', 'all_files')


class LatencyBand(Model):
    """One bucket of the latency histogram."""

    _required = ('up_to', 'count')


class Learned(Model):
    """The result of `learn`."""

    _required = ('name', 'file', 'line', 'added', 'violations', 'changed', 'written', 'notes', 'warnings')


class Log(Model):
    """Recent decisions, oldest first."""

    _required = ('records',)
    _nested = {
        "records": lambda value: [LogRecord._read(item) for item in value],
    }


class LogRecord(Model):
    """One event and its verdict. Secrets are redacted, and no prompt or file content is stored."""

    _required = ('version', 'time', 'agent', 'session', 'event', 'decision', 'sent', 'micros')
    _defaults = {
        "actions": lambda: [],
        "cwd": lambda: "",
        "edited": lambda: [],
        "loaded": lambda: {},
        "objected": lambda: [],
        "offered": lambda: [],
        "reason": lambda: "",
        "root": lambda: "",
        "rules": lambda: [],
        "subagent": lambda: None,
        "tool": lambda: "",
    }
    _nested = {
        "actions": lambda value: [{"shell": ShellAction, "read": ReadAction, "search": SearchAction, "write": WriteAction, "delete": DeleteAction}[item["action"]]._read(item) for item in value],
        "subagent": lambda value: None if value is None else Subagent._read(value),
    }


class Objection(Model):
    """A guard rule that a tool call violates."""

    _required = ('rule', 'action', 'reason')
    _defaults = {
        "lifted_by": lambda: None,
    }


class Page(Model):
    """A range of lines in a file."""

    _required = ('start', 'lines')


class PostToolEvent(Model):
    """A tool has run."""

    _tag = {"event": "post_tool"}
    _required = ('session_id', 'call')
    _defaults = {
        "cwd": lambda: None,
        "subagent": lambda: None,
        "transcript_path": lambda: None,
        "result": lambda: ToolResult._read({'failed': False, 'output': ''}),
    }
    _nested = {
        "subagent": lambda value: None if value is None else Subagent._read(value),
        "call": lambda value: ToolCall._read(value),
        "result": lambda value: ToolResult._read(value),
    }


class PreCompactEvent(Model):
    """The context is about to be summarised."""

    _tag = {"event": "pre_compact"}
    _required = ('session_id',)
    _defaults = {
        "cwd": lambda: None,
        "subagent": lambda: None,
        "transcript_path": lambda: None,
    }
    _nested = {
        "subagent": lambda value: None if value is None else Subagent._read(value),
    }


class PreToolEvent(Model):
    """A tool is about to run."""

    _tag = {"event": "pre_tool"}
    _required = ('session_id', 'call')
    _defaults = {
        "cwd": lambda: None,
        "subagent": lambda: None,
        "transcript_path": lambda: None,
    }
    _nested = {
        "subagent": lambda value: None if value is None else Subagent._read(value),
        "call": lambda value: ToolCall._read(value),
    }


class Problem(Model):
    """A user-facing error: a one-line lowercase message, with an optional location and help text."""

    _required = ('kind', 'message', 'file', 'line', 'help')


class ProjectStatus(Model):
    """The configuration and state of a project."""

    _required = ('root', 'configured', 'disabled', 'problems', 'tier1', 'tier2', 'packs', 'guard_rules', 'proofs', 'session', 'constraints', 'handoffs')
    _nested = {
        "problems": lambda value: [Problem._read(item) for item in value],
        "session": lambda value: None if value is None else SessionStatus._read(value),
        "constraints": lambda value: None if value is None else ConstraintsOverview._read(value),
        "handoffs": lambda value: [FiledHandoff._read(item) for item in value],
    }


class PromptEvent(Model):
    """The agent receives a prompt."""

    _tag = {"event": "prompt"}
    _required = ('session_id',)
    _defaults = {
        "cwd": lambda: None,
        "subagent": lambda: None,
        "transcript_path": lambda: None,
        "synthetic": lambda: False,
        "text": lambda: "",
    }
    _nested = {
        "subagent": lambda value: None if value is None else Subagent._read(value),
    }


class ReadAction(Model):
    """Reads a file with the agent's read tool."""

    _tag = {"action": "read"}
    _required = ('path',)


class RecordFigures(Model):
    """The statistics of the decision log. Dates are in UTC."""

    _required = ('totals', 'period_days', 'periods', 'latest_sessions', 'denials', 'stops', 'context', 'latency', 'latency_histogram')
    _nested = {
        "totals": lambda value: Activity._read(value),
        "periods": lambda value: [ActivityPeriod._read(item) for item in value],
        "latest_sessions": lambda value: [SessionActivity._read(item) for item in value],
        "denials": lambda value: [RuleDenials._read(item) for item in value],
        "stops": lambda value: [RuleStops._read(item) for item in value],
        "context": lambda value: [RuleContext._read(item) for item in value],
        "latency": lambda value: [HookLatency._read(item) for item in value],
        "latency_histogram": lambda value: [LatencyBand._read(item) for item in value],
    }


class Replayed(Model):
    """The result of a replay."""

    _required = ('sessions', 'calls', 'changed', 'unjudged', 'changes', 'warnings')
    _nested = {
        "changes": lambda value: [VerdictChange._read(item) for item in value],
    }


class ReplayedCall(Model):
    """One recorded call."""

    _required = ('time', 'session', 'call')


class Report(Model):
    """The results of a run of checks."""

    _required = ('ok', 'results')
    _nested = {
        "results": lambda value: [CheckResult._read(item) for item in value],
    }


class ReportPage(Model):
    """A report that was written."""

    _required = ('file', 'figures')
    _nested = {
        "figures": lambda value: RecordFigures._read(value),
    }


class RestoredItem(Model):
    """One file, branch or stash that differed from its saved version."""

    _required = ('name', 'outcome', 'detail', 'diff')


class RuleAdvice(Model):
    """One change that the decision log suggests."""

    _required = ('action', 'rule', 'reason')


class RuleContext(Model):
    """The model context that one rule file used."""

    _required = ('rule', 'loads', 'characters')


class RuleDenials(Model):
    """The calls that one rule stopped."""

    _required = ('rule', 'denied', 'asked', 'held', 'latest')


class RuleStops(Model):
    """The stops that one rule blocked."""

    _required = ('rule', 'blocked', 'released')


class RuleUse(Model):
    """One rule's size and usage."""

    _required = ('kind', 'name', 'file', 'lines', 'characters', 'sessions', 'last_used', 'violations')


class RulesReview(Model):
    """The rules, their usage, and recommended changes."""

    _required = ('sessions', 'tier1_lines', 'tier1_cap', 'rules', 'advice')
    _nested = {
        "rules": lambda value: [RuleUse._read(item) for item in value],
        "advice": lambda value: [RuleAdvice._read(item) for item in value],
    }


class Saved(Model):
    """The result of saving a task or a summary."""

    _required = ('location', 'id', 'outage', 'warnings')
    _nested = {
        "outage": lambda value: None if value is None else Problem._read(value),
    }


class SearchAction(Model):
    """Searches the contents of a file or directory."""

    _tag = {"action": "search"}
    _required = ('path',)
    _defaults = {
        "glob": lambda: None,
    }


class SessionActivity(Model):
    """One session."""

    _required = ('session', 'agent', 'began', 'activity')
    _nested = {
        "activity": lambda value: Activity._read(value),
    }


class SessionEndEvent(Model):
    """The session has ended."""

    _tag = {"event": "session_end"}
    _required = ('session_id',)
    _defaults = {
        "cwd": lambda: None,
        "subagent": lambda: None,
        "transcript_path": lambda: None,
    }
    _nested = {
        "subagent": lambda value: None if value is None else Subagent._read(value),
    }


class SessionRecord(Model):
    """The lifecycle record of one session."""

    _required = ('schema_version', 'session_id', 'status', 'source', 'started_at', 'updated_at', 'turn_count', 'last_turn_completed_at', 'last_compaction_at', 'ended_at', 'active_agents', 'completed_agents', 'snapshot')
    _nested = {
        "active_agents": lambda value: {key: ActiveAgent._read(item) for key, item in value.items()},
        "completed_agents": lambda value: [CompletedAgent._read(item) for item in value],
        "snapshot": lambda value: WorkSnapshot._read(value),
    }


class SessionStartEvent(Model):
    """A context starts or restarts."""

    _tag = {"event": "session_start"}
    _required = ('session_id',)
    _defaults = {
        "cwd": lambda: None,
        "subagent": lambda: None,
        "transcript_path": lambda: None,
        "source": lambda: "startup",
    }
    _nested = {
        "subagent": lambda value: None if value is None else Subagent._read(value),
    }


class SessionStatus(Model):
    """The state of a session."""

    _required = ('id', 'stage', 'read', 'unread', 'failed_checks', 'suggestions', 'prompts', 'edits', 'lifecycle')
    _nested = {
        "lifecycle": lambda value: None if value is None else SessionRecord._read(value),
    }


class SetupOutcome(Model):
    """The changes that `init` or `uninstall` made, or would make in a dry run."""

    _required = ('dry_run', 'changes', 'notes', 'doctor')
    _nested = {
        "changes": lambda value: [FileChange._read(item) for item in value],
        "doctor": lambda value: None if value is None else Report._read(value),
    }


class ShellAction(Model):
    """Runs a shell command."""

    _tag = {"action": "shell"}
    _required = ('command',)
    _defaults = {
        "cwd": lambda: None,
    }


class SlotOverview(Model):
    """The state of one constraint or garbage-collection rule."""

    _required = ('name', 'file', 'line', 'enforcement', 'scopes', 'loops', 'auto_fix', 'obstacle', 'enforced', 'not_enforced_reason', 'last_result')
    _nested = {
        "last_result": lambda value: None if value is None else LastResult._read(value),
    }


class StopEvent(Model):
    """The agent is about to end its turn."""

    _tag = {"event": "stop"}
    _required = ('session_id',)
    _defaults = {
        "cwd": lambda: None,
        "subagent": lambda: None,
        "transcript_path": lambda: None,
        "last_message": lambda: "",
        "waiting": lambda: False,
    }
    _nested = {
        "subagent": lambda value: None if value is None else Subagent._read(value),
    }


class StoreApproval(Model):
    """The result of `store approve`."""

    _required = ('approved', 'waiting')


class StoreCopy(Model):
    """The result of an import or an export."""

    _required = ('source', 'target', 'counts', 'unapproved')


class StoreStatus(Model):
    """A summary of the data that a database provides to a session."""

    _required = ('location', 'in_use', 'counts', 'withheld')


class Subagent(Model):
    """A subagent, which has its own context."""

    _required = ('id',)
    _defaults = {
        "type": lambda: "",
    }


class SubagentStartEvent(Model):
    """A subagent begins."""

    _tag = {"event": "subagent_start"}
    _required = ('session_id',)
    _defaults = {
        "cwd": lambda: None,
        "subagent": lambda: None,
        "transcript_path": lambda: None,
    }
    _nested = {
        "subagent": lambda value: None if value is None else Subagent._read(value),
    }


class SubagentStopEvent(Model):
    """A subagent is about to finish."""

    _tag = {"event": "subagent_stop"}
    _required = ('session_id',)
    _defaults = {
        "cwd": lambda: None,
        "subagent": lambda: None,
        "transcript_path": lambda: None,
        "last_message": lambda: "",
    }
    _nested = {
        "subagent": lambda value: None if value is None else Subagent._read(value),
    }


class Summary(Model):
    """The summary of a session."""

    _required = ('topic', 'completed', 'next_items', 'date')


class Task(Model):
    """One task. Existing files use several JSON types for every field except `item`."""

    _required = ('item',)
    _defaults = {
        "id": lambda: None,
        "priority": lambda: None,
        "status": lambda: None,
    }


class ToolCall(Model):
    """One use of a tool."""

    _required = ('name',)
    _defaults = {
        "actions": lambda: [],
        "input": lambda: None,
    }
    _nested = {
        "actions": lambda value: [{"shell": ShellAction, "read": ReadAction, "search": SearchAction, "write": WriteAction, "delete": DeleteAction}[item["action"]]._read(item) for item in value],
    }


class ToolResult(Model):
    """The result that the model received from a tool."""

    _required = ()
    _defaults = {
        "exit_status_unknown": lambda: False,
        "failed": lambda: False,
        "output": lambda: "",
        "page": lambda: None,
        "response": lambda: None,
    }
    _nested = {
        "page": lambda value: None if value is None else Page._read(value),
    }


class UndoResult(Model):
    """What `undo` did."""

    _required = ('ok', 'dry_run', 'checkpoint', 'items', 'revert_id')
    _nested = {
        "checkpoint": lambda value: None if value is None else Checkpoint._read(value),
        "items": lambda value: [RestoredItem._read(item) for item in value],
    }


class Validation(Model):
    """The result of validating a command's output."""

    _required = ('passed', 'detail')


class Verdict(Model):
    """A decision with its reasons."""

    _required = ()
    _defaults = {
        "context": lambda: "",
        "decision": lambda: "pass",
        "notice": lambda: "",
        "output": lambda: None,
        "reason": lambda: "",
        "rules": lambda: [],
    }


class VerdictChange(Model):
    """The calls with the same verdict change and the same rules."""

    _required = ('before', 'after', 'rules', 'calls', 'sessions', 'examples')
    _nested = {
        "examples": lambda value: [ReplayedCall._read(item) for item in value],
    }


class WorkSnapshot(Model):
    """An agent's work in progress."""

    _required = ('edited', 'failing', 'agents', 'handoffs')


class WriteAction(Model):
    """Creates or edits a file."""

    _tag = {"action": "write"}
    _required = ('path',)
    _defaults = {
        "replaces": lambda: None,
        "text": lambda: "",
    }


Action = ShellAction | ReadAction | SearchAction | WriteAction | DeleteAction
CallOutcome = Literal["pass", "warn", "ask", "hold", "deny"]
CheckpointKind = Literal["turn", "write", "destructive", "denied", "undo"]
Decision = Literal["pass", "ask", "deny", "block_stop"]
Enforcement = Literal["unverified", "agent", "deterministic", "deterministic + agent"]
ErrorKind = Literal["config", "input", "not_found", "limit", "io", "command", "store", "internal"]
Event = SessionStartEvent | PromptEvent | PreToolEvent | PostToolEvent | BatchEndEvent | SubagentStartEvent | SubagentStopEvent | PreCompactEvent | StopEvent | SessionEndEvent
FileAction = Literal["create", "update", "delete", "keep"]
Format = Literal["text", "json", "sarif", "github", "junit"]
GuardAction = Literal["allow", "warn", "ask", "deny"]
Moment = Literal["start", "background", "end"]
Pack = Literal["git", "filesystem", "secrets", "database", "harness", "infrastructure"]
Phase = Literal["active", "compacting", "waiting", "ended"]
RestoreOutcome = Literal["restored", "removed", "conflict", "failed"]
RuleAction = Literal["promote", "retire", "escalate"]
RuleKind = Literal["router", "tier1", "tier2", "lesson", "guard", "constraint"]
SchemaSubject = Literal["config", "event", "verdict"]
Scope = Literal["commit", "pr", "weekly", "manual", "gc"]
SentHandoff = FiledHandoff
Stage = Literal["tier1_pending", "complete"]
StartSource = Literal["startup", "resume", "clear", "compact"]
Status = Literal["pass", "warn", "fail", "error", "unchecked"]
TaskStatus = Literal["active", "completed", "deferred"]
