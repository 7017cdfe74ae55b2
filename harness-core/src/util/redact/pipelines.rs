//! Finds the literal text that a shell pipeline writes to a file or passes to a program as a secret.

use std::ops::Range;

use super::lexer::{Lexer, Token, strip_quotes};
use super::programs::find_secret_operand_index;
use super::roles::{Pipeline, Role, get_program_name, has_output_literal, is_file};
use super::values::is_reference;
use super::variables::{VariableSet, split_assignment};
use super::{REDACTION_MARKER, get_span, scripts};

/// The maximum nesting of scripts in strings and heredocs. A deeper script is redacted whole.
const MAX_DEPTH: usize = 8;
/// Each unterminated heredoc costs a pass over the text, so only this many are searched for their terminator.
const MAX_UNTERMINATED_HEREDOCS: usize = 16;

/// Which input to find.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// Input that a program reads as a secret.
    Secrets,
    /// Also input that is written to a file.
    SecretsAndFiles,
}

/// Returns the byte ranges of the input in `text` that `scope` selects.
pub(super) fn find_input_spans(text: &str, scope: Scope) -> Vec<Range<usize>> {
    let mut finder =
        InputFinder { text, scope, spans: Vec::new(), unterminated_count: 0, variables: VariableSet::default() };
    // An assignment precedes its expansion, so a pass that finds a new variable is repeated. The set's size is bounded.
    loop {
        let variable_count = finder.variables.count;
        finder.visit_script(text, 0, false);
        if finder.variables.count == variable_count || !text.contains('=') {
            return finder.spans;
        }
        finder.spans.clear();
        finder.unterminated_count = 0;
    }
}

struct InputFinder<'a> {
    text: &'a str,
    scope: Scope,
    spans: Vec<Range<usize>>,
    unterminated_count: usize,
    /// The variables that the selected input expands. Their assigned values are selected too.
    variables: VariableSet<'a>,
}

/// The position within one simple command.
#[derive(Clone, Copy, Default)]
struct Command<'a> {
    role: Role,
    program: &'a str,
    previous_word: &'a str,
    /// Whether the next word is the value in `--arg name value`.
    expects_value: bool,
    operand_count: usize,
    secret_operand_index: Option<usize>,
}

impl<'a> InputFinder<'a> {
    /// Records `value`. Consecutive words share one span.
    fn add_span(&mut self, value: &'a str) {
        self.variables.add_expansions(value);
        let is_expansion = value.starts_with('$') && (value.ends_with(')') || !value.contains(char::is_whitespace));
        if value.is_empty() || value == REDACTION_MARKER || (is_expansion && is_reference(value)) {
            return;
        }
        let span = get_span(self.text, value);
        match self.spans.last_mut() {
            Some(last) if self.text.get(last.end..span.start) == Some(" ") => last.end = span.end,
            _ => self.spans.push(span),
        }
    }

    fn is_input_redacted(&self, pipeline: Pipeline) -> bool {
        pipeline.reads_secret || (pipeline.writes_file && self.scope == Scope::SecretsAndFiles)
    }

    /// If `is_redirected`, the output of all of `script` is redacted.
    fn visit_script(&mut self, script: &'a str, depth: usize, is_redirected: bool) {
        if depth > MAX_DEPTH {
            return self.add_span(script);
        }
        let mut tokens = Lexer { rest: script };
        let (mut pipeline, mut command) = (Pipeline::analyze(tokens), Command::default());
        let (mut heredocs, mut has_exec_redirect) = ([None; 4], false);
        let (mut group_starts, mut group_depth) = ([script; MAX_DEPTH], 0_usize);
        while let (start, Some(token)) = (tokens.rest, tokens.next()) {
            let is_keyword =
                |keywords: [&str; 3]| command.program.is_empty() && keywords.map(Token::Word).contains(&token);
            pipeline.writes_file |= is_redirected || has_exec_redirect;
            if token == Token::OpenGroup || is_keyword(["{", "do", "if"]) {
                group_starts.get_mut(group_depth).into_iter().for_each(|slot| *slot = tokens.rest);
                group_depth += 1;
            } else if (token == Token::CloseGroup || is_keyword(["}", "done", "fi"])) && group_depth > 0 {
                // The redirection of a group follows its commands, so they are visited again.
                group_depth -= 1;
                let group = group_starts.get(group_depth).and_then(|group| group.get(..group.len() - start.len()));
                if let Some(group) =
                    group.filter(|_| !is_redirected && self.is_input_redacted(Pipeline::analyze(tokens)))
                {
                    self.visit_script(group, depth + 1, true);
                }
            } else if let Token::Word(word) = token {
                self.visit_word(word, &mut command, pipeline, depth);
            }
            match token {
                Token::HereString(word) => self.visit_input(strip_quotes(word), pipeline, depth),
                Token::Heredoc(delimiter) if !delimiter.is_empty() => {
                    heredocs
                        .iter_mut()
                        .filter(|slot| slot.is_none())
                        .take(1)
                        .for_each(|slot| *slot = Some((delimiter, pipeline)));
                }
                Token::StdoutRedirect(target) if command.program == "exec" && command.operand_count == 0 => {
                    has_exec_redirect = is_file(target);
                }
                Token::Pipe => command = Command::default(),
                Token::Separator | Token::Newline | Token::OpenGroup | Token::CloseGroup => {
                    for (delimiter, owner) in
                        heredocs.iter_mut().filter(|_| token == Token::Newline).filter_map(Option::take)
                    {
                        self.visit_heredoc(&mut tokens, delimiter, owner, depth);
                    }
                    (pipeline, command) = (Pipeline::analyze(tokens), Command::default());
                }
                _ => {}
            }
        }
    }

