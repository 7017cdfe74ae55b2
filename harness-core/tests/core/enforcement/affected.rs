//! The expansion of `{files}` and `{affected}`.

use harness_core::config::stop::Proof;
use harness_core::host::Output;
use harness_core::internal::enforcement::stop::expansion::CommandTemplate;
use harness_core::internal::enforcement::stop::run_proof;
use proptest::prelude::*;
use serde_json::json;

use crate::support::{TestProject, create_seeded_config};

fn expand_command(project: &TestProject, command: &str, changed_files: &[&str]) -> Vec<String> {
    let files: Vec<_> = changed_files.iter().copied().map(String::from).collect();
    let commands = CommandTemplate::parse(command).expand(project.as_project(), &files, true);
    commands.into_iter().map(|command| command.command_line).collect()
}

/// Each of `cases` is a changed file and the arguments that are expected for it.
#[track_caller]
fn assert_selections(project: &TestProject, program: &str, cases: &[(&str, &str)]) {
    for (file, arguments) in cases {
        let expected = format!("{program} {arguments}");
        assert_eq!(expand_command(project, &format!("{program} {{affected}}"), &[file]), [expected.trim()], "{file}");
    }
}

#[test]
fn files_placeholder_lists_existing_files() {
    let project = TestProject::new(&[("a.py", ""), ("-b.py", ""), ("c d.py", "")]);
    for command in ["lint {files}", "lint \"{files}\"", "lint '{files}'"] {
        let expanded = expand_command(&project, command, &["a.py", "-b.py", "c d.py", "deleted.py"]);
        assert_eq!(expanded, ["lint a.py ./-b.py 'c d.py'"]);
    }
    assert!(expand_command(&project, "lint {files}", &["deleted.py"]).is_empty());
    for command in ["echo ${files}", "echo 'a {files}'", "echo {a,b}"] {
        assert_eq!(expand_command(&project, command, &["a.py"]), [command]);
    }
}

#[test]
fn long_file_list_is_split_and_long_selection_runs_whole_suite() {
    let names: Vec<_> = (0..3000).map(|index| format!("src/{index:050} a.ts")).collect();
    let project = TestProject::new(&names.iter().map(|name| (name.as_str(), "")).collect::<Vec<_>>());
    let commands = CommandTemplate::parse("lint {files}").expand(project.as_project(), &names, true);
    assert!(commands.iter().all(|command| command.script.len() < 128 << 10));
    assert_eq!(commands.iter().map(|command| command.script.matches(".ts").count()).sum::<usize>(), names.len());
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    assert_eq!(expand_command(&project, "vitest {affected}", &names), ["vitest run"]);
}

#[test]
fn cargo_selects_package_and_dependents() {
    let project = TestProject::new(&[]);
    let package = |name: &str, dependencies| json!({"name": name, "manifest_path": format!("/shop/{name}/Cargo.toml"), "dependencies": dependencies});
    let metadata = json!({"packages": [
        package("app", json!([{"name": "cart", "kind": null}])),
        package("cart", json!([{"name": "money", "kind": null}, {"name": "mocks", "kind": "dev"}])),
        package("mocks", json!([])),
        package("money", json!([])),
        package("mail", json!([])),
        package("tax", json!([])),
    ]});
    assert_selections(&project, "cargo test", &[("app/src/main.rs", "--workspace")]);
    project
        .host
        .answer("cargo metadata --no-deps --offline --format-version=1", Output::new(0, metadata.to_string(), ""));
    let cases = [
        ("app/src/main.rs", "-p app"),
        ("money/rates.json", "-p app -p cart -p money"),
        ("money/tests/round.rs", "-p money"),
        ("mocks/src/lib.rs", "-p cart -p mocks"),
        ("Cargo.lock", "--workspace"),
    ];
    assert_selections(&project, "cargo test", &cases);
    let exclusions = "--workspace --exclude=app --exclude=mocks --exclude=money --exclude=mail --exclude=tax";
    assert_selections(&project, "cargo test --exclude mail", &[("cart/tests/a.rs", exclusions)]);
    let majority = ["money/src/lib.rs", "tax/src/lib.rs"];
    assert_eq!(expand_command(&project, "cargo test {affected}", &majority), ["cargo test --workspace"]);
    project.write_file("Cargo.lock", "name = \"cart\"\nname = \"cart\"\nname = \"mocks\"\n");
    assert_selections(&project, "cargo test", &[("mocks/src/lib.rs", "-p 'car[t]' -p mocks")]);
}

