//! Store tests against real databases. [`for_each_backend`] runs a test on both SQLite and PostgreSQL.

#![cfg(unix)]

mod approvals;
mod backlog;
mod concurrency;
mod connections;
mod feedback;
mod python;
mod records;
mod server;
mod sessions;
mod setup;
mod transfer;

use std::ops::Deref;

use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::types::Value as Cell;
use serde_json::{Value, json};
use server::Server;

use crate::support::{CommandOutput, HARNESS, Sandbox, is_denied, run};

const CONFIG: &str = "startup-config.yaml";
const RULES: &str = "
    INSERT INTO rules (name, content, category) VALUES ('tests', 'Test before you stop.', 'core');
    INSERT INTO rules (name, content, tier, triggers) VALUES ('release', 'Tag it first.', 2, '[\"deploy\"]');
    INSERT INTO rules (name, content, active) VALUES ('retired', 'Use tabs.', 0);";

/// A temporary project that is configured with a database store.
struct TestProject<'a> {
    sandbox: Sandbox,
    url: String,
    /// The PostgreSQL server and database name; `None` for SQLite.
    server: Option<(&'a Server, String)>,
}

fn for_each_backend(test: impl Fn(&TestProject<'_>)) {
    for project in
        [Some(TestProject::with_sqlite()), Server::get_shared().map(TestProject::with_postgres)].into_iter().flatten()
    {
        println!("on {}", project.url);
        test(&project);
    }
}

impl<'a> TestProject<'a> {
    fn with_sqlite() -> Self {
        let sandbox = Sandbox::new(&[]);
        Self { url: sandbox.path("project.db"), sandbox, server: None }.initialize()
    }

    fn with_postgres(server: &'a Server) -> Self {
        let name = server.create_database();
        Self { url: server.database_url(&name), sandbox: Sandbox::new(&[]), server: Some((server, name)) }.initialize()
    }

    /// Creates the schema and deletes the default settings, so that each test enables only what it needs.
    fn initialize(self) -> Self {
        self.write_config("");
        self.run_harness(&["store", "init"]).ok();
        self.execute_sql("DELETE FROM config");
        self
    }

    /// Creates a second checkout that uses the same database, simulating another machine.
    fn create_second_checkout(&self) -> Self {
        Self {
            sandbox: Sandbox::new(&[(CONFIG, &self.read(CONFIG))]),
            url: self.url.clone(),
            server: self.server.clone(),
        }
    }

    fn write_config(&self, rest: &str) {
        self.write(CONFIG, format!("store: {{url: '{}'}}\n{rest}", self.url));
    }

    /// Executes `sql` and returns one line per row, with columns separated by `|`.
    #[track_caller]
    fn execute_sql(&self, sql: &str) -> String {
        self.server
            .as_ref()
            .map_or_else(|| execute_sqlite(&self.url, sql), |(server, name)| server.execute_sql(name, sql))
    }

    fn insert_setting(&self, key: &str, value: Value) {
        self.execute_sql(&format!("INSERT INTO config (key, value) VALUES ('{key}', '{value}')"));
    }

    fn during_outage<T>(&self, action: impl FnOnce() -> T) -> T {
        let set_available = |is_available: bool| match &self.server {
            Some((server, name)) => {
                drop(server.execute_sql("postgres", &format!("ALTER DATABASE {name} ALLOW_CONNECTIONS {is_available}")))
            }
            None if is_available => std::fs::rename(self.path("away"), &self.url).unwrap(),
            None => std::fs::rename(&self.url, self.path("away")).unwrap(),
        };
        set_available(false);
        let result = action();
        set_available(true);
        result
    }

    /// Runs `harness` with a pseudo-terminal as standard input.
    fn run_in_terminal(&self, arguments: &[&str]) -> CommandOutput {
        let script = "import os, subprocess, sys; sys.exit(subprocess.call(sys.argv[1:], stdin=os.openpty()[1]))";
        run(self.build_command("python3").args(["-c", script, HARNESS]).args(arguments), "")
    }

    fn approve_all(&self) {
        if self.server.is_some() {
            self.run_in_terminal(&["store", "approve"]).ok();
            self.run_in_terminal(&["store", "approve", "--all"]).ok();
        }
    }

    fn send_session_start(&self) -> Value {
        self.send_event("SessionStart", json!({"source": "startup"}))
    }

    fn send_stop(&self) -> Value {
        self.send_event("Stop", json!({}))
    }

    fn send_edit(&self, file: &str) -> Value {
        self.send_event(
            "PostToolUse",
            json!({"tool_name": "Write", "tool_input": {"file_path": self.path(file), "content": ""}}),
        )
    }

    /// Returns the sorted lines of the local event log.
    fn read_local_records(&self) -> Vec<String> {
        let files = std::fs::read_dir(self.path(".harness/state/log")).unwrap();
        let text: String = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
        sort_lines(text.lines())
    }

    fn read_stored_records(&self) -> Vec<String> {
        sort_lines(self.execute_sql("SELECT record FROM harness_records").lines())
    }
}

impl Deref for TestProject<'_> {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

fn sort_lines(lines: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    let mut lines: Vec<_> = lines.into_iter().map(Into::into).collect();
    lines.sort();
    lines
}

#[track_caller]
fn execute_sqlite(file: &str, sql: &str) -> String {
    let connection = rusqlite::Connection::open(file).unwrap();
    let (mut statements, mut lines) = (rusqlite::Batch::new(&connection, sql), Vec::new());
    while let Some(mut statement) = statements.next().unwrap() {
        let (width, mut rows) = (statement.column_count(), statement.raw_query());
        while let Some(row) = rows.next().unwrap() {
            let cell = |index| match row.get_unwrap(index) {
                Cell::Null => String::new(),
                Cell::Integer(number) => number.to_string(),
                Cell::Text(text) => text,
                other => format!("{other:?}"),
            };
            lines.push((0..width).map(cell).collect::<Vec<_>>().join("|"));
        }
    }
    lines.join("\n")
}

/// Extracts the text that a Claude Code hook response passes to the model.
fn get_model_text(response: &Value) -> String {
    let output = &response["hookSpecificOutput"];
    [&output["additionalContext"], &output["permissionDecisionReason"], &response["reason"]]
        .map(|text| text.as_str().unwrap_or(""))
        .concat()
}

/// Returns the paths of the rule files that `response` mentions.
fn get_rule_file_paths(response: &Value) -> Vec<String> {
    get_model_text(response)
        .split_whitespace()
        .filter(|word| word.starts_with('/') && word.ends_with(".md"))
        .map(String::from)
        .collect()
}
