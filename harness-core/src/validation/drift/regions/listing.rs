//! Formats a fact or an inventory as Markdown.

use crate::error::{Error, Result};
use crate::formats::markdown::table::{escape_cell, format_row};
use crate::util::text;
use crate::validation::drift::facts::DerivedFact;

const FORMATS: [&str; 6] = ["count", "value", "names", "list", "table", "tree"];

/// Named rows, sorted by name.
pub(super) struct Listing {
    /// The value of the format `count`.
    pub count: usize,
    /// The column titles. The first is that of the names.
    pub columns: Vec<String>,
    /// Each name, with its other cells as inline Markdown.
    pub rows: Vec<(String, Vec<String>)>,
}

impl Listing {
    pub(super) fn from_fact(fact: DerivedFact) -> Self {
        let set_name = fact.has_sets().then(|| fact.get_set_name());
        let field_names = fact.fields.values().take(1).flat_map(|fields| fields.keys().map(String::as_str));
        let columns = ["name"].into_iter().chain(field_names).chain(set_name).map(format_title).collect();
        let rows = fact.items.iter().map(|(name, set)| {
            let fields = fact.fields.get(name).into_iter().flat_map(|fields| fields.values().cloned());
            (name.clone(), fields.chain(set_name.map(|_| join_names(set.iter()))).collect())
        });
        Self { count: fact.items.len(), columns, rows: rows.collect() }
    }

    pub(super) fn render_markdown(&self, format: &str) -> Result<String> {
        let names = self.rows.iter().map(|(name, _)| name);
        Ok(match (format, self.rows.as_slice()) {
            ("count", _) => self.count.to_string(),
            ("value", [(name, _)]) => escape_cell(name),
            ("value", rows) => {
                let error = Error::config(format!("`value` needs one item, and there are {}", rows.len()));
                return Err(error.with_help("narrow the fact to one, or use `names`"));
            }
            ("names", _) => join_names(names),
            ("list", _) => names.map(|name| format!("- {}", format_code(name))).collect::<Vec<_>>().join("\n"),
            ("table", _) => self.render_table(),
            ("tree", _) => self.render_tree(),
            _ => {
                let help = format!("use one of {}", FORMATS.join(", "));
                return Err(Error::config(format!("`{format}` is not a format")).with_help(help));
            }
        })
    }

    fn render_table(&self) -> String {
        let header =
            [format_row(self.columns.iter().map(String::as_str)), format_row(self.columns.iter().map(|_| "---"))];
        let rows = self
            .rows
            .iter()
            .map(|(name, cells)| format_row([&format_code(name)].into_iter().chain(cells).map(String::as_str)));
        header.into_iter().chain(rows).collect::<Vec<_>>().join("\n")
    }

    /// Renders the names as a directory tree in a code block, with each row's last cell as a comment.
    fn render_tree(&self) -> String {
        let mut lines = Vec::new();
        let mut open_directories = Vec::new();
        for (name, cells) in &self.rows {
            let mut directories: Vec<_> = name.split('/').map(to_single_line).collect();
            let file = directories.pop().unwrap_or_default();
            let shared_count = directories.iter().zip(&open_directories).take_while(|(new, open)| new == open).count();
            for (depth, directory) in directories.iter().enumerate().skip(shared_count) {
                lines.push(format!("{}{directory}/", "  ".repeat(depth)));
            }
            let comment =
                cells.last().filter(|cell| !cell.is_empty()).map(|cell| format!("  # {}", to_single_line(cell)));
            lines.push(format!("{}{file}{}", "  ".repeat(directories.len()), comment.unwrap_or_default()));
            open_directories = directories;
        }
        let body = lines.join("\n");
        let fence = "`".repeat(measure_backtick_run(&body).max(2) + 1);
        format!("{fence}text\n{body}\n{fence}")
    }
}

/// Converts a key such as `expected_capabilities` to a column title.
fn format_title(key: &str) -> String {
    let mut title = key.replace('_', " ");
    title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    title
}

fn join_names<'a>(names: impl Iterator<Item = &'a String>) -> String {
    names.map(|name| format_code(name)).collect::<Vec<_>>().join(", ")
}

/// Formats `name` as a code span, whose delimiter is longer than any run of backticks in it.
fn format_code(name: &str) -> String {
    let run_length = measure_backtick_run(name);
    let (delimiter, padding) = ("`".repeat(run_length + 1), if run_length == 0 { "" } else { " " });
    format!("{delimiter}{padding}{}{padding}{delimiter}", to_single_line(name))
}

fn measure_backtick_run(content: &str) -> usize {
    content.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn to_single_line(content: &str) -> String {
    text::collapse_whitespace(&content.replace(char::is_control, " "))
}
