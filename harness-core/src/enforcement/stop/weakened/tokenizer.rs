//! Splits source text into tokens, without comments. Python's blocks get braces and its statements get semicolons, so
//! that later steps see one block structure in every language.

use xxhash_rust::xxh3::xxh3_64;

use super::language::{Syntax, contains_word};
use super::tokens::{Kind, Token, Tokens};

const OPERATORS: [&str; 13] = ["===", "!==", "==", "!=", "<=", ">=", "&&", "||", "=>", "->", "::", ":=", "?."];
/// The limit on template literals inside template literals.
const MAX_TEMPLATE_DEPTH: usize = 16;

pub(super) fn tokenize(source: &str, syntax: Syntax) -> Tokens<'_> {
    let source = crate::util::text::strip_bom(source);
    let bytes = source.as_bytes();
    let mut tokens: Vec<Token<'_>> = Vec::with_capacity(source.len() / 5);
    let mut layout = PythonLayout::default();
    let (mut offset, mut line, mut line_offset) = (0, 1u32, 0);
    while let Some(rest @ [first, ..]) = bytes.get(offset..) {
        if first.is_ascii_whitespace() {
            offset += 1;
            if *first == b'\n' {
                if syntax == Syntax::Python {
                    layout.end_line(&mut tokens, line);
                }
                (line, line_offset) = (line.saturating_add(1), offset);
            }
            continue;
        }
        let (kind, length) = scan_token(rest, syntax, tokens.last());
        let text = source.get(offset..offset + length).unwrap_or_default();
        if let Some(kind) = kind {
            let content = if kind == Kind::String { text.trim_matches(['"', '\'', '`']) } else { text };
            let token = Token { kind, text, line, hash: xxh3_64(content.as_bytes()) };
            match syntax {
                Syntax::Python => layout.push_token(&mut tokens, token, offset - line_offset),
                _ => tokens.push(token),
            }
        }
        if kind.is_none_or(|kind| kind == Kind::String) {
            line = line.saturating_add(text.bytes().filter(|byte| *byte == b'\n').count() as u32);
        }
        offset += length;
    }
    layout.end_line(&mut tokens, line);
    layout.close_blocks(&mut tokens, 0, line);
    Tokens::new(tokens)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// Returns the kind (`None` for a comment) and the non-zero length of the token at the start of `rest`.
