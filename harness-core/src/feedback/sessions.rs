//! Per-session aggregation of decision log records.

use std::collections::HashMap;

use jiff::Timestamp;

use super::Record;

/// Maps each distinct name to a small integer id.
#[derive(Default)]
pub(super) struct NameInterner {
    ids: HashMap<String, usize>,
}

impl NameInterner {
    pub(crate) fn intern_name(&mut self, name: &str) -> usize {
        let next_id = self.ids.len();
        self.get(name).unwrap_or_else(|| *self.ids.entry(name.into()).or_insert(next_id))
    }

    pub(crate) fn get(&self, name: &str) -> Option<usize> {
        self.ids.get(name).copied()
    }
}

/// A value for each session id, with the session's start time.
pub(super) struct SessionMap<T>(HashMap<String, (Timestamp, T)>);

impl<T> Default for SessionMap<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Default> SessionMap<T> {
    pub(crate) fn update_session(&mut self, record: &Record, change: impl FnOnce(&mut T)) {
        let (start_time, value) = match self.0.get_mut(&record.session) {
            Some(existing) => existing,
            None => self.0.entry(record.session.clone()).or_insert((record.time, T::default())),
        };
        *start_time = record.time.min(*start_time);
        change(value);
    }

    /// Returns each session's id, start time and value, newest first.
    pub(crate) fn list_newest_first(&self) -> Vec<(&str, Timestamp, &T)> {
        let mut sessions: Vec<_> =
            self.0.iter().map(|(id, (start_time, value))| (id.as_str(), *start_time, value)).collect();
        sessions.sort_unstable_by_key(|(id, start_time, _)| std::cmp::Reverse((*start_time, *id)));
        sessions
    }
}
