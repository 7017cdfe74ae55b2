//! Generates the text of a new `startup-config.yaml`, with explanatory comments.

use super::formatters::{detect_formatters, render_formatters};
use super::proofs::select_proofs;
use super::toolchains::detect_toolchains;
use super::{AH_RULES, CORE_RULES, RELEASE_RULES};
use crate::config::stop::Proof;
use crate::host::git::Git;
use crate::host::project::Project;
use crate::setup::init::SetupChoices;

const HEADER: &str = "\
# Project rules for coding agents. `harness doctor` checks this file; `harness schema` lists every key.

tiers:
  # What every session and subagent needs before it works.
  tier1:
";

const TIER2_EXAMPLE: &str = r#"  # What is needed only when a subject comes up, by word or by path.
  tier2:
    # - name: schema
    #   source: rules/schema.md
    #   triggers: [migration]
    #   paths: ["db/migrations/**"]
"#;

const GIT_CLEAN: &str = "  - name: git-clean
    command: git status --porcelain
    validator: empty_output
    optional: true
    fail_message: There are uncommitted changes.
";

pub(super) const NO_CONFLICTS: &str = "  - name: no-merge-conflicts
    command: git diff --name-only --diff-filter=U
    validator: empty_output
";

const TOOLS_MISSING: &str = "    optional: true
    fail_message: The project's tools or dependencies are not installed.
";

const CROSS_CHECK: &str = "
# Counts that are compared with the project once the rules are read.
cross_check:
  expected_counts:
    empty-rule-files:
      command: find rules -name '*.md' -size 0 | wc -l
      expected: 0
";

const GUARDS_EXAMPLE: &str = r#"
# Built-in guards stop lost work, leaked secrets and changes to this set-up. Add your own:
# guards:
#   rules:
#     - {name: vendored, write: ["vendor/**"], reason: Patch upstream instead.}
"#;

const RULE_ZERO: &str = "
# Warns when an edit repeats what belongs in one of these files.
rule_zero:
  consolidated_files:
    MEMORY.md: [memory, pointer, reference, project state]
";

const STORE_ONLY: &str = "\
# The rules and settings are rows of the store. A key in this file overrides its row; `harness schema` lists every key.
";

pub(super) fn render_config(project: Project<'_>, choices: &SetupChoices) -> String {
    if choices.settings_in_store {
        return STORE_ONLY.into();
    }
    let (level, in_files) = (choices.level, !choices.rules_in_store);
    let in_git = Git::discover(project).is_some();
    let checks = render_checks(project, level, in_git);
    let text_if = |condition: bool, text: &str| if condition { text.to_owned() } else { String::new() };
    [
        HEADER.into(),
        text_if(in_files, &render_entry("core-rules", &[("source", CORE_RULES)])),
        text_if(in_files && !choices.no_ah_rules, &render_entry("ah-rules", &[("source", AH_RULES)])),
        text_if(!checks.is_empty(), &render_entry("infra-report", &[("type", "checks")])),
        text_if(!choices.no_backlog, &render_entry("backlog", &[("type", "backlog")])),
        text_if(!in_files, "  # The rules of both tiers are rows of the store's `rules` table.\n"),
        match level {
            _ if !in_files => String::new(),
            None => TIER2_EXAMPLE.into(),
            Some(..=2) => String::new(),
            Some(_) => {
                let release = render_entry("release", &[("source", RELEASE_RULES), ("triggers", "[deploy, publish]")]);
                format!("  # What is needed only when a subject comes up.\n  tier2:\n{release}")
            }
        },
        text_if(!checks.is_empty(), &format!("\n# These run when a session starts.\nchecks:\n{checks}")),
        format!("\ngates:\n  block_until_tier1: {}\n", level != Some(1)),
        text_if(level.is_none_or(|level| level >= 3), "  tier2_keyword_scan: true\n"),
        text_if(
            level.is_none(),
            "  # Rules arrive with the hook's answer; what does not fit is read.\n  delivery: inline\n",
        ),
        text_if(in_files && level >= Some(3), CROSS_CHECK),
        text_if(choices.has_stop_checks(), &render_stop_section(project, choices, in_git)),
        text_if(choices.has_stop_checks(), &render_formatters(&detect_formatters(project))),
        text_if(level == Some(4), RULE_ZERO),
        text_if(level != Some(1), GUARDS_EXAMPLE),
    ]
    .concat()
}

fn render_entry(name: &str, fields: &[(&str, &str)]) -> String {
    let fields: String = fields.iter().map(|(key, value)| format!("      {key}: {value}\n")).collect();
    format!("    - name: {name}\n{fields}")
}

fn render_checks(project: Project<'_>, level: Option<u8>, in_git: bool) -> String {
    let mut checks = String::from(match level {
        _ if !in_git => "",
        None => NO_CONFLICTS,
        Some(_) => GIT_CLEAN,
    });
    for toolchain in detect_toolchains(project).into_iter().filter(|_| level.is_none()) {
        checks += &format!("  - name: {}\n    command: {}\n{TOOLS_MISSING}", toolchain.name, toolchain.check_command);
    }
    checks
}

fn render_stop_section(project: Project<'_>, choices: &SetupChoices, in_git: bool) -> String {
    let strict = match choices.level {
        Some(_) => format!("  require_clean_repos: {in_git}\n  require_audit_pass: true\n"),
        None => String::new(),
    };
    let summary =
        if choices.level.and(choices.store.as_ref()).is_some() { "  require_session_summary: true\n" } else { "" };
    let proofs = render_proofs(&select_proofs(project, choices));
    format!(
        "\n# What must hold before the agent ends its turn.\nstop:\n  require_self_verification: true\n{strict}{summary}{proofs}"
    )
}

/// Renders the `proof` key, indented as a child of `stop`.
pub(super) fn render_proofs(proofs: &[Proof]) -> String {
    let entries = proofs.iter().map(|proof| {
        // A JSON string is valid YAML, and escapes any character in the command.
        let (command, exclude) = (serde_json::json!(proof.command), serde_json::json!(proof.exclude));
        let (exclude, timeout) = (exclude.to_string().replace("\",\"", "\", \""), proof.timeout.to_string());
        render_entry(&proof.name, &[("command", &command.to_string()), ("exclude", &exclude), ("timeout", &timeout)])
    });
    match entries.collect::<String>() {
        entries if entries.is_empty() => entries,
        entries => {
            format!(
                "  # Each runs when the session has changed a file that is not excluded, and must pass.\n  proof:\n{entries}"
            )
        }
    }
}
