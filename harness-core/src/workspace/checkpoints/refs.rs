//! Saves and restores branches and stashes.

use super::{RefName, RestoreOutcome, RestoredItem, SavedRef, Store, Transaction};
use crate::error::Result;
use crate::host::Command;
use crate::util::path;
use crate::workspace::repository::{self, Repository};
use crate::workspace::version::hash_content;

impl Transaction<'_> {
    /// Saves a pack of the objects that `commit` reaches and `kept_revisions` do not, and returns its hash. Without a
    /// pack, the commit can be restored until `git gc` deletes it.
    pub(crate) fn save_commits(
        &mut self,
        repository: Repository,
        commit: &str,
        kept_revisions: &[&str],
    ) -> Option<String> {
        let (store, host) = (self.store.clone(), repository.project.host);
        let arguments =
            [&["rev-list", "--objects", "--ignore-missing", commit, "--not"], kept_revisions, &["--"]].concat();
        let objects =
            store.is_enabled().then(|| repository.run(&arguments).ok())?.filter(|objects| !objects.is_empty())?;
        let staging = store.create_staging(commit).ok()?;
        // Git builds a pack in its object directory and renames it, which fails across file systems.
        let env = vec![
            ("GIT_OBJECT_DIRECTORY".into(), staging.directory.clone()),
            ("GIT_ALTERNATE_OBJECT_DIRECTORIES".into(), path::join(&repository.common_directory(), "objects")),
        ];
        let command = repository.build_command(&["pack-objects", "--quiet", &format!("{}/saved", staging.directory)]);
        let pack_id = host.run(&Command { stdin: objects.into(), env, ..command }).stdout;
        let pack = host.read(&format!("{}/saved-{}.pack", staging.directory, pack_id.trim())).ok()?;
        let hash = hash_content(&pack);
        self.save(&hash, &pack).ok().map(|()| hash)
    }
}

impl SavedRef {
    fn open_repository<'r>(&'r self, store: &Store<'r>) -> Repository<'r> {
        let root = Some(self.repository.as_str()).filter(|root| repository::is_root(store.project, root));
        Repository::new(store.project, root.unwrap_or(store.project.root))
    }

    /// Whether the ref, or the branch that an earlier `undo` created in its place, has its commit.
    pub(super) fn exists(&self, store: &Store) -> bool {
        let repository = self.open_repository(store);
        let has_commit = |branch: &str| {
            repository.run(&["merge-base", "--is-ancestor", &self.commit, &format!("refs/heads/{branch}")]).is_ok()
        };
        match &self.name {
            RefName::Branch(name) => has_commit(name) || has_commit(&self.to_fallback_name(name)),
            RefName::Stash(_) => repository.read_stashes().iter().any(|(id, _)| *id == self.commit),
        }
    }

    fn to_fallback_name(&self, name: &str) -> String {
        format!("{name}-restored-{}", self.commit.get(..7).unwrap_or_default())
    }

    pub(super) fn restore(&self, store: &Store, is_dry_run: bool) -> RestoredItem {
        let item = RestoredItem::new(self.name.to_string(), RestoreOutcome::Restored);
        match if is_dry_run { Ok(None) } else { self.write_ref(store) } {
            Ok(detail) => RestoredItem { detail, ..item },
            Err(error) => RestoredItem { outcome: RestoreOutcome::Failed, detail: Some(error.message), ..item },
        }
    }

    fn write_ref(&self, store: &Store) -> Result<Option<String>> {
        let (repository, commit) = (self.open_repository(store), self.commit.as_str());
        match self.pack.as_ref().map(|hash| store.read_object(hash)) {
            Some(Ok(pack)) => _ = repository.run_with_stdin(&["unpack-objects", "-q"], pack)?,
            Some(Err(error)) if repository.resolve_commit(commit).is_none() => return Err(error),
            _ => {}
        }
        let name = match &self.name {
            RefName::Stash(message) => return repository.run(&["stash", "store", "-m", message, commit]).map(|_| None),
            RefName::Branch(name) => name,
        };
        // A branch that has moved again since, or that is checked out, stays where it is.
        let is_unchanged_since =
            repository.resolve_commit(&format!("refs/heads/{name}@{{1}}")).as_deref() == Some(commit);
        let force = if is_unchanged_since { "--force" } else { "--no-force" };
        if repository.run(&["branch", force, "--", name, commit]).is_ok() {
            return Ok(None);
        }
        let fallback_name = self.to_fallback_name(name);
        repository.run(&["branch", "--", &fallback_name, commit])?;
        Ok(Some(format!(
            "as the branch {fallback_name}; `git reset --keep {fallback_name}` moves the current branch there"
        )))
    }
}
