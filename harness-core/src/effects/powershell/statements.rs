//! Translates PowerShell's statements, pipelines and commands to Bash.
//!
//! Every branch and script block runs once, in place, which covers whatever the real script could do.

use super::cmdlets::resolve_alias;
use super::expressions::LIST_SEPARATOR;
use super::quote_text;
use super::scanner::{Translation, Translator, is_name_char};
use crate::effects::shell::{SIZE_LIMIT, SyntaxError};

/// Keywords that are followed by a condition in parentheses, a block, or both.
#[rustfmt::skip]
const BLOCK_KEYWORDS: &[&str] = &[
    "if", "elseif", "else", "while", "until", "do", "for", "try", "finally", "begin", "process", "end", "clean", "param",
    "dynamicparam",
];
/// Keywords that have names, types or options before those.
const HEADER_KEYWORDS: &[&str] = &["function", "filter", "class", "enum", "switch", "catch", "trap"];
/// The blocks that select the text before `=` in each line, in lower case and without whitespace.
const NAME_BLOCKS: &[&str] = &["{($_-split'=')[0]}", "{$_.split('=')[0]}", "{$_-replace'=.*',''}", "{$_-replace'=.*'}"];
const JUMP_KEYWORDS: &[&str] = &["return", "throw", "exit", "break", "continue"];

/// Translates PowerShell `code` to a Bash script with the same commands, arguments and redirections.
///
/// ```
/// use harness_core::internal::effects::translate_powershell;
/// assert_eq!(translate_powershell("del a.txt").unwrap(), "'Remove-Item' 'a.txt'\n");
/// ```
pub fn translate_powershell(code: &str) -> Translation {
    if code.len() > SIZE_LIMIT {
        return Err(SyntaxError::TooLarge);
    }
    // PowerShell accepts typographic quotes and dashes.
    let code = code.replace(['‘', '’'], "'").replace(['“', '”', '„'], "\"").replace(" –", " -");
    let mut translator = Translator { rest: &code, depth: 0 };
    let script = translator.translate_statements()?;
    if translator.rest.is_empty() { Ok(script) } else { Err(translator.unexpected_token_error()) }
}

