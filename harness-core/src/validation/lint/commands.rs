//! Checks the frontmatter of Claude Code's slash commands.

use super::diagnostics::Diagnostics;
use super::dialects::CLAUDE;
use super::header::ParsedFrontmatter;
use super::plugins;
use super::rules::COMMAND_FRONTMATTER;
use super::tree::LintTree;
use crate::formats::markdown;
use crate::util::text;

pub(super) fn check_commands(tree: &LintTree<'_>, diagnostics: &mut Diagnostics) {
    for agent_dir in tree.list_all_directories().filter(|agent_dir| agent_dir.dialect.is_same_agent(&CLAUDE)) {
        for file in plugins::list_component_files(tree, agent_dir, "commands", true) {
            let Some(bytes) = tree.read(&file, &COMMAND_FRONTMATTER, diagnostics) else { continue };
            diagnostics.mark_checked(&[&COMMAND_FRONTMATTER]);
            let text = text::decode_bytes(&bytes);
            // A command needs no frontmatter.
            if markdown::split_frontmatter(&text).is_some() {
                let loaders = [(CLAUDE.name, CLAUDE.skills)];
                ParsedFrontmatter::read((&file, &bytes, &text), &loaders, &COMMAND_FRONTMATTER, diagnostics);
            }
        }
    }
}
