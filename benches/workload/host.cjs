// Times calls through the Node binding. Reads one JSON call per line and prints `[seconds, response]`.
const { createInterface } = require("node:readline");
const { Harness } = require(process.argv[2]);

const toCamelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const harnesses = {};

createInterface({ input: process.stdin }).on("line", (line) => {
  const [directory, operation, values, fields] = JSON.parse(line);
  const options = Object.fromEntries(Object.entries(fields).map(([name, value]) => [toCamelCase(name), value]));
  harnesses[directory] ??= new Harness(directory);
  const [harness, method] = [harnesses[directory], toCamelCase(operation)];
  const started = performance.now();
  const response = harness[method](...values, options);
  console.log(JSON.stringify([(performance.now() - started) / 1000, response]));
});
