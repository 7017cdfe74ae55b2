//! The lines that a change adds to and removes from each file, from `git diff -U0`.

use std::collections::{BTreeMap, HashSet};

use super::git::Git;
use super::project::Project;
use crate::error::Result;
use crate::util::{path, text};

/// These flags override the user's diff settings. A line whose ending alone differs is unchanged.
const DIFF_FLAGS: [&str; 10] = [
    "--unified=0",
    "--inter-hunk-context=0",
    "--find-renames",
    "--ignore-cr-at-eol",
    "--ignore-submodules=all",
    "--relative",
    "--no-prefix",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
];
/// A larger untracked file is treated as binary.
const MAX_UNTRACKED_BYTES: u64 = 16 << 20;

/// The changed files, by project-relative path.
pub type Diff = BTreeMap<String, FileDiff>;

/// The two versions to compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffRange<'a> {
    /// From `HEAD` to the index.
    Staged,
    /// From `HEAD` to the working tree, including untracked files.
    Uncommitted,
    /// From this commit to the working tree, including untracked files.
    Since(&'a str),
}

/// The change to one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileDiff {
    /// The path in the old version, which differs after a rename. `None` for a new file.
    pub old_path: Option<String>,
    /// Whether the new version lacks the file.
    pub is_deleted: bool,
    /// Whether git treats the file as binary, in which case no lines are listed.
    pub is_binary: bool,
    /// The added lines in ascending order, numbered as in the new version.
    pub added: Vec<DiffLine>,
    /// The removed lines in ascending order, numbered as in the old version.
    pub removed: Vec<DiffLine>,
}

/// An added or removed line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiffLine {
    /// The 1-based line number.
    pub number: u32,
    /// The content, without its line ending or a byte-order mark.
    pub text: String,
}

impl FileDiff {
    /// Whether line `number` of the new version is added.
    pub fn is_line_added(&self, number: u32) -> bool {
        self.added.binary_search_by_key(&number, |line| line.number).is_ok()
    }
}

