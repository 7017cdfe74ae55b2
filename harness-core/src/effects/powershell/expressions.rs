//! Translates PowerShell's expressions, strings and variables to Bash words. A computed value is an unknown part.

use super::quote_text;
use super::scanner::{Translation, Translator, is_name_char};
use crate::effects::shell::SyntaxError;
use crate::effects::unknown::PART;

/// Separates the items of a list in the arguments of a cmdlet.
pub(super) const LIST_SEPARATOR: &str = " , ";
const ASSIGNMENT_OPERATORS: [&str; 7] = ["=", "+=", "-=", "*=", "/=", "%=", "??="];
/// The members of a file or a string that still name the same file.
const PATH_MEMBERS: [&str; 7] = ["guid", "fullname", "path", "pspath", "providerpath", "trim", "tostring"];

fn substitute_script(script: &str) -> String {
    // The space keeps a script that starts with `(` from reading as arithmetic.
    format!("\"$( {script})\"")
}

/// Builds a Bash word from literal text and translated expansions.
#[derive(Default)]
struct WordBuilder {
    word: String,
    literal: String,
}

impl WordBuilder {
    fn push_expansion(&mut self, expansion: &str) {
        if !self.literal.is_empty() {
            self.word += &quote_text(&std::mem::take(&mut self.literal));
        }
        self.word += expansion;
    }

    fn finish(mut self) -> String {
        self.push_expansion("");
        if self.word.is_empty() { "''".into() } else { self.word }
    }
}

