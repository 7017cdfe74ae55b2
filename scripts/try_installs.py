"""Installs harness by each route, outside the checkout, and runs a smoke test (Linux and macOS).

    python scripts/try_installs.py [--profile dev] [ROUTE ...]

The git routes install the last commit. All routes share `CARGO_TARGET_DIR`, so dependencies are built once.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
#: ELF, and 64-bit Mach-O.
NATIVE_MAGIC_NUMBERS = (b"\x7fELF", b"\xcf\xfa\xed\xfe")

PYTHON_HOOK = "import harness_core; harness_core.run_hook('claude')"
NODE_HOOK = "require(require.resolve('harness-node', {paths: [%s]})).runHook({args: ['claude']})"


@dataclass(frozen=True)
class Install:
    """The installed executable, and a command line that handles a hook through the installed library."""

    executable: Path
    library: Sequence[str | Path] = ()


def run(*command: str | Path, cwd: Path, stdin: str = "", env: dict[str, str] | None = None) -> str:
    completed = subprocess.run(command, cwd=cwd, input=stdin, env=env, capture_output=True, text=True, check=False)
    if completed.returncode:
        raise RuntimeError(f"{command} exited with {completed.returncode}:\n{completed.stdout}{completed.stderr}")
    return completed.stdout


def get_profile() -> str:
    return os.environ.get("HARNESS_PROFILE", "release")


def install_with_cargo(directory: Path, *source: str | Path) -> Install:
    run("cargo", "install", "--locked", "--profile", get_profile(), "--root", directory, *source, cwd=directory)
    return Install(directory / "bin/harness")


def install_with_pip(directory: Path, source: str | Path) -> Install:
    python = directory / "venv/bin/python"
    run(sys.executable, "-m", "venv", "venv", cwd=directory)
    run(python, "-m", "pip", "install", source, cwd=directory)
    return Install(python.with_name("harness"), [python, "-c", PYTHON_HOOK])


def install_with_npm(directory: Path, source: str | Path) -> Install:
    (directory / "package.json").write_text('{"private": true}')
    run("npm", "install", source, cwd=directory)
    return Install(directory / "node_modules/.bin/harness", ["node", "-e", NODE_HOOK % json.dumps(str(directory))])


def build_wheel(directory: Path) -> Path:
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=directory)
    return next(directory.glob("*.whl"))


def build_sdist(directory: Path) -> Path:
    run(sys.executable, "-m", "build", "--sdist", "--outdir", directory, ROOT, cwd=directory)
    return next(directory.glob("*.tar.gz"))


def build_tarball(directory: Path) -> Path:
    run("npm", "pack", "--pack-destination", directory, cwd=ROOT)
    return next(directory.glob("*.tgz"))


def get_head_commit() -> str:
    return run("git", "rev-parse", "HEAD", cwd=ROOT).strip()


ROUTES: dict[str, Callable[[Path], Install]] = {
    "wheel": lambda directory: install_with_pip(directory, build_wheel(directory)),
    "tarball": lambda directory: install_with_npm(directory, build_tarball(directory)),
    "cargo-path": lambda directory: install_with_cargo(directory, "--path", ROOT / "harness-cli"),
    "sdist": lambda directory: install_with_pip(directory, build_sdist(directory)),
    "pip-git": lambda directory: install_with_pip(directory, f"git+{ROOT.as_uri()}@{get_head_commit()}"),
    "npm-git": lambda directory: install_with_npm(directory, f"git+{ROOT.as_uri()}#{get_head_commit()}"),
    "cargo-git": lambda directory: install_with_cargo(
        directory, "--git", ROOT.as_uri(), "--rev", get_head_commit(), "harness-cli"
    ),
}


def run_smoke_test(install: Install, directory: Path) -> None:
    """Initializes a repository and checks that the registered hook and the library each deny and pass a command."""
    if install.executable.read_bytes()[:4] not in NATIVE_MAGIC_NUMBERS:
        raise RuntimeError(f"{install.executable} is not a native executable")
    project = directory / "project"
    env = {"PATH": f"{install.executable.parent}{os.pathsep}{os.environ['PATH']}", "HOME": str(directory)}
    run("git", "init", "--quiet", project, cwd=directory)
    run(install.executable, "init", "--yes", cwd=project, env=env)
    settings = json.loads((project / ".claude/settings.json").read_text())
    registered_command = ["sh", "-c", settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]]

    def send_event(hook: Sequence[str | Path], event: str, **fields: object) -> str:
        payload = {"session_id": "trial", "cwd": str(project), "hook_event_name": event, **fields}
        return run(*hook, cwd=project, stdin=json.dumps(payload), env=env)

    send_event([install.executable, "hook", "claude"], "SessionStart")
    for hook in filter(None, [registered_command, install.library]):
        for command, denied in [("git push --force", True), ("ls", False)]:
            response = send_event(hook, "PreToolUse", tool_name="Bash", tool_input={"command": command})
            if ('"deny"' in response) != denied:
                raise RuntimeError(f"{hook[0]} answered `{command}` with {response!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--profile", help="Cargo's profile; `dev` is much quicker than the default")
    parser.add_argument("routes", nargs="*", metavar="ROUTE", help=", ".join(ROUTES))
    arguments = parser.parse_args()
    if unknown := set(arguments.routes) - ROUTES.keys():
        parser.error(f"there is no route {min(unknown)}")
    if arguments.profile:
        os.environ["HARNESS_PROFILE"] = arguments.profile
    os.environ.setdefault("CARGO_TARGET_DIR", str(ROOT / "target/installs"))
    failed = False
    for name in arguments.routes or ROUTES:
        started = time.monotonic()
        # Cargo would take the last route's build for that of an sdist or a git URL, and never read their sources.
        run("cargo", "clean", "--workspace", "--profile", get_profile(), cwd=ROOT)
        with tempfile.TemporaryDirectory() as temp_dir:
            try:
                run_smoke_test(ROUTES[name](Path(temp_dir)), Path(temp_dir))
                print(f"{name}: works ({time.monotonic() - started:.0f} s)", flush=True)
            except RuntimeError as error:
                print(f"{name}: FAILED: {error}", flush=True)
                failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
