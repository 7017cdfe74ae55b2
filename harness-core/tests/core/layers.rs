//! Checks the module layering declared in `lib.rs`: a module may import only the modules declared above it.

#![allow(clippy::disallowed_methods, reason = "these tests read the source files")]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

const SOURCE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
const CRATE_ROOT: &str = include_str!("../../src/lib.rs");
/// Field names of agent payloads, responses and transcripts, and the environment variables that agents set.
const PROTOCOL: &str = "hook_event_name|hookSpecificOutput|permissionDecision|additionalContext|systemMessage|\
    tool_input|tool_name|tool_response|sessionId|context_window|CLAUDECODE|CLAUDE_CODE_SESSION_ID|CODEX_THREAD_ID";

/// The top-level modules of a crate, and the names that its root exports.
struct Layers {
    /// Module names in declaration order.
    modules: Vec<String>,
    /// The index in `modules` of the module that defines each name at the crate root.
    index_by_name: BTreeMap<String, usize>,
}

impl Layers {
    fn parse(crate_root: &str) -> Self {
        let declaration = Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?mod (\w+);").unwrap();
        let reexport = Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?use (?:crate::|self::)?(\w+)(::[^;]+;)").unwrap();
        let exported_name = Regex::new(r"(\w+)\s*[,};]").unwrap();

        let modules: Vec<_> = declaration.captures_iter(crate_root).map(|captures| captures[1].to_owned()).collect();
        let mut index_by_name: BTreeMap<_, _> = modules.iter().cloned().zip(0..).collect();
        for captures in reexport.captures_iter(crate_root) {
            let Some(index) = modules.iter().position(|module| *module == captures[1]) else { continue };
            index_by_name.extend(exported_name.captures_iter(&captures[2]).map(|name| (name[1].to_owned(), index)));
        }
        Self { modules, index_by_name }
    }

    /// Describes each import in `code`, the content of `file`, that is unresolved or refers to a later module.
    fn find_violations(&self, file: &str, code: &str) -> BTreeSet<String> {
        let importer_index = self.index_by_name[file.split(['/', '.']).next().unwrap()];
        let describe_violation = |name: String| match self.index_by_name.get(&name) {
            Some(&index) if index <= importer_index => None,
            Some(&index) => Some(format!("{file}: `crate::{name}` is in the later module `{}`", self.modules[index])),
            None => Some(format!("{file}: `crate::{name}` is not declared in lib.rs")),
        };
        find_root_imports(code).into_iter().filter_map(describe_violation).collect()
    }
}

/// Returns the relative path and the code, without comment lines, of each source file under `path` except `lib.rs`.
fn read_sources(path: &Path) -> Vec<(String, String)> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| read_sources(&entry.unwrap().path())).collect();
    }
    let name = path.strip_prefix(SOURCE_DIRECTORY).unwrap().to_str().unwrap().replace('\\', "/");
    if !name.ends_with(".rs") || name == "lib.rs" {
        return Vec::new();
    }
    let text = fs::read_to_string(path).unwrap();
    vec![(name, text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect())]
}

/// Returns the first segment of each `crate::` path in `code`.
fn find_root_imports(code: &str) -> Vec<String> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let (mut depth, mut starts_path) = (0, true);
        for (offset, c) in rest.char_indices() {
            match c {
                '{' => depth += 1,
                '}' => depth -= 1,
                ',' => starts_path = depth == 1,
                _ if starts_path && c.is_alphabetic() => {
                    names.push(rest[offset..].chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect());
                    starts_path = false;
                }
                _ => {}
            }
            if depth == 0 {
                break;
            }
        }
    }
    names
}

#[test]
fn imports_are_found_in_groups_and_in_expressions() {
    let code = "use crate::{a, b::{c, d},\n e_f::G};\nuse crate::h::{i, j};\nfn k() { crate::l::m(n, o) }";
    assert_eq!(find_root_imports(code), ["a", "b", "e_f", "h", "l"]);
}

#[test]
fn reexports_resolve_to_their_defining_module() {
    let layers =
        Layers::parse("mod a;\npub mod b;\npub mod c;\npub use a::{Error, Result};\npub use c::d::Old as New;\n");
    assert!(layers.find_violations("b/mod.rs", "use crate::{Error, Result, a, b};").is_empty());
    assert_eq!(
        Vec::from_iter(layers.find_violations("b.rs", "use crate::{New, Old, c};")),
        [
            "b.rs: `crate::New` is in the later module `c`",
            "b.rs: `crate::Old` is not declared in lib.rs",
            "b.rs: `crate::c` is in the later module `c`",
        ]
    );
}

#[test]
fn modules_import_only_earlier_modules() {
    let layers = Layers::parse(CRATE_ROOT);
    let sources = read_sources(Path::new(SOURCE_DIRECTORY));
    let mut violations: Vec<_> = sources.iter().flat_map(|(file, code)| layers.find_violations(file, code)).collect();
    violations.sort();
    assert!(violations.is_empty(), "imports violate the module order in lib.rs:\n{}", violations.join("\n"));
}

#[test]
fn protocol_names_appear_only_in_agent_adapters_and_platform_setup() {
    let protocol = Regex::new(PROTOCOL).unwrap();
    let mut sources = read_sources(Path::new(SOURCE_DIRECTORY));
    sources.retain(|(_, code)| protocol.is_match(code));
    assert!(sources.iter().any(|(file, _)| file == "agents/wire.rs"));
    for (file, code) in sources {
        let name = protocol.find(&code).unwrap().as_str();
        assert!(file.starts_with("agents/") || file.starts_with("setup/platforms/"), "move `{name}` out of {file}");
    }
}
