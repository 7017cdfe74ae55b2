//! The drift log: an append-only Markdown file of incorrect claims, in dated sections.

mod add;
mod entries;
mod history;
mod sections;
mod stats;

pub use add::{Added, Slip, add_entry};
use jiff::civil::Date;
pub use stats::{Stats, Week, compute_stats};

use self::sections::DriftLog;
use crate::config::drift::Drift;
use crate::config::{self};
use crate::error::{Error, Optional, Result};
use crate::host::project::Project;
use crate::report::{CheckResult, Finding};
use crate::util::text;

const DEFAULT_FILE: &str = ".harness/drift-log.md";
const CREATE_LOG_HELP: &str = "start it with `harness drift log add`";

/// Checks the log's format and history. Returns no results if the project has no log.
pub(super) fn check_log(project: Project<'_>, config: &Drift) -> Vec<CheckResult> {
    const CHECK_NAME: &str = "drift.log";
    let Some(file) = find_path(project, config) else { return Vec::new() };
    let text = match read_log(project, file) {
        Ok(Some(text)) => text,
        Ok(None) => {
            return vec![CheckResult::fail_on_findings(
                CHECK_NAME,
                vec![Finding::with_location(file, None, format!("the log is missing; {CREATE_LOG_HELP}"))],
            )];
        }
        Err(error) => return vec![CheckResult::from_error(CHECK_NAME, error)],
    };
    let log = DriftLog::parse(&text);
    let findings = find_format_errors(&log, project.host.today())
        .into_iter()
        .map(|(line, message)| Finding::with_location(file, line, message));
    let entries: usize = log.sections.iter().map(|section| entries::parse_entries(section).len()).sum();
    let detail =
        format!("{}, {}", text::format_count(log.sections.len(), "section"), entries::format_entry_count(entries));
    let format_result = CheckResult::fail_on_findings(CHECK_NAME, findings.collect()).with_detail(detail);
    vec![format_result, history::check_history(project, file, config.base.as_deref(), &log)]
}

/// Returns `config.log`, or the default path.
pub(crate) fn get_path(config: &Drift) -> &str {
    config.log.as_deref().unwrap_or(DEFAULT_FILE)
}

/// Returns `config.log`, or the default path if that file exists.
pub(crate) fn find_path<'a>(project: Project<'_>, config: &'a Drift) -> Option<&'a str> {
    Some(get_path(config)).filter(|file| config.log.is_some() || project.is_file(file))
}

fn require_path<'a>(project: Project<'_>, config: &'a Drift) -> Result<&'a str> {
    find_path(project, config).ok_or_else(|| {
        Error::config("there is no drift log")
            .in_file(config::location::get_config_name(project))
            .with_help(format!("{CREATE_LOG_HELP}, or add its path as `drift.log`"))
    })
}

fn read_log(project: Project<'_>, file: &str) -> Result<Option<String>> {
    Ok(project.read_text(file).optional()?.map(|text| text::replace_bare_cr(&text).into_owned()))
}

/// Returns tomorrow, the latest current date in any time zone.
fn max_allowed_date(today: Date) -> Date {
    today.tomorrow().unwrap_or(today)
}

fn find_format_errors(log: &DriftLog<'_>, today: Date) -> Vec<(u32, String)> {
    let mut errors = Vec::new();
    if log.sections.is_empty() {
        errors.push((1, format!("the log has no `## YYYY-MM-DD` section; {CREATE_LOG_HELP}")));
    }
    let mut previous_date = None;
    for section in &log.sections {
        let message = match section.date {
            None => format!("`{}` is not a possible date; write it as YYYY-MM-DD", section.date_text),
            Some(date) if date > max_allowed_date(today) => format!("{date} is in the future; today is {today}"),
            Some(date) => match previous_date.replace(date).filter(|previous_date| *previous_date > date) {
                Some(previous_date) => {
                    format!("{date} is out of order, below {previous_date}; the newest section goes last")
                }
                None => continue,
            },
        };
        errors.push((section.line, message));
    }
    errors.extend(log.unclosed_fence_line.map(|line| (line, sections::UNCLOSED_FENCE_MESSAGE.into())));
    errors
}
