//! Recognizes files that a build or a tool recreates, which are never at risk.

use super::is_under;
use crate::effects::UnknownParts;
use crate::host::project::{Project, STATE_DIRECTORY};
use crate::util::path;

/// Directories that only tools write, whether or not git ignores them.
#[rustfmt::skip]
const TOOL_DIRECTORIES: &[&str] = &[
    "node_modules", "bower_components", "__pycache__", ".venv", ".tox", ".nox", ".eggs", ".hypothesis",
    ".next", ".nuxt", ".turbo", ".svelte-kit", ".angular", ".astro", ".docusaurus", ".expo", ".vite", ".nyc_output",
    ".pnpm-store", ".gradle", ".terraform", ".dart_tool", ".stack-work", "dist-newstyle", "zig-out", "htmlcov",
    "deriveddata", "cmakefiles", "__macosx", ".ipynb_checkpoints",
];

/// Directories that are build output unless they contain tracked files.
#[rustfmt::skip]
const OUTPUT_DIRECTORIES: &[&str] = &[
    "build", "builds", "_build", ".build", "dist", "target", "obj", "coverage", "_site", "out", ".output",
    "storybook-static", "playwright-report", "test-results",
];

#[rustfmt::skip]
const PACKAGE_MARKERS: &[&str] = &[
    ".git", "package.json", "Cargo.toml", "pyproject.toml", "setup.py", "go.mod", "pom.xml", "build.gradle",
    "build.gradle.kts", "CMakeLists.txt", "Makefile",
];

/// Directories that are output only where git ignores them.
#[rustfmt::skip]
const IGNORED_DIRECTORIES: &[&str] = &[
    "output", "outputs", "site", "public", "tmp", ".tmp", "temp", "cache", "caches", "artifacts", "log", "logs", "bin",
    "lib", "libs", "es", "esm", "cjs", "umd", "gen", "generated", "__generated__", "vendor", "deps", "pods", "debug",
    "release", "env", "pkg", "reports", "classes", "types", "compiled", "bundle", ".bundle", ".yarn", ".nx",
    ".serverless", ".vercel", ".wrangler", "cdk.out", "wheelhouse", "venv",
];

/// Name endings of files that only tools write.
#[rustfmt::skip]
const TOOL_SUFFIXES: &[&str] = &[
    ".pyc", ".pyo", ".o", ".class", ".tsbuildinfo", ".egg-info", ".ds_store", "thumbs.db", ".gcda", ".gcno",
    ".profraw", ".coverage", ".swp", ".pid", "nohup.out",
];

/// Name endings of files that are output only where git ignores them.
#[rustfmt::skip]
const IGNORED_SUFFIXES: &[&str] = &[
    "cache", ".log", ".tmp", ".out", ".lock", "-lock.json", "-lock.yaml", ".map", ".a", ".d", ".so", ".dylib", ".dll", ".exe",
    ".obj", ".lib", ".pdb", ".pyd", ".node", ".wasm", ".jar", ".war", ".whl", ".tgz", ".gem", ".vsix", ".beam", ".elc",
    ".mo", ".aux", ".toc", ".min.js", ".min.css", ".d.ts", ".pb.go", "_pb2.py", "_pb2_grpc.py", ".g.dart", ".orig",
    ".rej", ".test", ".prof", ".lcov", "lcov.info", "coverage.xml", "junit.xml", "_version.py", "makefile",
];

/// Name endings of files that no build recreates, even in a directory of output.
const DATA_SUFFIXES: &[&str] = &[".env", ".db", ".sqlite", ".sqlite3", ".pem", ".key", ".tfstate"];

/// Caches of package managers, relative to a home directory.
#[rustfmt::skip]
const HOME_CACHES: &[&str] = &[
    ".cache", "Library/Caches", ".npm", ".yarn/cache", ".bun/install/cache", ".cargo/registry", ".cargo/git",
    ".m2/repository", ".ivy2/cache", ".nuget/packages", "go/pkg", ".local/share/pnpm", ".pub-cache", ".Trash",
    "AppData/Local/Temp",
];

const TEMPORARY_DIRECTORIES: &[&str] = &[
    "/tmp",
    "/var/tmp",
    "/var/cache",
    "/var/log",
    "/var/lib/apt/lists",
    "/var/folders",
    "/var/run",
    "/run",
    "/dev",
    "/proc",
    "/sys",
    "/private/tmp",
    "/private/var/folders",
];

fn has_suffix(name: &str, suffixes: &[&str]) -> bool {
    suffixes.iter().any(|suffix| name.ends_with(suffix))
}

fn is_tool_output_name(name: &str) -> bool {
    let is_cache = name.starts_with('.') && name.ends_with("cache");
    is_cache || TOOL_DIRECTORIES.contains(&name) || has_suffix(name, TOOL_SUFFIXES)
}

fn is_output_name(name: &str) -> bool {
    OUTPUT_DIRECTORIES.contains(&name) || name.starts_with("cmake-build-") || name.starts_with("bazel-")
}

