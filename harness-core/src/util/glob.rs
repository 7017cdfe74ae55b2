//! Glob patterns. They add the rules of `.gitignore` to those of [`wildcard`].

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::util::wildcard;

/// A pattern over `/`-separated paths: `*`, `**`, `?`, `[a-z]` and `{a,b}`.
///
/// As in `.gitignore`, a pattern with no `/` matches at any depth, `./` anchors it to the root, and a pattern that
/// matches a directory matches everything in it.
///
/// ```
/// use harness_core::config::Glob;
/// assert!(Glob::new("*.pem")?.matches("keys/site.pem"));
/// assert!(!Glob::new("src/*.rs")?.matches("src/cart/mod.rs"));
/// # Ok::<(), harness_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, description = "A path pattern; one with no `/` matches at any depth.")]
pub struct Glob(String);

impl Glob {
    /// Validates `pattern` and creates a glob.
    pub fn new(pattern: impl Into<String>) -> Result<Self> {
        let pattern = pattern.into();
        let reason = match wildcard::validate_pattern(&pattern) {
            Err(error) => error.to_string(),
            Ok(()) if pattern.is_empty() => "it is empty".into(),
            Ok(()) if pattern.starts_with('!') || pattern.starts_with("./!") => "`!` is not supported".into(),
            Ok(()) => return Ok(Self(pattern)),
        };
        Err(Error::config(format!("`{pattern}` is not a path pattern: {reason}")))
    }

    /// The pattern as written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the pattern matches `path` or one of its parent directories.
    pub fn matches(&self, path: &str) -> bool {
        let pattern = self.0.trim_end_matches('/');
        if !pattern.contains('/') {
            return path.split('/').any(|name| wildcard::is_match(pattern, name));
        }
        let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
        // `src/*` matches only direct children. Testing ancestors would make it equivalent to `src/**`.
        let depth = if pattern.ends_with('*') { 1 } else { usize::MAX };
        crate::util::path::ancestors(path).take(depth).any(|path| wildcard::is_match(pattern, path))
    }

    /// Like [`matches`](Self::matches), but ignores case if `fold_case` is true.
    pub fn matches_folded(&self, path: &str, fold_case: bool) -> bool {
        if fold_case { Self(self.0.to_lowercase()).matches(&path.to_lowercase()) } else { self.matches(path) }
    }

    /// Returns the leading directories of the pattern, before any wildcard.
    pub fn base_directory(&self) -> &str {
        let prefix = self.0.split(['*', '?', '{', '[', '\\']).next().unwrap_or("");
        prefix.rsplit_once('/').map_or("", |(directories, _)| directories)
    }

    /// Returns the longest substring that every matching path contains; it may be empty.
    pub fn longest_literal(&self) -> &str {
        let prefix = self.0.strip_prefix("./").unwrap_or(&self.0).split(['{', '[', '\\']).next().unwrap_or("");
        prefix
            .split(['*', '?'])
            .map(|literal| literal.trim_matches('/'))
            .max_by_key(|literal| literal.len())
            .unwrap_or("")
    }
}

impl TryFrom<String> for Glob {
    type Error = Error;

    fn try_from(pattern: String) -> Result<Self> {
        Self::new(pattern)
    }
}

/// Whether any of the patterns matches `path`.
pub fn any_matches(globs: &[Glob], path: &str) -> bool {
    globs.iter().any(|glob| glob.matches(path))
}
