// Runs one Claude Agent SDK query with harness hooks, in the working directory. The argument is the SDK's module path.
import { Harness } from "harness-node";

const { query } = await import(process.argv[2]);
const noDeploys = ({ call }) => (call.input.command?.includes("deploy") ? "No deploys." : null);
const hooks = new Harness(".", { gates: [noDeploys] }).claudeHooks();
const options = { hooks, allowedTools: ["Bash", "Write"], permissionMode: "default" };
for await (const _ of query({ prompt: "Go.", options }));
