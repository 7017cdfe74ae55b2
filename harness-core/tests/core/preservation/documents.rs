//! Markdown and YAML files.

use harness_core::constraints::{Audit, ConstraintChange, write_status};
use harness_core::drift::{self, log};
use harness_core::internal::setup;
use harness_core::lint::{LintRequest, lint};
use proptest::prelude::*;

use super::{arbitrary_prose, arbitrary_style, assert_only_inserted, create_quick_config};
use crate::support::TestProject;

/// Returns `text`, saved as `file`, after `drift check --fix` of a claim whose true count is 2.
fn fix_claim(file: &str, pattern: &str, text: &str) -> String {
    let config = format!(
        "drift: {{facts: {{themes: {{files: 'themes/*'}}}}, claims: [{{files: {file}, pattern: '{pattern}', equals: themes.count}}]}}"
    );
    let project = TestProject::with_config(&config, &[("themes/a", ""), ("themes/b", ""), (file, text)]);
    drift::run_checks(project.as_project(), &project.policy.to_full_config().drift, true);
    project.read_file(file)
}

#[test]
fn claim_does_not_span_code_lines_list_items_or_table_rows() {
    for (file, text) in [
        ("a.md", "```\nFonts: 17\nThemes: 2\n```\n"),
        ("a.md", "~~~\nfirst\n\nfonts 17\nthemes 2\n~~~\n"),
        ("a.md", "Counts\n\n    fonts 17\n    themes 2\n"),
        ("a.md", "---\nfonts: 17\nthemes: 2\n---\n"),
        ("a.md", "- fonts 17\n- themes 2\n"),
        ("a.md", "kind | count\n--- | ---\nfonts | 17\nthemes | 2\n"),
        ("a.md", "## Version 17\nThemes are new.\n"),
        ("a.yaml", "fonts: 17\nthemes: 2\n"),
        ("a.py", "fonts = 17\nthemes = 2\n"),
        ("a.md", "<pre>\nFonts: 23\nThemes: 2\n</pre>\n"),
        ("a.md", "<div>\nfonts 23\nthemes 2\n</div>\n"),
        ("a.md", "fonts 23  \r\nthemes 2\r\n"),
        ("a.md", "fonts 23\\\nthemes 2\n"),
        ("a.md", "fonts 23<BR>\nthemes 2\n"),
        ("a.md", "Fonts: 23\nThemes: 2\n"),
        ("a.txt", "fonts 23\nthemes 2\n"),
        ("a.html", "<pre>\nfonts 23\nthemes 2\n</pre>\n"),
        ("a.csv", "fonts,23\nthemes,2\n"),
        ("a.rs", "// fonts 23\n// themes 2\n"),
        ("COUNTS", "fonts 23\nthemes 2\n"),
    ] {
        for pattern in [r"(\d+) themes", r"(\d+)\W+themes"] {
            assert_eq!(fix_claim(file, pattern, text), text);
        }
    }
}

#[test]
fn claim_spans_wrapped_prose_and_explicit_newlines() {
    for (file, pattern, text) in [
        ("a.md", r"(\d+) themes", "We ship 17\nthemes.\n"),
        ("a.md", r"(\d+) themes", "- We ship 17\n  themes.\n"),
        ("a.md", r"(\d+) themes", "```\nfonts\n17 themes\n```\n"),
        ("a.md", r"(\d+) themes", "> Note: we ship 17\r\n> themes.\r\n"),
        ("a.rs", r"(\d+) themes", "/// Note: we ship\n/// 17 themes.\n"),
        ("a.toml", r"\[themes\]\ncount = (\d+)", "[themes]\ncount = 17\n"),
    ] {
        assert_eq!(fix_claim(file, pattern, text), text.replace("17", "2"));
    }
}

#[test]
fn wrapped_claim_outside_markdown_is_reported_without_a_correction() {
    let config = r"drift: {facts: {themes: {files: 'themes/*'}}, claims: [{files: a.rs, pattern: '(\d+) themes', equals: themes.count}]}";
    let text = "/// Note: we ship 17\n/// themes.\n";
    let project = TestProject::with_config(config, &[("themes/a", ""), ("a.rs", text)]);
    let results = drift::run_checks(project.as_project(), &project.policy.to_full_config().drift, true);
    assert!(format!("{results:?}").contains("but `themes.count` is 1"), "{results:?}");
    assert_eq!(project.read_file("a.rs"), text);
}

