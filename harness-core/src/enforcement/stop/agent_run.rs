//! Recognizes a command line of the agent's whose success shows that a proof's command passed.

use crate::util::command_line::mask_quoted_text;
use crate::util::path;

/// If `line` runs `command`, and exits with 0 only if `command` does, returns the directory in which it runs. `cwd` is
/// the directory in which `line` starts.
pub(crate) fn find_run_directory(line: &str, command: &str, cwd: &str) -> Option<String> {
    let (prefix, suffix) = line.split_once(command.trim())?;
    let prefix = prefix.trim();
    let after_pipefail = ["set -o pipefail", "set -eo pipefail", "set -euo pipefail"]
        .iter()
        .find_map(|option| prefix.strip_prefix(option))
        .and_then(|rest| {
            ["&&", ";", "\n", ""].iter().find_map(|separator| rest.trim_start_matches(' ').strip_prefix(separator))
        });
    let directory = match after_pipefail.unwrap_or(prefix).trim() {
        "" => cwd.to_owned(),
        change_directory => match shlex::split(change_directory.strip_suffix("&&")?)?.as_slice() {
            [program, directory] if program == "cd" && !directory.contains(['$', '`', '~', ';']) => {
                path::join(cwd, directory)
            }
            _ => return None,
        },
    };
    let has_pipefail = after_pipefail.is_some();
    (reports_every_failure(command, has_pipefail) && preserves_exit_status(suffix.trim_end(), has_pipefail))
        .then_some(directory)
}

/// Whether a plain shell reports a failure in any part of `command`, as the harness does when it runs it.
fn reports_every_failure(command: &str, has_pipefail: bool) -> bool {
    let Some(syntax) = mask_quoted_text(command.trim()) else { return false };
    let mut earlier_statements = syntax.rsplit([';', '\n']).skip(1);
    let is_setup = |statement: &str| {
        !statement.contains("&&")
            && statement.split_whitespace().next().is_none_or(|program| ["echo", "export", "set"].contains(&program))
    };
    (has_pipefail || !syntax.replace("||", "").contains('|')) && earlier_statements.all(is_setup)
}

/// Whether `suffix`, the text after a command, adds no argument and cannot hide a failure.
fn preserves_exit_status(suffix: &str, has_pipefail: bool) -> bool {
    let Some(syntax) =
        mask_quoted_text(suffix).filter(|syntax| syntax.is_empty() || syntax.starts_with([' ', '>', '|', '&']))
    else {
        return false;
    };
    let syntax = syntax.replace("2>&1", "").replace("&>", ">").replace("&&", "\0");
    let own_part = syntax.split('\0').next().unwrap_or_default();
    let (redirects, has_pipe) = own_part.split_once('|').map_or((own_part, false), |(redirects, _)| (redirects, true));
    let mut words = redirects.split_whitespace();
    while let Some(word) = words.next() {
        let Some(file) = word.trim_start_matches(['1', '2']).strip_prefix('>') else { return false };
        if file.trim_start_matches('>').is_empty() {
            words.next();
        }
    }
    (has_pipefail || !has_pipe) && !syntax.contains([';', '&', '\n']) && !syntax.contains("||")
}
