//! Python-compatible regular expressions.

use harness_core::internal::util::regex;

#[test]
fn subroutine_calls_are_rejected_before_compilation() {
    for pattern in [r"\g44444444444", "(?P>44444444444)"] {
        assert!(regex::compile_python_regex(pattern).unwrap_err().message.ends_with("are not supported"));
    }
    assert!(regex::compile_python_regex(r"C:\\git\(?P>").unwrap().is_match(r"C:\gitP>").unwrap());
}
