//! Reports each rule's size and usage, and recommends changes based on the decision log.

use std::collections::HashMap;
use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use super::inventory::RuleKind;
use super::inventory::{Owner, RuleInventory, RuleSource, to_display_path};
use super::sessions::{NameInterner, SessionMap};
use super::{Record, lessons};
use crate::config::guards::GuardAction;
use crate::enforcement::tiers::LINE_BUDGET;
use crate::error::Result;
use crate::report::render::escape_control_chars;
use crate::util::text::format_count;

/// Advice on a tier 2 entry is based on this many of the latest sessions that could have loaded it.
const SESSION_WINDOW: usize = 20;
/// The minimum number of sessions on which to base a promotion.
const MIN_SESSIONS_TO_PROMOTE: usize = 5;
pub(super) const VIOLATIONS_TO_ESCALATE: usize = 3;

/// The rules, their usage, and recommended changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RulesReview {
    /// The number of logged sessions that called a tool.
    pub sessions: usize,
    /// The number of lines in tier 1.
    pub tier1_lines: usize,
    /// The recommended maximum for `tier1_lines`.
    pub tier1_cap: usize,
    /// The size and usage of each rule.
    pub rules: Vec<RuleUse>,
    /// The recommended changes.
    pub advice: Vec<RuleAdvice>,
}

/// One rule's size and usage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RuleUse {
    /// The kind of rule.
    pub kind: RuleKind,
    /// The rule's name.
    pub name: String,
    /// The file that contains the rule.
    pub file: Option<String>,
    /// The number of lines, if the rule is a readable file.
    pub lines: Option<usize>,
    /// The number of characters.
    pub characters: Option<usize>,
    /// The number of sessions in which the rule was needed or fired; absent if harness cannot observe that.
    pub sessions: Option<usize>,
    /// When the rule was last needed or fired.
    #[schemars(with = "Option<String>")]
    pub last_used: Option<Timestamp>,
    /// The number of violations, including attempted ones.
    pub violations: usize,
}

/// One change that the decision log suggests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RuleAdvice {
    /// The recommended action.
    pub action: RuleAction,
    /// The rule's name.
    pub rule: String,
    /// The reason for the change, and how to make it.
    pub reason: String,
}

/// The recommended action for a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RuleAction {
    /// Move it to tier 1.
    Promote,
    /// Remove it.
    Retire,
    /// Enforce it with a guard.
    Escalate,
}

/// Counts rule usage in the decision log.
#[derive(Default)]
pub struct UsageCounter {
    names: NameInterner,
    sessions: SessionMap<SessionUsage>,
    /// By rule id, how often the rule fired and when it last did.
    fired: HashMap<usize, (usize, Timestamp)>,
    /// The distinct values of `Record::offered`. Most sessions share one.
    tier2_lists: Vec<Vec<String>>,
}

#[derive(Default)]
struct SessionUsage {
    has_tool_call: bool,
    tier2_list_index: Option<usize>,
    rule_ids: Vec<usize>,
}

impl UsageCounter {
    /// Adds `record` to the counts.
    pub fn add_record(&mut self, record: &Record) {
        self.sessions.update_session(record, |session| {
            session.has_tool_call |= record.event == "pre_tool";
            if !record.offered.is_empty() {
                session.tier2_list_index =
                    self.tier2_lists.iter().rposition(|list| *list == record.offered).or_else(|| {
                        self.tier2_lists.push(record.offered.clone());
                        Some(self.tier2_lists.len() - 1)
                    });
            }
            for rule in record.rules.iter().map(|rule| self.names.intern_name(rule)) {
                let (fire_count, last) = self.fired.entry(rule).or_insert((0, record.time));
                (*fire_count, *last) = (*fire_count + 1, record.time.max(*last));
                if !session.rule_ids.contains(&rule) {
                    session.rule_ids.push(rule);
                }
            }
        });
    }

