//! Decoding and encoding helpers shared by the agents' wire formats.

use serde_json::{Map, Value, json};

use crate::model::event::{Action, Event, EventKind, StartSource, Subagent, ToolCall};
use crate::model::verdict::{Decision, Verdict};

/// Moves the string field `key` out of `object` without copying it.
pub(super) fn take_text(object: &mut Value, key: &str) -> Option<String> {
    match object.get_mut(key)?.take() {
        Value::String(text) => Some(text),
        _ => None,
    }
}

/// Moves the field `key` out of `object`. Returns null if it is absent.
pub(super) fn take_field(object: &mut Value, key: &str) -> Value {
    object.get_mut(key).map(Value::take).unwrap_or_default()
}

/// Returns the string field `key` of `object`.
pub(super) fn get_text<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str()
}

/// Builds an event of `kind` from the fields that all payloads share.
pub(super) fn decode_event(payload: &mut Value, kind: EventKind) -> Event {
    let profile = take_text(payload, "agent_type").unwrap_or_default();
    Event {
        session_id: take_text(payload, "session_id").unwrap_or_default(),
        subagent: take_text(payload, "agent_id").map(|id| Subagent { id, kind: profile }),
        cwd: take_text(payload, "cwd"),
        transcript_path: take_text(payload, "transcript_path"),
        kind,
    }
}

pub(super) fn decode_session_start(payload: &Value) -> EventKind {
    let source = match get_text(payload, "source") {
        Some("resume" | "fork") => StartSource::Resume,
        Some("clear") => StartSource::Clear,
        Some("compact") => StartSource::Compact,
        _ => StartSource::Startup,
    };
    EventKind::SessionStart { source }
}

pub(super) fn decode_prompt(payload: &mut Value) -> EventKind {
    EventKind::Prompt { text: take_text(payload, "prompt").unwrap_or_default(), synthetic: false }
}

/// Maps a tool's name and arguments to its actions. Returns `None` for an unknown tool or missing arguments.
pub(super) type ActionDecoder = fn(&str, ToolArguments<'_>) -> Option<Vec<Action>>;

pub(super) fn decode_tool_call(payload: &mut Value, decode_actions: ActionDecoder) -> ToolCall {
    build_tool_call(
        take_text(payload, "tool_name").unwrap_or_default(),
        take_field(payload, "tool_input"),
        decode_actions,
    )
}

pub(super) fn build_tool_call(name: String, input: Value, decode_actions: ActionDecoder) -> ToolCall {
    ToolCall { actions: decode_actions(&name, ToolArguments(&input)).unwrap_or_default(), name, input }
}

/// A tool's arguments. Each method takes argument names, in which `|` separates aliases.
#[derive(Clone, Copy)]
pub(super) struct ToolArguments<'a>(pub &'a Value);

impl<'a> ToolArguments<'a> {
    pub(crate) fn get_text(self, names: &str) -> Option<&'a str> {
        names.split('|').find_map(|name| get_text(self.0, name))
    }

    /// Returns an argument that is either a string or an array of strings.
    pub(crate) fn get_text_list(self, names: &str) -> Vec<&'a str> {
        match names.split('|').find_map(|name| self.0.get(name)) {
            Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
            other => other.and_then(Value::as_str).into_iter().collect(),
        }
    }

    pub(crate) fn decode_shell(self, command: &str, directory: &str) -> Option<Vec<Action>> {
        Some(vec![Action::Shell {
            command: self.get_text(command)?.into(),
            cwd: self.get_text(directory).map(String::from),
        }])
    }

    pub(crate) fn decode_read(self, path: &str) -> Option<Vec<Action>> {
        Some(vec![Action::Read { path: self.get_text(path)?.into() }])
    }

    pub(crate) fn decode_search(self, paths: &str, glob: &str) -> Option<Vec<Action>> {
        let paths = Some(self.get_text_list(paths)).filter(|paths| !paths.is_empty()).unwrap_or_else(|| vec!["."]);
        let search = |path: &str| Action::Search { path: path.into(), glob: self.get_text(glob).map(String::from) };
        Some(paths.into_iter().map(search).collect())
    }

    /// Decodes the files in the argument `paths` as read, but not shown to the model in full.
    pub(crate) fn decode_uploads(self, paths: &str) -> Option<Vec<Action>> {
        Some(
            self.get_text_list(paths)
                .into_iter()
                .map(|path| Action::Search { path: path.into(), glob: None })
                .collect(),
        )
    }

    pub(crate) fn decode_write(self, path: &str, new: &str, old: &str) -> Option<Vec<Action>> {
        Some(vec![self.decode_edit(self.get_text(path)?, new, old)])
    }

    /// Decodes one edit. Unlike in the other methods, `path` is the file path itself, not an argument name.
    pub(crate) fn decode_edit(self, path: &str, new: &str, old: &str) -> Action {
        let (text, replaces) = (self.get_text(new).unwrap_or("").into(), self.get_text(old).map(String::from));
        Action::Write { path: path.into(), text, replaces }
    }

    /// Decodes the patch in the argument `name`, or the whole input if that is a string.
    pub(crate) fn decode_patch(self, name: &str) -> Option<Vec<Action>> {
        self.0.as_str().or_else(|| self.get_text(name)).map(crate::model::patch::parse_actions)
    }
}

