"""The variables in a host's .env file."""

import io
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.text.files import MAX_TEXT_BYTES, plain, read_bytes


def variables_in(file: Path) -> Mapping[str, str]:
    """Empty if it cannot be read."""
    try:
        return _parsed(source) if (source := read_bytes(file, MAX_TEXT_BYTES)) else {}
    except Unreadable:
        return {}


@lru_cache(maxsize=8)
def _parsed(source: bytes) -> Mapping[str, str]:
    from dotenv import dotenv_values  # slow to load

    found = dotenv_values(stream=io.StringIO(plain(source.decode(errors="replace"))))
    return {name: value for name, value in found.items() if value}
