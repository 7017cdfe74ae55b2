//! The `harness` pack: prevents an agent from disabling the rules that apply to it.

use super::{MatchCallback, PackRule, evaluate_commands};
use crate::config::guards::GuardAction::{Ask, Deny};
use crate::config::store::URL_VARIABLE;
use crate::config::{location, policy_files};
use crate::effects::targets::{AccessTarget, strip_directory_folded, wildcard_matches};
use crate::effects::{AccessKind, targets};
use crate::enforcement::guards::{GuardContext, MatchSubject};
use crate::host::project::{Project, STATE_DIRECTORY};
use crate::util::path;

static PROTECTED_FILE: PackRule = PackRule {
    name: "harness.protected-file",
    action: Ask,
    risk: "can change or turn off the rules that apply to this session, so a person must approve it",
    alternative: "Say what should change and why; `harness explain` shows what a rule does.",
    commands: &[],
};

static PROTECTED_COMMAND: PackRule = PackRule {
    name: "harness.protected-command",
    action: Ask,
    risk: "changes the rules, hook registration or state of this session, so a person must approve it",
    alternative: "Say what should change and why; `harness explain` shows what a rule does.",
    commands: &[
        "harness init|uninstall|constrain|learn|hook !--dry-run",
        "harness store init|import",
        "harness store export --replace",
        "harness lint --fix !--dry-run",
        "harness lint|audit --update-baseline",
        "harness undo --force !--dry-run",
    ],
};

static SELF_APPROVAL: PackRule = PackRule {
    name: "harness.self-approval",
    action: Deny,
    risk: "gives an approval that only a person can give",
    alternative: "Ask the user to run it in their own terminal.",
    commands: &["harness allow", "harness store approve"],
};

static CHECKPOINT_CONTENT: PackRule = PackRule {
    name: "harness.checkpoint-content",
    action: Deny,
    risk: "would expose saved copies of files, which may be secret",
    alternative: "`harness undo --list` lists them, and `harness undo --dry-run` shows a diff.",
    commands: &[],
};

/// Protects the checkpoint store, which is outside the project and not always in the home directory.
fn evaluate_store_access<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    let project = context.project;
    let store = std::cell::LazyCell::new(|| project.host.checkpoint_directory());
    for target in context.targets {
        for name in target.candidate_paths() {
            let Some(store) = store.as_deref() else { return };
            let is_inside = strip_directory_folded(project, store, name).is_some();
            let contains_store = || target.access.recursive && strip_directory_folded(project, name, store).is_some();
            if target.access.is_mutation() && (is_inside || contains_store() && project.is_directory(store)) {
                on_match(&PROTECTED_FILE, MatchSubject::Path(target, name));
            } else if is_inside && target.access.kind == AccessKind::Read {
                on_match(&CHECKPOINT_CONTENT, MatchSubject::Path(target, name));
            }
        }
    }
}

pub(super) fn evaluate_rules<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    evaluate_commands(context, &[&PROTECTED_COMMAND, &SELF_APPROVAL], on_match, |_, _, options, pattern_matches| {
        pattern_matches && !options.has_flag(&["-h"])
    });
    evaluate_store_access(context, on_match);
    let project = context.project;
    let home = std::cell::LazyCell::new(|| project.home_directory());
    // A database server URL, treated as a path, matches no file that is written.
    let store_url = || project.host.env(URL_VARIABLE).or(context.store_url.map(String::from));
    let database = std::cell::LazyCell::new(|| store_url().map(|file| project.path(&file)));
    // If the config is a symbolic link, its target is protected too.
    let config_target = std::cell::LazyCell::new(|| {
        let config = project.path(&location::get_config_name(project));
        project.host.read_link(&config).map(|_| project.host.resolve(&config))
    });
    for target in context.targets.iter().filter(|target| target.access.is_mutation()) {
        let invocation = target.access.command_index.and_then(|index| context.effects.commands.get(index));
        // An empty hooks directory has no effect, but a directory in the state directory could block writing a state
        // file.
        let is_inert = |name: &str| {
            invocation.is_some_and(|invocation| invocation.program == "mkdir")
                && strip_directory_folded(project, &project.path(STATE_DIRECTORY), name).is_none()
        };
        for name in target.candidate_paths().filter(|name| !is_inert(name)) {
            // The project may be a subdirectory of a repository whose root contains the hook registrations.
            let is_protected = path::strip_directory_prefix(project.root, name).is_some_and(location::is_config_name)
                || config_target.as_deref() == Some(name)
                || affects_any_file(project, target, name, project.root, policy_files::project_paths())
                || affects_any_file(
                    project,
                    target,
                    name,
                    project.root,
                    database.as_deref().and_then(|file| path::strip_directory_prefix(project.root, file)),
                )
                || path::ancestors(project.root).skip(1).any(|base_directory| {
                    affects_any_file(project, target, name, base_directory, policy_files::HOOK_REGISTRATION_PATHS)
                })
                || home
                    .as_ref()
                    .is_some_and(|home| affects_any_file(project, target, name, home, policy_files::home_paths()));
            if is_protected {
                on_match(&PROTECTED_FILE, MatchSubject::Path(target, name));
            }
        }
    }
}

/// Whether modifying `name` modifies one of `files`, which are relative to `base_directory`.
fn affects_any_file<'f>(
    project: Project<'_>,
    target: &AccessTarget,
    name: &str,
    base_directory: &str,
    files: impl IntoIterator<Item = &'f str>,
) -> bool {
    let Some(changed) = strip_directory_folded(project, base_directory, name) else { return false };
    let exists = |directory: &str, file: &str| project.host.stat(&path::join(directory, file)).is_some();
    let copied_directory = target.source.filter(|source| source.recursive && !source.is_glob);
    let is_recursive_glob =
        targets::split_literal_prefix(target.access, name).is_some_and(|(_, rest)| rest.starts_with("**/"));
    let first_byte = |path: &str| path.bytes().next().map(|byte| byte.to_ascii_lowercase());
    let may_match = |file: &&str| is_recursive_glob || changed.is_empty() || first_byte(file) == first_byte(changed);
    files.into_iter().filter(may_match).any(|file| {
        let inside = if changed.is_empty() { Some(file) } else { strip_directory_folded(project, changed, file) };
        strip_directory_folded(project, file, changed).is_some()
            || inside.is_some_and(|inside| match copied_directory {
                Some(source) => exists(&source.path, inside),
                None => target.access.recursive && exists(base_directory, file),
            })
            || (is_recursive_glob && wildcard_matches(changed, file) && exists(base_directory, file))
    })
}
