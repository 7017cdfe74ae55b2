//! Rewrites the paths of a call from another checkout so that they refer to this one.

use super::RecordedCall;
use crate::model::event::Action;
use crate::util::path;

pub(super) fn relocate_call(root: &str, recorded: &mut RecordedCall) {
    let from = recorded.root.as_str();
    if from == root || path::parent(from).is_none() {
        return;
    }
    let move_path = |text: &mut String| {
        if let Some(rest) = path::strip_directory_prefix(from, &path::normalize(text)) {
            *text = path::join(root, rest);
        }
    };
    move_path(&mut recorded.cwd);
    for action in &mut recorded.call.actions {
        match action {
            Action::Shell { command, cwd } => {
                *command = replace_directory(command, from, root);
                cwd.iter_mut().for_each(move_path);
            }
            Action::Read { path }
            | Action::Search { path, .. }
            | Action::Write { path, .. }
            | Action::Delete { path } => {
                move_path(path);
            }
        }
    }
}

/// Replaces the directory `from` with `to` in `command`. `/app` does not match in `/app-old` or `/mnt/app`.
fn replace_directory(command: &str, from: &str, to: &str) -> String {
    let is_name_char = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let mut parts = command.split(from);
    let mut rewritten = parts.next().unwrap_or_default().to_owned();
    for after in parts {
        let is_whole = !rewritten.ends_with(is_name_char) && !after.starts_with(is_name_char);
        rewritten.extend([if is_whole { to } else { from }, after]);
    }
    rewritten
}
