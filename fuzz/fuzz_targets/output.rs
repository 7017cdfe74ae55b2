//! Fuzzes the parsing of output from git, tools, proofs and reviewers.

#![no_main]

use std::sync::LazyLock;

use harness_core::constraints::{Document, Plan, Reviewer, Selection, Verifier};
use harness_core::drift;
use harness_core::engine::{Engine, Session};
use harness_core::event::{Event, EventKind};
use harness_core::host::Program;
use harness_core::internal::host::git::Git;
use harness_core::lint::{LintRequest, PATTERN_FILES, lint};
use harness_core::policy::Policy;
use harness_core::report::render::{Format, render_report};

const CONFIG: &str = "stop: {require_clean_repos: session, proof: [{name: tests, command: failing}]}
drift: {log: log.md, facts: {version: {command: version}}}";
const SLOTS: &str = "## Constraints
| Name | Enforcement | Tool |
|---|---|---|
| Tidy | deterministic | `true failing {files}` |
### Kind
- **Rule**: Be kind.
- **Enforcement**: agent";

static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::parse(CONFIG).unwrap());
static DOCUMENT: LazyLock<Document> = LazyLock::new(|| Document::parse("HARNESS.md", SLOTS).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let files =
        [(".git/HEAD", ""), ("a.rs", "#[ignore]\n"), ("log.md", "## 1969-01-01\n"), (PATTERN_FILES[0], "walrus")];
    harness_fuzz::with_command_output(&files, text, |project| {
        Git::discover(project).unwrap().read_status().ok();
        drift::run_checks(project, &POLICY.to_full_config().drift, false);
        let only = vec!["private-pattern".into()];
        lint(project, &POLICY.to_full_config(), &LintRequest { only, ..LintRequest::default() }, &[]).unwrap();

        let reviewer = Reviewer::new(Program::Shell("review".into()));
        let config = &POLICY.to_full_config().constraints;
        let verifier = Verifier { project, document: &DOCUMENT, config, reviewer: Some(&reviewer) };
        for selection in [Selection::Staged, Selection::Files(vec!["a.rs".into()])] {
            let Ok(report) = verifier.verify(&Plan { selection, ..Plan::default() }) else { continue };
            for format in [Format::Text, Format::Sarif, Format::Github, Format::Junit] {
                render_report(project, &report, format, true);
            }
        }

        let mut session = Session::default();
        let stop = EventKind::Stop { last_message: String::new(), waiting: false };
        for kind in [EventKind::SessionStart { source: Default::default() }, stop] {
            Engine::new(project, &POLICY).handle(&mut session, &Event::new("s1", kind));
        }
    });
});
