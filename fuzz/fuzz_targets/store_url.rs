//! Fuzzes store locations: the displayed form must not contain a password.

#![no_main]

use harness_core::config::store::Location;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(location) = Location::parse(text) else { return };
    assert!(Location::parse_without_password(&location.to_string()).is_ok(), "{location}");
});
