//! The arguments in which programs take a password, where no name identifies it as one.

use super::credentials::is_random_word;
use super::names::is_listed;
use super::values::{extract_pair_password, extract_value, find_next_argument};

/// How a program takes a password. Flags are separated by spaces.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum PasswordSyntax {
    #[default]
    Unknown,
    /// The program's `-p` is not a password, even after a user name.
    NoPassword,
    /// `curl -u user:password`
    UserAndPassword(&'static str),
    /// `mysql -ppassword`
    Attached(&'static str),
    /// `sshpass -p password`
    Flag(&'static str),
    /// `vault kv put path key=value`
    Assignments,
    /// `getTGT.py domain/user:password`, `xfreerdp /p:password`
    AfterSlash(Option<&'static str>),
}

impl PasswordSyntax {
    fn for_program(program: &str) -> Option<Self> {
        Some(match program {
            "curl" => Self::UserAndPassword("-u -U -E --user --proxy-user --cert"),
            "http" | "https" | "xh" | "xhs" => Self::UserAndPassword("-a --auth"),
            "ab" | "lwp-request" => Self::UserAndPassword("-A -P -C"),
            "smbclient" | "rpcclient" | "smbget" | "smbcacls" | "winexe" => Self::UserAndPassword("-U --user"),
            "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mysqlcheck" | "mysqlsh" | "mariadb"
            | "mariadb-dump" | "7z" | "7za" | "7zr" | "rar" | "unrar" => Self::Attached("-p -hp"),
            "sshpass" | "login" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "mongoexport"
            | "mongoimport" | "steghide" | "stegsnow" | "useradd" | "usermod" | "cqlsh" | "unlock-keychain"
            | "create-keychain" => Self::Flag("-p"),
            "redis-cli" | "valkey-cli" | "redis-benchmark" => Self::Flag("-a"),
            "zip" | "unzip" | "sqlcmd" | "bcp" | "ipmitool" | "mosquitto_pub" | "mosquitto_sub" => Self::Flag("-P"),
            "ldapsearch"
            | "ldapadd"
            | "ldapmodify"
            | "ldapdelete"
            | "ldapwhoami"
            | "add-generic-password"
            | "add-internet-password" => Self::Flag("-w"),
            "ldappasswd" => Self::Flag("-w -s -a"),
            "ssh-keygen" => Self::Flag("-N -P"),
            "openssl" => Self::Flag("-k -K -hmac"),
            "snmpwalk" | "snmpget" | "snmpset" | "snmpbulkwalk" => Self::Flag("-c -A -X"),
            "nuget" | "cryptcat" => Self::Flag("-k"),
            "zpaq" => Self::Attached("-k"),
            "xfreerdp" | "xfreerdp3" | "wlfreerdp" | "signtool" => Self::AfterSlash(Some("p")),
            "getTGT.py" | "getST.py" | "GetADUsers.py" | "GetNPUsers.py" | "GetUserSPNs.py" | "rpcmap.py" => {
                Self::AfterSlash(None)
            }
            "ConvertTo-SecureString" => Self::Flag("-String"),
            "kv" | "secrets" => Self::Assignments,
            "git" | "journalctl" | "ps" | "diff" | "cp" | "mkdir" | "rsync" | "ssh" | "cargo" | "psql" | "date"
            | "nc" | "sort" | "sudo" => Self::NoPassword,
            _ => return None,
        })
    }
}

/// What the earlier words of a command imply about its later arguments.
#[derive(Clone, Copy, Default)]
pub(super) struct CommandContext {
    syntax: PasswordSyntax,
    has_user_flag: bool,
    /// Whether a word is a secret's name, so that a generic `--value` is that secret.
    pub has_secret_name: bool,
    /// Whether the command takes `name value` pairs, as `config set` does.
    pub takes_pairs: bool,
}

impl CommandContext {
    pub(super) fn record_word(&mut self, word: &str, is_secret_name: bool) {
        self.syntax = PasswordSyntax::for_program(word).unwrap_or(self.syntax);
        self.has_user_flag |= matches!(
            word,
            "-u" | "-U" | "-l" | "-user" | "-username" | "--user" | "--username" | "--login" | "--email"
        );
        self.has_secret_name |= is_secret_name || matches!(word, "secrets" | "SecureString" | "put-parameter");
        self.takes_pairs |=
            matches!(word, "set" | "setx" | "setenv" | "config" | "configure" | "nmcli" | "machine" | "ENV");
    }

    /// Whether every `key=value` argument is a secret.
    pub(super) fn has_secret_assignments(self) -> bool {
        self.syntax == PasswordSyntax::Assignments && (self.takes_pairs || !self.has_secret_name)
    }

    /// Whether `/name:value` has a password as its value.
    pub(super) fn has_password_after_slash(self, name: &str) -> bool {
        matches!(self.syntax, PasswordSyntax::AfterSlash(expected) if expected.is_none_or(|expected| expected == name))
    }

    /// Returns the password that `flag` introduces. `text` starts with `flag`.
    pub(super) fn extract_password<'a>(self, flag: &str, text: &'a str) -> Option<&'a str> {
        let after = text.get(flag.len()..)?;
        let separate = || after.strip_prefix('=').or_else(|| find_next_argument(after));
        let attached = |flags: &str| {
            let mut short_flags = flags.split(' ').filter(|known| !known.starts_with("--"));
            short_flags.find_map(|known| text.strip_prefix(known)).filter(|rest| !rest.starts_with(char::is_whitespace))
        };
        let is_in = |flags: &str| flags.split(' ').any(|known| known == flag);
        let password = match self.syntax {
            PasswordSyntax::UserAndPassword(flags) => {
                let ends_cluster = !flag.starts_with("--") && flag.ends_with('u');
                let pair = if is_in(flags) || ends_cluster { separate() } else { None };
                pair.or_else(|| attached(flags)).and_then(extract_pair_password)
            }
            PasswordSyntax::Attached(flags) => attached(flags).map(extract_value),
            PasswordSyntax::Flag(flags) if is_in(flags) => separate().map(extract_value),
            PasswordSyntax::Flag(flags) => {
                attached(flags).filter(|_| flags == "-p" || flags == "-P").map(extract_value)
            }
            PasswordSyntax::Unknown if self.has_user_flag && matches!(flag, "-p" | "-P") => {
                separate().map(extract_value).filter(|value| !is_port_or_id(value))
            }
            PasswordSyntax::Unknown if matches!(flag, "-p" | "-P") => {
                separate().map(extract_value).filter(|value| is_random_word(value) && !value.contains(['/', '.', ',']))
            }
            _ => None,
        };
        password.or_else(|| match flag {
            "--value" | "--body" | "-b" | "--data" | "--plaintext" | "--text" if self.has_secret_name => {
                separate().map(extract_value)
            }
            "--from-literal" if self.has_secret_name => {
                let pair = separate()?;
                let (key, value) = extract_value(pair).split_once('=')?;
                if pair.starts_with(['"', '\'']) { Some(value) } else { pair.get(key.len() + 1..).map(extract_value) }
            }
            "-u" | "--user" | "-auth" | "--auth" | "-basic-auth" | "--basic-auth" | "--proxy-user"
                if self.syntax == PasswordSyntax::Unknown =>
            {
                separate().and_then(extract_pair_password).filter(|value| !is_port_or_id(value))
            }
            "--key" | "-key" => {
                separate().map(extract_value).filter(|value| value.len() > 5 && !value.contains(['.', '/']))
            }
            _ => None,
        })
    }
}

/// Whether `value` is a port mapping or a numeric id.
fn is_port_or_id(value: &str) -> bool {
    value
        .trim_end_matches("/tcp")
        .trim_end_matches("/udp")
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b":.,-".contains(&byte))
}

/// Returns the index of the first operand that is a secret, for a command that starts with `program subcommand`. Flags
/// are not counted.
pub(super) fn find_secret_operand_index(program: &str, subcommand: &str) -> Option<usize> {
    Some(match (program, subcommand) {
        ("ConvertTo-SecureString" | "mkpasswd", _) => 0,
        ("wpa_passphrase", _) | ("vault" | "bao" | "cargo", "login") | ("openssl", "passwd") | ("bw", "unlock") => 1,
        ("rclone", "obscure") | ("travis", "encrypt") | ("steam", _) => 1,
        ("create_ap", _) => 3,
        ("redis-cli" | "valkey-cli", command) if is_listed(command, "auth") => 1,
        ("rabbitmqctl", "add_user" | "change_password" | "authenticate_user") | ("net", "user") | ("bw", "login") => 2,
        ("htpasswd" | "mosquitto_passwd", _) => 2,
        ("dotnet", "user-secrets") => 3,
        ("mc", "alias") => 5,
        _ => return None,
    })
}
