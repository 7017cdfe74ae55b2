//! Keeps a repository's symbolic links from redirecting a write to a file outside its working tree.

use crate::error::{Error, Result};
use crate::host::git::Git;
use crate::host::project::{Project, STATE_DIRECTORY};
use crate::util::path;

impl Project<'_> {
    /// Fails if a write to `file` would leave the working tree, or enter `.git`, through a symbolic link that git
    /// tracks. An untracked link was created by the user, so it may lead anywhere.
    pub(crate) fn check_write_target(&self, file: &str) -> Result<()> {
        let file = self.path(file);
        // The host follows no link in the state directory, and the links in a home directory are the user's.
        let is_exempt = path::strip_directory_prefix(&self.path(STATE_DIRECTORY), &file).is_some()
            || self.home_directory().as_deref() == Some(self.root);
        let Some(git) = (!is_exempt).then(|| Git::discover(*self)).flatten() else { return Ok(()) };
        let target = self.host.resolve(&file);
        let is_in_working_tree = path::strip_directory_prefix(&self.host.resolve(git.repository_root), &target)
            .is_some_and(|relative| !relative.split('/').any(|name| name.eq_ignore_ascii_case(".git")));
        if is_in_working_tree {
            return Ok(());
        }
        let is_below_root = |entry: &&str| {
            path::strip_directory_prefix(git.repository_root, entry).is_some_and(|relative| !relative.is_empty())
        };
        let Some(link) = path::ancestors(&file).take_while(is_below_root).find(|entry| self.is_tracked_link(entry))
        else {
            return Ok(());
        };
        let message = format!("this tracked symbolic link redirects a write to `{target}`, outside the working tree");
        Err(Error::config(message)
            .in_file(self.relative_path(link))
            .with_help("delete the link, or untrack it with `git rm --cached` if it is yours"))
    }

    /// Whether `entry` is a symbolic link that git tracks. If git fails, a link counts as tracked.
    fn is_tracked_link(&self, entry: &str) -> bool {
        let (parent, name) = (self.host.resolve(path::parent(entry).unwrap_or(entry)), path::file_name(entry));
        let is_tracked = |git: Git<'_>| {
            !git.run(&["ls-files", "--", &format!(":(literal,icase){name}")]).is_ok_and(|names| names.is_empty())
        };
        self.host.resolve(entry) != path::join(&parent, name)
            && !path::ancestors(&parent).any(|directory| path::file_name(directory) == ".git")
            && Git::discover(Project { root: &parent, ..*self }).is_some_and(is_tracked)
    }
}
