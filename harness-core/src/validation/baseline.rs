//! The baseline: findings that a repository has accepted, so that `lint` and `audit` fail only on new ones.
//!
//! A finding is identified by its check, its file and the text of its line, so it stays accepted when the line moves
//! or a tool rewords its message. Identical findings are counted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::config::policy_files::{BASELINE_FILE, CONSTRAINT_FILES};
use crate::error::{Error, Optional, Result};
use crate::formats::json;
use crate::host::project::Project;
use crate::report::{CheckResult, Finding, Status};
use crate::util::{redact, text};
use crate::validation::constraints::is_tool_missing;

const VERSION: u32 = 1;
const MAX_MESSAGE_CHARS: usize = 200;
/// Checks of the commit that is being made. None of their findings is an old one.
const COMMIT_CHECKS: [&str; 2] = ["private-pattern", "private-list"];
/// Checks whose line is only the point at which a limit is reached, which any edit moves.
const WHOLE_FILE_CHECKS: [&str; 1] = ["router-size"];
/// Checks that report a file once, however many secrets it contains.
const SECRET_FILE_CHECKS: [&str; 1] = ["sensitive-file"];

/// How to use the baseline.
#[derive(Clone, Copy, Default)]
pub(crate) struct BaselineOptions<'a> {
    /// The file, if it is not `BASELINE_FILE`. It must exist unless `update` is set.
    pub file: Option<&'a str>,
    /// Record the current findings first.
    pub update: bool,
    /// Do not read the file.
    pub ignore: bool,
}

#[derive(Serialize, Deserialize)]
struct BaselineFile<Findings> {
    version: u32,
    findings: Findings,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    check: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    /// For a reviewer. It is not compared.
    #[serde(default)]
    message: String,
    fingerprint: String,
    count: usize,
}

/// The check, the file and the fingerprint of a finding.
type Key = (String, Option<String>, String);
type Entries = BTreeMap<Key, Entry>;

/// Removes the accepted findings from `results`, and appends a result that counts them.
pub(crate) fn apply_baseline(
    project: Project<'_>,
    options: BaselineOptions<'_>,
    mut results: Vec<CheckResult>,
) -> Result<Vec<CheckResult>> {
    match (options.ignore, options.update) {
        (true, true) => return Err(Error::input("`update_baseline` and `no_baseline` cannot both be set")),
        (true, false) => return Ok(results),
        (false, _) => {}
    }
    let absolute_path = project.path(options.file.unwrap_or(BASELINE_FILE));
    let file = project.relative_path(&absolute_path);
    let mut entries = match project.read(file) {
        Ok(bytes) => parse_entries(&bytes).map_err(|error| error.in_file(file))?,
        Err(error) if options.file.is_some() && !options.update => return Err(error),
        failure => match failure.optional()? {
            None if !options.update => return Ok(results),
            _ => Entries::new(),
        },
    };
    // The entries of a check that did not run, as with `--only` or in `lint` for those of `audit`, are kept.
    let completed: BTreeSet<String> =
        results.iter().filter(|result| is_comparable(result)).map(|result| result.name.clone()).collect();
    let mut keys = KeyBuilder { project, line_digests: BTreeMap::new() };
    if options.update {
        entries.retain(|_, entry| !completed.contains(&entry.check));
        for result in results.iter().filter(|result| has_violations(result)) {
            result.findings.iter().for_each(|finding| add_entry(&mut entries, keys.build_entry(result, finding)));
        }
        project.save_json(file, &BaselineFile { version: VERSION, findings: Vec::from_iter(entries.values()) })?;
    }
    let mut accepted_count = 0;
    for result in results.iter_mut().filter(|result| has_violations(result)) {
        accepted_count += remove_accepted(result, &mut entries, &mut keys);
    }
    let unused = entries.values().filter(|entry| completed.contains(&entry.check));
    let obsolete = match unused.fold(0_usize, |sum, entry| sum.saturating_add(entry.count)) {
        0 => String::new(),
        count => format!("; {count} more can be removed with `--update-baseline`"),
    };
    let summary = format!("accepts {}{obsolete}", text::format_count(accepted_count, "finding"));
    results.push(CheckResult::new("baseline", Status::Pass, vec![Finding::with_location(file, None, summary)]));
    Ok(results)
}

/// A check that could not run never passes, so a baseline neither accepts nor forgets anything for it.
fn is_comparable(result: &CheckResult) -> bool {
    matches!(result.status, Status::Pass | Status::Warn | Status::Fail)
        && !COMMIT_CHECKS.contains(&result.name.as_str())
        && !is_tool_missing(result)
}

/// Returns the file that violates the check. A constraint whose tool names none is reported at its own declaration,
/// whose line is the same for every cause.
fn get_violating_file(finding: &Finding) -> Option<&str> {
    finding.file.as_deref().filter(|file| !CONSTRAINT_FILES.contains(file))
}

