//! The syntax that zsh adds to Bash's. Claude Code runs its commands in zsh on macOS.

use super::commands::BlockWithBody;
use super::cursor::{Parser, is_word_terminator};
use super::{Block, Node, ParseResult, Word, WordPart};

impl<'a> Parser<'a> {
    /// Parses a compound command that only zsh has, if one starts here.
    pub(super) fn parse_zsh_compound(&mut self) -> ParseResult<Option<BlockWithBody<'a>>> {
        let keyword = self.peek_keyword();
        let after_keyword = self.rest.get(keyword.len()..).unwrap_or_default().trim_start_matches(' ');
        Ok(Some(match keyword {
            // Bash would take this for a program, and so miss the command.
            "repeat" if after_keyword.starts_with(|c: char| c.is_ascii_digit() || c == '$') => {
                self.rest = after_keyword;
                let count = Vec::from_iter(self.parse_word()?);
                (Block::Test(count), self.parse_short_body()?)
            }
            _ if !self.is_zsh => return Ok(None),
            "for" | "foreach" | "select" if !after_keyword.starts_with("((") => {
                self.rest = after_keyword;
                let block = self.parse_loop_header()?;
                let has_end = keyword == "foreach";
                (block, if has_end { self.parse_delimited("", "end", "`end`")? } else { self.parse_short_body()? })
            }
            "if" => (Block::ControlFlow, self.parse_short_if()?),
            "{" => {
                let mut body = self.parse_delimited("{", "}", "a closing `}`")?;
                self.skip_blanks();
                if self.eat_keyword("always") {
                    body.extend(self.parse_short_body()?);
                }
                (Block::ControlFlow, body)
            }
            "" | "function" if after_keyword.starts_with("()") || after_keyword.starts_with('{') => {
                self.rest = after_keyword.trim_prefix("()");
                self.skip_lines()?;
                let body = self.parse_delimited("{", "}", "a closing `}`")?;
                (Block::Test(self.parse_words()?), body)
            }
            _ => return Ok(None),
        }))
    }

    /// Parses `NAME... (WORD...)` or `NAME... in WORD...`.
    fn parse_loop_header(&mut self) -> ParseResult<Block<'a>> {
        let name = self.take_until(is_word_terminator);
        self.require_present(!name.is_empty(), "the loop's variable")?;
        self.skip_blanks();
        while !matches!(self.peek_keyword(), "" | "in" | "do" | "{") {
            self.take_until(is_word_terminator);
            self.skip_blanks();
        }
        self.skip_lines()?;
        let values = if self.peek_byte() == Some(b'(') {
            vec![vec![self.parse_nested(Self::parse_array)?]]
        } else if self.eat_keyword("in") {
            self.parse_words()?
        } else {
            Vec::new()
        };
        Ok(Block::For(name, values))
    }

    fn parse_words(&mut self) -> ParseResult<Vec<Word<'a>>> {
        let mut words = Vec::new();
        self.skip_blanks();
        while let Some(word) = self.parse_word()? {
            words.push(word);
            self.skip_blanks();
        }
        Ok(words)
    }

    /// Parses `do ... done`, or the one command that may stand for it.
    pub(super) fn parse_short_body(&mut self) -> ParseResult<Vec<Node<'a>>> {
        self.skip_blanks();
        self.eat_str(";");
        self.skip_lines()?;
        if self.peek_keyword() == "do" {
            return self.parse_delimited("do", "done", "`done`");
        }
        Ok(vec![self.parse_nested(Self::parse_chain)?])
    }

    /// Parses an `if` whose branches may have braces in place of `then` and `fi`.
    fn parse_short_if(&mut self) -> ParseResult<Vec<Node<'a>>> {
        let (mut body, mut has_then) = (Vec::new(), false);
        while self.eat_keyword("if") || self.eat_keyword("elif") {
            body.extend(self.parse_list()?);
            has_then = self.eat_keyword("then");
            body.extend(if has_then { self.parse_list()? } else { self.parse_short_body()? });
            self.skip_blanks();
        }
        if self.eat_keyword("else") {
            body.extend(if has_then { self.parse_list()? } else { self.parse_short_body()? });
        }
        if has_then {
            self.expect_token("fi", "`fi`")?;
        }
        Ok(body)
    }

    /// Parses the parenthesised group of `length` bytes in a pattern. `is_extended` is true after one of `?*+@!`.
    pub(super) fn parse_pattern_group(&mut self, length: usize, is_extended: bool) -> ParseResult<WordPart<'a>> {
        let group = self.rest.get(..length).unwrap_or_default();
        // The qualifier `e:CODE:` runs code for each file.
        let is_code = |[letter, delimiter]: &[u8; 2]| *letter == b'e' && b":{[<'\"".contains(delimiter);
        if !group.contains('|') && group.as_bytes().array_windows().any(is_code) {
            return Err(self.unexpected_token_error());
        }
        self.take_bytes(length);
        let is_qualifier = !group.contains('|') && self.peek_byte().is_none_or(is_word_terminator);
        Ok(match () {
            () if group.contains(['$', '`']) => WordPart::Variable("", self.parse_expandable_text(group)?),
            () if is_extended => WordPart::Unquoted(group),
            // Qualifiers select among the matches, so the pattern without them covers every match.
            () if is_qualifier => WordPart::Literal(""),
            () => WordPart::Unquoted("*"),
        })
    }
}
