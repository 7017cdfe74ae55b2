//! Tools whose first operand is a pattern or a script, such as `grep`, `sed` and `awk`.

use super::find::filter_listing;
use super::interpreter::Interpreter;
use super::{AccessKind, CommandOptions, Invocation, ShellValue, is_word_in};

impl Interpreter<'_> {
    pub(crate) fn eval_search(&mut self, invocation: &Invocation, options: &CommandOptions) -> ShellValue {
        let is_grep = invocation.program.ends_with("grep");
        let files =
            options.operands_from(usize::from(!options.has_flag(&["-e", "-f", "--regexp", "--file", "--files"])));
        let quiet = options.has_flag(&[
            "-q",
            "-c",
            "-l",
            "--quiet",
            "--silent",
            "--count",
            "--files",
            "--files-with-matches",
            "--files-without-match",
        ]) || (is_grep && options.has_flag(&["-L"]))
            || (options.has_flag(&["-o"]) && matches_only_names(options.operand_at(0)));
        let kind = if quiet { AccessKind::Load } else { AccessKind::Read };
        let recursive = !is_grep || options.has_flag(&["-r", "-R", "--recursive"]);
        self.consumed_stdin = quiet && files.is_empty();
        let output = filter_listing(invocation, options.has_flag(&["-v", "--invert-match"]));
        if !recursive {
            self.record_accesses(kind, files, false);
            return output;
        }
        let current_directory = ShellValue::from(".");
        let default_roots = [&current_directory];
        let roots = if files.is_empty() && invocation.stdin.is_none() { &default_roots } else { files };
        self.record_accesses(kind, roots, true);
        for name_glob in options.flag_values(&["-g", "--glob", "--iglob", "--include"]) {
            for root in roots {
                if !self.consume_budget(root.text.len() + name_glob.len()) {
                    return output;
                }
                self.record_glob_search(kind, root, name_glob);
            }
        }
        output
    }

    /// Records a search of the file or directory `root`, optionally limited to files that match `name_glob`.
    pub(crate) fn record_search(&mut self, kind: AccessKind, root: &ShellValue, name_glob: Option<&str>) {
        let root = if root.text.is_empty() { &ShellValue::from(".") } else { root };
        self.record_accesses(kind, &[root], true);
        name_glob.into_iter().for_each(|name_glob| self.record_glob_search(kind, root, name_glob));
    }

    fn record_glob_search(&mut self, kind: AccessKind, root: &ShellValue, name_glob: &str) {
        if !name_glob.starts_with('!') && !is_word_in(name_glob, &["*", "**", "**/*"]) {
            self.record_access(
                kind,
                &ShellValue::from_glob([&root.text, "**", name_glob.trim_start_matches("**/")].join("/")),
            );
        }
    }

    pub(crate) fn eval_stream_editor(&mut self, invocation: &Invocation, options: &CommandOptions) {
        let is_sed = invocation.program.ends_with("sed");
        let in_place = match invocation.program.as_str() {
            "jq" => false,
            "awk" | "gawk" | "mawk" => options.flag_value(&["-i"]) == Some("inplace"),
            _ => {
                options.has_flag_or_prefix(&["-i", "--in-place", "--inplace"]) || (is_sed && options.has_flag(&["-I"]))
            }
        };
        // BSD's `sed -i ''` has an empty suffix, and `yq` may start with a subcommand.
        let skips_first =
            options.operands.first().is_some_and(|first| matches!(first.text.as_str(), "" | "e" | "eval"));
        // Each of these flags of `jq` takes two words.
        let pairs = invocation
            .args()
            .iter()
            .filter(|word| is_word_in(&word.text, &["--arg", "--argjson", "--slurpfile", "--rawfile"]));
        let mut first_file = usize::from(skips_first) + 2 * pairs.count();
        let script_flags: &[&str] =
            if is_sed { &["-e", "-f", "--expression", "--file"] } else { &["-f", "--file", "--from-file"] };
        let mut scripts: Vec<_> = options.flag_values(script_flags).collect();
        if scripts.is_empty() {
            scripts.push(options.operand_at(first_file));
            first_file += 1;
        }
        let files = options.operands_from(first_file);
        if invocation.program.ends_with("awk") {
            scripts
                .iter()
                .filter(|script| script.contains("system"))
                .for_each(|script| self.scan_inline_code(invocation, script));
        }
        if in_place {
            self.record_in_place_edit(files, &scripts);
        } else if scripts.iter().any(|script| hides_values(script, options)) {
            self.record_loads(files);
        } else {
            self.record_accesses(AccessKind::Read, files, false);
        }
    }

    /// Records a write to each of `files`. The written text is `new` for a script `s/old/new/`, and otherwise the whole
    /// script.
    pub(crate) fn record_in_place_edit(&mut self, files: &[&ShellValue], scripts: &[&str]) {
        // `/old/d` deletes lines, and so adds no text.
        let scripts = scripts.iter().filter(|script| !(script.starts_with('/') && script.ends_with("/d")));
        let (old, new): (Vec<_>, Vec<_>) =
            scripts.map(|script| parse_substitution(script).unwrap_or(("", script))).unzip();
        let [old, new] = [old, new].map(|parts| parts.join("\n").replace('\\', ""));
        files.iter().for_each(|file| self.record_write(file, &new, Some(&old)));
    }
}

/// Returns `(old, new)` if `script` is a single `s/old/new/`.
fn parse_substitution(script: &str) -> Option<(&str, &str)> {
    let mut chars = script.strip_prefix('s')?.chars();
    let delimiter = chars.next().filter(char::is_ascii_punctuation)?;
    let mut escaped = false;
    let mut parts = chars.as_str().split(|c| {
        let splits = c == delimiter && !escaped;
        escaped = c == '\\' && !escaped;
        splits
    });
    let (old, new, _flags) = (parts.next()?, parts.next()?, parts.next()?);
    parts.next().is_none().then_some((old, new))
}

/// Whether a `sed` or `awk` script drops the value of each `NAME=value`.
fn hides_values(script: &str, options: &CommandOptions) -> bool {
    parse_substitution(script)
        .is_some_and(|(old, new)| is_word_in(old, &["=.*", "=.*$", "=.+"]) && !new.contains(['&', '\\']))
        || (options.flag_value(&["-F"]) == Some("=") && script.replace(' ', "").ends_with("{print$1}"))
}

/// Whether the regular expression `pattern` matches only the name in `NAME=value`.
fn matches_only_names(pattern: &str) -> bool {
    is_word_in(
        pattern.trim_end_matches(['*', '+', '=', '\\']),
        &["^[^=]", "^[^#=]", "^[A-Z_]", "^[A-Z0-9_]", "^[A-Za-z_]", r"^\w"],
    )
}
