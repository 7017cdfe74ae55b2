//! Each section of the page: a plot, and its numbers in a table.

use jiff::civil::Date;

use super::html::{Html, format_duration, html, render_collapsible, render_table};
use super::plots::{Series, render_bar, render_column_chart, render_legend};
use super::statistics::*;
use crate::error::{Error, Result};
use crate::report::render::status_label;
use crate::util::text;
use crate::validation::constraints::{Enforcement, Overview, SlotOverview};
use crate::validation::drift::log::{Stats, Week};

/// The number of rows of a ranking that are visible before it is expanded.
const VISIBLE_ROW_COUNT: usize = 10;
const MAX_PLOTTED_WEEKS: usize = 104;

pub(super) fn render_sessions(statistics: &RecordFigures) -> Html {
    if statistics.periods.is_empty() {
        return render_empty_state(html!(
            "No session is logged yet. Sessions appear here after <code>harness init</code> registers an agent's hooks."
        ));
    }
    let row = |SessionActivity { session, agent, began: start_time, activity }: &SessionActivity| {
        let start_time = start_time.strftime("%F %H:%M").to_string();
        let [calls, denied, blocked] = [activity.calls, activity.denied, activity.stops_blocked].map(Html::from);
        [
            start_time.into(),
            render_code(&text::truncate_with_ellipsis(session, 36)),
            agent.into(),
            calls,
            denied,
            blocked,
        ]
    };
    let headings = ["Began", "Session", "Agent", "#Tool calls", "#Denied", "#Stops blocked"];
    let (plot, numbers) =
        render_time_series(statistics, "Sessions", [("Sessions", "blue")], |period| [period.sessions]);
    html!(
        "{}{}{}",
        plot,
        numbers,
        render_collapsible("Latest sessions", render_table(headings, statistics.latest_sessions.iter().map(row)))
    )
}

