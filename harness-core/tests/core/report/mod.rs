//! Report output formats.

mod render;