fn is_ignored_output_name(name: &str) -> bool {
    is_output_name(name)
        || IGNORED_DIRECTORIES.contains(&name)
        || has_suffix(name, IGNORED_SUFFIXES)
        || ["build-", "build_", "dist-", "target-"].iter().any(|prefix| name.starts_with(prefix))
        || [".generated.", ".gen.", ".log."].iter().any(|infix| name.contains(infix))
}

/// Whether only tools write `relative_path`, so that its git status does not matter.
pub(super) fn is_tool_output(relative_path: &str) -> bool {
    relative_path.contains(STATE_DIRECTORY) || relative_path.to_ascii_lowercase().split('/').any(is_tool_output_name)
}

/// Whether `relative_path`, which git ignores, is output.
pub(super) fn is_ignored_output(relative_path: &str) -> bool {
    let lowercase = relative_path.to_ascii_lowercase();
    let name = path::file_name(&lowercase);
    let is_data = has_suffix(name, DATA_SUFFIXES) || name.starts_with(".env.");
    is_tool_output(relative_path) || (!is_data && lowercase.split('/').any(is_ignored_output_name))
}

/// Whether `directory`, which git neither tracks nor ignores, is a package's output. `src/build` is not.
pub(super) fn is_output_directory(project: Project<'_>, directory: &str) -> bool {
    let is_package = |parent: &str| {
        parent == project.root
            || PACKAGE_MARKERS.iter().any(|name| project.host.stat(&path::join(parent, name)).is_some())
    };
    is_output_name(path::file_name(directory)) && path::parent(directory).is_some_and(is_package)
}

/// Whether the name of `path`, or of a directory in it, is usual for build output. Nothing on disk is checked.
pub(crate) fn is_build_output(path: &str) -> bool {
    const SCRATCH_NAMES: &[&str] =
        &["output", "site", "tmp", ".tmp", "temp", "cache", "caches", "artifacts", "logs", "venv"];
    let is_output = |name: &str| {
        is_tool_output_name(name)
            || is_output_name(name)
            || SCRATCH_NAMES.contains(&name)
            || has_suffix(name, &["cache", ".log", ".tmp"])
    };
    !path.contains("..") && path.to_ascii_lowercase().split('/').any(is_output)
}

/// Whether the directory declares itself a cache or a Python environment.
pub(super) fn is_marked_as_cache(project: Project<'_>, directory: &str) -> bool {
    let markers = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "conda-meta"];
    markers.iter().any(|marker| project.host.stat(&path::join(directory, marker)).is_some())
}

/// Whether `directory` is output that ignores itself, as `.ruff_cache` does. Git lists the entries of such a directory.
pub(super) fn is_self_ignoring_output(project: Project<'_>, directory: &str) -> bool {
    // An exception such as `!.gitignore` marks a directory that is kept for data.
    let ignores_all =
        |text: String| text.lines().any(|line| line.trim() == "*") && !text.lines().any(|line| line.starts_with('!'));
    project.read_text(&path::join(directory, ".gitignore")).is_ok_and(ignores_all)
        && (is_tool_output(path::file_name(directory))
            || is_output_directory(project, directory)
            || is_marked_as_cache(project, directory))
}

/// Whether the ignored file at `path` is a compiled program, or JavaScript or CSS next to its source.
pub(super) fn is_compiled_file(project: Project<'_>, path: &str) -> bool {
    let has_source = |extension: &str, source: &str| {
        path.strip_suffix(extension).is_some_and(|stem| project.is_file(&[stem, source].concat()))
    };
    let is_program = || {
        let magic = project.host.read_range(path, 0, 4);
        matches!(magic.as_deref(), Ok(b"\x7fELF" | b"\xcf\xfa\xed\xfe" | b"\xca\xfe\xba\xbe"))
    };
    has_source(".js", ".ts")
        || has_source(".js", ".tsx")
        || has_source(".css", ".scss")
        || project.is_file(path) && is_program()
}

/// Whether `path`, which is outside the project and any repository, is in a temporary directory or a cache.
fn is_temporary(project: Project<'_>, path: &str) -> bool {
    if let Some(in_home) = project.home_directory().and_then(|home| path::strip_directory_prefix(&home, path)) {
        return HOME_CACHES.iter().any(|cache| is_under(cache, in_home)) || is_under("tmp", in_home);
    }
    let is_configured =
        |name| project.host.env(name).is_some_and(|directory| is_under(&path::normalize(&directory), path));
    TEMPORARY_DIRECTORIES.iter().any(|directory| is_under(directory, path))
        || ["TMPDIR", "TEMP"].into_iter().any(is_configured)
}

/// Whether `path` can be or contain something at risk, judging by its location alone.
pub(super) fn may_contain_work(project: Project<'_>, path: &str) -> bool {
    match path::strip_directory_prefix(project.root, path) {
        _ if !path::is_absolute(path) || path.has_unknown_part() => false,
        Some(relative_path) => !is_tool_output(relative_path),
        None => {
            let is_in_repository = || super::repository::find_root(project, path).is_some();
            let is_in_home = || project.home_directory().is_some_and(|home| is_under(&home, path));
            // A repository in a temporary directory can have work, but not one in a package manager's cache.
            !is_tool_output(path) && (!is_temporary(project, path) || !is_in_home() && is_in_repository())
        }
    }
}
