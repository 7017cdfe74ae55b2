//! The `secrets` pack. Everything that an agent reads is sent to the model provider and stored in the transcript.

use super::{MatchCallback, PackRule, evaluate_commands};
use crate::config::guards::GuardAction::Deny;
use crate::effects::{AccessKind, FileAccess, Invocation, is_word_in};
use crate::enforcement::guards::{GuardContext, MatchSubject};
use crate::enforcement::secrets::commands::prints_environment;
use crate::enforcement::secrets::files::{self, PUBLIC_NAME_PARTS};
use crate::host::git::Git;
use crate::host::project::Project;
use crate::util::path;
use crate::util::redact::{KnownSecret, contains_credential, is_generated};

static ENV_FILE: PackRule = PackRule {
    name: "secrets.env-file",
    action: Deny,
    risk: "would put its secret values in the transcript, or in a file that nothing guards",
    alternative: "Read `.env.example`, list the names with `cut -d= -f1 FILE`, or test for one with `grep -q NAME FILE`.",
    commands: &[],
};

static PRIVATE_KEY: PackRule = PackRule {
    name: "secrets.private-key",
    action: Deny,
    risk: "would expose a private key, which must then be replaced",
    alternative: "Read the public key or certificate, or give the path to the program that needs it, as in `ssh -i FILE`.",
    commands: &["gpg !-o|--output"],
};

static CREDENTIALS: PackRule = PackRule {
    name: "secrets.credentials",
    action: Deny,
    risk: "would expose stored passwords or tokens, which must then be replaced",
    alternative: "Ask the tool itself who is signed in, as with `gh auth status`.",
    commands: &[],
};

/// File name components that indicate that a `.pem` file is a certificate.
#[rustfmt::skip]
const CERTIFICATE_NAME_PARTS: &[&str] = &[
    "cert", "certs", "certificate", "crt", "csr", "ca", "cacert", "chain", "fullchain", "bundle", "pubkey", "dhparam",
    "dhparams",
];
const SSH_KEYS: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const PUBLIC_SSH_FILES: [&str; 4] = ["known_hosts", "authorized_keys", "config", "allowed_signers"];
/// Directories in which a `.key` file is a list of message keys.
const TRANSLATION_DIRECTORIES: &[&str] = &["locale", "locales", "i18n", "l10n", "lang", "translations"];
const CREDENTIAL_FILES: &[&str] = &[
    "/.aws/credentials",
    "/.netrc",
    "/.pgpass",
    "/.git-credentials",
    "/.pypirc",
    "/.docker/config.json",
    "/.kube/config",
    "/.config/gh/hosts.yml",
    "/.cargo/credentials.toml",
    "/.claude/.credentials.json",
    "/.codex/auth.json",
    "/gcloud/application_default_credentials.json",
    "/gcloud/credentials.db",
    "/gcloud/access_tokens.db",
    "/.azure/msal_token_cache.json",
    "/.terraform.d/credentials.tfrc.json",
    "/.vault-token",
];
/// The number of bytes of a `.pem` or `.key` file that are searched for the key type.
const MAX_PEM_BYTES: usize = 1 << 20;

pub(super) fn evaluate_rules<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    // These flags are not in `commands`, where `--export` would match as an abbreviation of them.
    evaluate_commands(context, &[&PRIVATE_KEY], on_match, |_, invocation, options, pattern_matches| {
        pattern_matches
            && !invocation.captured
            && options.has_flag(&["--export-secret-keys", "--export-secret-key", "--export-secret-subkeys"])
    });
    let last_dump = std::cell::LazyCell::new(|| context.effects.commands.iter().rposition(prints_variables));
    for target in context.targets {
        let access = target.access;
        let exposes = match access.kind {
            AccessKind::Read => true,
            AccessKind::Move => access.destination.is_some(),
            AccessKind::Load => sets_variables(context, access) && *last_dump > access.command_index,
            AccessKind::Write | AccessKind::Delete => false,
        };
        if !exposes {
            continue;
        }
        // Prefer the files that a glob matches on disk to its text. Ignore the matches of `**/*`, which targets no
        // specific secret.
        let checks_aliases = target.glob_matches.is_empty() || access.path.contains("/**/");
        let matches = target.glob_matches.iter().filter(|_| !access.path.ends_with("/**/*"));
        for name in target.aliases.iter().filter(|_| checks_aliases).chain(matches) {
            let rule = classify_secret(context.project, name, access.recursive && access.kind == AccessKind::Read);
            let rule = rule.filter(|rule| rule.name != ENV_FILE.name || !is_committed_setting(context, access, name));
            if let Some(rule) = rule.filter(|_| !is_destination_guarded(context.project, access)) {
                on_match(rule, MatchSubject::Path(target, name));
            }
        }
    }
}

fn sets_variables(context: GuardContext, access: &FileAccess) -> bool {
    let invocation = access.command_index.and_then(|index| context.effects.commands.get(index));
    invocation.is_some_and(|invocation| {
        is_word_in(&invocation.program, &["source", "."])
            || (invocation.captured && is_word_in(&invocation.program, &["cat", "grep", "sed"]))
    })
}

