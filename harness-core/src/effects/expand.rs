//! Word expansion: variables, substitutions, `~`, braces and field splitting.

use super::interpreter::{Interpreter, ScriptInputs, Variable};
use super::{ShellValue, unknown};
use crate::effects::shell::{Word, WordPart, is_variable_name};
use crate::util::path;
use crate::util::redact::is_secret_name;

/// Only this many of the most recent assignments are searched; an older variable is unknown.
const MAX_VISIBLE_VARIABLES: usize = 128;
/// The home directory to assume when the environment does not define one.
const FALLBACK_HOME: &str = "/home/~";

/// Accumulates the fields that a word expands to.
#[derive(Default)]
struct FieldBuilder {
    completed: Vec<ShellValue>,
    current: Option<ShellValue>,
    has_braces: bool,
}

impl FieldBuilder {
    fn push_text(&mut self, text: &str, is_glob: bool) {
        let field = self.current.get_or_insert_default();
        field.text.push_str(text);
        field.is_glob |= is_glob;
    }

    fn push_unquoted(&mut self, text: &str) {
        for (index, piece) in text.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.completed.extend(self.current.take());
            }
            if !piece.is_empty() {
                self.push_text(piece, has_wildcard(piece));
            }
        }
    }
}

fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?']) || (text.contains('[') && text.contains(']'))
}

