//! Checks the links, paths, imports and commands in a router and in the files that it imports.

use std::collections::BTreeSet;

use super::extract_headings;
use super::tasks::{TaskIndex, has_build_file};
use crate::effects::is_word_in;
use crate::formats::markdown;
use crate::formats::markdown::{LineIndex, Mention, MentionKind};
use crate::util::{path, text};
use crate::validation::lint::diagnostics::Diagnostics;
use crate::validation::lint::links;
use crate::validation::lint::rules::{ROUTER_IMPORT, ROUTER_LINK, ROUTER_PATH, ROUTER_TASK};
use crate::validation::lint::tree::LintTree;

/// The extensions that identify an `@` mention as an import, unlike `@alice` or `@types/node`.
const IMPORT_EXTENSIONS: &[&str] = &["md", "mdc", "mdx", "txt", "rst", "json", "yaml", "yml", "toml"];

pub(super) struct ReferenceChecker<'a> {
    tree: &'a LintTree<'a>,
    tasks: TaskIndex<'a>,
    checked_files: BTreeSet<String>,
}

impl<'a> ReferenceChecker<'a> {
    pub(crate) fn new(tree: &'a LintTree<'a>) -> Self {
        Self { tree, tasks: TaskIndex::new(tree), checked_files: BTreeSet::new() }
    }

    /// Checks `router` and the Markdown files that it imports, and returns all their headings.
    pub(crate) fn check_router(&mut self, router: &str, text: &str, diagnostics: &mut Diagnostics) -> Vec<String> {
        let mut headings = Vec::new();
        let mut loaded = BTreeSet::new();
        let mut queue = vec![(router.to_owned(), text.to_owned())];
        while let Some((file, text)) = queue.pop() {
            let real_path = self.tree.project.host.resolve(&self.tree.project.path(&file));
            if !loaded.insert(real_path.clone()) {
                continue;
            }
            headings.extend(extract_headings(&text));
            let mut file_diagnostics = Diagnostics::default();
            for import in self.check_file(&file, &text, &mut file_diagnostics) {
                let bytes = self.tree.read(&import, &ROUTER_IMPORT, &mut file_diagnostics);
                queue.extend(
                    bytes.map(|bytes| (import, text::replace_bare_cr(&text::decode_bytes(&bytes)).into_owned())),
                );
            }
            if self.checked_files.insert(real_path) {
                diagnostics.merge(file_diagnostics);
            }
        }
        headings
    }

    /// Checks the references in `file` and returns the in-tree Markdown files that it imports.
    fn check_file(&mut self, file: &str, text: &str, diagnostics: &mut Diagnostics) -> BTreeSet<String> {
        let tree = self.tree;
        let directory = path::parent(file).unwrap_or("");
        let lines = LineIndex::new(text);
        let mut imports = BTreeSet::new();
        diagnostics.mark_checked(&[&ROUTER_IMPORT, &ROUTER_LINK]);
        if !tree.is_user_level {
            diagnostics.mark_checked(&[&ROUTER_PATH, &ROUTER_TASK]);
        }
        for mention in markdown::find_mentions(text) {
            let location = (file, lines.line_number(mention.offset));
            match mention.kind {
                MentionKind::At => imports.extend(self.check_import(location, &mention.text, diagnostics)),
                MentionKind::Link => {
                    let Some(target) = links::parse_link(text, &mention) else { continue };
                    let relative_target = path::join(directory, target.trim_start_matches('/'));
                    let target_exists = [&relative_target, target.trim_start_matches('/'), &target]
                        .iter()
                        .any(|path| tree.path_exists(path));
                    if !target_exists && !relative_target.starts_with("..") {
                        let message = format!("the link's target `{target}` does not exist");
                        diagnostics
                            .add_violation(&ROUTER_LINK, file, location.1, message)
                            .suppress_if_ignored(&relative_target);
                    }
                }
                _ if tree.is_user_level => {}
                MentionKind::Code | MentionKind::ShellLine => {
                    if mention.kind == MentionKind::Code {
                        self.check_path(location, text, &mention, diagnostics);
                    }
                    for message in self.tasks.find_missing_tasks(&mention.text) {
                        if mention.kind == MentionKind::ShellLine || !links::is_hypothetical(text, &mention) {
                            let rule = if has_build_file(tree) { &ROUTER_TASK } else { &ROUTER_PATH };
                            diagnostics.add_violation(rule, file, location.1, message);
                        }
                    }
                }
            }
        }
        imports
    }

    fn check_import(&self, (file, line): (&str, u32), word: &str, diagnostics: &mut Diagnostics) -> Option<String> {
        let name = word.split('#').next()?.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '*']);
        let is_import = name.starts_with("./")
            || links::get_extension(name).is_some_and(|extension| is_word_in(extension, IMPORT_EXTENSIONS));
        let in_home = name.starts_with("~/");
        // A project may import a file that only some of its users have.
        if !is_import || name.contains(['<', '{', '*', '\\', ']']) || (in_home && !self.tree.is_user_level) {
            return None;
        }
        let target =
            if in_home { self.tree.project.path(name) } else { path::join(path::parent(file).unwrap_or(""), name) };
        if !self.tree.path_exists(&target) {
            diagnostics
                .add_violation(&ROUTER_IMPORT, file, line, format!("the import `@{name}` does not exist"))
                .suppress_if_ignored(&target);
            return None;
        }
        (target.ends_with(".md") && !target.starts_with("..") && !path::is_absolute(&target)).then_some(target)
    }

    fn check_path(&self, (file, line): (&str, u32), text: &str, mention: &Mention, diagnostics: &mut Diagnostics) {
        let tree = self.tree;
        let Some(code_path) = links::parse_code_path(&mention.text) else { return };
        let target = path::normalize(code_path);
        let relative_target = path::join(path::parent(file).unwrap_or(""), code_path);
        let is_out_of_scope =
            target.starts_with("..") || target.starts_with(".git/") || target.starts_with(".harness/");
        if is_out_of_scope
            || tree.path_exists(&target)
            || tree.path_exists(&relative_target)
            || links::is_hypothetical(text, mention)
            || tree.has_path_suffix(&target)
        {
            return;
        }
        // A path is certainly stale only if a router itself names it, it is a file, and its parent directory exists.
        let is_router = super::ROUTERS.contains(&path::file_name(file));
        let own_target = if file.starts_with('.') { &target } else { &relative_target };
        let is_stale = is_router
            && !code_path.ends_with('/')
            && !links::has_generic_stem(code_path)
            && path::parent(own_target).is_some_and(|directory| tree.path_exists(directory));
        let rule = if is_stale { &ROUTER_LINK } else { &ROUTER_PATH };
        diagnostics
            .add_violation(rule, file, line, format!("`{code_path}` does not exist"))
            .suppress_if_ignored(&target)
            .suppress_if_ignored(own_target);
    }
}
