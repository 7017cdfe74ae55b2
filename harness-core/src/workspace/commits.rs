//! Decides whether commits and stashes have another copy.

use std::collections::BTreeSet;

use super::repository::Repository;
use crate::error::Result;
use crate::util::text;

/// The most commits of other branches that are searched for a squash merge.
const MAX_SEARCHED_COMMITS: &str = "--max-count=500";
/// The most changed files that limit that search.
const MAX_SEARCH_PATHS: usize = 200;
/// Makes two diffs of the same change equal, whatever the user's config and the surrounding lines.
const PATCH_OPTIONS: [&str; 6] =
    ["--patch", "--unified=0", "--full-index", "--no-renames", "--no-ext-diff", "--no-color"];

/// Identifies a commit by its author time and subject, which a rebase keeps. `log_line` is `%at %s`.
pub(super) fn compute_commit_key(log_line: &str) -> String {
    text::compute_digest(log_line)
}

impl Repository<'_> {
    /// The keys of the commits that `tips` reach and that `kept_revisions`, arguments of `git rev-list`, do not.
    pub(crate) fn list_unreachable_commits(&self, tips: &[&str], kept_revisions: &[&str]) -> Result<Vec<String>> {
        let options = ["log", "--format=%at %s", "--no-show-signature", "--ignore-missing"];
        let listing = self.run(&[&options, tips, &["--not"], kept_revisions, &["--"]].concat())?;
        Ok(listing.lines().map(compute_commit_key).collect())
    }

    /// Whether `kept_revisions` have the changes of the commits that only `tip` reaches, squashed or rebased.
    pub(crate) fn has_equivalent_commits(&self, tip: &str, kept_revisions: &[&str]) -> Result<bool> {
        let range = [&["--ignore-missing", tip, "--not"], kept_revisions].concat();
        let listing = self.run(&[&["rev-list", "--boundary", "--topo-order"], range.as_slice(), &["--"]].concat())?;
        // After a merge from the target branch there are several boundaries, and the newest is the base of the squash.
        let boundaries: Vec<_> = listing.lines().filter_map(|line| line.strip_prefix('-')).collect();
        let independent = self.run(&[&["merge-base", "--independent"], boundaries.as_slice()].concat());
        let Some(base) = independent.as_deref().ok().and_then(|ids| ids.lines().next()) else { return Ok(false) };

        let paths = self.run(&["diff", "--name-only", "--no-renames", "-z", base, tip, "--"])?;
        let pathspecs: Vec<_> = paths.split_terminator('\0').map(|path| format!(":(literal){path}")).collect();
        if pathspecs.is_empty() {
            return Ok(true);
        }
        let pathspecs: Vec<_> = pathspecs.iter().take(MAX_SEARCH_PATHS).map(String::as_str).collect();
        let log = ["log", "--format=commit %H", "--no-merges", "--no-show-signature"];
        let search = [MAX_SEARCHED_COMMITS, "--full-diff", "--ignore-missing"];
        let kept =
            self.compute_patch_ids(&log, &[&search, kept_revisions, &["--not", base, "--"], &pathspecs].concat())?;
        let is_kept = |ids: BTreeSet<String>| !ids.is_empty() && ids.is_subset(&kept);
        Ok(is_kept(self.compute_patch_ids(&["diff"], &[base, tip, "--"])?)
            || is_kept(self.compute_patch_ids(&log, &[range.as_slice(), &["--"]].concat())?))
    }

    fn compute_patch_ids(&self, subcommand: &[&str], arguments: &[&str]) -> Result<BTreeSet<String>> {
        let patches = self.run(&[subcommand, &PATCH_OPTIONS, arguments].concat())?;
        let listing = self.run_with_stdin(&["patch-id", "--stable"], patches)?;
        Ok(listing.lines().filter_map(|line| Some(line.split_once(' ')?.0.into())).collect())
    }

    /// The absolute paths of the files in the stash `id`.
    pub(crate) fn list_stashed_paths(&self, id: &str) -> Result<Vec<String>> {
        self.list_paths(&["stash", "show", "--include-untracked", "--name-only", "--no-renames", id])
    }

    /// Whether the working tree has every change of the stash `id`.
    pub(crate) fn is_stash_applied(&self, id: &str) -> bool {
        #[rustfmt::skip]
        let show = [
            "stash", "show", "--include-untracked", "--binary", "--unified=1", "--no-renames", "--no-ext-diff",
            "--no-color", "--src-prefix=a/", "--dst-prefix=b/", id,
        ];
        self.run(&show).and_then(|patch| self.run_with_stdin(&["apply", "--reverse", "--check"], patch)).is_ok()
    }
}
