//! `pattern`, `removes`, `create`, `branch`, `cwd` and `unless`, and the extent of an `allow` rule.

use harness_core::event::{Action, ToolCall};
use harness_core::guards::{ExplainRequest, explain};
use harness_core::policy::Policy;
use harness_core::verdict::Decision;
use proptest::prelude::*;

use super::rules::{assert_matches, format_guard_config};
use super::{create_pre_tool_event, create_sample_project, evaluate_call};
use crate::support::{TestProject, assert_contains_all, create_seeded_config};

/// Whether a rule with `conditions` fires on `call` in a project that contains `files`.
fn is_rule_fired(conditions: &str, files: &[(&str, &str)], call: ToolCall) -> bool {
    let config = format_guard_config(&format!("{{name: r, {conditions}}}"));
    TestProject::new(files).evaluate_event(&config, &create_pre_tool_event(call)).rules.contains(&"r".into())
}

#[track_caller]
fn assert_commands(conditions: &str, files: &[(&str, &str)], matching: &[&str], non_matching: &[&str]) {
    let is_fired = |command: &str| is_rule_fired(conditions, files, ToolCall::shell(command));
    matching.iter().for_each(|command| assert!(is_fired(command), "no match: {command}"));
    non_matching.iter().for_each(|command| assert!(!is_fired(command), "match: {command}"));
}

fn create_edit(path: &str, old_text: &str, new_text: &str) -> ToolCall {
    let edit = Action::Write { path: path.into(), text: new_text.into(), replaces: Some(old_text.into()) };
    ToolCall { name: "Edit".into(), actions: vec![edit], ..ToolCall::default() }
}

#[test]
fn pattern_matches_only_when_file_gains_a_match() {
    let rule = r"write: '*.ts', pattern: '\bas any$', unless: {write: '*.test.ts'}";
    let files = [("a.ts", "\u{feff}x as any\r\ny as string\r\n")];
    assert!(is_rule_fired(rule, &files, create_edit("a.ts", "string", "any")));
    assert!(!is_rule_fired(rule, &files, create_edit("a.ts", "string", "anything")));
    assert!(!is_rule_fired(rule, &files, create_edit("a.ts", "x as any", "z as any")));
    assert!(!is_rule_fired(rule, &files, ToolCall::write("a.ts", "z as any\n")));
    assert_commands(
        rule,
        &files,
        &["echo z as any >> a.ts", "cat > b.ts <<X\nz as any\nX", "sed -i s/string/any/ a.ts"],
        &["echo z as any >> a.test.ts", "mv a.ts b.ts", "cat a.ts", "rm a.ts", "sed -i '/as any/d' a.ts"],
    );
}

#[test]
fn pattern_matches_commit_message_from_any_source() {
    assert_commands(
        r"command: git commit, unless: {pattern: '^(feat|fix)(\(.+\))?: '}",
        &[("good.txt", "fix: a\n"), ("bad.txt", "a\n")],
        &[
            "git commit -am wip",
            "git commit -m wip -m 'fix: a'",
            "git commit -F bad.txt",
            "echo a > good.txt; git commit -F good.txt",
            "git commit -m \"$(./describe)\"",
        ],
        &[
            "git commit --message='feat(cart): a'",
            "git commit -F good.txt",
            "echo 'fix: a' > bad.txt; git commit -F bad.txt",
            "git commit -F - <<X\nfix: a\nX",
            "git commit -m \"$(cat <<'X'\nfix: a\n\nbody\nX\n)\"",
            "git commit --amend --no-edit",
        ],
    );
}

#[test]
fn pattern_matches_pull_request_text_or_arguments() {
    assert_commands(
        "command: [gh, curl], pattern: '(?i)internal'",
        &[("body.md", "Internal")],
        &["gh pr create -t a -b INTERNAL", "gh issue comment 1 --body-file body.md", "curl https://internal.test"],
        &["gh pr create -t a -b b --base internal", "gh pr create --fill --label internal", "curl https://a.test"],
    );
}

