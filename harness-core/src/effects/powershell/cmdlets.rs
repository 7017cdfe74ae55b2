//! The cmdlets and .NET methods that read, write or run something, as the POSIX commands that do the same.

use super::parameters::Parameters;
use crate::effects::expand::join_words;
use crate::effects::find::filter_listing;
use crate::effects::interpreter::Interpreter;
use crate::effects::{AccessKind, Invocation, ShellValue};
use crate::util::path;

/// Stands for a generated name, which is never empty and names no existing file.
const RANDOM_NAME: &str = "XXXXXXXXXX";

/// Each cmdlet's name, its aliases, and its parameters in positional order.
#[rustfmt::skip]
const CMDLETS: &[(&str, &[&str], &[&str])] = &[
    ("Remove-Item", &["rm", "ri", "del", "erase", "rd", "rmdir"], &["path"]),
    ("Copy-Item", &["cp", "copy", "cpi"], &["path", "destination"]),
    ("Move-Item", &["mv", "move", "mi"], &["path", "destination"]),
    ("Rename-Item", &["ren", "rni"], &["path", "newname"]),
    ("New-Item", &["ni"], &["path", "name", "value"]),
    ("Set-Content", &["sc"], &["path", "value"]),
    ("Add-Content", &["ac"], &["path", "value"]),
    ("Clear-Content", &["clc"], &["path"]),
    ("Out-File", &[], &["path", "encoding", "inputobject"]),
    ("Export-Csv", &["epcsv"], &["path"]),
    ("Tee-Object", &["tee"], &["path", "variable"]),
    ("Expand-Archive", &[], &["path", "destinationpath"]),
    ("Invoke-WebRequest", &["iwr"], &["uri", "outfile", "infile", "method", "headers", "body"]),
    ("Invoke-RestMethod", &["irm"], &["uri", "outfile", "infile", "method", "headers", "body"]),
    ("Invoke-Expression", &["iex"], &["command"]),
    ("Start-Process", &["saps", "start"], &["path", "argumentlist", "args"]),
    ("Stop-Process", &["spps", "kill"], &["id", "name", "processname"]),
    ("Format-Volume", &[], &["driveletter"]),
    ("Clear-Disk", &[], &["number"]),
    ("New-TemporaryFile", &[], &[]),
    ("ForEach-Object", &["%", "foreach"], &[]),
];

/// The same for the cmdlets that change no file.
#[rustfmt::skip]
const READ_ONLY_CMDLETS: &[(&str, &[&str], &[&str])] = &[
    ("Get-Content", &["cat", "type", "gc"], &["path"]),
    ("Format-Hex", &["fhx"], &["path"]),
    ("Import-Csv", &["ipcsv"], &["path"]),
    ("Get-ChildItem", &["ls", "dir", "gci"], &["path", "filter"]),
    ("Select-String", &["sls"], &["pattern", "path"]),
    ("Get-Item", &["gi"], &["path"]),
    ("Resolve-Path", &["rvpa"], &["path"]),
    ("Test-Path", &[], &["path"]),
    ("Join-Path", &[], &["path", "childpath"]),
    ("Set-Location", &["cd", "sl", "chdir"], &["path"]),
    ("Push-Location", &["pushd"], &["path"]),
    ("Pop-Location", &["popd"], &[]),
    ("Get-Location", &["pwd", "gl"], &[]),
    ("Write-Output", &["echo", "write"], &["inputobject"]),
    ("Write-Host", &[], &["object"]),
    ("Where-Object", &["?", "where"], &[]),
    ("Select-Object", &["select"], &[]),
    ("Sort-Object", &["sort"], &[]),
    ("Get-Process", &["gps", "ps"], &["name", "id"]),
    ("New-Guid", &[], &[]),
    ("Get-Random", &[], &[]),
    ("Out-String", &[], &[]),
    ("Out-Null", &[], &[]),
    ("Measure-Object", &["measure"], &[]),
];

