use harness_core::event::StartSource;
use harness_core::host::Output;
use harness_core::policy::Policy;
use proptest::prelude::*;

use super::{API_KEY, DOTENV, build_provider_key, create_project};
use crate::support::{TestProject, assert_contains_all, create_seeded_config};

const KEY_LINE: &str = "ZHVtbXkga2V5IG1hdGVyaWFsIGZvciBhIHRlc3QsIG5vdCBhIHJlYWwga2V5IQ00";

#[test]
fn secret_is_replaced_and_the_rest_is_kept() {
    let verdict = create_project().report_command_output("./deploy", &format!("on localhost:8080\nkey {API_KEY}.\n"));
    assert_eq!(verdict.output.unwrap(), "on localhost:8080\nkey [harness-redacted:API_KEY].\n");
    assert_eq!(verdict.rules, ["secrets.output"]);
    assert_contains_all(verdict.context, &["API_KEY", "never write a placeholder"]);
    assert_eq!(create_project().report_command_output("./deploy", "on localhost:8080\n").output, None);
}

#[test]
fn values_are_read_from_each_kind_of_secret_file() {
    for (file, content) in [
        (".env.local", "\u{feff}export API_KEY=\"VALUE\" # staging\r\n"),
        (".env", "# API_KEY=VALUE\n"),
        (".env", "SALT=VALUE\n"),
        (".env", "DATABASE_URL=postgres://shop:VALUE@db/shop\n"),
        (".env", "DATABASE=Server=db;Password=VALUE;Pooling=true\n"),
        (".env", "ALERTS=https://hooks.example.com/services/VALUE\n"),
        (".dev.vars", "API_KEY='VALUE'"),
        (".npmrc", "//registry.example.com/:_authToken=VALUE\n"),
        ("apps/web/.env.production", "API_KEY=VALUE\n"),
        (".streamlit/secrets.toml", "[db]\npassword = \"VALUE\"\n"),
        ("config/secrets.yml", "production:\n  secret_key_base: VALUE\n"),
        ("config/master.key", "VALUE\n"),
        ("credentials.json", r#"{"web":{"client_secret":"VALUE"}}"#),
    ] {
        let mut project = TestProject::new(&[(file, &content.replace("VALUE", API_KEY))]).with_started_session();
        let output = project.get_model_output("./deploy", &format!("<{API_KEY}>"));
        assert!(output.starts_with("<[harness-redacted:") && output.ends_with("]>"), "{content}: {output}");
        assert!(!serde_json::to_string(&project.session).unwrap().contains(API_KEY));
    }
}

#[test]
fn secret_file_that_appears_during_a_session_is_found() {
    let output = format!("key {API_KEY}");
    let redacted = "key [harness-redacted:API_KEY]";
    let mut project = TestProject::new(&[]).with_started_session();
    assert_eq!(project.get_model_output("./deploy", &output), output);

    project.write_file("api/.env", DOTENV);
    assert_eq!(project.get_model_output("cd api && ./deploy", &output), redacted);
    let search_output = project.get_model_output("grep -rn API_KEY .", &format!("./api/.env:3:API_KEY={API_KEY}"));
    assert_eq!(search_output, "./api/.env:3:API_KEY=[harness-redacted:API_KEY]");
    project.submit_prompt("I added the key.");
    assert_eq!(project.get_model_output("./deploy", &output), redacted);
}

#[test]
fn environment_variable_is_redacted_by_its_name() {
    let mut project = TestProject::new(&[]);
    project.host.set_env("X_TOKEN", API_KEY);
    project.host.set_env("BUILD", "9f86d081884c7d659a2feaa0c55ad015");
    let output = project.get_model_output("./deploy", &format!("{API_KEY} 9f86d081884c7d659a2feaa0c55ad015"));
    assert_eq!(output, "[harness-redacted:X_TOKEN] 9f86d081884c7d659a2feaa0c55ad015");
}

#[test]
fn variable_that_only_the_command_has_is_redacted_where_it_is_printed() {
    let mut project = TestProject::new(&[]);
    for (command, output) in [
        ("docker exec web env", "PORT=80\nX_TOKEN=VALUE\n"),
        ("docker compose config", "    environment:\n      X_TOKEN: VALUE\n"),
        ("docker inspect web", r#"[{"Config": {"Env": ["PORT=80", "X_TOKEN=VALUE"]}}]"#),
        ("echo \"token: $X_TOKEN\"", "token: VALUE\n"),
        ("printenv X_TOKEN", "VALUE\n"),
    ] {
        let output = output.replace("VALUE", API_KEY);
        assert!(!project.get_model_output(command, &output).contains(API_KEY), "{command}");
        assert_eq!(project.get_model_output("echo $BUILD", &output), output);
    }
}

#[test]
fn escaped_value_is_redacted() {
    let mut project = TestProject::new(&[(".env", "DB_PASSWORD='dummy\"7/Wal$rus'\n")]);
    for output in [r#"dummy"7/Wal$rus"#, r#"dummy\"7/Wal$rus"#, "dummy%227%2FWal%24rus", r#"dummy"7/Wal$$rus"#] {
        assert_eq!(project.get_model_output("./deploy", output), "[harness-redacted:DB_PASSWORD]");
    }
}

#[test]
fn password_with_symbols_or_without_digits_is_redacted() {
    for password in ["dummyWal[x]&rus", "dummy<walrus", "(#dummy)))*+walrus$p", "$(dummy#walrus", "duMmyWalRs"] {
        let mut project = TestProject::new(&[(".env", &format!("DB_PASSWORD='{password}'"))]);
        assert_eq!(project.get_model_output("./deploy", password), "[harness-redacted:DB_PASSWORD]");
    }
}

#[test]
fn ordinary_values_are_kept() {
    let dotenv = "PORT=8080\nUSE_TOKEN=true\nDB_PASSWORD=postgres\nTOKEN_ISSUER=https://shop.example.com\n\
                  SORT_KEY=created_at_descending\nGOOGLE_CREDENTIALS=/etc/shop/google.json\nJWT_SECRET=changeme\n\
                  API_KEY=your-api-key-here\nCOMMIT_SHA=3b71b1b9f86d081884c7d659a2feaa0c55ad015a\nOTHER_TOKEN=${TOKEN}\n\
                  LOGIN_TYPE=googleDriveOAuth2Api\nAWS_SECRET_ACCESS_KEY=aaaaaaaaaaaaaaaa\n\
                  NEXT_PUBLIC_API_KEY=dummy7Public4Quartz9Lantern\nSESSION_SECRET=dummy7Shared4Default\n";
    let mut project = TestProject::new(&[(".env", dotenv), (".env.example", "SESSION_SECRET=dummy7Shared4Default\n")]);
    assert_eq!(project.get_model_output("./deploy", dotenv), dotenv);
}

#[test]
fn password_that_is_a_word_is_redacted_only_as_a_password() {
    let mut project = TestProject::new(&[(".env", "DB_PASSWORD=walrus\n")]);
    assert_eq!(
        project.get_model_output("./deploy", "DB_PASSWORD: \"walrus\" db://ana:walrus@db src/walrus.rs"),
        "DB_PASSWORD: \"[harness-redacted:DB_PASSWORD]\" db://ana:[harness-redacted:DB_PASSWORD]@db src/walrus.rs"
    );
}

#[test]
fn provider_key_is_redacted_at_every_offset() {
    let mut project = TestProject::new(&[]);
    for key in [build_provider_key(), ["AKIA", "DUMMYQZ7WKRT4NBX"].concat()] {
        let prefixes = (0..17).map(|length| "é ".repeat(length % 2) + &" ".repeat(length));
        for prefix in prefixes.chain(["a=", "\\n", "\u{1b}[1;32m", "https://", "\n-"].map(String::from)) {
            let output = project.get_model_output("./deploy", &format!("{prefix}{key}"));
            assert_eq!(output, format!("{prefix}[harness-redacted:provider-key]"));
        }
    }
}

#[test]
fn example_keys_and_hashes_are_kept() {
    let text = [
        "AKIAIOSFODNN7EXAMPLE ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx sk-1234567890abcdef1234567890abcdef",
        "sk-toggleable__label-arrow npm_config_fetch_retry_maxtimeout_in_seconds sk-ant-api03-your-key-goes-here",
        "3b71b1b9f86d081884c7d659a2feaa0c55ad015a sha512-ZHVtbXkga2V5IG1hdGVyaWFs+Zm9yIGEgdGVzdA==",
        "const HEADER = '-----BEGIN PRIVATE KEY-----';\nconst FOOTER = '-----END PRIVATE KEY-----';",
        &format!("-----BEGIN CERTIFICATE-----\n{KEY_LINE}\n-----END CERTIFICATE-----\npassword = getPassword()"),
    ]
    .join("\n");
    assert_eq!(TestProject::new(&[]).get_model_output("cat notes.md", &text), text);
}

#[test]
fn private_key_is_redacted_line_by_line() {
    for separator in ["\n", "\r\n", "\\n", "\n12: ", "\\n\" +\n  \""] {
        let format_key = |line, last_line| {
            ["-----BEGIN PRIVATE KEY-----", line, line, last_line, "-----END PRIVATE KEY-----", "done"].join(separator)
        };
        let output = TestProject::new(&[]).get_model_output("./deploy", &format_key(KEY_LINE, "ZHVtbXk="));
        assert_eq!(output, format_key("[harness-redacted:private-key]", "[harness-redacted:private-key]"));
    }
}

#[test]
fn allow_rule_or_disabled_pack_keeps_the_output() {
    let output = format!("{API_KEY} {}", build_provider_key());
    let get_output = |config: &str, command: &str| {
        TestProject { policy: Policy::parse(config).unwrap(), ..create_project() }.get_model_output(command, &output)
    };
    let config = "guards: {rules: [{name: dummies, read: [.env, fixtures/**], action: allow}]}";
    assert_eq!(get_output("guards: {packs: [git]}", "./deploy"), output);
    assert_eq!(get_output(config, "cat fixtures/keys.txt"), output);
    assert_eq!(get_output(config, "./deploy"), format!("{API_KEY} [harness-redacted:provider-key]"));
}

#[test]
fn output_of_a_proof_is_redacted() {
    let config = "stop: {proof: [{name: tests, command: make test}]}";
    let mut project = TestProject::with_config(config, &[(".env", DOTENV)]).with_started_session();
    project.host.answer("make test", Output::new(1, format!("rejected {API_KEY}"), ""));
    project.edit_file("cart.rs", "");
    assert_contains_all(project.request_stop().reason, &["rejected [harness-redacted:API_KEY]"]);
    assert!(!serde_json::to_string(&project.session).unwrap().contains(API_KEY));
}

#[test]
fn output_of_a_check_is_redacted() {
    let config = "{tiers: {tier1: [{name: report, type: checks}]}, checks: [{name: login, command: ./login}]}";
    let mut project = TestProject::with_config(config, &[(".env", DOTENV)]);
    project.host.answer("./login", Output::new(1, format!("rejected {API_KEY}"), ""));
    project.start_session(StartSource::Startup);
    assert_contains_all(project.session.failed_checks.concat(), &["rejected [harness-redacted:API_KEY]"]);
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn secret_is_redacted_in_any_text_and_beside_any_assignment(
        before in "(é|\\PC|\n|-----BEGIN PRIVATE KEY-----|sk-|\\\\n){0,30}",
        after in "(\\PC|\n){0,30}",
        line in "(TOKEN|//|/:|=|:|;|@|#|é|://|\\\\|\\[|abc123| ){0,12}",
    ) {
        let mut project = TestProject::new(&[(".env", &format!("{line}\n{DOTENV}"))]);
        let text = format!("{before}{API_KEY}{after}");
        let output = project.get_model_output("env", &text);
        prop_assert!(!output.contains(API_KEY));
        prop_assert_eq!(output.matches('\n').count(), text.matches('\n').count());
    }
}
