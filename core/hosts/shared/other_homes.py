"""The skills that another home reaches too, whose use there this home's records know nothing of."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from trimtab.core.hosts.shared.address import Address
from trimtab.core.hosts.shared.scan import ARCHIVE
from trimtab.core.skills.package import GENERATED, MAX_DEPTH

T = TypeVar("T")


class Reach:
    """Folders, with links resolved, and who reaches each."""

    def __init__(self) -> None:
        self._reached: dict[str, str] = {}
        self._entered: dict[str, str] = {}  # the folders that hold something reached

    def add(self, who: str, folders: Iterable[Path], links: Sequence[str]) -> None:
        self._reached |= dict.fromkeys([*map(os.path.realpath, folders), *links], who)
        self._entered |= {str(above): who for link in links for above in Path(link).parents}

    def sharer(self, real_folder: str) -> str | None:
        folder = real_folder
        while self._reached and folder:
            if who := self._reached.get(folder):
                return who
            folder = folder.rpartition("/")[0]
        return self._entered.get(real_folder)


class OtherHomes:
    """The homes on this machine, by host. Each folder is read once, so make a new one to look again."""

    def __init__(self, finders: Mapping[str, Callable[[], list[Address]]] | None = None) -> None:
        self._finders, self._known = finders or {}, dict[Hashable, Any]()

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """For what several homes would each work out."""
        if key not in self._known:
            self._known[key] = work()
        return cast(T, self._known[key])

    def links(self, folder: Path) -> list[str]:
        return self.once(folder, lambda: list(_link_targets(str(folder))))

    def homes(self, but: str = "") -> list[Address]:
        return [address for host, find in self._finders.items() if host != but for address in self.once(host, find)]

    def reach(self, others: Sequence[Address], own: Sequence[Path], borrowed: Sequence[Path]) -> Reach:
        """A root that two homes have on the same terms is the host's design, and its use is counted for both."""
        reach, holders = Reach(), Counter(root for other in others for root in other.own)
        for other in others:
            roots = [root for root in other.own if root not in own]
            roots += [root for root in other.borrowed if root not in borrowed]
            for root in roots:
                reach.add(
                    other.host if holders[root] > 1 else f"{other.host} · {other.profile}", [root], self.links(root)
                )
        return reach


def _link_targets(folder: str, depth: int = 0) -> Iterator[str]:
    with suppress(OSError):  # what that home cannot read, it cannot use
        for entry in list(os.scandir(folder)):
            if entry.is_symlink():
                yield os.path.realpath(entry.path)
            elif entry.is_dir() and entry.name not in GENERATED and entry.name != ARCHIVE and depth < MAX_DEPTH:
                yield from _link_targets(entry.path, depth + 1)
