"""Runs a function where loopback is the only network and no other process can be seen (Linux).

The file system is not isolated and tool calls are executed, so scripts must contain only harmless commands.
"""

from __future__ import annotations

import fcntl
import functools
import os
import pickle
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, cast

T = TypeVar("T")

# The user namespace lets an unprivileged user create the others. Remaining processes are killed when PID 1 exits.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]


@dataclass(frozen=True)
class Scratch:
    """Temporary replacements for the user's home and temp directories."""

    directory: Path

    @property
    def home(self) -> Path:
        return self.directory / "home"

    def build_environment(self, *programs: Path) -> dict[str, str]:
        """Returns a complete environment. `PATH` is the directories of `programs`, then the system default."""
        temporary = self.directory / "tmp"
        for directory in (self.home, temporary):
            directory.mkdir(parents=True, exist_ok=True)
        return {
            "PATH": os.pathsep.join([*(str(program.parent) for program in programs), os.defpath]),
            "HOME": str(self.home),
            "TMPDIR": str(temporary),
            "XDG_RUNTIME_DIR": str(temporary),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }


@functools.cache
def get_skip_reason() -> str | None:
    """Returns the reason that this machine cannot isolate a client, or None if it can."""
    if not shutil.which(UNSHARE[0]):
        return "`unshare` (Linux) is not installed"
    probe = subprocess.run([*UNSHARE, "true"], capture_output=True, text=True, check=False)
    return f"namespaces are refused: {probe.stderr.strip()}" if probe.returncode else None


def run_isolated(function: Callable[[], T], timeout: float = 120) -> T:
    """Calls `function` in new namespaces and returns its result. Both must be picklable."""
    with tempfile.TemporaryDirectory() as directory:
        pickle_file = Path(directory, "call.pickle")
        pickle_file.write_bytes(pickle.dumps(function))
        completed = subprocess.run(
            [*UNSHARE, sys.executable, "-B", "-m", __name__, str(pickle_file)],
            env={"PATH": os.defpath, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
            check=False,
        )
        if completed.returncode:
            raise RuntimeError(f"the isolated run failed:\n{completed.stdout}{completed.stderr}")
        return cast(T, pickle.loads(pickle_file.read_bytes()))


def _run_in_namespace(pickle_file: Path) -> None:
    interfaces = [name for _, name in socket.if_nameindex()]
    if os.getpid() != 1 or interfaces != ["lo"]:
        sys.exit(f"not isolated: process {os.getpid()} sees the interfaces {interfaces}")
    set_interface_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_interface_flags, struct.pack("16sH22x", b"lo", up))
    pickle_file.write_bytes(pickle.dumps(pickle.loads(pickle_file.read_bytes())()))


if __name__ == "__main__":
    _run_in_namespace(Path(sys.argv[1]))
