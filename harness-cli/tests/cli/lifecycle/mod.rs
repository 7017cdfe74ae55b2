//! `handoff`, `sync`, session records and lifecycle commands.

mod handoff;
mod init;
mod mirror_setup;
mod regions;
mod sync;
