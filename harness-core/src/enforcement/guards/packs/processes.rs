//! The rules of the `infrastructure` pack on processes and schedules.

use super::PackRule;
use crate::config::guards::GuardAction::Ask;
use crate::effects::{CommandOptions, Invocation, UnknownParts, is_word_in};

pub(super) static KILL_PROCESSES: PackRule = PackRule {
    name: "infrastructure.kill-processes",
    action: Ask,
    risk: "also ends processes that this session did not start, such as the user's editor or other agents",
    alternative: "Kill the process by its id, or match its whole command line with `pkill -f 'PROGRAM ARGUMENTS'`.",
    commands: &["pkill", "killall", "killall5", "kill", "taskkill"],
};

pub(super) static CRONTAB: PackRule = PackRule {
    name: "infrastructure.crontab",
    action: Ask,
    risk: "removes every scheduled job of the user, and cron keeps no copy",
    alternative: "Change one line, as in `crontab -l | grep -v JOB | crontab -`.",
    commands: &["crontab"],
};

pub(super) static SHUTDOWN: PackRule = PackRule {
    name: "infrastructure.shutdown",
    action: Ask,
    risk: "stops the machine, with every program that runs on it",
    alternative: "Restart only the service that needs it.",
    commands: &[
        "shutdown !-c|-k|--show",
        "reboot",
        "poweroff",
        "halt",
        "init 0|1|6",
        "telinit 0|1|6",
        "talosctl reboot|shutdown",
        "systemctl poweroff|reboot|soft-reboot|halt|kexec|isolate|rescue|emergency",
    ],
};

/// Signals that test for a process, resume it or make it reload.
const NONFATAL_SIGNALS: &[&str] = &["0", "HUP", "USR1", "USR2", "CONT", "WINCH"];

/// Whether `invocation`, one of `commands`, ends every process that has some name, or every process of a user.
pub(super) fn kills_by_name(commands: &[Invocation], invocation: &Invocation, options: &CommandOptions) -> bool {
    let arguments = || invocation.args().iter().map(|word| word.text.as_str());
    let flag_signal = arguments().next().and_then(|first| first.strip_prefix('-'));
    let mut signals = flag_signal.into_iter().chain(options.flag_value(&["-s", "--signal"]));
    if signals.any(|signal| is_word_in(signal.trim_start_matches("SIG"), NONFATAL_SIGNALS)) {
        return false;
    }
    match invocation.program.as_str() {
        "kill" if matches!(flag_signal, Some("l" | "L")) => false,
        "kill" => {
            // In first position, `-1` is a signal number.
            let has_unknown_id = arguments().any(|argument| argument.has_unknown_part());
            arguments().skip(1).any(|argument| argument == "-1")
                || (has_unknown_id && find_id_source(commands, invocation).is_some_and(selects_by_name))
        }
        "taskkill" => arguments().any(|argument| argument.trim_start_matches('/').eq_ignore_ascii_case("im")),
        "killall5" => true,
        _ => selects_by_name(invocation),
    }
}

/// Returns the command that supplies the ids of `kill`, as in `kill $(pgrep node)` and `pgrep node | xargs kill`.
fn find_id_source<'c>(commands: &'c [Invocation], kill: &Invocation) -> Option<&'c Invocation> {
    let mut earlier = commands.get(..commands.element_offset(kill)?)?.iter().rev();
    let previous = earlier.find(|command| command.program != "sudo")?;
    if previous.program == "xargs" { earlier.next() } else { previous.captured.then_some(previous) }
}

fn selects_by_name(invocation: &Invocation) -> bool {
    // A signal name such as `-STOP` would be parsed as a cluster of flags.
    let is_signal = |word: &str| word.len() > 2 && word.bytes().all(|byte| byte == b'-' || byte.is_ascii_uppercase());
    let arguments = match invocation.args() {
        [first, rest @ ..] if first.text.starts_with('-') && is_signal(&first.text) => rest,
        arguments => arguments,
    };
    let options = CommandOptions::parse(arguments, &["-u", "-U", "-G", "-s", "--signal", "--euid", "--uid"]);
    let selects_user = options.has_flag(&["-u", "-U", "-G", "--euid", "--uid"]);
    match invocation.program.as_str() {
        "killall" | "pidof" => selects_user || !options.operands.is_empty(),
        "pkill" | "pgrep" => {
            let is_name = |pattern: &str| !pattern.contains([' ', '/', '.', ':', '=']) && !pattern.has_unknown_part();
            let is_broad = |pattern: &str| {
                !options.has_flag(&["-f", "--full"]) || is_name(pattern) || is_word_in(pattern, &[".", ".*"])
            };
            !options.has_flag(&["-P", "-F", "-g", "-t", "--parent", "--pidfile", "--pgroup", "--terminal"])
                && options.operands.last().map_or(selects_user, |pattern| is_broad(&pattern.text))
        }
        _ => false,
    }
}

/// Whether `crontab` with `options` removes the table, or replaces it although none of `commands` lists it.
pub(super) fn clears_crontab(commands: &[Invocation], options: &CommandOptions) -> bool {
    let lists_table = |command: &Invocation| command.program == "crontab" && command.parse_options().has_flag(&["-l"]);
    options.has_flag(&["-r"]) || (options.has_only_flags(&["-u"]) && !commands.iter().any(lists_table))
}
