//! The library's error type: a message, a source location and help text.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The class of an [`Error`], for callers that branch on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A user's file is malformed or contains an invalid value.
    Config,
    /// An argument, event or payload is invalid.
    Input,
    /// A required file or program does not exist.
    NotFound,
    /// An input exceeds a documented size or nesting limit.
    Limit,
    /// A read, write or lock failed in the operating system.
    Io,
    /// A required command failed.
    Command,
    /// A database could not be opened, read or written.
    Store,
    /// A bug in this library.
    Internal,
}

/// A user-facing error: a one-line lowercase message, with an optional location and help text.
///
/// ```
/// let error = harness_core::policy::Policy::parse("gates: {}\nchecks: 3\n").unwrap_err();
/// assert_eq!((error.kind, error.line), (harness_core::ErrorKind::Config, Some(2)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Error {
    /// The class of failure.
    pub kind: ErrorKind,
    /// What went wrong.
    pub message: String,
    /// The file that contains the error.
    pub file: Option<String>,
    /// The 1-based line number in `file`.
    pub line: Option<u32>,
    /// How to fix the error.
    pub help: Option<String>,
    #[serde(skip)]
    pub(crate) source: ErrorSource,
}

/// The underlying cause of an [`Error`]. It is not serialized, so it does not affect equality.
///
/// The `Box` makes the pointer thin, which keeps every `Result` small.
#[derive(Clone, Debug, Default)]
pub(crate) struct ErrorSource(Option<Arc<Box<dyn std::error::Error + Send + Sync>>>);

impl PartialEq for ErrorSource {
    fn eq(&self, _other: &Self) -> bool {
        true
    }
}

impl Eq for ErrorSource {}

// The cause is never mutated, so an `Error` may cross `catch_unwind`.
impl std::panic::UnwindSafe for ErrorSource {}
impl std::panic::RefUnwindSafe for ErrorSource {}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.0.as_deref().map(|source| &**source as _)
    }
}

impl Error {
    /// Creates an error with no location and no help text.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), file: None, line: None, help: None, source: ErrorSource::default() }
    }

    /// Creates an error about the content of a user's file.
    pub fn config(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    /// Creates an error about an argument, event or payload.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// Sets `file`.
    #[must_use]
    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// Sets `line`.
    #[must_use]
    pub fn at_line(self, line: impl Into<Option<u32>>) -> Self {
        Self { line: line.into(), ..self }
    }

    /// Sets `help`.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Sets the cause that [`source`](std::error::Error::source) returns. `message` must be complete without it.
    #[must_use]
    pub fn with_source(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: ErrorSource(Some(Arc::new(Box::new(source)))), ..self }
    }

    /// Appends a hint to `message` and clears `help` if the error's line in `text`, or the previous line, contains a
    /// code fence, a non-breaking space or a conflict marker. Parser messages do not name these causes.
    #[must_use]
    pub(crate) fn with_paste_hint(self, text: &str) -> Self {
        let line = self.line.unwrap_or(0) as usize;
        let nearby_lines = || text.lines().take(line).skip(line.saturating_sub(2));
        let hint = if nearby_lines().any(|line| line.starts_with("```")) {
            "remove the Markdown code fence"
        } else if nearby_lines().any(|line| line.contains('\u{a0}')) {
            "replace the non-breaking space on this line or the one above with an ordinary one"
        } else if nearby_lines().any(|line| line.starts_with("<<<<<<<")) {
            "resolve the merge conflict"
        } else {
            return self;
        };
        Self { message: format!("{}; {hint}", self.message), help: None, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(formatter, "{file}:{line}: ")?,
            (Some(file), None) => write!(formatter, "{file}: ")?,
            (None, _) => {}
        }
        formatter.write_str(&self.message)?;
        self.help.as_ref().map_or(Ok(()), |help| write!(formatter, "; {help}"))
    }
}

/// Converts a missing-file error to `None`.
pub(crate) trait Optional<T> {
    /// Returns `Ok(None)` for [`ErrorKind::NotFound`], and any other error unchanged.
    fn optional(self) -> Result<Option<T>>;
}

impl<T> Optional<T> for Result<T> {
    fn optional(self) -> Result<Option<T>> {
        match self {
            Err(error) if error.kind == ErrorKind::NotFound => Ok(None),
            other => other.map(Some),
        }
    }
}
