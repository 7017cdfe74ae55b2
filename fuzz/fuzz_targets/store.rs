//! Fuzzes store import, export and conversion to a policy.

#![no_main]

use harness_core::internal::continuity::store::{StoreSnapshot, files};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for file in ["startup-config.yaml", files::TABLE_DUMP_FILE] {
        harness_fuzz::with_project(&[(file, text), ("rules.md", "One.\n")], |project| {
            let Ok(contents) = files::read(project) else { return };
            harness_fuzz::with_project(&[], |export| drop(files::write(export, &contents, None, false)));
            let snapshot = StoreSnapshot { contents, approved: Some(Default::default()), ..StoreSnapshot::default() };
            snapshot.build_layer("/shop/fetched").merge_configs(project, "", None).ok();
        });
    }
});
