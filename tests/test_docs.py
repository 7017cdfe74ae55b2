"""Checks the examples, commands and links in the documentation against the product."""

from __future__ import annotations

import functools
import json
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from rig.project import Project

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("docs/*.md"), ROOT / "README.md", ROOT / "CONTRIBUTING.md"])
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
CONFIG = "startup-config.yaml"
BAD_USAGE = "For more information, try '--help'"

#: Examples that cannot succeed in a temporary project, with the error that shows that they were parsed.
EXPECTED_ERRORS = {
    "harness allow 3f9a1c07": "terminal",
    "harness store approve 1 2": "terminal",
    "harness replay --transcripts": "no transcripts",
    "harness replay path/to/session.jsonl": "session.jsonl",
    "harness verify --weakened-tests --since origin/main --format github": "origin/main",
    "harness backlog done 4": "no task",
    "PGPASSWORD=... harness init --store postgresql://ada@db.example.com/rules": "rules are in project.db",
}
#: Files that each page's examples require, in addition to an initialized project.
FILES = {
    "constraints.md": ["src/cart.rs"],
    "feedback.md": ["proposed.yaml"],
    "install.md": ["../home/.local/share/bash-completion/completions/git"],
    "lint.md": ["../home/.claude/CLAUDE.md"],
}


@dataclass(frozen=True)
class Example:
    """A fenced block."""

    page: Path
    line: int
    language: str
    text: str

    def __str__(self) -> str:
        return f"{self.page.name}:{self.line}"

    def iterate_commands(self) -> Iterator[str]:
        """Its lines that run `harness`, without their comments."""
        for line in self.text.replace("\\\n", "").splitlines():
            prompted = line.removeprefix("$ ").replace("cargo run --release --", "harness")
            is_command = self.language == "sh" or (self.language == "console" and line.startswith("$ "))
            if is_command and re.match(r"(\w+=\S+ )*harness ", prompted):
                yield re.sub(r"\s+# .*", "", prompted)


def find_examples(*languages: str, pages: list[Path] = PAGES) -> list[Example]:
    return [
        Example(page, match.string.count("\n", 0, match.start()) + 1, match[1], match[2])
        for page in pages
        for match in FENCE.finditer(page.read_text(encoding="utf-8"))
        if match[1] in languages
    ]


def get_code_blocks(name: str, language: str) -> list[str]:
    return [example.text for example in find_examples(language, pages=[ROOT / name])]


