//! Inline SVG. Widths are percentages, so a plot fits any screen and its text keeps its size.

use super::html::{Html, format_compact_number, html};

const TOP_MARGIN: f64 = 10.0;
const HEIGHT: f64 = 130.0;
const MAX_LABELS: usize = 6;
/// A plot with fewer columns uses the column width for this count.
const MIN_COLUMNS: usize = 14;

/// A series name, and the CSS class of its colour.
pub(super) type Series = (&'static str, &'static str);

pub(super) fn render_legend(series: &[Series]) -> Html {
    let key = |(name, colour): &Series| html!(r#"<li><i class="{}"></i>{}</li>"#, *colour, *name);
    html!("<ul class=\"legend\">{}</ul>\n", series.iter().map(key).collect::<Html>())
}

/// Renders a stacked column chart, with a column for each label in `data`.
pub(super) fn render_column_chart<const N: usize>(
    title: &str,
    series: [Series; N],
    data: &[(String, [u64; N])],
) -> Html {
    let step = compute_grid_step(data.iter().map(|(_, values)| saturating_sum(values)).max().unwrap_or(0));
    let (scale, column_pitch) = (HEIGHT / (step as f64 * 4.0), 100.0 / data.len().max(1) as f64);
    let width = 0.74 * 100.0 / data.len().max(MIN_COLUMNS) as f64;
    let grid_line = |line: u64| {
        let y = TOP_MARGIN + HEIGHT * (1.0 - line as f64 / 4.0);
        let value = format_compact_number(step.saturating_mul(line));
        html!(r#"<line x2="100%" y1="{0}" y2="{0}"/><text class="y" x="-8" y="{0}">{1}</text>"#, y, value)
    };
    let column = |(index, (label, values)): (usize, &(String, [u64; N]))| {
        let (middle, mut y) = (column_pitch * (index as f64 + 0.5), TOP_MARGIN + HEIGHT);
        let part = |((name, colour), value): (&Series, &u64)| {
            let height = (*value as f64 * scale).max(1.0);
            y -= height;
            html!(
                r#"<rect class="{}" x="{}%" y="{}" width="{}%" height="{}"><title>{}, {}: {}</title></rect>"#,
                *colour,
                middle - width / 2.0,
                y,
                width,
                height,
                label,
                *name,
                *value,
            )
        };
        let parts: Html = series.iter().zip(values).filter(|(_, value)| **value > 0).map(part).collect();
        let label_interval = data.len().div_ceil(MAX_LABELS);
        let class = if index % (label_interval * 2) == 0 { "x" } else { "x minor" };
        let label = (index % label_interval == 0)
            .then(|| html!(r#"<text class="{}" x="{}%" y="158">{}</text>"#, class, middle, label));
        html!("{}{}\n", parts, label.unwrap_or_default())
    };
    html!(
        "<figure><figcaption>{0}{1}</figcaption><svg class=\"plot\" role=\"img\" aria-label=\"{0}\">{2}\n{3}</svg></figure>\n",
        title,
        if N > 1 { render_legend(&series) } else { Html::default() },
        (0..=4).map(grid_line).collect::<Html>(),
        data.iter().enumerate().map(column).collect::<Html>(),
    )
}

/// Renders `values` as one horizontal stacked bar, in which `total` is the full width.
pub(super) fn render_bar<const N: usize>(series: [Series; N], values: [u64; N], total: u64) -> Html {
    let mut x = 0.0;
    let part = |((name, colour), value): (Series, u64)| {
        let width = (100.0 * value as f64 / total.max(1) as f64).max(0.5);
        x += width;
        html!(
            r#"<rect class="{}" x="{}%" width="{}%" height="100%"><title>{}: {}</title></rect>"#,
            colour,
            x - width,
            width,
            name,
            value,
        )
    };
    let parts: Html = series.into_iter().zip(values).filter(|(_, value)| *value > 0).map(part).collect();
    html!(r#"<svg class="bar" aria-hidden="true">{}</svg>"#, parts)
}

fn saturating_sum(values: &[u64]) -> u64 {
    values.iter().fold(0, |sum, value| sum.saturating_add(*value))
}

/// Returns a round grid step such that four steps are at least `max_value`.
fn compute_grid_step(max_value: u64) -> u64 {
    let min_step = max_value.div_ceil(4).max(1);
    let unit = 10_u64.pow(min_step.ilog10());
    let steps = [10, 15, 20, 25, 30, 40, 50, 60, 80, 100].map(|tenths| unit.saturating_mul(tenths) / 10);
    steps.into_iter().find(|step| *step >= min_step).unwrap_or(min_step)
}
