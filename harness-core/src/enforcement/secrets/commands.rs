//! Recognizes the commands that print secrets, and whether their output reaches the model.

use crate::effects::{Effects, Invocation, is_word_in};

/// Programs that print their input, or a part of it.
#[rustfmt::skip]
const TEXT_FILTERS: &[&str] = &[
    "cat", "head", "tail", "grep", "egrep", "fgrep", "rg", "sort", "uniq", "tr", "sed", "awk", "cut", "tee", "less",
    "more", "nl", "column", "jq", "yq", "base64", "xxd",
];

pub(super) fn is_text_filter(invocation: &Invocation) -> bool {
    is_word_in(&invocation.program, TEXT_FILTERS)
}

/// Whether `invocation` prints only its arguments, a variable or its stdin, and so does not fail.
pub(crate) fn only_prints(invocation: &Invocation) -> bool {
    is_word_in(&invocation.program, &["echo", "printf", "printenv", "true", ":"])
        || (invocation.stdin.is_some() && is_text_filter(invocation))
}

/// Whether `invocation` prints every variable of its environment.
pub(crate) fn prints_environment(invocation: &Invocation) -> bool {
    is_word_in(&invocation.program, &["env", "printenv", "set", "export", "declare"])
        && invocation.args().iter().all(|word| word.text == "-p")
}

/// Whether `invocation` prints a Compose file with its variables resolved.
pub(crate) fn prints_compose_config(invocation: &Invocation) -> bool {
    let has_word = |words: &[&str]| invocation.args().iter().any(|word| is_word_in(&word.text, words));
    let is_compose = match invocation.program.as_str() {
        "docker" | "podman" => has_word(&["compose"]),
        program => program == "docker-compose",
    };
    is_compose
        && has_word(&["config"])
        && !has_word(&["-q", "--quiet", "--services", "--volumes", "--images", "--profiles", "exec", "run"])
}

/// Whether `invocation` prints variables with their names.
pub(super) fn lists_variables(invocation: &Invocation) -> bool {
    let inspects_container = || {
        is_word_in(&invocation.program, &["docker", "podman"])
            && invocation.args().iter().take(2).any(|word| word.text == "inspect")
    };
    prints_environment(invocation) || prints_compose_config(invocation) || inspects_container()
}

/// Whether `invocation` prints an inherited variable that has a secret's name.
pub(crate) fn prints_secret_variable(invocation: &Invocation) -> bool {
    match invocation.program.as_str() {
        "echo" | "printf" => invocation.args().iter().any(|word| word.uses_secret_variable),
        "printenv" => invocation.args().iter().any(|word| crate::util::redact::is_secret_name(&word.text)),
        _ => false,
    }
}

/// Returns the commands to which the stdout of the command at `index` is piped, in order.
pub(crate) fn list_pipe_readers<'e>(effects: &'e Effects<'_>, index: usize) -> impl Iterator<Item = &'e Invocation> {
    let later_commands = effects.commands.iter().skip(index + 1).filter(|invocation| !invocation.captured);
    later_commands.take_while(|invocation| invocation.stdin.is_some())
}

/// Whether the values that the command at `index` prints are part of the call's output.
pub(crate) fn reaches_output(effects: &Effects<'_>, index: usize) -> bool {
    let drops_values = |filter: &Invocation| {
        let has_word = |words: &[&str]| filter.args().iter().any(|word| is_word_in(&word.text, words));
        let has_part =
            |parts: &[&str]| filter.args().iter().any(|word| parts.iter().any(|part| word.text.contains(part)));
        match filter.program.as_str() {
            "jq" | "yq" => has_part(&["keys", "length", ".metadata"]),
            "cut" | "awk" | "sed" => has_word(&["-f1", "1"]) || has_part(&["print $1", "=.*"]),
            "grep" | "egrep" | "rg" => filter.parse_options().has_flag(&["-q", "-c", "-l"]),
            _ => false,
        }
    };
    effects.commands.get(index).is_some_and(|invocation| !invocation.captured && !invocation.is_redirected)
        && list_pipe_readers(effects, index)
            .all(|reader| is_text_filter(reader) && !reader.is_redirected && !drops_values(reader))
}
