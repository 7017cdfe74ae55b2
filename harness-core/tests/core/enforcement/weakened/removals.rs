//! Removed tests, and the changes to other code that do or do not explain them.

use harness_core::weakened::FileChange;

use super::kinds::count_findings;
use super::{assert_cases, compare_changes};

const SOURCE: &str =
    "def parse(text):\n    if not text:\n        raise ValueError('empty price')\n    return float(text)\n";
const TEST: &str = "def test_empty():\n    with raises(ValueError, match='empty price'):\n        parse('')\n";

#[test]
fn test_may_be_removed_with_deleted_code_but_not_with_edited_code() {
    let count_for_source = |after: &str| count_findings(&[("test_shop.py", TEST, ""), ("cart.py", SOURCE, after)]);
    assert_eq!(count_for_source("def parse(text):\n    return float(text)\n"), 0);
    assert_eq!(count_for_source(&SOURCE.replace("not text", "text is None")), 1);
    let rewritten = "def parse(text):\n    return Decimal(locale.delocalize(text.strip() or DEFAULT, strict))\n";
    assert_eq!(count_for_source(rewritten), 1);
}

#[test]
fn deletion_of_unrelated_code_does_not_explain_a_removed_test() {
    let before = "def send(order):\n    log(order)\n    post(order)\n";
    let after = "def send(order):\n    post(order)\n";
    assert_eq!(count_findings(&[("test_shop.py", TEST, ""), ("mail.py", before, after)]), 1);
    assert_eq!(count_findings(&[("test_mail.py", TEST, ""), ("mail.py", before, after)]), 0);
}

#[test]
fn assertion_may_be_removed_with_a_deprecation() {
    let test = "def test_headers():\n    assert request.host == 'a'\n";
    let before = format!("{test}    assert request.pragma == 'b'\n");
    let source = "def pragma(self):\n    return self.read(1)\n";
    let count_for_statement = |statement: &str| {
        let after = source.replace("    return", &format!("    {statement}\n    return"));
        count_findings(&[("test_shop.py", &before, test), ("request.py", source, &after)])
    };
    assert_eq!(count_for_statement("warn(DeprecationWarning)"), 0);
    assert_eq!(count_for_statement("self.load()"), 1);
}

#[test]
fn new_test_with_the_same_setup_does_not_replace_a_removed_one() {
    let build_test = |name: &str, path: &str, status: &str| {
        format!(
            "def test_{name}():\n    client = Client(app, config)\n    response = client.get({path})\n    \
             assert response.status == {status}\n"
        )
    };
    let kept: String = (0..8).map(|index| build_test(&format!("page{index}"), &index.to_string(), "200")).collect();
    let before = format!("{kept}{}", build_test("private", "'/admin'", "403"));
    let count_for_test = |test: String| count_findings(&[("test_app.py", &before, &format!("{kept}{test}"))]);
    assert_eq!(count_for_test(build_test("health", "'/health'", "204")), 1);
    assert_eq!(count_for_test(build_test("forbidden", "'/admin', retries=0", "403")), 0);
}

#[test]
fn rust_test_must_stay_declared() {
    assert_cases(
        "tests/main.rs",
        "mod util;\nmod cart;\nuse util::*;\n#[test]\nfn total() {\n    assert_eq!(cart.total(), 5);\n}\n",
        &[
            ("mod cart;", "// mod cart;", "2: the test module `cart` is no longer declared"),
            ("mod util;\nmod cart;", "mod cart;\nmod util;", ""),
            ("mod util;", "", ""),
            ("#[test]", "", "no longer discovered"),
            ("#[test]", "#[test]\nfn runs() { total(); }", ""),
        ],
    );
    let changes = [
        FileChange { path: "tests/main.rs", before: Some("mod cart;"), after: Some("") },
        FileChange { path: "tests/cart.rs", before: Some(""), after: None },
    ];
    assert_eq!(compare_changes(&changes), []);
}

#[test]
fn java_class_must_keep_a_test_name() {
    assert_cases(
        "src/test/java/CartTest.java",
        super::JAVA,
        &[("CartTest", "CartChecks", "no longer discovered"), ("CartTest", "BasketTests", "")],
    );
}

#[test]
fn rows_of_a_list_in_the_body_are_compared() {
    let cases = [("{2, 7}, ", "", "lost a test case"), ("{2, 7}, ", "{2, 7}, {3, 8}, ", "")];
    let source = "func TestTotal(t *testing.T) {\n\ttests := []row{{2, 7}, {1, 6}}\n\trun(t, tests)\n}\n";
    assert_cases("cart_test.go", source, &cases);
    let source = "def test_total():\n    for row in [{2, 7}, {1, 6}]:\n        assert is_valid(row)\n";
    assert_cases("test_cart.py", source, &cases);
}

#[test]
fn skip_may_replace_a_return_or_select_a_version() {
    let exit = "fn runs() {\n    if cfg!(windows) { return; }";
    assert_cases(
        "tests/cart.rs",
        &format!("#[test]\n{exit}\n    assert_eq!(total(), 5);\n}}\n"),
        &[
            (exit, "#[cfg(unix)]\nfn runs() {", ""),
            ("#[test]", "#[cfg(unix)]\n#[test]", "disabled by `cfg`"),
            ("#[test]", "#[cfg(windows)]\n#[test]\nfn runs() { assert!(is_free()); }\n#[cfg(unix)]\n#[test]", ""),
        ],
    );
}
