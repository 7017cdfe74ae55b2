// Generated from harness-core/src/runtime/api/mod.rs by `python scripts/generate_bindings.py`. Do not edit.

/** Runs a shell command. */
export interface ShellAction {
  action: "shell";
  /** The command line. */
  command: string;
  /** The command's working directory, if it differs from the agent's. */
  cwd?: string | null;
}

/** Reads a file with the agent's read tool. */
export interface ReadAction {
  action: "read";
  /** The file. */
  path: string;
}

/** Searches the contents of a file or directory. */
export interface SearchAction {
  action: "search";
  /** The file or directory. */
  path: string;
  /** Restricts the search to files that match this glob. */
  glob?: string | null;
}

/** Creates or edits a file. */
export interface WriteAction {
  action: "write";
  /** The file. */
  path: string;
  /** The new text. */
  text: string;
  /** The replaced text; absent when the whole file is written. */
  replaces?: string | null;
}

/** Deletes a file. */
export interface DeleteAction {
  action: "delete";
  /** The file. */
  path: string;
}

/** One action of a tool call. Paths are as the agent sent them: absolute, or relative to its working directory. */
export type Action = ShellAction | ReadAction | SearchAction | WriteAction | DeleteAction;

/** A running subagent. */
export interface ActiveAgent {
  /** The subagent's profile. */
  type: string;
  /** When the subagent started. */
  started_at: string;
  /** Whether another subagent of the same type ran concurrently. */
  has_twin?: boolean;
}

/** The event counts of a period or a session. */
export interface Activity {
  /** Sessions that started. */
  sessions: number;
  /** Events of any kind. */
  events: number;
  /** Tool calls. */
  calls: number;
  /** Tool calls that were denied. */
  denied: number;
  /** Tool calls that required the user's approval. */
  asked: number;
  /** Tool calls that were blocked until a rule file was read. */
  held: number;
  /** Stops that passed. */
  stops_passed: number;
  /** Stops that were blocked. */
  stops_blocked: number;
  /** Stops that were allowed although a check still failed. */
  stops_released: number;
  /** Characters of rule files sent to the model. */
  rule_characters: number;
  /** Characters of other harness messages sent to the model. */
  message_characters: number;
}

/** One day, or one or more weeks starting on a Monday. */
export interface ActivityPeriod {
  /** The first day of the period. */
  start: string;
  /** The event counts of the period. */
  activity: Activity;
}

/** The result of `allow`. */
export interface AllowOutcome {
  /** The call that may now run once. */
  allowed: Approval | null;
  /** The calls that still await approval, oldest first. */
  waiting: Approval[];
}

/** A tool call that needs the user's approval. Secrets are redacted. */
export interface Approval {
  /** The version of this format. */
  version: number;
  /** The id to pass to `harness allow`. */
  id: string;
  /** A digest of the exact call and its working directory. */
  key: string;
  /** A human-readable description of the call. */
  call: string;
  /** The reason that the call needs approval. */
  reason: string;
  /** Whether the user has allowed the call. */
  allowed: boolean;
  /** The time at which this record expires. */
  expires: string;
}

/** A file, branch, stash or repository that has no other copy. */
export interface AtRisk {
  /** A path, `branch NAME` or `stash "MESSAGE"`. */
  name: string;
  /** The size of the change, such as `+3 -1 lines` or `2 commits`. */
  size: string;
  /** Whether it contains work that this session did not do. */
  is_foreign: boolean;
  /** Why no checkpoint can have it, if so. */
  unsaved_reason: string | null;
}

/** The current backlog. */
export interface BacklogList {
  /** The tasks, the most urgent first. */
  tasks: Task[];
  /** The latest summary. */
  last_session: Summary | null;
  /** The database error, if this list comes from the last fetched snapshot instead. */
  outage: Problem | null;
}

/** The outcome of a tool call, from least to most strict. */
export type CallOutcome = "pass" | "warn" | "ask" | "hold" | "deny";

/** The result of one check. */
export interface CheckResult {
  /** The check's name or rule id. */
  name: string;
  /** How it ended. */
  status: Status;
  /** What is wrong. */
  findings: Finding[];
  /** A failure is shown but does not fail the report. */
  advisory?: boolean;
  /** The condition that the check verifies. */
  description?: string;
  /** A short description of what the check observed. */
  detail?: string;
  /** The group it is counted in, such as `skills`. */
  section?: string;
  /** The files whose findings refer to their staged content, which differs from the content on disk. */
  staged_files?: string[];
}

/** A checkpoint, without its content. */
export interface Checkpoint {
  /** The id that `to` takes. */
  id: string;
  /** When it was taken. */
  time: string;
  /** Why it was taken. */
  kind: CheckpointKind;
  /** The session that took it. */
  session: string;
  /** The tool call, with secrets redacted. It is empty at the start of a turn. */
  call: string;
  /** The files that it has, relative to the project root if they are in the project. */
  files: string[];
  /** The branches and stashes that it has. */
  refs: string[];
}

/** Why a checkpoint was taken. */
export type CheckpointKind = "turn" | "write" | "destructive" | "denied" | "undo";

/** The checkpoints of a project. */
export interface CheckpointList {
  /** The checkpoints, newest first. */
  checkpoints: Checkpoint[];
  /** The directory that stores them, if there are any. */
  directory: string | null;
}

/** A subagent that has finished. */
export interface CompletedAgent {
  /** The subagent's id. */
  id: string;
  /** The subagent's profile. */
  type: string;
  /** When the subagent finished. */
  completed_at: string;
}

/** The result of `constrain`. */
export interface Constrained {
  /** The constraint's name. */
  name: string;
  /** The file that contains the constraint. */
  file: string;
  /** The constraint's line number in `file`. */
  line: number;
  /** How the constraint is now enforced. */
  enforcement: Enforcement;
  /** Whether the constraint is new. */
  added: boolean;
  /** Whether the file was written. */
  written: boolean;
  /** The result of the tool's trial run, if there was one. */
  trial: CheckResult | null;
}

/** The state of a `HARNESS.md`. */
export interface ConstraintsOverview {
  /** The file, relative to the project root. */
  file: string;
  /** The date of the last audit, from the Status section. */
  last_audit: string | null;
  /** The number of days since the last audit. */
  days_since_audit: number | null;
  /** The declared constraints. */
  constraints: SlotOverview[];
  /** The declared garbage-collection rules. */
  garbage_collection: SlotOverview[];
  /** The entries that look like constraints but are not run. */
  skipped_entries: Finding[];
}

/** What the agent may do, ordered from least to most strict. */
export type Decision = "pass" | "ask" | "deny" | "block_stop";

/** The location of a new entry. */
export interface DriftAdded {
  /** The path of the log. */
  file: string;
  /** The entry's line. */
  line: number;
  /** Its number. */
  number: number;
  /** The date of its section, as YYYY-MM-DD. */
  date: string;
  /** One message for each field in which a credential was redacted. */
  warnings: string[];
}

/** A fact, with the claims that keep the documents in agreement with it. */
export interface DriftProposal {
  /** The name of the fact, by which the proposal is accepted. */
  name: string;
  /** The count or the version that the documents and the repository agree on. */
  value: string;
  /** The file or pattern from which the fact is derived. */
  source: string;
  /** Where the documents state the value. */
  statements: DriftStatement[];
  /** The fact and its claims, as YAML for the `drift` section. */
  config: string;
  /** Whether the proposal was added to the config. */
  accepted: boolean;
}

/** The facts that the documents state and the config lacks. */
export interface DriftProposals {
  /** The config to which accepted proposals are added. */
  file: string;
  /** One proposal for each fact. */
  proposals: DriftProposal[];
}

/** The facts as they are now, and how the stored snapshot differs. */
export interface DriftSnapshot {
  /** The path of the snapshot file. */
  file: string;
  /** Each fact's items, with each item's own set. */
  facts: Record<string, Record<string, string[]>>;
  /** The facts serialized as JSON. */
  text: string;
  /** Whether the file was written. */
  written: boolean;
  /** The differences from the previously stored snapshot. */
  changes: string[];
  /** The additional fields of each item, for the facts that have `fields`. */
  fields?: Record<string, Record<string, Record<string, string>>>;
  /** The key of the items' sets, for the facts that have a `set_name`. */
  set_names?: Record<string, string>;
}

