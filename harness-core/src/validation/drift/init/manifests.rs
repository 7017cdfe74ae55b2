//! Reads the versions that manifests declare: a package's own, its toolchain's and its dependencies'.

use super::{build_file_fact, to_fact_name};
use crate::config::drift::Fact;
use crate::error::Result;
use crate::util::path;
use crate::validation::drift::facts;
use crate::validation::drift::files::{FOREIGN_DIRECTORIES, ProjectFiles};

/// The deepest directory level at which manifests are read.
const MAX_DEPTH: usize = 2;
/// Extracts the first dotted version of a requirement such as `>=3.11,<4`.
const DOTTED_VERSION: &str = r"^\D*(\d+(?:\.\d+)+)";
const MAJOR_VERSION: &str = r"^\D*(\d+)";

/// A manifest's name, the key of its package's name, and the key of its version.
const PACKAGE_KEYS: [(&str, &str, &str); 7] = [
    ("package.json", "name", "version"),
    ("plugin.json", "name", "version"),
    ("composer.json", "name", "version"),
    ("Cargo.toml", "package.name", "package.version"),
    ("Cargo.toml", "package.name", "workspace.package.version"),
    ("pyproject.toml", "project.name", "project.version"),
    ("pyproject.toml", "tool.poetry.name", "tool.poetry.version"),
];
/// A manifest's name, and patterns for its package's name and version.
const PACKAGE_PATTERNS: [(&str, &str, &str); 3] = [
    ("pom.xml", r"^(?: {2}| {4}|\t)<artifactId>(.+?)<", r"^(?: {2}| {4}|\t)<version>(\d.*?)<"),
    ("gradle.properties", r"^name ?= ?(.+)", r"^version ?= ?(\d.*)"),
    ("VERSION", r"^name: (.+)", r"^v?(\d\S*)"),
];
/// A manifest's name, the key of a toolchain's version or a pattern for it, and the toolchain's names in prose.
const TOOLCHAINS: [(&str, Option<&str>, &str, &[&str]); 9] = [
    ("Cargo.toml", Some("package.rust-version"), DOTTED_VERSION, &["rust", "rustc", "msrv"]),
    ("Cargo.toml", Some("workspace.package.rust-version"), DOTTED_VERSION, &["rust", "rustc", "msrv"]),
    ("pyproject.toml", Some("project.requires-python"), DOTTED_VERSION, &["python"]),
    ("pyproject.toml", Some("tool.poetry.dependencies.python"), DOTTED_VERSION, &["python"]),
    ("package.json", Some("engines.node"), MAJOR_VERSION, &["node", "node.js", "nodejs"]),
    ("package.json", Some("engines.node"), DOTTED_VERSION, &["node", "node.js", "nodejs"]),
    ("composer.json", Some("require.php"), DOTTED_VERSION, &["php"]),
    ("go.mod", None, r"^go (\d[\d.]*)", &["go", "golang"]),
    ("pom.xml", None, r"<(?:maven\.compiler\.release|java\.version|release)>(\d+)<", &["java", "jdk"]),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum VersionKind {
    Package,
    Toolchain,
    Dependency,
}

/// A version in a manifest, and the fact that derives it.
pub(super) struct DeclaredVersion {
    pub kind: VersionKind,
    pub name: String,
    pub fact: Fact,
    pub value: String,
    /// The directory of the package.
    pub directory: String,
    /// The lowercase names by which a document refers to the subject of the version.
    pub keywords: Vec<String>,
}

/// Returns the versions of the shallowest manifests first.
pub(super) fn list_declared_versions(files: &ProjectFiles<'_>) -> Result<Vec<DeclaredVersion>> {
    let is_own = |file: &&String| !file.split('/').any(|name| FOREIGN_DIRECTORIES.contains(&name));
    let mut paths: Vec<_> =
        files.list_all_files()?.iter().filter(|file| file.matches('/').count() <= MAX_DEPTH).filter(is_own).collect();
    paths.sort_by_key(|file| file.matches('/').count());
    let mut versions = Vec::new();
    for file in paths {
        let manifest = Manifest { files, file };
        let file_name = path::file_name(file);
        for (_, name_key, key) in PACKAGE_KEYS.into_iter().filter(|(name, ..)| *name == file_name) {
            versions.extend(manifest.read_package(manifest.read_values(Some(name_key), None), Some(key), None));
        }
        for (_, name_pattern, pattern) in PACKAGE_PATTERNS.into_iter().filter(|(name, ..)| *name == file_name) {
            versions.extend(manifest.read_package(manifest.read_values(None, Some(name_pattern)), None, Some(pattern)));
        }
        for (_, key, pattern, keywords) in TOOLCHAINS.into_iter().filter(|(name, ..)| *name == file_name) {
            let keywords = keywords.iter().map(|keyword| (*keyword).to_owned()).collect();
            versions.extend(manifest.read_version(VersionKind::Toolchain, keywords, key, Some(pattern)));
        }
        if file_name == "package.json" {
            versions.extend(manifest.read_dependencies());
        }
    }
    Ok(versions)
}

struct Manifest<'a> {
    files: &'a ProjectFiles<'a>,
    file: &'a str,
}

