//! Requests for the operations whose Rust methods take plain arguments.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::agents::Custom;
use crate::config::Config;
use crate::enforcement::checks;
use crate::enforcement::checks::Validation;
use crate::error::Result;
use crate::model::event::Event;
use crate::report::render::Format;
use crate::report::{Report, render};
use crate::runtime::{Harness, HookCall};

/// The request of an operation that takes no arguments.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct NoRequest {}

/// One hook call, in an agent's own protocol.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct HookRequest {
    /// The agent's name, such as `claude`.
    pub agent: String,
    /// The JSON that the agent sends to a hook.
    pub payload: Value,
    /// The agent's name for the event, required if `payload` does not contain it.
    pub event: Option<String>,
}

/// One hook call, with the payload as unparsed text.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct AnswerRequest {
    /// The agent's name, such as `claude`.
    pub agent: String,
    /// The agent's name for the event.
    pub event: String,
    /// The payload as JSON text.
    pub text: String,
}

impl AnswerRequest {
    pub(super) fn run(self, harness: &Harness) -> Result<Option<Value>> {
        crate::agents::find_agent(&self.agent)?;
        let call = HookCall { agent: self.agent, event: Some(self.event), ..HookCall::default() };
        Ok(call.handle_input(self.text.as_bytes(), |_| harness.clone()).json)
    }
}

/// An event to handle.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct HandleRequest {
    /// The agent's event.
    pub event: Event,
}

/// Command output to validate.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ValidateRequest {
    /// The validator as written in a check, such as `contains:ok`.
    pub validator: String,
    /// The command's standard output.
    pub stdout: String,
}

impl ValidateRequest {
    pub(super) fn run(&self, harness: &Harness) -> Result<Validation> {
        checks::validate(&self.validator, &self.stdout, &*harness.extensions)
    }
}

/// A report to render.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct RenderRequest {
    /// The report.
    pub report: Report,
    /// The output format.
    #[serde(default)]
    pub format: Format,
    /// Include every detail and finding in text output.
    #[serde(default)]
    pub verbose: bool,
}

impl RenderRequest {
    pub(super) fn run(&self, harness: &Harness) -> String {
        render::render_report(harness.project(), &self.report, self.format, self.verbose)
    }
}

/// Selects the JSON Schema to return.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SchemaRequest {
    /// The type that the schema describes; the config by default.
    pub of: SchemaSubject,
}

/// A type that has a JSON Schema.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SchemaSubject {
    /// `startup-config.yaml`.
    #[default]
    Config,
    /// The input of `harness hook custom`.
    Event,
    /// The output of `harness hook custom`.
    Verdict,
}

impl SchemaSubject {
    /// Returns the JSON Schema of this type.
    pub fn to_schema(self) -> Value {
        match self {
            Self::Config => Config::build_schema(),
            Self::Event => Custom::event_schema(),
            Self::Verdict => Custom::verdict_schema(),
        }
    }
}
