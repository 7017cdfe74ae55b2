"""Generates the Node package's type declarations and its operations table."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import product

from .schema import Api, Definition, Field, Operation, Type, to_pascal_case

SCALARS = {"integer": "number"}


def render_operations(api: Api) -> str:
    rows = []
    for operation in api.operations:
        positional = [field.name for field in operation.positional]
        options = {_to_camel_case(field.name): field.name for field in _get_option_fields(operation)}
        row = {"name": operation.name, "positional": positional, "options": options}
        rows.append(f'  "{_to_camel_case(operation.name)}": {json.dumps(row)}')
    return "{\n" + ",\n".join(rows) + "\n}\n"


def render_types(api: Api) -> str:
    def format_input_name(name: str) -> str:
        """Input types may omit fields that outputs always include, so they get a separate name."""
        alias = api.inputs[name].alias
        is_choice = alias and all(part.kind == "literal" for part in alias.parts)
        return f"{name}Input" if name in api.outputs and not is_choice else name

    blocks = [_render_definition(definition, str) for definition in api.outputs.values()]
    blocks += [
        _render_definition(item, format_input_name)
        for item in api.inputs.values()
        if format_input_name(item.name) not in api.outputs
    ]
    for operation in filter(_get_option_fields, api.operations):
        lines = [
            line
            for field in _get_option_fields(operation)
            for line in _render_field(field, _to_camel_case(field.name), format_input_name)
        ]
        blocks.append(
            _render_interface(
                f"The options of `{_to_camel_case(operation.name)}`.", _format_options_name(operation), lines
            )
        )
    methods = [line for operation in api.operations for line in _render_methods(operation, format_input_name)]
    blocks.append(_render_interface("Each `Async` form runs in the thread pool.", "Operations", methods))
    return "".join(f"\n{block}\n" for block in blocks)


def _to_camel_case(name: str) -> str:
    return name[0] + to_pascal_case(name)[1:]


def _get_option_fields(operation: Operation) -> list[Field]:
    """Returns the fields of the options object, which include optional positional arguments."""
    return [*(field for field in operation.positional if not field.required), *operation.options]


def _format_options_name(operation: Operation) -> str:
    return f"{to_pascal_case(operation.name)}Request"


def _render_type(type_: Type, format_name: Callable[[str], str]) -> str:
    parts = [_render_type(part, format_name) for part in type_.parts]
    match type_.kind:
        case "named":
            return format_name(type_.value)
        case "literal":
            return json.dumps(type_.value)
        case "union":
            return " | ".join(parts)
        case "array":
            return f"({parts[0]})[]" if " " in parts[0] else f"{parts[0]}[]"
        case "tuple":
            return f"[{', '.join(parts)}]"
        case "map":
            return f"Record<string, {parts[0]}>"
    return SCALARS.get(type_.kind, type_.kind)


def _render_comment(doc: str) -> list[str]:
    # A glob such as `**/*.md` would end the comment.
    return ["/** " + doc.replace("*/", "*\\/") + " */"] if doc else []


def _render_field(field: Field, name: str, format_name: Callable[[str], str]) -> list[str]:
    key = name if name.isidentifier() else json.dumps(name)
    return [
        *_render_comment(field.doc),
        f"{key}{'' if field.required else '?'}: {_render_type(field.type, format_name)};",
    ]


def _render_interface(doc: str, name: str, lines: list[str]) -> str:
    return "\n".join([*_render_comment(doc), f"export interface {name} {{", *(f"  {line}" for line in lines), "}"])


def _render_definition(definition: Definition, format_name: Callable[[str], str]) -> str:
    name = format_name(definition.name)
    if definition.alias:
        return "\n".join(
            [*_render_comment(definition.doc), f"export type {name} = {_render_type(definition.alias, format_name)};"]
        )
    lines = [f'{definition.tag[0]}: "{definition.tag[1]}";'] if definition.tag else []
    lines += [line for field in definition.fields for line in _render_field(field, field.name, format_name)]
    return _render_interface(definition.doc, name, lines)


def _render_methods(operation: Operation, format_name: Callable[[str], str]) -> Iterator[str]:
    def render_parameters(positional: Iterable[Field]) -> str:
        listed = [f"{_to_camel_case(field.name)}: {_render_type(field.type, format_name)}" for field in positional]
        needed = any(field.required for field in operation.options)
        options = (
            [f"options{'' if needed else '?'}: {_format_options_name(operation)}"]
            if _get_option_fields(operation)
            else []
        )
        return ", ".join(listed + options)

    required = (field for field in operation.positional if field.required)
    overloads = dict.fromkeys([render_parameters(operation.positional), render_parameters(required)])
    name, response = _to_camel_case(operation.name), _render_type(operation.response, str)
    for (form, result), overload in product([(name, response), (f"{name}Async", f"Promise<{response}>")], overloads):
        yield from _render_comment(operation.doc)
        yield f"{form}({overload}): {result};"