impl Translator<'_> {
    /// Translates statements up to a closing bracket or the end of the input. The result is never empty.
    fn translate_statements(&mut self) -> Translation {
        let mut script = String::new();
        while self.skip_separators() {
            script += &(self.translate_statement()? + "\n");
        }
        Ok(if script.is_empty() { ":\n".into() } else { script })
    }

    /// Skips to the next statement, and returns whether there is one.
    pub(super) fn skip_separators(&mut self) -> bool {
        self.skip_lines();
        while self.eat_str(";") {
            self.skip_lines();
        }
        self.peek_char().is_some_and(|c| !matches!(c, ')' | '}' | ']'))
    }

    /// Translates the statements between the opening bracket at the current position and the one that closes it.
    pub(super) fn translate_group(&mut self) -> Translation {
        let (closer, description) = match self.take_char() {
            Some('(') => (")", "a closing `)`"),
            Some('[') => ("]", "a closing `]`"),
            _ => ("}", "a closing `}`"),
        };
        let script = self.translate_statements()?;
        if self.eat_str(closer) { Ok(script) } else { Err(SyntaxError::Missing(description)) }
    }

    pub(super) fn translate_statement(&mut self) -> Translation {
        self.translate_nested(|translator| {
            let start = translator.rest;
            let keyword = translator.take_while(|c| c.is_ascii_alphabetic()).to_ascii_lowercase();
            let is_whole_word = translator.peek_char().is_none_or(|c| c.is_whitespace() || "({};[".contains(c));
            translator.skip_blanks();
            match if is_whole_word { keyword.as_str() } else { "" } {
                "foreach" if translator.rest.starts_with('(') => translator.translate_foreach(),
                keyword if JUMP_KEYWORDS.contains(&keyword) && translator.is_at_element_end() => Ok(":".into()),
                keyword if JUMP_KEYWORDS.contains(&keyword) => translator.translate_pipeline(),
                keyword if HEADER_KEYWORDS.contains(&keyword) => {
                    translator.take_while(|c| !matches!(c, '(' | '{' | '\n' | ';'));
                    translator.translate_condition_and_block()
                }
                keyword if BLOCK_KEYWORDS.contains(&keyword) => translator.translate_condition_and_block(),
                _ => {
                    translator.rest = start;
                    translator.translate_pipeline()
                }
            }
        })
    }

    fn translate_condition_and_block(&mut self) -> Translation {
        self.skip_lines();
        let condition = if self.rest.starts_with('(') { self.translate_group()? } else { String::new() };
        self.skip_lines();
        let body = if self.rest.starts_with('{') { self.translate_group()? } else { String::new() };
        Ok(format!("{{ _condition=\"$({condition})\"\n{body}}}"))
    }

    /// Translates `($name in PIPELINE) { BODY }`.
    fn translate_foreach(&mut self) -> Translation {
        self.take_through("$", "the loop's variable")?;
        let name = self.take_variable_name()?;
        self.skip_lines();
        self.take_while(is_name_char);
        let values = self.translate_statements()?;
        if !self.eat_str(")") {
            return Err(SyntaxError::Missing("a closing `)`"));
        }
        // The assignment shows that the values are not printed.
        let body = self.translate_condition_and_block()?;
        Ok(format!("{{ _values=\"$({values})\"; for {name} in $_values; do {body}; done; }}"))
    }

    fn translate_pipeline(&mut self) -> Translation {
        let mut script = String::new();
        loop {
            script += &self.translate_element()?;
            let end = self.rest;
            self.skip_lines();
            let Some(operator) = ["&&", "||", "|"].into_iter().find(|operator| self.eat_str(operator)) else {
                self.rest = end;
                return Ok(if self.eat_str("&") { format!("{{ {script} & }}") } else { script });
            };
            script.extend([" ", operator, " "]);
            self.skip_lines();
        }
    }

    fn translate_element(&mut self) -> Translation {
        let is_call = self.eat_str("&") || self.eat_str(". ");
        self.skip_blanks();
        if self.is_at_element_end() {
            return Err(self.unexpected_token_error());
        }
        if self.rest.starts_with('{') && is_call {
            let body = self.translate_group()?;
            return Ok(format!("{{ {body}:{}; }}", self.translate_arguments(true)?));
        }
        if !is_call && self.is_at_expression() {
            return self.translate_expression();
        }
        let program = self.translate_argument()?;
        let name = program.strip_circumfix("'", "'").unwrap_or("");
        let program = resolve_alias(name).map_or_else(|| program.clone(), quote_text);
        self.skip_blanks();
        if program.eq_ignore_ascii_case("'ForEach-Object'") && self.rest.starts_with('{') {
            return self.translate_foreach_object();
        }
        Ok(program.clone() + &self.translate_arguments(program.contains('-'))?)
    }

    /// Translates the block of `ForEach-Object`. The idioms that list the names in a `.env` file or load it print no value.
    fn translate_foreach_object(&mut self) -> Translation {
        let start = self.rest;
        let body = self.translate_group()?;
        let source = start.get(..start.len() - self.rest.len()).unwrap_or_default();
        let source = source.to_ascii_lowercase().replace(char::is_whitespace, "").replace('"', "'");
        let script = format!("for _ in $(cat); do {body}:{}; done", self.translate_arguments(true)?);
        let contains_any = |markers: &[&str]| markers.iter().any(|marker| source.contains(marker));
        let sets_environment =
            contains_any(&["setenvironmentvariable("]) || source.contains("set-item") && source.contains("env:");
        Ok(if NAME_BLOCKS.contains(&source.replace("'=',2", "'='").replace(".trim()", "").as_str()) {
            "cut -d= -f1".into()
        } else if sets_environment && !contains_any(&["write-", "echo", "out-host"]) && !body.contains("'Get-Content'")
        {
            script + " | Out-Null"
        } else {
            script
        })
    }

    /// Only a cmdlet receives a list as such. A program receives its items joined by commas.
    fn translate_arguments(&mut self, is_cmdlet: bool) -> Translation {
        let (mut script, mut separator) = (String::new(), " ");
        loop {
            self.skip_blanks();
            if let Some(redirect) = self.translate_redirect()? {
                script += &redirect;
            } else if self.is_at_element_end() {
                return Ok(script);
            } else if self.eat_str(",") {
                separator = if is_cmdlet { LIST_SEPARATOR } else { "," };
                self.skip_lines();
            } else {
                script.extend([std::mem::replace(&mut separator, " "), &self.translate_argument()?]);
            }
        }
    }

    /// Translates the redirection at the current position, if there is one.
    pub(super) fn translate_redirect(&mut self) -> Result<Option<String>, SyntaxError> {
        let after_stream = self.rest.strip_prefix(['1', '2', '3', '4', '5', '6', '*']).unwrap_or(self.rest);
        let Some(rest) = after_stream.strip_prefix('>') else { return Ok(None) };
        let stream = if self.rest.starts_with(['>', '1', '*']) { "" } else { "2" };
        self.rest = rest;
        if self.eat_str("&1") {
            return Ok(Some(String::new()));
        }
        let operator = if self.eat_str(">") { ">>" } else { ">" };
        self.skip_blanks();
        if self.is_at_element_end() {
            return Err(SyntaxError::Missing("the target of a redirection"));
        }
        let file = self.translate_argument()?;
        // In a quoted word, a backslash is a separator unless it escapes a quote.
        let file = if file.contains(r"\'") { file } else { file.replace('\\', "/") };
        let is_discarded = file == "''" || file.eq_ignore_ascii_case("'nul'");
        Ok(Some(format!(" {stream}{operator} {}", if is_discarded { "/dev/null" } else { &file })))
    }
}
