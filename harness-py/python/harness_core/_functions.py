"""Passes user-defined gates and validators to the native module."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping

from ._model import encode
from ._native import Failure, Native
from .errors import _convert_failure
from .types import PreToolEvent, Validation, Verdict

#: Evaluates a tool call. Returns None to pass it, a reason to deny it, or a `Verdict`.
Gate = Callable[[PreToolEvent], Verdict | str | None]

_ValidatorResult = bool | tuple[bool, str] | Validation
#: Validates a check's stdout. For `validator: NAME:ARGUMENT`, the argument is the second parameter.
Validator = Callable[[str], _ValidatorResult] | Callable[[str, str], _ValidatorResult]

Callback = Callable[[int, str], str]
StrPath = str | os.PathLike[str]


def open_native(
    directory: StrPath | None, gates: Iterable[Gate], validators: Mapping[str, Validator] | None, exactly: bool = False
) -> tuple[Native, Callback | None]:
    """Returns the native project and the callback that dispatches to `gates` and `validators` by index."""
    gates, validators = list(gates), validators or {}
    functions: list[Callable[..., object]] = [*gates, *validators.values()]
    names = [getattr(gate, "__name__", type(gate).__name__) for gate in gates]

    def callback(index: int, text: str) -> str:
        arguments = json.loads(text)
        if index < len(names):
            arguments = map(PreToolEvent._read, arguments)
        try:
            return encode({"Ok": functions[index](*arguments)})
        except (Exception, SystemExit) as error:
            return encode({"Err": f"{type(error).__name__}: {error}"})

    try:
        native = Native(encode({"dir": directory, "exactly": exactly, "gates": names, "validators": list(validators)}))
    except Failure as failure:
        raise _convert_failure(failure) from None
    return native, callback if functions else None
