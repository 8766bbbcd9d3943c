"""What the audit looks for in memory and skills."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from urllib.parse import quote

from trimtab.core.audit.disk_scan import line_of
from trimtab.core.audit.stock_skills import with_set_aside
from trimtab.core.curator.archive import Archive
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.findings import Finding, Severity
from trimtab.core.domain.intents import AddEntry, EntryIntent, MoveEntry, Place, RemoveEntry
from trimtab.core.domain.memory import Entry, Kind, MemoryFile, Pressure
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.alerts import Alert
from trimtab.core.memory import bank, cues
from trimtab.core.memory.router import LONG_ENTRY
from trimtab.core.memory.sentences import directs
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.scanner import SECRET, finding_id, new_finding
from trimtab.core.skills.package import list_files
from trimtab.core.skills.redirects import surely_named_skills
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace

HIGH, MEDIUM, LOW = Severity.HIGH, Severity.MEDIUM, Severity.LOW
_PRESSURES = {
    Pressure.HARD: ("over-hard-cap", HIGH, "over its cap, so the agent cannot add to it"),
    Pressure.SOFT: ("over-soft-cap", MEDIUM, "over its recommended size"),
    Pressure.TRIGGER: ("past-trigger", LOW, "getting full"),
}
_STAMP = re.compile(rf"{cues.DATE}|(?<![\w./=-])(?:v\d+(?:\.\d+)+|\d+\.\d+\.\d+)(?![\w/-]|\.\d)", re.IGNORECASE)
_SCRIPTS = (".sh", ".bash", ".py", ".js", ".mjs", ".ts", ".rb", ".pl", ".ps1")
_POINTER = 120  # characters: a longer entry says more than where to look


def alerts_in(
    workspace: Workspace, snapshot: Snapshot, trim: Sequence[Item], scanned: Sequence[Finding]
) -> Iterator[Alert]:
    """The trim's items mend what they can. Of the scanner's findings, those that no rule here repeats."""
    items = {item.intent.entry: item for item in trim if isinstance(item.intent, EntryIntent)}
    for file in snapshot.memory:
        if file.problem:
            yield _alert("unreadable", HIGH, file.where, None, f"It cannot be audited: {file.problem}.", file.problem)
        yield from _capacity(file, [item for entry, item in items.items() if entry.target is file.target and item.acts])
        yield from _strays(workspace, snapshot, file, items)
        for text in file.entries:
            yield from _entry(file, entry := Entry(file.target, text), items[entry])
            yield from _pointers(workspace, snapshot, file, entry)
    secrets = {
        (file.where, line_of(file, entry.text) + n): item
        for entry, item in items.items()
        if item.kind == Kind.SECRET
        for file in [snapshot.file(entry.target)]
        for n in range(entry.text.count("\n") + 1)
    }
    for finding in scanned:
        item = secrets.get((finding.path, finding.line or 0)) if finding.rule == SECRET else None
        yield Alert(finding, (item,) if item and item.acts else ())
    yield from map(Alert, with_set_aside(workspace.host, snapshot, list(_unsandboxed(workspace, snapshot))))


def _unsandboxed(workspace: Workspace, snapshot: Snapshot) -> Iterator[Finding]:
    for skill in () if snapshot.sandboxed else snapshot.skills:
        if skill.live and (scripts := _scripts(skill)):
            message = f"{skill.name} has {count(len(scripts), 'script')}, which would run with no sandbox."
            path = os.path.join(skill.key.removeprefix(f"{workspace.host.home}/"), scripts[0])
            yield new_finding("unsandboxed-scripts", LOW, path, message, f"{skill.path} {scripts}")


def _capacity(file: MemoryFile, cuts: Sequence[Item]) -> Iterator[Alert]:
    """A file that is full of needed entries is worth knowing of, but is no cause for alarm."""
    budget, chars = file.gauge
    if found := _PRESSURES.get(file.pressure):
        rule, severity, state = found
        state = f"over its cap, so the model never sees {file.unseen_words}" if file.unseen else state
        figures = f"{chars:,} {budget.unit}; recommended {budget.soft_limit:,}, cap {budget.limit:,}"
        spare = f"{count(len(cuts), 'entry', 'entries')} can be trimmed."
        advice = spare if cuts else "No entry is clearly unneeded. `trimtab memory trim --fit 70` proposes cuts."
        message, line = f"{file.name} is {state} ({figures}). {advice}", file.unseen[0] if file.unseen else None
        yield _alert(rule, severity, file.where, line, message, f"{file.where} {chars}", cuts)


def _strays(workspace: Workspace, snapshot: Snapshot, file: MemoryFile, items: Mapping[Entry, Item]) -> Iterator[Alert]:
    for text in file.entries if file.dead_links else ():
        item = items[Entry(file.target, text)]
        for name in (name for name in bank.links(text) if name in file.dead_links):
            mends = [item] if item.kind == Kind.DEAD_LINK and item.acts else []
            message = f"It links to {name}, which does not exist."
            yield _alert("dead-link", MEDIUM, file.where, line_of(file, text), message, name, mends, excerpt(text, 200))
    for name in file.orphans:
        link = "[{}]({})".format(re.sub(r"[\W_]+", " ", name.removesuffix(".md")).strip().capitalize(), quote(name))
        mend = Item(1, AddEntry(Entry(file.target, link)), Kind.POINTER, f"So that the agent can find {name}.")
        message = f"Nothing in {file.name} leads to {name}, so the agent may never read it."
        path = workspace.host.places.spelled(f"{snapshot.bank.folder}/{name}")
        yield _alert("orphan", LOW, path, None, message, name, [mend])


def _entry(file: MemoryFile, entry: Entry, item: Item) -> Iterator[Alert]:
    text, intent = entry.text, item.intent

    def alert(
        rule: str, severity: Severity, message: str, items: Sequence[Item] = ((item,) if item.acts else ())
    ) -> Alert:
        return _alert(rule, severity, file.where, line_of(file, text), message, text, items, excerpt(text, 200))

    if item.kind in (Kind.SECRET, Kind.DEAD_LINK):
        pass  # the scanner has the one, and the check of links the other
    elif isinstance(intent, RemoveEntry) and item.kind in (Kind.DATED_EVENT, Kind.EXPIRED):
        yield alert("dated-entry", MEDIUM if item.acts else LOW, item.reason)
    elif isinstance(intent, MoveEntry) and intent.destination.place is Place.NEW_SKILL:
        yield alert(
            "procedure-without-skill", MEDIUM, "This looks like a procedure. A trim can move it to a new skill."
        )
    elif (isinstance(intent, RemoveEntry) and not intent.combined) or item.kind in (Kind.TODO, Kind.HISTORY):
        yield alert("fails-keep-test", LOW, item.reason)
    elif item.kind == Kind.CONFLICT:
        yield alert("conflict", MEDIUM, item.reason)
    elif item.kind in (Kind.MISSING_PATH, Kind.DUPLICATE):
        yield alert(item.kind, LOW, item.reason)
    elif item.kind == Kind.ENVIRONMENT and (stamp := _STAMP.search(text)) and not directs(text):
        message = f"It has a date or version ({stamp[0]}) and sets no rule, so it will go out of date."
        yield alert("stamp-without-rule", LOW, message)
    if len(text) > LONG_ENTRY:
        yield alert("long-entry", LOW, f"It has {len(text):,} characters. Keep an entry to {LONG_ENTRY} or fewer.", ())


def _pointers(workspace: Workspace, snapshot: Snapshot, file: MemoryFile, entry: Entry) -> Iterator[Alert]:
    for name in sorted(surely_named_skills(entry.text)):
        folded = name.casefold()
        known = [s for s in snapshot.skills if folded in (s.name.casefold(), s.path.rpartition("/")[2])]
        if any(skill.live for skill in known):
            continue
        items: Sequence[Item] = [Item(1, RemoveEntry(entry), Kind.POINTER, f"It points at {name}, which is gone.")] * (
            len(entry.text) <= _POINTER
        )
        if known:
            shelf = Archive(workspace, snapshot)
            items = shelf.propose_restore([shelf.newest(known)]).items
        message = f"It points at the skill {name}, which {'is archived' if known else 'does not exist'}."
        line, quote = line_of(file, entry.text), excerpt(entry.text, 200)
        yield _alert("missing-skill", MEDIUM, file.where, line, message, f"{name} {entry.text}", items, quote)


def _scripts(skill: Skill) -> list[str]:
    with suppress(Unreadable):  # the scanner says so
        return [name for name, _ in list_files(skill.folder) if name.startswith("scripts/") or name.endswith(_SCRIPTS)]
    return []


def _alert(
    rule: str,
    severity: Severity,
    path: str,
    line: int | None,
    message: str,
    content: str,
    items: Sequence[Item] = (),
    text: str = "",
) -> Alert:
    return Alert(Finding(rule, severity, path, line, message, finding_id(rule, content), text), tuple(items))
