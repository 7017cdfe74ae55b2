//! Parses a patch into write and delete actions.

use crate::model::event::Action;

/// Parses a patch in the agents' `*** Begin Patch` format, or else a unified diff.
///
/// A file that is moved is deleted at its old path and written at its new one.
///
/// ```
/// use harness_core::internal::model::patch;
/// use harness_core::event::Action;
/// let actions = patch::parse_actions("*** Begin Patch\n*** Delete File: old.rs\n*** End Patch");
/// assert_eq!(actions, [Action::Delete { path: "old.rs".into() }]);
/// ```
pub fn parse_actions(patch: &str) -> Vec<Action> {
    let mut actions = Vec::new();
    // In the `*** Begin Patch` format, `--- x` is the removal of a line that starts with two dashes.
    let is_diff = !patch.lines().any(|line| line.trim() == "*** Begin Patch");
    let mut old_file = "";
    for line in patch.lines() {
        // Agents accept a header at any indentation, with or without a space before the path.
        let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(':'));
        match (header.map(|(verb, path)| (verb, path.trim())), line.split_at_checked(4).filter(|_| is_diff)) {
            (Some(("Add File", path)), _) => actions.push(new_write_action(path, None)),
            (Some(("Update File", path)), _) => actions.push(new_write_action(path, Some(String::new()))),
            (Some(("Delete File", path)), _) => actions.push(Action::Delete { path: path.into() }),
            (Some(("Move to", path)), _) => {
                // Keep a preceding write that has content: a hunk line that resembles a move must not hide it.
                match actions.pop() {
                    Some(Action::Write { path, text, .. }) if text.is_empty() => actions.push(Action::Delete { path }),
                    other => actions.extend(other),
                }
                actions.push(new_write_action(path, Some(String::new())));
            }
            (_, Some(("--- ", file))) => old_file = parse_diff_path(file),
            (_, Some(("+++ ", file))) => actions.push(match parse_diff_path(file) {
                "/dev/null" => Action::Delete { path: old_file.into() },
                path => new_write_action(path, Some(String::new())),
            }),
            _ => match (actions.last_mut(), line.split_at_checked(1)) {
                (Some(Action::Write { text, .. }), Some(("+", added))) => text.extend([added, "\n"]),
                (Some(Action::Write { replaces: Some(old), .. }), Some(("-", removed))) => old.extend([removed, "\n"]),
                _ => {}
            },
        }
    }
    actions
}

fn new_write_action(path: &str, replaces: Option<String>) -> Action {
    Action::Write { path: path.into(), text: String::new(), replaces }
}

fn parse_diff_path(header: &str) -> &str {
    let file = header.split('\t').next().unwrap_or_default().trim();
    file.strip_prefix("a/").or_else(|| file.strip_prefix("b/")).unwrap_or(file)
}
