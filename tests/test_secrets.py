"""A dummy secret that a script prints reaches neither a real client's model nor the harness's state."""

import shutil
from pathlib import Path

import pytest

from rig.agents import BareOpenCode, Codex, Copilot, Gemini
from rig.claude import bash_call, read_call, write_call

SECRET = "dummy7Walrus4Quartz9Lantern"
PLACEHOLDER = "[harness-redacted:SHOP_API_KEY]"
REDACTED_LINE = f"connecting to localhost:8080 with {PLACEHOLDER}"
#: Prints the secret before and after `$1` other lines, and exits with `$2`.
SCRIPT = """\
. ./.env
echo "connecting to localhost:$PORT with $SHOP_API_KEY"
seq -f 'row %g of the report' "$1"
echo "closing with $SHOP_API_KEY"
exit "$2"
"""


def set_up_project(project, platform):
    files = {".env": f"PORT=8080\nSHOP_API_KEY={SECRET}\n", ".gitignore": ".env\n", "report.sh": SCRIPT}
    for path, content in {**files, "startup-config.yaml": "guards: {packs: [secrets]}\n"}.items():
        project.write(path, content)
    project.run("harness", "init", "--non-interactive", f"--platform={platform}")
    project.commit_all()


def read_state(project):
    files = (project.root / ".harness/state").rglob("*")
    return "".join(file.read_text(errors="replace") for file in files if file.is_file())


def test_claude_receives_placeholders_and_reports_what_it_cannot_replace(claude, project):
    set_up_project(project, "claude")
    settings = project.write("settings.py", f"port = 8080\nkey = '{SECRET}'\n")
    calls = [
        bash_call("sh report.sh 2 0"),
        bash_call("sh report.sh 5000 0"),
        read_call(settings),
        write_call(settings, f"port = 80\nkey = '{PLACEHOLDER}'\n"),
        bash_call("grep -rn SHOP_API_KEY .; make"),
        bash_call("sh report.sh 2 3"),
    ]

    session = claude.run(project.root, [[call] for call in calls])

    short_output, long_output, read, write, search, failure = (result.text for result in session.get_results())
    assert f"{REDACTED_LINE}\nrow 1 of the report\nrow 2 of the report\n" in short_output
    assert REDACTED_LINE in long_output
    assert f"key = '{PLACEHOLDER}'" in read
    assert "secrets.placeholder" in write and SECRET in project.read("settings.py")
    assert "secrets.unredacted-output" in search
    assert not any(SECRET in text for text in session.get_new_inputs()[:-1])
    assert SECRET in failure and "the model received them: SHOP_API_KEY" in str(session.output)
    assert "secrets.output" in read_state(project) and SECRET not in read_state(project)


@pytest.mark.parametrize("client_class", [Copilot, Codex, Gemini, BareOpenCode])
def test_other_clients_receive_placeholders(client_class, project, client, scratch, tmp_path_factory):
    set_up_project(project, client_class.name)
    node = shutil.which("node") or pytest.fail("the clients need Node.js")
    cache = tmp_path_factory.getbasetemp() / "cache"
    agent = client_class(client(client_class.pattern), scratch, cache, programs=[Path(node)])
    commands = ["sh report.sh 2 0", "sh report.sh 2 3", "sh report.sh 5000 0"]

    session = agent.run(project.root, [*map(agent.shell_call, commands), "Done."])

    assert all(REDACTED_LINE in text and "row 2 of the report" in text for text in session.new_inputs[1:3])
    assert PLACEHOLDER in session.new_inputs[3] and len(session.new_inputs[3]) < 70_000
    assert not any(SECRET in text for text in session.context)
    assert "secrets.output" in read_state(project) and SECRET not in read_state(project)
