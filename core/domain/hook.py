"""A tool call that the agent is about to make, as its hook sees it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from trimtab.core.domain.conversations import Signal
from trimtab.core.domain.staged import EntryWrite, SkillWrite


class Hook(Protocol):
    home: Path
    state_folder: str

    def writes(self, payload: bytes) -> Iterator[EntryWrite | SkillWrite]: ...

    def signal(self, payload: bytes) -> Signal | None:
        """What the call says of the agent's activity."""

    def is_pinned(self, skill: str) -> bool: ...

    def text_of(self, skill: str, file: str) -> str:
        """Empty if there is no such file."""

    def answer(self, refusal: str | None) -> str: ...

    def setup(self, command: str) -> str:
        """What to paste into the host's config, with the instructions as comments."""
