//! Shell parsing and effect analysis. Commands are only analyzed, never executed.

mod analysis;
mod other_shells;
mod shell_syntax;
