//! Splits shell text into tokens without allocating.
//!
//! The parser in `effects` cannot serve here: it allocates, it discards source positions, and text to redact need not
//! be a valid command.

use super::values::{BLANKS, QUOTES, take_line};

/// A slice of shell text, with its quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    /// `>`, `>>` or `&>`, or `>&` to a descriptor above 2, with its target.
    StdoutRedirect(&'a str),
    /// Any other redirection, with its target.
    OtherRedirect,
    /// `<<`, with its delimiter.
    Heredoc(&'a str),
    /// `<<<`, with its text.
    HereString(&'a str),
    Pipe,
    /// `;`, `&`, `&&` or `||`.
    Separator,
    Newline,
    /// `(`
    OpenGroup,
    /// `)`
    CloseGroup,
}

/// An iterator over tokens.
#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    /// The unread text.
    pub rest: &'a str,
}

impl<'a> Lexer<'a> {
    fn consume_prefix(&mut self, prefixes: &[&str]) -> bool {
        prefixes.iter().find_map(|prefix| self.rest.strip_prefix(prefix)).map(|rest| self.rest = rest).is_some()
    }

    fn read_word(&mut self) -> &'a str {
        let text = self.rest.trim_start_matches(BLANKS);
        let (bytes, mut index) = (text.as_bytes(), 0);
        while let Some(byte) = bytes.get(index) {
            index += match byte {
                b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')' => break,
                b'\\' => 2,
                b'\'' | b'"' => measure_quoted(bytes.get(index..).unwrap_or_default()),
                b'$' if bytes.get(index + 1) == Some(&b'(') => {
                    measure_substitution(bytes.get(index..).unwrap_or_default())
                }
                _ => 1,
            };
        }
        let (word, rest) = text.split_at(text.ceil_char_boundary(index));
        self.rest = rest;
        word
    }

    fn read_redirect(&mut self, is_stdout: bool) -> Token<'a> {
        if self.consume_prefix(&["<<<"]) {
            return Token::HereString(self.read_word());
        }
        if self.consume_prefix(&["<<-", "<<"]) {
            return Token::Heredoc(self.read_word().trim_matches(['"', '\'', '\\']));
        }
        // A descriptor above 2 was opened by the script, usually for a file.
        let is_duplicate =
            matches!(self.rest.as_bytes(), [b'>', b'&', b'3'..=b'9', ..]) && self.consume_prefix(&[">&"]);
        let is_output = is_duplicate
            || (!self.consume_prefix(&["<&", "<", ">&"]) && self.consume_prefix(&["&>>", "&>", ">>", ">|", ">!", ">"]));
        let target = self.read_word();
        if is_output && is_stdout { Token::StdoutRedirect(target) } else { Token::OtherRedirect }
    }

    /// Consumes a heredoc's body and its terminator, and returns the body; `None` if there is no terminator.
    pub(super) fn read_heredoc_body(&mut self, delimiter: &str) -> Option<&'a str> {
        let terminator = self.rest.lines().find(|line| line.trim_start_matches('\t') == delimiter);
        // Output that quotes a script may indent it.
        let terminator = terminator.or_else(|| self.rest.lines().find(|line| line.trim() == delimiter))?;
        let span = super::get_span(self.rest, terminator);
        let body = self.rest.get(..span.start)?;
        self.rest = self.rest.get(span.end..)?.split_once('\n').map_or("", |(_, next_line)| next_line);
        Some(body)
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            let (token, length) = match self.rest.as_bytes() {
                [] => return None,
                [b'\\', b'\n', ..] => (None, 2),
                [b'\\', b'\r', b'\n', ..] => (None, 3),
                [b'#', ..] => (None, take_line(self.rest).len()),
                [b'<' | b'>', ..] | [b'&', b'>', ..] => return Some(self.read_redirect(true)),
                [descriptor @ b'0'..=b'9', b'<' | b'>', ..] => {
                    self.rest = self.rest.get(1..)?;
                    return Some(self.read_redirect(*descriptor == b'1'));
                }
                [b'|', b'|', ..] => (Some(Token::Separator), 2),
                [b'|', b'&', ..] => (Some(Token::Pipe), 2),
                [b'|', ..] => (Some(Token::Pipe), 1),
                [b';' | b'&', ..] => (Some(Token::Separator), 1),
                [b'\n', ..] => (Some(Token::Newline), 1),
                [b'(', ..] => (Some(Token::OpenGroup), 1),
                [b')', ..] => (Some(Token::CloseGroup), 1),
                _ => return Some(Token::Word(self.read_word())),
            };
            self.rest = self.rest.get(length..)?;
            if token.is_some() {
                return token;
            }
        }
    }
}

/// Returns the length of the quoted string that starts `bytes`, or 1 if the quote is unclosed.
pub(super) fn measure_quoted(bytes: &[u8]) -> usize {
    let (quote, mut index) = (bytes.first(), 1);
    while let Some(byte) = bytes.get(index) {
        if Some(byte) == quote {
            return index + 1;
        }
        index += if *byte == b'\\' && quote == Some(&b'"') { 2 } else { 1 };
    }
    1
}

/// Returns the length of the `$(…)` that starts `bytes`, or of `bytes` if it is unclosed.
fn measure_substitution(bytes: &[u8]) -> usize {
    let mut depth = 0_usize;
    let closes = |byte: &u8| {
        depth = (depth + usize::from(*byte == b'(')).saturating_sub(usize::from(*byte == b')'));
        *byte == b')' && depth == 0
    };
    bytes.iter().position(closes).map_or(bytes.len(), |index| index + 1)
}

/// Returns the content of `word` if it is exactly one quoted string, or else `word`.
pub(super) fn strip_quotes(word: &str) -> &str {
    let is_one_string = word.len() > 1 && word.starts_with(QUOTES) && measure_quoted(word.as_bytes()) == word.len();
    word.get(1..word.len().saturating_sub(1)).filter(|_| is_one_string).unwrap_or(word)
}
