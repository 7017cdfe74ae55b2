//! `harness explain` and `harness test`: tools for debugging and testing guards.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::enforcement::guards;
use crate::enforcement::guards::{ExplainRequest, Explanation};
use crate::error::Result;
use crate::report::Report;
use crate::runtime::Harness;

/// The guard test cases to run.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TestRequest {
    /// The YAML file of cases; `guard-tests.yaml` when absent.
    pub file: Option<String>,
}

impl Harness {
    /// Shows the effects of a command or path, the guards that match it, and the verdict. Without a config, the default
    /// packs apply.
    pub fn explain(&self, request: &ExplainRequest) -> Result<Explanation> {
        // An agent that runs this in its shell gets the verdict that its own call would.
        let mut variables = crate::agents::ALL.iter().filter_map(|agent| agent.shell_variable());
        let session = request.session.clone().or_else(|| variables.find_map(|name| self.project().host.env(name)));
        guards::explain(&*self.policy()?, self.project(), &ExplainRequest { session, ..request.clone() })
    }

    /// Compares the guards' verdicts with the expected verdicts in a file of test cases.
    pub fn test(&self, request: &TestRequest) -> Result<Report> {
        let (policy, file) = (self.policy()?, request.file.as_deref().unwrap_or(guards::DEFAULT_CASES_FILE));
        let mut results = guards::run_test_cases(&policy, self.project(), file)?.results;
        results.extend(super::audit::report_unused_keys(policy.warnings.clone()));
        Ok(Report::new(results))
    }
}
