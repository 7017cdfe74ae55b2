//! A guard rule and its conditions.

use std::rc::Rc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use super::{GuardAction, Pattern, PatternKind, parse_commands};
use crate::effects::Invocation;
use crate::formats::yaml;
use crate::util::glob::Glob;

/// The name of the main agent in a rule's `agents` list.
pub(crate) const MAIN_AGENT: &str = "main";

/// Declares each condition in a rule, in its `unless`, and in the borrowed view of both. `#[serde(flatten)]` would
/// hide misspelt keys.
macro_rules! define_conditions {
    ($($(#[$($attribute:tt)*])* $key:ident: $item:ident,)*) => {
        /// One rule. It fires when all of its conditions match; a list matches when any item does.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        pub struct GuardRule {
            /// Its unique name.
            pub name: String,
            $(
                $(#[$($attribute)*])*
                #[serde(default, skip_serializing_if = "Vec::is_empty")]
                #[schemars(extend("type" = ["string", "array"]))]
                pub $key: Vec<$item>,
            )*
            /// Conditions that exempt a call from this rule, or a list of such sets.
            #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "yaml::deserialize_one_or_many")]
            #[schemars(schema_with = "build_unless_schema")]
            pub unless: Vec<GuardExemption>,
            /// The scopes in which `harness verify` also applies the rule to the diff.
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            #[schemars(extend("type" = ["string", "array"]))]
            pub scope: Vec<GuardScope>,
            /// What happens when it fires.
            #[serde(default)]
            pub action: GuardAction,
            /// Why the rule exists, and what to do instead. It is sent to the agent.
            #[serde(default, skip_serializing_if = "String::is_empty")]
            pub reason: String,
        }

        /// Conditions that exempt a call from a rule when all of them match.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        pub struct GuardExemption {
            $(
                $(#[$($attribute)*])*
                #[serde(default, skip_serializing_if = "Vec::is_empty")]
                #[schemars(extend("type" = ["string", "array"]))]
                pub $key: Vec<$item>,
            )*
        }

        /// The conditions of a rule or an exemption. An empty list is a condition that is not set.
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct Conditions<'a> {
            $(pub $key: &'a [$item],)*
        }

        impl GuardRule {
            pub(crate) fn conditions(&self) -> Conditions<'_> {
                Conditions { $($key: &self.$key,)* }
            }
        }

        impl GuardExemption {
            pub(crate) fn conditions(&self) -> Conditions<'_> {
                Conditions { $($key: &self.$key,)* }
            }
        }

        impl Conditions<'_> {
            /// Yields the keys that are set.
            pub(crate) fn list_keys(self) -> impl Iterator<Item = &'static str> {
                [$((!self.$key.is_empty()).then_some(stringify!($key)),)*].into_iter().flatten()
            }

            /// Whether each condition that is set lists every item that `other` lists for it.
            pub(super) fn includes_items_of(self, other: Conditions<'_>) -> bool {
                $((self.$key.is_empty()
                    || (!other.$key.is_empty() && other.$key.iter().all(|item| self.$key.contains(item)))))&&*
            }
        }
    };
}

define_conditions! {
    /// A program with its required arguments and flags, such as `npm install`. Words may contain `*`.
    command: String,
    /// Paths that are read.
    read: Glob,
    /// Paths that are written, deleted or moved away.
    write: Glob,
    /// Paths that are written and do not exist yet.
    create: Glob,
    /// Text that a write adds, matched literally.
    content: String,
    /// A regular expression for text that a write adds, or for a command's message or arguments.
    pattern: String,
    /// A regular expression for a line that a write removes or changes.
    removes: String,
    /// The current branch; for `git push`, the destination. A name may contain `*`.
    branch: String,
    /// The command's working directory; `.` is the project root.
    cwd: Glob,
    /// The agent's name for the tool, such as `mcp__prod__*`.
    tool: Glob,
    /// The subagent types that the rule applies to; `main` is the main agent. All agents by default.
    agents: String,
}

