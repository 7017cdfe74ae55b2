//! Checks that the files to which a skill refers exist.

use super::diagnostics::Diagnostics;
use super::links;
use super::rules::SKILL_LINK;
use super::skills::SKILL_FILE_NAME;
use super::tree::LintTree;
use crate::formats::markdown::{self, LineIndex, MentionKind};
use crate::util::path;

pub(super) fn check_references(
    tree: &LintTree<'_>,
    directory: &str,
    file: &str,
    text: &str,
    diagnostics: &mut Diagnostics,
) {
    let mut lines = None;
    // A skill about writing skills names the files of other skills.
    let shows_examples = text.contains(SKILL_FILE_NAME);
    for mention in markdown::find_mentions(text) {
        let target = match mention.kind {
            MentionKind::Link => links::parse_link(text, &mention).filter(|target| !target.starts_with('/')),
            MentionKind::Code if shows_examples => None,
            MentionKind::Code => {
                parse_bundled_path(tree, directory, &mention.text).filter(|_| !links::is_hypothetical(text, &mention))
            }
            MentionKind::ShellLine | MentionKind::At => None,
        };
        // A published skill runs in other projects, to which a path such as `.github/CODEOWNERS` refers.
        let is_in_other_project = |target: &str| {
            !directory.starts_with('.')
                && target.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
        };
        let Some(target) = target.filter(|target| !is_in_other_project(target)) else { continue };
        let relative_target = path::join(directory, &target);
        // The OS resolves `..` after symlinks, and a skill may also refer to files relative to the project root.
        let exists_at_real_path = || {
            let [directory, file] = [directory, file].map(|name| tree.project.host.resolve(&tree.project.path(name)));
            [directory.as_str(), path::parent(&file).unwrap_or("")]
                .iter()
                .any(|base| tree.path_exists(&path::join(base, &target)))
        };
        if !relative_target.starts_with("..")
            && !tree.path_exists(&relative_target)
            && !tree.path_exists(&target)
            && !exists_at_real_path()
        {
            let line = lines.get_or_insert_with(|| LineIndex::new(text)).line_number(mention.offset);
            diagnostics
                .add_violation(&SKILL_LINK, file, line, format!("`{target}` does not exist"))
                .suppress_if_ignored(&relative_target);
        }
    }
}

/// Returns the path in the code span `code` if it refers to one of the skill's own subdirectories.
fn parse_bundled_path(tree: &LintTree<'_>, directory: &str, code: &str) -> Option<String> {
    if let Some(relative_path) = code.strip_prefix("${CLAUDE_SKILL_DIR}/") {
        return links::parse_code_path(&format!("./{relative_path}")).map(path::normalize);
    }
    let target = path::normalize(links::parse_code_path(code)?);
    let (first, _) = target.split_once('/')?;
    // `scripts` and `assets` are common in projects, so they refer to the skill only if it has such a directory.
    let is_bundled = first == "references"
        || (["scripts", "assets"].contains(&first) && tree.path_exists(&path::join(directory, first)));
    (is_bundled && (tree.path_exists(&path::join(directory, &target)) || !tree.has_path_suffix(&target)))
        .then_some(target)
}
