//! Runs the cases of each recipe in the documentation.

use harness_core::guards::run_test_cases;

use crate::support::TestProject;

#[test]
fn documented_recipes_have_passing_violating_and_compliant_cases() {
    let page = include_str!("../../../../../docs/recipes.md");
    assert_eq!(page.matches("\n### ").count(), 20);
    // The recipes of the last section need a session, so the CLI's tests run them.
    let (page, _) = page.split_once("## Finishing work").unwrap();
    let blocks: Vec<_> = page.split("```yaml").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    assert_eq!(blocks.len(), 32);
    for [config, cases] in blocks.as_chunks::<2>().0 {
        let config = config.replace("guards:", "guards:\n  packs: []");
        let project = TestProject::with_config(&config, &[("cases.yaml", cases)]);
        let report = run_test_cases(&project.policy, project.as_project(), "cases.yaml").unwrap();
        assert!(report.ok && project.policy.warnings.is_empty(), "{config}{report:?}");
        let has_violation = ["deny", "ask", "warn"].iter().any(|action| cases.contains(&format!("expect: {action}")));
        assert!(has_violation && cases.contains("expect: pass"), "{cases}");
    }
}
