//! Redacts secrets from a tool's output and from the verdict's own text.

use serde_json::Value;

use crate::config::guards::Pack;
use crate::effects::Effects;
use crate::enforcement::secrets::{self, RedactedResponse, SecretSources, files};
use crate::engine::EventContext;
use crate::model::event::{EventKind, ToolResult};
use crate::model::verdict::Verdict;
use crate::util::text;

const REDACTION_RULE: &str = "secrets.output";
const EXPOSURE_RULE: &str = "secrets.exposed";
/// Each file costs five system calls after every tool call.
const MAX_NESTED_FILES: usize = 64;
const MAX_LISTED_NAMES: usize = 10;

fn is_enabled(context: &EventContext<'_>) -> bool {
    context.policy.config.guards.packs.contains(&Pack::Secrets)
}

/// Updates `nested_files` to the paths of the secret files in subdirectories.
pub(crate) fn find_secret_files(context: &EventContext<'_>, nested_files: &mut Vec<String>) {
    if is_enabled(context) {
        let is_prompt = matches!(context.event.kind, EventKind::Prompt { .. });
        let max_entries = if is_prompt { files::QUICK_SEARCH_ENTRIES } else { files::FULL_SEARCH_ENTRIES };
        let mut found = files::find_nested_secret_files(context.project, max_entries);
        found.retain(|file| !nested_files.contains(file));
        nested_files.append(&mut found);
        nested_files.retain(|file| context.project.is_file(file));
        nested_files.truncate(MAX_NESTED_FILES);
    }
}

/// Sets `verdict.output` if `result` contains a secret, or tells the user if the agent cannot replace `result`.
pub(crate) fn redact_tool_result(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    nested_files: &mut Vec<String>,
    effects: &Effects,
    result: &ToolResult,
) {
    if !is_enabled(context) {
        return;
    }
    for file in effects.modified_paths().filter(|file| files::is_secret_file(file, false)) {
        let file = context.project.relative_path(file);
        if file.contains('/')
            && nested_files.len() < MAX_NESTED_FILES
            && !nested_files.iter().any(|known| known == file)
        {
            nested_files.push(file.into());
        }
    }
    let plain_output = result.response.is_null().then(|| Value::from(result.output.as_str()));
    let response = plain_output.as_ref().unwrap_or(&result.response);
    let outputs = secrets::list_strings(response);
    if outputs.iter().all(|output| output.is_empty()) {
        return;
    }
    let sources = build_sources(context, nested_files, effects);
    let redacted = secrets::redact_response(response, &sources.collect_secrets(&outputs));
    let Some(RedactedResponse { response, names }) = redacted.filter(|_| !sources.reads_only_allowed_files()) else {
        return;
    };
    let names = text::format_list(&Vec::from_iter(names), MAX_LISTED_NAMES);
    if context.capabilities.output_replacement.is_supported(result.failed) {
        verdict.output = Some(response);
        verdict.record_fired_rule(REDACTION_RULE);
        verdict.add_context(format!(
            "harness replaced secrets in a tool's output with placeholders: {names}. The real values are unchanged. \
             Refer to them by variable, edit around them, and never write a placeholder."
        ));
    } else {
        verdict.record_fired_rule(EXPOSURE_RULE);
        verdict.add_notice(format!(
            "harness: a tool's output contained secrets, and the agent cannot replace that output, so the model \
             received them: {names}. Consider rotating them."
        ));
        verdict.add_context(format!("A tool's output contained secrets: {names}. Do not repeat or use their values."));
    }
}

/// Redacts the output of proofs and checks in `verdict`, before the model or the decision log receives it.
pub(crate) fn redact_verdict(context: &EventContext<'_>, verdict: &mut Verdict, nested_files: &[String]) {
    // A message that quotes a command's output has several lines, unlike a guard's.
    let texts = [&mut verdict.reason, &mut verdict.context, &mut verdict.notice];
    if texts.iter().any(|text| text.contains('\n')) && is_enabled(context) {
        build_sources(context, nested_files, &Effects::default()).redact_texts(texts);
    }
}

fn build_sources<'a>(
    context: &'a EventContext<'a>,
    nested_files: &'a [String],
    effects: &'a Effects<'a>,
) -> SecretSources<'a> {
    SecretSources { project: context.project, policy: context.policy, cwd: &context.cwd, nested_files, effects }
}
