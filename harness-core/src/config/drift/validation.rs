//! Validates the `drift` section.

use std::collections::BTreeMap;

use super::{Claim, ClaimTarget, Drift, Extract, Fact, FactProperty, ItemField};
use crate::config::ValidationError;
use crate::error::{Error, Result};
use crate::formats::yaml::PathSegment;
use crate::util::text;

impl Drift {
    pub(in crate::config) fn validate(&self) -> Result<(), ValidationError> {
        let invalid_at =
            |path: &[PathSegment], error| ValidationError::at_path([&["drift".into()], path].concat(), error);
        for (name, fact) in &self.facts {
            fact.validate(name).map_err(|error| invalid_at(&["facts".into(), name.as_str().into()], error))?;
        }
        for (index, claim) in self.claims.iter().enumerate() {
            claim.validate(&self.facts).map_err(|error| invalid_at(&["claims".into(), index.into()], error))?;
        }
        for (index, pattern) in self.admissions.iter().enumerate() {
            crate::util::regex::compile_python_regex(pattern)
                .map_err(|error| invalid_at(&["admissions".into(), index.into()], error))?;
        }
        let is_revision = |base: &String| !base.is_empty() && !base.starts_with('-');
        ensure_valid(
            self.base.iter().all(is_revision),
            "`base` is not a git revision",
            "name a branch, as `origin/main`",
        )
        .map_err(|error| invalid_at(&["base".into()], error))
    }
}

impl Fact {
    fn validate(&self, name: &str) -> Result<()> {
        let is_valid_name = name.starts_with(char::is_alphanumeric) && !name.contains('.') && name != "schema_version";
        ensure_valid(is_valid_name, &format!("`{name}` cannot name a fact"), "start with a letter and use no `.`")?;
        let one_source = self.files.is_empty() == self.command.is_some();
        ensure_valid(one_source, &format!("the fact `{name}` needs one source"), "give either `files` or `command`")?;
        ensure_valid(
            self.command.is_none() || self.key.is_none(),
            "`key` reads files, not a command",
            "use `pattern`",
        )?;
        let items_are_files = self.command.is_none() && self.extraction_settings().is_none();
        ensure_valid(
            items_are_files || (self.name.is_none() && self.each.is_none() && self.fields.is_empty()),
            "`name`, `each` and `fields` apply where each file is one item",
            "use them with `files`, and move `pattern` or `key` into `each`",
        )?;
        let keeps_name = self.rename.iter().all(|rename| rename.contains("{}"));
        ensure_valid(keeps_name, "`rename` has no `{}`", "put `{}` where the name goes")?;
        ensure_valid(self.set_name.is_none() || self.each.is_some(), "`set_name` has no set to name", "add `each`")?;
        let set_name = self.set_name.as_deref().unwrap_or("names");
        ensure_valid(
            !matches!(set_name, "" | "name"),
            &format!("`set_name` cannot be `{set_name}`"),
            "rename the set",
        )?;
        for (field_name, field) in &self.fields {
            ensure_valid(
                !["", "name", "names", set_name].contains(&field_name.as_str()),
                &format!("`{field_name}` cannot name a field"),
                "use a key other than those of the item's name and set",
            )?;
            field.validate(field_name)?;
        }
        validate_regex(&self.name)?;
        self.extraction_settings().iter().chain(&self.each).try_for_each(Extract::validate)
    }
}

impl ItemField {
    fn validate(&self, name: &str) -> Result<()> {
        ensure_valid(
            [&self.path, &self.pattern, &self.key].into_iter().flatten().count() == 1,
            &format!("the field `{name}` needs one source"),
            "give one of `path`, `pattern` and `key`",
        )?;
        [&self.path, &self.pattern].into_iter().try_for_each(validate_regex)
    }
}

impl Extract {
    fn validate(&self) -> Result<()> {
        let by_pattern = self.pattern.is_some() && (self.to.is_none() || self.from.is_some());
        let by_key = self.key.is_some() && self.from.is_none() && self.to.is_none();
        ensure_valid(
            if self.key.is_some() { by_key } else { by_pattern },
            "these keys do not say how to find names",
            "give `key`, `pattern` or both; `from` goes with `pattern` alone, and `to` with `from`",
        )?;
        [&self.pattern, &self.from, &self.to].into_iter().try_for_each(validate_regex)
    }
}

impl Claim {
    fn validate(&self, facts: &BTreeMap<String, Fact>) -> Result<()> {
        let ClaimTarget { fact: name, item, property } = self.parse_target()?;
        let fact = facts.get(name).ok_or_else(|| {
            let nearest = text::find_closest_match(name, facts.keys().map(String::as_str));
            let help =
                nearest.map_or("add it to `drift.facts`".into(), |closest| format!("the nearest is `{closest}`"));
            Error::config(format!("no fact is named `{name}`")).with_help(help)
        })?;
        let needs_sets = item.is_some() || property == FactProperty::Sets;
        ensure_valid(
            !needs_sets || fact.each.is_some(),
            &format!("the items of `{name}` have no sets"),
            "give it `each`",
        )?;
        let (pattern, column, set_column) = (self.pattern.is_some(), self.column.is_some(), self.set_column.is_some());
        let (is_complete, required_keys) = match property {
            FactProperty::Count | FactProperty::Value => {
                (pattern && !column && !set_column, "a `pattern` and no column")
            }
            FactProperty::Names => (
                (pattern || column || self.section.is_some()) && !set_column,
                "a `section`, `column` or `pattern`, and no `set_column`",
            ),
            FactProperty::Sets => (column && set_column && item.is_none(), "`column` and `set_column`, and no item"),
        };
        ensure_valid(
            is_complete,
            &format!("the claim on `{}` cannot be found", self.equals),
            &format!("give it {required_keys}"),
        )?;
        ensure_valid(
            self.except.iter().all(|text| !text.trim().is_empty()),
            "`except` contains an empty string",
            "remove it",
        )?;
        validate_regex(&self.pattern)
    }
}

fn ensure_valid(condition: bool, message: &str, help: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::config(message).with_help(help)) }
}

fn validate_regex(pattern: &Option<String>) -> Result<()> {
    pattern.iter().try_for_each(|pattern| crate::util::regex::compile_python_regex(pattern).map(drop))
}
