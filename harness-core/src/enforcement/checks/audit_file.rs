//! `audit-checks.yaml`.

use serde::Deserialize;

use crate::config::checks::Check;
use crate::config::policy_files::AUDIT_FILES;
use crate::error::{Error, Result};
use crate::formats::yaml;
use crate::formats::yaml::Parsed;
use crate::host::project::Project;

#[derive(Default, Deserialize)]
#[serde(default)]
struct AuditFile {
    checks: Vec<Check>,
}

/// Returns `configured`, even if it does not exist, or else the first of `AUDIT_FILES` that exists.
pub fn find_audit_file<'a>(project: Project<'_>, configured: Option<&'a str>) -> Option<&'a str> {
    configured.or_else(|| AUDIT_FILES.into_iter().find(|file| project.is_file(file)))
}

/// Reads the checks in the audit file `file`.
pub fn read_audit_file(project: Project<'_>, file: &str) -> Result<Parsed<Vec<Check>>> {
    let text =
        project.read_text(file).map_err(|error| error.with_help("create the audit file, or correct its path"))?;
    let Parsed { value, warnings } = yaml::parse::<AuditFile>(project.relative_path(file), &text)?;
    // A misspelled `checks` key would yield an empty audit that always passes.
    match warnings.first() {
        Some(warning) if value.checks.is_empty() => Err(Error::clone(warning)),
        _ => Ok(Parsed { value: value.checks, warnings }),
    }
}
