use super::TestProject;
use super::server::Server;
use crate::support::assert_contains_all;

const APPROVALS_FILE: &str = "../home/.config/harness/approved-commands.json";

#[test]
fn unreadable_approvals_file_is_not_overwritten() {
    let Some(project) = Server::get_shared().map(TestProject::with_postgres) else { return };
    project.execute_sql("INSERT INTO checks (name, command) VALUES ('mark', 'touch first')");
    project.run_in_terminal(&["store", "approve"]).ok();
    for (content, cause) in
        [(r#"{"version": 2, "texts": {}}"#, "upgrade harness"), (r#"{"version": 1,"#, "fix the file")]
    {
        project.write(APPROVALS_FILE, content);
        let output = project.run_in_terminal(&["store", "approve", "--all"]);
        assert_contains_all(output.stdout + &output.stderr, &["approved-commands.json", cause]);
        assert_eq!(project.read(APPROVALS_FILE), content);
    }
    project.write(APPROVALS_FILE, "\u{feff}{\"version\": 1, \"texts\": {\"other\": [\"make\"]}}");
    project.run_in_terminal(&["store", "approve", "--all"]).ok();
    assert_contains_all(project.read(APPROVALS_FILE), &["make", "touch first"]);
}
