"""Scan what is already on disk."""

import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.findings import Finding, Severity
from trimtab.core.domain.memory import MemoryFile
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.scanner import findings, new_finding, readable
from trimtab.core.skills.package import list_files
from trimtab.core.text.cache import WORTH_KEEPING, Revision, is_settled, revision_of
from trimtab.core.text.files import MAX_TEXT_BYTES, plain, read_bytes
from trimtab.core.workspace import Workspace

_SNIFFED = 1024  # bytes that tell whether a file is text


class DiskScanner:
    """Reads again only the files that have changed.

    `progress` is told the share that is done before each, and may raise to stop the scan.
    """

    def __init__(self, progress: Callable[[float], None] = lambda share: None) -> None:
        self._progress = progress
        self._known: dict[str, tuple[Revision, list[Finding]]] = {}
        self._clean: dict[str, Revision] | None = None  # as the cache has it, which holds no finding's text

    def home(self, workspace: Workspace, snapshot: Snapshot) -> list[Finding]:
        """Memory, the memory bank, and every file of every live skill. The worst come first."""
        home = workspace.host.home
        notes = [*(file.path for file in snapshot.memory), *([snapshot.bank.folder] if snapshot.memory else [])]
        roots = list(map(workspace.host.places.locate, notes))
        roots += [skill.folder for skill in snapshot.skills if skill.live]
        if self._clean is None:
            self._clean = workspace.cache.load("clean", dict[str, Revision]) or {}
            self._known = {file: (revision, []) for file, revision in self._clean.items()} | self._known
        try:
            by_file = self._by_file([root for root in roots if root.exists()], home)
            self._known = {file: known for file, known in self._known.items() if file in by_file}
        finally:  # a scan that is stopped goes on from there
            clean = {file: at for file, (at, some) in self._known.items() if at and not some and file.isprintable()}
            if len(clean) >= WORTH_KEEPING and clean != self._clean:
                workspace.cache.store("clean", clean)
                self._clean = clean
        hidden = [finding for file in snapshot.memory for finding in _hidden(workspace, file)]
        return _worst_first([*by_file.values(), hidden])

    def paths(self, roots: Sequence[Path], base: Path | None = None) -> list[Finding]:
        """Paths under `base` are given relative to it. A link inside a folder is read only if it leads to a file."""
        return _worst_first(self._by_file(roots, base).values())

    def _by_file(self, roots: Sequence[Path], base: Path | None) -> dict[str, list[Finding]]:
        found: dict[str, list[Finding]] = {}
        for n, root in enumerate(roots):
            try:
                files = [root / name for name, _ in list_files(root)] if root.is_dir() else [root]
            except Unreadable as error:
                files, found[error.path] = [], [_unscanned(error.path, error.cause)]
            for file in files:
                shown = str(file).removeprefix(f"{base}/") if base else str(file)
                found[shown] = self._file(file, shown, n / len(roots))
        return found

    def _file(self, file: Path, shown: str, done: float) -> list[Finding]:
        try:
            status = file.stat()
        except OSError:
            return []  # a broken link has no text
        revision = revision_of(status)
        if self._known.get(shown, (None,))[0] != revision:
            self._progress(done)
            trusted = revision if is_settled(revision) else ()
            self._known[shown] = trusted, _scan(file, shown) if stat.S_ISREG(status.st_mode) else []
        return self._known[shown][1]


def line_of(file: MemoryFile, entry: str) -> int:
    if spot := file.spots.get(entry):
        return spot.first
    source = plain(file.source)
    start = f"\n{source}\n".find(f"\n{entry}\n")
    return source.count("\n", 0, start if start >= 0 else max(source.find(entry), 0)) + 1


def _worst_first(found: Iterable[list[Finding]]) -> list[Finding]:
    return sorted(chain.from_iterable(found), key=lambda finding: finding.severity.rank)


def _scan(file: Path, shown: str) -> list[Finding]:
    try:
        with file.open("rb") as stream:
            if readable(stream.read(_SNIFFED)) is None and file.suffix.lower() != ".md":
                return []
        text = readable(read_bytes(file, MAX_TEXT_BYTES) or b"")
    except (Unreadable, OSError) as error:
        return [_unscanned(shown, error.cause if isinstance(error, Unreadable) else str(error.strerror))]
    return [_unscanned(shown, "not UTF-8 text")] if text is None else findings(text, shown)


def _unscanned(path: str, cause: str) -> Finding:
    return new_finding("not-scanned", Severity.MEDIUM, path, f"It could not be scanned: {cause}.", path)


def _hidden(workspace: Workspace, file: MemoryFile) -> Iterator[Finding]:
    """The host has a filter of its own, which also trips on harmless text."""
    for entry in file.entries:
        if why := workspace.host.blocked(entry):
            message = f"The model never sees this entry: {why}."
            line, quote = line_of(file, entry), excerpt(entry, 200)
            yield new_finding("hidden-by-host", Severity.MEDIUM, file.where, message, entry, line, quote)
