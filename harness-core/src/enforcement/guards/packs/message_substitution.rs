//! The rule of the `git` pack on Markdown code spans that the shell runs as commands.

use super::{MatchCallback, PackRule};
use crate::config::guards::GuardAction::Deny;
use crate::effects::{Invocation, is_word_in};
use crate::enforcement::guards::{GuardContext, MatchSubject};

static MESSAGE_SUBSTITUTION: PackRule = PackRule {
    name: "git.message-substitution",
    action: Deny,
    risk: "is between backquotes in a message, so the shell would run it and insert its output",
    alternative: "Put the message in single quotes or in a `<<'EOF'` heredoc. To run a command, write `$(...)`.",
    commands: &[],
};

/// Programs whose output is often inserted in a message on purpose.
#[rustfmt::skip]
const VALUE_PROGRAMS: &[&str] = &[
    "date", "cat", "head", "tail", "whoami", "hostname", "uname", "pwd", "basename", "echo", "printf", "jq", "grep",
    "sed", "awk", "cut", "tr", "wc",
];

pub(super) fn evaluate_rule<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    let commands = &context.effects.commands;
    let mut is_in_message = false;
    // A substitution precedes the command that receives it. `cat` passes on a heredoc.
    for (index, invocation) in commands.iter().enumerate().rev() {
        if !invocation.is_code_span {
            is_in_message = takes_message(invocation) || (is_in_message && invocation.program == "cat");
        } else if is_in_message && !prints_value(invocation) {
            on_match(&MESSAGE_SUBSTITUTION, MatchSubject::Command(index));
        }
    }
}

fn takes_message(invocation: &Invocation) -> bool {
    let subcommands: &[&str] = match invocation.program.as_str() {
        "git" => &["commit", "tag", "merge", "notes", "stash"],
        "gh" | "glab" => &["pr", "mr", "issue", "release", "api"],
        _ => return false,
    };
    invocation.parse_global_options().1.first().is_some_and(|word| is_word_in(&word.text, subcommands))
}

fn prints_value(invocation: &Invocation) -> bool {
    let options = invocation.parse_options();
    options.has_flag(&["--version"])
        || match invocation.program.as_str() {
            "git" => {
                is_word_in(options.operand_at(0), &["rev-parse", "rev-list", "describe", "log", "show"])
                    || options.has_flag(&["--show-current"])
            }
            "node" => options.has_flag(&["-p", "-v"]),
            program => is_word_in(program, VALUE_PROGRAMS),
        }
}
