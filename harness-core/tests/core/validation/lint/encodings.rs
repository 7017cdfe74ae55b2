//! Files with other encodings, line endings or copy-paste artifacts.

use harness_core::lint::{LintRequest, PATTERN_FILES, lint};

use super::{assert_findings, create_project, format_findings, lint_files, run_lint};
use crate::support::TestProject;

#[test]
fn cr_line_endings_are_recognized() {
    let router = "# Shop\r\r```sh\rmake all\rmake nothing\r```\r";
    assert_findings(&lint_files("", &[("CLAUDE.md", router), ("Makefile", "all:\n")]), &["CLAUDE.md:5|`nothing`"]);
    let skill = "---\rname: ship\rdescription: Use when it is time to ship.\r---\rShip.\r";
    assert!(lint_files("", &[(".claude/skills/ship/SKILL.md", skill)]).concat().contains("bare carriage return"));
}

#[test]
fn copy_paste_artifacts_are_reported_as_cause() {
    let lint_file = |file, text| lint_files("", &[(file, text)]).concat();
    assert!(lint_file(".claude/settings.json", "```json\n{}\n```\n").contains("remove the Markdown code fence"));
    assert!(lint_file(".codex/config.toml", "model =\u{a0}\"a\"\n").contains("non-breaking space"));
    assert!(
        lint_file(".claude/agents/a.md", "---\nname: a\ndescription:\u{a0}b\nmodel: haiku\n---\n").contains("breaking")
    );
}

#[test]
fn invalid_package_json_is_reported_instead_of_missing_scripts() {
    let lint_package = |package| lint_files("", &[("CLAUDE.md", "Run `npm run lint`."), ("package.json", package)]);
    assert_findings(&lint_package(r#"{"scripts": {"lint": "eslint"}}"#), &[]);
    assert_findings(&lint_package(r#"{"scripts": {"lint": "eslint",}}"#), &["package.json:1|trailing comma"]);
}

#[test]
fn utf16_finding_does_not_suggest_auto_fix() {
    let project = create_project("/shop", &[]);
    project.write_file(".codex/hooks.json", b"\xff\xfe{\0}\0");
    let findings = format_findings(&run_lint(&project, "", true));
    assert_findings(&findings, &["settings-parse|saved as UTF-16"]);
    assert!(!findings[0].contains("--fix"));
}

#[test]
fn private_pattern_file_handles_cr_and_reports_invalid_utf8() {
    let check = |list: &[u8]| {
        let project = TestProject::new(&[]);
        project.host.put(&format!("/shop/{}", PATTERN_FILES[0]), list);
        project.write_file("message", "Feed the walrus");
        let (only, commit_message) = (vec!["private-pattern".into()], Some("message".into()));
        let request = LintRequest { only, commit_message, ..Default::default() };
        format_findings(&lint(project.as_project(), &Default::default(), &request, &[]).unwrap())
    };
    assert_findings(&check(b"# mine\rseal\r"), &[]);
    assert_findings(&check(b"# mine\rwalrus\r"), &["the pattern on line 2"]);
    assert_findings(&check(b"seal\ncaf\xe9\n"), &["line 2 is not UTF-8"]);
}
