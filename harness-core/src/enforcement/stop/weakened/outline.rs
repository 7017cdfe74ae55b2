//! Finds the tests, helper functions and test groups of a file.

use std::ops::Range;

use super::language::{Language, Syntax, contains_word, is_python_test_module, is_test_path, split_file_name};
use super::tokenizer::tokenize;
use super::tokens::{Kind, Tokens};

const JAVASCRIPT_GROUPS: &str = "describe context suite xdescribe xcontext fdescribe";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Test,
    Helper,
    /// A class, a module or a `describe` block.
    Group,
}

#[derive(Clone, Debug)]
pub(super) struct Definition<'a> {
    pub role: Role,
    pub name: &'a str,
    pub line: u32,
    /// The attributes, decorators and modifiers before the name.
    pub header: Range<usize>,
    pub body: Range<usize>,
    /// The index of the enclosing definition.
    pub parent: Option<usize>,
}

impl Definition<'_> {
    pub(super) fn range(&self) -> Range<usize> {
        self.header.start..self.body.end
    }
}

/// One version of a file that contains test code.
pub(super) struct Outline<'a> {
    pub path: &'a str,
    pub source: &'a str,
    pub language: &'static Language,
    pub tokens: Tokens<'a>,
    pub definitions: Vec<Definition<'a>>,
    /// The tokens that are test code: all of a test file, or the test modules and functions of a Rust source file.
    pub test_ranges: Vec<Range<usize>>,
}

impl<'a> Outline<'a> {
    pub(super) fn parse(path: &'a str, source: &'a str, language: &'static Language) -> Self {
        let tokens = tokenize(source, language.syntax);
        let mut outline = Self { path, source, language, tokens, definitions: Vec::new(), test_ranges: Vec::new() };
        let mut enclosing: Vec<(usize, Definition<'a>)> = Vec::new();
        let is_test_file = is_test_path(path);
        outline.test_ranges.extend(is_test_file.then_some(0..outline.tokens.len()));
        for index in 0..outline.tokens.len() {
            if !outline.tokens.has_kind(index, Kind::Word) {
                continue;
            }
            let Some(mut definition) = outline.parse_definition(index) else { continue };
            enclosing.retain(|(_, outer)| index < outer.body.end);
            // What a test defines is part of its body.
            if enclosing.iter().any(|(_, outer)| outer.role == Role::Test || index < outer.body.start) {
                continue;
            }
            definition.parent = enclosing.last().map(|(parent, _)| *parent);
            if outline.test_ranges.last().is_none_or(|range| range.end <= index) {
                let is_test_module = outline.tokens.find_text(definition.header.clone(), "test").is_some()
                    || (definition.role == Role::Group && definition.name.contains("test"));
                if definition.role != Role::Test && !is_test_module {
                    continue;
                }
                outline.test_ranges.push(definition.range());
            }
            enclosing.push((outline.definitions.len(), definition.clone()));
            outline.definitions.push(definition);
        }
        outline
    }

    /// Iterates over `definition` and the definitions around it, innermost first.
    pub(super) fn iter_scopes<'s>(
        &'s self,
        definition: &'s Definition<'a>,
    ) -> impl Iterator<Item = &'s Definition<'a>> {
        std::iter::successors(Some(definition), |inner| self.definitions.get(inner.parent?))
    }

    /// Returns the tokens of the Python class around `definition` that precede its first member, such as shared fields.
    pub(super) fn get_group_preamble(&self, definition: &Definition<'a>) -> Range<usize> {
        match definition.parent.and_then(|parent| self.definitions.get(parent..)) {
            Some([group, first, ..]) if self.language.syntax == Syntax::Python => {
                group.header.start..first.header.start
            }
            _ => 0..0,
        }
    }

