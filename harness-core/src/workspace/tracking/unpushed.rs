//! Finds the session's commits that no remote has.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::timeline::Timeline;
use super::tracker::Tracker;
use crate::error::Result;
use crate::host::Command;
use crate::workspace::Workspace;
use crate::workspace::commits::compute_commit_key;
use crate::workspace::repository::Repository;

const REMOTE_TIMEOUT: Duration = Duration::from_secs(10);
/// The reflog actions that create a commit from other commits. The journal does not record those as authored.
const DERIVING_ACTIONS: [&str; 5] = ["merge ", "pull", "cherry-pick", "commit (merge)", "commit (cherry-pick)"];

/// The session's unpushed commits on one branch.
#[derive(Debug)]
pub(crate) struct UnpushedBranch {
    /// The root of a working tree of the repository.
    pub root: String,
    /// The branch, or `HEAD` if it is detached.
    pub name: String,
    /// The abbreviated id and the subject of each commit, newest first.
    pub commits: Vec<String>,
}

impl Workspace<'_> {
    /// Lists the unpushed commits in each checkout that has a remote, as of the last scan.
    pub(crate) fn list_unpushed_branches(&self) -> Result<Vec<UnpushedBranch>> {
        let mut tracker = Tracker::new(self, None, &[]);
        tracker.journal.complete();
        let (mut branches, mut seen_commits) = (Vec::new(), BTreeSet::new());
        for (root, history) in &tracker.journal.histories {
            let Some(checkout) = tracker.journal.checkouts.get(root) else { continue };
            let repository = Repository::new(self.project, root);
            let has_no_commit = history.authored_commits.is_empty() && checkout.head == checkout.base;
            if has_no_commit || !self.project.is_directory(root) || repository.run(&["remote"])?.is_empty() {
                continue;
            }
            let derived_commits = list_derived_commits(repository, tracker.timeline());
            let is_own = |commit: &Commit| {
                history.authored_commits.contains(&commit.key) || derived_commits.contains(&commit.id)
            };
            let list_own_commits = |excluded_tips: &[String]| -> Result<Vec<_>> {
                Ok(list_local_commits(repository, excluded_tips)?.into_iter().filter(is_own).collect())
            };
            let mut excluded_tips = Vec::from_iter(checkout.base.clone());
            let mut commits = list_own_commits(&excluded_tips)?;
            if !commits.is_empty() {
                excluded_tips.extend(list_merged_tips(repository, &commits));
                excluded_tips.extend(list_untracked_remote_tips(repository));
                commits = list_own_commits(&excluded_tips)?;
            }
            let mut summaries = BTreeMap::<_, Vec<_>>::new();
            for commit in commits.into_iter().filter(|commit| seen_commits.insert(commit.id.clone())) {
                summaries.entry(commit.branch).or_default().push(commit.summary);
            }
            let to_branch = |(name, commits)| UnpushedBranch { root: root.clone(), name, commits };
            branches.extend(summaries.into_iter().map(to_branch));
        }
        Ok(branches)
    }
}

struct Commit {
    id: String,
    branch: String,
    key: String,
    summary: String,
}

/// Lists the commits that a local branch or `HEAD` reaches, and neither a remote-tracking branch nor `excluded_tips`.
fn list_local_commits(repository: Repository<'_>, excluded_tips: &[String]) -> Result<Vec<Commit>> {
    #[rustfmt::skip]
    let arguments = [
        "log", "--format=%H %h %S %at %s", "--no-show-signature", "--ignore-missing", "--stdin", "--branches", "HEAD",
        "--not", "--remotes", "--",
    ];
    let exclusions: String = excluded_tips.iter().map(|id| format!("^{id}\n")).collect();
    let parse_line = |line: &str| {
        let [id, short_id, branch, log_line] = line.splitn(4, ' ').collect::<Vec<_>>().try_into().ok()?;
        let summary = format!("{short_id} {}", log_line.split_once(' ')?.1);
        Some(Commit { id: id.into(), branch: branch.into(), key: compute_commit_key(log_line), summary })
    };
    Ok(repository.run_with_stdin(&arguments, exclusions)?.lines().filter_map(parse_line).collect())
}

/// Returns the ids of the merge commits and cherry-picks that the session's commands created.
fn list_derived_commits(repository: Repository<'_>, timeline: &Timeline) -> BTreeSet<String> {
    let reflog = repository.run(&["log", "-g", "--max-count=1000", "--format=%H %ct %gs", "--no-show-signature"]);
    let parse_line = |line: &str| {
        let [id, commit_time, action] = line.splitn(3, ' ').collect::<Vec<_>>().try_into().ok()?;
        let is_derived = DERIVING_ACTIONS.iter().any(|prefix| action.starts_with(prefix));
        (is_derived && timeline.was_script_running(commit_time.parse().ok()?)).then(|| id.to_owned())
    };
    reflog.unwrap_or_default().lines().filter_map(parse_line).collect()
}

/// Returns the tips of the branches of `commits` that were squashed or rebased on a remote, and then deleted there.
fn list_merged_tips(repository: Repository<'_>, commits: &[Commit]) -> Vec<String> {
    let listing =
        repository.run(&["for-each-ref", "--format=%(objectname) %(refname:lstrip=2) %(upstream:track)", "refs/heads"]);
    let find_merged_tip = |line: &str| {
        let (id, branch) = line.strip_suffix(" [gone]")?.split_once(' ')?;
        let is_merged = commits.iter().any(|commit| commit.branch == branch)
            && repository.has_equivalent_commits(id, &["--remotes"]).unwrap_or(false);
        is_merged.then(|| id.to_owned())
    };
    listing.unwrap_or_default().lines().filter_map(find_merged_tip).collect()
}

/// Asks each remote whose refspec has no wildcard for its branches. In such a clone, which `--depth` and
/// `--single-branch` create, pushing a new branch leaves no remote-tracking branch.
fn list_untracked_remote_tips(repository: Repository<'_>) -> Vec<String> {
    let list_tips = |remote: &str| {
        let refspecs = repository.run(&["config", "--get-all", &format!("remote.{remote}.fetch")]).unwrap_or_default();
        if refspecs.contains("refs/heads/*") || refspecs.contains("refs/*") {
            return Vec::new();
        }
        let mut command = repository.build_command(&["ls-remote", "--heads", "--", remote]);
        command.env.push(("GIT_TERMINAL_PROMPT".into(), "0".into()));
        let output = repository.project.host.run(&Command { timeout: command.timeout.min(REMOTE_TIMEOUT), ..command });
        output.stdout.lines().filter_map(|line| Some(line.split_once('\t')?.0.to_owned())).collect()
    };
    repository.run(&["remote"]).unwrap_or_default().lines().flat_map(list_tips).collect()
}
