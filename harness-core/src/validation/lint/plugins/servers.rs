//! Checks the MCP servers of a project or a plugin.

use jsonc_parser::ast::{Object, Value};

use super::schema::Shape::{List, Map, OneOf, Record, Required, Text};
use super::schema::{Fields, ShapeChecker, get_text};
use crate::validation::lint::diagnostics::Diagnostics;
use crate::validation::lint::document::{JsonDocument, get_field};
use crate::validation::lint::rules::SETTINGS_SHAPE;

const LOCAL_SERVER: Fields = &[("command", Required(&Text)), ("args", List(&Text)), ("env", Map(&Text))];
const REMOTE_SERVER: Fields = &[
    ("type", OneOf(&["stdio", "http", "streamable-http", "sse", "ws"])),
    ("url", Required(&Text)),
    ("headers", Map(&Text)),
];

/// Checks the servers under `mcpServers` in `root`, or else those in `root` itself.
pub(in crate::validation::lint) fn check_servers(
    document: &JsonDocument<'_>,
    root: &Object<'_>,
    diagnostics: &mut Diagnostics,
) {
    diagnostics.mark_checked(&[&SETTINGS_SHAPE]);
    let checker = ShapeChecker { document, effect: "skips the server" };
    for server in &get_field(root, "mcpServers").and_then(Value::as_object).unwrap_or(root).properties {
        let (name, object) = (server.name.as_str(), server.value.as_object());
        let has_key = |key| object.is_some_and(|object| get_field(object, key).is_some());
        if has_key("url") && !has_key("type") && !has_key("command") {
            checker.report(server, &format!(r#"`{name}` has a `url` but no `"type": "http"`"#), diagnostics);
            continue;
        }
        let is_local = object.and_then(|object| get_text(object, "type")).is_none_or(|kind| kind == "stdio");
        let fields = if is_local { LOCAL_SERVER } else { REMOTE_SERVER };
        checker.check_value(name, &server.value, &Record(fields), diagnostics);
    }
}
