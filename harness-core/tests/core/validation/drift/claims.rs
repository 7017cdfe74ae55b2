use harness_core::drift::{Difference, compare_claims};
use harness_core::report::Status;

use super::assert_prefixes;
use crate::support::TestProject;

/// Creates a project whose fact `it` has one item per line of `names`, with one `claim` about `readme`.
pub fn create_claim_project(names: &str, claim: &str, readme: &str) -> TestProject {
    let config =
        format!("log: log.md, facts: {{it: {{files: it, pattern: '.+'}}}}, claims: [{{files: '*.md', {claim}}}]");
    TestProject::with_drift_config(&config, &[("it", names), ("README.md", readme)])
}

pub fn create_count_project(count: usize, pattern: &str, readme: &str) -> TestProject {
    let names: String = (0..count).map(|name| format!("{name}\n")).collect();
    create_claim_project(&names, &format!("pattern: '{pattern}', equals: it.count, except: [at launch]"), readme)
}

#[track_caller]
fn assert_corrected(project: &TestProject, line: u32, corrected: &str) {
    assert_prefixes(&project.get_drift_result("drift.claim").1, &[&format!("README.md:{line}: says")]);
    assert!(project.check_drift(true)[2].findings[0].message.starts_with("corrected"));
    assert_eq!(project.read_file("README.md"), corrected);
    assert_eq!(project.get_drift_result("drift.claim"), (Status::Pass, vec![]));
}

#[test]
fn incorrect_count_is_fixed_preserving_format() {
    let all = r"all (\w+) adapters";
    for (count, pattern, original, line, expected) in [
        (3, all, "All 4 adapters.", 1, "All 3 adapters."),
        (3, all, "\u{feff}é\r\n\r\nall four adapters\r\n", 3, "\u{feff}é\r\n\r\nall three adapters\r\n"),
        (3, all, "We ship all\n**Four**\nadapters", 2, "We ship all\n**Three**\nadapters"),
        (3, all, "> all FOUR\r\n> adapters", 1, "> all THREE\r\n> adapters"),
        (3, all, "- **all _4_\n  adapters**", 1, "- **all _3_\n  adapters**"),
        (3, all, "all `4` [adapters](a.md)", 1, "all `3` [adapters](a.md)"),
        (3, all, "all [4](a.md) adapters", 1, "all [3](a.md) adapters"),
        (3, all, "all\u{a0}4  adapters", 1, "all\u{a0}3  adapters"),
        (3, all, "```\nall 4 adapters\n```", 2, "```\nall 3 adapters\n```"),
        (3, all, "x\rall\r4 adapters\r", 3, "x\rall\r3 adapters\r"),
        (22, all, "all twenty-one adapters", 1, "all twenty-two adapters"),
        (3, all, "all one hundred and five adapters", 1, "all three adapters"),
        (2, r"(\w+) adapters", "Twenty-two adapters", 1, "Two adapters"),
        (1201, r"(\d+) adapters", "1,200 adapters", 1, "1,201 adapters"),
        (12, r"\w+(?: of |/)(\w+) adapters", "11/11 adapters", 1, "11/12 adapters"),
        (3, r"^adapters: \*\*(\d+)\*\*$", "x\r\nAdapters: **4**\r\ny", 2, "x\r\nAdapters: **3**\r\ny"),
    ] {
        assert_corrected(&create_count_project(count, pattern, original), line, expected);
    }
}

#[test]
fn finding_quotes_claim_and_actual_value() {
    let project =
        create_count_project(3, r"all (\w+) adapters", "all **four**\nadapters, all 3 adapters and all 5 adapters");
    let expected = [
        "README.md:1: says \"all four adapters\", but `it.count` is 3",
        "README.md:2: says \"all 5 adapters\", but `it.count` is 3",
    ];
    assert_prefixes(&project.get_drift_result("drift.claim").1, &expected);
}