#[test]
fn removes_matches_removed_and_changed_lines() {
    let (rule, files) = ("write: codes.txt, removes: '^E'", [("codes.txt", "# codes\r\nE1\r\nE2\r\n")]);
    assert!(is_rule_fired(rule, &files, create_edit("codes.txt", "2", "3")));
    assert!(is_rule_fired(rule, &files, ToolCall::write("codes.txt", "E1\n")));
    assert!(!is_rule_fired(rule, &files, create_edit("codes.txt", "E2", "E2\nE3")));
    assert!(!is_rule_fired(rule, &files, ToolCall::write("codes.txt", "E1\nE2\nE3\n")));
    assert_commands(
        rule,
        &files,
        &["rm codes.txt", "echo E3 > codes.txt"],
        &["echo E3 >> codes.txt", "chmod +x codes.txt", "./generate > codes.txt", "sed -i s/codes/x/ codes.txt"],
    );
}

#[test]
fn create_matches_only_new_paths() {
    assert_commands(
        "create: 'examples/**/*[A-Z_]*'",
        &[("examples/Old.ts", ""), ("Other.ts", "")],
        &["touch examples/New.ts", "mkdir examples/a_b", "mv examples/Old.ts examples/Old2.ts", "cp Other.ts examples"],
        &["touch examples/new.ts", "echo a > examples/Old.ts", "rm examples/Gone.ts", "sed -i s/a/b/ examples/O*.ts"],
    );
}

#[test]
fn branch_follows_switches_and_push_destinations() {
    let rule = "command: [git commit, git push], branch: [main, release/*]";
    assert_commands(
        rule,
        &[(".git/HEAD", "ref: refs/heads/main\n"), ("a.ts", ""), ("lib/.git/HEAD", "ref: refs/heads/cart\n")],
        &[
            "git commit",
            "git push",
            "git push -u origin HEAD",
            "git checkout a.ts && git commit",
            "git switch cart && git switch - && git commit",
            "git -C lib switch -c other && git commit",
            "git commit && git switch -c cart",
        ],
        &[
            "git checkout -b cart && git commit",
            "git push origin cart",
            "git push origin main:cart",
            "git push --tags",
            "git -C lib commit",
            "git worktree add trees/a -b cart && cd trees/a && git commit",
        ],
    );
    assert_commands(
        rule,
        &[(".git/HEAD", "ref: refs/heads/cart\n")],
        &["git checkout main && git commit", "git push origin cart HEAD:refs/heads/release/2", "git push --all"],
        &["git commit", "git push origin \"$(git branch --show-current)\""],
    );
}

#[test]
fn cwd_matches_working_directory() {
    assert_matches(
        "command: pnpm test, unless: {cwd: 'packages/*'}",
        &["pnpm test", "cd packages && pnpm test", "(cd packages/a); pnpm test"],
        &["cd packages/a/src && pnpm test", "pnpm -C packages/a test"],
    );
    assert_matches("command: make, cwd: .", &["make"], &["cd src && make", "make -C src"]);
}

#[test]
fn unless_exempts_only_the_matched_command_from_its_own_rule() {
    assert_matches(
        "command: python, unless: [{command: uv run}, {command: .venv/bin/python}]",
        &["python a.py", "uv run true && python a.py", "uv run echo $(python a.py)", "/usr/bin/python a.py"],
        &["uv run python a.py", "uv run sh -c 'python a.py'", ".venv/bin/python a.py"],
    );
    assert_matches("command: rm, unless: {write: tmp/**}", &["rm a", "rm tmp/a b"], &["rm tmp/a tmp/b"]);
    assert_matches("tool: Bash, unless: {command: ls}", &["pwd", "ls; pwd"], &["ls"]);
    let config = format_guard_config("{name: r, command: git commit, unless: {pattern: '^fix'}}");
    assert_eq!(evaluate_call(&config, ToolCall::shell("git commit -n -m fix")).rules, ["git.skip-hooks"]);
}

