//! Checks the byte limits above which an agent truncates or skips a router.

use super::OVERRIDE_ROUTER;
use crate::util::{path, text};
use crate::validation::lint::diagnostics::Diagnostics;
use crate::validation::lint::dialects::{self, CODEX};
use crate::validation::lint::rules::ROUTER_SIZE;
use crate::validation::lint::tree::LintTree;

/// Checks the size of the router `file`. Codex's limit applies to a nested router together with those above it.
pub(super) fn check_size(
    tree: &LintTree<'_>,
    file: &str,
    is_nested: bool,
    bytes: &[u8],
    diagnostics: &mut Diagnostics,
) {
    let name = Some(path::file_name(file)).filter(|name| *name != OVERRIDE_ROUTER).unwrap_or(CODEX.router.0);
    let Some(dialect) = dialects::ALL.iter().find(|dialect| dialect.router.0 == name) else { return };
    let Some(default) = dialect.router.1 else { return };
    diagnostics.mark_checked(&[&ROUTER_SIZE]);
    let is_codex = dialect.is_same_agent(&CODEX);
    let directory = path::parent(file).unwrap_or("");
    let inherited_size = if is_codex && is_nested { compute_inherited_size(tree, directory) } else { 0 };
    if inherited_size + bytes.len() <= default {
        return;
    }
    let max_bytes = is_codex.then(|| read_codex_size_limit(tree)).flatten().unwrap_or(default);
    // If the routers above exceed the limit, the finding is theirs.
    let Some(remaining) = max_bytes.checked_sub(inherited_size) else { return };
    let Some(kept) = bytes.get(..remaining).filter(|_| bytes.len() > remaining) else { return };
    let line = text::line_number_at(&text::decode_bytes(kept), usize::MAX);
    let effect = if is_codex { "drops everything from this line on" } else { "does not load it" };
    let (inherited, condition) = match inherited_size {
        0 => Default::default(),
        _ => (format!(" and the routers above it {inherited_size}"), format!(" when it starts in `{directory}`")),
    };
    let message = format!(
        "it has {} bytes{inherited}, exceeding the limit of {max_bytes}, so {} {effect}{condition}",
        bytes.len(),
        dialect.name
    );
    diagnostics.add_violation(&ROUTER_SIZE, file, is_codex.then_some(line), message);
}

/// Returns the total size of the routers that Codex loads from the directories above `directory`.
fn compute_inherited_size(tree: &LintTree<'_>, directory: &str) -> usize {
    let ancestors = directory.match_indices('/').filter_map(|(index, _)| directory.get(..index)).chain([""]);
    let get_size = |ancestor: &str| {
        let stat = |name| tree.project.host.stat(&tree.project.path(&path::join(ancestor, name)));
        usize::try_from(stat(OVERRIDE_ROUTER).or_else(|| stat(CODEX.router.0))?.len).ok()
    };
    ancestors.filter_map(get_size).sum()
}

fn read_codex_size_limit(tree: &LintTree<'_>) -> Option<usize> {
    let agent_dir = tree.agent_directories.iter().find(|agent_dir| agent_dir.dialect.is_same_agent(&CODEX))?;
    let config = tree.project.read_text(&agent_dir.join_path("config.toml")).ok()?;
    crate::formats::json::from_toml(&config).ok()?.get("project_doc_max_bytes")?.as_u64()?.try_into().ok()
}
