//! Private patterns on text whose accented letters are decomposed, or in a legacy encoding.

use crate::support::Sandbox;

#[test]
fn accented_pattern_matches_every_encoding_of_the_name() {
    for pattern in ["\\bJos\u{e9}\\b", "\\bJose\u{301}\\b"] {
        let sandbox =
            Sandbox::with_git_repo(&[(".gitignore", ".harness\n"), (".harness/private-patterns.txt", pattern)]);
        let cases: [(&[u8], bool); 5] = [
            ("by Jos\u{e9}.".as_bytes(), true),
            ("by JOSE\u{301}.".as_bytes(), true),
            (b"by Jos\xe9.", true),
            (b"by Josh.", false),
            ("by Jose\u{300}.".as_bytes(), false),
        ];
        for (content, is_match_expected) in cases {
            sandbox.write("notes.txt", content);
            sandbox.run_git(&["add", "notes.txt"]);
            let output = sandbox.run_harness(&["lint", "--only", "private-pattern"]);
            assert_eq!(output.code, i32::from(is_match_expected), "{content:?}: {output:?}");
        }
    }
}
