//! Reads the new lines of a transcript in chunks.

use memchr::{memchr, memrchr};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::host::FileKind;
use crate::host::project::Project;
use crate::util::text;

/// Small enough to stay in the processor's cache.
const CHUNK_SIZE: usize = 96 << 10;
/// Longer lines are tool output or images, and are skipped.
const LINE_LIMIT: usize = 8 << 20;

/// How far a transcript has been read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TranscriptPosition {
    /// The digest of the file's path.
    file: String,
    offset: u64,
}

impl TranscriptPosition {
    pub(crate) fn end_of(project: Project<'_>, file: &str) -> Self {
        let file = project.path(file);
        Self { offset: project.host.stat(&file).map_or(0, |metadata| metadata.len), file: text::compute_digest(file) }
    }

    /// Calls `visit` for each new line whose lowercase form matches `needles`, and advances `offset`.
    pub(crate) fn scan_new_lines(
        &mut self,
        project: Project<'_>,
        file: &str,
        needles: &Regex,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let file = project.path(file);
        let Some(metadata) = project.host.stat(&file).filter(|metadata| metadata.kind == FileKind::File) else {
            return Ok(());
        };
        if self.file != text::compute_digest(&file) || metadata.len < self.offset {
            *self = Self { file: text::compute_digest(&file), offset: 0 };
        }
        let mut end = self.offset;
        let mut partial_line = Vec::new();
        while end < metadata.len {
            let chunk = project.host.read_range(&file, end, CHUNK_SIZE)?;
            if chunk.is_empty() {
                break;
            }
            end += chunk.len() as u64;
            let (lines, rest) = chunk.split_at(memrchr(b'\n', &chunk).map_or(0, |last| last + 1));
            if let Some(first) = memchr(b'\n', lines) {
                let (head, whole_lines) = lines.split_at(first + 1);
                partial_line.extend_from_slice(head);
                scan_lines(&partial_line, needles, &mut visit)?;
                scan_lines(whole_lines, needles, &mut visit)?;
                partial_line.clear();
                self.offset = end - rest.len() as u64;
            }
            partial_line.extend_from_slice(rest);
            if partial_line.len() > LINE_LIMIT {
                partial_line.clear();
                self.offset = end;
            }
        }
        // The last line may still be incomplete, so `offset` stays before it and the next call reads it again.
        scan_lines(&partial_line, needles, &mut visit)
    }
}

fn scan_lines(lines: &[u8], needles: &Regex, visit: &mut impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let lower = lines.to_ascii_lowercase();
    let mut next = 0;
    while let Some(hit) = (next < lines.len()).then(|| needles.find_at(&lower, next)).flatten() {
        let (before, after) = lines.split_at(hit.start());
        let start = memrchr(b'\n', before).map_or(0, |end| end + 1);
        let end = hit.start() + memchr(b'\n', after).unwrap_or(after.len());
        visit(lines.get(start..end).unwrap_or_default())?;
        next = end + 1;
    }
    Ok(())
}
