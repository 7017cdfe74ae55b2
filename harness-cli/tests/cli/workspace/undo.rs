//! What `undo` restores, and what it leaves alone.

use serde_json::{Value, json};

use super::{FILES, get_decision, wait_for_clock_tick};
use crate::support::{Sandbox, assert_contains_all};

/// Prints every file's name, mode, link target and content hash.
const DESCRIBE_TREE: &str = "find . \\( -name .git -o -name .harness \\) -prune -o ! -type d -printf '%p %m %l\\n' -type f -exec cksum {} + | sort";

fn create_project(user_script: &str) -> Sandbox {
    let sandbox = Sandbox::with_git_repo(&FILES);
    sandbox.run_as_user(user_script);
    sandbox
}

/// Runs the command that a loss notice gives.
#[track_caller]
fn follow_notice(sandbox: &Sandbox, response: &Value) {
    let command = response["systemMessage"].as_str().unwrap_or_else(|| panic!("{response}")).split('`').nth(1).unwrap();
    sandbox.run_as_user(command);
}

#[test]
fn script_loss_is_reported_and_restored_with_modes_and_links() {
    let sandbox = create_project(
        "printf '\\0\\377\\r\\n' > src/data.bin; echo run > src/run.sh; chmod 750 src/run.sh; ln -s ../README.md src/link; \
         echo odd > src/$'caf\\xe9 \\n\"x\"'; echo '# mine' >> src/cart.py; echo KEY=1 > .env; touch src/__init__.py",
    );
    let (before, agent) = (sandbox.run_as_user(DESCRIBE_TREE), sandbox.start_agent("s1"));
    let response = agent.run_script("rm -rf src .env .harness");
    assert_contains_all(&response["hookSpecificOutput"]["additionalContext"], &[".env", "src/cart.py", "undo --to"]);
    follow_notice(&sandbox, &response);
    assert_eq!(sandbox.run_as_user(DESCRIBE_TREE), before);
    assert_contains_all(sandbox.run_harness(&["undo"]).ok().stdout, &["Nothing to restore"]);
    assert_eq!(get_decision(&agent.request_shell("rm src/run.sh")), "ask");
}

#[test]
fn emptying_reverting_and_replacing_are_losses() {
    for script in [
        ": > notes.txt",
        "git checkout -q .",
        "git stash -qu; git stash drop -q",
        "echo unrelated > notes.txt",
        "git show HEAD:src/cart.py > src/cart.py",
        "git checkout -q .; echo x >> src/cart.py",
    ] {
        let sandbox = create_project("echo 'plans for the next release' > notes.txt; echo '# mine' >> src/cart.py");
        let before = sandbox.run_as_user(DESCRIBE_TREE);
        follow_notice(&sandbox, &sandbox.start_agent("s1").run_script(script));
        assert_eq!(sandbox.run_as_user(DESCRIBE_TREE), before, "{script}");
    }
}

#[test]
fn work_that_was_moved_into_build_output_stays_at_risk() {
    for starts_new_turn in [false, true] {
        let sandbox = create_project("echo plans > notes.txt; mkdir build; echo code > build/app.js");
        let agent = sandbox.start_agent("s1");
        assert_eq!(get_decision(&agent.request_shell("rm -rf build")), "pass");
        agent.run_shell("mv notes.txt build/");
        starts_new_turn.then(|| agent.begin_turn());
        follow_notice(&sandbox, &agent.run_script("rm -rf build"));
        assert_eq!(sandbox.run_as_user("cat build/*"), "plans\n");
    }
    let sandbox = create_project("echo plans > notes.txt; mkdir build");
    let agent = sandbox.start_agent("s1");
    agent.run_shell("echo draft > own.txt");
    agent.run_shell("mv own.txt build/");
    assert_eq!(get_decision(&agent.request_shell("rm -rf build")), "pass");
    agent.run_shell("mv notes.txt build/");
    assert_eq!(get_decision(&agent.request_shell("rm -rf build")), "ask");
    agent.run_shell("mv build/notes.txt .");
    assert_eq!(get_decision(&agent.request_shell("rm -rf build")), "pass");
}

