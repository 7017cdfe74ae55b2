//! Copies everything from one store to another.

use std::collections::BTreeMap;
use std::fmt;

use super::Store;
use super::database::Database;
use crate::config::store::{Location, is_database_name};
use crate::config::tiers::BACKLOG_FILE;
use crate::continuity::store::{StoreContents, files};
use crate::error::{Error, ErrorKind, Result};
use crate::runtime::Harness;

/// The source or the target of a copy.
pub(in crate::runtime) enum StoreEndpoint<'a> {
    Directory(Harness),
    Database(Store<'a>),
}

/// The result of a copy.
pub(in crate::runtime) struct CopyStats {
    /// The row count of each non-empty table, and the number of `records`.
    pub counts: BTreeMap<String, usize>,
    /// Commands and settings from a shared server that the user has not approved.
    pub unapproved: Vec<String>,
}

impl Harness {
    /// Resolves `name`, a URL or a path. A path that does not exist is a database or a directory according to its
    /// extension.
    pub(in crate::runtime) fn resolve_endpoint(&self, name: &str) -> Result<StoreEndpoint<'_>> {
        let project = self.project();
        Ok(match Location::parse(name)? {
            Location::File(path)
                if project.is_directory(&path) || !(project.is_file(&path) || is_database_name(&path)) =>
            {
                StoreEndpoint::Directory(Self::from_root(project.path(&path)))
            }
            location => StoreEndpoint::Database(self.build_store(location)),
        })
    }
}

impl StoreEndpoint<'_> {
    /// Copies this store into `target`. If `is_active_target` is set, the copied commands would run in this project, so
    /// unapproved ones are an error.
    pub(crate) fn copy_to(&self, target: &Self, replace: bool, is_active_target: bool) -> Result<CopyStats> {
        let (mut source, contents, unapproved) = match self {
            Self::Directory(harness) => {
                let project = harness.project();
                if ![&crate::config::location::get_config_name(project), BACKLOG_FILE, files::TABLE_DUMP_FILE]
                    .iter()
                    .any(|file| project.is_file(file))
                {
                    return Err(Error::new(ErrorKind::NotFound, "the directory contains no config or backlog")
                        .in_file(project.root));
                }
                (None, files::read(project)?, Vec::new())
            }
            Self::Database(store) => {
                let mut database = store.open()?;
                let contents = database.read_contents()?;
                let unapproved = store.build_snapshot(contents.clone()).build_layer("/").unapproved;
                (Some(database), contents, unapproved)
            }
        };
        let target_requires_approval = matches!(target, Self::Database(store) if store.location.is_shared());
        let unapproved = if target_requires_approval { Vec::new() } else { unapproved };
        if is_active_target && !unapproved.is_empty() {
            let error = Error::input(
                "the store contains commands that you have not approved, and that would run in this project",
            );
            return Err(error
                .in_file(self.to_string())
                .with_help(format!("run `harness store approve --url '{self}'`")));
        }
        // A read-only user cannot assign an id. That export is imported like one from another database.
        let source_id = match (&mut source, target) {
            (Some(database), Self::Directory(harness)) => {
                database.ensure_database_id(harness.project().host.now()).ok()
            }
            _ => None,
        };
        let mut record_count = 0;
        let mut copy_records = |write: &mut dyn FnMut(&[String]) -> Result<()>| {
            let on_batch = |lines: &[String]| write(lines).map(|()| record_count += lines.len());
            match (self, &mut source) {
                (Self::Directory(harness), _) => harness.read_local_records(on_batch),
                (_, database) => database.as_mut().map_or(Ok(()), |database| database.read_records(on_batch)),
            }
        };
        match target {
            Self::Directory(harness) => {
                let write = if is_active_target { files::merge_into_project } else { files::write };
                write(harness.project(), &contents, source_id.as_deref(), replace)?;
                copy_records(&mut harness.create_log_writer()?)?;
            }
            Self::Database(store) => {
                let mut database = store.open_or_create()?;
                self.merge_into(&mut database, &contents, replace)?;
                copy_records(&mut |lines| database.add_records(lines))?;
            }
        }
        let counts = contents.0.into_iter().map(|(name, table)| (name, table.rows.len()));
        let counts = counts.chain([("records".into(), record_count)]).filter(|(_, count)| *count > 0).collect();
        Ok(CopyStats { counts, unapproved })
    }

    /// Merges `contents`, read from this store, into `database`. Of that database's own export, only edits are merged.
    fn merge_into(&self, database: &mut Database, contents: &StoreContents, replace: bool) -> Result<()> {
        if let Self::Directory(harness) = self
            && let Some(database_id) = database.find_database_id()?
            && let Some(base) = files::read_base(harness.project(), &database_id)?
        {
            database.merge_edits(&base, contents, replace)?;
            return if base == *contents {
                Ok(())
            } else {
                files::write_base(harness.project(), contents, &database_id)
            };
        }
        database.merge_contents(contents, replace)
    }
}

impl fmt::Display for StoreEndpoint<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Directory(harness) => out.write_str(&harness.root),
            Self::Database(store) => store.location.fmt(out),
        }
    }
}
