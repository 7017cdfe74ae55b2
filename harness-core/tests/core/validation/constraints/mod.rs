//! Parsing, verifying and editing `HARNESS.md`.

mod advice;
mod edit;
mod entries;
mod findings;
mod grammar;
mod review;
mod tools;
mod verify;

use harness_core::constraints::{Document, Plan, Verifier};
use harness_core::host::MemoryHost;
use harness_core::report::{CheckResult, Report};
use proptest::test_runner::{Config, RngSeed};

use crate::support::TestProject;

impl TestProject {
    /// Creates a project with `document` as its `HARNESS.md` and with `lint`, `fix` and `ask` on `PATH`.
    fn with_constraints(document: &str) -> Self {
        let project = Self::new(&[("HARNESS.md", document)]);
        install_tools(&project.host);
        project
    }

    fn with_verifier<T>(&self, work: impl FnOnce(Verifier<'_>) -> T) -> T {
        let document = Document::load(self.as_project()).unwrap().unwrap();
        work(Verifier {
            project: self.as_project(),
            document: &document,
            config: &self.policy.to_full_config().constraints,
            reviewer: self.reviewer.as_ref(),
        })
    }

    fn verify_plan(&self, plan: &Plan) -> Report {
        self.with_verifier(|verifier| verifier.verify(plan)).unwrap()
    }

    fn verify_first_slot(&self) -> CheckResult {
        self.verify_plan(&Plan::default()).results.remove(0)
    }
}

fn install_tools(host: &MemoryHost) {
    host.set_env("PATH", "/bin");
    ["lint", "fix", "ask"].iter().for_each(|program| host.put(&format!("/bin/{program}"), ""));
}

/// Returns a document with one constraint, `One`, on line 2.
fn format_single_constraint(enforcement: &str, tool: &str, extra_fields: &str) -> String {
    format!("## Constraints\n### One\n- Rule: It holds\n- Enforcement: {enforcement}\n- Tool: {tool}\n{extra_fields}\n")
}

fn parse_document(text: &str) -> Document {
    Document::parse("HARNESS.md", text).unwrap()
}

fn create_proptest_config() -> Config {
    Config { cases: 300, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

fn format_result(result: &CheckResult) -> String {
    result.findings.iter().map(|finding| format!("{finding}\n")).collect::<String>() + &result.detail
}
