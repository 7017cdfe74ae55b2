use harness_core::event::ToolCall;
use harness_core::internal::effects;
use harness_core::internal::effects::shell;
use harness_core::internal::util::path;
use harness_core::internal::util::text::shell_quote;
use harness_core::verdict::Decision;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::Config;

use super::{ROOT, create_sample_project, evaluate_call, load_command_pairs};
use crate::support::create_seeded_config;

const FRAGMENTS: &str = "' \" ` \\ $ $( ${ $(( ( ) (( )) { } [[ ]] ; ;; & && | < > << <<- <<< >& <( = # * ~ , .. / - \
    é \0 a E $a {} % if then fi for in do done case esac function f() f trap shift cd rm -rf -c -i -I sh eval xargs find -exec sudo git \
    cp sed printf python open( psql patch +++ ---";

fn arbitrary_shell_text() -> impl Strategy<Value = String> {
    let fragment = select(FRAGMENTS.split(' ').collect::<Vec<_>>());
    let piece = (fragment, select(&["", " ", " ", "\n"][..])).prop_map(|(fragment, gap)| [fragment, gap].concat());
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

/// Wraps `command` in a shell construct that does not change its effects.
fn wrap_command(command: &str, wrapper_index: usize) -> String {
    match wrapper_index {
        0 => format!("({command}\n)"),
        1 => format!("true && {{ {command}\n}} 2>&1"),
        2 => format!("sudo bash -c {}", shell_quote(command)),
        3 => format!("eval {}", shell_quote(command)),
        4 => format!("if true; then {command}\nfi"),
        5 => format!("while true; do {command}\ndone | cat"),
        _ => format!("sh <<'END{0}'\n{command}\nEND{0}\n", command.len()),
    }
}

fn evaluate_command(line: &str) -> Decision {
    evaluate_call("", ToolCall::shell(line)).decision
}

proptest! {
    #![proptest_config(Config { cases: 1000, ..create_seeded_config() })]

    #[test]
    fn only_parsable_commands_pass_and_paths_are_normalized(line in arbitrary_shell_text()) {
        prop_assert!(evaluate_command(&line) != Decision::Pass || shell::parse_bash_or_zsh(&line).is_ok());
        for accessed_path in effects::analyze_tool_call(create_sample_project().as_project(), ROOT, &ToolCall::shell(&line)).accessed_paths() {
            prop_assert!(path::is_absolute(accessed_path) && path::normalize(accessed_path) == accessed_path, "{accessed_path}");
        }
    }

    #[test]
    fn quoted_text_is_not_evaluated_as_command(text in arbitrary_shell_text()) {
        let line = format!("echo {} > notes.md; cat <<'END'\n{text}\nEND", shell_quote(&text));
        prop_assert_eq!(evaluate_command(&line), Decision::Pass);
    }

    #[test]
    fn wrapping_command_does_not_change_verdict(pair in select(load_command_pairs()), wrapper_indices in prop::collection::vec(0..7_usize, 1..4)) {
        prop_assume!(pair.2 != "shell.unparsed");
        let wrap = |command: &String| wrapper_indices.iter().fold(command.clone(), |command, wrapper_index| wrap_command(&command, *wrapper_index));
        prop_assert_eq!(evaluate_command(&wrap(&pair.0)).name(), pair.3, "{}", wrap(&pair.0));
        prop_assert_eq!(evaluate_command(&wrap(&pair.1)), Decision::Pass, "{}", wrap(&pair.1));
    }
}
