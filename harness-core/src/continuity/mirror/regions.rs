//! Regenerates the `AUTO` regions of one file.

use super::index::ManagedIndex;
use super::markers::{self, INDEX_REGION, MarkedRegion, MarkerFilter};
use crate::error::{Error, Result};
use crate::host::project::Project;
use crate::report::Finding;
use crate::util::glob::Glob;
use crate::util::text;

/// Provides the regions other than the index. Facts belong to a later layer, which implements this trait.
pub(crate) trait RegionSource {
    /// Returns the project's files that match `glob`. No match is an error.
    fn select_files(&self, glob: &Glob) -> Result<Vec<String>>;

    /// Returns the Markdown of the region `name`, with LF line endings; `None` if the region must stay as it is.
    fn render_region(&self, name: &str) -> Result<Option<String>>;
}

/// A file whose regions must be rewritten.
#[derive(Default)]
pub(super) struct StaleDocument {
    pub file: String,
    /// The whole new text.
    pub text: String,
    /// Files that the index lacks.
    pub unindexed: Vec<Finding>,
    /// Entries of the index whose file does not exist.
    pub dead: Vec<Finding>,
    /// The other reasons why a region is stale.
    pub outdated: Vec<Finding>,
}

pub(super) struct RegionGenerator<'a> {
    pub project: Project<'a>,
    pub index: &'a ManagedIndex,
    /// `None` for a file that `mirror.index` does not name, in which only the index is regenerated.
    pub source: Option<&'a dyn RegionSource>,
}

impl RegionGenerator<'_> {
    /// Returns `None` if `content`, read from `file`, is up to date. A region that cannot be generated stays as it is,
    /// and is added to `errors`.
    pub(super) fn regenerate_file(
        &self,
        file: &str,
        content: &[u8],
        errors: &mut Vec<Finding>,
    ) -> Result<Option<StaleDocument>> {
        let filter = if self.source.is_some() { MarkerFilter::All } else { MarkerFilter::Index };
        let Ok(text) = str::from_utf8(content) else {
            // Decoding is slow for an image, which has neither a byte-order mark nor a comment.
            let is_text =
                encoding_rs::Encoding::for_bom(content).is_some() || memchr::memmem::find(content, b"<!--").is_some();
            if is_text && !markers::find_regions(&text::decode_bytes(content), filter)?.is_empty() {
                return Err(Error::config("has a generated region but is not UTF-8").with_help("save it as UTF-8"));
            }
            return Ok(None);
        };
        let regions = markers::find_regions(text, filter)?;
        let mut document = StaleDocument { file: file.into(), ..StaleDocument::default() };
        let mut copied_end = 0;
        for region in &regions {
            let head = text.get(copied_end..region.content.start).unwrap_or_default();
            let old = text.get(region.content.clone()).unwrap_or_default();
            let newline = ["\r\n", "\r"].into_iter().find(|end| head.ends_with(end)).unwrap_or("\n");
            match self.render_content(region, newline) {
                Ok(Some(new)) if new != old => {
                    self.explain_staleness(&mut document, region, old);
                    document.text.extend([head, &new]);
                    copied_end = region.content.end;
                }
                Ok(_) => {}
                Err(error) => {
                    let message = format!("the region `{}` cannot be generated: {error}", region.name);
                    errors.push(Finding::with_location(file, region.line, message));
                }
            }
        }
        if copied_end == 0 {
            return Ok(None);
        }
        document.text.push_str(text.get(copied_end..).unwrap_or_default());
        // Otherwise the next sync would take other text for the content of a region.
        let new_regions = markers::find_regions(&document.text, filter).unwrap_or_default();
        if !new_regions.iter().map(|region| &region.name).eq(regions.iter().map(|region| &region.name)) {
            return Err(Error::config("the generated text would add or hide a region marker")
                .at_line(document.outdated.first().and_then(|finding| finding.line))
                .with_help("remove markers and unclosed code fences from the templates in `mirror.regions`"));
        }
        Ok(Some(document))
    }

    fn render_content(&self, region: &MarkedRegion, newline: &str) -> Result<Option<String>> {
        let markdown = match self.source.filter(|_| !is_index(region)) {
            Some(source) => source.render_region(&region.name)?,
            None => Some(self.index.render_markdown()),
        };
        let Some(markdown) = markdown.as_deref().map(str::trim_end) else { return Ok(None) };
        let Some(prefix) = &region.line_prefix else {
            let error = Error::config("it has several lines").with_help("put each marker on a line of its own");
            return if markdown.contains('\n') { Err(error) } else { Ok(Some(markdown.into())) };
        };
        let lines = [""].into_iter().chain(markdown.lines()).chain((!markdown.is_empty()).then_some(""));
        Ok(Some(
            lines.flat_map(|line| [if line.is_empty() { prefix.trim_end() } else { prefix }, line, newline]).collect(),
        ))
    }

    fn explain_staleness(&self, document: &mut StaleDocument, region: &MarkedRegion, old: &str) {
        let mut message = format!("the region `{}` is out of date", region.name);
        if is_index(region) {
            let (unindexed, dead) = self.index.compare_entries(self.project, &document.file, region.line, old);
            if !unindexed.is_empty() || !dead.is_empty() {
                document.unindexed.extend(unindexed);
                return document.dead.extend(dead);
            }
            message = "the index is not in its usual form".into();
        }
        document.outdated.push(Finding::with_location(&document.file, region.line, message));
    }
}

fn is_index(region: &MarkedRegion) -> bool {
    region.name.eq_ignore_ascii_case(INDEX_REGION)
}
