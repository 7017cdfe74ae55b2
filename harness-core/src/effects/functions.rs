//! Functions and traps: code that runs after it is defined.

use super::ShellValue;
use super::expand::join_words;
use super::interpreter::Interpreter;

/// Only this many of the most recent functions can be called. Older ones are evaluated as if they were never called.
const MAX_CALLABLE_FUNCTIONS: usize = 256;

pub(super) struct Function {
    /// `None` for a trap.
    name: Option<String>,
    code: String,
    called: bool,
    running: bool,
}

impl Interpreter<'_> {
    pub(crate) fn define_function(&mut self, name: Option<&str>, code: &str) {
        self.effects.has_control_flow = true;
        if self.consume_budget(code.len()) {
            self.functions.push(Function {
                name: name.map(String::from),
                code: code.into(),
                called: false,
                running: false,
            });
        }
    }

    /// If `words` calls a defined function, evaluates it and returns its stdout.
    pub(crate) fn call_function(&mut self, words: &[ShellValue], input: Option<&ShellValue>) -> Option<ShellValue> {
        let (name, arguments) = words.split_first()?;
        let mut latest = self.functions.iter().enumerate().rev().take(MAX_CALLABLE_FUNCTIONS);
        let (index, _) =
            latest.find(|(_, function)| function.name.as_ref() == Some(&name.text) && !function.running)?;
        Some(self.eval_function(index, Some(arguments), input))
    }

    /// Removes the functions from `first_index` on when a shell exits. Traps and uncalled functions are evaluated
    /// first, since they may still run.
    pub(crate) fn finish_functions(&mut self, first_index: usize) {
        while let Some(last) = self.functions.len().checked_sub(1).filter(|last| *last >= first_index) {
            if self.functions.get(last).is_some_and(|function| !function.called) {
                let scope = self.scope.clone();
                self.eval_function(last, None, None);
                self.scope = scope;
            } else {
                self.functions.pop();
            }
        }
    }

    fn eval_function(
        &mut self,
        index: usize,
        arguments: Option<&[ShellValue]>,
        input: Option<&ShellValue>,
    ) -> ShellValue {
        let Some(function) = self.functions.get_mut(index) else { return ShellValue::default() };
        (function.called, function.running) = (true, true);
        let code = function.code.clone();
        let variable_count = self.variables.len();
        self.set_positional_parameters(arguments);
        let argument_range = variable_count..self.variables.len();
        let output = self.eval_script(&code, input);
        self.variables.drain(argument_range);
        self.functions.get_mut(index).into_iter().for_each(|function| function.running = false);
        output
    }

    /// Sets `$1` to `$9` and `$@`.
    pub(crate) fn set_positional_parameters(&mut self, arguments: Option<&[ShellValue]>) {
        for (index, name) in ["1", "2", "3", "4", "5", "6", "7", "8", "9"].into_iter().enumerate() {
            let argument = arguments.and_then(|arguments| arguments.get(index)).cloned();
            if argument.is_some() || self.get_variable(name).is_some() {
                self.set_variable(name, argument.unwrap_or_else(ShellValue::unknown), false);
            }
        }
        self.set_variable("@", arguments.map_or_else(ShellValue::unknown, join_words), false);
    }
}
