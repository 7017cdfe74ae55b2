//! Binds the arguments of a cmdlet to its parameters, which can be abbreviated, named or positional.

use super::expressions::LIST_SEPARATOR;
use crate::effects::{Invocation, ShellValue};

/// Parameters that take a value in whichever cmdlet has them. Any other that the cmdlet does not list is a switch.
#[rustfmt::skip]
const VALUE_PARAMETERS: &[&str] = &[
    "filter", "include", "exclude", "encoding", "erroraction", "ea", "errorvariable", "warningaction",
    "informationaction", "outvariable", "credential", "stream", "depth", "attributes", "totalcount", "tail", "head",
    "delimiter", "width", "context", "itemtype", "type", "pathtype", "foregroundcolor", "backgroundcolor", "verb",
    "workingdirectory", "windowstyle", "redirectstandardoutput", "redirectstandarderror",
];
/// Other names of the parameter `path`.
const PATH_ALIASES: [&str; 4] = ["literalpath", "lp", "pspath", "filepath"];

#[derive(Default)]
pub(super) struct Parameters {
    values: Vec<(&'static str, ShellValue)>,
    switches: Vec<String>,
    /// `path` was given as `-LiteralPath`, so it has no wildcards.
    is_literal: bool,
}

impl Parameters {
    /// `names` are the cmdlet's own parameters, in the order in which they are bound by position.
    pub(super) fn bind(invocation: &Invocation, names: &[&'static str]) -> Self {
        let (mut parameters, mut positional) = (Self::default(), Vec::<Vec<ShellValue>>::new());
        let (mut current_name, mut expects_value) = (None, false);
        for word in invocation.args() {
            let flag = word.text.strip_prefix('-').filter(|flag| flag.starts_with(|c: char| c.is_ascii_alphabetic()));
            if word.text == LIST_SEPARATOR.trim() {
                expects_value = true;
            } else if let Some(flag) = flag.filter(|_| !expects_value) {
                let (flag, attached) = flag.split_once(':').unwrap_or((flag, ""));
                current_name = parameters.resolve_name(&flag.to_ascii_lowercase(), names);
                match current_name {
                    Some(name) if !attached.is_empty() => parameters.values.push((name, word.with_text(attached))),
                    Some(_) => expects_value = true,
                    None => parameters.switches.extend((attached != "false").then(|| flag.to_ascii_lowercase())),
                }
            } else {
                match (std::mem::take(&mut expects_value), current_name, positional.last_mut()) {
                    (true, Some(name), _) => parameters.values.push((name, word.clone())),
                    (true, None, Some(items)) => items.push(word.clone()),
                    _ => {
                        current_name = None;
                        positional.push(vec![word.clone()]);
                    }
                }
            }
        }
        let unbound: Vec<_> = names.iter().filter(|name| parameters.get_values(name).next().is_none()).collect();
        // The last parameter takes all that remains.
        let positional_names = unbound.iter().chain(unbound.last().into_iter().cycle());
        for (name, items) in positional_names.zip(positional) {
            parameters.values.extend(items.into_iter().map(|item| (**name, item)));
        }
        parameters
    }

    fn resolve_name(&mut self, flag: &str, names: &[&'static str]) -> Option<&'static str> {
        if ["force", "recurse", "file", "directory"].iter().any(|switch| switch.starts_with(flag))
            && !matches!(flag, "d" | "fi")
        {
            return None;
        }
        let is_path = flag.len() > 1 && PATH_ALIASES.iter().any(|alias| alias.starts_with(flag)) && flag != "fi";
        self.is_literal |= is_path && flag.starts_with('l');
        names.iter().chain(VALUE_PARAMETERS).copied().find(|name| name.starts_with(flag)).or(is_path.then_some("path"))
    }

    /// Whether the switch `name` is set.
    pub(super) fn has_switch(&self, name: &str) -> bool {
        // `rm -rf` is a Unix habit, and on Unix it reaches the real program.
        let is_unix_recursion = |switch: &str| name == "recurse" && matches!(switch, "rf" | "fr");
        self.switches.iter().any(|switch| name.starts_with(switch) || is_unix_recursion(switch))
    }

    pub(super) fn get_values<'p>(&'p self, name: &'p str) -> impl Iterator<Item = &'p ShellValue> {
        self.values.iter().filter(move |(bound_name, _)| *bound_name == name).map(|(_, value)| value)
    }

    /// The files that the parameter `name` names, or that `default` does if it is not given.
    pub(super) fn list_paths(&self, name: &str, default: Option<&ShellValue>) -> Vec<ShellValue> {
        let mut values: Vec<_> = self.get_values(name).collect();
        values.extend(default.filter(|_| values.is_empty()));
        let to_path = |value: &ShellValue, line: &str| {
            let is_glob = value.is_glob || !self.is_literal && line.contains(['*', '?']);
            ShellValue { is_glob, ..value.with_text(line.replace('\\', "/")) }
        };
        // A drive with a longer name, such as `Env:` or `HKCU:`, has no files.
        let is_file = |line: &&str| {
            line.split_once(':').is_none_or(|(drive, _)| drive.len() < 2 || !drive.chars().all(char::is_alphabetic))
        };
        values
            .into_iter()
            .flat_map(|value| value.text.lines().filter(is_file).map(move |line| to_path(value, line)))
            .collect()
    }
}
