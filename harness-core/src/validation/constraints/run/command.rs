//! Deterministic verification of a slot: runs the tool and evaluates its exit code.

use super::files::SlotFiles;
use super::{RUNNING_VARIABLE, Verifier, build_unchecked_result, merge_results, read_findings};
use crate::host::{Exit, Output, Program};
use crate::report::{CheckResult, Finding, Status};
use crate::util::command_line::{get_max_argument_bytes, split_into_batches, to_file_argument};
use crate::util::redact::redact_secrets;
use crate::util::text;
use crate::validation::constraints::slot::Slot;
use crate::validation::constraints::tool::{
    NotRunnable, Tool, find_missing_program, parse_negated_search, split_plain_command, substitute_files_placeholder,
};

/// The number of trailing output lines to quote when the output has no file location.
const TAIL_LINES: usize = 15;
pub(super) const NOT_FOUND: &str = "tool not found";

impl Verifier<'_> {
    pub(super) fn run_tool(
        &self,
        slot: &Slot,
        tool: &Result<Tool, NotRunnable>,
        slot_files: &SlotFiles<'_>,
    ) -> CheckResult {
        match tool {
            Ok(tool) => merge_results(
                slot,
                self.select_commands(tool).into_iter().map(|line| self.run_line(slot, line, slot_files)),
            ),
            Err(reason) => self.build_error_result(slot, reason),
        }
    }

    /// Returns why `slot` cannot run, as far as can be determined without running its tool.
    pub(in crate::validation::constraints) fn get_skip_reason(&self, slot: &Slot) -> Option<String> {
        slot.errors.first().cloned().or_else(|| match &slot.tool {
            _ if !slot.enforcement.runs_tool() => None,
            Err(reason) => Some(reason.to_string()),
            Ok(tool) => self
                .select_commands(tool)
                .into_iter()
                .find_map(|line| find_missing_program(self.project, line))
                .map(format_not_found),
        })
    }

    fn select_commands<'t>(&self, tool: &'t Tool) -> Vec<&'t str> {
        let mut lines = tool.commands.iter().map(String::as_str);
        if !tool.alternatives {
            return lines.collect();
        }
        lines
            .clone()
            .find(|line| find_missing_program(self.project, line).is_none())
            .or(lines.next())
            .into_iter()
            .collect()
    }

    fn run_line(&self, slot: &Slot, line: &str, slot_files: &SlotFiles<'_>) -> CheckResult {
        if let Some(program) = find_missing_program(self.project, line) {
            return CheckResult::fail_on_findings(
                &slot.name,
                vec![self.build_finding(slot, format_not_found(program))],
            );
        }
        if substitute_files_placeholder(line).is_none() {
            let result = self.run_batch(slot, line, &[], slot_files);
            if result.status != Status::Pass || slot_files.partly_staged.is_empty() {
                return result;
            }
            let message = "the tool saw this file as it is on disk, not as it is staged";
            let findings =
                slot_files.partly_staged.iter().map(|file| Finding::with_location(*file, None, message)).collect();
            return CheckResult::new(&slot.name, Status::Warn, findings);
        }
        if slot_files.present.is_empty() {
            return build_unchecked_result(slot, "there are no files to give the tool");
        }
        let argument = |name: &&str| to_file_argument(&slot_files.get_content_path(name));
        let max_size = get_max_argument_bytes(self.project.root);
        let files: Vec<_> = slot_files.present.iter().map(|name| (*name, argument(name))).collect();
        let batches = split_into_batches(&files, max_size, |(_, argument)| text::shell_quote(argument).len() + 1);
        merge_results(slot, batches.into_iter().map(|batch| self.run_batch(slot, line, batch, slot_files)))
    }

    /// Like make, runs a plain command without a shell, whose startup takes as long as a fast tool.
    fn execute_command(&self, slot: &Slot, line: &str, arguments: &[&str]) -> Output {
        let run = |program| {
            let (mut command, root) =
                (self.project.build_command(program, self.get_timeout_seconds(slot)), self.project.root);
            let variables = [(RUNNING_VARIABLE, root), ("PWD", root), ("NO_COLOR", "1")];
            command.env = variables.map(|(name, value)| (name.into(), value.into())).into();
            self.project.host.run(&command)
        };
        let script = || {
            let quoted: Vec<_> = arguments.iter().map(|argument| text::shell_quote(argument)).collect();
            substitute_files_placeholder(line)
                .map_or_else(|| line.into(), |script| format!("set -- {}; {script}", quoted.join(" ")))
        };
        // Only a shell can start a script that has no `#!` line.
        split_plain_command(line, arguments)
            .map(|words| run(Program::Exec(words)))
            .filter(|output| !matches!(output.exit, Exit::NotStarted(_)))
            .unwrap_or_else(|| run(Program::Shell(script())))
    }

    /// Each element of `files` is a file name and the argument that is passed for it.
    fn run_batch(&self, slot: &Slot, line: &str, files: &[(&str, String)], slot_files: &SlotFiles<'_>) -> CheckResult {
        let (files, arguments): (Vec<&str>, Vec<&str>) =
            files.iter().map(|(name, argument)| (*name, argument.as_str())).unzip();
        let search = parse_negated_search(line);
        let mut output = self.execute_command(slot, search.unwrap_or(line), &arguments);
        if let Some(copies) = slot_files.copies {
            (output.stdout, output.stderr) =
                (copies.restore_original_paths(&output.stdout), copies.restore_original_paths(&output.stderr));
        }
        let display_command = text::truncate_with_ellipsis(&redact_secrets(line), 200).into_owned();
        let code = match (&output.exit, search) {
            (Exit::Code(code), None) => *code,
            (Exit::Code(code @ (0 | 1)), Some(_)) => 1 - code,
            (Exit::Code(_), Some(_)) => {
                return self.build_error_result(
                    slot,
                    format!("`{display_command}` could not search{}", format_output_tail(&output)),
                );
            }
            _ => return self.build_error_result(slot, format!("`{display_command}` {}", output.exit_summary())),
        };
        // `! missing` and `missing | sort` both exit with 0.
        let unknown_command = output.find_unknown_command().filter(|_| code != 0 || !line.contains("||"));
        let build_result = |findings| {
            CheckResult::fail_on_findings(&slot.name, findings)
                .with_detail(format!("`{display_command}`: exit code {code}"))
        };
        let findings = match unknown_command {
            Some((_, program)) => vec![self.build_finding(slot, format_not_found(program))],
            None if code == 0 => Vec::new(),
            None => match read_findings(self.project, line, &files, &output) {
                findings if findings.is_empty() => {
                    vec![self.build_finding(
                        slot,
                        format!("`{display_command}` exited with {code}{}", format_output_tail(&output)),
                    )]
                }
                findings if output.could_not_run() => findings,
                findings => {
                    let is_error = |finding: &Finding| is_tool_error(finding, line, &files, code);
                    return slot_files.keep_added_lines(build_result(findings), !files.is_empty(), is_error);
                }
            },
        };
        build_result(findings)
    }
}

