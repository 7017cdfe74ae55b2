"""Builds the executable and the native module in one run of Cargo, and puts both in the wheel."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

MODULE = "harness_core/" + ("_native.pyd" if os.name == "nt" else "_native.abi3.so")


def build_artifacts(root: str) -> dict[str, str]:
    """Runs `cargo build` in `root` and returns the artifact path of each target."""
    if not shutil.which("cargo"):
        raise SystemExit("harness-py is built with Rust, and `cargo` is not on PATH; see https://rustup.rs")
    # A chosen profile builds the whole workspace, so that the wheel, the tarball and the tests share one build.
    profile = os.environ.get("HARNESS_PROFILE")
    selection = ["--profile", profile, "--workspace"] if profile else ["--release", "-pharness-cli", "-pharness-py"]
    command = ["cargo", "build", "--locked", "--message-format=json-render-diagnostics", *selection]
    messages = map(json.loads, subprocess.check_output(command, cwd=root).splitlines())
    artifacts = (message for message in messages if message["reason"] == "compiler-artifact")
    return {artifact["target"]["name"]: artifact["executable"] or artifact["filenames"][0] for artifact in artifacts}


class Cargo(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        files = build_artifacts(self.root)
        # The wheel is not tagged manylinux: the module needs a glibc as new as the one it was built with.
        platform = next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
        build_data.update(pure_python=False, tag=f"cp310-abi3-{platform}")
        build_data["shared_scripts"][files["harness"]] = Path(files["harness"]).name
        if version == "editable":
            editable_path = Path(self.root, "harness-py/python", MODULE)
            editable_path.unlink(missing_ok=True)
            shutil.copy(files["harness_py"], editable_path)
        else:
            build_data["force_include"][files["harness_py"]] = MODULE
