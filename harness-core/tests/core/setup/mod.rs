//! `init` and `uninstall` on an in-memory host.

mod formatters;
mod git_hooks;
mod hook_registration;
mod init;
mod migration;
mod plan;
mod proofs;

use std::collections::BTreeMap;

use harness_core::config::Config;
use harness_core::host::Host;
use harness_core::internal::setup::{self, InitRequest, Plan, SetupOutcome};
use serde_json::Value;

use crate::support::TestProject;

const SETTINGS: &str = ".claude/settings.json";

impl TestProject {
    /// Returns the content of every file outside the state directory, by path.
    fn snapshot_files(&self) -> BTreeMap<String, String> {
        self.host.walk("/shop").unwrap().into_iter().map(|path| (path.clone(), self.read_file(&path))).collect()
    }

    /// Copies the project without its state directory, as `git clone` would.
    fn clone_repository(&self) -> Self {
        let clone = Self::new(&[]);
        self.snapshot_files().iter().for_each(|(path, content)| clone.write_file(path, content));
        clone
    }

    #[track_caller]
    fn run_init(&self, level: u8) -> SetupOutcome {
        setup::init(self.as_project(), &InitRequest { level: Some(level), ..InitRequest::default() }).unwrap()
    }

    #[track_caller]
    fn apply_plan(&self, change: impl FnOnce(&mut Plan<'_>) -> harness_core::Result<()>) -> SetupOutcome {
        let mut plan = Plan::open(self.as_project()).unwrap();
        change(&mut plan).unwrap();
        plan.apply(false).unwrap()
    }

    #[track_caller]
    fn run_uninstall(&self) -> SetupOutcome {
        setup::uninstall(self.as_project(), &Default::default()).unwrap()
    }

    #[track_caller]
    fn load_config(&self) -> Config {
        let parsed = Config::parse("config", &self.read_file("startup-config.yaml")).unwrap();
        assert_eq!(parsed.warnings, []);
        parsed.value
    }

    fn read_hooks(&self) -> Value {
        serde_json::from_str::<Value>(&self.read_file(SETTINGS)).unwrap()["hooks"].take()
    }

    fn list_hook_events(&self) -> Vec<String> {
        self.read_hooks().as_object().unwrap().keys().cloned().collect()
    }
}
