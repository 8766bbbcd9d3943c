"""A tool call that the agent is about to make, as its hook sees it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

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


class TerminalCall(Struct, frozen=True):
    conversation: str
    command: str
    start: str  # the folder that a conversation's terminal starts in
    folder: str  # the one that this call asks for, if it does
    variables: Mapping[str, str]
    detached: bool  # it runs in a shell of its own, so later calls do not start where it ends


class GuardsTerminal(ABC):
    """A hook that is also asked before the agent runs a command."""

    @abstractmethod
    def terminal_call(self, payload: bytes) -> TerminalCall | None: ...

    @abstractmethod
    def own_skill(self, file: Path) -> str | None:
        """The name of the skill that holds this real path, if the agent may have written that skill."""

    @abstractmethod
    def is_sandboxed(self) -> bool: ...
