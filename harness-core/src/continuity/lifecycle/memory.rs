//! Notes that persist across sessions: the project's shared memory and each subagent's own.

use serde::Deserialize;

use crate::config::lifecycle::Lifecycle;
use crate::error::{Error, Optional};
use crate::formats::{markdown, yaml};
use crate::host::project::Project;
use crate::report::Finding;
use crate::util::redact::{format_warning, redact_secrets_and_pii};
use crate::util::{path, text};

const PROFILES_DIRECTORY: &str = ".claude/agents";
const AGENT_MEMORY_DIRECTORY: &str = ".claude/agent-memory";
const SEPARATOR: &str = "\n\n";
const HANDOFF_PROTOCOL_FILE: &str = "handoff-protocol.md";
/// No agent accepts more context, so longer files are truncated.
const MAX_MEMORY_CHARS: usize = 200_000;

/// The memory files to send to one agent.
#[derive(Clone, Debug, Default)]
pub struct AgentMemory {
    notes: Vec<MemoryNote>,
    /// Files that exist but cannot be read.
    pub errors: Vec<Error>,
    /// One message for each file in which a credential was redacted.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
struct MemoryNote {
    heading: String,
    body: String,
    /// The text that follows or replaces a `body` that does not fit.
    truncation_notice: String,
}

impl AgentMemory {
    /// Loads the project's shared memory.
    pub fn load_shared(project: Project<'_>, settings: &Lifecycle) -> Self {
        let mut memory = Self::default();
        memory.add_file(project, "Project memory", settings.memory_file());
        memory
    }

    /// Adds the memory of the subagent type `kind`. It is skipped if `loads_declared` is set and the subagent's profile
    /// declares it, because the client then loads it itself.
    pub fn add_subagent_memory(&mut self, project: Project<'_>, kind: &str, loads_declared: bool) {
        let file = get_subagent_memory_path(kind);
        let is_loaded = || loads_declared && find_profiles_with_memory(project).iter().any(|(name, _)| name == kind);
        if project.is_file(&file) && !is_loaded() {
            self.add_file(project, "Your own memory", &file);
        }
    }

    fn add_file(&mut self, project: Project<'_>, title: &str, file: &str) {
        match project.read_text(file).optional() {
            Ok(Some(text)) if !text.trim().is_empty() => {
                let text = text.trim().replace("\r\n", "\n");
                let redacted = redact_secrets_and_pii(&text);
                let warning = format_warning(file, &text, &redacted);
                self.warnings
                    .extend(warning.map(|warning| format!("{warning} for the agent; remove it from the file")));
                self.notes.push(MemoryNote {
                    heading: format!("{title} ({file}):\n"),
                    body: text::truncate_chars(&redacted, MAX_MEMORY_CHARS).into(),
                    truncation_notice: format!("(Truncated to fit the context limit; read {file})"),
                });
            }
            Ok(_) => {}
            Err(error) => self.errors.push(error),
        }
    }

    /// Returns the capacity, in UTF-16 code units, needed to list the path of every file.
    pub fn min_capacity(&self) -> usize {
        self.notes.iter().map(MemoryNote::min_capacity).sum()
    }

    /// Formats the memory in at most `capacity` UTF-16 code units. Long files share the capacity evenly, and each
    /// truncated file is followed by its path.
    pub fn format_text(&self, capacity: usize) -> String {
        let mut remaining = capacity;
        let mut parts = Vec::new();
        for (index, note) in self.notes.iter().enumerate() {
            let later = self.notes.get(index + 1..).unwrap_or_default();
            let even_share = remaining / (later.len() + 1);
            let reserved: usize =
                later.iter().map(|note| note.full_capacity().min(even_share.max(note.min_capacity()))).sum();
            if let Some(part) = note.format_within(remaining.saturating_sub(reserved)) {
                remaining = remaining.saturating_sub(text::utf16_len(&part) + SEPARATOR.len());
                parts.push(part);
            }
        }
        parts.join(SEPARATOR)
    }
}

impl MemoryNote {
    fn full_capacity(&self) -> usize {
        text::utf16_len(&self.heading) + text::utf16_len(&self.body) + SEPARATOR.len()
    }

