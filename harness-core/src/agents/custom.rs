//! Any other agent: an [`Event`] in and a [`Verdict`] out, both as JSON.

use serde_json::{Value, json};

use super::{Agent, Capabilities, wire};
use crate::error::{Error, Result};
use crate::model::event::{Event, EventKind};
use crate::model::verdict::Verdict;

/// The harness's own protocol.
#[derive(Clone, Copy, Debug)]
pub struct Custom;

impl Custom {
    /// Returns the JSON Schema of the input [`Event`].
    pub fn event_schema() -> Value {
        schemars::schema_for!(Event).to_value()
    }

    /// Returns the JSON Schema of the output [`Verdict`].
    pub fn verdict_schema() -> Value {
        schemars::schema_for!(Verdict).to_value()
    }
}

impl Agent for Custom {
    fn name(&self) -> &'static str {
        "custom"
    }

    fn get_capabilities(&self, _kind: &EventKind) -> Capabilities {
        Capabilities::default()
    }

    fn event_name<'a>(&self, payload: &'a Value) -> Option<&'a str> {
        wire::get_text(payload, "event")
    }

    fn is_pre_tool(&self, event: &str) -> bool {
        event == "pre_tool"
    }

    fn get_timeout_seconds(&self, _event: &str) -> u64 {
        600
    }

    fn decode(&self, event: &str, mut payload: Value) -> Result<Option<Event>> {
        payload.as_object_mut().map(|fields| fields.insert("event".into(), json!(event)));
        let event = serde_json::from_value(payload);
        event.map(Some).map_err(|error| Error::input(format!("the payload is not an event: {error}")))
    }

    fn encode(&self, _event: &str, verdict: &Verdict) -> Option<Value> {
        Some(json!(verdict))
    }
}
