//! One-time approvals, for agents that cannot prompt the user. A call is stored under an id until the user allows it.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind, Result};
use crate::host::project::Project;
use crate::model::event::{Action, ToolCall};
use crate::report::render::escape_control_chars;
use crate::util::redact::redact_secret_values;
use crate::util::{path, text};

const FORMAT_VERSION: u32 = 1;
const APPROVALS_DIRECTORY: &str = "approvals";
const ID_LENGTH: usize = 8;
const MAX_DISPLAY_CHARS: usize = 2000;
/// The lifetime of a pending request, and of an approval once it is granted.
const PENDING_TTL: SignedDuration = SignedDuration::from_hours(24);
const APPROVED_TTL: SignedDuration = SignedDuration::from_hours(1);

/// A tool call that needs the user's approval. Secrets are redacted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    /// The version of this format.
    pub version: u32,
    /// The id to pass to `harness allow`.
    pub id: String,
    /// A digest of the exact call and its working directory.
    pub key: String,
    /// A human-readable description of the call.
    pub call: String,
    /// The reason that the call needs approval.
    pub reason: String,
    /// Whether the user has allowed the call.
    pub allowed: bool,
    /// The time at which this record expires.
    #[schemars(with = "String")]
    pub expires: Timestamp,
}

/// A project's approvals.
///
/// ```
/// use harness_core::internal::enforcement::approvals::Approvals;
/// use harness_core::{event::ToolCall, host::MemoryHost, project::Project};
/// let host = MemoryHost::default();
/// let approvals = Approvals(Project::new(&host, "/shop"));
/// let call = ToolCall::shell("make deploy");
/// let id = approvals.create_request("/shop", &call, "Production.")?;
/// approvals.approve_request(&id)?;
/// assert!(approvals.consume_approval("/shop", &call) && !approvals.consume_approval("/shop", &call));
/// # Ok::<(), harness_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Approvals<'a>(pub Project<'a>);

impl Approvals<'_> {
    /// Stores an approval request for `call`, made in the directory `cwd`, and returns its id.
    pub fn create_request(self, cwd: &str, call: &ToolCall, reason: &str) -> Result<String> {
        self.remove_expired();
        let key = compute_call_digest(cwd, call);
        let id = text::truncate_chars(&key, ID_LENGTH).to_owned();
        let display_text = |content: &str| {
            text::truncate_with_ellipsis(&redact_secret_values(content), MAX_DISPLAY_CHARS).into_owned()
        };
        let (call, reason) = (display_text(&describe_call(self.0, cwd, call)), display_text(reason));
        let expires = self.compute_expiry(PENDING_TTL);
        self.save_record(&Approval {
            version: FORMAT_VERSION,
            id: id.clone(),
            key,
            call,
            reason,
            allowed: false,
            expires,
        })?;
        Ok(id)
    }

    /// Approves one execution of the pending call with this `id`.
    pub fn approve_request(self, id: &str) -> Result<Approval> {
        let Some(pending) = self.load_record(&self.record_path(&id.trim().to_lowercase())) else {
            let error = Error::new(ErrorKind::NotFound, format!("no pending approval request has the id `{id}`"));
            return Err(
                error.with_help("run `harness allow` to list the pending requests, or have the agent repeat the call")
            );
        };
        let approval = Approval { allowed: true, expires: self.compute_expiry(APPROVED_TTL), ..pending };
        self.save_record(&approval).map(|()| approval)
    }

    /// Consumes the approval for exactly this `call` and `cwd`. Returns whether there was one.
    pub fn consume_approval(self, cwd: &str, call: &ToolCall) -> bool {
        let key = compute_call_digest(cwd, call);
        let path = self.record_path(text::truncate_chars(&key, ID_LENGTH));
        // Only one of several concurrent processes can remove the file.
        self.load_record(&path).is_some_and(|approval| approval.allowed && approval.key == key)
            && self.0.host.remove(&path).is_ok()
    }

    /// Returns the pending requests, oldest first.
    pub fn list_pending(self) -> Vec<Approval> {
        let mut pending: Vec<_> = self
            .list_record_files()
            .filter_map(|file| self.load_record(&file))
            .filter(|approval| !approval.allowed)
            .collect();
        pending.sort_by_key(|approval| approval.expires);
        pending
    }

    fn remove_expired(self) {
        self.list_record_files()
            .filter(|file| self.load_record(file).is_none())
            .for_each(|file| _ = self.0.host.remove(&file));
    }

    fn list_record_files(self) -> impl Iterator<Item = String> {
        let directory = self.0.state_path(APPROVALS_DIRECTORY);
        let entries = self.0.host.list(&directory).unwrap_or_default().into_iter();
        entries.filter(|entry| entry.name.ends_with(".json")).map(move |entry| path::join(&directory, &entry.name))
    }

    fn record_path(self, id: &str) -> String {
        self.0.state_path(&format!("{APPROVALS_DIRECTORY}/{}.json", path::to_safe_file_name(id)))
    }

    fn load_record(self, path: &str) -> Option<Approval> {
        // A record that expires later than its lifetime permits was not written by `harness allow`.
        let is_current = |approval: &Approval| {
            let latest_expiry = self.compute_expiry(if approval.allowed { APPROVED_TTL } else { PENDING_TTL });
            self.0.host.now() < approval.expires && approval.expires <= latest_expiry
        };
        self.0.load_json(path).filter(|approval: &Approval| approval.version == FORMAT_VERSION && is_current(approval))
    }

    fn save_record(self, approval: &Approval) -> Result<()> {
        self.0.save_json(&self.record_path(&approval.id), approval)
    }

    fn compute_expiry(self, ttl: SignedDuration) -> Timestamp {
        self.0.host.now().checked_add(ttl).unwrap_or(Timestamp::MAX)
    }
}

fn compute_call_digest(cwd: &str, call: &ToolCall) -> String {
    text::compute_digest(call.compute_digest() + cwd)
}

fn describe_call(project: Project<'_>, cwd: &str, call: &ToolCall) -> String {
    let file = |file: &str| project.relative_path(&path::join(cwd, file)).to_owned();
    let action = |action: &Action| match action {
        Action::Shell { command, cwd } => match file(cwd.as_deref().unwrap_or("")).as_str() {
            "" => command.clone(),
            directory => format!("in {directory}: {command}"),
        },
        Action::Read { path } | Action::Search { path, .. } => format!("read {}", file(path)),
        Action::Write { path, .. } => format!("write {}", file(path)),
        Action::Delete { path } => format!("delete {}", file(path)),
    };
    match call.actions.as_slice() {
        [] => format!("{} {}", call.name, call.input),
        actions => actions.iter().map(action).collect::<Vec<_>>().join("\n"),
    }
}

impl fmt::Display for Approval {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The agent controls this text, so escape control characters before they reach the terminal.
        let indented = |text: &str| text.lines().map(escape_control_chars).collect::<Vec<_>>().join("\n          ");
        write!(out, "{}  {}\n          {}", self.id, indented(&self.call), indented(&self.reason))
    }
}
