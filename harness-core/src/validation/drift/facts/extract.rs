//! Extracts names from one text.

use std::collections::BTreeSet;

use super::document;
use crate::config::drift::Extract;
use crate::error::Result;
use crate::validation::drift::pattern::Pattern;

/// An [`Extract`], compiled.
pub(crate) struct Extractor {
    pattern: Option<Pattern>,
    from: Option<Pattern>,
    to: Option<Pattern>,
    key: Option<String>,
}

impl Extractor {
    pub(crate) fn new(extract: &Extract) -> Result<Self> {
        let compile = |pattern: &Option<String>| pattern.as_deref().map(Pattern::case_sensitive).transpose();
        let Extract { pattern, from, to, key } = extract;
        Ok(Self { pattern: compile(pattern)?, from: compile(from)?, to: compile(to)?, key: key.clone() })
    }

    pub(crate) fn extract_from_file(&self, file: &str, text: &str) -> Result<BTreeSet<String>> {
        let Some(key) = &self.key else { return self.extract_from_text(text) };
        let mut names = BTreeSet::new();
        for value in document::extract_values(file, text, key)? {
            names.extend(self.extract_from_text(&value)?);
        }
        Ok(names)
    }

    pub(crate) fn extract_from_text(&self, text: &str) -> Result<BTreeSet<String>> {
        // Trim each line, so that a CR or a trailing space does not stop `$` from matching.
        let text: String = text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
        let mut names = BTreeSet::new();
        for region in self.find_regions(&text)? {
            let matches = self
                .pattern
                .as_ref()
                .map_or_else(|| Ok(vec![region.trim()]), |pattern| pattern.find_group_texts(region))?;
            names.extend(matches.into_iter().filter(|name| !name.is_empty()).map(String::from));
        }
        Ok(names)
    }

    /// Returns each region from the end of a `from` match to the next `to` match, or to the end of `text`.
    fn find_regions<'t>(&self, text: &'t str) -> Result<Vec<&'t str>> {
        let Some(from) = &self.from else { return Ok(vec![text]) };
        let mut regions = Vec::new();
        let mut end = 0;
        for opening in from.find_all(text)? {
            if opening.whole.start >= end {
                let start = opening.whole.end;
                let closing = self.to.as_ref().map(|to| to.find_from(text, start)).transpose()?.flatten();
                end = closing.map_or(text.len(), |closing| closing.start);
                regions.extend(text.get(start..end));
            }
        }
        Ok(regions)
    }
}
