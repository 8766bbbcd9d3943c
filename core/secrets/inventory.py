"""Each secret of a home, with its places in memory, notes, skills and the archive."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.audit.causes import causes
from trimtab.core.audit.disk_scan import DiskScanner, files_in, scanned_roots
from trimtab.core.changes.decisions import load_decisions
from trimtab.core.changes.redaction import as_text, spellings_of
from trimtab.core.domain.errors import TrimtabError, Unreadable
from trimtab.core.domain.findings import SecretMention
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.alerts import Alert
from trimtab.core.safety.occurrences import occurrences, without_repeats
from trimtab.core.safety.scanner import led_by, readable
from trimtab.core.safety.secret_labels import LABELS
from trimtab.core.safety.secrets import mask
from trimtab.core.text.files import MAX_TEXT_BYTES, read_bytes
from trimtab.core.workspace import Workspace

_LEAD = 500  # characters


class Place(Struct, frozen=True):
    path: str  # as it is stored
    line: int
    lead: str  # what stands before the value on its line


class KnownSecret(Struct, frozen=True):
    """It is `hidden` if it was dismissed, or is only in skills that are as they were installed."""

    mention: SecretMention
    spellings: frozenset[str]
    places: tuple[Place, ...]
    hidden: bool

    @property
    def id(self) -> str:
        return self.mention.id


class Inventory(Struct, frozen=True):
    secrets: list[KnownSecret]  # those that can do the most harm come first
    texts: dict[str, str]  # of the files that hold one, by their stored paths


def inventory(workspace: Workspace, snapshot: Snapshot, scanner: DiskScanner) -> Inventory:
    """The scanner finds each value where it has a label or a known shape. Then it is looked for everywhere else."""
    host, dismissed = workspace.host, load_decisions(workspace)[0].dismissed
    findings = [finding for finding in scanner.home(workspace, snapshot, archive=True) if finding.secrets]
    if not findings:
        return Inventory([], {})
    standing = {value.id for found in findings if found.stands(dismissed) for value in found.secrets} - dismissed
    labelled = dict(_texts(workspace, {host.home / finding.path for finding in findings}))
    mentions = {cause.finding.id: cause.finding.secrets[0] for cause in reversed(causes(map(Alert, findings)))}
    spellings = {secret: spellings_of(secret, labelled.values()) for secret in reversed(mentions)}
    every = set[str]().union(*spellings.values())
    texts = {
        path: text for path, text in _texts(workspace, _files(workspace, snapshot)) if any(v in text for v in every)
    }
    secrets = []
    for secret, values in spellings.items():
        if places := tuple(place for path, text in texts.items() for place in _places(path, text, values)):
            lead = mask(without_repeats(max(places, key=_is_labelled).lead, every))
            mention = replace(mentions[secret], text=led_by(lead))
            secrets.append(KnownSecret(mention, frozenset(values), places, secret not in standing))
    return Inventory(secrets, texts)


def chosen(known: Inventory, ids: Sequence[str]) -> list[KnownSecret]:
    by_id = {secret.id: secret for secret in known.secrets}
    wanted = list(dict.fromkeys(identity.strip().lower() for identity in ids))
    for unknown in (identity for identity in wanted if identity not in by_id):
        raise TrimtabError(f"There is no secret {unknown!r}. See `trimtab secrets`.")
    return [by_id[identity] for identity in wanted]


def _files(workspace: Workspace, snapshot: Snapshot) -> Iterator[Path]:
    for root in scanned_roots(workspace, snapshot, archive=True):
        with suppress(Unreadable):  # the scan reports it
            yield from files_in(root)


def _texts(workspace: Workspace, files: Iterable[Path]) -> Iterator[tuple[str, str]]:
    for file in files:
        with suppress(Unreadable):
            if (data := read_bytes(file, MAX_TEXT_BYTES)) and readable(data) is not None:
                yield workspace.host.places.stored(file), as_text(data)


def _is_labelled(place: Place) -> bool:
    return any(word in place.lead[-40:].lower() for label in LABELS for word in label.words)


def _places(path: str, text: str, values: set[str]) -> Iterable[Place]:
    starts = (start for start, _ in occurrences(text, values))
    found = (
        Place(path, text.count("\n", 0, at) + 1, text[max(at - _LEAD, 0) : at].rpartition("\n")[2]) for at in starts
    )
    return {place.line: place for place in found}.values()
