"""Turns the core's table of operations, with its JSON Schemas, into the Python and Node methods and types."""

from __future__ import annotations

import json

from . import node, python
from .schema import Api

COMMAND = "python scripts/generate_bindings.py"


def generate_files(description: str) -> dict[str, str]:
    """Returns the content of each generated file, keyed by its path relative to the repository root."""
    api = Api.read(json.loads(description))
    notice = f"Generated from harness-core/src/runtime/api/mod.rs by `{COMMAND}`. Do not edit."
    package = "harness-py/python/harness_core"
    return {
        f"{package}/types.py": f"# {notice}\n{python.render_types(api)}",
        f"{package}/types.pyi": f"# {notice}\n{python.render_types_stub(api)}",
        f"{package}/_operations.py": f"# {notice}\n{python.render_operations(api)}",
        f"{package}/_operations.pyi": f"# {notice}\n{python.render_operations_stub(api)}",
        "harness-node/lib/types.d.ts": f"// {notice}\n{node.render_types(api)}",
        "harness-node/lib/operations.json": node.render_operations(api),
    }
