//! Detects when an agent admits a mistake that it has not logged.

mod phrases;
mod transcript;

use serde::{Deserialize, Serialize};

use self::phrases::PhraseMatcher;
use crate::config::drift::Drift;
use crate::error::{Optional, Result};
use crate::host::project::Project;
use crate::util::text;

const MAX_SEEN_DIGESTS: usize = 200;
const MAX_QUOTED_SENTENCES: usize = 3;

/// The sources of an agent's messages.
pub struct AssistantOutput<'a> {
    /// Its final message.
    pub last_message: &'a str,
    /// The path of the transcript, which has one record per line.
    pub transcript: Option<&'a str>,
    /// Extracts the assistant's text from one transcript line, excluding user and tool messages.
    pub extract_assistant_text: &'a dyn Fn(&[u8]) -> Option<String>,
}

/// The admission state that a session persists between stops. Its size is bounded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct AdmissionState {
    /// The digest of the log at the start of the session.
    #[serde(rename = "log")]
    initial_log_digest: Option<String>,
    #[serde(rename = "read")]
    transcript_position: transcript::TranscriptPosition,
    /// Digests of the most recent admissions that were already handled.
    #[serde(rename = "settled")]
    seen_digests: Vec<String>,
    /// Whether the last stop was blocked, so that the next message is the agent's response.
    #[serde(rename = "asked")]
    was_blocked: bool,
}

impl AdmissionState {
    /// Records the log's digest on the first call, and skips the existing content of the `inherited` transcript.
    pub fn ensure_initialized(&mut self, project: Project<'_>, config: &Drift, inherited: Option<&str>) {
        if let (None, Some(file)) = (&self.initial_log_digest, &config.log) {
            self.initial_log_digest = compute_log_digest(project, file).ok();
            if let Some(transcript) = inherited {
                self.transcript_position = transcript::TranscriptPosition::end_of(project, transcript);
            }
        }
    }

    /// Whether the state is the default, so that it need not be stored.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Returns a message for the agent if it admitted a new mistake and the log has not changed in this session.
    pub fn check_admissions(
        &mut self,
        project: Project<'_>,
        config: &Drift,
        output: &AssistantOutput<'_>,
    ) -> Result<Option<String>> {
        let Some(file) = &config.log else { return Ok(None) };
        self.ensure_initialized(project, config, None);
        let admitted = self.find_new_admissions(project, &PhraseMatcher::new(&config.admissions)?, output)?;
        self.was_blocked = !admitted.is_empty() && self.initial_log_digest == Some(compute_log_digest(project, file)?);
        let quotes: String = admitted
            .iter()
            .map(|sentence| format!("> {}\n", crate::util::redact::redact_credentials(sentence)))
            .collect();
        Ok(self.was_blocked.then(|| {
            format!(
                "You admitted a mistake, and {file} has not changed in this session:\n{quotes}Log it:\n  \
                 {} drift log add --claim 'what you said' --truth 'what is true' --slip 'how it got through' \
                 --gate 'what stops it next time, or none'\nOr say in one sentence that it was trivial.",
                project.quoted_executable()
            )
        }))
    }

    fn find_new_admissions(
        &mut self,
        project: Project<'_>,
        phrases: &PhraseMatcher<'_>,
        output: &AssistantOutput<'_>,
    ) -> Result<Vec<String>> {
        let Self { transcript_position: position, seen_digests, was_blocked, .. } = self;
        let mut admitted = Vec::new();
        let mut scan_message = |message: &str| {
            let dismissed = *was_blocked && phrases::dismisses_as_trivial(message);
            for sentence in phrases.find_admissions(message)? {
                let digest = text::compute_digest(sentence.to_lowercase());
                if !seen_digests.contains(&digest) {
                    seen_digests.push(digest);
                    seen_digests.drain(..seen_digests.len().saturating_sub(MAX_SEEN_DIGESTS));
                    admitted.extend((!dismissed && admitted.len() < MAX_QUOTED_SENTENCES).then_some(sentence));
                }
            }
            Ok(())
        };
        if let Some(file) = output.transcript {
            let visit =
                |line: &[u8]| (output.extract_assistant_text)(line).map_or(Ok(()), |words| scan_message(&words));
            position.scan_new_lines(project, file, &phrases.needles, visit)?;
        }
        scan_message(output.last_message)?;
        Ok(admitted)
    }
}

/// A missing log is treated as empty, and line endings are ignored.
fn compute_log_digest(project: Project<'_>, file: &str) -> Result<String> {
    Ok(text::compute_digest(project.read_text(file).optional()?.unwrap_or_default().replace('\r', "")))
}
