//! Finds the config file, whose name may end in `.yaml` or `.yml` and use any letter case.

use super::FILE_NAME;
use super::policy_files::USER_CONFIG_DIRECTORY;
use crate::host::project::Project;
use crate::host::{FileKind, Host};
use crate::util::path;

/// [`FILE_NAME`] with the other YAML extension.
pub(crate) const ALTERNATIVE_FILE_NAME: &str = "startup-config.yml";

/// Whether a file called `name` is loaded as a config.
pub(crate) fn is_config_name(name: &str) -> bool {
    [FILE_NAME, ALTERNATIVE_FILE_NAME].iter().any(|accepted| accepted.eq_ignore_ascii_case(name))
}

/// Lists the names of the configs in `directory`, in order of precedence. Only the first is loaded.
pub(crate) fn list_config_names(host: &dyn Host, directory: &str) -> Vec<String> {
    let entries = host.list(directory).unwrap_or_default().into_iter();
    let configs = entries.filter(|entry| entry.kind != FileKind::Folder && is_config_name(&entry.name));
    let mut names: Vec<_> = configs.map(|entry| entry.name).collect();
    names.sort_by_key(|name| (name != FILE_NAME, name != ALTERNATIVE_FILE_NAME));
    names
}

/// Returns the name of the config in `directory`. The directory is listed only if it has no [`FILE_NAME`].
pub(crate) fn find_config_name(host: &dyn Host, directory: &str) -> Option<String> {
    let default_name = host.stat(&path::join(directory, FILE_NAME)).map(|_| FILE_NAME.into());
    default_name.or_else(|| list_config_names(host, directory).into_iter().next())
}

/// Returns the name of the project's config, or [`FILE_NAME`] if it has none.
pub(crate) fn get_config_name(project: Project<'_>) -> String {
    find_config_name(project.host, project.root).unwrap_or_else(|| FILE_NAME.into())
}

/// Returns the path of the user config relative to the home directory, with [`FILE_NAME`] if there is none.
pub(crate) fn get_user_config_file(project: Project<'_>) -> String {
    let name = find_config_name(project.host, &project.path(&format!("~/{USER_CONFIG_DIRECTORY}")));
    format!("{USER_CONFIG_DIRECTORY}/{}", name.as_deref().unwrap_or(FILE_NAME))
}
