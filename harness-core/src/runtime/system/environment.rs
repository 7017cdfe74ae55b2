//! Builds the environment and the shell invocation of every child process.
//!
//! Git exports the location of the repository and of the commit's index to its hooks. A command that inherits them and
//! works on another repository, as test suites do, modifies the user's repository instead.

use std::path::{Path, PathBuf};
use std::{env, fs, process};

use super::platform;
use crate::effects::shell::InstrumentedScript;
use crate::host::{Command, Program};
use crate::util::text::shell_quote;

/// The variables of `git rev-parse --local-env-vars`, and two more that git sets for hooks. `GIT_CONFIG_COUNT` is
/// omitted because only the user sets it, for example to configure `safe.directory` in CI.
const REPOSITORY_VARIABLES: [&str; 16] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Git subcommands that read the index and stage nothing. A configured command that calls one in the project sees the
/// commit's index, which `git commit -a` and `git commit PATH` keep in a temporary file.
const INDEX_READERS: [&str; 7] = ["cat-file", "diff", "diff-index", "grep", "ls-files", "show", "status"];

/// Returns the process for `command` and, for a shell command, the script that interprets its output.
pub(crate) fn build_process(command: &Command) -> (process::Command, Option<InstrumentedScript<'_>>) {
    let commit_index = find_commit_index(Path::new(&command.cwd));
    let (mut process, script) = match &command.program {
        Program::Shell(line) => {
            let script = InstrumentedScript::new(line);
            let git_function = commit_index.as_deref().filter(|_| line.contains("git ")).map(format_git_function);
            let mut process = process::Command::new(platform::SHELL);
            // The script can name a file whose name is not UTF-8.
            process.arg("-c").arg(&*platform::to_native_path(&(git_function.unwrap_or_default() + &script.text)));
            (process, Some(script))
        }
        Program::Exec(words) => {
            let mut process = process::Command::new(words.first().map_or("", String::as_str));
            process.args(words.iter().skip(1));
            (process, None)
        }
    };
    let is_internal_git = command.is_internal_git();
    // `git -c` settings, such as `safe.directory`, also apply to the harness's own queries.
    let is_kept = |name: &str| is_internal_git && name == "GIT_CONFIG_PARAMETERS";
    for name in REPOSITORY_VARIABLES.into_iter().filter(|name| env::var_os(name).is_some() && !is_kept(name)) {
        process.env_remove(name);
    }
    let reads_index = matches!(&command.program, Program::Exec(words) if matches!(words.as_slice(),
        [program, subcommand, ..] if program == "git" && INDEX_READERS.contains(&subcommand.as_str())));
    process.envs(commit_index.filter(|_| is_internal_git || reads_index).map(|index| ("GIT_INDEX_FILE", index)));
    process.current_dir(&command.cwd).envs(command.env.iter().cloned());
    (process, script)
}

/// Returns a shell function that passes `index` to the `INDEX_READERS` while they run in the script's first repository.
fn format_git_function(index: &Path) -> String {
    let (readers, index) = (INDEX_READERS.join("|"), shell_quote(&index.to_string_lossy()));
    format!(
        "__harness_git_directory=$(git rev-parse --absolute-git-dir); git() {{ case ${{1-}} in {readers}) \
         if [ \"$(command git rev-parse --absolute-git-dir 2>&1)\" = \"$__harness_git_directory\" ]; \
         then GIT_INDEX_FILE=${{GIT_INDEX_FILE-{index}}} command git \"$@\"; return; fi;; esac; command git \"$@\"; }}; "
    )
}

/// Returns the absolute path in `GIT_INDEX_FILE` if it is an index of the working tree that contains `directory`.
fn find_commit_index(directory: &Path) -> Option<PathBuf> {
    let variable = env::var_os("GIT_INDEX_FILE")?;
    // Git starts a hook in the root of the working tree, and a relative path is relative to that root.
    let hook_root = find_working_tree_root(&env::current_dir().ok()?)?;
    let (index, root) = (hook_root.join(variable), find_working_tree_root(directory)?);
    let index_directory = fs::canonicalize(index.parent()?).ok()?;
    let is_own_index = match index_directory.join("HEAD").exists() {
        true => find_git_directory(&root)? == index_directory,
        false => root == hook_root,
    };
    is_own_index.then_some(index)
}

fn find_working_tree_root(directory: &Path) -> Option<PathBuf> {
    fs::canonicalize(directory).ok()?.ancestors().find(|ancestor| ancestor.join(".git").exists()).map(PathBuf::from)
}

fn find_git_directory(root: &Path) -> Option<PathBuf> {
    let link = fs::read_to_string(root.join(".git")).unwrap_or_default();
    fs::canonicalize(root.join(link.trim_end().strip_prefix("gitdir: ").unwrap_or(".git"))).ok()
}
