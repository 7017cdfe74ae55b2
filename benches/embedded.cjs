// Run by embedded.py with a library path, a payload and an event. Prints the median seconds of each API call.
const assert = require("node:assert/strict");
const { Harness } = require(process.argv[2]);

const CALLS = 1000;
const [payload, event] = process.argv.slice(3).map((text) => JSON.parse(text));
const harness = new Harness();

async function measureMedianSeconds(call) {
  const times = new Float64Array(CALLS);
  for (let n = 0; n < CALLS; n++) {
    const started = performance.now();
    await call();
    times[n] = (performance.now() - started) / 1000;
  }
  return times.sort()[CALLS / 2];
}

async function main() {
  assert.equal(harness.hook("claude", payload), null);
  const medians = {
    "Node `hook`": await measureMedianSeconds(() => harness.hook("claude", payload)),
    "Node `handle`": await measureMedianSeconds(() => harness.handle(event)),
    "Node `hookAsync`": await measureMedianSeconds(() => harness.hookAsync("claude", payload)),
  };
  console.log(JSON.stringify(medians));
}

main();
