//! The diff that `undo --dry-run` shows. A checkpoint can contain secrets, and none may be printed.

use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};

use crate::util::{path, redact};

const MAX_DIFFED_SIZE: usize = 1 << 20;

/// Parts of the names of files in which any value may be a secret.
const SECRET_NAME_PARTS: &[&str] = &[
    ".env",
    ".pem",
    ".key",
    ".p12",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".tfstate",
    ".tfvars",
    ".vars",
    "credential",
    "secret",
    "id_rsa",
    "id_ed25519",
    "id_ecdsa",
];

/// The unified diff from `current` to `restored`, or a summary if the content must not or cannot be shown.
pub(super) fn format_diff(name: &str, current: &[u8], restored: &[u8]) -> Option<String> {
    let file_name = path::file_name(name).to_ascii_lowercase();
    let is_shown = !SECRET_NAME_PARTS.iter().any(|part| file_name.contains(part)) && !name.contains(".git/");
    let to_text = |content| {
        str::from_utf8(content).ok().filter(|text| is_shown && text.len() <= MAX_DIFFED_SIZE && !text.contains('\0'))
    };
    let Some((before, after)) = to_text(current).zip(to_text(restored)) else {
        return Some(format!("({} bytes replace {}; the content is not shown)\n", restored.len(), current.len()));
    };
    // Each side is redacted whole, since a secret that spans lines would not be recognized in a hunk.
    let (before, after) = (redact::redact_secrets(before), redact::redact_secrets(after));
    let input = InternedInput::new(&*before, &*after);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let hunks =
        diff.unified_diff(&BasicLineDiffPrinter(&input.interner), UnifiedDiffConfig::default(), &input).to_string();
    Some(hunks).filter(|hunks| !hunks.is_empty())
}
