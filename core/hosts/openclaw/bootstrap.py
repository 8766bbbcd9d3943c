"""The workspace files, besides memory, that OpenClaw puts into every prompt that has the memory."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.hosts.openclaw import caps
from trimtab.core.text.files import plain, read_text, utf16_length, utf16_start, whole_lines

_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md")  # BOOTSTRAP.md is loaded only until the agent is set up
_HEAD_SHARE, _DIGEST_SHARE, _TAIL_SHARE = 0.45, 0.35, 0.15  # of the allowance, in an AGENTS.md that is over it
_MARKERS = 220  # the most that the notes about that cut can take


def loaded_files(workspace: Path, per_file: int, total: int) -> Iterator[tuple[Path, str, bool]]:
    """Each with the part that the model gets, and whether that is less than all of it."""
    left = caps.room_left(workspace, per_file, total)
    for name in _FILES:
        file = workspace / name
        with suppress(Unreadable):
            if not refusal(file) and (source := (read_text(file) or "").rstrip()):
                allowance = min(per_file, left[name])
                yield file, _shown(source, name, allowance), utf16_length(source) > allowance


def refusal(file: Path) -> str | None:
    """Why OpenClaw will not open a workspace file."""
    if os.path.islink(file):
        return "it is a symbolic link, which OpenClaw does not follow. Put the file itself there"
    with suppress(OSError):
        if file.is_file() and file.stat().st_nlink > 1:
            return "it has another hard link, so OpenClaw refuses it. Put a copy there"
    return None


def _shown(text: str, name: str, allowance: int) -> str:
    if (size := utf16_length(text)) > allowance:
        head, tail = _kept_of_agents(allowance) if name == "AGENTS.md" else caps.kept(size, name, allowance)
        text = whole_lines(text, len(utf16_start(text, head)), len(utf16_start(text, size - tail + 1)))
    return plain(text).strip()


def _kept_of_agents(allowance: int) -> tuple[int, int]:
    """Between its head and tail goes a digest of chosen lines. What overflows comes off the tail, then the head."""
    room = max(allowance - int(allowance * _DIGEST_SHARE) - _MARKERS, 0)
    head = min(int(allowance * _HEAD_SHARE), room)
    return head, min(int(allowance * _TAIL_SHARE), room - head)
