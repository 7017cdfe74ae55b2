//! A line-based table parser. A row keeps all its cells, even if the header has fewer.

/// A header and the rows below it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// The row above the delimiter row.
    pub header: Row,
    /// The rows below the delimiter row.
    pub rows: Vec<Row>,
}

/// One line of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// Its line, counted from 1.
    pub line: u32,
    /// Its cells, as returned by [`parse_cells`].
    pub cells: Vec<String>,
}

impl Table {
    /// Returns the index of the column named `title`, ignoring case and emphasis.
    pub fn find_column(&self, title: &str) -> Option<usize> {
        let normalize = |title: &str| title.replace(['*', '`'], "").trim_matches('_').to_lowercase();
        self.header.cells.iter().position(|cell| normalize(cell) == normalize(title))
    }
}

impl Row {
    /// Returns the cell at index `column`, or an empty string if the row is shorter.
    pub fn get_cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

/// Returns the trimmed cells of `line`, with `\|` unescaped; `None` if it has no unescaped pipe.
///
/// ```
/// use harness_core::internal::formats::markdown::table::parse_cells;
/// assert_eq!(parse_cells(r"| a \| b | c |").unwrap(), ["a | b", "c"]);
/// ```
pub fn parse_cells(line: &str) -> Option<Vec<String>> {
    let line = line.trim();
    let mut cells = Vec::new();
    let mut start = 0;
    for index in memchr::memchr_iter(b'|', line.as_bytes()) {
        let cell = line.get(start..index)?;
        if !cell.ends_with('\\') {
            cells.extend((index > 0).then_some(cell));
            start = index + 1;
        }
    }
    cells.extend(line.get(start..).filter(|last| !last.is_empty()));
    (start > 0).then(|| cells.into_iter().map(|cell| cell.trim().replace("\\|", "|")).collect())
}

/// Whether `line` is a delimiter row such as `|---|:-:|`.
pub(crate) fn is_delimiter_row(line: &str) -> bool {
    line.bytes().all(|byte| b"|-: \t\r\n".contains(&byte)) && line.contains('|') && line.contains('-')
}

/// Parses every table in `text`. Blank lines between rows that start with a pipe do not end a table.
///
/// ```
/// let tables = harness_core::internal::formats::markdown::table::parse_tables("Sizes\n\n| Name | kB |\n|---|--:|\n| cart | 3 |\n");
/// assert_eq!((tables[0].rows[0].line, tables[0].rows[0].get_cell(1)), (5, "3"));
/// ```
pub fn parse_tables(text: &str) -> Vec<Table> {
    let mut tables: Vec<Table> = Vec::new();
    let mut lines = (1..=u32::MAX).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty()).peekable();
    let mut last_row = None;
    while let Some((line, text)) = lines.next() {
        let previous_line = last_row.take();
        let Some(row) = parse_cells(text).map(|cells| Row { line, cells }) else { continue };
        if let Some((delimiter_line, _)) = lines.next_if(|(_, next)| is_delimiter_row(next)) {
            tables.push(Table { header: row, rows: Vec::new() });
            last_row = Some(delimiter_line);
        } else if let (Some(previous_line), Some(table)) = (previous_line, tables.last_mut())
            && (previous_line + 1 == line || text.trim_start().starts_with('|'))
        {
            table.rows.push(row);
            last_row = Some(line);
        }
    }
    tables
}

/// Formats one row without a line ending. Pipes, control characters and HTML in `cells` are escaped or replaced.
///
/// ```
/// assert_eq!(harness_core::internal::formats::markdown::table::format_row(["a | b", "c\nd"]), r"| a \| b | c d |");
/// ```
pub fn format_row<'a>(cells: impl IntoIterator<Item = &'a str>) -> String {
    cells.into_iter().fold("|".into(), |row, cell| format!("{row} {} |", escape_cell(cell)))
}

pub(crate) fn escape_cell(cell: &str) -> String {
    let cell = crate::util::text::collapse_whitespace(&cell.replace(char::is_control, " ")).replace('|', "\\|");
    // Entities are not decoded inside a code span, where `<` needs no escaping.
    let has_simple_spans = cell.matches('`').count().is_multiple_of(2) && !cell.contains("``") && !cell.contains("\\`");
    let part = |(index, part): (usize, &str)| match has_simple_spans && index % 2 == 1 {
        true => part.to_owned(),
        false => part.replace('<', "&lt;"),
    };
    cell.split('`').enumerate().map(part).collect::<Vec<_>>().join("`")
}
