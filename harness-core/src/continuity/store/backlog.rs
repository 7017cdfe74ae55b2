//! The backlog and the last session summary, and their conversion to `backlog.json`, rows and text for the agent.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::table::{self, OPTIONS_COLUMN, Row, StoreContents, to_plain_text};
use crate::error::{Error, Optional, Result};
use crate::host::project::Project;
use crate::util::text;

pub(super) const VERSION: u64 = 1;
/// The sort priority of a task that has none.
const LOWEST_PRIORITY: i64 = 99;

/// The project's tasks and the last session's summary. Unknown fields are preserved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Backlog {
    /// The tasks.
    pub tasks: Vec<Task>,
    /// The latest summary.
    pub last_session: Option<Summary>,
    /// Any other fields.
    #[serde(flatten)]
    pub other: Row,
}

/// One task. Existing files use several JSON types for every field except `item`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    /// The task's number or name.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub id: Value,
    /// The task's description.
    pub item: String,
    /// `active`, which is the default, `completed` or `deferred`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// The priority, from 1 (highest) to 5.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub priority: Value,
    /// Any other fields, such as `category` and `created`.
    #[serde(flatten)]
    pub other: Row,
}

/// The summary of a session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Summary {
    /// The session's topic.
    pub topic: Option<String>,
    /// The items that the session completed.
    pub completed: Vec<String>,
    /// The items to do next.
    pub next_items: Vec<String>,
    /// The date of the session.
    pub date: Option<String>,
    /// Any other fields.
    #[serde(flatten)]
    pub other: Row,
}

/// The task fields that are stored in text columns, as `(field, column)`.
const TEXT_COLUMNS: [(&str, &str); 3] =
    [("category", "category"), ("created", "created_at"), ("completed_at", "completed_at")];

impl Backlog {
    /// Reads a backlog file. A missing or blank file is an empty backlog.
    pub fn load(project: Project<'_>, file: &str) -> Result<Self> {
        let text = project.read_text(file).optional()?.unwrap_or_default();
        let with_file = |error: Error| error.in_file(project.relative_path(file));
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut tree: Value = crate::formats::json::parse(text.as_bytes()).map_err(with_file)?;
        if let Some(fields) = tree.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
            if fields.remove("version").and_then(|version| version.as_u64()) > Some(VERSION) {
                return Err(with_file(
                    Error::config("written by a newer version of harness").with_help("upgrade harness"),
                ));
            }
        }
        match tree.get_mut("last_session") {
            Some(Value::Object(fields)) => fields.retain(|_, value| !value.is_null()),
            Some(date) => *date = json!({"date": date.take()}),
            None => {}
        }
        let help = r#"it should look like {"tasks": [{"item": "Ship it", "status": "active"}]}"#;
        let invalid_backlog =
            |cause: String| with_file(Error::config(format!("not a backlog: {cause}")).with_help(help));
        if !tree.is_object() {
            return Err(invalid_backlog("it is not an object".into()));
        }
        let mut tasks = tree.get("tasks").and_then(Value::as_array).into_iter().flatten();
        if let Some(index) = tasks.position(|task| !task.get("item").is_some_and(Value::is_string)) {
            return Err(invalid_backlog(format!("`tasks[{index}]` has no string field `item`")));
        }
        serde_json::from_value(tree).map_err(|error| invalid_backlog(error.to_string()))
    }

    /// Serializes the backlog as the content of `backlog.json`.
    pub fn to_json(&self) -> String {
        let mut versioned = self.clone();
        versioned.other.insert("version".into(), VERSION.into());
        serde_json::to_string_pretty(&versioned).unwrap_or_default() + "\n"
    }

    /// Builds the backlog from a store's rows.
    pub fn from_contents(contents: &StoreContents) -> Self {
        Self {
            tasks: contents.rows("backlog").iter().map(Task::from_row).collect(),
            last_session: contents.rows("session_summaries").last().map(Summary::from_row),
            other: Row::new(),
        }
    }

    /// Returns the tasks whose `item` is not in `other`, and the summary if `other` has none.
    pub fn difference_from(&self, other: &Self) -> Self {
        let is_new = |task: &&Task| other.tasks.iter().all(|known| known.item != task.item);
        let last_session = self.last_session.clone().filter(|_| other.last_session.is_none());
        Self { tasks: self.tasks.iter().filter(is_new).cloned().collect(), last_session, other: self.other.clone() }
    }

    /// Adds the tasks, summary and fields that only `other` has. The added tasks get new ids.
    pub(super) fn merge_from(&mut self, other: &Self) {
        let additions = other.difference_from(self);
        self.tasks.extend(additions.tasks.into_iter().map(|task| Task { id: Value::Null, ..task }));
        self.last_session = self.last_session.take().or(additions.last_session);
        self.other.extend(additions.other);
        self.assign_ids();
    }

    /// Converts the tasks and the summary to rows.
    pub fn to_contents(&self) -> StoreContents {
        let mut contents = StoreContents::default();
        *contents.rows_mut("backlog") = self.tasks.iter().map(Task::to_row).collect();
        contents.rows_mut("session_summaries").extend(self.last_session.as_ref().map(Summary::to_row));
        contents
    }

    /// Assigns an id to each task that has none.
    pub fn assign_ids(&mut self) {
        let mut last_id =
            self.tasks.iter().filter_map(|task| to_plain_text(&task.id).parse::<i64>().ok()).max().unwrap_or(0);
        for task in self.tasks.iter_mut().filter(|task| task.id.is_null()) {
            last_id = last_id.saturating_add(1);
            task.id = last_id.into();
        }
    }

    /// Sorts the tasks by priority, active ones first. Removes inactive tasks unless `include_inactive` is set.
    pub fn filter_and_sort(&mut self, include_inactive: bool) {
        self.tasks.retain(|task| include_inactive || task.is_active());
        self.tasks.sort_by_key(|task| (!task.is_active(), task.effective_priority()));
    }

    /// Renders the text that the agent receives at session start. It is empty if there is no active task and no
    /// summary.
    ///
    /// ```
    /// let backlog: harness_core::internal::continuity::store::Backlog = serde_json::from_str(r#"{"tasks": [{"item": "Ship"}]}"#)?;
    /// assert!(backlog.render_markdown().starts_with("# Active Backlog\n\n- [task] Ship (priority 99)\n"));
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    pub fn render_markdown(mut self) -> String {
        self.filter_and_sort(false);
        if self.tasks.is_empty() && self.last_session.is_none() {
            return String::new();
        }
        let tasks: String = self.tasks.iter().map(|task| format!("- {task}\n")).collect();
        let last = self.last_session.map_or("No session has left a summary.\n".into(), |last| last.to_string());
        format!("# Active Backlog\n\n{tasks}\n## Continue From Last Session\n\n{last}")
    }
}

