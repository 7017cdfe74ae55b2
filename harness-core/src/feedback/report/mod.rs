//! Renders the decision log as one HTML page, which has no scripts and makes no network requests.

mod aggregator;
mod html;
mod plots;
mod sections;
mod statistics;

pub use aggregator::EventAggregator;
use html::{Html, format_compact_number, format_duration, html};
use jiff::Timestamp;
pub use statistics::*;

use crate::error::Result;
use crate::validation::constraints::Overview;
use crate::validation::drift::log::Stats;

/// The data shown on the report page.
pub struct PageData<'a> {
    /// The project's name.
    pub project: &'a str,
    /// A description of the log's scope, such as `this checkout`.
    pub scope: &'a str,
    /// When the page was generated.
    pub time: Timestamp,
    /// The statistics of the decision log.
    pub statistics: &'a RecordFigures,
    /// `HARNESS.md`, if there is one.
    pub constraints: Result<Option<Overview>>,
    /// The drift log, if there is one.
    pub drift: Result<Option<Stats>>,
}

impl PageData<'_> {
    /// Renders the page as an HTML document.
    pub fn render_html(&self) -> String {
        let statistics = self.statistics;
        let sections = [
            ("sessions", "Sessions", sections::render_sessions(statistics)),
            ("denials", "Denials by rule", sections::render_denials(statistics)),
            ("stops", "Stop blocks and releases", sections::render_stops(statistics)),
            ("context", "Context spent on rules", sections::render_context(statistics)),
            ("constraints", "Constraint coverage", sections::render_constraints(&self.constraints)),
            ("latency", "Hook latency", sections::render_latency(statistics)),
            ("drift", "Drift entries per week", sections::render_drift(&self.drift)),
        ];
        let section = |(id, title, body)| html!("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, body);
        let since = statistics.periods.first().map(|first| format!(" since {}", first.start.strftime("%-d %B %Y")));
        let page = html!(
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}: harness report</title>
<style>
{1}</style>
</head>
<body>
<header><p class="brand">harness report</p><h1>{0}</h1><p>The decision log of {2}{3}. Generated on {4}; times are in UTC.</p></header>
<main>
<dl class="tiles">{5}</dl>
{6}</main>
</body>
</html>
"#,
            self.project,
            Html::from_trusted(include_str!("page.css").into()),
            self.scope,
            since.unwrap_or_default(),
            self.time.strftime("%-d %B %Y at %H:%M").to_string(),
            render_tiles(statistics),
            sections.into_iter().map(section).collect::<Html>(),
        );
        page.to_string()
    }
}

fn render_tiles(statistics: &RecordFigures) -> Html {
    let totals = statistics.totals;
    let calls = statistics.latency.iter().find(|row| row.event == "pre_tool");
    let time =
        |get_micros: fn(&HookLatency) -> u64| calls.map_or("–".into(), |calls| format_duration(get_micros(calls)));
    let per_session = totals.rule_characters.checked_div(totals.sessions).map_or("–".into(), format_compact_number);
    let tiles = [
        ("Sessions", totals.sessions.into(), html!("{} tool calls", totals.calls)),
        ("Calls denied", totals.denied.into(), html!("{} asked, {} held", totals.asked, totals.held)),
        ("Stops blocked", totals.stops_blocked.into(), html!("{} released", totals.stops_released)),
        ("Rule text per session", per_session.into(), html!("characters, on average")),
        ("Time per call", time(|row| row.median).into(), html!("median; p99 {}", time(|row| row.p99))),
    ];
    let tile = |(name, value, note): (&str, Html, Html)| {
        html!("<div><dt>{}</dt><dd><b>{}</b>{}</dd></div>", name, value, note)
    };
    tiles.into_iter().map(tile).collect()
}
