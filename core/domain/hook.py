"""A tool call that the agent is about to make, as its hook sees it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from trimtab.core.domain.conversations import Signal
from trimtab.core.domain.staged import EntryWrite, SkillWrite


class Hook(Protocol):
    home: Path
    state: Path  # Trimtab's folder, inside the home
    options: Sequence[str]  # the global ones, besides --home, that the agent must run it with

    def writes(self, payload: bytes) -> Iterator[EntryWrite | SkillWrite]: ...

    def signal(self, payload: bytes) -> Signal | None:
        """What the call says of the agent's activity."""

    def is_pinned(self, skill: str) -> bool: ...

    def text_of(self, skill: str, file: str) -> str:
        """Empty if there is no such file."""

    def answer(self, refusal: str | None) -> str: ...

    def setup(self, command: str) -> str:
        """What to paste into the host's config."""

    @property
    def advice(self) -> str:
        """Where to paste it, unless that says so in comments."""
