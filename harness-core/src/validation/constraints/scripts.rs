//! Follows commands into the scripts, recipes and hook configs that they run.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::host::project::Project;

/// The maximum number of script indirections to follow, such as from `make lint` to `npm run lint` to `eslint`.
const MAX_INDIRECTIONS: usize = 3;

/// Returns `texts` and the scripts that they reference, without comment lines. `packages` are parsed `package.json`
/// files.
pub(super) fn collect_scripts(project: Project<'_>, packages: &[Value], mut texts: Vec<String>) -> Vec<String> {
    let recipes = ["Makefile", "justfile"].map(|file| project.read_text(file).unwrap_or_default()).join("\n");
    let expand = |word: &str| {
        let scripts = packages.iter().filter_map(|package| package.get("scripts")?.get(word)?.as_str());
        let file = match word {
            "pre-commit" | "prek" => ".pre-commit-config.yaml",
            "lefthook" => "lefthook.yml",
            _ if word.starts_with("pre-commit/action@") => ".pre-commit-config.yaml",
            _ if word.ends_with(".sh") || word.contains(".github/workflows/") => word,
            _ => "",
        };
        let text = Some(file).filter(|file| project.is_file(file)).and_then(|file| project.read_text(file).ok());
        scripts.map(String::from).chain(text).chain([extract_recipe(&recipes, word)]).collect::<Vec<_>>()
    };
    let (mut collected, mut seen) = (Vec::new(), BTreeSet::new());
    for _ in 0..=MAX_INDIRECTIONS {
        let scripts: Vec<_> = texts.iter().map(|text| strip_comment_lines(text)).collect();
        let words = scripts.iter().flat_map(|script| split_words(script));
        texts = words.filter(|word| seen.insert((*word).to_owned())).flat_map(expand).collect();
        collected.extend(scripts);
    }
    collected
}

/// Splits `script` at whitespace, quotes and shell operators.
pub(super) fn split_words(script: &str) -> impl Iterator<Item = &str> {
    script.split(|c: char| c.is_whitespace() || "`'\";&|()".contains(c)).filter(|word| !word.is_empty())
}

fn strip_comment_lines(text: &str) -> String {
    text.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n")
}

/// Returns the prerequisites and commands of `target` in `makefile`.
fn extract_recipe(makefile: &str, target: &str) -> String {
    let mut lines = makefile.lines().skip_while(|line| line.split_once(':').is_none_or(|(name, _)| name != target));
    let first = lines.next();
    first.into_iter().chain(lines.take_while(|line| line.starts_with(['\t', ' ']))).collect::<Vec<_>>().join("\n")
}
