//! Parses the `command` of a rule.

use crate::effects::{Invocation, ShellValue};

/// The scripts that npm also runs without `run`.
const NPM_SHORTHAND_SCRIPTS: &str = "test start stop restart";
/// The commands of pnpm and Yarn, which take precedence over a script of the same name.
const BUILT_IN_COMMANDS: &str = "add approve-builds audit bin cache ci config constraints create dedupe deploy dlx \
    docs doctor env exec explain fetch global help i import info init install licenses link list ln login logout ls \
    node npm outdated pack patch patch-commit plugin prune publish rebuild recursive remove rm root run search \
    self-update server set setup store tag uninstall unlink unplug up update upgrade version view why workspace \
    workspaces";

/// Yields each of `commands`, followed by its other spelling if it runs a package script or pip.
pub(crate) fn parse_commands(commands: &[String]) -> impl Iterator<Item = Invocation> {
    let words = commands.iter().filter_map(|command| shlex::split(&normalize_command(command)));
    words.flat_map(|words| {
        let invocation = Invocation::new(words.into_iter().map(ShellValue::from).collect());
        let synonym = build_script_synonym(&invocation).or_else(|| build_pip_synonym(&invocation));
        std::iter::once(invocation).chain(synonym)
    })
}

/// Returns `pip3*` for `pip`, which also matches `pip3.12`, and `pip` for `pip3`.
fn build_pip_synonym(invocation: &Invocation) -> Option<Invocation> {
    let written = &invocation.words.first()?.text;
    let program = match invocation.program.as_str() {
        "pip" => format!("{written}3*"),
        "pip3" => written.strip_suffix('3')?.into(),
        _ => return None,
    };
    Some(Invocation::new(std::iter::once(program.into()).chain(invocation.args().iter().cloned()).collect()))
}

/// Returns `pnpm run test` for `pnpm test`, and the reverse.
fn build_script_synonym(invocation: &Invocation) -> Option<Invocation> {
    let (names, is_listed) = match invocation.program.as_str() {
        "npm" => (NPM_SHORTHAND_SCRIPTS, true),
        "pnpm" | "yarn" => (BUILT_IN_COMMANDS, false),
        _ => return None,
    };
    let options = invocation.parse_options();
    let first_operand = *options.operands.first()?;
    let has_run = first_operand.text == "run";
    let script = options.operand_at(has_run.into());
    let is_script =
        script.starts_with(char::is_alphanumeric) && names.split(' ').any(|name| name == script) == is_listed;
    let index = invocation.words.iter().position(|word| std::ptr::eq(word, first_operand)).filter(|_| is_script)?;
    let mut words = invocation.words.clone();
    if has_run {
        words.remove(index);
    } else {
        words.insert(index, "run".into());
    }
    Some(Invocation::new(words))
}

/// Replaces the typographic spaces and quotes of a `command` that was pasted from a document.
pub(crate) fn normalize_command(command: &str) -> String {
    let to_ascii = |character: char| match character {
        '\u{2018}' | '\u{2019}' => Some('\''),
        '\u{201c}' | '\u{201d}' | '\u{201e}' => Some('"'),
        '\u{2010}' | '\u{2011}' => Some('-'),
        '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' => None,
        _ if character.is_whitespace() && !character.is_ascii() => Some(' '),
        _ => Some(character),
    };
    command.chars().filter_map(to_ascii).collect()
}
