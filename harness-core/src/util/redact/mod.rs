//! Redacts secrets from text before it is stored or reported.
//!
//! [`redact_credentials`] is for text that someone wrote to be kept, and [`redact_secrets`] is for commands and their
//! output. The latter runs on every tool call, so it takes linear time, compiles no regex, and allocates only when it
//! finds something. Always redact before truncating or selecting lines: part of a secret is not recognized.

mod assignments;
mod content;
mod credentials;
mod known_values;
mod lexer;
mod names;
mod personal;
mod pipelines;
mod powershell;
mod powershell_lexer;
mod private_keys;
mod programs;
mod provider_keys;
mod roles;
mod scan;
mod scripts;
mod tool_output;
mod values;
mod variables;

use std::borrow::Cow;
use std::ops::Range;

pub use content::contains_credential;
pub(crate) use known_values::{KnownSecret, is_generated};
pub(crate) use names::is_secret_name;
pub(crate) use tool_output::{OutputRedactor, find_placeholders};

/// The text that replaces a secret.
pub const REDACTION_MARKER: &str = "[REDACTED]";

/// Redacts conservatively: provider keys, private keys, every value that follows a secret's name, passwords in URLs
/// and arguments, and text that a command writes to a file. Names, hashes, paths and references such as `$TOKEN` are
/// kept.
///
/// ```
/// use harness_core::internal::util::redact::redact_secrets;
///
/// assert_eq!(redact_secrets("DB_PASSWORD='dummy walrus' make test"), "DB_PASSWORD='[REDACTED]' make test");
/// assert_eq!(redact_secrets("echo dummy > .env"), "echo [REDACTED] > .env");
/// assert_eq!(redact_secrets("git show 3b71b1b -- src/token.rs"), "git show 3b71b1b -- src/token.rs");
/// ```
pub fn redact_secrets(text: &str) -> Cow<'_, str> {
    replace_spans(text, find_secret_spans(text))
}

/// Applies [`redact_secrets`] to a command's output, without the color codes that could separate a name from its value.
pub(crate) fn redact_output(output: &str) -> String {
    redact_secrets(&super::text::strip_ansi_escapes(output)).into_owned()
}

/// Like [`redact_secrets`], but keeps every line break, so that line numbers stay valid.
pub(crate) fn redact_secrets_by_line(text: &str) -> Cow<'_, str> {
    let lines = find_secret_spans(text).into_iter().filter_map(|span| text.get(span)).flat_map(str::lines);
    replace_spans(text, lines.filter(|line| !line.is_empty()).map(|line| get_span(text, line)).collect())
}

/// Like [`redact_secrets`], but keeps other text that a command writes to a file, for a reader who must review it.
pub(crate) fn redact_secret_values(text: &str) -> Cow<'_, str> {
    let mut spans = scan::find_secrets(text, Mode::Conservative);
    spans.extend(pipelines::find_input_spans(text, pipelines::Scope::Secrets));
    replace_spans(text, spans)
}

/// Redacts only values that look like real credentials, so that prose stays as it was typed.
///
/// ```
/// use harness_core::internal::util::redact::redact_credentials;
///
/// assert_eq!(redact_credentials("For the API token: never commit it."), "For the API token: never commit it.");
/// assert_eq!(redact_credentials("The staging password: dummy4Walrus"), "The staging password: [REDACTED]");
/// ```
pub fn redact_credentials(text: &str) -> Cow<'_, str> {
    let mut spans = scan::find_secrets(text, Mode::Prose);
    let mut input_spans = pipelines::find_input_spans(text, pipelines::Scope::Secrets);
    input_spans.retain(|span| text.get(span.clone()).is_some_and(credentials::is_random_word));
    spans.extend(input_spans);
    replace_spans(text, spans)
}

/// Like [`redact_credentials`], but also redacts payment card numbers and social security numbers. It compiles a
/// regex, so avoid it on the hot path.
///
/// ```
/// assert_eq!(harness_core::internal::util::redact::redact_secrets_and_pii("SSN 000-12-3456"), "SSN [REDACTED]");
/// ```
pub fn redact_secrets_and_pii(text: &str) -> String {
    let text = redact_credentials(text);
    replace_spans(&text, personal::find_pii(&text)).into_owned()
}

/// Returns the warning that tells a writer that `field` was not kept as typed; `None` if `redacted` equals `original`.
pub(crate) fn format_warning(field: &str, original: &str, redacted: &str) -> Option<String> {
    (original != redacted)
        .then(|| format!("a value in `{field}` looks like a credential, and was replaced with {REDACTION_MARKER}"))
}

/// Applies [`redact_credentials`] to the `text` of `field`, and adds a warning to `warnings` if that changes it.
pub(crate) fn redact_field(field: &str, text: &str, warnings: &mut Vec<String>) -> String {
    let redacted = redact_credentials(text).into_owned();
    warnings.extend(format_warning(field, text, &redacted).filter(|warning| !warnings.contains(warning)));
    redacted
}

/// How much evidence is required before a value is redacted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// The value's position is sufficient.
    Conservative,
    /// The value must also look like a credential.
    Prose,
}

fn find_secret_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = scan::find_secrets(text, Mode::Conservative);
    spans.extend(pipelines::find_input_spans(text, pipelines::Scope::SecretsAndFiles));
    powershell::find_written_spans(text, &mut spans);
    spans
}

/// Returns the byte range of `slice`, which must be a subslice of `text`.
fn get_span(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr().saturating_sub(text.as_ptr().addr());
    start..start + slice.len()
}

/// Replaces each of `spans` with the marker. Overlapping spans share one marker.
fn replace_spans(text: &str, mut spans: Vec<Range<usize>>) -> Cow<'_, str> {
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_unstable_by_key(|span| span.start);
    let mut redacted = String::with_capacity(text.len());
    let mut copy_start = 0;
    for span in spans {
        if span.start > copy_start || redacted.is_empty() {
            redacted.push_str(text.get(copy_start..span.start).unwrap_or_default());
            redacted.push_str(REDACTION_MARKER);
        }
        copy_start = copy_start.max(span.end);
    }
    redacted.push_str(text.get(copy_start..).unwrap_or_default());
    Cow::Owned(redacted)
}
