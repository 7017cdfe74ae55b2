//! `init --global`: installs the kit, the hooks and a user config in the user-level directories.
//!
//! The home directory is set up as a project, so `uninstall` reverts it with the same kind of setup record.

use super::init::{InitRequest, SetupChoices};
use super::outcome::SetupOutcome;
use super::parts::{SetupContext, SetupPart};
use super::plan::json::JsonDocument;
use super::plan::{Plan, SetupRecord};
use super::platforms::Platform;
use super::{launcher, registration};
use crate::config::user;
use crate::error::{Error, Result};
use crate::host::project::Project;
use crate::util::path;

/// The flag that marks a hook as registered globally, for every project.
pub(crate) const GLOBAL_FLAG: &str = "--global";

/// The shell expression for the directory in which a global hook finds the launcher.
pub(super) const ROOT: &str = "$HOME";

const PARTS: [&str; 2] = ["kit", "statusline"];

/// An agent's user-level directory.
struct UserDirectory {
    platform: &'static str,
    /// The corresponding project-level directory.
    project_directory: &'static str,
    home_directory: &'static str,
    /// The environment variable that overrides `home_directory`.
    override_variable: Option<&'static str>,
    router: Option<&'static str>,
}

const USER_DIRECTORIES: [UserDirectory; 5] = [
    UserDirectory {
        platform: "claude",
        project_directory: ".claude",
        home_directory: ".claude",
        override_variable: Some("CLAUDE_CONFIG_DIR"),
        router: Some("CLAUDE.md"),
    },
    UserDirectory {
        platform: "codex",
        project_directory: ".codex",
        home_directory: ".codex",
        override_variable: Some("CODEX_HOME"),
        router: Some("AGENTS.md"),
    },
    UserDirectory {
        platform: "gemini",
        project_directory: ".gemini",
        home_directory: ".gemini",
        override_variable: None,
        router: Some("GEMINI.md"),
    },
    UserDirectory {
        platform: "copilot",
        project_directory: ".github",
        home_directory: ".copilot",
        override_variable: Some("COPILOT_HOME"),
        router: Some("copilot-instructions.md"),
    },
    UserDirectory {
        platform: "cursor",
        project_directory: ".cursor",
        home_directory: ".cursor",
        override_variable: None,
        router: None,
    },
];

impl UserDirectory {
    fn resolve_path(&self, home: Project<'_>, name: &str) -> String {
        let override_path = self
            .override_variable
            .and_then(|variable| home.host.env(variable))
            .filter(|value| path::is_absolute(value));
        home.relative_path(&path::join(override_path.as_deref().unwrap_or(self.home_directory), name)).into()
    }
}

/// Maps the project-level path `file` to its user-level path in a global setup. Otherwise returns `file`.
pub(super) fn resolve_destination(project: Project<'_>, context: &SetupContext, file: &str) -> String {
    let user_path = USER_DIRECTORIES.iter().find_map(|directory| {
        Some(directory.resolve_path(project, path::strip_directory_prefix(directory.project_directory, file)?))
    });
    user_path.filter(|_| context.choices.global).unwrap_or_else(|| file.into())
}

/// Returns the instruction file that `platform` reads in every project.
pub(super) fn find_router_file(home: Project<'_>, platform: &Platform) -> Option<String> {
    USER_DIRECTORIES
        .iter()
        .find(|directory| directory.platform == platform.name)
        .and_then(|directory| Some(directory.resolve_path(home, directory.router?)))
}

/// Sets up the user-level directories. `home` is a project whose root is the home directory.
pub(super) fn init_global(home: Project<'_>, request: &InitRequest) -> Result<SetupOutcome> {
    let supported_request = InitRequest {
        globally: true,
        platforms: request.platforms.clone(),
        dry_run: request.dry_run,
        ..InitRequest::default()
    };
    if *request != supported_request {
        return Err(Error::input("`--global` takes only `--platform` and `--dry-run`")
            .with_help(format!("put other settings in ~/{}", crate::config::location::get_user_config_file(home))));
    }
    let platforms = select_platforms(home, &request.platforms)?;
    let names = platforms.iter().map(|platform| platform.name.into()).collect();
    let choices = SetupChoices { global: true, platforms: names, ..SetupChoices::default() };
    let mut plan = Plan::open(home)?;
    plan.record.choices = choices.clone();
    launcher::plan_launcher(&mut plan)?;
    let config_file = crate::config::location::get_user_config_file(home);
    plan.generate_file(&config_file, include_str!("templates/personal-config.yaml"))?;
    let text = plan.get_text(&config_file)?.unwrap_or_default();
    let config = user::UserConfig::parse(home.root, &text)?.into_standalone()?.value;
    let context = SetupContext { choices, platforms, config };
    for part in PARTS {
        (SetupPart::find_by_name(part)?.plan)(&mut plan, &context)?;
    }
    for platform in &context.platforms {
        platform
            .hooks
            .iter()
            .try_for_each(|hooks| registration::plan_hooks(&mut plan, platform.name, hooks, &context))?;
    }
    plan.add_note(format!(
        "your own rules go in ~/{}; a project's rules apply after you run `harness init` in it",
        config_file
    ));
    plan.apply(request.dry_run)
}

/// Returns the platforms in `requested` and in the setup record. If there are none, returns those that have a
/// user-level directory, or else Claude Code.
fn select_platforms(home: Project<'_>, requested: &[String]) -> Result<Vec<&'static Platform>> {
    let mut names = SetupRecord::load(home)?.choices.platforms;
    for name in requested {
        let platform = Platform::find_by_name(name)?;
        if !USER_DIRECTORIES.iter().any(|directory| directory.platform == platform.name) {
            return Err(Error::input(format!("{} cannot be set up globally", platform.title))
                .with_help("run `harness init` in each project"));
        }
        names.insert(platform.name.into());
    }
    if names.is_empty() {
        let in_use = USER_DIRECTORIES.iter().filter(|directory| {
            home.is_directory(&directory.resolve_path(home, "")) && Platform::find_by_name(directory.platform).is_ok()
        });
        names.extend(in_use.map(|directory| directory.platform.to_owned()));
    }
    if names.is_empty() {
        names.insert("claude".into());
    }
    names.iter().map(|name| Platform::find_by_name(name)).collect()
}

/// Whether the settings of `project` register a non-global harness hook of `agent` for `event`.
pub(crate) fn is_hook_registered(project: Project<'_>, agent: &str, event: &str) -> bool {
    let Some(hooks) = Platform::find_by_name(agent).ok().and_then(|platform| platform.hooks.as_ref()) else {
        return false;
    };
    let handles_event = |handler: &registration::Handler| {
        handler.event == event && handler.runs_harness(agent) && !handler.to_command_line().contains(GLOBAL_FLAG)
    };
    [&hooks.file].into_iter().chain(hooks.other_files).any(|file| {
        let text = project.read_text(file).ok().filter(|text| text.contains("harness"));
        text.and_then(|text| JsonDocument::parse(file, &text).ok())
            .is_some_and(|document| registration::list_handlers(&document).iter().any(handles_event))
    })
}
