//! Finds the body of a PEM private key.

use super::values::take_until;

/// The length from which a run of base64 characters is considered key material instead of a word or a path.
const MIN_ENCODED_LENGTH: usize = 32;

/// The length from which a run of base64 characters in a key's body is one of its lines. PEM lines have 64.
const MIN_LINE_LENGTH: usize = 40;

/// Returns the text between a private key's header and its footer. Without a footer, as in truncated output or a
/// search result, it returns only the lines that can belong to the key.
pub(super) fn extract_private_key(after_begin: &str) -> Option<&str> {
    let label = take_until(after_begin, |c| !c.is_ascii_uppercase() && !c.is_ascii_digit() && c != ' ');
    let rest = after_begin.get(label.len()..)?.strip_prefix("-----").filter(|_| label.contains("PRIVATE KEY"))?;
    let (body, after_body) = rest.split_at_checked(rest.find("-----").unwrap_or(rest.len()))?;
    if after_body.starts_with("-----END") {
        return Some(body);
    }
    let is_key_line = |line: &&str| {
        let is_truncated = !line.ends_with('\n') && after_body.is_empty() && line.trim().chars().all(is_base64_char);
        is_truncated
            || line.trim().is_empty()
            || has_encoded_data(line)
            || line.starts_with("Proc-Type:")
            || line.starts_with("DEK-Info:")
    };
    let length = body.split_inclusive('\n').take_while(is_key_line).map(str::len).sum();
    body.get(..length).map(str::trim_end)
}

/// Whether `body` contains key material, as opposed to an ellipsis or a sentence about the header and the footer.
pub(super) fn is_key_material(body: &str) -> bool {
    let is_encoded_line = |line: &str| line.trim().chars().all(is_base64_char);
    has_encoded_data(body) || (body.contains('\n') && body.lines().all(is_encoded_line))
}

/// Returns the base64 data on each line of each private key in `text`, without line numbers, quotes or escapes.
pub(super) fn find_key_lines(text: &str) -> Vec<&str> {
    const HEADER_START: &str = "-----BEGIN";
    let headers = memchr::memmem::find_iter(text.as_bytes(), HEADER_START);
    let mut key_lines = Vec::new();
    for body in headers.filter_map(|start| extract_private_key(text.get(start + HEADER_START.len()..)?)) {
        let mut follows_full_line = false;
        for line in body.split('\n').flat_map(|line| line.split("\\n")) {
            let runs = line.trim_end_matches("\\r").split(|c| !is_base64_char(c)).filter(|run| run.len() > 1);
            let Some(last_run) = runs.clone().next_back() else { continue };
            let earlier_count = key_lines.len();
            key_lines.extend(runs.filter(|run| run.len() >= MIN_LINE_LENGTH));
            let is_full_line = key_lines.len() > earlier_count;
            // A key's last line is shorter. After a full one, the next line has only the footer's line number.
            let is_line_number = last_run.bytes().all(|byte| byte.is_ascii_digit());
            if (follows_full_line || is_full_line) && last_run.len() < MIN_LINE_LENGTH && !is_line_number {
                key_lines.push(last_run);
            }
            follows_full_line = is_full_line;
        }
    }
    key_lines
}

fn has_encoded_data(text: &str) -> bool {
    text.split(|c| !is_base64_char(c)).any(|run| run.len() >= MIN_ENCODED_LENGTH)
}

fn is_base64_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
}
