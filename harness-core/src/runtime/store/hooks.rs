//! Database access from hooks: a fetch at session start, and a status query and a flush at a stop.

use std::time::Duration;

use jiff::Timestamp;

use super::Store;
use super::driver::HOOK_TIMEOUT;
use crate::config::Config;
use crate::continuity::store::StoreContext;
use crate::error::{Error, Result};
use crate::model::event::{Event, EventKind};
use crate::model::verdict::Verdict;
use crate::report::render;
use crate::runtime::Harness;
use crate::util::text;
use crate::util::trace::TraceError;

/// How long one hook call spends sending queued records. The next call sends the rest.
const FLUSH_TIME_LIMIT: Duration = Duration::from_secs(2);
const MAX_LISTED_TEXTS: usize = 3;

/// The database state for handling one event.
pub(in crate::runtime) struct StoreSession<'a> {
    pub context: StoreContext,
    /// `None` after a database error, to avoid waiting for a second timeout.
    store: Option<Store<'a>>,
    error: Option<Error>,
}

impl Harness {
    /// Fetches the rules or queries the session status, as `event` requires. Returns `None` for a tool call, or if
    /// there is no database.
    pub(in crate::runtime) fn open_store_session(
        &self,
        config: &Config,
        event: &Event,
        deadline: Option<Timestamp>,
    ) -> Option<StoreSession<'_>> {
        let should_fetch = match event.kind {
            EventKind::SessionStart { .. } | EventKind::Prompt { .. } if event.subagent.is_none() => true,
            EventKind::Stop { .. } | EventKind::SessionEnd => false,
            // No stop event follows in a worktree that only this subagent used, so it is flushed now.
            EventKind::SubagentStop { .. } if self.session_root.is_some() => false,
            _ => return None,
        };
        // An invalid store URL is reported separately, as a config error.
        let mut store = self.find_store_in_config(config).ok()??;
        // A prompt fetches only if no snapshot exists: the session start event was missed, or its fetch failed.
        if matches!(event.kind, EventKind::Prompt { .. }) && !store.snapshot_fingerprint().is_empty() {
            return None;
        }
        let half_remaining =
            deadline.map(|deadline| deadline.duration_since(store.project.host.now()).unsigned_abs() / 2);
        store.timeout = half_remaining.unwrap_or(HOOK_TIMEOUT).clamp(Duration::from_secs(1), HOOK_TIMEOUT);
        let file = (!store.location.is_shared()).then(|| store.project.path(&store.location.to_string()));
        let mut context = StoreContext { file, ..StoreContext::default() };
        let outcome = match event.kind {
            _ if should_fetch => store.fetch_context(&mut context),
            EventKind::Stop { waiting: false, .. } => store.open().and_then(|mut database| {
                // A rejected change is reported when `flush_spool` retries it after the verdict.
                store.flush_changes(&mut database).trace_error();
                store
                    .query_session_status(&mut database, &event.session_id)
                    .map(|status| context.session_status = Some(status))
            }),
            _ => Ok(()),
        };
        let store = outcome.is_ok().then_some(store);
        Some(StoreSession { context, store, error: outcome.err().filter(|_| !should_fetch) })
    }
}

impl Store<'_> {
    fn fetch_context(&self, context: &mut StoreContext) -> Result<()> {
        let fetched = self.open().and_then(|mut database| {
            self.flush_changes(&mut database).trace_error();
            self.fetch_snapshot(&mut database)
        });
        context.snapshot = fetched.as_ref().ok().cloned().or_else(|| self.load_snapshot());
        if let Err(error) = &fetched {
            let rules = context.snapshot.as_ref().map_or("without its rules".into(), |snapshot| {
                format!("on the rules that were last fetched, at {:.0}", snapshot.time)
            });
            context.notices.push(format!("harness: the store cannot be read, so this session runs {rules}: {error}"));
        }
        let unapproved =
            context.snapshot.as_ref().map(|snapshot| snapshot.build_layer("/").unapproved).unwrap_or_default();
        if !unapproved.is_empty() {
            let format_text = |line: &String| {
                format!(
                    "`{}`",
                    render::escape_control_chars(&text::truncate_with_ellipsis(
                        &crate::util::redact::redact_secrets(line),
                        80
                    ))
                )
            };
            let list = text::format_list(&unapproved.iter().map(format_text).collect::<Vec<_>>(), MAX_LISTED_TEXTS);
            context.notices.push(format!(
                "harness: the shared store contains commands or settings that are ignored until the user approves them, \
                 with `{} store approve` in a terminal of their own: {list}",
                self.project.quoted_executable()
            ));
        }
        fetched.map(drop)
    }

    fn flush_all(&self) -> Result<()> {
        let mut database = self.open()?;
        let changes = self.flush_changes(&mut database);
        self.flush_records(&mut database, self.project.host.now().checked_add(FLUSH_TIME_LIMIT).ok()).and(changes)
    }
}

impl StoreSession<'_> {
    /// Sends the spooled changes and records, including this event's. Opens a new connection, because the checks at a
    /// stop can outlast the first.
    pub(in crate::runtime) fn flush_spool(self, verdict: &mut Verdict) {
        if let Some(error) = self.error.or_else(|| self.store?.flush_all().err()) {
            verdict.add_notice(format!(
                "harness: the store cannot be written, so records are queued on this machine: {error}"
            ));
        }
    }
}
