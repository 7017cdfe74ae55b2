//! Reads the findings of a tool that prints SARIF.

use serde_json::Value;

use crate::report::Finding;
use crate::util::path;

/// Parses the SARIF log in `output`, which may follow a runner's banner. Returns `None` if there is no log.
pub(super) fn parse_findings(output: &str) -> Option<Vec<Finding>> {
    let start = if output.trim_start().starts_with('{') { 0 } else { output.find("\n{")? };
    let log: Value = serde_json::Deserializer::from_str(output.get(start..)?).into_iter().next()?.ok()?;
    let runs = log.get("runs")?.as_array()?;
    let results = runs.iter().flat_map(|run| iter_array(run, "results").map(move |result| (run, result)));
    Some(results.filter(|(_, result)| is_reportable(result)).map(|(run, result)| convert_result(run, result)).collect())
}

fn iter_array<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    object.get(key).and_then(Value::as_array).into_iter().flatten()
}

fn get_string<'a>(object: &'a Value, pointer: &str) -> Option<&'a str> {
    object.pointer(pointer)?.as_str()
}

fn is_reportable(result: &Value) -> bool {
    let suppressed =
        iter_array(result, "suppressions").any(|entry| matches!(get_string(entry, "/status"), None | Some("accepted")));
    !suppressed && !matches!(get_string(result, "/kind"), Some("pass" | "notApplicable" | "informational"))
}

fn convert_result(run: &Value, result: &Value) -> Finding {
    let location = result.pointer("/locations/0/physicalLocation").unwrap_or(&Value::Null);
    let by_index =
        || get_string(run, &format!("/artifacts/{}/location/uri", location.pointer("/artifactLocation/index")?));
    let parts: Vec<_> =
        [get_string(result, "/ruleId"), get_string(result, "/message/text")].into_iter().flatten().collect();
    Finding {
        file: get_string(location, "/artifactLocation/uri").or_else(by_index).map(decode_file_uri),
        line: location.pointer("/region/startLine").and_then(Value::as_u64).and_then(|line| line.try_into().ok()),
        message: if parts.is_empty() { "reported by the tool".into() } else { parts.join(": ") },
    }
}

fn decode_file_uri(uri: &str) -> String {
    let encoded = uri.strip_prefix("file://").or(uri.strip_prefix("file:")).unwrap_or(uri);
    let decoded = percent_encoding::percent_decode_str(encoded).decode_utf8_lossy();
    decoded.strip_prefix('/').filter(|rest| path::is_windows(rest)).unwrap_or(&decoded).into()
}
