"""Checks lint's plugin cases against the real `claude plugin validate`. A Rust test checks lint against the same."""

import json
from pathlib import Path

CASES_FILE = Path(__file__).parents[1] / "harness-core/tests/core/validation/lint/plugin_cases.json"


def test_validator_rejects_the_cases_that_lint_rejects(claude, tmp_path):
    document = json.loads(CASES_FILE.read_text())
    directories = [tmp_path / f"plugin-{index}" for index in range(len(document["cases"]))]
    for directory, (file, content, _) in zip(directories, document["cases"], strict=True):
        for name, value in {**document["base"], file: content}.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_text(value if isinstance(value, str) else json.dumps(value))

    results = claude.validate_plugins(directories)

    assert [
        case for case, is_valid in zip(document["cases"], results, strict=True) if is_valid != (case[2] is None)
    ] == []