/// Whether `finding` may be the location of a crash or a config error of the command `line`, as opposed to a violation.
/// That is the case in the script that it runs, and outside `files` if the exit code is not the usual 1.
fn is_tool_error(finding: &Finding, line: &str, files: &[&str], exit_code: i32) -> bool {
    let Some(file) = finding.file.as_deref().filter(|file| !files.contains(file)) else { return false };
    let mut leading_words = line.split_whitespace().take(2).map(|word| word.trim_matches(['"', '\'']));
    (exit_code != 1 && !files.is_empty()) || leading_words.any(|word| word.trim_start_matches("./") == file)
}

/// Whether `result` failed because its tool is not installed.
pub(crate) fn is_tool_missing(result: &CheckResult) -> bool {
    result.findings.iter().any(|finding| finding.message.starts_with(NOT_FOUND))
}

fn format_not_found(program: &str) -> String {
    format!("{NOT_FOUND}: `{program}`; install it, or correct the Tool")
}

fn format_output_tail(output: &Output) -> String {
    let combined = super::findings::combine_output(output);
    let redacted = redact_secrets(&combined);
    let mut last_lines: Vec<_> =
        redacted.lines().filter(|line| !line.trim().is_empty()).rev().take(TAIL_LINES).collect();
    last_lines.reverse();
    last_lines.iter().map(|line| format!("\n{}", text::truncate_with_ellipsis(line.trim_end(), 300))).collect()
}