pub(super) fn render_denials(statistics: &RecordFigures) -> Html {
    const SERIES: [Series; 3] = [("Denied", "red"), ("Asked a person", "amber"), ("Held for a rule file", "blue")];
    let Some(largest) = statistics.denials.first() else {
        return render_empty_state(html!("No call was denied, asked about or held."));
    };
    let rows = statistics.denials.iter().map(|RuleDenials { rule, denied, asked, held, latest }| {
        let plot = render_bar(SERIES, [*denied, *asked, *held], largest.denied + largest.asked + largest.held);
        let latest = html!(r#"<code class="call" title="{0}">{0}</code>"#, latest);
        [render_code(rule), plot, (*denied).into(), (*asked).into(), (*held).into(), latest]
    });
    html!(
        "{}{}",
        render_legend(&SERIES),
        render_ranking(["Rule", "Calls", "#Denied", "#Asked", "#Held", "Latest"], rows)
    )
}

pub(super) fn render_stops(statistics: &RecordFigures) -> Html {
    const SERIES: [Series; 3] = [("Blocked", "amber"), ("Released", "red"), ("Passed", "grey")];
    let stops = |period: &Activity| [period.stops_blocked, period.stops_released, period.stops_passed];
    if stops(&statistics.totals) == [0; 3] {
        return render_empty_state(html!("No stop is logged."));
    }
    let (plot, numbers) = render_time_series(statistics, "Stops", SERIES, stops);
    let max_total = statistics.stops.first().map_or(0, |row| row.blocked + row.released);
    let rows = statistics.stops.iter().map(|RuleStops { rule, blocked, released }| {
        [
            render_code(rule),
            render_bar(SERIES, [*blocked, *released, 0], max_total),
            (*blocked).into(),
            (*released).into(),
        ]
    });
    let by_rule = render_ranking(["Rule", "Stops", "#Blocked", "#Released"], rows);
    html!("<p>A stop is released when it still fails after its last retry.</p>{}{}{}", plot, by_rule, numbers)
}

pub(super) fn render_context(statistics: &RecordFigures) -> Html {
    const FILES: Series = ("Rule files", "blue");
    let character_counts = |period: &Activity| [period.rule_characters, period.message_characters];
    if character_counts(&statistics.totals) == [0; 2] {
        return render_empty_state(html!("No rule file has reached a model."));
    }
    let (plot, numbers) =
        render_time_series(statistics, "Characters", [FILES, ("Other messages", "grey")], character_counts);
    let max_total = statistics.context.first().map_or(0, |row| row.characters);
    let rows = statistics.context.iter().map(|RuleContext { rule, loads, characters }| {
        [render_code(rule), render_bar([FILES], [*characters], max_total), (*loads).into(), (*characters).into()]
    });
    html!("{}{}{}", plot, render_ranking(["Rule file", "Share", "#Loads", "#Characters"], rows), numbers)
}

pub(super) fn render_constraints(overview: &Result<Option<Overview>>) -> Html {
    const SERIES: [Series; 4] =
        [("By a tool", "green"), ("By both", "blue"), ("By a reviewer", "amber"), ("Not enforced", "grey")];
    let slots = match overview {
        Ok(Some(overview)) if !overview.constraints.is_empty() => &overview.constraints,
        Ok(_) => {
            return render_empty_state(html!("No constraint is declared. <code>harness constrain</code> adds one."));
        }
        Err(error) => return render_error(error),
    };
    let counts = [Some(Enforcement::Deterministic), Some(Enforcement::Mixed), Some(Enforcement::Agent), None]
        .map(|kind| slots.iter().filter(|slot| slot.enforced.then_some(slot.enforcement) == kind).count() as u64);
    let (total, [.., not_enforced]) = (slots.len() as u64, counts);
    let row = |slot: &SlotOverview| {
        let last = slot.last_result.as_ref().map(|last| format!("{} on {}", status_label(last.status), last.date));
        let state = slot.skip_reason.as_ref().map(|skip_reason| format!("Cannot run: {skip_reason}")).or(last);
        let note = slot.not_enforced_reason.as_ref().map(|reason| format!("; {reason}")).unwrap_or_default();
        [
            &slot.name,
            &slot.enforcement.to_string(),
            &slot.loops.join(", "),
            &(state.unwrap_or("Not run".into()) + &note),
        ]
        .map(Html::from)
    };
    html!(
        "<p>Enforced: {} of {}.</p>{}<div class=\"whole\">{}</div>{}",
        total - not_enforced,
        total,
        render_legend(&SERIES),
        render_bar(SERIES, counts, total),
        render_ranking(["Constraint", "Enforcement", "Loops", "Last result here"], slots.iter().map(row)),
    )
}

pub(super) fn render_latency(statistics: &RecordFigures) -> Html {
    if statistics.latency.is_empty() {
        return render_empty_state(html!("No hook call is logged yet."));
    }
    let band = |band: &LatencyBand| (format!("≤ {}", format_duration(band.up_to)), [band.count]);
    let bands: Vec<_> = statistics.latency_histogram.iter().map(band).collect();
    let rows = statistics.latency.iter().map(|row| {
        let [median, p95, p99, max] = [row.median, row.p95, row.p99, row.max].map(|time| format_duration(time).into());
        [render_code(&row.event), row.count.into(), median, p95, p99, max]
    });
    html!(
        "<p>The time inside the hook, with the checks that it runs, and without the start of its process.</p>{}{}",
        render_column_chart("Hook calls by duration", [("Hook calls", "blue")], &bands),
        render_ranking(["Event", "#Hook calls", "#Median", "#95%", "#99%", "#Slowest"], rows),
    )
}

pub(super) fn render_drift(stats: &Result<Option<Stats>>) -> Html {
    let stats = match stats {
        Ok(Some(stats)) if stats.entries > 0 => stats,
        Ok(_) => {
            return render_empty_state(html!(
                "No drift entry is logged. <code>harness drift log add</code> records one."
            ));
        }
        Err(error) => return render_error(error),
    };
    let column = |Week { start, entries, gated }: &Week| {
        (
            start.parse().map(format_short_date).unwrap_or_default(),
            [*gated, entries.saturating_sub(*gated)].map(|count| count as u64),
        )
    };
    let weeks: Vec<_> =
        stats.weeks.iter().skip(stats.weeks.len().saturating_sub(MAX_PLOTTED_WEEKS)).map(column).collect();
    let row = |week: &Week| [(&week.start).into(), (week.entries as u64).into(), (week.gated as u64).into()];
    html!(
        "<p>{} in all, of which {} gained a gate.</p>{}{}",
        stats.entries as u64,
        stats.gated as u64,
        render_column_chart("Entries per week", [("Gained a gate", "green"), ("No gate", "amber")], &weeks),
        render_collapsible(
            "Entries per week, as a table",
            render_table(["Week of", "#Entries", "#Gained a gate"], stats.weeks.iter().map(row))
        ),
    )
}

/// Renders a plot with a column for each period, and the same numbers in a collapsed table.
fn render_time_series<const N: usize>(
    statistics: &RecordFigures,
    metric: &str,
    series: [Series; N],
    values: impl Fn(&Activity) -> [u64; N],
) -> (Html, Html) {
    let title = match statistics.period_days {
        1 => format!("{metric} per day"),
        7 => format!("{metric} per week"),
        days => format!("{metric} per {} weeks", days / 7),
    };
    let data: Vec<_> =
        statistics.periods.iter().map(|period| (format_short_date(period.start), values(&period.activity))).collect();
    let headings: Vec<_> = series.iter().map(|(name, _)| format!("#{name}")).collect();
    let headings: Vec<_> = ["From"].into_iter().chain(headings.iter().map(String::as_str)).collect();
    let row = |period: &ActivityPeriod| {
        [period.start.to_string().into()].into_iter().chain(values(&period.activity).map(Html::from))
    };
    (
        render_column_chart(&title, series, &data),
        render_collapsible(&format!("{title}, as a table"), render_table(headings, statistics.periods.iter().map(row))),
    )
}

/// Renders a table of the first `VISIBLE_ROW_COUNT` rows, followed by a collapsed table of the rest.
fn render_ranking<const N: usize>(headings: [&str; N], mut rows: impl ExactSizeIterator<Item = [Html; N]>) -> Html {
    if rows.len() == 0 {
        return Html::default();
    }
    let first = render_table(headings, rows.by_ref().take(VISIBLE_ROW_COUNT));
    match rows.len() {
        0 => first,
        remaining_count => {
            html!("{}{}", first, render_collapsible(&format!("{remaining_count} more"), render_table(headings, rows)))
        }
    }
}

fn format_short_date(date: Date) -> String {
    date.strftime("%-d %b").to_string()
}

fn render_code(text: &str) -> Html {
    html!("<code>{}</code>", text)
}

fn render_empty_state(message: Html) -> Html {
    html!("<p class=\"empty\">{}</p>\n", message)
}

fn render_error(error: &Error) -> Html {
    html!("<p class=\"empty fault\">This cannot be shown: {}</p>\n", error.to_string())
}
