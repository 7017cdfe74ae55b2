"""The exceptions that the library raises."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .types import ErrorKind


class HarnessError(Exception):
    """The base class of all errors, with a user-facing message."""

    #: The error category.
    kind: ErrorKind = "input"
    #: The file that caused the error.
    file: str | None = None
    #: The 1-based line number in `file`.
    line: int | None = None
    #: A suggested fix.
    help: str | None = None


class ConfigError(HarnessError):
    """A user's file is malformed or contains an invalid value."""


class InputError(HarnessError):
    """An argument, event or payload is invalid."""


class NotFoundError(HarnessError):
    """A required file or program does not exist."""


_CLASSES = {"config": ConfigError, "input": InputError, "not_found": NotFoundError}


def _convert_failure(failure: Exception) -> HarnessError:
    fields = json.loads(str(failure))
    error = _CLASSES.get(fields["kind"], HarnessError)(fields.pop("text"))
    vars(error).update(fields)
    return error
