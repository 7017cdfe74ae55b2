//! An entry of the operation table: a function from JSON to JSON, with its request and response schemas.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::OPERATIONS;
use crate::error::{Error, ErrorKind, Result};
use crate::runtime::{Harness, catch_panic};

/// One method of [`Harness`], as another language calls it.
pub struct Operation {
    /// The method's name.
    pub name: &'static str,
    /// The method's documentation.
    pub doc: &'static str,
    /// The fields of its request that are passed by position.
    pub positional: &'static [&'static str],
    pub(super) request: fn(&mut SchemaGenerator) -> Schema,
    pub(super) response: fn(&mut SchemaGenerator) -> Schema,
    pub(super) run: fn(&Harness, Value) -> Result<String>,
}

macro_rules! operations {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident($request:ty $(: $($positional:ident),+)?) -> $response:ty $(= $adapter:expr)?;
    )*) => {
        /// Every operation.
        pub const OPERATIONS: &[Operation] = &[$(Operation {
            name: stringify!($name),
            doc: concat!($($doc),+).trim_ascii(),
            positional: &[$($(stringify!($positional)),+)?],
            request: <$request as schemars::JsonSchema>::json_schema,
            response: schemars::SchemaGenerator::subschema_for::<$response>,
            run: |harness, request| {
                operation::run::<$request, $response>(harness, request, operations!(@method $name $($adapter)?))
            },
        }),*];
    };
    (@method $name:ident) => { |harness, request| harness.$name(&request) };
    (@method $name:ident $adapter:expr) => { $adapter };
}
pub(super) use operations;

pub(super) fn run<Request: DeserializeOwned, Response: Serialize>(
    harness: &Harness,
    request: Value,
    method: fn(&Harness, Request) -> Result<Response>,
) -> Result<String> {
    let request = serde_json::from_value(request).map_err(|error| Error::input(format!("bad argument: {error}")))?;
    serde_json::to_string(&method(harness, request)?)
        .map_err(|error| Error::new(ErrorKind::Internal, error.to_string()).with_source(error))
}

impl Harness {
    /// Runs the operation `name` with the JSON `request` and returns the JSON response. It never panics.
    ///
    /// ```
    /// let harness = harness_core::Harness::open(".")?;
    /// let response = harness.call("validate", r#"{"validator": "equals:ok", "stdout": "ok\n"}"#)?;
    /// assert_eq!(response, r#"{"passed":true,"detail":"ok"}"#);
    /// # Ok::<(), harness_core::Error>(())
    /// ```
    pub fn call(&self, name: &str, request: &str) -> Result<String> {
        let operation = OPERATIONS.iter().find(|operation| operation.name == name);
        let operation = operation.ok_or_else(|| Error::input(format!("unknown operation `{name}`")))?;
        catch_panic(|| (operation.run)(self, crate::formats::json::parse(request.as_bytes())?))
    }
}

/// Returns every operation with the JSON Schemas of its request and response, and of the types that they refer to.
///
/// A type used as both input and output is described twice, because a field that is optional in input can be required
/// in output.
pub fn describe() -> Value {
    let mut inputs = SchemaSettings::default().for_deserialize().into_generator();
    let mut outputs = SchemaSettings::default().for_serialize().into_generator();
    // The argument type and the return type of gate functions.
    outputs.subschema_for::<crate::model::event::Event>();
    inputs.subschema_for::<crate::model::verdict::Verdict>();
    let describe_operation = |operation: &Operation| {
        json!({
            "name": operation.name,
            "doc": operation.doc,
            "positional": operation.positional,
            "request": (operation.request)(&mut inputs),
            "response": (operation.response)(&mut outputs),
        })
    };
    let operations: Vec<_> = OPERATIONS.iter().map(describe_operation).collect();
    json!({"operations": operations, "inputs": inputs.definitions(), "outputs": outputs.definitions()})
}
