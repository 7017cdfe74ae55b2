//! The effects of git commands on the working tree.

use super::interpreter::Interpreter;
use super::{AccessKind, CommandOptions, Invocation, ShellValue};

/// Returns the flags of `subcommand` that take a value.
#[rustfmt::skip]
pub(super) fn get_value_flags(subcommand: &str) -> &'static [&'static str] {
    match subcommand {
        "commit" => &[
            "-m", "-F", "-C", "-c", "-t", "-u?", "-S?", "--message", "--file", "--author", "--date", "--fixup",
            "--squash", "--trailer", "--template",
        ],
        "merge" | "tag" | "stash" | "notes" => &["-m", "-F", "-s", "-X", "--message", "--file", "--strategy"],
        "push" => &["-o", "--push-option", "--repo", "--receive-pack", "--exec"],
        "checkout" | "worktree" => &["-b", "-B", "--orphan", "--pathspec-from-file"],
        "switch" => &["-c", "-C", "--create", "--orphan"],
        "clone" => &[
            "-b", "-c", "-o", "-j", "--branch", "--config", "--origin", "--depth", "--filter", "--jobs", "--reference",
        ],
        "init" => &["-b", "--initial-branch", "--template"],
        "restore" => &["-s", "--source"],
        "clean" => &["-e", "--exclude"],
        "branch" => &["-u", "--set-upstream-to", "--format", "--sort"],
        "rebase" => &["-x", "-s", "-X", "--exec", "--onto", "--strategy"],
        "config" => &["-f", "--file", "--type"],
        "grep" => &["-e", "-f", "-A", "-B", "-C", "-m"],
        "log" | "show" | "diff" | "blame" => &["-n", "-S", "-G", "-L", "--grep", "--author", "--since", "--until"],
        _ => &[],
    }
}

impl Interpreter<'_> {
    pub(crate) fn eval_git(&mut self, invocation: &Invocation, options: &CommandOptions) -> ShellValue {
        let (global, _) = invocation.parse_global_options();
        self.with_subshell(|interpreter| {
            for directory in global.flag_values(&["-C"]) {
                if interpreter.consume_budget(interpreter.scope.cwd.len()) {
                    interpreter.scope.cwd = interpreter.resolve_path(directory);
                }
            }
            let alias = global.flag_values(&["-c"]).find_map(|setting| {
                setting.strip_prefix("alias.")?.strip_prefix(options.operand_at(0))?.strip_prefix('=')
            });
            if let Some(alias) = alias {
                let rest = super::expand::join_words(invocation.parse_global_options().1.iter().skip(1)).text;
                let code = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), String::from);
                return interpreter.eval_script(&[code, rest].join(" "), None);
            }
            interpreter.eval_git_subcommand(invocation, options)
        })
    }

    fn eval_git_subcommand(&mut self, invocation: &Invocation, options: &CommandOptions) -> ShellValue {
        let operands = options.operands_from(1);
        let pathspecs = options.separator_index.map(|index| options.operands_from(index));
        let is_summary = || {
            options.has_flag(&["--stat", "--name-only", "--name-status", "--quiet", "--numstat", "--shortstat", "-s"])
        };
        match options.operand_at(0) {
            "rev-parse" if options.has_flag(&["--show-toplevel"]) => return self.project.root.into(),
            "rm" if !options.has_flag(&["--cached", "-n", "--dry-run"]) => {
                self.record_accesses(AccessKind::Move, operands, options.has_flag(&["-r"]))
            }
            "mv" if !options.has_flag(&["-n", "--dry-run"]) => {
                let mut options = options.clone();
                options.operands = operands.to_vec();
                self.record_transfer("mv", &options);
            }
            "restore" if !options.has_flag(&["-S", "--staged"]) || options.has_flag(&["-W", "--worktree"]) => {
                self.record_accesses(AccessKind::Write, operands, false);
            }
            "checkout" => self.record_accesses(AccessKind::Write, pathspecs.unwrap_or(options.operands_from(2)), false),
            "apply" if !options.has_flag(&["--check", "--stat", "--cached"]) => {
                self.record_patch(invocation.stdin_text())
            }
            "show" | "cat-file" if !is_summary() => {
                for (_, file) in operands.iter().filter_map(|operand| operand.text.split_once(':')) {
                    self.record_access(AccessKind::Read, &file.into());
                }
                self.record_accesses(AccessKind::Read, pathspecs.unwrap_or_default(), false);
            }
            "diff" | "blame" if !is_summary() => {
                // Without `--`, a word that contains `.` but not `..` is more likely a file than a revision.
                let is_file = |word: &&&ShellValue| word.text.contains('.') && !word.text.contains("..");
                match pathspecs {
                    Some(files) => self.record_accesses(AccessKind::Read, files, false),
                    None => self.record_accesses(AccessKind::Read, operands.iter().filter(is_file), false),
                }
            }
            "log" if options.has_flag(&["-p", "--patch"]) => {
                self.record_accesses(AccessKind::Read, pathspecs.unwrap_or_default(), false)
            }
            "grep" if !options.has_flag(&["-l", "-q", "-c"]) => {
                self.record_accesses(
                    AccessKind::Read,
                    options.operands_from(if options.has_flag(&["-e", "-f"]) { 1 } else { 2 }),
                    true,
                );
            }
            "rebase" => {
                options.flag_values(&["-x", "--exec"]).for_each(|code| _ = self.eval_child_shell(invocation, code, &[]))
            }
            "submodule" if options.operand_at(1) == "foreach" => {
                let words = invocation.args().iter().skip_while(|word| word.text != "foreach").skip(1);
                let code = super::expand::join_words(words.skip_while(|word| word.text.starts_with('-')));
                self.scope.cwd = self.resolve_path(super::find::PLACEHOLDER_NAME);
                self.eval_script(&code.text, None);
            }
            _ => {}
        }
        ShellValue::unknown()
    }
}