/// Returns the cmdlet for which `name` is an alias.
pub(super) fn resolve_alias(name: &str) -> Option<&'static str> {
    let has_alias = |aliases: &[&str]| aliases.iter().any(|alias| alias.eq_ignore_ascii_case(name));
    let cmdlet = CMDLETS.iter().chain(READ_ONLY_CMDLETS).find(|(_, aliases, _)| has_alias(aliases));
    cmdlet.map(|(name, ..)| *name).or(name.eq_ignore_ascii_case("md").then_some("mkdir"))
}

pub(in crate::effects) fn is_read_only_cmdlet(program: &str) -> bool {
    READ_ONLY_CMDLETS.iter().any(|(name, ..)| name.eq_ignore_ascii_case(program))
}

/// Returns one line for each of `values`, which is how a list travels through variables and pipes.
fn join_lines<'v>(values: impl IntoIterator<Item = &'v ShellValue>) -> ShellValue {
    let mut lines = ShellValue::default();
    values.into_iter().for_each(|value| lines.append(&value.with_text([value.text.as_str(), "\n"].concat())));
    lines
}

/// Applies `-Filter`, `-Include` and `-Recurse` to `paths`. With `lists_children`, a directory stands for its entries.
fn build_patterns(paths: &[ShellValue], parameters: &Parameters, lists_children: bool) -> Vec<ShellValue> {
    let names: Vec<_> = parameters.get_values("filter").chain(parameters.get_values("include")).collect();
    let separator = if parameters.has_switch("recurse") { "/**/" } else { "/" };
    let to_patterns = |path: &ShellValue| {
        let (directory, name) = match path.text.rsplit_once('/') {
            _ if !path.is_glob => (path.text.as_str(), "*"),
            Some(parts) => parts,
            None => (".", path.text.as_str()),
        };
        let to_pattern =
            |name: &str| ShellValue { is_glob: true, ..path.with_text([directory, separator, name].concat()) };
        match names.as_slice() {
            [] if !lists_children => vec![path.clone()],
            [] => vec![to_pattern(name)],
            names => names.iter().map(|name| to_pattern(&name.text)).collect(),
        }
    };
    paths.iter().flat_map(to_patterns).collect()
}

