"""Finds the agent clients that `npm ci --prefix tests` installs, or those in the directory `HARNESS_CLIENTS`."""

from __future__ import annotations

import os
from pathlib import Path


def get_node_modules() -> Path:
    """Returns the clients' `node_modules` directory. `HARNESS_CLIENTS` may name it or its parent."""
    directory = Path(os.environ.get("HARNESS_CLIENTS") or Path(__file__).parents[1]).resolve()
    return directory if directory.name == "node_modules" else directory / "node_modules"


def find_file(pattern: str) -> Path | None:
    """The first installed file that matches a glob, such as `@scope/client-*/client`."""
    return min(get_node_modules().glob(pattern), default=None)