/** A count or a version in a document. */
export interface DriftStatement {
  /** The document, relative to the project root. */
  file: string;
  /** The line, counted from 1. */
  line: number;
  /** The text around the value. */
  excerpt: string;
}

/** Statistics of the drift log. */
export interface DriftStats {
  /** The number of dated sections. */
  sections: number;
  /** The number of table and prose entries. */
  entries: number;
  /** The number of entries that led to a gate. */
  gated: number;
  /** `gated` as a share of `entries`, from 0 to 1. */
  gated_share: number;
  /** The mean number of entries in `weeks`. */
  entries_per_week: number;
  /** Every week from the first section to today, including weeks with no entries. */
  weeks: DriftWeek[];
}

/** One week, from Monday to Sunday. */
export interface DriftWeek {
  /** Its Monday, as YYYY-MM-DD. */
  start: string;
  /** The number of entries. */
  entries: number;
  /** The number of entries that led to a gate. */
  gated: number;
}

/** One effect of a tool call. */
export interface Effect {
  /** `runs`, `reads`, `loads` (uses without printing), `writes`, `deletes` or `moves`. */
  verb: string;
  /** The command, or the path relative to the project root. `${…}` is a part that is not known. */
  object: string;
  /** Whether everything under the path is affected too. */
  recursive: boolean;
}

/** How a slot is verified. */
export type Enforcement = "unverified" | "agent" | "deterministic" | "deterministic + agent";

/** A user-facing error: a one-line lowercase message, with an optional location and help text. */
export interface Problem {
  /** The class of failure. */
  kind: ErrorKind;
  /** What went wrong. */
  message: string;
  /** The file that contains the error. */
  file: string | null;
  /** The 1-based line number in `file`. */
  line: number | null;
  /** How to fix the error. */
  help: string | null;
}

/** The class of an `Error`, for callers that branch on it. */
export type ErrorKind = "config" | "input" | "not_found" | "limit" | "io" | "command" | "store" | "internal";

/** A context starts or restarts. */
export interface SessionStartEvent {
  event: "session_start";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: Subagent | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
  /** Why the context started. */
  source: StartSource;
}

/** The agent receives a prompt. */
export interface PromptEvent {
  event: "prompt";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: Subagent | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
  /** The message. */
  text: string;
  /** The client generated the message, not a person, so it does not start a new turn. */
  synthetic: boolean;
}

/** A tool is about to run. */
export interface PreToolEvent {
  event: "pre_tool";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: Subagent | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
  /** The call. */
  call: ToolCall;
}

/** A tool has run. */
export interface PostToolEvent {
  event: "post_tool";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: Subagent | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
  /** The call. */
  call: ToolCall;
  /** The result that the model received. */
  result: ToolResult;
}

/** All tool calls of one model response have finished, so the model has seen their results. */
export interface BatchEndEvent {
  event: "batch_end";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: Subagent | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
}

/** A subagent begins. */
export interface SubagentStartEvent {
  event: "subagent_start";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: Subagent | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
}

/** A subagent is about to finish. */
export interface SubagentStopEvent {
  event: "subagent_stop";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: Subagent | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
  /** Its final message. */
  last_message: string;
}

/** The context is about to be summarised. */
export interface PreCompactEvent {
  event: "pre_compact";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: Subagent | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
}

/** The agent is about to end its turn. */
export interface StopEvent {
  event: "stop";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: Subagent | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
  /** Its final message. */
  last_message: string;
  /** It is only waiting for its subagents. */
  waiting: boolean;
}

/** The session has ended. */
export interface SessionEndEvent {
  event: "session_end";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: Subagent | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
}

/** A session event that the harness can handle. */
export type Event = SessionStartEvent | PromptEvent | PreToolEvent | PostToolEvent | BatchEndEvent | SubagentStartEvent | SubagentStopEvent | PreCompactEvent | StopEvent | SessionEndEvent;

/** The effects of a tool call, and the guards' decision. */
export interface Explanation {
  /** The decision. */
  decision: Decision;
  /** What the call runs, reads, writes and deletes. */
  effects: Effect[];
  /** The rules that matched. */
  rules: Objection[];
  /** What the call would destroy that has no other copy. */
  at_risk: AtRisk[];
  /** The keys of the config that have no effect, such as a misspelt condition. */
  warnings?: string[];
}

/** The action applied to a file. */
export type FileAction = "create" | "update" | "delete" | "keep";

/** The change to one file. */
export interface FileChange {
  /** The file, relative to the project root. */
  path: string;
  /** The action applied to the file. */
  action: FileAction;
  /** The part of the file that changed, or the reason why the file was kept. */
  detail: string;
}

/** A handoff and the path of its file. */
export interface FiledHandoff {
  /** The path of the handoff file, relative to the project root. */
  path: string;
  /** The version of this format. */
  schema_version: number;
  /** When the handoff was written. */
  created_at: string;
  /** The sender. */
  from: string;
  /** The recipient. */
  to: string;
  /** The first 2,000 characters of the message. */
  summary: string;
  /** Files that the recipient should look at. */
  files: string[];
  /** The session that received it. */
  delivered_in?: string | null;
  /** The agent that received it: a subagent's id, or `root`. */
  delivered_to?: string | null;
  /** Whether this is the last message of a subagent that wrote no handoff. */
  fallback?: boolean;
  /** The rest of a longer message. */
  rest?: string;
  /** The id of the session that wrote the handoff. */
  session_id?: string | null;
  /** One message for each field in which a credential was redacted. */
  warnings?: string[];
}

/** One problem that a check found. */
export interface Finding {
  /** The file, relative to the project root. */
  file: string | null;
  /** The line, counted from 1. */
  line: number | null;
  /** The problem, and how to fix it. */
  message: string;
}

/** What a rule does when it fires. */
export type GuardAction = "allow" | "warn" | "ask" | "deny";

/** Handoffs that have not expired. */
export interface HandoffList {
  /** The handoffs, oldest first. */
  handoffs: FiledHandoff[];
  /** One error for each handoff file that could not be read. */
  unreadable: Problem[];
}

/** The time spent inside the hook, in microseconds, rounded up to two significant digits. */
export interface HookLatency {
  /** The kind of event. */
  event: string;
  /** The number of events. */
  count: number;
  /** The median. */
  median: number;
  /** The 95th percentile. */
  p95: number;
  /** The 99th percentile. */
  p99: number;
  /** The maximum. */
  max: number;
}

/** The most recent result of a slot. */
export interface LastResult {
  /** The outcome. */
  status: Status;
  /** The number of findings. */
  findings: number;
  /** The date of the run. */
  date: string;
  /** Whether the run covered all files instead of only changed ones. */
  all_files: boolean;
}

/** One bucket of the latency histogram. */
export interface LatencyBand {
  /** The bucket's inclusive upper bound, in microseconds. Its lower bound is the previous bucket's `up_to`. */
  up_to: number;
  /** The number of hook calls in the bucket. */
  count: number;
}

/** The result of `learn`. */
export interface Learned {
  /** The lesson's name. */
  name: string;
  /** The file that contains the rule. */
  file: string;
  /** The rule's line number in `file`. */
  line: number;
  /** Whether the rule is new. */
  added: boolean;
  /** The number of violations since the rule was added. */
  violations: number;
  /** Every file that changes. */
  changed: string[];
  /** Whether the files were written; false in a dry run. */
  written: boolean;
  /** Next steps for the user. */
  notes: string[];
  /** One message for each field in which a credential was redacted. */
  warnings: string[];
}

/** Recent decisions, oldest first. */
export interface Log {
  /** The decisions. */
  records: LogRecord[];
}

/** A guard rule that a tool call violates. */
export interface Objection {
  /** The rule id, such as `git.force-push`. */
  rule: string;
  /** The rule's action. */
  action: GuardAction;
  /** The risk, and a safe alternative. */
  reason: string;
  /** The `allow` rule that overrides this violation. */
  lifted_by?: string | null;
}

/** A built-in set of guards. */
export type Pack = "git" | "filesystem" | "secrets" | "database" | "harness" | "infrastructure";