impl Interpreter<'_> {
    /// Evaluates a simple command: first its assignments, then its program.
    pub(crate) fn eval_simple_command(&mut self, words: &[Word], inputs: ScriptInputs) -> ShellValue {
        let assignment_count = words.iter().take_while(|word| is_assignment(word)).count();
        let (assignments, words) = words.split_at_checked(assignment_count).unwrap_or_default();
        let program = match words.first().map(Vec::as_slice) {
            Some([WordPart::Unquoted(program)]) => program,
            _ => "",
        };
        let is_declaration = matches!(program, "export" | "local" | "declare" | "readonly" | "typeset");
        let hides_output = is_declaration || matches!(program, "env" | "eval" | "source" | ".");
        let was_hidden = self.scope.output_hidden;
        self.scope.output_hidden |= hides_output;
        let mut fields = Vec::with_capacity(words.len());
        for word in words {
            if is_declaration && is_assignment(word) {
                fields.push(self.expand_to_text(word, inputs));
            } else {
                self.expand_into(word, inputs, &mut fields);
            }
        }
        self.scope.output_hidden = true;
        let variable_count = self.variables.len();
        for word in assignments {
            let assignment = self.expand_to_text(word, inputs);
            self.apply_assignment(&assignment, !fields.is_empty());
        }
        self.scope.output_hidden = was_hidden;
        if fields.is_empty() {
            self.effects.has_control_flow = true;
            return ShellValue::default();
        }
        let assignment_range = variable_count..self.variables.len();
        let output =
            self.call_function(&fields, inputs.stdin).unwrap_or_else(|| self.eval_command(fields, inputs.stdin));
        self.variables.drain(assignment_range);
        output
    }

    /// Applies an assignment of the form `NAME=value` or `NAME+=value`.
    pub(crate) fn apply_assignment(&mut self, assignment: &ShellValue, exported: bool) {
        if let Some((name, value)) = assignment.text.split_once('=') {
            let mut new_value = name.strip_suffix('+').and_then(|name| self.get_variable(name)).unwrap_or_default();
            new_value.append(&assignment.with_text(value));
            self.set_variable(name.trim_end_matches('+'), new_value, exported);
        }
    }

    pub(crate) fn set_variable(&mut self, name: &str, value: ShellValue, exported: bool) {
        if self.consume_budget(value.text.len()) {
            self.variables.push(Variable { name: name.into(), value, exported });
        }
    }

    pub(crate) fn recent_variables(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().rev().take(MAX_VISIBLE_VARIABLES)
    }

    /// Looks up the variable `name`. The hook's environment differs from the shell's, so only variables that both are
    /// known to share are read from it.
    pub(crate) fn get_variable(&self, name: &str) -> Option<ShellValue> {
        if let Some(variable) = self.recent_variables().find(|variable| variable.name == name) {
            return Some(variable.value.clone());
        }
        let text = match name {
            "HOME" | "USERPROFILE" => Some(self.home_directory()),
            "SHELL" => Some("/bin/sh".into()),
            "PWD" => Some(self.scope.cwd.to_string()),
            "OLDPWD" => self.scope.previous_cwd.as_deref().map(String::from),
            "TMPDIR" | "USER" | "XDG_CONFIG_HOME" | "XDG_CACHE_HOME" => self.project.host.env(name),
            "$" | "?" | "!" | "RANDOM" | "SECONDS" => Some("0".into()),
            _ => None,
        };
        text.map(ShellValue::from)
    }

    pub(crate) fn home_directory(&self) -> String {
        self.project.home_directory().unwrap_or_else(|| FALLBACK_HOME.into())
    }

    pub(crate) fn expand_words(&mut self, words: &[Word], inputs: ScriptInputs) -> Vec<ShellValue> {
        let mut fields = Vec::new();
        words.iter().for_each(|word| self.expand_into(word, inputs, &mut fields));
        fields
    }

    /// Expands `word` to a single file name: its last field.
    pub(crate) fn expand_file_name(&mut self, word: &Word, inputs: ScriptInputs) -> ShellValue {
        self.expand_words(std::slice::from_ref(word), inputs).pop().unwrap_or_default()
    }

    /// Expands `word` without field splitting, as in an assignment or a heredoc.
    pub(crate) fn expand_to_text(&mut self, word: &[WordPart], inputs: ScriptInputs) -> ShellValue {
        let mut fields = FieldBuilder::default();
        self.expand_parts(word, inputs, true, &mut fields);
        if fields.completed.is_empty() {
            fields.current.unwrap_or_default()
        } else {
            join_words(fields.completed.iter().chain(&fields.current))
        }
    }

    fn expand_into(&mut self, word: &Word, inputs: ScriptInputs, out: &mut Vec<ShellValue>) {
        let mut fields = FieldBuilder::default();
        self.expand_parts(word, inputs, false, &mut fields);
        for field in fields.completed.into_iter().chain(fields.current) {
            if fields.has_braces { self.expand_braces(field, out) } else { out.push(field) }
        }
    }

    fn expand_parts(&mut self, word: &[WordPart], inputs: ScriptInputs, quoted: bool, fields: &mut FieldBuilder) {
        for (index, part) in word.iter().enumerate() {
            let length = if let WordPart::Unquoted(text) | WordPart::Literal(text) | WordPart::Escaped(text) = part {
                text.len()
            } else {
                0
            };
            if !self.consume_budget(length) {
                return fields.push_text(unknown::PART, false);
            }
            let mut splits = !quoted;
            let value = match part {
                WordPart::Unquoted(text) => {
                    self.expand_unquoted(text, index == 0, quoted, fields);
                    continue;
                }
                WordPart::Literal(text) => {
                    fields.push_text(text, false);
                    continue;
                }
                WordPart::Quoted(inner) => {
                    fields.push_text("", false);
                    self.expand_parts(inner, inputs, true, fields);
                    continue;
                }
                WordPart::Escaped(text) => {
                    fields.push_text(&decode_escapes(text), false);
                    continue;
                }
                WordPart::Variable(name, rest) => {
                    splits |= *name == "@" || matches!(rest.as_slice(), [WordPart::Unquoted("[@]")]);
                    self.expand_parameter(name, rest, inputs)
                }
                WordPart::Substitution(body) => self.capture_output(|interpreter| interpreter.eval_list(body, inputs)),
                WordPart::Backquoted(code) => {
                    let code = code.replace("\\`", "`").replace("\\$", "$").replace("\\\\", "\\");
                    // An assignment such as `id="`command`"` has no other text.
                    let is_code_span = quoted && word.iter().any(|part| matches!(part, WordPart::Literal(_)));
                    self.capture_output(|interpreter| {
                        interpreter.scope.is_code_span |= is_code_span;
                        interpreter.eval_script(&code, inputs.stdin)
                    })
                }
                WordPart::ProcessSubstitution(body) => {
                    self.capture_output(|interpreter| interpreter.eval_list(body, inputs));
                    "/dev/fd/63".into()
                }
                WordPart::Arithmetic(expression) => {
                    self.expand_to_text(expression, inputs);
                    "0".into()
                }
                WordPart::Array(items) => join_words(&self.expand_words(items, inputs)),
            };
            match self.consume_budget(value.text.len()) {
                false => fields.push_text(unknown::PART, false),
                true if splits => fields.push_unquoted(&value.text),
                true => fields.push_text(&value.text, value.is_glob),
            }
            if let Some(field) = &mut fields.current {
                field.uses_inherited_variable |= value.uses_inherited_variable;
                field.uses_secret_variable |= value.uses_secret_variable;
            }
        }
    }

    fn expand_unquoted(&self, text: &str, starts_word: bool, quoted: bool, fields: &mut FieldBuilder) {
        fields.has_braces |= text.contains('{');
        let mut rest = text;
        if starts_word && let Some((before, after)) = text.split_once('~') {
            let (user, suffix) = after.split_at_checked(after.find('/').unwrap_or(after.len())).unwrap_or_default();
            if before.is_empty() || before.strip_suffix('=').is_some_and(is_variable_name) {
                fields.push_text(before, false);
                fields.push_text(&self.expand_tilde_prefix(user), false);
                rest = suffix;
            }
        }
        // Approximate an extended glob such as `!(keep)` by `*`.
        if rest.starts_with('(') && !quoted && fields.current.as_mut().and_then(|field| field.text.pop()).is_some() {
            rest = "*";
        }
        fields.push_text(rest, !quoted && has_wildcard(rest));
    }

    fn expand_tilde_prefix(&self, user: &str) -> String {
        match user {
            "" => self.get_variable("HOME").unwrap_or_default().text,
            "+" => self.scope.cwd.to_string(),
            "root" => "/root".into(),
            _ => path::join("/home", user),
        }
    }

    fn expand_parameter(&mut self, name: &str, rest: &Word, inputs: ScriptInputs) -> ShellValue {
        let value = self.get_variable(name);
        let rest = self.expand_to_text(rest, inputs);
        let operation = rest.text.strip_prefix(':').unwrap_or(&rest.text);
        let uses_secret_variable =
            value.is_none() && (rest.text.is_empty() || operation.starts_with(['-', '?'])) && is_secret_name(name);
        match (value, operation.split_at_checked(1)) {
            (Some(value), None | Some(("?" | "[", _))) => value,
            (Some(value), Some(("-" | "=", _))) if !value.text.is_empty() => value,
            // An agent's shell starts with few variables set, so assume that the default applies.
            (_, Some(("-" | "=", default))) if !default.is_empty() && is_variable_name(name) => {
                match default.strip_prefix('~') {
                    Some(subpath) => (self.home_directory() + subpath).into(),
                    None => ShellValue { uses_secret_variable, ..rest.with_text(default) },
                }
            }
            (_, Some(("+", text))) => rest.with_text(text),
            (_, Some(("#", _))) if name.is_empty() => "0".into(),
            (Some(value), Some(("%", suffix))) if value.is_known() => {
                value.with_text(value.text.strip_suffix(suffix).unwrap_or(&value.text))
            }
            (value, _) => ShellValue {
                uses_inherited_variable: value.is_none_or(|value| value.uses_inherited_variable),
                uses_secret_variable,
                ..ShellValue::unknown()
            },
        }
    }

    pub(crate) fn capture_output(&mut self, evaluate: impl FnOnce(&mut Self) -> ShellValue) -> ShellValue {
        let mut output = self.with_subshell(|interpreter| {
            interpreter.scope.captured = true;
            evaluate(interpreter)
        });
        output.text.truncate(output.text.trim_end_matches('\n').len());
        output
    }

    /// Expands `a{b,c}` to `ab` and `ac`.
    fn expand_braces(&mut self, field: ShellValue, out: &mut Vec<ShellValue>) {
        let mut pending = vec![field];
        while let Some(field) = pending.pop() {
            let group = field.text.split_once('}').and_then(|(head, tail)| Some((head.rsplit_once('{')?, tail)));
            match group.filter(|((_, choices), _)| choices.contains(',')) {
                Some(((head, choices), tail)) => {
                    let within_budget = choices.rsplit(',').take_while(|_| self.consume_budget(field.text.len()));
                    pending.extend(within_budget.map(|choice| field.with_text([head, choice, tail].concat())));
                }
                None => out.push(field),
            }
        }
    }
}

