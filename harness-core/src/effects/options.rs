//! Parses arguments into flags and operands, like `getopt`.

use super::{ShellValue, is_word_in};

/// As the first of a program's value flags, says that `-abc` is one flag.
const NO_FLAG_CLUSTERS: &str = "-*";

/// The flags and operands of a command.
#[derive(Clone, Debug, Default)]
pub struct CommandOptions<'a> {
    flags: Vec<Flag<'a>>,
    /// The words that are neither a flag nor known to be the value of one.
    pub operands: Vec<&'a ShellValue>,
    /// The number of operands before `--`, or `None` if there is no `--`.
    pub separator_index: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Flag<'a> {
    /// The name without leading dashes.
    name: &'a str,
    is_long: bool,
    value: Option<&'a str>,
    /// The index of the operand that directly follows the flag, and so may be its value.
    next_operand_index: Option<usize>,
}

impl Flag<'_> {
    fn is_in(&self, flag_set: &[&str]) -> bool {
        let dashes = if self.is_long { "--" } else { "-" };
        flag_set.iter().any(|flag| flag.strip_prefix(dashes) == Some(self.name))
    }
}

impl<'a> CommandOptions<'a> {
    /// Parses all of `words`. The flags in `value_flags` take a value.
    pub fn parse(mut words: &'a [ShellValue], value_flags: &[&str]) -> Self {
        let mut options = Self::default();
        while let [word, rest @ ..] = words {
            words = rest;
            if options.separator_index.is_some() || !is_flag(&word.text) {
                options.operands.push(word);
            } else {
                options.parse_flag_word(&word.text, &mut words, value_flags);
            }
        }
        options
    }

    /// Parses `words` up to the first operand, and returns the options with the remaining words.
    pub fn parse_leading(mut words: &'a [ShellValue], value_flags: &[&str]) -> (Self, &'a [ShellValue]) {
        let mut options = Self::default();
        while let [word, rest @ ..] = words
            && is_flag(&word.text)
            && options.separator_index.is_none()
        {
            words = rest;
            options.parse_flag_word(&word.text, &mut words, value_flags);
        }
        (options, words)
    }

    fn parse_flag_word(&mut self, word: &'a str, rest: &mut &'a [ShellValue], value_flags: &[&str]) {
        if word == "--" {
            self.separator_index = Some(self.operands.len());
            return;
        }
        // Some programs use a single dash for long flags.
        let is_long = || value_flags.first() == Some(&NO_FLAG_CLUSTERS) || is_word_in(word, value_flags);
        let long = word.strip_prefix("--").or_else(|| word.get(1..).filter(|_| word.len() > 2 && is_long()));
        if let Some(long) = long {
            let (name, value) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
            self.flags.push(Flag { name, is_long: word.starts_with("--"), value, next_operand_index: None });
        } else {
            let mut cluster = word.get(1..).unwrap_or_default();
            while let Some((name, after)) = cluster.chars().next().and_then(|c| cluster.split_at_checked(c.len_utf8()))
            {
                let mut flag = Flag { name, is_long: false, value: None, next_operand_index: None };
                cluster = after;
                // In `value_flags`, `-u?` marks a flag that takes a value only when it is attached.
                let takes_value =
                    |listed: &str| listed.strip_prefix('-').map(|spec| spec.trim_end_matches('?')) == Some(name);
                if !after.is_empty() && value_flags.iter().copied().any(takes_value) {
                    flag.value = Some(std::mem::take(&mut cluster));
                }
                self.flags.push(flag);
            }
        }
        if let (Some(flag), [next, after @ ..]) = (self.flags.last_mut().filter(|flag| flag.value.is_none()), *rest) {
            if flag.is_in(value_flags) {
                flag.value = Some(&next.text);
                *rest = after;
            } else if !is_flag(&next.text) {
                flag.next_operand_index = Some(self.operands.len());
            }
        }
    }

    /// Whether any flag in `flag_set` is present.
    pub fn has_flag(&self, flag_set: &[&str]) -> bool {
        self.flags.iter().any(|flag| flag.is_in(flag_set))
    }

    /// Like [`has_flag`](Self::has_flag), but also accepts a prefix of a long flag, as git and the GNU tools do.
    pub fn has_flag_or_prefix(&self, flag_set: &[&str]) -> bool {
        let long_names = || flag_set.iter().filter_map(|flag| flag.strip_prefix("--"));
        let abbreviates = |flag: &Flag| {
            flag.is_long && flag.name.len() > 1 && long_names().any(|long_name| long_name.starts_with(flag.name))
        };
        self.has_flag(flag_set) || self.flags.iter().any(abbreviates)
    }

    /// How many times the flags in `set` are given.
    pub fn count_flag(&self, set: &[&str]) -> usize {
        self.flags.iter().filter(|flag| flag.is_in(set)).count()
    }

