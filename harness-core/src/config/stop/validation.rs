//! Rejects proofs that are malformed, or that can never pass or never fail.

use super::{Proof, Stop};
use crate::config::ValidationError;
use crate::config::guards::validate_command;
use crate::error::Error;
use crate::util::glob::Glob;
use crate::util::path;

impl Stop {
    pub(in crate::config) fn validate(&self) -> Result<(), ValidationError> {
        self.proof.iter().enumerate().try_for_each(|(index, proof)| {
            validate_proof(proof).map_err(|(key, error)| {
                ValidationError::at_path(["stop".into(), "proof".into(), index.into(), key.into()], error)
            })
        })
    }
}

/// Returns the key that causes the error, and the error.
fn validate_proof(proof: &Proof) -> Result<(), (&'static str, Error)> {
    let Proof { name, paths, exclude, changed, before, .. } = proof;
    let reject = |key, problem: &str, help: &str| {
        Err((key, Error::config(format!("the proof `{name}` {problem}")).with_help(help)))
    };
    match (proof.command.trim().is_empty(), changed.is_empty()) {
        (true, true) => return reject("name", "has neither `command` nor `changed`", "add one of them"),
        (false, false) => return reject("changed", "has both `command` and `changed`", "make it two proofs"),
        _ => {}
    }
    if includes_patterns(exclude, paths) {
        return reject("exclude", "never applies: `exclude` matches all of `paths`", "make `exclude` narrower");
    }
    if includes_patterns(changed, paths) {
        let help = "list the files that need a paired change in `paths`, and that change in `changed`";
        return reject("changed", "can never fail: `changed` matches all of `paths`", help);
    }
    let is_outside_project = |glob: &&Glob| path::is_absolute(glob.as_str()) || glob.as_str().starts_with("~/");
    if let Some(pattern) = changed.iter().find(is_outside_project).map(Glob::as_str) {
        let problem = format!("has `{pattern}` in `changed`, which can match no file of the project");
        return reject("changed", &problem, "write it relative to the project root; `./` anchors it there");
    }
    before.iter().try_for_each(|command| validate_command(name, command)).map_err(|(_, error)| ("before", error))
}

/// Whether `patterns` are known to match every file that `paths` match. Empty `paths` match every file.
pub(in crate::config) fn includes_patterns(patterns: &[Glob], paths: &[Glob]) -> bool {
    let includes_pattern = |inner: &Glob| {
        patterns.iter().any(|outer| {
            let directory = outer.as_str().strip_suffix("/**").filter(|prefix| !prefix.contains(['*', '?', '[', '{']));
            outer == inner
                || directory
                    .is_some_and(|prefix| path::strip_directory_prefix(prefix, inner.base_directory()).is_some())
        })
    };
    patterns.iter().any(|pattern| matches!(pattern.as_str(), "*" | "**" | "**/*"))
        || (!paths.is_empty() && paths.iter().all(includes_pattern))
}
