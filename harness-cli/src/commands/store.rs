//! `backlog`, `summary` and `store`.

use std::path::Path;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use harness_core::Result;
use harness_core::runtime::{
    BacklogRequest, NewTask, StoreApproveRequest, StoreCopyRequest, StoreInitRequest, StoreVerifyRequest,
    SummaryRequest, TaskStatus, TaskUpdate,
};

use crate::output::{self, DataFlags};

#[derive(Subcommand)]
pub enum Command {
    /// List or change the tasks that each session receives at startup
    #[command(after_help = "Example: harness backlog add \"Fix the cart total\" --priority 1 --category bug")]
    Backlog {
        /// Also list completed and deferred tasks
        #[arg(long, global = true)]
        all: bool,
        #[command(flatten)]
        output: DataFlags,
        #[command(subcommand)]
        action: Option<BacklogAction>,
    },
    /// Record what this session did, for the next one to start from
    #[command(after_help = "Example: harness summary --topic Cart --done \"Fixed the total\" --next \"Add coupons\"")]
    Summary {
        /// What the session was about
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        topic: String,
        /// An item that the session completed; can be repeated
        #[arg(long, visible_alias = "completed", value_name = "ITEM", allow_hyphen_values = true)]
        done: Vec<String>,
        /// An item to do next; can be repeated
        #[arg(long, value_name = "ITEM", allow_hyphen_values = true)]
        next: Vec<String>,
        /// The session's id [default: the calling agent's]
        #[arg(long, value_name = "ID")]
        session: Option<String>,
        #[command(flatten)]
        output: DataFlags,
    },
    /// Keep rules and records in SQLite or a team's PostgreSQL
    #[command(after_help = "Example: harness store export backup.db")]
    Store {
        #[command(flatten)]
        output: DataFlags,
        #[command(subcommand)]
        action: StoreAction,
    },
}

#[derive(Subcommand)]
pub enum BacklogAction {
    /// List the active tasks and the last summary; the default
    #[command(after_help = "Example: harness backlog list --all")]
    List,
    /// Add a task
    #[command(after_help = "Example: harness backlog add \"Fix the cart total\" --priority 1")]
    Add {
        /// The task's description
        item: String,
        /// From 1, the highest, to 5 [default: 3]
        #[arg(long)]
        priority: Option<u8>,
        /// A label, such as `bug`
        #[arg(long)]
        category: Option<String>,
    },
    /// Mark a task as completed
    #[command(after_help = "Example: harness backlog done 4")]
    Done(TaskIdArgs),
    /// Defer a task
    #[command(after_help = "Example: harness backlog defer 4")]
    Defer(TaskIdArgs),
    /// Make a task active again
    #[command(after_help = "Example: harness backlog reopen 4")]
    Reopen(TaskIdArgs),
    /// Change a task's priority
    #[command(after_help = "Example: harness backlog priority 4 1")]
    Priority {
        #[command(flatten)]
        task: TaskIdArgs,
        /// From 1, the highest, to 5
        priority: u8,
    },
}

#[derive(Args)]
pub struct TaskIdArgs {
    /// The task's id in the list
    id: String,
}

#[derive(Subcommand)]
pub enum StoreAction {
    /// Create a database, or migrate its schema
    #[command(after_help = "Example: harness store init postgresql://ada@db.example.com/rules")]
    Init {
        /// A SQLite file or a PostgreSQL URL [default: the project's database, or project.db]
        url: Option<String>,
    },
    /// Copy a directory or a database into the project's database
    #[command(after_help = "Example: harness store import old.db")]
    Import(StoreCopyArgs),
    /// Copy the project's store into a directory or a database
    #[command(after_help = "Example: harness store export ../rules-backup")]
    Export(StoreCopyArgs),
    /// Send locally queued changes and records, and fetch the rules
    #[command(after_help = "Example: harness store sync")]
    Sync,
    /// List or approve the unapproved commands of a shared server
    #[command(after_help = "Example: harness store approve 1 3")]
    Approve {
        /// Entry numbers from the last displayed list
        numbers: Vec<usize>,
        /// Approve every entry of the last displayed list
        #[arg(long, conflicts_with = "numbers")]
        all: bool,
        /// The server URL [default: the project's database]
        #[arg(long)]
        url: Option<String>,
    },
    /// Compare content stored with raw SQL to its source file, and log it as verified
    #[command(after_help = "Example: harness store verify 17 notes/design.md")]
    Verify {
        /// The id of its `db_store` row in `rule_log`
        id: i64,
        /// The file that contains the expected content
        file: String,
    },
}

#[derive(Args)]
pub struct StoreCopyArgs {
    /// A directory, a SQLite file (.db) or a PostgreSQL URL; paths are relative to the project root [default: the
    /// project's files]
    #[arg(value_name = "PLACE")]
    location: Option<String>,
    /// Overwrite rows and files that differ
    #[arg(long)]
    replace: bool,
}

impl Command {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        let harness = output::open_project(dir)?;
        let update = |TaskIdArgs { id }, status, priority| harness.backlog_update(&TaskUpdate { id, status, priority });
        let copy = |StoreCopyArgs { location: place, replace }| StoreCopyRequest { place, replace };
        Ok(match self {
            Self::Backlog { all, output, action } => {
                output.print_result(&match action.unwrap_or(BacklogAction::List) {
                    BacklogAction::List => return Ok(output.print_result(&harness.backlog(&BacklogRequest { all })?)),
                    BacklogAction::Add { item, priority, category } => {
                        harness.backlog_add(&NewTask { item, priority, category })?
                    }
                    BacklogAction::Done(task) => update(task, Some(TaskStatus::Completed), None)?,
                    BacklogAction::Defer(task) => update(task, Some(TaskStatus::Deferred), None)?,
                    BacklogAction::Reopen(task) => update(task, Some(TaskStatus::Active), None)?,
                    BacklogAction::Priority { task, priority } => update(task, None, Some(priority))?,
                })
            }
            Self::Summary { topic, done, next, session, output } => {
                output.print_result(&harness.summary(&SummaryRequest {
                    topic,
                    completed: done,
                    next_items: next,
                    session,
                })?)
            }
            Self::Store { output, action } => match action {
                StoreAction::Init { url } => output.print_result(&harness.store_init(&StoreInitRequest { url })?),
                StoreAction::Import(args) => output.print_result(&harness.store_import(&copy(args))?),
                StoreAction::Export(args) => output.print_result(&harness.store_export(&copy(args))?),
                StoreAction::Sync => output.print_result(&harness.store_sync()?),
                StoreAction::Approve { numbers, all, url } => {
                    output.print_result(&harness.store_approve(&StoreApproveRequest { numbers, all, url })?)
                }
                StoreAction::Verify { id, file } => output.print_result(
                    &harness
                        .store_verify(&StoreVerifyRequest { id, file: super::resolve_argument_path(dir, &file) })?,
                ),
            },
        })
    }
}
