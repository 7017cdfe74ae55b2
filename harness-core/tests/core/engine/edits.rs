use harness_core::host::Host;

use crate::support::{TestProject, assert_contains_all};

const NOTES: &str = "Notes on billing: each invoice and refund is written to the ledger at night.";

#[test]
fn save_reminder_is_sent_at_configured_interval() {
    for (config, expected) in [("", vec![15, 30]), ("edits: {save_reminder_every: 0}", vec![])] {
        let mut project = TestProject::with_config(config, &[]).with_started_session();
        let reminded: Vec<_> =
            (1..=31).filter(|_| project.edit_file("a.rs", "x").context.contains("SAVE REMINDER")).collect();
        assert_eq!(reminded, expected);
    }
}

#[test]
fn rule_zero_accepts_map_and_list_config() {
    let files = [("docs/MONEY.md", "# Ledger\n"), ("docs/pets.md", "# Cats\n")];
    let forms = ["{MONEY.md: [invoice, refund]}", "[{path: MONEY.md, keywords: [invoice, refund]}]"];
    for form in forms {
        let mut project = TestProject::with_config(&format!("rule_zero: {{consolidated_files: {form}}}"), &files)
            .with_started_session();
        assert_contains_all(
            &project.edit_file("docs/notes.md", NOTES).context,
            &["RULE ZERO", "docs/notes.md", "docs/MONEY.md"],
        );
        assert_eq!(project.edit_file("docs/other.md", &"Nothing of the kind. ".repeat(5)).context, "");
    }
    for inactive_config in ["", "rule_zero: {consolidated_files: {'*.md': [invoice, refund, billing]}}"] {
        assert_eq!(
            TestProject::with_config(inactive_config, &files)
                .with_started_session()
                .edit_file("docs/notes.md", NOTES)
                .context,
            ""
        );
    }
}

#[test]
fn edited_files_are_synced() {
    let mut project = TestProject::with_config("edits: {sync: [{paths: ['memory/**'], to: [backup/memory]}]}", &[])
        .with_started_session();
    project.edit_file("memory/team/a.md", "kept");
    project.edit_file("src/a.md", "not kept");
    project.host.put("/shop/memory/b.md", "by shell");
    project.report_command_output("echo by shell > memory/b.md", "");
    assert_eq!(project.host.walk("/shop/backup").unwrap(), ["memory/b.md", "memory/team/a.md"]);
    assert_eq!(project.read_file("backup/memory/team/a.md"), "kept");
}
