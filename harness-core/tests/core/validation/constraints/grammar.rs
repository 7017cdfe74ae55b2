use harness_core::ErrorKind;
use harness_core::constraints::Enforcement::{Agent, Deterministic, Mixed, Unverified};
use harness_core::constraints::Scope::{Commit, Pr, Weekly};
use harness_core::constraints::{Document, Frequency, Slot, SlotKind};
use proptest::prelude::*;

use super::{create_proptest_config, format_single_constraint, parse_document};
use crate::support::{TestProject, assert_contains_all};

pub const SAMPLE: &str = include_str!("sample.md");

fn get_commands(slot: &Slot) -> Vec<String> {
    slot.tool.clone().map(|tool| tool.commands).unwrap_or_default()
}

fn summarize_slots(text: &str) -> Vec<String> {
    let line = |slot: &Slot| format!("{} / {} / {} / {:?}", slot.name, slot.rule, slot.enforcement, get_commands(slot));
    parse_document(text).slots.iter().map(line).collect()
}

#[test]
fn only_active_blocks_in_constraint_and_gc_sections_are_slots() {
    let document = parse_document(SAMPLE);
    let actual: Vec<_> = document.slots.iter().map(|slot| (slot.name.as_str(), slot.line, slot.enforcement)).collect();
    let expected = [
        ("Migrations are reversible", 15, Deterministic),
        ("Records are visible", 35, Mixed),
        ("Abstractions earn their place", 45, Agent),
        ("Tidy", 64, Unverified),
        ("No TODO in releases", 69, Mixed),
        ("Old notes", 75, Deterministic),
    ];
    assert_eq!(actual, expected);
    assert!(document.slots.iter().all(|slot| slot.errors.is_empty()));
}

#[test]
fn field_values_are_parsed_without_annotations() {
    let slots = parse_document(SAMPLE).slots;
    assert_eq!(
        slots[0].rule,
        "Each migration ships with a down step that restores the earlier schema: 1. tables - indexes"
    );
    assert_eq!(get_commands(&slots[0]), ["./ci/check-down.sh db/"]);
    assert_eq!(slots[0].scopes, [Commit, Pr]);
    assert!(
        slots[0].matches_file("db/a/1.py") && slots[0].matches_file("schema.rb") && !slots[0].matches_file("db/1.md")
    );
    assert!(slots[0].fields().any(|field| field == ("why", "rollbacks")));
    assert_eq!(slots[1].rule, "No `<!-- hidden -->` text and no bare `<!--`");
    assert_eq!((get_commands(&slots[1]), &slots[1].scopes), (vec!["ci/a.sh".into(), "ci/b.sh".into()], &vec![Pr]));
    assert_eq!((slots[2].rule.as_str(), slots[2].advisory, slots[2].scopes[0]), ("Two callers first", true, Weekly));
    assert_eq!(get_commands(&slots[4]), ["./ci/no-todo.sh"]);
    let rule = &slots[5];
    assert_eq!((rule.kind, rule.frequency, rule.auto_fix), (SlotKind::GarbageCollection, Frequency::Months(1), true));
    assert_eq!(rule.rule, "Notes older than a year are archived.");
}

