//! Safe HTML construction: an [`Html`] contains only this program's own tags and escaped text.

use std::fmt;

use crate::report::render::escape_markup;

#[derive(Clone, Default)]
pub(super) struct Html(String);

/// Builds [`Html`] from a format string. Each argument is escaped unless it is already `Html`.
macro_rules! html {
    ($format:literal $(, $argument:expr)* $(,)?) => {
        // `concat!` disables implicit `{variable}` captures, which would not be escaped.
        $crate::feedback::report::html::Html::from_trusted(format!(
            concat!($format) $(, $crate::feedback::report::html::Html::from($argument))*
        ))
    };
}
pub(super) use html;

impl Html {
    pub(crate) fn from_trusted(markup: String) -> Self {
        Self(markup)
    }
}

impl From<&str> for Html {
    fn from(text: &str) -> Self {
        Self(escape_markup(text))
    }
}

impl From<&String> for Html {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for Html {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

/// Formats a count with thousands separators.
impl From<u64> for Html {
    fn from(number: u64) -> Self {
        match number {
            ..1000 => Self(number.to_string()),
            _ => Self(format!("{},{:03}", Self::from(number / 1000), number % 1000)),
        }
    }
}

/// Formats a coordinate with two decimals.
impl From<f64> for Html {
    fn from(number: f64) -> Self {
        Self(format!("{number:.2}"))
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

impl fmt::Display for Html {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// Renders a table. A heading that starts with `#` marks a numeric column.
pub(super) fn render_table<'a, Row: IntoIterator<Item = Html>>(
    headings: impl AsRef<[&'a str]>,
    rows: impl Iterator<Item = Row>,
) -> Html {
    let headings = headings.as_ref();
    let class = |heading: &str| if heading.starts_with('#') { html!(r#" class="number""#) } else { Html::default() };
    let heading =
        |heading: &&str| html!(r#"<th scope="col"{}>{}</th>"#, class(heading), heading.trim_start_matches('#'));
    let row = |cells: Row| {
        let cells = headings.iter().zip(cells).map(|(heading, cell)| html!("<td{}>{}</td>", class(heading), cell));
        html!("<tr>{}</tr>\n", cells.collect::<Html>())
    };
    html!(
        "<div class=\"table\"><table><thead><tr>{}</tr></thead>\n<tbody>{}</tbody></table></div>\n",
        headings.iter().map(heading).collect::<Html>(),
        rows.map(row).collect::<Html>(),
    )
}

/// Renders `content` in a collapsed `<details>` element.
pub(super) fn render_collapsible(title: &str, content: Html) -> Html {
    html!("<details><summary>{}</summary>{}</details>\n", title, content)
}

/// Formats `number` like `950`, `1.2k`, `34k` or `5.6M`.
pub(super) fn format_compact_number(number: u64) -> String {
    format_with_unit(number, &[(1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, "")])
}

/// Formats `micros` like `80 µs`, `1.2 ms` or `34 s`.
pub(super) fn format_duration(micros: u64) -> String {
    format_with_unit(micros, &[(1e6, " s"), (1e3, " ms"), (1.0, " µs")])
}

fn format_with_unit(number: u64, units: &[(f64, &str)]) -> String {
    let (size, unit) = units.iter().find(|(size, _)| number as f64 >= *size).or(units.last()).unwrap_or(&(1.0, ""));
    let value = number as f64 / size;
    let digits = if value < 100.0 { format!("{value:.1}") } else { format!("{value:.0}") };
    [digits.trim_end_matches(".0"), unit].concat()
}
