"""Benchmarks hook calls under 1,000 guard rules, of which 200 are regular expressions, against `cat`."""

from __future__ import annotations

import json

from hooks import ROUNDS, build_config, build_hook_case, build_project_files, send_payload, start_session, write_payload
from timing import Case, compare_cases, temporary_project

#: The conditions of a rule. `#` stands for its number.
CONDITIONS: list[dict[str, object]] = [
    {"write": "*.js", "pattern": r"\bas unsafe#\b", "unless": {"write": "*.test.js"}},
    {"write": "web/**", "pattern": r"(?i)legacy[-_ ]?api#\b"},
    {"write": "*.js", "pattern": r"^\s*(debug|trace)#\("},
    {"write": "registry/#.json", "removes": r"^\s*.id.:"},
    {"command": "git commit", "pattern": r"\bTICKET-#\b"},
]


def main() -> None:
    rules = [json.dumps({"name": "pattern-#", **CONDITIONS[n % 5]}).replace("#", str(n)) for n in range(200)]
    config = build_config(5, 800) + "".join(f"    - {rule}\n" for rule in rules)
    source = "".join(f"export const total{n} = round(price * {n});\n" for n in range(200))
    with temporary_project(build_project_files() | {"startup-config.yaml": config, "web/a.js": source}) as root:
        shell_call = start_session(root)
        edit_payloads = []
        for name, text in [("edit", "sum7 ="), ("match", "sum7 as unsafe0 =")]:
            edit = {"file_path": str(root / "web/a.js"), "old_string": "total7 =", "new_string": text}
            edit_payloads.append(write_payload(root, name, "PreToolUse", tool_name="Edit", tool_input=edit))
        allowed_edit, denied_edit = edit_payloads
        assert "deny" not in send_payload(root, allowed_edit) and "pattern-0" in send_payload(root, denied_edit)
        cases = [
            Case("`cat`", ["cat"], shell_call),
            build_hook_case(root, "Pre-tool, shell", shell_call),
            build_hook_case(root, "Pre-tool, edit", allowed_edit),
            build_hook_case(root, "Pre-tool, edit that a pattern denies", denied_edit),
        ]
        compare_cases("1,000 guard rules, 200 regular expressions", cases, ROUNDS)


if __name__ == "__main__":
    main()
