//! Selects the test tasks of a Gradle build. It reads the build scripts, because starting Gradle takes seconds.

use super::graph::{Impact, Package, find_affected_packages};
use crate::host::git;
use crate::host::project::Project;
use crate::util::path;

pub(super) fn select_tasks(project: Project<'_>, changed_files: &[String]) -> Option<Vec<String>> {
    let settings = project.read_text("settings.gradle.kts").or_else(|_| project.read_text("settings.gradle")).ok()?;
    // With any of these, a project's name or build script cannot be derived from its directory.
    if ["projectDir", "buildFileName", ".children"].iter().any(|keyword| settings.contains(keyword)) {
        return None;
    }
    let code: Vec<_> = settings.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let included: Vec<_> =
        code.iter().flat_map(|line| line.split(['"', '\''])).map(|name| name.trim_start_matches(':')).collect();
    let included_builds = settings.split("includeBuild").skip(1).filter_map(|rest| rest.split(['"', '\'']).nth(1));
    let included_builds: Vec<_> = included_builds.chain(["buildSrc", "build-logic"]).map(path::normalize).collect();
    let mut packages = Vec::new();
    let mut scripts = Vec::new();
    for file in git::list_files(project).ok()? {
        let is_build_logic = included_builds.iter().any(|build| path::strip_directory_prefix(build, &file).is_some());
        if !is_build_logic && !file.ends_with(".gradle") && !file.ends_with(".gradle.kts") {
            continue;
        }
        let (script, directory) =
            (project.read_text(&file).unwrap_or_default(), path::parent(&file).unwrap_or_default());
        let name = directory.replace('/', ":");
        let is_build_script = path::file_name(&file).starts_with("build.gradle");
        if is_build_script && !name.is_empty() && !is_build_logic && included.contains(&name.as_str()) {
            packages.push(Package { name: format!(":{name}"), directory: directory.into(), ..Package::default() });
            scripts.push(script);
        } else if script.contains("project(") || script.contains("(projects.") || script.contains(" projects.") {
            // The root script or a shared script declares dependencies between projects.
            return None;
        }
    }
    let names: Vec<_> = packages.iter().map(|package| package.name.clone()).collect();
    for (package, script) in packages.iter_mut().zip(&scripts) {
        let has_computed_path = script.split("project(").skip(1).any(|rest| {
            let argument = rest.split(')').next().unwrap_or_default();
            argument.contains(['$', '+']) || !(argument.contains("':") || argument.contains("\":"))
        });
        // The type-safe accessor of `:core:http-client` is `projects.core.httpClient`.
        let to_accessor_form = |text: &str| text.to_lowercase().replace(['-', '_'], "");
        let normalized_script = to_accessor_form(script);
        let is_referenced = |name: &&String| {
            has_computed_path
                || script.contains(&format!("{name}\""))
                || script.contains(&format!("{name}'"))
                || normalized_script.contains(&format!("projects{}", to_accessor_form(name).replace(':', ".")))
        };
        package.dependencies = names.iter().filter(is_referenced).cloned().collect();
    }
    // A parent project's build script can configure its children.
    let affected = find_affected_packages(&packages, changed_files, |_, file| {
        if file.starts_with("src/") { Impact::Dependents } else { Impact::Workspace }
    })?;
    // A project without sources, such as a platform, has no `test` task.
    let has_sources = |package: &&Package| {
        let sets_source_directory =
            |(name, script): (&String, &String)| *name == package.name && script.contains("srcDir");
        project.is_directory(&path::join(&package.directory, "src"))
            || names.iter().zip(&scripts).any(sets_source_directory)
    };
    Some(affected.into_iter().filter(has_sources).map(|package| format!("{}:test", package.name)).collect())
}
