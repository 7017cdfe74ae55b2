//! The files in `output/` are what ESLint 10, ruff 0.17, tsc 7, rustc and ShellCheck 0.12 print by default.

use harness_core::constraints::read_findings;
use harness_core::host::Output;
use proptest::prelude::*;

use super::create_proptest_config;
use crate::support::TestProject;

fn parse_command_findings(line: &str, files: &[&str], stdout: &str) -> Vec<String> {
    let project = TestProject::with_constraints("");
    for file in ["src/año 1.js", "src/cart.js", "Makefile", "web/app.ts"] {
        project.host.put(&format!("/shop/{file}"), "");
    }
    read_findings(project.as_project(), line, files, &Output::new(1, stdout, ""))
        .iter()
        .map(ToString::to_string)
        .collect()
}

fn parse_findings(stdout: &str) -> Vec<String> {
    parse_command_findings("lint", &[], stdout)
}

#[test]
fn eslint_output_is_parsed() {
    let expected = [
        "src/año 1.js:1: error Parsing error: Unexpected token ;",
        "src/cart.js:1: error 'total' is assigned a value but never used no-unused-vars",
        "src/cart.js:2: warning Unexpected 'debugger' statement no-debugger",
    ];
    assert_eq!(parse_findings(include_str!("output/eslint.txt")), expected);
}

#[test]
fn ruff_text_and_sarif_output_is_parsed() {
    let text = ["src/cart.py:1: F401 [*] `os` imported but unused", "src/cart.py:3: F821 Undefined name `total`"];
    assert_eq!(parse_findings(include_str!("output/ruff.txt")), text);
    let sarif = ["src/cart.py:1: F401: `os` imported but unused", "src/cart.py:3: F821: Undefined name `total`"];
    assert_eq!(parse_findings(&format!("> shop@1 lint\n\n{}", include_str!("output/ruff.sarif"))), sarif);
}

#[test]
fn tsc_output_is_parsed() {
    let findings = parse_findings(include_str!("output/tsc.txt"));
    assert_eq!(findings[0], "src/cart.ts:1: error TS2322: Type 'string' is not assignable to type 'number'.");
    assert_eq!(findings.len(), 2);
}

#[test]
fn rustc_notes_are_not_findings() {
    assert_eq!(parse_findings(include_str!("output/rustc.txt")), ["src/cart.rs:3: error[E0308]: mismatched types"]);
}

#[test]
fn shellcheck_output_is_parsed() {
    let findings = parse_findings(include_str!("output/shellcheck.txt"));
    let starts: Vec<_> = findings.iter().map(|finding| &finding[..21]).collect();
    assert_eq!(starts, ["src/cart.sh:2: SC2164", "src/cart.sh:2: SC2086", "src/cart.sh:3: SC2154"]);
}

#[test]
fn common_location_formats_are_parsed() {
    for (line, expected) in [
        ("./src/a.rs:3:    dbg!(x);", "src/a.rs:3: dbg!(x);"),
        ("/shop/src/a.c:3:7: error: no", "src/a.c:3: error: no"),
        ("src/año 1.js:3: no", "src/año 1.js:3: no"),
        ("Makefile:3: no", "Makefile:3: no"),
        ("README.md:3 MD013 too long", "README.md:3: MD013 too long"),
        ("a.sh: line 3: syntax error", "a.sh:3: syntax error"),
        ("[ERROR] /shop/src/A.java:[3,9] no", "src/A.java:3: no"),
        ("\x1b[96ma.ts\x1b[0m:\x1b[93m3\x1b[0m:1 - error", "a.ts:3: error"),
        ("src/cart.js", "src/cart.js: listed by the tool"),
        ("a.env:1:DB_PASSWORD=dummy-walrus-1", "a.env:1: DB_PASSWORD=[REDACTED]"),
    ] {
        assert_eq!(parse_findings(line), [expected]);
    }
    assert_eq!(parse_command_findings("cd web && tsc", &[], "app.ts(2,1): no"), ["web/app.ts:2: no"]);
    assert_eq!(parse_command_findings("grep -n x {files}", &["a.rs"], "3:see b.rs:4"), ["a.rs:3: see b.rs:4"]);
}

#[test]
fn timestamps_urls_and_stack_frames_are_not_locations() {
    let noise =
        "12:30:01 started\nsee https://example.com:443/x\n    at run (/x/y.js:1:2)\nerrors:3\n3 | b.rs:4: quoted";
    assert_eq!(parse_findings(noise), [""; 0]);
}

#[test]
fn sarif_uris_are_decoded_and_suppressed_results_are_omitted() {
    let locations = r#""locations":[{"physicalLocation":{"artifactLocation":{"uri":"a%C3%B1o%201.js"}}}]"#;
    let log = format!(
        r#"{{"runs":[{{"results":[{{"message":{{"text":"no"}},{locations}}},{{"suppressions":[{{}}]}},{{"kind":"pass"}}]}}]}}"#
    );
    assert_eq!(parse_findings(&log), ["año 1.js: no"]);
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn finding_count_never_exceeds_line_count(text in r"(a\.rs|é|:|1|\(|,| |\n|--> |In | line |\^|\x1b\[|\{){0,40}") {
        prop_assert!(parse_findings(&text).len() <= text.lines().count());
    }
}
