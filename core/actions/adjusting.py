"""Change a waiting proposal before it is approved: its wording, or the room that it needs."""

from collections.abc import Set

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.actions.gate.ruling import overflow
from trimtab.core.actions.trimming import trim_items
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import (
    AddEntry,
    ClearRecord,
    EntryIntent,
    Intent,
    RemoveEntry,
    ReplaceEntry,
    TextFile,
    TrimEntry,
    Verdict,
    WriteSkill,
    verdict_of,
)
from trimtab.core.domain.memory import Entry
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.display import excerpt
from trimtab.core.text.files import plain, styled_like

_GENTLEST_FIRST = (Verdict.REMOVE, Verdict.TRIM, Verdict.MOVE)  # a removal that is proposed loses nothing of use


class Passage(Struct, frozen=True):
    """A text that a proposal writes. `file` is empty for an entry."""

    n: int
    file: str
    title: str
    text: str


def passages(proposal: Proposal) -> list[Passage]:
    found = []
    for item in proposal.acting:
        match intent := item.intent:
            case ClearRecord() if intent.fault:
                raise Refused(f"There is nothing near enough to edit. {intent.fault}")
            case AddEntry() | ReplaceEntry() | TrimEntry():
                text = intent.entry.text if isinstance(intent, AddEntry) else intent.new_text
                title = (
                    "The new entry" if isinstance(intent, AddEntry) else f"In place of “{excerpt(intent.entry.text)}”"
                )
                found.append(Passage(item.n, "", title, text))
            case WriteSkill():
                texts = (file for file in intent.files if isinstance(file, TextFile))
                found += [Passage(item.n, file.path, f"{intent.path}/{file.path}", plain(file.text)) for file in texts]
    if not found:
        raise Refused("This writes no text that could be edited here.")
    return found


def reworded(proposal: Proposal, passage: Passage, text: str) -> Proposal:
    def edited(intent: Intent) -> Intent:
        match intent:
            case AddEntry():
                return replace(intent, entry=replace(intent.entry, text=plain(text).strip()))
            case ReplaceEntry() | TrimEntry():
                return replace(intent, new_text=plain(text).strip())
            case WriteSkill():
                files = (
                    replace(file, text=styled_like(file.text, plain(text)))
                    if isinstance(file, TextFile) and file.path == passage.file
                    else file
                    for file in intent.files
                )
                return replace(intent, files=tuple(files))
        return intent

    if plain(text).strip() == passage.text.strip():
        return proposal
    items = [replace(item, intent=edited(item.intent)) if item.n == passage.n else item for item in proposal.items]
    marked = (
        replace(item, reason=f"Edited: {item.reason.removeprefix('Edited: ')}")
        if isinstance(item.intent, ClearRecord)
        else item
        for item in items
    )
    return replace(proposal, items=tuple(marked))


def with_room(
    workspace: Workspace, snapshot: Snapshot, proposal: Proposal, spared: Set[Entry] = frozenset()
) -> Proposal | None:
    """The proposal after as few of a trim's items as make it fit, or None if all of them would not."""
    host, intents = workspace.host, [item.intent for item in proposal.acting]
    spoken_for = {intent.entry for intent in intents if isinstance(intent, EntryIntent | ReplaceEntry)} | spared
    full = overflow(intents, snapshot, host)
    offered = [
        (_GENTLEST_FIRST.index(verdict_of(cut)), -len(cut.entry.text), item)
        for item in trim_items(workspace, snapshot, full.keys())
        if item.acts and isinstance(cut := item.intent, EntryIntent) and cut.entry not in spoken_for
        if not (isinstance(cut, RemoveEntry) and cut.survivor in spoken_for)
    ]
    cuts = [item for *_, item in sorted(offered, key=lambda one: one[:2])]
    for needed in range(len(cuts) + 1):
        if not overflow([*(item.intent for item in cuts[:needed]), *intents], snapshot, host):
            items = (replace(item, n=n) for n, item in enumerate([*cuts[:needed], *proposal.acting], 1))
            return replace(proposal, items=tuple(items))
    return None
