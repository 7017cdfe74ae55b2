//! Selects the files that have generated regions, and finds those that are stale.

use std::collections::{BTreeMap, BTreeSet};

use super::copy::MirrorState;
use super::index::ManagedIndex;
use super::regions::{RegionGenerator, RegionSource, StaleDocument};
use crate::config::location::get_config_name;
use crate::error::Error;
use crate::formats::yaml;
use crate::report::Finding;
use crate::util::path;

/// The files whose regions a sync would rewrite.
#[derive(Default)]
pub(super) struct DocumentPlan {
    pub stale: Vec<StaleDocument>,
    /// The regions and files that cannot be regenerated.
    pub errors: Vec<Finding>,
}

impl DocumentPlan {
    /// Regenerates every region of the files in `mirror.index`, if there is a `source`, and the index of each router.
    pub(super) fn new(state: &MirrorState<'_>, source: Option<&dyn RegionSource>) -> Self {
        let mut plan = Self::default();
        let named_files = source.map(|source| plan.select_files(state, source)).unwrap_or_default();
        let routers = state.settings.routers.keys().filter(|router| state.project.is_file(router));
        let mut files: BTreeMap<_, _> = routers.map(|router| (router, None)).collect();
        files.extend(named_files.iter().map(|file| (file, source)));
        let index = ManagedIndex::from_files(&state.settings.from, &state.files);
        for (file, source) in files {
            let generator = RegionGenerator { project: state.project, index: &index, source };
            let content = state.project.read(file);
            match content.and_then(|content| generator.regenerate_file(file, &content, &mut plan.errors)) {
                Ok(document) => plan.stale.extend(document),
                Err(error) => plan.errors.push(error.in_file(file).into()),
            }
        }
        plan
    }

    /// Returns the text that `file` will have, if a sync rewrites it.
    pub(super) fn get_new_text(&self, file: &str) -> Option<&str> {
        self.stale.iter().find(|document| document.file == file).map(|document| document.text.as_str())
    }

    /// Leaves out the mirror's copies, which get their regions from their source.
    fn select_files(&mut self, state: &MirrorState<'_>, source: &dyn RegionSource) -> BTreeSet<String> {
        let MirrorState { project, settings, manifest, .. } = state;
        let mut files = BTreeSet::new();
        for glob in &settings.index {
            match source.select_files(glob) {
                Ok(matches) => files.extend(matches),
                Err(error) => {
                    let config_name = get_config_name(*project);
                    let config_text = project.read_text(&config_name).unwrap_or_default();
                    let line = yaml::find_line(&config_text, &["mirror".into(), "index".into()]);
                    self.errors.push(error.in_file(config_name).at_line(line).into());
                }
            }
        }
        let is_copy = |file: &str| {
            manifest.routers.contains_key(file)
                || path::strip_directory_prefix(&settings.to, file).is_some_and(|name| manifest.files.contains(name))
        };
        files.retain(|file| !(settings.copy && is_copy(file)));
        for file in files.extract_if(.., |file| !project.contains_path(file)) {
            let error = Error::config("is outside the project, so its regions are not regenerated");
            self.errors.push(error.in_file(file).with_help("remove it from `mirror.index`").into());
        }
        files
    }
}