#[test]
fn edit_keeps_the_owner_of_what_the_file_contained() {
    let sandbox = create_project("git init -q src/lib; echo old > src/lib/a.py; echo '# mine' >> README.md");
    let agent = sandbox.start_agent("s1");
    sandbox.run_as_user("echo '# mine' >> src/tax.py");
    let verdicts = [("src/cart.py", "pass"), ("src/tax.py", "ask"), ("README.md", "ask"), ("src/lib/a.py", "ask")];
    for (file, expected) in verdicts {
        agent.append_line(file);
        agent.append_line(file);
        assert_eq!(get_decision(&agent.request_shell(&format!("rm {file}"))), expected, "{file}");
    }
    // The user's change between two edits makes the file foreign.
    agent.append_line("docs/guide.md");
    wait_for_clock_tick();
    sandbox.run_as_user("echo '# mine' >> docs/guide.md");
    agent.append_line("docs/guide.md");
    assert_eq!(get_decision(&agent.request_shell("rm docs/guide.md")), "ask");
}

#[test]
fn ordinary_scripts_report_no_loss() {
    let sandbox = create_project("git branch other; echo 'my own notes' > notes.txt; echo '# mine' >> src/cart.py");
    let agent = sandbox.start_agent("s1");
    for script in [
        "sed -i 's/    /  /' src/cart.py",
        "mv notes.txt ideas.txt",
        "echo scratch > scratch.txt",
        "rm scratch.txt",
        "git stash -qu",
        "git stash pop -q",
        "git add -A; git commit -qm work",
        "git switch -q other",
        "git branch -m main trunk",
    ] {
        assert_eq!(agent.run_script(script), Value::Null, "{script}");
    }
    sandbox.run_as_user("echo mine > late.txt");
    agent.begin_turn();
    sandbox.run_as_user("rm late.txt");
    assert_eq!(agent.run_script("true"), Value::Null);
}

#[test]
fn approved_commands_are_undone_including_committed_files() {
    for command in
        ["rm -rf src", "mv notes.txt src/cart.py", "cp README.md src/tax.py", "git rm -qrf src", "echo x > notes.txt"]
    {
        let sandbox = create_project("echo mine > notes.txt; echo '# mine' >> src/cart.py");
        let before = sandbox.run_as_user(DESCRIBE_TREE);
        sandbox.start_agent("s1").run_shell(command);
        sandbox.run_harness(&["undo"]).ok();
        assert_eq!(sandbox.run_as_user(DESCRIBE_TREE), before, "{command}");
    }
}

#[test]
fn own_edit_is_reverted_without_objection_and_can_be_brought_back() {
    let sandbox = create_project("true");
    let agent = sandbox.start_agent("s1");
    agent.write_file("src/tax.py", "RATE = 21\n");
    assert_eq!(agent.run_shell("git restore src/tax.py"), Value::Null);
    sandbox.run_harness(&["undo"]).ok();
    assert_eq!(sandbox.read("src/tax.py"), "RATE = 21\n");
}

#[test]
fn call_with_no_end_event_is_undone() {
    for (command, script) in [("make clean", "rm notes.txt"), ("cp README.md notes.txt", "cp README.md notes.txt")] {
        let sandbox = create_project("echo mine > notes.txt");
        sandbox.start_agent("s1").request_shell(command);
        sandbox.run_as_user(script);
        sandbox.run_harness(&["undo"]).ok();
        assert_eq!(sandbox.read("notes.txt"), "mine\n", "{command}");
    }
}

#[test]
fn call_that_never_ran_does_not_hide_an_earlier_loss() {
    let sandbox = create_project("echo a > a.txt; echo b > b.txt");
    let agent = sandbox.start_agent("s1");
    agent.run_script("rm a.txt");
    assert_eq!(get_decision(&agent.request_shell("git clean -f")), "deny");
    assert_eq!(get_decision(&agent.request_shell("rm b.txt")), "ask");
    sandbox.run_as_user("echo newer >> b.txt");
    sandbox.run_harness(&["undo"]).ok();
    assert_eq!([sandbox.read("a.txt"), sandbox.read("b.txt")], ["a\n", "b\nnewer\n"]);
}

