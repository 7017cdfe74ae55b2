"""Generates the Python package's types and methods, and their stubs."""

from __future__ import annotations

import json
from dataclasses import replace
from keyword import iskeyword

from .schema import NULL, Api, Definition, Field, Operation, Type

SCALARS = {"any": "Any", "null": "None", "boolean": "bool", "integer": "int", "number": "float", "string": "str"}
#: The empty value of each kind, which serde omits from JSON.
EMPTY: dict[str, object] = {"boolean": False, "integer": 0, "number": 0.0, "string": "", "array": [], "map": {}}

Definitions = dict[str, Definition]


def render_types(api: Api) -> str:
    definitions = _merge_definitions(api)
    classes = [_render_class(item, definitions) for item in definitions.values() if not item.alias]
    header = '"""Events, verdicts and reports."""\n\nfrom typing import Any, Literal\n\nfrom ._model import Model\n\n'
    return "\n\n\n".join([header + _render_exports(definitions), *classes, _render_aliases(definitions, "")]) + "\n"


def render_types_stub(api: Api) -> str:
    definitions = _merge_definitions(api)
    classes = [_render_class_stub(item) for item in definitions.values() if not item.alias]
    header = "from typing import Any, Literal, TypeAlias\n\nfrom ._model import Model"
    return (
        "\n\n".join([header, _render_exports(definitions), *classes, _render_aliases(definitions, ": TypeAlias")])
        + "\n"
    )


def render_operations(api: Api) -> str:
    definitions, lines = _merge_definitions(api), ["from .types import *", "", "", "class Operations:"]
    for operation in api.operations:
        request = ", ".join(
            f'"{field.name}": {_escape_keyword(field.name)}' for field in operation.positional + operation.options
        )
        lines += [
            f"    def {_escape_keyword(operation.name)}({_render_parameters(operation, typed=False)}):",
            f"        {_render_docstring(operation.doc)}",
            f'        value = self._call("{operation.name}", {{{request}}})',
            f"        return {_render_deserializer(operation.response, 'value', definitions)}",
            "",
        ]
    return "\n".join(lines)


def render_operations_stub(api: Api) -> str:
    lines = ["from collections.abc import Mapping, Sequence", "from typing import Any, Literal", ""]
    lines += ["from .types import *", "", "class Operations:"]
    for operation in api.operations:
        signature = f"({_render_parameters(operation, typed=True)}) -> {_render_type(operation.response)}"
        notes = [
            f"    {_escape_keyword(field.name)}: {field.doc}" for field in operation.positional + operation.options
        ]
        doc = "\n".join([operation.doc, "", "Args:", *notes, ""]) if notes else operation.doc
        indented = _render_docstring(doc).replace("\n", "\n        ").replace("        \n", "\n")
        lines += [f"    def {_escape_keyword(operation.name)}{signature}:", f"        {indented}", ""]
    return "\n".join(lines)


def _merge_definitions(api: Api) -> Definitions:
    """Merges input and output types. Only fields that the input requires are required; the rest get defaults."""

    def add_default(field: Field) -> Field:
        if field.required or field.default is not None or field.type.nullable:
            return field
        if field.type.kind in EMPTY:
            return replace(field, default=EMPTY[field.type.kind])
        return replace(field, type=Type("union", (field.type, NULL)))

    merged = sorted((api.outputs | api.inputs).items())
    return {name: replace(item, fields=tuple(map(add_default, item.fields))) for name, item in merged}


def _escape_keyword(name: str) -> str:
    return f"{name}_" if iskeyword(name) else name


def _render_literal(value: object) -> str:
    return json.dumps(value) if isinstance(value, str) else repr(value)


def _render_docstring(doc: str) -> str:
    return '"""' + doc.replace("\\", "\\\\").replace('"', '\\"') + '"""'


def _render_exports(definitions: Definitions) -> str:
    return "__all__ = [\n" + "".join(f'    "{name}",\n' for name in definitions) + "]"


def _render_aliases(definitions: Definitions, annotation: str) -> str:
    return "\n".join(
        f"{item.name}{annotation} = {_render_type(item.alias)}" for item in definitions.values() if item.alias
    )


def _render_type(type_: Type, containers: tuple[str, str] = ("list", "dict")) -> str:
    parts = [_render_type(part, containers) for part in type_.parts if part.kind != "literal" or type_.kind != "union"]
    match type_.kind:
        case "named":
            return type_.value
        case "literal":
            return f"Literal[{_render_literal(type_.value)}]"
        case "union":
            values = [_render_literal(part.value) for part in type_.parts if part.kind == "literal"]
            return " | ".join(dict.fromkeys([f"Literal[{', '.join(values)}]", *parts] if values else parts))
        case "array":
            return f"{containers[0]}[{parts[0]}]"
        case "tuple":
            return f"tuple[{', '.join(parts)}]"
        case "map":
            return f"{containers[1]}[str, {parts[0]}]"
    return SCALARS[type_.kind]


