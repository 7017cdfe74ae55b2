//! Extracts the modules that a Python file refers to. It errs on the side of too many, so it also reads comments and
//! strings.

/// The modules that one file may load.
#[derive(Debug, Default)]
pub(super) struct ModuleReferences {
    /// Dotted names from import statements and string literals. A relative name keeps its leading dots.
    pub names: Vec<String>,
    /// The constant part of computed names, such as `shop.plugins.` in `f"shop.plugins.{name}"`.
    pub name_prefixes: Vec<String>,
    /// Whether it imports a module whose name is computed.
    pub has_dynamic_import: bool,
    /// Whether it can start another Python process.
    pub starts_process: bool,
}

const DYNAMIC_IMPORT_CALLS: [&str; 7] = [
    "import_module(",
    "__import__(",
    "iter_modules(",
    "walk_packages(",
    "spec_from_file_location(",
    "run_module(",
    "run_path(",
];

impl ModuleReferences {
    pub(crate) fn parse(source: &str) -> Self {
        let mut references = Self {
            has_dynamic_import: DYNAMIC_IMPORT_CALLS.iter().any(|call| source.contains(call)),
            starts_process: ["subprocess", "sys.executable", "os.system("].iter().any(|name| source.contains(name)),
            ..Self::default()
        };
        let mut lines = source.lines();
        while let Some(line) = lines.next() {
            references.add_string_literals(line);
            if !line.contains("import") && !line.trim_start().starts_with("from ") {
                continue;
            }
            let mut statement = strip_comment(line).to_owned();
            let mut is_open =
                statement.trim_start().starts_with("from ") && statement.contains('(') && !statement.contains(')');
            while (is_open || statement.ends_with('\\'))
                && let Some(next_line) = lines.clone().next()
            {
                let code = strip_comment(next_line);
                // Prose in a docstring can look like the start of an import list.
                if is_open && !code.chars().all(|c| is_name_character(c) || ", \t)".contains(c)) {
                    break;
                }
                lines.next();
                is_open &= !code.contains(')');
                statement.truncate(statement.trim_end_matches('\\').len());
                statement.extend([" ", code]);
            }
            statement.split([';', ':', '"', '\'']).for_each(|part| references.add_import_statement(part));
        }
        references
    }

    fn add_import_statement(&mut self, statement: &str) {
        let statement = statement.trim_start().trim_start_matches(">>> ").trim_start_matches("lazy ");
        let (package, items) = match statement.split_once([' ', '\t']) {
            Some(("import", items)) => (String::new(), items),
            Some(("from", rest)) => {
                let Some((package, items)) = rest.split_once(" import").or(rest.split_once("\timport")) else { return };
                let package = package.trim();
                (if package.ends_with('.') { package.into() } else { format!("{package}.") }, items)
            }
            _ => return,
        };
        for item in items.split(',').filter_map(|item| item.split([' ', '\t', '(', ')']).find(|word| !word.is_empty()))
        {
            // `__all__` can make a wildcard import load submodules.
            if item == "*" && !package.is_empty() {
                self.name_prefixes.push(package.clone());
            }
            self.names.push(format!("{package}{item}"));
        }
    }

    /// Adds names such as those in `mock.patch("shop.cart.total")` and `pytest_plugins = ["fixtures"]`.
    fn add_string_literals(&mut self, line: &str) {
        for literal in line.split(['"', '\'']).skip(1).step_by(2) {
            let name = literal.split(|c| !is_name_character(c)).next().unwrap_or_default();
            let rest = literal.strip_prefix(name).unwrap_or_default();
            if !name.contains(char::is_alphabetic) {
                continue;
            }
            if name.ends_with('.') && (rest.is_empty() || rest.starts_with(['{', '%'])) {
                self.name_prefixes.push(name.into());
            } else if (rest.is_empty() || rest.starts_with(':'))
                && (name.contains('.') || !rest.is_empty() || line.contains("import") || line.contains("plugins"))
            {
                self.names.push(name.into());
            }
        }
    }
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '.'
}

fn strip_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim_end()
}
