"""How much of each workspace file OpenClaw puts into the prompt. Sizes are in UTF-16 units."""

from contextlib import suppress
from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.text.files import plain, read_text, utf16_length, utf16_start

PER_FILE, TOTAL, USER = 20_000, 60_000, 4000
ORDER = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md")
_LEAST = 64  # with less of the total left, no further file is loaded
_MISSING = 23  # the note that stands for one of the first three files, without its path
_MARKER, _SHORT_MARKER, _WORTH_A_MARKER = 78, 15, 16  # what stands in the cut, without its names and numbers


def room_left(workspace: Path, per_file: int, total: int) -> dict[str, int]:
    """What is left of the total when each file's turn comes."""
    left = {}
    for name in ORDER:
        left[name] = total = total if total >= _LEAST else 0
        with suppress(Unreadable):
            text = read_text(workspace / name)
            absent = (_MISSING + utf16_length(str(workspace / name))) * (name in ORDER[:3])
            size = absent if text is None else utf16_length(text.rstrip())
            total -= min(size, per_file, total, USER if name == "USER.md" else size)
    return left


def kept(size: int, name: str, allowance: int) -> tuple[int, int]:
    """How much of the head and of the tail the model gets, of a file that is over its allowance."""
    full = _MARKER + 2 * len(name) + len(str(size))
    marker = full if allowance - full - 2 >= _WORTH_A_MARKER else _SHORT_MARKER + len(str(size))
    head = tail = 0
    for _ in range(3):
        room = max(allowance - marker - len(f"{head}{tail}"), 0)
        head, tail = room * 3 // 4, room // 4
    return head, max(tail - max(head + tail + marker + len(f"{head}{tail}") - allowance, 0), 0)


def unseen_lines(source: str, name: str, allowance: int) -> tuple[int, int] | None:
    text = source.rstrip()
    if (size := utf16_length(text)) <= allowance:
        return None
    head, tail = kept(size, name, allowance)
    start, end = len(utf16_start(text, head)), len(utf16_start(text, size - tail))
    start += len(text[start:end]) - len(text[start:end].lstrip("\r\n"))
    first = plain(text[:start]).count("\n") + 1
    return first, first + plain(text[start:end]).rstrip("\n").count("\n")
