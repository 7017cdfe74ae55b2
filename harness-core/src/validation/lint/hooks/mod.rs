//! Checks that hook registrations have the structure that each agent requires.

mod command;
mod matcher;
mod scripts;

use std::collections::BTreeSet;

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;

use super::diagnostics::{Diagnostics, Violation};
use super::dialects::{CLAUDE, HookSchema};
use super::document::{JsonDocument, build_replacement, get_field};
use super::rules::{HOOK_EVENT, HOOK_MATCHER, HOOK_SHAPE, HOOK_TIMEOUT};
use super::tree::{AgentDirectory, ConfigScope, LintTree};
use crate::effects::is_word_in;
use crate::util::text;

/// Checks the hooks of one file.
struct HookChecker<'a> {
    tree: &'a LintTree<'a>,
    agent_dir: &'a AgentDirectory,
    schema: &'a HookSchema,
    document: &'a JsonDocument<'a>,
    diagnostics: &'a mut Diagnostics,
    /// Whether the current entry runs only before the session can have left the project root.
    runs_in_root: bool,
}

pub(super) fn check_hooks(
    tree: &LintTree<'_>,
    agent_dir: &AgentDirectory,
    document: &JsonDocument<'_>,
    root: &Object<'_>,
    diagnostics: &mut Diagnostics,
) {
    let schema = &agent_dir.dialect.hook_schema;
    let mut checker = HookChecker { tree, agent_dir, schema, document, diagnostics, runs_in_root: false };
    checker.check_duplicate_keys(root, |key| key == "hooks" || key == "permissions");
    for property in &root.properties {
        let key = property.name.as_str();
        if is_word_in(key, schema.events) && property.value.as_array().is_some() {
            checker.report_malformed(property, key, &format!("`{key}` is outside `hooks`"));
        } else if !schema.top_level_keys.is_empty() && !is_word_in(key, schema.top_level_keys) {
            checker.report_malformed(property, key, &format!("the key `{key}` is not allowed at the top level"));
        }
    }
    match get_field(root, "hooks") {
        Some(Value::Object(events)) => {
            checker.check_duplicate_keys(events, |key| is_word_in(key, schema.events));
            events.properties.iter().for_each(|event| checker.check_event(event));
        }
        Some(other) => {
            let message =
                format!("`hooks` is not an object of events, so {} runs none of them", agent_dir.dialect.name);
            document.add_violation(checker.diagnostics, &HOOK_SHAPE, other, message);
        }
        None => {}
    }
    if let Some(status_line) =
        get_field(root, "statusLine").and_then(Value::as_object).filter(|_| agent_dir.dialect.is_same_agent(&CLAUDE))
    {
        checker.runs_in_root = false;
        checker.check_scripts(status_line);
    }
}

