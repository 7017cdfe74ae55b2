use harness_core::constraints::{Audit, ConstraintChange, Enforcement, write_status};
use proptest::prelude::*;

use super::create_proptest_config;
use super::grammar::{SAMPLE, arbitrary_document};
use crate::support::{TestProject, assert_contains_all};

const BLOCK: &str =
    "### Small\n\n- **Rule**: It is small\n- **Enforcement**: deterministic\n- **Tool**: `lint`\n- **Scope**: pr";
const LINES: &str =
    "Last audit: 2026-01-02\nConstraints enforced: 4/5\nGarbage collection active: 1/1\nDrift detected: no";

fn create_tool_change(name: &str) -> ConstraintChange {
    ConstraintChange { name: name.into(), tool: Some("lint".into()), ..ConstraintChange::default() }
}

fn create_sample_change() -> ConstraintChange {
    ConstraintChange { rule: Some("It is\nsmall".into()), ..create_tool_change("Small") }
}

fn apply_change(text: &str, change: &ConstraintChange) -> Result<String, String> {
    change
        .apply(TestProject::with_constraints(text).as_project(), "HARNESS.md")
        .map(|edited| edited.text)
        .map_err(|error| error.to_string())
}

fn apply_audit(text: &str) -> String {
    let project = TestProject::with_constraints(text);
    let audit = Audit { results: Vec::new(), status: ["2026-01-02", "4/5", "1/1", "no"].map(String::from) };
    write_status(project.as_project(), "HARNESS.md", &audit).unwrap();
    String::from_utf8(project.as_project().read("HARNESS.md").unwrap()).unwrap()
}

fn to_bom_crlf(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

#[test]
fn new_constraint_is_appended_to_section_preserving_other_bytes() {
    let expected = SAMPLE.replace("no-todo.sh |\n", &format!("no-todo.sh |\n\n{BLOCK}\n"));
    assert_eq!(apply_change(SAMPLE, &create_sample_change()).unwrap(), expected);
    assert_eq!(apply_change(&to_bom_crlf(SAMPLE), &create_sample_change()).unwrap(), expected.replace('\n', "\r\n"));
}

#[test]
fn missing_title_and_section_are_created() {
    assert_eq!(apply_change("", &create_sample_change()).unwrap(), format!("# Harness\n\n## Constraints\n\n{BLOCK}\n"));
    assert_eq!(
        apply_change("# A\n## Status\n", &create_sample_change()).unwrap(),
        format!("# A\n## Constraints\n\n{BLOCK}\n\n## Status\n")
    );
}

#[test]
fn promotion_rewrites_only_changed_values() {
    let promoted = SAMPLE.replace("unverified\n- **Tool**: none yet", "deterministic\n- **Tool**: `lint`");
    assert_eq!(apply_change(SAMPLE, &create_tool_change("tidy")).unwrap(), promoted);
    let both = ConstraintChange {
        enforcement: Some(Enforcement::Mixed),
        ..create_tool_change("Abstractions earn their place")
    };
    let expected = SAMPLE.replace("**agent** — advisory, and deterministic one day", "deterministic + agent");
    assert_eq!(
        apply_change(SAMPLE, &both).unwrap(),
        expected.replace("scheduled\n", "scheduled\n- **Tool**: `lint`\n")
    );
    let piped = ConstraintChange { tool: Some("a | b".into()), ..create_tool_change("No TODO in releases") };
    assert_eq!(apply_change(SAMPLE, &piped).unwrap(), SAMPLE.replace("./ci/no-todo.sh", r"`a \| b`"));
}

#[test]
fn incomplete_or_lossy_change_is_rejected() {
    assert_contains_all(apply_change(SAMPLE, &create_tool_change("New")).unwrap_err(), &["needs a rule"]);
    let hidden = ConstraintChange { rule: Some("No <!-- notes --> here".into()), ..create_sample_change() };
    assert_contains_all(apply_change(SAMPLE, &hidden).unwrap_err(), &["would not read back"]);
    let project = TestProject::with_constraints("");
    project.host.put("/shop/HARNESS.md", b"# Caf\xe9\n");
    assert_contains_all(
        create_sample_change().apply(project.as_project(), "HARNESS.md").unwrap_err().to_string(),
        &["UTF-8"],
    );
}

#[test]
fn audit_rewrites_only_the_four_status_values() {
    let start = SAMPLE.find("Last audit").unwrap();
    let expected = SAMPLE[..start].to_owned() + &LINES.replace("4/5\n", "4/5\nOwner: payments\n") + "\n";
    assert_eq!(apply_audit(SAMPLE), expected);
    assert_eq!(apply_audit(&to_bom_crlf(SAMPLE)), to_bom_crlf(&expected));
    assert_eq!(apply_audit(&expected), expected);
}

#[test]
fn status_lines_keep_their_format_and_missing_ones_are_added() {
    assert!(apply_audit("# A").ends_with(&format!("manually -->\n\n{LINES}\n")));
    assert_eq!(apply_audit("## Status\n---\n## Next\n"), format!("## Status\n\n{LINES}\n\n---\n## Next\n"));
    let styled = apply_audit("## Status\n- **Last audit:** never\n\n| Drift detected | yes |\n");
    assert_contains_all(
        &styled,
        &["- **Last audit:** 2026-01-02\n", "| Drift detected | no |\n\nConstraints enforced: 4/5"],
    );
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn adding_constraint_only_inserts_text(text in arbitrary_document()) {
        if let Ok(after) = apply_change(&text, &create_sample_change()) {
            let prefix_length = text.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count();
            prop_assert!(after.as_bytes().ends_with(&text.as_bytes()[prefix_length..]));
        }
    }
}