/** A range of lines in a file. */
export interface Page {
  /** The first line, counted from 1. */
  start: number;
  /** The number of lines. */
  lines: number;
}

/** The status of a session. */
export type Phase = "active" | "compacting" | "waiting" | "ended";

/** The configuration and state of a project. */
export interface ProjectStatus {
  /** The project root. */
  root: string;
  /** Whether there is a config. */
  configured: boolean;
  /** `HARNESS_DISABLE` is set, so the hooks do nothing. */
  disabled: boolean;
  /** The config's errors and warnings. */
  problems: Problem[];
  /** The names of the tier 1 entries. */
  tier1: string[];
  /** The names of the tier 2 entries. */
  tier2: string[];
  /** The enabled guard packs. */
  packs: Pack[];
  /** The names of the project's own guard rules. */
  guard_rules: string[];
  /** The names of the proofs that a stop needs. */
  proofs: string[];
  /** The state of the selected session. */
  session: SessionStatus | null;
  /** The constraints of `HARNESS.md`, where there is one. */
  constraints: ConstraintsOverview | null;
  /** The handoffs that have not been received. */
  handoffs: FiledHandoff[];
}

/** One event and its verdict. Secrets are redacted, and no prompt or file content is stored. */
export interface LogRecord {
  /** The version of this format. */
  version: number;
  /** When the event was received. */
  time: string;
  /** The agent's name. */
  agent: string;
  /** The session's id. */
  session: string;
  /** The kind of event, such as `pre_tool`. */
  event: string;
  /** The decision. */
  decision: Decision;
  /** The number of other characters sent to the model. */
  sent: number;
  /** The hook's duration, in microseconds. */
  micros: number;
  /** What the call was about to do. */
  actions?: Action[];
  /** The working directory, relative to the root. */
  cwd?: string;
  /** The files that an edit tool has written, relative to the root. */
  edited?: string[];
  /** The number of characters of each rule file sent to the model, by a key such as `tier2.schema`. */
  loaded?: Record<string, number>;
  /** The subset of `rules` that reported a violation. */
  objected?: string[];
  /** The tier 2 entries that were available at the start of the session. */
  offered?: string[];
  /** The reason, truncated. */
  reason?: string;
  /** The project's root on the machine that made the call. */
  root?: string;
  /** The rules that fired. */
  rules?: string[];
  /** The subagent that sent the event, if any. */
  subagent?: Subagent | null;
  /** The tool's name. */
  tool?: string;
}

/** The statistics of the decision log. Dates are in UTC. */
export interface RecordFigures {
  /** The sums of `periods`. */
  totals: Activity;
  /** The length of each period in days: 1, or a multiple of 7. */
  period_days: number;
  /** Every period from the first event to the last, including empty ones. */
  periods: ActivityPeriod[];
  /** The latest sessions, newest first. */
  latest_sessions: SessionActivity[];
  /** The rules that stopped calls, most frequent first. */
  denials: RuleDenials[];
  /** The rules that blocked stops, most frequent first. */
  stops: RuleStops[];
  /** The rule files sent to the model, by total characters in descending order. */
  context: RuleContext[];
  /** The hook latency for each kind of event. */
  latency: HookLatency[];
  /** The histogram of hook latency over all events. */
  latency_histogram: LatencyBand[];
}

/** The result of a replay. */
export interface Replayed {
  /** The number of sessions that called a tool. */
  sessions: number;
  /** The number of tool calls. */
  calls: number;
  /** The number of calls whose verdict would change. */
  changed: number;
  /** The number of calls that the log has too little data to evaluate. */
  unjudged: number;
  /** The changes, the most frequent first. */
  changes: VerdictChange[];
  /** Warnings about skipped input and about config keys that have no effect. */
  warnings: string[];
}

/** One recorded call. */
export interface ReplayedCall {
  /** When the call was made. */
  time: string;
  /** The session's id. */
  session: string;
  /** The tool, and its command or path, with secrets redacted. */
  call: string;
}

/** The results of a run of checks. */
export interface Report {
  /** True unless a non-advisory check failed or could not run. */
  ok: boolean;
  /** One result for each check. */
  results: CheckResult[];
}

/** A report that was written. */
export interface ReportPage {
  /** The page's absolute path. */
  file: string;
  /** The statistics shown on the page. */
  figures: RecordFigures;
}

/** What happened to one file, branch or stash. */
export type RestoreOutcome = "restored" | "removed" | "conflict" | "failed";

/** One file, branch or stash that differed from its saved version. */
export interface RestoredItem {
  /** A path, `branch NAME` or `stash "MESSAGE"`. */
  name: string;
  /** What happened to it or, in a dry run, what would. */
  outcome: RestoreOutcome;
  /** Why it failed, or what else there is to know. */
  detail: string | null;
  /** In a dry run, the unified diff from the disk to the saved version, with secrets redacted. */
  diff: string | null;
}

/** The recommended action for a rule. */
export type RuleAction = "promote" | "retire" | "escalate";

/** One change that the decision log suggests. */
export interface RuleAdvice {
  /** The recommended action. */
  action: RuleAction;
  /** The rule's name. */
  rule: string;
  /** The reason for the change, and how to make it. */
  reason: string;
}

/** The model context that one rule file used. */
export interface RuleContext {
  /** The rule file's key, such as `tier2.schema`. */
  rule: string;
  /** The number of times that the file, or part of it, was sent to a model. */
  loads: number;
  /** The total characters over all loads. */
  characters: number;
}

/** The calls that one rule stopped. */
export interface RuleDenials {
  /** The rule. */
  rule: string;
  /** Calls that were denied. */
  denied: number;
  /** Calls that required the user's approval. */
  asked: number;
  /** Calls that were blocked until a rule file was read. */
  held: number;
  /** A summary of the latest such call. */
  latest: string;
}

/** The kind of a rule. */
export type RuleKind = "router" | "tier1" | "tier2" | "lesson" | "guard" | "constraint";

/** The stops that one rule blocked. */
export interface RuleStops {
  /** The rule. */
  rule: string;
  /** Stops that were blocked. */
  blocked: number;
  /** Stops that were allowed although the rule still failed. */
  released: number;
}

/** One rule's size and usage. */
export interface RuleUse {
  /** The kind of rule. */
  kind: RuleKind;
  /** The rule's name. */
  name: string;
  /** The file that contains the rule. */
  file: string | null;
  /** The number of lines, if the rule is a readable file. */
  lines: number | null;
  /** The number of characters. */
  characters: number | null;
  /** The number of sessions in which the rule was needed or fired; absent if harness cannot observe that. */
  sessions: number | null;
  /** When the rule was last needed or fired. */
  last_used: string | null;
  /** The number of violations, including attempted ones. */
  violations: number;
}

/** The rules, their usage, and recommended changes. */
export interface RulesReview {
  /** The number of logged sessions that called a tool. */
  sessions: number;
  /** The number of lines in tier 1. */
  tier1_lines: number;
  /** The recommended maximum for `tier1_lines`. */
  tier1_cap: number;
  /** The size and usage of each rule. */
  rules: RuleUse[];
  /** The recommended changes. */
  advice: RuleAdvice[];
}

/** The result of saving a task or a summary. */
export interface Saved {
  /** The file or database. */
  location: string;
  /** The id of the task or summary in `location`, if it has one. */
  id: string | null;
  /** The database error, if the change was queued locally to be sent at a later stop. */
  outage: Problem | null;
  /** One message for each field in which a credential was redacted. */
  warnings: string[];
}

/** When a slot is verified. */
export type Scope = "commit" | "pr" | "weekly" | "manual" | "gc";

/** A handoff that has been stored. */
export type SentHandoff = FiledHandoff;

/** One session. */
export interface SessionActivity {
  /** The session's id. */
  session: string;
  /** The agent's name. */
  agent: string;
  /** The time of the session's first event. */
  began: string;
  /** The event counts of the session. */
  activity: Activity;
}