#[test]
fn go_selects_package_and_importers() {
    let project = TestProject::new(&[]);
    expand_command(&project, "go test {affected}", &["main.go"]);
    let listing = "m|m/cart| |/shop\nm/cart|fmt|m/mocks |/shop/cart\nm/mocks|| |/shop/mocks\n";
    project.host.answer(&project.list_commands()[0], Output::new(0, listing, ""));
    let cases = [
        ("cart/cart.go", "./ ./cart"),
        ("cart/cart_test.go", "./cart"),
        ("mocks/testdata/a.json", "./cart ./mocks"),
        ("cart/deleted/a.go", "./..."),
        ("go.sum", "./..."),
    ];
    assert_selections(&project, "go test", &cases);
}

#[test]
fn gradle_selects_project_and_dependents() {
    let project = TestProject::new(&[
        ("settings.gradle.kts", "include(\":app\", \"lib:tax-rates\")\ninclude(\"cart\")"),
        ("app/build.gradle", "dependencies { implementation project(':cart') }"),
        ("app/src/A.java", ""),
        ("cart/build.gradle.kts", "dependencies { api(projects.lib.taxRates) }"),
        ("cart/src/A.java", ""),
        ("lib/tax-rates/build.gradle", ""),
        ("lib/tax-rates/src/A.java", ""),
    ]);
    let cases = [
        ("app/src/A.java", ":app:test"),
        ("lib/tax-rates/src/A.java", ":app:test :cart:test :lib:tax-rates:test"),
        ("gradle/libs.versions.toml", "test"),
    ];
    assert_selections(&project, "./gradlew", &cases);
    project.write_file("cart/build.gradle.kts", "");
    project.write_file("settings.gradle.kts", "includeBuild(\"plugins\")\ninclude(\"app\", \"cart\", \"checks\")");
    project
        .write_file("checks/build.gradle", "sourceSets.test.java.srcDir 'java'; dependencies { api project(':app') }");
    assert_selections(&project, "./gradlew", &[("app/src/A.java", ":app:test :checks:test")]);
    project.write_file("plugins/Conventions.kt", "api(project(\":app\"))");
    assert_selections(&project, "./gradlew", &[("app/src/A.java", "test")]);
    project.write_file("plugins/Conventions.kt", "");
    project.write_file("build.gradle", "subprojects { dependencies { api project(':app') } }");
    assert_selections(&project, "./gradlew", &[("app/src/A.java", "test")]);
}

#[test]
fn maven_selects_module_and_dependents() {
    let parent = "<parent><artifactId>shop</artifactId></parent>";
    let dependency = "<dependencies><dependency><artifactId>cart</artifactId></dependency></dependencies>";
    let project = TestProject::new(&[
        ("pom.xml", "<artifactId>shop</artifactId><module>app</module><module>lib</module><!-- <module>x</module> -->"),
        ("app/pom.xml", &format!("{parent}{dependency}<artifactId>app</artifactId>")),
        ("lib/pom.xml", &format!("{parent}<artifactId>cart</artifactId><build><module><a/></module></build>")),
    ]);
    let cases = [("app/src/A.java", "-pl app -am"), ("lib/src/A.java", "-pl app,lib -am"), ("pom.xml", "")];
    assert_selections(&project, "mvn test", &cases);
}

