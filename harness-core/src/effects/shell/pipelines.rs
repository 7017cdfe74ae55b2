//! Locates the pipelines whose exit status a script does not test itself.

use std::ops::Range;

use super::cursor::Parser;
use super::{ParseResult, SIZE_LIMIT};

/// The location of one pipeline. A single command is a pipeline with one stage.
pub(super) struct PipelineSource {
    /// The byte range of each stage, without a trailing comment.
    pub stages: Vec<Range<usize>>,
    /// Whether it is in a command substitution or a function body, whose caller decides what its status means.
    pub is_called: bool,
    /// Whether it is in a compound command whose output is piped.
    pub is_piped: bool,
}

/// The pipelines that a parser has found so far.
pub(super) struct PipelineRecorder {
    /// The address of the script's first byte.
    base_address: usize,
    pipelines: Vec<PipelineSource>,
    /// The completed stages of the pipelines that are being parsed.
    open_stages: Vec<Range<usize>>,
    /// The last comment that was skipped.
    comment: Range<usize>,
}

/// Returns the pipelines of `script` in the order in which they end, except conditions, background jobs and those that
/// `||` follows. The result is empty if `script` cannot be parsed.
pub(super) fn find_untested_pipelines(script: &str) -> Vec<PipelineSource> {
    let mut parser = Parser::new(script);
    let base_address = script.as_ptr().addr();
    parser.recorder =
        Some(PipelineRecorder { base_address, pipelines: Vec::new(), open_stages: Vec::new(), comment: 0..0 });
    let is_valid = script.len() <= SIZE_LIMIT && parser.parse_list().is_ok() && parser.rest.is_empty();
    parser.recorder.filter(|_| is_valid).map(|recorder| recorder.pipelines).unwrap_or_default()
}

impl PipelineRecorder {
    fn get_offset(&self, text: &str) -> usize {
        text.as_ptr().addr().saturating_sub(self.base_address)
    }

    pub(crate) fn record_comment(&mut self, comment: &str) {
        self.comment = self.get_offset(comment)..self.get_offset(comment) + comment.len();
    }
}

impl Parser<'_> {
    pub(crate) fn count_pipelines(&self) -> usize {
        self.recorder.as_ref().map_or(0, |recorder| recorder.pipelines.len())
    }

    /// Discards the pipelines from `first_index` on, because the script tests their status.
    pub(crate) fn discard_pipelines(&mut self, first_index: usize) {
        self.recorder.iter_mut().for_each(|recorder| recorder.pipelines.truncate(first_index));
    }

    /// Sets `is_called` on the pipelines from `first_index` on.
    pub(crate) fn mark_pipelines_called(&mut self, first_index: usize) {
        let pipelines = self.recorder.iter_mut().flat_map(|recorder| recorder.pipelines.iter_mut().skip(first_index));
        pipelines.for_each(|pipeline| pipeline.is_called = true);
    }

    /// Calls `parse`, and records the text that it consumes as a stage of the current pipeline.
    pub(crate) fn record_stage<T>(&mut self, parse: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        let (start, first_index) = (self.rest, self.count_pipelines());
        let parsed = parse(self)?;
        if let Some(recorder) = &mut self.recorder {
            let end = recorder.get_offset(self.rest);
            let end = if recorder.comment.end == end { recorder.comment.start } else { end };
            recorder.open_stages.push(recorder.get_offset(start)..end);
            let is_piped = self.rest.starts_with('|');
            recorder.pipelines.iter_mut().skip(first_index).for_each(|pipeline| pipeline.is_piped |= is_piped);
        }
        Ok(parsed)
    }

    /// Calls `parse`, and records the stages that it consumes as a pipeline.
    pub(crate) fn record_pipeline<T>(&mut self, parse: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        let stage_count = self.recorder.as_ref().map_or(0, |recorder| recorder.open_stages.len());
        let (is_negated, first_index) = (self.peek_keyword() == "!", self.count_pipelines());
        let parsed = parse(self);
        if is_negated {
            self.discard_pipelines(first_index);
        }
        if let Some(recorder) = &mut self.recorder {
            let stages = recorder.open_stages.split_off(stage_count);
            let pipeline = PipelineSource { stages, is_called: self.in_substitution, is_piped: false };
            recorder.pipelines.extend(parsed.is_ok().then_some(pipeline));
        }
        parsed
    }
}
