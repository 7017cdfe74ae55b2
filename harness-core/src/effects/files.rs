//! File accesses of common command-line tools.

use super::find::{eval_ls, filter_listing};
use super::interpreter::Interpreter;
use super::{AccessKind, CommandOptions, Invocation, ShellValue, is_word_in, unknown};
use crate::util::path;

impl Interpreter<'_> {
    /// Records the paths that `invocation` accesses, and returns its stdout.
    pub(crate) fn eval_file_tool(&mut self, invocation: &Invocation) -> ShellValue {
        let options = invocation.parse_options();
        let operands = options.operands.as_slice();
        let recursive = || options.has_flag_or_prefix(&["-r", "-R", "--recursive"]);
        match invocation.program.as_str() {
            "cat" if operands.iter().all(|file| file.text == "-") => {
                return invocation.stdin.clone().unwrap_or_default();
            }
            // This prints only the variable names, not their values.
            "cut" if options.flag_value(&["-d"]) == Some("=") && options.flag_value(&["-f"]) == Some("1") => {
                self.record_loads(operands)
            }
            "ssh-add" | "wg" => self.record_loads(&[]),
            "gh" if options.operand_at(0) == "secret" => self.record_loads(&[]),
            "head" | "tail" | "sort" | "uniq" | "tac" => {
                self.record_accesses(AccessKind::Read, operands, false);
                self.record_output_flags(&options, &["-o", "--output"]);
                return filter_listing(invocation, !matches!(invocation.program.as_str(), "head" | "tail"));
            }
            "cat" | "nl" | "less" | "more" | "most" | "bat" | "batcat" | "cut" | "paste" | "join" | "comm" | "rev"
            | "fold" | "fmt" | "pr" | "column" | "expand" | "strings" | "od" | "xxd" | "hexdump" | "hd" | "base64"
            | "base32" | "zcat" | "iconv" | "sdiff" | "colordiff" | "view" | "shuf" => {
                self.record_accesses(AccessKind::Read, operands, false);
            }
            "diff" if !options.has_flag(&["-q", "--brief"]) => {
                self.record_accesses(AccessKind::Read, operands, recursive())
            }
            "diff" | "cmp" | "wc" | "md5sum" | "sha1sum" | "sha256sum" | "sha512sum" | "shasum" | "cksum" => {
                self.record_loads(operands)
            }
            "vi" | "vim" | "nvim" | "nano" | "emacs" | "ed" | "ex" => {
                self.record_accesses(AccessKind::Write, operands, false)
            }
            "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack" => {
                return self.eval_search(invocation, &options);
            }
            "sed" | "gsed" | "awk" | "gawk" | "mawk" | "jq" | "yq" => self.eval_stream_editor(invocation, &options),
            "perl" | "ruby" | "python" | "node" | "deno" | "bun" | "php" => {
                self.eval_script_interpreter(invocation, &options)
            }
            "rm" => self.record_accesses(AccessKind::Delete, operands, recursive()),
            "rimraf" | "del-cli" => self.record_accesses(AccessKind::Delete, operands, true),
            "rmdir" | "unlink" => self.record_accesses(AccessKind::Delete, operands, false),
            "trash" | "trash-put" => self.record_accesses(AccessKind::Move, operands, true),
            "shred" if options.has_flag(&["-u", "--remove"]) => {
                self.record_accesses(AccessKind::Delete, operands, false)
            }
            "shred" => operands.iter().for_each(|file| self.record_overwrite(file)),
            "truncate" if !options.flag_value(&["-s", "--size"]).is_some_and(|size| size.starts_with(['+', '>'])) => {
                operands.iter().for_each(|file| self.record_overwrite(file));
            }
            "touch" | "truncate" | "mkdir" | "dos2unix" | "unix2dos" => {
                self.record_accesses(AccessKind::Write, operands, false);
            }
            "chmod" | "chown" | "chgrp" => {
                // In `chmod -x FILE` the mode looks like a flag.
                let files = options.operands_from(usize::from(!options.has_flag(&["-r", "-w", "-x", "--reference"])));
                self.record_accesses(AccessKind::Write, files, false);
            }
            "tee" | "sponge" => {
                let replaces = options.has_flag(&["-a", "--append"]).then_some("");
                operands.iter().for_each(|file| self.record_write(file, invocation.stdin_text(), replaces));
                return invocation.stdin.clone().unwrap_or_default();
            }
            "install" if options.has_flag(&["-d", "--directory"]) => {
                self.record_accesses(AccessKind::Write, operands, false)
            }
            "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => self.record_transfer(&invocation.program, &options),
            "dd" => self.eval_dd(operands),
            "tar" | "zip" | "unzip" | "gzip" | "gunzip" | "bzip2" | "xz" => self.eval_archiver(invocation, &options),
            "curl" | "wget" => self.eval_http_client(invocation, &options),
            "openssl" => self.eval_openssl(invocation, &options),
            "patch" | "apply_patch" | "applypatch" => self.eval_patch(invocation, &options),
            "find" => return self.eval_find(invocation),
            "fd" | "fdfind" => return self.eval_fd(invocation),
            "ls" => return eval_ls(&options),
            "git" => return self.eval_git(invocation, &options),
            // As in `npm config get cache` and `go env GOCACHE`.
            _ if invocation.captured
                && invocation.args().iter().any(|word| word.text.to_ascii_lowercase().ends_with("cache")) =>
            {
                return [unknown::PART, "/cache"].concat().into();
            }
            _ => {
                if let Some(command) = super::unknown_wrappers::find_wrapped_command(invocation) {
                    return self.eval_child_process(invocation, command, None);
                }
            }
        }
        ShellValue::unknown()
    }

    fn record_output_flags(&mut self, options: &CommandOptions, flags: &[&str]) {
        options.flag_values(flags).for_each(|file| _ = self.record_access(AccessKind::Write, &file.into()));
    }

    /// Records a `cp`-like command, whose operands are sources and a destination file or directory.
    pub(crate) fn record_transfer(&mut self, program: &str, options: &CommandOptions) {
        let target_directory = options.flag_value(&["-t", "--target-directory"]).map(ShellValue::from);
        let current_directory = ShellValue::from(".");
        let (target, sources) = match (&target_directory, options.operands.as_slice()) {
            (Some(directory), sources) => (directory, sources),
            (None, sources @ [_]) if program == "ln" => (&current_directory, sources),
            (None, [sources @ .., target]) if !sources.is_empty() => (*target, sources),
            _ => return,
        };
        if program == "rsync" && options.has_flag(&["-n", "--dry-run"]) {
            return;
        }
        let is_local = |file: &ShellValue| !matches!(program, "rsync" | "scp") || !file.text.contains(':');
        let recursive = program == "mv" || options.has_flag(&["-r", "-R", "-a", "--recursive", "--archive"]);
        let target_is_directory = target_directory.is_some()
            || sources.len() > 1
            || target.text.ends_with('/')
            || matches!(path::file_name(&target.text), "." | "..");
        for source in sources {
            if !self.consume_budget(self.scope.cwd.len() + target.text.len()) {
                return;
            }
            let copies_contents = source.text.ends_with("/.") || (program == "rsync" && source.text.ends_with('/'));
            let name = if copies_contents { "" } else { path::file_name(source.text.trim_end_matches('/')) };
            let path_in_target = source.with_text([&target.text, name].join("/"));
            let written = if target_is_directory || source.is_glob { &path_in_target } else { target };
            let destination = self.resolve_path(&written.text);
            if program != "ln"
                && is_local(source)
                && let Some(access) =
                    self.record_access(if program == "mv" { AccessKind::Move } else { AccessKind::Read }, source)
            {
                access.recursive = recursive;
                access.destination = is_local(target).then(|| destination.into());
            }
            if is_local(target) {
                let keeps_target = options.has_flag(&["--no-clobber", "--backup", "--ignore-existing"])
                    || match program {
                        "ln" => !options.has_flag(&["-f", "--force"]),
                        "scp" => false,
                        "rsync" | "install" => options.has_flag(&["-b"]),
                        _ => options.has_flag(&["-n", "-b", "-i"]) || options.flag_value(&["--update"]) == Some("none"),
                    };
                if let Some(access) = self.record_access(AccessKind::Write, written) {
                    access.overwrites = !keeps_target;
                }
                if options.has_flag(&["--delete", "--delete-before", "--delete-after", "--delete-during"]) {
                    self.record_accesses(
                        AccessKind::Delete,
                        &[&ShellValue::from_glob(path_in_target.text + "/*")],
                        true,
                    );
                }
            }
        }
    }

    fn eval_dd(&mut self, operands: &[&ShellValue]) {
        for operand in operands {
            match operand.text.split_once('=') {
                Some(("if", file)) => _ = self.record_access(AccessKind::Read, &file.into()),
                Some(("of", file)) if operands.iter().any(|operand| operand.text.contains("notrunc")) => {
                    self.record_access(AccessKind::Write, &file.into());
                }
                Some(("of", file)) => self.record_overwrite(&file.into()),
                _ => {}
            }
        }
    }

    fn eval_archiver(&mut self, invocation: &Invocation, options: &CommandOptions) {
        let operands = options.operands.as_slice();
        let mut record_archive = |archive: Option<&str>, files: &[&ShellValue]| {
            self.record_accesses(AccessKind::Read, files, true);
            self.record_access(AccessKind::Write, &archive.unwrap_or_default().into());
        };
        match invocation.program.as_str() {
            "zip" => {
                let included = invocation.args().iter().take_while(|word| word.text != "-x");
                let files: Vec<_> = included.filter(|word| !word.text.starts_with('-')).skip(1).collect();
                record_archive(Some(options.operand_at(0)), &files);
            }
            "tar" if options.has_flag(&["-c", "-r", "-u", "--create"]) => {
                record_archive(options.flag_value(&["-f", "--file"]), operands)
            }
            // The traditional syntax, `tar czf ARCHIVE FILE...`.
            "tar"
                if invocation
                    .args()
                    .first()
                    .is_some_and(|mode| mode.text.starts_with('c') && mode.text.contains('f')) =>
            {
                record_archive(Some(options.operand_at(1)), options.operands_from(2));
            }
            "tar" if !options.has_flag(&["-t", "--list"]) => self.record_output_flags(options, &["-C", "--directory"]),
            "tar" => {}
            "unzip" => self.record_output_flags(options, &["-d"]),
            _ if options.has_flag(&["-c", "--stdout"]) => self.record_accesses(AccessKind::Read, operands, false),
            _ if options.has_flag(&["-k", "--keep", "-t", "-l"]) => {}
            _ => self.record_accesses(AccessKind::Move, operands, false),
        }
    }

    fn eval_http_client(&mut self, invocation: &Invocation, options: &CommandOptions) {
        let output_flags: &[&str] =
            if invocation.program == "curl" { &["-o", "--output"] } else { &["-O", "--output-document"] };
        options.flag_values(output_flags).for_each(|file| self.record_overwrite(&file.into()));
        let fields = options.flag_values(&["-d", "--data", "--data-binary", "--json", "-F", "--form"]);
        let attached = fields.filter_map(|field| field.strip_prefix('@').or_else(|| Some(field.split_once("=@")?.1)));
        for file in attached.chain(options.flag_values(&["-T", "--upload-file", "--post-file"])) {
            self.record_access(AccessKind::Read, &file.into());
        }
    }

    fn eval_openssl(&mut self, invocation: &Invocation, options: &CommandOptions) {
        let has_argument = |flags: &[&str]| invocation.args().iter().any(|word| is_word_in(&word.text, flags));
        let prints_key = is_word_in(options.operand_at(0), &["rsa", "ec", "pkey", "dsa", "pkcs8", "base64", "enc"])
            && !has_argument(&["-out", "-pubout", "-pubin"])
            && (has_argument(&["-text"]) || !has_argument(&["-noout"]));
        for file in options.flag_values(&["-in"]) {
            self.record_access(if prints_key { AccessKind::Read } else { AccessKind::Load }, &file.into());
        }
        self.record_output_flags(options, &["-out", "-keyout"]);
    }
}
