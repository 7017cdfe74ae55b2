"""The base of the generated types.

They are not dataclasses, since making a hundred of those would double the start-up of a hook script.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from keyword import iskeyword
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

M = TypeVar("M", bound="Model")


class Model:
    """A JSON object whose fields are attributes. A field named as a keyword gets an underscore, as in `from_`."""

    #: The discriminator field of this variant, and its value.
    _tag: ClassVar[Mapping[str, str]] = {}
    _required: ClassVar[tuple[str, ...]] = ()
    #: A default factory for each optional field.
    _defaults: ClassVar[Mapping[str, Callable[[], object]]] = {}
    #: A deserializer for each field that contains other models.
    _nested: ClassVar[Mapping[str, Callable[[Any], object]]] = {}

    def __init__(self, **fields: object) -> None:
        fields = {_to_json_key(name): value for name, value in fields.items()}
        if unknown := fields.keys() - {*self._required, *self._defaults}:
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)!r}")
        if missing := self._required - fields.keys():
            raise TypeError(f"{type(self).__name__} needs the field {min(missing)!r}")
        vars(self).update(self._tag, **fields)

    @classmethod
    def _read(cls: type[M], fields: dict[str, Any]) -> M:
        for name, read in cls._nested.items():
            if name in fields:
                fields[name] = read(fields[name])
        model = object.__new__(cls)
        model.__dict__ = fields
        return model

    def to_dict(self) -> dict[str, Any]:
        """Returns the model as a JSON-compatible dict, as `--format json` prints it."""
        plain: dict[str, Any] = json.loads(encode(self))
        return plain

    # Hidden, or type checkers would accept any attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            key = _to_json_key(name)
            if key in vars(self):
                return vars(self)[key]
            if key not in self._defaults:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            default = self._defaults[key]()
            # Store mutable defaults, so that in-place changes persist.
            return vars(self).setdefault(key, default) if isinstance(default, list | dict | Model) else default

    def _get_field_values(self) -> dict[str, object]:
        names = (f"{key}_" if iskeyword(key) else key for key in (*self._required, *self._defaults))
        return {name: getattr(self, name) for name in names}

    def __eq__(self, other: object) -> bool:
        return (
            self._get_field_values() == other._get_field_values() if isinstance(other, type(self)) else NotImplemented
        )

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._get_field_values().items())
        return f"{type(self).__name__}({fields})"


def _to_json_key(name: str) -> str:
    return name[:-1] if name.endswith("_") and iskeyword(name[:-1]) else name


def _to_json_value(value: object) -> object:
    if isinstance(value, Model):
        return vars(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a value of type {type(value).__name__} is not JSON")


encode = json.JSONEncoder(default=_to_json_value, allow_nan=False, separators=(",", ":")).encode