#[test]
fn allow_overrides_pack_rule_only_if_it_names_the_cause() {
    let config = format_guard_config(
        "{name: a, command: [git commit, npm, rm]}, {name: b, action: allow, command: 'git commit -m fix:*'},
         {name: c, action: allow, command: [npm view, rm scratch, git push -f, cat, cat .env.test]}",
    );
    for (command, decision) in [
        ("git commit -m 'fix: x'", Decision::Pass),
        ("git commit --no-verify -m 'fix: x'", Decision::Deny),
        ("npm view zod", Decision::Pass),
        ("npm install zod", Decision::Deny),
        ("rm scratch", Decision::Pass),
        ("rm scratch notes", Decision::Deny),
        ("git push -f origin cart", Decision::Pass),
        ("git push -f --no-verify", Decision::Deny),
        ("cat .env.test", Decision::Pass),
        ("cat .env", Decision::Deny),
    ] {
        assert_eq!(evaluate_call(&config, ToolCall::shell(command)).decision, decision, "{command}");
    }
    let config = format_guard_config("{name: a, action: allow, tool: Bash}");
    assert_eq!(evaluate_call(&config, ToolCall::shell("git push -f")).decision, Decision::Deny);
}

#[test]
fn command_with_directory_matches_only_programs_in_it() {
    assert_matches(
        "command: './node_modules/.bin/*'",
        &["node_modules/.bin/tsc", "cd web && ./node_modules/.bin/tsc", "cd src && ../node_modules/.bin/tsc"],
        &["ls", "/bin/ls", "./scripts/build"],
    );
}

#[test]
fn command_with_recursive_directory_matches_programs_at_any_depth() {
    for command in ["command: e2e/**", "command: e2e/**/test_*"] {
        assert_matches(command, &["e2e/test_a", "./e2e/cli/use/test_a"], &["test_a", "src/test_a", "cat e2e/test_a"]);
    }
    assert_matches("command: e2e/*", &["e2e/test_a"], &["e2e/cli/test_a"]);
}

#[test]
fn package_script_matches_with_and_without_run() {
    assert_matches(
        "command: [pnpm test, npm test]",
        &["pnpm run test", "npm run test", "pnpm test"],
        &["pnpm run lint"],
    );
    assert_matches("command: yarn run qa", &["yarn qa", "yarn run qa"], &["yarn test"]);
    assert_matches("command: [pnpm deploy, bun test]", &["pnpm deploy"], &["pnpm run deploy", "bun run test"]);
    assert_matches("command: [pnpm run *, npm run build]", &["pnpm run build"], &["pnpm install", "npm build"]);
}

#[test]
fn pip_matches_with_and_without_version() {
    assert_matches("command: pip install", &["pip3 install a", "pip3.12 install a"], &["pipx install a", "pip3 list"]);
    assert_matches("command: pip3 install", &["pip install a", "pip3 install a"], &["pipenv install"]);
}

#[test]
fn git_flag_without_subcommand_matches_every_subcommand() {
    assert_matches("command: git --force", &["git add --force a", "git tag --force a"], &["git add a"]);
    assert_matches("command: git -C", &["git -C lib status"], &["git commit -C HEAD"]);
}

#[test]
fn filled_pull_request_text_does_not_satisfy_required_pattern() {
    assert_matches(
        "command: gh pr create, unless: {pattern: Tests}",
        &["gh pr create --fill"],
        &["gh pr create --fill --body Tests", "gh pr create --web"],
    );
}

#[test]
fn exempt_text_on_matching_line_exempts_only_that_line() {
    let is_fired = |rule: &str, text: &str| is_rule_fired(rule, &[], ToolCall::write("a.ts", text));
    let rule = "pattern: lint-disable, unless: [{pattern: 'lint-disable.* -- '}, {content: '// approved'}]";
    assert!(is_fired(rule, "lint-disable a -- slow\nlint-disable b\n"));
    assert!(!is_fired(rule, "lint-disable a -- slow\nlint-disable b // approved\n"));
    let rule = r"pattern: 'unsafe \{', unless: {pattern: '// SAFETY: .*\n.*unsafe'}";
    assert!(is_fired(rule, "// SAFETY: a\nunsafe {}\nunsafe {}"));
    assert!(!is_fired(rule, "// SAFETY: a\nunsafe {}\n// SAFETY: b\nunsafe {}"));
    let rule = "content: useState, unless: {content: use client}";
    assert!(is_fired(rule, "useState()\n"));
    assert!(!is_fired(rule, "'use client'\nuseState()\nuseState()\n"));
}

