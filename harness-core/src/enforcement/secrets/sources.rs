//! Collects the secrets that a tool's output may contain.

use std::collections::BTreeSet;

use super::{commands, files};
use crate::config::policy::Policy;
use crate::effects::{AccessKind, Effects};
use crate::enforcement::guards::is_read_allowed;
use crate::host::project::Project;
use crate::util::path;
use crate::util::redact::{KnownSecret, OutputRedactor, is_generated};

/// The length from which a random word that a command prints from a secret variable is a secret.
const MIN_PRINTED_LENGTH: usize = 12;

/// Where the secrets of one event come from.
#[derive(Clone, Copy)]
pub(crate) struct SecretSources<'a> {
    pub project: Project<'a>,
    pub policy: &'a Policy,
    /// The agent's working directory, as an absolute path.
    pub cwd: &'a str,
    /// The secret files in subdirectories, relative to the project root.
    pub nested_files: &'a [String],
    /// The effects of the call that produced the output.
    pub effects: &'a Effects<'a>,
}

impl SecretSources<'_> {
    /// Returns the secrets that may occur in `outputs`.
    pub(crate) fn collect_secrets(self, outputs: &[&str]) -> Vec<KnownSecret> {
        let mut secrets = Vec::new();
        let mut public_values = Vec::new();
        for file in self.list_files(outputs) {
            let mut found = files::read_secrets(self.project, &file);
            found.retain(|secret| outputs.iter().any(|output| secret.occurs_in(output)));
            // Exceptions are looked up only now, because most output contains no secret.
            if !found.is_empty() {
                let templates = KnownSecret::parse_file(&files::read_templates(self.project, &file));
                let is_allowed = is_read_allowed(self.policy, self.project, &file);
                let is_public = |secret: &mut KnownSecret| {
                    is_allowed || templates.iter().any(|template| template.value == secret.value)
                };
                public_values.extend(found.extract_if(.., is_public).map(|secret| secret.value));
                secrets.append(&mut found);
            }
        }
        let mut variables = list_environment_secrets(self.project);
        variables.extend(outputs.iter().flat_map(|output| self.parse_printed_variables(output)));
        secrets.extend(variables.into_iter().filter(|secret| !public_values.contains(&secret.value)));
        secrets
    }

    /// Replaces each secret in `texts` with a placeholder.
    pub(crate) fn redact_texts<'t>(self, texts: impl IntoIterator<Item = &'t mut String>) {
        let texts = Vec::from_iter(texts);
        let secrets = self.collect_secrets(&texts.iter().map(|text| text.as_str()).collect::<Vec<_>>());
        let mut redactor = OutputRedactor::new(&secrets);
        for text in texts {
            if let Some(redacted) = redactor.redact_text(text) {
                *text = redacted;
            }
        }
    }

    /// Whether the call only reads files that an `allow` rule covers.
    pub(crate) fn reads_only_allowed_files(self) -> bool {
        let mut accesses = self.effects.accesses.iter();
        let is_allowed = |file| is_read_allowed(self.policy, self.project, file);
        !self.effects.accesses.is_empty()
            && self.effects.commands.iter().all(commands::is_text_filter)
            && accesses.all(|access| access.kind == AccessKind::Read && access.known_path().is_some_and(is_allowed))
    }

    fn list_files(self, outputs: &[&str]) -> BTreeSet<String> {
        let Self { project, cwd, effects, .. } = self;
        let mut paths: BTreeSet<_> = self.nested_files.iter().map(|file| path::join(project.root, file)).collect();
        let local_commands = effects.commands.iter().filter(|invocation| !invocation.is_remote);
        let directories = local_commands.map(|invocation| invocation.cwd.as_str()).chain([cwd]);
        let directories: BTreeSet<_> = directories.collect();
        paths.extend(files::list_secret_files(project, project.root));
        // These may be newer than `nested_files`. Probing one name is cheaper than listing a directory.
        let subdirectories = directories.iter().filter(|directory| **directory != project.root);
        paths.extend(subdirectories.map(|directory| path::join(directory, ".env")));
        paths.extend(effects.accessed_paths().filter(|file| files::is_secret_file(file, true)).map(String::from));
        if effects.accesses.iter().any(|access| access.kind == AccessKind::Read && access.recursive) {
            // A search prints the path of each file that matches.
            let prefixes = outputs.iter().flat_map(|output| output.lines()).filter_map(extract_path_prefix);
            for file in prefixes.filter(|prefix| files::is_secret_file(prefix, true)) {
                paths.extend(directories.iter().map(|directory| path::join(directory, file)));
            }
        }
        paths
    }

    /// Returns the secrets in `output` if the call prints variables, which a shell profile or a container may have set.
    fn parse_printed_variables(self, output: &str) -> Vec<KnownSecret> {
        let invocations = &self.effects.commands;
        let mut secrets = Vec::new();
        if invocations.iter().any(commands::lists_variables) {
            secrets = KnownSecret::parse_listing(output);
        }
        if invocations.iter().any(commands::prints_secret_variable) && invocations.iter().all(commands::only_prints) {
            let words = output.split(|c: char| c.is_whitespace() || "\"'".contains(c));
            let values = words.map(|word| word.trim_end_matches('=').rsplit('=').next().unwrap_or(word));
            let generated = values.filter(|value| is_generated(value, MIN_PRINTED_LENGTH));
            secrets.extend(generated.map(|value| KnownSecret::new("variable", value)));
        }
        secrets
    }
}

/// Returns the secrets in this process's environment, which it shares with the agent's commands.
pub(crate) fn list_environment_secrets(project: Project<'_>) -> Vec<KnownSecret> {
    project.host.list_env().iter().filter_map(|(name, value)| KnownSecret::from_variable(name, value)).collect()
}

/// Returns the text of `line` before the first colon that is not a drive's.
fn extract_path_prefix(line: &str) -> Option<&str> {
    line.get(..line.get(2..)?.find(':')? + 2)
}
