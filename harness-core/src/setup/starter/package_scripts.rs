//! Rewrites a script of the root `package.json` so that it runs only the tests that a change affects.

use serde_json::Value;

use super::toolchains::{detect_package_manager, format_script_command, get_launcher};
use super::workspace_filters::convert_filters;
use crate::effects::is_word_in;
use crate::enforcement::stop::affected::Runner;
use crate::enforcement::stop::affected::node::{self, WorkspacePackage};
use crate::host::project::Project;
use crate::util::text;

/// How many scripts deep a script is followed. It also ends a cycle.
const MAX_SCRIPT_DEPTH: usize = 4;
const PACKAGE_MANAGERS: &[&str] = &["npm", "pnpm", "yarn", "bun"];
/// Programs whose package has another name.
const RENAMED_PROGRAMS: &[&str] = &["tsc", "tsgo", "biome"];

/// Returns the steps of the script `name` with an `{affected}` placeholder, or `None` if the whole suite should run.
pub(super) fn build_selective_script(project: Project<'_>, name: &str, is_large: bool) -> Option<String> {
    let packages = node::list_workspace_packages(project).unwrap_or_default();
    if packages.is_empty() && !is_large && !project.is_file("nx.json") {
        return None;
    }
    let (manifest, manager) = (node::read_manifest(project, "")?, detect_package_manager(project));
    ScriptRewriter { project, manifest, manager, packages }.rewrite_script(name, 0)
}

struct ScriptRewriter<'a> {
    project: Project<'a>,
    manifest: Value,
    manager: &'static str,
    packages: Vec<WorkspacePackage>,
}