    /// Whether every flag that is present is in `flag_set`.
    pub fn has_only_flags(&self, flag_set: &[&str]) -> bool {
        self.flags.iter().all(|flag| flag.is_in(flag_set))
    }

    /// Returns the values of the flags in `flag_set`.
    pub fn flag_values(&self, flag_set: &[&str]) -> impl Iterator<Item = &'a str> {
        self.flags.iter().filter(move |flag| flag.is_in(flag_set)).filter_map(|flag| flag.value)
    }

    /// Returns the value of the last flag that is in `flag_set`.
    pub fn flag_value(&self, flag_set: &[&str]) -> Option<&'a str> {
        self.flag_values(flag_set).last()
    }

    /// Returns the text of the operand at `index`, or `""` if there is none.
    pub fn operand_at(&self, index: usize) -> &'a str {
        self.operands.get(index).map_or("", |operand| &operand.text)
    }

    /// Returns the operands from `index` on.
    pub fn operands_from(&self, index: usize) -> &[&'a ShellValue] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// Whether the operands start with `words`. An operand that may be a flag's value can be skipped.
    pub fn starts_with<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> bool {
        let mut operands = self.operands_with_ambiguity();
        words.into_iter().all(|word| {
            operands.find(|(text, maybe_value)| *text == word || !maybe_value).is_some_and(|(text, _)| text == word)
        })
    }

    /// Yields each operand, and whether it may instead be the value of the preceding flag.
    pub fn operands_with_ambiguity(&self) -> impl Iterator<Item = (&'a str, bool)> {
        let mut after_flags = self.flags.iter().filter_map(|flag| flag.next_operand_index).peekable();
        let operands = self.operands.iter().enumerate();
        operands.map(move |(index, operand)| (operand.text.as_str(), after_flags.next_if_eq(&index).is_some()))
    }

    /// Yields each flag with its dashes, and its value or the operand that may be its value.
    pub fn iter_flags(&self) -> impl Iterator<Item = (String, Option<&'a str>)> {
        self.flags.iter().map(|flag| {
            let value = flag.value.or_else(|| flag.next_operand_index.map(|index| self.operand_at(index)));
            ([if flag.is_long { "--" } else { "-" }, flag.name].concat(), value)
        })
    }
}

