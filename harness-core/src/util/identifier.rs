//! The words of a tool's name, such as `mcp__files__readTextFile`.

/// Yields the words of `name`, which are separated by punctuation or start with a capital letter.
fn split_words(mut name: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        name = name.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
        let is_boundary = |[previous, next]: &[u8; 2]| {
            !next.is_ascii_alphanumeric() || (previous.is_ascii_lowercase() && next.is_ascii_uppercase())
        };
        let length = name.as_bytes().array_windows().position(is_boundary).map_or(name.len(), |index| index + 1);
        let (word, rest) = name.split_at_checked(length)?;
        name = rest;
        (!word.is_empty()).then_some(word)
    })
}

fn is_any_word(word: &str, words: &[&str]) -> bool {
    words.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether `name` contains one of `words`, ignoring case.
pub(crate) fn contains_any(name: &str, words: &[&str]) -> bool {
    split_words(name).any(|word| is_any_word(word, words))
}

/// Whether `name` ends with a verb of deletion and one of `nouns`, in either order.
pub(crate) fn deletes_any(name: &str, nouns: &[&str]) -> bool {
    let is_verb = |word: &str| is_any_word(word, &["delete", "destroy", "drop", "terminate"]);
    let (previous, last) = split_words(name).fold(("", ""), |(_, last), word| (last, word));
    (is_verb(previous) && is_any_word(last, nouns)) || (is_verb(last) && is_any_word(previous, nouns))
}
