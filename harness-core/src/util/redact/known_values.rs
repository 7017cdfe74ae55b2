//! Decides which values of a secret file or of the environment are secrets, and finds them in other text.

use std::ops::Range;

use memchr::memmem;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

use super::assignments::{Assignment, parse_assignments};
use super::credentials::{has_placeholder_syntax, has_placeholder_words, is_code, is_random_word};
use super::names::{has_secret_suffix, is_listed, is_secret_name};
use super::provider_keys::{count_class_changes, is_live_key};
use super::values::{extract_url_password, is_reference, strip_assignment_operator, take_until};

/// A shorter value is never a secret.
const MIN_SECRET_LENGTH: usize = 6;
/// A shorter value may occur in ordinary text, even if it is random.
const MIN_RANDOM_LENGTH: usize = 8;
/// The same for a value that consists of words, or of digits only.
const MIN_PHRASE_LENGTH: usize = 12;
/// The length from which a random value in a secret file is a secret whatever its name.
const MIN_UNNAMED_LENGTH: usize = 20;
/// The maximum number of bytes between a name and its value.
const MAX_OPERATOR_LENGTH: usize = 8;
const URL_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// Words in the name of a random value that is public.
const PUBLIC_NAME_WORDS: &str = "public publishable pub anon site gpg id ids uuid guid sha sha1 sha256 hash digest \
    checksum commit revision rev ref version tag image address arn fingerprint thumbprint name type model host bucket path";

/// A secret whose value is known. It has no `Debug` or `Serialize`, so that it cannot be logged or stored.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct KnownSecret {
    /// The variable or key that has the value.
    pub name: String,
    pub value: String,
    /// Whether ordinary text is unlikely to contain `value`. If `false`, it is a secret only after `name` or in a URL.
    pub is_distinctive: bool,
}

impl KnownSecret {
    /// Returns the secret in the variable `name`: `value` itself, or the password in a URL or a connection string.
    pub(crate) fn from_variable(name: &str, value: &str) -> Option<Self> {
        if value.len() < MIN_SECRET_LENGTH {
            return None;
        }
        if let Some(password) = extract_embedded_password(value) {
            return Self::from_password(name, password);
        }
        let is_named_key = || is_secret_name(name) && !has_public_name(name) && is_generated(value, MIN_PHRASE_LENGTH);
        if has_secret_suffix(name) && !is_client_variable(name) {
            Self::from_password(name, value)
        } else {
            is_named_key().then(|| Self::new(name, value))
        }
    }

    /// Returns the secrets in `text`, the content of a secret file.
    pub(crate) fn parse_file(text: &str) -> Vec<Self> {
        let assignments = parse_assignments(text);
        let to_secret = |name: &str, value: &str| {
            let is_unnamed_key = || !has_public_name(name) && is_generated(value, MIN_UNNAMED_LENGTH);
            Self::from_variable(name, value)
                .or_else(|| (is_unnamed_key() || is_live_key(value)).then(|| Self::new(name, value)))
                .or_else(|| extract_webhook_token(value).map(|token| Self::new(name, token)))
        };
        let (mut secrets, mut settings) = (Vec::new(), Vec::new());
        for (name, value) in &assignments {
            match to_secret(name, value) {
                Some(secret) => secrets.push(secret),
                None => settings.push(value.as_ref()),
            }
        }
        // A password that is also the name of the user or of the database occurs throughout the project.
        for secret in &mut secrets {
            secret.is_distinctive &=
                is_generated(&secret.value, MIN_PHRASE_LENGTH) || !settings.contains(&&*secret.value);
        }
        secrets
    }

    /// Returns the secrets in `text`, the output of a command such as `env`.
    pub(crate) fn parse_listing(text: &str) -> Vec<Self> {
        let from_assignment = |(name, value): Assignment| {
            // A container's variables are the strings of a JSON array.
            let (name, value) = value.split_once('=').filter(|_| name == "Env").unwrap_or((&name, &value));
            Self::from_variable(name, value)
        };
        parse_assignments(text).into_iter().filter_map(from_assignment).collect()
    }

    /// Returns a secret that is redacted wherever it occurs.
    pub(crate) fn new(name: &str, value: &str) -> Self {
        Self { name: name.into(), value: value.into(), is_distinctive: true }
    }

    fn from_password(name: &str, value: &str) -> Option<Self> {
        if is_generated(value, MIN_PHRASE_LENGTH) {
            return Some(Self::new(name, value));
        }
        let has_common_words = has_placeholder_words(value);
        let is_ordinary = value.len() < MIN_SECRET_LENGTH
            || is_reference_or_placeholder(value)
            || value.as_bytes().array_windows().all(|[left, right]| left == right)
            || (has_common_words && !value.contains(|c: char| c.is_ascii_digit()));
        let has_symbol = value.contains(|c: char| !c.is_alphanumeric() && !"-_. ".contains(c));
        let is_random = has_symbol || count_class_changes(value) > 1 || is_random_word(value);
        let min_length = match (has_common_words, is_random) {
            (true, _) => MIN_UNNAMED_LENGTH,
            (false, true) => MIN_RANDOM_LENGTH,
            (false, false) => MIN_PHRASE_LENGTH,
        };
        (!is_ordinary).then(|| Self { is_distinctive: value.len() >= min_length, ..Self::new(name, value) })
    }

