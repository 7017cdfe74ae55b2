//! Lists a project's source modules and test files.

use super::listing::Listing;
use super::summary::extract_summary;
use crate::enforcement::stop::weakened::{self, MAX_FILE_BYTES};
use crate::error::{Error, ErrorKind, Result};
use crate::util::glob::{self, Glob};
use crate::util::text;
use crate::validation::drift::files::ProjectFiles;

/// The extensions of the files that an inventory covers by default.
const SOURCE_EXTENSIONS: &str = "bats c cc cjs clj cpp cs cts cxx dart erl ex exs fs go groovy h hpp hs java jl js \
    jsx kt lua m mjs ml mts nim php pl ps1 py r rb rs scala sh svelte swift ts tsx vue zig";

/// The files that an inventory covers.
#[derive(Default)]
pub(super) struct InventoryScope<'a> {
    /// The name of the region that sets `files` or `exclude`; empty if none does.
    pub region: &'a str,
    pub files: &'a [Glob],
    pub exclude: &'a [Glob],
}

pub(super) fn list_modules(files: &ProjectFiles<'_>, scope: &InventoryScope<'_>) -> Result<Listing> {
    let mut rows = Vec::new();
    for file in select_sources(files, scope)?.into_iter().filter(|file| !weakened::is_test_file(file)) {
        let summary = extract_summary(&file, &read_source(files, &file)?);
        rows.push((file, vec![summary]));
    }
    Ok(Listing { count: rows.len(), columns: ["Module", "Summary"].map(String::from).into(), rows })
}

/// The listing's `count` is that of the tests, not of their files.
pub(super) fn list_tests(files: &ProjectFiles<'_>, scope: &InventoryScope<'_>) -> Result<Listing> {
    let (mut rows, mut count) = (Vec::new(), 0);
    for file in select_sources(files, scope)?.into_iter().filter(|file| weakened::may_contain_tests(file)) {
        let source = read_source(files, &file)?;
        if let test_count @ 1.. = weakened::count_tests(&file, &source) {
            count += test_count;
            let cells = vec![test_count.to_string(), extract_summary(&file, &source)];
            rows.push((file, cells));
        }
    }
    Ok(Listing { count, columns: ["File", "Tests", "Summary"].map(String::from).into(), rows })
}

fn select_sources(files: &ProjectFiles<'_>, scope: &InventoryScope<'_>) -> Result<Vec<String>> {
    let mut selected = match scope.files {
        [] => files.list_own_files()?.into_iter().map(String::from).collect(),
        globs => files.select_files(globs, &[])?,
    };
    // A glob that names an extension selects files in any language.
    let is_source = |file: &str| {
        file.rsplit_once('.').is_some_and(|(_, extension)| {
            SOURCE_EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
                || scope
                    .files
                    .iter()
                    .any(|glob| glob.as_str().rsplit_once('.').is_some_and(|(_, last)| last == extension))
        })
    };
    selected.retain(|file| is_source(file) && !glob::any_matches(scope.exclude, file) && files.project.is_file(file));
    if selected.is_empty() {
        let help = "give the region `files` in `mirror.regions`, with the language's extension, such as `src/**/*.ext`";
        return Err(Error::new(ErrorKind::NotFound, "there is no source file").with_help(help));
    }
    Ok(selected)
}

/// Returns at most the first [`MAX_FILE_BYTES`] of `file`.
fn read_source(files: &ProjectFiles<'_>, file: &str) -> Result<String> {
    let bytes = files.project.read(file)?;
    let source = text::decode_bytes(bytes.get(..MAX_FILE_BYTES).unwrap_or(&bytes));
    Ok(text::replace_bare_cr(&source).into_owned())
}
