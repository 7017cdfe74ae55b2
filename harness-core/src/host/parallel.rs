//! Runs independent tasks on the workers that a [`Host`] provides.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::Host;

impl dyn Host + '_ {
    /// Applies `task` to every item on up to `max_workers` workers, and returns the results in input order.
    pub(crate) fn map_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        max_workers: usize,
        task: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let worker_count = max_workers.min(items.len());
        if worker_count <= 1 {
            return items.iter().map(task).collect();
        }
        let (next_index, results) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(items.len())));
        self.run_workers(worker_count, &|| {
            let indexes = std::iter::repeat_with(|| next_index.fetch_add(1, Ordering::Relaxed));
            let finished: Vec<_> = indexes.map_while(|index| Some((index, task(items.get(index)?)))).collect();
            results.lock().unwrap_or_else(PoisonError::into_inner).extend(finished);
        });
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
