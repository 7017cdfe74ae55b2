//! Detects registrations of the legacy Python hooks, which the executable replaces.

use super::Handler;
use crate::host::project::Project;
use crate::util::path;

const SCRIPTS: [&str; 6] = [
    "on_session_start.py",
    "on_session_start_db.py",
    "on_prompt_submit.py",
    "gate_check.py",
    "on_edit.py",
    "on_stop.py",
];

impl Handler {
    /// Whether the handler runs one of the legacy `SCRIPTS`, and not a user script with the same name.
    pub(crate) fn is_python_hook(&self, project: Project<'_>) -> bool {
        let words = shlex::split(&self.to_command_line()).unwrap_or_default();
        let Some(script) = words.iter().find(|word| SCRIPTS.contains(&path::file_name(word))) else { return false };
        let script = script.replace("${CLAUDE_PROJECT_DIR}", ".").replace("$CLAUDE_PROJECT_DIR", ".");
        // The legacy installer wrote timeouts in milliseconds, and each script reads `CLAUDE_SESSION_ID`.
        let has_millisecond_timeout = self.value.get("timeout").and_then(serde_json::Value::as_u64) >= Some(5000);
        has_millisecond_timeout
            || project.read_text(&script).map_or(!script.contains('$'), |text| text.contains("CLAUDE_SESSION_ID"))
    }
}
