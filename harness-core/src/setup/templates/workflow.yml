# Enforces the constraints in HARNESS.md. Written by `harness init`; once you edit it, it is left alone.
name: Harness

on:
  pull_request:
  schedule:
    # Every day, since each garbage-collection rule runs only when it is due.
    - cron: "23 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  constraints:
    runs-on: ubuntu-latest
    env:
      PROJECT: FOLDER
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false

      # Install the tools that your constraints run here.

      - name: Install harness
        env:
          SOURCE: ${{ vars.HARNESS_SOURCE }}
        run: pipx install "git+${SOURCE:?set the repository variable HARNESS_SOURCE to the git URL of harness}"

      - name: Verify the pull request
        if: github.event_name == 'pull_request'
        # A git hook can be skipped, so the commit constraints run here too.
        run: harness verify --dir "$PROJECT" --scope commit,pr --since "origin/$GITHUB_BASE_REF" --format github

      - name: Remember which rules have run
        if: github.event_name != 'pull_request'
        uses: actions/cache@v6
        with:
          path: ${{ env.PROJECT }}/.harness/state
          key: harness-${{ github.run_id }}
          restore-keys: harness-

      - name: Verify what is due
        if: github.event_name != 'pull_request'
        run: harness verify --dir "$PROJECT" --scope weekly --format github
