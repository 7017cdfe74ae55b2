//! Path normalization.

use harness_core::internal::util::path;
use proptest::prelude::*;

use crate::support::create_seeded_config;

#[test]
fn paths_are_normalized() {
    let cases = [
        ("/shop", "a/./b/../c/", "/shop/a/c"),
        ("/shop", "../../..", "/"),
        ("/shop", "/etc//x", "/etc/x"),
        ("", "../../a", "../../a"),
        ("E:/work", r"Keys\..\a.txt", "E:/work/a.txt"),
        ("/shop", r"\\?\e:\x", "E:/x"),
    ];
    cases.iter().for_each(|(base, path, joined)| assert_eq!(path::join(base, path), *joined));
    assert_eq!(path::strip_directory_prefix("E:/work", "E:/Work/Keys"), Some("Keys"));
    assert_eq!(
        [path::strip_directory_prefix("/shop", "/shopping"), path::strip_directory_prefix("/shop", "/Shop/a")],
        [None, None]
    );
    assert_eq!(path::ancestors("/a/b").collect::<Vec<_>>(), ["/a/b", "/a", "/"]);
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn normalization_is_idempotent(path in r"(/|C:\\)[ab./\\é]{0,16}") {
        let once = path::normalize(&path);
        prop_assert_eq!(path::normalize(&once), once);
    }

    #[test]
    fn trailing_dot_component_is_ignored(path in r"(/|C:/)?[ab./\\é]{1,8}") {
        prop_assert_eq!(path::normalize(&path), path::normalize(&format!("{path}/.")));
    }

    #[test]
    fn safe_name_cannot_escape_its_directory(id in ".{0,100}") {
        let path = path::join("/state", &path::to_safe_file_name(&id));
        prop_assert_eq!(path::parent(&path), Some("/state"));
    }
}
