//! Inline code passed to an interpreter, as in `python -c`. Only calls whose path or command is a string literal, or a
//! variable assigned one, are detected.

use std::collections::BTreeMap;

use super::expand::decode_escapes;
use super::interpreter::Interpreter;
use super::{AccessKind, CommandOptions, Invocation, ShellValue, is_word_in};

impl Interpreter<'_> {
    pub(crate) fn eval_script_interpreter(&mut self, invocation: &Invocation, options: &CommandOptions) {
        let code = options.flag_value(match invocation.program.as_str() {
            "python" => &["-c"],
            "php" => &["-r"],
            _ => &["-e", "-E", "-p", "-pe", "--eval", "--print"],
        });
        if matches!(invocation.program.as_str(), "perl" | "ruby") {
            let files = options.operands_from(usize::from(code.is_none()));
            if options.has_flag(&["-i"]) {
                self.record_in_place_edit(files, code.as_slice());
            } else if options.has_flag(&["-n", "-p"]) {
                self.record_accesses(AccessKind::Read, files, false);
            }
        }
        let piped = matches!(options.operand_at(0), "" | "-").then(|| invocation.stdin_text());
        self.scan_inline_code(invocation, code.or(piped).unwrap_or_default());
    }

    pub(super) fn scan_inline_code(&mut self, invocation: &Invocation, code: &str) {
        let (mut variables, mut rest) = (BTreeMap::new(), code);
        let is_in_memory = std::cell::LazyCell::new(|| code.contains(":memory:"));
        let record_query = |interpreter: &mut Self, before: &str, literal: &str, after: &str| {
            if is_query_argument(before, literal, after) && !*is_in_memory {
                interpreter.eval_command(vec!["sql".into(), decode_escapes(literal).into()], None);
            }
        };
        while let Some((from_token, token, after)) = next_token(rest) {
            let before = code.get(..code.len() - from_token.len()).unwrap_or_default();
            match token {
                Token::Literal(literal) => {
                    variables.extend(find_assigned_variable(before, after).map(|name| (name, literal)));
                    self.record_call(invocation, before, literal, after);
                    record_query(self, before, literal, after);
                }
                Token::Name(name) if before.ends_with("for ") || after.trim_start().starts_with('=') => {
                    variables.remove(name);
                }
                Token::Name(name) => match (variables.get(name), classify_path_method(after)) {
                    (Some(literal), Some(kind)) => self.record_accesses(kind, &[&ShellValue::from(*literal)], false),
                    (Some(literal), None) if self.consume_budget(literal.len()) => {
                        self.record_call(invocation, before, literal, after);
                        record_query(self, before, literal, after);
                    }
                    _ => {}
                },
            }
            rest = after;
        }
    }

    /// Records the effect of `function("literal"...`. `before` and `after` are the code around `literal`.
    fn record_call(&mut self, invocation: &Invocation, before: &str, literal: &str, after: &str) {
        let Some(callee) = before.trim_end().strip_suffix('(') else { return };
        let function = trailing_identifier(callee);
        // Any other token means that the literal is only part of the argument.
        let Some((next @ ("," | ")"), tail)) = after.trim_start().split_at_checked(1) else { return };
        let mode = tail.trim_start().trim_start_matches("mode=").strip_prefix(['"', '\'']).filter(|_| next == ",");
        let module = callee.strip_suffix(function).unwrap_or_default();
        let kind = match function {
            "open" | "fopen" if mode.is_some_and(|mode| mode.starts_with(['w', 'a', 'x'])) => AccessKind::Write,
            "open" | "fopen" | "read" | "readFile" | "readFileSync" | "readTextFile" | "file_get_contents"
            | "dotenv_values" => AccessKind::Read,
            "writeFile" | "writeFileSync" | "appendFileSync" | "writeTextFile" | "file_put_contents" => {
                AccessKind::Write
            }
            "rmtree" | "rmSync" | "rm_rf" | "unlink" | "unlinkSync" => AccessKind::Delete,
            "remove" if module.ends_with("os.") => AccessKind::Delete,
            "Path" => {
                return classify_path_method(tail)
                    .into_iter()
                    .for_each(|kind| _ = self.record_access(kind, &literal.into()));
            }
            "expanduser" => {
                let outer = module.trim_end_matches("os.path.");
                let path = self.expand_tool_path(if literal == "~" { "~/" } else { literal });
                // Only one level is unwrapped, so that no nesting can exhaust the stack.
                if !outer.trim_end().ends_with("expanduser(") {
                    self.record_call(invocation, outer, &path.text, tail);
                }
                return;
            }
            _ => {
                if is_word_in(function, &["system", "execSync", "popen", "shell_exec"])
                    || module.ends_with("subprocess.")
                {
                    self.eval_child_shell(invocation, &decode_escapes(literal), &[]);
                }
                return;
            }
        };
        self.record_accesses(kind, &[&ShellValue::from(literal)], is_word_in(function, &["rmtree", "rmSync", "rm_rf"]));
    }
}

