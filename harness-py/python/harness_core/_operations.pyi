# Generated from harness-core/src/runtime/api/mod.rs by `python scripts/generate_bindings.py`. Do not edit.
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from .types import *

class Operations:
    def hook(self, agent: str, payload: Any, *, event: str | None = None) -> Any:
        """Handles an agent's payload and returns that agent's JSON response, or nothing if there is no output.

        Args:
            agent: The agent's name, such as `claude`.
            payload: The JSON that the agent sends to a hook.
            event: The agent's name for the event, required if `payload` does not contain it.
        """

    def answer(self, agent: str, event: str, text: str) -> Any:
        """Handles payload text as `harness hook` does: a malformed tool call is denied instead of causing an error.

        Args:
            agent: The agent's name, such as `claude`.
            event: The agent's name for the event.
            text: The payload as JSON text.
        """

    def handle(self, event: Event) -> Verdict:
        """Handles an event, updates the session state and logs the decision.

        Args:
            event: The agent's event.
        """

    def validate(self, validator: str, stdout: str) -> Validation:
        """Validates a command's output with a validator such as `contains:ok`.

        Args:
            validator: The validator as written in a check, such as `contains:ok`.
            stdout: The command's standard output.
        """

    def render(self, report: Report, *, format: Format = "text", verbose: bool = False) -> str:
        """Renders a report as text, JSON, SARIF, GitHub annotations or JUnit XML.

        Args:
            report: The report.
            format: The output format.
            verbose: Include every detail and finding in text output.
        """

    def schema(self, *, of: SchemaSubject | None = None) -> Any:
        """Returns the JSON Schema of `startup-config.yaml`, of an event or of a verdict.

        Args:
            of: The type that the schema describes; the config by default.
        """

    def init(self, *, ah_rules: bool | None = None, backlog: bool | None = None, dry_run: bool = False, globally: bool = False, level: int | None = None, parts: Sequence[str] = (), platforms: Sequence[str] = (), proof: str | None = None, store: str | None = None) -> SetupOutcome:
        """Sets up the project, or updates its setup.

        Args:
            ah_rules: Whether tier 1 includes the anti-hallucination rules. Defaults to true.
            backlog: Whether tier 1 includes the backlog. Defaults to true.
            dry_run: Report the changes without writing them.
            globally: Set up the user-level directories, which apply to every project, instead of this project.
            level: The setup level: 1 to 4, or 0 for the recommended setup (the default).
            parts: Optional parts to add.
            platforms: The agents to set up. By default, those detected in the project.
            proof: The command that must pass before the agent stops; empty for none. By default, the project's tests.
            store: Where rules are stored: `yaml` (the default), `sqlite`, a `.db` file or a PostgreSQL URL.
        """

    def uninstall(self, *, dry_run: bool = False, globally: bool = False) -> SetupOutcome:
        """Undoes `init`, keeping every file that the user has changed.

        Args:
            dry_run: Report the changes without writing them.
            globally: Undo `init --global` instead.
        """

    def doctor(self, *, quick: bool = False) -> Report:
        """Checks the config and the hook registration, and runs a scripted session through the hooks.

        Args:
            quick: Check only the files: skip the scripted session and the decision log.
        """

    def allow(self, id: str | None = None) -> AllowOutcome:
        """Allows one denied call once; requires a user at a terminal. Without `id`, lists the calls awaiting approval.

        Args:
            id: The id from the denial message. If absent, the pending calls are only listed.
        """

    def undo(self, *, dry_run: bool = False, force: bool = False, paths: Sequence[str] = (), to: str | None = None) -> UndoResult:
        """Restores what the latest destructive call removed or replaced, or the given paths or checkpoint.

        Args:
            dry_run: Change nothing, and show each file's diff.
            force: Also replace files that changed after the loss. Their content is saved first.
            paths: Restore only these files and directories, each to its latest saved version that differs from the disk.
            to: Restore from the checkpoint with this id.
        """

    def checkpoints(self) -> CheckpointList:
        """Lists the checkpoints that `undo` can restore, without their content."""

    def audit(self, *, baseline: str | None = None, checks: str | None = None, critical_only: bool = False, merge: Sequence[str] = (), no_baseline: bool = False, update_baseline: bool = False, write: bool = False) -> Report:
        """Runs every check of the project.

        Args:
            baseline: The baseline file, instead of `.harness/baseline.json`.
            checks: The audit file, instead of the project's own.
            critical_only: Run only the audit files' critical checks.
            merge: Further audit files, whose checks are added.
            no_baseline: Report the findings that the baseline accepts too.
            update_baseline: Record the current findings in the baseline, so that only new ones fail.
            write: Write the results to the Status section of `HARNESS.md`.
        """

    def verify(self, *, files: Sequence[str] = (), fix: bool = False, force: bool = False, only: Sequence[str] = (), pre_commit: bool = False, scopes: Sequence[Scope] = (), since: str | None = None, staged: bool = False, weakened_tests: bool = False) -> Report:
        """Verifies the constraints of `HARNESS.md`.

        Args:
            files: Only these files: absolute, or relative to the project root.
            fix: Let garbage-collection rules with `Auto-fix: true` change files.
            force: Run garbage-collection rules that are not due.
            only: Only the constraints and rules whose names contain one of these strings.
            pre_commit: Select the files as a hook of pre-commit or prek: `files` and the staged deletions, or the changes since `PRE_COMMIT_FROM_REF` if that variable is set.
            scopes: Only the constraints of these scopes. `weekly` and `gc` include the garbage-collection rules that are due.
            since: Only the files changed since the merge base with this git revision.
            staged: Only the staged files, with their staged content.
            weakened_tests: Also report tests that were weakened since the revision `since`. This check needs no `HARNESS.md`.
        """

    def constrain(self, *, dry_run: bool = False, enforcement: Enforcement | None = None, files: Sequence[str] = (), name: str = "", no_trial: bool = False, rule: str | None = None, scopes: Sequence[Scope] = (), tool: str | None = None) -> Constrained:
        """Adds a constraint to `HARNESS.md`, or promotes one.

        Args:
            dry_run: Run the tool, but write nothing.
            enforcement: How the rule is verified. Defaults to `deterministic` if `tool` is given, otherwise to `unverified` for a new constraint.
            files: Patterns for the files that the constraint applies to.
            name: The heading of the constraint.
            no_trial: Write the constraint without a trial run of its tool.
            rule: The condition that must be true. Required for a new constraint.
            scopes: The scopes in which the constraint is verified. Defaults to `pr` for a new constraint.
            tool: A shell command whose exit code determines the result.
        """

    def drift_init(self, *, accept: Sequence[str] = (), accept_all: bool = False) -> DriftProposals:
        """Proposes drift facts and claims from the documents, and adds the accepted ones to the config.

        Args:
            accept: The names of the proposals to add.
            accept_all: Add every proposal.
        """

    def drift_snapshot(self, *, dry_run: bool = False) -> DriftSnapshot:
        """Derives the drift facts and records them in the snapshot.

        Args:
            dry_run: Return the snapshot without writing it.
        """

    def drift_check(self, *, fix: bool = False, if_configured: bool = False) -> Report:
        """Checks the drift facts, their snapshot, the claims made about them and the log.

        Args:
            fix: Correct wrong numbers and versions in place first.
            if_configured: Return an empty report instead of an error if the config has no drift to check.
        """

    def drift_log_add(self, *, claim: str = "", gate: str = "", slip: str = "", truth: str = "") -> DriftAdded:
        """Appends an entry to the drift log.

        Args:
            claim: The incorrect claim.
            gate: The check that prevents a recurrence; `none` when empty.
            slip: Why the error was not caught.
            truth: What is actually true.
        """

    def drift_log_stats(self) -> DriftStats:
        """Counts the drift log's entries by week."""

    def lint(self, *, baseline: str | None = None, commit_message: str | None = None, fix: bool = False, no_baseline: bool = False, off: Sequence[str] = (), only: Sequence[str] = (), update_baseline: bool = False) -> Report:
        """Checks the structure of routers, skills, subagents, settings and hook registrations.

        Args:
            baseline: The baseline file, instead of `.harness/baseline.json`.
            commit_message: The path of a commit message file to check against the private patterns.
            fix: Apply the safe fixes, then report the remaining findings.
            no_baseline: Report the findings that the baseline accepts too.
            off: Skip these rule ids and sections, in addition to those in `lint.off`.
            only: Check only these rule ids and sections.
            update_baseline: Record the current findings in the baseline, so that only new ones fail.
        """

    def lint_rules(self) -> str:
        """Returns every lint rule with its rationale and help text, as Markdown."""

    def explain(self, command: str | None = None, *, agent: str | None = None, branch: str | None = None, content: str | None = None, cwd: str | None = None, read: str | None = None, replaces: str | None = None, session: str | None = None, tool: str | None = None, write: str | None = None) -> Explanation:
        """Shows the effects of a command or path, the guards that match it, and the verdict.

        Args:
            command: A shell command line.
            agent: The type of the subagent that makes the call.
            branch: The branch on which the call starts; by default the one that is checked out.
            content: The text that is written.
            cwd: The working directory, relative to the project root.
            read: A path that is read.
            replaces: The text that `content` replaces in an edit. Without it, the whole file is written.
            session: The id of the session that makes the call. Without one, all uncommitted work is someone else's.
            tool: The tool's name; by default `Bash`, `Write` or `Read`.
            write: A path that is written.
        """

    def test(self, *, file: str | None = None) -> Report:
        """Compares the guards' verdicts with the expected verdicts in a file of test cases.

        Args:
            file: The YAML file of cases; `guard-tests.yaml` when absent.
        """

    def learn(self, rule: str, *, again: bool = False, cause: str = "", check: str | None = None, dry_run: bool = False, environment: bool = False, guard_action: GuardAction | None = None, guard_branch: Sequence[str] = (), guard_command: Sequence[str] = (), guard_content: Sequence[str] = (), guard_create: Sequence[str] = (), guard_cwd: Sequence[str] = (), guard_pattern: Sequence[str] = (), guard_read: Sequence[str] = (), guard_removes: Sequence[str] = (), guard_unless: Sequence[GuardExemption] = (), guard_write: Sequence[str] = (), happened: str = "", name: str | None = None, paths: Sequence[str] = (), project: bool = False, router: bool = False, skill: str | None = None, tier2: str | None = None, triggers: Sequence[str] = (), user: bool = False, validator: str | None = None) -> Learned:
        """Records what happened, its root cause and the rule, with a check or a guard if one is given.

        Args:
            rule: The rule, in a sentence or two. With `again`, the text or name of an existing rule.
            again: Update an existing rule: record a violation, or add a check or a guard.
            cause: The root cause of the failure.
            check: A shell command that fails when the rule is violated.
            dry_run: Report the changes without writing them.
            environment: Add the rule to the user's notes about this machine.
            guard_action: The guard's action. Defaults to `deny`.
            guard_branch: The branches to which the guard is limited.
            guard_command: Commands that the guard matches, such as `npm install`.
            guard_content: Text that the guard matches when it is written.
            guard_create: Paths that the guard matches when they are created.
            guard_cwd: The working directories to which the guard is limited.
            guard_pattern: Regular expressions for added text, or for a command's message or arguments.
            guard_read: Paths that the guard matches when they are read.
            guard_removes: Regular expressions for lines that a write removes or changes.
            guard_unless: Conditions that exempt a call from the guard.
            guard_write: Paths that the guard matches when they are changed.
            happened: A description of the failure.
            name: The name of the lesson, its check and its guard. Derived from `rule` if absent.
            paths: The paths that trigger a new tier 2 entry.
            project: Add the rule to the project's first tier 1 file, or else to its router.
            router: Add the rule to the project's router.
            skill: Add the rule to this skill.
            tier2: Add the rule to this tier 2 entry.
            triggers: The keywords that trigger a new tier 2 entry.
            user: Add the rule to the user-level rules, which apply to every project.
            validator: The validator for the output of `check`, used instead of its exit code.
        """

    def rules(self) -> RulesReview:
        """Returns each rule's size and usage, and which rules to promote, retire or escalate."""

    def replay(self, *, config: str | None = None, examples: int | None = None, files: Sequence[str] = (), session: str | None = None, transcripts: bool = False) -> Replayed:
        """Shows which verdicts on past tool calls would change, without running anything.

        Args:
            config: A config file to evaluate instead of the project's config.
            examples: How many calls to show of each kind of change; 5 when absent.
            files: Claude Code transcripts, decision logs or directories of them, to replay instead of the project's decision log.
            session: Only the sessions whose ids start with this.
            transcripts: Replay Claude Code's transcripts of this project instead of the decision log, omitting sessions that are in the log.
        """

    def report(self, *, days: int | None = None, output: str | None = None) -> ReportPage:
        """Writes a report on the decision log as one HTML page.

        Args:
            days: Include only the events of the last `days` days.
            output: The `.html` file to write; by default `report.html` in the state directory.
        """

    def status(self, *, session: str | None = None) -> ProjectStatus:
        """Returns the project's configuration and the state of a session.

        Args:
            session: The session id; by default the latest session.
        """

    def statusline(self, input: Any) -> str:
        """Formats one line for Claude Code's status bar from its status input.

        Args:
            input: Claude Code's status input. Missing or malformed fields are omitted from the line.
        """

    def log(self, *, all: bool = False, limit: int | None = None, objections: bool = False, session: str | None = None) -> Log:
        """Returns the most recent decisions.

        Args:
            all: Include every event, not only tool calls, stops and events that matched a rule.
            limit: The maximum number of decisions; 20 by default.
            objections: Only decisions other than `pass`.
            session: Only the decisions of sessions whose id starts with this prefix.
        """

    def handoff(self, *, files: Sequence[str] = (), from_: str = "", session_id: str | None = None, summary: str = "", to: str = "") -> SentHandoff:
        """Stores a handoff, which is delivered to its recipient once.

        Args:
            files: Files that the recipient should look at.
            from_: The sender's name.
            session_id: The id of the sending session, if known. Older sessions that run concurrently then do not receive the handoff.
            summary: The outcome, what blocks the work, and what was verified.
            to: A subagent's type or id, or `root` for the main agent.
        """

    def handoffs(self, *, all: bool = False, to: str | None = None) -> HandoffList:
        """Lists handoffs, without delivering them.

        Args:
            all: Include handoffs that have been received.
            to: Only the handoffs for this recipient.
        """

    def sync(self, *, check: bool = False, force: bool = False, index_only: bool = False) -> Report:
        """Updates the generated regions and the mirror, or checks that they are up to date.

        Args:
            check: Write nothing, and fail if any file is out of date.
            force: Also overwrite edited copies, and unmanaged files at a copy's path.
            index_only: Regenerate the generated regions, and copy nothing.
        """

    def backlog(self, *, all: bool = False) -> BacklogList:
        """Returns the tasks and the latest session summary.

        Args:
            all: Include completed and deferred tasks.
        """

    def backlog_add(self, item: str, *, category: str | None = None, priority: int | None = None) -> Saved:
        """Adds a task to the backlog.

        Args:
            item: The task's description.
            category: A label, such as `bug`.
            priority: The priority, from 1 (highest) to 5. The default is 3.
        """

    def backlog_update(self, id: str, *, priority: int | None = None, status: TaskStatus | None = None) -> Saved:
        """Changes a task's status or priority.

        Args:
            id: The task's id.
            priority: The new priority, from 1 (highest) to 5.
            status: The new status.
        """

    def summary(self, topic: str, *, completed: Sequence[str] = (), next_items: Sequence[str] = (), session: str | None = None) -> Saved:
        """Records a session summary, which the next session receives at startup.

        Args:
            topic: The topic of the session.
            completed: The items that the session completed.
            next_items: The items to do next.
            session: The session id; by default that of the agent whose shell runs this command.
        """

    def store_init(self, *, url: str | None = None) -> StoreStatus:
        """Creates a database, or migrates its schema.

        Args:
            url: A SQLite file or a PostgreSQL URL; by default the project's database, or else `project.db`.
        """

    def store_import(self, *, place: str | None = None, replace: bool = False) -> StoreCopy:
        """Copies a directory or a database into the project's database.

        Args:
            place: A directory, a SQLite file or a PostgreSQL URL; by default the project's own files.
            replace: Overwrite conflicting rows and files instead of failing.
        """

    def store_export(self, *, place: str | None = None, replace: bool = False) -> StoreCopy:
        """Copies the project's store into a directory or a database.

        Args:
            place: A directory, a SQLite file or a PostgreSQL URL; by default the project's own files.
            replace: Overwrite conflicting rows and files instead of failing.
        """

    def store_sync(self) -> StoreStatus:
        """Sends locally queued changes and records to the database, and fetches its rules."""

    def store_approve(self, *, all: bool = False, numbers: Sequence[int] = (), url: str | None = None) -> StoreApproval:
        """Lists the unapproved commands of a shared server; a user at a terminal can approve them.

        Args:
            all: Approve every entry of the last displayed list.
            numbers: Entry numbers from the last displayed list.
            url: The server URL; by default the project's database.
        """

    def store_verify(self, id: int, file: str) -> str:
        """Compares manually stored content with its source file, and logs it as verified.

        Args:
            id: The row's id in `rule_log`.
            file: The file that contains the expected content.
        """

    def lifecycle(self, *, moment: Moment = "start", user_only: bool = False) -> Report:
        """Runs the commands of a session's start or end.

        Args:
            moment: The session phase whose commands to run.
            user_only: Run only the commands of the user config, and write nothing in the project.
        """
