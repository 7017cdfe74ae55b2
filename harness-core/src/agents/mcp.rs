//! Infers the actions of an MCP call from the words of the tool's name and from its arguments.
//!
//! A move, a directory operation and a query have no action of their own, so each becomes the equivalent command.

use serde_json::Value;

use super::wire::ToolArguments;
use crate::model::event::Action;
use crate::util::identifier::contains_any;
use crate::util::text::shell_quote;

const PATH: &str = "path|paths|file_path|file_paths|filePath|filepath|file|files|filename|relative_path|pathInProject|\
                    target_file|absolute_path|directory|uri";
const SOURCE: &str = "source|source_path|sourcePath|src|from|old_path|oldPath|path";
const DESTINATION: &str = "destination|destination_path|destinationPath|dest|dst|to|target|new_path|newPath";
const NEW_TEXT: &str = "content|contents|text|file_text|new_string|newString|newText|new_text|new_str|repl|body";
const OLD_TEXT: &str = "old_string|oldString|oldText|old_text|old_str|needle";

const FILE_WORDS: &[&str] = &["file", "files", "path", "filesystem", "fs"];
const DIRECTORY_WORDS: &[&str] = &["directory", "dir", "folder"];

/// Arguments which show that a path or a command belongs to a hosted repository, a bucket or another machine.
#[rustfmt::skip]
const REMOTE_ARGUMENTS: &[&str] = &[
    "repo", "repository", "project_id", "bucket", "host", "hostname", "container", "container_id", "pod", "sandbox_id",
];

pub(super) fn decode_actions(tool: &str, input: ToolArguments<'_>) -> Option<Vec<Action>> {
    // The server's name may contain any word, so it is left out where the format separates it.
    let name = tool.rsplit("__").next().unwrap_or(tool);
    let is_remote = REMOTE_ARGUMENTS.iter().any(|argument| input.0.get(argument).is_some());
    let actions = decode_query(tool, input).or_else(|| decode_command(name, input, is_remote));
    actions.or_else(|| decode_file_operation(name, input).filter(|_| !is_remote))
}

/// Decodes the read of a resource, which is a local file if its `uri` has the `file` scheme.
pub(super) fn decode_resource_read(input: ToolArguments<'_>) -> Option<Vec<Action>> {
    let uri = input.get_text("uri").filter(|uri| uri.starts_with("file://"))?;
    Some(vec![Action::Search { path: to_local_path(uri)?, glob: None }])
}

fn build_command(program: &str, operands: &[&str]) -> Action {
    let command = operands.iter().fold(String::from(program), |line, operand| line + " " + &shell_quote(operand));
    Action::Shell { command, cwd: None }
}

fn decode_query(tool: &str, input: ToolArguments<'_>) -> Option<Vec<Action>> {
    #[rustfmt::skip]
    const DATABASE_WORDS: &[&str] = &[
        "sql", "query", "execute", "migration", "db", "database", "postgres", "postgresql", "mysql", "sqlite",
    ];
    // For a search tool, `query` is prose.
    let is_database_tool =
        contains_any(tool, DATABASE_WORDS) && !contains_any(tool, &["search", "docs", "documentation", "explain"]);
    let names = if is_database_tool { "sql|sqlStatements|statement|statements|query|queries" } else { "sql" };
    let statements = Some(input.get_text_list(names)).filter(|statements| !statements.is_empty())?;
    Some(vec![build_command("sql", &statements)])
}

fn decode_command(name: &str, input: ToolArguments<'_>, is_remote: bool) -> Option<Vec<Action>> {
    const WORDS: &[&str] = &["run", "exec", "execute", "shell", "bash", "terminal", "command", "process", "call"];
    let command = input.get_text("command|cmd|cli_command").filter(|_| contains_any(name, WORDS))?;
    let command =
        input.get_text_list("args").iter().fold(command.to_owned(), |line, word| line + " " + &shell_quote(word));
    let cwd = input.get_text("cwd|workdir|working_directory|directory").map(String::from);
    Some(vec![if is_remote { build_command("ssh remote", &[&command]) } else { Action::Shell { command, cwd } }])
}

