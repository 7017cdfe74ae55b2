//! Checks that referenced files still state their facts.

use std::collections::BTreeMap;

use super::table::{self, StoreContents};
use crate::host::project::Project;

/// Returns `key=value in file` for each referenced file that exists and contains none of its fact's `display_forms`.
pub(crate) fn find_stale_facts(project: Project<'_>, contents: &StoreContents) -> Vec<String> {
    let facts = contents.rows("system_facts").iter().map(|fact| (table::get_text(fact, "fact_key"), fact));
    let facts: BTreeMap<_, _> = facts.collect();
    let mut files = BTreeMap::new();
    let describe_if_stale = |reference| {
        let (key, file) = (table::get_text(reference, "fact_key"), table::get_text(reference, "file_name"));
        let fact = facts.get(&key)?;
        let read = || project.read_text(&file).ok().map(|content| content.to_lowercase());
        let content = files.entry(file.clone()).or_insert_with(read).as_ref()?;
        let is_stated =
            table::get_list(fact, "display_forms", '\n').iter().any(|form| content.contains(&form.to_lowercase()));
        (!is_stated).then(|| format!("{key}={} in {file}", table::get_text(fact, "fact_value")))
    };
    contents.rows("fact_references").iter().filter_map(describe_if_stale).collect()
}
