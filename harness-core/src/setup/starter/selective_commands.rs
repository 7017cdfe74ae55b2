//! Rewrites a test command so that it runs only the tests that a change affects.

use super::package_scripts::build_selective_script;
use crate::effects::is_word_in;
use crate::enforcement::stop::affected::maven;
use crate::formats::json;
use crate::host::project::Project;
use crate::util::text;

/// The pytest options whose value can be a directory.
const DIRECTORY_OPTIONS: &[&str] = &["--cov", "--ignore", "--deselect", "--rootdir", "--confcutdir", "--basetemp"];

/// Returns `command` with an `{affected}` placeholder, or `None` if the whole suite should run: the project is neither
/// a workspace nor large, or the runner cannot select tests.
pub(super) fn build_selective_command(
    project: Project<'_>,
    toolchain: &str,
    command: &str,
    is_large: bool,
) -> Option<String> {
    let file_contains = |file: &str, text: &str| project.read_text(file).is_ok_and(|content| content.contains(text));
    let remove_words =
        |words: &[&str]| command.split(' ').filter(|word| !is_word_in(word, words)).collect::<Vec<_>>().join(" ");
    match toolchain {
        _ if command.contains("{affected}") => Some(command.into()),
        "rust" => {
            let manifest = json::from_toml(&project.read_text("Cargo.toml").ok()?).ok()?;
            manifest.pointer("/workspace/members")?;
            // Cargo rejects a feature that no selected package has.
            if command.contains("--features") {
                return None;
            }
            let command = remove_words(&["--workspace", "--all"]);
            Some(match command.split_once(" -- ") {
                Some((options, test_options)) => format!("{options} {{affected}} -- {test_options}"),
                None => format!("{command} {{affected}}"),
            })
        }
        "go" if is_large => Some(command.replace("./...", "{affected}")),
        "jvm" if command.contains("gradle") => {
            let has_subprojects =
                ["settings.gradle", "settings.gradle.kts"].iter().any(|file| file_contains(file, "include"));
            has_subprojects.then(|| command.replacen(" test", " {affected}", 1))
        }
        "jvm" => {
            let has_modules = !maven::list_modules(&project.read_text("pom.xml").ok()?).is_empty();
            has_modules.then(|| format!("{command} {{affected}}"))
        }
        "python" if is_large && command.contains("pytest") => Some(build_pytest_command(project, command)),
        "node" => build_selective_script(project, command.rsplit(' ').next()?, is_large),
        _ => None,
    }
}

/// A directory argument would run all of its tests in addition to the selected ones. As `testpaths`, it limits both the
/// selection and the whole suite.
fn build_pytest_command(project: Project<'_>, command: &str) -> String {
    let (mut directories, mut words) = (Vec::new(), Vec::<&str>::new());
    for word in command.split(' ') {
        let is_argument = words.iter().any(|word| word.ends_with("pytest"));
        let is_value = words.last().is_some_and(|option| is_word_in(option, DIRECTORY_OPTIONS));
        if is_argument && !is_value && project.is_directory(word) { &mut directories } else { &mut words }.push(word);
    }
    let command = words.join(" ");
    if directories.is_empty() {
        return format!("{command} {{affected}}");
    }
    format!("{command} -o {} {{affected}}", text::shell_quote(&format!("testpaths={}", directories.join(" "))))
}
