//! Finds the linters and formatters that a repository configures and no constraint runs.

use std::collections::BTreeSet;

use serde_json::Value;

use super::parse::Document;
use super::scripts::collect_scripts;
use crate::error::Result;
use crate::host::project::Project;
use crate::report::Finding;
use crate::util::{path, wildcard};

/// The maximum directory depth at which a linter config is detected, such as 2 for `packages/web/`.
const MAX_CONFIG_DEPTH: usize = 2;
const MANIFESTS: [&str; 6] = ["pyproject.toml", "setup.cfg", "tox.ini", "Cargo.toml", "package.json", "Gemfile"];

/// For each linter: its command names, its config file patterns, and the text that identifies it in a manifest.
const LINTERS: [(&[&str], &str, &str); 25] = [
    (&["eslint"], ".eslintrc* eslint.config.*", "\"eslint\":"),
    (&["prettier"], ".prettierrc* prettier.config.*", "\"prettier\":"),
    (&["biome"], "biome.json*", ""),
    (&["oxlint"], ".oxlintrc*", ""),
    (&["stylelint"], ".stylelintrc* stylelint.config.*", ""),
    (&["tsc"], "tsconfig.json", ""),
    (&["ruff"], ".ruff.toml ruff.toml", "[tool.ruff"),
    (&["black"], "", "[tool.black]"),
    (&["flake8"], ".flake8", "[flake8]"),
    (&["pylint"], ".pylintrc pylintrc", "[tool.pylint"),
    (&["mypy"], ".mypy.ini mypy.ini", "[tool.mypy]"),
    (&["pyright", "basedpyright"], "pyrightconfig.json", "[tool.pyright]"),
    (&["clippy"], ".clippy.toml clippy.toml", "lints.clippy]"),
    (&["rustfmt", "fmt"], ".rustfmt.toml rustfmt.toml", ""),
    (&["golangci"], ".golangci.*", ""),
    (&["rubocop"], ".rubocop.yml", ""),
    (&["shellcheck"], ".shellcheckrc", ""),
    (&["markdownlint"], ".markdownlint*", ""),
    (&["yamllint"], ".yamllint*", ""),
    (&["hadolint"], ".hadolint.y*ml", ""),
    (&["gitleaks"], ".gitleaks.toml", ""),
    (&["semgrep"], ".semgrep.y*ml", ""),
    (&["swiftlint"], ".swiftlint.yml", ""),
    (&["phpstan"], "phpstan.neon*", ""),
    (&["checkstyle"], "checkstyle.xml", ""),
];

/// Returns a finding at the config file of each linter that no slot runs.
pub(super) fn find_undeclared_linters(project: Project<'_>, document: &Document) -> Result<Vec<Finding>> {
    let mut files = project.host.walk(project.root)?;
    files.retain(|file| file.matches('/').count() <= MAX_CONFIG_DEPTH);
    files.sort_by_key(|file| file.matches('/').count());
    let manifests = files.iter().filter(|file| MANIFESTS.contains(&path::file_name(file)));
    let manifests: Vec<_> = manifests.filter_map(|file| Some((file, project.read_text(file).ok()?))).collect();
    let names: Vec<_> = files.iter().map(|file| path::file_name(file)).collect();
    let command_words = collect_command_words(project, document, &manifests);
    let check_linter = |(words, config, marker): &(&[&str], &str, &str)| {
        let name = words.first().filter(|_| !words.iter().any(|word| command_words.contains(*word)))?;
        let find_index = |pattern: &str| names.iter().position(|name| wildcard::is_match(pattern, name));
        let config_file = config.split_whitespace().filter_map(find_index).min().and_then(|index| files.get(index));
        let find_manifest =
            || manifests.iter().find(|(_, text)| !marker.is_empty() && text.contains(marker)).map(|(file, _)| *file);
        let message =
            format!("`{name}` is configured here, but no constraint runs it; declare it with `harness constrain`");
        config_file.or_else(find_manifest).map(|file| Finding::with_location(file, None, message))
    };
    Ok(LINTERS.iter().filter_map(check_linter).collect())
}

/// Collects the words of every deterministic tool and of the scripts, recipes and workflows that it references.
fn collect_command_words(
    project: Project<'_>,
    document: &Document,
    manifests: &[(&String, String)],
) -> BTreeSet<String> {
    let packages: Vec<Value> = manifests.iter().filter_map(|(_, text)| serde_json::from_str(text).ok()).collect();
    let tools = document.slots.iter().filter(|slot| slot.enforcement.runs_tool());
    let tools = tools.filter_map(|slot| slot.source.get_field("tool")).map(String::from).collect();
    let scripts = collect_scripts(project, &packages, tools);
    scripts.iter().flat_map(|script| script.split(|c: char| !c.is_alphanumeric())).map(str::to_lowercase).collect()
}
