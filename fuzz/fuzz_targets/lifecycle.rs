//! Fuzzes memory files, subagent profiles, handoffs and session records.

#![no_main]

use harness_core::config::lifecycle::Lifecycle;
use harness_core::internal::continuity::lifecycle::{
    AgentMemory, HandoffStore, Recipient, SessionRecord, find_missing_memory,
};
use harness_core::internal::util::text::utf16_len;

const CAPACITY: usize = 600;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let settings = Lifecycle::default();
    let names = [
        settings.memory_file(),
        ".claude/agents/qa.md",
        ".claude/agent-memory/qa/MEMORY.md",
        ".claude/state/handoffs/2026-01-01.json",
        ".harness/state/handoffs/a.json",
    ];
    harness_fuzz::with_project(&names.map(|name| (name, text)), |project| {
        let mut memory = AgentMemory::load_shared(project, &settings);
        memory.add_subagent_memory(project, "qa", true);
        assert!(utf16_len(&memory.format_text(CAPACITY)) <= CAPACITY);
        find_missing_memory(project, &settings);

        project.write(&SessionRecord::get_path(project, "s1"), text).unwrap();
        let (record, _) = SessionRecord::update_locked(project, "s1", SessionRecord::complete_turn);
        let recipient = Recipient { record: &record, agent: None, is_starting: true };
        assert!(utf16_len(&HandoffStore::new(project, &settings).deliver_handoffs(recipient, CAPACITY)) <= CAPACITY);
    });
});
