//! Packs rule files into a hook response.

use super::EventContext;
use crate::config::gates::Delivery;
use crate::enforcement::gates::{ReceivedRules, RequiredRule};
use crate::enforcement::tiers::RuleFile;
use crate::model::verdict::Verdict;
use crate::util::text;

/// Capacity reserved for the sentences around the files.
const SURROUNDING_TEXT_RESERVE: usize = 400;
/// The minimum size of a partial file that is worth sending.
const MIN_CHUNK_SIZE: usize = 500;
/// Capacity reserved for the rest of the startup context when files are sent in chunks.
const STARTUP_CONTEXT_RESERVE: usize = 2500;

/// Rule files formatted for the model. Each string is empty or starts with a line break.
#[derive(Default)]
pub(super) struct PackedRules {
    pub inline_text: String,
    pub file_list: String,
    /// The remainder follows in a later response.
    pub is_truncated: bool,
}

/// Inlines the `files` that fit and marks them as received. The rest are listed for the model to read, or deferred if
/// the agent lacks `reads_rules`.
pub(super) fn pack_rule_files(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    received: &mut ReceivedRules,
    files: &[RequiredRule],
) -> PackedRules {
    if context.capabilities.reads_rules {
        inline_or_list_files(context, verdict, received, files)
    } else {
        inline_files_in_chunks(context, verdict, received, files)
    }
}

fn inline_or_list_files(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    received: &mut ReceivedRules,
    files: &[RequiredRule],
) -> PackedRules {
    let format_listing = |RequiredRule { key, file }: &RequiredRule| {
        let lines = match received.missing_lines(key, &file.digest) {
            Some((first, last)) => format!("lines {first} to {last} are still unread"),
            None => text::format_count(file.line_count, "line"),
        };
        format!("\n- {} ({}, {lines})", file.path, file.name)
    };
    let listings: Vec<_> = files.iter().map(format_listing).collect();
    let (capabilities, is_inline) = (context.capabilities, context.policy.config.gates.delivery == Delivery::Inline);
    let mut capacity = context.remaining_capacity(verdict).saturating_sub(
        SURROUNDING_TEXT_RESERVE + listings.iter().map(|line| capabilities.measure_text(line)).sum::<usize>(),
    );
    let mut packed = PackedRules::default();
    for (RequiredRule { key, file }, listing) in files.iter().zip(listings) {
        let content = is_inline.then(|| context.project.read_text(&file.path).ok()).flatten();
        let block = content.map(|content| format_heading(context, file, "") + content.trim_end());
        let remaining = |block: &String| {
            (capacity + capabilities.measure_text(&listing)).checked_sub(capabilities.measure_text(block))
        };
        match block.and_then(|block| Some((remaining(&block)?, block))) {
            Some((remaining, block)) => {
                capacity = remaining;
                packed.inline_text += &block;
                received.mark_complete(key, &file.digest);
                verdict.record_inlined_rule(key, &block);
            }
            None => packed.file_list += &listing,
        }
    }
    packed
}

/// Inlines `files` in order, each from the offset at which the previous response ended.
fn inline_files_in_chunks(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    received: &mut ReceivedRules,
    files: &[RequiredRule],
) -> PackedRules {
    let capabilities = context.capabilities;
    let reserved = if context.event.tool_call().is_some() { SURROUNDING_TEXT_RESERVE } else { STARTUP_CONTEXT_RESERVE };
    let mut capacity = context.remaining_capacity(verdict).saturating_sub(reserved);
    let mut packed = PackedRules::default();
    for RequiredRule { key, file } in files {
        // An unreadable file can never be delivered, so send the error instead and let it count as received.
        let content = context.project.read_text(&file.path).unwrap_or_else(|error| {
            verdict.add_notice(format!("harness: the rules `{}` are not available: {error}", file.name));
            format!("Not available: {error}")
        });
        let sent_bytes = received.bytes_sent(key, &file.digest);
        let heading = format_heading(context, file, if sent_bytes > 0 { ", continued" } else { "" });
        let rest = content.get(sent_bytes..).unwrap_or_default().trim_end();
        capacity = capacity.saturating_sub(capabilities.measure_text(&heading));
        let (chunk, remainder) = capabilities.split_text(rest, capacity);
        packed.is_truncated = !remainder.is_empty();
        if packed.is_truncated && capacity < MIN_CHUNK_SIZE {
            break;
        }
        capacity -= capabilities.measure_text(chunk);
        packed.inline_text.extend([&heading, chunk]);
        verdict.record_inlined_rule(key, chunk);
        if packed.is_truncated {
            received.set_bytes_sent(key, &file.digest, sent_bytes + chunk.len());
            break;
        }
        received.mark_complete(key, &file.digest);
    }
    if packed.is_truncated && !packed.inline_text.is_empty() {
        packed.inline_text += "\n[These rules continue in a later message.]";
    }
    packed
}

fn format_heading(context: &EventContext<'_>, file: &RuleFile, suffix: &str) -> String {
    format!("\n\n=== {} ({}{suffix}) ===\n", file.name, context.project.relative_path(&file.path))
}
