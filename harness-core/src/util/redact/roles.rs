//! Determines what a shell pipeline does with its input.

use super::lexer::{Lexer, Token, strip_quotes};
use super::names::{is_password_name, is_secret_name};

/// What a program does with its arguments and its standard input.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Other,
    /// Prints its arguments.
    Printer,
    /// Copies its input to its output.
    Filter,
    /// Writes its input to a file.
    FileWriter,
    /// Edits files with the script in its arguments, if it has the flag `-i`.
    StreamEditor,
    /// Prints what the script in its arguments computes from its input.
    Transformer,
    /// Runs its input or an argument as shell commands.
    Shell,
    /// Runs its input or an argument in another language.
    Interpreter,
}

impl Role {
    pub(super) fn for_program(word: &str) -> Self {
        match get_program_name(word) {
            "echo" | "printf" | "yes" | "Write-Output" => Self::Printer,
            "cat" | "envsubst" | "base64" => Self::Filter,
            "tee" | "dd" | "sponge" | "patch" | "apply_patch" | "apply" | "ed" | "crontab" | "Out-File"
            | "Set-Content" | "Add-Content" => Self::FileWriter,
            "sed" | "gsed" | "perl" | "yq" => Self::StreamEditor,
            "jq" | "gojq" | "jaq" | "awk" | "gawk" | "mawk" | "nawk" => Self::Transformer,
            "sh" | "bash" | "zsh" | "dash" | "ssh" | "su" | "eval" | "cmd" | "cmd.exe" | "pwsh" | "powershell"
            | "powershell.exe" => Self::Shell,
            "python" | "python3" | "node" | "bun" | "deno" | "ruby" | "php" | "psql" | "mysql" | "sqlite3" => {
                Self::Interpreter
            }
            _ => Self::Other,
        }
    }
}

/// The facts about one pipeline that decide which of its text is redacted.
#[derive(Clone, Copy, Default)]
pub(super) struct Pipeline {
    pub writes_file: bool,
    pub reads_secret: bool,
    pub edits_in_place: bool,
    /// The role of the last program that runs code, or else `Filter` if a program copies its input.
    pub consumer: Role,
}

impl Pipeline {
    /// Reads the pipeline at the start of `tokens`.
    pub(super) fn analyze(tokens: Lexer<'_>) -> Self {
        let (mut pipeline, mut role, mut previous_word) = (Self::default(), Role::Other, "");
        for token in tokens {
            match token {
                Token::Word(word) if role != Role::Printer => {
                    role = pipeline.record_word(role, previous_word, word);
                    previous_word = word;
                }
                Token::StdoutRedirect(target) => pipeline.writes_file |= is_file(target),
                Token::Pipe => role = Role::Other,
                Token::Separator | Token::Newline | Token::OpenGroup | Token::CloseGroup => break,
                _ => {}
            }
        }
        pipeline
    }

    /// Records `word` of a command whose role so far is `role`, and returns the command's new role.
    fn record_word(&mut self, role: Role, previous_word: &str, word: &str) -> Role {
        if role == Role::StreamEditor {
            let is_short_flag = word.starts_with('-') && !word.starts_with("--");
            self.edits_in_place |= (is_short_flag && word.contains('i')) || word.starts_with("--in");
        }
        if !matches!(role, Role::Other | Role::Shell) {
            return role;
        }
        self.reads_secret |= is_secret_reader(previous_word, word);
        let script = strip_quotes(word);
        if role == Role::Shell && script.len() < word.len() {
            // In `ssh host 'cat > file'`, the nested command receives the input.
            let nested = Self::analyze(Lexer { rest: script });
            self.reads_secret |= nested.reads_secret;
            if nested.copies_input() {
                (self.consumer, self.writes_file) = (nested.consumer, self.writes_file || nested.writes_file);
            }
            return role;
        }
        let new_role = Role::for_program(word);
        self.writes_file |= new_role == Role::FileWriter && (word != "apply" || previous_word == "git");
        match new_role {
            Role::Other => return role,
            Role::Shell | Role::Interpreter => self.consumer = new_role,
            Role::Filter | Role::FileWriter if self.consumer == Role::Other || role == Role::Shell => {
                self.consumer = new_role;
            }
            _ => {}
        }
        new_role
    }

    /// Whether the pipeline's input is data that a known program copies, as opposed to code.
    pub(super) fn copies_input(self) -> bool {
        matches!(self.consumer, Role::Filter | Role::FileWriter)
    }
}

pub(super) fn get_program_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word).trim_start_matches('`')
}

pub(super) fn is_file(target: &str) -> bool {
    !target.is_empty() && !target.starts_with("/dev/")
}

/// Whether `word` shows that its command reads a secret from standard input.
fn is_secret_reader(previous_word: &str, word: &str) -> bool {
    let stem = ["-stdin", "-fd"].iter().find_map(|suffix| word.strip_suffix(suffix));
    stem.is_some_and(is_secret_name)
        || matches!(
            word,
            "--with-token"
                | "login"
                | "chpasswd"
                | "kinit"
                | "cryptsetup"
                | "secret-tool"
                | "passwd"
                | "smbpasswd"
                | "argon2"
                | "htpasswd"
        )
        || matches!(
            (previous_word, word),
            ("sudo", "-S" | "-kS" | "--stdin")
                | ("secret" | "secrets", "set" | "put" | "create" | "versions")
                | ("pass" | "gopass", "insert")
                | ("env", "add")
        )
        || (matches!(word, "-" | "stdin" | "/dev/stdin") && is_password_name(previous_word.trim_end_matches("-file")))
}

/// Whether `script`, an argument of `jq`, `awk` or `sed`, has a string literal or a substitution.
pub(super) fn has_output_literal(script: &str) -> bool {
    let starts_substitution = |(index, _): (usize, &str)| {
        let (before, after) = script.split_at(index);
        !before.ends_with(char::is_alphabetic) && matches!(after.as_bytes(), [_, b'/' | b'|' | b'#' | b',' | b'@', ..])
    };
    script.contains('"') || script.match_indices('s').any(starts_substitution)
}
