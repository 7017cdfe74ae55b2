//! Replaces the secrets in a tool's output with placeholders.
//!
//! The model edits files from this output, so only certain secrets are replaced: known values, live provider keys and
//! private keys. Line breaks are kept, so that line numbers stay valid.

use std::collections::BTreeSet;
use std::ops::Range;

use super::known_values::KnownSecret;
use super::values::take_until;
use super::{get_span, private_keys, provider_keys};

/// The start of a placeholder, which a name and `]` follow. Unlike `[REDACTED]`, source code does not contain it.
const PLACEHOLDER_PREFIX: &str = "[harness-redacted:";
const PROVIDER_KEY_NAME: &str = "provider-key";
const PRIVATE_KEY_NAME: &str = "private-key";

/// Redacts any number of texts, and records the names of the secrets that it replaced.
pub(crate) struct OutputRedactor<'a> {
    secrets: &'a [KnownSecret],
    pub redacted_names: BTreeSet<&'a str>,
}

impl<'a> OutputRedactor<'a> {
    pub(crate) fn new(secrets: &'a [KnownSecret]) -> Self {
        Self { secrets, redacted_names: BTreeSet::new() }
    }

    /// Returns `text` with a placeholder for each secret, or `None` if it contains none.
    pub(crate) fn redact_text(&mut self, text: &str) -> Option<String> {
        let mut matches = self.find_matches(text);
        // The sort is stable, so a known value's name takes precedence over a format's.
        matches.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        matches.first()?;
        let (mut redacted, mut copy_start) = (String::with_capacity(text.len()), 0);
        for (span, name) in matches {
            if span.start >= copy_start {
                redacted.extend([text.get(copy_start..span.start)?, PLACEHOLDER_PREFIX, name, "]"]);
                self.redacted_names.insert(name);
            }
            let replaced = text.get(span.start.max(copy_start)..span.end).unwrap_or_default();
            redacted.extend(replaced.matches('\n'));
            copy_start = copy_start.max(span.end);
        }
        Some(redacted + text.get(copy_start..)?)
    }

    fn find_matches(&self, text: &str) -> Vec<(Range<usize>, &'a str)> {
        let (mut matches, mut spans) = (Vec::new(), Vec::new());
        for secret in self.secrets {
            secret.find_spans(text, &mut spans);
            matches.extend(spans.drain(..).map(|span| (span, secret.name.as_str())));
        }
        let provider_keys = provider_keys::find_provider_keys(text).into_iter().map(|key| (key, PROVIDER_KEY_NAME));
        let key_lines = private_keys::find_key_lines(text).into_iter().map(|line| (line, PRIVATE_KEY_NAME));
        matches.extend(provider_keys.chain(key_lines).map(|(slice, name)| (get_span(text, slice), name)));
        matches
    }
}

/// Returns the placeholders in `text`.
pub(crate) fn find_placeholders(text: &str) -> Vec<&str> {
    // `contains` is vectorized, and needs no CPU feature detection.
    if !text.contains(PLACEHOLDER_PREFIX) {
        return Vec::new();
    }
    let extract_placeholder = |(start, _)| {
        let rest = text.get(start + PLACEHOLDER_PREFIX.len()..)?;
        let name = take_until(rest, |c| c == ']' || c == '[' || c.is_whitespace());
        text.get(start..=get_span(text, name).end).filter(|placeholder| !name.is_empty() && placeholder.ends_with(']'))
    };
    text.match_indices(PLACEHOLDER_PREFIX).filter_map(extract_placeholder).collect()
}
