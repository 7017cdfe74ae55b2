//! The `database` pack: drops and resets. Only the user knows whether the data matters, so every rule asks.

use super::sql::is_destructive_sql;
use super::{MatchCallback, PackRule, ProgramFilter, evaluate_commands};
use crate::config::guards::GuardAction::Ask;
use crate::effects::{CommandOptions, Invocation, is_word_in};
use crate::enforcement::guards::{GuardContext, MatchSubject};
use crate::util::identifier;

static RESET: PackRule = PackRule {
    name: "database.reset",
    action: Ask,
    risk: "drops or empties a database, and its data is lost",
    alternative: "Apply a new migration instead, or take a dump first.",
    commands: &[
        "dropdb",
        "pg_dropcluster",
        "mysqladmin ... drop",
        "mariadb-admin ... drop",
        "pg_restore -c|--clean",
        "mongorestore --drop",
        "redis-cli ... flushall|flushdb",
        "valkey-cli ... flushall|flushdb",
        "prisma migrate reset",
        "prisma db push --force-reset|--accept-data-loss",
        "drizzle-kit push --force",
        "sequelize db:drop|db:migrate:undo:all",
        "sequelize-cli db:drop|db:migrate:undo:all",
        "typeorm schema:drop",
        "knex migrate:rollback --all",
        "supabase db reset",
        "rails ... db:drop|db:drop:all|db:reset|db:purge|db:migrate:reset|db:schema:load|db:truncate_all|db:seed:replant",
        "rake ... db:drop|db:drop:all|db:reset|db:purge|db:migrate:reset|db:schema:load|db:truncate_all|db:seed:replant",
        "manage.py flush|reset_db|reset_schema",
        "manage.py migrate ... zero !--fake|--plan",
        "django-admin flush|reset_db",
        "alembic downgrade base !--sql",
        "flask db downgrade base",
        "artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe !--pretend",
        "console doctrine:database:drop|doctrine:schema:drop !--dump-sql",
        "mix ... ecto.drop|ecto.reset",
        "diesel database reset|drop",
        "sqlx database|db reset|drop",
        "cargo sqlx database|db reset|drop",
        "dotnet ef database drop !--dry-run",
        "flyway ... clean",
        "gradle ... flywayClean",
        "gradlew ... flywayClean",
        "mvn ... flyway:clean|liquibase:dropAll",
        "mvnw ... flyway:clean|liquibase:dropAll",
        "liquibase ... dropAll|drop-all",
        "dbmate drop",
        "migrate ... drop",
        "migrate ... down -all|--all",
        "goose ... reset",
        "atlas schema clean",
        "heroku pg:reset",
        "turso db destroy",
        "pscale database delete",
        "neonctl projects|databases delete",
        "aws rds|dynamodb delete-db-instance|delete-db-cluster|delete-table",
        "gcloud sql instances|databases delete",
        // Script contents are not analysed, but these script names are unambiguous.
        "npm run db:reset|db:drop",
        "pnpm ... db:reset|db:drop",
        "yarn ... db:reset|db:drop",
        "bun ... db:reset|db:drop",
    ],
};

static DROP: PackRule = PackRule {
    name: "database.drop",
    action: Ask,
    risk: "drops, empties or overwrites a table or database, and its data is lost",
    alternative: "Take a dump first, or limit the change with `WHERE`.",
    commands: &[],
};

static RESET_PROGRAMS: ProgramFilter = ProgramFilter::new(&[&RESET]);

/// The flags with which a cloud CLI takes a statement. Its other arguments may be prose.
const SQL_FLAGS: &[&str] = &["--sql", "--sqls", "--ddl", "--query-string", "--statement", "--querytext"];

/// Settings that select a framework's test database, which its tests rebuild anyway.
const TEST_ENVIRONMENTS: &[&str] = &["RAILS_ENV=test", "MIX_ENV=test", "--env=test", "--env=testing"];

pub(super) fn evaluate_rules<'a>(context: GuardContext<'a>, on_match: MatchCallback<'_, 'a>) {
    let commands = &context.effects.commands;
    if commands.is_empty() && identifier::deletes_any(context.tool, &["database", "schema", "table", "collection"]) {
        on_match(&DROP, MatchSubject::Call);
    }
    if commands.iter().any(|invocation| RESET_PROGRAMS.may_contain(&invocation.program)) {
        evaluate_commands(context, &[&RESET], on_match, |_, invocation, _, pattern_matches| {
            let mut settings = invocation.env.iter().chain(invocation.args().iter().map(|word| &word.text));
            pattern_matches && !settings.any(|setting| is_word_in(setting, TEST_ENVIRONMENTS))
        });
    }
    for (index, invocation) in commands.iter().enumerate() {
        let has_argument = |words: &[&str]| invocation.args().iter().any(|word| is_word_in(&word.text, words));
        let is_destructive: fn(&str) -> bool = match invocation.program.as_str() {
            "sqlite3" | "duckdb" if has_argument(&[":memory:"]) => continue,
            // `sql` also stands for a statement in an MCP call or in inline code.
            "sql" | "psql" | "pgcli" | "mysql" | "mysqlsh" | "mariadb" | "mycli" | "sqlite3" | "sqlite" | "litecli"
            | "sqlite-utils" | "duckdb" | "sqlcmd" | "sqlplus" | "usql" | "cqlsh" | "clickhouse"
            | "clickhouse-client" | "cockroach" | "turso" | "wrangler" | "prisma" | "bq" | "snowsql" | "trino"
            | "presto" | "beeline" | "spark-sql" => is_destructive_sql,
            "snow" | "dolt" | "databricks" | "supabase" | "pscale" | "heroku" | "fly" | "flyctl" | "railway"
            | "manage.py" | "rails"
                if has_argument(&["sql", "db", "shell", "connect", "pg:psql", "psql", "dbshell", "dbconsole"]) =>
            {
                is_destructive_sql
            }
            "aws" | "gcloud" | "az" => {
                if CommandOptions::parse(invocation.args(), SQL_FLAGS).flag_values(SQL_FLAGS).any(is_destructive_sql) {
                    on_match(&DROP, MatchSubject::Command(index));
                }
                continue;
            }
            "mongo" | "mongosh" => is_destructive_mongo,
            "redis-cli" | "valkey-cli" if invocation.args().is_empty() => is_destructive_redis,
            _ => continue,
        };
        if extract_statements(invocation).any(is_destructive) {
            on_match(&DROP, MatchSubject::Command(index));
        }
    }
}

/// Yields each string that a client may execute as statements: its arguments without flag prefixes, and its stdin.
fn extract_statements(invocation: &Invocation) -> impl Iterator<Item = &str> {
    let arguments = invocation.args().iter().map(|word| match word.text.strip_prefix("--") {
        Some(long) if !long.starts_with(' ') => long.split_once('=').map_or("", |(_, value)| value),
        None if word.text.starts_with('-') => word.text.get(2..).unwrap_or_default(),
        _ => &word.text,
    });
    arguments.chain(invocation.stdin.iter().map(|input| input.text.as_str()))
}

fn is_destructive_mongo(script: &str) -> bool {
    let script = script.replace(char::is_whitespace, "");
    [".dropDatabase(", ".drop(", ".deleteMany({})", ".remove({})"].iter().any(|call| script.contains(call))
}

fn is_destructive_redis(script: &str) -> bool {
    script.to_ascii_lowercase().lines().any(|line| is_word_in(line.trim(), &["flushall", "flushdb"]))
}
