//! `harness init`, `uninstall` and `doctor`.

use std::collections::BTreeMap;
use std::path::Path;

use crate::continuity::{lifecycle, store};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::host::project::Project;
use crate::report::Report;
use crate::runtime::{Harness, SystemHost, system, to_absolute_path};
use crate::setup::{self, DoctorContext, DoctorRequest, InitRequest, SetupOutcome, UninstallRequest};
use crate::util::path;

/// How many of the latest log records `doctor` searches for each event.
const MAX_RECORDS_SEARCHED: usize = 50_000;

impl Harness {
    /// Opens the project whose root is exactly `dir`, which need not exist yet. [`open`](Self::open) searches parent
    /// directories instead.
    pub fn open_exactly(dir: impl AsRef<Path>) -> Result<Self> {
        to_absolute_path(dir.as_ref()).map(Self::from_root)
    }

    /// Sets up the project or updates its setup, then runs [`doctor`](Self::doctor).
    pub fn init(&self, request: &InitRequest) -> Result<SetupOutcome> {
        if request.globally {
            return Self::open_home()?.init_home(request);
        }
        // State stored in the home directory while the project was untrusted is not migrated.
        Self { extensions: self.extensions.clone(), ..Self::from_root(self.root.clone()) }.init_project(request)
    }

    fn init_home(&self, request: &InitRequest) -> Result<SetupOutcome> {
        let outcome = setup::init(self.project(), request)?;
        if !request.dry_run {
            // `mark_trusted` creates the state directory, in which the link is created.
            self.mark_trusted()?;
            setup::link_executable(self.project());
        }
        Ok(outcome)
    }

    fn init_project(&self, request: &InitRequest) -> Result<SetupOutcome> {
        let project = self.project();
        if project.home_directory().is_some_and(|home| self.host.resolve(&home) == self.host.resolve(&self.root)) {
            let error = Error::input("this is your home directory, whose agent settings apply to every project");
            return Err(error.with_help("run it in a project, or add `--global`"));
        }
        if !request.dry_run {
            self.init_store(request)?;
        }
        let mut outcome = setup::init(project, request)?;
        if !request.dry_run {
            // Caching the policy creates the state directory, in which the link is created.
            self.policy()?;
            self.mark_trusted()?;
            self.record_state_location();
            setup::link_executable(project);
            outcome.doctor = Some(self.doctor(&DoctorRequest::default())?);
        }
        Ok(outcome)
    }

    /// Runs before any file is written, so that a mistyped server URL changes nothing. A later `init` without `store`
    /// does not connect to the server.
    fn init_store(&self, request: &InitRequest) -> Result<()> {
        let choices = setup::SetupChoices::from_request(self.project(), request)?;
        let location = choices.store.as_deref().map(crate::config::store::Location::parse).transpose()?;
        let Some(location) = location.filter(|location| request.store.is_some() || !location.is_shared()) else {
            return Ok(());
        };
        setup::init(self.project(), &InitRequest { dry_run: true, ..request.clone() })?;
        let import_backlog = request.store.is_some() && matches!(self.find_store(), Ok(None));
        self.seed_store(location, &setup::build_starter_rules(&choices), import_backlog)
    }

    /// Undoes [`init`](Self::init).
    pub fn uninstall(&self, request: &UninstallRequest) -> Result<SetupOutcome> {
        let target = if request.globally { Self::open_home()? } else { Self::from_root(self.root.clone()) };
        if !request.dry_run && !store::list_spooled_files(target.project()).is_empty() {
            // Ignore the error: `setup::uninstall` keeps and names each change that is still spooled.
            _ = target.store_sync();
        }
        let mut outcome = setup::uninstall(target.project(), request)?;
        let checkpoint_directory = if request.globally {
            self.project().host.checkpoint_directory().filter(|directory| self.project().is_directory(directory))
        } else {
            target.find_checkpoint_directory()
        };
        outcome.notes.extend(checkpoint_directory.map(|directory| {
            format!("The checkpoints in {directory} are kept for `harness undo`; delete that directory to remove them.")
        }));
        Ok(outcome)
    }

    /// Checks the config and the hook registration, reports when each event last fired, and runs a scripted session.
    pub fn doctor(&self, request: &DoctorRequest) -> Result<Report> {
        if request.quick {
            // The launcher is a script from the project, which an untrusted host does not run.
            let host = SystemHost { is_untrusted: !self.is_trusted(), ..self.host.clone() };
            return Ok(setup::doctor(Project::new(&host, &self.root), None));
        }
        let mut last_fired = BTreeMap::new();
        for record in self.find_latest_records_by_kind(MAX_RECORDS_SEARCHED) {
            last_fired.entry((record.agent, record.event)).or_insert(record.time);
        }
        let dir = tempfile::tempdir().map_err(|error| system::io_error("the temporary directory", error))?;
        let scratch = self.host.resolve(&path::normalize(&dir.path().to_string_lossy()));
        let store = self.check_store().map(|result| (result, self.load_active_policy().to_full_config()));
        // The user's own config has session commands too, which also run in an untrusted project.
        let hooked = self.clone().with_untrusted_state();
        let command_outcomes =
            lifecycle::load_command_outcomes(hooked.project(), &hooked.load_active_policy().config.lifecycle);
        let disabled = self.is_disabled();
        let context = DoctorContext { scratch_directory: &scratch, last_fired, disabled, store, command_outcomes };
        Ok(setup::doctor(self.project(), Some(&context)))
    }
}
