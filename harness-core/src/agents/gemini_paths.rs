//! The corrections that Gemini CLI makes to a path after the hook has seen it.

use crate::host::project::Project;
use crate::model::event::{Action, ToolCall};
use crate::util::path;

/// Replaces each path in `call` with the one that Gemini CLI uses. `cwd` is absolute.
pub(super) fn resolve_paths(project: Project<'_>, cwd: &str, call: &mut ToolCall) {
    if call.name.starts_with("mcp__") {
        return;
    }
    let exists = |relative: &str| project.host.stat(&path::join(cwd, relative)).is_some();
    for action in &mut call.actions {
        let (Action::Read { path } | Action::Search { path, .. } | Action::Write { path, .. }) = action else {
            continue;
        };
        path.retain(|c| c != '\0');
        // The `@` stays if a name such as `@types` exists.
        if let Some(rest) = path.strip_prefix('@').map(|rest| rest.trim_start_matches(['/', '\\']))
            && !rest.is_empty()
            && !exists(path.split(['/', '\\']).next().filter(|first| *first != "@").unwrap_or(path))
        {
            *path = rest.into();
        }
    }
    if let [Action::Write { path, text, replaces: Some(old) }] = call.actions.as_slice()
        && !old.is_empty()
        && !path::is_absolute(path)
        && !exists(path)
    {
        let build_edit = |path| Action::Write { path, text: text.clone(), replaces: Some(old.clone()) };
        let edits: Vec<_> = find_by_suffix(project, cwd, path).into_iter().map(build_edit).collect();
        if !edits.is_empty() {
            call.actions = edits;
        }
    }
}

/// Returns the least deep files under `cwd` whose path ends with `suffix`. Gemini CLI searches breadth first through a
/// limited number of directories, so it may find one of them to be unique.
fn find_by_suffix(project: Project<'_>, cwd: &str, suffix: &str) -> Vec<String> {
    let suffix = suffix.replace('\\', "/");
    let mut files = project.host.walk(cwd).unwrap_or_default();
    files.retain(|file| file.ends_with(&suffix) && path::file_name(file) == path::file_name(&suffix));
    let count_separators = |file: &String| file.matches('/').count();
    let min_depth = files.iter().map(count_separators).min();
    files.retain(|file| Some(count_separators(file)) == min_depth);
    files
}
