"""Parses the JSON Schemas from schemars into a type model that both Python and TypeScript can express."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

Schema = dict[str, Any]

#: In both languages `Error` reads as something to throw, and in TypeScript `Record` is built in.
RENAMED = {"Error": "Problem", "Record": "LogRecord"}


@dataclass(frozen=True)
class Type:
    """`kind` is a JSON type, or `any`, `tuple`, `map`, `union`, `literal` or `named`."""

    kind: str
    parts: tuple[Type, ...] = ()
    #: The value of a literal, or the name of a definition.
    value: str = ""

    @property
    def nullable(self) -> bool:
        return self.kind == "any" or (self.kind == "union" and NULL in self.parts)


NULL = Type("null")


@dataclass(frozen=True)
class Field:
    name: str
    doc: str
    type: Type
    required: bool
    default: object


@dataclass(frozen=True)
class Definition:
    """An object type with `fields`, or an alias of the type `alias`."""

    name: str
    doc: str
    fields: tuple[Field, ...] = ()
    alias: Type | None = None
    #: For a variant of a union: the discriminator field and its value.
    tag: tuple[str, str] | None = None


@dataclass(frozen=True)
class Operation:
    name: str
    doc: str
    positional: tuple[Field, ...]
    options: tuple[Field, ...]
    response: Type


@dataclass(frozen=True)
class Api:
    operations: list[Operation]
    inputs: dict[str, Definition]
    outputs: dict[str, Definition]

    @classmethod
    def read(cls, description: Schema) -> Api:
        inputs, outputs = (
            {
                definition.name: definition
                for name, schema in description[direction].items()
                for definition in _parse_definitions(name, schema)
            }
            for direction in ("inputs", "outputs")
        )
        for name in inputs.keys() | outputs.keys():
            # schemars numbers the types that share a name, in the order that it meets them.
            shapes = {
                tuple(sorted(f.name for f in direction[name].fields))
                for direction in (inputs, outputs)
                if name in direction
            }
            if len(shapes) > 1 or (name.endswith("2") and (name[:-1] in inputs or name[:-1] in outputs)):
                raise ValueError(f'two types are named {name.rstrip("2")}; give one `#[schemars(rename = "...")]`')
        return cls([_parse_operation(row) for row in description["operations"]], inputs, outputs)


def to_pascal_case(name: str) -> str:
    return "".join(word.capitalize() for word in re.split("[-_]", name))


def _extract_doc(schema: Schema) -> str:
    """The first paragraph, on one line and without rustdoc's links."""
    text = " ".join(schema.get("description", "").split("\n\n")[0].split())
    return re.sub(r"\[(`[^`]+`)\](\([^)]*\))?", r"\1", text)


def _parse_type(schema: Schema | bool) -> Type:
    if isinstance(schema, bool):
        return Type("any")
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return Type("named", value=RENAMED.get(name, name))
    if "const" in schema:
        return Type("literal", value=schema["const"])
    kind = schema.get("type", "any")
    choices = schema.get("oneOf") or schema.get("anyOf") or [{"const": value} for value in schema.get("enum", [])]
    if choices := choices or [{**schema, "type": item} for item in kind if isinstance(kind, list)]:
        parts = (_parse_type(choice) for choice in choices)
        flat = (item for part in parts for item in (part.parts if part.kind == "union" else [part]))
        return Type("union", tuple(dict.fromkeys(flat)))
    if "prefixItems" in schema and kind == "array":
        return Type("tuple", tuple(map(_parse_type, schema["prefixItems"])))
    if kind == "array":
        return Type("array", (_parse_type(schema.get("items", True)),))
    if kind == "object":
        return Type("map", (_parse_type(schema.get("additionalProperties", True)),))
    return Type(kind)


def _parse_fields(schema: Schema) -> tuple[Field, ...]:
    """The required fields in the order of their declaration, then the rest by name."""
    required, properties = schema.get("required", []), schema.get("properties", {})
    ordered: dict[str, Schema] = {
        name: {} if properties[name] is True else properties[name] for name in [*required, *sorted(properties)]
    }
    return tuple(
        Field(name, _extract_doc(item), _parse_type(item), name in required, item.get("default"))
        for name, item in ordered.items()
    )


def _find_discriminator(variants: list[Schema]) -> str | None:
    """The field that has a constant value in every variant."""
    constant = [{field.name for field in _parse_fields(item) if field.type.kind == "literal"} for item in variants]
    return min(set.intersection(*constant), default=None) if variants else None


def _parse_definitions(name: str, schema: Schema) -> Iterator[Definition]:
    """Yields a definition for each variant of `schema`, then the definition of `name` itself."""
    name, variants = RENAMED.get(name, name), schema.get("oneOf", [])
    if tag := _find_discriminator(variants):
        definition = []
        for variant in variants:
            value = variant["properties"][tag]["const"]
            fields = tuple(field for field in _parse_fields(schema) + _parse_fields(variant) if field.name != tag)
            definition.append(Definition(to_pascal_case(value) + name, _extract_doc(variant), fields, tag=(tag, value)))
        yield from definition
        yield Definition(
            name, _extract_doc(schema), alias=Type("union", tuple(Type("named", value=v.name) for v in definition))
        )
    elif "properties" in schema and not variants:
        yield Definition(name, _extract_doc(schema), _parse_fields(schema))
    else:
        yield Definition(name, _extract_doc(schema), alias=_parse_type(schema))


def _is_omittable(positional: Field) -> bool:
    """Only a nullable scalar can be omitted: in Node, an object at that position is the options argument."""
    kinds = {part.kind for part in positional.type.parts}
    return not positional.required and "null" in kinds and kinds <= {"null", "string", "integer", "number"}


def _parse_operation(row: Schema) -> Operation:
    if "oneOf" in row["request"] or row["request"].get("type") != "object":
        raise ValueError(f"the request of `{row['name']}` must be a struct")
    fields = {field.name: field for field in _parse_fields(row["request"])}
    positional = tuple(replace(item, required=not _is_omittable(item)) for item in map(fields.pop, row["positional"]))
    doc = _extract_doc({"description": row["doc"]})
    return Operation(row["name"], doc, positional, tuple(fields.values()), _parse_type(row["response"]))
