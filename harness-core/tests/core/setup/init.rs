use harness_core::config::gates::Delivery;
use harness_core::config::stop::CleanRepos;
use harness_core::internal::setup::{self, FileAction, InitRequest, RECORD_FILE};

use super::SETTINGS;
use crate::support::TestProject;

#[test]
fn each_level_extends_previous_level() {
    let levels = [1, 2, 3, 4].map(|level| {
        let project = TestProject::new(&[(".git/HEAD", "")]);
        project.run_init(level);
        let config = project.load_config();
        assert_eq!(config.gates.delivery, Delivery::Read);
        let clean = config.stop.require_clean_repos == CleanRepos::Any;
        (project.list_hook_events().len(), config.gates.block_until_tier1, config.gates.tier2_keyword_scan, clean)
    });
    assert_eq!(
        levels,
        [(1, false, false, false), (8, true, false, false), (8, true, true, false), (11, true, true, true)]
    );
}

#[test]
fn recommended_setup_uses_inline_delivery_and_does_not_require_commits() {
    let project = TestProject::new(&[(".git/HEAD", "")]);
    project.run_init(0);
    let config = project.load_config();
    assert_eq!((config.gates.delivery, config.stop.require_clean_repos), (Delivery::Inline, CleanRepos::Off));
    assert!(
        project.list_hook_events().contains(&"PostToolBatch".into())
            && project.list_hook_events().contains(&"Stop".into())
    );
    let files = config.tiers.tier1.iter().filter(|entry| entry.kind == harness_core::config::tiers::Tier1Kind::File);
    let size: usize = files.map(|entry| project.read_file(&entry.source).len()).sum();
    assert!((1000..3000).contains(&size), "{size}");
    assert_eq!(project.read_file("rules/anti-hallucination-rules.md").matches("- **R").count(), 14);
}

#[test]
fn second_init_is_idempotent_and_keeps_level() {
    let project = TestProject::new(&[("CLAUDE.md", "# Shop\n"), (SETTINGS, "{\"model\": \"opus\"}")]);
    project.run_init(3);
    let after_first_run = project.snapshot_files();
    assert_eq!(setup::init(project.as_project(), &InitRequest::default()).unwrap().changes, []);
    assert_eq!(project.snapshot_files(), after_first_run);
}

#[test]
fn level_can_change_until_config_is_edited() {
    let project = TestProject::new(&[]);
    project.run_init(4);
    project.run_init(1);
    assert_eq!(project.list_hook_events(), ["SessionStart"]);
    assert!(!project.load_config().gates.block_until_tier1);

    let edited = project.read_file("startup-config.yaml") + "# mine\n";
    project.write_file("startup-config.yaml", &edited);
    assert!(project.run_init(2).notes[0].contains("is user-owned"));
    assert_eq!(project.read_file("startup-config.yaml"), edited);
}

#[test]
fn dry_run_lists_changes_without_writing() {
    let project = TestProject::new(&[(SETTINGS, "{\"model\":\"opus\"}")]);
    let outcome = setup::init(project.as_project(), &InitRequest { dry_run: true, ..InitRequest::default() }).unwrap();
    assert!(!project.as_project().is_directory(".harness") && project.snapshot_files().len() == 1);
    assert_eq!(outcome.changes, project.run_init(0).changes);
}

#[test]
fn existing_files_are_preserved_and_only_missing_sources_are_written() {
    let config = "tiers: {tier1: [{name: a, source: rules/core-rules.md}, {name: b, source: rules/anti-hallucination-rules.md}]}";
    let project = TestProject::new(&[("startup-config.yaml", config), ("rules/core-rules.md", "mine")]);
    let before = project.snapshot_files();
    project.run_init(3);
    assert_eq!(
        (project.read_file("startup-config.yaml").as_str(), project.read_file("rules/core-rules.md").as_str()),
        (config, "mine")
    );
    assert!(
        project.as_project().is_file("rules/anti-hallucination-rules.md")
            && !project.as_project().is_file("rules/release.md")
    );
    project.run_uninstall();
    assert_eq!(project.snapshot_files(), before);
}

