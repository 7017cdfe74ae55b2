//! Handoffs, memory, the mirror and the store.

mod handoffs;
mod memory;
mod mirror;
mod mirror_index;
mod store;

use crate::support::TestProject;

/// Creates a project containing `files`, with its clock set to 2031-03-04 05:06:07 UTC.
fn create_project(files: &[(&str, &str)]) -> TestProject {
    let project = TestProject::new(&[]);
    project.host.set_time("2031-03-04T05:06:07Z".parse().unwrap());
    files.iter().for_each(|(path, content)| project.write_file(path, content));
    project
}
