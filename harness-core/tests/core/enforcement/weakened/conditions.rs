//! Assertions that keep their strength but accept more, and control flow that bypasses them.

use super::{GO, JAVA, JAVASCRIPT, RUST, assert_cases};

#[test]
fn operators_bounds_and_patterns_are_compared() {
    assert_cases(
        "test_cart.py",
        "def test_pay():\n    assert paid == 1 and due == 2\n    assert elapsed < 100\n    \
         assert 'card was declined' in message\n    assert 'secret token' not in log\n    assert total() == 105\n",
        &[
            (" and due == 2", "", "2: `test_pay` has an assertion that was loosened"),
            (" and due == 2", "\n    assert due == 2", ""),
            ("< 100", "< 500", "loosened"),
            ("< 100", "< 50", ""),
            ("< 100", "< 100 or is_slow", "loosened"),
            ("card was declined", "card", "loosened"),
            ("card was declined", "card expired", ""),
            ("secret token", "secret", ""),
            ("assert total() == 105", "expected = total()\n    assert total() == expected", "loosened"),
            ("assert total() == 105", "expected = 105\n    assert total() == expected", ""),
            ("total() == 105", "total() == approx(105, abs=1e-9)", ""),
        ],
    );
}

#[test]
fn failure_condition_has_inverted_operators() {
    assert_cases(
        "cart_test.go",
        &GO.replace("got != 105", "got != 105 || count > 3"),
        &[
            (" || count > 3", "", "loosened"),
            ("||", "&&", "loosened"),
            ("> 3", "> 9", "loosened"),
            ("> 3", "> 2", ""),
            ("> 3", "> 3 || err != nil", ""),
        ],
    );
}

#[test]
fn rust_patterns_are_compared() {
    let assertion = "assert_eq!(total(&100), 105);";
    assert_cases(
        "src/cart.rs",
        RUST,
        &[
            (assertion, "assert!(matches!(total(&100), Some(_)));", "loosened"),
            (assertion, "assert!(matches!(total(&100), 105));", ""),
        ],
    );
}

#[test]
fn return_in_any_branch_bypasses_later_assertions() {
    let prefix_assertion = |statement: &str| format!("{statement}\n    assert");
    assert_cases(
        "src/cart.rs",
        RUST,
        &[
            ("assert", &prefix_assertion("let Ok(a) = open() else { return };"), "returns before"),
            ("assert", &prefix_assertion("match open() { Ok(_) => {} Err(_) => return, }"), "returns before"),
            ("assert", &prefix_assertion("let Ok(a) = open() else { panic!() };"), ""),
            ("assert", &prefix_assertion("if ready { spawn(|| { return; }); }"), ""),
        ],
    );
    assert_cases(
        "src/test/java/CartTest.java",
        JAVA,
        &[
            ("assert", &prefix_assertion("switch (os) { case 1: return; default: break; }"), "returns before"),
            ("assert", &prefix_assertion("try { open(); } catch (IOException e) { return; }"), "returns before"),
            ("assert", &prefix_assertion("if (a) { if (b) { return; } }"), "returns before"),
            ("assert", &prefix_assertion("if (a) { run(() -> { return; }); }"), ""),
        ],
    );
}

#[test]
fn discarded_failures_are_found() {
    assert_cases(
        "cart.test.js",
        JAVASCRIPT,
        &[
            ("toBe(105)", "resolves.toBe(105).catch(() => {})", "can no longer fail"),
            ("toBe(105)", "resolves.toBe(105).catch(done)", ""),
            ("  it('adds", "  before(function () { this.skip() })\n  it('adds", "disabled by `skip`"),
        ],
    );
    assert_cases(
        "cart_test.go",
        GO,
        &[
            ("\tif", "\tdefer func() { _ = recover() }()\n\tif", "recovers from a panic"),
            ("\tif", "\tdefer func() { assert.Nil(t, recover()) }()\n\tif", ""),
            ("func", "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\nfunc", "exits with status 0"),
            ("func", "func TestMain(m *testing.M) { os.Exit(m.Run()) }\nfunc", ""),
        ],
    );
}

#[test]
fn equivalent_forms_are_not_reported() {
    assert_cases(
        "test_cart.py",
        "def test_cart():\n    assert leaks == []\n    assert items == [1]\n",
        &[("leaks == []", "not leaks", ""), ("items == [1]", "items", "loosened")],
    );
    let assertion = "expect(() => validate(-1)).toThrow(/don't/)";
    assert_cases(
        "cart.test.js",
        JAVASCRIPT,
        &[
            (assertion, "assert.throws(() => validate(-1), { message: /don't/ })", ""),
            (assertion, "assert.throws(() => validate(-1))", "loosened"),
        ],
    );
    let (assertion, group) = ("assertEquals(105, cart.total());", "assertAll(() -> assertEquals(105, cart.total()));");
    assert_cases(
        "src/test/java/CartTest.java",
        &JAVA.replace(assertion, group),
        &[(group, assertion, ""), (group, "assertAll(() -> cart.total());", "lost an assertion")],
    );
}
