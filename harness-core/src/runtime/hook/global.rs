//! Global hooks, which are registered for every project and therefore also run in projects that the user has not
//! trusted.
//!
//! In an *untrusted* project only the user config applies, state is stored in the user's home directory, and the host
//! rejects any shell command that is not in the user config.

use crate::agents::Agent;
use crate::config::location::get_user_config_file;
use crate::config::user::UserConfig;
use crate::error::{Error, ErrorKind, Result};
use crate::host::project::Project;
use crate::host::{Command, Host, Program};
use crate::model::event::{Event, EventKind};
use crate::model::verdict::Verdict;
use crate::runtime::state::location;
use crate::runtime::{Harness, SystemHost};
use crate::setup;
use crate::util::path;

/// The two files in the state directory that show that `init` ran here: a marker and its signature. The signature
/// contains the marker's ctime, which a clone, archive or copy cannot preserve.
const TRUST_MARKER_FILES: [&str; 2] = ["set-up", "set-up.seal"];

impl Harness {
    /// Returns the harness with which a global hook handles `event`, or `None` if the project's own hook handles it.
    /// `registered_agent` is the agent whose settings contain the hook; it differs from `agent` when one agent runs
    /// another's hooks.
    pub(crate) fn resolve_for_global_hook(
        self,
        agent: &dyn Agent,
        (registered_agent, event_name): (&str, &str),
        event: &Event,
    ) -> Option<Self> {
        let settings_dir =
            agent.get_start_directory(&self.host).map_or_else(|| self.root.clone(), |start| path::normalize(&start));
        if !setup::is_hook_registered(Project::new(&self.host, &settings_dir), registered_agent, event_name) {
            let has_policy = || self.has_config() || self.load_retained_policy().is_some();
            return Some(if self.is_trusted() && has_policy() { self } else { self.into_untrusted() });
        }
        // An agent may silently skip a project's hooks. If they had run, the session's state file would exist.
        let is_start = matches!(event.kind, EventKind::SessionStart { .. });
        (!is_start && !self.has_session(&event.session_id)).then(|| self.into_untrusted())
    }

    /// Adds a notice, at session start, that an untrusted project's config is ignored.
    pub(crate) fn add_untrusted_notice(&self, verdict: &mut Verdict) {
        if self.host.is_untrusted && self.has_config() {
            verdict.add_notice(
                "harness: this project's own rules are not in force here; if you trust it, run `harness init`",
            );
        }
    }

    pub(crate) fn into_untrusted(mut self) -> Self {
        self.host.state_directory = location::get_home_state_directory(&self.root);
        self.host.is_untrusted = true;
        self
    }

    /// Uses the state that global hooks stored in the home directory, unless the project is trusted or has its own
    /// sessions.
    pub(crate) fn with_untrusted_state(mut self) -> Self {
        let is_in_use = |state: &String| {
            self.project().is_directory(state) && !self.project().is_directory(&self.project().state_path("sessions"))
        };
        let untrusted_state =
            location::get_home_state_directory(&self.root).filter(is_in_use).filter(|_| !self.is_trusted());
        self.host.state_directory = untrusted_state.or(self.host.state_directory);
        self
    }

    /// Opens the user's home directory as a project, which is what `init --global` sets up.
    pub fn open_home() -> Result<Self> {
        let not_found_error =
            || Error::new(ErrorKind::NotFound, "the home directory is not known").with_help("set `HOME`");
        Project::new(&SystemHost::default(), "/").home_directory().map(Self::from_root).ok_or_else(not_found_error)
    }

    /// Marks this project as trusted, so that global hooks may run its commands.
    pub(crate) fn mark_trusted(&self) -> Result<()> {
        if self.is_trusted() {
            return Ok(());
        }
        let [marker, signature_file] = TRUST_MARKER_FILES.map(|name| self.project().state_path(name));
        self.host.write(&marker, b"")?;
        self.host.write(&signature_file, self.compute_trust_signature().unwrap_or_default().as_bytes())
    }

    /// Whether `init` has run in this copy of the project.
    pub(crate) fn is_trusted(&self) -> bool {
        let [_, signature_file] = TRUST_MARKER_FILES;
        self.compute_trust_signature().is_some_and(|expected| {
            self.host.read(&self.project().state_path(signature_file)).is_ok_and(|actual| actual == expected.as_bytes())
        })
    }

    fn compute_trust_signature(&self) -> Option<String> {
        let [marker, _] = TRUST_MARKER_FILES;
        let marker = self.project().state_path(marker);
        // A ctime in whole seconds could be guessed, and a symlink could point to another project's marker.
        let ctime = self.host.stat(&marker)?.changed.as_nanosecond();
        let real_path = self.host.resolve(&marker);
        let is_inside_project = path::strip_directory_prefix(&self.host.resolve(&self.root), &real_path).is_some();
        // State in the home directory outlives the project, and must not apply to a later clone at the same path.
        let owner = match self.host.state_directory {
            Some(_) => location::compute_entry_identity(&self.host.resolve(&self.root))?,
            None => is_inside_project.then_some(real_path)?,
        };
        (ctime % 1_000_000_000 != 0).then(|| format!("1 {ctime} {owner}\n"))
    }
}

impl SystemHost {
    /// Returns why `command` must not run in an untrusted project, or `None` if it may run.
    pub(crate) fn find_rejection_reason(&self, command: &Command) -> Option<&'static str> {
        let (true, Program::Shell(line)) = (self.is_untrusted, &command.program) else { return None };
        let project = Project::new(self, "/");
        let user_config = project.home_directory().and_then(|home| {
            UserConfig::parse(&home, &project.read_text(&path::join(&home, &get_user_config_file(project))).ok()?).ok()
        });
        (!user_config.is_some_and(|user_config| user_config.contains_string(line)))
            .then_some("this project has not been set up with `harness init`")
    }
}
