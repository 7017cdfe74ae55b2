//! The changes that `harness backlog` and `harness summary` request, and their effect on a backlog.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::backlog::{Backlog, Summary, Task};
use super::table;
use crate::error::{Error, Result};
use crate::util::redact::redact_field;

const DEFAULT_PRIORITY: u8 = 3;

/// A task to add.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NewTask {
    /// The task's description.
    pub item: String,
    /// The priority, from 1 (highest) to 5. The default is 3.
    pub priority: Option<u8>,
    /// A label, such as `bug`.
    pub category: Option<String>,
}

/// A change to a task.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TaskUpdate {
    /// The task's id.
    #[serde(deserialize_with = "deserialize_task_id")]
    pub id: String,
    /// The new status.
    pub status: Option<TaskStatus>,
    /// The new priority, from 1 (highest) to 5.
    pub priority: Option<u8>,
}

/// Accepts a number as well as a string, because callers pass back the id that the backlog listed.
fn deserialize_task_id<'de, D: serde::Deserializer<'de>>(id: D) -> std::result::Result<String, D::Error> {
    serde_json::Value::deserialize(id).map(|id| id.as_str().map_or_else(|| id.to_string(), String::from))
}

/// The status of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    /// Not done yet. Active tasks are listed at session start.
    Active,
    /// Done.
    Completed,
    /// Postponed.
    Deferred,
}

/// One change to the backlog or the summaries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BacklogChange {
    /// Adds a task.
    Add(NewTask),
    /// Changes a task.
    Update(TaskUpdate),
    /// Records a session's summary.
    Summarise(Summary),
}

impl BacklogChange {
    /// Validates the change and redacts credentials in its text, so that it can be stored. Also returns a warning for
    /// each field that was changed.
    pub fn validate_and_redact(mut self) -> Result<(Self, Vec<String>)> {
        let (priority, texts): (_, Vec<(&str, &mut String)>) = match &mut self {
            Self::Add(task) => {
                let category = task.category.iter_mut().map(|text| ("category", text));
                (task.priority, [("task", &mut task.item)].into_iter().chain(category).collect())
            }
            Self::Update(update) => (update.priority, vec![("id", &mut update.id)]),
            Self::Summarise(Summary { topic, completed, next_items, .. }) => {
                let completed = completed.iter_mut().map(|text| ("completed", text));
                let items = completed.chain(next_items.iter_mut().map(|text| ("next_items", text)));
                (None, [("topic", topic.get_or_insert_default())].into_iter().chain(items).collect())
            }
        };
        if let Some(priority) = priority.filter(|priority| !(1..=5).contains(priority)) {
            return Err(Error::input(format!("there is no priority {priority}")).with_help("use 1, the highest, to 5"));
        }
        if let Some((required_field, _)) = texts.first().filter(|(_, text)| text.trim().is_empty()) {
            return Err(Error::input(format!("the {required_field} is empty")));
        }
        let mut warnings = Vec::new();
        for (field, text) in texts {
            *text = redact_field(field, text, &mut warnings);
        }
        Ok((self, warnings))
    }

    /// Applies the change to `backlog`. Returns the index and value of the added or updated task.
    pub fn apply_to<'b>(&self, backlog: &'b mut Backlog, today: Date) -> Result<Option<(usize, &'b Task)>> {
        let index = match self {
            Self::Add(NewTask { item, priority, category }) => {
                let mut other = table::into_row(json!({"category": category, "created": today}));
                other.retain(|_, value| !value.is_null());
                let (status, priority) = (Some("active".into()), priority.unwrap_or(DEFAULT_PRIORITY).into());
                backlog.tasks.push(Task { item: item.clone(), status, priority, other, ..Task::default() });
                backlog.assign_ids();
                backlog.tasks.len() - 1
            }
            Self::Update(update) => {
                backlog.assign_ids();
                let entry =
                    backlog.tasks.iter_mut().enumerate().find(|(_, task)| task.display_id() == update.id.trim());
                let (index, task) = entry.ok_or_else(|| {
                    Error::input(format!("there is no task `{}`", update.id))
                        .with_help("`harness backlog --all` lists them")
                })?;
                update.apply_to(task, today);
                index
            }
            Self::Summarise(summary) => {
                backlog.last_session = Some(Summary { date: Some(today.to_string()), ..summary.clone() });
                return Ok(None);
            }
        };
        Ok(backlog.tasks.get(index).map(|task| (index, task)))
    }
}

impl TaskUpdate {
    fn apply_to(&self, task: &mut Task, today: Date) {
        if let Some(priority) = self.priority {
            task.priority = priority.into();
        }
        let Some(status) = self.status else { return };
        task.status = json!(status).as_str().map(String::from);
        match status {
            TaskStatus::Completed => task.other.insert("completed_at".into(), json!(today)),
            TaskStatus::Active | TaskStatus::Deferred => task.other.remove("completed_at"),
        };
    }
}
