//! Fuzzes patch parsing, both as a patch tool's input and in a shell command.

#![no_main]

use harness_core::event::ToolCall;

libfuzzer_sys::fuzz_target!(|patch: &str| {
    harness_fuzz::check_guard_invariants(&ToolCall {
        actions: harness_core::internal::model::patch::parse_actions(patch),
        ..ToolCall::default()
    });
    harness_fuzz::check_guard_invariants(&ToolCall::shell(format!("git apply <<'END'\n{patch}")));
});
