//! The interface for native modules of other languages. Arguments and results are strings, so a module converts no
//! other types.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::functions::{Callback, ForeignFunctions, FunctionNames};
use crate::error::{Error, Result};
use crate::runtime::state::config_files::ConfigSource;
use crate::runtime::{Harness, HookCall, catch_panic};

/// A project, and the names of the gates and validators that another language adds to it.
///
/// Each error is an [`Error`] serialized as JSON, with the formatted message in `text`.
#[derive(Clone)]
pub struct Binding {
    /// `None` if there is no project, or if each payload determines its project.
    harness: Option<Harness>,
    names: Arc<FunctionNames>,
}

#[derive(Deserialize)]
struct BindingOptions {
    dir: Option<String>,
    #[serde(default)]
    exactly: bool,
    #[serde(flatten)]
    names: FunctionNames,
}

impl Binding {
    /// Opens a project. `options` is the JSON `{"dir": DIRECTORY or null, "exactly": BOOLEAN, "gates": [NAME],
    /// "validators": [NAME]}`.
    pub fn open(options: &str) -> Result<Self, String> {
        let open = || {
            let BindingOptions { dir, exactly, names } = crate::formats::json::parse(options.as_bytes())?;
            names.validate_names()?;
            let open = if exactly { Harness::open_exactly } else { Harness::open };
            Ok(Self { harness: dir.map(open).transpose()?, names: Arc::new(names) })
        };
        catch_panic(open).map_err(serialize_error)
    }

    /// Runs an operation, as [`Harness::call`] does. With no project it runs under the default policy.
    pub fn call_operation(&self, name: &str, request: &str, callback: Option<Callback>) -> Result<String, String> {
        let response = match (&self.harness, callback) {
            (Some(harness), None) => harness.call(name, request),
            (harness, callback) => {
                let harness = harness.clone().map_or_else(open_without_config, Ok);
                harness.and_then(|harness| self.attach_extensions(harness, callback).call(name, request))
            }
        };
        response.map_err(serialize_error)
    }

    /// Handles the payload on stdin as `harness hook ARGUMENTS` does. Returns the text for stdout and for stderr.
    pub fn run_hook(&self, arguments: Vec<String>, callback: Option<Callback>) -> (String, String) {
        let arguments = arguments.into_iter().skip_while(|argument| argument == "hook");
        let arguments = ["hook".into()].into_iter().chain(arguments.map(Into::into));
        let usage_error = || {
            HookCall::default()
                .build_error_response(&Error::input("the script expects the arguments `hook AGENT [EVENT]`"))
        };
        HookCall::run(arguments, |harness| self.attach_extensions(harness, callback))
            .unwrap_or_else(usage_error)
            .format_output()
    }

    fn attach_extensions(&self, harness: Harness, callback: Option<Callback>) -> Harness {
        match callback {
            Some(callback) => {
                harness.with_extensions(Arc::new(ForeignFunctions { names: self.names.clone(), callback }))
            }
            None => harness,
        }
    }
}

/// Returns the events that the Claude Agent SDK should send, each with its timeout in seconds.
pub fn list_claude_events() -> Vec<(&'static str, u64)> {
    use crate::agents::{Agent, Claude};
    let events = crate::setup::Platform::find_by_name(Claude.name())
        .into_iter()
        .flat_map(|platform| platform.iter_event_names());
    events.map(|event| (event, Claude.get_timeout_seconds(event))).collect()
}

/// Opens the working directory, ignoring any config in it.
fn open_without_config() -> Result<Harness> {
    Ok(Harness {
        config_source: ConfigSource::Disabled,
        ..Harness::from_root(crate::runtime::to_absolute_path(".".as_ref())?)
    })
}

fn serialize_error(error: Error) -> String {
    let text = error.to_string();
    let Error { kind, file, line, help, .. } = error;
    json!({"kind": kind, "text": text, "file": file, "line": line, "help": help}).to_string()
}
