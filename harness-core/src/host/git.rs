//! Read-only git queries. They never take the index lock or modify a repository.

use crate::error::{Error, ErrorKind, Result};
use crate::host::project::Project;
use crate::host::{Command, Program};
use crate::util::{path, text};

const TIMEOUT_SECONDS: u64 = 60;
/// The first words of each of the harness's own git calls.
pub(super) const COMMAND_PREFIX: [&str; 2] = ["git", "--no-optional-locks"];
/// Holds the settings of `git -c`.
const CONFIG_VARIABLE: &str = "GIT_CONFIG_PARAMETERS";

/// The repository that contains a project.
#[derive(Clone, Copy)]
pub struct Git<'a> {
    project: Project<'a>,
    /// The root directory of the working tree.
    pub repository_root: &'a str,
}

/// The uncommitted state of the working tree.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorkingTree {
    /// The last commit; `None` before the first.
    pub head: Option<String>,
    /// Staged, unstaged, deleted and untracked files: relative to the project root, absolute outside it.
    pub dirty: Vec<String>,
}

impl<'a> Git<'a> {
    /// The repository at or above the project root, found without starting a process.
    pub fn discover(project: Project<'a>) -> Option<Self> {
        let is_repository_root = |directory: &&str| project.host.stat(&path::join(directory, ".git")).is_some();
        path::ancestors(project.root).find(is_repository_root).map(|repository_root| Self { project, repository_root })
    }

    /// Builds a git command that runs in the project root.
    pub fn build_command(&self, arguments: &[&str]) -> Command {
        let words = COMMAND_PREFIX.iter().chain(arguments).map(|word| (*word).to_owned());
        let mut command = self.project.build_command(Program::Exec(words.collect()), TIMEOUT_SECONDS);
        // A clone can contain a bare repository, whose config names programs that git would run.
        let inherited = self.project.host.env(CONFIG_VARIABLE).map(|settings| settings + " ").unwrap_or_default();
        command.env.push((CONFIG_VARIABLE.into(), inherited + "'safe.bareRepository=explicit'"));
        command
    }

    /// Runs a git command and returns its stdout. A non-zero exit is an error.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.project.host.run(&self.build_command(arguments));
        if output.is_success() {
            return Ok(output.stdout);
        }
        let verb = arguments.first().unwrap_or(&"");
        Err(Error::new(ErrorKind::Command, format!("`git {verb}` failed: {}", output.exit_summary())))
    }

    /// Runs a git command whose `arguments` include `-z`, and returns the NUL-separated names.
    pub fn list_names(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(self.run(arguments)?.split_terminator('\0').map(String::from).collect())
    }

    /// Reads the blobs with the given `ids`, in order, with one process.
    pub(crate) fn read_blobs<'i>(&self, ids: impl Iterator<Item = &'i str>) -> Result<Vec<String>> {
        let ids: Vec<&str> = ids.collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        // The output is decoded as text, which invalidates sizes in bytes. No blob is expected to contain the digest.
        let stdin = ids.join("\n");
        let separator = text::compute_digest(&stdin);
        let command = self.build_command(&["cat-file", &format!("--batch={separator}")]);
        let output = self.project.host.run(&Command { stdin: stdin.into_bytes(), ..command });
        let header = format!("{separator}\n");
        let blobs: Vec<String> =
            output.stdout.split(&header).skip(1).map(|blob| blob.strip_suffix('\n').unwrap_or(blob).into()).collect();
        if !output.is_success() || blobs.len() != ids.len() {
            let message =
                format!("`git cat-file` read {} of {} files: {}", blobs.len(), ids.len(), output.exit_summary());
            return Err(Error::new(ErrorKind::Command, message));
        }
        Ok(blobs)
    }

    /// Returns the id of the merge base of `HEAD` and the revision `reference`.
    pub fn find_merge_base(&self, reference: &str) -> Result<String> {
        let base = self.run(&["merge-base", "--end-of-options", reference, "HEAD"]).map_err(|_| {
            Error::input(format!("`{reference}` is not a commit that shares history with HEAD"))
                .with_help("check the name, and in CI fetch the whole history (`fetch-depth: 0`)")
        })?;
        Ok(base.trim().to_owned())
    }

    /// Converts `name` from a repository-relative path to a project-relative one, or an absolute one outside the
    /// project.
    pub fn to_project_path(&self, name: &str) -> String {
        self.project.relative_path(&path::join(self.repository_root, name)).to_owned()
    }

    /// Returns the branch name, or the abbreviated commit id for a detached `HEAD`. It starts no process.
    pub fn current_branch(&self) -> Option<String> {
        let read_trimmed = |file: &str| Some(self.project.read_text(file).ok()?.trim().to_owned());
        let git = path::join(self.repository_root, ".git");
        let read_linked_head = || {
            read_trimmed(&path::join(
                &path::join(self.repository_root, read_trimmed(&git)?.strip_prefix("gitdir: ")?),
                "HEAD",
            ))
        };
        let head = read_trimmed(&path::join(&git, "HEAD")).or_else(read_linked_head)?;
        let name = head.strip_prefix("ref: refs/heads/").unwrap_or_else(|| text::truncate_chars(&head, 7));
        // A reftable repository has the placeholder `.invalid` in its `HEAD` file.
        Some(name.to_owned()).filter(|name| name != ".invalid" && !name.is_empty())
    }

    /// The last commit and the dirty files, from one `git status`.
    pub fn read_status(&self) -> Result<WorkingTree> {
        let flags = ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall"];
        let mut tree = WorkingTree::default();
        for record in self.run(&flags)?.split_terminator('\0') {
            let fields_before_name = match record.split_once(' ') {
                Some(("1", _)) => 8,
                Some(("u", _)) => 10,
                Some(("?", _)) => 1,
                _ => {
                    let head = record.strip_prefix("# branch.oid ").filter(|head| *head != "(initial)");
                    tree.head = tree.head.or(head.map(String::from));
                    continue;
                }
            };
            tree.dirty.extend(record.splitn(fields_before_name + 1, ' ').last().map(|name| self.to_project_path(name)));
        }
        // A file that is staged as deleted and still on disk is listed twice.
        tree.dirty.sort_unstable();
        tree.dirty.dedup();
        Ok(tree)
    }
}

/// Lists the project's files. It prefers `git ls-files`, which gives the same list in every clone: it includes tracked
/// files that are ignored and excludes nested checkouts. It also includes submodules and unstaged deletions.
pub(crate) fn list_files(project: Project<'_>) -> Result<Vec<String>> {
    let arguments = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let listed = Git::discover(project).and_then(|git| git.list_names(&arguments).ok());
    listed.map_or_else(|| project.host.walk(project.root), Ok)
}
