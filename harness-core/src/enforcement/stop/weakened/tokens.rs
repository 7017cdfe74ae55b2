//! A token list with its bracket structure. An index that is out of range gives an empty token.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

/// Brackets that are nested deeper are ordinary tokens, which bounds the time of every traversal.
const MAX_DEPTH: usize = 64;
/// The limit on the tokens of one header, condition or statement, not counting those inside brackets.
const MAX_SIBLINGS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    String,
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub line: u32,
    /// The hash of `text`, without the quotes of a string.
    pub hash: u64,
}

impl<'a> Token<'a> {
    pub(super) fn new_punctuation(text: &'a str, line: u32) -> Self {
        Self { kind: Kind::Punctuation, text, line, hash: xxh3_64(text.as_bytes()) }
    }

    pub(super) fn is_literal(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::String)
    }
}

pub(super) struct Tokens<'a> {
    tokens: Vec<Token<'a>>,
    /// For a bracket, the index of the matching one. For any other token, its own index.
    partners: Vec<usize>,
    /// The index of the innermost opening bracket around each token.
    parents: Vec<Option<usize>>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(tokens: Vec<Token<'a>>) -> Self {
        let mut partners: Vec<usize> = (0..tokens.len()).collect();
        let mut parents = Vec::with_capacity(tokens.len());
        let (mut open_brackets, mut excess_depth) = (Vec::new(), 0usize);
        for (index, token) in tokens.iter().enumerate() {
            parents.push(open_brackets.last().copied());
            match token.text {
                "(" | "[" | "{" if open_brackets.len() == MAX_DEPTH => excess_depth += 1,
                "(" | "[" | "{" => open_brackets.push(index),
                ")" | "]" | "}" if excess_depth > 0 => excess_depth -= 1,
                ")" | "]" | "}" => open_brackets.pop().into_iter().for_each(|open| partners.swap(open, index)),
                _ => {}
            }
        }
        Self { tokens, partners, parents }
    }

    pub(super) fn len(&self) -> usize {
        self.tokens.len()
    }

    pub(super) fn slice(&self, range: Range<usize>) -> &[Token<'a>] {
        self.tokens.get(range.start..range.end.min(self.len())).unwrap_or_default()
    }

    pub(super) fn text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    /// Returns the text of the token that is `distance` before `index`.
    pub(super) fn text_before(&self, index: usize, distance: usize) -> &'a str {
        index.checked_sub(distance).map_or("", |index| self.text(index))
    }

    pub(super) fn line(&self, index: usize) -> u32 {
        self.tokens.get(index).map_or(1, |token| token.line)
    }

    pub(super) fn has_kind(&self, index: usize, kind: Kind) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == kind)
    }

    pub(super) fn partner(&self, index: usize) -> usize {
        self.partners.get(index).copied().unwrap_or(index)
    }

    pub(super) fn parent(&self, index: usize) -> Option<usize> {
        self.parents.get(index).copied().flatten()
    }

    /// Returns the index after the token at `index`, or after the group that it opens.
    pub(super) fn skip_group(&self, index: usize) -> usize {
        self.partner(index).max(index) + 1
    }

    /// Returns the range inside the bracket at `open`.
    pub(super) fn get_contents(&self, open: usize) -> Range<usize> {
        open + 1..self.partner(open).max(open + 1)
    }

    /// Iterates over the indexes in `range` that are not inside a bracket which opens in `range`.
    pub(super) fn iter_top_level(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |index| Some(self.skip_group(*index)))
            .take_while(move |index| *index < range.end.min(self.len()))
    }

    /// Iterates from `start` to the end of its bracket, over at most `MAX_SIBLINGS` tokens or groups.
    pub(super) fn iter_following(&self, start: usize) -> impl Iterator<Item = usize> {
        let end = self.parent(start).map(|open| self.partner(open)).filter(|close| *close >= start);
        self.iter_top_level(start..end.unwrap_or(self.len())).take(MAX_SIBLINGS)
    }

    /// Iterates backwards from before `end` to the start of its bracket. A group is given by its opening bracket.
    pub(super) fn iter_preceding(&self, end: usize) -> impl Iterator<Item = usize> {
        let step = |index: &usize| index.checked_sub(1).map(|previous| self.partner(previous).min(previous));
        let parent = self.parent(end);
        std::iter::successors(step(&end), step).take_while(move |index| Some(*index) != parent).take(MAX_SIBLINGS)
    }

    /// Splits `range` at the top-level tokens that are in `separators`, and drops empty parts.
    pub(super) fn split_range(&self, range: Range<usize>, separators: &[&str]) -> Vec<Range<usize>> {
        let ends = self.iter_top_level(range.clone()).filter(|index| separators.contains(&self.text(*index)));
        let mut start = range.start;
        let parts = ends.chain([range.end]).map(|end| std::mem::replace(&mut start, end + 1)..end);
        parts.filter(|part| !part.is_empty()).collect()
    }

    /// Returns the first token in `range` whose text is in the space-separated `list`.
    pub(super) fn find_text(&self, range: Range<usize>, list: &str) -> Option<&Token<'a>> {
        self.slice(range).iter().find(|token| super::language::contains_word(list, token.text))
    }

    /// Hashes `range`, ignoring what a formatter changes: separators, parentheses and the kind of quotes.
    pub(super) fn hash_range(&self, range: Range<usize>) -> u64 {
        let significant = self.slice(range).iter().filter(|token| !matches!(token.text, "," | ";" | "(" | ")"));
        significant.fold(0, |hash, token| (hash.rotate_left(5) ^ token.hash).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// Iterates over the words and literals in `range`.
    pub(super) fn iter_terms(&self, range: Range<usize>) -> impl Iterator<Item = &Token<'a>> {
        self.slice(range).iter().filter(|token| token.kind != Kind::Punctuation)
    }
}
