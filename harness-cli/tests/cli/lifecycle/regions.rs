//! `harness sync` with `mirror.index`.

use crate::support::{Sandbox, assert_contains_all};

const CONFIG: &str = "drift: {facts: {carts: {files: 'src/*.rs'}}}\nmirror:\n  index: [MEMORY.md, 'wiki/**']\n";
const COUNT: &str = "# Memory\nCarts: <!-- AUTO:carts.count:BEGIN --><!-- AUTO:carts.count:END -->\n";
const FILES: [(&str, &str); 5] = [
    ("startup-config.yaml", CONFIG),
    (".gitignore", "/MEMORY.md"),
    ("MEMORY.md", COUNT),
    ("wiki/Carts.md", COUNT),
    ("src/a.rs", ""),
];

#[test]
fn check_verifies_regions_that_sync_regenerates() {
    let sandbox = Sandbox::with_git_repo(&FILES);
    sandbox.write("wiki/logo.png", b"\xff\x00");
    let stale = sandbox.run_harness(&["sync", "--check"]);
    assert_eq!((stale.code, sandbox.read("MEMORY.md").as_str()), (1, COUNT));
    assert_contains_all(stale.stdout, &["MEMORY.md:2: the region `carts.count` is out of date", "wiki/Carts.md:2"]);
    assert_contains_all(sandbox.run_harness(&["sync"]).ok().stdout, &["wrote MEMORY.md, wiki/Carts.md\n"]);
    assert_eq!(sandbox.read("MEMORY.md"), COUNT.replace("--><!--", "-->1<!--"));
    sandbox.run_harness(&["sync", "--check"]).ok();
    sandbox.write("src/b.rs", "");
    assert_eq!(sandbox.run_harness(&["sync", "--check"]).code, 1);
    sandbox.run_harness(&["sync", "--index-only"]).ok();
    sandbox.run_harness(&["sync", "--check"]).ok();
}

#[test]
fn unmatched_pattern_fails_and_copying_can_be_disabled() {
    let sandbox = Sandbox::with_git_repo(&FILES);
    sandbox.write(".claude/rules/a.md", "");
    sandbox.write("startup-config.yaml", CONFIG.replace("wiki/", "wkii/") + "  copy: false\n");
    let output = sandbox.run_harness(&["sync"]);
    assert_eq!((output.code, sandbox.exists(".agents")), (1, false));
    assert_contains_all(output.stdout, &["wrote MEMORY.md", "startup-config.yaml:3: `wkii/**` matches no file"]);
}

#[test]
fn region_in_other_encoding_is_reported_and_left_unchanged() {
    let sandbox = Sandbox::with_git_repo(&FILES);
    let content: Vec<_> = format!("\u{feff}{COUNT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("MEMORY.md", &content);
    assert_contains_all(sandbox.run_harness(&["sync"]).stdout, &["MEMORY.md: has a generated region but is not UTF-8"]);
    assert_eq!(std::fs::read(sandbox.path("MEMORY.md")).unwrap(), content);
}

#[cfg(unix)]
#[test]
fn file_outside_project_is_not_written() {
    let sandbox = Sandbox::with_git_repo(&FILES);
    let outside = std::path::Path::new(&sandbox.home).join("notes.md");
    std::fs::write(&outside, COUNT).unwrap();
    std::os::unix::fs::symlink(&outside, sandbox.path("wiki/Link.md")).unwrap();
    assert_contains_all(sandbox.run_harness(&["sync"]).stdout, &["wiki/Link.md: is outside the project"]);
    assert_eq!(std::fs::read_to_string(outside).unwrap(), COUNT);
}

#[test]
fn check_runs_fact_command_only_after_init() {
    let sandbox = Sandbox::with_git_repo(&FILES);
    sandbox.write(
        "startup-config.yaml",
        CONFIG.replace("files: 'src/*.rs'", "command: 'echo a | tee ran'") + "  copy: false\n",
    );
    let output = sandbox.run_harness(&["sync", "--check"]);
    assert_eq!((output.code, sandbox.exists("ran")), (1, false));
    assert_contains_all(output.stdout, &["MEMORY.md:2: ", "only after `harness init`"]);
    sandbox.run_harness(&["init", "--non-interactive"]).ok();
    sandbox.run_harness(&["sync", "--check"]).ok();
    assert_eq!(sandbox.read("MEMORY.md"), COUNT.replace("--><!--", "-->1<!--"));
}
