//! Abstract interpreter for shell code. It tracks the working directory, variables and each command's output.

use super::functions::Function;
use super::{Effects, Invocation, ShellValue};
use crate::effects::shell;
use crate::effects::shell::{Block, DEPTH_LIMIT, Node, SIZE_LIMIT, SyntaxError, Word};
use crate::host::project::Project;
use crate::util::path;
use crate::util::typed_path::AbsolutePath;

/// Maximum total size, in bytes, of the words and paths that one tool call may expand to.
const EXPANSION_BUDGET: usize = 16 * SIZE_LIMIT;
/// Bytes charged to the budget for each word, path and command, in addition to its length.
const ITEM_OVERHEAD: usize = 64;
/// A `for` loop with more values than this is evaluated once, with an unknown value.
const MAX_LOOP_ITERATIONS: usize = 256;

pub(super) struct Interpreter<'p> {
    pub project: Project<'p>,
    pub effects: Effects<'p>,
    pub scope: Scope,
    /// The assignments in scope, oldest first.
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// Whether the last command consumed its stdin without printing it.
    pub consumed_stdin: bool,
    remaining_budget: usize,
    pub depth: usize,
}

pub(super) struct Variable {
    pub name: String,
    pub value: ShellValue,
    pub exported: bool,
}

/// State that a subshell inherits and cannot modify in its parent.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub cwd: AbsolutePath,
    pub previous_cwd: Option<AbsolutePath>,
    /// Whether execution continues even if the last `cd` failed.
    pub unchecked_cd: bool,
    /// Whether stdout is captured by a command substitution.
    pub captured: bool,
    /// Whether stdout is assigned to variables, and so never displayed.
    pub output_hidden: bool,
    /// Whether the commands are between backquotes in quoted text or a heredoc.
    pub is_code_span: bool,
    /// Whether paths refer to a remote host or a container.
    pub remote: bool,
    pub command_index: Option<usize>,
}

/// The heredocs of the current script, and the piped stdin.
#[derive(Clone, Copy)]
pub(super) struct ScriptInputs<'s> {
    pub heredocs: &'s [Word<'s>],
    pub stdin: Option<&'s ShellValue>,
}

impl<'p> Interpreter<'p> {
    pub(crate) fn new(project: Project<'p>, cwd: &str) -> Self {
        let scope = Scope { cwd: AbsolutePath::from_resolved(path::normalize(cwd)), ..Scope::default() };
        Self {
            project,
            effects: Effects::default(),
            scope,
            variables: Vec::new(),
            functions: Vec::new(),
            consumed_stdin: false,
            remaining_budget: EXPANSION_BUDGET,
            depth: 0,
        }
    }

    pub(crate) fn eval_command_line(&mut self, line: &str, cwd: Option<&str>, is_powershell: bool) {
        self.with_subshell(|interpreter| {
            if let Some(cwd) = cwd {
                interpreter.scope.cwd = interpreter.resolve_path(&interpreter.expand_tool_path(cwd).text);
            }
            if is_powershell { interpreter.eval_powershell(line) } else { interpreter.eval_script(line, None) }
        });
    }

    /// Evaluates `code` and returns its stdout.
    pub(crate) fn eval_script(&mut self, code: &str, stdin: Option<&ShellValue>) -> ShellValue {
        if !self.consume_budget(code.len()) {
            return ShellValue::unknown();
        }
        match shell::parse_bash_or_zsh(code) {
            Ok(script) => self.eval_list(&script.body, ScriptInputs { heredocs: &script.heredocs, stdin }),
            Err(error) => {
                self.effects.syntax_error.get_or_insert(error);
                self.eval_unparsable(code);
                ShellValue::unknown()
            }
        }
    }

    /// Fallback for `code` that does not parse: evaluates each segment between operators as a command, ignoring quotes.
    pub(super) fn eval_unparsable(&mut self, code: &str) {
        for segment in
            crate::util::text::truncate_chars(code, SIZE_LIMIT).split([';', '&', '|', '(', ')', '`', '\n', '{', '}'])
        {
            let unquoted = segment.replace(['\'', '"', '\\'], "");
            let start = unquoted.trim_start();
            let command = ["if ", "then ", "else ", "do "].iter().find_map(|keyword| start.strip_prefix(keyword));
            if let Ok(script) = shell::parse(command.unwrap_or(start)) {
                self.eval_list(&script.body, ScriptInputs { heredocs: &script.heredocs, stdin: None });
            }
        }
    }

    pub(crate) fn eval_list(&mut self, nodes: &[Node], inputs: ScriptInputs) -> ShellValue {
        self.eval_sequence(nodes, inputs, false)
    }

    fn eval_sequence(&mut self, nodes: &[Node], inputs: ScriptInputs, is_chain: bool) -> ShellValue {
        self.with_depth_limit(|interpreter| {
            let (mut output, mut changed_directory) = (ShellValue::default(), false);
            for node in nodes {
                let was_unchecked = interpreter.scope.unchecked_cd;
                output.append(&interpreter.eval_node(node, inputs));
                // The rest of a chain runs only if its `cd` succeeded. Commands after the chain run regardless.
                if is_chain && !was_unchecked {
                    changed_directory |= std::mem::take(&mut interpreter.scope.unchecked_cd);
                }
            }
            let is_exit = |last: &Invocation| matches!(last.program.as_str(), "exit" | "return");
            interpreter.scope.unchecked_cd |=
                changed_directory && !interpreter.effects.commands.last().is_some_and(is_exit);
            output
        })
    }

