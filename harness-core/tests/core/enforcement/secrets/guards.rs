use harness_core::agents::{Agent, Claude, Copilot, Cursor};
use harness_core::event::ToolCall;
use harness_core::host::Output;

use super::{API_KEY, DOTENV, create_project};
use crate::support::TestProject;

#[test]
fn command_that_prints_a_secret_is_denied_only_where_its_output_may_not_be_replaced() {
    let is_denied = |agent: &'static dyn Agent, command: &str| {
        let mut project = TestProject { agent: Some(agent), ..create_project() };
        project.host.set_env("X_TOKEN", API_KEY);
        project.list_violated_rules(ToolCall::shell(command)) == ["secrets.unredacted-output"]
    };
    for command in [
        "env",
        "env | grep -i token | sort",
        "echo $X_TOKEN",
        "echo \"${X_TOKEN:-unset}\"",
        "printenv X_TOKEN",
        "grep -rn API_KEY .",
        "docker compose config",
    ] {
        let failing_command = format!("{command}; make test");
        assert!(is_denied(&Cursor, command) && is_denied(&Claude, &failing_command), "{command}");
        assert!(!is_denied(&Claude, command) && !is_denied(&Copilot, &failing_command), "{command}");
    }
    for command in [
        "env | cut -d= -f1",
        "env | grep -i proxy",
        "env CI=1 make",
        "set -x",
        "echo $HOME ${X_TOKEN:+set} ${#X_TOKEN}",
        "echo $X_TOKEN | docker login --password-stdin",
        "grep -rn API_KEY src",
        "grep -rn sort_key .",
        "grep -rl API_KEY .",
        "docker compose config --services",
    ] {
        assert!(!is_denied(&Cursor, command) && !is_denied(&Claude, &format!("{command}; make test")), "{command}");
    }
}

#[test]
fn placeholder_is_not_written_to_a_file_that_lacks_it() {
    let text = "key = \"[harness-redacted:API_KEY]\"\n";
    let mut project = TestProject::new(&[("settings.py", &format!("key = \"{API_KEY}\"\n")), ("docs.md", text)]);
    assert_eq!(project.list_violated_rules(ToolCall::write("settings.py", text)), ["secrets.placeholder"]);
    assert_eq!(project.list_violated_rules(ToolCall::write("copy.py", text)), ["secrets.placeholder"]);
    assert!(project.list_violated_rules(ToolCall::write("docs.md", text.repeat(2))).is_empty());
    assert!(project.list_violated_rules(ToolCall::write("logger.py", "mask = '[REDACTED]'")).is_empty());
}

#[test]
fn env_file_is_readable_if_tracked_and_free_of_secrets() {
    let is_readable = |content: &str, is_tracked: bool, command: &str| {
        let mut project = TestProject::new(&[(".git/HEAD", ""), (".env.development", content)]);
        let query = "git --no-optional-locks --literal-pathspecs ls-files --error-unmatch -- /shop/.env.development";
        project.host.answer(query, Output::new(i32::from(!is_tracked), "", ""));
        project.allows_command(command)
    };
    let settings = "PORT=8080\nDB_PASSWORD=postgres\n";
    assert!(is_readable(settings, true, "cat .env.development"));
    assert!(!is_readable(settings, false, "cat .env.development"));
    assert!(!is_readable(DOTENV, true, "cat .env.development"));
    assert!(!is_readable(settings, true, "docker exec web cat .env.development"));
}

#[test]
fn key_and_secrets_files_are_judged_by_content() {
    for (file, content, is_readable) in [
        ("texts/en.key", "greeting=Hello\nfarewell=Goodbye\n", true),
        ("texts/en.key", API_KEY, false),
        ("tsig.key", &format!("algorithm hmac-sha256\nvalue {API_KEY}\n"), false),
        ("chart/secrets.yaml", "password: {{ .Values.password }}\n", true),
        ("chart/secrets.yaml", &format!("password: {API_KEY}\n"), false),
    ] {
        assert_eq!(
            TestProject::new(&[(file, content)]).allows_command(&format!("cat {file}")),
            is_readable,
            "{content}"
        );
    }
}