def _render_deserializer(type_: Type, value: str, definitions: Definitions) -> str:
    """Returns an expression that converts the JSON in `value` to `type_`."""
    if type_.kind == "named":
        alias = definitions[type_.value].alias
        return _render_deserializer(alias, value, definitions) if alias else f"{type_.value}._read({value})"
    if type_.kind == "tuple":
        items = (_render_deserializer(part, f"{value}[{index}]", definitions) for index, part in enumerate(type_.parts))
        return f"({', '.join(items)},)"
    if type_.kind in ("array", "map") and (item := _render_deserializer(type_.parts[0], "item", definitions)) != "item":
        return (
            f"[{item} for item in {value}]"
            if type_.kind == "array"
            else f"{{key: {item} for key, item in {value}.items()}}"
        )
    if type_.kind != "union" or all(_render_deserializer(part, value, definitions) == value for part in type_.parts):
        return value
    if NULL in type_.parts:
        rest = tuple(part for part in type_.parts if part != NULL)
        non_null_type = Type("union", rest) if rest[1:] else rest[0]
        return f"None if {value} is None else {_render_deserializer(non_null_type, value, definitions)}"
    tags = {part.value: tag for part in type_.parts if part.kind == "named" and (tag := definitions[part.value].tag)}
    if len(tags) < len(type_.parts):
        raise ValueError(f'the variants of {_render_type(type_)} cannot be told apart; add `#[serde(tag = "...")]`')
    classes = ", ".join(f'"{tag[1]}": {name}' for name, tag in tags.items())
    return f'{{{classes}}}[{value}["{tags[type_.parts[0].value][0]}"]]._read({value})'


def _render_class(definition: Definition, definitions: Definitions) -> str:
    def render_table(name: str, rows: list[str]) -> list[str]:
        return [f"    {name} = {{", *(f"        {row}," for row in rows), "    }"] if rows else []

    def render_default(field: Field) -> str:
        value = _render_literal(field.default)
        return _render_deserializer(field.type, value, definitions) if field.default else value

    readers = {field.name: _render_deserializer(field.type, "value", definitions) for field in definition.fields}
    lines = [f"class {definition.name}(Model):", f"    {_render_docstring(definition.doc)}", ""]
    lines += [f"    _tag = {json.dumps(dict([definition.tag]))}"] if definition.tag else []
    lines += [f"    _required = {tuple(field.name for field in definition.fields if field.required)}"]
    lines += render_table(
        "_defaults",
        [f'"{item.name}": lambda: {render_default(item)}' for item in definition.fields if not item.required],
    )
    lines += render_table(
        "_nested", [f'"{name}": lambda value: {read}' for name, read in readers.items() if read != "value"]
    )
    return "\n".join(lines)


def _render_class_stub(definition: Definition) -> str:
    lines = [_render_docstring(definition.doc)]
    lines += [f'{definition.tag[0]}: Literal["{definition.tag[1]}"]'] if definition.tag else []
    parameters = ["self", "*"] if definition.fields else ["self"]
    for field in definition.fields:
        declared = f"{_escape_keyword(field.name)}: {_render_type(field.type)}"
        lines += [declared, _render_docstring(field.doc)]
        parameters.append(declared if field.required else f"{declared} = ...")
    lines.append(f"def __init__({', '.join(parameters)}) -> None: ...")
    return "\n    ".join([f"class {definition.name}(Model):", *lines])


def _render_parameters(operation: Operation, typed: bool) -> str:
    def render_parameter(field: Field) -> str:
        # An option that is None is left out of the request, and so takes the core's own default.
        default = () if field.default == [] else field.default
        default = default if isinstance(default, str | int | float | tuple) else None
        widened = not field.required and default is None and not field.type.nullable
        annotation = (
            f": {_render_type(field.type, ('Sequence', 'Mapping'))}{' | None' if widened else ''}" if typed else ""
        )
        suffix = "" if field.required else f"{' = ' if typed else '='}{_render_literal(default)}"
        return f"{_escape_keyword(field.name)}{annotation}{suffix}"

    options = ["*", *map(render_parameter, operation.options)] if operation.options else []
    return ", ".join(["self", *map(render_parameter, operation.positional), *options])
