//! Command lines that run each agent as a reviewer: non-interactive, read-only and with the prompt on stdin.

use crate::config::constraints::Constraints;
use crate::host::Program;
use crate::util::text::shell_quote;
use crate::validation::constraints::Reviewer;

const CLAUDE_COMMAND: &[&str] = &[
    "claude",
    "--print",
    "--tools=Read,Grep,Glob",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    r#"--settings={"disableAllHooks":true}"#,
];
const CODEX_COMMAND: &[&str] =
    &["codex", "exec", "--sandbox=read-only", "--skip-git-repo-check", "--ephemeral", "--color=never"];
const GEMINI_COMMAND: &[&str] = &[
    "gemini",
    "--approval-mode=default",
    "--skip-trust",
    "--extensions=none",
    "--allowed-mcp-server-names=none",
    "--prompt=Reply now, with the JSON object alone.",
    "--policy",
    GEMINI_POLICY_FILE,
];
const GEMINI_POLICY_FILE: &str = ".harness/state/reviewer-policy.toml";
/// No approval mode is sufficient by itself: tools that the user's settings allow would still run.
const GEMINI_POLICY: &str = r#"[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ["read_file", "list_directory", "grep_search", "glob"]
decision = "allow"
priority = 999
"#;

/// Builds the reviewer that `constraints.reviewer` specifies, which is a preset name or a shell command.
pub fn build_reviewer(config: &Constraints) -> Option<Reviewer> {
    let line = config.reviewer.as_deref().map(str::trim).filter(|line| !line.is_empty())?;
    let extra_args = || config.reviewer_args.iter();
    let preset = |words: &[&str]| {
        let words = words.iter().map(|word| (*word).to_owned()).chain(extra_args().cloned());
        Reviewer::new(Program::Exec(words.collect()))
    };
    Some(match line.to_lowercase().as_str() {
        "claude" => Reviewer { attaches_mentions: true, ..preset(CLAUDE_COMMAND) },
        "codex" => preset(CODEX_COMMAND),
        "gemini" => Reviewer {
            attaches_mentions: true,
            settings: Some((GEMINI_POLICY_FILE, GEMINI_POLICY)),
            ..preset(GEMINI_COMMAND)
        },
        _ => Reviewer::new(Program::Shell(
            extra_args().fold(line.into(), |line, word| format!("{line} {}", shell_quote(word))),
        )),
    })
}
