//! The git hook and CI workflow that enforce the constraints, and the agents' slash commands for them.

use super::{SetupContext, SetupPart};
use crate::error::Result;
use crate::host::git::Git;
use crate::setup::{LAUNCHER, Plan, Platform};
use crate::util::path;
use crate::validation::constraints::{Document, FILE_NAMES};

pub(super) static GIT_HOOK: SetupPart = SetupPart {
    name: "git-hook",
    description: "a pre-commit hook that enforces the constraints in HARNESS.md",
    plan: plan_git_hook,
};

pub(super) static CI: SetupPart = SetupPart {
    name: "ci",
    description: "a GitHub workflow that enforces them on pull requests and on a schedule",
    plan: plan_workflow,
};

const WORKFLOW: &str = ".github/workflows/harness.yml";

/// The name, description and instructions of each command. `{harness}` is replaced with the launcher command.
const COMMANDS: [(&str, &str, &str); 3] = [
    (
        "harness-audit",
        "Run every constraint in HARNESS.md and update its Status section",
        "Run `{harness} audit` in the project root, with `--write` if there is a HARNESS.md. \
         Exit code 1 means findings, not a fault.\n\n\
         Tell the user what failed, what cannot run and which linters no constraint declares, with the remedy that \
         the output gives for each. Change nothing else unless they ask.",
    ),
    (
        "harness-status",
        "Show each constraint in HARNESS.md with its enforcement, loop and last result",
        "Run `{harness} status` in the project root and show the user its output. It runs no check.\n\n\
         Point out the constraints that are unverified, cannot run or last failed.",
    ),
    (
        "harness-constrain",
        "Add a constraint to HARNESS.md, or promote one to a stricter enforcement",
        "Find out which rule the user wants enforced. Run `{harness} status` in the project root: if a constraint \
         there means the same, use its name, which promotes it.\n\n\
         Then run `{harness} constrain --name NAME --rule RULE --scope SCOPE`, where the scope is `commit`, `pr` or \
         `weekly`. Where a command can decide the rule by its exit code, add `--tool COMMAND`; otherwise add \
         `--enforcement agent`. `--files GLOB` narrows it, and `{files}` in the command receives those files.\n\n\
         Report what the trial of the tool said. Do not edit the file by hand.",
    ),
];

fn plan_git_hook(plan: &mut Plan<'_>, _: &SetupContext) -> Result<()> {
    ensure_constraints_file(plan)?;
    plan.add_git_hook("pre-commit", "constraints", "verify --scope commit --staged")
}

fn plan_workflow(plan: &mut Plan<'_>, _: &SetupContext) -> Result<()> {
    ensure_constraints_file(plan)?;
    let project = plan.project;
    let directory = Git::discover(project)
        .and_then(|git| path::strip_directory_prefix(git.repository_root, project.root))
        .unwrap_or_default();
    let file = path::normalize(&("../".repeat(directory.split_terminator('/').count()) + WORKFLOW));
    let directory = serde_json::json!(if directory.is_empty() { "." } else { directory }).to_string();
    let is_new = plan.get_text(&file)?.is_none();
    plan.generate_file(&file, &include_str!("../templates/workflow.yml").replace("FOLDER", &directory))?;
    if is_new {
        plan.add_note(format!(
            "{WORKFLOW} installs harness from the git URL in the repository variable HARNESS_SOURCE; set it"
        ));
    }
    Ok(())
}

/// Creates `HARNESS.md` if it is missing, because the hook and the workflow fail without it.
fn ensure_constraints_file(plan: &mut Plan<'_>) -> Result<()> {
    let [file, _] = FILE_NAMES;
    if Document::load(plan.project)?.is_none() {
        plan.generate_file(file, "# Harness\n\n## Constraints\n\n<!-- Add one with `harness constrain`. -->\n")?;
    }
    Ok(())
}

/// Generates `/harness-audit`, `/harness-status` and `/harness-constrain` in the format that `platform` loads.
pub(in crate::setup) fn plan_slash_commands(plan: &mut Plan<'_>, platform: &Platform) -> Result<()> {
    for (name, description, body) in COMMANDS {
        let body = body.replace("{harness}", &format!("sh {LAUNCHER}"));
        let with_front_matter = format!("---\ndescription: {description}\n---\n\n{body}\n");
        let (file, content) = match platform.name {
            "claude" => (format!(".claude/commands/{name}.md"), with_front_matter),
            "opencode" => (format!(".opencode/commands/{name}.md"), with_front_matter),
            "cursor" => (format!(".cursor/commands/{name}.md"), format!("# {description}\n\n{body}\n")),
            "gemini" => (
                format!(".gemini/commands/{name}.toml"),
                format!("description = \"{description}\"\nprompt = '''\n{body}\n'''\n"),
            ),
            // These two load no commands from a project, but let a user call a skill by name.
            "codex" | "copilot" => (
                format!(".agents/skills/{name}/SKILL.md"),
                with_front_matter.replacen('\n', &format!("\nname: {name}\n"), 1),
            ),
            _ => continue,
        };
        plan.generate_file(&file, &content)?;
    }
    Ok(())
}
