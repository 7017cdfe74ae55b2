//! Detects the failures that a script's exit code hides: those of a pipeline's earlier stages and of earlier commands.
//!
//! `set -e -o pipefail` cannot do this. Dash has no `pipefail`, a closed pipe counts as a failure, and both options
//! change what a script prints and which branch it takes. Instead, each such command reports its exit code on a copy of
//! stderr, and the script's control flow stays as written.

use std::collections::BTreeSet;
use std::ops::Range;

use super::pipelines::{PipelineSource, find_untested_pipelines};
use crate::effects::is_word_in;
use crate::host::{Exit, Output};
use crate::util::{path, text};

/// Starts the line of stderr that reports a hidden failure.
pub(crate) const FAILURE_PREFIX: &str = "harness: an earlier command";
/// Starts a report, which continues with `EXIT_CODE INDEX;`.
const REPORT_PREFIX: &str = "\u{1e}harness-status ";
const SIGPIPE_EXIT_CODE: i32 = 141;
/// Programs that exit with 1 if they find nothing.
const SEARCH_PROGRAMS: &[&str] = &["ack", "ag", "egrep", "fgrep", "grep", "lsof", "pgrep", "rg"];
/// Programs that are conditions when `&&` follows them.
const PREDICATES: &[&str] = &["!", "[", "[[", "cmp", "command", "hash", "test", "type", "which"];

/// A script whose commands report the failures that its exit code would hide.
pub struct InstrumentedScript<'a> {
    /// The script to give to the shell.
    pub text: String,
    probes: Vec<Probe<'a>>,
}

/// A command that reports its exit code.
struct Probe<'a> {
    source: &'a str,
    /// The later stages of its pipeline; empty if it is a whole pipeline.
    readers: &'a str,
    /// Whether its output is piped or assigned, so that a search without a match is an ordinary result.
    is_captured: bool,
}

impl<'a> InstrumentedScript<'a> {
    /// Instruments `script`. It is left unchanged if it hides no exit code or handles exit codes itself.
    pub fn new(script: &'a str) -> Self {
        let is_unused = |descriptor: &u8| {
            ![format!("{descriptor}>"), format!("{descriptor}<")].iter().any(|redirect| script.contains(redirect))
        };
        let is_needed =
            script.contains(['|', ';', '\n']) && !script.contains("set +e") && !script.contains("PIPESTATUS");
        let descriptor = (3..=9).rev().find(is_unused).filter(|_| is_needed);
        let pipelines = descriptor.map(|_| find_untested_pipelines(script)).unwrap_or_default();
        let mut probes = Vec::new();
        // The second field orders the insertions at one offset, so that they nest.
        let mut insertions = BTreeSet::new();
        for (range, probe) in pipelines.iter().flat_map(|pipeline| select_probes(script, pipeline)) {
            let report = format!("__harness_report \"$?\" {}", probes.len());
            let (opening, closing) = match probe.readers {
                // `&& :` keeps the exit code without triggering `set -e`.
                "" => (" { ".into(), format!("; {report} && :; }} ")),
                // A trap also runs when `exit` or `set -e` ends the stage.
                _ => (format!(" ( trap '{report}' EXIT; "), " ) ".into()),
            };
            insertions.extend([(range.start, usize::MAX - range.len(), opening), (range.end, range.len(), closing)]);
            probes.push(probe);
        }
        let Some(descriptor) = descriptor.filter(|_| !probes.is_empty()) else {
            return Self { text: script.into(), probes };
        };
        // No line break is added, so that the shell's messages have the line numbers of `script`.
        let mut text = format!(
            "exec {descriptor}>&2; __harness_report() {{ \
             [ \"$1\" = 0 ] || printf '{REPORT_PREFIX}%s %s;' \"$@\" >&{descriptor}; return \"$1\"; }}; "
        );
        let mut copied_length = 0;
        for (offset, _, insertion) in &insertions {
            text.extend([script.get(copied_length..*offset).unwrap_or_default(), insertion]);
            copied_length = *offset;
        }
        Self { text: text + script.get(copied_length..).unwrap_or_default(), probes }
    }

    /// Removes the reports from `output.stderr`, and replaces exit code 0 with that of the first hidden failure.
    pub fn apply_reports(&self, output: &mut Output) {
        if self.probes.is_empty() {
            return;
        }
        let mut parts = output.stderr.split(REPORT_PREFIX);
        let mut stderr = parts.next().unwrap_or_default().to_owned();
        let mut reports = Vec::new();
        for (report, rest) in parts.filter_map(|part| part.split_once(';')) {
            stderr.push_str(rest);
            reports.extend(report.split_once(' ').and_then(|(code, index)| {
                Some((code.parse::<i32>().ok()?, self.probes.get(index.parse::<usize>().ok()?)?))
            }));
        }
        reports.retain(|(code, probe)| probe.is_failure(*code, &stderr));
        // A search without a match has no message, so that `empty_output` can accept it.
        let described = reports.iter().find(|(code, probe)| !is_empty_search(probe.source, *code));
        if let Some((code, probe)) = described.filter(|_| output.is_success() || stderr.is_empty()) {
            let program = text::truncate_with_ellipsis(get_program(probe.source), 80);
            stderr.insert_str(0, &format!("{FAILURE_PREFIX}, `{program}`, exited with {code}\n"));
        }
        if let Some((code, _)) = described.or(reports.first()).filter(|_| output.is_success()) {
            output.exit = Exit::Code(*code);
        }
        output.stderr = stderr;
    }
}

