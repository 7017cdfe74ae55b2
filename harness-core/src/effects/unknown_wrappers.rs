//! Finds the command in the arguments of an unknown program, as in `rtk git push`.

use super::{Invocation, ShellValue, is_word_in};

/// The most arguments that are searched for the start of the command.
const MAX_SEARCHED_ARGUMENTS: usize = 16;

/// Returns the command that `invocation` probably runs. It may follow flags, their values, `--`, or a subcommand such
/// as `run` and its target.
pub(super) fn find_wrapped_command(invocation: &Invocation) -> Option<&[ShellValue]> {
    if is_guarded_program(&invocation.program) || takes_text(&invocation.program) {
        return None;
    }
    let (mut words, mut may_skip_operand, mut is_first) = (invocation.args(), false, true);
    for _ in 0..MAX_SEARCHED_ARGUMENTS {
        let (word, rest) = words.split_first()?;
        let text = word.text.as_str();
        let program = if text.contains("bin/") { crate::util::path::file_name(text) } else { text };
        let is_command = match program {
            // These are also subcommands of many programs, so only their usual forms count.
            "rm" => rest.first().is_some_and(|flag| flag.text.starts_with('-') && flag.text.contains(['r', 'R'])),
            "cat" | "head" | "tail" | "grep" | "find" | "kill" => is_first,
            _ => is_guarded_program(program),
        };
        if is_command && !rest.is_empty() {
            return Some(words);
        }
        let precedes_command = text.starts_with('-')
            || is_word_in(text, &["run", "exec", "x", "proxy", "shell", "develop", "record", "with", "wrap"]);
        if !precedes_command && !may_skip_operand && !text.contains('=') && text.parse::<f32>().is_err() {
            // The command may still follow a separator.
            words = rest.get(rest.iter().position(|word| word.text == "--")?..)?;
            continue;
        }
        (words, may_skip_operand, is_first) = (rest, precedes_command, text == "--");
    }
    None
}

/// Whether a pack guards `program`, a project rule commonly does, or it runs other commands. Its own arguments are
/// understood elsewhere.
#[rustfmt::skip]
fn is_guarded_program(program: &str) -> bool {
    matches!(program,
        "git" | "gh" | "glab" | "harness" | "pre-commit" | "lefthook"
        | "sh" | "bash" | "zsh" | "dash" | "sudo" | "env" | "xargs" | "timeout" | "ssh"
        | "npm" | "npx" | "pnpm" | "yarn" | "bun" | "bunx" | "node" | "deno" | "python" | "python3" | "pip" | "pip3"
        | "uv" | "uvx" | "poetry" | "cargo" | "go" | "make" | "bundle" | "php" | "dotnet" | "gradle" | "mvn" | "mix"
        | "dd" | "shred" | "rimraf" | "rsync" | "chmod" | "chown" | "sed" | "tee" | "curl" | "wipefs" | "blkdiscard"
        | "psql" | "mysql" | "mariadb" | "sqlite3" | "duckdb" | "mongosh" | "redis-cli" | "dropdb" | "mysqladmin"
        | "pg_restore" | "prisma" | "drizzle-kit" | "rails" | "rake" | "alembic" | "flyway" | "supabase" | "turso"
        | "terraform" | "tofu" | "terragrunt" | "pulumi" | "cdk" | "cdktf" | "sam" | "serverless" | "sst" | "vagrant"
        | "aws" | "gcloud" | "gsutil" | "bq" | "az" | "doctl" | "rclone" | "s3cmd" | "fly" | "flyctl" | "heroku"
        | "vercel" | "netlify" | "firebase" | "wrangler" | "kubectl" | "oc" | "helm" | "helmfile" | "eksctl" | "argocd"
        | "docker" | "docker-compose" | "podman" | "zfs" | "zpool" | "lvremove" | "vgremove"
        | "pkill" | "killall" | "crontab" | "systemctl" | "shutdown"
    ) || program.starts_with("mkfs")
}

/// Whether the arguments of `program` are text, names or remote paths, and never a command.
#[rustfmt::skip]
fn takes_text(program: &str) -> bool {
    matches!(program,
        "man" | "info" | "help" | "tldr" | "cheat" | "apropos" | "whatis" | "whereis" | "where" | "type" | "hash"
        | "alias" | "history" | "complete" | "compgen" | "print" | "say" | "logger" | "notify-send" | "wall" | "yes"
        | "cowsay" | "figlet" | "banner" | "expr" | "pgrep" | "pidof" | "ps" | "lsof" | "journalctl" | "service"
        | "stat" | "file" | "du" | "df" | "tree" | "eza" | "locate" | "ldd" | "tr" | "code" | "open"
        | "apt" | "apt-get" | "dpkg" | "dnf" | "yum" | "apk" | "pacman" | "brew" | "nix-shell"
        | "pytest" | "jest" | "vitest" | "just" | "task" | "hg" | "svn" | "jj" | "dvc" | "mc"
        | "claude" | "codex" | "gemini" | "copilot" | "opencode" | "aider" | "llm"
    )
}
