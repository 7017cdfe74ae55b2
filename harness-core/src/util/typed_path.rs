//! Path types that say what a path is relative to. They dereference to `str`, for the functions in [`path`].

use std::fmt;
use std::ops::Deref;

use super::path;

/// A normalised path that does not depend on a working directory. The default is `/`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AbsolutePath(String);

impl AbsolutePath {
    /// Wraps a path that is already resolved and normalised, such as a project root or a path from a host.
    pub(crate) fn from_resolved(path: impl Into<String>) -> Self {
        Self(path.into())
    }

    /// Resolves `path` against this directory, and normalises the result.
    #[must_use]
    pub fn join(&self, path: &str) -> Self {
        Self(path::join(self, path))
    }

    /// Returns the path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for AbsolutePath {
    fn default() -> Self {
        Self("/".into())
    }
}

impl Deref for AbsolutePath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for AbsolutePath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self)
    }
}

impl From<AbsolutePath> for String {
    fn from(path: AbsolutePath) -> Self {
        path.0
    }
}

/// A normalised path under the project root, relative to that root. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ProjectPath<'a>(&'a str);

impl<'a> ProjectPath<'a> {
    /// Wraps what remains of an absolute path without the project root; `None` for the root itself.
    pub(crate) fn from_remainder(remainder: &'a str) -> Option<Self> {
        (!remainder.is_empty()).then_some(Self(remainder))
    }
}

impl Deref for ProjectPath<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.0
    }
}
