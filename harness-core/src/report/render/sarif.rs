//! A report as a SARIF 2.1.0 log: a rule for each check and a result for each finding.

use std::collections::{BTreeMap, HashMap};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::excerpt::read_source;
use super::fingerprint::compute_line_fingerprints;
use super::{Checkout, Level, describe_omitted, rank_findings};
use crate::report::{CheckResult, Finding, Report, Status};
use crate::util::path;
use crate::util::text::{compute_digest, truncate_with_ellipsis};

/// GitHub code scanning keeps this many results of a run, and rejects a run with over 25,000.
const MAX_RESULTS: usize = 5000;
const MAX_RULES: usize = 25_000;
/// Within GitHub's limit for a description. It also keeps the log under the upload limit of 10 MB, compressed.
const MAX_TEXT_CHARS: usize = 1000;

pub(super) fn build_log(checkout: Checkout<'_>, report: &Report) -> Value {
    let findings = rank_findings(report);
    let (kept, omitted) = findings.split_at(findings.len().min(MAX_RESULTS));
    // The rules of the kept results come first, so that the limit never removes one.
    let mut rules = BTreeMap::new();
    for check in kept.iter().map(|(check, _)| *check).chain(&report.results) {
        if rules.len() < MAX_RULES {
            rules.entry(&check.name).or_insert_with(|| build_rule(check));
        }
    }
    let mut fingerprints = HashMap::new();
    let mut results = Vec::new();
    for (check, finding) in kept {
        let line_fingerprint = finding.file.as_ref().zip(finding.line).and_then(|(file, line)| {
            let is_staged = check.staged_files.contains(file);
            let lines = fingerprints.entry((file, is_staged)).or_insert_with(|| {
                read_source(checkout.project, file, is_staged).as_deref().map(compute_line_fingerprints)
            });
            lines.as_ref()?.get(usize::try_from(line).ok()?.checked_sub(1)?).cloned()
        });
        results.push(build_result(checkout, check, finding, line_fingerprint));
    }
    let notifications = Vec::from_iter((!omitted.is_empty()).then(|| {
        let text = describe_omitted(omitted, &format!("GitHub code scanning keeps {MAX_RESULTS} results"));
        json!({"level": "warning", "message": {"text": text}})
    }));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "harness", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules.into_values())}},
            "invocations": [{
                "executionSuccessful": report.count_with_status(Status::Error) == 0,
                "toolExecutionNotifications": notifications,
            }],
            "results": results,
        }],
    })
}

fn build_rule(check: &CheckResult) -> Value {
    let build_text = |text: &str| json!({"text": truncate_with_ellipsis(text, MAX_TEXT_CHARS)});
    let description = if check.description.is_empty() { &check.name } else { &check.description };
    json!({
        "id": check.name,
        "shortDescription": build_text(&check.name),
        "fullDescription": build_text(description),
        "help": build_text(description),
    })
}

fn build_result(
    checkout: Checkout<'_>,
    check: &CheckResult,
    finding: &Finding,
    line_fingerprint: Option<String>,
) -> Value {
    let fingerprint = line_fingerprint
        .unwrap_or_else(|| compute_digest(json!([check.name, finding.file, finding.message]).to_string()));
    let level = match Level::from_result(check) {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    };
    // Code scanning rejects a result with no location, so a finding without a file uses the project directory.
    let artifact = json!({"uri": to_uri(&checkout.relative_path(finding.file.as_deref().unwrap_or(".")))});
    let location = match finding.line.filter(|line| *line > 0 && finding.file.is_some()) {
        Some(line) => json!({"artifactLocation": artifact, "region": {"startLine": line}}),
        None => json!({"artifactLocation": artifact}),
    };
    json!({
        "ruleId": check.name,
        "level": level,
        "message": {"text": truncate_with_ellipsis(&finding.message, MAX_TEXT_CHARS)},
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "locations": [{"physicalLocation": location}],
    })
}

fn to_uri(file: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    let encoded = utf8_percent_encode(file, ESCAPED).to_string();
    if path::is_absolute(file) { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}
