# Pins this project's docs to its code. `.ci/run` checks it; no agent's hooks are wired here.
drift:
  snapshot: .harness/facts.json
  facts:
    packs: {files: harness-core/src/config/guards.rs, from: 'pub enum Pack', to: '^}', pattern: '^    (\w+),$'}
    formats: {files: harness-core/src/report/render/mod.rs, from: 'pub enum Format', to: '^}', pattern: '^    (\w+),$'}
    pages: {files: docs/*.md, name: '(docs/.+)'}
    fuzz_targets: {files: fuzz/fuzz_targets/*.rs}
    version: {files: Cargo.toml, key: workspace.package.version}
    rust: {files: Cargo.toml, key: workspace.package.rust-version}
    claude: {files: tests/package.json, key: /devDependencies/@anthropic-ai~1claude-code}
  claims:
    - {files: [README.md, docs/*.md], pattern: '(\w+) (?:guard )?packs', equals: packs.count}
    - {files: [README.md, docs/*.md], pattern: '(\w+) report formats', equals: formats.count}
    - {files: README.md, section: Manual, pattern: '(docs/\w+\.md)', equals: pages.names}
    - {files: CONTRIBUTING.md, pattern: '(\w+) fuzz targets', equals: fuzz_targets.count}
    - {files: [docs/*.md], pattern: 'harness-node-([\d.]+)\.tgz', equals: version.value}
    - {files: package.json, pattern: '"version": "(.+?)"', equals: version.value}
    - {files: [README.md, docs/*.md], pattern: 'Rust (1\.\d+)', equals: rust.value}
    - {files: docs/agents.md, pattern: 'only read \| Run: ([\d.]+)', equals: claude.value}
