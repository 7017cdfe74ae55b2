//! Records the files that a patch modifies, when the patch text is part of the command line.

use super::interpreter::Interpreter;
use super::{AccessKind, CommandOptions, Invocation};
use crate::model::event::Action;

impl Interpreter<'_> {
    pub(crate) fn eval_patch(&mut self, invocation: &Invocation, options: &CommandOptions) {
        match invocation.program.as_str() {
            "patch" if options.has_flag(&["--dry-run"]) => {}
            "patch" if !options.operands.is_empty() => {
                self.record_accesses(AccessKind::Write, options.operands.first(), false)
            }
            _ if invocation.stdin.is_some() => self.record_patch(invocation.stdin_text()),
            _ => self.record_patch(options.operand_at(0)),
        }
    }

    pub(crate) fn record_patch_moves(&mut self, patch: &str) {
        let targets = patch.lines().filter_map(|line| line.trim().strip_prefix("*** Move to:"));
        self.effects.patch_move_targets.extend(targets.map(|target| target.trim().to_owned()));
    }

    pub(crate) fn record_patch(&mut self, patch: &str) {
        self.record_patch_moves(patch);
        for action in crate::model::patch::parse_actions(patch) {
            match action {
                Action::Write { path, text, replaces } => self.record_write(&path.into(), &text, replaces.as_deref()),
                Action::Delete { path } => _ = self.record_access(AccessKind::Delete, &path.into()),
                _ => {}
            }
        }
    }
}
