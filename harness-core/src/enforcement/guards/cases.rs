//! Guard test cases: a file of tool calls with their expected verdicts.

use serde::Deserialize;
use serde_json::Value;

use super::explain::{ExplainRequest, explain_in, outcome_name};
use crate::config::policy::Policy;
use crate::error::{Error, Result};
use crate::formats::yaml;
use crate::formats::yaml::PathSegment;
use crate::host::project::Project;
use crate::report::{CheckResult, Finding, Report};
use crate::util::text;

/// The default test case file.
pub const DEFAULT_CASES_FILE: &str = "guard-tests.yaml";

/// Finding a line number parses the file again, so only this many failures get one.
const MAX_LOCATED_FAILURES: usize = 50;

#[derive(Deserialize)]
struct Cases {
    cases: Vec<Case>,
}

/// An [`ExplainRequest`] and its expected outcome. The fields are repeated because `#[serde(flatten)]` would hide
/// misspelt keys.
#[derive(Deserialize)]
struct Case {
    name: Option<String>,
    command: Option<String>,
    read: Option<String>,
    write: Option<String>,
    content: Option<String>,
    replaces: Option<String>,
    branch: Option<String>,
    tool: Option<String>,
    agent: Option<String>,
    cwd: Option<String>,
    expect: ExpectedOutcome,
    rule: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ExpectedOutcome {
    #[serde(alias = "allow")]
    Pass,
    Warn,
    Ask,
    Deny,
}

/// Evaluates each case in the YAML `file`, a list at the top level or under `cases`. No command is executed.
pub fn run_test_cases(policy: &Policy, project: Project<'_>, file: &str) -> Result<Report> {
    let text = project.read_text(file).map_err(|error| {
        error.with_help("name a YAML list of cases such as `- {command: git push -f, expect: deny}`")
    })?;
    let path = project.path(file);
    let file = project.relative_path(&path);
    let (cases, key_path, warnings): (_, &[PathSegment], _) =
        if yaml::parse::<Value>(file, &text)?.value.get("cases").is_some() {
            let parsed = yaml::parse::<Cases>(file, &text)?;
            (parsed.value.cases, &["cases".into()], parsed.warnings)
        } else {
            let parsed = yaml::parse::<Vec<Case>>(file, &text)?;
            (parsed.value, &[], parsed.warnings)
        };
    // A misspelt key would make a case test something else.
    if let Some(warning) = warnings.into_iter().next() {
        return Err(warning);
    }
    if cases.is_empty() {
        return Err(Error::config("there are no cases")
            .in_file(file)
            .with_help("add one, such as `- {read: .env, expect: deny}`"));
    }
    let find_line = |index: usize| yaml::find_line(&text, &[key_path, &[index.into()]].concat());
    let mut failure_count = 0;
    let results = cases.into_iter().enumerate().map(|(index, case)| {
        let (name, failure) =
            case.evaluate_case(policy, project).map_err(|error| error.in_file(file).at_line(find_line(index)))?;
        failure_count += usize::from(failure.is_some());
        let finding = |failure| {
            Finding::with_location(
                file,
                (failure_count <= MAX_LOCATED_FAILURES).then(|| find_line(index)).flatten(),
                failure,
            )
        };
        Ok(CheckResult::fail_on_findings(name, failure.map(finding).into_iter().collect()))
    });
    results.collect::<Result<_>>().map(Report::new)
}

impl Case {
    /// Returns the case's name and, if it fails, the failure message.
    fn evaluate_case(self, policy: &Policy, project: Project<'_>) -> Result<(String, Option<String>)> {
        let Self { name, command, read, write, content, replaces, branch, tool, agent, cwd, expect, rule } = self;
        let labelled = [("", &command), ("write ", &write), ("read ", &read), ("tool ", &tool)];
        let label = labelled.into_iter().find_map(|(kind, subject)| Some([kind, subject.as_ref()?].concat()));
        let name = name
            .or(label)
            .map(|name| text::truncate_with_ellipsis(&text::collapse_whitespace(&name), 100).into_owned());
        let explanation = explain_in(
            policy,
            project,
            &ExplainRequest { command, read, write, content, replaces, branch, tool, agent, cwd, session: None },
            None,
        )?;

        let (expected, actual) = (format!("{expect:?}").to_lowercase(), outcome_name(explanation.strictest_action()));
        let matched_rules: Vec<_> = explanation
            .rules
            .iter()
            .map(|violation| violation.overridden_by.as_ref().unwrap_or(&violation.rule))
            .collect();
        let rule_suffix = if matched_rules.is_empty() {
            String::new()
        } else {
            format!(" by {}", text::format_list(&matched_rules, 5))
        };
        let failure = match rule {
            _ if expected != actual => Some(format!("expected {expected}, got {actual}{rule_suffix}")),
            Some(rule) if !matched_rules.contains(&&rule) => {
                Some(format!("expected {expected} by {rule}, got {actual}{rule_suffix}"))
            }
            _ => None,
        };
        Ok((name.unwrap_or_default(), failure))
    }
}
