//! The regular expressions of guard rules. They run in linear time, and are compiled only for a text that contains a
//! literal that a match requires.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use memchr::memmem;
use regex::{Regex, RegexBuilder};

use super::pattern_analysis::{can_span_lines, find_misplaced_anchor, find_required_literals, requires_newline};

const MAX_COMPILED_BYTES: usize = 10 << 20;
const MAX_CACHED_PATTERNS: usize = 1024;
/// Finding the longest match may scan the rest of the text, so finding all of them takes quadratic time. After this
/// many matches, each one ends as early as possible.
const MAX_GREEDY_MATCHES: usize = 256;

/// How the source of a [`Pattern`] is interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PatternKind {
    Literal,
    /// A regular expression in which `^` and `$` match at each line.
    MultiLine,
    /// A regular expression in which `^` and `$` match only at the ends of the text.
    WholeText,
}

pub(crate) struct Pattern {
    source: String,
    kind: PatternKind,
    required_literals: Option<Vec<String>>,
    may_ignore_case: bool,
    regex: OnceCell<Option<Regex>>,
}

impl Pattern {
    /// Returns the pattern for `source` from a cache of this thread. It is not compiled yet.
    pub(crate) fn from_source(source: &str, kind: PatternKind) -> Rc<Self> {
        thread_local! {
            static CACHE: RefCell<HashMap<(String, PatternKind), Rc<Pattern>>> = RefCell::default();
        }
        let create_pattern = || {
            let has_case_flag =
                |group: &str| group.chars().take_while(char::is_ascii_alphabetic).any(|flag| flag == 'i');
            Rc::new(Self {
                source: source.into(),
                kind,
                required_literals: match kind {
                    PatternKind::Literal => Some(vec![source.into()]),
                    _ => find_required_literals(source),
                },
                may_ignore_case: kind != PatternKind::Literal && source.split("(?").skip(1).any(has_case_flag),
                regex: OnceCell::new(),
            })
        };
        CACHE.with_borrow_mut(|cache| {
            if cache.len() >= MAX_CACHED_PATTERNS {
                cache.clear();
            }
            Rc::clone(cache.entry((source.into(), kind)).or_insert_with(create_pattern))
        })
    }

    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.find_matches(text).next().is_some()
    }

    /// Yields the byte range of each match in `text`.
    pub(crate) fn find_matches<'a>(&'a self, text: &'a str) -> Box<dyn Iterator<Item = Range<usize>> + 'a> {
        if self.kind == PatternKind::Literal {
            let starts = memmem::find_iter(text.as_bytes(), self.source.as_bytes());
            return Box::new(starts.map(|start| start..start + self.source.len()));
        }
        let compile = || compile_regex(&self.source, self.kind == PatternKind::MultiLine).ok();
        let regex = self.may_match(text).then(|| self.regex.get_or_init(compile).as_ref()).flatten();
        Box::new(regex.into_iter().flat_map(move |regex| find_regex_matches(regex, text)))
    }

    /// Whether a match in a file can depend on more than one line.
    pub(crate) fn can_span_lines(&self) -> bool {
        if self.kind == PatternKind::Literal { self.source.contains('\n') } else { can_span_lines(&self.source) }
    }

    /// Whether `text` contains a literal that a match requires. It compiles nothing.
    pub(crate) fn may_match(&self, text: &str) -> bool {
        let Some(literals) = &self.required_literals else { return true };
        if self.may_ignore_case {
            let text = text.to_lowercase();
            return literals.iter().any(|literal| text.contains(&literal.to_lowercase()));
        }
        literals.iter().any(|literal| text.contains(literal))
    }
}

/// Yields the matches in linear time. After [`MAX_GREEDY_MATCHES`], a range is only the last character of its match.
fn find_regex_matches<'a>(regex: &'a Regex, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut greedy_matches = regex.find_iter(text).take(MAX_GREEDY_MATCHES);
    let (mut offset, mut count) = (0, 0);
    std::iter::from_fn(move || {
        count += 1;
        let range = if count <= MAX_GREEDY_MATCHES {
            greedy_matches.next()?.range()
        } else {
            let end = (offset <= text.len()).then(|| regex.shortest_match_at(text, offset))??;
            text.floor_char_boundary(end.saturating_sub(1)).max(offset)..end
        };
        let next_character_len = text.get(range.end..)?.chars().next().map_or(1, char::len_utf8);
        offset = range.end + if range.is_empty() { next_character_len } else { 0 };
        Some(range)
    })
}

fn compile_regex(source: &str, is_multi_line: bool) -> Result<Regex, regex::Error> {
    tracing::debug!(source_bytes = source.len(), "guard pattern compiled");
    RegexBuilder::new(source).multi_line(is_multi_line).size_limit(MAX_COMPILED_BYTES).build()
}

/// Returns why `source` is invalid, as the predicate of a sentence, and how to correct it.
pub(super) fn validate_pattern(source: &str, is_for_one_line: bool) -> Result<(), (String, &'static str)> {
    if source.contains('\u{8}') {
        return Err((r"contains a backspace, which is what `\b` means in double quotes".into(), "use single quotes"));
    }
    let describe_error = |cause: String| {
        let help = r"write `\` before a literal bracket or operator; in place of look-around, use `unless`";
        (format!("is not a regular expression: {cause} in `{source}`"), help)
    };
    let parsed = regex_syntax::parse(source).map_err(|error| match error {
        regex_syntax::Error::Parse(error) => describe_error(error.kind().to_string()),
        regex_syntax::Error::Translate(error) => describe_error(error.kind().to_string()),
        other => describe_error(other.to_string()),
    })?;
    if parsed == regex_syntax::hir::Hir::fail() {
        return Err((format!("can never match: `{source}`"), "correct its character class"));
    }
    if let Some(anchor) = find_misplaced_anchor(&parsed) {
        let cause = format!("has a `{anchor}` that can never match: `{source}`");
        return Err((cause, r"write `\$` or `\^` for the character itself"));
    }
    if is_for_one_line && requires_newline(&parsed) {
        return Err((format!("can never match a single line: `{source}`"), r"remove the `\n`"));
    }
    let size_error = |_| (format!("compiles to more than 10 MiB: `{source}`"), "use smaller repetition counts");
    compile_regex(source, true).map(drop).map_err(size_error)
}
