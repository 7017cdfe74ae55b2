//! The translator's state, and primitives that consume PowerShell source.

use crate::effects::shell::{DEPTH_LIMIT, SyntaxError};
use crate::util::text;

/// Bash source, or the reason that the PowerShell source is not valid.
pub(super) type Translation = Result<String, SyntaxError>;

pub(super) struct Translator<'a> {
    pub rest: &'a str,
    pub depth: usize,
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Translator<'a> {
    pub(super) fn peek_char(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub(super) fn eat_str(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn take_char(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        chars.next().inspect(|_| self.rest = chars.as_str())
    }

    pub(super) fn take_while(&mut self, is_included: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start_matches(is_included);
        let source = std::mem::replace(&mut self.rest, rest);
        source.get(..source.len() - rest.len()).unwrap_or_default()
    }

    /// Consumes the text up to and including `closer`, and returns it without `closer`.
    pub(super) fn take_through(&mut self, closer: &str, description: &'static str) -> Result<&'a str, SyntaxError> {
        let (text, rest) = self.rest.split_once(closer).ok_or(SyntaxError::Missing(description))?;
        self.rest = rest;
        Ok(text)
    }

    /// Skips spaces, line continuations and comments.
    pub(super) fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| c != '\n' && c.is_whitespace());
            if self.eat_str("<#") {
                self.rest = self.rest.split_once("#>").map_or("", |(_, rest)| rest);
            } else if self.eat_str("#") {
                self.take_while(|c| c != '\n');
            } else if !self.eat_str("`\n") && !self.eat_str("`\r\n") {
                return;
            }
        }
    }

    pub(super) fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat_str("\n") {
            self.skip_blanks();
        }
    }

    /// Whether a command or an expression ends here.
    pub(super) fn is_at_element_end(&self) -> bool {
        self.peek_char().is_none_or(|c| matches!(c, '\n' | ';' | '|' | '&' | ')' | '}'))
    }

    /// Calls `translate` one nesting level deeper, or fails at `DEPTH_LIMIT`.
    pub(super) fn translate_nested(&mut self, translate: impl FnOnce(&mut Self) -> Translation) -> Translation {
        if self.depth == DEPTH_LIMIT {
            return Err(SyntaxError::TooDeep);
        }
        self.depth += 1;
        let script = translate(self);
        self.depth -= 1;
        script
    }

    pub(super) fn unexpected_token_error(&self) -> SyntaxError {
        match text::truncate_chars(self.rest, 20).split_whitespace().next() {
            Some(token) => SyntaxError::Unexpected(token.into()),
            None => SyntaxError::Missing("a command"),
        }
    }
}
