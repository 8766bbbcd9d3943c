"""The agent's changes, entry by entry and skill by skill, out of the versions that have been seen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from difflib import SequenceMatcher
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import filterfalse, groupby, pairwise
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.change import Change
from trimtab.core.domain.curator import LedgerRow
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.memory import Target
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.steps import FileState, PutFile
from trimtab.core.history.git_log import Committed, committed_versions
from trimtab.core.hosts.capabilities import HasCurator
from trimtab.core.journal.versions import KnownFiles, Observation, Version, apply_observation, same_content
from trimtab.core.memory.formats import Document
from trimtab.core.safety.display import excerpt
from trimtab.core.text.file_names import has_litter
from trimtab.core.text.files import decode, digest
from trimtab.core.text.words import terms
from trimtab.core.workspace import Workspace

_REWORDED = 0.5  # the share of the shorter entry's words that the other must have
_MAX_PAIRED = 200
UNCOMMITTED = "uncommitted"


class EventKind(StrEnum):
    ADDED = "added"
    REWORDED = "reworded"
    REMOVED = "removed"
    CREATED = "created"
    CHANGED = "changed"
    GONE = "took away"


class Event(Struct, frozen=True):
    """Something that was not Trimtab's doing. It happened between `since` and `seen`, probably `at`.

    For an entry, `path` is its file, and for a skill its folder. Both are relative to the home.
    """

    id: str
    at: datetime
    since: datetime
    seen: datetime
    what: EventKind
    path: str
    target: Target | None = None
    before: str = ""
    after: str = ""
    among: int = 0  # how many entries, or skills, there were before
    steps: tuple[PutFile, ...] = ()
    ledger: LedgerRow | None = None
    earlier: Document | None = None  # the file that an entry went from
    commit: str = ""  # if it is known from git's log

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def summary(self) -> str:
        if self.target is None:
            return f"{'Removed' if self.what is EventKind.GONE else self.what.capitalize()} the skill {self.name}"
        joint = {EventKind.ADDED: "to", EventKind.REMOVED: "from"}.get(self.what, "in")
        return f"{self.what.capitalize()} {joint} {self.name}: “{excerpt(self.after or self.before)}”"


class EntryAge(Struct, frozen=True):
    since: datetime
    at_least: bool  # it was there when the record began


class AgentHistory:
    def __init__(self, workspace: Workspace, observations: Sequence[Observation] | None = None) -> None:
        self._workspace, self._targets = workspace, workspace.host.layout.memory_paths
        try:
            self.observations = workspace.versions.read() if observations is None else observations
        except Unreadable:
            self.observations = []  # looking reports it

    @cached_property
    def events(self) -> list[Event]:
        """Oldest first: those in git's log from before the record began, and then the recorded ones."""
        return [*self._from_git(), *self.recorded]

    @cached_property
    def recorded(self) -> list[Event]:
        """Oldest first, with what only the host's own ledger has."""
        found, known = list[Event](), KnownFiles()
        for n, observation in enumerate(self.observations):
            if n and not observation.changes:
                since = self.observations[n - 1].at
                found += self._between(known, observation, since, n if observation.at == since else 0)
            apply_observation(known, observation)
        return sorted(self._with_ledger(found), key=lambda event: event.at)

    @cached_property
    def ages(self) -> dict[str, EntryAge]:
        """By `age_key`. An entry that goes and comes back keeps its age."""
        ages: dict[str, EntryAge] = {}
        for versions in self._committed.values():
            for n, version in enumerate(versions):
                for key in map(age_key, version.document.entries):
                    ages.setdefault(key, EntryAge(version.at, n == 0))
        for n, _, observation, document in self._memory():
            seen = max(observation.at, self.observations[0].at)  # a time before the record began is a wrong clock's
            for key in map(age_key, document.entries):
                ages.setdefault(key, EntryAge(observation.ages.get(key, seen), n == 0))
        return ages

    def first_seen(self) -> dict[str, datetime]:
        latest = {target: document for _, target, _, document in self._memory()}
        return {key: self.ages[key].since for document in latest.values() for key in map(age_key, document.entries)}

    def trend(self, target: Target) -> list[tuple[datetime, int]]:
        committed = (versions for path, versions in self._committed.items() if self._targets[path] is target)
        points = [(version.at, version.document.chars) for versions in committed for version in versions]
        points += [
            (observation.at, document.chars) for _, which, observation, document in self._memory() if which is target
        ]
        return [next(run) for _, run in groupby(points, lambda point: point[1])]

    @cached_property
    def _committed(self) -> dict[str, list[Committed]]:
        """Once the record's oldest part has been let go, git would pass off Trimtab's own trims as the agent's."""
        first = self.observations[0] if self.observations else None
        began = first.at if first else self._workspace.clock()
        return {
            path: [version for version in committed_versions(self._workspace, path) if version.at < began]
            for path in (() if first and (first.ages or first.changes) else self._targets)
        }

    def _from_git(self) -> list[Event]:
        """The last step is from the last commit to the file as Trimtab first saw it."""
        found = list[Event]()
        for path, versions in self._committed.items():
            target, first = self._targets[path], self.observations[0] if self.observations else None
            seen = self._document(target, first.files[path]) if first and path in first.files else None
            last = [Committed(UNCOMMITTED, first.at, seen)] if first and seen is not None else []
            for old, new in pairwise([*versions, *last]):
                found += _between_commits(path, target, old, new)
        return sorted(found, key=lambda event: event.at)

    def growth(self, target: Target, since: datetime) -> int:
        """The characters that the agent has added to a file, less those that it took out. Trims do not count."""
        own = (event for event in self.events if event.target is target and event.at > since)
        return sum(len(event.after) - len(event.before) for event in own)

    def _memory(self) -> Iterator[tuple[int, Target, Observation, Document]]:
        for n, observation in enumerate(self.observations):
            for path, target in self._targets.items():
                if path in observation.files and (document := self._document(target, observation.files[path])):
                    yield n, target, observation, document

    def _document(self, target: Target, version: Version | None) -> Document | None:
        return _parsed(self._workspace, target, version.blob) if version else self._workspace.host.document(target, "")

    def _between(self, known: KnownFiles, observation: Observation, since: datetime, order: int) -> Iterator[Event]:
        """`order` tells apart observations that have the same time."""
        changed = {path: new for path, new in observation.files.items() if not same_content(new, known.get(path))}
        folders: dict[str, list[str]] = {}
        for path in filterfalse(has_litter, changed):  # which earlier releases recorded
            above = map(str, PurePosixPath(path).parents)
            skills = (folder for folder in above if (file := f"{folder}/{SKILL_FILE}") in known or file in changed)
            if subject := path if path in self._targets else next(skills, None):
                folders.setdefault(subject, []).append(path)
        for subject, paths in folders.items():
            times = [new.written for path in paths if (new := changed[path]) and new.written]
            at = max((time for time in times if since <= time <= observation.at), default=observation.at)
            event = Event("", at, since, observation.at, EventKind.CHANGED, subject)
            if target := self._targets.get(subject):
                was, now = (self._document(target, version) for version in (known.get(subject), changed[subject]))
                events = (
                    list(_of_entries(replace(event, target=target), was, now))
                    if was is not None and now is not None
                    else []
                )
            else:
                steps = tuple(PutFile(path, _state(known.get(path)), _state(changed[path])) for path in paths)
                is_gone = _what(subject, steps) is EventKind.GONE
                among = sum(path.endswith(f"/{SKILL_FILE}") for path in known) if is_gone else 0
                events = [replace(event, what=_what(subject, steps), steps=steps, among=among)]
            for n, earlier in enumerate(events):
                yield replace(earlier, id=digest(f"{observation.at} {subject} {n} {order}".encode())[:8])

    def _with_ledger(self, events: list[Event]) -> list[Event]:
        """A row that led to a version which we saw names its source. Any other row is an event of its own."""
        host = self._workspace.host
        rows = host.curator_history().ledger() if isinstance(host, HasCurator) else []
        by_result = {
            (step.path, step.after and step.after.blob): n for n, event in enumerate(events) for step in event.steps
        }
        for row in rows:
            results = ((step.path, step.after and step.after.blob) for step in row.steps)
            seen = next((by_result[result] for result in results if result in by_result), None)
            if seen is not None and events[seen].since <= row.at <= events[seen].seen:
                events[seen] = replace(events[seen], ledger=row)
                continue
            folder = f"{self._workspace.host.layout.skills_folder}/{row.skill}"
            if row.steps:
                above = PurePosixPath(row.steps[0].path).parents
                folder = str(
                    next((parent for parent in above if parent.name == row.skill.rpartition("/")[2]), above[0])
                )
            events.append(
                Event(row.id, row.at, row.at, row.at, _what(folder, row.steps), folder, steps=row.steps, ledger=row)
            )
        return events


