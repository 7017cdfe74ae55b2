//! Selects the documents that describe the project as it is now, and their lines that do.

use super::Statement;
use crate::config::drift::Drift;
use crate::error::Result;
use crate::formats::markdown::{self, LineIndex};
use crate::util::{path, text};
use crate::validation::drift::claims::ClaimChecker;
use crate::validation::drift::facts::{Facts, file_stem};
use crate::validation::drift::files::{FOREIGN_DIRECTORIES, ProjectFiles};

const MAX_DOCUMENT_BYTES: usize = 1 << 20;
const EXCERPT_CONTEXT_CHARS: usize = 50;
/// How many lines below a statement may list the items that it counts.
const CONTEXT_LINE_COUNT: usize = 20;
const EXTENSIONS: [&str; 5] = ["md", "markdown", "mdx", "rst", "adoc"];
/// The lowercase names of the files that are documentation in any directory.
const DOCUMENT_STEMS: [&str; 6] = ["readme", "claude", "agents", "gemini", "contributing", "architecture"];
/// The lowercase words in the name of a directory that contains documentation.
const DOCUMENTATION_WORDS: [&str; 6] = ["doc", "docs", "documentation", "wiki", "guide", "guides"];
/// The lowercase names of directories whose files are prompts or samples, and describe other projects.
const SAMPLE_DIRECTORIES: [&str; 6] = ["agents", "commands", "examples", "rules", "skills", "templates"];
/// The lowercase words that mark a path or a heading as a record of the past, or as a plan.
const HISTORY_WORDS: &str = "adr adrs archive archived audits blog changelog changes decisions history log migrating \
    migration news plan plans posts proposals releases reports retrospective rfc rfcs roadmap specs superpowers \
    upgrading versioned";

/// A document's lines, without emphasis and backticks. Lines that record the past are empty.
pub(super) struct SourceDocument {
    pub file: String,
    pub lines: Vec<String>,
    /// The lines that record the past.
    history: String,
}

impl SourceDocument {
    fn new(file: &str, content: &str) -> Self {
        let mut lines: Vec<_> =
            content.lines().map(|line| text::collapse_whitespace(&line.replace(['*', '`'], ""))).collect();
        lines.iter_mut().filter(|line| line.contains("drift: ignore")).for_each(String::clear);
        let history = take_history(content, &mut lines);
        Self { file: file.into(), lines, history }
    }

    /// Whether a claim with `pattern` would also apply to the document's history, which `--fix` must not rewrite.
    pub(super) fn matches_history(&self, pattern: &str) -> bool {
        let compile_pattern = || regex::RegexBuilder::new(pattern).case_insensitive(true).build();
        !self.history.is_empty() && compile_pattern().is_ok_and(|regex| regex.is_match(&self.history))
    }

    /// Returns the directory that the document describes: its own, or the one that contains its documentation
    /// directory.
    pub(super) fn get_subject_directory(&self) -> &str {
        let documentation = path::ancestors(&self.file)
            .skip(1)
            .filter(|directory| is_documentation_directory(path::file_name(directory)))
            .last();
        path::parent(documentation.unwrap_or(&self.file)).unwrap_or_default()
    }

    /// Whether the document introduces its project, or says how to set it up.
    pub(super) fn is_introduction(&self) -> bool {
        let stem = file_stem(&self.file).to_lowercase();
        DOCUMENT_STEMS.into_iter().chain(["harness", "install", "setup", "start"]).any(|word| stem.contains(word))
    }

    /// Returns the text of the line at `index` and of those around it, in lowercase. It ends before the next line for
    /// which `is_boundary` is true.
    pub(super) fn get_context(&self, index: usize, is_boundary: impl Fn(&str) -> bool) -> String {
        let lines = self.lines.iter().enumerate().skip(index.saturating_sub(1)).take(CONTEXT_LINE_COUNT);
        let lines = lines.take_while(|(line_index, line)| *line_index <= index || !is_boundary(line));
        lines.map(|(_, line)| line.to_lowercase()).collect::<Vec<_>>().join("\n")
    }

