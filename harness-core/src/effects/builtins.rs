//! Commands that modify the shell's state, or whose output is statically known.

use super::expand::{decode_escapes, join_words};
use super::interpreter::Interpreter;
use super::{AccessKind, Invocation, ShellValue};
use crate::util::path;
use crate::util::typed_path::AbsolutePath;

impl Interpreter<'_> {
    /// If `invocation` is such a command, evaluates it and returns its stdout.
    pub(crate) fn eval_builtin(&mut self, invocation: &Invocation) -> Option<ShellValue> {
        let (flags, operands) = invocation.parse_global_options();
        let first = operands.first();
        match invocation.program.as_str() {
            "cd" | "pushd" => self.change_directory(first.map(|directory| directory.text.as_str())),
            "popd" => self.change_directory(Some("-")),
            "export" | "local" | "declare" | "readonly" | "typeset" => {
                operands.iter().for_each(|operand| {
                    self.apply_assignment(operand, invocation.program == "export" || flags.has_flag(&["-x"]))
                });
            }
            "unset" => operands.iter().for_each(|name| self.set_variable(&name.text, ShellValue::default(), false)),
            "read" => {
                let listing = invocation.stdin.as_ref().filter(|input| input.is_glob && operands.len() == 1);
                let value =
                    listing.map_or_else(ShellValue::unknown, |listing| listing.with_text(listing.text.trim_end()));
                operands.iter().for_each(|name| self.set_variable(&name.text, value.clone(), false));
            }
            "source" | "." => self.record_accesses(AccessKind::Load, &first, false),
            "eval" => return Some(self.eval_script(&join_words(invocation.args()).text, invocation.stdin.as_ref())),
            "trap" if operands.len() > 1 => self.define_function(None, &first?.text),
            "shift" => self.set_positional_parameters(None),
            "test" | "[" => self.record_tested_paths(invocation.args()),
            "true" | "false" | ":" | "set" | "exit" | "sleep" => {}
            "echo" => {
                let words = if flags.has_only_flags(&["-n", "-e", "-E"]) && flags.separator_index.is_none() {
                    operands
                } else {
                    invocation.args()
                };
                let line = join_words(words);
                return Some(line.with_text(
                    if flags.has_flag(&["-e"]) { decode_escapes(&line.text) } else { line.text.clone() } + "\n",
                ));
            }
            "printf" => return Some(self.eval_printf(operands)),
            "printenv" => return Some(ShellValue { uses_inherited_variable: true, ..ShellValue::unknown() }),
            "pwd" => return Some(self.scope.cwd.as_str().into()),
            "date" | "uname" | "whoami" | "hostname" | "nproc" | "uuidgen" => {
                return Some(super::find::PLACEHOLDER_NAME.into());
            }
            "which" => return first.cloned(),
            "command" if flags.has_flag(&["-v", "-V"]) => return first.cloned(),
            "realpath" | "readlink" => return first.map(|file| file.with_text(self.resolve_path(&file.text))),
            "dirname" => {
                return first
                    .filter(|file| file.is_known())
                    .map(|file| file.with_text(path::parent(&file.text).unwrap_or(".")));
            }
            "basename" => return first.map(|file| file.with_text(path::file_name(&file.text))),
            "mktemp" => return Some("/tmp/tmp.XXXXXXXXXX".into()),
            _ => return None,
        }
        Some(ShellValue::default())
    }

    fn change_directory(&mut self, directory: Option<&str>) {
        let next = match directory {
            None => AbsolutePath::from_resolved(self.home_directory()),
            Some("-") => {
                self.scope.previous_cwd.take().unwrap_or_else(|| AbsolutePath::from_resolved(super::unknown::PART))
            }
            Some(directory) => self.resolve_path(directory),
        };
        self.scope.previous_cwd = Some(std::mem::replace(&mut self.scope.cwd, next));
        self.scope.unchecked_cd = true;
    }

    /// Evaluates `printf`, repeating the format until all values are consumed.
    fn eval_printf(&mut self, operands: &[ShellValue]) -> ShellValue {
        let [format, values @ ..] = operands else { return ShellValue::default() };
        let format = decode_escapes(&format.text);
        let (mut output, mut values) = (ShellValue::default(), values.iter().peekable());
        while self.consume_budget(format.len()) {
            let mut pieces = format.split('%');
            output.text.push_str(pieces.next().unwrap_or_default());
            for piece in pieces {
                values.next().into_iter().for_each(|value| output.append(value));
                output.text.push_str(piece.split_once(char::is_alphabetic).map_or(piece, |(_, after)| after));
            }
            if values.peek().is_none() || !format.contains('%') {
                break;
            }
        }
        output
    }
}
