//! Finds the files that git must not track: secrets, one user's settings, and an agent's history and credentials.

use std::collections::BTreeSet;

use super::listing::{self, FileListing};
use super::tree::{ConfigScope, LintTree};
use crate::effects::is_word_in;
use crate::report::Finding;
use crate::util::{glob, path, redact, text};

/// The number of bytes read from a file to detect a secret.
const SAMPLE_BYTES: usize = 64 << 10;
const CREDENTIALS: &str = "contains credentials";
const HISTORY: &str = "contains the history of sessions";

/// Words in the name of a directory whose private keys protect nothing.
#[rustfmt::skip]
const TEST_WORDS: &[&str] = &[
    "test", "tests", "testing", "e2e", "spec", "bench", "benches", "benchmark", "benchmarks", "example", "examples",
];
const EXAMPLE_SUFFIXES: &[&str] = &["example", "sample", "template", "tpl", "dist", "defaults", "test", "vault"];

pub(super) fn find_sensitive_files(tree: &LintTree<'_>, listing: &FileListing) -> BTreeSet<Finding> {
    let check_file = |(file, is_tracked): (&str, bool)| {
        // An agent keeps writing to a user-level directory, so the next `git add` takes whatever is not ignored.
        let state = (is_tracked || tree.is_user_level).then(|| find_agent_state(tree, file)).flatten();
        let (path, reason) = state.or_else(|| Some((file, is_tracked.then(|| describe_secret(tree, file))??)))?;
        let status = if is_tracked { "tracks" } else { "does not ignore" };
        let kind = if path == file { "file" } else { "directory" };
        Some(Finding::with_location(path, None, format!("git {status} this {kind}, which {reason}")))
    };
    listing.iter().filter_map(check_file).collect()
}

/// If `file` is an agent's history or login, returns it or its history directory, and what that contains.
fn find_agent_state<'f>(tree: &LintTree<'_>, file: &'f str) -> Option<(&'f str, &'static str)> {
    // Claude Code keeps copies of this file in `backups`.
    if tree.is_user_level && file.strip_prefix("backups/").unwrap_or(file).starts_with(".claude.json") {
        return Some((file, CREDENTIALS));
    }
    tree.agent_directories.iter().find_map(|agent_dir| {
        let relative_path = match agent_dir.directory.as_str() {
            "" => file,
            directory => file.strip_prefix(directory)?.strip_prefix('/')?,
        };
        let is_user_scope = agent_dir.scope == ConfigScope::User;
        match relative_path.split_once('/') {
            // `projects` also has each project's memory, which people version on purpose.
            Some((first, rest)) if is_user_scope => {
                let is_history = (is_word_in(first, agent_dir.dialect.history_directories)
                    && !rest.ends_with(".gitkeep"))
                    || (first == "projects" && rest.ends_with(".jsonl"));
                is_history.then_some((file.get(..file.len() - rest.len() - 1)?, HISTORY))
            }
            Some(_) => None,
            None => match relative_path {
                "history.jsonl" | "command-history-state.json" => Some((file, HISTORY)),
                ".credentials.json" | "oauth_creds.json" | "mcp-oauth-tokens.json" => Some((file, CREDENTIALS)),
                "auth.json" | "google_accounts.json" if is_user_scope => Some((file, CREDENTIALS)),
                _ => None,
            },
        }
    })
}

/// Returns why `file` must not be tracked, or `None` if it is not sensitive.
fn describe_secret(tree: &LintTree<'_>, file: &str) -> Option<&'static str> {
    let name = path::file_name(file);
    let content_matches = |predicate: fn(&str) -> bool| {
        let sample = tree.project.host.read_range(&tree.project.path(file), 0, SAMPLE_BYTES);
        sample.is_ok_and(|bytes| predicate(&text::decode_bytes(&bytes)))
    };
    let in_agent_directory = || {
        tree.agent_directories.iter().any(|agent_dir| file.starts_with(&agent_dir.directory))
            || file.contains(".claude/")
    };
    let is_for_tests =
        || path::parent(file).unwrap_or("").split(['/', '-', '_']).any(|word| is_word_in(word, TEST_WORDS));
    let is_environment_file = (name == ".env" || name.starts_with(".env."))
        && !name.split('.').any(|part| is_word_in(part, EXAMPLE_SUFFIXES));
    let reason = match name {
        _ if glob::any_matches(&tree.config.hygiene.sensitive, file) => {
            return Some("matches `lint.hygiene.sensitive`");
        }
        "CLAUDE.local.md" => "is specific to one user",
        "settings.local.json" if in_agent_directory() => "is specific to one user",
        ".credentials.json" | "oauth_creds.json" if in_agent_directory() => CREDENTIALS,
        "auth.json" if tree.is_user_level => CREDENTIALS,
        "id_rsa" | "id_dsa" | "id_ecdsa" | "id_ed25519" => "is a private key",
        _ if (name.ends_with(".pem") || name.ends_with(".key"))
            && !is_for_tests()
            && content_matches(|text| text.contains("PRIVATE KEY-----")) =>
        {
            "contains a private key"
        }
        // Projects commit `.env` and `.env.production` on purpose, for settings that are not secret.
        _ if is_environment_file && content_matches(redact::contains_credential) => "contains a secret",
        _ => return None,
    };
    (!listing::is_fixture(file)).then_some(reason)
}
