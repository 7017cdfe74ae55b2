//! Finds the git hooks and CI jobs that run `harness verify`. Without one, a failing constraint blocks nothing.

use serde_json::Value;

use super::scripts::{collect_scripts, split_words};
use super::slot::{Scope, Slot};
use crate::host::git::Git;
use crate::host::git_hooks::read_active_hook;
use crate::host::project::Project;
use crate::util::path;

const WORKFLOW_DIRECTORY: &str = ".github/workflows";
/// A workflow with none of these events runs on a schedule or on demand.
const CHANGE_EVENTS: [&str; 4] = ["pull_request", "pull_request_target", "merge_group", "push"];
const OTHER_CI_FILES: [&str; 6] = [
    ".gitlab-ci.yml",
    ".circleci/config.yml",
    ".buildkite/pipeline.yml",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    "Jenkinsfile",
];

/// A command that verifies constraints before a commit, a push or a merge.
pub(super) struct BlockingRun {
    /// The values of `--scope`. If empty, it runs every constraint.
    scopes: Vec<Scope>,
    /// The words after each `--only`, in lowercase.
    name_filters: Vec<String>,
}

impl BlockingRun {
    /// Whether this run verifies `slot`. A `weekly` run is scheduled, so it blocks no change.
    pub(super) fn includes_slot(&self, slot: &Slot) -> bool {
        let name = slot.name.to_lowercase();
        (self.scopes.is_empty()
            || self.scopes.iter().any(|scope| *scope != Scope::Weekly && slot.scopes.contains(scope)))
            && (self.name_filters.is_empty() || self.name_filters.iter().any(|filter| name.contains(filter)))
    }
}

/// Finds the runs in this clone's git hooks and in the repository's CI config, and in the scripts that they call.
pub(super) fn find_blocking_runs(project: Project<'_>) -> Vec<BlockingRun> {
    let git = Git::discover(project);
    let repository = Project { root: git.map_or(project.root, |git| git.repository_root), ..project };
    let hooks = ["pre-commit", "pre-push"].into_iter().filter_map(|name| read_active_hook(project, git?, name));
    let entries = project.host.list(&repository.path(WORKFLOW_DIRECTORY)).unwrap_or_default();
    let workflows = entries
        .iter()
        .filter(|entry| entry.name.ends_with(".yml") || entry.name.ends_with(".yaml"))
        .filter_map(|entry| repository.read_text(&path::join(WORKFLOW_DIRECTORY, &entry.name)).ok())
        .filter(|text| {
            text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| CHANGE_EVENTS.contains(&word))
        });
    let other_ci = OTHER_CI_FILES.iter().filter_map(|file| repository.read_text(file).ok());
    let package: Option<Value> = repository.load_json("package.json");
    let directory = repository.relative_path(project.root);
    collect_scripts(repository, package.as_slice(), hooks.chain(workflows).chain(other_ci).collect())
        .iter()
        // A script reaches a project below the repository root only by naming its directory.
        .filter(|script| script.contains(directory))
        .flat_map(|script| script.replace("\\\n", " ").lines().filter_map(parse_run).collect::<Vec<_>>())
        .collect()
}

fn parse_run(line: &str) -> Option<BlockingRun> {
    if line.contains("|| true") {
        return None;
    }
    let line = line.replace('=', " ");
    let words: Vec<_> = split_words(&line).collect();
    if words.iter().any(|word| word.starts_with("harness-verify")) && line.contains("id:") {
        return Some(BlockingRun { scopes: vec![Scope::Commit], name_filters: Vec::new() });
    }
    let is_harness = |word: &str| path::file_name(word) == "harness" || word.ends_with(".harness/launch.sh");
    words.array_windows().find(|[program, command]| is_harness(program) && ["verify", "audit"].contains(command))?;
    let get_values = |flag: &'static str| {
        words.array_windows().filter(move |[name, _]| *name == flag).map(|[_, value]| value.to_lowercase())
    };
    let scope_list = get_values("--scope").collect::<Vec<_>>().join(",");
    let scopes = scope_list.split_terminator(',').map(|name| name.parse().ok()).collect::<Option<_>>()?;
    Some(BlockingRun { scopes, name_filters: get_values("--only").collect() })
}
