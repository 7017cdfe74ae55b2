//! Checks that hook scripts exist, are executable, and resolve from any working directory.

use jsonc_parser::ast::{Object, StringLit, Value};

use super::HookChecker;
use super::command::{REPOSITORY_ROOT_VARIABLE, Script, find_script, find_scripts_in_line, is_relative};
use crate::effects::is_word_in;
use crate::util::path;
use crate::validation::lint::document::{build_replacement, get_field};
use crate::validation::lint::fix::Fix;
use crate::validation::lint::rules::{HOOK_HOME_SCRIPT, HOOK_QUOTING, HOOK_RELATIVE_PATH, HOOK_SCRIPT};
use crate::validation::lint::tree::ConfigScope;

impl HookChecker<'_> {
    pub(super) fn check_scripts(&mut self, handler: &Object<'_>) {
        let get_string = |key: &str| get_field(handler, key)?.as_string_lit();
        let Some(command) = ["bash", "command", "exec"].into_iter().find_map(get_string) else { return };
        self.diagnostics.mark_checked(&[&HOOK_SCRIPT]);
        if self.schema.root_expression.is_some() {
            self.diagnostics.mark_checked(&[&HOOK_RELATIVE_PATH, &HOOK_QUOTING]);
        }
        let directory = get_string("cwd").map(|cwd| cwd.value.to_string());
        let arguments = get_field(handler, "args").and_then(Value::as_array).map(|list| &list.elements);
        let is_shell = arguments.is_none() && get_string("exec").is_none();
        let scripts = if is_shell {
            find_scripts_in_line(&command.value, directory)
        } else {
            let arguments = arguments.into_iter().flatten().filter_map(Value::as_string_lit);
            let words: Vec<String> =
                [command].into_iter().chain(arguments).map(|word| word.value.to_string()).collect();
            find_script(&words, directory).into_iter().collect()
        };
        for script in &scripts {
            self.check_script(command, script, is_shell);
        }
    }

    fn check_script(&mut self, command: &StringLit<'_>, script: &Script, is_shell: bool) {
        let Script { path: word, working_directory: directory, .. } = script;
        let script_path = directory
            .as_ref()
            .filter(|_| is_relative(word))
            .map_or_else(|| word.clone(), |directory| format!("{directory}/{word}"));
        let Some(file) = self.resolve_script_path(&script_path) else { return };
        let metadata = self.tree.project.host.stat(&self.tree.project.path(&file));
        let is_project = self.agent_dir.scope == ConfigScope::Project;
        // In user or plugin scope, a relative path may refer to a script that each project provides.
        if metadata.is_none() && is_relative(&script_path) && !is_project {
            return;
        }
        let rewrite = |from: &str, to: String| {
            let occurs_once = is_shell && command.value.matches(from).count() == 1;
            let is_bare = occurs_once && command.value.split_whitespace().any(|bare| bare == from);
            is_bare.then(|| build_replacement(command, command.value.replacen(from, &to, 1)))
        };
        if let Some(root_expression) =
            self.schema.root_expression.filter(|_| is_relative(&script_path) && !self.runs_in_root)
        {
            let root_expression =
                if self.agent_dir.scope == ConfigScope::Plugin { "${CLAUDE_PLUGIN_ROOT}" } else { root_expression };
            let fix = rewrite(word, format!("\"{root_expression}\"/{}", word.trim_start_matches("./")))
                .filter(|_| is_project && directory.is_none() && metadata.is_some());
            let start = if self.agent_dir.scope == ConfigScope::User { "$HOME" } else { root_expression };
            let message = format!(
                "`{script_path}` is not found once the session is in another directory, as it does not start with `{start}`"
            );
            self.document.add_violation(self.diagnostics, &HOOK_RELATIVE_PATH, command, message).set_fix(fix);
        }
        if let Some(name) =
            script.unquoted_variable.as_ref().filter(|name| is_word_in(name, self.schema.root_variables))
        {
            let quote = |variable: &str| {
                let from = command
                    .value
                    .split_whitespace()
                    .find(|bare| bare.strip_prefix(variable).is_some_and(|rest| rest.starts_with('/')))?;
                rewrite(from, from.replacen(variable, &format!("\"{variable}\""), 1))
            };
            let fix = quote(&format!("${name}")).or_else(|| quote(&format!("${{{name}}}")));
            self.document
                .add_violation(self.diagnostics, &HOOK_QUOTING, command, format!("`${name}` is not quoted"))
                .set_fix(fix);
        }
        let agent = self.agent_dir.dialect.name;
        match metadata {
            None => {
                let rule = if is_project && file.starts_with("~/") { &HOOK_HOME_SCRIPT } else { &HOOK_SCRIPT };
                self.document
                    .add_violation(self.diagnostics, rule, command, format!("`{file}` does not exist"))
                    .suppress_if_ignored(&file);
            }
            Some(metadata)
                if script.is_program && metadata.mode & 0o111 == 0 && !path::is_windows(self.tree.project.root) =>
            {
                let message = format!("`{file}` is not executable, so {agent} cannot start it");
                self.document
                    .add_violation(self.diagnostics, &HOOK_SCRIPT, command, message)
                    .set_fix(Fix::MakeExecutable(file));
            }
            Some(_) => {}
        }
    }

    /// Resolves `word` to a file path. Returns `None` if it depends on an unknown variable or expansion.
    fn resolve_script_path(&self, word: &str) -> Option<String> {
        let agent_dir = self.agent_dir;
        let (first, rest) = word.split_once('/').unwrap_or(("", word));
        if rest.contains(['$', '`', '*', '{', '%', '\\']) {
            return None;
        }
        let variable = first.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
        match (variable.or((first == "~").then_some("HOME")), agent_dir.scope) {
            (Some("HOME"), scope) => {
                let relative_path =
                    rest.strip_prefix(agent_dir.dialect.user_directory.0).and_then(|rest| rest.strip_prefix('/'));
                Some(
                    relative_path
                        .filter(|_| scope == ConfigScope::User)
                        .map_or_else(|| format!("~/{rest}"), |relative_path| agent_dir.join_path(relative_path)),
                )
            }
            (Some("CLAUDE_PLUGIN_ROOT"), ConfigScope::Plugin) => Some(agent_dir.join_path(rest)),
            (Some(REPOSITORY_ROOT_VARIABLE), ConfigScope::Project) => Some(self.tree.git?.to_project_path(rest)),
            (Some(name), ConfigScope::Project) if is_word_in(name, self.schema.root_variables) => {
                Some(path::normalize(rest))
            }
            (Some(_), _) => None,
            (None, _) if first.contains(['$', '`', '%', '~']) => None,
            (None, ConfigScope::Project) => Some(path::normalize(word)),
            (None, _) => Some(agent_dir.join_path(word)),
        }
    }
}
