//! Turns each tier 1 entry into a file that the agent can read without asking permission.

use serde::{Deserialize, Serialize};

use crate::config::tiers::{Tier1, Tier1Kind};
use crate::continuity::store::Backlog;
use crate::error::{Error, Result};
use crate::host::project::Project;
use crate::report::{Report, Status};
use crate::util::{path, redact, text};

/// The recommended maximum size of tier 1, in lines.
pub const LINE_BUDGET: usize = 1500;

const GENERATOR_TIMEOUT_SECONDS: u64 = 60;

/// The current state of a rule file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleFile {
    /// The entry's name.
    pub name: String,
    /// The absolute path that the agent is asked to read.
    pub path: String,
    /// The digest of the content that must be read.
    pub digest: String,
    /// The line count, or 0 if the content is blank.
    #[serde(rename = "lines")]
    pub line_count: usize,
}

impl RuleFile {
    /// Describes the file at `path`, which contains `content`.
    pub fn new(name: &str, path: String, content: &str) -> Self {
        let line_count = if content.trim().is_empty() { 0 } else { content.lines().count() };
        Self { name: name.into(), path, digest: text::compute_digest(content), line_count }
    }

    /// Describes the file `source`. If it is outside the project or not UTF-8, describes a copy in the session
    /// directory.
    pub fn from_source(project: Project<'_>, session_id: &str, tier: u8, name: &str, source: &str) -> Result<Self> {
        let path = project.path(source);
        let bytes = project.read(&path)?;
        let content = text::decode_bytes(&bytes);
        if project.contains_path(&path) && std::str::from_utf8(&bytes).is_ok() {
            return Ok(Self::new(name, path, &content));
        }
        Self::write_to_session(project, session_id, tier, name, &content)
    }

    fn write_to_session(project: Project<'_>, session_id: &str, tier: u8, name: &str, content: &str) -> Result<Self> {
        let path = project.session_path(session_id, &format!("tier{tier}-{}.md", path::to_safe_file_name(name)));
        if project.read(&path).ok().as_deref() != Some(content.as_bytes()) {
            project.write(&path, content)?;
        }
        Ok(Self::new(name, path, content))
    }
}

/// A tier 1 entry, prepared for one session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PreparedEntry {
    /// The config entry.
    pub entry: Tier1,
    /// The file to read.
    pub file: RuleFile,
    /// The source's metadata fingerprint, which detects a change without reading the file.
    #[serde(rename = "stamp")]
    fingerprint: String,
}

impl PreparedEntry {
    /// Prepares the entry again if its static source changed. Returns the error if the source is no longer readable.
    pub fn refresh_if_changed(&mut self, project: Project<'_>, session_id: &str) -> Option<Error> {
        if !self.entry.is_static() || project.file_fingerprint(&self.entry.source) == self.fingerprint {
            return None;
        }
        let error;
        (*self, error) = prepare_entry(project, session_id, &self.entry, "");
        error
    }
}

/// Prepares each of `entries`. An entry whose content is unavailable is returned with its error and need not be read.
pub fn prepare_entries(
    project: Project<'_>,
    session_id: &str,
    entries: &[Tier1],
    report: &str,
) -> Vec<(PreparedEntry, Option<Error>)> {
    let generator_count = entries.iter().filter(|entry| entry.kind == Tier1Kind::Generated).count();
    project.host.map_parallel(
        entries,
        generator_count.min(crate::enforcement::checks::MAX_CONCURRENT_COMMANDS),
        |entry| prepare_entry(project, session_id, entry, report),
    )
}

fn prepare_entry(
    project: Project<'_>,
    session_id: &str,
    entry: &Tier1,
    report: &str,
) -> (PreparedEntry, Option<Error>) {
    let Tier1 { name, source, .. } = entry;
    let fingerprint = if entry.is_static() { project.file_fingerprint(source) } else { String::new() };
    let generate = |content: &str| RuleFile::write_to_session(project, session_id, 1, name, content);
    let file = match entry.kind {
        // Use a constant digest, so the report is read only once: it contains no rules, and failures are reported
        // separately.
        Tier1Kind::Checks => generate(report).map(|file| RuleFile { digest: "checks".into(), ..file }),
        Tier1Kind::Backlog => Backlog::load(project, entry.backlog_file())
            .and_then(|tasks| generate(&redact::redact_credentials(&tasks.render_markdown()))),
        Tier1Kind::Generated => {
            run_generator(project, source).and_then(|content| generate(&redact::redact_credentials(&content)))
        }
        Tier1Kind::File | Tier1Kind::Unknown(_) => RuleFile::from_source(project, session_id, 1, name, source),
    };
    let error = file.as_ref().err().cloned();
    let file = file.unwrap_or_else(|error| {
        let placeholder = generate(&format!("Not available: {error}\n")).unwrap_or_default();
        RuleFile { name: name.clone(), line_count: 0, ..placeholder }
    });
    (PreparedEntry { entry: entry.clone(), file, fingerprint }, error)
}

fn run_generator(project: Project<'_>, command: &str) -> Result<String> {
    let output = project.shell(command, GENERATOR_TIMEOUT_SECONDS);
    if output.was_terminated() || (!output.is_success() && output.stdout.trim().is_empty()) {
        return Err(Error::new(
            crate::ErrorKind::Command,
            format!("`{}` failed: {}", redact::redact_secrets(command), output.exit_summary()),
        ));
    }
    Ok(output.stdout)
}

/// Formats the content of a `checks` entry from `lines`, one per result. Returns an empty string if there are none.
pub(crate) fn format_check_report(project: Project<'_>, report: &Report, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let [passed, warned, failed] =
        [Status::Pass, Status::Warn, Status::Fail].map(|status| report.count_with_status(status));
    let (list, time) = (lines.join("\n- "), project.host.now());
    format!("# Startup checks\n\n- {list}\n\n{passed} OK, {warned} WARN, {failed} FAIL at {time:.0}\n")
}