fn decode_file_operation(name: &str, input: ToolArguments<'_>) -> Option<Vec<Action>> {
    let has_word = |words: &[&str]| contains_any(name, words);
    let get_path = |names| to_local_path(input.get_text(names)?);
    if let (Some(source), Some(destination)) = (get_path(SOURCE), get_path(DESTINATION))
        && has_word(&["move", "rename", "copy"])
        && (has_word(FILE_WORDS) || has_word(DIRECTORY_WORDS))
    {
        return Some(vec![build_command(
            if has_word(&["copy"]) { "cp -R --" } else { "mv --" },
            &[&source, &destination],
        )]);
    }
    let paths = input.get_text_list(PATH).into_iter().filter_map(to_local_path);
    let is_directory = has_word(DIRECTORY_WORDS) || input.0.get("recursive").is_some_and(|value| value == true);
    let is_deletion = has_word(&["delete", "remove", "rm", "unlink"]);
    let is_partial = has_word(&["edit", "replace", "insert", "append", "patch"])
        || (is_deletion && has_word(&["lines"]))
        || input.get_text("mode") == Some("append");
    Some(if has_word(&["list", "tree", "info", "stat", "exists", "metadata", "diagnostics"]) {
        return None;
    } else if has_word(&["grep", "search"]) {
        let glob = input.get_text("glob|include|filePattern").map(String::from);
        paths.map(|path| Action::Search { path, glob: glob.clone() }).collect()
    } else if has_word(&["read", "view", "cat"]) || (has_word(&["get", "open"]) && has_word(&["file", "files"])) {
        paths.map(|path| Action::Read { path }).collect()
    } else if is_partial {
        paths.flat_map(|path| decode_edits(&path, input)).collect()
    } else if is_deletion && is_directory {
        paths.map(|path| build_command("rm -r --", &[&path])).collect()
    } else if is_deletion && has_word(FILE_WORDS) {
        paths.map(|path| Action::Delete { path }).collect()
    } else if has_word(&["create", "make"]) && is_directory {
        paths.map(|path| build_command("mkdir -p --", &[&path])).collect()
    } else if has_word(&["write"]) || (has_word(&["create", "save", "update"]) && has_word(FILE_WORDS)) {
        paths.map(|path| input.decode_edit(&path, NEW_TEXT, OLD_TEXT)).collect()
    } else if has_word(&["upload", "attach"]) {
        paths.map(|path| Action::Search { path, glob: None }).collect()
    } else {
        return None;
    })
}

/// Decodes the edits of `path`, which keep the rest of its content.
fn decode_edits(path: &str, input: ToolArguments<'_>) -> Vec<Action> {
    if input.0.get("dryRun").is_some_and(|value| value == true) {
        // The result is a diff of the file.
        return vec![Action::Search { path: path.into(), glob: None }];
    }
    let decode = |edit: &Value| {
        let get_text = |names| ToolArguments(edit).get_text(names).unwrap_or_default().into();
        Action::Write { path: path.into(), text: get_text(NEW_TEXT), replaces: Some(get_text(OLD_TEXT)) }
    };
    let edits = input.0.get("edits").and_then(Value::as_array);
    edits.map_or(std::slice::from_ref(input.0), Vec::as_slice).iter().map(decode).collect()
}

/// Returns the path that `location` names, or `None` for a URL of another scheme than `file`.
fn to_local_path(location: &str) -> Option<String> {
    let Some(path) = location.strip_prefix("file://") else {
        return (!location.is_empty() && !location.contains("://")).then(|| location.into());
    };
    let path = percent_encoding::percent_decode_str(path.trim_start_matches("localhost")).decode_utf8_lossy();
    // A Windows path is written as `/C:/project`.
    Some(path.strip_prefix('/').filter(|rest| rest.get(1..3) == Some(":/")).unwrap_or(&path).into())
}