    /// Whether `text` contains this secret.
    pub(crate) fn occurs_in(&self, text: &str) -> bool {
        let mut spans = Vec::new();
        self.find_spans(text, &mut spans);
        !spans.is_empty()
    }

    /// Adds the byte range of each occurrence in `text` to `spans`, also where a program has escaped the value.
    pub(super) fn find_spans(&self, text: &str, spans: &mut Vec<Range<usize>>) {
        if text.len() < MIN_SECRET_LENGTH {
            return;
        }
        let mut find = |needle: &str| {
            let matches = memmem::find_iter(text.as_bytes(), needle).map(|start| start..start + needle.len());
            spans.extend(matches.filter(|span| self.is_distinctive || self.is_secret_position(text, span)));
        };
        find(&self.value);
        if self.value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
            return;
        }
        let quoted = serde_json::Value::from(self.value.as_str()).to_string();
        let variants = [
            quoted.get(1..quoted.len() - 1).unwrap_or_default().to_owned(),
            percent_encoding::utf8_percent_encode(&self.value, URL_ESCAPES).to_string(),
            percent_encoding::percent_decode_str(&self.value).decode_utf8_lossy().into_owned(),
            // Docker Compose doubles `$`.
            self.value.replace('$', "$$"),
        ];
        variants.iter().filter(|variant| **variant != self.value).for_each(|variant| find(variant));
    }

    /// Whether `span` of `text` is the whole value of an assignment to `name`, or the password in a URL.
    fn is_secret_position(&self, text: &str, span: &Range<usize>) -> bool {
        let (before, after) = (text.get(..span.start).unwrap_or_default(), text.get(span.end..).unwrap_or_default());
        let window_start = before.len().saturating_sub(self.name.len() + MAX_OPERATOR_LENGTH);
        let window = before.get(before.ceil_char_boundary(window_start)..).unwrap_or_default();
        let after_name = window.rsplit_once(&self.name).and_then(|(_, rest)| strip_assignment_operator(rest));
        let is_assigned = after_name.is_some_and(|rest| rest.trim_matches(['"', '\'', '\\']).is_empty())
            && !after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        is_assigned || (before.ends_with(':') && after.starts_with('@'))
    }
}

/// Whether `value` has at least `min_length` bytes, and alternates between character classes as random text does.
pub(crate) fn is_generated(value: &str, min_length: usize) -> bool {
    value.len() >= min_length
        && value.bytes().all(|byte| byte.is_ascii_graphic())
        && count_class_changes(value) * 5 >= value.len()
        && !value.contains("://")
        && !value.contains("${")
        && !is_reference(value)
        && !is_code(value)
}

/// Whether `value` is a variable, a template, a path, a URL or a placeholder. Passwords contain brackets and `$` too,
/// so only the form of the whole value counts.
fn is_reference_or_placeholder(value: &str) -> bool {
    const DELIMITERS: [(&str, &str); 6] = [("$(", ")"), ("{", "}"), ("<", ">"), ("[", "]"), ("%", "%"), ("env(", ")")];
    let has_only_word_chars = value.chars().all(|c| c.is_alphanumeric() || "-_./~$* …".contains(c));
    DELIMITERS.iter().any(|(open, close)| value.starts_with(open) && value.ends_with(close))
        || value.split_once("${").is_some_and(|(_, rest)| rest.contains('}'))
        || value.contains("://")
        || (has_only_word_chars && (is_reference(value) || has_placeholder_syntax(value) || is_code(value)))
        || (has_only_word_chars && value.starts_with('/'))
}

fn has_public_name(name: &str) -> bool {
    is_client_variable(name)
        || name.split(['_', '-', '.']).any(|word| is_listed(word, PUBLIC_NAME_WORDS))
        || name.ends_with("Id")
}

/// Whether a bundler copies the variable `name` into the code that browsers download.
fn is_client_variable(name: &str) -> bool {
    name.starts_with("PUBLIC_") || name.contains("_PUBLIC_")
}

/// Returns the password in `scheme://user:password@host` or in `Server=host;Password=password`.
fn extract_embedded_password(value: &str) -> Option<&str> {
    let in_url = || extract_url_password(value.split_once("://")?.1);
    let in_field = || {
        let mut fields = value.split([';', '?', '&']).skip(1).filter_map(|field| field.trim().split_once('='));
        fields.find(|(key, _)| has_secret_suffix(key) || is_listed(key, "pwd sig")).map(|(_, password)| password)
    };
    value.contains([':', ';']).then(|| in_url().or_else(in_field))?
}

/// Returns the last path segment of a webhook's URL, which authorizes requests.
fn extract_webhook_token(value: &str) -> Option<&str> {
    let (base, token) = take_until(value, |c| c == '?').rsplit_once('/')?;
    (base.contains("://") && base.contains("hook") && is_generated(token, MIN_UNNAMED_LENGTH)).then_some(token)
}
