//! Helpers for `tracing` events. An event's fields are evaluated only if a subscriber enables it.

use std::fmt::Display;
use std::panic::Location;

use super::{redact, text};

const MAX_FIELD_CHARS: usize = 500;

/// Formats `value` for an event field: redacted, then truncated. Every field that contains text from a config, a
/// payload or an error must use it, because an embedding program's own subscriber receives the same events.
pub(crate) fn redact_field(value: impl Display) -> String {
    text::truncate_with_ellipsis(&redact::redact_secrets(&value.to_string()), MAX_FIELD_CHARS).into_owned()
}

/// Discards the result of a best-effort operation.
pub(crate) trait TraceError {
    /// Emits a debug event for an error, with the caller's source location.
    #[track_caller]
    fn trace_error(self);
}

impl<T, E: Display> TraceError for Result<T, E> {
    fn trace_error(self) {
        if let Err(error) = self {
            let location = Location::caller();
            tracing::debug!(error = redact_field(error), %location, "error ignored");
        }
    }
}
