//! Recognizes provider keys and the names of secrets.

/// The key prefix of each provider, with the minimum length of the rest of the key.
const PROVIDER_PREFIXES: &[(&str, usize)] = &[
    ("sk-", 20),
    ("sk_live_", 10),
    ("sk_test_", 10),
    ("rk_live_", 10),
    ("rk_test_", 10),
    ("whsec_", 16),
    ("ghp_", 16),
    ("gho_", 16),
    ("ghu_", 16),
    ("ghs_", 16),
    ("ghr_", 16),
    ("github_pat_", 16),
    ("glpat-", 16),
    ("gsk_", 32),
    ("xai-", 40),
    ("xoxa-", 10),
    ("xoxb-", 10),
    ("xoxp-", 10),
    ("xoxr-", 10),
    ("xoxs-", 10),
    ("xapp-", 16),
    ("AKIA", 16),
    ("ASIA", 16),
    ("AIza", 30),
    ("GOCSPX-", 16),
    ("ya29.", 20),
    ("SG.", 40),
    ("hf_", 30),
    ("hvs.", 20),
    ("npm_", 36),
    ("pypi-AgE", 16),
    ("dop_v1_", 32),
    ("dckr_pat_", 16),
    ("shpat_", 32),
    ("lin_api_", 32),
    ("AGE-SECRET-KEY-", 16),
];

/// Suffixes of secret names, as in `PGPASSWORD` or `clientSecret`.
const SECRET_SUFFIXES: &[&str] =
    &["password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "credentials"];
/// The kinds of key that are secret. Sort keys and cache keys are not.
const KEY_KINDS: &[&str] = &[
    "api",
    "access",
    "account",
    "auth",
    "encryption",
    "license",
    "master",
    "private",
    "secret",
    "signing",
    "app",
    "shared",
    "session",
    "subscription",
];
/// Secret only as the last part of a longer name: `DB_PASS` is, `PWD` and `bypass` are not.
const SECRET_LAST_SEGMENTS: &[&str] = &["pass", "pwd", "pw", "auth", "psk", "pat", "pin"];
/// Names that are secret as a flag or before `=`, but are ordinary words elsewhere.
const SECRET_OPTION_NAMES: &[&str] = &[
    "pass",
    "pw",
    "psk",
    "pin",
    "otp",
    "totp",
    "jwt",
    "creds",
    "passin",
    "passout",
    "storepass",
    "keypass",
    "srcstorepass",
    "deststorepass",
    "srckeypass",
    "destkeypass",
    "requirepass",
    "masterauth",
    "rootpw",
    "sshpass",
    "oauth2-bearer",
    "secret-string",
    "secret-id",
    "secret_id",
    "community",
    "bearer",
    "opw",
    "upw",
];
/// Suffixes of variables that only describe a secret, such as `TOKEN_FILE`.
const METADATA_SUFFIXES: &[&str] =
    &["FILE", "PATH", "DIR", "URL", "NAME", "ID", "TYPE", "COUNT", "LIMIT", "LENGTH", "BUDGET", "TTL"];

/// Whether the word is a provider's key or a JSON web token.
pub(super) fn is_provider_key(word: &str) -> bool {
    if word.len() < 15 {
        return false;
    }
    let is_web_token = word.starts_with("eyJ") && word.contains(".eyJ");
    // Comparing one byte first avoids a call to `memcmp` for each prefix.
    let mut prefixes =
        PROVIDER_PREFIXES.iter().filter(|(prefix, _)| prefix.as_bytes().first() == word.as_bytes().first());
    is_web_token
        || prefixes.any(|(prefix, min_length)| {
            // A dot indicates a file name, unless the provider's keys contain dots.
            word.strip_prefix(prefix)
                .is_some_and(|rest| rest.len() >= *min_length && (prefix.ends_with('.') || !rest.contains('.')))
        })
}

/// Whether a key, variable or flag called `name` contains a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let stem = strip_numbering(name);
    stem.len() >= "token".len() && (has_secret_suffix(stem) || is_secret_variable(stem))
}

/// Whether `name` ends in a word for a secret. `CACHE_KEY` and `TOKEN_ISSUER`, which may be settings, do not.
pub(super) fn has_secret_suffix(name: &str) -> bool {
    let stem = strip_numbering(name);
    let ends_in_any =
        |text: &str, suffixes: &[&str]| suffixes.iter().any(|suffix| strip_suffix_ignore_case(text, suffix).is_some());
    ends_in_any(stem, SECRET_SUFFIXES)
        || strip_suffix_ignore_case(stem, "key")
            .is_some_and(|kind| ends_in_any(kind.trim_end_matches(['_', '-', '.']), KEY_KINDS))
        || SECRET_LAST_SEGMENTS
            .iter()
            .any(|part| strip_suffix_ignore_case(stem, part).is_some_and(|head| head.ends_with(['_', '.'])))
}

fn strip_numbering(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_')
}

/// Whether a flag or a `name=value` option contains a secret, given that [`is_secret_name`] is false for `name`.
pub(super) fn is_secret_option(name: &str) -> bool {
    let stem = name.trim_start_matches('-');
    // `PWD` is the working directory, and `Pwd` is a password in a connection string.
    matches!(stem, "pwd" | "Pwd")
        || SECRET_OPTION_NAMES.iter().any(|known| stem.eq_ignore_ascii_case(known))
        || ["-pass", "-pwd", "-pw", "-psk", "-pin", "-creds"].iter().any(|suffix| stem.ends_with(suffix))
}

/// Whether `name` is a password's name. Unlike tokens and keys, passwords are often ordinary words.
pub(super) fn is_password_name(name: &str) -> bool {
    ["password", "passwd", "passphrase"].iter().any(|suffix| strip_suffix_ignore_case(name, suffix).is_some())
}

/// Whether `word` equals one of the space-separated words in `list`, ignoring case.
pub(super) fn is_listed(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Matches environment variables with extra qualifiers: `OPENAI_KEY`, `SECRET_KEY_BASE`, `GITHUB_TOKEN_CI`.
fn is_secret_variable(name: &str) -> bool {
    let Some((head, last)) = name.rsplit_once('_') else { return false };
    if name.bytes().any(|byte| byte.is_ascii_lowercase()) || METADATA_SUFFIXES.contains(&last) {
        return false;
    }
    (last == "KEY" && !head.ends_with("PUBLIC"))
        || head.split('_').any(|part| SECRET_SUFFIXES.iter().any(|suffix| part.eq_ignore_ascii_case(suffix)))
}

pub(super) fn strip_suffix_ignore_case<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (head, tail) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    tail.eq_ignore_ascii_case(suffix).then_some(head)
}
