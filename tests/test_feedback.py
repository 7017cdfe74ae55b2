"""The report in a real browser, and replays of the real Claude Code client's transcripts."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from conftest import skip_or_fail
from rig.claude import bash_call, read_call, subagent_call, write_call
from rig.server import Json

MARKUP = "</title></code></svg>\"><img src=x><script>document.title='ran'</script>&amp;"
SECTIONS = ["sessions", "denials", "stops", "context", "constraints", "latency", "drift"]

# The report disallows scripts, so a parent page inspects it through an iframe.
PROBE = """<!doctype html><script>
function inspectFrame(frame) {
  const page = frame.contentDocument, all = (selector, top = page) => [...top.querySelectorAll(selector)];
  const style = frame.contentWindow.getComputedStyle(page.body);
  const box = (element) => element.getBoundingClientRect();
  const section = (top) => [top.id, {
    marks: all("svg rect", top).map((mark) => [mark.textContent, box(mark).width, box(mark).height]),
    cells: all("td", top).map((cell) => cell.textContent),
    empty: all(".empty", top).length,
  }];
  document.querySelector("output").textContent = JSON.stringify({
    title: page.title,
    colours: [style.backgroundColor, style.color],
    active: all("script, img, a, link, iframe, object, form").length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    sections: Object.fromEntries(all("section").map(section)),
  });
}
</script><output></output><iframe src="report.html" width="WIDTH" onload="inspectFrame(this)"></iframe>"""


@pytest.fixture
def render_report(project, scratch):
    """Returns a function that generates the project's report and inspects it in headless Chromium."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or skip_or_fail("no chromium on PATH")

    def inspect_report(*, dark: bool, width: int) -> Json:
        project.run("harness", "report", "--output", scratch.directory / "report.html")
        probe = scratch.directory / "probe.html"
        probe.write_text(PROBE.replace("WIDTH", str(width)))
        disabled_features = ("gpu", "quic", "background-networking", "component-update", "sync")
        command = [browser, "--headless", "--no-first-run", *(f"--disable-{feature}" for feature in disabled_features)]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={scratch.directory / 'profile'}"]
        command += ["--allow-file-access-from-files", f"--blink-settings=preferredColorScheme={0 if dark else 1}"]
        command += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        completed = subprocess.run(
            [*command, "--dump-dom", probe.as_uri()],
            env={"PATH": os.defpath, "HOME": str(scratch.home)},
            capture_output=True,
            text=True,
            timeout=90,
        )
        found = re.search(r"<output>(.+)</output>", completed.stdout)
        assert found, completed.stderr
        return json.loads(html.unescape(found[1]))

    return inspect_report


def get_brightness(page: Json) -> list[float]:
    """Returns the brightness of the background and of the text, from 0 to 1."""
    return [sum(map(int, re.findall(r"\d+", color))) / 765 for color in page["colours"]]


def send_event(project, event, **fields):
    payload = json.dumps({"session_id": MARKUP, "cwd": str(project.root), "hook_event_name": event, **fields})
    subprocess.run(["harness", "hook", "claude"], input=payload.encode(), env=project.environment, check=True)


def test_empty_report_shows_empty_state_in_every_section(render_report):
    page = render_report(dark=False, width=1200)

    assert page["sections"] == {name: {"marks": [], "cells": [], "empty": 1} for name in SECTIONS}
    background, text = get_brightness(page)
    assert background > 0.9 > 0.2 > text


