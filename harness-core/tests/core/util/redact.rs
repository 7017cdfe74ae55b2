use harness_core::internal::util::redact::{
    REDACTION_MARKER, redact_credentials, redact_secrets, redact_secrets_and_pii,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Asserts that `redact` replaces exactly the spans of `marked` between `«` and `»`, and is idempotent.
fn assert_redacts(marked: &str, redact: impl Fn(&str) -> String) {
    let parts: Vec<_> = marked.split(['«', '»']).collect();
    let expected: String =
        parts.iter().enumerate().map(|(i, part)| if i % 2 == 1 { REDACTION_MARKER } else { part }).collect();
    assert_eq!(redact(&parts.concat()), expected);
    assert_eq!(redact(&expected), expected, "redaction must be idempotent");
}

#[test]
fn secret_values_are_redacted_and_key_names_are_preserved() {
    for marked in [
        "DB_PASSWORD=«dummy-walrus-1» at 3b71b1b0c2d94e5f8a6b7c8d9e0f1a2b3c4d5e6f",
        "export OPENAI_KEY=«dummy»; make",
        "PGPASSWORD='«dummy walrus»' psql",
        "SECRET_KEY_BASE=«dummy» DB_PASS=«du&m;my» rails s",
        "api-key : «dummy»",
        "clientSecret := \"«dummy»\"",
        "env['API_TOKEN'] = '«dummy»'",
        r#"{"password": "«dummy \" walrus»", "user": "ada"}"#,
        r#"curl -d "{\"api_key\":\"«dummy walrus»\"}" x"#,
        "token=\"«never closed»",
        "deploy --password «dummy» --token=«dummy» --api-key '«dummy walrus»' --force",
        "curl -H 'Authorization: Bearer «dummy»' -H \"X-Api-Key: «dummy»\" x",
        "Authorization: Basic «ZHVtbXk6ZHVtbXk=»",
        "send Basic «ZHVtbXk6ZHVtbXk=» or bearer «dummy.walrus.1».",
        "curl -H 'Cookie: «a=dummy; b=dummy»' x",
        "curl -sSu ada:«dummy» x",
        "curl x \\\n --user 'ada:«dummy walrus»' -uada:«dummy»",
        "mysql -u root -p«dummy» shop",
        "sshpass -p «dummy» ssh x",
        "docker login -u ada -p «dummy»",
        "aws configure set aws_secret_access_key «dummy»",
        "psql postgres://ada:«dummy»@db.example:5432/shop",
        "redis://:«du@mmy»@cache.example amqp://ada:«du/mmy»@queue.example",
        "git clone https://«dummydummydummydummy1»@git.example/a.git",
        "https://x.example/a?access_token=«dummy»&page=2",
        "//registry.example/:_authToken=«dummy»",
        "-----BEGIN RSA PRIVATE KEY-----«\ndummy\ndummy\n»-----END RSA PRIVATE KEY----- done",
        "-----BEGIN PRIVATE KEY-----«\ndummyCutOff»",
        "año «sk-ant-dummy-dummy-dummy-dummy». Also «AKIADUMMYDUMMYDUMMY0», «ghp_dummydummydummydummy»",
        "«eyJdummy.eyJdummy.dummy»",
    ] {
        assert_redacts(marked, |text| redact_secrets(text).into_owned());
    }
}

#[test]
fn text_that_powershell_writes_to_a_file_is_redacted() {
    for marked in [
        "Set-Content .env '«COLOR=dummy»'; git commit -m 'Add a color'",
        "set-content -Value «COLOR=dummy» -Encoding utf8 -Path 'a b.txt'",
        "Add-Content -Path a.txt '«it''s dummy»', \"«a `\"dummy`\"»\" -NoNewline",
        "@'\n«it's dummy\n# dummy»\n'@ | Out-File 'a.txt'",
        "@\"\r\n«dummy»\r\n\"@ |\r\n  Set-Content a.txt",
        "Set-Content a.txt @'\n«dummy, truncated»",
        "'«dummy»' > a.txt",
        "@('«dummy»', '«dummy»') >> 'a b.txt'",
        "'«dummy»' | tee a.txt",
        "[IO.File]::WriteAllText('a.txt', '«dummy»', [Text.Encoding]::UTF8)",
        "$env:MODE = 'test'; $text = '«dummy»'; $text += '«dummy»'; Add-Content a.txt $text",
        "$text='«dummy»'; $text > a.txt",
        "New-Item a.txt -ItemType File -Value «dummy»",
        "(gc 'a.txt') -replace '«old»', '«dummy»' | sc a.txt",
        "if (Test-Path 'a.txt') { Set-Content a.txt «dummy» }",
        "Set-Content (Join-Path 'docs' 'a.txt') '«dummy»'",
        "pwsh -NoProfile -Command \"Set-Content a.txt '«dummy»'\"",
        "cmd /c \"echo «dummy»> a.txt\"",
        "$pattern = 'cart'; Select-String $pattern a.txt 2>$null",
        "New-Item -ItemType Directory 'out'; git commit -m 'Use Set-Content here'",
        "grep Set-Content build.ps1; \"$PYTHON\" -c 'print(1)' > out.txt; \"$PROGRAM\" > out.txt",
        "(cd web && rg 'cart') > out.txt; (make 'all') 2>&1 | tee out.txt",
        "if ($count > 3) { $cart->add('apple'); }",
    ] {
        assert_redacts(marked, |text| redact_secrets(text).into_owned());
    }
}

#[test]
fn text_without_secrets_is_unchanged() {
    for text in [
        "git show 3b71b1b0c2d94e5f8a6b7c8d9e0f1a2b3c4d5e6f -- src/auth/token.rs:12 bin/token:3",
        "rg token src && grep \"password=\" config && echo \"done\"",
        "if token == other { token::parse(key) }",
        "max_tokens=100 sort_key=name key: value PWD=/work TOKEN_FILE=secrets/ci",
        "TOKEN=$GITHUB_TOKEN SECRET=\"${SECRET}\" API_KEY=$(cat key) CREDENTIALS=~/.config/a.json",
        "docker login --password-stdin; mkdir -p out; psql --no-password shop",
        "curl x | sort -u a:b; docker run -u 1000:1000 -p 80:80 x; mysql -p shop",
        "http://localhost:3000/@ada ssh://git@host.example:22/a https://[::1]:80/@a",
        "Bearer authentication and Basic TypeScript",
        "task-runner-for-the-whole-project docs/sk-learn-notes-for-the-team.md",
        "-----BEGIN CERTIFICATE-----\ndummy\n-----END CERTIFICATE-----",
    ] {
        assert_eq!(redact_secrets(text), text);
    }
}

#[test]
fn secrets_in_arguments_statements_and_declarations_are_redacted() {
    for marked in [
        "scp ada:«dummy»@files.example a; migrate 'ada:«dummy»@tcp(db:3306)/shop'",
        r#"psql -c "ALTER ROLE ada WITH PASSWORD '«dummy walrus»'""#,
        r#"mysql -e "CREATE USER ada IDENTIFIED WITH sha2 BY '«dummy»'""#,
        "echo «dummy» | docker login -u ada --password-stdin",
        "printf '«dummy»' | sudo -S make install",
        "gh auth login --with-token <<< '«dummy»'",
        "gh secret set DEPLOY --body «dummy»",
        "kubectl create secret generic db --from-literal=url=«dummy»",
        "vault kv put app/db user=«ada» url=«dummy»",
        "SECRET_KEY: str = \"«dummy»\"",
        "const API_TOKEN: &'static str = \"«dummy»\";",
        "define('DB_PASSWORD', '«dummy»'); <password>«dummy»</password>",
        "- name: DB_PASSWORD\n  value: «dummy»\n- name: PORT\n  value: 80",
        "db:\n  password: «dummy walrus»\n  token: |\n    «dummy\n    dummy»\n  port: 80",
        "SIGNING_KEY=\"«dummy\ndummy»\" make",
        "password: '«til Friday»\nDon't deploy.",
        "shopctl -u ada -p «dummy»; shopctl config set password «dummy»",
        "openssl rsa -passin «pass:dummy» -in a.pem; unzip -P «dummy» a.zip",
        "shopctl https://shop.example -u ada -p «dummy»",
        "rabbitmqctl add_user ada «dummy» && ls",
        "a.pem:1:-----BEGIN PRIVATE KEY-----\nb.rs:2: unused import\n",
    ] {
        assert_redacts(marked, |text| redact_secrets(text).into_owned());
    }
}

#[test]
fn text_written_to_files_is_redacted_and_commands_are_preserved() {
    for marked in [
        "cat > .env <<X\n«A=dummy\nB=it's dummy»\nX\ngit push --force",
        "cat > .env <<X\r\n«A=dummy»\r\nX\r\nls",
        "cat > .env <<X\n«A=dummy»",
        "cat <<-'X' | sudo tee -a /etc/a >/dev/null && ls\n«\tdummy»\n\tX",
        "cat >a <<A; cat >b <<B\n«dummy»\nA\n«dummy»\nB",
        "echo -n «dummy walrus» >> a; echo done",
        "printf '«%s»' \"«dummy»\" | base64 -d > a",
        "tee a <<< «dummy»",
        "{ echo «dummy»; echo «dummy»; } > a; echo done",
        "for name in a b; do echo «dummy»; done > a",
        "sudo sh -c 'echo «dummy» > a; rm -rf b'",
        "ssh build <<A\ncat > a <<B\n«dummy»\nB\nrm -rf b\nA",
        "ssh build 'cat > a' <<X\n«./dummy.sh»\nX",
        "echo \"«$(date) dummy»\" | ssh build tee a",
        "sed -i '«s/a/dummy/»' a.conf",
        "git apply <<X\n«+dummy»\nX",
        "python3 - <<X\nopen('a.conf', 'w').write('«dummy»')\nX",
        r#"node -e "fs.writeFileSync(\"a\", \"«dummy»\")""#,
        "V=«dummy»; OTHER=kept; echo $V > f",
        "export A='«dummy walrus»'; B=$A; echo \"${B}\" | tee f",
        "echo kept; exec > f; echo «dummy»; exec > /dev/tty; echo kept",
        "exec 3> f; echo «dummy» >&3",
        "sh -c 'echo «dummy»' > f",
        r#"jq '«.a="dummy"»' a > b"#,
        "jq --arg name «dummy» .a a | sponge a",
        r#"awk '«{print "dummy"}»' a > b; awk -v «a=dummy» 1 a > b"#,
        r#"awk '«BEGIN {print "dummy" > "f"}»'"#,
        "sed '«s/a/dummy/»' a > b",
        // These write no literal text to a file.
        r#"V=kept; echo $V; jq '.a="kept"' a; jq .name a > b; awk '{print $1}' a > b; exec 2> log; echo kept"#,
        "echo failed >&2; echo done 2> log; echo a > /dev/null; echo \"$HOME\" > a; sed -n 1,5p a > b",
        "psql <<X > out.txt\nDROP TABLE orders;\nX",
        "git commit -m \"$(cat <<'X'\nfix: a > b\nX\n)\"",
        "python3 -c 'print(\"a b\")' > a",
        "if a > b << c\nnext line",
        "docker pull node:26@sha256:3b71 && npm i a@npm:b@1.2.3",
    ] {
        assert_redacts(marked, |text| redact_secrets(text).into_owned());
    }
}

#[test]
fn prose_loses_only_credentials() {
    for marked in [
        "For the API token: never commit it.",
        "Reset password: email link is broken",
        "password: 'til Friday\nDon't deploy.",
        "Pass --token before --password when the secret is rotated. Authorization: required.",
        "Cookie: set it on login. The token: OAuth2, signed with secret: HS256.",
        "Set `API_KEY=<your key>`, `PGPASSWORD=postgres` or `token = get_token()`; use credentials: 'include'.",
        "Connect to postgres://user:password@localhost, and run `echo done > status.txt`.",
        "A key starts with -----BEGIN PRIVATE KEY----- and must not be committed.",
        "The staging password: «dummy4Walrus». The old password was `«dummy5Walrus»`, until May.",
        "Run `DB_PASSWORD=«dummywalrus» make`, with «ghp_dummydummydummydummy».",
        "Use postgres://ada:«dummy»@db.example and {\"api_key\": \"«dummy»\"}",
        "echo «dummy4Walrus» | docker login --password-stdin",
        "-----BEGIN PRIVATE KEY-----«\ndummy\n»-----END PRIVATE KEY----- is revoked",
    ] {
        assert_redacts(marked, |text| redact_credentials(text).into_owned());
    }
}

#[test]
fn pii_is_redacted_outside_paths() {
    assert_redacts(
        "ada@example.com, «000-12-3456», «4242 4242 4242 4242», 4242 4242 4242 4241, token=«dummy»",
        redact_secrets_and_pii,
    );
    assert_redacts(
        "git@git.example:a/b.git logo@2x.png pkg@1.2.3 runs/1234567812345678/log 2031-03-04",
        redact_secrets_and_pii,
    );
}

#[test]
fn repetitive_text_is_scanned_in_linear_time() {
    for unit in [
        "token=$(",
        "token=\"",
        "a://",
        "curl -u ",
        "curl -u \"",
        "Basic ",
        "-----BEGIN ",
        "token\\",
        "?key=./",
        "a <<X\n",
        "token=<",
        "$(",
        "{ ",
        "a:b",
        "sh <<X\n",
    ] {
        assert!(!redact_secrets(&unit.repeat(5_000)).is_empty());
        assert!(!redact_credentials(&unit.repeat(5_000)).is_empty());
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn assigned_secret_is_always_redacted(before in "[a-z é:/@-]{0,20}", secret in "Z[a-zé0-9 =:@/]{1,20}") {
        let text = format!("{before} DB_PASSWORD=\"{secret}\" end");
        let redacted = redact_secrets(&text);
        prop_assert!(!redacted.contains('Z') && redacted.ends_with(" end"), "{redacted}");
    }

    #[test]
    fn heredoc_body_is_always_redacted(body in r#"(Z|[ é'"`#$(){}<>|;\\\n]){0,30}"#) {
        let command = format!("cat > a <<X\nZ{body}Z\nX\nls");
        prop_assert_eq!(redact_secrets(&command), "cat > a <<X\n[REDACTED]\nX\nls");
    }

    #[test]
    fn shell_syntax_never_causes_panic(text in r#"(echo |sh |node |\.write\(|password|<<|X|\$\(|[ é'"=:>|;(){}\\\n]){0,40}"#) {
        for redacted in [redact_secrets(&text), redact_credentials(&text)] {
            prop_assert!(redacted == text || redacted.contains(REDACTION_MARKER));
        }
    }

    #[test]
    fn text_before_first_redaction_is_preserved(text in r#"(token|curl|-u|-p|mysql|://|Bearer|[é=:@"'\\ $]){0,30}"#) {
        let redacted = redact_secrets(&text);
        prop_assert!(text.starts_with(redacted.split(REDACTION_MARKER).next().unwrap()));
    }
}

#[test]
fn file_content_has_a_credential_unless_its_values_are_public_or_placeholders() {
    use harness_core::internal::util::redact::contains_credential;

    let provider_key = format!("NEXT_PUBLIC_KEY={}{}", "ghp_", "dummy4Walrus".repeat(3));
    for text in ["MAPS_KEY=dummy4Walrus", "NEXT_PUBLIC_CLIENT_SECRET=dummy4Walrus", &provider_key] {
        assert!(contains_credential(text), "{text}");
    }
    for text in ["NEXT_PUBLIC_MAPS_KEY=dummy4Walrus", "PORT=80\r\nAPI_KEY=\r\n", "TOKEN='foo'", "TOKEN=${CI_TOKEN}"] {
        assert!(!contains_credential(text), "{text}");
    }
}
