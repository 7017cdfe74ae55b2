// Runs one scenario step. Arguments: FORM OPERATION POSITIONAL OPTIONS.
const { Harness, HarnessError } = require("harness-node");

const [form, operation, values, fields] = process.argv.slice(2);
const toCamelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const options = Object.fromEntries(
  Object.entries(JSON.parse(fields)).map(([name, value]) => [toCamelCase(name), value]),
);
const runStep = async () => new Harness()[toCamelCase(operation) + form](...JSON.parse(values), options);

runStep().then(
  (response) => console.log(JSON.stringify(response)),
  (error) => {
    if (!(error instanceof HarnessError)) throw error;
    console.error(error.message);
    process.exitCode = 2;
  },
);
