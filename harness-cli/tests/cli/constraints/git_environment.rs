//! Real `git commit` and `git push` runs, whose hooks inherit the repository's location from git.

use serde_json::json;

use super::{NO_DEBUG, constraint_with_tool};
use crate::support::{CommandOutput, HARNESS, Sandbox, assert_contains_all, run};

/// Creates and fills a repository, as a test suite does.
const CREATE_REPOSITORY: &str = "cd \"$(mktemp -d \"$HOME/fixture.XXXXXX\")\" && git init -q && touch fixture.txt && \
    git add -A && test \"$(git ls-files)\" = fixture.txt";

/// A project in the main checkout or in a linked worktree.
struct Checkout {
    sandbox: Sandbox,
    directory: String,
}

impl Checkout {
    /// Returns a checkout of each kind, with the project in the repository root and in `app/`.
    fn create_all(files: &[(&str, &str)], part: &str) -> impl Iterator<Item = Self> {
        [(".", "."), (".", "app"), ("../linked", "."), ("../linked", "app")].into_iter().map(move |(root, project)| {
            let sandbox = Sandbox::with_git_repo(&[]);
            files.iter().for_each(|(name, content)| sandbox.write(&format!("{project}/{name}"), content));
            sandbox.run_harness(&["init", "--with", part, "--dir", project]).ok();
            sandbox.run_git(&["add", "-A"]);
            sandbox.run_git(&["commit", "-qm", "setup", "--no-verify"]);
            sandbox.run_git(&["worktree", "add", "-q", "../linked"]);
            Self { directory: sandbox.path(&format!("{root}/{project}")), sandbox }
        })
    }

    fn write(&self, name: &str, content: &str) {
        self.sandbox.write(&format!("{}/{name}", self.directory), content);
    }

    fn run_git(&self, arguments: &[&str]) -> CommandOutput {
        let mut git = self.sandbox.build_command("git");
        run(git.current_dir(&self.directory).env("HARNESS_EXECUTABLE", HARNESS).args(arguments), "")
    }

    /// Commits `content` as `cart.rs`. Without `flags`, the file is staged first.
    fn commit_file(&self, content: &str, flags: &[&str]) -> CommandOutput {
        self.write("cart.rs", content);
        if flags.is_empty() {
            self.run_git(&["add", "cart.rs"]).ok();
        }
        self.run_git(&[&["commit", "-qm", "change"], flags].concat())
    }

    #[track_caller]
    fn assert_repository_intact(&self) {
        assert_eq!(self.run_git(&["config", "core.bare"]).stdout, "false\n");
        assert_eq!(self.run_git(&["status", "--porcelain"]).ok().stdout, "");
        assert!(self.sandbox.home.read_dir().unwrap().any(|entry| entry.unwrap().path().join("fixture.txt").exists()));
    }
}

const COMMIT_FLAGS: [&[&str]; 3] = [&[], &["-a"], &["cart.rs"]];

#[test]
fn tool_that_creates_a_repository_leaves_the_commit_intact() {
    let document = [CREATE_REPOSITORY, "sh create.sh"].map(constraint_with_tool).concat().replacen("No debug", "A", 1);
    let files = [("HARNESS.md", &*document), ("create.sh", CREATE_REPOSITORY), ("cart.rs", "")];
    for checkout in Checkout::create_all(&files, "git-hook") {
        for flags in COMMIT_FLAGS {
            checkout.commit_file(&format!("// {flags:?}"), flags).ok();
            assert_eq!(checkout.run_git(&["diff", "--name-only", "--relative", "HEAD~"]).stdout, "cart.rs\n");
            checkout.assert_repository_intact();
        }
    }
}

#[test]
fn violation_is_rejected_in_every_checkout_and_commit_form() {
    let index_readers = [("Plain", "git diff --cached --check"), ("Piped", "! git diff --cached | grep '^+dbg'")];
    let constraints = index_readers.map(|(name, tool)| constraint_with_tool(tool).replace("No debug prints", name));
    let document = constraints.concat() + NO_DEBUG;
    for checkout in Checkout::create_all(&[("HARNESS.md", &document), ("cart.rs", "")], "git-hook") {
        for flags in COMMIT_FLAGS {
            let rejected = checkout.commit_file("dbg!(1) \n", flags);
            assert_eq!(rejected.code, 1, "{} {flags:?}: {rejected:?}", checkout.directory);
            assert_contains_all(rejected.stderr, &["cart.rs:1", "trailing whitespace", "grep '^+dbg'` exited with 1"]);
            checkout.commit_file(&format!("// {flags:?}\n"), flags).ok();
        }
    }
}

#[test]
fn fact_command_at_pre_push_leaves_the_repository_intact() {
    let fact = json!({"command": format!("{CREATE_REPOSITORY} && git ls-files")});
    let claim = json!({"files": "README.md", "pattern": r"(\d+) fixtures", "equals": "fixtures.count"});
    let config = json!({"drift": {"facts": {"fixtures": fact}, "claims": [claim]}}).to_string();
    let files = [("startup-config.yaml", &*config), ("README.md", "1 fixtures\n")];
    for checkout in Checkout::create_all(&files, "pre-push") {
        checkout.sandbox.run_git(&["init", "-q", "--bare", "../remote.git"]);
        let push = || checkout.run_git(&["push", "-q", &checkout.sandbox.path("../remote.git"), "HEAD"]);
        push().ok();
        checkout.assert_repository_intact();
        checkout.write("README.md", "2 fixtures\n");
        checkout.run_git(&["commit", "-qam", "change"]).ok();
        assert_eq!(push().code, 1);
    }
}

#[test]
fn git_calls_in_another_repository_ignore_the_inherited_index() {
    let (committing, other) = (super::create_project(), super::create_project());
    other.write("src/cart.rs", "dbg!(1)");
    other.run_git(&["add", "-A"]);
    let mut verify = committing.build_command(HARNESS);
    verify.env("GIT_DIR", committing.path(".git")).env("GIT_INDEX_FILE", committing.path(".git/index"));
    assert_contains_all(
        run(verify.args(["verify", "--staged", "--dir", &other.path("")]), "").stdout,
        &["src/cart.rs:1"],
    );
}
