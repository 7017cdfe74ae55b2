//! Distinguishes real credentials from the words, identifiers and placeholders that follow a secret's name in prose.

use super::names::is_listed;
use super::private_keys::is_key_material;

const MIN_RANDOM_LENGTH: usize = 6;
/// The length from which letters alone, or digits alone, can be recognized as generated.
const MIN_GENERATED_LENGTH: usize = 16;
/// Words that mark a value as a placeholder or a setting, if all of its words are listed.
const PLACEHOLDER_WORDS: &str = "a the my some new old user username name id value string str api access auth key keys \
    token tokens secret secrets password passwd pass pw pwd passphrase credentials client bearer foo bar baz abc xyz \
    test example sample changeme change me mypassword mysecret mytoken redacted hidden true false yes no on off none \
    null nil undefined empty required optional default auto include omit same origin root admin guest postgres mysql \
    redis minioadmin dev development local not very insecure";
/// Technical terms that are followed by digits, such as `sha256` and `OAuth2`.
const VERSIONED_TERMS: &str = "sha md base oauth utf argon pbkdf aes rsa ed x hs rs es ps p v ipv http tls ssl pkcs \
    rfc iso int uint u i ec s k fido chacha poly blake secp bit bits byte bytes";

/// What identifies a value as a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    /// The value has a provider's key format.
    KeyFormat,
    /// The value follows a private key's header.
    PrivateKeyHeader,
    /// The syntax marks the value as a literal: `PASSWORD=value`, `"password": "value"`, `://user:value@host`.
    Literal,
    /// The value only follows a name or a flag, as the next word of a sentence would.
    Position,
}

/// Whether `value` looks like a real credential, given the `evidence` from its context.
pub(super) fn is_credential(value: &str, evidence: Evidence) -> bool {
    match evidence {
        Evidence::KeyFormat => !has_placeholder_syntax(value) && !is_hyphenated_phrase(value),
        Evidence::PrivateKeyHeader => is_key_material(value),
        Evidence::Literal => is_random_word(value) || (value.len() >= 4 && !is_placeholder(value) && !is_code(value)),
        Evidence::Position => is_random_word(value),
    }
}

/// Whether `value` is one word that mixes character classes in a way that ordinary words and identifiers do not.
pub(super) fn is_random_word(value: &str) -> bool {
    let value = value.trim_matches(['*', '_', '(', '"', '\'']).trim_end_matches(['.', ',', ':', '!', '?']);
    let is_word = value.len() >= MIN_RANDOM_LENGTH && value.bytes().all(|byte| byte.is_ascii_graphic());
    if !is_word || is_placeholder(value) || is_code(value) {
        return false;
    }
    let is_generated = |segment: &str| {
        let case_change_count = segment
            .as_bytes()
            .array_windows()
            .filter(|[left, right]| left.is_ascii_lowercase() && right.is_ascii_uppercase())
            .count();
        segment.len() >= MIN_GENERATED_LENGTH
            && (case_change_count * 5 > segment.len() || segment.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let has_inner_symbol = value.trim_matches(|c: char| !c.is_ascii_alphanumeric()).contains(['!', '#', '%', '^', '$']);
    let ends_in_number = value.starts_with(char::is_alphabetic)
        && value.rsplit_once(['-', '_']).is_some_and(|(head, last)| {
            last.bytes().all(|byte| byte.is_ascii_digit())
                && head.contains(['-', '_'])
                && !split_words(head).any(|word| is_listed(word, VERSIONED_TERMS))
        });
    has_inner_symbol
        || ends_in_number
        || value.split(['-', '_', '.', '/']).any(|segment| mixes_letters_and_digits(segment) || is_generated(segment))
}

fn mixes_letters_and_digits(segment: &str) -> bool {
    let is_quantity =
        segment.trim_start_matches(|c: char| c.is_ascii_digit()).bytes().all(|byte| byte.is_ascii_lowercase())
            && segment.len() < 8;
    segment.contains(|c: char| c.is_ascii_digit())
        && !is_quantity
        && split_words(segment).next().is_some_and(|word| segment.len() > 12 || !is_listed(word, VERSIONED_TERMS))
}

fn is_placeholder(value: &str) -> bool {
    // Digits make `admin2024` a password, but a number alone is a setting.
    let is_number = value.len() < MIN_RANDOM_LENGTH && value.bytes().all(|byte| byte.is_ascii_digit());
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_constant_name = value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    is_number
        || is_constant_name
        || has_placeholder_syntax(value)
        || (!has_digit
            && ["password", "Password", "passcode", "passphrase", "Secret"].iter().any(|name| value.contains(name)))
        || (!has_digit && has_placeholder_words(value))
}

pub(super) fn has_placeholder_words(value: &str) -> bool {
    value.is_ascii() && split_words(value).all(|word| is_listed(word, PLACEHOLDER_WORDS))
}

pub(super) fn has_placeholder_syntax(value: &str) -> bool {
    let is_variable = value.starts_with(['$', '%', ':', '@']) && !value.contains(|c: char| c.is_ascii_digit());
    is_variable
        || value.starts_with(['<', '{', '['])
        || ["...", "…", "***", "xxxx", "XXXX", "${", "{{"].iter().any(|marker| value.contains(marker))
        || split_words(value).any(|word| is_listed(word, "your here placeholder"))
}

/// Whether `value` is an expression, a path or a URL.
pub(super) fn is_code(value: &str) -> bool {
    let head = value.split(['(', '[', '<']).next().unwrap_or(value);
    let is_identifier = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_.:/".contains(&byte));
    let has_extension = value.rsplit_once('.').is_some_and(|(_, extension)| {
        is_listed(extension, "json yaml yml toml txt md pem key env rs py js ts go sh html")
    });
    value.contains("://")
        || value.contains("](")
        || has_extension
        || (is_identifier(head) && (head != value || value.trim_end_matches('.').contains(['.', '/', ':'])))
}

/// Whether `value` only shares a provider's prefix, as `npm_config_fetch_retry_maxtimeout_in_seconds` does.
fn is_hyphenated_phrase(value: &str) -> bool {
    let is_short_word = |word: &str| word.len() < 14 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    !value.starts_with("sk-ant-") && value.split(['-', '_']).count() > 3 && value.split(['-', '_']).all(is_short_word)
}

fn split_words(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty())
}
