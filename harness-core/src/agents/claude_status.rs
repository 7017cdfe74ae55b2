//! The JSON that Claude Code passes to its status line command.

use serde_json::Value;

use crate::util::path;

/// Claude Code's status line input. A missing or malformed field is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatusInput<'a> {
    /// The model's display name.
    pub model: Option<&'a str>,
    /// The session's id.
    pub session_id: Option<&'a str>,
    /// The working directory, absolute and normalized.
    pub cwd: Option<String>,
    /// The directory in which the session started, absolute and normalized.
    pub start_directory: Option<String>,
    /// How much of the context is used, in percent.
    pub context_used: Option<f64>,
    /// What the session has cost, in dollars.
    pub cost: Option<f64>,
}

impl<'a> StatusInput<'a> {
    /// Extracts the fields from the client's JSON.
    pub fn from_json(input: &'a Value) -> Self {
        let text = |pointers: &[&str]| {
            pointers
                .iter()
                .find_map(|pointer| input.pointer(pointer)?.as_str().filter(|value| !value.trim().is_empty()))
        };
        let get_directory =
            |pointers: &[&str]| text(pointers).map(path::normalize).filter(|directory| path::is_absolute(directory));
        Self {
            model: text(&["/model/display_name", "/model/id", "/model"]),
            session_id: text(&["/session_id"]),
            cwd: get_directory(&["/workspace/current_dir", "/cwd"]),
            start_directory: get_directory(&["/workspace/project_dir"]),
            context_used: compute_context_usage(input),
            cost: get_non_negative_number(input, "/cost/total_cost_usd"),
        }
    }
}

fn get_non_negative_number(input: &Value, pointer: &str) -> Option<f64> {
    input.pointer(pointer)?.as_f64().filter(|number| *number >= 0.0)
}

/// Returns the context usage in percent. Older clients report only the token counts of the last request.
fn compute_context_usage(input: &Value) -> Option<f64> {
    let window = input.get("context_window")?;
    get_non_negative_number(window, "/used_percentage").or_else(|| {
        let usage = window.get("current_usage").filter(|usage| usage.is_object())?;
        let kinds = ["/input_tokens", "/cache_creation_input_tokens", "/cache_read_input_tokens"];
        let tokens =
            kinds.iter().filter_map(|kind| get_non_negative_number(usage, kind)).fold(0.0, |sum, tokens| sum + tokens);
        Some(100.0 * tokens / get_non_negative_number(window, "/context_window_size").filter(|size| *size > 0.0)?)
    })
}