def timeline(events: Sequence[Event], changes: Sequence[Change]) -> list[Change | Event]:
    """Newest first."""
    both: list[Change | Event] = [*events, *changes]
    return sorted(both, key=lambda change: change.at)[::-1]


def age_key(entry: str) -> str:
    return digest(entry.encode())[:12]


@lru_cache(maxsize=1024)
def _between_commits(path: str, target: Target, old: Committed, new: Committed) -> list[Event]:
    event = Event("", new.at, old.at, new.at, EventKind.CHANGED, path, target, commit=new.commit)
    events = enumerate(_of_entries(event, old.document, new.document))
    return [replace(event, id=digest(f"{old.commit} {new.commit} {path} {n}".encode())[:8]) for n, event in events]


def _of_entries(event: Event, old: Document, new: Document) -> Iterator[Event]:
    event = replace(event, among=len(old.entries))
    kept = set(old.entries) & set(new.entries)
    gone, come = ([entry for entry in document.entries if entry not in kept] for document in (old, new))
    successors, swapped = _successors(gone, come), _swapped(old.entries, new.entries)
    for entry, successor in zip(gone, successors, strict=True):
        if not successor and swapped.get(entry) in come:
            come.remove(successor := swapped[entry])
        what = EventKind.REWORDED if successor else EventKind.REMOVED
        yield replace(event, what=what, before=entry, after=successor, earlier=old)
    yield from (replace(event, what=EventKind.ADDED, after=entry) for entry in come)


