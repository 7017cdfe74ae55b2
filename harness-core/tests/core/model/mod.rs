//! Conversion of patch text to actions.

mod patch;
