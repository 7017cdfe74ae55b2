//! zsh, PowerShell and `cmd`.

use harness_core::engine::{Engine, Session};
use harness_core::event::{Event, EventKind, ToolCall};
use harness_core::internal::effects::shell::{self, SyntaxError};
use harness_core::internal::effects::{self, AccessKind, translate_powershell};
use harness_core::policy::Policy;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::enforcement::guards::{ROOT, create_sample_project};
use crate::support::TestProject;

const CONFIG: &str =
    "guards: {rules: [{name: vendored, write: 'vendor/**'}, {name: no-todo, write: '*.rs', content: TODO}]}";

fn build_call(tool_name: &str, line: &str) -> ToolCall {
    ToolCall { name: tool_name.into(), ..ToolCall::shell(line) }
}

fn get_decision(project: &TestProject, call: ToolCall) -> &'static str {
    let policy = Policy::parse(CONFIG).unwrap();
    let event = Event::new("s1", EventKind::PreTool { call });
    Engine::new(project.as_project(), &policy).handle(&mut Session::default(), &event).decision.name()
}

/// Each pair is a line that is denied, and a similar one that passes.
#[track_caller]
fn assert_pairs(tool_name: &str, pairs: &[(&str, &str)]) {
    let project = create_sample_project();
    let lines = pairs.iter().flat_map(|(denied, harmless)| [(denied, "deny"), (harmless, "pass")]);
    let mismatches: Vec<_> =
        lines.filter(|(line, expected)| get_decision(&project, build_call(tool_name, line)) != *expected).collect();
    assert!(mismatches.is_empty(), "{mismatches:#?}");
}

#[test]
fn zsh_forms_are_evaluated() {
    assert_pairs(
        "Bash",
        &[
            ("echo 2 >! vendor/zed/VERSION", "echo 2 >! notes.txt"),
            ("echo 2 >>| vendor/zed/VERSION", "echo 2 &>! notes.txt"),
            ("nocorrect git push --force", "nocorrect git push"),
            ("repeat 1 git push --force", "repeat 3 git fetch"),
            ("repeat 2 { git push -f }", "repeat 2; do git fetch; done"),
            ("=git push --force", "=git status"),
            ("rm vendor/**/VERSION(.)", "wc -l **/*.ts(.)"),
            ("rm vendor/(zed|other)/VERSION", "ls src/(a|b).rs(N)"),
            ("diff =(cat .env) README.md", "diff =(ls src) =(ls docs)"),
            ("for f (vendor/a docs/b) rm $f", "for f (src/*.rs) wc -l $f"),
            ("foreach f (vendor/a)\ntouch $f\nend", "for k v in a 1; echo $k"),
            ("if [[ -d .git ]] { ls } else { git push -f }", "if (( 1 )) { ls } elif (( 2 )) { pwd }"),
            ("{ ls } always { git push -f }", "while [[ -f a ]] { sleep 1 }"),
            ("() { git push -f } a", "function { ls } a b"),
            ("zargs -- vendor/*(/) -- rm -rf", "zargs -n 1 -- vendor/*(/) -- ls"),
            ("git push -f &!", "make &|"),
            ("ls *($(git push -f))", "ls *(om[1])"),
        ],
    );
    let project = create_sample_project();
    assert_eq!(get_decision(&project, ToolCall::shell("ls *(e:'git push -f':)")), "ask");
}