#[test]
fn uninstall_keeps_edited_generated_file() {
    let project = TestProject::new(&[]);
    project.run_init(4);
    project.write_file("rules/core-rules.md", "mine");
    let kept: Vec<_> =
        project.run_uninstall().changes.into_iter().filter(|change| change.action == FileAction::Keep).collect();
    assert_eq!(kept.iter().map(|change| change.path.as_str()).collect::<Vec<_>>(), ["rules/core-rules.md"]);
    assert_eq!(project.snapshot_files().into_keys().collect::<Vec<_>>(), ["rules/core-rules.md"]);
}

#[test]
fn uninstall_works_in_clone_with_converted_line_endings() {
    let project = TestProject::new(&[("CLAUDE.md", "# Shop\n"), (SETTINGS, "{\n  \"model\": \"opus\"\n}\n")]);
    let before = project.snapshot_files();
    project.run_init(4);
    for newline in ["\n", "\r\n"] {
        let clone = project.clone_repository();
        clone
            .snapshot_files()
            .iter()
            .for_each(|(path, content)| clone.write_file(path, content.replace('\n', newline)));
        clone.run_uninstall();
        assert_eq!(
            clone.snapshot_files(),
            before.iter().map(|(path, text)| (path.clone(), text.replace('\n', newline))).collect()
        );
    }
}

#[test]
fn uninstall_removes_hooks_without_setup_record() {
    let project = TestProject::new(&[("CLAUDE.md", "# Shop\n")]);
    project.run_init(0);
    project.as_project().host.remove(&project.as_project().path(RECORD_FILE)).unwrap();
    project.run_uninstall();
    assert_eq!((project.read_file("CLAUDE.md").as_str(), project.read_file(SETTINGS).as_str()), ("# Shop\n", "{}\n"));
    assert!(project.as_project().is_file("startup-config.yaml"));
}

#[test]
fn claude_md_is_not_created_when_it_would_shadow_agents_md() {
    let project = TestProject::new(&[("AGENTS.md", "# Shop\n")]);
    project.run_init(0);
    assert!(project.read_file("AGENTS.md").contains("## Rule Zero") && !project.as_project().is_file("CLAUDE.md"));
}

#[test]
fn invalid_input_is_rejected_without_writing() {
    let request = InitRequest::default;
    let cases = [
        (SETTINGS, "{\n  \"hooks\": {\n", request(), ".claude/settings.json:"),
        (SETTINGS, "[]", request(), "not a JSON object"),
        (SETTINGS, r#"{"hooks": {"Stop": "x"}}"#, request(), "`hooks.Stop` must be a list"),
        ("startup-config.yaml", "checks:\n  - name: a\n", request(), "startup-config.yaml:2"),
        ("CLAUDE.md", "x\n<!-- harness:begin instructions -->\n", request(), "CLAUDE.md:2"),
        (RECORD_FILE, r#"{"version": 2}"#, request(), "upgrade harness"),
        (RECORD_FILE, r#"{"version": 1, "files": {"../other/a": {}}}"#, request(), "outside the repository"),
        ("a", "", InitRequest { level: Some(5), ..request() }, "invalid level 5"),
        ("a", "", InitRequest { platforms: vec!["clod".into()], ..request() }, "use one of claude"),
        ("a", "", InitRequest { parts: vec!["nothing".into()], ..request() }, "unknown part"),
    ];
    for (path, content, request, expected) in cases {
        let project = TestProject::new(&[(path, content)]);
        let error = setup::init(project.as_project(), &request).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert_eq!(project.snapshot_files(), [(path.into(), content.into())].into());
    }
}

#[test]
fn non_utf8_file_is_rejected() {
    let project = TestProject::new(&[]);
    project.host.put("/shop/CLAUDE.md", b"caf\xe9");
    assert!(
        setup::init(project.as_project(), &InitRequest::default())
            .unwrap_err()
            .to_string()
            .contains("save it as UTF-8")
    );
}
