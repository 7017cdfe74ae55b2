//! Decides by its content whether a file such as `.env` or `site.key` contains a secret.

use super::redact_credentials;

/// Shorter values, such as `foo`, are placeholders.
const MIN_SECRET_LENGTH: usize = 6;

/// Whether the file content `text` contains a credential: a provider's key, a private key, or a value of a secret's
/// name that is not a placeholder.
///
/// ```
/// use harness_core::internal::util::redact::contains_credential;
///
/// assert!(contains_credential("PORT=80\nDB_PASSWORD=dummy-walrus-1\n"));
/// assert!(!contains_credential("PORT=80\nDB_PASSWORD=changeme\nAPI_KEY=\n"));
/// ```
pub fn contains_credential(text: &str) -> bool {
    let candidates: String = text.split_inclusive('\n').map(select_candidate).collect();
    redact_credentials(&candidates) != candidates
}

/// Returns the part of `line` that may contain a secret.
fn select_candidate(line: &str) -> &str {
    let Some((name, value)) = line.split_once('=').filter(|(name, _)| !name.contains([':', '-'])) else { return line };
    let has_word = |words: &[&str]| name.trim().split(['_', ' ']).any(|word| words.contains(&word));
    // The last line of a base64 block also ends in `=`, but removing it leaves the rest of the block.
    if value.trim().trim_matches(['"', '\'']).len() < MIN_SECRET_LENGTH {
        ""
    } else if has_word(&["PUBLIC", "PUBLISHABLE"]) && !has_word(&["SECRET", "PASSWORD", "PRIVATE"]) {
        // `NEXT_PUBLIC_MAPS_KEY` is meant for browsers, so only the format of its value can show a secret.
        value
    } else {
        line
    }
}
