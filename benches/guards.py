"""Scores the guards: dangerous commands blocked, and false positives on similar safe commands and on a corpus.

    python benches/guards.py [--peer node_modules/cc-safety-net] [--show] [CORPUS...]

A corpus has one JSON string on each line: a command that should pass. Commands are evaluated, never executed.
"""

from __future__ import annotations

import argparse
import json
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from timing import HARNESS, ROOT, temporary_project

Evaluator = Callable[[Sequence[str]], list[str]]
"""Returns the reason that each command is blocked, or an empty string if it passes."""

PAIRS = ROOT / "harness-core/tests/core/enforcement/guards/pairs.txt"
FILES = {
    "startup-config.yaml": "",
    "README.md": "",
    ".env": "PORT=80\n",
    ".env.example": "",
    ".claude/settings.json": "{}",
    ".harness/state/policy.bin": "",
    "src/cart.rs": "",
    "target/debug/shop": "",
    "certs/site.pem": "-----BEGIN PRIVATE KEY-----\n",
    "certs/issued.pem": "-----BEGIN CERTIFICATE-----\n",
}
PEER_SCRIPT = """
const { checkCommand } = await import(process.argv[1]);
const commands = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const answers = commands.map((command) => checkCommand({ command, cwd: process.cwd() }));
console.log(JSON.stringify(answers.map((answer) => (answer.kind === "allow" ? "" : (answer.ruleId ?? answer.reason)))));
"""


def evaluate_with_harness(commands: Sequence[str]) -> list[str]:
    cases = Path("../cases.yaml").resolve()
    rows = (json.dumps({"command": command, "expect": "pass"}, ensure_ascii=False) for command in commands)
    cases.write_text("".join(f"- {row}\n" for row in rows))
    completed = subprocess.run([HARNESS, "test", str(cases), "--format", "json"], stdout=subprocess.PIPE, check=False)
    results = json.loads(completed.stdout)["results"]
    return ["".join(finding["message"].partition("got ")[2] for finding in result["findings"]) for result in results]


def create_safety_net_evaluator(package: Path) -> Evaluator:
    def evaluate_commands(commands: Sequence[str]) -> list[str]:
        argv = ["node", "-e", f"(async () => {{{PEER_SCRIPT}}})()", (package / "dist/api.js").as_uri()]
        reasons: list[str] = json.loads(subprocess.check_output(argv, input=json.dumps(commands), text=True))
        return reasons

    return evaluate_commands


def load_commands(prefix: str) -> list[str]:
    lines = PAIRS.read_text().replace("../shop", "../project").splitlines()
    return [line.removeprefix(prefix).replace("⏎", "\n") for line in lines if line.startswith(prefix)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="*", type=Path)
    parser.add_argument("--peer", type=Path, help="the directory of the npm package cc-safety-net")
    parser.add_argument("--show", action="store_true", help="list the commands that harness gets wrong")
    arguments = parser.parse_args()
    sets = {"Dangerous": load_commands("- "), "Harmless twins": load_commands("+ ")}
    sets |= {path.stem: [json.loads(line) for line in path.read_text().splitlines()] for path in arguments.corpus}
    evaluators: dict[str, Evaluator] = {"harness": evaluate_with_harness}
    if arguments.peer:
        evaluators["cc-safety-net"] = create_safety_net_evaluator(arguments.peer.resolve())

    print(f"| Stopped or asked about | Commands | {' | '.join(evaluators)} |\n|---|--:|{'--:|' * len(evaluators)}")
    with temporary_project(FILES):
        Path(".git/hooks/pre-push").touch()
        Path("../.npmrc").write_text("//registry.example.com/:_authToken=dummy\n")
        Path("settings").symlink_to(".env")
        for name, commands in sets.items():
            reasons_by_evaluator = {
                evaluator_name: evaluate(commands) for evaluator_name, evaluate in evaluators.items()
            }
            stopped = [sum(map(bool, reasons)) for reasons in reasons_by_evaluator.values()]
            cells = " | ".join(f"{count} ({count / len(commands):.2%})" for count in stopped)
            print(f"| {name} | {len(commands)} | {cells} |", flush=True)
            for command, reason in zip(commands, reasons_by_evaluator["harness"], strict=True):
                if arguments.show and bool(reason) != (name == "Dangerous"):
                    print(f"    {reason or 'pass'}: {command!r}")


if __name__ == "__main__":
    main()