/** The lifecycle record of one session. */
export interface SessionRecord {
  /** The version of this format. */
  schema_version: number;
  /** The agent's id for the session. */
  session_id: string;
  /** The session's status. */
  status: Phase;
  /** The reason for the last session start. */
  source: StartSource;
  /** When the session was first recorded. */
  started_at: string;
  /** When this record last changed. */
  updated_at: string;
  /** The number of completed turns. */
  turn_count: number;
  /** When the last turn completed. */
  last_turn_completed_at: string | null;
  /** When the context was last compacted. */
  last_compaction_at: string | null;
  /** When the session ended. */
  ended_at: string | null;
  /** The running subagents, by id. */
  active_agents: Record<string, ActiveAgent>;
  /** The last 20 subagents that finished. */
  completed_agents: CompletedAgent[];
  /** The work in progress at the last stop, compaction or session end. */
  snapshot: WorkSnapshot;
}

/** The state of a session. */
export interface SessionStatus {
  /** The session id. */
  id: string;
  /** Whether the main agent has received every tier 1 entry. */
  stage: Stage;
  /** The entries that the agent has received. */
  read: string[];
  /** The tier 1 files that the agent has not received. */
  unread: string[];
  /** The startup checks that failed. */
  failed_checks: string[];
  /** The suggestions from the cross-check. */
  suggestions: string[];
  /** The number of prompts in the session. */
  prompts: number;
  /** The number of edits in the session. */
  edits: number;
  /** The session's phase, turns and subagents. */
  lifecycle: SessionRecord | null;
}

/** The changes that `init` or `uninstall` made, or would make in a dry run. */
export interface SetupOutcome {
  /** Whether this was a dry run, which writes no files. */
  dry_run: boolean;
  /** Each file that was changed or deliberately kept. */
  changes: FileChange[];
  /** Notices and next steps for the user. */
  notes: string[];
  /** The report of `doctor`, which `init` runs last. */
  doctor: Report | null;
}

/** The state of one constraint or garbage-collection rule. */
export interface SlotOverview {
  /** The name of the slot. */
  name: string;
  /** The file that declares the slot. */
  file: string;
  /** The line number of the slot in the file. */
  line: number;
  /** How the slot is verified. */
  enforcement: Enforcement;
  /** The scopes in which the slot is verified. */
  scopes: Scope[];
  /** The feedback loops of `scopes`: `inner`, `middle`, `outer` or `manual`. */
  loops: string[];
  /** Whether the rule may modify files. */
  auto_fix: boolean;
  /** Why the slot cannot run on this machine, and how to fix that. */
  obstacle: string | null;
  /** Whether a violation blocks a commit, a push or a pull request in this clone. For a garbage-collection rule, whether it can run. */
  enforced: boolean;
  /** Why a constraint that can run blocks nothing, and how to fix that. */
  not_enforced_reason: string | null;
  /** The most recent result. */
  last_result: LastResult | null;
}

/** Whether the main agent has received all tier 1 files. */
export type Stage = "tier1_pending" | "complete";

/** Why a context begins. */
export type StartSource = "startup" | "resume" | "clear" | "compact";

/** How a check ended. */
export type Status = "pass" | "warn" | "fail" | "error" | "unchecked";

/** The result of `store approve`. */
export interface StoreApproval {
  /** The entries that this call approved. */
  approved: string[];
  /** The entries that still await approval, numbered from 1. */
  waiting: string[];
}

/** The result of an import or an export. */
export interface StoreCopy {
  /** The path or URL that was read. */
  source: string;
  /** The path or URL that was written. */
  target: string;
  /** The row count of each non-empty table, and the number of `records`. */
  counts: Record<string, number>;
  /** Commands from a shared server that the user has not approved, and that would run from `target` without approval. */
  unapproved: string[];
}

/** A summary of the data that a database provides to a session. */
export interface StoreStatus {
  /** The database's path or URL, without a password. */
  location: string;
  /** Whether this project is configured to use the database. */
  in_use: boolean;
  /** The row count of each table that a session receives. */
  counts: Record<string, number>;
  /** The commands and settings that await approval. */
  withheld: string[];
}

/** A subagent, which has its own context. */
export interface Subagent {
  /** Unique within the session. */
  id: string;
  /** Its profile, such as `security-reviewer`. */
  type: string;
}

/** The summary of a session. */
export interface Summary {
  /** The session's topic. */
  topic: string | null;
  /** The items that the session completed. */
  completed: string[];
  /** The items to do next. */
  next_items: string[];
  /** The date of the session. */
  date: string | null;
}

/** One task. Existing files use several JSON types for every field except `item`. */
export interface Task {
  /** The task's description. */
  item: string;
  /** The task's number or name. */
  id?: any;
  /** The priority, from 1 (highest) to 5. */
  priority?: any;
  /** `active`, which is the default, `completed` or `deferred`. */
  status?: string | null;
}

/** One use of a tool. */
export interface ToolCall {
  /** The agent's name for the tool. */
  name: string;
  /** The actions derived from the arguments. */
  actions: Action[];
  /** The tool's arguments, in the agent's format. */
  input?: any;
}

/** The result that the model received from a tool. */
export interface ToolResult {
  /** The tool reported an error. */
  failed: boolean;
  /** The output of a read or a shell command, if the agent passes it to hooks. */
  output: string;
  /** A shell command has not exited yet, or the tool does not report its exit code as an error. */
  exit_status_unknown?: boolean;
  /** The range of lines that a read returned, if the agent reports it. */
  page?: Page | null;
  /** The whole result, in the agent's format. If present, it is searched for secrets instead of `output`. */
  response?: any;
}

/** What `undo` did. */
export interface UndoResult {
  /** Whether nothing conflicted or failed. */
  ok: boolean;
  /** Whether this only shows what would be done. */
  dry_run: boolean;
  /** The checkpoint that was restored. There is none when paths were restored from their latest versions. */
  checkpoint: Checkpoint | null;
  /** What differed from the saved versions. It is empty if there was nothing to restore. */
  items: RestoredItem[];
  /** The id of the checkpoint that reverts this restore. */
  revert_id: string | null;
}

/** The result of validating a command's output. */
export interface Validation {
  /** Whether the output satisfies the validator. */
  passed: boolean;
  /** The output, or the part of it that matched. */
  detail: string;
}

/** A decision with its reasons. */
export interface Verdict {
  /** The strictest decision of any rule. */
  decision: Decision;
  /** Why the decision is not a pass. */
  reason: string;
  /** Additional context for the model. */
  context: string;
  /** Text for the user. */
  notice: string;
  /** The rules that fired, such as `git.force-push` or `tier2.schema`. */
  rules: string[];
  /** The tool's result with its secrets redacted, which the model must receive instead. It has the shape of the event's `result.response`, or else is a string that replaces `result.output`. */
  output?: any;
}

/** The calls with the same verdict change and the same rules. */
export interface VerdictChange {
  /** The recorded outcome. */
  before: CallOutcome;
  /** The outcome under the replayed config. */
  after: CallOutcome;
  /** The rules that caused the stricter of the two outcomes. */
  rules: string[];
  /** The number of calls. */
  calls: number;
  /** The number of sessions with such a call. */
  sessions: number;
  /** The first few distinct calls. */
  examples: ReplayedCall[];
}

/** An agent's work in progress. */
export interface WorkSnapshot {
  /** The files last edited, newest first. */
  edited: string[];
  /** The checks that fail. */
  failing: string[];
  /** The subagents that have not finished. */
  agents: string[];
  /** Handoffs that are pending for another agent, or that this agent is working on. */
  handoffs: string[];
}

/** Runs a shell command. */
export interface ShellActionInput {
  action: "shell";
  /** The command line. */
  command: string;
  /** The command's working directory, if it differs from the agent's. */
  cwd?: string | null;
}

/** Reads a file with the agent's read tool. */
export interface ReadActionInput {
  action: "read";
  /** The file. */
  path: string;
}

/** Searches the contents of a file or directory. */
export interface SearchActionInput {
  action: "search";
  /** The file or directory. */
  path: string;
  /** Restricts the search to files that match this glob. */
  glob?: string | null;
}

/** Creates or edits a file. */
export interface WriteActionInput {
  action: "write";
  /** The file. */
  path: string;
  /** The replaced text; absent when the whole file is written. */
  replaces?: string | null;
  /** The new text. */
  text?: string;
}