def _successors(gone: Sequence[str], come: list[str]) -> list[str]:
    """For each entry that went, the new one that says it in other words, which is taken out of `come`; or nothing.

    Words that many of them have, as entries in one form do, count for nothing.
    """
    words = {entry: set(terms(entry)) for entry in (*gone, *come)}
    common = {word for word, times in Counter(word for each in words.values() for word in each).items() if times > 3}
    found = []
    for old in (words[entry] - common for entry in gone):
        candidates = {entry: words[entry] - common for entry in come[:_MAX_PAIRED]}
        shares = {entry: len(old & new) / max(min(len(old), len(new)), 1) for entry, new in candidates.items()}
        best = max(shares, key=shares.__getitem__, default="")
        found.append(come.pop(come.index(best)) if best and shares[best] >= _REWORDED else "")
    return found


def _swapped(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Each entry whose place one other has taken, as it does when the agent replaces it, whatever their words."""
    edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return {old[a]: new[c] for tag, a, b, c, d in edits if tag == "replace" and b - a == d - c == 1}


def _state(version: Version | None) -> FileState | None:
    return version.state if version else None


def _what(folder: str, steps: Sequence[PutFile]) -> EventKind:
    own = next((step for step in steps if step.path == f"{folder}/{SKILL_FILE}"), None)
    if own is None or (own.before and own.after):
        return EventKind.CHANGED
    return EventKind.CREATED if own.after else EventKind.GONE


@lru_cache(maxsize=4096)
def _parsed(workspace: Workspace, target: Target, blob: str) -> Document | None:
    try:
        return workspace.host.document(target, decode(workspace.state.blob(blob), blob))
    except Unreadable:
        return None
