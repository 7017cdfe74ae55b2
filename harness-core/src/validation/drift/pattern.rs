//! User-supplied regexes, and literal prefilters that skip text they cannot match.

use std::ops::Range;

use fancy_regex::{Expr, Regex};

use crate::error::{Error, ErrorKind, Result};

/// A regex whose `^` and `$` match at every line.
pub(crate) struct Pattern(Regex);

/// One match.
pub(crate) struct PatternMatch {
    pub whole: Range<usize>,
    /// The first group that matched, or else the whole match.
    pub group: Range<usize>,
}

impl Pattern {
    pub(crate) fn case_sensitive(pattern: &str) -> Result<Self> {
        crate::util::regex::compile_python_regex(&format!("(?m){pattern}")).map(Self)
    }

    pub(crate) fn case_insensitive(pattern: &str) -> Result<Self> {
        crate::util::regex::compile_python_regex(&format!("(?im){pattern}")).map(Self)
    }

    pub(crate) fn find_all(&self, text: &str) -> Result<Vec<PatternMatch>> {
        let matches = self.0.captures_iter(text).map(|groups| {
            let groups = groups.map_err(|error| self.limit_error(&error))?;
            let mut ranges = groups.iter().flatten().map(|group| group.range());
            let whole = ranges.next().unwrap_or_default();
            Ok(PatternMatch { group: ranges.next().unwrap_or_else(|| whole.clone()), whole })
        });
        matches.collect()
    }

    /// Returns the trimmed, non-empty group text of each match.
    pub(crate) fn find_group_texts<'t>(&self, text: &'t str) -> Result<Vec<&'t str>> {
        let groups = self.find_all(text)?.into_iter().filter_map(|matched| text.get(matched.group));
        Ok(groups.map(str::trim).filter(|group| !group.is_empty()).collect())
    }

    /// The first match at or after `start`.
    pub(crate) fn find_from(&self, text: &str, start: usize) -> Result<Option<Range<usize>>> {
        Ok(self.0.find_from_pos(text, start).map_err(|error| self.limit_error(&error))?.map(|matched| matched.range()))
    }

    fn limit_error(&self, error: &fancy_regex::Error) -> Error {
        Error::new(ErrorKind::Limit, format!("`{}` exceeded a regex limit: {error}", self.0.as_str()))
            .with_help("use less look-around and nested repetition")
    }
}

/// Returns the longest run of ASCII letters that every match contains, in lowercase; empty if none is known.
pub(crate) fn extract_needle(pattern: &str) -> String {
    let letters = extract_literals(pattern);
    let runs = letters.split(|c: char| !c.is_ascii_alphabetic());
    runs.max_by_key(|run| run.len()).unwrap_or("").to_ascii_lowercase()
}

/// Returns the literal parts of `pattern`, with a space for every part that can vary.
pub(crate) fn extract_literals(pattern: &str) -> String {
    let mut literals = String::new();
    if let Ok(tree) = Expr::parse_tree(pattern) {
        collect_literals(&tree.expr, &mut literals);
    }
    literals
}

/// Writes the literal parts in order, with a space for every part that can vary.
fn collect_literals(expr: &Expr, out: &mut String) {
    match expr {
        Expr::Literal { val, .. } => out.push_str(val),
        Expr::Concat(_) | Expr::Group(_) => expr.children_iter().for_each(|part| collect_literals(part, out)),
        _ => out.push(' '),
    }
}

/// Whether a capture group of `pattern` can match anything but fixed words, as `(\d+)` can and `(all|both)` cannot.
pub(crate) fn has_variable_group(pattern: &str) -> bool {
    fn is_fixed(expr: &Expr) -> bool {
        match expr {
            Expr::Empty | Expr::Literal { .. } => true,
            Expr::Concat(_) | Expr::Alt(_) | Expr::Group(_) | Expr::Repeat { hi: 1, .. } => {
                expr.children_iter().all(is_fixed)
            }
            _ => false,
        }
    }
    fn contains_variable_group(expr: &Expr) -> bool {
        if matches!(expr, Expr::Group(_)) { !is_fixed(expr) } else { expr.children_iter().any(contains_variable_group) }
    }
    Expr::parse_tree(pattern).is_ok_and(|tree| contains_variable_group(&tree.expr))
}
