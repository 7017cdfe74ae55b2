//! The generated list of the rules, skills, agents, commands, references and memory of an agent setup.

use std::collections::BTreeSet;

use crate::host::project::Project;
use crate::report::Finding;
use crate::util::path;

/// The line above a managed index.
pub const INDEX_BEGIN: &str = "<!-- AUTO:INDEX:BEGIN -->";
/// The line below a managed index.
pub const INDEX_END: &str = "<!-- AUTO:INDEX:END -->";

const SECTIONS: [(&str, &str); 6] = [
    ("Rules", "rules"),
    ("Skills", "skills"),
    ("Agents", "agents"),
    ("Commands", "commands"),
    ("References", "references"),
    ("Memory", "memory"),
];

/// The expected entries of a managed index, by section title.
pub(super) struct ManagedIndex(Vec<(&'static str, Vec<String>)>);

impl ManagedIndex {
    /// Builds the index of `files`, which are relative to the directory `root`.
    pub(crate) fn from_files(root: &str, files: &BTreeSet<String>) -> Self {
        let entries = |directory: &str| {
            let is_entry = |name: &str| match directory {
                "skills" => name.split_once('/').is_some_and(|(_, file)| file == "SKILL.md"),
                _ => name.ends_with(".md"),
            };
            let listed =
                files.iter().filter(|file| path::strip_directory_prefix(directory, file).is_some_and(is_entry));
            listed.filter(|file| !file.contains(['`', '\n', '\r'])).map(|file| format!("{root}/{file}")).collect()
        };
        Self(SECTIONS.iter().map(|(title, directory)| (*title, entries(directory))).collect())
    }

    /// Compares this index with `old`, the region that begins at `marker_line` of `document`. Returns the findings for
    /// the files that `old` lacks, and for its entries that name no file.
    pub(super) fn compare_entries(
        &self,
        project: Project<'_>,
        document: &str,
        marker_line: u32,
        old: &str,
    ) -> (Vec<Finding>, Vec<Finding>) {
        let listed: Vec<_> =
            old.lines().zip(marker_line + 1..).filter_map(|(row, line)| Some((row.split('`').nth(1)?, line))).collect();
        let names: BTreeSet<_> = listed.iter().map(|(name, _)| *name).collect();
        let missing = self.0.iter().flat_map(|(_, files)| files).filter(|file| !names.contains(file.as_str()));
        let unindexed =
            missing.map(|file| Finding::with_location(document, marker_line, format!("`{file}` is not in the index")));
        let deleted = listed.iter().filter(|(name, _)| !project.is_file(name));
        let dead = deleted.map(|(name, line)| {
            Finding::with_location(document, *line, format!("`{name}` is in the index but does not exist"))
        });
        (unindexed.collect(), dead.collect())
    }

    pub(super) fn render_markdown(&self) -> String {
        let mut text = String::new();
        for (title, files) in self.0.iter().filter(|(_, files)| !files.is_empty()) {
            text += &format!("**{title}**\n\n");
            text.extend(files.iter().map(|file| format!("- `{file}`\n")));
            text += "\n";
        }
        text
    }
}