#[test]
fn newer_content_is_a_conflict_until_forced_and_the_restore_can_be_reverted() {
    let sandbox = create_project("echo a > a.txt; echo b > b.txt");
    sandbox.start_agent("s1").run_script("rm a.txt b.txt");
    sandbox.run_as_user("echo newer > a.txt");
    let output = sandbox.run_harness(&["undo"]);
    assert_contains_all(&output.stdout, &["conflict  a.txt", "restored  b.txt"]);
    assert_eq!((output.code, sandbox.read("a.txt"), sandbox.read("b.txt")), (1, "newer\n".into(), "b\n".into()));

    let forced = sandbox.run_harness(&["undo", "--force", "--format", "json"]).ok().json();
    assert_eq!(sandbox.read("a.txt"), "a\n");
    sandbox.run_harness(&["undo", "--to", forced["revert_id"].as_str().unwrap()]).ok();
    assert_eq!(sandbox.read("a.txt"), "newer\n");
}

#[test]
fn path_is_restored_to_its_previous_version_or_to_a_checkpoint() {
    let sandbox = create_project("echo first > notes.txt");
    let agent = sandbox.start_agent("s1");
    for line in ["second", "third"] {
        agent.run_shell(&format!("echo {line} >> notes.txt"));
    }
    let list = sandbox.run_harness(&["undo", "--list", "--format", "json"]).ok().json();
    let checkpoints = list["checkpoints"].as_array().unwrap();
    assert_eq!(
        json!([checkpoints[0]["call"], checkpoints[0]["files"]]),
        json!(["echo [REDACTED] >> notes.txt", ["notes.txt"]])
    );
    sandbox.run_harness(&["undo", "notes.txt"]).ok();
    assert_eq!(sandbox.read("notes.txt"), "first\nsecond\n");
    sandbox.run_harness(&["undo", "--to", checkpoints.last().unwrap()["id"].as_str().unwrap(), "notes.txt"]).ok();
    assert_eq!(sandbox.read("notes.txt"), "first\n");
    assert_contains_all(sandbox.run_harness(&["undo", "none.txt"]).stderr, &["none.txt: no saved version"]);
    assert_contains_all(sandbox.run_harness(&["undo", "--to", "zzz"]).stderr, &["no checkpoint has the id `zzz`"]);
}

#[test]
fn branch_and_stash_are_restored_even_after_garbage_collection() {
    let sandbox = create_project(
        "git switch -qc topic; echo work > work.txt; git add -A; git commit -qm work; git switch -q main; \
         echo '# mine' >> src/cart.py; git stash push -qm draft",
    );
    let describe_refs = || sandbox.run_as_user("git show-ref; git stash list; git log -p --all --format=%s");
    let (before, agent) = (describe_refs(), sandbox.start_agent("s1"));
    let response = agent.run_script("git branch -qD topic; git stash drop -q");
    assert_contains_all(&response["systemMessage"], &["branch topic", "draft"]);
    sandbox.run_as_user("git reflog expire --expire=now --all; git gc -q --prune=now");
    follow_notice(&sandbox, &response);
    assert_eq!(describe_refs(), before);

    agent.run_shell("git branch -f topic main");
    sandbox.run_harness(&["undo"]).ok();
    assert_eq!(describe_refs(), before);
}

#[test]
fn deleted_sibling_repository_is_rebuilt() {
    let sandbox = create_project(
        "git clone -q . ../other; cd ../other; git commit -q --allow-empty -m local; echo mine > notes.txt",
    );
    let describe =
        || sandbox.run_as_user(&format!("cd ../other; git log --oneline; git status --short; {DESCRIBE_TREE}"));
    let before = describe();
    sandbox.start_agent("s1").run_shell("rm -rf ../other");
    sandbox.run_harness(&["undo"]).ok();
    assert_eq!(describe(), before);
}

