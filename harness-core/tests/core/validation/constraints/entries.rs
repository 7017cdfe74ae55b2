//! Every entry that looks like a constraint is a slot or a skipped entry.

use harness_core::constraints::Scope::{Commit, Pr, Weekly};
use harness_core::constraints::{Document, Plan, Slot};
use harness_core::report::Status;
use proptest::prelude::*;

use super::{create_proptest_config, format_single_constraint, parse_document};
use crate::support::{TestProject, assert_contains_all};

const ROW: &str = "| No tabs | DETERMINISTIC | tab check | lint |\n";
const BLOCK: &str = "### No tabs\n- Rule: None\n- Enforcement: deterministic\n- Tool: lint\n";

#[track_caller]
fn parse_single_slot(text: &str) -> Slot {
    let document = parse_document(text);
    assert_eq!((document.slots.len(), document.skipped_entries.len()), (1, 0), "{text}");
    document.slots.into_iter().next().unwrap()
}

fn get_skipped_lines(document: &Document) -> Vec<u32> {
    document.skipped_entries.iter().filter_map(|entry| entry.line).collect()
}

#[test]
fn constraint_is_read_under_any_heading_header_or_field_alias() {
    for text in [
        ROW.to_owned(),
        format!("\u{feff}{ROW}"),
        format!("# Harness\n\n{ROW}"),
        format!("## Rules\n| Rule | Type | Mechanism | Tool |\n|-|-|-|-|\n{ROW}"),
        format!("## Constraints\n| Rule | Type | Mechanism | Tool |\n|-|-|-|-|\n{ROW}"),
        "## Constraints\n| ID | Description | Enforcement | Command |\n|-|-|-|-|\n| 1 | No tabs | deterministic | lint |".into(),
        "## Constraints\n### Deterministic\n| Check | Command |\n|-|-|\n| No tabs | lint |".into(),
        "## Constraints\n### Agent safety\n| Check | Command |\n|-|-|\n| No tabs | `lint` |".into(),
        "No tabs | DETERMINISTIC | tab check | lint".into(),
        BLOCK.to_owned(),
        format!("## Security constraints\n{BLOCK}"),
        format!("## Security\n{BLOCK}"),
        format!("## Context\n### Constraints\n#{BLOCK}"),
        format!("## Constraints\n{}", BLOCK.replace("Tool", "Command")),
        format!("## Constraints\n{}", BLOCK.replace("Tool", "**Tools**").replace("Enforcement", "Type")),
        format!("## Constraints\n{}", BLOCK.replace("Tool:", "Tool: The linter\n- Command:")),
        format!("## Constraints\n{}", BLOCK.replace("- ", "")),
        format!("## Constraints\n{}", BLOCK.replace("- ", "1. ")),
    ] {
        let slot = parse_single_slot(&text);
        assert!(slot.name == "No tabs" && slot.enforcement.runs_tool() && slot.errors.is_empty(), "{text}: {slot:?}");
        assert_eq!(slot.tool.unwrap().commands, ["lint"], "{text}");
    }
}

#[test]
fn entry_that_is_not_run_is_reported_with_its_line() {
    for (text, expected_lines) in [
        (format!("## Constraints we dropped\n{BLOCK}"), &[2][..]),
        (format!("## How to add one\n\n{ROW}"), &[3]),
        (format!("## Affordances\n{BLOCK}"), &[2]),
        ("## Gates\n| Gate | Enforcer |\n|-|-|\n| Syntax | `lint` |".into(), &[4]),
        ("## Constraints\n| Task | Command |\n|-|-|\n| Deploy | `make deploy` |".into(), &[4]),
        ("## Constraints\n- No tabs\n1. No trailing\n   spaces".into(), &[2, 3]),
        ("## Constraints\n### No tabs\nUse spaces.".into(), &[2]),
        ("## Constraints\n### Human review before merge\n### Format with rustfmt".into(), &[2, 3]),
        ("## Constraints\n### Agent safety\n- Agent names are unique".into(), &[3]),
    ] {
        let document = parse_document(&text);
        assert!(document.slots.is_empty(), "{text}");
        assert_eq!(get_skipped_lines(&document), expected_lines, "{text}");
        let results = TestProject::with_constraints(&text).verify_plan(&Plan::default()).results;
        assert_eq!((results[1].status, &results[1].findings), (Status::Unchecked, &document.skipped_entries));
    }
}

