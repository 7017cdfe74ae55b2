//! Finds the references that a copy must redirect, and the imports that make a copy unnecessary.

use std::collections::BTreeSet;
use std::ops::Bound;

use crate::formats::markdown::{self, MentionKind};
use crate::host::project::Project;
use crate::util::path;

/// The longest path, in bytes, that is looked up.
const MAX_PATH_BYTES: usize = 512;
/// The depth to which Claude Code follows imports.
const MAX_IMPORT_DEPTH: usize = 5;
/// The ends of the expressions that expand to the project root.
const ROOT_EXPRESSIONS: [&str; 4] = ["PROJECT_DIR", "PROJECT_ROOT", "--show-toplevel)", "]("];

/// Replaces the directory `from` with `to` in each path in `text` that names one of `files`, or a directory or pattern
/// that covers one. `files` are relative to `from`.
pub(super) fn rewrite_references(text: &str, from: &str, to: &str, files: &BTreeSet<String>) -> String {
    let (mut rewritten, mut end) = (String::with_capacity(text.len()), 0);
    for (start, _) in text.match_indices(&[from, "/"].concat()) {
        let (before, after) = (text.get(..start).unwrap_or_default(), text.get(start + from.len() + 1..));
        if starts_project_path(before) && is_mirrored(after.unwrap_or_default(), files) {
            rewritten.extend([text.get(end..start).unwrap_or_default(), to]);
            end = start + from.len();
        }
    }
    rewritten + text.get(end..).unwrap_or_default()
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.".contains(c)
}

/// Whether a path that follows `before` is in the project, and not in a URL, the home or another directory.
fn starts_project_path(mut before: &str) -> bool {
    while let Some(rest) = before.strip_suffix("../").or_else(|| before.strip_suffix("./")) {
        before = rest;
    }
    match before.strip_suffix('/') {
        Some(parent) => ROOT_EXPRESSIONS.iter().any(|root| parent.trim_end_matches(['"', '}']).ends_with(root)),
        None => !before.ends_with(is_name_char),
    }
}

/// Whether `text` starts with the path of one of `files`, or of a directory or pattern that covers one.
fn is_mirrored(text: &str, files: &BTreeSet<String>) -> bool {
    let has_prefix = |prefix: &str| {
        let mut from_prefix = files.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        from_prefix.next().is_some_and(|file| file.starts_with(prefix))
    };
    let line = text.get(..text.floor_char_boundary(MAX_PATH_BYTES)).unwrap_or_default();
    // A name can contain spaces and punctuation, so each delimiter is tried as the end of the path.
    let delimiters = line.char_indices().filter(|(_, c)| !is_name_char(*c) && *c != '/').chain([(line.len(), ' ')]);
    for (end, delimiter) in delimiters {
        let candidate = line.get(..end).unwrap_or_default();
        let name = candidate.trim_end_matches('.');
        let is_directory = !delimiter.is_alphanumeric()
            && (name.is_empty() || has_prefix(&format!("{}/", name.trim_end_matches('/'))));
        if files.contains(name) || is_directory || ("*?<{$".contains(delimiter) && has_prefix(candidate)) {
            return true;
        }
        if !has_prefix(candidate) {
            break;
        }
    }
    false
}

/// Whether the instruction file `source` imports `target` with `@`, directly or through other imports.
pub(super) fn imports_file(project: Project<'_>, source: &str, target: &str) -> bool {
    let target = project.path(target);
    let mut files = BTreeSet::from([project.path(source)]);
    for _ in 0..MAX_IMPORT_DEPTH {
        files = files.iter().flat_map(|file| list_imports(project, file)).collect();
        if files.iter().any(|file| file.eq_ignore_ascii_case(&target)) {
            return true;
        }
    }
    false
}

/// Whether `content` names the file `target` outside headings, in a link or as text. `@` imports are not counted.
pub(super) fn mentions_file(content: &[u8], target: &str) -> bool {
    let text = String::from_utf8_lossy(content);
    let lines = crate::util::text::strip_bom(&text).lines().filter(|line| !line.starts_with('#'));
    let mut words = lines.flat_map(|line| line.split(|c| !is_name_char(c) && c != '/' && c != '@'));
    words.any(|word| {
        word.trim_start_matches("./").trim_start_matches('/').trim_end_matches('.').eq_ignore_ascii_case(target)
    })
}

fn list_imports(project: Project<'_>, file: &str) -> Vec<String> {
    let text = project.is_file(file).then(|| project.read_text(file).ok()).flatten().filter(|text| text.contains('@'));
    let mentions = text.iter().flat_map(|text| markdown::find_mentions(text));
    let imports = mentions.filter(|mention| mention.kind == MentionKind::At);
    let directory = path::parent(file).unwrap_or_default();
    imports.map(|import| path::join(directory, import.text.trim_end_matches(['.', ',', ';', ':', ')']))).collect()
}
