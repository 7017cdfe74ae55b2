//! Detects hook matchers that match no tool.

use crate::effects::is_word_in;
use crate::validation::lint::dialects::{CLAUDE, CLAUDE_TOOLS, Dialect, find_miscased_tool};

#[rustfmt::skip]
const TOOL_EVENTS: &[&str] = &[
    "PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "BeforeTool", "AfterTool", "preToolUse",
    "postToolUse",
];

/// Returns why `matcher`, or one of its alternatives, can never match.
pub(super) fn check_matcher(dialect: &Dialect, event: &str, matcher: &str) -> Option<String> {
    if !is_word_in(event, TOOL_EVENTS) || matcher.chars().all(|c| c == '*') {
        return None;
    }
    let is_claude = dialect.is_same_agent(&CLAUDE);
    if matcher.chars().all(|c| c.is_alphanumeric() || "_-|, ".contains(c)) {
        let names: Vec<&str> = matcher.split(['|', ',']).map(str::trim).collect();
        let find_renamed_tool = |name: &str| {
            dialect.hook_schema.renamed_tools.iter().find(|(claude_name, _)| *claude_name == name).map(|entry| entry.1)
        };
        let get_native_name = |name: &str| if is_claude { find_miscased_tool(name) } else { find_renamed_tool(name) };
        // A matcher shared by several agents lists each agent's name for the tool.
        let (name, native_name) = names
            .iter()
            .find_map(|name| Some((name, get_native_name(name).filter(|native_name| !names.contains(native_name))?)))?;
        return Some(format!("{} calls that tool `{native_name}`, not `{name}`", dialect.name));
    }
    let Some(Ok(pattern)) =
        (!crate::util::regex::has_subroutine_call(matcher)).then(|| fancy_regex::Regex::new(matcher))
    else {
        return matcher
            .contains(['(', '[', '*'])
            .then(|| format!("`{matcher}` is not a regular expression"))
            .filter(|_| !matcher.contains('{'));
    };
    let matches_arguments =
        matcher.contains("==") || matcher.split_once('(').is_some_and(|(tool, _)| is_word_in(tool, CLAUDE_TOOLS));
    let matches_a_tool = || CLAUDE_TOOLS.iter().copied().any(|tool| pattern.is_match(tool).unwrap_or(true));
    (is_claude && matches_arguments && !matches_a_tool())
        .then(|| format!("`{matcher}` looks at a call's arguments, which only the handler's `if` can"))
}