#[test]
fn explanations_and_unrelated_tables_are_not_entries() {
    for text in [
        "## Constraints\n### How constraints work\nEach must pass.\n- They run in CI",
        "## Constraints\n- **deterministic**: a tool decides\n- **agent**: a model decides",
        "## Constraints\n| Enforcement | Description |\n|-|-|\n| agent | A model decides |",
        "## Constraints\n### Agent-backed\nNone yet.",
        "## Context\n| Name | Command |\n|-|-|\n| Build | `make` |\n### Stack\n- Tool: cargo",
        "## Commands\n| Task | Command |\n|-|-|\n| Deploy | `make deploy` |",
    ] {
        let document = parse_document(text);
        assert_eq!((document.slots.len(), document.skipped_entries.len()), (0, 0), "{text}");
    }
}

#[test]
fn scope_of_a_row_comes_from_its_cells_or_heading() {
    for (text, expected) in [
        (ROW.to_owned(), &[Commit, Pr][..]),
        (ROW.replace('\n', " pr |"), &[Pr]),
        (format!("### Per change (PR-scoped)\n{ROW}"), &[Pr]),
        (format!("### Commit messages\n{ROW}"), &[Commit, Pr]),
        ("| Rule | Cadence |\n|-|-|\n| Fresh docs | Weekly |".into(), &[Weekly]),
        ("| Rule | Cadence |\n|-|-|\n| Fresh docs | Every commit |".into(), &[Commit]),
        (BLOCK.to_owned(), &[Pr]),
    ] {
        assert_eq!(parse_single_slot(&format!("## Constraints\n{text}")).scopes, expected, "{text}");
    }
    assert_eq!(parse_single_slot(&ROW.replace('\n', " pr |")).tool.unwrap().commands, ["lint"]);
}

#[test]
fn misspelled_field_or_enforcement_is_an_error() {
    for (text, expected) in [
        (ROW.replace("DETERMINISTIC", "DETERMINSTIC"), "enforcement `DETERMINSTIC`"),
        (BLOCK.replace("Enforcement", "Enforcment"), "write `enforcement`"),
        (format!("{BLOCK}- Scpoe: commit"), "write `scope`"),
        (format!("{BLOCK}- Lines: new"), "`added` or `all`"),
    ] {
        assert_contains_all(parse_single_slot(&format!("## Constraints\n{text}")).errors.concat(), &[expected]);
    }
    assert!(parse_single_slot(&format!("{BLOCK}- Scope note: the API\n- Why: speed")).errors.is_empty());
}

#[test]
fn both_constraints_files_are_read_and_copies_run_once() {
    let first = format_single_constraint("deterministic", "lint", "");
    let project = TestProject::with_constraints(&first);
    project.host.put("/shop/.claude/HARNESS.md", format!("{first}### Two\n- Enforcement: deterministic\n- Tool: gone"));
    let results = project.verify_plan(&Plan::default()).results;
    assert_eq!(results.iter().map(|result| result.name.as_str()).collect::<Vec<_>>(), ["One", "Two"]);
    assert_contains_all(results[1].findings[0].to_string(), &[".claude/HARNESS.md:7: tool not found"]);
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn complete_entry_is_never_dropped(
        headings in prop::collection::vec("#{1,4} (Constraints|Context|Examples|GC|Status|Notes|[a-z]{1,8})\n", 0..4),
        entry in prop::sample::select(vec![ROW, BLOCK]),
    ) {
        let document = parse_document(&format!("{}{entry}", headings.concat()));
        let line = u32::try_from(headings.len() + 1).unwrap();
        prop_assert!(document.slots.iter().any(|slot| slot.line == line) || get_skipped_lines(&document).contains(&line));
    }
}
