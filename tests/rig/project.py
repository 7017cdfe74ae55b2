"""A scratch git repository for a client to work in."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Project:
    """A repository, and the environment in which a test's own commands run there."""

    root: Path
    environment: dict[str, str]

    @classmethod
    def create(cls, root: Path, environment: dict[str, str]) -> Project:
        """A new repository with one commit."""
        project = cls(root, environment)
        project.write("README.md", "# Shop\n")
        project.run("git", "init", "--quiet", "--initial-branch=main")
        project.run("git", "config", "user.name", "Test")
        project.run("git", "config", "user.email", "test@example.invalid")
        project.commit_all()
        return project

    def write(self, name: str, content: str) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
        return path

    def read(self, name: str) -> str:
        return (self.root / name).read_text(encoding="utf-8")

    def run(self, *command: str | Path) -> str:
        """Runs `command` and returns its stdout. Raises `RuntimeError` if it fails."""
        completed = subprocess.run(
            command,
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if completed.returncode:
            raise RuntimeError(f"{command} exited with {completed.returncode}:\n{completed.stdout}{completed.stderr}")
        return completed.stdout

    def commit_all(self) -> None:
        """Commits everything."""
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "Save")
