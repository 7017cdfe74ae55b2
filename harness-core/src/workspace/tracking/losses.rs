//! Turns the changes that a tracker saw into checkpoints, and finds the work that calls destroyed.

use std::collections::{BTreeMap, BTreeSet};

use super::journal::TrackedFile;
use super::timeline::Call;
use super::tracker::Tracker;
use super::{Loss, Owner, Transition, watch_list};
use crate::util::path;
use crate::workspace::checkpoints::{CheckpointKind, Record, SavedFile};
use crate::workspace::{Version, is_under};

const MAX_COMPARED_SIZE: u64 = 1 << 20;

fn list_words(content: &[u8]) -> BTreeSet<&[u8]> {
    content.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

impl Tracker<'_, '_> {
    /// Stores the journal and the checkpoints, and returns the losses of work that is not the session's.
    pub(crate) fn finish(mut self) -> Vec<Loss> {
        let transitions = std::mem::take(&mut self.transitions);
        self.carry_ownership(&transitions);
        let workspace = self.workspace;
        let new_hashes: BTreeSet<_> = transitions.iter().filter_map(|transition| transition.after.hash()).collect();
        let rewritten_paths = self.list_rewritten_paths(&transitions);
        let mut records: BTreeMap<String, (Record, Loss)> = BTreeMap::new();
        let mut results: BTreeMap<&str, Vec<SavedFile>> = BTreeMap::new();
        let mut uncertain_calls = BTreeSet::new();
        let new_entry = |call: &Call| {
            let loss = Loss { checkpoint: call.id.clone(), ..Loss::default() };
            (workspace.new_record(call, CheckpointKind::Write), loss)
        };
        for transition in &transitions {
            let (Some(call), Some(file)) = (&transition.call, self.journal.files.get(&transition.path)) else {
                continue;
            };
            let Transition { path, before, after, was_clean, is_expected, is_reverted, .. } = transition;
            if file.is_clean && *was_clean {
                continue;
            }
            // With no end event, new content may as well be the user's, which `undo` must not overwrite.
            if !call.has_end_event && !after.is_empty() && !file.is_clean && !call.names_path(path) {
                continue;
            }
            let is_moved = call.moves.iter().any(|(source, _)| is_under(source, path))
                || before.hash().is_some_and(|hash| new_hashes.contains(hash));
            let is_gone = after.is_empty() || file.is_clean || *is_expected || rewritten_paths.contains(path.as_str());
            let had_content = !before.is_empty() || *before != Version::Absent && *after == Version::Absent;
            let is_lost = had_content && is_gone && !is_moved && !self.preserved_paths.contains(path);
            let (record, loss) = records.entry(call.id.clone()).or_insert_with(|| new_entry(call));
            if !file.is_clean && !after.is_empty() {
                let result = SavedFile { after: Some(after.clone()), ..SavedFile::new(path, &Version::Absent) };
                results.entry(call.id.as_str()).or_default().push(result);
            }
            if !call.has_end_event && !after.is_empty() && !file.is_clean {
                // The content is kept, but not as something that `undo` may replace.
                uncertain_calls.insert(call.id.clone());
                continue;
            }
            let private_directories = file.private_directories.clone();
            record.files.push(SavedFile {
                after: Some(after.clone()),
                is_lost,
                private_directories,
                ..SavedFile::new(path, before)
            });
            if is_lost {
                record.kind = CheckpointKind::Destructive;
            }
            if is_lost
                && !was_clean
                && !is_reverted
                && !before.is_empty()
                && transition.previous_owner != Owner::Session
            {
                let list = if workspace.store.contains(before) { &mut loss.restorable } else { &mut loss.unsaved };
                list.push(workspace.project.relative_path(path).into());
            }
        }
        for (call, saved_ref, is_own) in std::mem::take(&mut self.lost_refs) {
            let (record, loss) = records.entry(call.id.clone()).or_insert_with(|| new_entry(&call));
            record.kind = CheckpointKind::Destructive;
            let list = if workspace.store.is_enabled() { &mut loss.restorable } else { &mut loss.unsaved };
            list.extend((!is_own).then(|| saved_ref.name.to_string()));
            record.refs.push(saved_ref);
        }
        // Restoring a destructive call's checkpoint undoes it, so what it wrote needs a checkpoint of its own.
        let destructive_records = records
            .values()
            .filter(|(record, _)| record.kind == CheckpointKind::Destructive || uncertain_calls.contains(&record.id));
        let result_records = destructive_records.filter_map(|(record, _)| {
            let (call, files) = (record.call.clone(), results.remove(record.id.as_str())?);
            Some(Record { call, files, ..Record::new(workspace, CheckpointKind::Write, record.time + 1) })
        });
        let result_records: Vec<_> = result_records.collect();
        let call_records = records.values().map(|(record, _)| record);
        let has_content = |record: &&Record| !record.files.is_empty() || !record.refs.is_empty();
        self.flush(call_records.filter(has_content).chain(&result_records));
        let losses = records.into_values().map(|(_, loss)| loss);
        losses.filter(|loss| !loss.restorable.is_empty() || !loss.unsaved.is_empty()).collect()
    }

    /// Gives content that was moved, or that came back from a stash or a checkpoint, the owner that it had.
    fn carry_ownership(&mut self, transitions: &[Transition]) {
        let mut owners_by_path = BTreeMap::new();
        for transition in transitions.iter().filter(|transition| !transition.was_clean) {
            owners_by_path.insert(transition.path.as_str(), transition.previous_owner);
            let is_gone = self.journal.files.get(&transition.path).is_some_and(|file| file.is_clean);
            if let Some(hash) = transition.before.hash().filter(|_| is_gone || transition.after.is_empty()) {
                self.journal.retire_version(hash, transition.previous_owner);
            }
        }
        let owners_by_hash: BTreeMap<_, _> = self.journal.retired.iter().cloned().collect();
        for Transition { path, before, after, call, .. } in
            transitions.iter().filter(|transition| !transition.after.is_empty())
        {
            let find_source_owner = |(source, destination): &(String, Option<String>)| {
                let rest = path::strip_directory_prefix(destination.as_ref()?, path)?;
                owners_by_path.get(path::join(source, rest).as_str()).copied()
            };
            let moved_owner = call.iter().flat_map(|call| &call.moves).filter_map(find_source_owner).max();
            let earlier_owner = after.hash().and_then(|hash| owners_by_hash.get(hash)).copied();
            let restores = call.as_ref().is_some_and(|call| call.restores);
            let is_fresh = before.is_empty() || matches!(before, Version::Committed { .. });
            self.journal.update_file(path, |file| match earlier_owner.max(moved_owner) {
                Some(Owner::Session) if restores && is_fresh => file.owner = Owner::Session,
                Some(owner) => {
                    file.owner = file.owner.max(owner);
                    file.edit.take_if(|_| restores && owner == Owner::Foreign);
                }
                None => {}
            });
        }
    }

    /// Other people's files that a script replaced with content that lacks most of their uncommitted words. A formatter
    /// keeps those.
    fn list_rewritten_paths<'p>(&self, transitions: &'p [Transition]) -> BTreeSet<&'p str> {
        let is_candidate = |transition: &&Transition| {
            let Transition { path, before, after, call, previous_owner, .. } = transition;
            // An ignored file that scripts rewrite, such as a database, is state rather than someone's text.
            let is_text = |file: &TrackedFile| !file.is_clean && (!file.is_ignored || path.contains(".env"));
            call.as_ref().is_some_and(|call| call.is_script && call.has_end_event && !call.names_path(path))
                && *previous_owner != Owner::Session
                && [before, after].iter().all(|version| (1..=MAX_COMPARED_SIZE).contains(&version.size()))
                && self.journal.files.get(path).is_some_and(is_text)
        };
        let candidates: Vec<_> = transitions.iter().filter(is_candidate).collect();
        let head_versions: Vec<_> =
            candidates.iter().map(|transition| self.get_head_version(&transition.path)).collect();
        let versions: Vec<_> =
            candidates.iter().map(|transition| transition.path.as_str()).zip(&head_versions).collect();
        let (store, committed_files) = (&self.workspace.store, self.workspace.store.read_committed_files(&versions));
        let is_rewritten = |(transition, head): &(&&Transition, &Version)| {
            let read = |version: &Version| store.read_object(version.hash()?).ok();
            let Some((old, new)) = read(&transition.before).zip(read(&transition.after)) else { return false };
            let committed = committed_files.as_ref().ok().and_then(|files| files.get(&transition.path, head));
            let (_, committed_content) = committed.unwrap_or_default();
            let added_words = &list_words(&old) - &list_words(&committed_content);
            added_words.intersection(&list_words(&new)).count() * 4 < added_words.len()
        };
        candidates
            .iter()
            .zip(&head_versions)
            .filter(is_rewritten)
            .map(|(transition, _)| transition.path.as_str())
            .collect()
    }

    fn flush<'r>(&mut self, records: impl Iterator<Item = &'r Record>) {
        let (workspace, host) = (self.workspace, self.host());
        let Some(transaction) = &mut self.transaction else { return };
        // Only a scan proves that a file is still clean, and it is cheap to infer such an entry again.
        if self.journal.is_complete && self.is_scanned {
            let unneeded = self.journal.files.iter().filter(|(_, file)| file.is_clean && file.edit.is_none());
            let paths: Vec<_> = unneeded.map(|(path, _)| path.clone()).collect();
            paths.iter().for_each(|path| self.journal.set_file(path, None));
        }
        // The checkpoint goes first: after a kill, the next update finds the same changes again.
        let result = (records.into_iter().try_for_each(|record| transaction.append(record)))
            .and_then(|()| self.journal.flush(host, &workspace.session_file("journal")))
            .and_then(|()| {
                watch_list::update(host, &workspace.session_file("watch"), workspace.project.root, &self.journal)
            });
        transaction.report(result);
    }
}