    fn parse_definition(&self, index: usize) -> Option<Definition<'a>> {
        let tokens = &self.tokens;
        match (self.language.syntax, tokens.text(index)) {
            (Syntax::Python | Syntax::Java, "class") | (Syntax::Rust, "mod") if tokens.text_before(index, 1) != "." => {
                self.parse_block(index, index + 1, Role::Group)
            }
            (Syntax::Python, "def") | (Syntax::Rust, "fn") | (Syntax::JavaScript, "function") => {
                self.parse_block(index, index + 1, Role::Helper)
            }
            (Syntax::Go, "func") if tokens.parent(index).is_none() => {
                let has_receiver = tokens.text(index + 1) == "(";
                self.parse_block(
                    index,
                    if has_receiver { tokens.skip_group(index + 1) } else { index + 1 },
                    Role::Helper,
                )
            }
            (Syntax::Java, name) if tokens.text(index + 1) == "(" => {
                let is_method = matches!(tokens.text(tokens.skip_group(index + 1)), "{" | "throws")
                    && !contains_word("if for while switch catch try synchronized", name)
                    && !matches!(tokens.text_before(index, 1), "new" | ".");
                is_method.then(|| self.parse_block(index, index, Role::Helper))?
            }
            (Syntax::Rust, name) if tokens.text(index + 1) == "!" && name.contains("test") => {
                // A macro that defines a test: `name_test!(test_name, ...)`.
                let (name, line, body) = (tokens.text(index + 3), tokens.line(index), tokens.get_contents(index + 2));
                let (role, header, body) = (Role::Test, self.find_header(index), index + 5..body.end);
                (tokens.text(index + 4) == "," && !body.is_empty()).then_some(Definition {
                    role,
                    name,
                    line,
                    header,
                    body,
                    parent: None,
                })
            }
            (Syntax::JavaScript, "const" | "let") if tokens.text(index + 2) == "=" => {
                let is_function = |next: usize| matches!(tokens.text(next), "=>" | "function");
                let arrow = tokens.iter_following(index + 3).take(5).find(|next| is_function(*next))?;
                let value_start = if tokens.text(index + 3) == "async" { index + 4 } else { index + 3 };
                let is_direct = matches!(tokens.text(value_start), "(" | "function") || arrow == value_start + 1;
                let has_block = tokens.text(arrow) == "function" || tokens.text(arrow + 1) == "{";
                (is_direct && has_block).then(|| self.parse_block(index, index + 1, Role::Helper))?
            }
            (Syntax::JavaScript, _) => self.parse_test_call(index),
            _ => None,
        }
    }

    /// Parses a definition whose body is the first block after its name.
    fn parse_block(&self, keyword_index: usize, name_index: usize, role: Role) -> Option<Definition<'a>> {
        let tokens = &self.tokens;
        if !tokens.has_kind(name_index, Kind::Word) || tokens.text(name_index) == "func" {
            return None;
        }
        let is_type_literal = |index: usize| matches!(tokens.text_before(index, 1), "interface" | "struct");
        let is_end = |index: &usize| matches!(tokens.text(*index), "{" | ";") && !is_type_literal(*index);
        let open = tokens.iter_following(name_index).find(is_end).filter(|open| tokens.text(*open) == "{")?;
        let (name, header) = (tokens.text(name_index), self.find_header(keyword_index));
        let role = if role == Role::Helper && self.is_test_function(name, header.clone()) { Role::Test } else { role };
        let (line, body) = (tokens.line(name_index), tokens.get_contents(open));
        Some(Definition { role, name, line, header, body, parent: None })
    }

    fn find_header(&self, keyword_index: usize) -> Range<usize> {
        let tokens = &self.tokens;
        let is_boundary = |index: usize| matches!(tokens.text(index), ";" | "{");
        let find_start = |end: usize| tokens.iter_preceding(end).take_while(|index| !is_boundary(*index)).last();
        let mut start = keyword_index;
        if !matches!(self.language.syntax, Syntax::Go | Syntax::JavaScript) {
            start = find_start(start).unwrap_or(start);
        }
        // Each Python decorator is a statement.
        while self.language.syntax == Syntax::Python && tokens.text_before(start, 1) == ";" {
            let Some(decorator) = find_start(start - 1).filter(|first| tokens.text(*first) == "@") else { break };
            start = decorator;
        }
        start..keyword_index
    }

    fn is_test_function(&self, name: &str, header: Range<usize>) -> bool {
        let has_word = |list: &str| self.tokens.find_text(header.clone(), list).is_some();
        match self.language.syntax {
            Syntax::Python => {
                is_python_test_module(split_file_name(self.path).0) && name.starts_with("test") && !has_word("fixture")
            }
            Syntax::Go => ["Test", "Fuzz"]
                .iter()
                .filter_map(|prefix| name.strip_prefix(prefix))
                .any(|suffix| suffix != "Main" && !suffix.starts_with(|first: char| first.is_lowercase())),
            Syntax::Java => {
                let is_junit3 =
                    name.starts_with("test") && has_word("public") && self.source.contains("junit.framework");
                (is_junit3 || has_word(self.language.test_attributes)) && !has_word("private static")
            }
            Syntax::Rust => header.clone().any(|index| {
                contains_word(self.language.test_attributes, self.tokens.text(index))
                    && matches!(self.tokens.text_before(index, 1), "[" | "::")
            }),
            Syntax::JavaScript => false,
        }
    }

    /// Parses `it.modifier(table)("name", options, callback)` and its shorter forms.
    pub(super) fn parse_test_call(&self, index: usize) -> Option<Definition<'a>> {
        let tokens = &self.tokens;
        let is_method = tokens.text_before(index, 1) == "." && !contains_word("t Deno", tokens.text_before(index, 2));
        if is_method || !matches!(tokens.text(index + 1), "(" | ".") {
            return None;
        }
        let is_group = |index: usize| contains_word(JAVASCRIPT_GROUPS, tokens.text(index));
        if !is_group(index) && !contains_word(self.language.test_attributes, tokens.text(index)) {
            return None;
        }
        let mut open = index + 1;
        let modifiers = "each for only concurrent sequential serial parallel describe";
        while tokens.text(open) == "." {
            let modifier = tokens.text(open + 1);
            if !contains_word(modifiers, modifier) && !contains_word(self.language.skip_attributes, modifier) {
                return None;
            }
            let has_argument = contains_word("each for skipIf runIf", modifier);
            open = if has_argument { tokens.skip_group(open + 2) } else { open + 2 };
        }
        let arguments = tokens.split_range(tokens.get_contents(open), &[","]);
        let title = arguments.first().filter(|_| tokens.text(open) == "(")?;
        let end = tokens.partner(open);
        let callback = arguments.iter().skip(1).find(|argument| tokens.text(argument.start) != "{");
        if callback.is_none() && !tokens.has_kind(title.start, Kind::String) {
            return None;
        }
        let callback = callback.cloned().unwrap_or(end..end);
        let block = callback.end.checked_sub(1).filter(|last| tokens.text(*last) == "}" && !callback.is_empty());
        Some(Definition {
            role: if is_group(index) || is_group(index + 2) { Role::Group } else { Role::Test },
            name: tokens.text(title.start).trim_matches(['"', '\'', '`']),
            line: tokens.line(index),
            header: index..callback.start,
            body: block.map_or(callback, |close| tokens.get_contents(tokens.partner(close))),
            parent: None,
        })
    }
}
