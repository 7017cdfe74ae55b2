//! Finds a project's secret files, and reads their values.

use std::collections::VecDeque;

use crate::effects::is_word_in;
use crate::host::FileKind;
use crate::host::project::Project;
use crate::util::redact::{KnownSecret, is_generated};
use crate::util::{path, text};
use crate::workspace::is_build_output;

/// The number of directory entries that are searched for secret files at the start of a session.
pub(crate) const FULL_SEARCH_ENTRIES: usize = 20_000;
/// The same at later events, before which the user may have added a file.
pub(crate) const QUICK_SEARCH_ENTRIES: usize = 2_000;
/// A larger file is not searched for values.
const MAX_FILE_BYTES: u64 = 1 << 20;
/// The length from which the single word in a `.key` file is a key.
pub(crate) const MIN_KEY_LENGTH: usize = 16;
/// File name components that indicate a public file, or source code that handles secrets.
#[rustfmt::skip]
pub(crate) const PUBLIC_NAME_PARTS: &[&str] = &[
    "example", "examples", "sample", "samples", "template", "tmpl", "tpl", "dist", "defaults", "default", "schema",
    "dummy", "fake", "version", "versions", "pub", "public", "md", "ts", "js", "mjs", "cjs", "py", "process", "meta",
];
/// Files that mix settings with secrets.
const SETTINGS_FILES: &[&str] = &[".envrc", ".npmrc", ".pypirc", "credentials.json", "local.settings.json"];
const TEMPLATE_SUFFIXES: [&str; 3] = [".example", ".sample", ".template"];
/// Directories whose secret files belong to tests or to other projects.
const SKIPPED_DIRECTORIES: &[&str] = &["vendor", "third_party", "fixtures", "__fixtures__", "testdata"];
/// The hidden directories that are searched.
const HIDDEN_DIRECTORIES: &[&str] = &[".streamlit", ".dlt", ".devcontainer", ".vercel", ".kamal", ".secrets", ".envs"];

/// Whether the lower-case file name `name` is that of a dotenv file or of a template for one.
pub(crate) fn is_env_file_name(name: &str) -> bool {
    name.ends_with(".env") || [".env.", ".env-", ".env_", ".dev.vars"].iter().any(|prefix| name.starts_with(prefix))
}

/// Whether the lower-case file name `name` is that of a file such as `secrets.toml`.
pub(crate) fn is_secrets_document_name(name: &str) -> bool {
    let extension = name.trim_start_matches('.').strip_prefix("secrets");
    extension.is_some_and(|extension| is_word_in(extension, &["", ".toml", ".yaml", ".yml", ".json"]))
}

/// Whether the lower-case file name `name` is that of a Terraform state or of its backup.
pub(crate) fn is_terraform_state_name(name: &str) -> bool {
    name.trim_end_matches(".backup").ends_with(".tfstate")
}

/// Whether the values in `file` are secrets. A Terraform state, which may be large, counts only if `is_accessed`.
pub(crate) fn is_secret_file(file: &str, is_accessed: bool) -> bool {
    let name = path::file_name(file).to_ascii_lowercase();
    let has_secret_name = is_env_file_name(&name)
        || is_secrets_document_name(&name)
        || is_word_in(&name, SETTINGS_FILES)
        || name.ends_with(".tfvars")
        || name.ends_with(".key")
        || (is_accessed && is_terraform_state_name(&name));
    has_secret_name && !name.split(['.', '-', '_']).any(|part| is_word_in(part, PUBLIC_NAME_PARTS))
}

/// Returns the secret files directly in the absolute `directory`.
pub(crate) fn list_secret_files(project: Project<'_>, directory: &str) -> Vec<String> {
    let entries = project.host.list(directory).unwrap_or_default().into_iter();
    let files = entries.filter(|entry| entry.kind != FileKind::Folder && is_secret_file(&entry.name, false));
    files.map(|entry| path::join(directory, &entry.name)).collect()
}

/// Returns the secret files in the project's subdirectories, relative to the root and nearest first. The search stops
/// after `max_entries` directory entries.
pub(crate) fn find_nested_secret_files(project: Project<'_>, max_entries: usize) -> Vec<String> {
    let (mut files, mut pending, mut entry_count) = (Vec::new(), VecDeque::from([String::new()]), 0);
    while let Some(prefix) = pending.pop_front().filter(|_| entry_count < max_entries) {
        for entry in project.host.list(&path::join(project.root, &prefix)).unwrap_or_default() {
            entry_count += 1;
            if entry.kind == FileKind::Folder {
                pending.extend(is_searched_directory(&entry.name).then(|| format!("{prefix}{}/", entry.name)));
            } else if !prefix.is_empty() && is_secret_file(&entry.name, false) {
                files.push(format!("{prefix}{}", entry.name));
            }
        }
    }
    files
}

fn is_searched_directory(name: &str) -> bool {
    match name.starts_with('.') {
        true => is_word_in(name, HIDDEN_DIRECTORIES),
        false => !is_build_output(name) && !is_word_in(name, SKIPPED_DIRECTORIES),
    }
}

/// Returns the text of the absolute `file`, unless it is not a regular file or exceeds `MAX_FILE_BYTES`.
pub(crate) fn read_small_file(project: Project<'_>, file: &str) -> Option<String> {
    // A secret manager can mount `.env` as a FIFO, and opening one blocks.
    project.host.stat(file).filter(|metadata| metadata.kind == FileKind::File && metadata.len <= MAX_FILE_BYTES)?;
    Some(match String::from_utf8(project.host.read_regular(file).ok()?.0) {
        Ok(content) => text::strip_bom(&content).into(),
        Err(error) => text::decode_bytes(error.as_bytes()).into(),
    })
}

/// Returns the secrets in the absolute `file`.
pub(crate) fn read_secrets(project: Project<'_>, file: &str) -> Vec<KnownSecret> {
    let content = read_small_file(project, file).unwrap_or_default();
    if !file.ends_with(".key") {
        return KnownSecret::parse_file(&content);
    }
    let key = Some(content.trim()).filter(|key| is_generated(key, MIN_KEY_LENGTH));
    key.map(|key| KnownSecret::new("key-file", key)).into_iter().collect()
}

/// Returns the text of the templates beside the absolute `file`, such as `.env.example`. Their values are public.
pub(super) fn read_templates(project: Project<'_>, file: &str) -> String {
    let dotenv_file = path::join(path::parent(file).unwrap_or_default(), ".env");
    let stems = std::iter::once(file).chain((dotenv_file != file).then_some(dotenv_file.as_str()));
    let templates = stems.flat_map(|stem| TEMPLATE_SUFFIXES.map(|suffix| [stem, suffix].concat()));
    templates.filter_map(|template| read_small_file(project, &template)).collect()
}