impl Probe<'_> {
    fn is_failure(&self, code: i32, stderr: &str) -> bool {
        let found_nothing = self.is_captured && matches!(code, 1 | 123) && mentions_search(self.source);
        // Python and Node ignore SIGPIPE and exit with an error message, and xargs reports the signal.
        let has_closed_pipe = (self.readers.split_whitespace().any(|word| word == "head") || is_quiet(self.readers))
            && ["Broken pipe", "EPIPE", "signal 13"].iter().any(|message| stderr.contains(message));
        code != SIGPIPE_EXIT_CODE && !found_nothing && !has_closed_pipe
    }
}

/// Returns the parts of `pipeline` whose failure neither ends the script nor is expected by it.
fn select_probes<'a>(script: &'a str, pipeline: &PipelineSource) -> Vec<(Range<usize>, Probe<'a>)> {
    let Some((last_stage, earlier_stages)) = pipeline.stages.split_last() else { return Vec::new() };
    let slice = |range: Range<usize>| script.get(range).unwrap_or_default();
    let whole = earlier_stages.first().unwrap_or(last_stage).start..last_stage.end;
    let (source, last_source, rest) = (slice(whole.clone()), slice(last_stage.clone()), slice(whole.end..script.len()));
    let is_negated = get_program(source) == "!";
    let is_condition = rest.strip_prefix("&&").is_some_and(|next| {
        is_negated
            || is_word_in(get_program(last_source), PREDICATES)
            || is_search(last_source)
            || is_quiet(last_source) && get_program(last_source) == "git"
            || is_word_in(get_program(next), &["{", "break", "continue", "exit", "return"])
    });
    let mut probes = Vec::new();
    for stage in earlier_stages.iter().filter(|_| !is_negated && !is_condition) {
        let source = slice(stage.clone());
        // `$(ls *.log 2>/dev/null | wc -l)` expects the error, and setting a trap would reset `$?`.
        if !(pipeline.is_called && source.contains("2>/dev/null") || source.contains("$?")) {
            probes.push((stage.clone(), Probe { source, readers: slice(stage.end..whole.end), is_captured: true }));
        }
    }
    let next_command = rest.split(['\n', ';']).map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    let is_status_hidden = rest.contains(['\n', ';']) && next_command.is_some_and(|next| !next.contains("$?"));
    // The commands inside a compound command have their own probes.
    let is_compound = is_word_in(get_program(last_source), &["{", "case", "for", "function", "if", "until", "while"]);
    if is_status_hidden && !is_condition && !is_compound && !pipeline.is_called && !last_source.contains("()") {
        let source = if is_negated { source } else { last_source };
        let is_captured = pipeline.is_piped || source.replace('"', "").contains("=$(");
        probes.push((whole, Probe { source, readers: "", is_captured }));
    }
    probes
}

/// Whether `code` means only that the search that ends `script` printed no match.
pub(crate) fn ends_with_empty_search(script: &str, code: i32) -> bool {
    let last_pipeline = find_untested_pipelines(script).pop();
    let last_stage = last_pipeline.and_then(|mut pipeline| script.get(pipeline.stages.pop()?));
    last_stage.is_some_and(|source| is_empty_search(source, code))
}

fn is_empty_search(source: &str, code: i32) -> bool {
    // xargs exits with 123 if its command exits with 1.
    matches!(code, 1 | 123) && is_search(source) && !is_quiet(source)
}

fn get_program(source: &str) -> &str {
    let mut words = source.split([' ', '\t', '\n', ';']).filter(|word| !word.is_empty());
    path::file_name(words.find(|word| !word.contains('=')).unwrap_or_default())
}

fn is_search(source: &str) -> bool {
    let program = get_program(source);
    is_word_in(program, SEARCH_PROGRAMS) || is_word_in(program, &["find", "git", "xargs"]) && mentions_search(source)
}

fn mentions_search(source: &str) -> bool {
    source.split([' ', '\t', '\n', '(']).any(|word| is_word_in(path::file_name(word), SEARCH_PROGRAMS))
}

/// Whether the command prints no result, so that only its exit code matters.
fn is_quiet(source: &str) -> bool {
    source.replace("> ", ">").split_whitespace().any(|word| {
        matches!(word, "--quiet" | "--silent" | ">/dev/null")
            || word.starts_with('-') && !word.starts_with("--") && word.contains('q')
    })
}
