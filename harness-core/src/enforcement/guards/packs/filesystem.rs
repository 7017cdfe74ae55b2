//! The `filesystem` pack: irreversible deletions and overwrites.

use super::{MatchCallback, PackRule, evaluate_commands};
use crate::config::guards::GuardAction::{Ask, Deny};
use crate::effects::targets::{strip_directory_folded, to_project_path, wildcard_matches};
use crate::effects::{AccessKind, FileAccess, UnknownParts, is_word_in};
use crate::enforcement::guards::{GuardContext, MatchSubject};
use crate::host::project::Project;
use crate::util::path;
use crate::workspace::is_build_output;

static DELETE_PROJECT: PackRule = PackRule {
    name: "filesystem.delete-project",
    action: Deny,
    risk: "destroys the project, with all work that is not pushed",
    alternative: "Specify the directories to delete, such as `rm -rf build`.",
    commands: &[],
};

static DELETE_REPOSITORY: PackRule = PackRule {
    name: "filesystem.delete-repository",
    action: Deny,
    risk: "destroys the repository's history, with its stashes and every commit that is not pushed",
    alternative: "For a fresh start, clone into another directory.",
    commands: &[],
};

static DELETE_HOME: PackRule = PackRule {
    name: "filesystem.delete-home",
    action: Deny,
    risk: "destroys a user's own files",
    alternative: "Specify the cache or build directory to delete.",
    commands: &[],
};

static DELETE_SYSTEM: PackRule = PackRule {
    name: "filesystem.delete-system",
    action: Deny,
    risk: "destroys files that the system and other programs need",
    alternative: "Specify the directory to delete, or use the package manager.",
    commands: &[],
};

static UNKNOWN_TARGET: PackRule = PackRule {
    name: "filesystem.unknown-target",
    action: Ask,
    risk: "depends on a value that is not known before the command runs; if it is empty or wrong, other files are lost",
    alternative: "Use a literal path, or set the variable in the same command.",
    commands: &[],
};

static UNCHECKED_CD: PackRule = PackRule {
    name: "filesystem.unchecked-cd",
    action: Ask,
    risk: "follows a `cd` to a directory that does not exist; when that fails, the current directory is emptied instead",
    alternative: "Join the commands with `&&`, or give `rm` the whole path.",
    commands: &[],
};

static SYSTEM_PERMISSIONS: PackRule = PackRule {
    name: "filesystem.system-permissions",
    action: Deny,
    risk: "replaces the owners or modes that the system needs, and nothing records what they were",
    alternative: "Change only the directory that needs it.",
    commands: &["chmod -R|--recursive", "chown -R|--recursive", "chgrp -R|--recursive", "setfacl -R|--recursive"],
};

#[rustfmt::skip]
const SYSTEM_DIRECTORIES: &[&str] = &[
    "bin", "boot", "dev", "etc", "home", "lib", "lib32", "lib64", "media", "mnt", "opt", "proc", "run", "sbin", "srv",
    "sys", "tmp", "usr", "var", "usr/bin", "usr/include", "usr/lib", "usr/lib64", "usr/local", "usr/local/bin",
    "usr/local/lib", "usr/sbin", "usr/share", "var/lib", "var/log", "var/www", "var/lib/docker", "var/lib/dpkg",
    "var/lib/mysql", "var/lib/postgresql", "opt/homebrew", "applications", "library", "system", "users", "volumes",
    "private", "private/etc", "private/var", "windows", "windows/system32", "programdata",
];

const DATABASE_DIRECTORIES: [&str; 2] = ["var/lib/mysql", "var/lib/postgresql"];

/// Subdirectories of a home directory that contain user-created or unrecoverable data.
#[rustfmt::skip]
const USER_DATA_DIRECTORIES: &[&str] = &[
    ".ssh", ".gnupg", ".aws", ".config", ".local", ".local/share", "desktop", "documents", "downloads", "library",
    "movies", "music", "pictures", "videos", "code", "dev", "projects", "repos", "src", "work", "workspace",
];

/// The maximum number of targets searched for a `mkdir` that creates the target of a `cd`.
const MAX_MKDIR_SEARCH_TARGETS: usize = 256;

