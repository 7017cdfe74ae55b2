//! The private items that integration tests, doctests and fuzz targets use, under their module paths. They are not part
//! of the public API, and may change in any release.

pub mod config {
    pub mod user {
        pub use crate::config::user::UserConfig;
    }
}

pub mod continuity {
    pub mod lifecycle {
        pub use crate::continuity::lifecycle::{
            AgentMemory, Draft, HandoffStore, Recipient, SessionPhase, SessionRecord, StoredHandoff,
            find_missing_memory, load_command_outcomes,
        };
    }

    pub mod mirror {
        pub use crate::continuity::mirror::{
            INDEX_BEGIN, INDEX_END, SyncOutcome, SyncPlan, SyncScope, has_index, sync,
        };
    }

    pub mod store {
        pub use crate::continuity::store::{
            Backlog, BacklogChange, ColumnType, ConfigLayer, NewTask, StoreContents, StoreContext, StoreSnapshot,
            StoredSessionStatus, Table, TaskUpdate, into_row,
        };

        pub mod files {
            pub use crate::continuity::store::files::{TABLE_DUMP_FILE, merge_into_project, read, rebase_rows, write};
        }
    }
}

pub mod effects {
    pub use crate::effects::{
        AccessKind, CommandOptions, Effects, FileAccess, Invocation, ShellValue, analyze_tool_call,
        translate_powershell,
    };

    pub mod shell {
        pub use crate::effects::shell::{
            Block, DEPTH_LIMIT, InstrumentedScript, Node, Redirect, Script, SyntaxError, Word, WordPart, parse,
            parse_bash_or_zsh,
        };
    }
}

pub mod enforcement {
    pub mod approvals {
        pub use crate::enforcement::approvals::Approvals;
    }

    pub mod stop {
        pub use crate::enforcement::stop::affected::Runner;
        pub use crate::enforcement::stop::{ProofRun, run_proof};

        pub mod expansion {
            pub use crate::enforcement::stop::expansion::{CommandTemplate, ExpandedCommand};
        }
    }
}

pub mod feedback {
    pub use crate::feedback::{Record, RuleInventory};

    pub mod learn {
        pub use crate::feedback::learn::{LearnRequest, Learned, Learner};
    }

    pub mod replay {
        pub use crate::feedback::replay::{Replay, Replayed};
    }

    pub mod report {
        pub use crate::feedback::report::{Activity, EventAggregator, PageData, RecordFigures};
    }

    pub mod rules {
        pub use crate::feedback::rules::{RuleAction, RulesReview, UsageCounter};
    }
}

pub mod formats {
    pub mod json {
        pub use crate::formats::json::parse;
    }

    pub mod markdown {
        pub use crate::formats::markdown::{
            Frontmatter, Heading, Mention, MentionKind, find_mentions, parse_headings, split_frontmatter,
        };

        pub mod table {
            pub use crate::formats::markdown::table::{Row, Table, format_row, parse_cells, parse_tables};
        }
    }

    pub mod yaml {
        pub use crate::formats::yaml::{PathSegment, add_item, find_line, find_offset, parse};
    }
}

pub mod host {
    pub mod diff {
        pub use crate::host::diff::{Diff, DiffLine, DiffRange, FileDiff, parse_diff, read_diff};
    }

    pub mod git {
        pub use crate::host::git::{Git, WorkingTree};
    }
}

pub mod model {
    pub mod patch {
        pub use crate::model::patch::parse_actions;
    }
}

pub mod setup {
    pub use crate::setup::{FileAction, InitRequest, Plan, RECORD_FILE, SetupOutcome, detect_proofs, init, uninstall};
}

pub mod util {
    pub mod glob {
        pub use crate::util::glob::{Glob, any_matches};
    }

    pub mod path {
        pub use crate::util::path::{
            ancestors, is_absolute, join, normalize, parent, strip_directory_prefix, to_safe_file_name,
        };
    }

    pub mod redact {
        pub use crate::util::redact::{
            REDACTION_MARKER, contains_credential, redact_credentials, redact_secrets, redact_secrets_and_pii,
        };
    }

    pub mod regex {
        pub use crate::util::regex::compile_python_regex;
    }

    pub mod typed_path {
        pub use crate::util::typed_path::AbsolutePath;
    }

    pub mod wildcard {
        pub use crate::util::wildcard::{SyntaxError, is_match, is_match_with, validate_pattern};
    }

    pub mod text {
        pub use crate::util::text::{collapse_whitespace, replace_bare_cr, shell_quote, utf16_len};
    }
}
