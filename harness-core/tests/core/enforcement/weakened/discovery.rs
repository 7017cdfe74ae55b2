//! Changes that keep a runner from discovering or running an existing test.

use harness_core::weakened::FileChange;

use super::{JAVA, JAVASCRIPT, assert_cases, compare_changes};

#[test]
fn renamed_class_is_reported_as_undiscovered() {
    let expected = "1: `CartExample` is no longer discovered as a test class, because of its name";
    assert_cases("src/test/CartTest.java", JAVA, &[("CartTest", "CartExample", expected), ("CartTest", "CartIT", "")]);
}

#[test]
fn skipped_row_is_found_among_rows_with_equal_literals() {
    assert_cases(
        "test_cart.py",
        "@pytest.mark.parametrize('items', [[1, 2], (1, 2)])\ndef test_total(items):\n    assert total(items) == 3\n",
        &[
            ("(1, 2)", "pytest.param((1, 2), marks=pytest.mark.skip(reason='later'))", "now skips a test case"),
            ("(1, 2)", "(1, 2), pytest.param({1, 2}, marks=pytest.mark.skip(reason='later'))", ""),
            ("(1, 2)", "pytest.param((1, 2), marks=pytest.mark.slow)", ""),
        ],
    );
}

#[test]
fn skipped_subtest_is_found() {
    assert_cases(
        "cart.test.js",
        "test('cart', async t => {\n  await t.test('tax', t => { t.assert.equal(total(), 5) })\n})\n",
        &[
            ("'tax',", "'tax', { skip: 'flaky' },", "2: `cart` now skips a test case"),
            ("'tax',", "'tax', { skip: false, timeout: 50 },", ""),
            ("  await", "  await t.test('fee', { skip: true }, t => { t.assert.ok(fee()) })\n  await", ""),
        ],
    );
}

#[test]
fn replaced_test_suffix_is_found() {
    let count_findings = |old_path, new_path, other_path| {
        compare_changes(&[
            FileChange { path: old_path, before: Some(JAVASCRIPT), after: None },
            FileChange { path: new_path, before: None, after: Some(JAVASCRIPT) },
            FileChange { path: other_path, before: Some("{}"), after: Some("{ }") },
        ])
        .len()
    };
    assert_eq!(count_findings("test/cart.test.js", "test/cart.legacy.js", "data.json"), 1);
    assert_eq!(count_findings("test/cart.test.js", "test/cart.legacy.js", "package.json"), 0);
    assert_eq!(count_findings("__tests__/cart.test.js", "__tests__/cart.legacy.js", "data.json"), 0);
    for new_path in ["test/cart.spec.js", "test/cart.test.ts", "test/cart.legacy.test.js", "test/cart.js"] {
        assert_eq!(count_findings("test/cart.test.js", new_path, "data.json"), 0, "{new_path}");
    }
}
