//! The parser's state, and primitives that consume input.

use super::pipelines::PipelineRecorder;
use super::redirects::PendingHeredoc;
use super::{DEPTH_LIMIT, ParseResult, SyntaxError, Word};
use crate::util::text;

const MAX_KEYWORD_LENGTH: usize = "nocorrect".len();

pub(super) struct Parser<'a> {
    pub rest: &'a str,
    pub heredocs: Vec<Word<'a>>,
    /// Heredocs whose body starts on the next line.
    pub pending_heredocs: Vec<PendingHeredoc>,
    pub in_substitution: bool,
    /// Whether to accept the syntax that only zsh has.
    pub is_zsh: bool,
    /// Set only to instrument a configured command.
    pub recorder: Option<PipelineRecorder>,
    depth: usize,
}

/// Whether `byte` terminates an unquoted word.
pub(super) fn is_word_terminator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Parser<'a> {
    pub(crate) fn new(line: &'a str) -> Self {
        Self {
            rest: line,
            heredocs: Vec::new(),
            pending_heredocs: Vec::new(),
            in_substitution: false,
            is_zsh: false,
            recorder: None,
            depth: 0,
        }
    }

    pub(crate) fn peek_byte(&self) -> Option<u8> {
        self.rest.bytes().next()
    }

    pub(crate) fn eat_str(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub(crate) fn take_bytes(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at_checked(length).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    /// Returns the input consumed since `self.rest` was `start`.
    pub(crate) fn consumed_since(&self, start: &'a str) -> &'a str {
        start.get(..start.len().saturating_sub(self.rest.len())).unwrap_or_default()
    }

    pub(crate) fn take_char(&mut self) -> &'a str {
        self.take_bytes(self.rest.chars().next().map_or(0, char::len_utf8))
    }

    pub(crate) fn take_until(&mut self, is_terminator: impl Fn(u8) -> bool) -> &'a str {
        self.take_bytes(self.rest.bytes().position(is_terminator).unwrap_or(self.rest.len()))
    }

    /// Skips spaces, line continuations and a comment.
    pub(crate) fn skip_blanks(&mut self) {
        loop {
            self.take_until(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
            if !self.eat_str("\\\n") && !self.eat_str("\\\r\n") {
                break;
            }
        }
        if self.peek_byte() == Some(b'#') {
            let comment = self.take_until(|byte| byte == b'\n');
            self.recorder.iter_mut().for_each(|recorder| recorder.record_comment(comment));
        }
    }

    /// Skips blanks and newlines, and reads the heredoc bodies that follow them.
    pub(crate) fn skip_lines(&mut self) -> ParseResult<()> {
        self.skip_blanks();
        while self.eat_str("\n") {
            self.read_heredocs()?;
            self.skip_blanks();
        }
        Ok(())
    }

    /// Returns the next word if it is short enough to be a keyword, and otherwise the remaining input.
    pub(crate) fn peek_keyword(&self) -> &'a str {
        let end = self.rest.bytes().take(MAX_KEYWORD_LENGTH + 1).position(is_word_terminator);
        self.rest.get(..end.unwrap_or(self.rest.len())).unwrap_or_default()
    }

    pub(crate) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.peek_keyword() == keyword && self.eat_str(keyword)
    }

    /// Calls `parse` one nesting level deeper, or fails at `DEPTH_LIMIT`.
    pub(crate) fn parse_nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        if self.depth == DEPTH_LIMIT {
            return Err(SyntaxError::TooDeep);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub(crate) fn require_present(&self, is_present: bool, description: &'static str) -> ParseResult<()> {
        if is_present { Ok(()) } else { Err(SyntaxError::Missing(description)) }
    }

    pub(crate) fn expect_token(&mut self, token: &str, description: &'static str) -> ParseResult<()> {
        let is_present = self.eat_str(token);
        self.require_present(is_present, description)
    }

    pub(crate) fn unexpected_token_error(&self) -> SyntaxError {
        match text::truncate_chars(self.rest, 20).split_whitespace().next() {
            Some(token) => SyntaxError::Unexpected(token.into()),
            None => SyntaxError::Missing("a command"),
        }
    }
}
