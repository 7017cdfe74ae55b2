//! The lint rules, each with its id, rationale and help text.

/// One invariant of an agent configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    /// The id used in reports and in `lint.off`.
    pub id: &'static str,
    /// The report section that contains the rule.
    pub section: &'static str,
    /// A one-sentence rationale.
    pub reason: &'static str,
    /// How to fix a violation, in lowercase. It is appended to each finding.
    pub help: &'static str,
    /// Whether a violation is a warning instead of a failure.
    pub is_warning: bool,
    /// Whether `--fix` can fix the unambiguous violations.
    pub fixable: bool,
}

impl Rule {
    /// Creates a rule whose violations are failures and have no automatic fix.
    pub const fn new(section: &'static str, id: &'static str, reason: &'static str, help: &'static str) -> Self {
        Self { id, section, reason, help, is_warning: false, fixable: false }
    }

    /// Sets the severity of the rule to warning.
    #[must_use]
    pub const fn warning(self) -> Self {
        Self { is_warning: true, ..self }
    }

    const fn with_fix(self) -> Self {
        Self { fixable: true, ..self }
    }
}

macro_rules! rules {
    ($($section:literal { $($name:ident $id:literal $($modifier:ident)*: $reason:literal, $help:literal;)* })*) => {
        $($(pub(super) const $name: Rule = Rule::new($section, $id, $reason, $help)$(.$modifier())*;)*)*
        pub(super) const ALL: &[Rule] = &[$($($name,)*)*];
    };
}

