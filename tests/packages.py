"""Fixtures that build and install the wheel and the npm tarball. `HARNESS_PROFILE` is `dev` unless it is set."""

from __future__ import annotations

import importlib
import json
import os
import sys
from pathlib import Path
from types import ModuleType
from unittest import mock

import pytest

from try_installs import ROOT, ROUTES, Install, run

PROFILE = os.environ.setdefault("HARNESS_PROFILE", "dev")
#: Cargo, rustup, pip and npm read their toolchains and settings from the real `HOME`, which `scratch_home` replaces.
BUILD_ENVIRONMENT = dict(os.environ)


def install_package(route: str, tmp_path_factory: pytest.TempPathFactory) -> Install:
    with mock.patch.dict(os.environ, BUILD_ENVIRONMENT):
        return ROUTES[route](tmp_path_factory.mktemp(route))


@pytest.fixture(scope="session")
def wheel(tmp_path_factory: pytest.TempPathFactory) -> Install:
    return install_package("wheel", tmp_path_factory)


@pytest.fixture(scope="session")
def site_packages(wheel: Install) -> Path:
    return next(wheel.executable.parents[1].glob("lib/*/site-packages"))


@pytest.fixture(scope="session")
def core(site_packages: Path) -> ModuleType:
    """The installed `harness_core`, in this process."""
    sys.path.insert(0, str(site_packages))
    try:
        return importlib.import_module("harness_core")
    finally:
        sys.path.remove(str(site_packages))


@pytest.fixture(scope="session")
def tarball(tmp_path_factory: pytest.TempPathFactory) -> Install:
    return install_package("tarball", tmp_path_factory)


@pytest.fixture(scope="session")
def consumer(tarball: Install) -> Path:
    """A Node project that has the package installed, and a copy of `tests/node`."""
    directory = tarball.executable.parents[2]
    for script in (ROOT / "tests/node").iterdir():
        (directory / script.name).write_bytes(script.read_bytes())
    return directory


@pytest.fixture(scope="session")
def built() -> dict[str, Path]:
    """The executable and the Rust examples, by name."""
    flags = ["--locked", "--workspace", "--bins", "--examples", "--profile", PROFILE, "--message-format=json"]
    messages = map(json.loads, run("cargo", "build", *flags, cwd=ROOT, env=BUILD_ENVIRONMENT).splitlines())
    return {message["target"]["name"]: Path(message["executable"]) for message in messages if message.get("executable")}


@pytest.fixture(scope="session")
def description(built: dict[str, Path]) -> str:
    """The JSON of the table of operations."""
    return run(built["operations"], cwd=ROOT)
