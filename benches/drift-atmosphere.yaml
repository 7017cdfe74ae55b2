# Pins the docs of github.com/Atmosphere/atmosphere; see drift.py.
drift:
  snapshot: .harness/capabilities.snapshot.json
  facts:
    capabilities:
      files: "modules/ai/src/main/**/AiCapability.java"
      from: "^public enum AiCapability"
      to: "^}"
      pattern: '^\s*([A-Z][A-Z0-9_]+)\s*(?:[,;]|$)'
    runtimes:
      files: "modules/**/*RuntimeContractTest.{java,kt}"
      exclude: ["*Abstract*", "*Embedding*"]
      name: '(\w+)RuntimeContractTest'
      rename: "{}AgentRuntime"
      each: {from: expectedCapabilities, to: '^\s*(?:\)|}\s*$)', pattern: 'AiCapability\.([A-Z_]+)'}
      set_name: expected_capabilities
      fields:
        module: {path: '^(.+)/src/test/'}
        language: {path: '\.(\w+)$', map: {kt: kotlin}}
        contract_test: {path: '.+'}
  claims:
    - {files: modules/ai/README.md, pattern: 'all (\w+) runtimes', equals: runtimes.count}
    - {files: README.md, pattern: '(\w+) (?:runtime )?adapters', equals: runtimes.count}
    - files: "**/*.md"
      pattern: '\w+(?: of | out of |/)(\w+) runtimes'
      equals: runtimes.count
      except: ["one of two runtimes"]
    - files: modules/ai/README.md
      column: AgentRuntime implementation
      set_column: Capabilities
      pattern: '(?-i)[A-Z][A-Z_]{3,}'
      equals: runtimes.sets
  history: [docs/audits]
  log: .harness/drift-log.md
  base: origin/main