def read_prose(page: Path) -> str:
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def run_shell(project: Project, line: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    command = ["sh", "-c", line]
    return subprocess.run(
        command, cwd=project.root, env=project.environment, input=stdin, capture_output=True, text=True, check=False
    )


def run_page_commands(project: Project, page: Path) -> str:
    """Runs the commands on `page` in order and returns their output."""
    for name in FILES.get(page.name, []):
        project.write(name, "# Empty\n")
    project.run("harness", "init")
    printed = ""
    for example in find_examples("sh", "console", pages=[page]):
        for line in example.iterate_commands():
            # Examples must not connect to the server in their URL.
            completed = run_shell(project, f"{line} --dry-run" if "://" in line else line)
            if line in EXPECTED_ERRORS:
                assert EXPECTED_ERRORS[line] in completed.stderr and BAD_USAGE not in completed.stderr, (
                    f"{example}: {completed}"
                )
            else:
                assert completed.returncode == 0, f"{example}: {line}\n{completed.stdout}{completed.stderr}"
            printed += completed.stdout
    return printed


@functools.cache
def get_help(harness: Path, *words: str) -> str:
    return subprocess.run([harness, *words, "--help"], capture_output=True, text=True, check=True).stdout


def list_subcommands(harness: Path, *words: str) -> list[str]:
    listed = get_help(harness, *words).partition("Commands:\n")[2].partition("\n\n")[0]
    return [name for name in re.findall(r"^  (\S+)", listed, re.MULTILINE) if name != "help"]


def find_unknown_words(harness: Path, line: str) -> list[str]:
    """The subcommand and long flags of a mention, such as `harness lint --fix [FILE]`, that do not exist."""
    command: list[str] = []
    for word in re.split(r"\\?\|| ", line)[1:]:
        if not list_subcommands(harness, *command) or not re.fullmatch(r"[a-z]+", word):
            break
        if word not in list_subcommands(harness, *command):
            return [word]
        command.append(word)
    flags = re.findall(r"(?<![\w-])--\w[\w-]*", re.sub(r"'[^']*'", "", line))
    return [flag for flag in flags if not re.search(rf"{flag}(?![\w-])", get_help(harness, *command))]


@pytest.mark.parametrize(
    "page",
    sorted({example.page for example in find_examples("sh", "console") if any(example.iterate_commands())}),
    ids=lambda page: page.name,
)
def test_documented_commands_run(project, page):
    printed = run_page_commands(project, page)
    if page.name == "README.md":
        assert set("".join(get_code_blocks("README.md", "text")).splitlines()) <= set(printed.splitlines())
    if page.name == "constraints.md":
        assert get_code_blocks("docs/constraints.md", "markdown")[0] in project.read("HARNESS.md")


def test_documented_configs_load_without_unknown_keys(project):
    for example in find_examples("yaml"):
        if not example.text.startswith("- "):
            project.write(CONFIG, example.text)
            status = json.loads(project.run("harness", "status", "--format", "json"))
            assert status["configured"] and status["problems"] == [], str(example)


def test_guards_page_verdicts_match_output(project):
    config, cases = get_code_blocks("docs/guards.md", "yaml")
    project.write(CONFIG, config)
    project.write("guard-tests.yaml", cases)
    assert f"{len(cases.splitlines())} passed, 0 failed" in project.run("harness", "test")
    line, _, documented_text = get_code_blocks("docs/guards.md", "console")[0].partition("\n")
    assert run_shell(project, line.removeprefix("$ ")).stdout == documented_text


def test_documented_garbage_collection_rule_is_fixable(project):
    (rule,) = (text for text in get_code_blocks("docs/constraints.md", "markdown") if "## Garbage Collection" in text)
    project.write("HARNESS.md", rule)
    script = '#!/bin/sh\nif [ "$1" = --prune ]; then touch pruned; else test -e pruned; fi\n'
    project.write("scripts/snapshots.sh", script).chmod(0o755)
    assert run_shell(project, "harness verify --scope gc").returncode == 1
    project.run("harness", "verify", "--scope", "gc", "--fix")


def test_json_examples_parse():
    assert all(isinstance(json.loads(example.text), dict) for example in find_examples("json"))


def get_program_snippets(language: str) -> list[str]:
    """Returns the snippets that are complete programs. `test_sdk.py` covers the Agent SDK fragments."""
    return [text for text in get_code_blocks("docs/embedding.md", language) if "import " in text]


def test_python_snippets_run(project, wheel):
    usage_snippet, _, gates = get_program_snippets("python")
    python = wheel.executable.with_name("python")
    project.run("harness", "init")
    assert re.match(r"deny .*git.force-push(?s:.*)no-merge-conflicts pass", project.run(python, "-c", usage_snippet))

    project.write("harness_gates.py", gates)
    (project.root / ".venv").symlink_to(python.parents[1])
    registered_command = json.loads(get_code_blocks("docs/embedding.md", "json")[0])["command"]
    for content, denied in [("See /etc/shop/.", True), ("See /opt/shop/.", False)]:
        call = {"tool_name": "Write", "tool_input": {"file_path": "a.md", "content": content}}
        payload = json.dumps({"session_id": "s1", "cwd": str(project.root), **call})
        completed = run_shell(project, f"export CLAUDE_PROJECT_DIR=$PWD; {registered_command}", payload)
        assert (completed.returncode, "Config lives in" in completed.stdout) == (0, denied), completed


def test_python_undo_snippet_restores_deleted_file(project, wheel):
    _, undo_snippet, _ = get_program_snippets("python")
    project.write(CONFIG, "")
    notes = project.write("notes.md", "Add coupons.\n")
    payload = json.dumps({"session_id": "s1", "tool_name": "Bash", "tool_input": {"command": "rm notes.md"}})
    run_shell(project, "harness hook claude PreToolUse", payload)
    notes.unlink()
    printed = project.run(wheel.executable.with_name("python"), "-c", undo_snippet)
    assert "rm notes.md ['notes.md']" in printed and printed.endswith("notes.md restored\n")
    assert project.read("notes.md") == "Add coupons.\n"


def test_node_snippet_runs(project, consumer):
    (usage_snippet,) = get_program_snippets("js")
    project.run("harness", "init")
    (project.root / "node_modules").symlink_to(consumer / "node_modules")
    printed = project.run(shutil.which("node"), project.write("tour.mjs", usage_snippet))
    assert re.match(r"deny .*git.force-push(?s:.*)no-merge-conflicts pass", printed)


def test_documented_commands_and_flags_exist(harness):
    mentions = [(page.name, line) for page in PAGES for line in re.findall(r"`(harness [^`\n]+)`", read_prose(page))]
    assert [mention for mention in mentions if find_unknown_words(harness, mention[1])] == []
    assert find_unknown_words(harness, "harness drift chek") and find_unknown_words(harness, "harness drift check --fi")


def test_each_command_has_example_in_help(harness):
    commands = [[name] for name in list_subcommands(harness)]
    for command in commands:
        commands += [[*command, name] for name in list_subcommands(harness, *command)]
        documented_text = get_help(harness, *command).partition("\nExample")[2].replace("\\\n", "")
        lines = re.findall(rf"harness {' '.join(command)}\b.*", documented_text)
        assert lines and not any(find_unknown_words(harness, line) for line in lines), command


def get_anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.+)", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_resolve():
    broken_links = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", re.sub(r"`[^`\n]+`", "", read_prose(page))):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in get_anchors(target)):
                broken_links.append(f"{page.name}: {link}")
    assert broken_links == []
