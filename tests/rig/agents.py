"""Runs the real Codex, Gemini CLI, Copilot CLI and OpenCode clients, headless, against the scripted model."""

from __future__ import annotations

import json
import re
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

from .apis import PROMPT, TASK, Call, Model, Step
from .isolation import Scratch, run_isolated
from .server import serve_model

#: The size of the mock model's context window.
CONTEXT_WINDOW_TOKENS = 200_000


@dataclass(frozen=True)
class Session:
    """The result of one client run."""

    #: The input added since the previous response, for each model request.
    new_inputs: list[str]
    #: The full input of each model request.
    context: list[str]
    #: The client's stdout and stderr.
    output: str
    #: The full input of each subagent model request.
    subagent_context: list[str]
    #: The names of the tools that the client offered.
    tools: set[str]


@dataclass(frozen=True)
class Client(ABC):
    """A client that trusts the project and needs no approval for its tools. Runs share one scratch home."""

    #: Its name for `harness init --platform`.
    name: ClassVar[str]
    #: A glob for its executable under `node_modules`. None of the clients requires an install script.
    pattern: ClassVar[str]

    executable: Path
    scratch: Scratch
    #: The client's extraction and compilation cache, shared between runs to save time.
    cache: Path
    #: Programs whose directories are added to the client's `PATH`.
    programs: Sequence[Path] = ()

    @abstractmethod
    def shell_call(self, command: str) -> Call:
        """Returns the tool call that runs `command`."""

    @abstractmethod
    def write_call(self, path: Path, line: str) -> Call:
        """Returns the tool call that creates `path` with the content `line`."""

    @abstractmethod
    def delegation_calls(self) -> list[Call]:
        """Returns the tool calls that start a subagent with `TASK` and wait for it."""

    def final_step(self, message: str) -> Step:
        """Returns the step with which a subagent returns `message`."""
        return message

    @abstractmethod
    def configure_client(self, root: Path, url: str) -> tuple[list[str], dict[str, str]]:
        """Configures the client to use the model at `url`, and returns its arguments and environment variables."""

    def run(
        self,
        root: Path,
        steps: Sequence[Step],
        *,
        subagent: Sequence[Step] = (),
        directory: str = ".",
        arguments: Sequence[str] = (),
    ) -> Session:
        """Starts the client in `directory`, relative to the project `root`, and sends one prompt."""
        return run_isolated(partial(self._run_session, root, directory, Model(steps, Model(subagent)), arguments))

    def _run_session(self, root: Path, directory: str, model: Model, extra_arguments: Sequence[str]) -> Session:
        with serve_model(model) as url:
            arguments, variables = self.configure_client(root, url)
            caches = dict.fromkeys(("XDG_CACHE_HOME", "NODE_COMPILE_CACHE"), str(self.cache))
            environment = {
                **self.scratch.build_environment(*self.programs),
                **caches,
                "PWD": str(root / directory),
                **variables,
            }
            start = partial(
                subprocess.Popen,
                cwd=root / directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            output = self._run_client(start, [*arguments, *extra_arguments], model)
        subagent_context = model.subagent.context if model.subagent else []
        return Session(model.new_inputs, model.context, output, subagent_context, model.tools)

    def _run_client(self, start: Callable[..., subprocess.Popen[str]], arguments: list[str], model: Model) -> str:
        client = start([self.executable, *arguments])
        output = client.communicate()[0]
        if client.returncode:
            raise RuntimeError(
                f"the client exited with {client.returncode} after {len(model.new_inputs)} steps:\n{output}"
            )
        return output

    def _write_home_file(self, name: str, content: str) -> None:
        path = self.scratch.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")


class Codex(Client):
    name = "codex"
    pattern = "@openai/codex-*/vendor/*/bin/codex"

    def shell_call(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command})

    def write_call(self, path: Path, line: str) -> Call:
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n")

    def delegation_calls(self) -> list[Call]:
        task = {"task_name": "helper", "message": TASK, "fork_turns": "none"}
        return [Call("spawn_agent", task, "collaboration"), Call("wait_agent", {"timeout_ms": 60_000}, "collaboration")]

    def configure_client(self, root: Path, url: str) -> tuple[list[str], dict[str, str]]:
        settings = f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            model_auto_compact_token_limit = {CONTEXT_WINDOW_TOKENS}
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            features = {{ multi_agent_v2 = true, plugins = false, apps = false, daemon_auto_start = false }}
            model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1", wire_api = "responses" }}
            projects.{json.dumps(str(root))}.trust_level = "trusted"
        """
        self._write_home_file(".codex/config.toml", settings)
        return ["exec", "--dangerously-bypass-hook-trust", "--sandbox=danger-full-access", PROMPT], {}


class Gemini(Client):
    name = "gemini"
    pattern = "@google/gemini-cli/bundle/gemini.js"

    def shell_call(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def write_call(self, path: Path, line: str) -> Call:
        return Call("write_file", {"file_path": str(path), "content": line + "\n"})

    def delegation_calls(self) -> list[Call]:
        return [Call("invoke_agent", {"agent_name": "generalist", "prompt": TASK})]

    def final_step(self, message: str) -> Step:
        return Call("complete_task", {"result": {"response": message}})

    def configure_client(self, root: Path, url: str) -> tuple[list[str], dict[str, str]]:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "telemetry": {"enabled": False},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self._write_home_file(".gemini/settings.json", json.dumps(settings))
        variables = {
            "GEMINI_API_KEY": "scripted",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        return ["--model=gemini-2.5-pro", "--approval-mode=yolo", "--prompt", PROMPT], variables


class Copilot(Client):
    name = "copilot"
    pattern = "@github/copilot-*/copilot"

    def shell_call(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run it"})

    def write_call(self, path: Path, line: str) -> Call:
        return Call("create", {"path": str(path), "file_text": line + "\n"})

    def delegation_calls(self) -> list[Call]:
        task = {"description": "Help", "prompt": TASK, "agent_type": "task", "name": "helper", "mode": "sync"}
        return [Call("task", task)]

    def configure_client(self, root: Path, url: str) -> tuple[list[str], dict[str, str]]:
        variables = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_ALLOW_ALL": "true",
            "COPILOT_MODEL": "scripted",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": "scripted",
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": str(CONTEXT_WINDOW_TOKENS),
        }
        return ["--allow-all-tools", "--no-auto-update", "--prompt", PROMPT], variables


class BareOpenCode(Client):
    """`opencode run`, which exits before a stop can be blocked."""

    name = "opencode"
    pattern = "opencode-*/bin/opencode"

    def shell_call(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run it"})

    def write_call(self, path: Path, line: str) -> Call:
        return Call("write", {"filePath": str(path), "content": line + "\n"})

    def delegation_calls(self) -> list[Call]:
        return [Call("task", {"description": "Help", "prompt": TASK, "subagent_type": "general"})]

    def configure_client(self, root: Path, url: str) -> tuple[list[str], dict[str, str]]:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "scripted"},
            "models": {"scripted": {"limit": {"context": CONTEXT_WINDOW_TOKENS, "output": 8000}}},
        }
        settings = {
            "model": "scripted/scripted",
            "share": "disabled",
            "enabled_providers": ["scripted"],
            "provider": {"scripted": provider},
        }
        self._write_home_file(".config/opencode/opencode.json", json.dumps(settings))
        disabled = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return ["run", PROMPT], {"npm_config_offline": "true", **{f"OPENCODE_DISABLE_{part}": "1" for part in disabled}}


class OpenCode(BareOpenCode):
    """Runs behind a server, as its terminal interface does."""

    def _run_client(self, start: Callable[..., subprocess.Popen[str]], arguments: list[str], model: Model) -> str:
        server = start([self.executable, "serve", "--hostname=127.0.0.1"])
        assert server.stdout
        url = next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
        output = super()._run_client(start, [*arguments, "--attach", url], model)
        # The server continues a blocked turn after `run` exits.
        deadline = time.monotonic() + 20
        while len(model.new_inputs) < len(model.steps) and time.monotonic() < deadline:
            time.sleep(0.05)
        server.kill()
        return output


CLIENTS: Sequence[type[Client]] = (Codex, Gemini, Copilot, OpenCode)