/// Returns the changes in `range` to the project's files that satisfy `includes_path`. During a merge, a line counts
/// only if it differs from both parents.
pub fn read_diff(
    project: Project<'_>,
    git: Git<'_>,
    range: DiffRange<'_>,
    includes_path: impl Fn(&str) -> bool,
) -> Result<Diff> {
    // Without `--cached`, `git diff` would refresh the index and take its lock.
    let command = if range == DiffRange::Staged { ["diff", "--cached"] } else { ["diff-index", "--patch"] };
    let compare_with = |base: &[&str]| {
        let arguments = [command.as_slice(), &DIFF_FLAGS, &["--end-of-options"], base, &["--"]].concat();
        git.run(&arguments).map(|patch| parse_diff(&patch))
    };
    let mut diff = match range {
        DiffRange::Staged => compare_with(&[])?,
        DiffRange::Since(base) => compare_with(&[base])?,
        DiffRange::Uncommitted => match git.run(&["rev-parse", "--verify", "--quiet", "HEAD"]) {
            Ok(head) => compare_with(&[head.trim()])?,
            // Before the first commit, the old version is the empty tree.
            Err(_) => compare_with(&[git.run(&["hash-object", "-t", "tree", "--stdin"])?.trim()])?,
        },
    };
    diff.retain(|name, _| includes_path(name));
    if !matches!(range, DiffRange::Since(_)) && is_merging(project, git) {
        intersect_diffs(&mut diff, &compare_with(&["MERGE_HEAD"])?);
    }
    if range != DiffRange::Staged {
        let untracked = git.list_names(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        for name in untracked.into_iter().filter(|name| includes_path(name) && project.is_file(name)) {
            let file = read_untracked_file(project, &name);
            diff.insert(name, file);
        }
    }
    Ok(diff)
}

fn is_merging(project: Project<'_>, git: Git<'_>) -> bool {
    let dot_git = path::join(git.repository_root, ".git");
    // In a linked worktree or a submodule, `.git` is a file that names the directory.
    let link = project.read_text(&dot_git).unwrap_or_default();
    let directory = link.trim().strip_prefix("gitdir: ").map_or(dot_git, |name| path::join(git.repository_root, name));
    project.is_file(&path::join(&directory, "MERGE_HEAD"))
}

/// Keeps the changes of `diff` that are also in `other`, which has the same new version.
fn intersect_diffs(diff: &mut Diff, other: &Diff) {
    diff.retain(|name, file| {
        let Some(other) = other.get(name) else { return false };
        let removed: HashSet<_> = other.removed.iter().map(|line| &line.text).collect();
        file.added.retain(|line| other.is_line_added(line.number));
        file.removed.retain(|line| removed.contains(&line.text));
        true
    });
}

fn read_untracked_file(project: Project<'_>, name: &str) -> FileDiff {
    let is_small = project.host.stat(&project.path(name)).is_some_and(|metadata| metadata.len <= MAX_UNTRACKED_BYTES);
    let content = is_small.then(|| project.read_text(name).ok()).flatten().filter(|content| !content.contains('\0'));
    let lines = content.iter().flat_map(|content| (1..=u32::MAX).zip(content.lines()));
    let added = lines.map(|(number, text)| DiffLine { number, text: text.into() }).collect();
    FileDiff { added, is_binary: content.is_none(), ..FileDiff::default() }
}

/// Parses the output of `git diff --no-prefix`.
pub fn parse_diff(patch: &str) -> Diff {
    let mut diff = Diff::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(names) = line.strip_prefix("diff --git ") else { continue };
        // The two names are equal unless the file is renamed, which a later header states.
        let mut name = unquote_path(names.get(..names.len() / 2).unwrap_or_default());
        let mut file = FileDiff { old_path: Some(name.clone()), ..FileDiff::default() };
        let mut next_numbers = None;
        while let Some(line) = lines.next_if(|line| !line.starts_with("diff --git ")) {
            if line.starts_with("@@ ") {
                next_numbers = parse_hunk_header(line);
            } else if let Some(numbers) = &mut next_numbers {
                record_hunk_line(&mut file, numbers, line);
            } else if let Some(old_path) = line.strip_prefix("rename from ") {
                file.old_path = Some(unquote_path(old_path));
            } else if let Some(new_path) = line.strip_prefix("rename to ") {
                name = unquote_path(new_path);
            } else if line.starts_with("new file mode ") {
                file.old_path = None;
            } else {
                file.is_deleted |= line.starts_with("deleted file mode ");
                file.is_binary |= line.starts_with("Binary files ");
            }
        }
        // A change of type, such as from a file to a symlink, is a deletion followed by a creation.
        if let Some(deleted) = diff.remove(&name) {
            (file.old_path, file.removed) = (deleted.old_path, deleted.removed);
        }
        diff.insert(name, file);
    }
    diff
}

/// Returns the first old and new line numbers of a header such as `@@ -3,2 +4 @@`.
fn parse_hunk_header(line: &str) -> Option<(u32, u32)> {
    let mut starts = line.split(' ').skip(1).map(|range| range.get(1..)?.split(',').next()?.parse().ok());
    Some((starts.next()??, starts.next()??))
}

fn record_hunk_line(file: &mut FileDiff, (old_number, new_number): &mut (u32, u32), line: &str) {
    let (marker, content) = line.split_at_checked(1).unwrap_or((" ", ""));
    let build_line = |number| DiffLine { number, text: text::strip_bom(content).into() };
    match marker {
        "+" => file.added.push(build_line(*new_number)),
        "-" => file.removed.push(build_line(*old_number)),
        _ => {}
    }
    // `GIT_DIFF_OPTS` adds context lines despite `--unified=0`.
    *old_number = old_number.saturating_add(matches!(marker, "-" | " ").into());
    *new_number = new_number.saturating_add(matches!(marker, "+" | " ").into());
}

/// Decodes a path that git has quoted as a C string.
fn unquote_path(name: &str) -> String {
    let Some(quoted) = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return name.into() };
    let (mut input, mut decoded) = (quoted.bytes(), Vec::new());
    while let Some(byte) = input.next() {
        decoded.push(match (byte == b'\\').then(|| input.next()).flatten() {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                input.by_ref().take(2).fold(first & 7, |value, digit| (value << 3) | (digit & 7))
            }
            Some(escaped) => {
                let control = b"abtnvfr".iter().zip(7..=13).find(|(letter, _)| **letter == escaped);
                control.map_or(escaped, |(_, code)| code)
            }
        });
    }
    String::from_utf8_lossy(&decoded).into_owned()
}
