//! One message from an agent to another.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind, Result};
use crate::util::redact::{format_warning, redact_field, redact_secrets_and_pii};
use crate::util::text;

/// The name of the main agent.
pub(crate) const MAIN_AGENT_NAME: &str = "root";

pub(super) const VERSION: u32 = 1;
pub(super) const MAX_SUMMARY_CHARS: usize = 2_000;
pub(super) const MAX_MESSAGE_CHARS: usize = 100_000;
const MAX_NAME_CHARS: usize = 100;
const MAX_PATH_CHARS: usize = 500;

/// A handoff to be written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "HandoffDraft")]
pub struct Draft {
    /// The sender's name.
    pub from: String,
    /// A subagent's type or id, or `root` for the main agent.
    pub to: String,
    /// The outcome, what blocks the work, and what was verified.
    pub summary: String,
    /// Files that the recipient should look at.
    pub files: Vec<String>,
    /// The id of the sending session, if known. Older sessions that run concurrently then do not receive the handoff.
    pub session_id: Option<String>,
}

/// A stored handoff, with secrets redacted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Handoff {
    /// The version of this format.
    #[serde(default)]
    pub schema_version: u32,
    /// When the handoff was written.
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    /// The sender.
    #[serde(default)]
    pub from: String,
    /// The recipient.
    #[serde(default = "default_recipient")]
    pub to: String,
    /// The first 2,000 characters of the message.
    pub summary: String,
    /// The rest of a longer message.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub rest: String,
    /// Files that the recipient should look at.
    #[serde(default)]
    pub files: Vec<String>,
    /// The id of the session that wrote the handoff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    /// Whether this is the last message of a subagent that wrote no handoff.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fallback: bool,
    /// The session that received it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delivered_in: Option<String>,
    /// The agent that received it: a subagent's id, or `root`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delivered_to: Option<String>,
    /// One message for each field in which a credential was redacted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

fn default_recipient() -> String {
    MAIN_AGENT_NAME.into()
}

/// A handoff and the path of its file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "FiledHandoff")]
pub struct StoredHandoff {
    /// The path of the handoff file, relative to the project root.
    pub path: String,
    /// The content of the file.
    #[serde(flatten)]
    pub handoff: Handoff,
}

impl Draft {
    pub(super) fn validate_fields(&self) -> Result<()> {
        let fields = [
            ("from", &self.from, MAX_NAME_CHARS),
            ("to", &self.to, MAX_NAME_CHARS),
            ("summary", &self.summary, MAX_MESSAGE_CHARS),
        ];
        for (field, value, max_chars) in
            fields.into_iter().chain(self.files.iter().map(|file| ("file", file, MAX_PATH_CHARS)))
        {
            if value.trim().is_empty() {
                return Err(Error::input(format!("the handoff's `{field}` is empty")).with_help("give it a value"));
            }
            if value.chars().count() > max_chars {
                let error =
                    Error::new(ErrorKind::Limit, format!("the handoff's `{field}` is over {max_chars} characters"));
                return Err(error.with_help("shorten it"));
            }
        }
        Ok(())
    }
}

impl Handoff {
    /// Redacts before splitting the message, because a secret that is split in two would no longer be detected.
    pub(super) fn new(draft: &Draft, created_at: Timestamp) -> Self {
        let message = redact_secrets_and_pii(draft.summary.trim());
        let summary = text::truncate_chars(&message, MAX_SUMMARY_CHARS);
        let mut warnings = Vec::from_iter(format_warning("summary", draft.summary.trim(), &message));
        let [from, to] = [("from", &draft.from), ("to", &draft.to)].map(|(field, name)| {
            let name = text::collapse_whitespace(&redact_field(field, name, &mut warnings));
            text::truncate_chars(&name, MAX_NAME_CHARS).to_owned()
        });
        Self {
            schema_version: VERSION,
            created_at,
            from,
            to,
            summary: summary.into(),
            rest: text::truncate_chars(message.get(summary.len()..).unwrap_or_default(), MAX_MESSAGE_CHARS).into(),
            files: draft.files.iter().map(|file| redact_field("files", file, &mut warnings)).collect(),
            session_id: draft.session_id.clone(),
            fallback: false,
            delivered_in: None,
            delivered_to: None,
            warnings,
        }
    }

    /// Whether the handoff has not been delivered yet.
    pub fn is_pending(&self) -> bool {
        self.delivered_to.is_none()
    }
}

/// Formats the handoff as one line of a listing.
impl fmt::Display for StoredHandoff {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Handoff { created_at, from, to, summary, .. } = &self.handoff;
        let state = if self.handoff.is_pending() { "" } else { " (delivered)" };
        let line = format!(
            "{from} -> {to}{state}: {}",
            text::truncate_with_ellipsis(&text::collapse_whitespace(summary), 100)
        );
        write!(out, "{}  {}", created_at.strftime("%F %RZ"), line.replace(char::is_control, " "))
    }
}
