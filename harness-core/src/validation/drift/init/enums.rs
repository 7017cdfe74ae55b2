//! Finds enum declarations, and builds the fact that lists the members of one.

use super::{build_file_fact, escape_pattern};
use crate::config::drift::Fact;
use crate::enforcement::stop::weakened::is_test_file;
use crate::error::Result;
use crate::validation::drift::files::ProjectFiles;

const EXTENSIONS: [&str; 12] = ["c", "cpp", "cs", "h", "hpp", "java", "kt", "php", "py", "rs", "swift", "ts"];
const MODIFIERS: &str =
    "class const declare export final indirect internal private protected pub pub(crate) public static typedef";

/// An enum with one member on each line.
pub(super) struct EnumDeclaration {
    pub file: String,
    pub name: String,
    indent: String,
    member_indent: String,
}

pub(super) fn find_enums(files: &ProjectFiles<'_>) -> Result<Vec<EnumDeclaration>> {
    let has_enums = |file: &&str| file.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension));
    let mut declarations = Vec::new();
    for file in files.list_own_files()?.into_iter().filter(has_enums).filter(|file| !is_test_file(file)) {
        let source = files.project.read_text(file).unwrap_or_default();
        let keyword = if file.ends_with(".py") { "Enum" } else { "enum " };
        for offset in memchr::memmem::find_iter(source.as_bytes(), keyword) {
            // A declaration is near the start of its line; this bounds the search in minified code.
            let window_start = source.floor_char_boundary(offset.saturating_sub(200));
            let before = source.get(window_start..offset).unwrap_or_default();
            let Some(line_start) =
                before.rfind('\n').map(|end| window_start + end + 1).or((window_start == 0).then_some(0))
            else {
                continue;
            };
            declarations.extend(source.get(line_start..).and_then(|rest| parse_declaration(file, rest)));
        }
    }
    Ok(declarations)
}

/// Parses the declaration on the first line of `source`.
fn parse_declaration(file: &str, source: &str) -> Option<EnumDeclaration> {
    let mut lines = source.lines();
    let line = lines.next()?;
    let mut words = line.split_whitespace();
    let is_modifier = |word: &&str| MODIFIERS.split(' ').any(|modifier| modifier == *word);
    let is_declaration =
        if file.ends_with(".py") { words.next()? == "class" } else { words.find(|word| !is_modifier(word))? == "enum" };
    let name = words.find(|word| *word != "class")?.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    let member = lines.find(|line| !matches!(line.trim(), "" | "{"))?;
    let get_indent = |line: &str| line.strip_suffix(line.trim_start()).unwrap_or_default().to_owned();
    let (indent, member_indent) = (get_indent(line), get_indent(member));
    (is_declaration && !name.is_empty() && member_indent.len() > indent.len()).then(|| EnumDeclaration {
        file: file.into(),
        name: name.into(),
        indent,
        member_indent,
    })
}

impl EnumDeclaration {
    pub(super) fn to_fact(&self) -> Option<Fact> {
        let (name, indent) = (escape_pattern(&self.name), &self.indent);
        let block = (format!(r"\benum (?:class )?{name}\b"), format!(r"^{indent}\}}"));
        let ((from, to), member) = match self.file.rsplit('.').next()? {
            "py" => ((format!(r"class {name}\("), format!(r"^[ \t]{{0,{}}}\S", indent.len())), r"([A-Za-z]\w*) ="),
            "java" | "kt" => (block, r"([A-Z][A-Z0-9_]*)\s*(?:[,;({]|$)"),
            "swift" | "php" => (block, r"case (\w+)"),
            _ => (block, r"([A-Za-z]\w*)\s*(?:[,({=]|//|$)"),
        };
        let pattern = Some(format!("^{}{member}", self.member_indent));
        Some(Fact { from: Some(from), to: Some(to), pattern, ..build_file_fact(&self.file)? })
    }
}
