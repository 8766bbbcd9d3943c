"""Read files that somebody else wrote, within limits, and write text back in their style."""

import hashlib
import json
import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from trimtab.core.domain.errors import Unreadable

MEGABYTE = 1024 * 1024
MAX_TEXT_BYTES = 2 * MEGABYTE
MAX_DATA_BYTES = 64 * MEGABYTE
BOM = "\ufeff"
_ESCAPES = {"n": "\n", "r": "\n", "t": " ", '"': '"'}


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_bytes(path: Path, limit: int = MAX_DATA_BYTES) -> bytes | None:
    """The file's bytes, or None if there is no such file. Never blocks on a pipe."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(path, "not a regular file")
        if status.st_size > limit:
            raise Unreadable(path, f"larger than the limit of {limit // MEGABYTE} MB")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unreadable(path, error.strerror or str(error)) from error


def decode(data: bytes, path: object) -> str:
    """Strict UTF-8, with any BOM and line ends left in."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(path, f"not valid UTF-8 (line {line}, byte {error.start}); save it as UTF-8") from error


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str | None:
    data = read_bytes(path, limit)
    return None if data is None else decode(data, path)


def text_or_nothing(path: Path) -> str:
    """For a file that is only a hint."""
    with suppress(Unreadable):
        return read_text(path) or ""
    return ""


def encodable(text: str) -> str:
    """The text with `?` for any half of a surrogate pair, which JSON can spell and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def unescaped(output: str) -> str:
    """A tool's output with its JSON escapes resolved. The output may have been cut short, so it is not parsed."""
    escape = r'\\u([0-9a-fA-F]{4})|\\([nrt"])'
    return re.sub(escape, lambda match: chr(int(match[1], 16)) if match[1] else _ESCAPES[match[2]], output)


def plain(source: str) -> str:
    """The text without its BOM, and with `\\n` line ends."""
    return source.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")


def styled_like(source: str, text: str) -> str:
    """`text` with the BOM and line ends that `source` has."""
    newline = "\r\n" if "\r\n" in source else "\r" if "\r" in source and "\n" not in source else "\n"
    return (BOM if source.startswith(BOM) else "") + text.replace("\n", newline)


def appended(source: str, text: str) -> str:
    """`source` with `text` after its last line, in the line ends that it has."""
    gap = "" if source.endswith(("\n", "\r")) else "\n"
    return source + styled_like(source.removeprefix(BOM), gap + text)


def render_json(data: object, source: str | None, **options: Any) -> str:
    """Indented JSON, with the BOM and line ends of the file that it replaces."""
    source = source or ""
    # Half a surrogate pair cannot be written as UTF-8, so it stays the JSON escape that it was read from.
    text = json.dumps(data, indent=2, **options).encode(errors="backslashreplace").decode()
    return styled_like(source, f"{text}\n" if source.endswith(("\n", "\r")) else text)


def parse_json(source: str, path: object) -> Any:
    try:
        return json.loads(source.removeprefix(BOM), strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(path, f"not valid JSON: {error}") from error


def parse_object(source: str | None, path: object) -> dict[str, Any]:
    """Empty for a file that does not exist."""
    if not isinstance(data := {} if source is None else parse_json(source, path), dict):
        raise Unreadable(path, "should be a JSON object")
    return data


def utf16_length(text: str) -> int:
    """What JavaScript calls a string's length."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def utf16_start(text: str, units: int) -> str:
    """As much of the text's start as fits, in whole characters."""
    return text.encode("utf-16-le", "surrogatepass")[: units * 2].decode("utf-16-le", "ignore")


def mapping(value: object) -> dict[str, Any]:
    """The value if it is a JSON or YAML object, and otherwise an empty dict."""
    return value if isinstance(value, dict) else {}


def whole_lines(text: str, head_end: int, tail_start: int) -> str:
    """The lines that lie wholly before `head_end` or after `tail_start`. Half a sentence can say the opposite."""
    head = text[: head_end + 1].rpartition("\n")[0]
    tail = text[max(tail_start - 1, 0) :].partition("\n")[2]
    return f"{head}\n\n{tail}".strip()
