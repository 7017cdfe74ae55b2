//! Random sequences of user edits, agent calls, scripts and git operations in real repositories.
//!
//! Two properties hold for every sequence. Content that a checkpoint point saw is still on disk, in git, or restored by
//! `undo`. And a command that passes without a question destroys no line that the user wrote.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use harness_core::Harness;
use harness_core::event::{Event, EventKind, StartSource, ToolCall, ToolResult};
use harness_core::runtime::UndoRequest;
use harness_core::verdict::Decision;

use super::wait_for_clock_tick;
use crate::support::{Sandbox, run};

const SEQUENCE_COUNT: u64 = 2000;
const STEP_COUNT: usize = 5;
const WORKER_COUNT: u64 = 3;
/// Set in the child process that runs the sequences, whose home directory is a sandbox's.
const CHILD_VARIABLE: &str = "MODEL_TEST_CHILD";
const NAMES: [&str; 6] = ["a.txt", "src/b.txt", "notes.txt", "src/new.txt", "drafts/c.txt", "shop.db"];

/// `A` and `B` stand for file names, and `T` for a new line of text.
#[rustfmt::skip]
const COMMANDS: [&str; 22] = [
    "rm -f A", "rm -rf src", "rm -rf drafts", "rm -f *.txt", "mv A B", "cp A B", "echo T > A", "echo T >> A",
    "cp A B && rm A", "git add -A", "git add -A && git commit -qm T", "git commit -qam T", "git stash -q",
    "git stash -qu", "git stash pop -q", "git stash drop -q", "git stash -q && git reset -q --hard",
    "git reset -q --hard", "git reset -q --hard HEAD~1", "git clean -qfdx", "git checkout -q -- .", "git rm -qf A",
];

struct Sequence {
    root: PathBuf,
    harness: Harness,
    random_state: u64,
    /// The contents that a checkpoint point saw.
    seen_contents: BTreeSet<String>,
    /// Whether a script has run since a mid-turn edit, which can make that edit look like the script's.
    has_unseen_edit: bool,
    is_ownership_exact: bool,
    history: Vec<String>,
}

impl Sequence {
    fn pick(&mut self, count: usize) -> usize {
        self.random_state = self.random_state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.random_state >> 33) as usize % count
    }

    fn send(&self, kind: EventKind) -> Decision {
        self.harness.handle(&Event::new("s1", kind)).decision
    }

    fn run_shell(&self, script: &str) -> String {
        run(Command::new("sh").args(["-c", script]).current_dir(&self.root), "").stdout
    }

    fn read_disk(&self) -> BTreeMap<&'static str, String> {
        NAMES.iter().filter_map(|name| Some((*name, std::fs::read_to_string(self.root.join(name)).ok()?))).collect()
    }

    fn read_git_objects(&self) -> String {
        self.run_shell("git rev-list --objects --no-object-names --all --indexed-objects $(git stash list --format=%H) | git cat-file --batch")
    }

    fn edit_as_user(&mut self) {
        let (name, line) = (NAMES[self.pick(NAMES.len())], format!("user-{}\n", self.history.len()));
        let (path, content) = (self.root.join(name), self.read_disk().remove(name).unwrap_or_default() + &line);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self.history.push(format!("user appends to {name}"));
    }

    fn begin_turn(&mut self, kind: EventKind) {
        (0..=self.pick(3)).for_each(|_| self.edit_as_user());
        self.send(kind);
        self.seen_contents.extend(self.read_disk().into_values());
        self.has_unseen_edit = false;
        self.history.push("turn starts".into());
    }

    fn run_call(&mut self) {
        let (first, offset) = (self.pick(NAMES.len()), 1 + self.pick(NAMES.len() - 1));
        let (name, other_name, text) =
            (NAMES[first], NAMES[(first + offset) % NAMES.len()], format!("agent-{}", self.history.len()));
        let words = COMMANDS[self.pick(COMMANDS.len())].split(' ').map(|word| match word {
            "A" => name,
            "B" => other_name,
            "T" => &text,
            word => word,
        });
        let command = words.collect::<Vec<_>>().join(" ");
        let (is_script, call, script) = match self.pick(8) {
            0 => (false, ToolCall::write(name, format!("{text}\n")), format!("echo {text} > {name}")),
            1..=3 => (true, ToolCall::shell("make task"), command),
            _ => (false, ToolCall::shell(&command), command),
        };
        let before = self.read_disk();
        let decision = self.send(EventKind::PreTool { call: call.clone() });
        let (is_approved, has_end_event) = (self.pick(4) > 0, self.pick(8) > 0);
        self.history
            .push(format!("{script}: {decision:?}, script {is_script}, approved {is_approved}, ended {has_end_event}"));
        if decision == Decision::Deny || decision == Decision::Ask && !is_approved {
            return;
        }
        self.run_shell(&script);
        let after = self.read_disk();
        if has_end_event {
            self.send(EventKind::PostTool { call, result: ToolResult::default() });
        }
        self.is_ownership_exact &= has_end_event && !(is_script && self.has_unseen_edit);
        if is_script {
            return;
        }
        let destroyed: Vec<_> =
            before.into_values().filter(|content| !after.values().any(|kept| kept.contains(content))).collect();
        let mut user_lines = destroyed
            .iter()
            .flat_map(|content| content.split_inclusive('\n'))
            .filter(|line| line.starts_with("user-"))
            .peekable();
        if decision == Decision::Pass && self.is_ownership_exact && user_lines.peek().is_some() {
            let copies = self.read_git_objects() + &after.values().cloned().collect::<String>();
            // A copy that the session made is its own, even of the user's text.
            let is_copy = self.history.iter().any(|step| step.starts_with("cp "));
            assert!(
                is_copy || user_lines.all(|line| copies.contains(line)),
                "a user's line was lost: {:#?}",
                self.history
            );
        }
        self.seen_contents.extend(destroyed);
        self.seen_contents.extend(after.get(name).filter(|_| has_end_event && script.starts_with("echo")).cloned());
    }

    fn assert_nothing_is_lost(&self) {
        let mut missing: BTreeSet<_> = self.seen_contents.iter().collect();
        let forget_reachable = |missing: &mut BTreeSet<&String>, reads_git: bool| {
            let disk = self.read_disk();
            missing.retain(|content| !disk.values().any(|kept| kept == *content));
            let objects = if reads_git && !missing.is_empty() { self.read_git_objects() } else { String::new() };
            missing.retain(|content| !objects.contains(&format!("blob {}\n{content}\n", content.len())));
        };
        forget_reachable(&mut missing, true);
        let checkpoints = if missing.is_empty() { Vec::new() } else { self.harness.checkpoints().unwrap().checkpoints };
        for checkpoint in checkpoints.into_iter().rev() {
            if !missing.is_empty() {
                let request = UndoRequest { to: Some(checkpoint.id), force: true, ..UndoRequest::default() };
                let result = self.harness.undo(&request).unwrap();
                assert!(result.ok, "{result:#?}\n{:#?}", self.history);
                forget_reachable(&mut missing, !checkpoint.refs.is_empty());
            }
        }
        assert!(missing.is_empty(), "{missing:?} is lost: {:#?}", self.history);
    }
}

