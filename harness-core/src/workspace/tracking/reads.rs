//! Which versions of files a session has read. Replacing a file that it has read whole is an edit, not a loss.

use serde::{Deserialize, Serialize};

use crate::effects::{AccessKind, Effects};
use crate::model::event::{Page, ToolResult};
use crate::workspace::version::compute_fingerprint;
use crate::workspace::{Workspace, disposable, is_under, split_lines, to_json_line};

/// The most files of one call that are recorded.
const MAX_FILES_PER_CALL: usize = 16;

/// A path, its fingerprint, and the lines that were read if not all.
#[derive(Serialize, Deserialize)]
struct Read(String, u64, Option<Page>);

impl Workspace<'_> {
    /// Records the files that a finished call showed to the model.
    pub(super) fn record_reads(&self, effects: &Effects, result: &ToolResult) {
        let host = self.project.host;
        let reads = effects.accesses.iter().filter(|access| access.kind == AccessKind::Read);
        let paths = reads.filter(|access| access.destination.is_none() && !access.recursive);
        let (mut lines, mut new_paths) = (Vec::new(), Vec::new());
        for path in paths.filter_map(|access| access.known_path()).take(MAX_FILES_PER_CALL) {
            let Some(metadata) = host.stat(path) else { continue };
            if is_under(self.project.root, path)
                && disposable::may_contain_work(self.project, path)
                && self.query_watch_list(|list| list.knows_file(path, &metadata)) == Some(false)
            {
                new_paths.push(path.to_owned());
            }
            // Some agents do not pass a tool's output to hooks.
            let is_shown = match result.output.len() as u64 {
                0 => effects.commands.iter().all(|invocation| matches!(&*invocation.program, "cat" | "cd")),
                length => result.page.is_some() || length + 2 >= metadata.len,
            };
            if is_shown {
                lines.extend(to_json_line(&Read(path.into(), compute_fingerprint(Some(&metadata)), result.page)));
            }
        }
        // A file that appeared or changed during the turn has no checkpoint yet.
        if !new_paths.is_empty() {
            self.update(&new_paths, |tracker| new_paths.iter().for_each(|path| tracker.track_file(path))).ok();
        }
        if !lines.is_empty() {
            // A lost record only costs a question.
            host.append(&self.session_file("reads"), &lines).ok();
        }
    }

    /// Whether the session has read every line of the file at `path`, whose fingerprint is `fingerprint`.
    pub(in crate::workspace) fn has_read(&self, path: &str, fingerprint: u64) -> bool {
        let log = self.project.host.read(&self.session_file("reads")).unwrap_or_default();
        // The fingerprint identifies the file under each of its names.
        let needle = format!("\",{fingerprint},");
        let lines = split_lines(&log).filter(|line| memchr::memmem::find(line, needle.as_bytes()).is_some());
        let reads = lines.filter_map(|line| serde_json::from_slice(line).ok());
        let Some(mut pages) = reads.map(|Read(_, _, page)| page).collect::<Option<Vec<_>>>() else { return true };
        pages.sort_by_key(|page| page.start);
        let extend = |next: usize, page: &Page| {
            if page.start <= next { next.max(page.start.saturating_add(page.lines)) } else { next }
        };
        let first_unread_line = pages.iter().fold(1, extend);
        !pages.is_empty() && self.project.read_text(path).is_ok_and(|text| text.lines().count() < first_unread_line)
    }
}
