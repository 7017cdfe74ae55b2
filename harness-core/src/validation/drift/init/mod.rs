//! Proposes facts and claims from the counts and versions in the documents that agree with the repository.

mod accept;
mod collections;
mod counts;
mod documents;
mod enums;
mod manifests;
mod proposal;
mod versions;

use std::collections::{BTreeMap, BTreeSet};

pub use self::accept::accept_proposals;
pub use self::proposal::{Proposal, Proposals, Statement};
use super::claims::ClaimChecker;
use super::facts::{self, Facts};
use super::files::ProjectFiles;
use crate::config::drift::{Claim, Drift, Fact};
use crate::error::Result;
use crate::host::project::Project;
use crate::util::glob::Glob;

/// A fact, and a statement that appears to be about it.
struct Candidate {
    /// The preferred name of the fact.
    name: String,
    fact: Fact,
    /// `count` or `value`.
    property: &'static str,
    statement: Statement,
    /// Claim patterns that match the statement, from the most general to the most specific.
    patterns: Vec<String>,
}

/// Proposes the facts and claims that `config` lacks. It writes nothing and runs no configured command. Every proposal
/// passes [`run_checks`](super::run_checks) on the project as it is.
pub fn propose_facts(project: Project<'_>, config: &Drift) -> Result<Proposals> {
    let files = ProjectFiles::new(project);
    let documents = documents::read_documents(&files, config)?;
    let mut candidates = versions::find_candidates(&files, &documents)?;
    candidates.extend(counts::find_candidates(&files, &documents)?);
    for Candidate { statement, patterns, .. } in &mut candidates {
        let document = documents.iter().find(|document| document.file == statement.file);
        patterns.retain(|pattern| !document.is_some_and(|document| document.matches_history(pattern)));
    }
    let mut groups: Vec<Vec<Candidate>> = Vec::new();
    for candidate in
        candidates.into_iter().filter(|candidate| !config.facts.values().any(|fact| *fact == candidate.fact))
    {
        match groups.iter_mut().find(|group| group.first().is_some_and(|first| first.fact == candidate.fact)) {
            Some(group) => group.push(candidate),
            None => groups.push(vec![candidate]),
        }
    }
    let mut used_names: BTreeSet<_> = config.facts.keys().cloned().collect();
    let mut proposals = Vec::new();
    for group in groups {
        proposals.extend(build_proposal(&files, config, group, &used_names)?.inspect(|proposal| {
            used_names.insert(proposal.name.clone());
        }));
    }
    Ok(Proposals { file: crate::config::location::get_config_name(project), proposals })
}

/// Keeps each statement of `group` that has a pattern with no incorrect match in its document.
fn build_proposal(
    files: &ProjectFiles<'_>,
    config: &Drift,
    group: Vec<Candidate>,
    used_names: &BTreeSet<String>,
) -> Result<Option<Proposal>> {
    let Some(first) = group.first() else { return Ok(None) };
    let (fact, property) = (first.fact.clone(), first.property);
    let mut names =
        std::iter::once(first.name.clone()).chain((2_usize..).map(|number| format!("{}_{number}", first.name)));
    let name = names.find(|name| !used_names.contains(name)).unwrap_or_default();
    let Ok(derived) = facts::derive_fact(files, &name, &fact) else { return Ok(None) };
    let value = match property {
        "count" => derived.items.len().to_string(),
        _ => derived.items.keys().next().cloned().unwrap_or_default(),
    };
    let facts = Facts::from([(name.clone(), derived)]);
    let checker = ClaimChecker::new(files, config, &facts);
    let build_claim = |pattern: &str, files| Claim {
        files,
        equals: format!("{name}.{property}"),
        pattern: Some(pattern.into()),
        section: None,
        column: None,
        set_column: None,
        exclude: Vec::new(),
        except: Vec::new(),
    };
    let mut files_by_pattern = BTreeMap::<String, Vec<Glob>>::new();
    let mut statements = Vec::new();
    for Candidate { statement, patterns, .. } in group {
        let Ok(file) = Glob::new(&statement.file) else { continue };
        let is_selected = |pattern: &String| files_by_pattern.get(pattern).is_some_and(|files| files.contains(&file));
        let passes = |pattern: &String| {
            let outcome = checker.check_claim(&build_claim(pattern, vec![file.clone()]));
            outcome.is_ok_and(|outcome| outcome.statement_count > 0 && outcome.mismatches.is_empty())
        };
        if !patterns.iter().any(is_selected) {
            let Some(pattern) = patterns.into_iter().find(passes) else { continue };
            files_by_pattern.entry(pattern).or_default().push(file);
        }
        statements.push(statement);
    }
    statements.dedup();
    let claims: Vec<_> = files_by_pattern.into_iter().map(|(pattern, files)| build_claim(&pattern, files)).collect();
    (!claims.is_empty()).then(|| Proposal::new(name, value, fact, claims, statements)).transpose()
}

/// Escapes the regex syntax in `text`, and nothing else, so that a proposed pattern stays readable.
fn escape_pattern(text: &str) -> String {
    text.chars().flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// Returns a fact over the files that match `pattern`; `None` if that is not a valid glob.
fn build_file_fact(pattern: &str) -> Option<Fact> {
    Some(Fact { files: vec![Glob::new(pattern).ok()?], ..Fact::default() })
}

/// Converts `text` to a fact name, such as `next_js` for `Next.js`.
fn to_fact_name(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}
