//! Generated regions, as a stop regenerates them.

use harness_core::config::Config;
use harness_core::host::Host;
use proptest::prelude::*;

use crate::support::{TestProject, assert_contains_all, create_seeded_config};

const CONFIG: &str = r"
drift:
  facts:
    pets:
      files: 'pets/*'
      each: {pattern: '^\w+$'}
      set_name: known_tricks
      fields: {note: {pattern: '^# (.+)', default: ''}}
    version: {files: package.json, key: version}
mirror:
  index: [NOTES.md]
  regions:
    REGISTERS: {template: '{pets.count} pets {in} {tests.count} tests'}
    STRUCTURE: {template: '{modules.tree}', files: [src], exclude: ['*.go']}
    DEPGRAPH: {external: true}
";
const FILES: [(&str, &str); 8] = [
    ("pets/cat", "nap"),
    ("pets/dog", "# a | <b>\nsit\nbark"),
    ("package.json", r#"{"version": "1.2.3"}"#),
    ("src/cart/mod.rs", "//! The cart. It adds up.\n#[test]\nfn adds() {}\n"),
    ("src/pay.py", "#!/usr/bin/env python\n\"\"\"Takes\npayments.\"\"\"\n"),
    ("src/tax.go", "package tax\n"),
    ("tests/test_pay.py", "def test_a(): pass\ndef test_b(): pass\ndef helper(): pass\n"),
    ("vendor/lib.js", ""),
];

fn format_region(name: &str, content: &str) -> String {
    format!("<!-- AUTO:{name}:BEGIN -->{content}<!-- AUTO:{name}:END -->")
}

/// Returns the text of `notes` after a stop, and the notice of that stop. A second stop must change nothing.
fn sync_notes(files: &[(&str, &str)], notes: &str) -> (String, String) {
    let mut project = TestProject::with_config(CONFIG, files).with_started_session();
    project.write_file("NOTES.md", notes);
    let notice = project.request_stop().notice;
    let synced = project.host.read("/shop/NOTES.md").unwrap();
    project.request_stop();
    assert_eq!(project.host.read("/shop/NOTES.md").unwrap(), synced);
    (String::from_utf8(synced).unwrap(), notice)
}

#[test]
fn facts_and_inventories_fill_block_regions() {
    for (name, expected) in [
        ("pets.list", "- `cat`\n- `dog`"),
        (
            "PETS",
            "| Name | Note | Known tricks |\n| --- | --- | --- |\n\
            | `cat` |  | `nap` |\n| `dog` | a \\| &lt;b> | `bark`, `sit` |",
        ),
        (
            "MODULES",
            "| Module | Summary |\n| --- | --- |\n\
            | `src/cart/mod.rs` | The cart. |\n| `src/pay.py` | Takes payments. |\n| `src/tax.go` |  |",
        ),
        (
            "TESTS",
            "| File | Tests | Summary |\n| --- | --- | --- |\n\
            | `src/cart/mod.rs` | 1 | The cart. |\n| `tests/test_pay.py` | 2 |  |",
        ),
        ("STRUCTURE", "```text\nsrc/\n  cart/\n    mod.rs  # The cart.\n  pay.py  # Takes payments.\n```"),
    ] {
        let synced = sync_notes(&FILES, &format_region(name, "\nold\n"));
        assert_eq!(synced, (format_region(name, &format!("\n\n{expected}\n\n")), String::new()));
    }
}

#[test]
fn single_line_content_fills_inline_regions() {
    for (name, expected) in [
        ("pets.count", "2"),
        ("pets.names", "`cat`, `dog`"),
        ("version.value", "1.2.3"),
        ("modules.count", "3"),
        ("REGISTERS", "2 pets {in} 3 tests"),
        ("DEPGRAPH", "old"),
    ] {
        let format_line = |content| format!("We have {} here.", format_region(name, content));
        assert_eq!(sync_notes(&FILES, &format_line("old")), (format_line(expected), String::new()));
    }
}

#[test]
fn byte_order_mark_line_endings_and_indentation_are_preserved() {
    let notes = "\u{feff}- Pets\r\n  <!--auto:pets.list:begin-->\r\n  <!-- AUTO:PETS.LIST:END -->\r\nEnd\n";
    assert_eq!(
        sync_notes(&FILES, notes).0,
        notes.replace("begin-->\r\n", "begin-->\r\n\r\n  - `cat`\r\n  - `dog`\r\n\r\n")
    );
}

#[test]
fn invalid_region_is_reported_with_its_line_and_left_unchanged() {
    for (region, cause) in [
        (format_region("pest.count", "x"), "`pest` is no fact, inventory or entry of `mirror.regions`; the nearest"),
        (format_region("pets.size", "x"), "`size` is not a format"),
        (format_region("pets.value", "x"), "`value` needs one item, and there are 2"),
        (format_region("pets.list", "x"), "it has several lines"),
        (format_region("pets.list", "x\n"), "has text beside a marker"),
        (format_region("pets", &format_region("tests", "")), "the next marker, on line 3, is not its `END`"),
        ("<!-- AUTO:pets:BEGIN -->\nMine.".into(), "this `BEGIN` has no `END`"),
        ("<!-- AUTO:pets:END -->".into(), "this `END` has no `BEGIN`"),
        ("<!-- AUTO:pets:START -->".into(), "this region marker is malformed"),
        (format!("````sh\nls\n```\n\n{}", format_region("pets", "\n")), "this code fence never closes"),
    ] {
        let notes = format!("# Notes\n\n{region}\n");
        let (synced, notice) = sync_notes(&FILES, &notes);
        assert_eq!(synced, notes);
        assert_contains_all(notice, &["NOTES.md:3: ", cause]);
    }
}

#[test]
fn markers_in_code_and_other_comments_are_ignored() {
    let notes = format!("`<!-- AUTO:x -->`\n```\n{}\n```\n<!-- auto: generated -->\n", format_region("pets", "\n"));
    assert_eq!(sync_notes(&FILES, &notes), (notes, String::new()));
}

#[test]
fn module_summary_is_extracted_in_many_languages() {
    for (file, source, expected) in [
        ("A.java", "/* Copyright */\npackage a;\nimport b;\n/**\n * Runs, e.g. twice. More.\n */", "Runs, e.g. twice."),
        ("a.go", "// Copyright 2031\n\n//go:build unix\n\n// Package a routes.\npackage a", "Package a routes."),
        ("a.ts", "'use strict';\r\n/** @file Formats dates */\r\nimport b from 'b';", "Formats dates"),
        ("A.java", "/** A <a href=\"x\">set</a> of {@link a.B B} and {@code C}. */", "A set of B and C."),
        ("a.ts", "import b from 'b';\n/** One function. */", ""),
        ("a.rs", "/// One item.\nstruct A;", ""),
        ("A.cs", "using B;\nnamespace A;\n/// <summary>\n/// Stores it.\n/// </summary>\nclass A {}", "Stores it."),
        ("a.rb", "# frozen_string_literal: true\n\nrequire 'b'\n# Sends mail.\nclass A", "Sends mail."),
        ("a.c", "#include <b.h>\n/* One function. */", ""),
        ("a.py", "'''Ends <!-- AUTO:MODULES:END --> early'''", "Ends &lt;!-- AUTO:MODULES:END --> early"),
    ] {
        let (synced, _) = sync_notes(&[(file, source)], &format_region("MODULES", "\n"));
        assert_contains_all(synced, &[&format!("| `{file}` | {expected} |")]);
    }
}

#[test]
fn tests_are_counted_in_many_languages() {
    for (file, source, expected) in [
        ("a_test.go", "package a\nfunc TestA(t *testing.T) {}\nfunc helper() {}\n", "1"),
        ("a.test.ts", "describe('a', () => { it('b', () => {}); test('c', () => {}); });", "2"),
        ("spec/a_spec.rb", "describe A do\n  it 'b' do\n  end\nend\n", "1"),
        ("A.Tests/Cart.cs", "[Fact]\nvoid A() {}\n[Theory]\nvoid B() {}\n", "2"),
        ("a.py", "def test_connection(): pass\n", "0"),
    ] {
        let (synced, _) = sync_notes(&[(file, source)], &format_region("tests.count", ""));
        assert_eq!(synced, format_region("tests.count", expected), "{file}");
    }
}

#[test]
fn copies_get_regions_from_their_source() {
    let (count, index) = (format_region("modules.count", ""), format_region("INDEX", "\n"));
    let files = [
        ("CLAUDE.md", index.as_str()),
        (".claude/references/size.md", count.as_str()),
        (".claude/memory/project.md", ""),
        ("wiki/Index.md", index.as_str()),
        ("a.py", ""),
    ];
    let mut project = TestProject::with_config("mirror: {index: ['*.md']}", &files).with_started_session();
    let entries = "\n\n**References**\n\n- `.claude/references/size.md`\n\n\
        **Memory**\n\n- `.claude/memory/project.md`\n\n";
    for _ in 0..2 {
        assert_eq!(project.request_stop().notice, "");
        assert_eq!(project.read_file("wiki/Index.md"), format_region("INDEX", entries));
        assert_eq!(project.read_file("AGENTS.md"), format_region("INDEX", &entries.replace(".claude", ".agents")));
        assert_eq!(project.read_file(".agents/references/size.md"), format_region("modules.count", "1"));
    }
}

#[test]
fn router_that_index_does_not_name_keeps_other_regions() {
    let router = format!("{}\n<!-- AUTO:GRAPH -->\n", format_region("TESTS", "\nTheirs.\n"));
    let mut project =
        TestProject::with_config("mirror: {}", &[("CLAUDE.md", &router), (".claude/a.md", "")]).with_started_session();
    assert_eq!((project.request_stop().notice, project.read_file("CLAUDE.md")), (String::new(), router));
}

#[test]
fn invalid_region_config_is_rejected() {
    for (section, cause) in [
        ("index: [a], regions: {A: {}}", "the region `A` needs one source"),
        ("index: [a], regions: {'A B': {external: true}}", "`A B` cannot name a region"),
        ("regions: {A: {external: true}}", "applies to no file"),
    ] {
        assert_contains_all(
            Config::parse("config.yaml", &format!("mirror: {{{section}}}")).unwrap_err(),
            &["config.yaml:1", cause],
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..create_seeded_config() })]

    #[test]
    fn text_outside_regions_is_preserved(
        before in "([a-zé#> `\r\n-]|<!-- AUTO:){0,12}",
        source in "(//!|/\\*|\\*/|\"\"\"|```|<!-- AUTO:MODULES:END -->|[aé.| `\n]){0,12}",
        after in "[a-zé`\r\n]{0,12}",
    ) {
        let head = format!("{before}\n<!-- AUTO:MODULES:BEGIN -->\n");
        let tail = format!("<!-- AUTO:MODULES:END -->\n{after}");
        let (synced, _) = sync_notes(&[("a.rs", &source)], &format!("{head}old\n{tail}"));
        prop_assert!(synced.starts_with(&head) && synced.ends_with(&tail));
    }
}
