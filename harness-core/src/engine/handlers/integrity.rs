//! Checks the consistency of the index, the memory files, the subagents and the mirror, both in lint and during a session.

use crate::config::Config;
use crate::continuity::mirror::{SyncPlan, SyncScope};
use crate::continuity::{lifecycle, mirror};
use crate::effects::Effects;
use crate::engine::EventContext;
use crate::error::Result;
use crate::host::project::Project;
use crate::model::verdict::Verdict;
use crate::report::Finding;
use crate::util::{path, text};
use crate::validation::lint::{self, ExtraRule, Rule};

const SECTION: &str = "integrity";
const MAX_REPORTED_FINDINGS: usize = 5;
const MAX_FINDING_CHARS: usize = 300;
/// Capacity reserved for the paths of the work snapshot, the handoffs and the memory files.
const STARTUP_CONTEXT_RESERVE: usize = 600;

/// The integrity rules. Each applies only where the project has a managed index, memory or a mirror.
pub const INTEGRITY_RULES: [ExtraRule; 4] = [
    ExtraRule {
        rule: Rule::new(
            SECTION,
            "index-missing",
            "An agent that relies on the managed index cannot find a file that the index omits.",
            "run `harness sync --index-only`",
        ),
        check: |project, config| Ok(plan_index_sync(project, config)?.map(|plan| plan.unindexed_files())),
    },
    ExtraRule {
        rule: Rule::new(
            SECTION,
            "index-dead",
            "A dead entry in the managed index sends the agent looking for a file that is gone.",
            "run `harness sync --index-only`",
        ),
        check: |project, config| Ok(plan_index_sync(project, config)?.map(|plan| plan.dead_entries())),
    },
    ExtraRule {
        rule: Rule::new(
            SECTION,
            "memory-missing",
            "Agents start without the project's memory, or their own, when its file is gone.",
            "create the file",
        ),
        check: |project, config| Ok(lifecycle::find_missing_memory(project, &config.lifecycle)),
    },
    ExtraRule {
        rule: Rule::new(
            SECTION,
            "mirror-drift",
            "Agents that read the mirror follow other rules than those that read its source.",
            "run `harness sync`",
        ),
        check: check_mirror_drift,
    },
];

fn plan_index_sync<'a>(project: Project<'a>, config: &Config) -> Result<Option<SyncPlan<'a>>> {
    let settings = config.mirror.clone().unwrap_or_default();
    mirror::has_index(project, &settings).then(|| SyncPlan::new(project, &settings, SyncScope::Index)).transpose()
}

fn check_mirror_drift(project: Project<'_>, config: &Config) -> Result<Option<Vec<Finding>>> {
    let settings = config.mirror.clone().unwrap_or_default();
    let has_mirror = config.mirror.is_some() || mirror::has_manifest(project, &settings);
    has_mirror.then(|| Ok(SyncPlan::new(project, &settings, SyncScope::Safe)?.list_drift())).transpose()
}

pub(crate) fn check_at_start(context: &EventContext<'_>, verdict: &mut Verdict, reported_digest: &mut Option<String>) {
    *reported_digest = None;
    check_integrity(context, verdict, reported_digest, STARTUP_CONTEXT_RESERVE);
}

/// Runs the integrity rules if the call wrote a memory or mirror file. Other calls cost only a few path comparisons.
pub(crate) fn check_after_edit(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    reported_digest: &mut Option<String>,
    effects: &Effects,
) {
    let config = &context.policy.config;
    let mut files =
        effects.modified_paths().filter_map(|file| path::strip_directory_prefix(context.project.root, file));
    let is_relevant = |file| {
        lifecycle::affects_memory(&config.lifecycle, file)
            || mirror::affects_mirror(&config.mirror.clone().unwrap_or_default(), file)
    };
    if files.any(is_relevant) {
        check_integrity(context, verdict, reported_digest, 0);
    }
}

/// Reports integrity errors to the model if they differ from the last reported ones.
fn check_integrity(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    reported_digest: &mut Option<String>,
    reserved: usize,
) {
    let (project, config) = (context.project, &context.policy.config);
    let is_enabled = |extra: &&ExtraRule| !config.lint.off.iter().any(|name| name == extra.rule.id || name == SECTION);
    let mut errors = Vec::new();
    let mut violated_rules = Vec::new();
    for ExtraRule { rule, check } in INTEGRITY_RULES.iter().filter(is_enabled) {
        let help = rule.help.replace("harness", &project.quoted_executable());
        let messages = match check(project, config) {
            Ok(findings) => findings.iter().flatten().map(|finding| format!("{finding}; {help}")).collect(),
            Err(error) => vec![error.to_string()],
        };
        violated_rules.extend((!messages.is_empty()).then_some(rule.id));
        errors.extend(messages);
    }
    match lint::check_profiles(project, config) {
        Ok(results) => {
            errors.extend(results.iter().flat_map(|result| &result.findings).map(Finding::to_string));
            violated_rules.extend((!results.is_empty()).then_some("subagent-profile"));
        }
        Err(error) => errors.push(error.to_string()),
    }
    errors.dedup();
    let Some(list) = format_errors_if_changed(reported_digest, &errors) else { return };
    violated_rules.into_iter().for_each(|id| verdict.record_fired_rule(format!("{SECTION}.{id}")));
    let fits = text::utf16_len(&list) + reserved <= context.remaining_capacity(verdict);
    let list = if fits { list } else { " Run `harness lint` for details.".into() };
    verdict.add_context(format!("INTEGRITY: the agent setup is out of sync.{list}"));
}

/// Formats `errors` as a short list and updates `last_reported_digest`. Returns `None` if `errors` is empty or
/// unchanged.
pub(crate) fn format_errors_if_changed(last_reported_digest: &mut Option<String>, errors: &[String]) -> Option<String> {
    let digest = (!errors.is_empty()).then(|| text::compute_digest(errors.concat()));
    if std::mem::replace(last_reported_digest, digest.clone()) == digest || errors.is_empty() {
        return None;
    }
    let bullets = errors
        .iter()
        .take(MAX_REPORTED_FINDINGS)
        .map(|error| format!("\n- {}", text::truncate_with_ellipsis(error, MAX_FINDING_CHARS)));
    let omitted_count = errors.len().checked_sub(MAX_REPORTED_FINDINGS).filter(|omitted_count| *omitted_count > 0);
    Some(bullets.chain(omitted_count.map(|omitted_count| format!("\n- and {omitted_count} more"))).collect())
}
