//! Redirections and heredocs.

use super::cursor::Parser;
use super::{ParseResult, Redirect, SyntaxError, Word, WordPart};

/// A heredoc whose body has not been read yet.
pub(super) struct PendingHeredoc {
    index: usize,
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
}

/// Each operator precedes its own prefixes, so that the longest match wins.
const OPERATORS: [&str; 12] = ["<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>&", ">>", ">&", ">"];

impl<'a> Parser<'a> {
    /// Parses the redirection at the current position, if there is one.
    pub(crate) fn parse_redirect(&mut self) -> ParseResult<Option<Redirect<'a>>> {
        let after_number = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if !matches!(after_number.as_bytes(), [b'<' | b'>', ..] | [b'&', b'>', ..])
            || matches!(after_number.as_bytes(), [_, b'(', ..])
        {
            return Ok(None);
        }
        let descriptor = self.take_bytes(self.rest.len() - after_number.len());
        let operator = OPERATORS.into_iter().find(|operator| self.eat_str(operator)).unwrap_or_default();
        // These override `noclobber`.
        _ = operator.contains('>') && (self.eat_str("|") || self.eat_str("!"));
        self.skip_blanks();
        let start = self.rest;
        let word = self.parse_word()?.ok_or(SyntaxError::Missing("the target of a redirection"))?;
        let raw_word = self.consumed_since(start);
        Ok(Some(match operator {
            "<<<" => Redirect::HereString(word),
            "<<" | "<<-" => self.register_heredoc(raw_word, operator == "<<-"),
            "<" => Redirect::Input(word),
            "<&" => Redirect::Descriptor(word),
            ">&" if raw_word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => Redirect::Descriptor(word),
            _ => Redirect::Output {
                file: word,
                is_stdout: matches!(descriptor, "" | "1"),
                appends: operator.contains(">>"),
            },
        }))
    }

    fn register_heredoc(&mut self, raw_word: &str, strips_tabs: bool) -> Redirect<'a> {
        let delimiter = shlex::split(raw_word).map_or_else(|| raw_word.into(), |words| words.concat());
        let index = self.heredocs.len();
        self.heredocs.push(Word::new());
        self.pending_heredocs.push(PendingHeredoc { index, expands: delimiter == raw_word, delimiter, strips_tabs });
        Redirect::Heredoc(index)
    }

    /// Reads the body of each heredoc that the previous line opened.
    pub(crate) fn read_heredocs(&mut self) -> ParseResult<()> {
        for heredoc in std::mem::take(&mut self.pending_heredocs) {
            let text = self.take_heredoc_body(&heredoc);
            let word = if heredoc.expands { self.parse_expandable_text(text)? } else { vec![WordPart::Literal(text)] };
            if let Some(slot) = self.heredocs.get_mut(heredoc.index) {
                *slot = word;
            }
        }
        Ok(())
    }

    /// As in Bash, the end of the input also ends a heredoc.
    fn take_heredoc_body(&mut self, heredoc: &PendingHeredoc) -> &'a str {
        let mut length = 0;
        for line in self.rest.split_inclusive('\n') {
            let unindented = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { line };
            if let Some(after) = unindented.strip_prefix(&heredoc.delimiter) {
                let closes_substitution = self.in_substitution && after.starts_with(')');
                if closes_substitution || matches!(after, "" | "\n" | "\r\n") {
                    let text = self.take_bytes(length);
                    self.take_bytes(line.len() - if closes_substitution { after.len() } else { 0 });
                    return text;
                }
            }
            length += line.len();
        }
        self.take_bytes(length)
    }
}
