//! All of the library's I/O (files, processes, the clock and session state), behind the [`Harness`] facade.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

pub mod api;
mod commands;
mod debug_log;
mod hook;
mod root;
mod state;
mod store;
mod system;
mod types;

use std::path::Path;
use std::sync::{Arc, Mutex};

pub use commands::*;
pub use hook::{HookCall, HookResponse, PAYLOAD_LIMIT, catch_panic};
pub use system::interrupt::{defer_interrupt, kill_commands_on_interrupt};
pub use system::{ProgressCallback, SystemHost};
pub use types::*;

use crate::config::Config;
use crate::config::location::{find_config_name, get_config_name};
use crate::config::policy::Policy;
use crate::error::{Error, ErrorKind, Result};
use crate::host::Host;
use crate::host::project::Project;
use crate::model::extensions::Extensions;
use crate::runtime::state::config_files::ConfigSource;
use crate::runtime::state::{policy_cache, sessions};
use crate::util::path;

/// A project on this machine. The CLI and both language bindings call this facade.
///
/// It can be reused and shared between threads. Each call uses the current content of the config.
///
/// ```
/// use harness_core::Harness;
/// use harness_core::event::{Event, EventKind, ToolCall};
///
/// let dir = tempfile::tempdir()?;
/// std::fs::write(dir.path().join("startup-config.yaml"), "")?;
/// let harness = Harness::open(dir.path())?;
/// let verdict = harness.handle(&Event::new("s1", EventKind::PreTool { call: ToolCall::shell("ls") }));
/// assert_eq!(verdict.decision, harness_core::verdict::Decision::Pass);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Harness {
    host: SystemHost,
    root: String,
    config_source: ConfigSource,
    /// Whether a marker file records which state directory `host` uses.
    is_state_location_recorded: bool,
    /// If `root` is a linked worktree that the agent has entered, the project root where its session started.
    session_root: Option<String>,
    extensions: Arc<dyn Extensions>,
    loaded_policy: Arc<Mutex<Option<policy_cache::LoadedPolicy>>>,
    session_cache: Arc<sessions::SessionCache>,
}

impl Harness {
    /// Opens the project that contains `dir`. The root is the nearest directory with a config, searching up to the
    /// repository root. Without a config it is the repository root, or else `dir` itself.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        let dir = to_absolute_path(dir.as_ref())?;
        if !Path::new(&dir).is_dir() {
            return Err(Error::new(ErrorKind::NotFound, "no such directory").in_file(dir));
        }
        Ok(Self::from_root(root::find_project_root(&SystemHost::default(), &dir)).with_untrusted_state())
    }

    /// Creates a harness for exactly `root`, which must be an absolute, normalised path.
    fn from_root(root: String) -> Self {
        debug_log::init_from_environment();
        Self {
            host: SystemHost::default(),
            config_source: ConfigSource::Directory(root.clone()),
            root,
            is_state_location_recorded: false,
            session_root: None,
            extensions: Arc::new(()),
            loaded_policy: Arc::default(),
            session_cache: Arc::default(),
        }
        .locate_state()
    }

    /// Adds the embedding program's validators and gates.
    #[must_use]
    pub fn with_extensions(self, extensions: Arc<dyn Extensions>) -> Self {
        Self { extensions, ..self }
    }

    /// Sets the callback to which long-running operations report progress.
    #[must_use]
    pub fn with_progress(self, progress: ProgressCallback) -> Self {
        Self { host: SystemHost { progress: Some(progress), ..self.host }, ..self }
    }

    /// Returns the [`Project`] through which features access files and commands.
    pub fn project(&self) -> Project<'_> {
        Project::new(&self.host, &self.root)
    }

    /// Returns the policy compiled from the current config, or the default policy if there is no config.
    pub fn policy(&self) -> Result<Arc<Policy>> {
        self.load_policy().map_or_else(|| Ok(Arc::default()), |loaded| loaded.error.map_or(Ok(loaded.policy), Err))
    }

    /// Returns the keys that have no effect in the config. It writes nothing, and includes the user's config and the
    /// store's only if an earlier call loaded them.
    pub fn list_config_warnings(&self) -> Vec<Error> {
        let loaded = self.loaded_policy.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(loaded) = loaded.as_ref().filter(|loaded| loaded.error.is_none()) {
            return loaded.policy.warnings.clone();
        }
        let (project, name) = (self.project(), get_config_name(self.project()));
        project.read_text(&name).and_then(|text| Config::parse(&name, &text)).map_or_default(|parsed| parsed.warnings)
    }

    /// Whether the project has a config file or a snapshot fetched from a database.
    fn has_policy(&self) -> bool {
        self.has_config()
            || self
                .find_store_in_config(&Default::default())
                .is_ok_and(|store| store.is_some_and(|store| !store.snapshot_fingerprint().is_empty()))
    }

    /// Whether the project has a config.
    pub fn has_config(&self) -> bool {
        self.config_source.get_directory().is_some_and(|directory| find_config_name(&self.host, directory).is_some())
    }

    /// Whether `HARNESS_DISABLE` turns the hooks off.
    pub fn is_disabled(&self) -> bool {
        is_disabled(&self.host)
    }
}

/// Returns the absolute, normalised form of `path`, which is relative to `directory` unless it is absolute.
pub fn resolve_path(directory: &Path, path: &str) -> String {
    path::join(&std::path::absolute(directory).unwrap_or_default().to_string_lossy(), path)
}

fn is_disabled(host: &dyn Host) -> bool {
    host.env("HARNESS_DISABLE").and_then(|value| crate::formats::yaml::parse_bool(&value)) == Some(true)
}

fn to_absolute_path(dir: &Path) -> Result<String> {
    let display_path = dir.to_string_lossy();
    let absolute_path = std::path::absolute(dir).map_err(|error| system::io_error(&display_path, error))?;
    let non_utf8_error =
        || Error::input("the directory path is not valid UTF-8").in_file(display_path.clone()).with_help("rename it");
    absolute_path.to_str().map(path::normalize).ok_or_else(non_utf8_error)
}
