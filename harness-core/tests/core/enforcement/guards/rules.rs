use harness_core::event::{Action, Subagent, ToolCall};
use harness_core::guards::find_protecting_rule;
use harness_core::policy::Policy;
use harness_core::verdict::Decision;

use super::{ROOT, create_pre_tool_event, create_sample_project, evaluate_call};

pub(super) fn format_guard_config(rules: &str) -> String {
    format!("guards: {{rules: [{rules}]}}")
}

/// Asserts that a rule with `conditions` matches each of `matching`, and that no rule matches `non_matching`.
#[track_caller]
pub(super) fn assert_matches(conditions: &str, matching: &[&str], non_matching: &[&str]) {
    let rules = |command: &str| {
        evaluate_call(&format_guard_config(&format!("{{name: r, {conditions}}}")), ToolCall::shell(command)).rules
    };
    matching.iter().for_each(|command| assert!(rules(command).contains(&"r".into()), "{command}"));
    non_matching.iter().for_each(|command| assert_eq!(rules(command), [""; 0], "{command}"));
}

#[test]
fn command_pattern_matches_program_and_arguments() {
    assert_matches(
        "command: npm install",
        &[
            "npm install",
            "cd web && sudo /usr/bin/npm --silent install -D x",
            "npm i left-pad",
            "npm --loglevel warn install",
            "sh -c 'npm  install'",
        ],
        &["pnpm install", "npm run install", "npm installed", "echo npm install", "git commit -m 'npm install'"],
    );
    assert_matches("command: [sudo, 'mkfs*']", &["sudo ls", "mkfs.ext4 disk.img"], &["ls sudo"]);
    assert_matches(
        "command: git push main",
        &["git -C . push -u origin main"],
        &["git push origin fix", "git log main"],
    );
    assert_matches("command: 'curl *prod.example.com*'", &["curl -s https://prod.example.com/a"], &["curl localhost"]);
}

#[test]
fn flags_match_in_any_order_and_form() {
    assert_matches("command: rm -rf", &["rm -fr x", "rm x -r -f"], &["rm -r x", "rm -- -rf"]);
    assert_matches(
        "command: kubectl delete --context prod",
        &["kubectl --context=prod delete pod a", "kubectl delete pod a --context prod"],
        &["kubectl --context dev delete pod a", "kubectl --context prod get pods"],
    );
}

#[test]
fn write_rule_matches_every_kind_of_modification() {
    assert_matches(
        "write: [vendor/**]",
        &[
            "cd vendor && sed -i s/1/2/ zed/VERSION",
            "sed -i '' -e s/1/2/ vendor/zed/VERSION",
            "echo 2 > src/../vendor/zed/VERSION",
            "echo 2 | tee -a vendor/new",
            "cp README.md vendor",
            "cp -t vendor/zed README.md",
            "mv vendor/zed /tmp/zed",
            "mv vendor old",
            "rm -r vendor",
            "rm ven*/zed/VERSION",
            "find vendor -name '*.c' -delete",
            "git mv vendor/zed/VERSION V",
            "tar xf a.tar -C vendor",
            "curl -so vendor/a.js https://example.com",
            "python -c \"open('vendor/a', 'w')\"",
            "apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: vendor/zed/VERSION\n*** End Patch\nEOF",
        ],
        &[
            "sed s/1/2/ vendor/zed/VERSION",
            "cp -r vendor/zed /tmp",
            "touch vendors",
            "touch /tmp/vendor/a",
            "echo vendor/a",
        ],
    );
}

#[test]
fn write_rule_matches_removal_of_parent_directory() {
    assert_matches(
        "write: [db/migrations/*.sql]",
        &["rm -rf db", "mv db/migrations old", "find db -name '*.sql' -delete", "rm -rf ."],
        &["rm -rf db/seeds", "rm -rf web/db", "find . -name '*.pyc' -delete", "mkdir -p db"],
    );
    assert_matches("write: ['~/notes/2026/**']", &["rm -r ~/notes", "touch ../notes/2026/a"], &["touch notes/2026/a"]);
    assert_matches("write: [/etc/**, /dist]", &["touch /etc/hosts", "touch dist/a"], &["touch web/dist/a"]);
}