pub(super) fn evaluate_rules<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    evaluate_commands(context, &[&SYSTEM_PERMISSIONS], on_match, |_, invocation, options, pattern_matches| {
        let is_system = |directory: &str| {
            is_word_in(
                &invocation.cwd.join(directory),
                &["/", "/*", "/bin", "/boot", "/etc", "/lib", "/sbin", "/usr", "/var"],
            )
        };
        pattern_matches && options.operands.iter().any(|directory| is_system(&directory.text))
    });
    let deletions = context.targets.iter().filter(|target| target.access.kind == AccessKind::Delete);
    for target in deletions.filter(|target| target.access.recursive) {
        for name in target.aliases.iter().chain(&target.glob_matches) {
            let rule = classify_deletion(context, target.access, name);
            rule.into_iter().for_each(|rule| on_match(rule, MatchSubject::Path(target, name)));
        }
    }
    super::disks::evaluate_rules(context, on_match);
}

fn classify_deletion(context: GuardContext, access: &FileAccess, name: &str) -> Option<&'static PackRule> {
    let project = context.project;
    if name.has_unknown_part() {
        let path_if_empty = path::normalize(&name.replace_unknown_parts(""));
        let has_unknown_root = name.has_unknown_prefix() && !is_build_output(name);
        return (has_unknown_root || classify_protected_directory(project, access, &path_if_empty).is_some())
            .then_some(&UNKNOWN_TARGET);
    }
    classify_protected_directory(project, access, name).or_else(|| {
        let invocation = context.effects.commands.get(access.command_index?)?;
        let fallback_path =
            invocation.fallback_cwd.as_ref()?.join(path::strip_directory_prefix(&invocation.cwd, name)?);
        classify_protected_directory(project, access, &fallback_path)?;
        let is_created = context.targets.iter().take(MAX_MKDIR_SEARCH_TARGETS).any(|target| {
            target.access.kind == AccessKind::Write
                && path::strip_directory_prefix(&invocation.cwd, &target.access.path).is_some()
        });
        (!is_created && !project.is_directory(&invocation.cwd)).then_some(&UNCHECKED_CD)
    })
}

fn classify_protected_directory(project: Project<'_>, access: &FileAccess, name: &str) -> Option<&'static PackRule> {
    // Deleting all entries of a directory is equivalent to deleting the directory.
    let is_match_all = |directory: &&str| {
        access.is_glob && is_word_in(path::file_name(directory), &["*", "**", ".*", "*.*", ".[!.]*", ".[^.]*", ".??*"])
    };
    let directory = path::ancestors(name).find(|directory| !is_match_all(directory))?;
    let lower = directory.to_ascii_lowercase();
    let root_relative = if path::is_windows(&lower) { lower.get(3..) } else { lower.get(1..) }?;
    let home = project.home_directory();
    let in_home = home.as_ref().and_then(|home| strip_directory_folded(project, home, directory)).or_else(|| {
        let user = root_relative.strip_prefix("home/").or_else(|| root_relative.strip_prefix("users/"));
        user.map(|user| user.split_once('/').map_or("", |(_, rest)| rest))
            .or_else(|| path::strip_directory_prefix("root", root_relative))
    });
    let in_project = to_project_path(project, directory).is_some();
    let in_repository = |repository_root: &str| {
        let rest = strip_directory_folded(project, repository_root, directory).unwrap_or_default();
        ["", "/objects", "/refs", "/refs/heads", "/logs"].iter().any(|part| rest.strip_suffix(part) == Some(".git"))
            || (access.is_glob && rest.starts_with("**/.") && wildcard_matches(rest, ".git"))
    };
    if root_relative.is_empty() {
        Some(&DELETE_SYSTEM)
    } else if in_home == Some("") {
        Some(&DELETE_HOME)
    } else if path::ancestors(project.root).any(in_repository) {
        Some(&DELETE_REPOSITORY)
    } else if in_project {
        None
    } else if is_word_in(root_relative, SYSTEM_DIRECTORIES)
        || root_relative.starts_with("program files") && !root_relative.contains('/')
    {
        Some(&DELETE_SYSTEM)
    } else if strip_directory_folded(project, directory, project.root).is_some() {
        Some(&DELETE_PROJECT)
    } else if in_home.is_some_and(|rest| is_word_in(&rest.to_ascii_lowercase(), USER_DATA_DIRECTORIES))
        || home.is_some_and(|home| strip_directory_folded(project, directory, &home).is_some())
    {
        Some(&DELETE_HOME)
    } else {
        let is_database_directory =
            DATABASE_DIRECTORIES.iter().any(|data| path::strip_directory_prefix(data, root_relative).is_some());
        (is_database_directory || path::parent(root_relative) == Some("etc")).then_some(&DELETE_SYSTEM)
    }
}
