// npm's `prepare`: builds the executable and the addon with Cargo, and puts them where the package lists them.
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

// A chosen profile builds the whole workspace, so that the wheel, the tarball and the tests share one build.
const profile = process.env.HARNESS_PROFILE;
const selection = profile ? ["--profile", profile, "--workspace"] : ["--release", "-pharness-cli", "-pharness-node"];

/** @returns {{ executable?: string, target?: { name: string }, filenames: string[] }[]} */
function buildArtifacts() {
  const flags = ["build", "--locked", "--message-format=json-render-diagnostics", ...selection];
  try {
    const cwd = path.join(__dirname, "..");
    const output = execFileSync("cargo", flags, { cwd, stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity });
    return JSON.parse(`[${output.toString().trim().replaceAll("\n", ",")}]`);
  } catch (error) {
    console.error(`harness-node is built with Rust (https://rustup.rs), and Cargo failed: ${error}`);
    return process.exit(1);
  }
}

const artifacts = buildArtifacts();
const outputDirectory = path.join(__dirname, "native");
fs.rmSync(outputDirectory, { recursive: true, force: true });
fs.mkdirSync(outputDirectory);
for (const { target, executable, filenames } of artifacts) {
  if (target?.name === "harness_node") fs.copyFileSync(filenames[0], path.join(outputDirectory, "harness.node"));
  if (target?.name !== "harness" || !executable) continue;
  // `bin` names the file with no extension, and Windows runs the one with `.exe`.
  for (const name of new Set(["harness", path.basename(executable)])) {
    fs.copyFileSync(executable, path.join(outputDirectory, name));
  }
}
