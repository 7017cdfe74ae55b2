//! Generates the rule reference from the rule definitions.

use super::{ExtraRule, Rule, rules};
use crate::formats::markdown::table;

/// Formats the built-in rules and `extra` as Markdown, with one table per section.
pub fn format_rule_reference(extra: &[ExtraRule]) -> String {
    let all_rules: Vec<&Rule> = rules::ALL.iter().chain(extra.iter().map(|extra| &extra.rule)).collect();
    let mut sections: Vec<&str> = Vec::new();
    for rule in &all_rules {
        if !sections.contains(&rule.section) {
            sections.push(rule.section);
        }
    }
    let format_section = |name: &&str| {
        let rows: String =
            all_rules.iter().filter(|rule| rule.section == *name).map(|rule| format_row(rule) + "\n").collect();
        format!("### `{name}`\n\n| Rule | Level | Reason | Help |\n|---|---|---|---|\n{rows}")
    };
    sections.iter().map(format_section).collect::<Vec<_>>().join("\n")
}

fn format_row(rule: &Rule) -> String {
    let level = [if rule.is_warning { "warn" } else { "fail" }, if rule.fixable { ", `--fix`" } else { "" }].concat();
    table::format_row([format!("`{}`", rule.id).as_str(), &level, rule.reason, rule.help])
}
