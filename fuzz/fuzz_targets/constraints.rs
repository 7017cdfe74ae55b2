//! Fuzzes `HARNESS.md` parsing and editing, Tool fields and tool output.

#![no_main]

use harness_core::constraints::{ConstraintChange, Document, Tool, Verifier, read_findings, write_status};
use harness_core::host::Output;

libfuzzer_sys::fuzz_target!(|text: &str| {
    Tool::parse(text).ok();
    harness_fuzz::with_project(&[("HARNESS.md", text), ("a.rs", "")], |project| {
        read_findings(project, "lint", &["a.rs"], &Output::new(1, text, ""));
        let change = ConstraintChange {
            name: "Added by the test".into(),
            rule: Some("Holds.".into()),
            ..ConstraintChange::default()
        };
        if let (Ok(before), Ok(after)) = (Document::parse("HARNESS.md", text), change.apply(project, "HARNESS.md")) {
            assert!(after.document.slots.len() >= before.slots.len());
            let verifier = Verifier { project, document: &before, config: &Default::default(), reviewer: None };
            if verifier.audit().is_ok_and(|audit| write_status(project, "HARNESS.md", &audit).is_ok()) {
                let audited = Document::parse("HARNESS.md", &project.read_text("HARNESS.md").unwrap()).unwrap();
                assert_eq!(audited.slots.len(), before.slots.len());
            }
        }
    });
});