fn scan_token(rest: &[u8], syntax: Syntax, previous: Option<&Token<'_>>) -> (Option<Kind>, usize) {
    let find_end = |start: usize, terminator: &[u8]| {
        let found = memchr::memmem::find(rest.get(start..).unwrap_or_default(), terminator);
        found.map_or(rest.len(), |index| start + index + terminator.len())
    };
    let find_line_end = || memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    let string = |length: usize| (Some(Kind::String), length);
    let punctuation = (Some(Kind::Punctuation), 1);
    match (syntax, rest) {
        (Syntax::Python, [b'#', ..]) => (None, find_line_end()),
        (Syntax::Python, [b'\\', b'\n', ..] | [b'\\', b'\r', b'\n', ..]) => (None, find_end(1, b"\n")),
        (Syntax::Python, [b'/', ..]) => punctuation,
        (_, [b'/', b'/', ..]) => (None, find_line_end()),
        (_, [b'/', b'*', ..]) => (None, find_end(2, b"*/")),
        (Syntax::JavaScript, [b'/', ..]) if allows_regex(previous) => scan_regex(rest).map_or(punctuation, string),
        (Syntax::JavaScript, [b'`', ..]) => string(scan_template(rest, 0)),
        (Syntax::Go, [b'`', ..]) => string(find_end(1, b"`")),
        (Syntax::Python | Syntax::Java, [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => {
            string(scan_string(rest, 3, true).unwrap_or(rest.len()))
        }
        (Syntax::Rust, [b'r', b'"', ..] | [b'r', b'#', b'"' | b'#', ..] | [b'b', b'r', b'"' | b'#', ..]) => {
            let quote_end = find_end(1, b"\"");
            let hashes = rest.iter().take(quote_end).filter(|byte| **byte == b'#');
            string(find_end(quote_end, &b"\"".iter().chain(hashes).copied().collect::<Vec<u8>>()))
        }
        // A lifetime or a label.
        (Syntax::Rust, [b'\'', b'a'..=b'z' | b'A'..=b'Z' | b'_', third, ..]) if *third != b'\'' => punctuation,
        // An unterminated quote is text, such as an apostrophe in JSX.
        (_, [b'"' | b'\'', ..]) => scan_string(rest, 1, syntax == Syntax::Rust).map_or(punctuation, string),
        (_, [first, ..]) if is_word_byte(*first) => {
            let kind = if first.is_ascii_digit() { Kind::Number } else { Kind::Word };
            let is_part = |byte: &&u8| is_word_byte(**byte) || (kind == Kind::Number && **byte == b'.');
            (Some(kind), rest.iter().take_while(is_part).count())
        }
        _ => OPERATORS
            .iter()
            .find(|operator| rest.starts_with(operator.as_bytes()))
            .map_or(punctuation, |operator| (Some(Kind::Punctuation), operator.len())),
    }
}

fn scan_string(rest: &[u8], quote_length: usize, is_multiline: bool) -> Option<usize> {
    let quote = rest.get(..quote_length)?;
    let mut index = quote_length;
    loop {
        index += match rest.get(index..)? {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            [b'\n', ..] if !is_multiline => return None,
            tail if tail.first() == quote.first() && tail.starts_with(quote) => return Some(index + quote_length),
            _ => 1,
        };
    }
}

fn scan_template(rest: &[u8], depth: usize) -> usize {
    let (mut index, mut open_braces) = (1, 0usize);
    while let Some(tail @ [first, ..]) = rest.get(index..) {
        match first {
            b'\\' => index += 1,
            b'`' if open_braces == 0 || depth == MAX_TEMPLATE_DEPTH => return index + 1,
            b'`' => index += scan_template(tail, depth + 1) - 1,
            b'$' if open_braces == 0 && tail.starts_with(b"${") => (index, open_braces) = (index + 1, 1),
            b'{' if open_braces > 0 => open_braces += 1,
            b'}' => open_braces = open_braces.saturating_sub(1),
            _ => {}
        }
        index += 1;
    }
    rest.len()
}

fn allows_regex(previous: Option<&Token<'_>>) -> bool {
    previous.is_none_or(|token| contains_word("( [ , = : ; ! ? && || => return", token.text))
}

fn scan_regex(rest: &[u8]) -> Option<usize> {
    const MAX_LENGTH: usize = 2000;
    let (mut index, mut is_in_class) = (1, false);
    while index < MAX_LENGTH {
        match rest.get(index)? {
            b'\\' => index += 1,
            b'\n' => return None,
            bracket @ (b'[' | b']') => is_in_class = *bracket == b'[',
            b'/' if !is_in_class => return Some(index + 1),
            _ => {}
        }
        index += 1;
    }
    None
}

/// Converts Python's indentation to braces and semicolons.
#[derive(Default)]
struct PythonLayout {
    /// The indentation of the header of each open block.
    header_indents: Vec<usize>,
    bracket_depth: usize,
    /// The indentation of the current statement, and whether it is a block header.
    statement: Option<(usize, bool)>,
}

impl PythonLayout {
    fn push_token<'a>(&mut self, tokens: &mut Vec<Token<'a>>, token: Token<'a>, column: usize) {
        if self.statement.is_none() {
            self.close_blocks(tokens, column, token.line);
            let keywords = "def class if elif else for while try except finally with async match case";
            self.statement = Some((column, contains_word(keywords, token.text)));
        }
        match (token.text, self.statement) {
            ("(" | "[" | "{", _) => self.bracket_depth += 1,
            (")" | "]" | "}", _) => self.bracket_depth = self.bracket_depth.saturating_sub(1),
            (":", Some((indent, true))) if self.bracket_depth == 0 => {
                self.header_indents.push(indent);
                self.statement = Some((indent, false));
                return tokens.push(Token::new_punctuation("{", token.line));
            }
            _ => {}
        }
        tokens.push(token);
    }

    fn end_line(&mut self, tokens: &mut Vec<Token<'_>>, line: u32) {
        if self.bracket_depth == 0 && self.statement.take().is_some() {
            tokens.extend(tokens.last().filter(|last| last.text != "{").map(|_| Token::new_punctuation(";", line)));
        }
    }

    fn close_blocks(&mut self, tokens: &mut Vec<Token<'_>>, column: usize, line: u32) {
        while self.header_indents.pop_if(|indent| column <= *indent).is_some() {
            tokens.push(Token::new_punctuation("}", line));
        }
    }
}
