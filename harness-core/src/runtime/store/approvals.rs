//! The commands and settings from shared servers that the user has approved. The full text is stored instead of a hash,
//! so no other text can collide with an approved one.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Store;
use crate::config::policy_files::USER_CONFIG_DIRECTORY;
use crate::error::{Error, Optional, Result};
use crate::formats::json;

/// The list last displayed to the user. Approvals refer to this list, because the server's content may have changed
/// since.
const DISPLAYED_LIST_FILE: &str = "shown.json";
const APPROVALS_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct ApprovalsFile {
    version: u32,
    /// The approved texts, keyed by server URL.
    texts: BTreeMap<String, BTreeSet<String>>,
}

impl Store<'_> {
    /// Returns the approved texts, or `None` for a database that needs no approval.
    pub(super) fn load_approved_texts(&self) -> Option<BTreeSet<String>> {
        let stored = || self.load_approvals().ok()?.texts.remove(&self.location.to_string());
        self.location.is_shared().then(|| stored().unwrap_or_default())
    }

    /// Records `texts` as the list last displayed to the user.
    pub(crate) fn save_displayed_list(&self, texts: &[String]) -> Result<()> {
        self.project.save_json(&self.state_path(DISPLAYED_LIST_FILE), &(APPROVALS_VERSION, texts))
    }

    /// Approves the texts at the 1-based `numbers` in the list last displayed, or every text in it if `all` is set.
    pub(crate) fn approve_texts(&self, numbers: &[usize], all: bool) -> Result<Vec<String>> {
        let stored = self.project.load_json::<(u32, Vec<String>)>(&self.state_path(DISPLAYED_LIST_FILE));
        let (_, displayed) = stored.filter(|(version, _)| *version == APPROVALS_VERSION).unwrap_or_default();
        let not_listed_error =
            |message: String| Error::input(message).with_help("run `harness store approve` to see the list");
        let select_text = |number: &usize| {
            let text = number.checked_sub(1).and_then(|index| displayed.get(index));
            text.cloned().ok_or_else(|| not_listed_error(format!("the last displayed list has no entry {number}")))
        };
        let texts = if all { displayed.clone() } else { numbers.iter().map(select_text).collect::<Result<_>>()? };
        if texts.is_empty() {
            return Err(not_listed_error("the last displayed list has nothing to approve".into()));
        }
        let _lock = self.project.host.lock(&(self.approvals_file() + ".lock"))?;
        let mut approvals = self.load_approvals()?;
        approvals.texts.entry(self.location.to_string()).or_default().extend(texts.clone());
        self.project.save_json(&self.approvals_file(), &approvals)?;
        self.project.host.set_mode(&self.approvals_file(), 0o600).map(|()| texts)
    }

    /// The file is shared by all of the user's projects, so an unreadable one is an error and is never overwritten.
    fn load_approvals(&self) -> Result<ApprovalsFile> {
        let file = self.approvals_file();
        let Some(bytes) = self.project.read(&file).optional()? else {
            return Ok(ApprovalsFile { version: APPROVALS_VERSION, texts: BTreeMap::new() });
        };
        match json::parse::<ApprovalsFile>(&bytes) {
            Ok(approvals) if approvals.version == APPROVALS_VERSION => Ok(approvals),
            Ok(_) => Err(Error::config("this file was written by a newer version of harness")
                .in_file(file)
                .with_help("upgrade harness")),
            Err(error) => Err(error.in_file(file).with_help("fix the file, or delete it and approve again")),
        }
    }

    fn approvals_file(&self) -> String {
        let in_home =
            self.project.home_directory().map(|home| format!("{home}/{USER_CONFIG_DIRECTORY}/approved-commands.json"));
        in_home.unwrap_or_else(|| self.state_path("approved-commands.json"))
    }
}
