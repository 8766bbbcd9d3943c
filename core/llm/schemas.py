"""Records as JSON schemas, and a model's answer as a record."""

import json
import re
from typing import Any, TypeVar

import msgspec

from trimtab.core.domain.errors import BadAnswer

T = TypeVar("T")
_MAX_ROWS = 16
_MAX_REASON = 200
_OPENING = re.compile(r'\{\s*["}]')
_MAX_OBJECTS = 200


def schema_of(kind: type) -> dict[str, Any]:
    """Build a schema without references or titles, which not every server takes."""
    (root,), definitions = msgspec.json.schema_components([kind], ref_template="{name}")

    def inlined(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(inlined, value))
        if not isinstance(value, dict):
            return value
        fields = definitions[value["$ref"]] if "$ref" in value else value
        return {name: inlined(inner) for name, inner in fields.items() if name not in ("title", "default")}

    return dict(inlined(root))


def bounded(schema: dict[str, Any], rows: int | None) -> dict[str, Any]:
    """Cap the lengths in a schema, since a small model repeats itself without end. `rows` caps top-level lists."""
    if schema.get("type") == "array":
        return schema | {"items": bounded(schema["items"], None), "minItems": 0, "maxItems": rows or _MAX_ROWS}
    if "anyOf" in schema:
        return schema | {"anyOf": [bounded(choice, rows) for choice in schema["anyOf"]]}
    fields = {
        name: field | {"maxLength": _MAX_REASON} if name in ("reason", "why", "about") else bounded(field, rows)
        for name, field in schema.get("properties", {}).items()
    }
    return schema | {"properties": fields} if fields else schema


def parsed(text: str, kind: type[T]) -> T:
    return converted(object_in(text, kind), kind)


def converted(fields: dict[str, Any], kind: type[T]) -> T:
    try:  # by way of JSON, so that NaN and half a surrogate pair are refused
        return msgspec.json.decode(json.dumps(fields), type=kind, strict=False)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise _malformed(str(error)) from error


def object_in(text: str, kind: type) -> dict[str, Any]:
    """Find the longest JSON object that could be of this kind, among any reasoning, code fences and remarks."""
    text = text.rpartition("</think>")[2]
    names = set(getattr(kind, "__struct_encode_fields__", ()))
    found: list[tuple[bool, int, dict[str, Any] | json.JSONDecodeError]] = []
    position = 0
    while len(found) < _MAX_OBJECTS and (opening := _OPENING.search(text, position)):
        start = opening.start()
        try:
            fields, position = json.JSONDecoder(strict=False).raw_decode(text, start)
            found.append((not names.isdisjoint(fields), position - start, fields))
        except json.JSONDecodeError as error:
            position = max(error.pos, start + 1)  # a piece of a broken answer must not pass for the whole
            found.append((any(f'"{name}"' in text[start:position] for name in names), position - start, error))
        except (RecursionError, ValueError) as error:
            raise _malformed("it is nested too deeply, or has a number that is too long") from error
    if not found:
        raise _malformed("it has no JSON object")
    *_, best = max(found, key=lambda candidate: candidate[:2])
    if isinstance(best, json.JSONDecodeError):
        raise _malformed(f"its JSON is broken or incomplete at line {best.lineno}, column {best.colno}")
    return best


def _malformed(cause: str) -> BadAnswer:
    return BadAnswer(f"The model's answer is malformed: {cause[:200]}.")
