"""Scan what is already on disk."""

import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from trimtab.core.audit.stock_skills import with_set_aside
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.findings import Finding, Severity
from trimtab.core.domain.memory import MemoryFile
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.scanner import Hit, as_findings, hits_in, new_finding, readable
from trimtab.core.skills.package import list_files
from trimtab.core.text.cache import WORTH_KEEPING, Revision, is_settled, revision_of
from trimtab.core.text.file_names import is_litter
from trimtab.core.text.files import MAX_TEXT_BYTES, plain, read_bytes
from trimtab.core.workspace import Workspace

_SNIFFED = 1024  # bytes that tell whether a file is text
_CACHE = "scanned"
_Scans = dict[str, tuple[Revision, list[Hit]]]


class DiskScanner:
    """Scans again only the files that have changed.

    `progress` is told the share that is done before each, and may raise to stop the scan.
    """

    def __init__(self, progress: Callable[[float], None] = lambda share: None) -> None:
        self._progress = progress
        self._scans: _Scans = {}
        self._cached: _Scans | None = None
        self._findings: dict[str, tuple[Revision, list[Finding]]] = {}

    def home(self, workspace: Workspace, snapshot: Snapshot, archive: bool = False) -> list[Finding]:
        """Memory, the memory bank, and every file of every live skill, or of the archive too. The worst come first."""
        if self._cached is None:
            self._cached = workspace.cache.load(_CACHE, _Scans) or {}
            self._scans = self._cached | self._scans
        try:
            by_file = self._by_file(scanned_roots(workspace, snapshot, archive), workspace.host.home)
            self._scans = {file: scan for file, scan in self._scans.items() if file in by_file}
            self._findings = {file: found for file, found in self._findings.items() if file in by_file}
        finally:  # a scan that is stopped goes on from there
            kept = {file: scan for file, scan in self._scans.items() if file.isprintable()}
            if len(kept) >= WORTH_KEEPING and kept != self._cached:
                workspace.cache.store(_CACHE, kept)
                self._cached = kept
        hidden = [finding for file in snapshot.memory for finding in _hidden(workspace, file)]
        return with_set_aside(workspace.host, snapshot, _worst_first([*by_file.values(), hidden]))

    def paths(self, roots: Sequence[Path], base: Path | None = None) -> list[Finding]:
        """Paths under `base` are given relative to it. A link inside a folder is read only if it leads to a file."""
        return _worst_first(self._by_file(roots, base).values())

    def _by_file(self, roots: Sequence[Path], base: Path | None) -> dict[str, list[Finding]]:
        found: dict[str, list[Finding]] = {}
        for n, root in enumerate(roots):
            try:
                files = files_in(root)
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
        if self._findings.get(shown, (None,))[0] != revision:
            self._progress(done)
            trusted = revision if is_settled(revision) else ()
            self._findings[shown] = trusted, self._read(file, shown, trusted) if stat.S_ISREG(status.st_mode) else []
        return self._findings[shown][1]

    def _read(self, file: Path, shown: str, revision: Revision) -> list[Finding]:
        """The cache says where the hits are, and holds none of their text."""
        scanned_at, hits = self._scans.get(shown, (None, []))
        if scanned_at == revision and not hits:
            return []
        try:
            text = text_of(file)
            if scanned_at != revision or revision != revision_of(file.stat()):
                hits = hits_in(text)
        except (Unreadable, OSError) as error:
            return [_unscanned(shown, error.cause if isinstance(error, Unreadable) else str(error.strerror))]
        if revision:
            self._scans[shown] = revision, hits
        return as_findings(hits, text, shown)


def scanned_roots(workspace: Workspace, snapshot: Snapshot, archive: bool) -> list[Path]:
    notes = [*(file.path for file in snapshot.memory), *([snapshot.bank.folder] if snapshot.memory else [])]
    skills = (skill.folder for skill in snapshot.skills if skill.live or archive)
    return [root for root in (*map(workspace.host.places.locate, notes), *skills) if root.exists()]


def files_in(root: Path) -> list[Path]:
    """Any file can be given a name like a system's litter, and the agent can still read or run it."""
    return [root / name for name, _ in list_files(root, litter=True)] if root.is_dir() else [root]


def text_of(file: Path) -> str:
    """Empty for a binary file, such as a picture."""
    with file.open("rb") as stream:
        if readable(stream.read(_SNIFFED)) is None and (file.suffix.lower() != ".md" or is_litter(file.name)):
            return ""
    if (text := readable(read_bytes(file, MAX_TEXT_BYTES) or b"")) is None:
        raise Unreadable(file, "not UTF-8 text")
    return text


def line_of(file: MemoryFile, entry: str) -> int:
    if spot := file.spots.get(entry):
        return spot.first
    source = plain(file.source)
    start = f"\n{source}\n".find(f"\n{entry}\n")
    return source.count("\n", 0, start if start >= 0 else max(source.find(entry), 0)) + 1


def _worst_first(found: Iterable[list[Finding]]) -> list[Finding]:
    return sorted(chain.from_iterable(found), key=lambda finding: finding.severity.rank)


def _unscanned(path: str, cause: str) -> Finding:
    return new_finding("not-scanned", Severity.MEDIUM, path, f"It could not be scanned: {cause}.", path)


def _hidden(workspace: Workspace, file: MemoryFile) -> Iterator[Finding]:
    """The host has a filter of its own, which also trips on harmless text."""
    for entry in file.entries:
        if why := workspace.host.blocked(entry):
            message = f"The model never sees this entry: {why}."
            line, quote = line_of(file, entry), excerpt(entry, 200)
            yield new_finding("hidden-by-host", Severity.MEDIUM, file.where, message, entry, line, quote)
