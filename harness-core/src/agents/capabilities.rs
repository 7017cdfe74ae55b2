//! Agent-independent descriptions of what each hook protocol supports.

use crate::model::event::OutputReplacement;
use crate::util::text;

/// What an agent's hooks support for one event. The engine branches on these fields, never on an agent's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// Whether context reaches the model when the verdict does not block.
    pub context_delivery: ContextDelivery,
    /// The maximum size of text that reaches the model untruncated, in UTF-16 code units.
    pub context_cap: usize,
    /// `context_cap` is in bytes instead of UTF-16 code units.
    pub cap_in_bytes: bool,
    /// The agent displays notices to the user.
    pub shows_notices: bool,
    /// The agent can prompt the user to approve a call, and neither runs the call nor hangs when unattended.
    pub supports_ask: bool,
    /// The model can read any rule file, and a hook receives the content. If `false`, rules are inlined in hook
    /// responses.
    pub reads_rules: bool,
    /// The agent reports whether a shell command failed.
    pub reports_exit_status: bool,
    /// The agent sends `BatchEnd` when a model response is complete.
    pub signals_batch_end: bool,
    /// The agent sends `SessionStart` again after a compaction.
    pub restarts_after_compaction: bool,
    /// A resumed session retains the context that it received at startup.
    pub resumes_with_context: bool,
    /// The agent loads a subagent's memory file itself when the profile declares one.
    pub loads_agent_memory: bool,
    /// Whether the response to a `PostTool` event can replace the tool's result.
    pub output_replacement: OutputReplacement,
}

/// Whether the context in a hook response reaches the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextDelivery {
    /// The context is always delivered.
    Guaranteed,
    /// The context may be dropped, so it is sent but not marked as delivered.
    BestEffort,
    /// The context is never delivered, so it is deferred to a later response.
    Unsupported,
}

impl ContextDelivery {
    pub(super) fn guaranteed_if(is_delivered: bool) -> Self {
        if is_delivered { Self::Guaranteed } else { Self::Unsupported }
    }
}

impl Capabilities {
    /// Returns the size of `text` in the units of `context_cap`.
    pub fn measure_text(&self, text: &str) -> usize {
        if self.cap_in_bytes { text.len() } else { text::utf16_len(text) }
    }

    /// Splits `text` after at most `capacity` units, at a line end if that keeps at least half of the text that fits.
    pub fn split_text<'t>(&self, text: &'t str, capacity: usize) -> (&'t str, &'t str) {
        let mut used = 0;
        let overflows = |(_, c): &(usize, char)| {
            used += if self.cap_in_bytes { c.len_utf8() } else { c.len_utf16() };
            used > capacity
        };
        let Some((end, _)) = text.char_indices().find(overflows) else { return (text, "") };
        let line_end = text.get(..end).and_then(|head| head.rfind('\n')).filter(|index| *index >= end / 2);
        text.split_at_checked(line_end.map_or(end, |index| index + 1)).unwrap_or((text, ""))
    }
}

impl Default for Capabilities {
    /// The capabilities of a program that embeds the engine.
    fn default() -> Self {
        Self {
            context_delivery: ContextDelivery::Guaranteed,
            context_cap: 60_000,
            cap_in_bytes: false,
            shows_notices: true,
            supports_ask: true,
            reads_rules: true,
            reports_exit_status: true,
            signals_batch_end: false,
            restarts_after_compaction: true,
            resumes_with_context: true,
            loads_agent_memory: false,
            output_replacement: OutputReplacement::Supported,
        }
    }
}
