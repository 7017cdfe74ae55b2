//! The edits that `--fix` applies, limited to small and unambiguous ones.

use std::collections::BTreeMap;
use std::ops::Range;

use super::diagnostics::Diagnostics;
use crate::error::Result;
use crate::host::project::Project;
use crate::report::Finding;
use crate::util::path;

pub(super) enum Fix {
    /// Replaces a byte range of the finding's file. Offsets exclude the byte-order mark.
    Replace(Range<usize>, String),
    /// Removes the byte-order mark from the finding's file.
    RemoveBom,
    /// Adds execute permission to this file wherever it has read permission.
    MakeExecutable(String),
}

/// Applies the fixes in `diagnostics` and returns the fixed findings. Skips files that resolve outside the project.
pub(super) fn apply_fixes(project: Project<'_>, diagnostics: &Diagnostics) -> Result<Vec<Finding>> {
    let root = project.host.resolve(project.root);
    let mut by_file: BTreeMap<String, Vec<(&Fix, &Finding)>> = BTreeMap::new();
    for violation in &diagnostics.violations {
        let (fix, file) = match (&violation.fix, &violation.finding.file) {
            (Some(fix @ Fix::MakeExecutable(file)), _) | (Some(fix), Some(file)) => (fix, file),
            _ => continue,
        };
        let real_path = project.host.resolve(&project.path(file));
        if path::strip_directory_prefix(&root, &real_path).is_some() {
            by_file.entry(real_path).or_default().push((fix, &violation.finding));
        }
    }
    let mut fixed = Vec::new();
    for (file, fixes) in by_file {
        fixed.extend(apply_file_fixes(project, &file, fixes)?.into_iter().cloned());
    }
    fixed.sort();
    Ok(fixed)
}

fn apply_file_fixes<'a>(project: Project<'_>, file: &str, fixes: Vec<(&Fix, &'a Finding)>) -> Result<Vec<&'a Finding>> {
    // Offsets refer to UTF-8 text, so a file in another encoding is not edited.
    let original = project.read_for_edit(file).ok().flatten();
    let mut removes_bom = false;
    let (mut edits, mut fixed) = (Vec::new(), Vec::new());
    for (fix, finding) in fixes {
        match fix {
            Fix::Replace(range, text) => edits.push((range, text, finding)),
            Fix::RemoveBom => fixed
                .extend((!std::mem::replace(&mut removes_bom, true)).then_some(finding).filter(|_| original.is_some())),
            Fix::MakeExecutable(_) => {
                let mode = project.host.stat(file).map_or(0o644, |metadata| metadata.mode);
                project.host.set_mode(file, mode | ((mode & 0o444) >> 2))?;
                fixed.push(finding);
            }
        }
    }
    let Some(body) = original else { return Ok(fixed) };
    let mut text = String::new();
    let mut offset = 0;
    edits.sort_by_key(|(range, ..)| range.start);
    for (range, replacement, finding) in edits {
        // An edit that overlaps the previous one is deferred to the next pass.
        if let Some(unchanged) = body.get(offset..range.start).filter(|_| body.is_char_boundary(range.end)) {
            text.extend([unchanged, replacement]);
            offset = range.end;
            fixed.push(finding);
        }
    }
    text.push_str(body.get(offset..).unwrap_or(""));
    if removes_bom {
        project.write(file, text)?;
    } else if text != body {
        project.write_edited(file, &text)?;
    }
    Ok(fixed)
}
