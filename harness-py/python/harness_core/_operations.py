# Generated from harness-core/src/runtime/api/mod.rs by `python scripts/generate_bindings.py`. Do not edit.
from .types import *


class Operations:
    def hook(self, agent, payload, *, event=None):
        """Handles an agent's payload and returns that agent's JSON response, or nothing if there is no output."""
        value = self._call("hook", {"agent": agent, "payload": payload, "event": event})
        return value

    def answer(self, agent, event, text):
        """Handles payload text as `harness hook` does: a malformed tool call is denied instead of causing an error."""
        value = self._call("answer", {"agent": agent, "event": event, "text": text})
        return value

    def handle(self, event):
        """Handles an event, updates the session state and logs the decision."""
        value = self._call("handle", {"event": event})
        return Verdict._read(value)

    def validate(self, validator, stdout):
        """Validates a command's output with a validator such as `contains:ok`."""
        value = self._call("validate", {"validator": validator, "stdout": stdout})
        return Validation._read(value)

    def render(self, report, *, format="text", verbose=False):
        """Renders a report as text, JSON, SARIF, GitHub annotations or JUnit XML."""
        value = self._call("render", {"report": report, "format": format, "verbose": verbose})
        return value

    def schema(self, *, of=None):
        """Returns the JSON Schema of `startup-config.yaml`, of an event or of a verdict."""
        value = self._call("schema", {"of": of})
        return value

    def init(self, *, ah_rules=None, backlog=None, dry_run=False, globally=False, level=None, parts=(), platforms=(), proof=None, store=None):
        """Sets up the project, or updates its setup."""
        value = self._call("init", {"ah_rules": ah_rules, "backlog": backlog, "dry_run": dry_run, "globally": globally, "level": level, "parts": parts, "platforms": platforms, "proof": proof, "store": store})
        return SetupOutcome._read(value)

    def uninstall(self, *, dry_run=False, globally=False):
        """Undoes `init`, keeping every file that the user has changed."""
        value = self._call("uninstall", {"dry_run": dry_run, "globally": globally})
        return SetupOutcome._read(value)

    def doctor(self, *, quick=False):
        """Checks the config and the hook registration, and runs a scripted session through the hooks."""
        value = self._call("doctor", {"quick": quick})
        return Report._read(value)

    def allow(self, id=None):
        """Allows one denied call once; requires a user at a terminal. Without `id`, lists the calls awaiting approval."""
        value = self._call("allow", {"id": id})
        return AllowOutcome._read(value)

    def undo(self, *, dry_run=False, force=False, paths=(), to=None):
        """Restores what the latest destructive call removed or replaced, or the given paths or checkpoint."""
        value = self._call("undo", {"dry_run": dry_run, "force": force, "paths": paths, "to": to})
        return UndoResult._read(value)

    def checkpoints(self):
        """Lists the checkpoints that `undo` can restore, without their content."""
        value = self._call("checkpoints", {})
        return CheckpointList._read(value)

    def audit(self, *, baseline=None, checks=None, critical_only=False, merge=(), no_baseline=False, update_baseline=False, write=False):
        """Runs every check of the project."""
        value = self._call("audit", {"baseline": baseline, "checks": checks, "critical_only": critical_only, "merge": merge, "no_baseline": no_baseline, "update_baseline": update_baseline, "write": write})
        return Report._read(value)

    def verify(self, *, files=(), fix=False, force=False, only=(), pre_commit=False, scopes=(), since=None, staged=False, weakened_tests=False):
        """Verifies the constraints of `HARNESS.md`."""
        value = self._call("verify", {"files": files, "fix": fix, "force": force, "only": only, "pre_commit": pre_commit, "scopes": scopes, "since": since, "staged": staged, "weakened_tests": weakened_tests})
        return Report._read(value)

    def constrain(self, *, dry_run=False, enforcement=None, files=(), name="", no_trial=False, rule=None, scopes=(), tool=None):
        """Adds a constraint to `HARNESS.md`, or promotes one."""
        value = self._call("constrain", {"dry_run": dry_run, "enforcement": enforcement, "files": files, "name": name, "no_trial": no_trial, "rule": rule, "scopes": scopes, "tool": tool})
        return Constrained._read(value)

    def drift_init(self, *, accept=(), accept_all=False):
        """Proposes drift facts and claims from the documents, and adds the accepted ones to the config."""
        value = self._call("drift_init", {"accept": accept, "accept_all": accept_all})
        return DriftProposals._read(value)

    def drift_snapshot(self, *, dry_run=False):
        """Derives the drift facts and records them in the snapshot."""
        value = self._call("drift_snapshot", {"dry_run": dry_run})
        return DriftSnapshot._read(value)

    def drift_check(self, *, fix=False, if_configured=False):
        """Checks the drift facts, their snapshot, the claims made about them and the log."""
        value = self._call("drift_check", {"fix": fix, "if_configured": if_configured})
        return Report._read(value)

    def drift_log_add(self, *, claim="", gate="", slip="", truth=""):
        """Appends an entry to the drift log."""
        value = self._call("drift_log_add", {"claim": claim, "gate": gate, "slip": slip, "truth": truth})
        return DriftAdded._read(value)

    def drift_log_stats(self):
        """Counts the drift log's entries by week."""
        value = self._call("drift_log_stats", {})
        return DriftStats._read(value)

    def lint(self, *, baseline=None, commit_message=None, fix=False, no_baseline=False, off=(), only=(), update_baseline=False):
        """Checks the structure of routers, skills, subagents, settings and hook registrations."""
        value = self._call("lint", {"baseline": baseline, "commit_message": commit_message, "fix": fix, "no_baseline": no_baseline, "off": off, "only": only, "update_baseline": update_baseline})
        return Report._read(value)

    def lint_rules(self):
        """Returns every lint rule with its rationale and help text, as Markdown."""
        value = self._call("lint_rules", {})
        return value

    def explain(self, command=None, *, agent=None, branch=None, content=None, cwd=None, read=None, replaces=None, session=None, tool=None, write=None):
        """Shows the effects of a command or path, the guards that match it, and the verdict."""
        value = self._call("explain", {"command": command, "agent": agent, "branch": branch, "content": content, "cwd": cwd, "read": read, "replaces": replaces, "session": session, "tool": tool, "write": write})
        return Explanation._read(value)

    def test(self, *, file=None):
        """Compares the guards' verdicts with the expected verdicts in a file of test cases."""
        value = self._call("test", {"file": file})
        return Report._read(value)

    def learn(self, rule, *, again=False, cause="", check=None, dry_run=False, environment=False, guard_action=None, guard_branch=(), guard_command=(), guard_content=(), guard_create=(), guard_cwd=(), guard_pattern=(), guard_read=(), guard_removes=(), guard_unless=(), guard_write=(), happened="", name=None, paths=(), project=False, router=False, skill=None, tier2=None, triggers=(), user=False, validator=None):
        """Records what happened, its root cause and the rule, with a check or a guard if one is given."""
        value = self._call("learn", {"rule": rule, "again": again, "cause": cause, "check": check, "dry_run": dry_run, "environment": environment, "guard_action": guard_action, "guard_branch": guard_branch, "guard_command": guard_command, "guard_content": guard_content, "guard_create": guard_create, "guard_cwd": guard_cwd, "guard_pattern": guard_pattern, "guard_read": guard_read, "guard_removes": guard_removes, "guard_unless": guard_unless, "guard_write": guard_write, "happened": happened, "name": name, "paths": paths, "project": project, "router": router, "skill": skill, "tier2": tier2, "triggers": triggers, "user": user, "validator": validator})
        return Learned._read(value)

    def rules(self):
        """Returns each rule's size and usage, and which rules to promote, retire or escalate."""
        value = self._call("rules", {})
        return RulesReview._read(value)

    def replay(self, *, config=None, examples=None, files=(), session=None, transcripts=False):
        """Shows which verdicts on past tool calls would change, without running anything."""
        value = self._call("replay", {"config": config, "examples": examples, "files": files, "session": session, "transcripts": transcripts})
        return Replayed._read(value)

    def report(self, *, days=None, output=None):
        """Writes a report on the decision log as one HTML page."""
        value = self._call("report", {"days": days, "output": output})
        return ReportPage._read(value)

    def status(self, *, session=None):
        """Returns the project's configuration and the state of a session."""
        value = self._call("status", {"session": session})
        return ProjectStatus._read(value)

    def statusline(self, input):
        """Formats one line for Claude Code's status bar from its status input."""
        value = self._call("statusline", {"input": input})
        return value

    def log(self, *, all=False, limit=None, objections=False, session=None):
        """Returns the most recent decisions."""
        value = self._call("log", {"all": all, "limit": limit, "objections": objections, "session": session})
        return Log._read(value)

    def handoff(self, *, files=(), from_="", session_id=None, summary="", to=""):
        """Stores a handoff, which is delivered to its recipient once."""
        value = self._call("handoff", {"files": files, "from": from_, "session_id": session_id, "summary": summary, "to": to})
        return FiledHandoff._read(value)

    def handoffs(self, *, all=False, to=None):
        """Lists handoffs, without delivering them."""
        value = self._call("handoffs", {"all": all, "to": to})
        return HandoffList._read(value)

    def sync(self, *, check=False, force=False, index_only=False):
        """Updates the generated regions and the mirror, or checks that they are up to date."""
        value = self._call("sync", {"check": check, "force": force, "index_only": index_only})
        return Report._read(value)

    def backlog(self, *, all=False):
        """Returns the tasks and the latest session summary."""
        value = self._call("backlog", {"all": all})
        return BacklogList._read(value)

    def backlog_add(self, item, *, category=None, priority=None):
        """Adds a task to the backlog."""
        value = self._call("backlog_add", {"item": item, "category": category, "priority": priority})
        return Saved._read(value)

    def backlog_update(self, id, *, priority=None, status=None):
        """Changes a task's status or priority."""
        value = self._call("backlog_update", {"id": id, "priority": priority, "status": status})
        return Saved._read(value)

    def summary(self, topic, *, completed=(), next_items=(), session=None):
        """Records a session summary, which the next session receives at startup."""
        value = self._call("summary", {"topic": topic, "completed": completed, "next_items": next_items, "session": session})
        return Saved._read(value)

    def store_init(self, *, url=None):
        """Creates a database, or migrates its schema."""
        value = self._call("store_init", {"url": url})
        return StoreStatus._read(value)

    def store_import(self, *, place=None, replace=False):
        """Copies a directory or a database into the project's database."""
        value = self._call("store_import", {"place": place, "replace": replace})
        return StoreCopy._read(value)

    def store_export(self, *, place=None, replace=False):
        """Copies the project's store into a directory or a database."""
        value = self._call("store_export", {"place": place, "replace": replace})
        return StoreCopy._read(value)

    def store_sync(self):
        """Sends locally queued changes and records to the database, and fetches its rules."""
        value = self._call("store_sync", {})
        return StoreStatus._read(value)

    def store_approve(self, *, all=False, numbers=(), url=None):
        """Lists the unapproved commands of a shared server; a user at a terminal can approve them."""
        value = self._call("store_approve", {"all": all, "numbers": numbers, "url": url})
        return StoreApproval._read(value)

    def store_verify(self, id, file):
        """Compares manually stored content with its source file, and logs it as verified."""
        value = self._call("store_verify", {"id": id, "file": file})
        return value

    def lifecycle(self, *, moment="start", user_only=False):
        """Runs the commands of a session's start or end."""
        value = self._call("lifecycle", {"moment": moment, "user_only": user_only})
        return Report._read(value)
