//! The constraints and garbage-collection rules of `HARNESS.md`, each backed by a verification slot.
//!
//! A [`Document`] is parsed without running anything. A [`Verifier`] runs its slots on a [`Selection`] of files.
//!
//! ```
//! use harness_core::constraints::{Document, Plan, Verifier};
//! use harness_core::host::{MemoryHost, Output};
//! use harness_core::project::Project;
//! let host = MemoryHost::default();
//! host.put("/shop/ci/size.sh", "");
//! host.answer("ci/size.sh", Output::new(1, "src/cart.rs:12: too long", ""));
//! let text = "## Constraints\n### Small files\n- Enforcement: deterministic\n- Tool: `ci/size.sh`\n";
//! let document = Document::parse("HARNESS.md", text)?;
//! let config = Default::default();
//! let verifier = Verifier { project: Project::new(&host, "/shop"), document: &document, config: &config, reviewer: None };
//! assert_eq!(verifier.verify(&Plan::default())?.results[0].findings[0].line, Some(12));
//! # Ok::<(), harness_core::Error>(())
//! ```

mod audit;
mod blocking;
mod edit;
mod history;
mod linters;
mod overview;
mod parse;
mod run;
mod scripts;
mod slot;
mod tool;

pub use audit::Audit;
pub use edit::{ConstraintChange, EditedDocument, write_status};
pub use history::LastResult;
pub use overview::{Overview, SlotOverview};
pub use parse::{Document, FILE_NAMES};
pub(crate) use run::is_tool_missing;
pub use run::{Plan, Reviewer, Selection, Verifier, read_findings};
pub use slot::{Enforcement, Frequency, Scope, Slot, SlotKind};
pub use tool::{NotRunnable, Tool};
