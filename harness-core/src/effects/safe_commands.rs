//! Recognises command lines that perform one safe operation and have no other effect.

use super::{Effects, Invocation, ShellValue, UnknownParts, is_word_in};

/// Prefixes of environment variables that cannot make git execute another program.
const INERT_VARIABLES: [&str; 5] = ["GIT_AUTHOR_", "GIT_COMMITTER_", "LANG=", "LC_", "TZ="];

impl Effects<'_> {
    /// Whether the call is a command line that runs only `git add`, `git commit` and `git push`.
    pub fn is_commit_only(&self) -> bool {
        self.is_fully_static()
            && self.commands.iter().any(|invocation| invocation.program == "git")
            && self.accesses.is_empty()
            && self.commands.iter().all(|invocation| match invocation.program.as_str() {
                "git" => !invocation.captured && is_safe_git_command(invocation),
                // `$(cat <<EOF ...)` is the usual way to pass a multi-line commit message.
                "cat" => invocation.args().is_empty() && invocation.stdin.as_ref().is_some_and(ShellValue::is_known),
                program => program == "cd" && !invocation.captured,
            })
    }

    /// Whether the call is a command line that only prints files.
    pub fn is_print_only(&self) -> bool {
        self.is_fully_static()
            && !self.commands.is_empty()
            && !self.accesses.is_empty()
            && self.accesses.iter().all(|access| !access.is_mutation() && access.destination.is_none())
            && self.commands.iter().all(|invocation| !invocation.captured && is_print_command(invocation))
            && self.accesses.iter().all(|access| !access.path.has_unknown_part())
    }

    fn is_fully_static(&self) -> bool {
        let is_inert = |variable: &String| INERT_VARIABLES.iter().any(|prefix| variable.starts_with(prefix));
        let is_static = |invocation: &Invocation| {
            invocation.words.first().is_some_and(|word| word.text.eq_ignore_ascii_case(&invocation.program))
                && invocation.words.iter().all(ShellValue::is_known)
                && invocation.env.iter().all(is_inert)
        };
        self.syntax_error.is_none() && !self.has_control_flow && self.commands.iter().all(is_static)
    }
}

fn is_safe_git_command(git: &Invocation) -> bool {
    let options = git.parse_options();
    git.parse_global_options().0.has_only_flags(&["-C", "-P", "--no-pager"])
        && match options.operand_at(0) {
            "add" | "commit" => true,
            // These flags and `transport::address` URLs specify a program to execute.
            "push" => {
                !options.has_flag_or_prefix(&["--receive-pack", "--exec"])
                    && !git.args().iter().any(|word| word.text.contains("::"))
            }
            _ => false,
        }
}

fn is_print_command(invocation: &Invocation) -> bool {
    let options = invocation.parse_options();
    if invocation.program != "sed" {
        return is_word_in(&invocation.program, &["cat", "head", "tail", "nl", "cd", "get-content", "set-location"])
            && !options.has_flag(&["-f", "-F", "--follow"]);
    }
    let is_range = |script: &str| {
        let mut ranges = script.split_terminator(';').map(|range| range.trim().strip_suffix('p'));
        ranges.all(|range| range.is_some_and(|range| range.bytes().all(|byte| b"0123456789,$+".contains(&byte))))
    };
    let scripts_print = if options.has_flag(&["-e"]) {
        options.flag_values(&["-e"]).all(is_range)
    } else {
        is_range(options.operand_at(0))
    };
    options.has_only_flags(&["-n", "-e", "--quiet"]) && scripts_print
}

/// Programs that change no file, apart from the writes that the analysis records for them.
#[rustfmt::skip]
const READ_ONLY_PROGRAMS: &[&str] = &[
    "ls", "cat", "head", "tail", "nl", "wc", "grep", "rg", "find", "fd", "tree", "stat", "file", "du", "df", "diff",
    "cmp", "sed", "cut", "tr", "sort", "uniq", "jq", "echo", "printf", "pwd", "cd", "which", "type", "date", "true",
    "false", "test", "[", "basename", "dirname", "realpath", "readlink", "xargs", "sleep", "ps", "uname", "whoami",
];

const READ_ONLY_GIT_COMMANDS: &[&str] =
    &["status", "log", "diff", "show", "blame", "grep", "ls-files", "ls-tree", "rev-parse", "rev-list", "describe"];

impl Effects<'_> {
    /// Whether the call is known to change no file and no git ref.
    pub fn is_read_only(&self) -> bool {
        let is_read_only = |invocation: &Invocation| match invocation.program.as_str() {
            "git" => READ_ONLY_GIT_COMMANDS.contains(&invocation.parse_options().operand_at(0)),
            program => READ_ONLY_PROGRAMS.contains(&program) || super::powershell::is_read_only_cmdlet(program),
        };
        self.syntax_error.is_none()
            && !self.accesses.iter().any(super::FileAccess::is_mutation)
            && self.commands.iter().all(is_read_only)
    }
}
