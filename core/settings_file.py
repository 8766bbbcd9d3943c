"""Read Trimtab's config.yaml, and say what is wrong with it in the operator's terms."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.settings import Settings
from trimtab.core.text.bounded_yaml import parse_mapping
from trimtab.core.text.files import plain, read_text


def settings_in(path: Path, defaults: Mapping[str, Mapping[str, Any]]) -> Settings:
    """`defaults` are the host's, by section. Raises Unreadable."""
    given = _given(parse_mapping(plain(read_text(path) or ""), path))
    for name, section in defaults.items():
        if isinstance(own := given.get(name, {}), dict):
            given[name] = {**section, **own}
    try:
        return msgspec.convert(given, Settings, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Unreadable(path, _explained(str(error))) from error


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    """A setting that is left empty has its default."""
    return {
        name: _given(value) if isinstance(value, dict) else value for name, value in fields.items() if value is not None
    }


def _explained(message: str) -> str:
    cause, _, where = message.partition(" - at `$.")
    where = where.removesuffix("`")
    section = getattr(Settings(), where, None) if where else Settings()
    if (unknown := re.search("unknown field (`.*`)", cause)) and isinstance(section, msgspec.Struct):
        cause = f"there is no setting {unknown[1]}, only {', '.join(section.__struct_fields__)}"
    return f"in `{where}`, {cause[0].lower()}{cause[1:]}" if where else cause
