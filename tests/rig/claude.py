"""Runs the real Claude Code client, in print mode, against the scripted model."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .isolation import Scratch, run_isolated
from .messages import MAIN, Call, Model, Reply, Request, Result
from .server import Json, serve_model

#: The native executable is in a package for each platform, so no install script needs to run.
EXECUTABLE = "@anthropic-ai/claude-code-*/claude"
OBSERVED_EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch"),
    *("SubagentStart", "SubagentStop", "PreCompact", "Stop", "SessionEnd"),
)


def bash_call(command: str) -> Call:
    return Call("Bash", {"command": command})


def read_call(path: Path, **page: int) -> Call:
    return Call("Read", {"file_path": str(path), **page})


def write_call(path: Path, content: str) -> Call:
    return Call("Write", {"file_path": str(path), "content": content})


def subagent_call(task: str) -> Call:
    """Returns a call that starts a subagent and waits for it. `task` must contain the key of its script."""
    return Call("Agent", {"description": "Help", "prompt": task, "run_in_background": False})


def build_claude_environment(scratch: Scratch, url: str) -> dict[str, str]:
    """Returns the variables that make Claude Code or its SDK use the model at `url` and the scratch home."""
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "scripted",
        "CLAUDE_CONFIG_DIR": str(scratch.home / ".claude"),
        "CLAUDE_CODE_TMPDIR": scratch.build_environment()["TMPDIR"],
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


@dataclass(frozen=True)
class Session:
    """The result of one client run."""

    requests: list[Request]
    #: Each hook payload, in the order sent.
    events: list[Json]
    #: The client's own output, which includes what it shows the user.
    output: list[Json]

    def get_new_inputs(self, agent: str = MAIN) -> list[str]:
        """Returns the input added since the previous response, for each request of `agent`."""
        return [request.text for request in self.requests if request.agent == agent]

    def get_results(self, agent: str = MAIN) -> list[Result]:
        """Returns the result of each tool call of `agent`, in order."""
        return [result for request in self.requests if request.agent == agent for result in request.results]


@dataclass(frozen=True)
class Claude:
    """The client. Runs share one scratch home, so `arguments=["--continue"]` resumes the last."""

    executable: Path
    scratch: Scratch
    #: Programs whose directories are added to the client's `PATH`.
    programs: Sequence[Path] = ()

    def run(
        self,
        directory: Path,
        replies: Sequence[Reply],
        *,
        prompts: Sequence[str] = ("Go.",),
        subagents: Mapping[str, Sequence[Reply]] | None = None,
        arguments: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
    ) -> Session:
        """Starts in `directory` and sends `prompts` sequentially. Shell and edit tools are pre-approved."""
        model = Model({MAIN: replies, **(subagents or {})})
        return run_isolated(partial(self._run_session, directory, model, prompts, arguments, variables or {}))

    def validate_plugins(self, directories: Sequence[Path]) -> list[bool]:
        """Returns whether `claude plugin validate` accepts each of `directories`."""
        return run_isolated(partial(self._validate_plugins, directories))

    def _validate_plugins(self, directories: Sequence[Path]) -> list[bool]:
        with serve_model(Model({MAIN: []})) as url:
            environment = {**self.scratch.build_environment(), **build_claude_environment(self.scratch, url)}
            run = partial(subprocess.run, cwd=self.scratch.directory, env=environment, capture_output=True, check=False)
            return [run([self.executable, "plugin", "validate", path]).returncode == 0 for path in directories]

    def _run_session(
        self,
        directory: Path,
        model: Model,
        prompts: Sequence[str],
        arguments: Sequence[str],
        variables: Mapping[str, str],
    ) -> Session:
        with serve_model(model) as url, tempfile.TemporaryDirectory() as log:
            observer = [{"hooks": [{"type": "command", "command": f'cat > "{log}/$(date +%s%N).$$"'}]}]
            settings = {
                "hooks": dict.fromkeys(OBSERVED_EVENTS, observer),
                "permissions": {"allow": ["Bash", "Edit", "Write"], "defaultMode": "default"},
            }
            command = [str(self.executable), "--print", "--verbose", "--settings", json.dumps(settings)]
            command += ["--input-format=stream-json", "--output-format=stream-json", *arguments]
            env = {
                **self.scratch.build_environment(*self.programs),
                **variables,
                **build_claude_environment(self.scratch, url),
            }
            pipe = subprocess.PIPE
            with subprocess.Popen(command, cwd=directory, env=env, stdin=pipe, stdout=pipe, encoding="utf-8") as client:
                output = list(_send_prompts(client, prompts))
            if client.returncode:
                raise RuntimeError(f"the client exited with {client.returncode} after {output[-1:]}")
            payloads = [path.read_bytes() for path in sorted(Path(log).iterdir())]
        return Session(model.requests, [json.loads(payload) for payload in payloads if payload], output)


def _send_prompts(client: subprocess.Popen[str], prompts: Sequence[str]) -> Iterator[Json]:
    assert client.stdin and client.stdout
    records: Iterator[Json] = map(json.loads, client.stdout)
    for prompt in prompts:
        client.stdin.write(json.dumps({"type": "user", "message": {"role": "user", "content": prompt}}) + "\n")
        client.stdin.flush()
        for record in records:
            yield record
            if record["type"] == "result":
                break
    client.stdin.close()
    yield from records
