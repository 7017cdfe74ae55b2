//! The hook handlers in a settings file, grouped or ungrouped.

use jsonc_parser::cst::CstNode;
use serde_json::{Value, json};

use crate::setup::launcher;
use crate::setup::plan::json::{JsonDocument, to_cst_value};

/// One handler of one event.
pub(crate) struct Handler {
    pub event: String,
    pub value: Value,
    /// The index of its element in the event's list, and its index within that element's group.
    pub position: (usize, usize),
    node: CstNode,
    group: Option<CstNode>,
}

/// Returns every handler under the `hooks` key.
pub(crate) fn list_handlers(document: &JsonDocument) -> Vec<Handler> {
    let events = document.get(&["hooks"]).and_then(|hooks| hooks.as_object()).map(|hooks| hooks.properties());
    let mut all_handlers = Vec::new();
    for event in events.unwrap_or_default().iter().filter_map(|property| property.decoded_name()) {
        for (element_index, (element, _)) in document.get_items(&["hooks", &event]).into_iter().enumerate() {
            let (nodes, group) =
                get_group_members(&element).map_or((vec![element.clone()], None), |nodes| (nodes, Some(element)));
            let handler = |(member_index, node): (usize, CstNode)| {
                let (value, position) = (node.to_serde_value()?, (element_index, member_index));
                Some(Handler { event: event.clone(), value, position, node, group: group.clone() })
            };
            all_handlers.extend(nodes.into_iter().enumerate().filter_map(handler));
        }
    }
    all_handlers
}

fn get_group_members(group: &CstNode) -> Option<Vec<CstNode>> {
    Some(group.as_object()?.array_value("hooks")?.elements())
}

impl Handler {
    /// Returns the handler's command and arguments as one shell command line.
    pub(crate) fn to_command_line(&self) -> String {
        let program = ["command", "bash"].iter().find_map(|key| self.value.get(key)?.as_str()).unwrap_or_default();
        match self.value.get("args").and_then(Value::as_array) {
            Some(arguments) => {
                let words = [program].into_iter().chain(arguments.iter().filter_map(Value::as_str));
                words.map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" ")
            }
            None => program.into(),
        }
    }

    /// Whether the handler runs `harness hook AGENT`, whether generated or user-written. A script that embeds the
    /// library also counts if its name starts with `harness_`, such as `harness_gates.py`.
    pub(crate) fn runs_harness(&self, agent: &str) -> bool {
        let command = self.to_command_line().replace(['"', '\''], "");
        let is_harness_script =
            |before: &str| before.rsplit(['/', ' ']).next().is_some_and(|name| name.starts_with("harness_"));
        command.contains(&format!("harness hook {agent}"))
            || command.split_once(&format!(" hook {agent}")).is_some_and(|(before, _)| is_harness_script(before))
    }

    /// Whether `init` generated the handler.
    pub(crate) fn is_generated(&self) -> bool {
        launcher::is_launcher_command(&self.to_command_line())
    }

    /// Returns the element of the event's list that would contain only this handler.
    pub(crate) fn to_standalone_element(&self) -> Value {
        match self.group.as_ref().and_then(CstNode::to_serde_value) {
            Some(Value::Object(mut group)) => {
                group.insert("hooks".into(), json!([self.value]));
                group.into()
            }
            _ => self.value.clone(),
        }
    }

    /// Replaces the handler with `new_value`, unless it is user-written.
    pub(crate) fn update_if_generated(self, new_value: &Value) {
        if let Some(object) = self.node.as_object().filter(|_| self.is_generated() && self.value != *new_value) {
            object.replace_with(to_cst_value(new_value));
        }
    }

    /// Removes the handler, and any group or list that becomes empty.
    pub(crate) fn remove(self, document: &JsonDocument) {
        self.group
            .filter(|group| get_group_members(group).is_some_and(|nodes| nodes.len() == 1))
            .unwrap_or(self.node)
            .remove();
        document.prune_empty(&["hooks", &self.event]);
    }
}
