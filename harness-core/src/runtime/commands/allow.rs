//! `harness allow`.

use std::fmt;
use std::io::IsTerminal;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agents;
use crate::enforcement::approvals::{Approval, Approvals};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::runtime::Harness;

/// The arguments of `allow`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AllowRequest {
    /// The id from the denial message. If absent, the pending calls are only listed.
    pub id: Option<String>,
}

/// The result of `allow`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AllowOutcome {
    /// The call that may now run once.
    pub allowed: Option<Approval>,
    /// The calls that still await approval, oldest first.
    pub waiting: Vec<Approval>,
}

impl Harness {
    /// Allows one denied call once. Requires a user at a terminal, also when called through a binding.
    pub fn allow(&self, request: &AllowRequest) -> Result<AllowOutcome> {
        let approvals = Approvals(self.project());
        let allowed = request
            .id
            .as_deref()
            .map(|id| self.require_interactive_user("allow a call").and_then(|()| approvals.approve_request(id)));
        Ok(AllowOutcome { allowed: allowed.transpose()?, waiting: approvals.list_pending() })
    }

    pub(super) fn require_interactive_user(&self, action: &str) -> Result<()> {
        let mut variables = agents::ALL.iter().filter_map(|agent| agent.shell_variable());
        let reason = match variables.find(|name| self.host.env(name).is_some_and(|value| !value.is_empty())) {
            Some(name) => format!("`{name}` shows that this is an agent's shell"),
            None if !std::io::stdin().is_terminal() => "this is not a terminal".into(),
            None => return Ok(()),
        };
        let error = Error::input(format!("only a person may {action}, and {reason}"));
        Err(error.with_help("the user runs this in a terminal of their own"))
    }
}

impl fmt::Display for AllowOutcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.allowed {
            Some(approval) => write!(out, "Allowed once, within the next hour:\n{approval}"),
            None if self.waiting.is_empty() => write!(out, "No call is waiting for approval."),
            None => self.waiting.iter().try_for_each(|approval| writeln!(out, "{approval}")),
        }
    }
}
