//! The facade's commands: one module for each feature, with its request and response types.

mod allow;
mod audit;
mod backlog;
mod constraints;
mod drift;
mod feedback;
mod guards;
mod lifecycle;
mod lint;
mod log;
mod mirror;
mod replay;
mod setup;
mod status;
mod statusline;
mod store;
mod undo;
mod verify_rules;

pub use allow::*;
pub use audit::*;
pub use backlog::*;
pub use constraints::*;
pub use drift::*;
pub use feedback::*;
pub use guards::*;
pub use lifecycle::*;
pub use log::*;
pub use mirror::*;
pub use replay::*;
pub use status::*;
pub use statusline::*;
pub use store::*;
pub use undo::*;
