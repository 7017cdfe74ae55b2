//! Finds what keeps a test from running: a marker on the test, on a group around it or on its file.

use std::ops::Range;

use super::language::{Syntax, contains_word};
use super::outline::{Definition, Outline, Role};

/// Parts of the name of a marker that takes a condition.
const CONDITIONAL_PARTS: [&str; 7] = ["If", "if", "Unless", "On", "For", "assume", "importor"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SkipKind {
    Skip,
    /// The test still runs on some machines, or for some of its cases.
    Conditional,
    /// The test passes when its body fails, which is also how a test of an error is written.
    ExpectedFailure,
    /// A Rust `cfg` attribute, with the hash of its last word or string.
    Configuration(u64),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Skip<'a> {
    pub kind: SkipKind,
    pub line: u32,
    pub marker: &'a str,
}

impl<'a> Outline<'a> {
    fn build_skip(&self, kind: SkipKind, index: usize) -> Skip<'a> {
        let marker = self.tokens.text(index);
        let is_conditional = kind == SkipKind::Skip && CONDITIONAL_PARTS.iter().any(|part| marker.contains(part));
        Skip { kind: if is_conditional { SkipKind::Conditional } else { kind }, line: self.tokens.line(index), marker }
    }

    /// Returns the markers of `definition` itself. For `None`, returns those of the file.
    pub(super) fn find_skips(&self, definition: Option<&Definition<'a>>) -> Vec<Skip<'a>> {
        let Some(definition) = definition else {
            let mut skips = self.find_scope_skips(0..self.tokens.len());
            skips.extend(self.find_build_constraint());
            return skips;
        };
        let mut skips: Vec<_> = definition.header.clone().filter_map(|index| self.parse_attribute(index)).collect();
        if definition.role == Role::Group {
            skips.extend(self.find_scope_skips(definition.body.clone()));
            let is_uncollected = self.language.syntax == Syntax::Python
                && !["Test", "Base"].iter().any(|prefix| definition.name.starts_with(prefix))
                && !definition.name.ends_with("Mixin")
                && self.tokens.text(definition.header.end + 2) == "{"
                && self.source.matches(definition.name).nth(1).is_none();
            skips.extend(is_uncollected.then(|| self.build_skip(SkipKind::Skip, definition.header.end + 1)));
            // Maven selects classes by name. Gradle does not.
            let is_unselected = self.language.syntax == Syntax::Java
                && definition.parent.is_none()
                && !["Test", "IT", "Spec", "Base"].iter().any(|part| definition.name.contains(part))
                && self.tokens.find_text(definition.header.clone(), "abstract").is_none();
            skips.extend(is_unselected.then(|| self.build_skip(SkipKind::Conditional, definition.header.end + 1)));
        } else if definition.role == Role::Test {
            skips.extend(self.find_skip_calls(definition.body.clone()));
        }
        skips
    }

    pub(super) fn find_skip_calls(&self, range: Range<usize>) -> impl Iterator<Item = Skip<'a>> {
        let start = range.start;
        range.filter(|index| self.is_skip_call(*index)).map(move |index| {
            let is_nested = self.tokens.parent(index).is_some_and(|open| open >= start);
            self.build_skip(if is_nested { SkipKind::Conditional } else { SkipKind::Skip }, index)
        })
    }

    fn is_skip_call(&self, index: usize) -> bool {
        let tokens = &self.tokens;
        let receivers = "pytest self unittest t b f tb this ctx context test Assume Assumptions )";
        tokens.text(index + 1) == "("
            && contains_word(self.language.skip_calls, tokens.text(index))
            && match (tokens.text_before(index, 1), tokens.text_before(index, 2)) {
                (".", ")") => tokens.text_before(index, 4) == "T",
                (".", receiver) => contains_word(receivers, receiver),
                _ => self.language.syntax != Syntax::JavaScript,
            }
    }

    pub(super) fn parse_attribute(&self, index: usize) -> Option<Skip<'a>> {
        let tokens = &self.tokens;
        let value = if matches!(tokens.text(index + 1), "=" | ":") { tokens.text(index + 2) } else { "" };
        let kind = match (self.language.syntax, tokens.text(index)) {
            (Syntax::Java, "enabled") if value == "false" => SkipKind::Skip,
            (Syntax::Java, "expected") if !value.is_empty() => SkipKind::ExpectedFailure,
            (Syntax::Rust, "should_panic") => SkipKind::ExpectedFailure,
            (Syntax::Rust, "cfg") => {
                let condition = tokens.iter_terms(tokens.get_contents(index + 1)).last()?;
                match condition.text {
                    "test" => return None,
                    "any" | "false" | "FALSE" => SkipKind::Skip,
                    _ => SkipKind::Configuration(condition.hash),
                }
            }
            (_, word) if contains_word(self.language.skip_attributes, word) && value != "false" => {
                // A marker inside a table of cases applies to one case, which may be new.
                let is_in_table = std::iter::successors(tokens.parent(index), |open| tokens.parent(*open))
                    .any(|open| contains_word("parametrize each", tokens.text_before(open, 1)));
                (!is_in_table).then_some(SkipKind::Skip)?
            }
            (Syntax::Python, name) if tokens.text_before(index, 1) == "@" && self.is_skip_alias(name) => {
                SkipKind::Conditional
            }
            _ => return None,
        };
        Some(self.build_skip(kind, index))
    }

    /// Whether the file assigns a skip marker to `name`, as in `requires_git = pytest.mark.skipif(...)`.
    fn is_skip_alias(&self, name: &str) -> bool {
        name != "pytest" && self.source.contains(&format!("\n{name} = pytest.mark.skip"))
    }

    /// Finds the statements directly in `range` that disable every test in it.
    fn find_scope_skips(&self, range: Range<usize>) -> Vec<Skip<'a>> {
        let tokens = &self.tokens;
        let parse_statement = |index: usize| match (self.language.syntax, tokens.text(index)) {
            (Syntax::Python, "pytestmark") => {
                let end = tokens.iter_following(index).find(|next| tokens.text(*next) == ";")?;
                (index..end).find_map(|index| self.parse_attribute(index))
            }
            (Syntax::Python, "__test__") if tokens.text(index + 2) == "False" => {
                Some(self.build_skip(SkipKind::Skip, index))
            }
            (Syntax::Python, "skip") if self.is_skip_call(index) && tokens.text_before(index, 3) != "@" => {
                Some(self.build_skip(SkipKind::Skip, index))
            }
            (Syntax::JavaScript, "before" | "beforeEach" | "beforeAll") if tokens.text(index + 1) == "(" => {
                let call = tokens.get_contents(index + 1).find(|inner| self.is_skip_call(*inner))?;
                Some(self.build_skip(SkipKind::Conditional, call))
            }
            (Syntax::Rust, "#") if tokens.text(index + 1) == "!" => self.parse_attribute(index + 3),
            _ => None,
        };
        tokens.iter_top_level(range).filter_map(parse_statement).collect()
    }

    fn find_build_constraint(&self) -> Option<Skip<'a>> {
        if self.language.syntax != Syntax::Go {
            return None;
        }
        let lines = crate::util::text::strip_bom(self.source).lines().zip(1..self.tokens.line(0));
        let is_constraint = |text: &str| text.starts_with("//go:build") || text.starts_with("// +build");
        let mut constraints = lines.filter(|(text, _)| is_constraint(text) && !text.contains("go1."));
        constraints.next().map(|(text, line)| Skip { kind: SkipKind::Conditional, line, marker: text.trim() })
    }

    /// Returns the line of the marker that makes the runner skip every test but `definition`.
    pub(super) fn find_focus(&self, definition: &Definition<'a>) -> Option<u32> {
        let is_applicable = self.language.syntax == Syntax::JavaScript && definition.role != Role::Helper;
        let start = definition.header.start;
        self.tokens.find_text(start..start + 3, "only fit fdescribe").filter(|_| is_applicable).map(|token| token.line)
    }
}
