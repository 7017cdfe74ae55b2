//! Splits a log into its dated sections.

use jiff::civil::Date;

pub(crate) const UNCLOSED_FENCE_MESSAGE: &str = "this code fence hides the rest of the log; close it";

pub(crate) struct DriftLog<'a> {
    pub sections: Vec<Section<'a>>,
    /// The line of a code fence that never closes.
    pub unclosed_fence_line: Option<u32>,
}

pub(crate) struct Section<'a> {
    /// The heading's line, counted from 1.
    pub line: u32,
    pub date_text: &'a str,
    /// `None` if `date_text` is not a valid date.
    pub date: Option<Date>,
    /// The lines from the heading up to the next section, without line endings.
    pub lines: Vec<&'a str>,
    /// `lines`, with the lines of code blocks replaced by empty strings.
    pub prose: Vec<&'a str>,
}

impl<'a> DriftLog<'a> {
    pub(crate) fn parse(text: &'a str) -> Self {
        let mut sections: Vec<Section<'a>> = Vec::new();
        let mut fence: Option<(u32, &str)> = None;
        for (number, line) in (1..u32::MAX).zip(text.lines()) {
            let in_code = fence.is_some();
            fence = match (fence, parse_fence_marker(line)) {
                (None, Some(marks)) => Some((number, marks)),
                (Some((_, open)), Some(marks)) if marks.starts_with(open) && marks == line.trim() => None,
                _ => fence,
            };
            if let Some(date_text) = parse_heading_date(line).filter(|_| !in_code) {
                let date = date_text.parse().ok();
                sections.push(Section { line: number, date_text, date, lines: Vec::new(), prose: Vec::new() });
            }
            if let Some(section) = sections.last_mut() {
                section.lines.push(line);
                section.prose.push(if in_code { "" } else { line });
            }
        }
        Self { sections, unclosed_fence_line: fence.map(|(line, _)| line) }
    }
}

impl Section<'_> {
    /// Returns `lines` without trailing blank lines and `---` separators.
    pub(crate) fn content_lines(&self) -> &[&str] {
        let length = self.lines.iter().rposition(|line| !matches!(line.trim(), "" | "---")).map_or(0, |last| last + 1);
        self.lines.get(..length).unwrap_or_default()
    }
}

/// Accepts any date-like text, so that `2031-2-3` is reported as invalid rather than treated as prose.
fn parse_heading_date(line: &str) -> Option<&str> {
    let title = line.strip_prefix("##")?.strip_prefix([' ', '\t'])?.trim_start();
    let date = title.split(|c: char| !c.is_ascii_digit() && c != '-').next()?;
    let parts: Vec<_> = date.splitn(4, '-').take(3).collect();
    match parts.as_slice() {
        [year, month, day] if year.len() == 4 && !day.is_empty() => date.get(..6 + month.len() + day.len()),
        _ => None,
    }
}

fn parse_fence_marker(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    line.strip_suffix(info).filter(|marks| marks.len() >= 3 && !info.contains('`'))
}