/** Deletes a file. */
export interface DeleteActionInput {
  action: "delete";
  /** The file. */
  path: string;
}

/** One action of a tool call. Paths are as the agent sent them: absolute, or relative to its working directory. */
export type ActionInput = ShellActionInput | ReadActionInput | SearchActionInput | WriteActionInput | DeleteActionInput;

/** The result of one check. */
export interface CheckResultInput {
  /** The check's name or rule id. */
  name: string;
  /** How it ended. */
  status: Status;
  /** What is wrong. */
  findings: FindingInput[];
  /** A failure is shown but does not fail the report. */
  advisory?: boolean;
  /** The condition that the check verifies. */
  description?: string;
  /** A short description of what the check observed. */
  detail?: string;
  /** The group it is counted in, such as `skills`. */
  section?: string;
  /** The files whose findings refer to their staged content, which differs from the content on disk. */
  staged_files?: string[];
}

/** A context starts or restarts. */
export interface SessionStartEventInput {
  event: "session_start";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: SubagentInput | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
  /** Why the context started. */
  source?: StartSource;
}

/** The agent receives a prompt. */
export interface PromptEventInput {
  event: "prompt";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: SubagentInput | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
  /** The client generated the message, not a person, so it does not start a new turn. */
  synthetic?: boolean;
  /** The message. */
  text?: string;
}

/** A tool is about to run. */
export interface PreToolEventInput {
  event: "pre_tool";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: SubagentInput | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
  /** The call. */
  call: ToolCallInput;
}

/** A tool has run. */
export interface PostToolEventInput {
  event: "post_tool";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: SubagentInput | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
  /** The call. */
  call: ToolCallInput;
  /** The result that the model received. */
  result?: ToolResultInput;
}

/** All tool calls of one model response have finished, so the model has seen their results. */
export interface BatchEndEventInput {
  event: "batch_end";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: SubagentInput | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
}

/** A subagent begins. */
export interface SubagentStartEventInput {
  event: "subagent_start";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: SubagentInput | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
}

/** A subagent is about to finish. */
export interface SubagentStopEventInput {
  event: "subagent_stop";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: SubagentInput | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
  /** Its final message. */
  last_message?: string;
}

/** The context is about to be summarised. */
export interface PreCompactEventInput {
  event: "pre_compact";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: SubagentInput | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
}

/** The agent is about to end its turn. */
export interface StopEventInput {
  event: "stop";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: SubagentInput | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
  /** Its final message. */
  last_message?: string;
  /** It is only waiting for its subagents. */
  waiting?: boolean;
}

/** The session has ended. */
export interface SessionEndEventInput {
  event: "session_end";
  /** Identifies the conversation. Subagents share their parent's. */
  session_id: string;
  /** The agent's working directory; the project root when absent. */
  cwd?: string | null;
  /** The subagent that the event comes from, or is about. */
  subagent?: SubagentInput | null;
  /** The path of the agent's transcript file. */
  transcript_path?: string | null;
}

/** A session event that the harness can handle. */
export type EventInput = SessionStartEventInput | PromptEventInput | PreToolEventInput | PostToolEventInput | BatchEndEventInput | SubagentStartEventInput | SubagentStopEventInput | PreCompactEventInput | StopEventInput | SessionEndEventInput;

/** One problem that a check found. */
export interface FindingInput {
  /** The problem, and how to fix it. */
  message: string;
  /** The file, relative to the project root. */
  file?: string | null;
  /** The line, counted from 1. */
  line?: number | null;
}

/** The output format of a report. */
export type Format = "text" | "json" | "sarif" | "github" | "junit";

/** Conditions that exempt a call from a rule when all of them match. */
export interface GuardExemption {
  /** The subagent types that the rule applies to; `main` is the main agent. All agents by default. */
  agents?: string | string[];
  /** The current branch; for `git push`, the destination. A name may contain `*`. */
  branch?: string | string[];
  /** A program with its required arguments and flags, such as `npm install`. Words may contain `*`. */
  command?: string | string[];
  /** Text that a write adds, matched literally. */
  content?: string | string[];
  /** Paths that are written and do not exist yet. */
  create?: string | string[];
  /** The command's working directory; `.` is the project root. */
  cwd?: string | string[];
  /** A regular expression for text that a write adds, or for a command's message or arguments. */
  pattern?: string | string[];
  /** Paths that are read. */
  read?: string | string[];
  /** A regular expression for a line that a write removes or changes. */
  removes?: string | string[];
  /** The agent's name for the tool, such as `mcp__prod__*`. */
  tool?: string | string[];
  /** Paths that are written, deleted or moved away. */
  write?: string | string[];
}

/** Which commands to run. */
export type Moment = "start" | "background" | "end";

/** A range of lines in a file. */
export interface PageInput {
  /** The first line, counted from 1. */
  start: number;
  /** The number of lines. */
  lines: number;
}

/** The results of a run of checks. */
export interface ReportInput {
  /** True unless a non-advisory check failed or could not run. */
  ok: boolean;
  /** One result for each check. */
  results: CheckResultInput[];
}

/** A type that has a JSON Schema. */
export type SchemaSubject = "config" | "event" | "verdict";

/** A subagent, which has its own context. */
export interface SubagentInput {
  /** Unique within the session. */
  id: string;
  /** Its profile, such as `security-reviewer`. */
  type?: string;
}

/** The status of a task. */
export type TaskStatus = "active" | "completed" | "deferred";

/** One use of a tool. */
export interface ToolCallInput {
  /** The agent's name for the tool. */
  name: string;
  /** The actions derived from the arguments. */
  actions?: ActionInput[];
  /** The tool's arguments, in the agent's format. */
  input?: any;
}

/** The result that the model received from a tool. */
export interface ToolResultInput {
  /** A shell command has not exited yet, or the tool does not report its exit code as an error. */
  exit_status_unknown?: boolean;
  /** The tool reported an error. */
  failed?: boolean;
  /** The output of a read or a shell command, if the agent passes it to hooks. */
  output?: string;
  /** The range of lines that a read returned, if the agent reports it. */
  page?: PageInput | null;
  /** The whole result, in the agent's format. If present, it is searched for secrets instead of `output`. */
  response?: any;
}

/** A decision with its reasons. */
export interface VerdictInput {
  /** Additional context for the model. */
  context?: string;
  /** The strictest decision of any rule. */
  decision?: Decision;
  /** Text for the user. */
  notice?: string;
  /** The tool's result with its secrets redacted, which the model must receive instead. It has the shape of the event's `result.response`, or else is a string that replaces `result.output`. */
  output?: any;
  /** Why the decision is not a pass. */
  reason?: string;
  /** The rules that fired, such as `git.force-push` or `tier2.schema`. */
  rules?: string[];
}

/** The options of `hook`. */
export interface HookRequest {
  /** The agent's name for the event, required if `payload` does not contain it. */
  event?: string | null;
}

/** The options of `render`. */
export interface RenderRequest {
  /** The output format. */
  format?: Format;
  /** Include every detail and finding in text output. */
  verbose?: boolean;
}

/** The options of `schema`. */
export interface SchemaRequest {
  /** The type that the schema describes; the config by default. */
  of?: SchemaSubject;
}

/** The options of `init`. */
export interface InitRequest {
  /** Whether tier 1 includes the anti-hallucination rules. Defaults to true. */
  ahRules?: boolean | null;
  /** Whether tier 1 includes the backlog. Defaults to true. */
  backlog?: boolean | null;
  /** Report the changes without writing them. */
  dryRun?: boolean;
  /** Set up the user-level directories, which apply to every project, instead of this project. */
  globally?: boolean;
  /** The setup level: 1 to 4, or 0 for the recommended setup (the default). */
  level?: number | null;
  /** Optional parts to add. */
  parts?: string[];
  /** The agents to set up. By default, those detected in the project. */
  platforms?: string[];
  /** The command that must pass before the agent stops; empty for none. By default, the project's tests. */
  proof?: string | null;
  /** Where rules are stored: `yaml` (the default), `sqlite`, a `.db` file or a PostgreSQL URL. */
  store?: string | null;
}

