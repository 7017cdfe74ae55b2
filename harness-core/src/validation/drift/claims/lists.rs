//! Checks claims that a list or a table contains exactly a fact's names.

use std::collections::BTreeSet;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::document::{ClaimPattern, ClaimResults, Document};
use super::mismatch::Difference;
use super::view::{self, Paragraph};
use crate::error::Result;
use crate::formats::markdown::table;
use crate::formats::markdown::table::Table;
use crate::util::text;
use crate::validation::drift::facts::FactItems;

type NameSet<'a> = BTreeSet<&'a str>;

/// The names in one list of a document, each with its line.
struct StatedList {
    line: u32,
    names: Vec<(u32, String)>,
}

pub(crate) fn check_lists(
    document: &Document<'_>,
    search: Option<&ClaimPattern>,
    names: &NameSet<'_>,
    sets: Option<&FactItems>,
) -> Result<ClaimResults> {
    let mut checker = ListChecker { document, search, names, results: ClaimResults::default() };
    for scope in document.find_scopes() {
        match (&document.claim.column, search) {
            (Some(title), _) => {
                for table in checker.find_tables(&scope) {
                    table.find_column(title).map(|column| checker.check_table(&table, column, sets)).transpose()?;
                }
            }
            (None, Some(search)) => checker.check_matches(&scope, search)?,
            (None, None) => checker.check_first_block(&scope)?,
        }
    }
    Ok(checker.results)
}

struct ListChecker<'a> {
    document: &'a Document<'a>,
    search: Option<&'a ClaimPattern>,
    names: &'a NameSet<'a>,
    results: ClaimResults,
}

impl ListChecker<'_> {
    /// Parses the tables in `scope`, with line numbers relative to the whole file.
    fn find_tables(&self, scope: &Range<usize>) -> Vec<Table> {
        let mut tables = table::parse_tables(self.document.text_in(scope));
        let rows = tables.iter_mut().flat_map(|table| table.rows.iter_mut().chain([&mut table.header]));
        rows.for_each(|row| row.line += self.document.line_number(scope.start) - 1);
        tables
    }

    fn check_table(&mut self, table: &Table, column: usize, sets: Option<&FactItems>) -> Result<()> {
        let set_column = self.document.claim.set_column.as_ref().map(|title| table.find_column(title));
        if set_column == Some(None) {
            return Ok(());
        }
        let mut list = StatedList { line: table.header.line, names: Vec::new() };
        for row in table.rows.iter().filter(|row| !row.get_cell(column).is_empty()) {
            let Some((sets, set_column)) = sets.zip(set_column.flatten()) else {
                let names = self
                    .extract_names(row.get_cell(column))?
                    .unwrap_or_else(|| vec![parse_name(row.get_cell(column), self.names)]);
                list.names.extend(names.into_iter().map(|name| (row.line, name)));
                continue;
            };
            let item = parse_name(row.get_cell(column), self.names);
            if let Some(set) = sets.get(&item) {
                let set = set.iter().map(String::as_str).collect();
                let members = self
                    .extract_names(row.get_cell(set_column))?
                    .unwrap_or_else(|| split_names(row.get_cell(set_column), &set));
                let names = members.into_iter().map(|member| (row.line, member)).collect();
                self.compare_names(&StatedList { line: row.line, names }, &set, Some(&item));
            }
            list.names.push((row.line, item));
        }
        self.compare_with_fact(&list);
        Ok(())
    }

    /// Returns the matches of the claim's pattern in `cell`; `None` if the claim has no pattern.
    fn extract_names(&self, cell: &str) -> Result<Option<Vec<String>>> {
        let extract =
            |search: &ClaimPattern| Ok(search.pattern.find_group_texts(cell)?.into_iter().map(String::from).collect());
        self.search.map(extract).transpose()
    }

    /// A match with several names is checked as its own list. All single-name matches are checked as one list.
    fn check_matches(&mut self, scope: &Range<usize>, search: &ClaimPattern) -> Result<()> {
        let mut singles = Vec::new();
        for range in self.document.find_paragraphs(scope, search) {
            for matched in Paragraph::new(self.document.text_in(&range), range.start).find_unwrapped(&search.pattern)? {
                let line = self.document.line_number(matched.group.start);
                let names = split_names(self.document.text_in(&matched.group), self.names);
                let names: Vec<_> = names.into_iter().map(|name| (line, name)).collect();
                if names.len() > 1 {
                    self.compare_with_fact(&StatedList { line, names })
                } else {
                    singles.extend(names)
                }
            }
        }
        if let Some(&(line, _)) = singles.first() {
            self.compare_with_fact(&StatedList { line, names: singles });
        }
        Ok(())
    }

    /// Checks the first list in `scope`, or the first column of its first table.
    fn check_first_block(&mut self, scope: &Range<usize>) -> Result<()> {
        let mut list: Option<StatedList> = None;
        let mut depth = 0;
        for (event, range) in Parser::new_ext(self.document.text_in(scope), Options::ENABLE_TABLES).into_offset_iter() {
            let range = scope.start + range.start..scope.start + range.end;
            let line = self.document.line_number(range.start);
            match event {
                Event::Start(Tag::Table(_)) if list.is_none() => {
                    return self
                        .find_tables(&(range.start..scope.end))
                        .first()
                        .map_or(Ok(()), |table| self.check_table(table, 0, None));
                }
                Event::Start(Tag::List(_)) => depth += 1,
                Event::Start(Tag::Item) if depth == 1 => {
                    let item =
                        self.document.text_in(&range).trim_start().lines().next().and_then(view::strip_list_marker);
                    let names = &mut list.get_or_insert(StatedList { line, names: Vec::new() }).names;
                    names.extend(item.map(|item| (line, parse_name(item, self.names))));
                }
                Event::End(pulldown_cmark::TagEnd::List(_)) if depth == 1 => break,
                Event::End(pulldown_cmark::TagEnd::List(_)) => depth -= 1,
                _ => {}
            }
        }
        list.iter().for_each(|list| self.compare_with_fact(list));
        Ok(())
    }

    fn compare_with_fact(&mut self, list: &StatedList) {
        self.results.claim_count += 1;
        self.compare_names(list, self.names, None);
    }

    /// `item` is the item of a table row whose set is `expected`.
    fn compare_names(&mut self, list: &StatedList, expected: &NameSet<'_>, item: Option<&str>) {
        let mut listed = BTreeSet::new();
        let mut differences = Vec::new();
        for (line, name) in &list.names {
            let is_duplicate = !listed.insert(name.as_str());
            if !expected.contains(name.as_str()) {
                differences.push((*line, Difference::ExtraName { stated: name.clone() }));
            } else if is_duplicate && self.search.is_none() {
                // A pattern may match the same name in several sentences.
                differences.push((*line, Difference::DuplicateName { stated: name.clone() }));
            }
        }
        let actual: Vec<_> = expected.difference(&listed).map(|name| (*name).to_owned()).collect();
        differences.extend((!actual.is_empty()).then_some((list.line, Difference::MissingNames { actual })));
        for (line, difference) in differences.into_iter().filter(|(line, _)| !self.document.is_exempt(*line, *line)) {
            let mut mismatch = self.document.build_mismatch(line, difference);
            mismatch.item = item.map(String::from).or(mismatch.item);
            self.results.mismatches.push(mismatch);
        }
    }
}

