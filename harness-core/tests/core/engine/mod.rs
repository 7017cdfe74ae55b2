//! Complete sessions, run through the engine.

mod checks;
mod cross_check;
mod edits;
mod inline_delivery;
mod lifecycle;
mod messages;
mod skipped_work;
mod tier1;
mod tier2;