/** The options of `uninstall`. */
export interface UninstallRequest {
  /** Report the changes without writing them. */
  dryRun?: boolean;
  /** Undo `init --global` instead. */
  globally?: boolean;
}

/** The options of `doctor`. */
export interface DoctorRequest {
  /** Check only the files: skip the scripted session and the decision log. */
  quick?: boolean;
}

/** The options of `allow`. */
export interface AllowRequest {
  /** The id from the denial message. If absent, the pending calls are only listed. */
  id?: string | null;
}

/** The options of `undo`. */
export interface UndoRequest {
  /** Change nothing, and show each file's diff. */
  dryRun?: boolean;
  /** Also replace files that changed after the loss. Their content is saved first. */
  force?: boolean;
  /** Restore only these files and directories, each to its latest saved version that differs from the disk. */
  paths?: string[];
  /** Restore from the checkpoint with this id. */
  to?: string | null;
}

/** The options of `audit`. */
export interface AuditRequest {
  /** The baseline file, instead of `.harness/baseline.json`. */
  baseline?: string | null;
  /** The audit file, instead of the project's own. */
  checks?: string | null;
  /** Run only the audit files' critical checks. */
  criticalOnly?: boolean;
  /** Further audit files, whose checks are added. */
  merge?: string[];
  /** Report the findings that the baseline accepts too. */
  noBaseline?: boolean;
  /** Record the current findings in the baseline, so that only new ones fail. */
  updateBaseline?: boolean;
  /** Write the results to the Status section of `HARNESS.md`. */
  write?: boolean;
}

/** The options of `verify`. */
export interface VerifyRequest {
  /** Only these files: absolute, or relative to the project root. */
  files?: string[];
  /** Let garbage-collection rules with `Auto-fix: true` change files. */
  fix?: boolean;
  /** Run garbage-collection rules that are not due. */
  force?: boolean;
  /** Only the constraints and rules whose names contain one of these strings. */
  only?: string[];
  /** Select the files as a hook of pre-commit or prek: `files` and the staged deletions, or the changes since `PRE_COMMIT_FROM_REF` if that variable is set. */
  preCommit?: boolean;
  /** Only the constraints of these scopes. `weekly` and `gc` include the garbage-collection rules that are due. */
  scopes?: Scope[];
  /** Only the files changed since the merge base with this git revision. */
  since?: string | null;
  /** Only the staged files, with their staged content. */
  staged?: boolean;
  /** Also report tests that were weakened since the revision `since`. This check needs no `HARNESS.md`. */
  weakenedTests?: boolean;
}

/** The options of `constrain`. */
export interface ConstrainRequest {
  /** Run the tool, but write nothing. */
  dryRun?: boolean;
  /** How the rule is verified. Defaults to `deterministic` if `tool` is given, otherwise to `unverified` for a new constraint. */
  enforcement?: Enforcement | null;
  /** Patterns for the files that the constraint applies to. */
  files?: string[];
  /** The heading of the constraint. */
  name?: string;
  /** Write the constraint without a trial run of its tool. */
  noTrial?: boolean;
  /** The condition that must be true. Required for a new constraint. */
  rule?: string | null;
  /** The scopes in which the constraint is verified. Defaults to `pr` for a new constraint. */
  scopes?: Scope[];
  /** A shell command whose exit code determines the result. */
  tool?: string | null;
}

/** The options of `driftInit`. */
export interface DriftInitRequest {
  /** The names of the proposals to add. */
  accept?: string[];
  /** Add every proposal. */
  acceptAll?: boolean;
}

/** The options of `driftSnapshot`. */
export interface DriftSnapshotRequest {
  /** Return the snapshot without writing it. */
  dryRun?: boolean;
}

/** The options of `driftCheck`. */
export interface DriftCheckRequest {
  /** Correct wrong numbers and versions in place first. */
  fix?: boolean;
  /** Return an empty report instead of an error if the config has no drift to check. */
  ifConfigured?: boolean;
}

/** The options of `driftLogAdd`. */
export interface DriftLogAddRequest {
  /** The incorrect claim. */
  claim?: string;
  /** The check that prevents a recurrence; `none` when empty. */
  gate?: string;
  /** Why the error was not caught. */
  slip?: string;
  /** What is actually true. */
  truth?: string;
}

/** The options of `lint`. */
export interface LintRequest {
  /** The baseline file, instead of `.harness/baseline.json`. */
  baseline?: string | null;
  /** The path of a commit message file to check against the private patterns. */
  commitMessage?: string | null;
  /** Apply the safe fixes, then report the remaining findings. */
  fix?: boolean;
  /** Report the findings that the baseline accepts too. */
  noBaseline?: boolean;
  /** Skip these rule ids and sections, in addition to those in `lint.off`. */
  off?: string[];
  /** Check only these rule ids and sections. */
  only?: string[];
  /** Record the current findings in the baseline, so that only new ones fail. */
  updateBaseline?: boolean;
}

/** The options of `explain`. */
export interface ExplainRequest {
  /** A shell command line. */
  command?: string | null;
  /** The type of the subagent that makes the call. */
  agent?: string | null;
  /** The branch on which the call starts; by default the one that is checked out. */
  branch?: string | null;
  /** The text that is written. */
  content?: string | null;
  /** The working directory, relative to the project root. */
  cwd?: string | null;
  /** A path that is read. */
  read?: string | null;
  /** The text that `content` replaces in an edit. Without it, the whole file is written. */
  replaces?: string | null;
  /** The id of the session that makes the call. Without one, all uncommitted work is someone else's. */
  session?: string | null;
  /** The tool's name; by default `Bash`, `Write` or `Read`. */
  tool?: string | null;
  /** A path that is written. */
  write?: string | null;
}

/** The options of `test`. */
export interface TestRequest {
  /** The YAML file of cases; `guard-tests.yaml` when absent. */
  file?: string | null;
}

/** The options of `learn`. */
export interface LearnRequest {
  /** Update an existing rule: record a violation, or add a check or a guard. */
  again?: boolean;
  /** The root cause of the failure. */
  cause?: string;
  /** A shell command that fails when the rule is violated. */
  check?: string | null;
  /** Report the changes without writing them. */
  dryRun?: boolean;
  /** Add the rule to the user's notes about this machine. */
  environment?: boolean;
  /** The guard's action. Defaults to `deny`. */
  guardAction?: GuardAction | null;
  /** The branches to which the guard is limited. */
  guardBranch?: string[];
  /** Commands that the guard matches, such as `npm install`. */
  guardCommand?: string[];
  /** Text that the guard matches when it is written. */
  guardContent?: string[];
  /** Paths that the guard matches when they are created. */
  guardCreate?: string[];
  /** The working directories to which the guard is limited. */
  guardCwd?: string[];
  /** Regular expressions for added text, or for a command's message or arguments. */
  guardPattern?: string[];
  /** Paths that the guard matches when they are read. */
  guardRead?: string[];
  /** Regular expressions for lines that a write removes or changes. */
  guardRemoves?: string[];
  /** Conditions that exempt a call from the guard. */
  guardUnless?: GuardExemption[];
  /** Paths that the guard matches when they are changed. */
  guardWrite?: string[];
  /** A description of the failure. */
  happened?: string;
  /** The name of the lesson, its check and its guard. Derived from `rule` if absent. */
  name?: string | null;
  /** The paths that trigger a new tier 2 entry. */
  paths?: string[];
  /** Add the rule to the project's first tier 1 file, or else to its router. */
  project?: boolean;
  /** Add the rule to the project's router. */
  router?: boolean;
  /** Add the rule to this skill. */
  skill?: string | null;
  /** Add the rule to this tier 2 entry. */
  tier2?: string | null;
  /** The keywords that trigger a new tier 2 entry. */
  triggers?: string[];
  /** Add the rule to the user-level rules, which apply to every project. */
  user?: boolean;
  /** The validator for the output of `check`, used instead of its exit code. */
  validator?: string | null;
}

/** The options of `replay`. */
export interface ReplayRequest {
  /** A config file to evaluate instead of the project's config. */
  config?: string | null;
  /** How many calls to show of each kind of change; 5 when absent. */
  examples?: number | null;
  /** Claude Code transcripts, decision logs or directories of them, to replay instead of the project's decision log. */
  files?: string[];
  /** Only the sessions whose ids start with this. */
  session?: string | null;
  /** Replay Claude Code's transcripts of this project instead of the decision log, omitting sessions that are in the log. */
  transcripts?: boolean;
}

