//! Kinds of harmless change to tests, each beside the weakening that resembles it.

use harness_core::weakened::{FileChange, find_weakenings};

use super::assert_cases;

/// Counts the findings for edits of the form `(path, before, after)`. No removed symbol remains in the project.
pub(super) fn count_findings(edits: &[(&str, &str, &str)]) -> usize {
    let changes: Vec<_> = edits
        .iter()
        .map(|&(path, before, after)| FileChange { path, before: Some(before), after: Some(after) })
        .collect();
    find_weakenings(&changes, &|_| std::collections::HashSet::new()).len()
}

#[test]
fn test_may_be_removed_with_its_parameter() {
    let test = "def test_proxy():\n    assert connect(url, proxy=other).is_open\n";
    let source = "def connect(url, proxy=None):\n    return dial(url, proxy)\n";
    let count_for_source = |after| count_findings(&[("test_shop.py", test, ""), ("client.py", source, after)]);
    assert_eq!(count_for_source("def connect(url):\n    return dial(url, settings.proxy)\n"), 0);
    assert_eq!(count_for_source("def connect(url, proxy=None):\n    return dial(url)\n"), 1);
}

#[test]
fn rewritten_test_is_compared_with_its_old_version() {
    let before = "def test_rounds_total():\n    assert total(cart_of(1.005), 'EUR', 2) == 1.01\n";
    let count_for_test = |after| count_findings(&[("test_cart.py", before, after)]);
    assert_eq!(count_for_test("def test_rounds_total_up(order):\n    assert total(order) == Money(7)\n"), 0);
    assert_eq!(count_for_test("def test_rounds_total_up(order):\n    assert total(order) is not None\n"), 1);
    assert_eq!(count_for_test("def test_shipping(order):\n    assert total(order) == Money(7)\n"), 1);
}

#[test]
fn assertions_may_be_merged_or_implied() {
    let fields = "assert body['state'] == 'paid'\n    assert body['count'] == 2";
    assert_cases(
        "test_cart.py",
        &format!("def test_pay():\n    assert body is not None\n    assert user is not None\n    {fields}\n"),
        &[
            (fields, "assert body == {'state': 'paid', 'count': 2}", ""),
            (fields, "assert body == {'state': 'paid'}", "lost an assertion"),
            ("    assert body is not None\n", "", ""),
            ("    assert user is not None\n", "", "lost an assertion"),
        ],
    );
}

#[test]
fn assertion_may_be_the_condition_of_another() {
    let assertions = "assert.NoError(t, err)\n\tassert.Equal(t, 1, got)";
    assert_cases(
        "cart_test.go",
        &format!("func TestTotal(t *testing.T) {{\n\t{assertions}\n}}\n"),
        &[
            (assertions, "if assert.NoError(t, err) {\n\tassert.Equal(t, 1, got)\n\t}", ""),
            ("assert.Equal(t, 1, got)", "if ok {\n\tassert.Equal(t, 1, got)\n\t}", "only under a condition"),
        ],
    );
}

#[test]
fn conditional_skip_may_change_form_and_hides_no_weakening() {
    assert_cases(
        "test_git.py",
        "import pytest\nneeds_git = pytest.mark.skipif(not GIT)\n\n@needs_git\ndef test_log():\n    assert log() == 1\n\n\
         def test_diff():\n    if WINDOWS:\n        pytest.skip()\n    assert diff() == 2\n\n\
         def test_add():\n    assert add() == 3\n",
        &[
            ("@needs_git\ndef test_log():", "def test_log():\n    pytest.importorskip('git')", ""),
            ("@needs_git", "@pytest.mark.skip", "now disabled"),
            ("def test_add", "@needs_git\ndef test_add", "now disabled by `needs_git`"),
            ("if WINDOWS:\n        pytest", "pytest", "now disabled"),
            ("diff() == 2", "True", "can no longer fail"),
        ],
    );
}

#[test]
fn python_tolerances_exceptions_and_rows_are_compared() {
    assert_cases(
        "test_cart.py",
        "@pytest.mark.parametrize('price', [1, 2])\ndef test_tax(price):\n    assert tax(price) == approx(5, abs=0.01)\n\
         \x20   with raises(KeyError):\n        tax(None)\n",
        &[
            ("0.01", "0.5", "loosened"),
            ("0.01", "0.001", ""),
            ("KeyError", "Exception", "loosened"),
            ("KeyError", "ValueError", ""),
            ("2]", "pytest.param(2, marks=pytest.mark.xfail)]", "now skips a test case"),
            ("2]", "2, pytest.param(3, marks=pytest.mark.xfail)]", ""),
        ],
    );
}

#[test]
fn mock_verifications_and_panic_messages_are_compared() {
    assert_cases(
        "CartTest.java",
        "class CartTest {\n  @Test void pays() {\n    verify(ledger, times(1)).record(30);\n  }\n}\n",
        &[
            ("times(1)", "atLeast(0)", "can no longer fail"),
            ("times(1)", "atMost(1)", "loosened"),
            (", times(1)", "", ""),
        ],
    );
    assert_cases(
        "tests/cart.rs",
        "#[test]\n#[should_panic(expected = \"empty\")]\nfn rejects() {\n    parse(\"\");\n}\n",
        &[("(expected = \"empty\")", "", "any message"), ("empty", "empty price", "")],
    );
}

#[test]
fn return_ends_only_its_switch_clause() {
    assert_cases(
        "cart_test.go",
        "func TestKind(t *testing.T) {\n\tswitch kind {\n\tcase 1:\n\t\treset()\n\tcase 2:\n\t\tassert.Nil(t, err)\n\t}\n}\n",
        &[
            ("reset()", "reset()\n\t\treturn", ""),
            ("assert.Nil", "return\n\t\tassert.Nil", "returns before"),
            ("assert.Nil", "reset()\n\t\treturn\n\t\tassert.Nil", "returns before"),
        ],
    );
}

#[test]
fn comparison_of_lengths_is_weaker_than_equality() {
    let assertion = "assert_eq!(names, vec![\"a\", \"b\"]);";
    assert_cases(
        "tests/cart.rs",
        &format!("#[test]\nfn lists_names() {{\n    {assertion}\n    assert_eq!(tally(items), 3);\n}}\n"),
        &[
            (assertion, "assert_eq!(names.len(), 2);", "loosened"),
            (assertion, "assert_eq!(names, [\"a\", \"b\"]); assert_eq!(names.len(), 2);", ""),
            ("tally(items), 3", "items.len(), 4", ""),
        ],
    );
    assert_cases(
        "cart.test.js",
        "it('lists', () => { expect(names).toEqual(expected) })",
        &[("toEqual(expected)", "toHaveLength(2)", "loosened"), ("toEqual(expected)", "toEqual(['a', 'b'])", "")],
    );
}

#[test]
fn test_may_be_renamed_and_strengthened() {
    let build_file = |name: &str, assertion: &str| {
        let setup = "t => { const next = createGenerator(); t.assert";
        // The setup is not distinctive, because other tests repeat it.
        let others = format!("test('counts', {setup}.ok(next()) }})\n").repeat(8);
        format!("{others}test('{name}', {setup}.{assertion} }})\n")
    };
    let before = build_file("has a prefix", "ok(next().startsWith('req-'))");
    let count_for_assertion =
        |assertion| count_findings(&[("id.test.js", &before, &build_file("first id", assertion))]);
    assert_eq!(count_for_assertion("strictEqual(next(), 'req-1')"), 0);
    assert_eq!(count_for_assertion("strictEqual(next.name, 'generate')"), 1);
}