/// Removes durations such as `0.73s` and `12 ms`, which differ between runs of a command.
fn strip_durations(message: &str) -> String {
    static DURATION: LazyLock<Option<regex::Regex>> =
        LazyLock::new(|| regex::Regex::new(r"(?-u)\b\d+(?:\.\d+)? ?(?:m?s|secs?|seconds?)\b").ok());
    DURATION.as_ref().map_or_else(|| message.into(), |duration| duration.replace_all(message, "").into_owned())
}

fn has_violations(result: &CheckResult) -> bool {
    is_comparable(result) && result.status != Status::Pass && !result.findings.is_empty()
}

/// Removes the findings that `entries` accept, decrements their counts, and returns how many there were.
fn remove_accepted(result: &mut CheckResult, entries: &mut Entries, keys: &mut KeyBuilder<'_>) -> usize {
    let (mut accepted, new): (Vec<Finding>, Vec<Finding>) =
        std::mem::take(&mut result.findings).into_iter().partition(|finding| {
            let entry = entries.get_mut(&keys.build_key(&result.name, finding)).filter(|entry| entry.count > 0);
            entry.map(|entry| entry.count -= 1).is_some()
        });
    let accepted_count = accepted.len();
    // A failure that names no file may have a new cause behind the same output, so it stays visible.
    accepted.retain(|finding| get_violating_file(finding).is_none());
    if !new.is_empty() {
        result.findings = new;
    } else if !accepted.is_empty() {
        (result.status, result.findings) = (Status::Warn, accepted);
    } else {
        result.status = Status::Pass;
        result.detail = format!("{} in the baseline", text::format_count(accepted_count, "finding"));
    }
    accepted_count
}

fn parse_entries(bytes: &[u8]) -> Result<Entries> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let with_help = |error: Error| error.with_help("correct it, or delete it and run again with `--update-baseline`");
    if json::parse::<Header>(bytes).map_err(with_help)?.version > VERSION {
        return Err(Error::config("written by a newer version of harness").with_help("upgrade harness"));
    }
    let mut entries = Entries::new();
    json::parse::<BaselineFile<Vec<Entry>>>(bytes)
        .map_err(with_help)?
        .findings
        .into_iter()
        .for_each(|entry| add_entry(&mut entries, entry));
    Ok(entries)
}

fn add_entry(entries: &mut Entries, entry: Entry) {
    let (key, count) = ((entry.check.clone(), entry.file.clone(), entry.fingerprint.clone()), entry.count);
    entries.entry(key).and_modify(|existing| existing.count = existing.count.saturating_add(count)).or_insert(entry);
}

/// Computes the keys of findings, and reads each of their files once.
struct KeyBuilder<'a> {
    project: Project<'a>,
    line_digests: BTreeMap<String, Vec<String>>,
}

impl KeyBuilder<'_> {
    fn build_key(&mut self, check: &str, finding: &Finding) -> Key {
        let fingerprint = match get_violating_file(finding) {
            None => text::compute_digest(strip_durations(&finding.message.replace(self.project.root, "."))),
            Some(file) if SECRET_FILE_CHECKS.contains(&check) => self.compute_secrets_digest(file, &finding.message),
            Some(file) => {
                let line = finding.line.filter(|_| !WHOLE_FILE_CHECKS.contains(&check));
                line.and_then(|line| self.get_line_digest(file, line)).unwrap_or_else(|| {
                    // A message about a whole file often has its size, which changes with each edit.
                    let words = finding.message.split_whitespace();
                    let is_number = |word: &&str| word.trim_end_matches([',', ';', ':', '.']).parse::<u64>().is_ok();
                    text::compute_digest(words.filter(|word| !is_number(word)).collect::<String>())
                })
            }
        };
        (check.into(), finding.file.clone(), fingerprint)
    }

    fn build_entry(&mut self, result: &CheckResult, finding: &Finding) -> Entry {
        let (check, file, fingerprint) = self.build_key(&result.name, finding);
        let message =
            text::collapse_whitespace(&redact::redact_secrets(&finding.message.replace(self.project.root, ".")));
        let message = text::truncate_with_ellipsis(&message, MAX_MESSAGE_CHARS).into_owned();
        Entry { check, file, message, fingerprint, count: 1 }
    }

    /// Returns the digest of `message` and of the lines of `file` that contain a secret, so that a new secret fails.
    fn compute_secrets_digest(&self, file: &str, message: &str) -> String {
        let source = self.project.read_text(file).unwrap_or_default();
        let secret_lines = source.lines().map(str::trim).filter(|line| redact::contains_credential(line));
        text::compute_digest(secret_lines.chain([message]).collect::<BTreeSet<_>>().into_iter().collect::<String>())
    }

    /// Returns the digest of a line without its whitespace, so that reindenting it changes nothing.
    fn get_line_digest(&mut self, file: &str, line: u32) -> Option<String> {
        let digests = self.line_digests.entry(file.into()).or_insert_with(|| {
            let source = self.project.read_text(file).unwrap_or_default();
            let compute_digest = |line: &str| text::compute_digest(line.split_whitespace().collect::<String>());
            text::replace_bare_cr(&source).lines().map(compute_digest).collect()
        });
        digests.get(usize::try_from(line.checked_sub(1)?).ok()?).cloned()
    }
}
