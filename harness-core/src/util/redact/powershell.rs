//! Finds the literal text that PowerShell code writes to a file.

use std::ops::Range;

use super::get_span;
use super::powershell_lexer::{Lexer, Token};
use super::roles::get_program_name;

/// The maximum nesting of code in strings.
const MAX_DEPTH: usize = 4;

const WRITE_CMDLETS: [&str; 8] =
    ["Set-Content", "Add-Content", "Out-File", "Tee-Object", "Export-Csv", "Export-Clixml", "sc", "ac"];
const WRITE_METHODS: [&str; 5] = ["WriteAllText", "WriteAllLines", "WriteAllBytes", "AppendAllText", "AppendAllLines"];
/// The commands and methods whose arguments are paths.
const PATH_COMMANDS: [&str; 7] = ["Get-Content", "gc", "cat", "Test-Path", "Join-Path", "Resolve-Path", "ReadAllText"];
const PATH_PARAMETERS: [&str; 3] = ["-Path", "-LiteralPath", "-FilePath"];
/// The other parameters whose value is not file content.
const SETTING_PARAMETERS: [&str; 6] = ["-Encoding", "-ItemType", "-Type", "-Name", "-ErrorAction", "-Width"];
const SHELLS: [&str; 6] = ["pwsh", "pwsh.exe", "powershell", "powershell.exe", "Invoke-Expression", "iex"];

/// Adds to `spans` the byte ranges of `text` that it writes to a file, if it is PowerShell code.
pub(super) fn find_written_spans(text: &str, spans: &mut Vec<Range<usize>>) {
    visit_script(text, text, 0, spans);
}

fn visit_script(text: &str, script: &str, depth: usize, spans: &mut Vec<Range<usize>>) {
    let (mut tokens, mut writes_file) = (Lexer { rest: script }, false);
    while !tokens.rest.is_empty() {
        let statement = Statement::read(&mut tokens, |literal| {
            if let Literal::Script(code) = literal
                && depth < MAX_DEPTH
            {
                visit_script(text, code, depth + 1, spans);
            }
        });
        writes_file |= statement.writes_literals || statement.has_redirect;
    }
    // The writing command follows its input, and any variable may contain that input, so this needs a second pass.
    tokens.rest = script;
    while writes_file && !tokens.rest.is_empty() {
        let mut literals = Lexer { rest: tokens.rest };
        let statement = Statement::read(&mut tokens, |_| {});
        if statement.writes_literals || statement.has_assignment {
            Statement::read(&mut literals, |literal| {
                if let Literal::Text(content) = literal {
                    spans.push(get_span(text, content));
                }
            });
        }
    }
}

fn is_name_in(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(word))
}

enum Literal<'a> {
    /// Text that may be file content.
    Text(&'a str),
    /// Code for another PowerShell.
    Script(&'a str),
}

/// What one element of a pipeline does with its arguments.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Element {
    /// No token has been read.
    #[default]
    Empty,
    /// Strings, variables and operators.
    Expression,
    /// A command that prints or writes its arguments.
    Content,
    /// `New-Item`, which writes only its `-Value` or its input.
    NewItem,
    PathCommand,
    Shell,
    Program,
}

/// The facts about one statement, with its blocks, that decide whether its literals are redacted.
#[derive(Default)]
struct Statement {
    writes_literals: bool,
    /// It redirects a printing command, whose own arguments are found as those of a Bash command.
    has_redirect: bool,
    /// It stores text in a variable other than an environment variable.
    has_assignment: bool,
    /// It has a here-string, a string operator or a pipe from an expression, so it is not Bash.
    has_expression_output: bool,
    element: Element,
    /// The next positional argument is a path.
    expects_path: bool,
}

impl Statement {
    /// Consumes one statement of `tokens`, and calls `on_literal` with each literal that is not a path or a setting.
    fn read<'a>(tokens: &mut Lexer<'a>, mut on_literal: impl FnMut(Literal<'a>)) -> Self {
        let (mut statement, mut previous) = (Self::default(), Token::Punctuation(';'));
        // Bracket depths, and the element that contains the outermost parenthesis.
        let (mut block_depth, mut group_depth, mut outer_element) = (0_usize, 0_usize, Element::Empty);
        while let Some(token) = tokens.next() {
            match token {
                Token::Punctuation(';' | '\n' | '&') if block_depth + group_depth == 0 => break,
                Token::Punctuation(',') => {}
                Token::Punctuation('=') => {
                    let is_variable = |name: &str| {
                        name.starts_with('$') && !name.get(..5).is_some_and(|scope| is_name_in(scope, &["$env:"]))
                    };
                    statement.has_assignment |=
                        matches!(previous, Token::Word(name) if name == "+" || is_variable(name));
                    statement.element = Element::Empty;
                }
                // Inside parentheses, or in `->`, `>=` and `=>`, this is more likely an operator of another language.
                Token::Punctuation('>') if group_depth == 0 => statement.record_redirect(previous, tokens.rest),
                Token::Punctuation(')') => {
                    group_depth = group_depth.saturating_sub(1);
                    statement.element = match (group_depth, outer_element, statement.element) {
                        // This may be a Bash subshell, whose arguments are not its output.
                        (0, Element::Expression, inner @ (Element::Program | Element::Content)) => inner,
                        (0, outer, _) => outer,
                        _ => Element::Expression,
                    };
                    statement.expects_path = false;
                }
                Token::Punctuation(symbol) => {
                    if symbol == '(' && group_depth == 0 {
                        let is_expression = statement.element == Element::Empty;
                        outer_element = if is_expression { Element::Expression } else { statement.element };
                    }
                    statement.has_expression_output |= symbol == '|' && statement.element == Element::Expression;
                    group_depth += usize::from(symbol == '(');
                    block_depth = (block_depth + usize::from(symbol == '{')).saturating_sub(usize::from(symbol == '}'));
                    statement.element = Element::Empty;
                }
                _ => statement.read_operand(token, previous).into_iter().for_each(&mut on_literal),
            }
            previous = token;
        }
        statement
    }

