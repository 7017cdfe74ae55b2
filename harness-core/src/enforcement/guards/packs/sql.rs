//! Recognises the SQL statements that drop or overwrite a whole table.

use crate::effects::is_word_in;

/// The most words between `UPDATE` and `SET`, as in `UPDATE OR IGNORE orders AS o SET`.
const MAX_UPDATE_TARGET_WORDS: usize = 5;

pub(super) fn is_destructive_sql(sql: &str) -> bool {
    normalize_sql(sql).split(';').any(|statement| {
        // Client meta-commands, such as `\c mydb`, end at the newline.
        let lines = statement.lines().filter(|line| !line.trim_start().starts_with(['\\', '.']));
        let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
        let verb_index = match words.first() {
            Some(&"with") => words.iter().position(|word| is_word_in(word, &["select", "insert", "update", "delete"])),
            _ => None,
        };
        match words.get(verb_index.unwrap_or(0)..).unwrap_or_default() {
            ["drop", kind, _, ..] => is_word_in(kind, &["database", "schema", "table", "keyspace", "owned"]),
            ["truncate", _, ..] => true,
            ["delete", "from", rest @ ..] => affects_all_rows(rest),
            ["update", rest @ ..] => {
                rest.iter().skip(1).take(MAX_UPDATE_TARGET_WORDS).any(|word| *word == "set")
                    && statement.contains('=')
                    && affects_all_rows(rest)
            }
            ["alter", "table", rest @ ..] => rest.array_windows().any(|pair| pair == &["drop", "column"]),
            _ => false,
        }
    })
}

fn affects_all_rows(words: &[&str]) -> bool {
    matches!(words, [.., "where", "true" | "1" | "1=1"] | [.., "where", "1", "=", "1"])
        || !words.iter().any(|word| word.starts_with("where") || *word == "limit")
}

/// Converts `sql` to lower case, and removes its string literals, comments and text in parentheses. The `WHERE` of a
/// subquery does not limit the statement.
fn normalize_sql(mut sql: &str) -> String {
    let (mut normalized, mut depth) = (String::with_capacity(sql.len()), 0_usize);
    while let Some(c) = sql.chars().next() {
        let skipped = [("'", "'"), ("--", "\n"), ("/*", "*/")].into_iter().find_map(|(opener, closer)| {
            Some(sql.strip_prefix(opener)?.split_once(closer).map_or("", |(_, after)| after))
        });
        depth = match c {
            '(' => depth + 1,
            ')' => depth.saturating_sub(1),
            ';' => 0,
            _ => depth,
        };
        normalized.push(if skipped.is_some() || depth > 0 || c == ')' { ' ' } else { c.to_ascii_lowercase() });
        sql = skipped.or(sql.get(c.len_utf8()..)).unwrap_or_default();
    }
    normalized
}