#[test]
fn many_matches_are_counted_without_rescanning_the_text() {
    // A search for the longest match would scan the rest of the line for each letter.
    let (rule, text) = (r"pattern: '.*[^A-Z\n]|[A-Z]'", "A".repeat(5000));
    assert!(is_rule_fired(rule, &[("a", &text)], ToolCall::write("a", format!("{text}A"))));
    assert!(!is_rule_fired(rule, &[("a", &text)], ToolCall::write("a", format!("\n{text}"))));
    let (rule, text) = ("pattern: '^$|é'", "é\n\n".repeat(300));
    assert!(is_rule_fired(rule, &[("a", &text)], ToolCall::write("a", format!("{text}\n"))));
    assert!(!is_rule_fired(rule, &[("a", &text)], ToolCall::write("a", format!("a{text}"))));
}

#[test]
fn command_with_typographic_characters_matches() {
    assert_matches("command: npm\u{a0}install", &["npm install"], &["npm test"]);
    assert_matches("command: make \u{201c}a b\u{201d}", &["make 'a b'"], &["make a b"]);
}

#[test]
fn impossible_condition_is_rejected_with_line_number() {
    for (conditions, expected_error) in [
        ("pattern: '(a'", "unclosed group"),
        ("pattern: 'a(?!b)'", "look-around"),
        (r#"pattern: "\bany""#, "single quotes"),
        (r"pattern: '[^\s\S]'", "can never match"),
        ("pattern: 'a|$HOME'", "`$` that can never match"),
        ("pattern: 'a^b'", "`^` that can never match"),
        (r"removes: 'a\nb'", "a single line"),
        ("write: a, unless: {write: '**'}", "can never fire"),
        ("tool: Edit|Write", "not one name"),
        ("command: ls, agents: 'a, b'", "not one name"),
        ("command: ls, branch: refs/heads/main", "not a branch name"),
        ("removes: a, create: b", "no line to remove"),
        ("pattern: a, read: b", "both `pattern` and `read`"),
        ("branch: main", "nothing to match"),
        ("command: ls, branch: 'main, master'", "not a branch name"),
        ("write: a, cwd: b", "no `command`"),
        ("command: ls, unless: {comand: ls -l}", "has no condition"),
        ("command: ls, unless: {command: [ls, pwd]}", "can never fire"),
        ("command: ls, unless: {pattern: '['}", "not a regular expression"),
        ("command: ls, scope: pr", "cannot have a `scope`"),
        ("command: git push \u{2014}force", "typographic dash"),
    ] {
        let error = Policy::parse(&format!("guards:\n  rules:\n    - {{name: r, {conditions}}}\n")).unwrap_err();
        assert!(error.line == Some(3) && error.to_string().contains(expected_error), "{conditions}: {error}");
    }
}

#[test]
fn explain_reports_misspelled_conditions() {
    let config = format_guard_config("{name: r, command: ls, brnach: main, unless: {cwd: a, patern: b}}");
    let request = ExplainRequest { command: Some("ls".into()), ..ExplainRequest::default() };
    let explanation = explain(&Policy::parse(&config).unwrap(), create_sample_project().as_project(), &request);
    assert_contains_all(explanation.unwrap(), &["brnach", "`branch`", "unless.patern"]);
}

#[test]
fn rule_index_excludes_patterns_whose_literals_are_absent() {
    let config = format_guard_config(r"{name: r, write: '*.ts', pattern: '\b(?i:fixme|todo)\d+'}");
    let policy = Policy::from_bytes(Policy::parse(&config).unwrap().to_bytes().into()).unwrap();
    assert_eq!(policy.guard_rules.find_candidates("/shop/a.ts\nlet total = 1").len(), 0);
    assert_eq!(policy.guard_rules.find_candidates("/shop/a.ts\nTODO1").len(), 1);
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn literal_prefilter_never_hides_a_match(
        source in r"(\(\?i\))?(([abB]|\[ab\]|\((ab|B|)\|(ba|a)\))(\?|\+|\*|\{0,2\}|\{2\})?\|?){1,4}",
        text in "[abAB]{1,6}",
    ) {
        let is_fired = is_rule_fired(&format!("pattern: '{source}'"), &[], ToolCall::write("x", text.as_str()));
        prop_assert_eq!(is_fired, regex::Regex::new(&source).unwrap().is_match(&text));
    }
}