impl Task {
    /// Whether the status is `active` or absent.
    pub fn is_active(&self) -> bool {
        self.status.as_ref().is_none_or(|status| status.trim().eq_ignore_ascii_case("active"))
    }

    /// Returns the id as it is written on the command line.
    pub fn display_id(&self) -> String {
        to_plain_text(&self.id)
    }

    fn effective_priority(&self) -> i64 {
        to_plain_text(&self.priority).trim().parse().unwrap_or(LOWEST_PRIORITY)
    }

    pub(super) fn from_row(row: &Row) -> Self {
        let mut other = table::parse_options(row);
        let cell = |name: &str| row.get(name).filter(|cell| !cell.is_null()).cloned();
        let (given_id, given_priority) = (other.remove("id"), other.remove("priority"));
        let id = given_id.or_else(|| cell("id")).unwrap_or_default();
        let priority = cell("priority").or(given_priority).unwrap_or_default();
        for (field, column) in TEXT_COLUMNS {
            other.extend(get_optional_text(row, column).map(|text| (field.into(), text.into())));
        }
        Self { id, item: table::get_text(row, "item"), status: get_optional_text(row, "status"), priority, other }
    }

    /// Converts the task to a `backlog` row, preserving every field.
    pub fn to_row(&self) -> Row {
        let mut other = self.other.clone();
        let status = self.status.as_deref().unwrap_or("active");
        let mut row = table::into_row(json!({"item": self.item, "status": status, "priority": null}));
        // Store a numeric string as a number: otherwise `"4"` could later collide with the row whose id is 4.
        let number = self.id.as_str().and_then(|id| id.parse::<i64>().ok().filter(|number| number.to_string() == id));
        let id = number.map_or_else(|| self.id.clone(), Value::from);
        for (field, value) in [("id", &id), ("priority", &self.priority)] {
            let fields = if value.is_i64() { &mut row } else { &mut other };
            fields.extend((!value.is_null()).then(|| (field.into(), value.clone())));
        }
        for (field, column) in TEXT_COLUMNS {
            let cell = other.get(field).is_some_and(Value::is_string).then(|| other.remove(field)).flatten();
            row.insert(column.into(), cell.unwrap_or_default());
        }
        row.insert(OPTIONS_COLUMN.into(), table::serialize_options(other));
        row
    }
}

impl Summary {
    fn from_row(row: &Row) -> Self {
        Self {
            topic: get_optional_text(row, "topic"),
            completed: table::get_list(row, "completed_items", '\n'),
            next_items: table::get_list(row, "next_items", '\n'),
            date: get_optional_text(row, "session_date"),
            other: table::parse_options(row),
        }
    }

    /// Converts the summary to a `session_summaries` row, preserving every field.
    pub fn to_row(&self) -> Row {
        table::into_row(json!({
            "topic": self.topic,
            "completed_items": json!(self.completed).to_string(),
            "next_items": json!(self.next_items).to_string(),
            "session_date": self.date,
            OPTIONS_COLUMN: table::serialize_options(self.other.clone()),
        }))
    }
}

fn get_optional_text(row: &Row, column: &str) -> Option<String> {
    row.get(column).filter(|cell| !cell.is_null()).map(|_| table::get_text(row, column))
}

impl fmt::Display for Task {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let category = self.other.get("category").map(to_plain_text).filter(|category| !category.is_empty());
        let line = format!(
            "[{}] {} (priority {})",
            category.as_deref().unwrap_or("task"),
            self.item,
            self.effective_priority()
        );
        out.write_str(&text::collapse_whitespace(&line))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (label, value) in [("Topic", &self.topic), ("Date", &self.date)] {
            value.iter().try_for_each(|value| writeln!(out, "{label}: {}", text::collapse_whitespace(value)))?;
        }
        for (label, items) in [("Completed", &self.completed), ("Next items", &self.next_items)] {
            if !items.is_empty() {
                writeln!(out, "{label}:")?;
            }
            items.iter().try_for_each(|item| writeln!(out, "  - {}", text::collapse_whitespace(item)))?;
        }
        Ok(())
    }
}
