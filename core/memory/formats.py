"""What the two formats of memory file have in common."""

from collections.abc import Callable
from typing import Protocol

from trimtab.core.domain.memory import Target


class Document(Protocol):
    """A memory file that is edited entry by entry. Its sizes are as its host counts them."""

    @property
    def entries(self) -> list[str]: ...

    @property
    def chars(self) -> int: ...

    @property
    def lines(self) -> int: ...

    def __contains__(self, entry: str) -> bool: ...

    def quoted(self, entry: str) -> tuple[str, str]:
        """The heading that the entry stands under, and its text with whatever must travel with it."""

    def setting(self, entry: str) -> str:
        """What `restore` needs to put the entry back where it belongs."""

    def restore(self, entry: str, setting: str) -> None: ...

    def add(self, entry: str) -> None: ...

    def replace(self, entry: str, new: str) -> None: ...

    def remove(self, entry: str) -> None: ...

    def repair(self) -> None: ...

    def render(self) -> str: ...


Opener = Callable[[Target, str], Document]