fn prints_variables(invocation: &Invocation) -> bool {
    !invocation.captured
        && match invocation.program.as_str() {
            "printenv" => true,
            "echo" | "printf" => invocation.args().iter().any(|word| word.uses_inherited_variable),
            _ => prints_environment(invocation),
        }
}

/// Whether the destination of a copy is itself guarded, such as `.env.backup`, so that nothing is exposed.
fn is_destination_guarded(project: Project<'_>, access: &FileAccess) -> bool {
    access.destination.as_ref().is_some_and(|copy| {
        copy == "/dev/null" || classify_secret(project, copy, true).is_some() || project.is_directory(copy)
    })
}

fn classify_secret(project: Project<'_>, file: &str, recursive: bool) -> Option<&'static PackRule> {
    let lower = file.to_ascii_lowercase();
    let name = path::file_name(&lower).trim_end_matches(['*', '~']);
    let directory = path::parent(lower.trim_end_matches("/**/*")).map_or("", path::file_name);
    let has_name_part = |parts: &[&str]| name.split(['.', '-', '_']).any(|part| is_word_in(part, parts));
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let rule = if files::is_env_file_name(name.trim_start_matches('*')) {
        &ENV_FILE
    } else if is_word_in(extension, &["pem", "key"]) {
        let name_suggests_key = match extension {
            "key" => !is_word_in(directory, TRANSLATION_DIRECTORIES),
            _ => !has_name_part(CERTIFICATE_NAME_PARTS),
        };
        return contains_private_key(project, file, extension)
            .unwrap_or(name_suggests_key && !has_name_part(PUBLIC_NAME_PARTS))
            .then_some(&PRIVATE_KEY);
    } else if is_word_in(extension, &["p12", "pfx", "ppk", "jks", "keystore"])
        || SSH_KEYS.iter().any(|key| name.starts_with(key))
        || (name.starts_with("ssh_host_") && name.ends_with("_key"))
        || (directory == ".ssh" && !PUBLIC_SSH_FILES.iter().any(|public_name| name.starts_with(public_name)))
        || lower.ends_with("/.ssh/**/*")
        || lower.contains("/.gnupg/private-keys")
        || (recursive && is_word_in(name, &[".ssh", ".gnupg"]))
    {
        &PRIVATE_KEY
    } else if CREDENTIAL_FILES.iter().any(|suffix| lower.ends_with(suffix))
        || lower.contains("/gcloud/legacy_credentials")
        || (recursive && name == ".aws")
        || (name == ".npmrc" && contains_token(project, file))
    {
        return Some(&CREDENTIALS);
    } else if files::is_terraform_state_name(name) || files::is_secrets_document_name(name) {
        // Many `secrets.yaml` files are templates or manifests without values.
        let has_secret = files::read_small_file(project, file).map(|text| contains_secret(&text));
        return has_secret.unwrap_or(extension == "toml" || name.contains(".tfstate")).then_some(&CREDENTIALS);
    } else {
        return None;
    };
    // A directory named `.env` is a Python virtual environment.
    let is_public = has_name_part(PUBLIC_NAME_PARTS) || (name == ".env" && project.is_directory(file));
    (!is_public).then_some(rule)
}

/// Most `.npmrc` files contain only settings, or reference the token through a variable.
fn contains_token(project: Project<'_>, npmrc: &str) -> bool {
    let is_token = |line: &str| (line.contains("_auth") || line.contains("_password")) && !line.contains("${");
    project.is_file(npmrc) && project.read_text(npmrc).is_ok_and(|text| text.lines().any(is_token))
}

/// Whether the `.pem` or `.key` file `file` contains a private key. Returns `None` if its content does not show that.
fn contains_private_key(project: Project<'_>, file: &str, extension: &str) -> Option<bool> {
    let head = project.is_file(file).then(|| project.host.read_range(file, 0, MAX_PEM_BYTES).ok())??;
    let contains = |text: &str| memchr::memmem::find(&head, text.as_bytes()).is_some();
    if contains("-----BEGIN") || contains("PRIVATE KEY") {
        return Some(contains("PRIVATE KEY"));
    }
    // A raw key is binary, or one word. Other `.key` files are text such as translations.
    let text = str::from_utf8(&head).ok().filter(|_| extension == "key")?.trim();
    let has_key =
        text.split(|c: char| c.is_whitespace() || c == '=').any(|word| is_generated(word, files::MIN_KEY_LENGTH));
    (text.trim_end_matches('=').contains([' ', '\n', '=']) && !has_key && !contains_secret(text)).then_some(false)
}

fn contains_secret(text: &str) -> bool {
    !KnownSecret::parse_file(text).is_empty() || contains_credential(text)
}

/// Whether `access` reads a local `file` that git tracks and that contains no secret. In an untracked file, a value
/// may be private without looking like a secret.
fn is_committed_setting(context: GuardContext, access: &FileAccess, file: &str) -> bool {
    let (project, invocation) =
        (context.project, access.command_index.and_then(|index| context.effects.commands.get(index)));
    let is_tracked = |git: Git| git.run(&["--literal-pathspecs", "ls-files", "--error-unmatch", "--", file]).is_ok();
    invocation.is_none_or(|invocation| !invocation.is_remote)
        && files::read_small_file(project, file).is_some_and(|text| !contains_secret(&text))
        && Git::discover(project).is_some_and(is_tracked)
}
