//! Words: quotes, variables and substitutions.

use super::cursor::{Parser, is_word_terminator};
use super::{Node, ParseResult, SyntaxError, Word, WordPart, is_name_byte, is_variable_name};

/// The quoting context of the text being parsed.
#[derive(Clone, Copy, PartialEq)]
enum QuoteContext {
    Unquoted,
    DoubleQuotes,
    Braces,
    Heredoc,
}

impl QuoteContext {
    fn ends_at(self, byte: u8) -> bool {
        match self {
            Self::Unquoted => is_word_terminator(byte),
            Self::DoubleQuotes => byte == b'"',
            Self::Braces => byte == b'}',
            Self::Heredoc => false,
        }
    }

    fn recognises_quotes(self) -> bool {
        matches!(self, Self::Unquoted | Self::Braces)
    }

    fn is_special(self, byte: u8) -> bool {
        matches!(byte, b'\\' | b'$' | b'`')
            || self.ends_at(byte)
            || (self.recognises_quotes() && b"'\"".contains(&byte))
    }
}

impl<'a> Parser<'a> {
    /// Parses the word at the current position, if there is one.
    pub(crate) fn parse_word(&mut self) -> ParseResult<Option<Word<'a>>> {
        let mut word = Word::new();
        if self.is_zsh && self.peek_keyword() == "}" {
            return Ok(None);
        }
        loop {
            self.parse_word_parts(QuoteContext::Unquoted, &mut word)?;
            let part = match (word.as_slice(), self.rest.as_bytes()) {
                (_, [b'<' | b'>', b'(', ..]) => {
                    self.take_bytes(1);
                    WordPart::ProcessSubstitution(self.parse_substitution()?)
                }
                ([WordPart::Unquoted(text)], [b'(', ..]) if opens_array(text) => {
                    self.parse_nested(Self::parse_array)?
                }
                ([WordPart::Unquoted("=")], [b'(', ..]) if self.is_zsh => {
                    word.clear();
                    WordPart::ProcessSubstitution(self.parse_substitution()?)
                }
                (parts, [b'(', next, ..]) => {
                    let is_extended =
                        matches!(parts, [.., WordPart::Unquoted(text)] if text.ends_with(['?', '*', '+', '@', '!']));
                    if !is_extended && (!self.is_zsh || *next == b')') {
                        return Ok((!word.is_empty()).then_some(word));
                    }
                    let length = group_length(self.rest).ok_or(SyntaxError::Missing("a closing `)`"))?;
                    self.parse_pattern_group(length, is_extended)?
                }
                _ => return Ok((!word.is_empty()).then_some(word)),
            };
            word.push(part);
        }
    }

    /// Parses `text` like a heredoc body, in which only `$`, backquotes and `\` are special.
    pub(crate) fn parse_expandable_text(&mut self, text: &'a str) -> ParseResult<Word<'a>> {
        let outer = std::mem::replace(&mut self.rest, text);
        let word = self.parse_nested_word(QuoteContext::Heredoc)?;
        self.rest = outer;
        Ok(word)
    }

    /// Parses `((...))` at the current position. Returns `None` for other input, including nested subshells.
    pub(crate) fn parse_arithmetic(&mut self) -> ParseResult<Option<Word<'a>>> {
        let inner = self.rest.strip_prefix('(').filter(|inner| inner.starts_with('('));
        let expression = inner.and_then(|inner| inner.split_at_checked(group_length(inner)?));
        let Some((expression, rest)) =
            expression.and_then(|(expression, rest)| Some((expression, rest.strip_prefix(')')?)))
        else {
            return Ok(None);
        };
        self.rest = rest;
        self.parse_expandable_text(expression).map(Some)
    }

    fn parse_nested_word(&mut self, context: QuoteContext) -> ParseResult<Word<'a>> {
        let mut word = Word::new();
        self.parse_nested(|parser| parser.parse_word_parts(context, &mut word))?;
        Ok(word)
    }

    fn parse_word_parts(&mut self, context: QuoteContext, word: &mut Word<'a>) -> ParseResult<()> {
        while let Some(byte) = self.peek_byte().filter(|byte| !context.ends_at(*byte)) {
            if !context.is_special(byte) {
                let text = self.take_until(|byte| context.is_special(byte));
                word.push(if context.recognises_quotes() { WordPart::Unquoted(text) } else { WordPart::Literal(text) });
                continue;
            }
            self.take_bytes(1);
            word.push(match byte {
                b'\\' if self.eat_str("\n") || self.eat_str("\r\n") => continue,
                b'\\' => self.parse_escape(context),
                b'$' => self.parse_dollar_expansion(context)?,
                b'`' => WordPart::Backquoted(self.take_until_unescaped(b'`', "a closing backquote")?),
                b'"' => self.parse_double_quoted()?,
                _ => {
                    let text = self.take_until(|byte| byte == b'\'');
                    self.expect_token("'", "a closing `'`")?;
                    WordPart::Literal(text)
                }
            });
        }
        Ok(())
    }

    fn parse_escape(&mut self, context: QuoteContext) -> WordPart<'a> {
        let escapes = self.peek_byte().is_some_and(|byte| context.recognises_quotes() || context.is_special(byte));
        WordPart::Literal(if escapes { self.take_char() } else { "\\" })
    }

    fn parse_double_quoted(&mut self) -> ParseResult<WordPart<'a>> {
        let word = self.parse_nested_word(QuoteContext::DoubleQuotes)?;
        self.expect_token("\"", "a closing `\"`")?;
        Ok(WordPart::Quoted(word))
    }

    fn parse_dollar_expansion(&mut self, context: QuoteContext) -> ParseResult<WordPart<'a>> {
        Ok(match self.peek_byte() {
            Some(b'(') => match self.parse_arithmetic()? {
                Some(expression) => WordPart::Arithmetic(expression),
                None => WordPart::Substitution(self.parse_substitution()?),
            },
            Some(b'{') => {
                self.take_bytes(1);
                let name = self.take_until(|byte| !is_name_byte(byte));
                let rest = self.parse_nested_word(QuoteContext::Braces)?;
                self.expect_token("}", "a closing `}`")?;
                WordPart::Variable(name, rest)
            }
            Some(b'\'') if context.recognises_quotes() => {
                self.take_bytes(1);
                WordPart::Escaped(self.take_until_unescaped(b'\'', "a closing `'`")?)
            }
            Some(b'"') if context.recognises_quotes() => WordPart::Literal(""),
            Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!') => {
                WordPart::Variable(self.take_bytes(1), Word::new())
            }
            Some(byte) if is_name_byte(byte) => {
                WordPart::Variable(self.take_until(|byte| !is_name_byte(byte)), Word::new())
            }
            _ => WordPart::Literal("$"),
        })
    }

    fn parse_substitution(&mut self) -> ParseResult<Vec<Node<'a>>> {
        self.take_bytes(1);
        // The body of a heredoc opened outside the substitution starts after the outer line, not after an inner one.
        let mut outer_heredocs = std::mem::take(&mut self.pending_heredocs);
        let was_inside = std::mem::replace(&mut self.in_substitution, true);
        let body = self.parse_list()?;
        self.in_substitution = was_inside;
        outer_heredocs.append(&mut self.pending_heredocs);
        self.pending_heredocs = outer_heredocs;
        self.expect_token(")", "a closing `)`")?;
        Ok(body)
    }

    pub(super) fn parse_array(&mut self) -> ParseResult<WordPart<'a>> {
        self.take_bytes(1);
        let mut items = Vec::new();
        self.skip_lines()?;
        while let Some(item) = self.parse_word()? {
            items.push(item);
            self.skip_lines()?;
        }
        self.expect_token(")", "a closing `)`")?;
        Ok(WordPart::Array(items))
    }

    fn take_until_unescaped(&mut self, closer: u8, description: &'static str) -> ParseResult<&'a str> {
        let mut escaped = false;
        let end = self.rest.bytes().position(|byte| {
            let closes = byte == closer && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        });
        let text = self.take_bytes(end.ok_or(SyntaxError::Missing(description))?);
        self.take_bytes(1);
        Ok(text)
    }
}

fn opens_array(text: &str) -> bool {
    text.strip_suffix('=').is_some_and(|name| is_variable_name(name.trim_end_matches('+')))
}

/// Returns the length of the parenthesised group at the start of `text`.
fn group_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let end = text.bytes().position(|byte| {
        depth = (depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
        depth == 0
    });
    end.map(|end| end + 1)
}
