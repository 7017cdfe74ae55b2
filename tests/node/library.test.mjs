import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import test, { after } from "node:test";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { ConfigError, explain, Harness, HarnessError, InputError, NotFoundError, validate } from "harness-node";

const tempDirectory = fs.mkdtempSync(path.join(os.tmpdir(), "harness-node-"));
after(() => fs.rmSync(tempDirectory, { recursive: true }));
// Checkpoints are stored under the home directory.
process.env.HOME = fs.mkdtempSync(path.join(tempDirectory, "home-"));
delete process.env.XDG_STATE_HOME;

function createProject(files = {}) {
  const root = fs.mkdtempSync(path.join(tempDirectory, "project-"));
  for (const [name, text] of Object.entries({ "startup-config.yaml": "", ...files })) {
    fs.writeFileSync(path.join(root, name), text);
  }
  return root;
}

const buildShellEvent = (command) => ({
  session_id: "s1",
  event: "pre_tool",
  call: { name: "Bash", actions: [{ action: "shell", command }] },
});
const buildPayload = (command) => ({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } });
const noDeploys = ({ call }) => (call.actions[0].command === "deploy" ? "No deploys." : undefined);

for (const form of ["", "Async"]) {
  test(`handle${form}: a gate denies one call and passes another`, async () => {
    const harness = new Harness(pathToFileURL(createProject()), { gates: [noDeploys] });
    const { decision, reason, rules } = await harness[`handle${form}`](buildShellEvent("deploy"));
    assert.deepEqual([decision, reason, rules], ["deny", "No deploys.", ["gate.noDeploys"]]);
    assert.equal((await harness[`handle${form}`](buildShellEvent("ls"))).decision, "pass");
  });

  const failingGates = [
    [(event) => event.no.such, /TypeError: Cannot read/],
    [() => assert.fail("broken"), /broken/],
    [() => Promise.reject(new Error("late")), /must be synchronous/],
    [() => false, /returned `false`/],
    [() => ({ deny: true }), /must return/],
    [() => 1n, /BigInt/],
  ];
  for (const [gate, cause] of failingGates) {
    test(`handle${form}: the gate ${gate} denies with the cause`, async () => {
      const verdict = await new Harness(createProject(), { gates: [gate] })[`handle${form}`](buildShellEvent("ls"));
      assert.equal(verdict.decision, "deny");
      assert.match(verdict.reason, cause);
    });
  }

  test(`audit${form}: custom validators determine the check status`, async () => {
    const check = (validator) => `{name: c, command: echo 3, validator: "${validator}"}`;
    const root = createProject({ "a.yaml": `checks: [${["over:2", "over:3", "broken"].map(check)}]` });
    const validators = {
      over: (stdout, limit) => [Number(stdout) > Number(limit), "counted"],
      broken: JSON.parse.call,
    };
    const { results } = await new Harness(root, { validators })[`audit${form}`]({ checks: "a.yaml" });
    assert.deepEqual(
      results.map(({ status }) => status),
      ["pass", "fail", "fail"],
    );
    assert.match(results[2].detail, /`broken` failed: TypeError/);
  });

  test(`audit${form}: errors are typed, with file and line`, async () => {
    const harness = new Harness(createProject({ "startup-config.yaml": "gates: {}\nchecks: 3\n" }));
    const audit = async (options) => harness[`audit${form}`](options);
    await assert.rejects(audit(), { name: ConfigError.name, kind: "config", file: "startup-config.yaml", line: 2 });
    await assert.rejects(audit(), HarnessError);
    await assert.rejects(audit({ critical_only: true }), /no option `critical_only`.*criticalOnly/);
    for (const options of [{ merge: "a.yaml" }, { checks: 1n }, "a.yaml"])
      await assert.rejects(audit(options), InputError);
  });
}

test("a missing directory, an unknown option and a shadowed validator are rejected", () => {
  assert.throws(() => new Harness(path.join(tempDirectory, "missing")), NotFoundError);
  assert.throws(() => new Harness(tempDirectory, { gate: noDeploys }), /no option `gate`/);
  assert.throws(() => new Harness(tempDirectory, { validators: { contains: () => true } }), InputError);
});

test("validators and explain need no project", () => {
  const explanations = [
    explain("git reset --hard"),
    explain("ls", { cwd: "web" }),
    explain({ command: "git push -f" }),
  ];
  assert.deepEqual(
    explanations.map(({ decision }) => decision),
    ["deny", "pass", "deny"],
  );
  assert.deepEqual(validate("contains:ok", "OK \ud83d"), { passed: true, detail: "OK \ufffd" });
  assert.throws(() => explain({ command: "ls" }, { cwd: "web" }), /too many arguments/);
  assert.throws(() => validate("contain:ok", ""), /the nearest is `contains`/);
});

test("the event loop runs during an async call", async () => {
  const root = createProject({
    "a.yaml": "checks: [{name: c, timeout: 10, command: 'until [ -f go ]; do sleep 0.01; done'}]",
  });
  const report = new Harness(root).auditAsync({ checks: "a.yaml" });
  setTimeout(() => fs.writeFileSync(path.join(root, "go"), ""), 50);
  assert.equal((await report).ok, true);
});

test("concurrent gated calls of one session each get their own verdict", async () => {
  const harness = new Harness(createProject(), { gates: [noDeploys] });
  const commands = Array.from({ length: 40 }, (_, n) => (n % 2 ? "deploy" : "ls"));
  const verdicts = await Promise.all(commands.map((command) => harness.handleAsync(buildShellEvent(command))));
  assert.deepEqual(
    verdicts.map(({ decision, notice }) => decision + notice),
    commands.map((command) => (command === "ls" ? "pass" : "deny")),
  );
});

test("a gated sync call does not wait for an async call of the same session", async () => {
  const harness = new Harness(createProject(), { gates: [noDeploys] });
  const pending = harness.handleAsync(buildShellEvent("deploy"));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
  assert.equal(harness.handle(buildShellEvent("ls")).notice, "");
  assert.equal((await pending).decision, "deny");
});

test("gates work in a worker thread", async () => {
  const source = `const { parentPort, workerData: [root, event] } = require("node:worker_threads");
    const { Harness } = require("harness-node");
    parentPort.postMessage(new Harness(root, { gates: [() => "No."] }).handle(event).reason);`;
  const worker = new Worker(source, { eval: true, workerData: [createProject(), buildShellEvent("ls")] });
  assert.equal(await new Promise((resolve, reject) => worker.on("message", resolve).on("error", reject)), "No.");
});

test("runHook redirects the output of a gate and its child process to stderr", () => {
  const script = `const gate = (event) => {
      console.log("noise");
      require("node:child_process").execFileSync("/bin/echo", ["child"], { stdio: "inherit" });
      return (${noDeploys})(event);
    };
    require("harness-node").runHook({ gates: [gate], args: ["claude", "PreToolUse"] });`;
  const env = { CLAUDE_PROJECT_DIR: createProject(), HOME: process.env.HOME };
  const runScript = (input) => spawnSync(process.execPath, ["-e", script], { input, env, encoding: "utf8" });
  const denied = runScript(JSON.stringify(buildPayload("deploy")));
  assert.equal(JSON.parse(denied.stdout).hookSpecificOutput.permissionDecisionReason, "No deploys.");
  assert.deepEqual([denied.status, denied.stderr], [0, "noise\nchild\n"]);
  assert.equal(runScript(JSON.stringify(buildPayload("ls"))).stdout, "");
  assert.match(runScript("{").stdout, /"deny"/);
});