#[test]
fn parsing_ignores_line_endings_whitespace_and_heading_case() {
    let spaced = SAMPLE.replace('\n', "  \n");
    assert_eq!(summarize_slots(&SAMPLE.replace('\n', "\r").replace("# ", "#\u{a0}")), summarize_slots(SAMPLE));
    for text in
        [format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")), spaced, SAMPLE.replace("Constraints (", "CONSTRAINTS (")]
    {
        assert_eq!(summarize_slots(&text), summarize_slots(SAMPLE));
    }
}

#[test]
fn separator_directly_after_prose_does_not_end_section() {
    assert_eq!(
        parse_document(&format_single_constraint("agent", "none", "\nA note.\n---\n### Two\n- Rule: x")).slots.len(),
        2
    );
}

#[test]
fn table_columns_are_mapped_by_header_or_position() {
    let table = |rows: &str| summarize_slots(&format!("## Constraints\n\nOurs:\n\n{rows}"));
    assert_eq!(
        table(
            "| ID | Constraint | Enforcement | Verification |\n|--|--|--|--|\n| 1 | **Lint** | CI | Run `a \\| b` |\n\n| 2 | Sense | ADVISORY | by eye |"
        ),
        ["Lint / Lint / deterministic / [\"a | b\"]", "Sense / Sense / unverified / []"]
    );
    assert_eq!(
        table("| # | Constraint | Enforced by |\n|-|-|-|\n| C1 | Typed | review |"),
        ["Typed / Typed / unverified / []"]
    );
    assert_eq!(
        table("| A | DETERMINISTIC | grep | ls | grep -E 'a|b' || true |\n|-|-|-|-|\n| B | AGENT | model | none |"),
        ["A / A / deterministic / [\"ls | grep -E 'a|b' || true\"]", "B / B / agent / []"]
    );
    assert!(table("| Size | kB |\n|-|-|\n| cart | 3 |").is_empty());
    let rules = parse_document(
        "## Garbage Collection\n| Rule | Cadence | Auto-fix safe? | What it checks |\n|-|-|-|-|\n| Old | daily | yes | Age |",
    );
    let rule = &rules.slots[0];
    assert_eq!((rule.rule.as_str(), rule.frequency, rule.auto_fix), ("Age", Frequency::Days(1), true));
}

#[test]
fn checklist_items_inherit_heading_enforcement_and_have_no_commands() {
    let text =
        "## Constraints\n### Deterministic (CI)\n- [x] Banned: `touch x`\n### Agent-based\n- [ ] Clear\n  names\n";
    assert_eq!(
        summarize_slots(text),
        ["Banned: `touch x` / Banned: `touch x` / deterministic / []", "Clear names / Clear names / agent / []"]
    );
}

#[test]
fn invalid_field_value_is_recorded_as_slot_error() {
    for (enforcement, extra_fields, expected_error) in [
        ("determinstic", "", "enforcement `determinstic`"),
        ("agent", "- Scope: prr", "scope `prr`"),
        ("agent", "- Files: `src/[a`", "files"),
        ("agent", "- Timeout: soon", "timeout"),
        ("agent", "###Two\n- Rule: x", "`rule` is given twice"),
    ] {
        assert_contains_all(
            parse_document(&format_single_constraint(enforcement, "none", extra_fields)).slots[0].errors.concat(),
            &[expected_error],
        );
    }
}

#[test]
fn unterminated_block_or_oversized_document_is_rejected() {
    for (opening, construct) in [("<!-- off", "comment"), ("```", "code block")] {
        let error = Document::parse("HARNESS.md", &format!("## Constraints\n{opening}\n### A\n")).unwrap_err();
        assert_contains_all(error.to_string(), &["HARNESS.md:2:", construct]);
    }
    assert_eq!(
        get_commands(
            &parse_document(&format_single_constraint("deterministic", "grep -c '<!-- x -->' a.md", "")).slots[0]
        ),
        ["grep -c '<!-- x -->' a.md"]
    );
    assert_eq!(Document::parse("HARNESS.md", &"x".repeat(5 << 20)).unwrap_err().kind, ErrorKind::Limit);
}

#[test]
fn document_with_constraints_is_preferred_over_unrelated_file() {
    let project = TestProject::with_constraints("# Wiring harness\n");
    project.host.put("/shop/.claude/HARNESS.md", SAMPLE);
    assert_eq!(Document::load(project.as_project()).unwrap().unwrap().file, ".claude/HARNESS.md");
}

pub fn arbitrary_document() -> impl Strategy<Value = String> {
    let pieces = [
        "\n",
        "\n",
        "\r\n",
        " ",
        "## Constraints\n",
        "## Status\n",
        "### A\n",
        "- Tool: ",
        "- **Rule**:",
        "- Files: ",
        "`",
        "```",
        "<!--",
        "-->",
        "|",
        "\\",
        "|-|\n",
        " AGENT ",
        "(",
        ")",
        "é",
        "{files}",
        "'",
        "Last audit:",
        "---",
        "- [x] ",
        "*",
        ":",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..50).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn slot_line_numbers_are_within_the_document(text in arbitrary_document()) {
        for slot in Document::parse("HARNESS.md", &text).map(|document| document.slots).unwrap_or_default() {
            prop_assert!((1..=text.lines().count()).contains(&(slot.line as usize)));
        }
    }
}