impl Manifest<'_> {
    fn build_fact(&self, key: Option<&str>, pattern: Option<&str>) -> Option<Fact> {
        Some(Fact { key: key.map(String::from), pattern: pattern.map(String::from), ..build_file_fact(self.file)? })
    }

    /// A manifest that lacks the key, or cannot be parsed, has no values.
    fn read_values(&self, key: Option<&str>, pattern: Option<&str>) -> Vec<String> {
        let derived = self.build_fact(key, pattern).and_then(|fact| facts::derive_fact(self.files, "", &fact).ok());
        derived.map(|fact| fact.items.into_keys().collect()).unwrap_or_default()
    }

    fn read_package(&self, names: Vec<String>, key: Option<&str>, pattern: Option<&str>) -> Option<DeclaredVersion> {
        let keywords = names.iter().map(|name| name.to_lowercase()).collect();
        let version = self.read_version(VersionKind::Package, keywords, key, pattern)?;
        let name = to_fact_name(&format!("{} version", path::file_name(&version.directory)));
        Some(DeclaredVersion { name, ..version })
    }

    fn read_dependencies(&self) -> Vec<DeclaredVersion> {
        let mut versions = Vec::new();
        for section in ["dependencies", "devDependencies"] {
            for name in self.read_values(Some(section), None).into_iter().filter(|name| !name.contains(['/', '.'])) {
                let (key, keywords) = (format!("{section}.{name}"), vec![name.clone(), format!("{name}.js")]);
                versions.extend([MAJOR_VERSION, DOTTED_VERSION].into_iter().filter_map(|pattern| {
                    self.read_version(VersionKind::Dependency, keywords.clone(), Some(&key), Some(pattern))
                }));
            }
        }
        versions
    }

    fn read_version(
        &self,
        kind: VersionKind,
        keywords: Vec<String>,
        key: Option<&str>,
        pattern: Option<&str>,
    ) -> Option<DeclaredVersion> {
        let [value] = <[String; 1]>::try_from(self.read_values(key, pattern)).ok()?;
        let suffix = if pattern == Some(MAJOR_VERSION) { "major" } else { "version" };
        let name = to_fact_name(&format!("{} {suffix}", keywords.first().map_or("", String::as_str)));
        // A plugin's manifest is in a hidden directory of the package.
        let directory = path::ancestors(self.file)
            .skip(1)
            .find(|directory| !directory.ends_with("-plugin") || !path::file_name(directory).starts_with('.'));
        let (fact, directory) = (self.build_fact(key, pattern)?, directory.unwrap_or_default().into());
        value.starts_with(|c: char| c.is_ascii_digit()).then_some(DeclaredVersion {
            kind,
            name,
            fact,
            value,
            directory,
            keywords,
        })
    }
}
