//! Fuzzes Markdown parsing and table cell escaping.

#![no_main]

use harness_core::internal::formats::markdown;
use harness_core::internal::formats::markdown::table;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for heading in markdown::parse_headings(text) {
        assert!(text.get(heading.range).is_some() && text.get(heading.body).is_some());
    }
    assert!(markdown::find_mentions(text).iter().all(|mention| text.is_char_boundary(mention.offset)));
    table::parse_tables(text);
    let row = table::format_row([text, "last"]);
    assert_eq!((row.lines().count(), table::parse_cells(&row).unwrap().len()), (1, 2));
});
