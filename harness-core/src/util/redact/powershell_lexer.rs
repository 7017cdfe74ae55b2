//! Splits PowerShell text into tokens without allocating. Its quoting differs too much from Bash's to share a lexer.

use super::values::take_line;

/// A slice of PowerShell text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    /// The content of a quoted string.
    String(&'a str),
    /// The content of `@'...'@` or `@"..."@`.
    HereString(&'a str),
    /// One of `;|&(){},=>`, or a line break that does not continue the line.
    Punctuation(char),
}

/// An iterator over tokens.
pub(super) struct Lexer<'a> {
    /// The unread text.
    pub rest: &'a str,
}

const PUNCTUATION: [char; 11] = [';', '|', '&', '(', ')', '{', '}', ',', '=', '>', '\n'];

impl<'a> Lexer<'a> {
    fn take_bytes(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.ceil_char_boundary(length));
        self.rest = rest;
        taken
    }

    /// Reads the string that `quote` opened. An unclosed string extends to the end of the text.
    fn read_string(&mut self, quote: u8) -> &'a str {
        let (bytes, mut index) = (self.rest.as_bytes(), 0);
        loop {
            index += match bytes.get(index..).unwrap_or_default() {
                [] => break,
                [first, second, ..] if *first == quote && *second == quote => 2,
                [first, ..] if *first == quote => break,
                [b'`', ..] if quote == b'"' => 2,
                // A calling shell escapes a quote with a backslash, but a quoted Windows path can also end in one.
                [b'\\', b'"', next, ..] if quote == b'"' && !b" ;)\r\n".contains(next) => 2,
                _ => 1,
            };
        }
        let content = self.take_bytes(index);
        self.take_bytes(1);
        content
    }

    fn read_here_string(&mut self, terminator: &str) -> &'a str {
        let (body, rest) = self.rest.split_once(terminator).unwrap_or((self.rest, ""));
        self.rest = rest;
        body.trim_matches(['\r', '\n'])
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            match *self.rest.as_bytes() {
                [] => return None,
                [b'#', ..] => _ = self.take_bytes(take_line(self.rest).len().max(1)),
                [b'`', b'\n', ..] => _ = self.take_bytes(2),
                [b'`', b'\r', b'\n', ..] => _ = self.take_bytes(3),
                [b'@', quote @ (b'\'' | b'"'), b'\r' | b'\n', ..] => {
                    self.take_bytes(2);
                    let terminator = if quote == b'"' { "\n\"@" } else { "\n'@" };
                    return Some(Token::HereString(self.read_here_string(terminator)));
                }
                [quote @ (b'\'' | b'"'), ..] => {
                    self.take_bytes(1);
                    return Some(Token::String(self.read_string(quote)));
                }
                [byte, ..] if PUNCTUATION.contains(&char::from(byte)) => {
                    self.take_bytes(1);
                    if matches!(byte, b'|' | b',' | b'=') {
                        self.rest = self.rest.trim_ascii_start();
                    }
                    return Some(Token::Punctuation(byte.into()));
                }
                _ => {
                    // `=` is an operator only after a variable or `+`. In `KEY=value` it is part of the word.
                    let is_variable = self.rest.starts_with(['$', '+']);
                    let is_end = |c: char| match c {
                        '=' => is_variable,
                        _ => PUNCTUATION.contains(&c) || matches!(c, ' ' | '\t' | '\r' | '\'' | '"'),
                    };
                    return Some(Token::Word(self.take_bytes(self.rest.find(is_end).unwrap_or(self.rest.len()))));
                }
            }
        }
    }
}
