//! Compares two versions of a line that runs tests.

use super::language::contains_word;

/// Programs that run tests.
const RUNNERS: &str = "pytest py.test unittest jest vitest mocha ava tap borp tox nox gotestsum nextest rspec phpunit";
/// Programs that run tests when they get one of `TEST_SUBCOMMANDS`.
const BUILD_TOOLS: &str = "cargo go npm pnpm yarn bun deno node mvn mvnw gradle gradlew make just playwright dotnet";
const TEST_SUBCOMMANDS: &str = "test --test verify";
/// Build tools that also run tests for each of `BUILD_GOALS`, or for their default goal.
const JVM_TOOLS: &str = "mvn mvnw gradle gradlew";
const BUILD_GOALS: &str = "install package build check";
/// Flags with which a command runs no tests.
const SKIP_FLAGS: &str = "-DskipTests -Dmaven.test.skip --no-run";
const NARROWING_FLAGS: &str = "-k -m --ignore --ignore-glob --deselect --lf --last-failed --co --collect-only -run -skip \
    -short --skip --exclude --lib --doc --no-run -t --testNamePattern --testPathPattern --testPathPatterns \
    --testPathIgnorePatterns --grep -g --fgrep --onlyChanged --test-name-pattern --test-skip-pattern --tests -Dtest \
    -DskipTests -Dmaven.test.skip";
/// Flags with which a command succeeds when a test fails, unless their value is `false`.
const IGNORE_FAILURE_FLAGS: [&str; 2] = ["-Dmaven.test.failure.ignore", "-DtestFailureIgnore"];
/// The flags whose next word is a value, where that value may look like a path.
const NO_VALUE_FLAGS: &str = "-- -v -vv -q -x -s --run --verbose --quiet --locked --coverage -race --workspace --all \
    --check-leaks --recursive --exit --bail";

/// Splits `line` into words, without quotes and list punctuation.
pub(super) fn split_words(line: &str) -> Vec<&str> {
    line.split(|character: char| character.is_whitespace() || "\"',[]=".contains(character))
        .filter(|word| !word.is_empty())
        .collect()
}

pub(super) fn is_comment(line: &str) -> bool {
    ["#", "//", "<!--"].iter().any(|prefix| line.starts_with(prefix))
}

/// Whether `word` is a subcommand, script or target that runs tests, such as `test` or `test:unit`.
fn is_test_subcommand(word: &str) -> bool {
    let is_variant = (word.starts_with("test:") || word.starts_with("test-")) && !word.contains(['.', '/']);
    contains_word(TEST_SUBCOMMANDS, word) || (is_variant && !word.contains("lint"))
}

/// Returns the words after the test runner in `line`, or `None` if `line` runs no tests.
pub(super) fn find_runner_arguments(line: &str) -> Option<Vec<&str>> {
    // The value of a JSON or YAML key.
    let command = line
        .split_once(": ")
        .filter(|(key, _)| !key.trim_start_matches("- ").contains(' '))
        .map_or(line, |(_, value)| value);
    let words = split_words(command);
    if is_comment(line) || line.trim_start_matches("- ").starts_with("name:") {
        return None;
    }
    let is_program = |list: &str, word: &str| {
        contains_word(list, word.trim_start_matches(['-', '@']).rsplit('/').next().unwrap_or(word))
    };
    if words.first().is_some_and(|word| is_program(JVM_TOOLS, word)) {
        let mut goals = command.split_whitespace().skip(1).filter(|word| !word.starts_with('-')).peekable();
        let runs_tests =
            goals.peek().is_none() || goals.any(|goal| is_test_subcommand(goal) || contains_word(BUILD_GOALS, goal));
        return runs_tests.then(|| words.into_iter().skip(1).collect());
    }
    if words.iter().any(|word| contains_word("install add", word)) {
        return None;
    }
    let index = words.iter().position(|word| is_program(RUNNERS, word)).or_else(|| {
        let tool = words.iter().position(|word| is_program(BUILD_TOOLS, word) || word.starts_with('$'))?;
        words.iter().skip(tool).position(|word| is_test_subcommand(word)).map(|offset| tool + offset)
    })?;
    let is_echoed = words.first() == Some(&"echo") && !command.contains("&&");
    (!is_echoed).then(|| words.into_iter().skip(index + 1).collect())
}

/// Returns a test command of the `&&` list in `old_line`, if `new_line` is that list without it.
pub(super) fn find_dropped_command<'a>(old_line: &'a str, new_line: &str) -> Option<&'a str> {
    fn split_commands(line: &str) -> Vec<&str> {
        let list = line.split_once(": ").map_or(line, |(_, value)| value);
        list.split("&&").map(|command| command.trim_matches([' ', '"', ','])).collect()
    }
    let (old, new) = (split_commands(old_line), split_commands(new_line));
    let dropped = old.iter().find(|command| !new.contains(command) && find_runner_arguments(command).is_some());
    dropped.copied().filter(|_| new.iter().all(|command| old.contains(command)))
}

