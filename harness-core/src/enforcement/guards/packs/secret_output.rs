//! The rules of the `secrets` pack that complement the redaction of output: they stop what redaction would miss.

use super::{MatchCallback, PackRule, ProgramFilter, evaluate_commands};
use crate::config::guards::GuardAction::Deny;
use crate::effects::{AccessKind, CommandOptions, Invocation, is_word_in};
use crate::enforcement::guards::{GuardContext, MatchSubject, RuleMatch, RuleSource};
use crate::enforcement::secrets::{commands, files, list_environment_secrets};
use crate::model::event::OutputReplacement;
use crate::util::redact::{KnownSecret, find_placeholders};

/// These commands fetch their secrets from elsewhere, so redaction does not know the values.
static PRINT_CREDENTIAL: PackRule = PackRule {
    name: "secrets.print-credential",
    action: Deny,
    risk: "would put a secret in the transcript",
    alternative: "Give it directly to the program that needs it, through a pipe or as `NAME=$(…) program`.",
    commands: &[
        "gh auth token",
        "gh auth status -t|--show-token",
        "glab auth status -t|--show-token",
        "git credential fill",
        "heroku auth:token",
        "fly auth token",
        "flyctl auth token",
        "gcloud auth ... print-access-token|print-identity-token|print-refresh-token",
        "gcloud secrets versions access !--out-file",
        "aws configure export-credentials",
        "aws configure get aws_secret_access_key|aws_session_token",
        "aws secretsmanager get-secret-value|batch-get-secret-value",
        "aws ssm get-parameter|get-parameters|get-parameters-by-path --with-decryption",
        "aws ecr|ecr-public get-login-password",
        "aws sts get-session-token|assume-role",
        "az account get-access-token",
        "az keyvault secret show",
        "kubectl get secret|secrets -o|--output",
        "oc get secret|secrets -o|--output",
        "kubectl config view --raw|--flatten",
        "kubectl create token",
        "terraform state pull",
        "tofu state pull",
        "vault kv get",
        "vault print token",
        "bao kv get",
        "op read !-o|--out-file",
        "op item get --reveal",
        "security find-generic-password|find-internet-password -w|-g",
        "secret-tool lookup",
    ],
};

static CREDENTIAL_PROGRAMS: ProgramFilter = ProgramFilter::new(&[&PRINT_CREDENTIAL]);

pub(in crate::enforcement::guards) static UNREDACTED_OUTPUT: PackRule = PackRule {
    name: "secrets.unredacted-output",
    action: Deny,
    risk: "would print a secret in output that this agent may not let harness redact",
    alternative: "Print only names, as with `env | cut -d= -f1`, or test a variable with `${NAME:+set}`. If a command \
                  that can fail follows it, run the two in separate calls.",
    commands: &[],
};

static PLACEHOLDER: PackRule = PackRule {
    name: "secrets.placeholder",
    action: Deny,
    risk: "would use a redaction placeholder in place of the real value",
    alternative: "Edit only the text around the value, copy the file with `cp`, or refer to the value by its variable.",
    commands: &[],
};

pub(super) fn evaluate_rules<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    let effects = context.effects;
    if effects.commands.iter().any(|invocation| CREDENTIAL_PROGRAMS.may_contain(&invocation.program)) {
        report_printed_credentials(context, on_match);
    }
    for (index, invocation) in effects.commands.iter().enumerate() {
        // A wrapper such as `sudo` is judged by the commands that it starts.
        let is_wrapper = || effects.commands.get(index + 1).is_some_and(|next| next.wrapper_index == Some(index));
        if passes_placeholder(invocation) && !is_wrapper() {
            on_match(&PLACEHOLDER, MatchSubject::Command(index));
        }
    }
    for target in context.targets.iter().filter(|target| target.access.kind == AccessKind::Write) {
        let placeholders = find_placeholders(&target.access.text);
        if !placeholders.is_empty() {
            // A file that documents or tests redaction may contain a placeholder already.
            let content = files::read_small_file(context.project, &target.resolved_path).unwrap_or_default();
            if !placeholders.iter().all(|placeholder| content.contains(placeholder)) {
                on_match(&PLACEHOLDER, MatchSubject::Path(target, &target.access.path));
            }
        }
    }
}

fn report_printed_credentials<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    let on_printing_command = &mut |rule, subject| {
        if matches!(subject, MatchSubject::Command(index) if commands::reaches_output(context.effects, index)) {
            on_match(rule, subject);
        }
    };
    evaluate_commands(context, &[&PRINT_CREDENTIAL], on_printing_command, |_, invocation, options, pattern_matches| {
        match is_word_in(&invocation.program, &["kubectl", "oc"]) && options.starts_with(["get"]) {
            true => prints_kubernetes_secret(invocation, options),
            false => pattern_matches,
        }
    });
}