/** The options of `report`. */
export interface ReportRequest {
  /** Include only the events of the last `days` days. */
  days?: number | null;
  /** The `.html` file to write; by default `report.html` in the state directory. */
  output?: string | null;
}

/** The options of `status`. */
export interface StatusRequest {
  /** The session id; by default the latest session. */
  session?: string | null;
}

/** The options of `log`. */
export interface LogRequest {
  /** Include every event, not only tool calls, stops and events that matched a rule. */
  all?: boolean;
  /** The maximum number of decisions; 20 by default. */
  limit?: number | null;
  /** Only decisions other than `pass`. */
  objections?: boolean;
  /** Only the decisions of sessions whose id starts with this prefix. */
  session?: string | null;
}

/** The options of `handoff`. */
export interface HandoffRequest {
  /** Files that the recipient should look at. */
  files?: string[];
  /** The sender's name. */
  from?: string;
  /** The id of the sending session, if known. Older sessions that run concurrently then do not receive the handoff. */
  sessionId?: string | null;
  /** The outcome, what blocks the work, and what was verified. */
  summary?: string;
  /** A subagent's type or id, or `root` for the main agent. */
  to?: string;
}

/** The options of `handoffs`. */
export interface HandoffsRequest {
  /** Include handoffs that have been received. */
  all?: boolean;
  /** Only the handoffs for this recipient. */
  to?: string | null;
}

/** The options of `sync`. */
export interface SyncRequest {
  /** Write nothing, and fail if any file is out of date. */
  check?: boolean;
  /** Also overwrite edited copies, and unmanaged files at a copy's path. */
  force?: boolean;
  /** Regenerate the generated regions, and copy nothing. */
  indexOnly?: boolean;
}

/** The options of `backlog`. */
export interface BacklogRequest {
  /** Include completed and deferred tasks. */
  all?: boolean;
}

/** The options of `backlogAdd`. */
export interface BacklogAddRequest {
  /** A label, such as `bug`. */
  category?: string | null;
  /** The priority, from 1 (highest) to 5. The default is 3. */
  priority?: number | null;
}

/** The options of `backlogUpdate`. */
export interface BacklogUpdateRequest {
  /** The new priority, from 1 (highest) to 5. */
  priority?: number | null;
  /** The new status. */
  status?: TaskStatus | null;
}

/** The options of `summary`. */
export interface SummaryRequest {
  /** The items that the session completed. */
  completed?: string[];
  /** The items to do next. */
  nextItems?: string[];
  /** The session id; by default that of the agent whose shell runs this command. */
  session?: string | null;
}

/** The options of `storeInit`. */
export interface StoreInitRequest {
  /** A SQLite file or a PostgreSQL URL; by default the project's database, or else `project.db`. */
  url?: string | null;
}

/** The options of `storeImport`. */
export interface StoreImportRequest {
  /** A directory, a SQLite file or a PostgreSQL URL; by default the project's own files. */
  place?: string | null;
  /** Overwrite conflicting rows and files instead of failing. */
  replace?: boolean;
}

/** The options of `storeExport`. */
export interface StoreExportRequest {
  /** A directory, a SQLite file or a PostgreSQL URL; by default the project's own files. */
  place?: string | null;
  /** Overwrite conflicting rows and files instead of failing. */
  replace?: boolean;
}

/** The options of `storeApprove`. */
export interface StoreApproveRequest {
  /** Approve every entry of the last displayed list. */
  all?: boolean;
  /** Entry numbers from the last displayed list. */
  numbers?: number[];
  /** The server URL; by default the project's database. */
  url?: string | null;
}

/** The options of `lifecycle`. */
export interface LifecycleRequest {
  /** The session phase whose commands to run. */
  moment?: Moment;
  /** Run only the commands of the user config, and write nothing in the project. */
  userOnly?: boolean;
}

