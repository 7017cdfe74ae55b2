//! Validators for a check's stdout.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::extensions::Extensions;
use crate::util::{redact, text};

const BUILT_IN_VALIDATORS: [&str; 5] = ["empty_output", "not_empty", "contains", "equals", "regex"];

/// The result of validating a command's output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Validation {
    /// Whether the output satisfies the validator.
    pub passed: bool,
    /// The output, or the part of it that matched.
    pub detail: String,
}

/// Validates `stdout` against `spec`, such as `contains:ok`. An unknown validator or an invalid regex is an error.
///
/// ```
/// assert!(harness_core::checks::validate("regex:^ok$", "ok\n", &())?.passed);
/// let error = harness_core::checks::validate("contain:ok", "ok\n", &()).unwrap_err();
/// assert_eq!(error.message, "unknown validator `contain:ok`");
/// # Ok::<(), harness_core::Error>(())
/// ```
pub fn validate(spec: &str, stdout: &str, extensions: &dyn Extensions) -> Result<Validation> {
    // Normalise line endings, as the original Python implementation did.
    let stdout = stdout.replace("\r\n", "\n");
    let mut actual = stdout.trim();
    let (name, argument) = spec.split_once(':').map_or((spec, None), |(name, argument)| (name, Some(argument)));
    let passed = match (name, argument) {
        ("empty_output", _) => actual.is_empty(),
        ("not_empty", _) => !actual.is_empty(),
        ("contains", Some(substring)) => stdout.to_lowercase().contains(&substring.to_lowercase()),
        ("equals", Some(expected)) => actual == expected,
        ("regex", Some(pattern)) => {
            let match_error = |error| Error::config(format!("`{pattern}` could not be matched: {error}"));
            let regex_match = crate::util::regex::compile_python_regex(pattern)?.find(&stdout).map_err(match_error)?;
            actual = regex_match.map_or(actual, |regex_match| regex_match.as_str());
            regex_match.is_some()
        }
        _ if BUILT_IN_VALIDATORS.contains(&name) => {
            return Err(Error::config(format!("`{name}` needs an argument")).with_help(format!("write `{name}:TEXT`")));
        }
        _ => {
            let custom = extensions.validate(name, argument.unwrap_or(""), &stdout);
            return custom.map(|(passed, detail)| Validation { passed, detail }).ok_or_else(|| {
                let help = text::find_closest_match(name, BUILT_IN_VALIDATORS)
                    .map(|closest| format!("the nearest is `{closest}`"));
                Error { help, ..Error::config(format!("unknown validator `{spec}`")) }
            });
        }
    };
    // A regex can match a secret without the name that identifies it.
    let redacted = redact::redact_secrets(&stdout);
    let actual = if redacted.contains(actual) { actual } else { redacted.trim() };
    let detail = if actual.is_empty() { "no output".into() } else { text::truncate_with_ellipsis(actual, 200).into() };
    Ok(Validation { passed, detail })
}
