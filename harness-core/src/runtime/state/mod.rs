//! The files in the state directory.

pub(crate) mod config_files;
pub(crate) mod decision_log;
pub(crate) mod location;
pub(crate) mod policy_cache;
mod session_merge;
pub(crate) mod sessions;