proptest! {
    #![proptest_config(create_quick_config())]

    #[test]
    fn drift_fix_changes_only_the_number(style in arbitrary_style(), prose in arbitrary_prose()) {
        let format_file = |count| style.format_text(&format!("{prose}\nAll {count} themes\n\n```\nFonts: 17\nThemes: 2\n```\n{prose}"));
        prop_assert_eq!(fix_claim("a.md", r"(\d+) themes", &format_file(9)), format_file(2));
    }

    #[test]
    fn drift_log_only_appends(style in arbitrary_style(), prose in arbitrary_prose()) {
        let before = style.format_text(&format!("# Log\n\n{prose}End.\n"));
        let project = TestProject::with_config("drift: {log: log.md}", &[("log.md", &before)]);
        let entry = log::Slip { claim: "a".into(), truth: "b".into(), slip: "c".into(), gate: "d".into() };
        log::add_entry(project.as_project(), &project.policy.to_full_config().drift, &entry).unwrap();
        assert_only_inserted(&before, &project.read_file("log.md"));
    }

    #[test]
    fn lint_fix_changes_only_the_finding(style in arbitrary_style(), prose in arbitrary_prose()) {
        let (file, skill) = (".claude/skills/ship/SKILL.md", format!("---\nname: ship\ndescription: Ships.\n---\n{prose}"));
        let project = TestProject::new(&[(file, &style.format_text(&format!("\n{skill}")))]);
        lint(project.as_project(), &project.policy.to_full_config(), &LintRequest { fix: true, ..Default::default() }, &[]).unwrap();
        prop_assert_eq!(project.read_file(file), style.format_text(&skill));
    }

    #[test]
    fn audit_changes_only_the_status_values(style in arbitrary_style(), prose in arbitrary_prose()) {
        let format_file = |[date, enforced, active, drift]: [&str; 4]| style.format_text(&format!(
            "{prose}\n## Status\n\nLast audit: {date}\nConstraints enforced: {enforced}\n\
             Garbage collection active: {active}\nDrift detected: {drift}\n\n{prose}"
        ));
        let project = TestProject::new(&[("HARNESS.md", &format_file(["never", "0/0", "0/0", "yes"]))]);
        let status = ["2026-01-02", "4/5", "1/1", "no"];
        let audit = Audit { results: Vec::new(), status: status.map(String::from) };
        write_status(project.as_project(), "HARNESS.md", &audit).unwrap();
        prop_assert_eq!(project.read_file("HARNESS.md"), format_file(status));
    }

    #[test]
    fn constrain_only_inserts(style in arbitrary_style(), prose in arbitrary_prose()) {
        let before = style.format_text(&format!("{prose}\n## Constraints\n\n{prose}\n## Notes\n\n{prose}"));
        let project = TestProject::new(&[("HARNESS.md", &before)]);
        let change = ConstraintChange { name: "Small".into(), rule: Some("It is small".into()), ..Default::default() };
        let edited = change.apply(project.as_project(), "HARNESS.md").unwrap();
        project.as_project().write_edited("HARNESS.md", &edited.text).unwrap();
        assert_only_inserted(&before, &project.read_file("HARNESS.md"));
    }

    #[test]
    fn init_only_inserts_and_uninstall_restores(style in arbitrary_style(), prose in arbitrary_prose(), number in "[1-9][0-9]{22}") {
        let instructions = style.format_text(&prose);
        let settings = style.format_text(&format!("{{\n\t\"seed\" : {number},\n\t\"name\": \"caf\\u00e9\"\n}}\n"));
        let project = TestProject::new(&[("CLAUDE.md", &instructions), (".claude/settings.json", &settings)]);
        setup::init(project.as_project(), &Default::default()).unwrap();
        assert_only_inserted(&instructions, &project.read_file("CLAUDE.md"));
        assert_only_inserted(&settings, &project.read_file(".claude/settings.json"));
        setup::uninstall(project.as_project(), &Default::default()).unwrap();
        prop_assert_eq!([project.read_file("CLAUDE.md"), project.read_file(".claude/settings.json")], [instructions, settings]);
    }
}
