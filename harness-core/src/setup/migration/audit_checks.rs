//! Repairs the checks in the legacy audit file that can never pass.

use crate::config::checks::Check;
use crate::config::{Config, FILE_NAME};
use crate::enforcement::checks::{find_audit_file, read_audit_file};
use crate::error::Result;
use crate::host::project::Project;
use crate::setup::Plan;

/// The number of checks in the file that the installer copies.
const INSTALLED_CHECK_COUNT: usize = 17;
/// `grep -c` prints 0 and also fails, so this suffix prints a second 0.
const DOUBLE_ZERO_SUFFIX: &str = "|| echo 0";
const CHECK_PREFIX: &str = "  - name: ";

#[derive(Clone, Copy)]
enum Repair {
    Delete,
    ReplaceSuffix,
}

pub(super) fn plan_audit_repairs(plan: &mut Plan<'_>, config: &Config) -> Result<()> {
    let project = plan.project;
    let Some(file) = find_audit_file(project, config.stop.audit_checks_path.as_deref()) else { return Ok(()) };
    // `harness audit` reports a file that cannot be read.
    let Ok(checks) = read_audit_file(project, file).map(|parsed| parsed.value) else { return Ok(()) };
    for check in &checks {
        let Some((defect, repair)) = find_defect(project, check) else { continue };
        let text = plan.get_text(file)?.unwrap_or_default();
        let repaired = apply_repair(&text, &check.name, repair).filter(|_| checks.len() == INSTALLED_CHECK_COUNT);
        let (verb, advice) = match repair {
            Repair::Delete => ("deletes", "delete it"),
            Repair::ReplaceSuffix => ("repairs", "end its command with `|| true`"),
        };
        match repaired {
            Some(repaired) => plan.replace_text(file, repaired, &format!("{verb} {}", check.name))?,
            None => {
                plan.add_note(format!("{file}: the check `{}` cannot pass, because {defect}; {advice}", check.name))
            }
        }
    }
    Ok(())
}

/// Returns why `check` cannot pass, if it is one of the installer's and its command still has the defect.
fn find_defect(project: Project<'_>, check: &Check) -> Option<(&'static str, Repair)> {
    let command = check.command.as_str();
    // The installer writes the config as JSON only if PyYAML is missing.
    let lacks_pyyaml = || project.read_text(FILE_NAME).is_ok_and(|text| text.starts_with('{'));
    match check.name.as_str() {
        // YAML folds the lines of the script into one.
        "no-dead-file-paths" if command.contains("import yaml, os c =") => {
            Some(("its command is not valid Python", Repair::Delete))
        }
        "no-hardcoded-paths" if command.starts_with("grep -c") && command.ends_with(DOUBLE_ZERO_SUFFIX) => {
            Some(("it prints 0 twice", Repair::ReplaceSuffix))
        }
        "cross-check-clean" if command.contains("hooks/cross_check.py") && command.ends_with(DOUBLE_ZERO_SUFFIX) => {
            Some(("it runs an old script and prints 0 twice", Repair::Delete))
        }
        "smoke-test-passes" if command.contains("tests/smoke_test.py") && !project.is_file("tests/smoke_test.py") => {
            Some(("its script was never installed", Repair::Delete))
        }
        "config-valid" | "tier1-files-exist" if command.contains("import yaml") && lacks_pyyaml() => {
            Some(("it needs PyYAML", Repair::Delete))
        }
        _ => None,
    }
}

/// Edits the check `name` in `text`. Returns `None` unless it is laid out as installed: one paragraph for each check.
fn apply_repair(text: &str, name: &str, repair: Repair) -> Option<String> {
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let start = lines.iter().position(|line| line.trim_end().strip_prefix(CHECK_PREFIX) == Some(name))?;
    let length = lines.iter().skip(start).take_while(|line| !line.trim().is_empty()).count();
    let range = start..lines.len().min(start + length + 1);
    let paragraph = lines.get(range.clone())?.concat();
    let replacement = match repair {
        _ if paragraph.matches(CHECK_PREFIX).count() > 1 => return None,
        Repair::Delete => String::new(),
        Repair::ReplaceSuffix => paragraph.replace(DOUBLE_ZERO_SUFFIX, "|| true"),
    };
    lines.splice(range, [replacement.as_str()]);
    Some(lines.concat())
}
