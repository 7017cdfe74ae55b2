//! The names of fields: the known ones, their aliases, and misspellings.

use super::values::parse_enforcement;
use crate::validation::constraints::slot::{Field, SlotLayout, SlotSource};

/// The fields that have an effect.
pub(crate) const KNOWN_FIELDS: [&str; 11] = [
    "rule",
    "what it checks",
    "enforcement",
    "tool",
    "scope",
    "files",
    "lines",
    "frequency",
    "auto-fix",
    "fix",
    "timeout",
];
// No bullet or column can have the name of a synthetic field, which starts with a parenthesis.
/// The text between a heading and its fields.
pub(crate) const INTRODUCTION_FIELD: &str = "(introduction)";
/// The heading above a row or an item, if it names an enforcement or a scope.
pub(super) const GROUP_FIELD: &str = "(group)";
/// Marks a row with more cells than its header.
pub(super) const OVERFLOW_FIELD: &str = "(overflow)";
/// Marks a row whose header has no column for the name.
pub(super) const GUESSED_NAME_FIELD: &str = "(guessed name)";

/// Each field and its other names, which apply only where the field is missing.
const ALIASES: [(&str, &[&str]); 6] = [
    ("rule", &["rules", "constraint"]),
    ("tool", &["tools", "tool(s)", "tooling", "script", "check", "verification", "enforced by", "verified by"]),
    ("scope", &["scopes"]),
    ("files", &["paths", "globs"]),
    ("frequency", &["cadence"]),
    ("auto-fix", &["autofix", "auto fix"]),
];
const COMMAND_NAMES: [&str; 3] = ["command", "commands", "command(s)"];
const ENFORCEMENT_NAMES: [&str; 5] = ["type", "kind", "mode", "enforcement type", "enforcement level"];
/// The fields whose misspelling would change what runs.
const SPELL_CHECKED_FIELDS: [&str; 4] = ["enforcement", "tool", "scope", "lines"];

pub(super) fn is_known_field(name: &str) -> bool {
    KNOWN_FIELDS.contains(&name)
}

/// Whether `name` is a known field, or stands for the Tool in any entry.
pub(super) fn is_field_name(name: &str) -> bool {
    is_known_field(name) || COMMAND_NAMES.contains(&name)
}

/// Gives each field of a block that has an alias its usual name.
pub(super) fn rename_aliases(fields: &mut [Field]) {
    // Beside a Command, Tool is the name of the program, as in a table.
    if let Some(index) = fields.iter().position(|field| COMMAND_NAMES.contains(&field.name.as_str())) {
        fields.iter_mut().filter(|field| field.name == "tool").take(1).for_each(|field| field.name = "label".into());
        fields.iter_mut().skip(index).take(1).for_each(|field| field.name = "tool".into());
    }
    for (name, aliases) in ALIASES {
        rename_first(fields, name, |field| aliases.contains(&field.name.as_str()));
    }
    rename_first(fields, "enforcement", |field| {
        ENFORCEMENT_NAMES.contains(&field.name.as_str()) && parse_enforcement(&field.value).is_some()
    });
}

/// Gives `name` to the first field that satisfies `is_alias`, unless a field already has that name.
pub(super) fn rename_first(fields: &mut [Field], name: &str, is_alias: impl Fn(&Field) -> bool) {
    if fields.iter().all(|field| field.name != name)
        && let Some(field) = fields.iter_mut().find(|field| is_alias(field))
    {
        field.name = name.into();
    }
}

/// Returns a message for a repeated field, a misspelled field name, and a row with too many cells.
pub(super) fn find_structure_errors(source: &SlotSource) -> Vec<String> {
    let count_fields = |name: &str| source.fields.iter().filter(|field| field.name == name).count();
    let repeated = KNOWN_FIELDS.iter().find(|name| count_fields(name) > 1);
    let repeated = repeated.map(|name| format!("`{name}` is given twice; give each constraint its own `### ` heading"));
    let overflow = source
        .get_field(OVERFLOW_FIELD)
        .map(|_| r"the row has more cells than its header; write a pipe as `\|`".into());
    let find_misspelling = |name: &str| {
        let is_block = matches!(source.layout, SlotLayout::Block { .. });
        let typo = source.fields.iter().find(|field| is_block && is_misspelling(&field.name, name))?;
        (count_fields(name) == 0).then(|| format!("`{}` is not a field; write `{name}`", typo.name))
    };
    repeated.into_iter().chain(overflow).chain(SPELL_CHECKED_FIELDS.into_iter().filter_map(find_misspelling)).collect()
}

/// Whether `word` differs from `expected` by one edit, or by two if `expected` is long.
pub(super) fn is_misspelling(word: &str, expected: &str) -> bool {
    word.len().abs_diff(expected.len()) <= 2
        && (1..=1 + expected.len() / 10).contains(&strsim::osa_distance(word, expected))
}
