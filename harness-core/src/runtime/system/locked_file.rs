//! A JSON file that is updated under an exclusive lock, and is not corrupted if the process is killed.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};

use serde::de::IgnoredAny;

use crate::error::Result;
use crate::runtime::system;
use crate::runtime::system::state_links::{self, WriteMode};

/// A write of up to one page is atomic.
const PAGE_SIZE: usize = 4096;
const SIZE_LIMIT: u64 = 16 << 20;

/// A JSON file, locked until this is dropped.
///
/// It is rewritten in place, because replacing a file makes some file systems flush it, which takes longer than a whole
/// hook call.
pub(crate) struct LockedFile {
    path: String,
    file: File,
    length: usize,
    /// The last completely written content; empty for a new file.
    pub content: Vec<u8>,
}

impl LockedFile {
    /// Waits for the lock and reads the file.
    pub(crate) fn open(path: String) -> Result<Self> {
        let file = state_links::open_for_writing(&path, WriteMode::Overwrite)?;
        system::lock_file(&file, &path)?;
        let mut content = Vec::with_capacity(PAGE_SIZE);
        (&file).take(SIZE_LIMIT).read_to_end(&mut content).map_err(|error| system::io_error(&path, error))?;
        let length = content.len();
        if length >= PAGE_SIZE
            && let Ok(backup) = fs::read(backup_path(&path))
            && serde_json::from_slice::<IgnoredAny>(&content).is_err()
        {
            content = backup;
        }
        Ok(Self { path, file, length, content })
    }

    /// Replaces the file's content with `content`.
    pub(crate) fn replace_content(mut self, mut content: Vec<u8>) -> Result<()> {
        let length = content.len();
        // Padding with spaces overwrites the old content, so the file is valid JSON before it is truncated.
        content.resize(length.max(self.length), b' ');
        let backup = (content.len() > PAGE_SIZE).then(|| backup_path(&self.path));
        let mut write = || {
            if let Some(backup) = &backup {
                state_links::reject_links(backup)?;
                fs::write(backup, &self.content)?;
            }
            self.file.rewind()?;
            self.file.write_all(&content)?;
            if length < content.len() {
                self.file.set_len(length as u64)?;
            }
            backup.as_ref().map_or(Ok(()), fs::remove_file)
        };
        write().map_err(|error| system::io_error(&self.path, error))
    }
}

/// Returns the file that keeps the old content during a non-atomic write.
fn backup_path(path: &str) -> String {
    format!("{path}.previous")
}