    /// Combines the counts with the current rules in `inventory`. `constraints` are the names in `HARNESS.md`.
    pub fn review_rules(&self, inventory: &RuleInventory<'_>, constraints: &[String]) -> Result<RulesReview> {
        let all_sessions = self.sessions.list_newest_first().into_iter();
        let sessions: Vec<_> =
            all_sessions.map(|(_, _, session)| session).filter(|session| session.has_tool_call).collect();
        let (tier1_lines, rules, advice) = (inventory.count_tier1_lines(), Vec::new(), Vec::new());
        let review = RulesReview { sessions: sessions.len(), tier1_lines, tier1_cap: LINE_BUDGET, rules, advice };
        let mut reviewer = Reviewer { usage: self, inventory, sessions, review };
        inventory.sources.iter().for_each(|source| reviewer.review_file(source));
        reviewer.review_lessons()?;
        reviewer.review_guards();
        constraints.iter().for_each(|name| reviewer.review_constraint(name));
        Ok(reviewer.review)
    }
}

struct Reviewer<'a> {
    usage: &'a UsageCounter,
    inventory: &'a RuleInventory<'a>,
    /// Newest first.
    sessions: Vec<&'a SessionUsage>,
    review: RulesReview,
}

impl Reviewer<'_> {
    /// Builds the row of the rule that is logged as `key`. Each time it fired counts as a violation.
    fn build_row(&self, kind: RuleKind, name: &str, key: Option<&str>) -> RuleUse {
        let rule_id = key.and_then(|key| self.usage.names.get(key));
        let fired = rule_id.and_then(|rule_id| self.usage.fired.get(&rule_id));
        RuleUse {
            kind,
            name: name.into(),
            file: None,
            lines: None,
            characters: None,
            sessions: key.map(|_| self.sessions.iter().filter(|session| session.has_rule(rule_id)).count()),
            last_used: fired.map(|(_, last)| *last),
            violations: fired.map_or(0, |(fire_count, _)| *fire_count),
        }
    }

    fn add_advice(&mut self, action: RuleAction, rule: &str, reason: String) {
        self.review.advice.push(RuleAdvice { action, rule: rule.into(), reason });
    }

    fn review_file(&mut self, source: &RuleSource) {
        let key = format!("{}.{}", source.kind.name(), source.name);
        self.review.rules.push(RuleUse {
            file: (source.owner != Owner::Generated).then(|| to_display_path(self.inventory.project, &source.path)),
            lines: source.text.as_ref().map(|_| source.count_lines()),
            characters: source.text.as_ref().map(|text| text.chars().count()),
            violations: 0,
            ..self.build_row(source.kind, &source.name, (source.kind != RuleKind::Router).then_some(&*key))
        });
        if source.kind != RuleKind::Tier2 {
            return;
        }
        let rule_id = self.usage.names.get(&key);
        let is_offered: Vec<_> = self.usage.tier2_lists.iter().map(|list| list.contains(&source.name)).collect();
        let could_load = |session: &&&SessionUsage| {
            session.has_rule(rule_id) || session.tier2_list_index.and_then(|index| is_offered.get(index)) == Some(&true)
        };
        let recent: Vec<_> = self.sessions.iter().filter(could_load).take(SESSION_WINDOW).collect();
        let (recent, loads) = (recent.len(), recent.iter().filter(|session| session.has_rule(rule_id)).count());
        let location = if source.owner == Owner::Generated { " in the database" } else { "" };
        if loads == 0 && recent == SESSION_WINDOW {
            let reason = format!(
                "none of the last {SESSION_WINDOW} sessions needed it; remove it{location}, or fix its triggers"
            );
            self.add_advice(RuleAction::Retire, &source.name, reason);
        } else if loads * 2 > recent && recent >= MIN_SESSIONS_TO_PROMOTE {
            let capacity_note = match (self.review.tier1_lines + source.count_lines()).saturating_sub(LINE_BUDGET) {
                0 => String::new(),
                excess => format!(", but first free {} there", format_count(excess, "line")),
            };
            let reason =
                format!("{loads} of the last {recent} sessions needed it; move it to tier 1{location}{capacity_note}");
            self.add_advice(RuleAction::Promote, &source.name, reason);
        }
    }

    /// Reviews the lessons. One whose rule is no longer in any file is treated as retired and skipped.
    fn review_lessons(&mut self) -> Result<()> {
        let inventory = self.inventory;
        for lesson in lessons::load_lessons(inventory.project)? {
            let recorded_file =
                inventory.project.read_text(&lesson.file).ok().map(|text| (inventory.project.path(&lesson.file), text));
            let others = inventory.sources.iter().filter_map(|source| Some((&source.path, source.text.as_ref()?)));
            let mut files = recorded_file.iter().map(|(file, text)| (file, text)).chain(others);
            let Some((file, _)) = files.find(|(_, text)| lessons::find_rule_line(text, &lesson.rule).is_some()) else {
                continue;
            };
            self.review.rules.push(RuleUse {
                file: Some(to_display_path(inventory.project, file)),
                characters: Some(lesson.rule.chars().count()),
                violations: lesson.violations,
                ..self.build_row(RuleKind::Lesson, &lesson.name, None)
            });
            let is_guarded = inventory.config.guards.rules.iter().any(|guard| guard.name == lesson.name);
            if lesson.violations >= VIOLATIONS_TO_ESCALATE && !is_guarded {
                let reason =
                    format!("it was violated {} times; {}", lesson.violations, format_guard_help(&lesson.name));
                self.add_advice(RuleAction::Escalate, &lesson.name, reason);
            }
        }
        Ok(())
    }

    fn review_guards(&mut self) {
        for guard in &self.inventory.config.guards.rules {
            let mut row = self.build_row(RuleKind::Guard, &guard.name, Some(&guard.name));
            if guard.action == GuardAction::Allow {
                row.violations = 0;
            } else if guard.action == GuardAction::Warn && row.violations >= VIOLATIONS_TO_ESCALATE {
                let reason =
                    format!("it only warns, and has fired {} times; set its `action` to `deny`", row.violations);
                self.add_advice(RuleAction::Escalate, &guard.name, reason);
            }
            self.review.rules.push(row);
        }
    }

    fn review_constraint(&mut self, name: &str) {
        let row = self.build_row(RuleKind::Constraint, name, Some(&format!("constraint.{name}")));
        if row.violations >= VIOLATIONS_TO_ESCALATE {
            let reason = format!("it failed after {} calls; add a guard that stops such a call", row.violations);
            self.add_advice(RuleAction::Escalate, name, reason);
        }
        self.review.rules.push(row);
    }
}

