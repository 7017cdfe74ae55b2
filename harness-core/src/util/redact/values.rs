//! Finds the extent of a secret that follows its key or flag.
//!
//! Each `extract_*` function takes the remaining text and returns the slice to redact.

use super::REDACTION_MARKER;
use super::names::is_listed;

pub(super) const BLANKS: [char; 2] = [' ', '\t'];
pub(super) const QUOTES: [char; 2] = ['"', '\''];
/// The maximum number of bytes after `://` that are searched for a password.
const MAX_USER_INFO_LENGTH: usize = 512;
const MAX_PASSWORD_LENGTH: usize = 160;
const MAX_TYPE_LENGTH: usize = 48;
/// The words of a reference are scanned again, so its length is bounded to keep the scan linear.
const MAX_REFERENCE_LENGTH: usize = 256;

/// Returns the text after the `=`, `:`, `:=` or `=>` that follows a possibly quoted key; `None` for `==` and `::`.
pub(super) fn strip_assignment_operator(after_key: &str) -> Option<&str> {
    let rest = after_key.trim_start_matches(['\\', '"', '\'', ']']).trim_start_matches(BLANKS);
    let rest = [":=", "=>", "=", ":"].iter().find_map(|operator| rest.strip_prefix(operator))?;
    (!rest.starts_with(['=', ':'])).then(|| rest.trim_start_matches(BLANKS))
}

/// Returns the text from the next word on the line; `None` if that word is a flag or a shell operator.
pub(super) fn find_next_argument(after_flag: &str) -> Option<&str> {
    let rest = after_flag.strip_prefix(BLANKS)?.trim_start_matches(BLANKS);
    (!rest.starts_with(['-', '|', '&', ';', '<', '>'])).then_some(rest)
}

/// Returns the text after the `=` if `after_colon` starts with a type annotation, as in `SECRET_KEY: str = "…"`.
pub(super) fn strip_type_annotation(after_colon: &str) -> Option<&str> {
    let prefix = after_colon.get(..after_colon.floor_char_boundary(MAX_TYPE_LENGTH))?;
    let annotation = take_until(prefix, |c| !c.is_ascii_alphanumeric() && !" _.:&'[]<>|?".contains(c));
    let is_one_type = annotation.contains(['|', '&', '[', '<']) || !annotation.trim_end().contains(' ');
    let rest = after_colon.get(annotation.len()..)?.strip_prefix('=')?;
    // A base64 value can also end in `=`.
    let has_value =
        (annotation.ends_with(' ') && rest.starts_with(' ')) || (annotation.len() < 8 && rest.starts_with(QUOTES));
    (is_one_type && has_value && !annotation.starts_with('\'')).then(|| rest.trim_start_matches(BLANKS))
}

/// Returns the content of a leading quoted string, or else the first word without trailing punctuation. An unclosed
/// quote ends at its line.
pub(super) fn extract_value(text: &str) -> &str {
    let text = strip_string_prefix(text);
    let unescaped = text.trim_start_matches('\\');
    if let Some((content, _)) =
        ["\"\"\"", "'''"].iter().find_map(|quotes| text.strip_prefix(quotes)?.split_once(quotes))
    {
        return content;
    }
    match unescaped.chars().next() {
        Some(quote @ ('"' | '\'')) => {
            let (inside, escape_count) = (unescaped.get(1..).unwrap_or_default(), text.len() - unescaped.len());
            // Only a shell assignment, `NAME="…`, is likely to continue on the next line: see `extract_shell_value`.
            extract_quoted(inside, quote, escape_count, true).unwrap_or_else(|| take_line(inside))
        }
        _ => take_until(text, char::is_whitespace).trim_end_matches(['"', '\'', '`', '\\', ',', ';', ')', '}']),
    }
}

/// Like [`extract_value`], but a quoted string may span lines.
pub(super) fn extract_shell_value(text: &str) -> &str {
    let quoted = QUOTES.iter().find_map(|quote| extract_quoted(text.strip_prefix(*quote)?, *quote, 0, false));
    quoted.filter(|content| !content.is_empty()).unwrap_or_else(|| extract_value(text))
}

/// Strips the prefix of a literal such as `b"…"` or `$'…'`.
fn strip_string_prefix(text: &str) -> &str {
    text.strip_prefix(['b', 'r', 'f', '$']).filter(|rest| rest.starts_with(QUOTES)).unwrap_or(text)
}

/// Returns `inside` up to the first `quote` that has the opening quote's `escape_count`, as in JSON in a shell string.
fn extract_quoted(inside: &str, quote: char, escape_count: usize, is_single_line: bool) -> Option<&str> {
    for (index, matched) in inside.match_indices(|c| c == quote || (is_single_line && c == '\n')) {
        let before = inside.get(..index).filter(|_| matched != "\n")?;
        let backslash_count = before.len() - before.trim_end_matches('\\').len();
        if backslash_count % (2 * escape_count + 2) == escape_count {
            return before.get(..index - escape_count);
        }
    }
    None
}

