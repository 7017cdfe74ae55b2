//! Adds a constraint or updates an existing one.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::DocumentEditor;
use crate::error::{Error, Result};
use crate::host::project::Project;
use crate::util::glob::Glob;
use crate::util::text::collapse_whitespace;
use crate::validation::constraints::parse::{Document, SectionKind};
use crate::validation::constraints::slot::{Enforcement, Scope, Slot, SlotKind, SlotLayout};

/// A constraint to add, or the fields to set in the existing constraint named `name`. Omitted fields are unchanged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Change")]
pub struct ConstraintChange {
    /// The heading of the constraint.
    pub name: String,
    /// The condition that must be true. Required for a new constraint.
    pub rule: Option<String>,
    /// How the rule is verified. Defaults to `deterministic` if `tool` is given, otherwise to `unverified` for a new
    /// constraint.
    pub enforcement: Option<Enforcement>,
    /// A shell command whose exit code determines the result.
    pub tool: Option<String>,
    /// The scopes in which the constraint is verified. Defaults to `pr` for a new constraint.
    pub scopes: Vec<Scope>,
    /// Patterns for the files that the constraint applies to.
    pub files: Vec<Glob>,
}

/// The result of applying a change in memory, before the file is written.
#[derive(Clone, Debug)]
pub struct EditedDocument {
    /// The new content of the file.
    pub text: String,
    /// The document parsed from `text`.
    pub document: Document,
    /// The constraint after the change.
    pub slot: Slot,
    /// Whether the constraint is new.
    pub added: bool,
}

impl ConstraintChange {
    /// Applies the change to the content of `file` without writing it. Fails if the new text does not parse back to the
    /// requested fields.
    pub fn apply(&self, project: Project<'_>, file: &str) -> Result<EditedDocument> {
        let mut editor = DocumentEditor::open(project, file)?;
        let existing = editor.document.find_constraint(&self.name).cloned();
        let expected_slot_count = editor.document.slots.len() + usize::from(existing.is_none());
        let fields = self.build_fields(existing.as_ref())?;
        match &existing {
            Some(slot) => {
                update_constraint(&mut editor, slot, &fields).map_err(|error| error.in_file(file).at_line(slot.line))?
            }
            None => add_constraint(&mut editor, &collapse_whitespace(&self.name), &fields),
        }
        let text = editor.apply_splices();
        let document = Document::parse(file, &text)?;
        let round_trips = |slot: &&Slot| {
            document.slots.len() == expected_slot_count
                && fields.iter().all(|(name, value)| slot.source.get_field(&name.to_lowercase()) == Some(value))
        };
        let slot = document.find_constraint(&self.name).filter(round_trips).cloned().ok_or_else(|| {
            Error::input("the constraint would not read back as it was given")
                .with_help("put any Markdown syntax in backticks")
        })?;
        Ok(EditedDocument { text, document, slot, added: existing.is_none() })
    }

    /// Returns the fields to write, in conventional order.
    fn build_fields(&self, existing: Option<&Slot>) -> Result<Vec<(&'static str, String)>> {
        let is_new = existing.is_none();
        let rule = self.rule.as_deref().map(collapse_whitespace).filter(|rule| !rule.is_empty());
        let tool = self.tool.as_deref().map(str::trim).filter(|tool| !tool.is_empty());
        let input_error = |message: &str, help: &str| Err(Error::input(message).with_help(help));
        if self.name.trim().is_empty() {
            return input_error("a constraint needs a name", "give --name");
        } else if is_new && rule.is_none() {
            return input_error(
                &format!("`{}` is new, so it needs a rule", collapse_whitespace(&self.name)),
                "give --rule",
            );
        } else if tool.is_some_and(|tool| tool.contains('\n')) {
            return input_error("`tool` must be a single line", "move a multi-line command into a script");
        } else if self.scopes.contains(&Scope::Gc) {
            return input_error("`gc` is not a constraint's scope", "use `weekly`");
        }
        let gains_tool = tool.is_some() && !existing.is_some_and(|slot| slot.enforcement.runs_tool());
        let implied =
            if gains_tool { Some(Enforcement::Deterministic) } else { is_new.then_some(Enforcement::Unverified) };
        let enforcement = self.enforcement.or(implied);
        let no_tool = if enforcement == Some(Enforcement::Agent) { "agent review" } else { "none yet" };
        let joined =
            |items: Vec<String>, separator: &str| Some(items.join(separator)).filter(|joined| !joined.is_empty());
        let fields = [
            ("Rule", rule),
            ("Enforcement", enforcement.map(|enforcement| enforcement.to_string())),
            ("Tool", tool.map(format_code_span).or(is_new.then(|| no_tool.into()))),
            (
                "Scope",
                joined(self.scopes.iter().map(Scope::to_string).collect(), " + ").or(is_new.then(|| "pr".into())),
            ),
            ("Files", joined(self.files.iter().map(|glob| format_code_span(glob.as_str())).collect(), ", ")),
        ];
        let fields: Vec<_> = fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        if fields.is_empty() {
            input_error("there is nothing to change", "give --tool, --enforcement or another field")
        } else {
            Ok(fields)
        }
    }
}

