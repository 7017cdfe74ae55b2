- name: memory-reviewer-reads-only
  agents: [memory-reviewer]
  write: ["**"]
  reason: The memory reviewer changes nothing. Report it instead.
- name: memory-reviewer-leaves-the-repository
  agents: [memory-reviewer]
  command: [git add, git am, git apply, git checkout, git cherry-pick, git clean, git commit, git merge, git pull,
    git push, git rebase, git reset, git restore, git revert, git stash, git switch, harness sync --force]
  reason: Leave that to the main agent.
- name: harness-governor-memory
  agents: [harness-governor]
  write: ["./.claude/agent-memory/harness-governor/**"]
  action: allow
- name: memory-reviewer-memory
  agents: [memory-reviewer]
  write: ["./.claude/agent-memory/memory-reviewer/**"]
  action: allow
- name: security-reviewer-memory
  agents: [security-reviewer]
  write: ["./.claude/agent-memory/security-reviewer/**"]
  action: allow
- name: verification-runner-memory
  agents: [verification-runner]
  write: ["./.claude/agent-memory/verification-runner/**"]
  action: allow
