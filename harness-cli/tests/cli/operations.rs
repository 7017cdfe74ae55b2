//! Every CLI command is available as an operation in the Python and Node bindings.

use harness_core::runtime::api::{Binding, OPERATIONS};
use serde_json::{Value, json};

use crate::support::Sandbox;

/// Returns the subcommands that `--help` lists for the command `parent`.
fn list_subcommands(sandbox: &Sandbox, parent: &[&str]) -> Vec<String> {
    let help = sandbox.run_harness(&[parent, &["--help"]].concat()).ok().stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").map(String::from).collect()
}

fn assert_has_operation(sandbox: &Sandbox, words: &[&str]) {
    if OPERATIONS.iter().any(|operation| operation.name == words.join("_")) {
        return;
    }
    let subcommands = list_subcommands(sandbox, words);
    assert!(!subcommands.is_empty(), "`harness {}` needs a row in runtime/api.rs", words.join(" "));
    for name in subcommands.iter().filter(|name| *name != "completions") {
        assert_has_operation(sandbox, &[words, &[name]].concat());
    }
}

#[test]
fn every_command_has_an_operation() {
    assert_has_operation(&Sandbox::new(&[]), &[]);
}

#[test]
fn binding_can_use_exact_directory_as_root() {
    let sandbox = Sandbox::with_git_repo(&[("web/index.js", "")]);
    let root = |exactly: bool| {
        let options = json!({"dir": sandbox.path("web"), "exactly": exactly, "gates": [], "validators": []});
        let status = Binding::open(&options.to_string()).unwrap().call_operation("status", "{}", None).unwrap();
        serde_json::from_str::<Value>(&status).unwrap()["root"].clone()
    };
    assert_eq!([root(false), root(true)], [json!(sandbox.root), json!(sandbox.path("web"))]);
}
