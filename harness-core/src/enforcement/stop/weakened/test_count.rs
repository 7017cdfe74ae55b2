//! Counts the tests of a file, for the test inventory.

use super::language::{Syntax, contains_word, find_language, is_test_path, split_file_name};
use super::outline::{Outline, Role};

/// File extensions without a tokenizer, and the `|`-separated line prefixes that declare a test in those languages.
const TEST_PREFIXES: [(&str, &str); 9] = [
    ("kt scala groovy", "@Test|@ParameterizedTest|test(|it(|def \""),
    ("rb", "it |it(|specify |test |def test_"),
    ("cs fs", "[Fact|[Theory|[Test]|[Test(|[TestMethod|[<Fact|[<Theory|[<Test>"),
    ("php", "public function test|function test|#[Test]|it(|test("),
    ("swift", "func test|@Test"),
    ("c cc cpp cxx", "TEST(|TEST_F(|TEST_P(|TEST_CASE(|START_TEST(|BOOST_AUTO_TEST_CASE("),
    ("dart lua r ex exs zig", "test(|testWidgets(|it(|test_that(|test \""),
    ("clj", "(deftest "),
    ("bats", "@test "),
];

/// Whether the whole file at `path` is test code.
pub(crate) fn is_test_file(path: &str) -> bool {
    let is_test_project = |name: &str| name == "Tests" || name.ends_with(".Tests");
    is_test_path(path) || path.split('/').any(is_test_project)
}

/// Whether [`count_tests`] can find a test in the file at `path`. Rust and Zig keep tests in source files.
pub(crate) fn may_contain_tests(path: &str) -> bool {
    is_test_file(path) || contains_word("rs zig", split_file_name(path).1)
}

/// Returns the number of test definitions in `source`. A parameterized test counts once.
pub(crate) fn count_tests(path: &str, source: &str) -> usize {
    if let Some(language) = find_language(path) {
        if language.syntax == Syntax::Rust && !source.contains("test") {
            return 0;
        }
        let definitions = Outline::parse(path, source, language).definitions;
        return definitions.iter().filter(|definition| definition.role == Role::Test).count();
    }
    let entry = TEST_PREFIXES.iter().find(|(extensions, _)| contains_word(extensions, split_file_name(path).1));
    let declares_test = |line: &&str| {
        entry.is_some_and(|(_, prefixes)| prefixes.split('|').any(|prefix| line.trim_start().starts_with(prefix)))
    };
    source.lines().filter(declares_test).count()
}