/// Splits an inline list, such as "`a`, `b` and `c`", into names.
fn split_names(text: &str, known: &NameSet<'_>) -> Vec<String> {
    let text = text::collapse_whitespace(text);
    if known.contains(text.as_str()) {
        return vec![text];
    }

    let text = [" and ", " or ", "<br>", ";"]
        .iter()
        .fold(text::strip_parenthesized(&text), |text, separator| text.replace(separator, ","));
    text.split(',').map(|part| parse_name(part, known)).filter(|name| !name.is_empty()).collect()
}

/// Returns the name at the start of a list item or cell: its code, bold or link text, or the text before its
/// description.
fn parse_name(item: &str, known: &NameSet<'_>) -> String {
    let item = item.trim();
    let item = ["[ ] ", "[x] "].iter().find_map(|checkbox| item.strip_prefix(checkbox)).unwrap_or(item);
    if known.contains(item) {
        return item.to_owned();
    }
    let marked = |(open, close): (&str, &str)| Some(item.strip_prefix(open)?.split_once(close)?.0);
    let marked =
        [("`", "`"), ("**", "**"), ("[", "]")].into_iter().find_map(marked).filter(|name| !name.trim().is_empty());
    let head = marked.unwrap_or_else(|| {
        let end =
            [": ", " - ", " – ", " — ", " (", "](", " <!--"].iter().filter_map(|separator| item.find(separator)).min();
        end.and_then(|end| item.get(..end)).unwrap_or(item)
    });
    let head = head.split("](").next().unwrap_or(head).trim_matches(['`', '*', '[', ']', ' ']);
    if known.contains(head) { head } else { head.trim_end_matches(['.', ':']).trim_matches(['_', '`', '*', '>', ' ']) }
        .to_owned()
}
