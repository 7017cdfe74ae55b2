//! Git queries about one working tree. None takes the lock of its index.

use std::collections::BTreeMap;

use crate::error::{Error, ErrorKind, Result};
use crate::host::project::Project;
use crate::host::{Command, FileKind, Output, Program};
use crate::util::path;

const TIMEOUT_SECONDS: u64 = 60;

/// A working tree: a main checkout, a linked worktree or a submodule.
#[derive(Clone, Copy)]
pub(super) struct Repository<'a> {
    pub project: Project<'a>,
    pub root: &'a str,
}

/// How a path differs from `HEAD`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PathStatus {
    /// Git tracks the file. `is_staged`: the index differs from `HEAD`; `is_unstaged`: the disk from the index.
    Tracked {
        is_staged: bool,
        is_unstaged: bool,
    },
    Submodule,
    Untracked,
    Ignored,
}

#[derive(Clone, Debug)]
pub(super) struct StatusEntry {
    pub path: String,
    pub status: PathStatus,
    /// The entry stands for a whole untracked or ignored directory.
    pub is_directory: bool,
}

/// The commits that `HEAD` and the local branches point to, by `HEAD` or by branch name.
pub(super) type Branches = BTreeMap<String, String>;

/// The root of the working tree that contains `path`, found without starting a process.
pub(super) fn find_root<'p>(project: Project<'_>, path: &'p str) -> Option<&'p str> {
    path::ancestors(path).find(|directory| is_root(project, directory))
}

pub(super) fn is_root(project: Project<'_>, directory: &str) -> bool {
    project.host.stat(&path::join(directory, ".git")).is_some()
}

/// Decodes a path that git printed, in C-style quotes if it has unusual bytes. Unlike `-z`, that is lossless as text.
pub(super) fn unquote_path(printed: &str) -> String {
    let Some(quoted) = printed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return printed.into() };
    let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, tail) = match rest {
            [] => return path::from_bytes(&bytes),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', tail @ ..] => {
                ((high & 7) << 6 | (middle & 7) << 3 | low & 7, tail)
            }
            [b'\\', escape, tail @ ..] => {
                let control = b"abtnvfr".iter().zip(7..).find(|(letter, _)| *letter == escape);
                (control.map_or(*escape, |(_, code)| code), tail)
            }
            [byte, tail @ ..] => (*byte, tail),
        };
        bytes.push(byte);
        rest = tail;
    }
}

fn parse_status_line(root: &str, line: &str) -> Option<StatusEntry> {
    let (status, printed) = match line.split_once(' ')? {
        ("?", name) => (PathStatus::Untracked, name),
        ("!", name) => (PathStatus::Ignored, name),
        (kind @ ("1" | "u"), fields) => {
            let status = match fields.as_bytes() {
                [_, _, b' ', b'S', ..] => PathStatus::Submodule,
                [index, disk, ..] => {
                    PathStatus::Tracked { is_staged: kind == "1" && *index != b'.', is_unstaged: *disk != b'.' }
                }
                _ => return None,
            };
            (status, fields.splitn(if kind == "1" { 8 } else { 10 }, ' ').last()?)
        }
        _ => return None,
    };
    let name = unquote_path(printed);
    Some(StatusEntry { path: path::join(root, &name), status, is_directory: name.ends_with('/') })
}

impl<'a> Repository<'a> {
    pub(crate) fn new(project: Project<'a>, root: &'a str) -> Self {
        Self { project, root }
    }

    pub(crate) fn build_command(&self, arguments: &[&str]) -> Command {
        let words = ["git", "--no-optional-locks", "-c", "core.quotePath=true"].iter().chain(arguments);
        let program = Program::Exec(words.map(|word| (*word).to_owned()).collect());
        Command { cwd: self.root.into(), ..self.project.build_command(program, TIMEOUT_SECONDS) }
    }

    pub(crate) fn run_with_stdin(&self, arguments: &[&str], stdin: impl Into<Vec<u8>>) -> Result<String> {
        let output = self.project.host.run(&Command { stdin: stdin.into(), ..self.build_command(arguments) });
        Self::require_success(arguments, output)
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Result<String> {
        self.run_with_stdin(arguments, [])
    }

    pub(crate) fn require_success(arguments: &[&str], output: Output) -> Result<String> {
        if output.is_success() {
            return Ok(output.stdout);
        }
        let subcommand = arguments.first().unwrap_or(&"");
        Err(Error::new(ErrorKind::Command, format!("`git {subcommand}` failed: {}", output.exit_summary())))
    }

    /// The absolute paths that a command prints, one on each line.
    pub(crate) fn list_paths(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(self.run(arguments)?.lines().map(|line| path::join(self.root, &unquote_path(line))).collect())
    }

    /// The id of the commit that `revision` names.
    pub(crate) fn resolve_commit(&self, revision: &str) -> Option<String> {
        let arguments = ["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")];
        self.run(&arguments).ok().map(|id| id.trim().into())
    }