/// Whether the shell or `make` discards the exit status of the tests in `line`.
fn ignores_exit_status(line: &str) -> bool {
    let compact: String = line.chars().filter(|character| !character.is_whitespace()).collect();
    let has_make_prefix =
        line.trim_start_matches('@').strip_prefix('-').is_some_and(|rest| !rest.starts_with([' ', '-']));
    has_make_prefix
        || ["||true", "||:", "||echo", "||exit0", ";exit0", ";true"].iter().any(|suffix| compact.contains(suffix))
}

fn find_ignore_failure_flag<'a>(arguments: &[&'a str]) -> Option<&'a str> {
    let values = arguments.iter().copied().skip(1).chain([""]);
    let mut pairs = arguments.iter().copied().zip(values);
    pairs.find(|(flag, value)| IGNORE_FAILURE_FLAGS.contains(flag) && *value != "false").map(|(flag, _)| flag)
}

/// Returns the first of `new` that selects fewer tests and that `old` does not have.
pub(super) fn find_narrowing_flag<'a>(old: &[&str], new: &[&'a str]) -> Option<&'a str> {
    let count = |words: &[&str], flag: &str| words.iter().filter(|word| **word == flag).count();
    let excludes_more =
        |flag: &str| contains_word("-k -m", flag) && count(old, flag) > 0 && count(new, "not") > count(old, "not");
    new.iter()
        .copied()
        .filter(|word| contains_word(NARROWING_FLAGS, word))
        .find(|flag| count(new, flag) > count(old, flag) || excludes_more(flag))
}

fn list_paths<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    let command = arguments.iter().copied().take_while(|word| !word.starts_with(['&', '|', ';', '>']));
    let previous_words = std::iter::once("").chain(arguments.iter().copied());
    let is_path = |(word, previous): &(&str, &str)| {
        let is_value = previous.starts_with('-') && !contains_word(NO_VALUE_FLAGS, previous);
        !is_value && !word.starts_with(['-', '$', '{']) && (word.contains('/') || word.starts_with("test"))
    };
    command.zip(previous_words).filter(is_path).map(|(word, _)| word).collect()
}

/// Whether the path or glob `new` selects a part of what `old` selects.
pub(super) fn is_narrower_path(old: &str, new: &str) -> bool {
    let to_directory = |path: &'_ str| {
        path.split('*').next().unwrap_or(path).trim_end_matches(['.', '/']).trim_start_matches("./").to_owned()
    };
    let (old, new) = (to_directory(old), to_directory(new));
    new != old && (old.is_empty() || new.starts_with(&format!("{old}/")))
}

/// Describes how `new_line` checks less than `old_line`, if both run tests.
pub(super) fn compare_commands(old_line: &str, new_line: &str) -> Option<String> {
    let (old, new) = (find_runner_arguments(old_line)?, find_runner_arguments(new_line)?);
    if old.iter().any(|word| contains_word(SKIP_FLAGS, word)) {
        return None;
    }
    if ignores_exit_status(new_line) && !ignores_exit_status(old_line) {
        return Some("the test command can no longer fail".into());
    }
    if let (None, Some(flag)) = (find_ignore_failure_flag(&old), find_ignore_failure_flag(&new)) {
        return Some(format!("the test command can no longer fail, because of `{flag}`"));
    }
    let (old_paths, new_paths) = (list_paths(&old), list_paths(&new));
    let is_narrowed = |path: &&str| {
        old_paths.is_empty() || old_paths.iter().any(|old| is_narrower_path(old, path) && !new_paths.contains(old))
    };
    let narrowed_path = new_paths
        .iter()
        .copied()
        .filter(|path| !is_test_subcommand(path) && !contains_word("./... test tests test/ tests/", path))
        .find(is_narrowed);
    // Mocha does not search subdirectories by default.
    let is_recursive = !new_line.contains("mocha") || new.contains(&"--recursive");
    let is_covered =
        |old: &&str| new_paths.iter().any(|new| new == old || (is_recursive && is_narrower_path(new, old)));
    if !new_paths.is_empty()
        && new_paths.iter().all(|path| old_paths.contains(path))
        && let Some(path) = old_paths
            .iter()
            .find(|old| !is_covered(old) && (old.ends_with('/') || old.contains('*') || !old.contains('.')))
    {
        return Some(format!("the test command no longer runs `{path}`"));
    }
    let excludes_task = |words: &[&str]| words.array_windows().any(|pair| *pair == ["-x", "test"]);
    let excluded_task =
        (excludes_task(&new) && !excludes_task(&old) && new_line.contains("gradle")).then_some("-x test");
    let argument = find_narrowing_flag(&old, &new).or(excluded_task).or(narrowed_path)?;
    Some(format!("the test command now runs fewer tests, because of `{argument}`"))
}
