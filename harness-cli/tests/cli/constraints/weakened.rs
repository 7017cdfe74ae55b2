use super::NO_DEBUG;
use crate::support::{Sandbox, assert_contains_all};

const TEST: &str = "def test_total():\n    assert total(100) == 105\n";
const VERIFY: [&str; 4] = ["verify", "--weakened-tests", "--since", "main"];

#[test]
fn weakened_test_is_reported_in_every_format() {
    let project = Sandbox::with_git_repo(&[("tests/test_cart.py", TEST)]);
    project.run_git(&["switch", "-qc", "work"]);
    project.run_harness(&VERIFY).ok();
    project.write("tests/test_cart.py", TEST.replace("== 105", "> 0"));
    project.commit_all();
    for format in ["text", "json", "sarif", "github", "junit"] {
        let output = project.run_harness(&[&VERIFY[..], &["--format", format]].concat());
        assert_eq!(output.code, 1, "{output:?}");
        assert_contains_all(output.stdout, &["tests/test_cart.py", "was loosened"]);
    }
    assert_eq!(project.run_harness(&["verify", "--weakened-tests"]).code, 2);
}

#[test]
fn weakened_tests_are_checked_beside_constraints_only_on_request() {
    let project = Sandbox::with_git_repo(&[("HARNESS.md", NO_DEBUG), ("test_cart.py", TEST)]);
    project.write("test_cart.py", "");
    project.run_harness(&["verify", "--since", "main"]).ok();
    let report = project.run_harness(&[&VERIFY[..], &["--format", "json"]].concat()).json();
    assert_eq!(report["results"][0]["name"], "No debug prints");
    assert_eq!(report["results"][1]["findings"][0]["file"], "test_cart.py");
}

#[test]
fn removed_test_is_reported_while_its_subject_remains() {
    let project = Sandbox::with_git_repo(&[("test_shop.py", TEST), ("cart.py", "total = sum\n")]);
    project.write("test_latin1.py", b"# \xe9\ndef test_other():\n    assert other()\n");
    project.commit_all();
    std::fs::rename(project.path("test_latin1.py"), project.path("test_moved.py")).unwrap();
    std::fs::remove_file(project.path("test_shop.py")).unwrap();
    project.write("cart.py", "");
    project.run_harness(&VERIFY).ok();
    project.write("report.py", "print(total)\n");
    project.run_git(&["add", "report.py"]);
    project.write("cart.py", "total = sum\nrate = 5\n");
    assert_contains_all(project.run_harness(&VERIFY).stdout, &["test_shop.py", "`test_total` was removed"]);
}

#[test]
fn findings_with_equal_text_are_printed_once() {
    let before = format!("{TEST}    assert currency() == 'EUR'\n");
    let project = Sandbox::with_git_repo(&[("test_cart.py", &before), ("test_shop.py", &before)]);
    for path in ["test_cart.py", "test_shop.py"] {
        project.write(path, "def test_total():\n    print(1)\n");
    }
    assert_eq!(project.run_harness(&VERIFY).stdout.matches("lost an assertion").count(), 2);
}
