//! PowerShell and `cmd`. Their syntax is translated to Bash, and their commands to the POSIX programs with the same
//! effects, so that one interpreter and one set of rules serve every shell.

mod cmd;
mod cmdlets;
mod expressions;
mod parameters;
mod programs;
mod scanner;
mod statements;

pub(super) use cmdlets::is_read_only_cmdlet;
pub use statements::translate_powershell;

use super::expand::join_words;
use super::interpreter::Interpreter;
use super::shell::SyntaxError;
use super::{AccessKind, Invocation, ShellValue};
use crate::util::path;

/// The options of `pwsh` that take a value, apart from those that give the code.
#[rustfmt::skip]
const VALUE_OPTIONS: &[&str] = &[
    "executionpolicy", "ep", "windowstyle", "inputformat", "outputformat", "configurationname", "settingsfile", "version",
];

/// Whether the shell tool `tool` runs PowerShell in the project at `root`. On Windows only a tool that is named
/// for Bash does not.
pub(super) fn is_powershell_tool(tool: &str, root: &str) -> bool {
    let name = tool.to_ascii_lowercase();
    name.ends_with("powershell") || path::is_windows(root) && !name.ends_with("bash") && name != "monitor"
}

/// Quotes `text` as one Bash word. Unlike `shlex`, this keeps an unknown part.
fn quote_text(text: &str) -> String {
    ["'", &text.replace('\'', r"'\''"), "'"].concat()
}

impl Interpreter<'_> {
    /// Evaluates the PowerShell `code` and returns its output.
    pub(super) fn eval_powershell(&mut self, code: &str) -> ShellValue {
        if !self.consume_budget(code.len()) {
            return ShellValue::unknown();
        }
        match translate_powershell(code) {
            Ok(script) => self.eval_script(&script, None),
            Err(error) => {
                self.effects.syntax_error.get_or_insert(error);
                self.eval_unparsable(&code.replace('\\', "/"));
                ShellValue::unknown()
            }
        }
    }

    /// If `invocation` starts PowerShell or `cmd`, or is a cmdlet, evaluates it and returns its output.
    pub(super) fn eval_windows_command(&mut self, invocation: &Invocation) -> Option<ShellValue> {
        match invocation.program.as_str() {
            "pwsh" | "powershell" => Some(self.with_subshell(|interpreter| interpreter.eval_pwsh(invocation))),
            "cmd" => {
                // Git Bash needs `//c`, or it would take the option for a path.
                let is_option = |word: &ShellValue| {
                    word.text
                        .strip_prefix('/')
                        .is_some_and(|name| matches!(name.trim_prefix("/"), "c" | "C" | "k" | "K"))
                };
                let script = cmd::translate_arguments(invocation.args().splitn(2, is_option).nth(1)?);
                Some(self.with_subshell(|interpreter| interpreter.eval_script(&script, None)))
            }
            "findstr" | "robocopy" => self.eval_windows_program(invocation),
            program if program.contains(['-', ':']) => {
                self.eval_cmdlet(invocation).or_else(|| self.eval_windows_program(invocation))
            }
            _ => None,
        }
    }

    fn eval_pwsh(&mut self, invocation: &Invocation) -> ShellValue {
        let mut words = invocation.args();
        while let [word, rest @ ..] = words
            && let Some(name) = word.text.strip_prefix('-').map(|name| name.trim_prefix("-").to_ascii_lowercase())
            && !name.is_empty()
        {
            words = rest;
            if "command".starts_with(&name) || matches!(name.as_str(), "cwa" | "commandwithargs") {
                break;
            } else if "encodedcommand".starts_with(&name) || name == "ec" {
                self.effects.syntax_error.get_or_insert(SyntaxError::Encoded);
                return ShellValue::unknown();
            } else if "file".starts_with(&name) {
                self.record_accesses(AccessKind::Load, &rest.first(), false);
                return ShellValue::unknown();
            } else if let [value, rest @ ..] = rest {
                if matches!(name.as_str(), "workingdirectory" | "wd") {
                    (self.scope.cwd, words) = (self.resolve_path(&value.text), rest);
                } else if VALUE_OPTIONS.iter().any(|option| option.starts_with(&name)) {
                    words = rest;
                }
            }
        }
        let code = join_words(words).text;
        self.eval_powershell(if matches!(code.as_str(), "" | "-") { invocation.stdin_text() } else { &code })
    }
}