impl Interpreter<'_> {
    /// If `invocation` is a known cmdlet or method, evaluates it and returns its output.
    pub(super) fn eval_cmdlet(&mut self, invocation: &Invocation) -> Option<ShellValue> {
        let mut cmdlets = CMDLETS.iter().chain(READ_ONLY_CMDLETS);
        let Some((cmdlet, _, names)) = cmdlets.find(|(name, ..)| name.eq_ignore_ascii_case(&invocation.program)) else {
            return self.eval_static_method(invocation);
        };
        let (parameters, stdin) = (Parameters::bind(invocation, names), invocation.stdin.as_ref());
        // Each filter applies to each path.
        let input_size: usize = invocation.words.iter().chain(stdin).map(|value| value.text.len()).sum();
        let filter_count = parameters.get_values("filter").chain(parameters.get_values("include")).count();
        if parameters.has_switch("whatif") || !self.consume_budget(input_size.saturating_mul(filter_count)) {
            return Some(ShellValue::default());
        }
        let (paths, piped_paths) = (parameters.list_paths("path", None), parameters.list_paths("path", stdin));
        let get_text = |name| parameters.get_values(name).next().map(|_| join_words(parameters.get_values(name)));
        let content = || get_text("value").or_else(|| get_text("inputobject")).or(stdin.cloned()).unwrap_or_default();
        let with_destination =
            || [piped_paths.clone(), parameters.list_paths("destination", Some(&".".into()))].concat();
        let is_recursive = parameters.has_switch("recurse");
        let (command, operands): (&[&str], _) = match *cmdlet {
            "Remove-Item" => {
                let paths = build_patterns(&piped_paths, &parameters, false);
                let is_tree = is_recursive || paths.iter().any(|path| path.text.contains("/**/"));
                (if is_tree { &["rm", "-rf", "--"] } else { &["rm", "--"] }, paths)
            }
            "Copy-Item" => (if is_recursive { &["cp", "-r", "--"] } else { &["cp", "--"] }, with_destination()),
            "Move-Item" => {
                (if parameters.has_switch("force") { &["mv", "--"] } else { &["mv", "-n", "--"] }, with_destination())
            }
            "Rename-Item" => {
                let (source, name) = (piped_paths.first()?, get_text("newname")?);
                let destination = name.with_text(path::join(path::parent(&source.text).unwrap_or("."), &name.text));
                (&["mv", "-n", "--"], vec![source.clone(), destination])
            }
            "New-Item" => {
                let directory = paths.first().map_or(".", |path| &path.text);
                let named = get_text("name").map(|name| vec![name.with_text(path::join(directory, &name.text))]);
                let kind = get_text("itemtype").or_else(|| get_text("type")).unwrap_or_default().text;
                // Without `-Force`, an existing file is kept.
                let appends = !parameters.has_switch("force") || kind.starts_with(['d', 'D']);
                let items = named.unwrap_or(paths);
                self.write_content(&items, &content(), appends);
                return Some(join_lines(&items));
            }
            "Set-Content" | "Add-Content" | "Clear-Content" | "Out-File" | "Export-Csv" | "Tee-Object" => {
                let appends =
                    *cmdlet == "Add-Content" || ["append", "noclobber"].iter().any(|name| parameters.has_switch(name));
                return Some(self.write_content(&paths, &content(), appends));
            }
            "Expand-Archive" => (&["unzip", "-d"], parameters.list_paths("destinationpath", Some(&".".into()))),
            "Invoke-WebRequest" | "Invoke-RestMethod" => {
                self.record_accesses(AccessKind::Read, &parameters.list_paths("infile", None).first(), false);
                self.write_content(&parameters.list_paths("outfile", None), &ShellValue::default(), false);
                return Some(ShellValue::unknown());
            }
            "Invoke-Expression" => return Some(self.eval_powershell(&get_text("command").or(stdin.cloned())?.text)),
            "Start-Process" => {
                let arguments = get_text("argumentlist").or_else(|| get_text("args")).unwrap_or_default();
                let words = [paths, super::cmd::split_words(&arguments.text)].concat();
                return Some(self.eval_child_process(
                    invocation,
                    &words,
                    get_text("workingdirectory").as_ref().map(|value| &*value.text),
                ));
            }
            // A process is represented by its name, unless it was selected in another way.
            "Get-Process" => return Some(get_text("name").unwrap_or_else(ShellValue::unknown)),
            "Stop-Process" => {
                let piped_name = stdin.filter(|name| name.is_known() && name.text.starts_with(char::is_alphabetic));
                (&["pkill"], vec![get_text("name").or_else(|| get_text("processname")).or(piped_name.cloned())?])
            }
            "Get-Random" if stdin.is_some() || !invocation.args().is_empty() => return Some(ShellValue::unknown()),
            "New-Guid" | "Get-Random" => return Some(RANDOM_NAME.into()),
            "New-TemporaryFile" => (&["mktemp"], Vec::new()),
            "Format-Volume" | "Clear-Disk" => (&["mkfs", "/dev/disk"], Vec::new()),
            "Format-Hex" if paths.is_empty() => return stdin.cloned(),
            "Get-Content" | "Format-Hex" | "Import-Csv" => (&["cat"], piped_paths),
            "Get-ChildItem" | "Get-Item"
                if get_text("path").is_some_and(|path| path.text.eq_ignore_ascii_case("env:")) =>
            {
                (&["env"], Vec::new())
            }
            "Get-ChildItem" => {
                let directories = parameters.list_paths("path", stdin.or(Some(&".".into())));
                return Some(join_lines(&build_patterns(&directories, &parameters, true)));
            }
            "Select-String" => {
                let files = parameters.list_paths("path", stdin.filter(|listing| listing.is_glob));
                (
                    if parameters.has_switch("quiet") { &["grep", "-q", "-e"] } else { &["grep", "-e"] },
                    [vec![get_text("pattern")?], files].concat(),
                )
            }
            "Get-Item" | "Resolve-Path" => return Some(join_lines(&piped_paths)),
            "Join-Path" => {
                let (parent, child) = (paths.first()?, get_text("childpath")?);
                return Some(parent.with_text([parent.text.as_str(), &child.text].join("/")));
            }
            "Test-Path" => (&["test", "-e"], paths),
            "Set-Location" | "Push-Location" => (&["cd"], paths),
            "Pop-Location" => (&["popd"], Vec::new()),
            "Get-Location" => (&["pwd"], Vec::new()),
            "Write-Output" | "Write-Host" => (
                &["printf", "%s\\n"],
                parameters.get_values("inputobject").chain(parameters.get_values("object")).cloned().collect(),
            ),
            "Where-Object" | "Select-Object" | "ForEach-Object" => return Some(filter_listing(invocation, false)),
            "Out-Null" | "Measure-Object" => (&["wc"], Vec::new()),
            _ => return stdin.cloned(),
        };
        Some(self.eval_command(command.iter().copied().map(ShellValue::from).chain(operands).collect(), stdin))
    }

    fn write_content(&mut self, files: &[ShellValue], content: &ShellValue, appends: bool) -> ShellValue {
        for file in files {
            // `(Get-Content FILE) -replace ... | Set-Content FILE` is PowerShell's edit in place.
            let (path, mut is_edit) = (self.resolve_path(&file.text), false);
            let reads = self.effects.accesses.iter_mut().filter(|access| !access.is_mutation());
            for read in reads.filter(|read| read.path == path) {
                (read.kind, is_edit) = (AccessKind::Load, true);
            }
            self.record_write(file, &content.text, (appends || is_edit).then_some(""));
        }
        ShellValue::default()
    }

    /// Evaluates `[TYPE]::METHOD`, whose arguments are the lines of stdin.
    fn eval_static_method(&mut self, invocation: &Invocation) -> Option<ShellValue> {
        let (type_name, method) = invocation.program.strip_prefix('[')?.split_once("]::")?;
        let arguments = invocation.stdin.as_ref()?;
        match (type_name, method) {
            ("guid", "newguid") | ("io.path", "getrandomfilename") => return Some(RANDOM_NAME.into()),
            ("io.path", "gettemppath") => return Some("/tmp/".into()),
            ("io.path", "gettempfilename") => return Some(path::join("/tmp", RANDOM_NAME).into()),
            ("io.path", "combine") => return Some(arguments.with_text(arguments.text.trim_end().replace('\n', "/"))),
            _ => {}
        }
        let (file, rest) = arguments.text.split_once('\n')?;
        let mut files = vec![arguments.with_text(file.replace('\\', "/"))];
        if matches!(method, "copy" | "move") {
            files.push(arguments.with_text(rest.lines().next()?.replace('\\', "/")));
        }
        let overwrites = rest.lines().nth(1) == Some("true");
        let command: &[&str] = match (type_name.strip_prefix("io.")?, method) {
            ("file", "copy") => {
                if overwrites {
                    &["cp", "--"]
                } else {
                    &["cp", "-n", "--"]
                }
            }
            ("file" | "directory", "move") => {
                if overwrites {
                    &["mv", "--"]
                } else {
                    &["mv", "-n", "--"]
                }
            }
            ("file", "delete") => &["rm", "--"],
            ("directory", "delete") if rest.starts_with("true") => &["rm", "-rf", "--"],
            ("file", _) if method.starts_with("read") => &["cat"],
            ("file", _) if method.starts_with("writeall") || method.starts_with("appendall") => {
                return Some(self.write_content(&files, &rest.into(), method.starts_with("append")));
            }
            _ => return None,
        };
        Some(self.eval_command(command.iter().copied().map(ShellValue::from).chain(files).collect(), None))
    }
}
