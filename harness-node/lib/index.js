"use strict";

const { fileURLToPath } = require("node:url");
const errors = require("./errors.js");
const { Project, claudeEvents } = require("./project.js");
const { HarnessError, ConfigError, InputError, NotFoundError } = errors;

/** @import { ClaudeHooks, HarnessOptions, HookOptions } from "./index.js" */

class Harness extends Project {
  /**
   * @param {string | URL} dir
   * @param {HarnessOptions} options
   */
  constructor(dir = ".", options = {}) {
    super(dir instanceof URL ? fileURLToPath(dir) : dir, options);
  }

  /** @returns {ClaudeHooks} */
  claudeHooks() {
    /** @param {{ hook_event_name: string }} payload */
    const hook = async (payload) =>
      (await this.callAsync("answer", ["claude", payload.hook_event_name, JSON.stringify(payload)])) ?? {};
    return Object.fromEntries(claudeEvents().map(([event, timeout]) => [event, [{ hooks: [hook], timeout }]]));
  }
}

/** @param {HookOptions} options */
function runHook({ args = process.argv.slice(2), ...functions } = {}) {
  const project = new Project(null, functions);
  // Redirect stdout: a gate's output would corrupt the hook response, and the agent would then run the tool.
  const { write } = process.stdout;
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const [response, stderrMessage] = project.runHook(args);
  process.stdout.write = write;
  process.stdout.write(response);
  process.stderr.write(stderrMessage);
}

const noProject = new Project(null, {});

/** @param {unknown[]} values */
const validate = (...values) => noProject.call("validate", values);

/** @param {unknown[]} values */
const explain = (...values) => noProject.call("explain", values);

module.exports = { Harness, runHook, validate, explain, HarnessError, ConfigError, InputError, NotFoundError };
