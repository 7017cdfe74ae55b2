//! Stores the content that git does not have, and restores it.
//!
//! Each repository has one store in the user's state directory, which its worktrees share:
//!
//! | Path | Content |
//! |---|---|
//! | `store.json` | The format version and the size. Whoever changes the store holds this file's lock |
//! | `objects/HASH` | A file's content, once for each BLAKE3 hash |
//! | `log.jsonl` | The checkpoints. Lines with the same id add up to one checkpoint |
//! | `sessions/` | What `tracking` knows about each session |

mod api;
mod committed;
mod log;
mod preview;
mod refs;
mod restore;
mod retention;
mod store;
mod undo;

pub use api::{Checkpoint, RestoreOutcome, RestoredItem, UndoRequest, UndoResult};
pub use log::CheckpointKind;
pub(super) use log::{Record, RefName, SavedFile, SavedRef, compute_id};
pub(super) use store::{Store, Transaction};
