//! Generates the content of `AUTO` regions from the facts and the inventories.

mod inventory;
mod listing;
mod summary;

use std::cell::RefCell;
use std::collections::HashMap;

use self::inventory::InventoryScope;
use self::listing::Listing;
use super::facts;
use super::files::ProjectFiles;
use crate::config::Config;
use crate::config::drift::Fact;
use crate::config::mirror::{Region, is_region_name_char};
use crate::continuity::mirror::RegionSource;
use crate::error::{Error, Result};
use crate::host::project::Project;
use crate::util::glob::Glob;
use crate::util::text;

const INVENTORIES: [&str; 2] = ["modules", "tests"];

/// What happens to a region whose fact has a `command`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CommandPolicy {
    Run,
    /// The region stays as it is.
    Skip,
    /// The region is an error.
    Refuse,
}

/// Renders regions for one sync. Each fact and inventory is derived at most once.
pub(crate) struct RegionRenderer<'a> {
    files: ProjectFiles<'a>,
    config: &'a Config,
    commands: CommandPolicy,
    /// By source name and, for an inventory, the name of the region that scopes it.
    listings: RefCell<HashMap<(String, String), Result<Listing>>>,
}

impl<'a> RegionRenderer<'a> {
    pub(crate) fn new(project: Project<'a>, config: &'a Config) -> Self {
        Self { files: ProjectFiles::new(project), config, commands: CommandPolicy::Run, listings: RefCell::default() }
    }

    pub(crate) fn with_commands(self, commands: CommandPolicy) -> Self {
        Self { commands, ..self }
    }

    fn iter_regions(&self) -> impl Iterator<Item = (&'a String, &'a Region)> {
        self.config.mirror.iter().flat_map(|mirror| &mirror.regions)
    }

    fn find_fact(&self, name: &str) -> Option<(&'a String, &'a Fact)> {
        let facts = &self.config.drift.facts;
        facts.get_key_value(name).or_else(|| facts.iter().find(|(fact_name, _)| fact_name.eq_ignore_ascii_case(name)))
    }

    /// Replaces each `{SOURCE.FORMAT}` in `template`. Other braces are text.
    fn expand_template(&self, template: &str, scope: &InventoryScope<'_>) -> Result<Option<String>> {
        let mut parts = template.split('{');
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.split_once('}').filter(|(name, _)| name.contains('.') && name.chars().all(is_region_name_char)) {
                Some((name, rest)) => {
                    let Some(content) = self.render_source(name, scope)? else { return Ok(None) };
                    expanded.extend([&content, rest]);
                }
                None => expanded.extend(["{", part]),
            }
        }
        Ok(Some(expanded))
    }

    /// Renders `SOURCE` or `SOURCE.FORMAT`. A fact takes precedence over an inventory of the same name.
    fn render_source(&self, name: &str, scope: &InventoryScope<'_>) -> Result<Option<String>> {
        let (source, format) = name.split_once('.').unwrap_or((name, "table"));
        let fact = self.find_fact(source);
        match fact.and_then(|(_, fact)| fact.command.as_ref()).map(|_| self.commands) {
            None | Some(CommandPolicy::Run) => {}
            Some(CommandPolicy::Skip) => return Ok(None),
            Some(CommandPolicy::Refuse) => {
                let error = Error::config(format!(
                    "`--check` runs the `command` of `{source}` only after `harness init` has run here"
                ));
                return Err(error.with_help("in CI, run `harness sync` and then `git diff --exit-code`"));
            }
        }
        let inventory = source.to_ascii_lowercase();
        let key = fact.map_or((inventory.clone(), scope.region.into()), |(name, _)| (name.clone(), String::new()));
        let mut listings = self.listings.borrow_mut();
        let listing = listings.entry(key).or_insert_with(|| match (fact, inventory.as_str()) {
            (Some((name, fact)), _) => facts::derive_fact(&self.files, name, fact).map(Listing::from_fact),
            (None, "modules") => inventory::list_modules(&self.files, scope),
            (None, "tests") => inventory::list_tests(&self.files, scope),
            (None, _) => Err(self.build_unknown_source_error(source)),
        });
        listing.as_ref().map_err(Error::clone)?.render_markdown(&format.to_ascii_lowercase()).map(Some)
    }

    fn build_unknown_source_error(&self, source: &str) -> Error {
        let configured = self.config.drift.facts.keys().chain(self.iter_regions().map(|(name, _)| name));
        let names = configured.map(String::as_str).chain(INVENTORIES).chain(["INDEX"]);
        let nearest = text::find_closest_match(source, names).unwrap_or_default();
        Error::config(format!("`{source}` is no fact, inventory or entry of `mirror.regions`")).with_help(format!(
            "the nearest is `{nearest}`; if another tool generates it, \
             add `{source}: {{external: true}}` to `mirror.regions`"
        ))
    }
}

impl RegionSource for RegionRenderer<'_> {
    fn select_files(&self, glob: &Glob) -> Result<Vec<String>> {
        self.files.select_files(std::slice::from_ref(glob), &[])
    }

    fn render_region(&self, name: &str) -> Result<Option<String>> {
        match self.iter_regions().find(|(region_name, _)| region_name.eq_ignore_ascii_case(name)) {
            Some((region, Region { template: Some(template), files, exclude, .. })) => {
                let is_scoped = !files.is_empty() || !exclude.is_empty();
                let region = if is_scoped { region.as_str() } else { "" };
                self.expand_template(template, &InventoryScope { region, files, exclude })
            }
            Some(_) => Ok(None),
            None => self.render_source(name, &InventoryScope::default()),
        }
    }
}
