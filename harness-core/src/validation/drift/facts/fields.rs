//! Extracts the additional fields of an item from its file.

use std::collections::BTreeMap;

use super::document;
use crate::config::drift::ItemField;
use crate::error::{Error, ErrorKind, Result};
use crate::host::project::Project;
use crate::util::text;
use crate::validation::drift::pattern::Pattern;

/// An [`ItemField`], compiled.
pub(super) struct FieldExtractor<'a> {
    name: &'a str,
    field: &'a ItemField,
    pattern: Option<Pattern>,
}

impl<'a> FieldExtractor<'a> {
    pub(super) fn compile_all(fields: &'a BTreeMap<String, ItemField>) -> Result<Vec<Self>> {
        let compile = |(name, field): (&'a String, &'a ItemField)| {
            let pattern = field.path.as_deref().or(field.pattern.as_deref());
            Ok(Self { name, field, pattern: pattern.map(Pattern::case_sensitive).transpose()? })
        };
        fields.iter().map(compile).collect()
    }

    /// Returns the field's name and its value in the first of `files` that has one.
    pub(super) fn extract_field(&self, project: Project<'_>, files: &[&str]) -> Result<(String, String)> {
        let mut values = files.iter().map(|file| self.find_value(project, file).map_err(|error| error.in_file(*file)));
        let value = values.find_map(Result::transpose).transpose()?;
        let value = value.map(|value| self.field.map.get(&value).cloned().unwrap_or(value));
        let value = value.or_else(|| self.field.default.clone()).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("the field `{}` was not found", self.name))
                .in_file(files.first().copied().unwrap_or_default())
                .with_help("update the field to match the file, or give it a `default`")
        })?;
        Ok((self.name.into(), value))
    }

    fn find_value(&self, project: Project<'_>, file: &str) -> Result<Option<String>> {
        let content = match self.field.path {
            Some(_) => file.to_owned(),
            None => text::replace_bare_cr(&project.read_text(file)?).replace("\r\n", "\n"),
        };
        Ok(match (&self.pattern, &self.field.key) {
            (Some(pattern), _) => pattern.find_group_texts(&content)?.first().map(|value| (*value).to_owned()),
            (None, Some(key)) => Some(document::extract_values(file, &content, key)?.join(", ")),
            (None, None) => None,
        }
        .filter(|value| !value.is_empty()))
    }
}