    /// Records a `>` that is between `previous` and the text `rest`.
    fn record_redirect(&mut self, previous: Token<'_>, rest: &str) {
        let is_operator = rest.starts_with(['=', '&'])
            || previous == Token::Punctuation('=')
            || matches!(previous, Token::Word(word) if word.ends_with('-') || word == "2");
        let target = rest.trim_start_matches(['>', ' ']);
        if !is_operator && !target.starts_with("$null") && !target.starts_with("/dev/") {
            self.writes_literals |= self.element == Element::Expression || self.has_expression_output;
            self.has_redirect |= self.element == Element::Content;
        }
    }

    fn read_operand<'a>(&mut self, token: Token<'a>, previous: Token<'_>) -> Option<Literal<'a>> {
        let (Token::Word(text) | Token::String(text) | Token::HereString(text)) = token else { return None };
        let is_word = matches!(token, Token::Word(_));
        self.has_expression_output |= matches!(token, Token::HereString(_));
        if is_word && self.read_keyword(text) {
            return None;
        }
        let parameter = if let Token::Word(word) = previous { word } else { "" };
        if self.element == Element::Shell {
            return Some(Literal::Script(text));
        } else if previous == Token::Punctuation('>') || is_name_in(parameter, &SETTING_PARAMETERS) {
            return None;
        } else if is_name_in(parameter, &PATH_PARAMETERS)
            || self.expects_path && !is_value_parameter(parameter) && !matches!(token, Token::HereString(_))
        {
            self.expects_path = false;
            return None;
        }
        match self.element {
            Element::Empty => self.element = Element::Expression,
            // In Bash, a variable or a string followed by words is a program with its arguments.
            Element::Expression if is_word && text.starts_with(char::is_alphabetic) => self.element = Element::Program,
            _ => {}
        }
        let is_variable = text.starts_with('$') && !text.contains([' ', '=', '\n']) && (is_word || self.is_bash_like());
        let is_content = match self.element {
            Element::Content | Element::NewItem => true,
            Element::PathCommand => false,
            _ => !is_word,
        };
        (is_content && !is_variable && !text.is_empty()).then_some(Literal::Text(text))
    }

    /// Whether the statement so far could be a Bash command such as `"$PROGRAM"`.
    fn is_bash_like(&self) -> bool {
        self.element == Element::Expression && !self.has_assignment && !self.writes_literals
    }

    /// If `word` is a command, a method, a parameter or an operator, records it and returns `true`.
    fn read_keyword(&mut self, word: &str) -> bool {
        let member = word.rsplit_once("]::").map(|(_, member)| member);
        if word.starts_with('-') && !word.starts_with("---") {
            self.writes_literals |= self.element == Element::NewItem && is_value_parameter(word);
            let is_operator = is_name_in(word, &["-replace", "-creplace", "-ireplace", "-join"]);
            if is_operator || self.element == Element::Expression {
                self.has_expression_output |= is_operator;
                self.element = if is_operator { Element::Expression } else { Element::Program };
            }
            return true;
        } else if member.is_none() && !matches!(self.element, Element::Empty | Element::Shell) {
            return false;
        } else if word.starts_with('$') {
            // A method such as `$lines.Add` stores its argument.
            self.has_assignment |= word
                .split_once('.')
                .is_some_and(|(_, method)| is_name_in(method, &["Add", "Append", "AppendLine", "Insert"]));
            return false;
        }
        let name = member.unwrap_or_else(|| get_program_name(word));
        let is_writer = is_name_in(name, &WRITE_CMDLETS) || member.is_some() && is_name_in(name, &WRITE_METHODS);
        let is_new_item = is_name_in(name, &["New-Item", "ni"]);
        self.writes_literals |= is_writer || self.has_expression_output && (is_new_item || name == "tee");
        self.expects_path = is_writer || is_new_item || member.is_some() && is_name_in(name, &PATH_COMMANDS);
        self.element = match self.element {
            _ if is_writer || is_name_in(name, &["Write-Output", "echo", "write"]) => Element::Content,
            _ if is_new_item => Element::NewItem,
            _ if is_name_in(name, &PATH_COMMANDS) => Element::PathCommand,
            Element::Shell => Element::Shell,
            _ if is_name_in(name, &SHELLS) => Element::Shell,
            _ if word.starts_with(['@', '[']) => Element::Expression,
            _ => Element::Program,
        };
        true
    }
}

/// Whether `word` is `-Value` or `-InputObject`, or an abbreviation of one.
fn is_value_parameter(word: &str) -> bool {
    let is_prefix = |name: &&str| name.get(..word.len()).is_some_and(|prefix| prefix.eq_ignore_ascii_case(word));
    word.len() > 2 && ["-Value", "-InputObject"].iter().any(is_prefix)
}
