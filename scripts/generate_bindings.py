"""Regenerates the Python and Node methods and types from `harness-core/src/runtime/api/mod.rs`."""

from __future__ import annotations

import subprocess
from pathlib import Path

import bindings

ROOT = Path(__file__).resolve().parent.parent

if __name__ == "__main__":
    command = ["cargo", "run", "--quiet", "--example", "operations"]
    for name, text in bindings.generate_files(subprocess.check_output(command, cwd=ROOT, encoding="utf-8")).items():
        (ROOT / name).write_text(text, encoding="utf-8", newline="\n")
