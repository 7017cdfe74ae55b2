//! Fuzzes existing settings and routers: `uninstall` must restore the content from before `init`.

#![no_main]

use harness_core::internal::setup::{self, InitRequest};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for file in [".claude/settings.json", "CLAUDE.md"] {
        harness_fuzz::with_project(&[(file, text)], |project| {
            if setup::init(project, &InitRequest::default()).is_ok() {
                setup::uninstall(project, &Default::default()).unwrap();
            }
            // `uninstall` also removes managed content that was already in the input.
            assert!(text.contains("harness") || project.read(file).unwrap() == text.as_bytes());
        });
    }
});