/** Each `Async` form runs in the thread pool. */
export interface Operations {
  /** Handles an agent's payload and returns that agent's JSON response, or nothing if there is no output. */
  hook(agent: string, payload: any, options?: HookRequest): any;
  /** Handles an agent's payload and returns that agent's JSON response, or nothing if there is no output. */
  hookAsync(agent: string, payload: any, options?: HookRequest): Promise<any>;
  /** Handles payload text as `harness hook` does: a malformed tool call is denied instead of causing an error. */
  answer(agent: string, event: string, text: string): any;
  /** Handles payload text as `harness hook` does: a malformed tool call is denied instead of causing an error. */
  answerAsync(agent: string, event: string, text: string): Promise<any>;
  /** Handles an event, updates the session state and logs the decision. */
  handle(event: EventInput): Verdict;
  /** Handles an event, updates the session state and logs the decision. */
  handleAsync(event: EventInput): Promise<Verdict>;
  /** Validates a command's output with a validator such as `contains:ok`. */
  validate(validator: string, stdout: string): Validation;
  /** Validates a command's output with a validator such as `contains:ok`. */
  validateAsync(validator: string, stdout: string): Promise<Validation>;
  /** Renders a report as text, JSON, SARIF, GitHub annotations or JUnit XML. */
  render(report: ReportInput, options?: RenderRequest): string;
  /** Renders a report as text, JSON, SARIF, GitHub annotations or JUnit XML. */
  renderAsync(report: ReportInput, options?: RenderRequest): Promise<string>;
  /** Returns the JSON Schema of `startup-config.yaml`, of an event or of a verdict. */
  schema(options?: SchemaRequest): any;
  /** Returns the JSON Schema of `startup-config.yaml`, of an event or of a verdict. */
  schemaAsync(options?: SchemaRequest): Promise<any>;
  /** Sets up the project, or updates its setup. */
  init(options?: InitRequest): SetupOutcome;
  /** Sets up the project, or updates its setup. */
  initAsync(options?: InitRequest): Promise<SetupOutcome>;
  /** Undoes `init`, keeping every file that the user has changed. */
  uninstall(options?: UninstallRequest): SetupOutcome;
  /** Undoes `init`, keeping every file that the user has changed. */
  uninstallAsync(options?: UninstallRequest): Promise<SetupOutcome>;
  /** Checks the config and the hook registration, and runs a scripted session through the hooks. */
  doctor(options?: DoctorRequest): Report;
  /** Checks the config and the hook registration, and runs a scripted session through the hooks. */
  doctorAsync(options?: DoctorRequest): Promise<Report>;
  /** Allows one denied call once; requires a user at a terminal. Without `id`, lists the calls awaiting approval. */
  allow(id: string | null, options?: AllowRequest): AllowOutcome;
  /** Allows one denied call once; requires a user at a terminal. Without `id`, lists the calls awaiting approval. */
  allow(options?: AllowRequest): AllowOutcome;
  /** Allows one denied call once; requires a user at a terminal. Without `id`, lists the calls awaiting approval. */
  allowAsync(id: string | null, options?: AllowRequest): Promise<AllowOutcome>;
  /** Allows one denied call once; requires a user at a terminal. Without `id`, lists the calls awaiting approval. */
  allowAsync(options?: AllowRequest): Promise<AllowOutcome>;
  /** Restores what the latest destructive call removed or replaced, or the given paths or checkpoint. */
  undo(options?: UndoRequest): UndoResult;
  /** Restores what the latest destructive call removed or replaced, or the given paths or checkpoint. */
  undoAsync(options?: UndoRequest): Promise<UndoResult>;
  /** Lists the checkpoints that `undo` can restore, without their content. */
  checkpoints(): CheckpointList;
  /** Lists the checkpoints that `undo` can restore, without their content. */
  checkpointsAsync(): Promise<CheckpointList>;
  /** Runs every check of the project. */
  audit(options?: AuditRequest): Report;
  /** Runs every check of the project. */
  auditAsync(options?: AuditRequest): Promise<Report>;
  /** Verifies the constraints of `HARNESS.md`. */
  verify(options?: VerifyRequest): Report;
  /** Verifies the constraints of `HARNESS.md`. */
  verifyAsync(options?: VerifyRequest): Promise<Report>;
  /** Adds a constraint to `HARNESS.md`, or promotes one. */
  constrain(options?: ConstrainRequest): Constrained;
  /** Adds a constraint to `HARNESS.md`, or promotes one. */
  constrainAsync(options?: ConstrainRequest): Promise<Constrained>;
  /** Proposes drift facts and claims from the documents, and adds the accepted ones to the config. */
  driftInit(options?: DriftInitRequest): DriftProposals;
  /** Proposes drift facts and claims from the documents, and adds the accepted ones to the config. */
  driftInitAsync(options?: DriftInitRequest): Promise<DriftProposals>;
  /** Derives the drift facts and records them in the snapshot. */
  driftSnapshot(options?: DriftSnapshotRequest): DriftSnapshot;
  /** Derives the drift facts and records them in the snapshot. */
  driftSnapshotAsync(options?: DriftSnapshotRequest): Promise<DriftSnapshot>;
  /** Checks the drift facts, their snapshot, the claims made about them and the log. */
  driftCheck(options?: DriftCheckRequest): Report;
  /** Checks the drift facts, their snapshot, the claims made about them and the log. */
  driftCheckAsync(options?: DriftCheckRequest): Promise<Report>;
  /** Appends an entry to the drift log. */
  driftLogAdd(options?: DriftLogAddRequest): DriftAdded;
  /** Appends an entry to the drift log. */
  driftLogAddAsync(options?: DriftLogAddRequest): Promise<DriftAdded>;
  /** Counts the drift log's entries by week. */
  driftLogStats(): DriftStats;
  /** Counts the drift log's entries by week. */
  driftLogStatsAsync(): Promise<DriftStats>;
  /** Checks the structure of routers, skills, subagents, settings and hook registrations. */
  lint(options?: LintRequest): Report;
  /** Checks the structure of routers, skills, subagents, settings and hook registrations. */
  lintAsync(options?: LintRequest): Promise<Report>;
  /** Returns every lint rule with its rationale and help text, as Markdown. */
  lintRules(): string;
  /** Returns every lint rule with its rationale and help text, as Markdown. */
  lintRulesAsync(): Promise<string>;
  /** Shows the effects of a command or path, the guards that match it, and the verdict. */
  explain(command: string | null, options?: ExplainRequest): Explanation;
  /** Shows the effects of a command or path, the guards that match it, and the verdict. */
  explain(options?: ExplainRequest): Explanation;
  /** Shows the effects of a command or path, the guards that match it, and the verdict. */
  explainAsync(command: string | null, options?: ExplainRequest): Promise<Explanation>;
  /** Shows the effects of a command or path, the guards that match it, and the verdict. */
  explainAsync(options?: ExplainRequest): Promise<Explanation>;
  /** Compares the guards' verdicts with the expected verdicts in a file of test cases. */
  test(options?: TestRequest): Report;
  /** Compares the guards' verdicts with the expected verdicts in a file of test cases. */
  testAsync(options?: TestRequest): Promise<Report>;
  /** Records what happened, its root cause and the rule, with a check or a guard if one is given. */
  learn(rule: string, options?: LearnRequest): Learned;
  /** Records what happened, its root cause and the rule, with a check or a guard if one is given. */
  learnAsync(rule: string, options?: LearnRequest): Promise<Learned>;
  /** Returns each rule's size and usage, and which rules to promote, retire or escalate. */
  rules(): RulesReview;
  /** Returns each rule's size and usage, and which rules to promote, retire or escalate. */
  rulesAsync(): Promise<RulesReview>;
  /** Shows which verdicts on past tool calls would change, without running anything. */
  replay(options?: ReplayRequest): Replayed;
  /** Shows which verdicts on past tool calls would change, without running anything. */
  replayAsync(options?: ReplayRequest): Promise<Replayed>;
  /** Writes a report on the decision log as one HTML page. */
  report(options?: ReportRequest): ReportPage;
  /** Writes a report on the decision log as one HTML page. */
  reportAsync(options?: ReportRequest): Promise<ReportPage>;
  /** Returns the project's configuration and the state of a session. */
  status(options?: StatusRequest): ProjectStatus;
  /** Returns the project's configuration and the state of a session. */
  statusAsync(options?: StatusRequest): Promise<ProjectStatus>;
  /** Formats one line for Claude Code's status bar from its status input. */
  statusline(input: any): string;
  /** Formats one line for Claude Code's status bar from its status input. */
  statuslineAsync(input: any): Promise<string>;
  /** Returns the most recent decisions. */
  log(options?: LogRequest): Log;
  /** Returns the most recent decisions. */
  logAsync(options?: LogRequest): Promise<Log>;
  /** Stores a handoff, which is delivered to its recipient once. */
  handoff(options?: HandoffRequest): SentHandoff;
  /** Stores a handoff, which is delivered to its recipient once. */
  handoffAsync(options?: HandoffRequest): Promise<SentHandoff>;
  /** Lists handoffs, without delivering them. */
  handoffs(options?: HandoffsRequest): HandoffList;
  /** Lists handoffs, without delivering them. */
  handoffsAsync(options?: HandoffsRequest): Promise<HandoffList>;
  /** Updates the generated regions and the mirror, or checks that they are up to date. */
  sync(options?: SyncRequest): Report;
  /** Updates the generated regions and the mirror, or checks that they are up to date. */
  syncAsync(options?: SyncRequest): Promise<Report>;
  /** Returns the tasks and the latest session summary. */
  backlog(options?: BacklogRequest): BacklogList;
  /** Returns the tasks and the latest session summary. */
  backlogAsync(options?: BacklogRequest): Promise<BacklogList>;
  /** Adds a task to the backlog. */
  backlogAdd(item: string, options?: BacklogAddRequest): Saved;
  /** Adds a task to the backlog. */
  backlogAddAsync(item: string, options?: BacklogAddRequest): Promise<Saved>;
  /** Changes a task's status or priority. */
  backlogUpdate(id: string, options?: BacklogUpdateRequest): Saved;
  /** Changes a task's status or priority. */
  backlogUpdateAsync(id: string, options?: BacklogUpdateRequest): Promise<Saved>;
  /** Records a session summary, which the next session receives at startup. */
  summary(topic: string, options?: SummaryRequest): Saved;
  /** Records a session summary, which the next session receives at startup. */
  summaryAsync(topic: string, options?: SummaryRequest): Promise<Saved>;
  /** Creates a database, or migrates its schema. */
  storeInit(options?: StoreInitRequest): StoreStatus;
  /** Creates a database, or migrates its schema. */
  storeInitAsync(options?: StoreInitRequest): Promise<StoreStatus>;
  /** Copies a directory or a database into the project's database. */
  storeImport(options?: StoreImportRequest): StoreCopy;
  /** Copies a directory or a database into the project's database. */
  storeImportAsync(options?: StoreImportRequest): Promise<StoreCopy>;
  /** Copies the project's store into a directory or a database. */
  storeExport(options?: StoreExportRequest): StoreCopy;
  /** Copies the project's store into a directory or a database. */
  storeExportAsync(options?: StoreExportRequest): Promise<StoreCopy>;
  /** Sends locally queued changes and records to the database, and fetches its rules. */
  storeSync(): StoreStatus;
  /** Sends locally queued changes and records to the database, and fetches its rules. */
  storeSyncAsync(): Promise<StoreStatus>;
  /** Lists the unapproved commands of a shared server; a user at a terminal can approve them. */
  storeApprove(options?: StoreApproveRequest): StoreApproval;
  /** Lists the unapproved commands of a shared server; a user at a terminal can approve them. */
  storeApproveAsync(options?: StoreApproveRequest): Promise<StoreApproval>;
  /** Compares manually stored content with its source file, and logs it as verified. */
  storeVerify(id: number, file: string): string;
  /** Compares manually stored content with its source file, and logs it as verified. */
  storeVerifyAsync(id: number, file: string): Promise<string>;
  /** Runs the commands of a session's start or end. */
  lifecycle(options?: LifecycleRequest): Report;
  /** Runs the commands of a session's start or end. */
  lifecycleAsync(options?: LifecycleRequest): Promise<Report>;
}