#[test]
fn non_claims_and_exempt_claims_pass_unmodified() {
    for text in [
        "the adapters",
        "v2 adapters, 2.5 adapters and often adapters",
        "step 4\n\nadapters",
        "- 4\n- adapters",
        "## Part 4\nAdapters retry.",
        "4 adapters at launch",
        "4 adapters <!-- drift: ignore -->",
        "<!-- drift: ignore -->\n4 adapters",
    ] {
        let readme = format!("Three adapters.\n\n{text}");
        let project = create_count_project(3, r"(\w+) adapters", &readme);
        ["log.md", "CHANGELOG.md", "web/changelog.md"].iter().for_each(|file| project.write_file(file, "9 adapters"));
        assert_eq!(project.check_drift(true)[1].status, Status::Pass, "{text}");
        assert_eq!((project.read_file("README.md"), project.read_file("CHANGELOG.md")), (readme, "9 adapters".into()));
    }
    let next_line = create_count_project(3, r"(\w+) adapters", "4 adapters <!-- drift: ignore -->\n5 adapters");
    assert_prefixes(&next_line.get_drift_result("drift.claim").1, &["README.md:2:"]);
}

#[test]
fn incorrect_version_is_fixed_preserving_format() {
    for (actual_value, pattern, original, expected) in [
        (
            "1.3.0",
            r"version (\S+)",
            "Version **v1.2.9**. Use version control.",
            "Version **v1.3.0**. Use version control.",
        ),
        ("v1.3.0", r"version ([\d.]+)", "Get version\n1.3.01.", "Get version\n1.3.0."),
        ("1.3.0", r#"shop = "(.*)""#, r#"shop = "^1.2""#, r#"shop = "^1.3""#),
        ("1.3.0", r"version (\S+)", "version 1.3.0-rc1", "version 1.3.0"),
        ("1.3.0-rc1", r"shop@(\d+\.\d+\.\d+)", "shop@1.2.0 now", "shop@1.3.0-rc1 now"),
        ("1.3.0-rc2", r"shop@(\d+\.\d+\.\d+)", "shop@1.3.0-rc1.", "shop@1.3.0-rc2."),
        ("1.3.0", r"shop@(\d+\.\d+\.\d+)", "shop@1.3.0-beta.1 now", "shop@1.3.0 now"),
        ("1.3.0rc2", r"shop==(\d+\.\d+\.\d+)", "shop==1.3.0rc1", "shop==1.3.0rc2"),
        ("1.3.0", r"shop==(\d+\.\d+\.\d+)", "shop==1.3.0b1", "shop==1.3.0"),
        ("1.3.0-edge.4", r"shop@(\d+\.\d+\.\d+)", "shop@1.3.0-edge.3", "shop@1.3.0-edge.4"),
        ("1.3.0-rc.2", r"shop-(\d+\.\d+\.\d+)", "shop-1.3.0-rc.1.tar.gz", "shop-1.3.0-rc.2.tar.gz"),
        ("1.3.0", r"shop:(\d+\.\d+\.\d+)", "shop:1.2.0-dev", "shop:1.3.0-dev"),
        ("1.3.0", r"shop-(\d+\.\d+\.\d+)", "shop-1.2.0-prebuilt", "shop-1.3.0-prebuilt"),
        ("1.3.0", r"shop-(\d+\.\d+)", "shop-1.2.9.tar.gz", "shop-1.3.0.tar.gz"),
        ("8", r"retries (\w+) times", "retries five times", "retries eight times"),
    ] {
        let line = 1 + u32::from(original.contains('\n'));
        assert_corrected(
            &create_claim_project(actual_value, &format!("pattern: '{pattern}', equals: it.value"), original),
            line,
            expected,
        );
    }
}

#[test]
fn other_values_are_reported_but_not_rewritten() {
    let project = create_claim_project(
        "MIT",
        r"pattern: '^licence: (.*)', equals: it.value",
        "Licence: `MIT`.\nLicence: see below\n",
    );
    assert_eq!(project.check_drift(true)[1].findings[0].line, Some(2));
    assert!(project.read_file("README.md").contains("see below"));
    let project = create_claim_project("1.3.0", r"pattern: 'shop-(\S+)', equals: it.value", "shop-1.2.0-linux");
    assert_eq!(
        (project.check_drift(true)[1].status, project.read_file("README.md")),
        (Status::Fail, "shop-1.2.0-linux".into())
    );
}

#[test]
fn non_utf8_file_is_checked_but_not_rewritten() {
    let project = create_count_project(3, r"(\w+) adapters", "");
    project.write_file("README.md", b"caf\xe9: 4 adapters");
    assert_eq!(project.get_drift_result("drift.claim").0, Status::Fail);
    assert!(project.check_drift(true)[2].findings[0].message.contains("not UTF-8"));
    assert_eq!(project.as_project().read("README.md").unwrap(), b"caf\xe9: 4 adapters");
}

#[test]
fn claim_that_checks_nothing_does_not_pass() {
    assert_eq!(
        create_count_project(3, r"(\w+) adapters", "Nothing here.").get_drift_result("drift.claim").0,
        Status::Warn
    );
    assert_eq!(
        create_count_project(0, r"(\w+) adapters", "0 adapters").get_drift_result("drift.claim").0,
        Status::Error
    );
    assert_eq!(
        create_claim_project("a\nb", "pattern: x, equals: it.value", "x").get_drift_result("drift.claim").0,
        Status::Error
    );
    assert_eq!(
        create_claim_project("a", "pattern: x, equals: it.count, exclude: 'R*'", "x").get_drift_result("drift.claim").0,
        Status::Error
    );
}

#[test]
fn number_in_match_is_claim_if_pattern_captures_none() {
    for (pattern, original, expected) in [
        (r"\bAll \d+ runtimes?\b", "All 4 runtimes retry.", "All 3 runtimes retry."),
        (r"all \w+ runtimes", "all **twenty-two**\nruntimes", "all **three**\nruntimes"),
        (r"(all|both) \d+ (runtime|adapter)s", "All 4 adapters", "All 3 adapters"),
        (r"(all \d+ runtimes)", "All 4 runtimes", "All 3 runtimes"),
        (r"tier 2 has \d+ runtimes", "Tier 2 has 4 runtimes", "Tier 2 has 3 runtimes"),
    ] {
        assert_corrected(&create_count_project(3, pattern, original), 1, expected);
    }
    let claim = r"pattern: 'version \d+\.\d+\.\d+', equals: it.value";
    assert_corrected(&create_claim_project("1.3.0", claim, "Use version 1.2.3."), 1, "Use version 1.3.0.");
}

#[test]
fn number_outside_variable_group_is_not_claim() {
    let project = create_count_project(3, r"\w+ of (\w+) runtimes", "One of three runtimes, and two of the runtimes.");
    assert_eq!(project.get_drift_result("drift.claim"), (Status::Pass, vec![]));
}

#[test]
fn match_with_several_numbers_requires_group() {
    let (status, findings) =
        create_count_project(3, r"\d+ of \d+ runtimes", "\n2 of 3 runtimes").get_drift_result("drift.claim");
    assert_eq!(status, Status::Error);
    assert_prefixes(
        &findings,
        &["README.md:2: the match \"2 of 3 runtimes\" has several numbers; in `pattern`, put a group"],
    );
}

#[test]
fn mismatches_are_typed() {
    let list_differences = |project: TestProject| {
        let outcome = compare_claims(project.as_project(), &project.policy.to_full_config().drift).remove(0).unwrap();
        assert!(outcome.mismatches.iter().all(|mismatch| mismatch.file == "README.md" && mismatch.fact == "it"));
        outcome.mismatches.into_iter().map(|mismatch| (mismatch.line, mismatch.difference)).collect::<Vec<_>>()
    };
    assert_eq!(list_differences(create_count_project(3, r"(\w+) adapters", "Three adapters")), []);
    assert_eq!(
        list_differences(create_count_project(3, r"(\w+) adapters", "\nTwenty-two adapters")),
        [(2, Difference::Count { stated: 22, actual: 3 })]
    );
    assert_eq!(
        list_differences(create_claim_project("1.3.0", r"pattern: 'shop (\S+)', equals: it.value", "shop v1.2.3")),
        [(1, Difference::Value { stated: "1.2.3".into(), actual: "1.3.0".into() })]
    );
    assert_eq!(
        list_differences(create_claim_project("a\nb", "section: All, equals: it.names", "# All\n- a\n- a\n- c\n")),
        [
            (3, Difference::DuplicateName { stated: "a".into() }),
            (4, Difference::ExtraName { stated: "c".into() }),
            (2, Difference::MissingNames { actual: vec!["b".into()] }),
        ]
    );
}

#[test]
fn comparison_returns_error_of_failing_fact() {
    let project = create_count_project(0, r"(\w+) adapters", "Three adapters");
    let error = compare_claims(project.as_project(), &project.policy.to_full_config().drift).remove(0).unwrap_err();
    assert_eq!(error.message, "fact `it`: nothing was found");
}
