//! The fixture and assertions shared by all test modules.

mod session;

use harness_core::agents::{Agent, Claude};
use harness_core::constraints::Reviewer;
use harness_core::engine::Session;
use harness_core::event::Subagent;
use harness_core::host::{Command, MemoryHost};
use harness_core::policy::Policy;
use harness_core::project::Project;
use proptest::test_runner::{Config, RngSeed};

/// A project on an in-memory host, with one agent session.
///
/// Feature-specific helpers are in `impl TestProject` blocks next to the tests that use them.
pub struct TestProject {
    pub host: MemoryHost,
    pub root: &'static str,
    pub policy: Policy,
    pub session: Session,
    /// The agent that sends events. Defaults to Claude Code.
    pub agent: Option<&'static dyn Agent>,
    /// The subagent that sends events, or `None` for the main agent.
    pub subagent: Option<Subagent>,
    /// The reviewer for agent-enforced constraints.
    pub reviewer: Option<Reviewer>,
}

impl TestProject {
    /// Creates a project at `/shop` containing `files`, given as `(path, content)` pairs.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::with_root("/shop", files)
    }

    /// Creates a project at `root` containing `files`.
    pub fn with_root(root: &'static str, files: &[(&str, &str)]) -> Self {
        let project = Self {
            host: MemoryHost::default(),
            root,
            policy: Policy::default(),
            session: Session::default(),
            agent: Some(&Claude),
            subagent: None,
            reviewer: None,
        };
        files.iter().for_each(|(path, content)| project.write_file(path, content));
        project
    }

    /// Creates a project containing `files`, with `config` as its `startup-config.yaml` and its policy.
    pub fn with_config(config: &str, files: &[(&str, &str)]) -> Self {
        let files = [&[("startup-config.yaml", config)], files].concat();
        Self { policy: Policy::parse(config).unwrap(), ..Self::new(&files) }
    }

    pub fn as_project(&self) -> Project<'_> {
        Project::new(&self.host, self.root)
    }

    #[track_caller]
    pub fn write_file(&self, path: &str, content: impl AsRef<[u8]>) {
        self.as_project().write(path, content).unwrap();
    }

    /// Returns the exact content of `path`, including any byte-order mark.
    #[track_caller]
    pub fn read_file(&self, path: &str) -> String {
        String::from_utf8(self.as_project().read(path).unwrap()).unwrap()
    }

    /// Returns the command lines that the host was asked to run, in order.
    pub fn list_commands(&self) -> Vec<String> {
        self.host.executed_commands().iter().map(Command::command_line).collect()
    }

    pub fn count_runs(&self, command_line: &str) -> usize {
        self.list_commands().iter().filter(|line| *line == command_line).count()
    }
}

/// Asserts that `text` contains every string in `substrings`.
#[track_caller]
pub fn assert_contains_all(text: impl ToString, substrings: &[&str]) {
    let text = text.to_string();
    for substring in substrings {
        assert!(text.contains(substring), "expected `{substring}` in:\n{text}");
    }
}

/// Returns a proptest configuration with a fixed seed, so that runs are reproducible.
pub fn create_seeded_config() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
