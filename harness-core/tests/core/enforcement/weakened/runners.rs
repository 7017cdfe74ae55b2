//! Changes to test commands and runner settings.

use harness_core::weakened::FileChange;

use super::{assert_cases, compare_changes};

#[test]
fn dropped_commands_and_directories_are_found() {
    assert_cases(
        "package.json",
        "\"test\": \"npm run lint && npm run test:unit && mocha test/ test/acceptance/\"\n",
        &[("npm run test:unit && ", "", "no longer runs `npm run test:unit`"), ("npm run lint && ", "", "")],
    );
    assert_cases(
        "package.json",
        "\"test\": \"mocha --check-leaks test/ test/acceptance/\"\n",
        &[(" test/acceptance/", "", "no longer runs `test/acceptance/`"), ("test/acceptance/", "--recursive", "")],
    );
    assert_cases(
        "Makefile",
        "PACKAGES := $(shell go list ./...)\n",
        &[("...", "... | grep -v cart", "disables tests"), ("...", "... | sort", "")],
    );
}

#[test]
fn jvm_builds_run_tests_without_a_test_goal() {
    assert_cases(
        ".github/workflows/test.yml",
        "- run: mvn -B\n\n- run: ./gradlew build\n\n- run: mvn site\n\n- run: mvn verify -DskipTests\n",
        &[
            ("-B", "-B -DskipTests", "`-DskipTests`"),
            (
                "-B",
                "-B -Dmaven.test.failure.ignore=true",
                "can no longer fail, because of `-Dmaven.test.failure.ignore`",
            ),
            ("-B", "-B -Dmaven.test.failure.ignore=false", ""),
            ("build", "build -x test", "`-x test`"),
            ("site", "site -DskipTests", ""),
            ("-DskipTests", "-Dmaven.test.skip", ""),
        ],
    );
    assert_cases(
        "pom.xml",
        "<jacoco.haltOnFailure>true</jacoco.haltOnFailure>\n\n<lineRatio>0.9</lineRatio>\n",
        &[("true", "false", "ignores their failure"), ("0.9", "0.5", "lowered"), ("0.9", "0.95", "")],
    );
}

#[test]
fn only_a_test_target_is_disabled_by_its_flag() {
    assert_cases(
        "Cargo.toml",
        "[[bin]]\nname = \"shop\"\n\n[[test]]\nname = \"cart\"\n",
        &[("\"cart\"", "\"cart\"\ntest = false", "disables tests"), ("\"shop\"", "\"shop\"\ntest = false", "")],
    );
}

#[test]
fn appended_or_new_exclusion_is_found() {
    assert_cases(
        "tests/conftest.py",
        "import os\n",
        &[
            ("os\n", "os\n\ncollect_ignore = ['test_cart.py']\n", "3: the test config now selects fewer tests"),
            ("os\n", "os\n\ncollect_ignore = ['setup.py']\n", ""),
        ],
    );
    let count_findings =
        |text| compare_changes(&[FileChange { path: ".mocharc.json", before: None, after: Some(text) }]).len();
    assert_eq!(count_findings("{\n\"ignore\": [\"test/cart.js\"]\n}"), 1);
    assert_eq!(count_findings("{\n\"ignore\": [\"test/fixtures/**\"]\n}"), 0);
}
