//! Translates a `cmd /c` line to Bash, with POSIX programs in place of its built-in commands.

use super::quote_text;
use crate::effects::ShellValue;
use crate::effects::expand::join_words;

enum Token {
    Word(String),
    Operator(&'static str),
}

const OPERATORS: [&str; 11] = ["2>&1", "&&", "||", "&", "|", "2>>", "2>", ">>", ">", "<", "\n"];

fn tokenize_line(mut line: &str, operators: &[&'static str]) -> Vec<Token> {
    let (mut tokens, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    loop {
        let is_operator = |operator: &&&str| {
            !is_quoted && line.starts_with(**operator) && (word.is_none() || !operator.starts_with('2'))
        };
        if let Some(operator) = operators.iter().find(is_operator) {
            tokens.extend(word.take().map(Token::Word).into_iter().chain([Token::Operator(operator)]));
            line = line.trim_prefix(operator);
            continue;
        }
        let mut chars = line.chars();
        match chars.next() {
            None => return tokens.into_iter().chain(word.map(Token::Word)).collect(),
            Some('"') => is_quoted = !is_quoted,
            Some('^') if !is_quoted => word.get_or_insert_default().extend(chars.next()),
            Some(c) if !is_quoted && (c.is_whitespace() || matches!(c, '(' | ')')) => {
                tokens.extend(word.take().map(Token::Word))
            }
            Some(c) => word.get_or_insert_default().push(c),
        }
        line = chars.as_str();
    }
}

/// Splits a Windows command line into its words.
pub(super) fn split_words(line: &str) -> Vec<ShellValue> {
    let to_value = |token| if let Token::Word(word) = token { Some(word.into()) } else { None };
    tokenize_line(line, &[]).into_iter().filter_map(to_value).collect()
}

/// Quotes `word`, leaving its wildcards and `%VARIABLES%` active.
fn translate_word(word: &str) -> String {
    let has_variables = word.matches('%').count().is_multiple_of(2);
    let translate_piece = |(index, piece): (usize, &str)| match piece.to_ascii_uppercase() {
        _ if index % 2 == 0 || !has_variables => piece.split('*').map(quote_text).collect::<Vec<_>>().join("*"),
        name if name == "TEMP" || name == "TMP" => "\"${TMPDIR:-/tmp}\"".into(),
        name if name == "CD" => "\"$PWD\"".into(),
        name => format!("\"${{{}}}\"", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")),
    };
    word.split('%').enumerate().map(translate_piece).collect()
}

/// Removes what precedes the command: `call`, `start`, or the head of an `if` or a `for`.
fn skip_prefixes(mut words: &[String]) -> &[String] {
    while let [first, rest @ ..] = words {
        let is_word = |index: usize, names: &[&str]| {
            rest.get(index).is_some_and(|word| names.iter().any(|name| word.eq_ignore_ascii_case(name)))
        };
        let skipped_count = match first.trim_prefix("@").to_ascii_lowercase().as_str() {
            "call" | "else" => 0,
            "start" => rest.iter().take_while(|word| word.starts_with('/')).count(),
            "for" => rest.iter().position(|word| word.eq_ignore_ascii_case("do")).map_or(rest.len(), |index| index + 1),
            "if" => {
                let test_index = usize::from(is_word(0, &["not"]));
                test_index + 1 + usize::from(is_word(test_index, &["exist", "defined", "errorlevel"]))
            }
            _ => break,
        };
        words = rest.get(skipped_count..).unwrap_or_default();
    }
    words
}

fn translate_command(words: &[String]) -> String {
    let [program, arguments @ ..] = skip_prefixes(words) else { return ":".into() };
    let is_switch = |word: &&String| matches!(word.as_bytes(), [b'/', letter] | [b'/', letter, b':' | b'/', ..] if letter.is_ascii_alphabetic());
    let has_switch =
        |name: &str| arguments.iter().filter(is_switch).any(|word| word.to_ascii_lowercase().contains(name));
    let paths = arguments.iter().filter(|word| !is_switch(word)).map(|word| word.replace('\\', "/"));
    let mut paths: Vec<_> = paths.collect();
    let command = match program.trim_prefix("@").to_ascii_lowercase().as_str() {
        "del" | "erase" if has_switch("/s") => {
            // With `/s`, a pattern applies in every subdirectory.
            for path in paths.iter_mut().filter(|path| path.contains('*')) {
                let (directory, name) = path.rsplit_once('/').unwrap_or((".", path));
                *path = [directory, "/**/", &name.replace("*.*", "*")].concat();
            }
            "rm -rf --"
        }
        "rd" | "rmdir" if has_switch("/s") => "rm -rf --",
        "del" | "erase" => "rm --",
        "rd" | "rmdir" => "rmdir",
        "copy" => "cp --",
        "xcopy" => "cp -r --",
        "move" => "mv --",
        "ren" | "rename" => "mv -n --",
        "type" | "more" => "cat",
        "md" | "mkdir" => "mkdir",
        "cd" | "chdir" | "pushd" => "cd",
        "format" => "mkfs /dev/disk",
        "set" if arguments.is_empty() => "env",
        "set" => "export",
        _ => {
            return [program]
                .into_iter()
                .chain(arguments)
                .map(|word| translate_word(word))
                .collect::<Vec<_>>()
                .join(" ");
        }
    };
    paths.iter().fold(command.into(), |script: String, path| script + " " + &translate_word(path))
}

/// Translates the arguments that follow `/c`.
pub(super) fn translate_arguments(arguments: &[ShellValue]) -> String {
    // The calling shell quotes an argument that has a space, and `cmd` removes the quotes around a whole line.
    let restore_quotes = |word: &ShellValue| match arguments.len() > 1 && word.text.contains(' ') {
        true => word.with_text(format!("\"{}\"", word.text)),
        false => word.clone(),
    };
    let line = join_words(&arguments.iter().map(restore_quotes).collect::<Vec<_>>()).text;
    let (mut script, mut words, mut redirects) = (String::new(), Vec::new(), String::new());
    let mut tokens = tokenize_line(&line, &OPERATORS).into_iter();
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(word) => words.push(word),
            Token::Operator("2>&1") => {}
            Token::Operator(operator) if operator.contains(['<', '>']) => {
                if let Some(Token::Word(file)) = tokens.next() {
                    let file =
                        if file.eq_ignore_ascii_case("nul") { "/dev/null".into() } else { file.replace('\\', "/") };
                    redirects.extend([" ", operator, &translate_word(&file)]);
                }
            }
            Token::Operator(operator) => {
                let separator = if matches!(operator, "&" | "\n") { ";" } else { operator };
                script.extend([
                    &translate_command(&std::mem::take(&mut words)),
                    &std::mem::take(&mut redirects),
                    separator,
                ]);
            }
        }
    }
    script + &translate_command(&words) + &redirects
}
