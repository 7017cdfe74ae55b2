//! Adds accepted proposals to the config.

use super::proposal::{Proposals, to_config_entry};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::formats::yaml;
use crate::host::project::Project;
use crate::util::text;

/// Adds the proposals called `names` to the config, which is created if needed. No other byte of it changes. Nothing is
/// written if a name is unknown.
pub fn accept_proposals(project: Project<'_>, proposals: &mut Proposals, names: &[String]) -> Result<()> {
    let Proposals { file, proposals } = proposals;
    let known_names: Vec<_> = proposals.iter().map(|proposal| proposal.name.clone()).collect();
    if let Some(name) = names.iter().find(|name| !known_names.contains(name)) {
        let help = match known_names.as_slice() {
            [] => "there is none to accept".into(),
            _ => format!("the proposals are {}", text::format_list(&known_names, 20)),
        };
        return Err(Error::input(format!("no proposal is named `{name}`")).with_help(help));
    }
    let is_selected = |proposal: &&mut super::Proposal| !proposal.accepted && names.contains(&proposal.name);
    let selected: Vec<_> = proposals.iter_mut().filter(is_selected).collect();
    if selected.is_empty() {
        return Ok(());
    }
    let mut config_text = project.read_for_edit(file)?.unwrap_or_default();
    for proposal in &selected {
        config_text =
            yaml::add_entry(file, &config_text, &["drift", "facts"], &proposal.name, to_config_entry(&proposal.fact))?;
        for claim in &proposal.claims {
            config_text = yaml::add_item(file, &config_text, &["drift", "claims"], &to_config_entry(claim))?;
        }
    }
    Config::parse(file, &config_text)?;
    project.write_edited(file, &config_text)?;
    selected.into_iter().for_each(|proposal| proposal.accepted = true);
    Ok(())
}
