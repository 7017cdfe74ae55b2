//! Checks each commit against a list of private patterns.

use super::{SetupContext, SetupPart};
use crate::error::Result;
use crate::setup::plan::Plan;
use crate::util::path;
use crate::validation::lint::PATTERN_FILES;

pub(super) static PART: SetupPart = SetupPart {
    name: "private-patterns",
    description: "a git hook that keeps your private patterns out of each commit and its message",
    plan: plan_private_patterns,
};

const EMPTY_PATTERN_FILE: &str = "# One regular expression a line, matched in any case. Git ignores this file.\n";

fn plan_private_patterns(plan: &mut Plan<'_>, context: &SetupContext) -> Result<()> {
    let [pattern_file, legacy_file] = PATTERN_FILES;
    if context.config.lint.hygiene.private_patterns.is_none() && !plan.project.is_file(legacy_file) {
        plan.generate_file(pattern_file, EMPTY_PATTERN_FILE)?;
        // Not recorded for `uninstall`: the list may remain afterwards, and git must still ignore it.
        let (ignore_file, name) = (".harness/.gitignore", path::file_name(pattern_file));
        let ignore_text = plan.get_text(ignore_file)?.unwrap_or_default();
        if !ignore_text.lines().any(|line| line == name) {
            plan.replace_text(ignore_file, format!("{name}\n{ignore_text}"), "keeps the list private")?;
            plan.add_note(format!("put your patterns in {pattern_file}"));
        }
    }
    plan.add_git_hook("commit-msg", "private-patterns", r#"lint --only private-pattern,private-list --commit-msg "$1""#)
}