/// When `harness verify` applies a rule to the diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum GuardScope {
    /// In the git hook.
    Commit,
    /// In CI, on a pull request.
    Pr,
}

fn build_unless_schema(generator: &mut SchemaGenerator) -> Schema {
    let exemption = generator.subschema_for::<GuardExemption>();
    schemars::json_schema!({"anyOf": [exemption, {"type": "array", "items": exemption}]})
}

impl Conditions<'_> {
    pub(crate) fn has_any_key(self, keys: &[&str]) -> bool {
        self.list_keys().any(|key| keys.contains(&key))
    }

    pub(crate) fn has_path_condition(self) -> bool {
        self.has_any_key(&["read", "write", "create"])
    }

    /// Whether `pattern` is matched against a command, rather than against the text of a file.
    pub(crate) fn has_command_pattern(self) -> bool {
        !self.pattern.is_empty()
            && !self.command.is_empty()
            && !self.has_any_key(&["write", "create", "content", "removes"])
    }

    pub(crate) fn has_text_condition(self) -> bool {
        self.has_any_key(&["content", "removes"]) || (!self.pattern.is_empty() && !self.has_command_pattern())
    }

    pub(crate) fn has_file_condition(self) -> bool {
        self.has_path_condition() || self.has_text_condition()
    }

    /// Returns the patterns for added text: those of `pattern`, or else those of `content`.
    pub(crate) fn list_added_text_patterns(self) -> Vec<Rc<Pattern>> {
        let (sources, kind) = match self.pattern {
            [] => (self.content, PatternKind::Literal),
            sources => (sources, PatternKind::MultiLine),
        };
        sources.iter().map(|source| Pattern::from_source(source, kind)).collect()
    }

    /// Whether a condition describes the tool call, which a diff does not show.
    pub(crate) fn needs_call(self) -> bool {
        self.has_any_key(&["command", "cwd", "tool", "agents"])
    }

    pub(crate) fn matches_agent(self, agent: &str) -> bool {
        self.agents.is_empty() || self.agents.iter().any(|name| name.eq_ignore_ascii_case(agent))
    }
}

impl GuardRule {
    /// Yields the rule's own conditions, then those of each exemption.
    pub(crate) fn list_condition_sets(&self) -> impl Iterator<Item = Conditions<'_>> {
        std::iter::once(self.conditions()).chain(self.unless.iter().map(GuardExemption::conditions))
    }

    /// Whether a condition describes what the call does, rather than only who makes it and where.
    pub(crate) fn has_call_condition(&self) -> bool {
        self.conditions().has_file_condition() || self.conditions().has_any_key(&["command", "tool"])
    }

    /// Whether the rule fires on an agent's every write to its `write` paths, whatever the tool, command or content.
    pub(crate) fn matches_every_write(&self) -> bool {
        let has_only_paths = self.conditions().list_keys().all(|key| matches!(key, "read" | "write" | "agents"));
        !self.write.is_empty() && has_only_paths && self.unless.is_empty()
    }

    /// Whether the rule can be evaluated on a file that the main agent changed, without the call that changed it.
    pub(crate) fn applies_to_changes(&self) -> bool {
        let conditions = self.conditions();
        (conditions.has_any_key(&["write", "create"]) || conditions.has_text_condition())
            && !conditions.has_any_key(&["command", "cwd", "tool", "branch"])
            && conditions.matches_agent(MAIN_AGENT)
    }

    /// Whether a stop evaluates the rule's conditions on the session's changes. A rule that matches every write needs
    /// only the changed paths, and is reported separately.
    pub(crate) fn is_evaluated_at_stop(&self) -> bool {
        self.action >= GuardAction::Ask && self.applies_to_changes() && !self.matches_every_write()
    }

    /// Parses each entry of `command` into a program and its arguments. An entry may have two spellings.
    pub fn parse_commands(&self) -> impl Iterator<Item = Invocation> {
        parse_commands(&self.command)
    }
}
