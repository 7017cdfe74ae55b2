//! Gates and validators implemented as functions in another language, and the conversion of their results.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::enforcement::checks::Validation;
use crate::error::{Error, Result};
use crate::model::event::{Event, EventKind};
use crate::model::extensions::Extensions;
use crate::model::verdict::{Decision, Verdict};
use crate::util::text;

/// Calls the function at an index (gates first, then validators) with a JSON array of arguments.
///
/// Returns the JSON `{"Ok": RESULT}` or `{"Err": CAUSE}`, or `None` if the call was interrupted.
pub type Callback = Box<dyn Fn(u32, String) -> Option<String> + Send + Sync>;

#[derive(Deserialize)]
pub(super) struct FunctionNames {
    gates: Vec<String>,
    validators: Vec<String>,
}

impl FunctionNames {
    /// Rejects a validator name that no check could refer to: a built-in name, or one that contains `:`.
    pub(crate) fn validate_names(&self) -> Result<()> {
        let is_built_in = |name: &str| crate::enforcement::checks::validate(&format!("{name}:"), "", &()).is_ok();
        match self.validators.iter().find(|name| name.contains(':') || is_built_in(name)) {
            Some(name) => Err(Error::input(format!("a validator cannot be named `{name}`"))
                .with_help("choose a name that is not built in and has no colon")),
            None => Ok(()),
        }
    }
}

pub(super) struct ForeignFunctions {
    pub names: Arc<FunctionNames>,
    pub callback: Callback,
}

impl ForeignFunctions {
    fn call_function(&self, index: usize, arguments: &Value) -> Result<Value, String> {
        let reply = u32::try_from(index).ok().and_then(|index| (self.callback)(index, arguments.to_string()));
        crate::formats::json::parse(reply.ok_or("it was interrupted")?.as_bytes()).map_err(|error| error.message)?
    }
}

impl Extensions for ForeignFunctions {
    fn validate(&self, name: &str, argument: &str, stdout: &str) -> Option<(bool, String)> {
        let index = self.names.gates.len() + self.names.validators.iter().position(|candidate| candidate == name)?;
        let arguments = if argument.is_empty() { json!([stdout]) } else { json!([stdout, argument]) };
        let outcome = self.call_function(index, &arguments).and_then(|result| match result {
            Value::Bool(passed) => Ok((passed, stdout.trim().into())),
            other => Validation::deserialize(&other)
                .map(|validation| (validation.passed, validation.detail))
                .map_err(|_| format_return_type_error(&other, "a boolean, alone or paired with a detail")),
        });
        Some(outcome.unwrap_or_else(|cause| (false, format!("the validator `{name}` failed: {cause}"))))
    }

    /// Runs gates on tool calls only: a faulty gate would otherwise block every prompt or every stop.
    fn gate(&self, event: &Event) -> Verdict {
        let mut verdict = Verdict::default();
        if !matches!(event.kind, EventKind::PreTool { .. }) || self.names.gates.is_empty() {
            return verdict;
        }
        let arguments = json!([event]);
        for (index, name) in self.names.gates.iter().enumerate() {
            let outcome = self.call_function(index, &arguments).and_then(parse_verdict);
            let mut gate_verdict =
                outcome.unwrap_or_else(|cause| build_denial(format!("the gate `{name}` failed: {cause}")));
            gate_verdict.decision = gate_verdict.decision.min(Decision::Deny);
            if gate_verdict.rules.is_empty() && gate_verdict != Verdict::default() {
                gate_verdict.record_fired_rule(format!("gate.{name}"));
            }
            verdict.merge(gate_verdict);
        }
        verdict
    }
}

fn parse_verdict(result: Value) -> Result<Verdict, String> {
    // Every field of a verdict is optional, so `{"deny": true}` would otherwise deserialize as a pass.
    let is_known_field = |key: &String| json!(Verdict::default()).get(key).is_some();
    match result {
        Value::Null => Ok(Verdict::default()),
        Value::String(reason) if !reason.is_empty() => Ok(build_denial(reason)),
        Value::Object(ref fields) if fields.keys().all(is_known_field) => {
            serde_json::from_value(result).map_err(|error| format!("it returned an invalid verdict: {error}"))
        }
        other => Err(format_return_type_error(&other, "nothing, a reason or a verdict")),
    }
}

fn build_denial(reason: String) -> Verdict {
    Verdict { decision: Decision::Deny, reason, ..Verdict::default() }
}

fn format_return_type_error(result: &Value, expected: &str) -> String {
    format!("it returned `{}`, and must return {expected}", text::truncate_with_ellipsis(&result.to_string(), 80))
}