impl ScriptRewriter<'_> {
    fn get_script(&self, name: &str) -> Option<&str> {
        self.manifest.get("scripts")?.get(name)?.as_str()
    }

    /// Rewrites the steps that can select tests, and keeps the others, such as a build or a type check.
    fn rewrite_script(&self, name: &str, depth: usize) -> Option<String> {
        let script = self.get_script(name).filter(|_| depth < MAX_SCRIPT_DEPTH)?;
        if script.replace("&&", "").contains(['&', ';', '|', '\n']) {
            return None;
        }
        if self.is_jest_wrapper(script) {
            let separator = if self.manager == "npm" { " --" } else { "" };
            return Some(format!("{}{separator} {{affected:jest}}", format_script_command(self.manager, name)));
        }
        // A coverage check after the tests would fail for a part of them.
        let build_hook_step = |prefix: &str| {
            let hook_name = format!("{prefix}{name}");
            self.get_script(&hook_name).filter(|script| prefix == "pre" || !script.contains("coverage"))?;
            Some(format_script_command(self.manager, &hook_name))
        };
        let steps = script.split("&&").map(|step| self.rewrite_step(step, depth)).collect::<Option<Vec<_>>>()?;
        let steps: Vec<_> = build_hook_step("pre").into_iter().chain(steps).chain(build_hook_step("post")).collect();
        Some(steps.join(" && ")).filter(|command| command.contains("{affected"))
    }

    /// Whether `script` runs a program that passes its arguments on to Jest.
    fn is_jest_wrapper(&self, script: &str) -> bool {
        let mut words = script.split_whitespace().skip_while(|word| word.contains('=') || *word == "cross-env");
        matches!((words.next(), words.next()), (Some("node" | "react-scripts"), Some(_)))
            && !script.contains("&&")
            && !script.contains("--test")
            && node::find_installed_runner(self.project) == Some(Runner::Jest)
    }

    /// Returns `None` if `step` cannot run outside the package manager.
    fn rewrite_step(&self, step: &str, depth: usize) -> Option<String> {
        let words: Vec<_> = step.split_whitespace().filter(|word| *word != "cross-env").collect();
        let (variables, words) = words.split_at_checked(words.iter().take_while(|word| word.contains('=')).count())?;
        if let [manager, "run", name] | [manager, name] = words
            && is_word_in(manager, PACKAGE_MANAGERS)
            && variables.is_empty()
            && (name.starts_with("test") || *name == "unit")
            && let Some(command) = self.rewrite_script(name, depth + 1)
        {
            return Some(command);
        }
        let (program, launcher) = (*words.first()?, get_launcher(self.manager));
        let command = match self.insert_placeholder(words) {
            Some(command) if program == "pnpm" => command,
            Some(command) => format!("{launcher} {command}"),
            None if is_word_in(program, PACKAGE_MANAGERS) => words.join(" "),
            None if is_word_in(program, RENAMED_PROGRAMS) || node::has_dependency(&self.manifest, program) => {
                format!("{launcher} {}", words.join(" "))
            }
            None => return None,
        };
        Some(format!("{} {command}", [&["CI=1"], variables].concat().join(" ")))
    }

    /// Returns the command `words` with a placeholder, if it runs tests and its runner can select them.
    fn insert_placeholder(&self, words: &[&str]) -> Option<String> {
        let keep_options = |arguments: &[&str], removed_words: &[&str]| -> String {
            arguments.iter().filter(|word| !is_word_in(word, removed_words)).flat_map(|word| [" ", word]).collect()
        };
        let has_operands = |arguments: &[&str]| arguments.iter().any(|word| self.project.is_directory(word));
        let has_test_task = words.iter().any(|word| word.contains("test"));
        match words {
            ["turbo", "run", arguments @ ..] | ["turbo", arguments @ ..]
                if has_test_task && !words.contains(&"--affected") =>
            {
                let (arguments, exclusions) = convert_filters(&self.packages, arguments)?;
                let (task, options) = arguments.split_first().filter(|(task, _)| !task.starts_with('-'))?;
                Some(format!(
                    "turbo run {task} {{affected}}{}{}",
                    format_arguments(&exclusions),
                    keep_options(options, &[])
                ))
            }
            ["nx", "run-many" | "affected", options @ ..] if has_test_task => {
                let is_selector =
                    |word: &&str| is_word_in(word.split('=').next().unwrap_or_default(), &["-p", "--projects"]);
                // The changed files take the place of a range of commits.
                let (mut kept, mut remaining) = (Vec::new(), options.iter().copied());
                while let Some(option) = remaining.next() {
                    match option {
                        "--base" | "--head" => _ = remaining.next(),
                        _ if option.starts_with("--base=") || option.starts_with("--head=") => {}
                        _ => kept.push(option),
                    }
                }
                let options = keep_options(&kept, &["--all", "--uncommitted", "--untracked"]);
                (!kept.iter().any(is_selector)).then(|| format!("nx {{affected}}{options}"))
            }
            ["vitest", options @ ..] if !has_operands(options) => Some(format!(
                "vitest {{affected}}{}",
                keep_options(options, &["run", "watch", "--run", "--watch", "--coverage"])
            )),
            ["jest", options @ ..] if !has_operands(options) => {
                Some(format!("jest{} {{affected}}", keep_options(options, &["--watch", "--watchAll", "--coverage"])))
            }
            ["pnpm", arguments @ ..] => {
                let (kept, mut exclusions) = convert_filters(&self.packages, arguments)?;
                let is_recursive =
                    kept.len() < arguments.len() || kept.iter().any(|word| is_word_in(word, &["-r", "--recursive"]));
                let task = kept.iter().find(|word| !word.starts_with('-') && **word != "run")?;
                // With any filter, pnpm no longer excludes the root package.
                exclusions.extend((!exclusions.is_empty()).then(|| node::PNPM_ROOT_EXCLUSION.into()));
                let arguments = keep_options(&kept, &["-r", "--recursive"]);
                (is_recursive && task.starts_with("test"))
                    .then(|| format!("pnpm {{affected}}{}{arguments}", format_arguments(&exclusions)))
            }
            _ => None,
        }
    }
}

fn format_arguments(arguments: &[String]) -> String {
    arguments.iter().flat_map(|argument| [" ".into(), text::shell_quote(argument)]).collect()
}
