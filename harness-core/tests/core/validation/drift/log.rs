use harness_core::ErrorKind;
use harness_core::drift::log;
use harness_core::drift::log::Slip;
use harness_core::host::Output;
use harness_core::report::Status;

use super::assert_prefixes;
use crate::support::{TestProject, assert_contains_all};

const HEADER: &str = "| # | Claim | Truth | Slip path | Gate added |\n|---|---|---|---|---|\n";

const LOG: &str = "# Log
```
## 2999-01-01
```
## 2031-01-20 — Export `work`
| # | Claim | Truth | Slip path | Gate added |
|---|---|---|---|---|
| 7 | a \\| b | c | d | Count rule |
| 58 | a | b | c | d | e | none — too rare |

| # | Pattern | Cost | Gate added |
|---|---|---|---|
| 9 | a | b | `none` |

| # | Original drift | Closure | Closing commit |
|---|---|---|---|
| 7 | a | b | c |

| Year | Score |
|---|---|
| 2030 | 1 |
#7 is closed.

## 2031-02-03 (later) — Retry default
**Claim (in review):** retries are off.

**Truth:** two.

**Gate:** a test.

**Truth (read from: main):** three.

**Gate added: `none` (honest).** Rare.

## 2031-02-05
**Truth:** today.
";

pub fn create_log_project(log: &str) -> TestProject {
    TestProject::with_drift_config("log: log.md, base: origin/main", &[("log.md", log)])
}

fn check_history(base: &str, current: &str) -> (Status, Vec<String>) {
    let project = create_log_project(current);
    project.write_file(".git/HEAD", "");
    project.host.answer("git --no-optional-locks merge-base HEAD origin/main", Output::new(0, "abc\n", ""));
    project.host.answer("git --no-optional-locks cat-file blob abc:log.md", Output::new(0, base, ""));
    project.get_drift_result("drift.log.history")
}

fn add_entry(project: &TestProject, claim: &str) -> harness_core::Result<log::Added> {
    let entry = Slip { claim: claim.into(), truth: "t".into(), slip: "s".into(), gate: String::new() };
    log::add_entry(project.as_project(), &project.policy.to_full_config().drift, &entry)
}

#[test]
fn format_errors_are_reported_with_line_numbers() {
    for valid_log in [LOG, "\u{feff}## 2031-02-05\r\n## 2031-02-05\r\n## 2031-02-06", "## 2028-02-29\n## 2030 plans"] {
        assert_eq!(create_log_project(valid_log).get_drift_result("drift.log"), (Status::Pass, vec![]));
    }
    for (invalid_log, finding) in [
        ("# Log\n### 2031-01-01", "log.md:1: the log has no `## YYYY-MM-DD` section"),
        ("\n## 2030-02-29", "log.md:2: `2030-02-29` is not a possible date"),
        ("## 2030-2-3 — x", "log.md:1: `2030-2-3` is not a possible date"),
        ("## 2031-02-07\n## 2031-02-05", "log.md:1: 2031-02-07 is in the future"),
        ("## 2031-02-02\n## 2031-02-01", "log.md:2: 2031-02-01 is out of order"),
        ("## 2031-02-02\n```\n## 2999-02-01", "log.md:2: this code fence hides"),
    ] {
        assert_prefixes(&create_log_project(invalid_log).get_drift_result("drift.log").1, &[finding]);
    }
    assert_prefixes(
        &TestProject::with_drift_config("log: log.md", &[]).get_drift_result("drift.log").1,
        &["log.md: the log is missing"],
    );
}

#[test]
fn committed_sections_cannot_be_modified_or_removed() {
    for allowed in [
        LOG.replace('\n', "\r\n"),
        LOG.replace('\n', "\r"),
        LOG.replace("today.", "edited."),
        LOG.replace("# Log", "# Slips"),
    ] {
        assert_eq!(check_history(LOG, &allowed), (Status::Pass, vec![]));
    }
    assert_eq!(
        check_history("\u{feff}## 2031-01-01\r\nold", "## 2031-01-01\nold\n\n---\n\n## 2031-02-05").0,
        Status::Pass
    );
    let export = "the section \"2031-01-20 — Export `work`\"";
    for (from, to, finding) in [
        ("| 9 | a | b | `none` |\n", "", format!("log.md:13: {export} has changed since `origin/main`")),
        ("is closed.\n", "is closed.\nMore.\n", format!("log.md:23: {export} has changed")),
        ("Export", "Import", format!("log.md:5: {export} has changed")),
        ("## 2031-01-20", "Once:", format!("log.md:24: {export} was removed")),
    ] {
        assert_prefixes(&check_history(LOG, &LOG.replace(from, to)).1, &[&finding]);
    }
    assert_eq!(check_history("## 2031-01-01\n## 2031-01-01\n", "## 2031-01-01\n").0, Status::Fail);
}

