import type { ErrorKind, Operations, PreToolEvent, Validation, VerdictInput } from "./types.js";

export type * from "./types.js";

/** Evaluates a tool call. Returns nothing to pass it, a reason to deny it, or a verdict. */
// biome-ignore lint/suspicious/noConfusingVoidType: a gate may have no `return` at all.
export type Gate = (event: PreToolEvent) => VerdictInput | string | null | void;

/** Validates a check's stdout. For `validator: NAME:ARGUMENT`, the argument is the second parameter. */
export type Validator = (stdout: string, argument?: string) => boolean | [passed: boolean, detail: string] | Validation;

/** Gates and validators are synchronous, and one that throws denies the call or fails the check. */
export interface HarnessOptions {
  /** `dir` itself is the root, as `--dir` is for `init`, `uninstall` and `lint`. */
  exactly?: boolean;
  gates?: readonly Gate[];
  validators?: Readonly<Record<string, Validator>>;
}

export interface HookOptions extends Omit<HarnessOptions, "exactly"> {
  /** The arguments of `harness hook`, such as `["claude"]`; by default the script's own. */
  args?: readonly string[];
}

/** The `hooks` option of the Claude Agent SDK. */
export type ClaudeHooks = Record<
  string,
  { hooks: ((payload: { hook_event_name: string }) => Promise<object>)[]; timeout: number }[]
>;

export interface Harness extends Operations {}

/** The project that contains `dir`. Each call uses the current config. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the methods are installed from the table of operations.
export class Harness {
  constructor(dir?: string | URL, options?: HarnessOptions);
  /** For `query({ prompt, options: { hooks: harness.claudeHooks() } })`. */
  claudeHooks(): ClaudeHooks;
}

/** Handles the payload on stdin as `harness hook AGENT [EVENT]` does. The functions' output goes to stderr. */
export function runHook(options?: HookOptions): void;

/** Validates a command's output with a built-in validator. Does not require a project. */
export const validate: Operations["validate"];

/** Returns the effects of a command or path and the default guards' verdict. Does not require a project. */
export const explain: Operations["explain"];

/** The base class of all errors, with a user-facing message. */
export class HarnessError extends Error {
  /** The error category. */
  readonly kind: ErrorKind;
  /** The file that caused the error. */
  readonly file: string | null;
  /** The 1-based line number in `file`. */
  readonly line: number | null;
  /** A suggested fix. */
  readonly help: string | null;
}

/** A user's file is malformed or contains an invalid value. */
export class ConfigError extends HarnessError {}

/** An argument, event or payload is invalid. */
export class InputError extends HarnessError {}

/** A required file or program does not exist. */
export class NotFoundError extends HarnessError {}
