//! JSON parsing.

use harness_core::internal::formats::json;
use proptest::prelude::*;

use crate::support::create_seeded_config;

#[test]
fn json_accepts_byte_order_marks_and_lone_surrogates() {
    let text: String = json::parse("\u{feff}\u{feff}\"\\ud83d\\ude00 \\\\ud83d \\ude00\\ud83d\"".as_bytes()).unwrap();
    assert_eq!(text, "😀 \\ud83d \u{fffd}\u{fffd}");
}

#[test]
fn json_parse_error_describes_its_cause() {
    let get_parse_error = |text: &str| json::parse::<Vec<u8>>(text.as_bytes()).unwrap_err().message;
    assert!(get_parse_error("[\n  // one\n  1]").ends_with("remove the comment"));
    assert!(get_parse_error("```json\n[]\n```").ends_with("remove the Markdown code fence"));
    assert!(get_parse_error("[\"1\"]").starts_with("not the expected JSON"));
    assert!(get_parse_error("[1 2]").ends_with("column 4"));
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn any_escape_sequence_parses_as_string(body in r"(\\ud83d|\\ude00|\\\\|\\n|é|u){0,12}") {
        let quoted = format!("\"{body}\"");
        prop_assert!(json::parse::<String>(quoted.as_bytes()).is_ok());
    }
}
