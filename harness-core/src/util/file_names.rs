//! Well-known paths that several layers share, relative to the project root.

/// The committed script that finds the executable and runs it with its arguments; it exits 127 if there is none.
pub(crate) const LAUNCHER: &str = ".harness/launch.sh";

/// The directory for disposable state.
pub const STATE_DIRECTORY: &str = ".harness/state";
