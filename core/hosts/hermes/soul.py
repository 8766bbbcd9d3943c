"""SOUL.md, the only file besides memory that Hermes loads whatever folder it is started in."""

from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Instructions
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.prompt_filter import blocks_file
from trimtab.core.hosts.shared.cut_text import whole_lines
from trimtab.core.text.files import plain, read_text

_HEAD_SHARE, _TAIL_SHARE = 0.7, 0.2  # of the cap, in a file that is over it


def read_soul(home: Path, cap: int) -> tuple[Instructions, ...]:
    """Nothing if Hermes cannot read the file, or if its filter withholds it."""
    try:
        text = plain((read_text(home / layout.SOUL) or "").strip())
    except Unreadable:
        return ()
    if not text or blocks_file(text):
        return ()
    if len(text) > cap:
        text = whole_lines(text, int(cap * _HEAD_SHARE), len(text) - int(cap * _TAIL_SHARE))
    return (Instructions(layout.SOUL, text),) if text else ()