rules! {
    "prerequisites" {
        PREREQUISITE "prerequisite":
            "Hooks and checks fail without the programs in `lint.prerequisites`.",
            "install it, or add its directory to `PATH`";
    }
    "router" {
        ROUTER_EXISTS "router-exists":
            "Without an instruction file, each session starts with no project context.",
            "write one, or let `harness init --with kit` add it";
        ROUTER_NAME "router-name":
            "Claude Code and Codex look for an instruction file by its exact name.",
            "rename it with `git mv`";
        ROUTER_OVERRIDE "router-override" warning:
            "A shared `AGENTS.override.md` hides the `AGENTS.md` in its directory from Codex, but not from other agents.",
            "merge the two files, or let git ignore the override";
        ROUTER_SIZE "router-size":
            "Codex reads 32 KiB in all from the `AGENTS.md` files down to its working directory, and Claude Code skips a `CLAUDE.md` over 4 MiB.",
            "move detail into files that it links to";
        ROUTER_LINES "router-lines":
            "A router is read in every session, so `lint.router.max_lines` limits its length.",
            "move detail into files that it links to";
        ROUTER_LONG "router-long" warning:
            "Without `lint.router.max_lines`, Claude Code's recommended limit of 200 lines applies to `CLAUDE.md`.",
            "move detail into files that it links to, or set `lint.router.max_lines`";
        ROUTER_SECTION "router-section":
            "Each of `lint.router.required_sections` is a real heading, not one in code or a comment.",
            "add the section";
        ROUTER_FORBIDDEN "router-forbidden":
            "The agent interprets text in `lint.router.forbidden` as an instruction.",
            "remove it";
        ROUTER_IMPORT "router-import":
            "An `@path` import of a missing file is silently skipped.",
            "correct the path, or put it in backticks if it is not an import";
        ROUTER_LINK "router-link":
            "A broken link or path makes the agent search for a file that does not exist.",
            "correct the path or remove it";
        ROUTER_PATH "router-path" warning:
            "A missing path in backticks may be stale, an example, or not created yet.",
            "correct the path, or say that it is an example";
        ROUTER_TASK "router-task":
            "The agent runs the package scripts and make targets that the router names.",
            "correct the name, or define it";
    }
    "skills" {
        SKILL_REQUIRED "skill-required":
            "The configuration depends on each of `lint.skills.required`.",
            "add its directory with a `SKILL.md`";
        SKILL_FILE "skill-file":
            "An agent loads a skill only from a file that is named exactly `SKILL.md`.",
            "correct the name or the link";
        SKILL_LOCATION "skill-place" warning:
            "A skill with no directory is not loaded; Claude Code and Gemini CLI also skip skills in nested directories.",
            "move it to `skills/NAME/SKILL.md`, unless it is intentionally disabled";
        SKILL_FRONTMATTER "skill-frontmatter" with_fix:
            "An agent drops a skill, or all of its fields, when it cannot read the frontmatter.",
            "start the file with valid YAML between two `---` lines";
        SKILL_NAME "skill-name":
            "Claude Code lists a skill by its directory name and other agents by its `name`, so the two must agree. Codex and Copilot CLI drop a name over 64 characters.",
            "give the skill and its directory one name of up to 64 characters";
        SKILL_DESCRIPTION "skill-description":
            "An agent chooses a skill by its description, which the skill format limits to 1,024 characters.",
            "say in 1 to 1,024 characters when to use the skill";
        SKILL_TRIGGER "skill-trigger":
            "A description that starts with `lint.skills.description_prefix` says when the skill applies.",
            "start it with that phrase";
        SKILL_BODY "skill-body":
            "A skill needs instructions: one line, or `lint.skills.min_body_lines`.",
            "write the steps below the frontmatter";
        SKILL_LINK "skill-link":
            "The agent opens the files that a skill refers to.",
            "add the file, or correct the path";
        COMMAND_FRONTMATTER "command-frontmatter":
            "Claude Code drops the fields of a slash command, such as `allowed-tools`, when it cannot read them.",
            "correct the YAML between the two `---` lines";
    }
    "agents" {
        AGENT_REQUIRED "agent-required":
            "The configuration delegates to each subagent in `lint.agents.required` and `lint.agents.models`.",
            "define it in the `agents` directory";
        AGENT_FRONTMATTER "agent-frontmatter" with_fix:
            "A subagent whose frontmatter (for Codex, its TOML) cannot be read, or gives no name of its own, is not loaded.",
            "make its definition valid, with a `name` that no other has";
        AGENT_STRAY "agent-stray" warning:
            "A file with no frontmatter in an `agents` directory defines no subagent; in a plugin, one with no description.",
            "add a `name` and a `description`, or move it";
        AGENT_DESCRIPTION "agent-description":
            "Tasks are delegated by description: a subagent without one is not loaded. `lint.agents.min_description` sets the minimum length.",
            "say when to delegate to it";
        AGENT_MODEL "agent-model":
            "A subagent whose model differs from `lint.agents.models` has a different cost; a misspelt model does not run.",
            "set `model`";
        AGENT_TOOLS "agent-tools":
            "Claude Code silently ignores an unknown tool name.",
            "use the tool's exact name";
        AGENT_MEMORY "agent-memory":
            "With `lint.agents.require_memory`, each subagent keeps what it learns in its own file.",
            "create it, and set `memory` in the frontmatter";
    }
    "plugins" {
        PLUGIN_NAME "plugin-name":
            "Claude Code rejects a plugin or marketplace whose name is malformed, repeated or reserved.",
            "rename it";
    }
    "hygiene" {
        SETTINGS_PARSE "settings-parse" with_fix:
            "An agent that cannot parse a settings file runs without its hooks and permissions.",
            "correct its syntax";
        SETTINGS_SHAPE "settings-shape":
            "One value of the wrong type makes Claude Code ignore a whole settings file, plugin or server.",
            "correct the value";
        DENY_COUNT "deny-count":
            "The deny list applies even where hooks do not run, so `lint.hygiene.min_deny_rules` sets its minimum length.",
            "add rules to `permissions.deny`";
        DENY_RULE "deny-rule":
            "A deny rule that is malformed, or that is never evaluated, has no effect.",
            "rewrite the rule";
        SENSITIVE_FILE "sensitive-file":
            "A tracked secret, session history, local settings file or match of `lint.hygiene.sensitive` reaches every clone.",
            "untrack it with `git rm --cached`, ignore it, and replace any secret that was pushed";
        REPOSITORY "repository":
            "Outside a git repository nothing that an agent changes can be reviewed or undone.",
            "run `git init`";
        PRIVATE_LIST "private-list":
            "The list of private patterns exposes the values that it protects unless git ignores it.",
            "untrack it and add it to `.gitignore`";
        PRIVATE_PATTERN "private-pattern":
            "Staged content, staged names and the commit message must match no private pattern.",
            "remove it before you commit";
    }
    "hooks" {
        HOOK_SHAPE "hook-shape" with_fix:
            "An agent drops hooks that do not have the expected structure, often with the rest of the file.",
            "correct the entry";
        HOOK_EVENT "hook-event" with_fix:
            "A hook on an event that the agent does not have never runs.",
            "use one of the agent's own event names";
        HOOK_MATCHER "hook-matcher":
            "A matcher is compared with the tool's name alone, in exact case.",
            "match the tool's name, as in `Edit|Write`";
        HOOK_TIMEOUT "hook-timeout" with_fix:
            "Gemini CLI counts milliseconds and the others seconds: the wrong unit kills a hook or lets it hang.",
            "give it in the agent's unit";
        HOOK_SCRIPT "hook-script" with_fix:
            "A hook whose script is missing or not executable fails on every event.",
            "correct the path, or make the script executable";
        HOOK_HOME_SCRIPT "hook-home-script" warning:
            "A project's hook that points into a home directory works only where that script is installed.",
            "install the script, or keep it in the project";
        HOOK_RELATIVE_PATH "hook-relative-path" with_fix:
            "Claude Code and Codex run hooks in the session's working directory, where a relative path may not exist.",
            "start the path from the project's root";
        HOOK_QUOTING "hook-quoting" warning with_fix:
            "An unquoted directory variable is split into several words if the path contains a space.",
            "put it in double quotes";
        HOOKS_DISABLED "hooks-disabled" warning:
            "`disableAllHooks` turns every hook off.",
            "remove the setting";
    }
}
