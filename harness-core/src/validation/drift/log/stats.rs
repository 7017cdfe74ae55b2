//! Drift log statistics: entries per week, and how many led to a gate.

use std::collections::BTreeMap;
use std::fmt;

use jiff::civil::{Date, Weekday};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entries;
use super::sections::DriftLog;
use crate::config::drift::Drift;
use crate::error::{Error, ErrorKind, Result};
use crate::host::project::Project;
use crate::util::text;

const MAX_BAR_WIDTH: usize = 50;

/// Statistics of the drift log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "DriftStats")]
#[non_exhaustive]
pub struct Stats {
    /// The number of dated sections.
    pub sections: usize,
    /// The number of table and prose entries.
    pub entries: usize,
    /// The number of entries that led to a gate.
    pub gated: usize,
    /// `gated` as a share of `entries`, from 0 to 1.
    pub gated_share: f64,
    /// The mean number of entries in `weeks`.
    pub entries_per_week: f64,
    /// Every week from the first section to today, including weeks with no entries.
    pub weeks: Vec<Week>,
}

/// One week, from Monday to Sunday.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "DriftWeek")]
pub struct Week {
    /// Its Monday, as YYYY-MM-DD.
    pub start: String,
    /// The number of entries.
    pub entries: usize,
    /// The number of entries that led to a gate.
    pub gated: usize,
}

/// Counts the log's entries by week. A malformed log is an error, since the counts would be wrong.
pub fn compute_stats(project: Project<'_>, config: &Drift) -> Result<Stats> {
    let file = super::require_path(project, config)?;
    let not_found_error =
        || Error::new(ErrorKind::NotFound, "the log is missing").in_file(file).with_help(super::CREATE_LOG_HELP);
    let text = super::read_log(project, file)?.ok_or_else(not_found_error)?;
    let log = DriftLog::parse(&text);
    let today = project.host.today();
    if let Some((line, message)) = super::find_format_errors(&log, today).into_iter().next() {
        return Err(Error::config(message).in_file(file).at_line(line));
    }
    let mut counts = BTreeMap::from([(start_of_week(today), (0, 0))]);
    for section in &log.sections {
        let (total, gated) = counts.entry(start_of_week(section.date.unwrap_or(today))).or_default();
        for entry in entries::parse_entries(section) {
            *total += 1;
            *gated += usize::from(entry.has_gate);
        }
    }
    let mondays = std::iter::successors(counts.keys().next().copied(), |day| day.nth_weekday(1, Weekday::Monday).ok());
    let week = |start: Date| {
        let (entries, gated) = counts.get(&start).copied().unwrap_or_default();
        Week { start: start.to_string(), entries, gated }
    };
    let weeks: Vec<_> = mondays.take_while(|day| Some(day) <= counts.keys().next_back()).map(week).collect();
    let (entries, gated) = weeks.iter().fold((0, 0), |(total, gated), week| (total + week.entries, gated + week.gated));
    Ok(Stats {
        sections: log.sections.len(),
        entries,
        gated,
        gated_share: gated as f64 / entries.max(1) as f64,
        entries_per_week: entries as f64 / weeks.len().max(1) as f64,
        weeks,
    })
}

fn start_of_week(day: Date) -> Date {
    if day.weekday() == Weekday::Monday { day } else { day.nth_weekday(-1, Weekday::Monday).unwrap_or(day) }
}

impl fmt::Display for Stats {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "week of     entries  gated")?;
        for Week { start, entries, gated } in &self.weeks {
            let row = format!("{start}  {entries:>7}  {gated:>5}  {}", "#".repeat(MAX_BAR_WIDTH.min(*entries)));
            writeln!(formatter, "{}", row.trim_end())?;
        }
        let (entries, weeks) =
            (entries::format_entry_count(self.entries), text::format_count(self.weeks.len(), "week"));
        let (rate, percent) = (self.entries_per_week, self.gated_share * 100.0);
        write!(formatter, "{entries} in {weeks}, {rate:.1} a week; {} ({percent:.0}%) gained a gate", self.gated)
    }
}