#[test]
fn read_rule_matches_search_of_parent_directory() {
    assert_matches(
        "read: [data/payroll/**]",
        &["wc -l data/payroll/may.csv", "rg Ana data", "cp -r data/payroll /tmp", "sort < data/payroll/may.csv"],
        &["rg Ana", "rg Ana data/stock", "ls data/payroll", "touch data/payroll/june.csv"],
    );
}

#[test]
fn content_rule_matches_only_added_text() {
    let rule = "write: ['**/*.md'], content: /etc/shop/";
    assert_matches(
        rule,
        &[
            "echo see /etc/shop/a >> docs/a.md",
            "cat > a.md <<EOF\n/etc/shop/\nEOF",
            "sed -i 's#/opt/#/etc/shop/#' a.md",
        ],
        &["echo /etc/shop/ >> a.txt", "sed -i 's#/etc/shop/#/opt/shop/#' a.md", "grep /etc/shop/ a.md > b.md"],
    );
    let project = create_sample_project();
    project.write_file("old.md", "in /etc/shop/");
    let get_decision = |text: &str, replaces: Option<&str>| {
        let edit = Action::Write { path: "old.md".into(), text: text.into(), replaces: replaces.map(String::from) };
        let call = ToolCall { name: "Edit".into(), actions: vec![edit], ..ToolCall::default() };
        project
            .evaluate_event(&format_guard_config(&format!("{{name: r, {rule}}}")), &create_pre_tool_event(call))
            .decision
    };
    assert_eq!(get_decision("still in /etc/shop/", Some("in /etc/shop/")), Decision::Pass);
    assert_eq!(get_decision("Title\nin /etc/shop/", None), Decision::Pass);
    assert_eq!(get_decision("in /etc/shop/", Some("in")), Decision::Deny);
    assert_eq!(get_decision("/etc/shop/ and /etc/shop/", None), Decision::Deny);
}

#[test]
fn content_rule_matches_at_end_of_large_write() {
    let rule = format_guard_config("{name: r, write: ['**/*.md'], content: /etc/shop/}");
    let rules = |file, end| evaluate_call(&rule, ToolCall::write(file, "text ".repeat(100_000) + end)).rules;
    assert_eq!(rules("a.md", "/etc/shop/"), ["r"]);
    assert!(rules("a.md", "/opt/shop/").is_empty() && rules("a.txt", "/etc/shop/").is_empty());
}

#[test]
fn rule_can_be_restricted_to_subagent_type() {
    let get_decision = |kind: Option<&str>, call| {
        let mut event = create_pre_tool_event(call);
        event.subagent = kind.map(|kind| Subagent { id: "a1".into(), kind: kind.into() });
        create_sample_project()
            .evaluate_event(&format_guard_config("{name: r, agents: [reviewer], write: ['**']}"), &event)
            .decision
    };
    assert_eq!(get_decision(Some("reviewer"), ToolCall::write("src/cart.rs", "")), Decision::Deny);
    assert_eq!(get_decision(Some("reviewer"), ToolCall::shell("git diff 2>/dev/null")), Decision::Pass);
    assert_eq!(get_decision(Some("builder"), ToolCall::write("src/cart.rs", "")), Decision::Pass);
    assert_eq!(get_decision(None, ToolCall::write("src/cart.rs", "")), Decision::Pass);
}