/// Builds a JSON object from the non-empty `fields`. Returns `None` if all are empty.
pub(super) fn build_object<'a>(fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> Option<Map<String, Value>> {
    let fields = fields.into_iter().filter(|(_, text)| !text.is_empty());
    Some(fields.map(|(key, text)| (key.into(), text.into())).collect::<Map<_, _>>()).filter(|map| !map.is_empty())
}

/// Encodes a decision other than `Pass`: as a permission decision if `as_permission`, otherwise as a block.
pub(super) fn encode_decision_fields(verdict: &Verdict, as_permission: bool) -> Option<[(&'static str, &str); 2]> {
    (verdict.decision != Decision::Pass).then(|| match as_permission {
        true => [("permissionDecision", verdict.decision.name()), ("permissionDecisionReason", &verdict.reason)],
        false => [("decision", "block"), ("reason", verdict.reason.as_str())],
    })
}

/// Encodes a response that nests the context and any permission decision in `hookSpecificOutput`.
pub(super) fn encode_nested_response(event: &str, verdict: &Verdict, as_permission: bool) -> Option<Value> {
    let decision_fields = encode_decision_fields(verdict, as_permission);
    let (inner, outer) = if as_permission { (decision_fields, None) } else { (None, decision_fields) };
    let mut response = build_object(outer.into_iter().flatten().chain([("systemMessage", verdict.notice.as_str())]));
    if let Some(mut specific) =
        build_object(inner.into_iter().flatten().chain([("additionalContext", &*verdict.context)]))
    {
        specific.insert("hookEventName".into(), json!(event));
        response.get_or_insert_default().insert("hookSpecificOutput".into(), specific.into());
    }
    response.map(Value::Object)
}

/// Like [`encode_nested_response`], for an agent that replaces a tool's result with the reason of a block.
/// `extract_text` converts `verdict.output` to that reason.
pub(super) fn encode_with_blocked_output(
    event: &str,
    verdict: &Verdict,
    extract_text: fn(&Value) -> String,
) -> Option<Value> {
    let Some(output) = &verdict.output else { return encode_nested_response(event, verdict, false) };
    // The agent presents the reason as an error, and may drop the context.
    let parts = ["The call ran. Its output follows.", &verdict.context, &verdict.reason, &extract_text(output)];
    let reason = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
    let block = Verdict { decision: Decision::Deny, reason, notice: verdict.notice.clone(), ..Verdict::default() };
    encode_nested_response(event, &block, false)
}

/// Parses a transcript `line` only if it contains `marker`. Most lines do not, and some are very long.
pub(super) fn parse_record_containing(line: &[u8], marker: &str) -> Option<Value> {
    memchr::memmem::find(line, marker.as_bytes()).and_then(|_| crate::formats::json::parse(line).ok())
}

/// Returns the text of `content`, which is either a string or an array of parts with a `text` field.
pub(super) fn join_text_parts(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().filter_map(|part| get_text(part, "text")).collect::<Vec<_>>().join("\n"),
        other => other.as_str().unwrap_or_default().into(),
    }
}
