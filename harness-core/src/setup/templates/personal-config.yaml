# Your own rules, for every project. A project's startup-config.yaml is layered over them.
# The sections that count here: tiers, gates, checks, guards, stop, edits, lint and lifecycle (its commands).
# Rule files are relative to this folder. Commands and path patterns are relative to the project that is open.
# The default guard packs are on without a word here.

# tiers:
#   tier1:
#     - {name: my-habits, source: habits.md}

# guards:
#   rules:
#     - {name: no-publish, command: "npm publish", action: ask, reason: "I release by hand."}
