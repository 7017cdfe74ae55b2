use super::{assert_findings, lint_files};

#[test]
fn hook_config_ignored_by_opencode_is_reported() {
    let settings = "{\"hooks\": {},\n\"plugin\": [\"./gone.js\"]}";
    let findings = lint_files("", &[("opencode.json", settings), (".opencode/plugins/guard.mjs", "")]);
    assert_findings(&findings, &["hook-shape|guard.mjs", "hook-shape|opencode.json:1", "hook-script|json:2|./gone.js"]);
    assert_findings(&lint_files("", &[("opencode.jsonc", "{\"plugin\" []}")]), &["settings-parse|OpenCode"]);
}

#[test]
fn hook_config_loaded_by_opencode_passes() {
    let files = [
        (".opencode/opencode.json", "\u{feff}{ // ours\r\n\"plugin\": [\"from-npm\", \"./plugins/listed.mjs\"], }"),
        (".opencode/plugins/listed.mjs", ""),
        (".opencode/plugins/guard.ts", "import { judge } from './shared.mjs'"),
        (".opencode/plugins/shared.mjs", ""),
    ];
    assert_findings(&lint_files("", &files), &[]);
}
