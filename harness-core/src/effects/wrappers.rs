//! Programs that run another program.

use super::expand::join_words;
use super::interpreter::Interpreter;
use super::options::get_value_flags;
use super::{AccessKind, CommandOptions, Invocation, ShellValue, is_word_in};
use crate::effects::shell::{SyntaxError, is_variable_name};
use crate::util::file_names::LAUNCHER;

/// Tools that `pnpm`, `yarn` and `bun` start without `exec`, and whose effects are known.
#[rustfmt::skip]
const PACKAGE_TOOLS: &[&str] = &[
    "prisma", "drizzle-kit", "sequelize", "sequelize-cli", "knex", "typeorm", "supabase", "rimraf", "shx", "dotenv",
    "harness", "cdk", "cdktf", "sst", "serverless", "sls", "wrangler", "vercel", "netlify", "firebase",
];

impl Interpreter<'_> {
    /// If `invocation` is a wrapper, evaluates the wrapped command and returns its stdout.
    pub(crate) fn eval_wrapper(&mut self, invocation: &Invocation) -> Option<ShellValue> {
        let program = invocation.program.as_str();
        let (options, rest) = invocation.parse_global_options();
        let skip_words = |count: usize| rest.get(count..).unwrap_or_default();
        // Returns the words that follow one of `subcommands` and its options.
        let after_subcommand = |subcommands: &[&str]| {
            let (_, rest) = rest.split_first().filter(|(first, _)| is_word_in(&first.text, subcommands))?;
            Some(CommandOptions::parse_leading(rest, get_value_flags(program)).1)
        };
        let wrapped = match program {
            "command" | "builtin" => return Some(self.eval_command(rest.to_vec(), invocation.stdin.as_ref())),
            "sudo" | "doas" => {
                return Some(self.eval_child_process(invocation, rest, options.flag_value(&["-D", "--chdir"])));
            }
            "env" => match options.flag_value(&["-S", "--split-string"]) {
                Some(code) => {
                    return Some(self.eval_child_shell(invocation, &[code, &join_words(rest).text].join(" "), &[]));
                }
                None => return Some(self.eval_child_process(invocation, rest, options.flag_value(&["-C", "--chdir"]))),
            },
            "exec" | "nohup" | "nice" | "ionice" | "stdbuf" | "time" | "setsid" | "busybox" | "caffeinate"
            | "strace" | "ltrace" | "unbuffer" | "xvfb-run" | "cross-env" | "shx" | "corepack" | "noglob" => rest,
            // An unknown program may be a wrapper.
            super::unknown::PART => rest,
            "timeout" | "gtimeout" | "taskset" | "chrt" | "chroot" => skip_words(1),
            "flock" => match skip_words(1) {
                [flag, code] if is_word_in(&flag.text, &["-c", "--command"]) => {
                    return Some(self.eval_child_shell(invocation, &code.text, &[]));
                }
                inner => inner,
            },
            "su" | "runuser" | "script" => match invocation.parse_options().flag_value(&["-c", "--command"]) {
                Some(code) => return Some(self.eval_child_shell(invocation, code, &[])),
                None => words_after_separator(invocation.args())?,
            },
            "npx" | "bunx" | "pnpx" | "uvx" => match options.flag_value(&["-c", "--call"]) {
                Some(code) => return Some(self.eval_child_shell(invocation, code, &[])),
                None => rest,
            },
            "watch" => return Some(self.eval_child_shell(invocation, &join_words(rest).text, &[])),
            "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" => {
                return Some(self.eval_shell(invocation, &options, rest));
            }
            // zsh's form is `zargs OPTIONS -- ITEMS -- COMMAND`.
            "zargs" => {
                let mut groups = invocation.args().splitn(3, |word| word.text == "--").skip(1);
                let (items, command) = (groups.next()?, groups.next()?);
                return Some(self.eval_child_process(invocation, &[command, items].concat(), None));
            }
            "xargs" | "parallel" => return Some(self.eval_xargs(invocation, &options, rest)),
            "npm" | "pnpm" | "bun"
                if starts_with_program(rest, if program == "npm" { &["i", "add"] } else { &["i"] }) =>
            {
                let prefix = invocation.words.get(..invocation.words.len() - rest.len())?;
                return Some(self.eval_child_process(
                    invocation,
                    &[prefix, &["install".into()], skip_words(1)].concat(),
                    None,
                ));
            }
            "npm" | "pnpm" | "yarn" | "bun" => {
                let tool = Some(after_subcommand(&["run"]).unwrap_or(rest))
                    .filter(|words| starts_with_program(words, PACKAGE_TOOLS));
                let inner = tool.or_else(|| after_subcommand(&["exec", "x", "dlx"]))?;
                return Some(self.eval_child_process(
                    invocation,
                    inner,
                    options.flag_value(&["-C", "--dir", "--cwd", "--prefix"]),
                ));
            }
            "uv" if rest.first().is_some_and(|word| word.text == "tool") => {
                CommandOptions::parse_leading(skip_words(2), get_value_flags(program)).1
            }
            "uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "pipx" | "rye" | "pixi" | "conda" | "mamba"
            | "micromamba" | "bundle" | "composer" | "rbenv" | "pyenv" | "asdf" => after_subcommand(&["run", "exec"])?,
            "heroku" => {
                let code = join_words(after_subcommand(&["run"])?).text;
                return Some(
                    self.with_remote_scope(|interpreter| interpreter.eval_child_shell(invocation, &code, &[])),
                );
            }
            "direnv" => after_subcommand(&["exec"])?.get(1..)?,
            "dotenv" | "dotenvx" | "mise" | "doppler" | "op" | "infisical" => {
                words_after_separator(invocation.args()).or((program == "dotenv").then_some(rest))?
            }
            "python" => {
                let module = invocation.args().iter().take(3).position(|word| word.text == "-m");
                invocation
                    .args()
                    .get(module.map_or(0, |index| index + 1)..)
                    .filter(|words| module.is_some() || starts_with_program(words, &["manage.py"]))?
            }
            "php" | "ruby" | "sail" if starts_with_program(rest, &["artisan", "console", "rails", "rake"]) => rest,
            "ssh" => {
                let code = join_words(CommandOptions::parse_leading(skip_words(1), get_value_flags(program)).1).text;
                let code = if code.is_empty() { invocation.stdin_text() } else { &code };
                return Some(self.with_remote_scope(|interpreter| interpreter.eval_child_shell(invocation, code, &[])));
            }
            "docker" | "podman" | "docker-compose" | "kubectl" => {
                let inner = match words_after_separator(rest) {
                    Some(inner) if program == "kubectl" => inner,
                    _ => extract_container_command(rest, get_value_flags(program))?,
                };
                return Some(
                    self.with_remote_scope(|interpreter| interpreter.eval_child_process(invocation, inner, None)),
                );
            }
            _ => return None,
        };
        Some(self.eval_child_process(invocation, wrapped, None))
    }

    /// Evaluates `words` (`NAME=value ... program ...`) as a child process, in `directory` if one is given.
    pub(crate) fn eval_child_process(
        &mut self,
        invocation: &Invocation,
        mut words: &[ShellValue],
        directory: Option<&str>,
    ) -> ShellValue {
        self.with_subshell(|interpreter| {
            if let Some(directory) = directory {
                interpreter.scope.cwd = interpreter.resolve_path(directory);
            }
            while let [word, rest @ ..] = words
                && (word.text == "-" || word.text.split_once('=').is_some_and(|(name, _)| is_variable_name(name)))
            {
                interpreter.apply_assignment(word, true);
                words = rest;
            }
            if words.is_empty() {
                ShellValue::unknown()
            } else {
                interpreter.eval_command(words.to_vec(), invocation.stdin.as_ref())
            }
        })
    }

    fn with_remote_scope(&mut self, evaluate: impl FnOnce(&mut Self) -> ShellValue) -> ShellValue {
        self.with_subshell(|interpreter| {
            interpreter.scope.remote = true;
            evaluate(interpreter)
        })
    }

    fn eval_shell(&mut self, invocation: &Invocation, options: &CommandOptions, operands: &[ShellValue]) -> ShellValue {
        match operands {
            _ if options.has_flag(&["-n"]) => ShellValue::default(),
            [code, arguments @ ..] if options.has_flag(&["-c"]) => {
                self.eval_child_shell(invocation, &code.text, arguments)
            }
            [file, arguments @ ..] if file.text.ends_with(LAUNCHER) => {
                self.eval_child_process(invocation, &[&[file.with_text("harness")], arguments].concat(), None)
            }
            [file, ..] if !options.has_flag(&["-s"]) && !is_word_in(&file.text, &["-", "/dev/stdin"]) => {
                self.record_access(AccessKind::Load, file);
                ShellValue::unknown()
            }
            _ => {
                let previous = self.effects.commands.iter().rev().find(|earlier| !earlier.words.is_empty());
                if invocation.stdin.is_some()
                    && previous.is_some_and(|earlier| is_word_in(&earlier.program, &["base64", "base32", "xxd", "rev"]))
                {
                    self.effects.syntax_error.get_or_insert(SyntaxError::Encoded);
                }
                self.with_subshell(|interpreter| interpreter.eval_script(invocation.stdin_text(), None))
            }
        }
    }

    /// Evaluates `code` in a new shell, with `arguments` as `$0`, `$1` and so on.
    pub(crate) fn eval_child_shell(
        &mut self,
        invocation: &Invocation,
        code: &str,
        arguments: &[ShellValue],
    ) -> ShellValue {
        self.with_subshell(|interpreter| {
            interpreter.set_variable("0", arguments.first().cloned().unwrap_or_else(ShellValue::unknown), false);
            interpreter.set_positional_parameters(arguments.get(1..));
            interpreter.eval_script(code, invocation.stdin.as_ref())
        })
    }

    fn eval_xargs(&mut self, invocation: &Invocation, options: &CommandOptions, command: &[ShellValue]) -> ShellValue {
        options
            .flag_values(&["-a", "--arg-file"])
            .for_each(|file| _ = self.record_access(AccessKind::Read, &file.into()));
        let default_placeholder = command.iter().any(|word| word.text.contains("{}")).then_some("{}");
        let placeholder = options.flag_value(&["-I", "-J", "--replace"]).filter(|text| !text.is_empty());
        let (command, items) = match command.iter().position(|word| word.text == ":::") {
            Some(index) => {
                (command.get(..index).unwrap_or_default(), command.iter().skip(index + 1).cloned().collect())
            }
            None => {
                let input = invocation.stdin.clone().unwrap_or_else(ShellValue::unknown);
                let is_line_based = invocation.program == "parallel" || options.has_flag(&["-I", "-i", "--replace"]);
                let items = input.text.split(|c: char| if is_line_based { c == '\n' } else { c.is_whitespace() });
                (command, items.filter(|item| !item.is_empty()).map(|item| input.with_text(item)).collect::<Vec<_>>())
            }
        };
        match placeholder.or(default_placeholder) {
            _ if command.is_empty() && invocation.program == "parallel" => {
                items.iter().for_each(|item| _ = self.eval_child_shell(invocation, &item.text, &[]))
            }
            _ if command.is_empty() => return join_words(&items),
            Some(placeholder) => items.iter().for_each(|item| self.eval_with_placeholder(command, placeholder, item)),
            None => _ = self.with_subshell(|interpreter| interpreter.eval_command([command, &items].concat(), None)),
        }
        ShellValue::unknown()
    }

    /// Evaluates `command` with each `placeholder` replaced by `item`.
    pub(crate) fn eval_with_placeholder(&mut self, command: &[ShellValue], placeholder: &str, item: &ShellValue) {
        let length: usize = command.iter().map(|word| word.text.len() + 1).sum();
        let placeholder_count: usize = command.iter().map(|word| word.text.matches(placeholder).count()).sum();
        if self.consume_budget(placeholder_count.saturating_mul(item.text.len()).saturating_add(length)) {
            let substitute = |word: &ShellValue| match word.text.contains(placeholder) {
                true => item.with_text(word.text.replace(placeholder, &item.text)),
                false => word.clone(),
            };
            self.with_subshell(|interpreter| interpreter.eval_command(command.iter().map(substitute).collect(), None));
        }
    }
}

/// Whether the file name of the first word is in `programs`.
fn starts_with_program(words: &[ShellValue], programs: &[&str]) -> bool {
    words.first().is_some_and(|word| is_word_in(crate::util::path::file_name(&word.text), programs))
}

fn words_after_separator(words: &[ShellValue]) -> Option<&[ShellValue]> {
    words.get(words.iter().position(|word| word.text == "--")? + 1..)
}

/// Extracts `command...` from `[compose] exec|run [options] CONTAINER command...`.
fn extract_container_command<'w>(mut words: &'w [ShellValue], value_flags: &[&str]) -> Option<&'w [ShellValue]> {
    loop {
        let (subcommand, rest) = words.split_first()?;
        words = CommandOptions::parse_leading(rest, value_flags).1;
        match subcommand.text.as_str() {
            "compose" | "container" => {}
            "exec" | "run" => return words.get(1..),
            _ => return None,
        }
    }
}
