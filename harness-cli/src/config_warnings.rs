//! Reports the config's misspelt keys once, for every command that loads the config.

use std::cell::RefCell;
use std::io::Write;

use harness_core::Harness;
use harness_core::report::render::escape_control_chars;

thread_local! {
    static OPENED_PROJECT: RefCell<Option<Harness>> = const { RefCell::new(None) };
    static PRINTED_TEXT: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Records the project of this command, and returns it.
pub fn register_project(harness: Harness) -> Harness {
    OPENED_PROJECT.set(Some(harness.clone()));
    harness
}

pub fn record_output(text: &str) {
    PRINTED_TEXT.with_borrow_mut(|printed| printed.push_str(text));
}

/// Prints to stderr each warning that the command's own output does not contain.
pub fn print_unreported_warnings() {
    let printed = PRINTED_TEXT.take();
    let warnings = OPENED_PROJECT.take().map_or_default(|harness| harness.list_config_warnings());
    for warning in warnings.iter().filter(|warning| !printed.contains(&warning.message)) {
        writeln!(anstream::stderr(), "Warning: {}", escape_control_chars(&warning.to_string())).ok();
    }
}