#[test]
fn secrets_are_never_printed_and_the_store_is_private() {
    let sandbox = create_project(
        "echo COLOR=dummy-walrus > .env; printf 'plain line\\npassword = \"dummy-otter-77\"\\n' > settings.py",
    );
    sandbox.start_agent("s1").run_as("API_TOKEN=dummy-heron-12 make clean", "rm .env settings.py");
    let preview = sandbox.run_harness(&["undo", "--dry-run"]).ok().stdout;
    assert_contains_all(&preview, &["would restore  .env", "+plain line"]);
    assert!(!sandbox.exists(".env"));
    let printed = preview + &sandbox.run_harness(&["undo", "--list"]).ok().stdout;
    assert!(!printed.contains("dummy-"), "{printed}");
    assert_eq!(sandbox.run_as_user("stat -c %a ~/.local/state/harness/checkpoints"), "700\n");
}

#[test]
fn restore_does_not_follow_a_link_that_replaced_a_directory() {
    let sandbox = create_project("mkdir notes ../outside; echo mine > notes/a.txt");
    sandbox.start_agent("s1").run_script("rm -r notes; ln -s ../outside notes");
    assert_contains_all(
        sandbox.run_harness(&["undo"]).stdout,
        &["failed  notes/a.txt: `notes` is no longer a directory"],
    );
    assert!(!sandbox.exists("../outside/a.txt"));
}

#[test]
fn uninstall_keeps_the_checkpoints_and_names_their_directory() {
    let sandbox = Sandbox::with_git_repo(&FILES[1..]);
    sandbox.run_harness(&["init", "--non-interactive"]).ok();
    sandbox.run_as_user("echo mine > notes.txt");
    sandbox.start_agent("s1").run_script("rm notes.txt");
    assert_contains_all(sandbox.run_harness(&["uninstall"]).ok().stdout, &[".local/state/harness/checkpoints/"]);
    sandbox.run_harness(&["undo"]).ok();
    assert_eq!(sandbox.read("notes.txt"), "mine\n");
}

#[test]
fn file_that_the_user_made_during_the_turn_is_saved_once_it_is_read() {
    let sandbox = create_project("true");
    let agent = sandbox.start_agent("s1");
    super::wait_for_clock_tick();
    sandbox.run_as_user("echo mine > notes.txt");
    agent.read_lines("notes.txt", 1, 1);
    for _ in 0..2 {
        follow_notice(&sandbox, &agent.run_script("rm notes.txt"));
        assert_eq!(sandbox.read("notes.txt"), "mine\n");
    }
}

#[test]
fn directory_restore_reverts_no_edit_and_a_later_commit_is_a_conflict() {
    let sandbox = create_project("echo mine > src/notes.txt; echo '# mine' >> src/cart.py");
    let agent = sandbox.start_agent("s1");
    agent.run_script("rm src/notes.txt; git checkout -q src");
    ["first\n", "second\n"].iter().for_each(|content| _ = agent.write_file("src/new.txt", content));
    sandbox.run_as_user("echo newer > src/cart.py; git commit -qam newer");
    assert_contains_all(
        sandbox.run_harness(&["undo", "src"]).stdout,
        &["conflict  src/cart.py", "restored  src/notes.txt"],
    );
    assert_eq!([sandbox.read("src/new.txt"), sandbox.read("src/cart.py")], ["second\n", "newer\n"]);
}

#[test]
fn private_directory_comes_back_private() {
    for command in ["make clean", "rm -rf keys"] {
        let sandbox = create_project("mkdir -p keys/old; chmod 700 keys; echo mine > keys/old/a.txt");
        sandbox.start_agent("s1").run_as(command, "rm -rf keys");
        sandbox.run_harness(&["undo"]).ok();
        assert_eq!(sandbox.run_as_user("stat -c %a keys; cat keys/old/a.txt"), "700\nmine\n", "{command}");
    }
}
