//! Lists, pipelines and control flow.

use super::cursor::{Parser, is_word_terminator};
use super::{Block, Node, ParseResult, Word, WordPart};

pub(super) type BlockWithBody<'a> = (Block<'a>, Vec<Node<'a>>);

impl<'a> Parser<'a> {
    /// Parses commands up to a closing token or the end of the input.
    pub(crate) fn parse_list(&mut self) -> ParseResult<Vec<Node<'a>>> {
        self.parse_nested(|parser| {
            let mut nodes = Vec::new();
            loop {
                parser.skip_lines()?;
                if parser.is_at_list_end() {
                    return Ok(nodes);
                }
                let first_index = parser.count_pipelines();
                let node = parser.parse_chain()?;
                if parser.is_zsh && (parser.eat_str("&|") || parser.eat_str("&!")) || parser.eat_str("&") {
                    parser.discard_pipelines(first_index);
                    nodes.push(Node::Block(Block::Background, vec![node], Vec::new()));
                    continue;
                }
                nodes.push(node);
                if !parser.is_at_list_end() && !parser.eat_str(";") && parser.peek_byte() != Some(b'\n') {
                    // In zsh, the body of a short `if` or `while` follows its condition directly.
                    return if parser.is_zsh { Ok(nodes) } else { Err(parser.unexpected_token_error()) };
                }
            }
        })
    }

    fn is_at_list_end(&self) -> bool {
        matches!(self.rest.as_bytes(), [] | [b')', ..] | [b';', b';' | b'&' | b'|', ..])
            || self.is_zsh && self.peek_keyword() == "end"
            || matches!(self.peek_keyword(), "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}")
    }

    pub(super) fn parse_chain(&mut self) -> ParseResult<Node<'a>> {
        let first_index = self.count_pipelines();
        let eat_operator = |parser: &mut Self| {
            parser.eat_str("&&") || parser.eat_str("||").then(|| parser.discard_pipelines(first_index)).is_some()
        };
        self.parse_separated(Self::parse_pipeline, eat_operator, Node::Chain)
    }

    fn parse_pipeline(&mut self) -> ParseResult<Node<'a>> {
        let eat_pipe =
            |parser: &mut Self| !parser.rest.starts_with("||") && (parser.eat_str("|&") || parser.eat_str("|"));
        let parse_stage = |parser: &mut Self| parser.record_stage(Self::parse_command);
        self.record_pipeline(|parser| parser.parse_separated(parse_stage, eat_pipe, Node::Pipeline))
    }

    fn parse_separated(
        &mut self,
        parse_item: fn(&mut Self) -> ParseResult<Node<'a>>,
        eat_separator: impl Fn(&mut Self) -> bool,
        build_node: fn(Vec<Node<'a>>) -> Node<'a>,
    ) -> ParseResult<Node<'a>> {
        let mut nodes = Vec::new();
        loop {
            let node = parse_item(self)?;
            let has_more = eat_separator(self);
            if !has_more && nodes.is_empty() {
                return Ok(node);
            }
            nodes.push(node);
            if !has_more {
                return Ok(build_node(nodes));
            }
            self.skip_lines()?;
        }
    }

    fn parse_command(&mut self) -> ParseResult<Node<'a>> {
        while self.eat_keyword("!") || self.eat_keyword("coproc") || self.eat_keyword("nocorrect") || self.eat_time() {
            self.skip_blanks();
        }
        let zsh_compound = self.parse_zsh_compound()?;
        let (block, body) = match self.peek_keyword() {
            _ if let Some(compound) = zsh_compound => compound,
            "" if self.peek_byte() == Some(b'(') => self.parse_parenthesised()?,
            "{" => (Block::ControlFlow, self.parse_delimited("{", "}", "a closing `}`")?),
            "if" => self.parse_if()?,
            "while" | "until" => self.parse_while_loop()?,
            "for" | "select" => self.parse_for_loop()?,
            "case" => self.parse_case()?,
            "[[" => self.parse_test_expression()?,
            "function" => {
                self.take_until(is_word_terminator);
                self.skip_blanks();
                let name = self.take_until(is_word_terminator);
                self.skip_blanks();
                if self.is_zsh {
                    // A function can have several names.
                    self.take_until(|byte| matches!(byte, b'(' | b'{' | b'\n'));
                }
                self.eat_empty_parentheses();
                return self.parse_function(name);
            }
            _ if self.is_at_list_end() => return Err(self.unexpected_token_error()),
            _ => return self.parse_simple_command(),
        };
        let mut redirects = Vec::new();
        self.skip_blanks();
        while let Some(redirect) = self.parse_redirect()? {
            redirects.push(redirect);
            self.skip_blanks();
        }
        Ok(Node::Block(block, body, redirects))
    }

    /// Consumes the keyword `time`. With options, `time` is parsed as a program instead.
    fn eat_time(&mut self) -> bool {
        self.rest.strip_prefix("time ").is_some_and(|rest| !rest.starts_with('-')) && self.eat_str("time")
    }

    fn parse_simple_command(&mut self) -> ParseResult<Node<'a>> {
        let (mut words, mut redirects) = (Vec::<Word>::new(), Vec::new());
        // zsh expands `=rm` to the path of `rm`.
        self.rest =
            self.rest.strip_prefix('=').filter(|rest| rest.starts_with(char::is_alphabetic)).unwrap_or(self.rest);
        loop {
            if let Some(redirect) = self.parse_redirect()? {
                redirects.push(redirect);
            } else if let Some(word) = self.parse_word()? {
                words.push(word);
            } else if let [word, other_names @ ..] = words.as_slice()
                && let [WordPart::Unquoted(name)] = word.as_slice()
                && (other_names.is_empty() || self.is_zsh)
                && self.eat_empty_parentheses()
            {
                return self.parse_function(name);
            } else if words.is_empty() && redirects.is_empty() {
                return Err(self.unexpected_token_error());
            } else {
                return Ok(Node::Simple(words, redirects));
            }
            self.skip_blanks();
        }
    }

    fn eat_empty_parentheses(&mut self) -> bool {
        let after = self.rest.strip_prefix('(').and_then(|rest| rest.trim_start_matches(' ').strip_prefix(')'));
        after.map(|rest| self.rest = rest).is_some()
    }

    fn parse_function(&mut self, name: &'a str) -> ParseResult<Node<'a>> {
        self.skip_lines()?;
        let (start, first_index) = (self.rest, self.count_pipelines());
        self.parse_nested(Self::parse_command)?;
        self.mark_pipelines_called(first_index);
        Ok(Node::Function(name, self.consumed_since(start)))
    }

    fn parse_parenthesised(&mut self) -> ParseResult<BlockWithBody<'a>> {
        if let Some(expression) = self.parse_arithmetic()? {
            return Ok((Block::Test(vec![expression]), Vec::new()));
        }
        Ok((Block::Subshell, self.parse_delimited("(", ")", "a closing `)`")?))
    }

    pub(super) fn parse_delimited(
        &mut self,
        opener: &str,
        closer: &str,
        description: &'static str,
    ) -> ParseResult<Vec<Node<'a>>> {
        self.eat_str(opener);
        let body = self.parse_list()?;
        self.require_present(!body.is_empty() || self.is_zsh, "a command")?;
        self.expect_token(closer, description)?;
        Ok(body)
    }

    fn parse_if(&mut self) -> ParseResult<BlockWithBody<'a>> {
        let mut body = Vec::new();
        while self.eat_keyword("if") || self.eat_keyword("elif") {
            let first_index = self.count_pipelines();
            body.extend(self.parse_delimited("", "then", "`then`")?);
            self.discard_pipelines(first_index);
            body.extend(self.parse_list()?);
        }
        if self.eat_keyword("else") {
            body.extend(self.parse_list()?);
        }
        self.expect_token("fi", "`fi`")?;
        Ok((Block::ControlFlow, body))
    }

    fn parse_while_loop(&mut self) -> ParseResult<BlockWithBody<'a>> {
        self.take_until(is_word_terminator);
        let first_index = self.count_pipelines();
        let mut body = self.parse_list()?;
        self.discard_pipelines(first_index);
        body.extend(self.parse_loop_body()?);
        Ok((Block::ControlFlow, body))
    }

    fn parse_for_loop(&mut self) -> ParseResult<BlockWithBody<'a>> {
        self.take_until(is_word_terminator);
        self.skip_blanks();
        let block = if let Some(expression) = self.parse_arithmetic()? {
            Block::Test(vec![expression])
        } else {
            let name = self.take_until(is_word_terminator);
            self.require_present(!name.is_empty(), "the loop's variable")?;
            self.skip_lines()?;
            let mut values = Vec::new();
            if self.eat_keyword("in") {
                self.skip_blanks();
                while let Some(word) = self.parse_word()? {
                    values.push(word);
                    self.skip_blanks();
                }
            }
            Block::For(name, values)
        };
        self.skip_blanks();
        self.eat_str(";");
        self.skip_lines()?;
        Ok((block, self.parse_loop_body()?))
    }

    fn parse_loop_body(&mut self) -> ParseResult<Vec<Node<'a>>> {
        match self.peek_keyword() {
            _ if self.is_zsh => self.parse_short_body(),
            "{" => self.parse_delimited("{", "}", "a closing `}`"),
            keyword => self
                .require_present(keyword == "do", "`do`")
                .and_then(|()| self.parse_delimited("do", "done", "`done`")),
        }
    }

    fn parse_case(&mut self) -> ParseResult<BlockWithBody<'a>> {
        self.eat_str("case");
        self.skip_blanks();
        let mut words = Vec::from_iter(self.parse_word()?);
        let mut body = Vec::new();
        self.skip_lines()?;
        let closer =
            if self.is_zsh && self.eat_str("{") { "}" } else { self.expect_token("in", "`in`").map(|()| "esac")? };
        loop {
            self.skip_lines()?;
            if self.eat_keyword(closer) {
                return Ok((Block::Test(words), body));
            }
            self.require_present(!self.rest.is_empty(), "`esac`")?;
            self.eat_str("(");
            loop {
                self.skip_blanks();
                words.extend(self.parse_word()?);
                self.skip_blanks();
                if !self.eat_str("|") {
                    break;
                }
            }
            self.expect_token(")", "the `)` after a pattern")?;
            body.extend(self.parse_list()?);
            let ended = self.eat_str(";;&") || self.eat_str(";;") || self.eat_str(";&") || self.eat_str(";|");
            self.require_present(ended || self.peek_keyword() == closer, "`esac`")?;
        }
    }

    fn parse_test_expression(&mut self) -> ParseResult<BlockWithBody<'a>> {
        self.eat_str("[[");
        let mut words = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok((Block::Test(words), Vec::new()));
            }
            self.require_present(!self.rest.is_empty(), "a closing `]]`")?;
            // In zsh, `parse_word` would take `(` for a pattern, and stop at `}`.
            match if self.eat_str("(") || self.eat_str("}") { None } else { self.parse_word()? } {
                Some(word) => words.push(word),
                // Inside `[[ ]]`, operators are comparisons or logic and have no side effects.
                None => _ = self.take_until(|byte| !is_word_terminator(byte) || byte.is_ascii_whitespace()),
            }
            // In a regular expression, `#` after an operator does not start a comment.
            self.eat_str("#");
        }
    }
}
