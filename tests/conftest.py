"""Fixtures for tests that use the built executable and real agent clients."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import pytest

from rig import clients, isolation
from rig.claude import EXECUTABLE, Claude
from rig.isolation import Scratch
from rig.project import Project

pytest_plugins = ["packages"]


def skip_or_fail(reason: str) -> NoReturn:
    """Fails the test in CI, where every dependency must be installed. Elsewhere, skips it with a warning."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    warnings.warn(f"skipped: {reason}", stacklevel=2)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def harness() -> Path:
    """The executable under test: `HARNESS_BIN`, or the debug build."""
    path = Path(os.environ.get("HARNESS_BIN") or Path(__file__).parents[1] / "target/debug/harness").absolute()
    if not path.is_file():
        pytest.fail(f"{path} does not exist; run `cargo build` or set HARNESS_BIN")
    return path


@pytest.fixture
def scratch(tmp_path: Path) -> Scratch:
    return Scratch(tmp_path)


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Path:
    """The `HOME` of this process and of children that inherit its environment. Checkpoints are stored under it."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "HARNESS_LOG"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def project(scratch: Scratch, harness: Path) -> Project:
    """A git repository with one commit. Its commands have `harness` on `PATH`."""
    return Project.create(scratch.directory / "shop", scratch.build_environment(harness))


@pytest.fixture(scope="session")
def client() -> Callable[[str], Path]:
    """Returns a function that finds a client by a glob under `node_modules`, provided isolation is available."""

    def find_client(pattern: str) -> Path:
        if reason := isolation.get_skip_reason():
            skip_or_fail(reason)
        return clients.find_file(pattern) or skip_or_fail(
            f"no {pattern} in {clients.get_node_modules()}; run `npm ci --prefix tests`"
        )

    return find_client


@pytest.fixture
def claude(client: Callable[[str], Path], scratch: Scratch, harness: Path) -> Claude:
    """Claude Code, with `harness` on its `PATH`."""
    return Claude(client(EXECUTABLE), scratch, programs=[harness])
