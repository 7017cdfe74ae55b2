- id: harness-verify
  name: harness verify
  description: Enforces the `commit` constraints of HARNESS.md. Builds harness from this repository.
  entry: harness verify --scope commit --pre-commit --
  language: python
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: harness-verify-system
  name: harness verify
  description: Enforces the `commit` constraints of HARNESS.md, with the harness that is on PATH.
  entry: harness verify --scope commit --pre-commit --
  language: system
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