#[test]
fn powershell_forms_are_evaluated() {
    assert_pairs(
        "PowerShell",
        &[
            (r"Set-Content vendor\zed\VERSION 2", r"Set-Content docs\index.md 2"),
            (r"set-content -val 2 -LiteralPath .\vendor\a", "Set-Content -Value vendor/a -Path notes.txt"),
            ("'// TODO' | Out-File -Encoding utf8 src/a.rs", "'// done' | Out-File -Encoding utf8 src/a.rs"),
            ("Add-Content src/a.rs @'\n// TODO\n'@", "Add-Content notes.txt @\"\ngit push -f $x\n\"@"),
            (r"echo 2 *> vendor\a", "npm test 2>&1 > $null"),
            ("type .env", "type .env.example"),
            ("(gc .env)[0]", "foreach ($line in gc .env) { Set-Item env:A $line }"),
            ("gc README.md, .env -Raw", "gc README.md -TotalCount 5"),
            ("Select-String KEY .env", "Select-String .env README.md"),
            ("[IO.File]::ReadAllText('.env')", "[IO.File]::ReadAllText('README.md')"),
            ("[System.IO.File]::WriteAllText(\"vendor/a\", 'x')", "[System.IO.Path]::GetFileName('vendor/a')"),
            (r"Remove-Item -Recurse -Force $env:USERPROFILE", r"Remove-Item -Recurse -Force $env:TEMP\build"),
            ("rm -r -fo ~", "Remove-Item -Recurse ~ -WhatIf"),
            ("rm -rf .git", "Remove-Item Env:DEBUG"),
            ("gci vendor -Recurse -Filter VERSION | Remove-Item", "gci target -Recurse | Remove-Item"),
            ("ls vendor | % { del $_.FullName }", "ls vendor | ? { $_.Length -gt 1kb } | select Name"),
            ("foreach ($F in 'a', 'vendor/a') { ni $f -Force }", "foreach ($f in 'a', 'b') { ni $f -Force }"),
            ("$Dir = 'vendor'; cd $dir; md x", "$dir = 'docs'; cd $dir; md x"),
            (r"Copy-Item README.md -Destination vendor\a", r"Copy-Item vendor\zed\VERSION a"),
            (r"Rename-Item vendor\zed\VERSION V", "Move-Item README.md docs"),
            ("New-Item (Join-Path vendor a)", "New-Item -ItemType Directory -Force -Path (Join-Path docs a)"),
            ("iwr https://example.com/a -OutFile vendor/a", "irm https://example.com/a | ConvertTo-Json"),
            ("if ($LASTEXITCODE -ne 0) { exit 1 } else { git push -f }", "if (-not (Test-Path .env)) { echo no }"),
            (
                "try { git push `\n --force } catch { $_ }",
                "try { git push } catch [Exception] { throw } finally { ls }",
            ),
            (r"findstr /i KEY .\.env", "findstr /s /n .env README.md"),
            ("findstr /C:KEY .env", "netstat -ano | findstr :3000"),
            (r"robocopy docs vendor\zed /MIR", r"robocopy docs vendor\zed /MIR /L"),
            ("(Get-Item .git -Force).Delete($true)", "$table.Delete('.git')"),
            ("$d = New-Item -Type Directory ~; rm -r $d", r#"$d = New-Item -Type Directory out; rm -r "$d\*""#),
            ("del ([IO.Path]::Combine('vendor', 'a'))", "rm -r (Join-Path $env:TEMP ([guid]::NewGuid().ToString()))"),
            ("rm -r (New-Guid), .git", "rm -r (Join-Path ([IO.Path]::GetTempPath()) (New-Guid).Guid)"),
            ("gc .env | % { ($_ -split '=')[1] }", "gc .env | ? { $_ } | % { ($_ -split '=', 2)[0] }"),
            (
                "gc .env | % { Set-Item env:A $_; Write-Host $_ }",
                "gc .env | % { $k, $v = $_ -split '=', 2; Set-Item \"env:$k\" $v }; npm start",
            ),
            ("Format-Hex .env", "'.env' | Format-Hex"),
            ("(gc .env) > notes.txt", "(gc README.md) > notes.txt"),
            ("[IO.File]::Copy('README.md', 'vendor/a', $true)", "[IO.File]::Copy('vendor/zed/VERSION', 'a')"),
            ("& 'git' push --force", "& { param($a) git status } 1"),
            ("iex 'git push -f'", "Write-Host 'git push -f' # git push -f"),
            ("Start-Process git -ArgumentList 'push', '-f' -Wait", "Start-Process git -ArgumentList 'fetch'"),
            ("@{ a = git push -f }", "[pscustomobject]@{ a = 1; 'b=c' = @(1, 2) }"),
            ("\"$(git push -f)\"", "git commit -m \"Explain `\"`$(git push -f)`\"\""),
        ],
    );
}

#[test]
fn irreversible_cmdlets_need_approval() {
    let project = create_sample_project();
    for (destructive, harmless) in [
        ("Get-Process node | Stop-Process -Force", "Get-Process -Id 4120 | Stop-Process"),
        ("$p = gps node; $p | kill", "$p = Start-Process node -PassThru; $p | kill"),
        ("gps node | % { $_.Kill() }", "$p = Start-Process node -PassThru; $p.Kill()"),
        ("Stop-Process -ProcessName node", "Stop-Process 4120 -PassThru"),
        ("Invoke-Sqlcmd -Query 'DROP DATABASE shop'", "Invoke-Sqlcmd -Query 'SELECT 1'"),
        ("Remove-AzResourceGroup -Name shop -Force", "Remove-AzResourceGroup -Name shop -WhatIf"),
        ("Remove-AzStorageAccount -Name shop", "Remove-AzContext shop"),
    ] {
        assert_eq!(get_decision(&project, build_call("PowerShell", destructive)), "ask", "{destructive}");
        assert_eq!(get_decision(&project, build_call("PowerShell", harmless)), "pass", "{harmless}");
    }
}

#[test]
fn other_shells_are_evaluated_as_wrappers() {
    assert_pairs(
        "Bash",
        &[
            ("pwsh -NoProfile -Command \"git push --force\"", "pwsh -NoProfile -Command \"git push\""),
            ("powershell.exe -ExecutionPolicy Bypass -c 'gc .env'", "powershell -File build.ps1 'gc .env'"),
            ("echo 'gc .env' | pwsh -Command -", "type .env"),
            ("Set-Content vendor/a 1", "Set-Content docs/a 1"),
            ("cmd /c \"git push --force\"", "cmd /c \"echo git push --force ^& type .env\""),
            (r"cmd.exe /d //c 'cd /d vendor && del /q zed\VERSION'", r"cmd /c 'del /s /q target\*.o 2>nul'"),
            (r"cmd /c 'if exist a (rd /s /q %USERPROFILE%)'", r"cmd /c 'if not exist a rd /s /q %TEMP%\a'"),
            ("cmd /c type .env", "cmd /c type README.md"),
            (r"cmd /c 'echo 1 > vendor\a'", r"cmd /c copy 'vendor\zed\VERSION' 'a b'"),
        ],
    );
    let project = create_sample_project();
    assert_eq!(get_decision(&project, ToolCall::shell("pwsh -enc ZABpAHIA")), "ask");
    assert_eq!(get_decision(&project, build_call("PowerShell", "if ($a) { ls")), "ask");
}

#[test]
fn windows_projects_use_powershell_unless_the_tool_is_bash() {
    let project = TestProject::with_root("C:/shop", &[]);
    let line = r"del C:\shop\vendor\a";
    assert_eq!(get_decision(&project, build_call("run_shell_command", line)), "deny");
    assert_eq!(get_decision(&project, build_call("Bash", line)), "pass");
}

#[test]
fn replacing_text_in_place_is_an_edit() {
    let project = create_sample_project();
    for (line, overwrites) in [
        ("(gc .env) -replace 'a', 'b' | sc .env", false),
        ("(gc .env) -replace 'a', 'b' > .env", false),
        ("'a' | sc .env", true),
    ] {
        let call = build_call("PowerShell", line);
        let accesses = effects::analyze_tool_call(project.as_project(), ROOT, &call).accesses;
        assert!(accesses.iter().all(|access| access.kind != AccessKind::Read), "{line}");
        assert_eq!(accesses.last().map(|access| access.overwrites), Some(overwrites), "{line}");
    }
}

#[test]
fn powershell_nesting_is_limited() {
    for (open, close) in [("(", ")"), ("& {", "}"), ("\"$(", ")\""), ("@{a=", "}"), ("$a = ", ""), ("$a[", "]")] {
        let nested = |depth: usize| format!("{}1{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(shell::parse(&translate_powershell(&nested(12)).unwrap()).err(), None, "{open}");
        assert_eq!(translate_powershell(&nested(5_000)), Err(SyntaxError::TooDeep), "{open}");
    }
}

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "$a", "$env:B", "${c d}", "$(", "@(", "@{", "(", ")", "{", "}", "[", "]", "'", "\"", "`", ";", "|", "&", "&&", ">", "2>&1",
    ",", ".", "::", "=", "+=", "-", "-eq", "+", "#", "<#", "#>", "\n", "@'\n", "\n'@", "if ", "else ", "foreach ", " in ",
    "function ", "for ", "repeat 1 ", "return ", "% ", "rm ", "cmd /c ", r"a\b", "~", "*", "é", "1", "!", "@", "$", " ", " ", " ",
];

proptest! {
    #![proptest_config(Config { cases: 5_000, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_translation_is_valid_bash(tokens in prop::collection::vec(prop::sample::select(TOKENS), 1..10)) {
        let (line, project) = (tokens.concat(), TestProject::with_root(ROOT, &[]));
        if let Ok(script) = translate_powershell(&line) {
            prop_assert_eq!(shell::parse(&script).err(), None, "{:?}", script);
        }
        for call in [build_call("PowerShell", &line), build_call("Bash", &line)] {
            effects::analyze_tool_call(project.as_project(), ROOT, &call);
        }
    }
}
