use harness_core::config::lifecycle::Lifecycle;
use harness_core::internal::continuity::lifecycle::{AgentMemory, find_missing_memory};
use harness_core::internal::util::text;

use super::create_project;
use crate::support::{TestProject, assert_contains_all};

const SHARED_MEMORY: &str = ".claude/memory/project.md";
const SUBAGENT_MEMORY: &str = ".claude/agent-memory/qa/MEMORY.md";
const PROFILE: (&str, &str) =
    (".claude/agents/quality.md", "---\r\nname: 'qa'\r\ndescription: a: b\r\nmemory: project\r\n---\r\n");

fn load_memory(project: &TestProject, kind: &str, loads_declared: bool) -> AgentMemory {
    let mut memory = AgentMemory::load_shared(project.as_project(), &Lifecycle::default());
    memory.add_subagent_memory(project.as_project(), kind, loads_declared);
    memory
}

#[test]
fn subagent_memory_is_included_unless_client_loads_it() {
    let project = create_project(&[(SHARED_MEMORY, "\u{feff}Shared.\r\ntoken=dummy\r\n"), (SUBAGENT_MEMORY, "Own.")]);
    assert_contains_all(
        load_memory(&project, "qa", true).format_text(9_000),
        &["md):\nShared.\ntoken=[REDACTED]", "Own."],
    );
    project.as_project().write(PROFILE.0, PROFILE.1).unwrap();
    assert!(!load_memory(&project, "qa", true).format_text(9_000).contains("Own."));
    assert_contains_all(load_memory(&project, "qa", false).format_text(9_000), &["Own."]);
    assert!(!load_memory(&project, "x/../qa", false).format_text(9_000).contains("Own."));
}

#[test]
fn memory_respects_size_limit_and_names_truncated_files() {
    let project =
        create_project(&[(SHARED_MEMORY, &"shared 🦀\n".repeat(100)), (SUBAGENT_MEMORY, &"own🦀".repeat(100))]);
    let memory = load_memory(&project, "qa", false);
    for capacity in 0..1_700 {
        let text = memory.format_text(capacity);
        assert!(text::utf16_len(&text) <= capacity, "{capacity}");
        assert!(
            capacity < memory.min_capacity() || (text.contains(SHARED_MEMORY) && text.contains(SUBAGENT_MEMORY)),
            "{capacity}: {text}"
        );
    }
    assert_contains_all(
        memory.format_text(600),
        &["shared 🦀\n(Truncated to fit the context limit; read .claude/memory/project.md)", "own🦀own🦀"],
    );
    assert!(!memory.format_text(1_700).contains("Cut"));
}

#[test]
fn missing_memory_is_reported_only_when_project_uses_memory() {
    let missing = |files: &[(&str, &str)], memory: Option<&str>| {
        let settings = Lifecycle { memory: memory.map(String::from), ..Lifecycle::default() };
        let findings = find_missing_memory(create_project(files).as_project(), &settings)?;
        Some(findings.into_iter().filter_map(|finding| finding.file).collect::<Vec<_>>().join(" "))
    };
    assert_eq!(missing(&[PROFILE], None), None);
    assert_eq!(missing(&[], Some("notes.md")).unwrap(), "notes.md");
    assert_eq!(missing(&[(SHARED_MEMORY, ""), PROFILE], None).unwrap(), PROFILE.0);
    assert_eq!(missing(&[(SHARED_MEMORY, ""), PROFILE, (SUBAGENT_MEMORY, "")], None).unwrap(), "");
}
