//! A process that is killed while it takes or restores a checkpoint damages nothing.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use super::FILES;
use crate::support::{HARNESS, Sandbox};

const KILL_COUNT: u32 = 500;
const KILLS_PER_ROUND: u32 = 10;
const FILE_COUNT: usize = 12;

/// Runs `command`, and kills it after `delay`. Returns whether it was still running.
fn kill_after(command: &mut Command, stdin: &str, delay: Duration) -> bool {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
    std::thread::sleep(delay);
    child.kill().unwrap();
    child.wait().unwrap().code().is_none()
}

#[test]
fn kills_during_checkpoints_and_restores_lose_nothing() {
    let sandbox = Sandbox::with_git_repo(&FILES);
    let (mut kill_count, mut checkpoint_time, mut restore_time) = (0, Duration::ZERO, Duration::ZERO);
    for round in 0.. {
        let agent = sandbox.start_agent(["even", "odd"][round % 2]);
        let files: Vec<_> = (0..FILE_COUNT)
            .map(|index| (format!("work/{index}.txt"), format!("{round} {index}\n").repeat(4000)))
            .collect();
        let call =
            json!({"session_id": agent.session_id, "tool_name": "Bash", "tool_input": {"command": "rm -r work"}});
        let payload = sandbox.build_payload("PreToolUse", call.clone()).to_string();
        // The delays spread over the time that the last complete run took, and differ in every round.
        let list_delays = |time: Duration| {
            (0..KILLS_PER_ROUND).map(move |step| time * (step * 7 + round as u32 % 7) / (KILLS_PER_ROUND * 7))
        };

        files.iter().for_each(|(name, content)| sandbox.write(name, content));
        let started = Instant::now();
        let mut hook = sandbox.build_hook_command();
        kill_count +=
            list_delays(checkpoint_time).filter(|delay| round > 0 && kill_after(&mut hook, &payload, *delay)).count();
        agent.send("PreToolUse", call.clone());
        checkpoint_time = if round == 0 { started.elapsed() } else { checkpoint_time };
        std::fs::remove_dir_all(sandbox.path("work")).unwrap();
        agent.send("PostToolUse", call);

        for delay in list_delays(restore_time).filter(|_| round > 0) {
            kill_count += usize::from(kill_after(sandbox.build_command(HARNESS).arg("undo"), "", delay));
            assert!(files.iter().all(|(name, content)| !sandbox.exists(name) || sandbox.read(name) == *content));
        }
        let started = Instant::now();
        sandbox.run_harness(&["undo"]).ok();
        restore_time = if round == 0 { started.elapsed() } else { restore_time };
        assert!(files.iter().all(|(name, content)| sandbox.read(name) == *content), "round {round}");
        assert_eq!(std::fs::read_dir(sandbox.path("work")).unwrap().count(), FILE_COUNT, "round {round}");
        if kill_count >= KILL_COUNT as usize {
            break;
        }
    }
}
