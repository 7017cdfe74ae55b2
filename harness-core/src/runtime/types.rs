//! The request and response types of `Harness` that private modules define.

pub use crate::continuity::lifecycle::{
    ActiveAgent, CompletedAgent, Draft, Handoff, LifecyclePhase, SessionPhase, SessionRecord, StoredHandoff,
    WorkSnapshot,
};
pub use crate::continuity::store::{NewTask, Summary, Task, TaskStatus, TaskUpdate};
pub use crate::enforcement::approvals::Approval;
pub use crate::feedback::Record;
pub use crate::feedback::learn::{LearnRequest, Learned};
pub use crate::feedback::replay::{CallOutcome, Replayed, ReplayedCall, VerdictChange};
pub use crate::feedback::report::{
    Activity, ActivityPeriod, HookLatency, LatencyBand, RecordFigures, ReportPage, RuleContext, RuleDenials, RuleStops,
    SessionActivity,
};
pub use crate::feedback::rules::{RuleAction, RuleAdvice, RuleKind, RuleUse, RulesReview};
pub use crate::setup::{
    DoctorRequest, FileAction, FileChange, InitRequest, PARTS, PLATFORMS, Platform, SetupChoices, SetupOutcome,
    SetupPart, UninstallRequest, detect_proofs,
};
