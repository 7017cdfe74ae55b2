use harness_core::config::Config;

#[test]
fn invalid_drift_entry_is_rejected_with_line_and_help() {
    let valid_config = "drift:\n  facts:\n    adapters: {files: 'src/*.rs'}\n";
    assert!(Config::parse("c.yaml", valid_config).is_ok());
    for (addition, message) in [
        ("    a: {}", "needs one source"),
        ("    a: {files: x, command: y}", "needs one source"),
        ("    a.b: {files: x}", "cannot name a fact"),
        ("    a: {files: x, pattern: '('}", "not a regular expression"),
        ("    a: {files: x, from: y}", "do not say how to find names"),
        ("    a: {files: x, each: {}}", "do not say how to find names"),
        ("    a: {files: x, pattern: y, each: {key: z}}", "each file is one item"),
        ("    a: {files: x, rename: y}", "has no `{}`"),
        ("  claims: [{files: x, pattern: y, equals: adapter.count}]", "the nearest is `adapters`"),
        ("  claims: [{files: x, pattern: y, equals: adapters}]", "does not say what to compare"),
        ("  claims: [{files: x, equals: adapters.count}]", "give it a `pattern`"),
        ("  claims: [{files: x, pattern: y, equals: adapters.redis.count}]", "have no sets"),
        ("  claims: [{files: x, pattern: y, equals: adapters.count, except: ['']}]", "empty string"),
        ("  admissions: ['[']", "not a regular expression"),
        ("  base: --all", "not a git revision"),
    ] {
        let error = Config::parse("c.yaml", &format!("{valid_config}{addition}\n")).unwrap_err().to_string();
        assert!(error.starts_with("c.yaml:4: ") && error.contains(message), "{addition}: {error}");
    }
}
