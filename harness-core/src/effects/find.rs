//! `find`, `fd` and `ls`. Their output is modelled as glob patterns, which later commands receive as operands.

use super::interpreter::Interpreter;
use super::{AccessKind, CommandOptions, Invocation, ShellValue, is_word_in};

/// Placeholder for an unknown but specific file name. Unlike an unknown part, it cannot be empty or match everything.
pub(super) const PLACEHOLDER_NAME: &str = "…";

/// `find` tests that select specific files by something other than their name.
#[rustfmt::skip]
const SELECTIVE_TESTS: &[&str] = &[
    "-path", "-ipath", "-wholename", "-regex", "-iregex", "-empty", "-lname", "-xtype", "-inum", "-samefile",
];

/// `find` tests that may match any number of files, including all of them.
#[rustfmt::skip]
const BROAD_TESTS: &[&str] = &[
    "-mtime", "-mmin", "-atime", "-amin", "-ctime", "-cmin", "-newer", "-newermt", "-size", "-user", "-group", "-perm",
    "-uid", "-gid",
];

impl Interpreter<'_> {
    pub(crate) fn eval_find(&mut self, invocation: &Invocation) -> ShellValue {
        let words = invocation.args();
        let words =
            words.get(words.iter().take_while(|word| is_word_in(&word.text, &["-H", "-L", "-P", "-E"])).count()..);
        let words = words.unwrap_or_default();
        let root_count = words.iter().take_while(|word| !word.text.starts_with(['-', '(', '!'])).count();
        let (roots, mut expression) = words.split_at_checked(root_count).unwrap_or_default();
        let current_directory = [ShellValue::from(".")];
        let roots = if roots.is_empty() { &current_directory } else { roots };
        let (mut names, mut default_name, mut negated, mut recursive) = (Vec::new(), "*", false, true);
        while let [word, rest @ ..] = expression {
            expression = rest;
            let argument = rest.first().map_or("", |argument| argument.text.as_str());
            match word.text.as_str() {
                "-maxdepth" => recursive = argument != "1",
                "-name" | "-iname" if !negated => names.push(argument),
                "-type" if argument == "l" && names.is_empty() => names.push(PLACEHOLDER_NAME),
                // Names pruned before `-o` are excluded from the rest of the expression.
                "-prune" if is_word_in(argument, &["-o", "-or"]) => names.clear(),
                "-delete" => {
                    let patterns = self.build_search_patterns(roots, &names, default_name, recursive);
                    self.record_accesses(AccessKind::Delete, &patterns.iter().collect::<Vec<_>>(), true);
                }
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let length = rest.iter().take_while(|word| !is_word_in(&word.text, &[";", "+"])).count();
                    let (command, after) = rest.split_at_checked(length).unwrap_or_default();
                    let patterns = self.build_search_patterns(roots, &names, default_name, recursive);
                    self.eval_for_each_match(command, &patterns);
                    expression = after;
                }
                test if !negated && names.is_empty() && is_word_in(test, SELECTIVE_TESTS) => {
                    names.push(PLACEHOLDER_NAME)
                }
                "-size" if argument == "0" => names.push(PLACEHOLDER_NAME),
                test if is_word_in(test, BROAD_TESTS) => default_name = super::unknown::NAME_PATTERN,
                _ => {}
            }
            // The value of a test may look like an action.
            if [SELECTIVE_TESTS, BROAD_TESTS, &["-name", "-iname"]].iter().any(|tests| is_word_in(&word.text, tests))
                && word.text != "-empty"
            {
                expression = rest.get(1..).unwrap_or_default();
            }
            negated = is_word_in(&word.text, &["!", "-not"]);
        }
        join_glob_lines(
            self.build_search_patterns(roots, &names, default_name, recursive).into_iter().map(|item| item.text),
        )
    }

    pub(crate) fn eval_fd(&mut self, invocation: &Invocation) -> ShellValue {
        let mut sections =
            invocation.args().splitn(2, |word| is_word_in(&word.text, &["-x", "-X", "--exec", "--exec-batch"]));
        let options = CommandOptions::parse(sections.next().unwrap_or_default(), super::options::get_value_flags("fd"));
        let mut roots: Vec<ShellValue> = options.operands_from(1).iter().copied().cloned().collect();
        roots.extend(roots.is_empty().then(|| ".".into()));
        let name = match (options.operand_at(0), options.flag_value(&["-e", "--extension"])) {
            (_, Some(extension)) => format!("*.{extension}"),
            ("" | "." | ".*", None)
                if !options.has_flag(&["-t", "--type"]) || options.flag_value(&["-t", "--type"]) == Some("f") =>
            {
                "*".into()
            }
            _ => PLACEHOLDER_NAME.into(),
        };
        let patterns = self.build_search_patterns(&roots, &[], &name, true);
        let Some(command) = sections.next() else { return join_glob_lines(patterns.into_iter().map(|item| item.text)) };
        let mut command = command.to_vec();
        command.extend((!command.iter().any(|word| word.text.contains('{'))).then(|| "{}".into()));
        self.eval_for_each_match(&command, &patterns);
        ShellValue::unknown()
    }

    fn eval_for_each_match(&mut self, command: &[ShellValue], patterns: &[ShellValue]) {
        let first_access = self.effects.accesses.len();
        patterns.iter().for_each(|item| self.eval_with_placeholder(command, "{}", item));
        // The search is recursive, so a deletion is too, even without `rm -r`.
        let accesses = self.effects.accesses.iter_mut().skip(first_access);
        accesses.for_each(|access| access.recursive |= access.kind == AccessKind::Delete);
    }

    fn build_search_patterns(
        &mut self,
        roots: &[ShellValue],
        names: &[&str],
        default_name: &str,
        recursive: bool,
    ) -> Vec<ShellValue> {
        let mut patterns = Vec::new();
        for root in roots {
            for name in if names.is_empty() { std::slice::from_ref(&default_name) } else { names } {
                if !self.consume_budget(root.text.len() + name.len()) {
                    return patterns;
                }
                patterns.push(ShellValue::from_glob(
                    [root.text.as_str(), if recursive { "/**/" } else { "/" }, name].concat(),
                ));
            }
        }
        patterns
    }
}

/// Returns the stdout of `ls`.
pub(super) fn eval_ls(options: &CommandOptions) -> ShellValue {
    match options.operands.as_slice() {
        [] => join_glob_lines(["*".into()]),
        operands if operands.iter().all(|operand| operand.is_glob) => {
            join_glob_lines(operands.iter().map(|operand| operand.text.clone()))
        }
        _ => ShellValue::unknown(),
    }
}

/// Returns the stdout of a filter whose stdin is a file listing. Unless `keeps_all`, it selects an unknown subset.
pub(super) fn filter_listing(invocation: &Invocation, keeps_all: bool) -> ShellValue {
    match &invocation.stdin {
        Some(listing) if listing.is_glob && keeps_all => listing.clone(),
        Some(listing) if listing.is_glob => {
            join_glob_lines(listing.text.lines().map(|line| match line.strip_suffix('*') {
                Some(directory) => [directory, PLACEHOLDER_NAME].concat(),
                None => line.into(),
            }))
        }
        _ => ShellValue::unknown(),
    }
}

fn join_glob_lines(patterns: impl IntoIterator<Item = String>) -> ShellValue {
    ShellValue::from_glob(patterns.into_iter().map(|pattern| pattern + "\n").collect())
}