fn format_code_span(code: &str) -> String {
    let max_backtick_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (delimiter, pad) = ("`".repeat(max_backtick_run + 1), if max_backtick_run > 0 { " " } else { "" });
    format!("{delimiter}{pad}{code}{pad}{delimiter}")
}

fn format_bullet(name: &str, value: &str) -> String {
    format!("\n- **{name}**: {value}")
}

fn add_constraint(editor: &mut DocumentEditor, name: &str, fields: &[(&str, String)]) {
    let block =
        format!("### {name}\n{}", fields.iter().map(|(name, value)| format_bullet(name, value)).collect::<String>());
    match editor.document.find_section(SectionKind::Slots(SlotKind::Constraint)).cloned() {
        Some(section) => editor.append_paragraph(&section, &block),
        None => {
            let next = editor.document.sections.first().map(|section| section.start);
            editor.add_section(next, &format!("## Constraints\n\n{block}"));
        }
    }
}

fn update_constraint(editor: &mut DocumentEditor, slot: &Slot, fields: &[(&str, String)]) -> Result<()> {
    let find_field_index =
        |name: &str| slot.source.fields.iter().position(|field| field.name.eq_ignore_ascii_case(name));
    let missing_field_error = |name: &str| {
        Error::config(format!("`{}` has no column or bullet for {name}", slot.name))
            .with_help("rewrite it as a `### ` heading with bullets")
    };
    for (name, value) in fields {
        match &slot.source.layout {
            SlotLayout::Block { values, end } => match find_field_index(name).and_then(|index| values.get(index)) {
                Some(range) => {
                    let has_space = editor.text.get(..range.start).is_some_and(|prefix| prefix.ends_with([' ', '\t']));
                    editor.splice(range.clone(), &format!("{}{value}", if has_space { "" } else { " " }));
                }
                None => {
                    let line_end = editor.text.get(*end..).and_then(|rest| rest.find(['\r', '\n']));
                    let end = line_end.map_or(editor.text.len(), |length| end + length);
                    editor.splice(end..end, &format_bullet(name, value));
                }
            },
            SlotLayout::Row(row) => {
                let column_count = slot.source.fields.iter().filter(|field| !field.name.starts_with('(')).count();
                let range = find_field_index(name).and_then(|column| {
                    find_cell_range(&editor.document.active_text, row.clone(), column, column_count)
                });
                editor.splice(
                    range.ok_or_else(|| missing_field_error(name))?,
                    &format!(" {} ", value.replace('|', "\\|")),
                );
            }
            SlotLayout::Item => return Err(missing_field_error(name)),
        }
    }
    Ok(())
}

/// Returns the byte range between the pipes of cell `column`. The last column extends to the row's closing pipe.
fn find_cell_range(text: &str, row: Range<usize>, column: usize, column_count: usize) -> Option<Range<usize>> {
    let line = text.get(row.clone())?;
    let pipes = line
        .match_indices('|')
        .map(|(offset, _)| offset)
        .filter(|offset| !line.get(..*offset).unwrap_or("").ends_with('\\'));
    let pipes: Vec<_> = pipes.map(|offset| row.start + offset).collect();
    let closing = if column + 1 == column_count { pipes.get(column + 1..)?.last() } else { pipes.get(column + 1) };
    line.trim_start().starts_with('|').then_some(pipes.get(column)? + 1..*closing?)
}