impl HookChecker<'_> {
    /// Records a `HOOK_SHAPE` violation at `node`, and appends to `message` which hooks the agent drops.
    fn report_malformed(&mut self, node: &impl Ranged, event: &str, message: &str) -> &mut Violation {
        let fatal_events = self.schema.fatal_events;
        let dropped_hooks = if fatal_events == ["*"] || is_word_in(event, fatal_events) {
            "every hook in this file"
        } else {
            "this hook"
        };
        self.document.add_violation(
            self.diagnostics,
            &HOOK_SHAPE,
            node,
            format!("{message}, so {} drops {dropped_hooks}", self.agent_dir.dialect.name),
        )
    }

    fn check_duplicate_keys(&mut self, object: &Object<'_>, is_relevant: impl Fn(&str) -> bool) {
        let mut seen = BTreeSet::new();
        for property in object.properties.iter().rev().filter(|property| is_relevant(property.name.as_str())) {
            if !seen.insert(property.name.as_str()) {
                let message = format!(
                    "`{}` is defined again later in the file, so this value is ignored",
                    property.name.as_str()
                );
                self.document.add_violation(self.diagnostics, &HOOK_SHAPE, property, message);
            }
        }
    }

    fn check_event(&mut self, property: &ObjectProp<'_>) {
        let event = property.name.as_str();
        let contains_hooks = matches!(property.value, Value::Array(_) | Value::Object(_));
        if is_word_in(event, self.schema.option_keys) || (!contains_hooks && !is_word_in(event, self.schema.events)) {
            return;
        }
        self.diagnostics.mark_checked(&[&HOOK_EVENT, &HOOK_SHAPE]);
        if !is_word_in(event, self.schema.events) {
            let nearest = text::find_closest_match(event, self.schema.events.iter().copied()).unwrap_or("");
            let message = format!(
                "{} has no event `{event}` and never runs these hooks (the nearest is `{nearest}`)",
                self.agent_dir.dialect.name
            );
            // Renaming the event to an existing key would create a duplicate, and one of the two would be ignored.
            let is_case_typo =
                nearest.eq_ignore_ascii_case(event) && !self.document.text.contains(&format!("\"{nearest}\""));
            self.document
                .add_violation(self.diagnostics, &HOOK_EVENT, &property.name, message)
                .set_fix(is_case_typo.then(|| build_replacement(&property.name, nearest)));
        } else if let Value::Array(entries) = &property.value {
            entries.elements.iter().for_each(|entry| self.check_entry(event, entry));
        } else {
            self.report_malformed(&property.value, event, &format!("`{event}` is not a list"));
        }
    }

    fn check_entry(&mut self, event: &str, entry: &Value<'_>) {
        let Value::Object(object) = entry else {
            self.report_malformed(entry, event, "this is not an object");
            return;
        };
        self.check_matcher(event, object);
        // Claude Code loads a project's hooks only when it starts in the root. Codex also does from a subdirectory.
        let matcher = get_field(object, "matcher").and_then(Value::as_string_lit).map_or("", |matcher| &matcher.value);
        let is_at_launch = matcher.split('|').all(|source| is_word_in(source.trim(), &["startup", "resume"]));
        self.runs_in_root = self.agent_dir.scope == ConfigScope::Project
            && self.agent_dir.dialect.is_same_agent(&CLAUDE)
            && (event == "Setup" || (event == "SessionStart" && is_at_launch));
        match (get_field(object, "hooks"), self.schema.grouped) {
            (Some(Value::Array(handlers)), Some(true) | None) => {
                handlers.elements.iter().for_each(|handler| self.check_handler(event, handler))
            }
            (None, Some(false) | None) => self.check_handler(event, entry),
            (_, Some(false)) => {
                self.report_malformed(entry, event, "handlers belong directly in the event's list, not in `hooks`");
            }
            // Codex reads a group with no `hooks` as an empty one.
            (None, _) if self.schema.fatal_events == ["*"] => {
                let message = format!(
                    r#"the handler is not inside `"hooks": […]`, so {} never runs it"#,
                    self.agent_dir.dialect.name
                );
                self.document.add_violation(self.diagnostics, &HOOK_SHAPE, entry, message);
            }
            _ => {
                self.report_malformed(entry, event, r#"the handlers are not inside `"hooks": […]`"#);
            }
        }
    }

    fn check_matcher(&mut self, event: &str, entry: &Object<'_>) {
        match get_field(entry, "matcher") {
            Some(Value::StringLit(matcher)) => {
                self.diagnostics.mark_checked(&[&HOOK_MATCHER]);
                if let Some(message) = matcher::check_matcher(self.agent_dir.dialect, event, &matcher.value) {
                    self.document.add_violation(
                        self.diagnostics,
                        &HOOK_MATCHER,
                        matcher,
                        format!("{message}, so it never matches"),
                    );
                }
            }
            Some(Value::NullKeyword(_)) if !self.agent_dir.dialect.is_same_agent(&CLAUDE) => {}
            Some(other) if self.schema.requires_string_matcher => {
                let names = other.as_array().filter(|list| !list.elements.is_empty()).and_then(|list| {
                    list.elements.iter().map(|name| Some(&*name.as_string_lit()?.value)).collect::<Option<Vec<_>>>()
                });
                self.report_malformed(other, event, "`matcher` is not a string")
                    .set_fix(names.map(|names| build_replacement(other, names.join("|"))));
            }
            _ => {}
        }
    }

    fn check_handler(&mut self, event: &str, handler: &Value<'_>) {
        let Value::Object(object) = handler else {
            self.report_malformed(handler, event, "this is not an object");
            return;
        };
        let get_string = |key: &str| {
            get_field(object, key)?.as_string_lit().map(|text| &*text.value).filter(|text| !text.is_empty())
        };
        let kind = get_string("type").or((!self.schema.needs_type).then_some("command"));
        let violation = match self.schema.types.iter().find(|(name, _)| Some(*name) == kind) {
            Some((_, keys)) if keys.is_empty() || keys.iter().any(|key| get_string(key).is_some()) => None,
            Some((_, keys)) => Some(format!("the handler has no `{}` text", keys.join("` or `"))),
            None => Some(kind.map_or(r#"the handler has no `"type": "command"`"#.into(), |kind| {
                format!("`{kind}` is not a type of hook")
            })),
        };
        if let Some(message) = violation {
            self.report_malformed(handler, event, &message);
        }
        if let Some(timeout) = self.schema.timeout_keys.iter().find_map(|key| get_field(object, key)) {
            self.check_timeout(event, timeout);
        }
        self.check_scripts(object);
    }

    fn check_timeout(&mut self, event: &str, timeout: &Value<'_>) {
        self.diagnostics.mark_checked(&[&HOOK_TIMEOUT]);
        let is_claude = self.agent_dir.dialect.is_same_agent(&CLAUDE);
        let number = timeout.as_number_lit().and_then(|number| number.value.parse::<f64>().ok());
        let Some(number) = number.filter(|number| *number > 0.0 || !is_claude) else {
            let quoted =
                timeout.as_string_lit().and_then(|text| text.value.parse::<u32>().ok()).filter(|number| *number > 0);
            if is_claude || timeout.as_null_keyword().is_none() {
                self.report_malformed(timeout, event, "the timeout is not a positive number")
                    .set_fix(quoted.map(|value| build_replacement(timeout, value)));
            }
            return;
        };
        let agent = self.agent_dir.dialect.name;
        // 500 ms and 3,600 s are plausible timeouts; 45 ms and 5,000 s indicate the wrong unit.
        if self.schema.timeout_in_milliseconds && number < 1000.0 && (number < 100.0 || number % 60.0 == 0.0) {
            let message = format!(
                "{agent} counts milliseconds, so it kills this hook after {number} ms and continues without it"
            );
            let fix = (number >= 1.0).then(|| {
                super::fix::Fix::Replace(timeout.start()..timeout.end(), (number * 1000.0).round().to_string())
            });
            self.document.add_violation(self.diagnostics, &HOOK_TIMEOUT, timeout, message).set_fix(fix);
        } else if !self.schema.timeout_in_milliseconds && number >= 1000.0 && number % 500.0 == 0.0 {
            let message = format!("{agent} counts seconds, so it waits {:.0} minutes for this hook", number / 60.0);
            self.document.add_violation(self.diagnostics, &HOOK_TIMEOUT, timeout, message);
        }
    }
}