    /// The paths that differ from `HEAD` and match `pathspecs`, which are relative to `directory`.
    pub(crate) fn read_status(&self, directory: &str, pathspecs: &[String]) -> Result<Vec<StatusEntry>> {
        #[rustfmt::skip]
        let mut arguments = vec![
            "-c", "status.relativePaths=false", "status", "--porcelain=v2", "--no-renames", "--untracked-files=normal",
            "--ignored=matching", "--ignore-submodules=none", "--",
        ];
        arguments.extend(pathspecs.iter().map(String::as_str));
        let output = self.project.host.run(&Command { cwd: directory.into(), ..self.build_command(&arguments) });
        Ok(Self::require_success(&["status"], output)?
            .lines()
            .filter_map(|line| parse_status_line(self.root, line))
            .collect())
    }

    /// The files that `assume-unchanged` or `skip-worktree` hides from `git status`.
    pub(crate) fn list_hidden_files(&self) -> Result<Vec<String>> {
        let listing = self.run(&["ls-files", "-v"])?;
        let hidden = listing.lines().filter(|line| line.starts_with(['h', 's', 'S'])).filter_map(|line| line.get(2..));
        let paths = hidden.map(|name| path::join(self.root, &unquote_path(name)));
        // A sparse checkout marks every file that it omits.
        Ok(paths.filter(|path| self.project.host.stat_link(path).is_some()).collect())
    }

    pub(crate) fn read_branches(&self) -> Branches {
        // The command fails in a repository with no commit.
        let listing = self.run(&["show-ref", "--head", "--heads"]).unwrap_or_default();
        let pairs = listing.lines().filter_map(|line| line.split_once(' '));
        pairs.map(|(id, name)| (name.trim_prefix("refs/heads/").to_owned(), id.to_owned())).collect()
    }

    /// The id and the message of each stash, newest first.
    pub(crate) fn read_stashes(&self) -> Vec<(String, String)> {
        let listing = self.run(&["log", "-g", "--format=%H %gs", "refs/stash", "--"]).unwrap_or_default();
        listing.lines().filter_map(|line| line.split_once(' ')).map(|(id, text)| (id.into(), text.into())).collect()
    }

    /// The directory with this working tree's `HEAD` and index.
    pub(crate) fn git_directory(&self) -> String {
        let dot_git = path::join(self.root, ".git");
        let is_file = self.project.host.stat(&dot_git).is_some_and(|metadata| metadata.kind == FileKind::File);
        let text = is_file.then(|| self.project.read_text(&dot_git).ok()).flatten();
        text.and_then(|text| Some(path::join(self.root, text.trim().strip_prefix("gitdir: ")?))).unwrap_or(dot_git)
    }

    /// The directory with the refs and objects, which linked worktrees share.
    pub(crate) fn common_directory(&self) -> String {
        let git_directory = self.git_directory();
        let is_linked = path::parent(&git_directory).is_some_and(|parent| path::file_name(parent) == "worktrees");
        if is_linked { path::join(&git_directory, "../..") } else { git_directory }
    }

    /// Writes the files at `paths` in `commit`, or in the index, under `output_directory`, with git's filters applied.
    /// A path that the source does not have is skipped.
    pub(crate) fn export_files(&self, commit: Option<&str>, paths: &[&str], output_directory: &str) -> Result<()> {
        let index = commit.map(|_| ("GIT_INDEX_FILE".to_owned(), format!("{output_directory}/.git/index")));
        let run = |arguments: &[&str], stdin| {
            let mut command = self.build_command(&[&["-c", "core.splitIndex=false"], arguments].concat());
            command.env.extend(index.clone());
            self.project.host.run(&Command { stdin, ..command })
        };
        if let Some(commit) = commit {
            Self::require_success(&["read-tree"], run(&["read-tree", "--end-of-options", commit], Vec::new()))?;
        }
        let names = paths.iter().flat_map(|name| [path::to_bytes(name).into_owned(), vec![0]]).flatten().collect();
        let prefix = format!("--prefix={output_directory}/");
        let output = run(&["checkout-index", "--quiet", "--force", "-z", "--stdin", &prefix], names);
        // Exit code 1 with no message only means that a path is not in the source.
        if output.stderr.is_empty() && !output.could_not_run() {
            return Ok(());
        }
        Self::require_success(&["checkout-index"], output).map(drop)
    }
}

#[cfg(test)]
#[allow(clippy::unwrap_used)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn status_lines_keep_spaces_and_escapes_in_paths() {
        let entry = parse_status_line("/r", r#"1 MM N... 100644 100644 100644 a b "caf\303\251 \"x\"\n.txt""#).unwrap();
        assert_eq!(entry.path, "/r/café \"x\"\n.txt");
        assert_eq!(entry.status, PathStatus::Tracked { is_staged: true, is_unstaged: true });
        assert!(parse_status_line("/r", "! build/").unwrap().is_directory);
        assert!(parse_status_line("/r", "# branch.oid abc").is_none());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn quoted_bytes_round_trip(bytes: Vec<u8>) {
            let quoted: String = bytes.iter().map(|byte| format!("\\{byte:03o}")).collect();
            let unquoted = unquote_path(&format!("\"{quoted}\""));
            prop_assert_eq!(&*path::to_bytes(&unquoted), &bytes[..]);
        }
    }
}
