//! Guards and approvals. Tiers, checks and edit rules are tested through sessions in `engine`.

mod affected;
mod approvals;
pub mod guards;
mod secrets;
mod weakened;
