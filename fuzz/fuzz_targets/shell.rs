//! Fuzzes shell parsing, effect analysis and guard evaluation.

#![no_main]

use harness_core::event::ToolCall;

libfuzzer_sys::fuzz_target!(|line: &str| {
    for tool_name in ["Bash", "PowerShell"] {
        harness_fuzz::check_guard_invariants(&ToolCall { name: tool_name.into(), ..ToolCall::shell(line) });
    }
});
