//! Detects plugins that OpenCode silently ignores, as observed in client 1.19.5.

use jsonc_parser::ast::Value;

use super::diagnostics::Diagnostics;
use super::document::{JsonDocument, JsonSyntax, get_field};
use super::rules::{HOOK_SCRIPT, HOOK_SHAPE};
use super::tree::LintTree;
use crate::util::{path, text};

const SYNTAX: JsonSyntax =
    JsonSyntax { agent_name: "OpenCode", comments: true, trailing_commas: true, bom: true, empty: true };
const SETTINGS_FILES: [&str; 4] =
    ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];
const PLUGIN_DIRECTORIES: [&str; 2] = [".opencode/plugins", ".opencode/plugin"];

pub(super) fn check_plugins(tree: &LintTree<'_>, diagnostics: &mut Diagnostics) {
    // The text of every file that could import a module that OpenCode does not load automatically.
    let mut sources = String::new();
    for file in SETTINGS_FILES {
        JsonDocument::open_with_syntax(tree, SYNTAX, file, diagnostics, |document, root, diagnostics| {
            diagnostics.mark_checked(&[&HOOK_SHAPE]);
            sources += document.text;
            if let Some(hooks) = get_field(root, "hooks").filter(|hooks| hooks.as_object().is_some()) {
                document.add_violation(
                    diagnostics,
                    &HOOK_SHAPE,
                    hooks,
                    "OpenCode uses plugins instead of `hooks`, and runs none",
                );
            }
            let listed =
                get_field(root, "plugin").and_then(Value::as_array).into_iter().flat_map(|list| &list.elements);
            for plugin in listed.filter_map(Value::as_string_lit).filter(|plugin| plugin.value.starts_with('.')) {
                diagnostics.mark_checked(&[&HOOK_SCRIPT]);
                if !tree.path_exists(&path::join(path::parent(file).unwrap_or_default(), &plugin.value)) {
                    let message =
                        format!("the plugin `{}` is missing, and OpenCode continues without it", plugin.value);
                    document.add_violation(diagnostics, &HOOK_SCRIPT, plugin, message);
                }
            }
        });
    }
    let files: Vec<_> = PLUGIN_DIRECTORIES.iter().flat_map(|directory| tree.list_files(directory, false)).collect();
    let filter_by_extension = |extensions: &'static [&str]| {
        files.iter().filter(|file| extensions.iter().any(|extension| file.ends_with(extension)))
    };
    for file in filter_by_extension(&[".js", ".ts"]) {
        diagnostics.mark_checked(&[&HOOK_SHAPE]);
        sources += &text::decode_bytes(&tree.read(file, &HOOK_SHAPE, diagnostics).unwrap_or_default());
    }
    for file in filter_by_extension(&[".mjs", ".cjs", ".mts", ".cts"]) {
        diagnostics.mark_checked(&[&HOOK_SHAPE]);
        let stem = path::file_name(file).split('.').next().unwrap_or_default();
        if !sources.contains(&format!("/{stem}")) {
            let message = "OpenCode loads only `.js` and `.ts` files from here; rename it, or list it under `plugin`";
            diagnostics.add_violation(&HOOK_SHAPE, file, None, message);
        }
    }
}
