//! The table of each supported language. A list is a string of space-separated words.

/// Selects the lexical rules and the form of a function definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    Python,
    JavaScript,
    Rust,
    Go,
    Java,
}

pub(super) struct Language {
    pub syntax: Syntax,
    pub extensions: &'static str,
    /// Keywords that are followed by the name of a definition.
    pub definition_keywords: &'static str,
    /// Words in an attribute, decorator or modifier that make a function a test.
    pub test_attributes: &'static str,
    /// Words in an attribute, decorator or modifier that disable a test or accept its failure.
    pub skip_attributes: &'static str,
    /// Functions that skip the test which calls them.
    pub skip_calls: &'static str,
    /// Functions that fail the test which calls them.
    pub failure_calls: &'static str,
    /// Objects and modules whose methods are assertions.
    pub assertion_receivers: &'static str,
    /// Assertion functions whose names have none of the common prefixes, such as `assert`.
    pub assertion_calls: &'static str,
    /// Words that introduce a table of test cases.
    pub table_keywords: &'static str,
}

pub(super) const LANGUAGES: [Language; 5] = [
    Language {
        syntax: Syntax::Python,
        extensions: "py",
        definition_keywords: "def class",
        test_attributes: "",
        skip_attributes: "skip skipif skipIf skipUnless xfail expectedFailure",
        skip_calls: "skip xfail skipTest SkipTest importorskip",
        failure_calls: "fail AssertionError",
        assertion_receivers: "",
        assertion_calls: "raises warns deprecated_call",
        table_keywords: "parametrize expand",
    },
    Language {
        syntax: Syntax::JavaScript,
        extensions: "js jsx mjs cjs ts tsx mts cts",
        definition_keywords: "function class interface type enum",
        test_attributes: "it test specify xit xtest fit",
        skip_attributes: "skip skipIf runIf todo fixme fails failing fail xit xtest xdescribe xcontext",
        skip_calls: "skip fixme todo pending",
        failure_calls: "fail",
        assertion_receivers: "assert t should",
        assertion_calls: "should equal deepEqual strictEqual deepStrictEqual ok throws rejects",
        table_keywords: "each for",
    },
    Language {
        syntax: Syntax::Rust,
        extensions: "rs",
        definition_keywords: "fn struct enum trait type mod const static",
        test_attributes: "test rstest test_case quickcheck wasm_bindgen_test",
        skip_attributes: "ignore should_panic",
        skip_calls: "",
        failure_calls: "panic unreachable",
        assertion_receivers: "",
        assertion_calls: "unwrap_err expect_err debug_assert debug_assert_eq prop_assert prop_assert_eq eqnice",
        table_keywords: "",
    },
    Language {
        syntax: Syntax::Go,
        extensions: "go",
        definition_keywords: "func type",
        test_attributes: "",
        skip_attributes: "",
        skip_calls: "Skip Skipf SkipNow",
        failure_calls: "Error Errorf Fatal Fatalf Fail FailNow",
        assertion_receivers: "assert require",
        assertion_calls: "",
        table_keywords: "struct",
    },
    Language {
        syntax: Syntax::Java,
        extensions: "java",
        definition_keywords: "class interface enum record",
        test_attributes: "Test ParameterizedTest RepeatedTest TestFactory TestTemplate Property Theory",
        skip_attributes: "Disabled Ignore DisabledIf DisabledOnOs DisabledOnJre DisabledForJreRange EnabledIf \
            EnabledOnOs EnabledOnJre EnabledForJreRange EnabledIfSystemProperty DisabledIfSystemProperty \
            EnabledIfEnvironmentVariable DisabledIfEnvironmentVariable",
        skip_calls: "assumeTrue assumeFalse assumeThat assumeNotNull assume",
        failure_calls: "fail AssertionError",
        assertion_receivers: "",
        assertion_calls: "",
        table_keywords: "ValueSource CsvSource",
    },
];

/// Whether the space-separated `list` contains `word`.
pub(super) fn contains_word(list: &str, word: &str) -> bool {
    !word.is_empty() && list.as_bytes().split(|byte| *byte == b' ').any(|entry| entry == word.as_bytes())
}

/// Returns the file name of `path` without its extension, and the extension.
pub(super) fn split_file_name(path: &str) -> (&str, &str) {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').unwrap_or((name, ""))
}

pub(super) fn find_language(path: &str) -> Option<&'static Language> {
    LANGUAGES.iter().find(|language| contains_word(language.extensions, split_file_name(path).1))
}

/// Whether `path` is third-party code or test input, whose tests the project does not run.
pub(super) fn is_excluded_path(path: &str) -> bool {
    path.split('/').any(|name| contains_word("node_modules vendor third_party testdata fixtures __fixtures__", name))
}

/// Whether the whole file at `path` is test code: tests or their helpers.
pub(super) fn is_test_path(path: &str) -> bool {
    let (stem, extension) = split_file_name(path);
    if extension == "go" {
        return stem.ends_with("_test");
    }
    let is_test_directory = |name: &str| contains_word("test tests __tests__ spec e2e", name);
    let suffixes = ["_test", "_tests", "_spec", ".test", ".spec", "-test", "-spec", ".test-d", "Test", "Tests", "IT"];
    path.split('/').any(is_test_directory)
        || contains_word("test tests conftest", stem)
        || stem.starts_with("test_")
        || suffixes.iter().any(|suffix| stem.ends_with(suffix))
}

/// Returns the name of the module that the test file at `path` is named after, or of a source file itself.
pub(super) fn get_subject_name(path: &str) -> &str {
    let stem = split_file_name(path).0;
    let suffixes = ["_test", "_spec", ".test", ".spec", "Tests", "Test"];
    stem.strip_prefix("test_").or_else(|| suffixes.iter().find_map(|suffix| stem.strip_suffix(suffix))).unwrap_or(stem)
}

/// Whether pytest or unittest collects the module named `stem`.
pub(super) fn is_python_test_module(stem: &str) -> bool {
    stem.starts_with("test") || stem.ends_with("_test") || stem.ends_with("_tests")
}