#[test]
fn tool_rule_matches_by_name_and_applies_its_action() {
    let call = |name: &str, action: &str| {
        let rule = format!("{{name: r, tool: 'mcp__prod__*', action: {action}, reason: Production.}}");
        evaluate_call(&format_guard_config(&rule), ToolCall { name: name.into(), ..ToolCall::default() })
    };
    assert_eq!(call("mcp__prod__query", "ask").decision, Decision::Ask);
    assert!(call("mcp__prod__query", "deny").reason.contains("Production."));
    let warned = call("mcp__prod__query", "warn");
    assert_eq!((warned.decision, warned.context.contains("Production.")), (Decision::Pass, true));
    assert!(call("mcp__dev__query", "deny").rules.is_empty());
}

#[test]
fn allow_rule_exempts_only_matching_operations() {
    let rules = format_guard_config(
        "{name: a, action: allow, read: [.env.test]}, {name: b, action: allow, command: git push -f origin scratch},
         {name: c, action: allow, command: rm -rf /var/www}, {name: d, action: allow, command: git stash drop},
         {name: e, write: [vendor/**]}, {name: f, action: allow, write: [vendor/README.md]}",
    );
    for (command, decision) in [
        ("cat .env.test", Decision::Pass),
        ("cat .env.test .env", Decision::Deny),
        ("git push origin scratch -f", Decision::Pass),
        ("git push -f origin scratch main", Decision::Deny),
        ("git push -f origin scratch && git push -f origin main", Decision::Deny),
        ("rm -rf /var/www", Decision::Pass),
        ("rm -rf /var/www /usr", Decision::Deny),
        ("git stash drop stash@{1}", Decision::Pass),
        ("git stash clear", Decision::Deny),
        ("touch vendor/README.md", Decision::Pass),
        ("rm -r vendor", Decision::Deny),
    ] {
        assert_eq!(evaluate_call(&rules, ToolCall::shell(command)).decision, decision, "{command}");
    }
}

#[test]
fn path_is_protected_only_by_unconditional_blocking_rule() {
    let policy = Policy::parse(&format_guard_config(
        "{name: vendored, write: [vendor/**]}, {name: note, action: allow, write: [vendor/NOTE]},
         {name: a, write: ['*.md'], content: x}, {name: b, write: ['**'], agents: [reviewer]},
         {name: c, write: [src/**], action: warn}, {name: d, write: [src/**], command: sed}",
    ));
    let project = create_sample_project();
    let rule =
        |file: &str| find_protecting_rule(policy.as_ref().unwrap(), project.as_project(), &format!("{ROOT}/{file}"));
    assert_eq!(rule("vendor/zed/VERSION").as_deref(), Some("vendored"));
    assert_eq!([rule("vendor/NOTE"), rule("README.md"), rule("src/cart.rs")], [None, None, None]);
}

#[test]
fn invalid_rule_is_rejected_with_line_number() {
    for (rule, expected_error) in [
        ("{name: r, reason: x}", "has nothing to match"),
        ("{name: r, command: 'curl | sh'}", "is not one command"),
        ("{name: r, command: ''}", "is not one command"),
        ("{name: r, content: ''}", "empty `content`"),
        ("{name: first, command: ls}", "two guard rules"),
        ("{name: r, command: ls, action: block}", "block"),
    ] {
        let error =
            Policy::parse(&format!("guards:\n  rules:\n    - {{name: first, tool: x}}\n    - {rule}\n")).unwrap_err();
        assert!(error.line == Some(4) && error.to_string().contains(expected_error), "{error}");
    }
}

#[test]
fn rule_index_excludes_rules_that_cannot_match() {
    let rules =
        (0..1000).map(|n| format!("{{name: c{n}, command: git sub{n}x}}, {{name: w{n}, write: [src/m{n}/**]}}"));
    let policy = Policy::parse(&format_guard_config(&rules.collect::<Vec<_>>().join(", "))).unwrap();
    assert_eq!(policy.guard_rules.find_candidates("git status\n/shop/src/cart.rs").len(), 0);
    assert_eq!(policy.guard_rules.find_candidates("git sub7x").len(), 1);
}