fn copy_directory(source: &Path, destination: &Path) {
    std::fs::create_dir(destination).unwrap();
    for entry in std::fs::read_dir(source).unwrap().map(Result::unwrap) {
        let target = destination.join(entry.file_name());
        if entry.path().is_dir() {
            copy_directory(&entry.path(), &target)
        } else {
            _ = std::fs::copy(entry.path(), target).unwrap()
        }
    }
}

fn run_sequence(template: &Path, seed: u64) {
    let root = template.with_file_name(format!("sequence-{seed}"));
    copy_directory(template, &root);
    let mut sequence = Sequence {
        harness: Harness::open(&root).unwrap(),
        root,
        random_state: seed.wrapping_mul(0x9E37_79B9_7F4A_7C15),
        seen_contents: BTreeSet::new(),
        has_unseen_edit: false,
        is_ownership_exact: true,
        history: vec![format!("seed {seed}")],
    };
    sequence.begin_turn(EventKind::SessionStart { source: StartSource::Startup });
    for _ in 0..STEP_COUNT {
        match sequence.pick(12) {
            0 => {
                sequence.send(EventKind::Stop { last_message: String::new(), waiting: false });
                wait_for_clock_tick();
                sequence.begin_turn(EventKind::Prompt { text: "go".into(), synthetic: false });
            }
            1 => {
                wait_for_clock_tick();
                sequence.edit_as_user();
                sequence.has_unseen_edit = true;
                wait_for_clock_tick();
            }
            _ => sequence.run_call(),
        }
    }
    sequence.assert_nothing_is_lost();
    std::fs::remove_dir_all(&sequence.root).unwrap();
}

#[test]
fn random_sequences_lose_nothing() {
    if std::env::var_os(CHILD_VARIABLE).is_some() {
        let template = &std::env::current_dir().unwrap();
        return std::thread::scope(|scope| {
            for worker in 0..WORKER_COUNT {
                let seeds = (worker..SEQUENCE_COUNT).step_by(WORKER_COUNT as usize);
                scope.spawn(move || seeds.for_each(|seed| run_sequence(template, seed)));
            }
        });
    }
    let files = [("startup-config.yaml", ""), (".gitignore", "*.db\n"), ("a.txt", "a\n"), ("src/b.txt", "b\n")];
    let sandbox = Sandbox::with_git_repo(&files);
    sandbox.run_as_user("git commit -q --allow-empty -m second; git config maintenance.auto false; rm -r .git/hooks");
    let mut child = sandbox.build_command(std::env::current_exe().unwrap());
    let output =
        run(child.args(["--exact", "workspace::model::random_sequences_lose_nothing"]).env(CHILD_VARIABLE, "1"), "");
    assert!(output.stdout.contains("1 passed"), "{}{}", output.stdout, output.stderr);
}