    fn eval_node(&mut self, node: &Node, inputs: ScriptInputs) -> ShellValue {
        if !self.consume_budget(self.scope.cwd.len()) {
            return ShellValue::default();
        }
        match node {
            Node::Simple(words, redirects) => self.with_redirects(redirects, inputs, |interpreter, inputs| {
                interpreter.eval_simple_command(words, inputs)
            }),
            Node::Function(name, code) => {
                self.define_function(Some(name), code);
                ShellValue::default()
            }
            Node::Chain(nodes) => self.eval_sequence(nodes, inputs, true),
            Node::Pipeline(nodes) => {
                let (mut output, mut first_access) = (None::<ShellValue>, self.effects.accesses.len());
                for node in nodes {
                    let inputs = ScriptInputs { stdin: output.as_ref().or(inputs.stdin), ..inputs };
                    output = Some(self.with_subshell(|interpreter| interpreter.eval_node(node, inputs)));
                    if self.consumed_stdin && matches!(node, Node::Simple(..)) {
                        self.mark_reads_as_loads(first_access);
                        first_access = self.effects.accesses.len();
                    }
                }
                output.unwrap_or_default()
            }
            Node::Block(block, body, redirects) => {
                self.effects.has_control_flow = true;
                self.with_redirects(redirects, inputs, |interpreter, inputs| {
                    interpreter.eval_block(block, body, inputs)
                })
            }
        }
    }

    fn eval_block(&mut self, block: &Block, body: &[Node], inputs: ScriptInputs) -> ShellValue {
        match block {
            Block::Subshell | Block::Background => {
                self.effects.has_background_job |= matches!(block, Block::Background);
                self.with_subshell(|interpreter| interpreter.eval_list(body, inputs))
            }
            Block::ControlFlow => self.eval_list(body, inputs),
            Block::Test(words) => {
                let words = self.expand_words(words, inputs);
                self.record_tested_paths(&words);
                self.eval_list(body, inputs)
            }
            Block::For(name, words) => {
                let mut values = self.expand_words(words, inputs);
                if values.is_empty() || values.len() > MAX_LOOP_ITERATIONS {
                    values = vec![ShellValue::unknown()];
                }
                let mut output = ShellValue::default();
                for value in values {
                    self.set_variable(name, value, false);
                    output.append(&self.eval_list(body, inputs));
                }
                output
            }
        }
    }

    /// Records and evaluates the command `words` with `input` as stdin, and returns its stdout.
    pub(crate) fn eval_command(&mut self, words: Vec<ShellValue>, input: Option<&ShellValue>) -> ShellValue {
        let exported = self.recent_variables().filter(|variable| variable.exported);
        let env: Vec<_> = exported.map(|variable| format!("{}={}", variable.name, variable.value.text)).collect();
        let texts = words
            .iter()
            .chain(input)
            .map(|word| &word.text)
            .chain(&env)
            .map(String::as_str)
            .chain([self.scope.cwd.as_str()]);
        if words.is_empty() || !self.consume_budget(texts.map(|text| text.len() + ITEM_OVERHEAD).sum()) {
            return ShellValue::default();
        }
        let invocation = Invocation {
            env,
            cwd: self.scope.cwd.clone(),
            fallback_cwd: self.scope.previous_cwd.as_ref().filter(|_| self.scope.unchecked_cd).cloned(),
            stdin: input.cloned(),
            captured: self.scope.captured,
            is_code_span: self.scope.is_code_span,
            is_remote: self.scope.remote,
            wrapper_index: self.scope.command_index,
            ..Invocation::new(words)
        };
        // Reserve the index now, so that a wrapper precedes the command that it wraps.
        let index = self.effects.commands.len();
        self.effects.commands.push(Invocation::default());
        let outer_index = self.scope.command_index.replace(index);
        self.consumed_stdin = false;
        let output = self.with_depth_limit(|interpreter| {
            interpreter
                .eval_builtin(&invocation)
                .or_else(|| interpreter.eval_windows_command(&invocation))
                .or_else(|| interpreter.eval_wrapper(&invocation))
                .unwrap_or_else(|| interpreter.eval_file_tool(&invocation))
        });
        self.scope.command_index = outer_index;
        if let Some(slot) = self.effects.commands.get_mut(index) {
            *slot = invocation;
        }
        if self.consume_budget(output.text.len()) { output } else { ShellValue::unknown() }
    }

    pub(crate) fn with_subshell<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let (scope, variable_count, function_count) = (self.scope.clone(), self.variables.len(), self.functions.len());
        let result = evaluate(self);
        self.finish_functions(function_count);
        self.scope = scope;
        self.variables.truncate(variable_count);
        result
    }

    fn with_depth_limit(&mut self, evaluate: impl FnOnce(&mut Self) -> ShellValue) -> ShellValue {
        // One parser nesting level is up to two levels here: a list, and a chain inside it.
        if self.depth == 2 * DEPTH_LIMIT {
            self.effects.syntax_error.get_or_insert(SyntaxError::TooDeep);
            return ShellValue::unknown();
        }
        self.depth += 1;
        let output = evaluate(self);
        self.depth -= 1;
        output
    }

    /// Subtracts `bytes` from the budget. Once it is exhausted, records `SyntaxError::TooLarge` and returns `false`.
    pub(crate) fn consume_budget(&mut self, bytes: usize) -> bool {
        self.remaining_budget = self.remaining_budget.saturating_sub(bytes.saturating_add(ITEM_OVERHEAD));
        if self.remaining_budget == 0 {
            self.effects.syntax_error.get_or_insert(SyntaxError::TooLarge);
        }
        self.remaining_budget > 0
    }
}