fn is_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Returns the flags of `program` that take a value.
#[rustfmt::skip]
pub(super) fn get_value_flags(program: &str) -> &'static [&'static str] {
    match program {
        "git" => &["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"],
        "harness" => &["--dir", "--format"],
        "sudo" | "doas" => &[
            "-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "-U", "-r", "-t", "--user", "--group", "--host", "--prompt",
            "--chdir", "--role", "--type",
        ],
        "env" => &["-u", "-C", "-P", "-S", "--unset", "--chdir", "--split-string"],
        "timeout" => &["-s", "-k", "--signal", "--kill-after"],
        "nice" | "ionice" | "watch" => &["-n", "-c", "--adjustment", "--class", "--interval"],
        "stdbuf" => &["-i", "-o", "-e"],
        "time" => &["-f", "-o", "--format", "--output"],
        "exec" => &["-a"],
        "flock" => &["-w", "-E", "-c", "--timeout", "--command"],
        "strace" | "ltrace" => &["-o", "-e", "-p", "-s"],
        "xargs" | "parallel" => &[
            "-I", "-J", "-n", "-P", "-L", "-s", "-d", "-E", "-a", "-j", "-R", "-S", "--max-args", "--max-procs",
            "--delimiter", "--arg-file", "--jobs",
        ],
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" => &["-o", "-O", "--rcfile", "--init-file"],
        "su" | "runuser" | "script" => &["-c", "-s", "-u", "-g", "--command", "--shell", "--user"],
        "ssh" => &[
            "-b", "-c", "-D", "-E", "-e", "-F", "-I", "-i", "-J", "-L", "-l", "-m", "-O", "-o", "-p", "-Q", "-R", "-S",
            "-W", "-w",
        ],
        "npx" | "bunx" | "pnpx" => &["-p", "-c", "--package", "--call"],
        "npm" => &["-C", "-c", "--prefix", "--workspace", "--package", "--call", "--registry"],
        "pnpm" | "yarn" | "bun" => &["-C", "-F", "--dir", "--cwd", "--filter", "--package"],
        "uv" | "uvx" | "pipx" => &[
            "-p", "--python", "--with", "--from", "--spec", "--project", "--directory", "--extra", "--group",
            "--package", "--env-file",
        ],
        "poetry" | "conda" | "mamba" | "micromamba" => &["-n", "-p", "-C", "--name", "--prefix", "--directory"],
        "dotenv" | "dotenvx" => &["-e", "-f", "-v", "-c"],
        "docker" | "podman" | "docker-compose" => &[
            "-e", "-u", "-w", "-v", "-p", "-f", "-H", "-l", "-m", "--env", "--user", "--workdir", "--volume",
            "--publish", "--file", "--host", "--name", "--network", "--env-file", "--entrypoint", "--platform",
            "--mount", "--project-name", "--profile", "--context", "--label", "--index",
        ],
        "kubectl" | "oc" => &[
            "-n", "-c", "-l", "-f", "-o", "--namespace", "--container", "--context", "--kubeconfig", "--selector",
            "--filename", "--output", "--grace-period", "--field-selector", "--timeout",
        ],
        "terraform" | "tofu" | "terragrunt" | "nomad" => &[
            NO_FLAG_CLUSTERS, "-var", "-var-file", "-target", "-replace", "-state", "-parallelism", "-lock-timeout",
            "--var", "--var-file", "--target",
        ],
        "aws" => &["--profile", "--region", "--endpoint-url", "--output", "--query", "--cli-read-timeout"],
        "cdk" => &["--require-approval"],
        "heroku" => &["-a", "-r", "--app", "--remote"],
        "gh" | "glab" => &["-X", "--method"],
        "crontab" => &["-u"],
        "mkfs" => &["-t", "--type"],
        "cp" | "mv" | "ln" => &["-t", "-S", "--target-directory", "--suffix"],
        "install" => &["-t", "-m", "-o", "-g", "--target-directory", "--mode", "--owner", "--group"],
        "rsync" => &["-e", "-f", "--rsh", "--exclude", "--include", "--filter", "--exclude-from", "--files-from"],
        "scp" => &["-i", "-P", "-o", "-F", "-J", "-l", "-c"],
        "fd" => &["-e", "-t", "-E", "-d", "-S", "--extension", "--type", "--exclude", "--max-depth", "--size"],
        "head" | "tail" => &["-n", "-c", "--lines", "--bytes"],
        "cut" => &["-d", "-f", "-c", "-b", "--delimiter", "--fields"],
        "sort" => &["-o", "-k", "-t", "-S", "-T", "--output", "--key"],
        "nl" => &["-b", "-n", "-s", "-v", "-w", "-i"],
        "truncate" | "shred" => &["-s", "-r", "-n", "--size", "--reference"],
        "touch" => &["-d", "-r", "-t", "--date", "--reference"],
        "mkdir" => &["-m", "--mode"],
        "mktemp" => &["-p", "--suffix"],
        "base64" => &["-w", "-o", "--wrap", "--output"],
        "sed" | "gsed" => &["-e", "-f", "-l", "-i?", "--expression", "--file"],
        "awk" | "gawk" | "mawk" => &["-F", "-v", "-f", "-i", "--file"],
        "jq" | "yq" => &["-f", "--from-file", "--indent"],
        "grep" | "egrep" | "fgrep" | "zgrep" | "ag" | "ack" => &[
            "-e", "-f", "-m", "-A", "-B", "-C", "-d", "--regexp", "--file", "--max-count", "--include", "--exclude",
            "--exclude-dir", "--context", "--ignore", "--after-context", "--before-context", "--binary-files",
        ],
        "rg" => &[
            "-e", "-f", "-m", "-A", "-B", "-C", "-g", "-t", "-T", "-r", "-j", "-M", "-E", "-d", "--regexp", "--file",
            "--max-count", "--glob", "--iglob", "--type", "--type-not", "--replace", "--context", "--after-context",
            "--before-context", "--max-depth", "--max-columns", "--sort", "--color", "--max-filesize", "--type-add",
            "--ignore-file", "--threads", "--engine",
        ],
        "perl" | "ruby" => &["-e", "-E", "-I", "-M", "-r", "-i?"],
        "python" => &["-c", "-m", "-W", "-X"],
        "node" | "deno" => &["-e", "-p", "-pe", "-r", "--eval", "--print", "--require"],
        "php" => &["-r", "-d"],
        "curl" => &[
            "-o", "-d", "-F", "-T", "-H", "-X", "-u", "-A", "-e", "-w", "-b", "-c", "-m", "--output", "--data",
            "--data-binary", "--data-raw", "--form", "--upload-file", "--header", "--request", "--json",
        ],
        "wget" => &["-O", "-P", "-o", "--output-document", "--directory-prefix", "--post-file"],
        "tar" => &["-f", "-C", "-T", "-X", "--file", "--directory", "--exclude"],
        "unzip" => &["-d", "-x"],
        "read" => &["-a", "-d", "-n", "-N", "-p", "-t", "-u"],
        "patch" => &["-p", "-i", "-d", "-o", "--input", "--directory", "--output"],
        "psql" => &[
            "-c", "-d", "-f", "-h", "-p", "-U", "--command", "--dbname", "--file", "--host", "--port", "--username",
        ],
        "mysql" | "mariadb" => &[
            "-e", "-D", "-h", "-P", "-u", "-p?", "--execute", "--database", "--host", "--port", "--user",
        ],
        "openssl" => &["-in", "-out", "-keyout"],
        "migrate" => &[NO_FLAG_CLUSTERS],
        _ => &[],
    }
}
