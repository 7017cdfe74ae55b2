"""The `Harness` class, and the functions that do not require a project."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ._functions import Gate, StrPath, Validator, open_native
from ._model import encode
from ._native import Failure, claude_events
from ._operations import Operations
from .errors import InputError, _convert_failure


class _NativeClient(Operations):
    def __init__(
        self,
        dir: StrPath | None,
        gates: Iterable[Gate] = (),
        validators: Mapping[str, Validator] | None = None,
        exactly: bool = False,
    ) -> None:
        self._native, self._callback = open_native(dir, gates, validators, exactly)

    def _call(self, name: str, request: Mapping[str, object]) -> Any:
        try:
            text = encode({key: value for key, value in request.items() if value is not None})
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"bad argument: {error}") from None
        try:
            return json.loads(self._native.call(name, text, self._callback))
        except Failure as failure:
            raise _convert_failure(failure) from None


class Harness(_NativeClient):
    """The project that contains `dir`. Each call uses the current config and releases the GIL.

    With `exactly`, `dir` itself is the root, as `--dir` is for `init`, `uninstall` and `lint`.
    """

    def __init__(
        self,
        dir: StrPath = ".",
        *,
        exactly: bool = False,
        gates: Iterable[Gate] = (),
        validators: Mapping[str, Validator] | None = None,
    ) -> None:
        super().__init__(dir, gates, validators, exactly)

    def claude_hooks(self) -> dict[Any, list[Any]]:
        """Returns hooks for the Claude Agent SDK: `ClaudeAgentOptions(hooks=harness.claude_hooks())`."""
        # The SDK is not a dependency of this package, and itself depends on anyio.
        from anyio.to_thread import run_sync
        from claude_agent_sdk import HookMatcher

        def handle_payload(payload: Any) -> Any:
            return self.answer("claude", payload["hook_event_name"], json.dumps(payload))

        async def hook_callback(payload: Any, *_: object) -> Any:
            return await run_sync(handle_payload, payload) or {}

        return {event: [HookMatcher(hooks=[hook_callback], timeout=seconds)] for event, seconds in claude_events()}


@contextmanager
def _redirect_stdout_to_stderr() -> Iterator[None]:
    """Redirects stdout, as stray output would corrupt the hook response and the agent would then run the tool."""
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        # Flush the script's buffered output to stderr.
        sys.stdout.flush()
        yield
    finally:
        sys.stdout.flush()
        os.dup2(stdout, 1)
        os.close(stdout)


def run_hook(*args: str, gates: Iterable[Gate] = (), validators: Mapping[str, Validator] | None = None) -> None:
    """Handles the payload on stdin as `harness hook AGENT [EVENT]` does, with these gates and validators.

    `args` are that command's arguments, such as `"claude"`, and default to `sys.argv[1:]`. The output of the
    functions and of their subprocesses goes to stderr.
    """
    native, callback = open_native(None, gates, validators)
    with _redirect_stdout_to_stderr():
        response, stderr_message = native.run_hook(args or sys.argv[1:], callback)
    sys.stdout.buffer.write(response.encode())
    sys.stdout.flush()
    sys.stderr.write(stderr_message)


_no_project = _NativeClient(None)
validate = _no_project.validate
explain = _no_project.explain
