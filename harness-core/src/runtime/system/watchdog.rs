//! Kills a command's process group if this process terminates first.
//!
//! Signal handlers cannot do this: SIGKILL has none, a handler would override `nohup`, and a Python or Node program
//! owns its handlers. The watchdog instead waits for the end of a pipe, which the kernel closes on any termination.

use std::io::{self, Write};
use std::process::{Child, Command, Stdio};

use super::platform;

const SCRIPT: &str = r#"read -r group && { read -r line; kill -s KILL -- "-$group"; }"#;

/// A shell in its own process group, which is terminated when this is dropped.
pub(crate) struct Watchdog(Child);

impl Watchdog {
    /// Starts a watchdog that has no group to watch yet. Returns `None` on Windows, which has no process groups.
    pub(crate) fn start() -> io::Result<Option<Self>> {
        let mut process = Command::new(platform::SHELL);
        process.args(["-c", SCRIPT]).env_clear().stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        platform::detach_process(&mut process);
        cfg!(unix).then(|| process.spawn().map(Self)).transpose()
    }

    pub(crate) fn watch_group(&mut self, group_id: u32) {
        // This fails only if the watchdog was killed, which does not affect the command.
        self.0.stdin.as_mut().map(|pipe| pipe.write_all(format!("{group_id}\n").as_bytes()));
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
