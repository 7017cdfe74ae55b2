//! Checks for drift before each push.

use super::SetupPart;

pub(super) static PART: SetupPart = SetupPart {
    name: "pre-push",
    description: "a git hook that runs `harness drift check` before each push",
    plan: |plan, _| plan.add_git_hook("pre-push", "drift", "drift check --if-configured"),
};
