"use strict";

class HarnessError extends Error {
  /**
   * @param {string} message
   * @param {{ kind?: string, file?: string | null, line?: number | null, help?: string | null }} details
   */
  constructor(message, details = {}) {
    super(message);
    Object.assign(this, { name: new.target.name, kind: "input", file: null, line: null, help: null }, details);
  }
}

class ConfigError extends HarnessError {}
class InputError extends HarnessError {}
class NotFoundError extends HarnessError {}

/** @type {Record<string, typeof HarnessError>} */
const CLASSES = { config: ConfigError, input: InputError, not_found: NotFoundError };

/**
 * Converts `failure` to a `HarnessError`. Addon errors have a JSON message; any other is an argument conversion error.
 * @param {unknown} failure
 */
function convertFailure(failure) {
  const { message, code } = /** @type {NodeJS.ErrnoException} */ (failure);
  if (code !== "GenericFailure") return new InputError(`bad argument: ${message}`);
  const { text, ...details } = JSON.parse(message);
  return new (CLASSES[details.kind] ?? HarnessError)(text, details);
}

module.exports = { HarnessError, ConfigError, InputError, NotFoundError, convertFailure };
