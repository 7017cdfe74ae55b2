"use strict";

const { convertFailure } = require("./errors.js");

/** @import { HarnessOptions } from "./index.js" */
/** @typedef {(index: number, values: string) => string} Callback */
/** @typedef {{ name: string, positional: string[], options: Record<string, string> }} Operation */

const { Native, claudeEvents } = /** @type {import("./addon.js").Addon} */ (
  require(require.resolve("../native/harness.node"))
);

/** @type {Record<string, Operation>} */
const OPERATIONS = require("./operations.json");

/** A native project with a user's functions, and a sync and an async method for each operation. */
class Project {
  #native;
  /** @type {Callback | undefined} */
  #callback;

  /**
   * @param {string | null} dir
   * @param {HarnessOptions} options
   */
  constructor(dir, { exactly = false, gates = [], validators = {}, ...others }) {
    try {
      for (const other of Object.keys(others)) throw new TypeError(`there is no option \`${other}\``);
      const names = { gates: gates.map((gate) => gate.name || "anonymous"), validators: Object.keys(validators) };
      const functions = [...gates, ...Object.values(validators)];
      this.#callback = functions.length ? (index, values) => invokeUserFunction(functions[index], values) : undefined;
      this.#native = new Native(JSON.stringify({ dir, exactly, ...names }));
    } catch (failure) {
      throw convertFailure(failure);
    }
  }

  /**
   * @param {string} method
   * @param {unknown[]} values
   */
  call(method, values) {
    const operation = OPERATIONS[method];
    try {
      return JSON.parse(this.#native.call(operation.name, serializeRequest(operation, values), this.#callback));
    } catch (failure) {
      throw convertFailure(failure);
    }
  }

  /**
   * @param {string} method
   * @param {unknown[]} values
   */
  async callAsync(method, values) {
    const operation = OPERATIONS[method];
    try {
      return JSON.parse(
        await this.#native.callAsync(operation.name, serializeRequest(operation, values), this.#callback),
      );
    } catch (failure) {
      throw convertFailure(failure);
    }
  }

  /** @param {readonly string[]} args */
  runHook(args) {
    return this.#native.runHook(args, this.#callback);
  }
}

for (const method of Object.keys(OPERATIONS)) {
  /** @type {Record<string, (this: Project, ...values: unknown[]) => unknown>} */
  const forms = {
    [method](...values) {
      return this.call(method, values);
    },
    [`${method}Async`](...values) {
      return this.callAsync(method, values);
    },
  };
  Object.assign(Project.prototype, forms);
}

/**
 * Serializes a request: the positional arguments, then the options under their JSON names.
 * @param {Operation} operation
 * @param {unknown[]} values
 */
function serializeRequest({ positional, options }, values) {
  // If an optional argument is omitted, the options object takes its position.
  const isScalar = (/** @type {number} */ index) => ["string", "number"].includes(typeof values[index]);
  const taken = positional.filter((field, index) => !Object.hasOwn(options, field) || isScalar(index));
  const fields = Object.fromEntries(taken.map((field, index) => [field, values[index]]));
  const [given = {}, extra] = values.slice(taken.length).filter((value) => value !== undefined && value !== null);
  if (extra !== undefined) throw new TypeError("there are too many arguments");
  if (typeof given !== "object") throw new TypeError(`expected an object of options, not a ${typeof given}`);
  for (const [option, value] of Object.entries(given)) {
    if (!Object.hasOwn(options, option)) {
      throw new TypeError(`there is no option \`${option}\`; the options are: ${Object.keys(options).join(", ")}`);
    }
    fields[options[option]] = value;
  }
  return JSON.stringify(fields);
}

/**
 * Calls a user-defined function and returns its result or error as JSON.
 * @param {Function} action
 * @param {string} values
 */
function invokeUserFunction(action, values) {
  try {
    const result = action(...JSON.parse(values));
    if (typeof result?.then === "function") {
      // Left unhandled, its rejection would end the process.
      result.then(undefined, () => {});
      throw new TypeError("it returned a promise, and must be synchronous");
    }
    return JSON.stringify({ Ok: result ?? null });
  } catch (error) {
    return JSON.stringify({ Err: error instanceof Error ? String(error) : require("node:util").inspect(error) });
  }
}

module.exports = { Project, claudeEvents };