    fn visit_word(&mut self, word: &'a str, command: &mut Command<'a>, pipeline: Pipeline, depth: usize) {
        let (content, is_flag) = (strip_quotes(word), word.starts_with('-') && !word.starts_with("---"));
        let previous_word = std::mem::replace(&mut command.previous_word, word);
        let includes_files = self.scope == Scope::SecretsAndFiles;
        let writes_file = includes_files && pipeline.writes_file;
        if matches!(command.program, "" | "export" | "local" | "declare" | "typeset" | "readonly" | "env")
            && let Some((name, value)) = split_assignment(word)
            && self.variables.contains(name)
        {
            self.add_span(strip_quotes(value));
        }
        let is_named_argument =
            std::mem::replace(&mut command.expects_value, matches!(previous_word, "--arg" | "--argjson"));
        match command.role {
            Role::Printer if self.is_input_redacted(pipeline) && !(is_flag && word.len() <= 3) => {
                self.add_span(content)
            }
            Role::StreamEditor if includes_files && pipeline.edits_in_place && !is_flag && !content.is_empty() => {
                let is_script = previous_word.starts_with('-') && previous_word.ends_with('e');
                if is_script || (command.operand_count == 0 && previous_word != "-f") {
                    self.add_span(content);
                }
            }
            Role::Transformer if writes_file && (is_named_argument || previous_word == "-v") => self.add_span(content),
            // An `awk` script can also redirect its own output.
            Role::Transformer | Role::StreamEditor
                if (writes_file || (includes_files && content.contains("print") && content.contains("> \"")))
                    && has_output_literal(content) =>
            {
                self.add_span(content);
            }
            Role::Shell if content.len() < word.len() => self.visit_script(content, depth + 1, writes_file),
            Role::Other
                if previous_word.starts_with("--")
                    && previous_word.ends_with("command")
                    && content.len() < word.len() =>
            {
                self.visit_script(content, depth + 1, false);
            }
            Role::Interpreter if includes_files => scripts::visit_written_literals(content, |text| self.add_span(text)),
            _ if !word.starts_with('\'') && word.contains("$(") => {
                let substitution = content.split_once("$(").map_or("", |(_, script)| script);
                self.visit_script(substitution, depth + 1, false);
            }
            _ => {}
        }
        if matches!(command.role, Role::Other | Role::Shell) && Role::for_program(word) != Role::Other {
            *command =
                Command { role: Role::for_program(word), program: word, previous_word: word, ..Command::default() };
        } else if command.program.is_empty() || command.program == "sudo" {
            command.program =
                if is_flag || word.contains('=') || word == "then" { command.program } else { get_program_name(word) };
        } else if !is_flag && !content.is_empty() {
            if command.operand_count == 0 {
                command.secret_operand_index = find_secret_operand_index(command.program, word);
            }
            if command.secret_operand_index.is_some_and(|index| command.operand_count >= index) {
                self.add_span(content);
            }
            command.operand_count += 1;
        }
    }

    fn visit_heredoc(&mut self, tokens: &mut Lexer<'a>, delimiter: &str, pipeline: Pipeline, depth: usize) {
        let can_search = self.unterminated_count < MAX_UNTERMINATED_HEREDOCS;
        if let Some(body) = can_search.then(|| tokens.read_heredoc_body(delimiter)).flatten() {
            return self.visit_input(body, pipeline, depth);
        }
        self.unterminated_count += 1;
        // Without a terminator, `<<` may be a shift operator in source code, unless a known program reads it.
        if pipeline.copies_input() && self.is_input_redacted(pipeline) {
            self.add_span(std::mem::take(&mut tokens.rest).trim_end());
        }
    }

    /// Visits a heredoc's body or a here-string.
    fn visit_input(&mut self, input: &'a str, pipeline: Pipeline, depth: usize) {
        match pipeline.consumer {
            Role::Shell if !pipeline.reads_secret => self.visit_script(input, depth + 1, false),
            Role::Interpreter if !pipeline.reads_secret && self.scope == Scope::SecretsAndFiles => {
                scripts::visit_written_literals(input, |text| self.add_span(text));
            }
            _ if self.is_input_redacted(pipeline) => self.add_span(input.trim_end_matches(['\r', '\n'])),
            _ => {}
        }
    }
}
