//! Detects deny rules that Claude Code accepts but never applies. Each case was observed in the client.

use std::collections::BTreeSet;

use super::dialects;
use super::tree::LintTree;
use crate::effects::is_word_in;

/// Top-level directories which indicate that a pattern starting with a single `/` was meant as an absolute path.
const SYSTEM_DIRECTORIES: &[&str] = &["Users", "home", "etc", "root", "var", "private"];

/// Returns why `rule` has no effect. Returns `None` if it is valid or `all_rules` contains its valid equivalent.
pub(super) fn check_deny_rule(tree: &LintTree<'_>, rule: &str, all_rules: &BTreeSet<&str>) -> Option<String> {
    let (tool, rest) = rule.split_once('(').unwrap_or((rule, "*)"));
    let is_tool = !tool.is_empty()
        && (tool.starts_with("mcp__") || !tool.contains([' ', ':']))
        && dialects::find_miscased_tool(tool).is_none();
    let Some(pattern) = rest.strip_suffix(')').filter(|_| is_tool) else {
        return Some("it is not `Tool` or `Tool(pattern)`".into());
    };
    let (reason, valid_rule) = match tool {
        _ if pattern == "*" => return None,
        "Write" | "MultiEdit" => ("only `Edit` rules are compared with paths", format!("Edit({pattern})")),
        "Glob" | "Grep" => ("only `Read` rules are compared with paths", format!("Read({pattern})")),
        "Bash" => ("`command:` is not part of a command", format!("Bash({})", pattern.strip_prefix("command:")?)),
        "Read" | "Edit" => {
            let (directory, _) = pattern.strip_prefix('/')?.split_once('/')?;
            if !is_word_in(directory, SYSTEM_DIRECTORIES) || tree.path_exists(directory) {
                return None;
            }
            ("an absolute path starts with `//`", format!("{tool}(/{pattern})"))
        }
        _ => return None,
    };
    (!all_rules.contains(valid_rule.as_str())).then(|| format!("{reason}, as in `{valid_rule}`"))
}