/// Returns the content of a YAML block scalar: the lines after `indicator` that are indented more than `indentation`.
pub(super) fn extract_block_scalar(indicator: &str, indentation: usize) -> Option<&str> {
    let rest = indicator.strip_prefix(['|', '>'])?.trim_start_matches(['-', '+', '\r']).strip_prefix('\n')?;
    let is_nested = |line: &&str| line.len() - line.trim_start_matches(BLANKS).len() > indentation;
    rest.get(..rest.split_inclusive('\n').take_while(is_nested).map(str::len).sum()).map(str::trim)
}

/// Returns the password in a possibly quoted `user:password` argument. Samba's tools separate the two with `%`.
pub(super) fn extract_pair_password(pair: &str) -> Option<&str> {
    let prefix = pair.get(..pair.floor_char_boundary(MAX_USER_INFO_LENGTH))?;
    let user = take_until(prefix, |c| ":%".contains(c) || c.is_whitespace());
    let password = pair.get(user.len()..)?.strip_prefix([':', '%']).filter(|rest| !rest.starts_with("//"))?;
    if user.starts_with(QUOTES) { extract_value(pair).get(user.len()..) } else { Some(extract_value(password)) }
}

/// Returns the password in `user:password@host`, which has no scheme. `after_user` starts with the colon.
pub(super) fn extract_login_password<'a>(user: &str, after_user: &'a str) -> Option<&'a str> {
    let rest = after_user.strip_prefix(':')?;
    let prefix = rest.get(..rest.floor_char_boundary(MAX_PASSWORD_LENGTH))?;
    let (password, host) = take_until(prefix, |c| c.is_whitespace() || ":/\"'`,<[{".contains(c)).rsplit_once('@')?;
    // Image digests, package versions and addresses have the same syntax.
    let is_version = host.starts_with(|c: char| !c.is_ascii_alphabetic()) && host.split('.').count() != 4;
    let is_other = is_version
        || is_listed(host, "sha256 sha512 latest next")
        || is_listed(user, "mailto sip xmpp acct npm jsr workspace github user group serviceAccount email from to cc");
    (!is_other).then_some(password)
}

/// The credentials of an `Authorization` header, after the scheme if there is one.
pub(super) fn extract_authorization(header: &str) -> Option<&str> {
    let rest = header.trim_start_matches(['\\', '"', '\'']);
    let scheme = take_until(rest, |c| !c.is_ascii_alphabetic());
    if is_listed(scheme, "bearer basic token bot apikey key oauth ssws splunk negotiate ntlm") {
        return find_next_argument(rest.get(scheme.len()..)?).map(extract_value);
    }
    Some(extract_value(header))
}

/// Returns the token after `Bearer` or `Basic`, unless it looks like an ordinary word.
pub(super) fn extract_credentials<'a>(scheme: &str, after_scheme: &'a str) -> Option<&'a str> {
    let token = take_until(find_next_argument(after_scheme)?, |c| !c.is_ascii_alphanumeric() && !"._~+/=-".contains(c));
    let token = token.trim_end_matches('.');
    let is_secret = if scheme.eq_ignore_ascii_case("basic") {
        token.len().is_multiple_of(4)
            && !token.contains(['.', '-', '_'])
            && token.chars().skip(1).filter(char::is_ascii_uppercase).count() > 2
    } else {
        !["authentication", "authorization"].iter().any(|word| token.eq_ignore_ascii_case(word))
    };
    (is_secret && token.len() >= 12).then_some(token)
}

/// The password in `user:password@host`, or a user name long enough to be a token.
pub(super) fn extract_url_password(after_scheme: &str) -> Option<&str> {
    let prefix = after_scheme.get(..after_scheme.floor_char_boundary(MAX_USER_INFO_LENGTH))?;
    let url = take_until(prefix, |c| c.is_whitespace() || QUOTES.contains(&c));
    let user = take_until(url, |c| ":/?".contains(c));
    let Some(rest) = url.get(user.len()..)?.strip_prefix(':') else {
        return user.rsplit_once('@').map(|(token, _)| token).filter(|token| token.len() >= 20);
    };
    let authority = take_until(rest, |c| "/?".contains(c));
    if user.starts_with('[') || authority.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    // People leave `@` and `/` unescaped in passwords.
    authority.rsplit_once('@').or_else(|| rest.split_once('@')).map(|(password, _)| password)
}

/// Whether `value` only refers to a secret: a variable, a command substitution or a file path.
pub(super) fn is_reference(value: &str) -> bool {
    if value.len() > MAX_REFERENCE_LENGTH {
        return false;
    }
    let is_name =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    let is_variable = value.strip_prefix('$').is_some_and(|name| is_name(name.trim_matches(['{', '}'])));
    let is_file = value.starts_with('/') && value.contains('.');
    is_variable
        || is_file
        || value == REDACTION_MARKER
        || ["$(", "${{", "./", "../", "~/"].iter().any(|start| value.starts_with(start))
}

/// Returns the prefix of `text` before the first character that satisfies `is_end`.
pub(super) fn take_until(text: &str, is_end: impl Fn(char) -> bool) -> &str {
    text.split(is_end).next().unwrap_or(text)
}

/// Returns `text` up to its first line break.
pub(super) fn take_line(text: &str) -> &str {
    take_until(text, |c| c == '\r' || c == '\n')
}
