//! Secrets in a tool's output. Every value here is a dummy.

mod clients;
mod guards;
mod output;

use harness_core::event::ToolCall;

use crate::support::TestProject;

const API_KEY: &str = "dummy7Walrus4Quartz9Lantern";
const DOTENV: &str = "PORT=8080\nHOST=localhost\nAPI_KEY=dummy7Walrus4Quartz9Lantern\n";

/// Joins the parts at run time, so that secret scanners do not report this file.
fn build_provider_key() -> String {
    ["ghp", "dUmmy7Qw2Zr9Lk4Vb8Nx3Hj6Tp1Sd5Fg0Cy2E"].join("_")
}

fn create_project() -> TestProject {
    TestProject::new(&[(".env", DOTENV)])
}

impl TestProject {
    /// Returns what the model receives if `command` prints `output`.
    fn get_model_output(&mut self, command: &str, output: &str) -> String {
        let replacement = self.report_command_output(command, output).output;
        replacement.map_or_else(|| output.into(), |replacement| replacement.as_str().unwrap().into())
    }

    fn list_violated_rules(&mut self, call: ToolCall) -> Vec<String> {
        self.request_tool_call(call).trace.violated_rules
    }
}