/// Whether `literal`, between the code `before` and `after`, is a whole SQL script passed to a database driver.
fn is_query_argument(before: &str, literal: &str, after: &str) -> bool {
    #[rustfmt::skip]
    const FUNCTIONS: &[&str] = &[
        "execute", "executescript", "exec", "exec_driver_sql", "query", "run", "prepare", "raw", "unsafe", "text", "sql",
        "executeRawUnsafe", "queryRawUnsafe",
    ];
    const VERBS: &[&str] = &["drop", "truncate", "delete", "update", "alter", "begin", "with", "create", "pragma"];
    let callee = before.strip_suffix(['f', 'r']).unwrap_or(before).trim_end().strip_suffix('(');
    let verb = literal.trim_start().split(|c| !is_identifier_char(c)).next().unwrap_or_default();
    callee.is_some_and(|callee| is_word_in(trailing_identifier(callee), FUNCTIONS))
        && after.trim_start().starts_with([',', ')'])
        && VERBS.iter().any(|listed| listed.eq_ignore_ascii_case(verb))
}

enum Token<'a> {
    Literal(&'a str),
    Name(&'a str),
}

fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn trailing_identifier(code: &str) -> &str {
    code.rsplit(|c| !is_identifier_char(c)).next().unwrap_or_default()
}

/// Returns the access made by the method call in `after`, the code that follows a Python `Path` value.
fn classify_path_method(after: &str) -> Option<AccessKind> {
    match after.strip_prefix('.')?.split(|c| !is_identifier_char(c)).next()? {
        "read_text" | "read_bytes" => Some(AccessKind::Read),
        "write_text" | "write_bytes" => Some(AccessKind::Write),
        "unlink" => Some(AccessKind::Delete),
        _ => None,
    }
}

/// Returns `name` for `name = "literal"` or `name = Path("literal")`, given the code `before` and `after` the literal.
fn find_assigned_variable<'a>(before: &'a str, after: &str) -> Option<&'a str> {
    let (before, after) = match before.strip_suffix("Path(") {
        Some(before) => (before.trim_end_matches("pathlib."), after.strip_prefix(')')?),
        None => (before, after),
    };
    let name = trailing_identifier(before.trim_end().strip_suffix('=')?.trim_end());
    after.trim_start_matches(' ').starts_with([';', '#', '\r', '\n']).then_some(name)
}

/// Finds the next string literal or identifier, skipping comments. Returns the code from the token's start, the token,
/// and the code after it.
fn next_token(mut code: &str) -> Option<(&str, Token<'_>, &str)> {
    loop {
        let from_token = code.trim_start_matches(|c| !is_identifier_char(c) && !matches!(c, '"' | '\'' | '`' | '#'));
        if from_token.starts_with('#') {
            code = from_token.split_once('\n')?.1;
            continue;
        }
        if from_token.starts_with(is_identifier_char) {
            let (name, after) = from_token.split_at_checked(from_token.find(|c| !is_identifier_char(c))?)?;
            return Some((from_token, Token::Name(name), after));
        }
        let quote =
            from_token.get(..if from_token.starts_with("\"\"\"") || from_token.starts_with("'''") { 3 } else { 1 })?;
        let inside = from_token.strip_prefix(quote)?;
        let escaped =
            |end: usize| inside.get(..end).is_some_and(|text| (end - text.trim_end_matches('\\').len()) % 2 == 1);
        let (end, _) = inside.match_indices(quote).find(|(end, _)| !escaped(*end))?;
        return Some((from_token, Token::Literal(inside.get(..end)?), inside.get(end + quote.len()..)?));
    }
}
