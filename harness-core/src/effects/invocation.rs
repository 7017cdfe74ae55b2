//! A program invocation and its expanded arguments.

use std::fmt;

use super::options::{self, CommandOptions};
use super::{UnknownParts, display_word, unknown};
use crate::util::typed_path::AbsolutePath;

/// An expanded word, or a command's stdout.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShellValue {
    /// The text. `display_word` shows the parts that are not known.
    pub text: String,
    /// Whether `text` contains unquoted wildcards, which expand to the matching paths.
    pub is_glob: bool,
    /// Whether an unknown part comes from a variable that the command line did not set.
    pub uses_inherited_variable: bool,
    /// Whether it contains the whole value of such a variable, and that variable has a secret's name.
    pub uses_secret_variable: bool,
}

impl ShellValue {
    pub(super) fn unknown() -> Self {
        Self::from(unknown::PART)
    }

    pub(super) fn from_glob(text: String) -> Self {
        Self { text, is_glob: true, ..Self::default() }
    }

    /// Returns a value with the given `text` and the flags of `self`.
    pub(super) fn with_text(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..*self }
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.is_glob |= other.is_glob;
        self.uses_inherited_variable |= other.uses_inherited_variable;
        self.uses_secret_variable |= other.uses_secret_variable;
    }

    pub(super) fn is_known(&self) -> bool {
        !self.text.has_unknown_part()
    }
}

impl<T: Into<String>> From<T> for ShellValue {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// One invocation of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invocation {
    /// The program name in lower case, without directory, version or `.exe`.
    pub program: String,
    /// The program as written, followed by its arguments.
    pub words: Vec<ShellValue>,
    /// The environment variables that the command line sets, each as `NAME=value`.
    pub env: Vec<String>,
    /// The working directory.
    pub cwd: AbsolutePath,
    /// The working directory if a preceding unchecked `cd` fails.
    pub fallback_cwd: Option<AbsolutePath>,
    /// The piped or redirected stdin.
    pub stdin: Option<ShellValue>,
    /// Whether stdout is captured by a command substitution.
    pub captured: bool,
    /// Whether stdout is redirected to a file.
    pub is_redirected: bool,
    /// Whether it is between backquotes in quoted text or a heredoc, where it may be meant as a Markdown code span.
    pub is_code_span: bool,
    /// Whether it runs on another host or in a container, where paths name other files.
    pub is_remote: bool,
    /// The index in the call's commands of the wrapper that starts it, such as `sudo` or `uv run`.
    pub wrapper_index: Option<usize>,
}

impl Invocation {
    /// Creates an invocation from `words`: the program, followed by its arguments.
    pub fn new(words: Vec<ShellValue>) -> Self {
        let file = words.first().and_then(|word| word.text.rsplit(['/', '\\']).next()).unwrap_or_default();
        let mut program = file.split_once('@').map_or(file, |(name, _)| name).to_ascii_lowercase();
        if let Some(name) = program.strip_suffix(".exe").or_else(|| program.strip_suffix(".cmd")) {
            program.truncate(name.len());
        }
        if program.starts_with("python") {
            program.truncate(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').len());
        }
        Self { program, words, ..Self::default() }
    }

    /// Returns the words after the program.
    pub fn args(&self) -> &[ShellValue] {
        self.words.get(1..).unwrap_or_default()
    }

    /// Parses the flags and operands. For git, parsing starts at the subcommand.
    pub fn parse_options(&self) -> CommandOptions<'_> {
        if self.program != "git" {
            return CommandOptions::parse(self.args(), options::get_value_flags(&self.program));
        }
        let (_, rest) = self.parse_global_options();
        CommandOptions::parse(rest, super::git::get_value_flags(rest.first().map_or("", |subcommand| &subcommand.text)))
    }

    /// Parses the options before the first operand, and returns them with the remaining words.
    pub fn parse_global_options(&self) -> (CommandOptions<'_>, &[ShellValue]) {
        CommandOptions::parse_leading(self.args(), options::get_value_flags(&self.program))
    }

    pub(super) fn stdin_text(&self) -> &str {
        self.stdin.as_ref().map_or("", |input| &input.text)
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, word) in self.words.iter().enumerate() {
            let quote = if word.text.is_empty() || word.text.contains(char::is_whitespace) { "'" } else { "" };
            write!(out, "{}{quote}{}{quote}", if index == 0 { "" } else { " " }, display_word(&word.text))?;
        }
        Ok(())
    }
}
