//! One-time approvals.

use harness_core::agents::{Agent, Claude, Codex, Gemini, OpenCode};
use harness_core::engine::Engine;
use harness_core::event::{Event, EventKind, ToolCall};
use harness_core::extensions::Extensions;
use harness_core::internal::enforcement::approvals::Approvals;
use harness_core::project::Project;
use harness_core::verdict::{Decision, Verdict};

use crate::agents::load_payload;
use crate::support::{TestProject, assert_contains_all};

/// An extension that returns the given decision for every tool call.
struct FixedDecisionGate(Decision);

impl Extensions for FixedDecisionGate {
    fn gate(&self, _: &Event) -> Verdict {
        let mut verdict = Verdict::default();
        verdict.add_violation(self.0, "production", "It reaches production.");
        verdict
    }
}

impl TestProject {
    fn handle_with_decision(&mut self, agent: &dyn Agent, decision: Decision, event: &Event) -> Verdict {
        let engine = Engine::new(Project::new(&self.host, self.root), &self.policy);
        Engine { agent: Some(agent), extensions: &FixedDecisionGate(decision), ..engine }
            .handle(&mut self.session, event)
    }

    fn request_approval(&mut self, event: &Event) -> Verdict {
        self.handle_with_decision(&Codex, Decision::Ask, event)
    }

    fn open_approvals(&self) -> Approvals<'_> {
        Approvals(self.as_project())
    }

    fn request_and_approve(&mut self, event: &Event) {
        let reason = self.request_approval(event).reason;
        let id = reason.split_once("harness allow ").unwrap().1.split(' ').next().unwrap();
        self.open_approvals().approve_request(id).unwrap();
    }
}

fn create_shell_event(command: &str) -> Event {
    Event::new("s1", EventKind::PreTool { call: ToolCall::shell(command) })
}

#[test]
fn ask_becomes_deny_with_approval_id_when_agent_cannot_ask() {
    let mut project = TestProject::new(&[]);
    assert_eq!(
        project.handle_with_decision(&Claude, Decision::Ask, &create_shell_event("make deploy")).decision,
        Decision::Ask
    );
    assert_eq!(project.open_approvals().list_pending(), []);
    for agent in [&Codex as &dyn Agent, &Gemini, &OpenCode] {
        let verdict = project.handle_with_decision(agent, Decision::Ask, &create_shell_event("make deploy"));
        let [waiting] = &project.open_approvals().list_pending()[..] else { panic!() };
        assert_eq!((verdict.decision, waiting.call.as_str()), (Decision::Deny, "make deploy"));
        assert_contains_all(&verdict.reason, &[&format!("harness allow {}", waiting.id), "It reaches production."]);
        assert_contains_all(&verdict.notice, &[&waiting.id]);
    }
}

#[test]
fn approval_allows_only_the_identical_call_once() {
    let (mut project, call) = (TestProject::new(&[]), create_shell_event("make deploy"));
    project.request_and_approve(&call);
    assert_eq!(project.request_approval(&create_shell_event("make deploy ALL=1")).decision, Decision::Deny);
    assert_eq!(
        project.request_approval(&Event { cwd: Some("/shop/web".into()), ..call.clone() }).decision,
        Decision::Deny
    );
    assert_eq!(project.handle_with_decision(&Codex, Decision::Deny, &call).decision, Decision::Deny);

    let verdict = project.request_approval(&call);
    assert_eq!((verdict.decision, verdict.reason.as_str()), (Decision::Pass, ""));
    assert_eq!(project.request_approval(&call).decision, Decision::Deny);
}

#[test]
fn repeated_request_is_not_approved_and_approval_expires() {
    let (mut project, call) = (TestProject::new(&[]), create_shell_event("make deploy"));
    project.request_approval(&call);
    assert_eq!(project.request_approval(&call).decision, Decision::Deny);
    project.request_and_approve(&call);
    project.host.advance_clock(3601);
    assert_eq!(project.request_approval(&call).decision, Decision::Deny);
}

#[test]
fn approval_of_codex_shell_call_covers_its_nested_patch() {
    let event = |name| Codex.decode("PreToolUse", load_payload("codex", name)).unwrap().unwrap();
    let (outer, inner) = (event("PreToolUse-Bash-heredoc"), event("PreToolUse-apply_patch-via-shell"));
    let mut project = TestProject::new(&[]);
    project.request_and_approve(&outer);
    let decisions = [&outer, &inner, &inner].map(|event| project.request_approval(event).decision);
    assert_eq!(decisions, [Decision::Pass, Decision::Pass, Decision::Deny]);
}

#[test]
fn pending_approval_display_omits_secrets_and_escape_sequences() {
    let mut project = TestProject::new(&[]);
    project.request_approval(&create_shell_event("DB_PASSWORD=dummy-walrus-1 make deploy # \x1b[2K"));
    let display_text = project.open_approvals().list_pending()[0].to_string();
    assert!(
        display_text.contains("make deploy") && !display_text.contains("walrus") && !display_text.contains('\x1b'),
        "{display_text}"
    );
}

#[test]
fn approval_id_is_case_insensitive_and_rejects_path_traversal() {
    let mut project = TestProject::new(&[]);
    project.request_approval(&create_shell_event("make deploy"));
    let id = project.open_approvals().list_pending()[0].id.clone();
    assert_contains_all(
        &project.open_approvals().approve_request(&format!("../approvals/{id}")).unwrap_err().message,
        &["no pending approval request"],
    );
    assert!(project.open_approvals().approve_request(&id.to_uppercase()).is_ok());
}

#[test]
fn approval_with_an_expiry_beyond_its_lifetime_is_ignored() {
    let (mut project, call) = (TestProject::new(&[]), create_shell_event("make deploy"));
    project.request_approval(&call);
    let mut approval = project.open_approvals().list_pending().remove(0);
    (approval.allowed, approval.expires) = (true, "2999-01-01T00:00:00Z".parse().unwrap());
    project.as_project().save_json(&format!(".harness/state/approvals/{}.json", approval.id), &approval).unwrap();
    assert_eq!(project.request_approval(&call).decision, Decision::Deny);
    project.request_and_approve(&call);
    assert_eq!(project.request_approval(&call).decision, Decision::Pass);
}
