//! Tracks a configured command that harness runs for the session, such as a formatter.

use super::timeline::{Call, TimelineEvent};
use crate::error::Result;
use crate::workspace::checkpoints::compute_id;
use crate::workspace::{Workspace, to_nanos};

impl Workspace<'_> {
    /// Calls `run` as if it were a script of the session that is known to write `paths`. The next scan attributes its
    /// writes to the session, and stores what they replaced in a checkpoint labelled `command_line`.
    pub(crate) fn track_command<T>(&self, command_line: &str, paths: &[String], run: impl FnOnce() -> T) -> Result<T> {
        // A scan does not store a file that equals `HEAD`.
        self.store.transact(|transaction| {
            for (version, content) in paths.iter().map(|path| self.read_current_version(path)) {
                let is_allowed = version.size() <= self.store.max_file_size();
                version.hash().filter(|_| is_allowed).map(|hash| transaction.save(hash, &content));
            }
        })?;
        let start = to_nanos(self.project.host.now());
        let id = compute_id(&self.session_name, start);
        let (key, text, paths) = (id.clone(), command_line.into(), paths.to_vec());
        let call = Call { id, key: key.clone(), text, start, is_script: true, paths, ..Call::default() };
        self.append_event(&TimelineEvent::CallStart(call))?;
        let result = run();
        // Without this record the writes are attributed to nobody, which is the safe side.
        self.append_event(&TimelineEvent::CallEnd { key, time: to_nanos(self.project.host.now()) }).ok();
        Ok(result)
    }
}
