//! The branches on which the commands of a line act.

use super::command_pattern::get_working_directory;
use crate::effects::{Invocation, UnknownParts};
use crate::host::git::Git;
use crate::host::project::Project;
use crate::util::path;

/// A command that changes the branch of a working tree.
pub(super) struct BranchSwitch {
    command_index: usize,
    /// The root of the working tree.
    root: String,
    target: SwitchTarget,
}

enum SwitchTarget {
    Branch(String),
    /// `-`, the branch before the last switch.
    Previous,
    Unknown,
}

/// The branches that a `git push` updates.
pub(super) enum PushDestination<'a> {
    Current,
    Named(&'a str),
    All,
}

pub(super) fn read_current_branch(project: Project<'_>, directory: &str) -> Option<String> {
    Git::discover(Project { root: directory, ..project })?.current_branch()
}

fn find_root(project: Project<'_>, directory: &str) -> String {
    Git::discover(Project { root: directory, ..project }).map_or(project.root, |git| git.repository_root).into()
}

pub(super) fn find_switches(project: Project<'_>, commands: &[Invocation]) -> Vec<BranchSwitch> {
    let mut switches: Vec<BranchSwitch> = Vec::new();
    for (command_index, invocation) in commands.iter().enumerate().filter(|(_, invocation)| !invocation.is_remote) {
        let Some((new_root, target)) = parse_switch(project, invocation) else { continue };
        let root = new_root.unwrap_or_else(|| find_line_root(project, &switches, &get_working_directory(invocation)));
        switches.push(BranchSwitch { command_index, root, target });
    }
    switches
}

/// Returns the root of the working tree that contains `directory`, which one of `switches` may create.
fn find_line_root(project: Project<'_>, switches: &[BranchSwitch], directory: &str) -> String {
    let existing_root = find_root(project, directory);
    let roots = switches.iter().map(|switch| &switch.root).chain([&existing_root]);
    let containing_roots = roots.filter(|root| path::strip_directory_prefix(root, directory).is_some());
    containing_roots.max_by_key(|root| root.len()).unwrap_or(&existing_root).clone()
}

/// Returns the branch of `directory` when the command at `command_index` starts, or `None` if it is unknown.
/// `get_initial_branch` returns the branch before the line runs.
pub(super) fn resolve_branch(
    project: Project<'_>,
    switches: &[BranchSwitch],
    command_index: usize,
    directory: &str,
    get_initial_branch: impl FnOnce() -> Option<String>,
) -> Option<String> {
    let earlier = switches.get(..switches.partition_point(|switch| switch.command_index < command_index))?;
    if earlier.is_empty() {
        return get_initial_branch();
    }
    let root = find_line_root(project, earlier, directory);
    let mut targets = earlier.iter().rev().filter(|switch| switch.root == root).map(|switch| &switch.target);
    loop {
        match targets.next() {
            Some(SwitchTarget::Branch(name)) => return Some(name.clone()),
            Some(SwitchTarget::Unknown) => return None,
            Some(SwitchTarget::Previous) => _ = targets.next()?,
            None => return get_initial_branch(),
        }
    }
}

/// Returns the branch that `invocation` checks out, and the root of the working tree if it creates one.
fn parse_switch(project: Project<'_>, invocation: &Invocation) -> Option<(Option<String>, SwitchTarget)> {
    if invocation.program == "gh" {
        return invocation.parse_options().starts_with(["pr", "checkout"]).then_some((None, SwitchTarget::Unknown));
    }
    let options = (invocation.program == "git").then(|| invocation.parse_options())?;
    let resolve_path = |name: &str| path::join(&get_working_directory(invocation), name);
    let new_branch = options.flag_value(&["-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan"]);
    let (mut new_root, operand) = (None, options.operand_at(1));
    let has_one_operand = options.operands.len() == 2;
    let name = match (options.operand_at(0), new_branch) {
        ("worktree", _) if operand == "add" => {
            new_root = Some(resolve_path(options.operand_at(2)));
            let existing_branch = options.operands.get(3).map(|word| word.text.as_str());
            new_branch.or(existing_branch).unwrap_or(path::file_name(options.operand_at(2)))
        }
        ("switch" | "checkout", Some(name)) => name,
        ("switch" | "checkout", None) if options.has_flag(&["-d", "--detach"]) => "",
        ("switch" | "checkout", None) if options.has_flag(&["-t", "--track"]) => operand.split_once('/')?.1,
        ("switch", None) => operand,
        ("checkout", None) if has_one_operand && options.separator_index != Some(1) => {
            let is_path = operand.contains('*') || project.host.stat(&resolve_path(operand)).is_some();
            (!is_path && operand != "HEAD").then_some(operand)?
        }
        ("branch", _) if has_one_operand && options.has_flag(&["-m", "-M", "--move"]) => operand,
        _ => return None,
    };
    let target = match name {
        "-" | "@{-1}" => SwitchTarget::Previous,
        _ if name.is_empty() || name.has_unknown_part() => SwitchTarget::Unknown,
        _ => SwitchTarget::Branch(name.into()),
    };
    Some((new_root, target))
}

/// Returns the destinations of `invocation`, or `None` if it is not `git push`.
pub(super) fn find_push_destinations(invocation: &Invocation) -> Option<Vec<PushDestination<'_>>> {
    let options = (invocation.program == "git").then(|| invocation.parse_options())?;
    (options.operand_at(0) == "push").then_some(())?;
    if options.has_flag(&["--all", "--branches", "--mirror"]) {
        return Some(vec![PushDestination::All]);
    }
    let refspecs = options.operands_from(2);
    if refspecs.is_empty() {
        return Some((!options.has_flag(&["--tags"])).then_some(PushDestination::Current).into_iter().collect());
    }
    let destinations = refspecs.iter().copied().map(|refspec| {
        let name = refspec.text.rsplit(':').next().unwrap_or_default().trim_start_matches('+');
        match name.strip_prefix("refs/heads/").unwrap_or(name) {
            "HEAD" | "@" => PushDestination::Current,
            // As in `git push origin "$(git branch --show-current)"`.
            name if name.has_unknown_prefix() => PushDestination::Current,
            "" | "*" => PushDestination::All,
            name => PushDestination::Named(name),
        }
    });
    Some(destinations.collect())
}
