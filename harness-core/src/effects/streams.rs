//! Redirections, and whether the content that a command reads reaches its stdout.

use super::interpreter::{Interpreter, ScriptInputs};
use super::{AccessKind, ShellValue};
use crate::effects::shell::{Redirect, WordPart};

impl Interpreter<'_> {
    /// Calls `evaluate` with `redirects` applied.
    pub(crate) fn with_redirects(
        &mut self,
        redirects: &[Redirect],
        inputs: ScriptInputs,
        evaluate: impl FnOnce(&mut Self, ScriptInputs) -> ShellValue,
    ) -> ShellValue {
        let first_access = self.effects.accesses.len();
        let (mut stdin, mut targets) = (None, Vec::new());
        for redirect in redirects {
            if !self.consume_budget(self.scope.cwd.len()) {
                break;
            }
            match redirect {
                Redirect::Input(word) if let [WordPart::ProcessSubstitution(body)] = word.as_slice() => {
                    stdin = Some(self.capture_output(|interpreter| interpreter.eval_list(body, inputs)));
                }
                Redirect::Input(word) => {
                    let file = self.expand_file_name(word, inputs);
                    self.record_access(AccessKind::Read, &file);
                    stdin = Some(ShellValue::unknown());
                }
                Redirect::Heredoc(index) => {
                    stdin = inputs.heredocs.get(*index).map(|word| self.expand_to_text(word, inputs))
                }
                Redirect::HereString(word) => stdin = Some(self.expand_to_text(word, inputs)),
                Redirect::Descriptor(word) => _ = self.expand_to_text(word, inputs),
                Redirect::Output { file, is_stdout: standard, appends } => {
                    let file = self.expand_file_name(file, inputs);
                    targets.push((file.with_text(self.resolve_path(&file.text)), *standard, *appends));
                }
            }
        }
        let first_command = self.effects.commands.len();
        let mut output = evaluate(self, ScriptInputs { stdin: stdin.as_ref().or(inputs.stdin), ..inputs });
        if self.consumed_stdin && stdin.is_some() && self.effects.commands.len() == first_command + 1 {
            self.mark_reads_as_loads(first_access);
        }
        let outer_index = self.scope.command_index;
        self.scope.command_index =
            self.effects.commands.len().checked_sub(1).filter(|last| *last >= first_command).or(outer_index);
        for (file, standard, appends) in targets {
            let mut text = String::new();
            if standard && !matches!(file.text.as_str(), "/dev/stdout" | "/dev/stderr" | "/dev/tty") {
                self.set_read_destinations(first_access, &file.text);
                self.effects.commands.iter_mut().skip(first_command).for_each(|command| command.is_redirected = true);
                text = std::mem::take(&mut output).text;
            }
            self.record_write(&file, &text, appends.then_some(""));
        }
        self.scope.command_index = outer_index;
        output
    }

    /// Sets `destination` on the reads from index `first_access` on.
    fn set_read_destinations(&mut self, first_access: usize, destination: &str) {
        let access_count = self.effects.accesses.len().saturating_sub(first_access);
        if self.consume_budget(access_count.saturating_mul(destination.len())) {
            let reads =
                self.effects.accesses.iter_mut().skip(first_access).filter(|access| access.kind == AccessKind::Read);
            reads.for_each(|read| _ = read.destination.get_or_insert_with(|| destination.into()));
        }
    }

    /// Changes the reads from index `first_access` on to `AccessKind::Load`, because their content is not printed.
    pub(crate) fn mark_reads_as_loads(&mut self, first_access: usize) {
        let accesses = self.effects.accesses.iter_mut().skip(first_access);
        accesses.filter(|access| access.kind == AccessKind::Read).for_each(|read| read.kind = AccessKind::Load);
    }

    /// Records a tool that consumes `files`, or stdin if `files` is empty, without printing the content.
    pub(crate) fn record_loads(&mut self, files: &[&ShellValue]) {
        self.record_accesses(AccessKind::Load, files, false);
        self.consumed_stdin = files.is_empty();
    }
}