    /// Returns the statement at the byte `offset` of the line at `index`.
    pub(super) fn build_statement(&self, index: usize, offset: usize) -> Statement {
        let line = self.lines.get(index).map_or("", String::as_str);
        let start = line.floor_char_boundary(offset.saturating_sub(EXCERPT_CONTEXT_CHARS));
        let excerpt = text::truncate_with_ellipsis(line.get(start..).unwrap_or_default(), 2 * EXCERPT_CONTEXT_CHARS);
        Statement {
            file: self.file.clone(),
            line: u32::try_from(index + 1).unwrap_or(u32::MAX),
            excerpt: format!("{}{excerpt}", if start == 0 { "" } else { "…" }),
        }
    }
}

/// Reads the documents, shallowest first. One that cannot be read states nothing.
pub(super) fn read_documents(files: &ProjectFiles<'_>, config: &Drift) -> Result<Vec<SourceDocument>> {
    let no_facts = Facts::new();
    let checker = ClaimChecker::new(files, config, &no_facts);
    let mut paths: Vec<_> =
        files.list_all_files()?.iter().filter(|file| is_current_document(file) && !checker.is_exempt(file)).collect();
    paths.sort_by_key(|file| (file.matches('/').count(), !path::file_name(file).starts_with("README")));
    let read_document = |file: &String| {
        let content = files.project.contains_path(file).then(|| files.project.read_text(file).ok())??;
        (content.len() <= MAX_DOCUMENT_BYTES).then(|| SourceDocument::new(file, &text::replace_bare_cr(&content)))
    };
    Ok(paths.into_iter().filter_map(read_document).collect())
}

fn is_current_document(file: &str) -> bool {
    let file = file.to_lowercase();
    let directories = || file.split('/').rev().skip(1);
    let is_documentation = !file.contains('/')
        || DOCUMENT_STEMS.contains(&file_stem(&file))
        || (directories().any(is_documentation_directory)
            && !directories().any(|name| SAMPLE_DIRECTORIES.contains(&name)));
    file.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
        && is_documentation
        && !directories().any(|name| FOREIGN_DIRECTORIES.contains(&name))
        && !is_historical(&file)
}

pub(super) fn is_documentation_directory(name: &str) -> bool {
    name.to_lowercase().split([' ', '-', '_']).any(|word| DOCUMENTATION_WORDS.contains(&word))
}

/// Whether a lowercase path or heading has a word such as `changelog`, a date, or a release number.
fn is_historical(name: &str) -> bool {
    let is_year = |word: &str| word.parse::<u16>().is_ok_and(|year| (2000..2100).contains(&year));
    let is_release = |word: &str| {
        word.starts_with('v') && word.contains('.') && word.chars().skip(1).all(|c| c.is_ascii_digit() || c == '.')
    };
    name.split(|c: char| !c.is_alphanumeric())
        .any(|word| is_year(word) || HISTORY_WORDS.split(' ').any(|known| known == word))
        || name.split([' ', '/', '(', ')', '[', ']', '-', ':']).any(is_release)
        || name.contains("what's new")
}

/// Whether `line` is a release note such as `0.1.0 - Initial release` or `- v1.2: Six adapters`.
fn is_release_note(line: &str) -> bool {
    let line = line.trim_start_matches(['-', '#', ' ']).trim_start_matches('v');
    let note = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let version = line.strip_suffix(note).unwrap_or_default();
    version.trim_matches('.').contains('.') && [":", " - ", " – ", " — ", " ("].iter().any(|gap| note.starts_with(gap))
}

/// Empties the `lines` of `content` that record the past, and returns their text.
fn take_history(content: &str, lines: &mut [String]) -> String {
    let mut history: Vec<_> = lines.iter_mut().filter(|line| is_release_note(line)).map(std::mem::take).collect();
    let line_index = LineIndex::new(content);
    let to_index = |offset| line_index.line_number(offset) as usize - 1;
    // The first heading is the title, which may carry the current version.
    for heading in
        markdown::parse_headings(content).iter().skip(1).filter(|heading| is_historical(&heading.text.to_lowercase()))
    {
        let (first, last) =
            (to_index(heading.body.start.saturating_sub(1)), to_index(heading.body.end.saturating_sub(1)));
        history.extend(lines.iter_mut().take(last + 1).skip(first).map(std::mem::take));
    }
    history.join(" ")
}
