//! Appends one entry.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entries;
use super::sections::{self, DriftLog, Section};
use crate::config::drift::Drift;
use crate::error::{Error, Optional, Result};
use crate::formats::markdown::table;
use crate::host::project::Project;
use crate::util::text;

const TITLE: &str = "# Drift log\n\nWhat was claimed, what was true, how it slipped through and what now stops it.\n\
                     Append only: a correction is a new entry.";
const COLUMNS: [&str; 5] = ["#", "Claim", "Truth", "Slip path", "Gate added"];

/// A claim that turned out to be wrong.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "DriftSlip")]
pub struct Slip {
    /// The incorrect claim.
    pub claim: String,
    /// What is actually true.
    pub truth: String,
    /// Why the error was not caught.
    pub slip: String,
    /// The check that prevents a recurrence; `none` when empty.
    pub gate: String,
}

/// The location of a new entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "DriftAdded")]
#[non_exhaustive]
pub struct Added {
    /// The path of the log.
    pub file: String,
    /// The entry's line.
    pub line: u32,
    /// Its number.
    pub number: u64,
    /// The date of its section, as YYYY-MM-DD.
    pub date: String,
    /// One message for each field in which a credential was redacted.
    #[serde(default)]
    pub warnings: Vec<String>,
}

impl fmt::Display for Added {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}: added entry {} under {}", self.file, self.line, self.number, self.date)?;
        self.warnings.iter().try_for_each(|warning| write!(formatter, "\nWarning: {warning}."))
    }
}

/// Appends a numbered row under today's date, creating the log if needed. Credentials in the row are redacted.
pub fn add_entry(project: Project<'_>, config: &Drift, entry: &Slip) -> Result<Added> {
    let file = super::get_path(config);
    let required_fields = [("claim", &entry.claim), ("truth", &entry.truth), ("slip", &entry.slip)];
    if let Some((name, _)) = required_fields.iter().find(|(_, text)| text.trim().is_empty()) {
        return Err(Error::input(format!("the entry's `{name}` is empty")).with_help("say it in a few words"));
    }
    let _lock = project.host.lock(&project.state_path("drift-log.lock"))?;
    let bytes = project.read(file).optional()?.unwrap_or_default();
    let log_error = |cause: &str| Error::config(cause).in_file(file);
    if bytes.contains(&0) {
        return Err(log_error("the log is not UTF-8").with_help("convert it first"));
    }
    let text = text::decode_bytes(&bytes);
    let text = text::replace_bare_cr(&text);
    let log = DriftLog::parse(&text);
    if let Some(line) = log.unclosed_fence_line {
        return Err(log_error(sections::UNCLOSED_FENCE_MESSAGE).at_line(line));
    }

    let today = project.host.today();
    // A teammate in a later time zone may have added tomorrow's section already, and dates must not decrease.
    let current_section = log.sections.last().filter(|last| last.date >= Some(today));
    let date = current_section.and_then(|section| section.date).unwrap_or(today);
    if date > super::max_allowed_date(today) {
        let error =
            log_error(&format!("the last section, {date}, is in the future")).with_help("correct its date first");
        return Err(error.at_line(current_section.map(|section| section.line)));
    }
    let mut lines = Vec::new();
    if text.trim().is_empty() {
        lines.extend(TITLE.lines().map(String::from));
    }
    if current_section.is_none() {
        lines.extend([String::new(), format!("## {date}")]);
    }
    if !current_section.is_some_and(ends_in_entry_table) {
        lines.extend([String::new(), table::format_row(COLUMNS), "|---|---|---|---|---|".into()]);
    }
    let number = log.sections.iter().filter_map(entries::max_entry_number).max().unwrap_or(0).saturating_add(1);
    let gate = if entry.gate.trim().is_empty() { "none" } else { &entry.gate };
    let mut warnings = Vec::new();
    let [claim, actual, cause, gate] =
        [("claim", &*entry.claim), ("truth", &entry.truth), ("slip", &entry.slip), ("gate", gate)]
            .map(|(field, text)| crate::util::redact::redact_field(field, text, &mut warnings));
    lines.push(table::format_row([&*number.to_string(), &claim, &actual, &cause, &gate]));

    let newline = text::detect_line_ending(&text);
    let existing_bytes = if text.trim().is_empty() {
        Vec::new()
    } else {
        [trim_trailing_blank_lines(&bytes), newline.as_bytes()].concat()
    };
    project.write(file, [existing_bytes, (lines.join(newline) + newline).into_bytes()].concat())?;
    let line = u32::try_from(text.trim_end().lines().count() + lines.len()).unwrap_or(u32::MAX);
    Ok(Added { file: file.into(), line, number, date: date.to_string(), warnings })
}

fn ends_in_entry_table(section: &Section<'_>) -> bool {
    let last_line = section.lines.iter().rposition(|line| !line.trim().is_empty()).map(|index| index + 1);
    entries::parse_section_tables(section).last().is_some_and(|table| {
        let same_columns = table.header.cells.iter().map(String::as_str).eq(COLUMNS);
        same_columns && Some(table.rows.last().map_or(table.header.line + 1, |row| row.line) as usize) == last_line
    })
}

/// Removes trailing blank lines and the final line ending. The last non-blank line keeps its trailing spaces.
fn trim_trailing_blank_lines(bytes: &[u8]) -> &[u8] {
    let content_length = bytes.trim_ascii_end().len();
    let space_count = bytes.iter().skip(content_length).take_while(|byte| !b"\r\n".contains(byte)).count();
    bytes.get(..content_length + space_count).unwrap_or(bytes)
}