impl SessionUsage {
    fn has_rule(&self, rule: Option<usize>) -> bool {
        rule.is_some_and(|rule| self.rule_ids.contains(&rule))
    }
}

pub(super) fn format_guard_help(lesson: &str) -> String {
    format!("enforce it with `harness learn --again {lesson} --guard-command COMMAND` (or `--guard-write PATH`)")
}

impl fmt::Display for RulesReview {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rules.is_empty() {
            return writeln!(out, "There are no rules yet. Start with `harness init` or `harness learn`.");
        }
        let width = self.rules.iter().map(|rule| rule.name.chars().count()).max().unwrap_or(0).clamp(4, 40);
        let mut line = |[kind, name, lines, size, sessions, last, violations, file]: [&str; 8]| {
            let row = format!(
                "{kind:10}  {name:width$}  {lines:>5}  {size:>6}  {sessions:>8}  {last:10}  {violations:>10}  {file}"
            );
            writeln!(out, "{}", escape_control_chars(row.trim_end()))
        };
        line(["kind", "name", "lines", "chars", "sessions", "last used", "violations", "file"])?;
        for rule in &self.rules {
            let cell = |number: Option<usize>| number.map_or("-".into(), |number| number.to_string());
            let violations = (rule.kind >= RuleKind::Lesson).then_some(rule.violations);
            let [lines, size, sessions, violations] =
                [rule.lines, rule.characters, rule.sessions, violations].map(cell);
            let last = rule.last_used.map_or("-".into(), |time| time.strftime("%F").to_string());
            let file = rule.file.as_deref().unwrap_or_default();
            line([rule.kind.name(), &rule.name, &lines, &size, &sessions, &last, &violations, file])?;
        }
        let sessions = format_count(self.sessions, "session");
        writeln!(
            out,
            "\nTier 1 has {} of {} lines. {sessions} in the decision log.",
            self.tier1_lines, self.tier1_cap
        )?;
        if self.advice.is_empty() {
            writeln!(out, "The decision log suggests no change.")?;
        }
        self.advice.iter().try_for_each(|RuleAdvice { action, rule, reason }| {
            writeln!(out, "{action:?} `{}`: {}.", escape_control_chars(rule), escape_control_chars(reason))
        })
    }
}