#[test]
fn javascript_runners_receive_changed_packages_or_files() {
    let project = TestProject::new(&[
        ("pnpm-workspace.yaml", "packages: ['packages/**', '!**/fixtures/**']"),
        ("packages/a/package.json", r#"{"name": "@shop/a"}"#),
        ("packages/a/fixtures/package.json", r#"{"name": "fixture"}"#),
        ("packages/a/cart.ts", ""),
        ("vitest.config.ts", ""),
    ]);
    let (source, data) = ("packages/a/cart.ts", "packages/a/fixtures/rates.json");
    let filter = "--filter=...@shop/a";
    assert_selections(&project, "pnpm", &[(source, filter), (data, filter), ("pnpm-lock.yaml", "--recursive")]);
    assert_selections(&project, "pnpm exec turbo run test", &[(source, filter), ("turbo.json", "")]);
    assert_selections(&project, "nx", &[(source, "affected --files=packages/a/cart.ts"), ("nx.json", "run-many")]);
    assert_selections(&project, "jest", &[(source, "--findRelatedTests packages/a/cart.ts"), (data, "")]);
    let cases = [
        (source, "related --run packages/a/cart.ts"),
        (data, "run"),
        ("vitest.config.ts", "run"),
        ("deleted.ts", "run"),
    ];
    assert_selections(&project, "pnpm exec vitest", &cases);
}

#[test]
fn empty_selection_runs_whole_suite() {
    let project = TestProject::new(&[("cli.ts", ""), ("cart.ts", "")]);
    project
        .host
        .answer("vitest related --run cli.ts", Output::new(0, "No affected test files found, exiting with code 0", ""));
    project.host.answer("vitest related --run cart.ts", Output::new(0, "1 passed", ""));
    let proof = Proof::new("tests", "vitest {affected}");
    for (file, expected) in [("cli.ts", "vitest run"), ("cart.ts", "vitest related --run cart.ts")] {
        let run = run_proof(project.as_project(), &proof, Some(&[file.into()]), None).unwrap();
        assert_eq!(run.command_line, expected);
    }
}

#[test]
fn selection_that_runner_rejects_runs_whole_suite() {
    let project = TestProject::new(&[
        ("settings.gradle", "include 'site'"),
        ("site/build.gradle", ""),
        ("site/src/a.html", ""),
        ("test_a.py", ""),
        ("test_b.py", ""),
    ]);
    let missing_task = "Cannot locate tasks that match ':site:test' as task 'test' not found in project ':site'.";
    let cases = [
        ("gradle", "site/src/a.html", ":site:test", Output::new(1, "", missing_task), "gradle test"),
        ("gradle", "site/src/a.html", ":site:test", Output::new(1, "", "BUILD FAILED"), "gradle :site:test"),
        ("pytest", "test_a.py", "test_a.py", Output::new(5, "3 deselected in 0.01s", ""), "pytest"),
        ("pytest", "test_a.py", "test_a.py", Output::new(1, "1 failed in 0.01s", ""), "pytest test_a.py"),
    ];
    for (program, file, selection, output, expected) in cases {
        project.host.answer(&format!("{program} {selection}"), output);
        let proof = Proof::new("tests", format!("{program} {{affected}}"));
        assert_eq!(run_proof(project.as_project(), &proof, Some(&[file.into()]), None).unwrap().command_line, expected);
    }
}

#[test]
fn root_package_and_coverage_threshold_change_javascript_arguments() {
    let project = TestProject::new(&[
        (
            "package.json",
            r#"{"workspaces": ["a"], "devDependencies": {"@shop/a": "*"}, "jest": {"coverageThreshold": {}}}"#,
        ),
        ("turbo.json", r#"{"tasks": {"//#test": {}}}"#),
        ("vitest.config.mts", "coverage: {enabled: true, thresholds: {lines: 100}}"),
        ("a/package.json", r#"{"name": "@shop/a"}"#),
        ("a/a.ts", ""),
    ]);
    assert_selections(&project, "pnpm", &[("a/a.ts", "--filter=...@shop/a '--filter=!{.}'")]);
    assert_selections(&project, "turbo run test", &[("a/a.ts", "--filter=...@shop/a --filter=//")]);
    assert_selections(&project, "vitest", &[("a/a.ts", "related --run --coverage.enabled=false a/a.ts")]);
    assert_selections(&project, "jest", &[("a/a.ts", "--coverage=false --findRelatedTests a/a.ts")]);
    assert_eq!(expand_command(&project, "nx {affected}", &["a/a.ts", "tools/b.ts"]), ["nx run-many"]);
}

#[test]
fn pytest_selection_collects_same_tests_as_whole_suite() {
    let project = TestProject::new(&[
        ("pytest.ini", "[pytest]\ntestpaths = tests shop\naddopts = --pyargs"),
        ("lib/shop/money.py", ""),
        ("lib/shop/cart.py", "from . import money\n'>>> total()'"),
        ("lib/shop/mail.py", "from . import money"),
        ("lib/shop/net.py", ""),
        ("lib/shop/db/ping.py", "import shop.net\ndef test_connection(host): '>>> 1'"),
        ("lib/shop/tax.py", ""),
        ("tests/conftest.py", "if WINDOWS: collect_ignore = ['unix/sockets']"),
        ("tests/test_guide.txt", ">>> import shop.tax"),
        ("tests/test_data.txt", "import shop.tax"),
        ("tests/test_other.py", ""),
        ("tests/unit/test_money.py", "import shop.money"),
        ("tests/unit/test_other.py", ""),
        ("tests/slow/test_money.py", "import shop.money"),
        ("tests/unix/sockets/test_net.py", "import shop.net"),
        ("tests/unix/test_net.py", "import shop.net"),
    ]);
    let (money, unit_test) = ("lib/shop/money.py", "tests/unit/test_money.py");
    let cases = [
        ("", money, "tests/slow/test_money.py tests/unit/test_money.py"),
        ("", "lib/shop/tax.py", "tests/test_guide.txt"),
        ("", "tests/test_data.txt", ""),
        ("", "lib/shop/net.py", "tests/unix"),
        (" --doctest-modules", "lib/shop/net.py", "lib/shop/db tests/unix"),
        (" --doctest-modules --ignore tests/slow", money, "lib/shop/cart.py tests/unit/test_money.py"),
        (" --doctest-modules --doctest-ignore-import-errors --ignore tests", money, "lib/shop"),
        (" --ignore-glob=*/slow/*", money, unit_test),
        (" -o testpaths=tests/unit", money, unit_test),
        (" --cov=shop", unit_test, "--no-cov tests/unit/test_money.py"),
    ];
    for (options, file, expected) in cases {
        assert_selections(&project, &format!("pytest{options}"), &[(file, expected)]);
    }
}

#[test]
fn pytest_selects_importing_tests() {
    let project = TestProject::new(&[
        ("pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = ['tests', 'plugin']"),
        ("src/shop/__init__.py", ""),
        ("src/shop/money.py", ""),
        ("src/shop/unused.py", ""),
        ("src/shop/cart.py", "\u{feff}from . import (  # comment\r\n    money,\r\n)\r\n"),
        ("src/shop/tax.py", "def load():\n    import shop.deleted as rates\n"),
        ("src/shop/mail.py", ""),
        ("src/shop/db.py", ""),
        ("src/shop/loader.py", "name = f'shop.themes.{theme}'"),
        ("src/shop/themes/dark.py", ""),
        ("tests/test_cart.py", "from shop.cart import total"),
        ("tests/test_tax.py", "import os, shop.tax\npatch('shop.mail.send')"),
        ("tests/db/conftest.py", "from shop import \\\n  db, loader"),
        ("tests/db/test_query.py", ""),
        ("examples/test_example.py", "import shop.cart"),
        ("plugin/pyproject.toml", ""),
        ("plugin/test_plugin.py", ""),
    ]);
    let cases = [
        ("src/shop/money.py", "tests/test_cart.py"),
        ("src/shop/deleted.py", "tests/test_tax.py"),
        ("src/shop/mail.py", "tests/test_tax.py"),
        ("src/shop/db.py", "tests/db/test_query.py"),
        ("src/shop/themes/dark.py", "tests/db/test_query.py"),
        ("src/shop/__init__.py", "tests/db/test_query.py tests/test_cart.py tests/test_tax.py"),
        ("tests/test_cart.py", "tests/test_cart.py"),
        ("plugin/rates.json", "plugin/test_plugin.py"),
        ("src/shop/rates.json", ""),
        ("src/shop/unused.py", ""),
    ];
    assert_selections(&project, "pytest", &cases);
    project.write_file("tests/test_cli.py", "import subprocess");
    assert_selections(&project, "pytest", &[("src/shop/money.py", "tests/test_cart.py tests/test_cli.py")]);
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn import_is_found_after_arbitrary_source(source in r#"(from |import |\.|\(|\)|\\|"|'|#|é|a|,| |\n){0,30}"#) {
        let test = format!("{source}\n\n)\nimport cart\n");
        let project = TestProject::new(&[("cart.py", ""), ("test_a.py", &test), ("test_b.py", "import cart"), ("test_c.py", "")]);
        prop_assert_eq!(expand_command(&project, "pytest {affected}", &["cart.py"]), ["pytest test_a.py test_b.py"]);
    }

    #[test]
    fn file_name_is_never_part_of_script_body(command in r#"(\{files\}|\{|\}|"|'|\\|\$|é| ){0,12}"#) {
        let name = "$(id) a.py";
        let project = TestProject::new(&[(name, "")]);
        for expanded in CommandTemplate::parse(&command).expand(project.as_project(), &[name.into()], true) {
            prop_assert!(!expanded.script.rsplit("; ").next().unwrap().contains("(id)"));
        }
    }
}