fn is_assignment(word: &Word) -> bool {
    let has_name =
        |text: &str| text.split_once('=').is_some_and(|(has_name, _)| is_variable_name(has_name.trim_end_matches('+')));
    matches!(word.first(), Some(WordPart::Unquoted(text)) if has_name(text))
}

/// Joins `words` with spaces.
pub(super) fn join_words<'v>(words: impl IntoIterator<Item = &'v ShellValue>) -> ShellValue {
    let mut result = ShellValue::default();
    for (index, word) in words.into_iter().enumerate() {
        result.text.push_str(if index == 0 { "" } else { " " });
        result.append(word);
    }
    result
}

/// Decodes the backslash escapes of `$'...'`, `printf` and `echo -e`.
pub(super) fn decode_escapes(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if c != '\\' {
            out.push(c);
            continue;
        }
        let (radix, max_digits) = if chars.next_if_eq(&'x').is_some() { (16, 2) } else { (8, 3) };
        let digits = std::iter::from_fn(|| chars.next_if(|c| c.is_digit(radix))?.to_digit(radix));
        out.push(match digits.take(max_digits).reduce(|code, digit| code * radix + digit) {
            Some(0) => '\n',
            Some(code) => unknown::decode_char(code),
            None => match chars.next().unwrap_or('\\') {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                other => other,
            },
        });
    }
    out
}