@pytest.mark.parametrize(("dark", "width"), [(True, 1200), (False, 375)])
def test_full_report_renders_every_section_and_escapes_markup(render_report, project, dark, width):
    config = {
        "tiers": {"tier1": [{"name": MARKUP, "source": "README.md"}]},
        "gates": {"delivery": "inline"},
        "guards": {"rules": [{"name": MARKUP, "command": "npm"}, {"name": "rare", "command": "yarn"}]},
        "stop": {"require_clean_repos": True, "max_retries": 1},
        "drift": {"log": "log.md"},
    }
    project.write("startup-config.yaml", json.dumps(config))
    project.run("harness", "constrain", "--name", "Tidy <b>", "--rule", "Be tidy")
    project.run("harness", "drift", "log", "add", "--claim", "Four", "--truth", "Five", "--slip", "Old note")
    send_event(project, "SessionStart", source="startup")
    for command in ("yarn", "npm i", f"npm i # {MARKUP}"):
        send_event(project, "PreToolUse", tool_name="Bash", tool_input={"command": command})
    for _ in range(2):
        send_event(project, "Stop")

    page = render_report(dark=dark, width=width)

    sections = page["sections"]
    assert list(sections) == SECTIONS
    for name, section in sections.items():
        assert section["cells"] and section["marks"] and not section["empty"], name
        assert all(mark_width > 0 and mark_height > 0 for _, mark_width, mark_height in section["marks"]), name
    assert sections["denials"]["cells"][:6] == [MARKUP, "Denied: 2", "2", "0", "0", f"Bash npm i # {MARKUP}"]
    (_, twice, _), (_, once, _) = sections["denials"]["marks"]
    assert twice == pytest.approx(2 * once, abs=1)
    assert [label for label, _, _ in sections["stops"]["marks"]][-2:] == ["Blocked: 1", "Released: 1"]
    assert (page["title"], page["active"], page["overflow"]) == ("shop: harness report", 0, 0)
    background, text = get_brightness(page)
    assert (background < 0.2 and text > 0.8) if dark else (background > 0.9 and text < 0.2)


def test_transcript_replay_includes_subagents_and_skips_duplicates(claude, project):
    replies = [
        [bash_call("mkdir web && cd web")],
        [bash_call("touch made.txt")],
        [write_call(project.root / "notes.md", "TBD")],
        [subagent_call("HELPER: greet")],
        "Done.",
    ]
    claude.run(project.root, replies, subagents={"HELPER": [[bash_call("echo hello")], "Greeted."]})
    claude.run(project.root, [[bash_call("echo forked")], "Done."], arguments=["--continue", "--fork-session"])
    (project.root / "web/made.txt").unlink()
    rules = [
        {"name": "web", "write": "web/*.txt"},
        {"name": "unfinished", "content": "TBD", "action": "ask"},
        {"name": "quiet-helpers", "command": "echo", "agents": "general-purpose"},
    ]
    project.write("proposed.yaml", json.dumps({"guards": {"rules": rules}}))

    replayed = json.loads(project.run("harness", "replay", "--transcripts", "--config=proposed.yaml", "--format=json"))

    assert {
        change["rules"][0]: (change["after"], change["calls"], change["examples"][0]["call"])
        for change in replayed["changes"]
    } == {
        "web": ("deny", 1, "Bash touch made.txt"),
        "unfinished": ("ask", 1, "Write notes.md"),
        "quiet-helpers": ("deny", 1, "Bash echo hello"),
    }
    assert (replayed["calls"], replayed["warnings"]) == (6, [])
    assert not (project.root / "web/made.txt").exists()
    assert not (project.root / ".harness").exists()


def test_recorded_session_replays_unchanged_and_reports_context_cost(claude, project):
    config = {
        "tiers": {
            "tier1": [{"name": "core", "source": "README.md"}],
            "tier2": [{"name": "ship", "source": "ship.md", "triggers": ["deploy"]}],
        },
        "gates": {"block_until_tier1": True, "tier2_keyword_scan": True},
    }
    project.write("startup-config.yaml", json.dumps(config))
    ship = project.write("ship.md", "Tag it first.\n")
    project.run("harness", "init", "--non-interactive", "--level", "4")
    project.run("harness", "learn", "No printf.", "--happened=x", "--cause=y", "--guard-command=printf")
    calls = [
        bash_call("ls"),
        read_call(project.root / "README.md"),
        bash_call("echo deploy"),
        read_call(ship),
        bash_call("echo deploy"),
    ]
    claude.run(project.root, [*([call] for call in calls), [bash_call("printf x")], "Done."])

    replayed = json.loads(project.run("harness", "replay", "--format=json"))
    statistics = json.loads(project.run("harness", "report", "--format=json"))["figures"]

    assert [replayed[key] for key in ("calls", "changed", "unjudged")] == [6, 0, 0]
    assert [statistics["totals"][key] for key in ("sessions", "held", "denied")] == [1, 2, 1]
    costs = {row["rule"]: row["characters"] for row in statistics["context"]}
    assert costs == {"tier1.core": len(project.read("README.md")), "tier2.ship": len(project.read("ship.md"))}
