//! The error type.

use std::error::Error as _;

use harness_core::policy::Policy;
use harness_core::{Error, ErrorKind};

#[test]
fn source_is_the_parser_error_and_is_not_serialized() {
    let error = Policy::parse("checks: [").unwrap_err();
    assert!(error.source().unwrap().is::<serde_yaml::Error>());

    let restored: Error = serde_json::from_value(serde_json::to_value(&error).unwrap()).unwrap();
    assert!(restored.source().is_none());
    assert_eq!(restored, error);
}

#[test]
fn source_survives_builders_and_clone() {
    let cause = std::io::Error::from(std::io::ErrorKind::PermissionDenied);
    let error = Error::new(ErrorKind::Io, "denied").with_source(cause).in_file("a").with_help("fix it");
    let copy = error.clone();
    let source = copy.source().unwrap().downcast_ref::<std::io::Error>().unwrap();
    assert_eq!((source.kind(), &*error.to_string()), (std::io::ErrorKind::PermissionDenied, "a: denied; fix it"));
}