    fn min_capacity(&self) -> usize {
        self.full_capacity()
            .min(text::utf16_len(&self.heading) + text::utf16_len(&self.truncation_notice) + SEPARATOR.len())
    }

    /// Formats the note within `capacity`. Truncates at a line end, unless that would drop half of the text that fits.
    fn format_within(&self, capacity: usize) -> Option<String> {
        let Self { heading, body, truncation_notice } = self;
        if self.full_capacity() <= capacity {
            return Some([heading.as_str(), body].concat());
        }
        let mut remaining = capacity.checked_sub(self.min_capacity())?.saturating_sub(1);
        let head: String = body
            .chars()
            .take_while(|c| remaining.checked_sub(c.len_utf16()).map(|rest| remaining = rest).is_some())
            .collect();
        let lines = head.rsplit_once('\n').map(|(lines, _)| lines).filter(|lines| lines.len() > head.len() / 2);
        let head = lines.unwrap_or(&head);
        Some(format!("{heading}{head}{}{truncation_notice}", if head.is_empty() { "" } else { "\n" }))
    }
}

/// Returns the path of the file that describes the project's handoff protocol. It is next to the memory file.
pub(crate) fn get_handoff_protocol_path(settings: &Lifecycle) -> String {
    path::join(path::parent(settings.memory_file()).unwrap_or_default(), HANDOFF_PROTOCOL_FILE)
}

/// Returns a finding for each expected memory file that is missing, or `None` if the project does not use memory.
pub fn find_missing_memory(project: Project<'_>, settings: &Lifecycle) -> Option<Vec<Finding>> {
    let shared = settings.memory_file();
    let has_shared = project.is_file(shared);
    // In an untrusted project the memory file is the user's own, which is optional.
    if project.host.is_untrusted()
        || (!has_shared && settings.memory.is_none() && !project.is_file(&get_handoff_protocol_path(settings)))
    {
        return None;
    }
    let missing_shared =
        (!has_shared).then(|| Finding::with_location(shared, None, "the project's memory file is missing"));
    let without_file = find_profiles_with_memory(project)
        .into_iter()
        .filter(|(name, _)| !project.is_file(&get_subagent_memory_path(name)));
    let findings = without_file.map(|(name, profile)| {
        Finding::with_location(
            profile,
            None,
            format!("has `memory: project`, but `{}` is missing", get_subagent_memory_path(&name)),
        )
    });
    Some(missing_shared.into_iter().chain(findings).collect())
}

/// Whether a change to `file`, relative to the project root, can cause a memory file to be missing.
pub(crate) fn affects_memory(settings: &Lifecycle, file: &str) -> bool {
    let memory = settings.memory_file().trim_start_matches("./");
    [(file, memory), (PROFILES_DIRECTORY, file), (AGENT_MEMORY_DIRECTORY, file)]
        .iter()
        .any(|(directory, file)| path::strip_directory_prefix(directory, file).is_some())
}

fn get_subagent_memory_path(kind: &str) -> String {
    format!("{AGENT_MEMORY_DIRECTORY}/{}/MEMORY.md", path::to_safe_file_name(kind))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Profile {
    name: Option<String>,
    memory: String,
}

/// Returns the name and path of each subagent profile that has `memory: project`.
fn find_profiles_with_memory(project: Project<'_>) -> Vec<(String, String)> {
    let parse_profile = |name: String| {
        let file = path::join(PROFILES_DIRECTORY, &name);
        let stem = path::file_name(&name).strip_suffix(".md")?;
        let text = project.read_text(&file).ok()?;
        // Parse only these two keys: `description` is often invalid YAML, which clients tolerate.
        let is_relevant = |line: &&str| line.starts_with("name:") || line.starts_with("memory:");
        let keys = markdown::split_frontmatter(&text)?.yaml.lines().filter(is_relevant).collect::<Vec<_>>().join("\n");
        let profile = yaml::parse::<Profile>(&file, &keys).ok()?.value;
        (profile.memory == "project").then(|| (profile.name.unwrap_or_else(|| stem.into()), file))
    };
    if !project.is_directory(PROFILES_DIRECTORY) {
        return Vec::new();
    }
    project
        .host
        .walk(&project.path(PROFILES_DIRECTORY))
        .unwrap_or_default()
        .into_iter()
        .filter_map(parse_profile)
        .collect()
}
