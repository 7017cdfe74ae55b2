//! Fuzzes claims, drift logs, snapshots, fact sources and assistant messages.

#![no_main]

use std::sync::LazyLock;

use harness_core::drift;
use harness_core::drift::{AdmissionState, AssistantOutput, log};
use harness_core::policy::Policy;

const CONFIG: &str = r"drift:
  log: log.md
  snapshot: a.json
  facts:
    parts: {files: 'src/*.rs'}
    json: {files: a.json, key: '*'}
    yaml: {files: a.yaml, key: '*.*'}
    toml: {files: a.toml, key: package.version}
  claims:
    - {files: [README.md], pattern: '(\w+) parts', equals: parts.count}
    - {files: [README.md], section: Parts, equals: parts.names}
    - {files: [README.md], column: Part, equals: parts.names}";

static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::parse(CONFIG).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let config = &POLICY.to_full_config().drift;
    let files = ["README.md", "log.md", "a.json", "a.yaml", "a.toml", "src/a.rs"].map(|name| (name, text));
    harness_fuzz::with_project(&files, |project| {
        drift::run_checks(project, config, true);
        let entry = log::Slip { claim: text.into(), truth: "t".into(), slip: "s".into(), gate: "g".into() };
        log::add_entry(project, config, &entry).ok();
        log::compute_stats(project, config).ok();
        let output = AssistantOutput {
            last_message: text,
            transcript: Some("/shop/README.md"),
            extract_assistant_text: &|_| None,
        };
        AdmissionState::default().check_admissions(project, config, &output).ok();
    });
});
