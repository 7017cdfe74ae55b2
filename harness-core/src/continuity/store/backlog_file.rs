//! Edits a backlog file in place.

use serde_json::{Value, json};

use super::backlog::{Backlog, VERSION};
use super::change::BacklogChange;
use crate::error::{Error, Result};
use crate::formats::json;
use crate::formats::json_patch::patch_json;
use crate::host::project::Project;

impl Backlog {
    /// Like [`load`](Self::load), but fails if decoding the file would replace a character or round a long integer.
    pub(crate) fn load_for_copy(project: Project<'_>, file: &str) -> Result<Self> {
        super::read_lossless_text(project, file)?;
        let backlog = Self::load(project, file)?;
        if has_rounded_integer(&json!(backlog)) {
            let error = Error::config("has an integer of more than 64 bits, which a copy would round");
            return Err(error.in_file(project.relative_path(file)).with_help("put the number in quotes"));
        }
        Ok(backlog)
    }

    /// Returns the text of `file`, edited to contain this backlog. Unchanged values keep their bytes.
    pub(super) fn patch_file_text(&self, project: Project<'_>, file: &str) -> Result<String> {
        let Some(text) = project.read_for_edit(file)?.filter(|text| !text.trim().is_empty()) else {
            return Ok(self.to_json());
        };
        let mut edited = self.clone();
        if json::parse::<Value>(text.as_bytes()).is_ok_and(|tree| tree.get("version").is_none()) {
            edited.other.insert("version".into(), VERSION.into());
        }
        patch_json(&text, &json!(Self::load(project, file)?), &json!(edited), "item")
            .map_err(|error| error.in_file(project.relative_path(file)))
    }
}

impl BacklogChange {
    /// Applies the change to the backlog in `file`, and returns the id of the added or updated task.
    pub fn apply_to_file(&self, project: Project<'_>, file: &str) -> Result<Option<String>> {
        let _lock = project.host.lock(&project.state_path("backlog.lock"))?;
        let mut backlog = Backlog::load(project, file)?;
        let id = self.apply_to(&mut backlog, project.host.today())?.map(|(_, task)| task.display_id());
        project.write_edited(file, &backlog.patch_file_text(project, file)?)?;
        Ok(id)
    }
}

/// The parser converts an integer that does not fit in 64 bits to a float.
fn has_rounded_integer(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_rounded_integer),
        Value::Object(fields) => fields.values().any(has_rounded_integer),
        _ => value.is_f64() && value.as_f64().is_some_and(|number| number.abs() >= 2_f64.powi(63)),
    }
}
