//! Tracks, without allocating, the shell variables that redacted text expands.

/// If a command expands more variables than this, all of its assignments are redacted.
const MAX_VARIABLES: usize = 16;

/// A set of variable names.
#[derive(Default)]
pub(super) struct VariableSet<'a> {
    names: [&'a str; MAX_VARIABLES],
    /// The number of names, or `MAX_VARIABLES + 1` after an overflow.
    pub count: usize,
}

impl<'a> VariableSet<'a> {
    pub(super) fn contains(&self, name: &str) -> bool {
        self.names.get(..self.count).is_none_or(|names| names.contains(&name))
    }

    /// Adds the name of each `$name` and `${name}` in `text`.
    pub(super) fn add_expansions(&mut self, text: &'a str) {
        for name in text.split('$').skip(1).map(|rest| take_name(rest.trim_start_matches('{'))) {
            if !name.is_empty() && !self.contains(name) {
                if let Some(slot) = self.names.get_mut(self.count) {
                    *slot = name;
                }
                self.count += 1;
            }
        }
    }
}

/// Returns the name and the value of `word` if it is `name=value` or `name+=value`.
pub(super) fn split_assignment(word: &str) -> Option<(&str, &str)> {
    let name = take_name(word);
    let value = word.get(name.len()..)?.trim_start_matches('+').strip_prefix('=')?;
    (!name.is_empty()).then_some((name, value))
}

fn take_name(text: &str) -> &str {
    super::values::take_until(text, |c| !c.is_ascii_alphanumeric() && c != '_')
}
