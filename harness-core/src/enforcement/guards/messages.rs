//! The text of a command against which `pattern` is matched.

use super::GuardContext;
use super::command_pattern::get_working_directory;
use super::text_change::{normalize_text, read_text_file};
use crate::effects::{AccessKind, CommandOptions, Invocation, is_word_in};
use crate::util::path;

const TITLE_FLAGS: [&str; 3] = ["-t", "--title", "--subject"];
const BODY_FLAGS: [&str; 4] = ["-b", "--body", "--description", "--message"];
const BODY_FILE_FLAGS: [&str; 2] = ["-F", "--body-file"];
const FILL_FLAGS: [&str; 4] = ["-f", "--fill", "--fill-first", "--fill-verbose"];

/// Returns the message of a commit or tag, the title and body of a pull request or issue, or else the arguments.
/// Returns `None` for a command that can set a message and sets none. `on_file_read` is called if the disk is read.
pub(super) fn extract_command_text(
    context: GuardContext,
    invocation: &Invocation,
    on_file_read: &dyn Fn(),
) -> Option<String> {
    let options = invocation.parse_options();
    let read_file = |name: &str| read_message_file(context, invocation, name, on_file_read);
    let mut paragraphs: Vec<String> = Vec::new();
    match (invocation.program.as_str(), options.operand_at(0)) {
        ("git", "commit" | "tag") => {
            paragraphs.extend(options.flag_values(&["-m", "--message"]).map(String::from));
            paragraphs.extend(options.flag_value(&["-F", "--file"]).map(read_file));
            paragraphs.first()?;
            paragraphs.extend(options.flag_values(&["--trailer"]).map(String::from));
        }
        ("gh" | "glab", _) if is_text_submission(&options) => {
            // `-d` is `--draft` for gh, and `--description` for glab.
            let short_flags: &[&str] = if invocation.program == "glab" { &["-d", "-m"] } else { &[] };
            let body_flags = [&BODY_FLAGS[..], short_flags].concat();
            let value_flags = [&TITLE_FLAGS[..], &body_flags, &BODY_FILE_FLAGS].concat();
            let options = CommandOptions::parse(invocation.args(), &value_flags);
            paragraphs.extend(options.flag_value(&TITLE_FLAGS).map(String::from));
            paragraphs.extend(options.flag_values(&body_flags).map(String::from));
            paragraphs.extend(options.flag_value(&BODY_FILE_FLAGS).map(read_file));
            // These flags set a text that is unknown here.
            if paragraphs.is_empty() && !options.has_flag(&FILL_FLAGS) {
                return None;
            }
        }
        _ => return Some(invocation.args().iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")),
    }
    let paragraphs: Vec<_> = paragraphs.iter().map(|paragraph| normalize_text(paragraph).trim().to_owned()).collect();
    Some(paragraphs.join("\n\n"))
}

fn is_text_submission(options: &CommandOptions) -> bool {
    let verbs = ["create", "new", "edit", "update", "comment", "note", "review", "merge"];
    ["pr", "mr", "issue"].iter().any(|noun| verbs.iter().any(|verb| options.starts_with([*noun, *verb])))
}

/// Returns the content of the file `name` as `invocation` will read it, or an empty text if that is unknown.
fn read_message_file(context: GuardContext, invocation: &Invocation, name: &str, on_file_read: &dyn Fn()) -> String {
    if is_word_in(name, &["-", "/dev/stdin"]) {
        return invocation.stdin.as_ref().map(|stdin| stdin.text.clone()).unwrap_or_default();
    }
    let file = path::join(&get_working_directory(invocation), name);
    let accesses = context.effects.accesses.iter();
    let writes: Vec<_> = accesses.filter(|access| access.kind == AccessKind::Write && *access.path == *file).collect();
    let last_overwrite = writes.iter().rposition(|access| access.overwrites);
    let mut content = String::new();
    if last_overwrite.is_none() {
        on_file_read();
        content = read_text_file(context.project, &file).unwrap_or_default();
    }
    content.extend(writes.iter().skip(last_overwrite.unwrap_or(0)).map(|access| &*access.text));
    content
}