#[test]
fn stats_count_table_and_prose_entries_by_week() {
    let project = create_log_project(LOG);
    let stats = log::compute_stats(project.as_project(), &project.policy.to_full_config().drift).unwrap();
    let weeks: Vec<_> = stats.weeks.iter().map(|week| (week.start.as_str(), week.entries, week.gated)).collect();
    assert_eq!(weeks, [("2031-01-20", 3, 1), ("2031-01-27", 0, 0), ("2031-02-03", 3, 1)]);
    assert!(stats.to_string().ends_with("6 entries in 3 weeks, 2.0 a week; 2 (33%) gained a gate"));
}

#[test]
fn new_entry_gets_next_number_in_current_date_table() {
    let project = create_log_project(LOG);
    assert_eq!(add_entry(&project, "a | b\n## 2999-01-01 <!-- `<T>`").unwrap().line, 40);
    assert_eq!(add_entry(&project, "DB_PASSWORD=dummy-walrus-1").unwrap().number, 60);
    let first = "| 59 | a \\| b ## 2999-01-01 &lt;!-- `<T>` | t | s | none |\n";
    assert!(project.read_file("log.md").starts_with(&format!("{LOG}\n{HEADER}{first}| 60 | DB_PASSWORD=")));
    assert!(!project.read_file("log.md").contains("walrus"));
}

#[test]
fn new_entry_matches_existing_log_format() {
    let row = "| 1 | c | t | s | none |\n";
    let crlf = |text: String| text.replace('\n', "\r\n");
    for (before, after) in [
        ("## 2031-01-01\nold  ".into(), format!("## 2031-01-01\nold  \n\n## 2031-02-05\n\n{HEADER}{row}")),
        (crlf(format!("\u{feff}## 2031-02-05\n{HEADER}\n\n")), crlf(format!("\u{feff}## 2031-02-05\n{HEADER}{row}"))),
        ("## 2031-02-06\n".into(), format!("## 2031-02-06\n\n{HEADER}{row}")),
    ] {
        let project = create_log_project(&before);
        add_entry(&project, "c").unwrap();
        assert_eq!(project.read_file("log.md"), after);
    }
    let new = TestProject::with_drift_config("log: log.md", &[]);
    assert_eq!(add_entry(&new, "c").unwrap().to_string(), "log.md:10: added entry 1 under 2031-02-05");
    assert_eq!(new.get_drift_result("drift.log").0, Status::Pass);
}

#[test]
fn invalid_entry_or_log_is_rejected_without_writing() {
    for (log, claim, kind, line, subject) in [
        (LOG, " \n", ErrorKind::Input, None, "`claim`"),
        ("## 2031-02-05\n```\n", "c", ErrorKind::Config, Some(2), "code fence"),
        ("## 2032-01-01\n", "c", ErrorKind::Config, Some(1), "2032-01-01"),
        ("#\0 \0", "c", ErrorKind::Config, None, "UTF-8"),
    ] {
        let project = create_log_project(log);
        let error = add_entry(&project, claim).unwrap_err();
        assert_eq!((error.kind, error.line), (kind, line));
        assert_contains_all(error, &[subject]);
        assert_eq!(project.read_file("log.md"), log);
    }
}

#[test]
fn table_with_non_breaking_spaces_is_counted() {
    let project = create_log_project(&format!(
        "## 2031-02-03\n{}| 1 | a | b | c | none\u{a0}yet |\n",
        HEADER.replace(' ', "\u{a0}")
    ));
    let weeks = log::compute_stats(project.as_project(), &project.policy.to_full_config().drift).unwrap().weeks;
    assert_eq!((weeks[0].entries, weeks[0].gated), (1, 0));
}
