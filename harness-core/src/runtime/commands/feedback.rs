//! `harness learn`, `rules` and `report`.

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::config::store::Location;
use crate::error::{Error, Optional, Result};
use crate::feedback::RuleInventory;
use crate::feedback::learn::{LearnRequest, Learned, Learner};
use crate::feedback::report::{EventAggregator, PageData, ReportPage};
use crate::feedback::rules::{RulesReview, UsageCounter};
use crate::host::Host;
use crate::runtime::Harness;
use crate::util::path;
use crate::validation::constraints::{Document, SlotKind};

/// Options for the HTML report.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReportRequest {
    /// The `.html` file to write; by default `report.html` in the state directory.
    pub output: Option<String>,
    /// Include only the events of the last `days` days.
    pub days: Option<u32>,
}

impl Harness {
    /// Records what happened, its root cause and the rule, with a check or a guard if one is given.
    pub fn learn(&self, request: &LearnRequest) -> Result<Learned> {
        let _lock = (!request.dry_run).then(|| self.host.lock(&self.project().state_path("learn.lock"))).transpose()?;
        let config = self.fetch_latest_config()?;
        Learner {
            inventory: &self.build_inventory(&config),
            is_set_up: self.has_policy(),
            extensions: &*self.extensions,
        }
        .learn(request)
    }

    /// Returns each rule's size and usage, and which rules to promote, retire or escalate.
    pub fn rules(&self) -> Result<RulesReview> {
        let (config, mut usage) = (self.fetch_latest_config()?, UsageCounter::default());
        self.for_each_record(|record| usage.add_record(&record))?;
        let document = Document::load(self.project())?;
        let constraints = document.iter().flat_map(|document| document.iter_slots(SlotKind::Constraint));
        usage.review_rules(
            &self.build_inventory(&config),
            &constraints.map(|slot| slot.name.clone()).collect::<Vec<_>>(),
        )
    }

    /// Writes a report on the decision log as one HTML page.
    pub fn report(&self, request: &ReportRequest) -> Result<ReportPage> {
        let (project, policy, time) = (self.project(), self.policy()?, self.host.now());
        let file = request.output.as_ref().map_or_else(|| project.state_path("report.html"), |file| project.path(file));
        // Guards do not apply to this write, so the extension check keeps it from overwriting a config.
        if !self.host.resolve(&file).to_lowercase().trim_end_matches('l').ends_with(".htm") {
            return Err(Error::input("the report's `output` must be an HTML file")
                .in_file(file)
                .with_help("use a file name that ends in `.html`"));
        }
        let since =
            request.days.and_then(|days| time.checked_sub(SignedDuration::from_hours(i64::from(days) * 24)).ok());
        let mut aggregator = EventAggregator::default();
        self.for_each_record(|record| {
            if since.is_none_or(|since| record.time >= since) {
                aggregator.add_record(&record);
            }
        })?;
        let statistics = aggregator.into_statistics();
        let scope = match self.find_store_in_config(&policy.config)?.map(|store| store.location) {
            Some(Location::Server { .. }) => "the whole team",
            Some(_) => "the project's database",
            None => "this checkout",
        };
        let drift_log = crate::validation::drift::log::find_path(self.project(), &policy.config.drift);
        let drift = drift_log.map_or(Ok(None), |_| self.drift_log_stats().optional());
        let (name, constraints) = (path::file_name(&self.root), self.load_constraint_overview());
        project.write(
            &file,
            PageData { project: name, scope, time, statistics: &statistics, constraints, drift }.render_html(),
        )?;
        Ok(ReportPage { file, figures: statistics })
    }

    /// Returns the config with the database's current rules, or with the last snapshot if the database is unreachable.
    pub(super) fn fetch_latest_config(&self) -> Result<Config> {
        if let Some(store) = self.find_store_for_inspection()? {
            let fetched = store.open().and_then(|mut database| store.fetch_snapshot(&mut database));
            fetched.or_else(|error| store.load_snapshot().ok_or(error))?;
        }
        Ok(self.policy()?.to_full_config())
    }

    fn build_inventory<'a>(&'a self, config: &'a Config) -> RuleInventory<'a> {
        let session = self.find_latest_session().map(|(session, _)| session).unwrap_or_default();
        RuleInventory::load(self.project(), config, &session.tier1_files().cloned().collect::<Vec<_>>())
    }
}
