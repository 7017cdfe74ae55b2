//! Windows programs and module cmdlets, as the POSIX commands that have the same effects.

use crate::effects::interpreter::Interpreter;
use crate::effects::{Invocation, ShellValue};

/// Whether `word` is a switch such as `/MIR` or `/C:text`, as opposed to a path.
fn is_switch(word: &ShellValue) -> bool {
    let name = word.text.strip_prefix('/').map(|rest| rest.split_once(':').map_or(rest, |(name, _)| name));
    name.is_some_and(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic()))
}

fn convert_separators(word: &ShellValue) -> ShellValue {
    ShellValue { is_glob: word.is_glob || word.text.contains('*'), ..word.with_text(word.text.replace('\\', "/")) }
}

/// Returns the POSIX program and options, and the operands, that correspond to `invocation`.
fn translate_program(invocation: &Invocation) -> Option<(&'static [&'static str], Vec<ShellValue>)> {
    let has_option = |name: &str| invocation.args().iter().any(|word| word.text.eq_ignore_ascii_case(name));
    let mut operands = invocation.args().iter().filter(|word| !is_switch(word));
    match invocation.program.as_str() {
        "findstr" => {
            let is_pattern_option = |word: &&ShellValue| matches!(word.text.as_bytes(), [b'/', b'c' | b'C', b':', ..]);
            let pattern = invocation.args().iter().find(is_pattern_option).or_else(|| operands.next())?;
            let command: &[&str] = if has_option("/m") { &["grep", "-l", "-e"] } else { &["grep", "-e"] };
            Some((command, [pattern.clone()].into_iter().chain(operands.map(convert_separators)).collect()))
        }
        // `/L` only lists what would be done.
        "robocopy" if !has_option("/l") => {
            let (source, destination) = (convert_separators(operands.next()?), convert_separators(operands.next()?));
            let deletes = has_option("/mir") || has_option("/purge");
            let command: &[&str] = if deletes { &["rsync", "-r", "--delete"] } else { &["rsync", "-r"] };
            Some((command, vec![source.with_text(source.text.clone() + "/"), destination]))
        }
        "invoke-sqlcmd" => Some((&["sqlcmd"], invocation.args().to_vec())),
        // A cmdlet such as `Remove-AzContext` or `Remove-AzLoadBalancerRuleConfig` changes only local state.
        program if program.starts_with("remove-az") && !has_option("-whatif") => {
            let is_local = matches!(program, "remove-azaccount" | "remove-azcontext" | "remove-azenvironment")
                || program.ends_with("config");
            (!is_local).then(|| (&["az", "resource", "delete"][..], Vec::new()))
        }
        _ => None,
    }
}

impl Interpreter<'_> {
    /// If `invocation` is one of these programs, evaluates it and returns its output.
    pub(super) fn eval_windows_program(&mut self, invocation: &Invocation) -> Option<ShellValue> {
        let (command, operands) = translate_program(invocation)?;
        let words = command.iter().copied().map(ShellValue::from).chain(operands).collect();
        Some(self.eval_command(words, invocation.stdin.as_ref()))
    }
}
