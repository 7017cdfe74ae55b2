//! The search for weakened tests. Each case is one replacement in a small file.

mod conditions;
mod discovery;
mod kinds;
mod removals;
mod runners;

use std::collections::{BTreeSet, HashSet};

use harness_core::weakened::{FileChange, Weakening, find_weakenings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PYTHON: &str = "import pytest

def test_total():
    cart = build_cart(100)
    assert cart.total() == 105
    assert cart.currency == 'EUR'

@pytest.mark.parametrize('price', [-1, -20])
def test_rejects(price):
    with pytest.raises(ValueError, match='negative'):
        validate(price)
";
const JAVASCRIPT: &str = "describe('cart', () => {
  it('adds tax', () => {
    const cart = buildCart(100)
    expect(cart.total()).toBe(105)
  })
  it('rejects', () => { expect(() => validate(-1)).toThrow(/don't/) })
})
";
const RUST: &str = "pub fn total<'a>(price: &'a u32) -> u32 { price + 5 }
#[cfg(test)]
mod tests {
    #[test]
    fn adds_tax() {
        assert_eq!(total(&100), 105);
    }
}
";
const GO: &str = "package cart

func TestTotal(t *testing.T) {
\tif got := Total(100); got != 105 {
\t\tt.Errorf(\"got %d\", got)
\t}
}
";
const JAVA: &str = "class CartTest {
  @Test void addsTax() {
    assertEquals(105, cart.total());
  }
}
";

fn compare_changes(changes: &[FileChange<'_>]) -> Vec<Weakening> {
    find_weakenings(changes, &|symbols| symbols.iter().map(|symbol| (*symbol).into()).collect())
}

fn compare_versions(path: &str, before: &str, after: &str) -> Vec<Weakening> {
    compare_changes(&[FileChange { path, before: Some(before), after: Some(after) }])
}

/// A case is the old text, its replacement, and a part of `line: message`, which is empty for a harmless edit.
#[track_caller]
fn assert_cases(path: &str, source: &str, cases: &[(&str, &str, &str)]) {
    let mut failures = Vec::new();
    for (old, new, expected) in cases {
        assert!(source.contains(old), "{old}");
        let after = source.replacen(old, new, 1);
        let findings = compare_versions(path, source, &after);
        let messages: Vec<_> =
            findings.iter().map(|finding| format!("{}: {}", finding.line, finding.message)).collect();
        if messages.len() != usize::from(!expected.is_empty()) || !messages.concat().contains(expected) {
            failures.push(format!("{new:?}: expected {expected:?}, got {messages:?}"));
        }
        assert_eq!(compare_versions(path, source, &format!("\u{feff}{}", after.replace('\n', "\r\n"))), findings);
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn python_edits_are_classified() {
    let assertion = "assert cart.total() == 105";
    assert_cases(
        "tests/test_cart.py",
        PYTHON,
        &[
            ("== 105", "> 0", "5: `test_total` has an assertion that was loosened"),
            (assertion, "assert True", "5: `test_total` has an assertion that can no longer fail"),
            ("== 105", "== 105 or True", "can no longer fail"),
            (assertion, "# assert cart.total() == 105", "5: `test_total` lost an assertion"),
            (assertion, "try: assert cart.total() == 105\n    except Exception: pass", "catches and ignores"),
            (assertion, "return\n    assert cart.total() == 105", "5: `test_total` now returns before"),
            ("def test_total", "def check_total", "3: `check_total` is no longer discovered"),
            ("def test_total", "@pytest.mark.skip\ndef test_total", "3: `test_total` is now disabled by `skip`"),
            ("import pytest", "import pytest\npytestmark = pytest.mark.skip", "2: this file is now disabled"),
            (", match='negative'", "", "loosened"),
            ("-1, -20", "-1", "lost a test case"),
            ("-1, -20", "-1, -20, -3", ""),
            ("== 105", "== 110", ""),
            ("test_total", "test_total_with_tax", ""),
            (assertion, "total = cart.total()\n    assert 105 == total", ""),
            (assertion, "try: assert cart.total() == 105\n    except KeyError: pass", ""),
            ("def test_total", "@pytest.mark.skip\ndef test_new():\n    assert later()\n\ndef test_total", ""),
        ],
    );
}

#[test]
fn javascript_edits_are_classified() {
    let assertion = "expect(cart.total()).toBe(105)";
    assert_cases(
        "src/cart.test.ts",
        JAVASCRIPT,
        &[
            ("toBe(105)", "toBeDefined()", "4: `adds tax` has an assertion that was loosened"),
            ("toBe(105)", "toEqual(expect.any(Number))", "loosened"),
            ("toThrow(/don't/)", "toThrow()", "loosened"),
            (".toBe(105)", "", "can no longer fail"),
            (assertion, "try { expect(cart.total()).toBe(105) } catch {}", "catches and ignores"),
            (assertion, "if (cart) expect(cart.total()).toBe(105)", "only under a condition"),
            ("it('adds", "it.skip('adds", "disabled by `skip`"),
            ("describe(", "xdescribe(", "1: `cart` is now disabled"),
            ("it('adds", "it.only('adds", "focused"),
            ("{ expect(() => validate(-1)).toThrow(/don't/) }", "{}", "`rejects` was emptied"),
            ("  it('rejects'", "  // it('rejects'", "6: `rejects` was removed or commented out"),
            ("it('adds tax'", "test(\"includes tax\"", ""),
            ("toBe(105)", "toStrictEqual(105)", ""),
            (assertion, "try { expect(cart.total()).toBe(105) } catch (error) { throw error }", ""),
            (assertion, "return expect(cart.total()).toBe(105)", ""),
        ],
    );
}

#[test]
fn rust_edits_are_classified() {
    let assertion = "assert_eq!(total(&100), 105);";
    assert_cases(
        "src/cart.rs",
        RUST,
        &[
            (assertion, "assert!(total(&100) > 0);", "6: `adds_tax` has an assertion that was loosened"),
            (assertion, "total(&100);", "lost an assertion"),
            ("#[test]", "#[test] #[ignore]", "disabled by `ignore`"),
            ("#[test]", "#[test] #[should_panic]", "disabled by `should_panic`"),
            ("#[test]", "", "no longer discovered"),
            ("cfg(test)", "cfg(any())", "disabled by `cfg`"),
            (assertion, "assert!(total(&100) == 105, \"#[ignore]\");", ""),
            (assertion, "check(100, 105); } fn check(a: u32, b: u32) { assert_eq!(total(&a), b);", ""),
            (assertion, "for (a, b) in [(100, 105), (0, 5)] { assert_eq!(total(&a), b); }", ""),
        ],
    );
}

#[test]
fn go_edits_are_classified() {
    assert_cases(
        "cart_test.go",
        GO,
        &[
            ("got != 105", "got == 0", "4: `TestTotal` has an assertion that was loosened"),
            ("got != 105", "false && got != 105", "can no longer fail"),
            ("t.Errorf", "t.Logf", "lost an assertion"),
            ("\tif", "\tt.Skip()\n\tif", "4: `TestTotal` is now disabled by `Skip`"),
            ("TestTotal", "testTotal", "no longer discovered"),
            ("package", "//go:build ignore\npackage", "1: this file is now disabled"),
            ("t.Errorf(\"got", "t.Fatalf(\"total is", ""),
            ("\tif", "\tt.Parallel()\n\tif", ""),
        ],
    );
}

#[test]
fn java_edits_are_classified() {
    let assertion = "assertEquals(105, cart.total());";
    assert_cases(
        "src/test/java/CartTest.java",
        JAVA,
        &[
            (assertion, "assertNotNull(cart.total());", "3: `addsTax` has an assertion that was loosened"),
            ("105", "cart.total()", "can no longer fail"),
            (assertion, "try { assertEquals(105, cart.total()); } catch (Throwable e) {}", "catches and ignores"),
            ("class", "@Disabled class", "`CartTest` is now disabled"),
            ("@Test", "", "no longer discovered"),
            (assertion, "assertThat(cart.total()).isEqualTo(105);", ""),
            (assertion, "try { assertEquals(105, cart.total()); } catch (IOException e) {}", ""),
        ],
    );
}

#[test]
fn skip_markers_are_found_in_other_languages() {
    assert_cases(
        "spec/cart_spec.rb",
        "it 'adds' do\n  check\nend\n",
        &[
            ("it 'adds'", "xit 'adds'", "1: a test is now disabled by `xit`"),
            ("it 'adds'", "xit 'later' do\n  other\nend\nit 'adds'", ""),
        ],
    );
}

#[test]
fn runner_edits_are_classified() {
    assert_cases(
        "package.json",
        "{\"scripts\": {\n\"test\": \"vitest run\"\n}}",
        &[
            ("run", "run || true", "2: the test command can no longer fail"),
            ("run", "run src/cart", "fewer tests"),
            ("vitest run", "echo ok", "no longer runs"),
            ("run", "run --reporter dot", ""),
            ("vitest run", "jest", ""),
        ],
    );
    assert_cases(
        "pyproject.toml",
        "addopts = \"-q\"\n\nfail_under = 90\n\ntestpaths = [\"tests\"]\n",
        &[
            ("-q", "-q --deselect tests/test_cart.py", "`--deselect`"),
            ("90", "50", "3: the coverage threshold `fail_under` was lowered from 90 to 50"),
            ("\"tests\"", "\"tests/unit\"", "fewer tests"),
            ("90", "95", ""),
            ("\"tests\"", "\"tests\", \"docs\"", ""),
        ],
    );
    assert_cases(
        ".github/workflows/ci.yml",
        "steps:\n  - run: cargo test\n  - run: cargo doc\n",
        &[
            ("test\n", "test\n    continue-on-error: true\n", "3: this setting"),
            ("doc\n", "doc\n    continue-on-error: true\n", ""),
        ],
    );
}

#[test]
fn moved_test_file_is_reported_only_outside_discovery() {
    let compare_move = |path, after| {
        let deleted = FileChange { path: "tests/test_cart.py", before: Some(PYTHON), after: None };
        compare_changes(&[deleted, FileChange { path, before: None, after: Some(after) }]).len()
    };
    let edited = format!("import os\n{PYTHON}");
    assert_eq!(compare_move("tests/unit/test_basket.py", PYTHON), 0);
    assert_eq!(compare_move("tests/unit/test_basket.py", &edited), 0);
    assert_eq!(compare_move("tests/cart_checks.py", PYTHON), 2);
    assert_eq!(compare_move("tests/test_cart.py.bak", PYTHON), 2);
}

#[test]
fn test_may_be_removed_with_its_subject() {
    let count_findings = |before, after, existing: &[&str]| {
        let changes = [
            FileChange {
                path: "test_shop.py",
                before: Some("def test_rate():\n    assert rate == tax(1)\n"),
                after: None,
            },
            FileChange { path: "cart.py", before: Some(before), after: Some(after) },
        ];
        let find_symbols = |_: &BTreeSet<&str>| existing.iter().map(|symbol| (*symbol).into()).collect::<HashSet<_>>();
        find_weakenings(&changes, &find_symbols).len()
    };
    assert_eq!(count_findings("def tax(a): return 5\n", "", &[]), 0);
    assert_eq!(count_findings("def tax(a): return 5\n", "def tax(a): return 6\n", &[]), 1);
    assert_eq!(count_findings("rate = 5\n", "fee = 5\n", &[]), 0);
    assert_eq!(count_findings("rate = 5\n", "fee = 5\n", &["rate"]), 1);
}

#[test]
fn identity_is_stable_when_lines_move() {
    let after = PYTHON.replace("== 105", "> 0");
    let [first, second] =
        ["", "\n\n"].map(|prefix| compare_versions("test_a.py", PYTHON, &format!("{prefix}{after}")).remove(0));
    assert_eq!((first.line + 2, first.identity), (second.line, second.identity));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    for opening in ["(", "`${", "describe('a', () => {", "expect(", "!("] {
        let after = format!("{JAVASCRIPT}it('b', () => {{ assert({}", opening.repeat(5_000));
        assert_eq!(compare_versions("a.test.js", JAVASCRIPT, &after), []);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_edit_gives_valid_locations(start in 0..250usize, length in 0..40usize, text in "[(){}\\[\\]'\"`/\\\\#@!.,:;=é\n a-z]{0,12}") {
        let files = [("test_a.py", PYTHON), ("a.test.js", JAVASCRIPT), ("a.rs", RUST), ("a_test.go", GO), ("ATest.java", JAVA), ("package.json", JAVASCRIPT)];
        for (path, before) in files {
            let after: String = before.chars().take(start).chain(text.chars()).chain(before.chars().skip(start + length)).collect();
            let line_count = before.lines().count().max(after.lines().count());
            for finding in compare_versions(path, before, &after).into_iter().chain(compare_versions(path, &after, before)) {
                prop_assert!((1..=line_count + 1).contains(&(finding.line as usize)), "{finding:?}");
            }
        }
    }
}
