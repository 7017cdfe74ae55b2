//! Looks up guard rules in their [`Index`](super::Index): the needles of a rule, and the haystack of a tool call.

use serde::{Deserialize, Serialize};

use super::Indexed;
use crate::config::guards::{Conditions, GuardAction, GuardRule, find_required_literals, parse_commands};
use crate::effects::Invocation;
use crate::util::glob::Glob;
use crate::util::{path, text};

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
const MAX_PROGRAM_CHARS: usize = 40;

impl Indexed for GuardRule {
    /// All conditions must match, so the needles of any one are sufficient. Uses the most selective condition.
    fn build_needles(&self) -> Vec<String> {
        let conditions = self.conditions();
        // A command's message may be in a file, which is not in the haystack.
        let file_patterns = self.pattern.iter().filter(|_| !conditions.has_command_pattern());
        let literals: Option<Vec<_>> = file_patterns.map(|source| find_required_literals(source)).collect();
        let needle_sets = [
            self.content.clone(),
            literals.unwrap_or_default().concat(),
            parse_commands(&self.command).map(|command| command_needle(&command)).collect(),
            build_path_needles(conditions),
            self.tool.iter().map(|tool| tool.longest_literal().into()).collect(),
            self.agents.clone(),
        ];
        let is_selective = |needles: &Vec<String>| !needles.is_empty() && !needles.iter().any(String::is_empty);
        needle_sets.into_iter().find(is_selective).unwrap_or_else(|| vec![String::new()])
    }
}

/// A rule that a stop evaluates, and that permits some changes because of the call that makes them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CallDependentRule(pub GuardRule);

impl CallDependentRule {
    pub(super) fn from_rule(rule: &GuardRule) -> Option<Self> {
        let depends_on_call = rule.action == GuardAction::Ask || rule.list_condition_sets().any(Conditions::needs_call);
        (rule.is_evaluated_at_stop() && depends_on_call).then(|| Self(rule.clone()))
    }
}

impl Indexed for CallDependentRule {
    /// The rule is relevant after a write to one of its paths, and after a command that it exempts.
    fn build_needles(&self) -> Vec<String> {
        let mut needles = build_path_needles(self.0.conditions());
        needles.extend(needles.is_empty().then(String::new));
        let commands = self.0.unless.iter().flat_map(|exemption| parse_commands(&exemption.command));
        needles.extend(commands.map(|command| command_needle(&command)));
        needles
    }
}

fn build_path_needles(conditions: Conditions<'_>) -> Vec<String> {
    [conditions.read, conditions.write, conditions.create].into_iter().flatten().flat_map(path_needles).collect()
}

fn command_needle(command: &Invocation) -> String {
    let program = text::truncate_chars(&command.program, MAX_PROGRAM_CHARS);
    if let Some((start, _)) = program.split_once(WILDCARDS) {
        return start.into();
    }
    let options = command.parse_options();
    let words = options.operands_with_ambiguity().filter(|(_, maybe_value)| !maybe_value);
    let starts = words.filter_map(|(word, _)| word.split(WILDCARDS).next());
    [program, starts.max_by_key(|start| start.len()).unwrap_or_default()].join(" ")
}

/// Returns the longest literal of `glob`, and each parent directory whose deletion would remove matching files.
fn path_needles(glob: &Glob) -> Vec<String> {
    let literal = glob.longest_literal().trim_start_matches(['~', '.', '/']);
    let directories = glob.base_directory().split('/').filter(|name| !name.is_empty());
    directories.map(|name| format!("/{name}\t")).chain([literal.into()]).collect()
}

/// The text that is searched for the needles of guard rules.
#[derive(Default)]
pub(crate) struct Haystack(pub String);

impl Haystack {
    pub(crate) fn add_text(&mut self, text: &str) {
        self.0.extend([text, "\n"]);
    }

    pub(crate) fn add_command(&mut self, run: &Invocation) {
        let program = text::truncate_chars(&run.program, MAX_PROGRAM_CHARS);
        for word in &run.words {
            self.0.extend([program, " ", &word.text, "\n"]);
        }
    }

    /// Adds a directory that is affected recursively.
    pub(crate) fn add_tree(&mut self, directory: &str) {
        self.0.extend(["/", path::file_name(directory), "\t"]);
    }
}
