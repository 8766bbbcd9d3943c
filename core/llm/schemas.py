"""Records as JSON schemas, and a model's answer as a record."""

from typing import Any, TypeVar

import msgspec

from trimtab.core.domain.errors import BadAnswer

T = TypeVar("T")
_MOST_ROWS = 8
_LONGEST_REASON = 200


def schema_of(kind: type) -> dict[str, Any]:
    """Without references or titles, which not every server takes."""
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
    """A small model repeats itself for as long as its server's grammar lets it. `rows` is each list's length."""
    if schema.get("type") == "array":
        return schema | {"items": bounded(schema["items"], None), "minItems": rows or 0, "maxItems": rows or _MOST_ROWS}
    fields = {
        name: one | {"maxLength": _LONGEST_REASON} if name == "reason" else bounded(one, rows)
        for name, one in schema.get("properties", {}).items()
    }
    return schema | {"properties": fields} if fields else schema


def parsed(text: str, kind: type[T]) -> T:
    """Models put their reasoning, a code fence or a remark around the object."""
    text = text.rpartition("</think>")[2]
    if "{" not in text:
        raise BadAnswer("The model's answer is malformed: it has no JSON object.")
    try:
        return msgspec.json.decode(text[text.find("{") : text.rfind("}") + 1], type=kind, strict=False)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise BadAnswer(f"The model's answer is malformed: {str(error)[:200]}.") from error