impl Translator<'_> {
    pub(super) fn is_at_expression(&self) -> bool {
        // `7z` is a program, and `0x1f` and `2kb` are numbers.
        let mut word = self.rest.chars().take_while(|c| c.is_alphanumeric());
        let is_number = word.next().is_some_and(|c| c.is_ascii_digit())
            && word.all(|c| c.is_ascii_hexdigit() || "xkmgtlXKMGTL".contains(c));
        is_number || self.rest.starts_with(['$', '@', '(', '[', '{', '\'', '"', ',', '!', '+', '-'])
    }

    /// Translates an assignment, or an expression whose value is written to the pipeline.
    pub(super) fn translate_expression(&mut self) -> Translation {
        let (mut words, mut redirects, mut target) = (String::new(), String::new(), None);
        loop {
            self.skip_blanks();
            if let Some(redirect) = self.translate_redirect()? {
                redirects += &redirect;
            } else if self.is_at_element_end() || self.rest.starts_with(']') {
                // `Out-File` recognizes `(Get-Content FILE) -replace ... > FILE` as an edit.
                let file = redirects.strip_prefix(" > ").filter(|file| !file.contains('>') && *file != "/dev/null");
                return Ok(match file.filter(|_| words.contains("'Get-Content'")) {
                    Some(file) => format!("Write-Output {words} | Out-File -LiteralPath {file}"),
                    None => format!("Write-Output {words}{redirects}"),
                });
            } else if let Some(operator) = ASSIGNMENT_OPERATORS.into_iter().find(|operator| self.eat_str(operator)) {
                self.skip_lines();
                let value = substitute_script(&(self.translate_statement()? + "\n"));
                let name: String = target.unwrap_or_else(|| "_member".into());
                let export = if name.contains(|c: char| c.is_ascii_uppercase()) { "export " } else { "" };
                return Ok(format!("{export}{name}={}{value}", if operator == "=" { "" } else { PART }));
            } else if self.rest.starts_with(['$', '@', '(', '[', '{', '\'', '"']) {
                let operand = self.translate_operand()?;
                target = operand
                    .strip_circumfix("\"${", "}\"")
                    .filter(|name| name.chars().all(is_name_char))
                    .map(String::from);
                words += &operand;
            } else if self.peek_char().is_some_and(is_name_char) {
                words += &quote_text(self.take_while(is_name_char));
            } else if self.eat_str("++") || self.eat_str("--") {
                words += PART;
            } else {
                words += match self.take_char() {
                    Some(',') => LIST_SEPARATOR,
                    Some('+') => "",
                    _ => PART,
                };
                self.take_while(|c| c.is_ascii_alphabetic());
                // An operator continues the expression on the next line.
                self.skip_lines();
            }
        }
    }

    /// Translates one argument of a command, or its name.
    pub(super) fn translate_argument(&mut self) -> Translation {
        let mut builder = WordBuilder::default();
        if self.rest.starts_with(['(', '{', '@']) {
            return self.translate_operand();
        } else if self.rest.starts_with(['$', '\'', '"']) {
            builder.push_expansion(&self.translate_operand()?);
        } else if self.rest.strip_prefix('~').is_some_and(|rest| !rest.starts_with(is_name_char)) {
            self.take_char();
            builder.push_expansion("\"${HOME}\"");
        }
        while let Some(c) = self.peek_char().filter(|c| !c.is_whitespace() && !";|&(){},".contains(*c)) {
            match c {
                '>' if !builder.word.is_empty() && builder.literal.is_empty() => break,
                '\'' | '"' => builder.push_expansion(&self.translate_string()?),
                _ => self.translate_expandable_char(&mut builder)?,
            }
        }
        Ok(builder.finish())
    }

    /// Translates a value with its member accesses, calls and indexes.
    fn translate_operand(&mut self) -> Translation {
        let mut type_name = None;
        let mut word = match self.peek_char() {
            Some('[') => {
                type_name = Some(self.take_type_name()?);
                String::new()
            }
            Some('(' | '{') => substitute_script(&self.translate_group()?),
            Some('$') => self.translate_expansion()?,
            Some('@') => self.translate_at_literal()?,
            _ => self.translate_string()?,
        };
        loop {
            if self.rest.starts_with('[') && type_name.is_none() {
                word.extend([PART, &substitute_script(&self.translate_group()?)]);
                continue;
            }
            let after_operator = ["::", "?.", "."].iter().find_map(|operator| self.rest.strip_prefix(operator));
            let Some(rest) = after_operator.filter(|rest| rest.starts_with(|c| is_name_char(c) || "$'\"(".contains(c)))
            else {
                return Ok(word);
            };
            self.rest = rest;
            let member = self.take_while(is_name_char).to_ascii_lowercase();
            let arguments = if self.rest.starts_with('(') { Some(self.translate_group()?) } else { None };
            match (type_name.take(), arguments) {
                (Some(type_name), Some(arguments)) => {
                    let method = quote_text(&format!("[{type_name}]::{member}"));
                    word = substitute_script(&format!("{{ {arguments}}} | {method}"));
                }
                // The `Delete` method of a file takes no argument, and that of a directory takes `$true` for recursion.
                (None, Some(arguments))
                    if member == "delete"
                        && !word.is_empty()
                        && matches!(arguments.trim(), ":" | "Write-Output 'true'") =>
                {
                    let option = if arguments.trim() == ":" { "" } else { " -Recurse" };
                    word = substitute_script(&format!("Remove-Item{option} -Path {word}"));
                }
                (None, Some(_)) if member == "kill" && !word.is_empty() => {
                    word = substitute_script(&format!("Write-Output {word} | Stop-Process"));
                }
                _ if PATH_MEMBERS.contains(&member.as_str()) && !word.is_empty() => {}
                (_, arguments) => word.extend([PART, &substitute_script(&arguments.unwrap_or_default())]),
            }
        }
    }

    /// Consumes a type or an attribute with its brackets, and returns it in lower case without `System.`.
    fn take_type_name(&mut self) -> Translation {
        let (start, mut depth) = (self.rest, 0_usize);
        loop {
            if self.rest.starts_with(['\'', '"']) {
                self.translate_string()?;
                continue;
            }
            match self.take_char().ok_or(SyntaxError::Missing("a closing `]`"))? {
                '[' => depth += 1,
                ']' if depth == 1 => break,
                ']' => depth -= 1,
                _ => {}
            }
        }
        let name = start.get(1..start.len() - self.rest.len() - 1).unwrap_or_default();
        Ok(name.to_ascii_lowercase().trim_prefix("system.").into())
    }

    /// Translates an array, a hash table, a here-string or splatted arguments.
    fn translate_at_literal(&mut self) -> Translation {
        self.take_char();
        if self.rest.starts_with('(') {
            return Ok(substitute_script(&self.translate_group()?));
        } else if self.eat_str("{") {
            let mut values = String::new();
            while self.skip_separators() {
                if self.rest.starts_with(['\'', '"']) {
                    self.translate_string()?;
                }
                self.take_through("=", "the `=` after a key")?;
                self.skip_lines();
                values += &(self.translate_statement()? + "\n");
            }
            return if self.eat_str("}") {
                Ok([PART, &substitute_script(&values)].concat())
            } else {
                Err(SyntaxError::Missing("a closing `}`"))
            };
        }
        let (closer, expands) = match self.peek_char() {
            Some('\'') => ("\n'@", false),
            Some('"') => ("\n\"@", true),
            _ => return Ok([PART, &quote_text(self.take_while(is_name_char))].concat()),
        };
        let text = self.take_through(closer, "the end of a here-string")?;
        let text = text.split_once('\n').map_or("", |(_, body)| body.trim_suffix("\r"));
        if !expands {
            return Ok(quote_text(text));
        }
        let (mut builder, mut body) = (WordBuilder::default(), Translator { rest: text, depth: self.depth });
        while !body.rest.is_empty() {
            body.translate_expandable_char(&mut builder)?;
        }
        Ok(builder.finish())
    }

    /// Translates the string that starts here, in which a doubled quote stands for one.
    fn translate_string(&mut self) -> Translation {
        let (quote, description) =
            if self.take_char() == Some('"') { ("\"", "a closing `\"`") } else { ("'", "a closing `'`") };
        let mut builder = WordBuilder::default();
        loop {
            if self.eat_str(quote) {
                if !self.eat_str(quote) {
                    return Ok(builder.finish());
                }
                builder.literal += quote;
            } else if quote == "'" || self.rest.is_empty() {
                builder.literal.push(self.take_char().ok_or(SyntaxError::Missing(description))?);
            } else {
                self.translate_expandable_char(&mut builder)?;
            }
        }
    }

    /// Adds one character, escape sequence or expansion to `builder`.
    fn translate_expandable_char(&mut self, builder: &mut WordBuilder) -> Result<(), SyntaxError> {
        if self.rest.starts_with('$') {
            builder.push_expansion(&self.translate_expansion()?);
        } else if self.eat_str("`") {
            builder.literal.extend(self.take_char().map(|c| match c {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            }));
        } else {
            builder.literal.extend(self.take_char());
        }
        Ok(())
    }

    /// Translates `$name`, `${name}` or `$(...)`.
    fn translate_expansion(&mut self) -> Translation {
        self.take_char();
        if self.rest.starts_with('(') {
            return Ok(substitute_script(&self.translate_group()?));
        } else if self.eat_str("?") || self.eat_str("$") {
            return Ok("'0'".into());
        } else if !self.rest.starts_with(|c| is_name_char(c) || c == '{') {
            return Ok("'$'".into());
        }
        Ok(match self.take_variable_name()?.as_str() {
            "null" => "''".into(),
            name @ ("true" | "false") => quote_text(name),
            "TEMP" | "TMP" => "\"${TMPDIR:-/tmp}\"".into(),
            name => format!("\"${{{name}}}\""),
        })
    }

    /// Consumes a variable's name, and returns a Bash name: upper case for an environment variable, otherwise lower.
    pub(super) fn take_variable_name(&mut self) -> Translation {
        let mut name =
            if self.eat_str("{") { self.take_through("}", "a closing `}`")? } else { self.take_while(is_name_char) }
                .to_lowercase();
        if self.rest.strip_prefix(':').is_some_and(|rest| rest.starts_with(is_name_char)) {
            self.take_char();
            name.extend([":", &self.take_while(is_name_char).to_lowercase()]);
        }
        let (scope, name) = name.split_once(':').unwrap_or(("", &name));
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        Ok(match name.as_str() {
            "psitem" => "_".into(),
            _ if !name.starts_with(|c: char| !c.is_ascii_digit()) => format!("_{name}"),
            _ if scope == "env" || name == "home" || name == "pwd" => name.to_ascii_uppercase(),
            _ => name,
        })
    }
}