/// Whether `kubectl get` names a secret, with an output format that includes its data.
fn prints_kubernetes_secret(invocation: &Invocation, options: &CommandOptions) -> bool {
    let is_secret = |resource: &str| is_word_in(resource.split('/').next().unwrap_or_default(), &["secret", "secrets"]);
    let includes_data = |word: &str| {
        let format = word.trim_start_matches("--output").trim_start_matches("-o").trim_start_matches('=');
        is_word_in(format, &["yaml", "json"]) || word.contains(".data")
    };
    options.operands.iter().any(|operand| operand.text.split(',').any(is_secret))
        && invocation.args().iter().any(|word| includes_data(&word.text))
}

/// Returns a match for each command that prints a secret which `replacement` may leave unredacted.
pub(in crate::enforcement::guards) fn find_unredacted_output<'a>(
    context: GuardContext<'a>,
    replacement: OutputReplacement,
) -> impl Iterator<Item = RuleMatch<'a>> {
    let invocations = &context.effects.commands;
    let may_fail = |invocation: &Invocation| !invocation.captured && !commands::only_prints(invocation);
    let unredacted_count = match replacement {
        OutputReplacement::Supported => 0,
        OutputReplacement::UnlessFailed => invocations.iter().rposition(may_fail).unwrap_or(0),
        OutputReplacement::Unsupported => invocations.len(),
    };
    let candidates = invocations.iter().enumerate().take(unredacted_count);
    candidates.filter(move |(index, invocation)| prints_known_secret(context, *index, invocation)).map(|(index, _)| {
        RuleMatch { subject: MatchSubject::Command(index), source: RuleSource::Pack(&UNREDACTED_OUTPUT), detail: None }
    })
}

/// Whether `invocation`, the command at `index`, prints a secret from the environment or from a secret file.
fn prints_known_secret(context: GuardContext, index: usize, invocation: &Invocation) -> bool {
    let GuardContext { project, effects, .. } = context;
    let read_secrets_in = |directory: &str| {
        let secret_files = files::list_secret_files(project, directory);
        secret_files.iter().flat_map(|file| files::read_secrets(project, file)).collect::<Vec<_>>()
    };
    let prints_any = |secrets: Vec<KnownSecret>| {
        let pipeline = || std::iter::once(invocation).chain(commands::list_pipe_readers(effects, index));
        secrets.iter().any(|secret| pipeline().all(|filter| selects_name(filter, &secret.name)))
    };
    let prints_secret = if commands::prints_environment(invocation) {
        !invocation.is_remote && prints_any(list_environment_secrets(project))
    } else if commands::prints_compose_config(invocation) {
        prints_any(read_secrets_in(&invocation.cwd))
    } else if searches_for_secret_name(invocation) {
        let accesses = effects.accesses.iter().filter(|access| access.command_index == Some(index));
        let mut roots = accesses.filter(|access| access.kind == AccessKind::Read && access.recursive);
        roots.any(|root| prints_any(read_secrets_in(&root.path)))
    } else {
        commands::prints_secret_variable(invocation)
    };
    prints_secret && commands::reaches_output(effects, index)
}

/// Whether `invocation` is a `grep` for a secret's name that no flag restricts to certain files.
fn searches_for_secret_name(invocation: &Invocation) -> bool {
    is_word_in(&invocation.program, &["grep", "egrep"]) && {
        let options = invocation.parse_options();
        let pattern = options.operand_at(0).to_ascii_lowercase();
        ["key", "token", "secret", "passw"].iter().any(|word| pattern.contains(word))
            && !options.has_flag(&["--include", "--exclude"])
    }
}

/// Whether `filter` passes on a line that assigns `name`. Only the literal alternatives of a `grep` are understood.
fn selects_name(filter: &Invocation, name: &str) -> bool {
    if !is_word_in(&filter.program, &["grep", "egrep", "rg"]) {
        return true;
    }
    let (options, name) = (filter.parse_options(), name.to_ascii_lowercase());
    let patterns = options.flag_values(&["-e"]).chain([options.operand_at(0)]);
    let mut literals =
        patterns.flat_map(|pattern| pattern.split('|')).map(|part| part.trim_matches(['^', '(', ')', '\\', '=']));
    literals.any(|literal| !literal.is_empty() && name.contains(&literal.to_ascii_lowercase()))
        != options.has_flag(&["-v"])
}

/// Whether `invocation` receives a placeholder as a value. What a text tool writes is judged with its file.
fn passes_placeholder(invocation: &Invocation) -> bool {
    const TEXT_TOOLS: &[&str] = &["echo", "printf", "cat", "tee", "sed", "grep", "rg", "git", "apply_patch"];
    invocation.args().iter().chain(&invocation.stdin).any(|word| !find_placeholders(&word.text).is_empty())
        && !is_word_in(&invocation.program, TEXT_TOOLS)
}
