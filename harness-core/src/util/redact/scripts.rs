//! Finds the text that an inline script writes to a file.

use super::values::QUOTES;

const WRITE_CALLS: [&str; 7] =
    [".write(", ".writelines(", "write_text(", "write_bytes(", "writeFile", "appendFile", "file_put_contents("];
/// Calls whose first argument is a path or a module name.
const PATH_CALLS: [&str; 5] = ["open(", "Path(", "require(", "Sync(", "File("];

/// Calls `on_text` with each string literal in `script` that may be file content, if the script writes a file. Paths
/// and modes are skipped, so that the script's effects can still be evaluated.
pub(super) fn visit_written_literals<'a>(script: &'a str, mut on_text: impl FnMut(&'a str)) {
    let is_file_write = |call: &&str| {
        let is_stream = |before: &str| before.ends_with("stdout") || before.ends_with("stderr");
        script.match_indices(call).any(|(index, _)| !script.get(..index).is_some_and(is_stream))
    };
    if !WRITE_CALLS.iter().any(is_file_write) {
        return;
    }
    let mut rest = script;
    while let Some((before, literal)) = rest.find(['"', '\'', '`']).map(|index| rest.split_at(index)) {
        let is_comment = before.rsplit('\n').next().is_some_and(|line| line.contains("# ") || line.contains("// "));
        if is_comment {
            rest = literal.split_once('\n').map_or("", |(_, next_line)| next_line);
            continue;
        }
        let (content, after) = split_literal(literal, before.ends_with('\\'));
        let before = before.trim_end_matches('\\');
        let is_path = PATH_CALLS.iter().any(|call| before.ends_with(call))
            || (before.trim_end().ends_with('=')
                && content.contains(['.', '/'])
                && !content.contains(['=', ':', ' ', '\n']));
        if !is_path && !matches!(content, "w" | "a" | "r" | "wb" | "utf8" | "utf-8") {
            on_text(content);
        }
        rest = after;
    }
}

/// Returns the content of the string literal that starts `literal`, and the text after it. If `is_escaped`, its quotes
/// have a backslash because the script is in a shell string.
fn split_literal(literal: &str, is_escaped: bool) -> (&str, &str) {
    let is_triple = literal.starts_with(QUOTES) && matches!(literal.as_bytes(), [a, b, c, ..] if a == b && b == c);
    let (quote, inside) = literal.split_at(if is_triple { 3 } else { 1 });
    let closing = inside.match_indices(quote).find_map(|(index, _)| {
        let content = inside.get(..index)?;
        let backslash_count = content.len() - content.trim_end_matches('\\').len();
        let content = if is_escaped {
            content.strip_suffix('\\').filter(|_| backslash_count % 4 == 1)
        } else {
            backslash_count.is_multiple_of(2).then_some(content)
        };
        content.zip(inside.get(index + quote.len()..))
    });
    closing.unwrap_or((inside, ""))
}
