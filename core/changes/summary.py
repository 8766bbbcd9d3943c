"""One line that says what a set of items does."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from trimtab.core.domain.intents import (
    AddEntry,
    AdoptSkill,
    AgeSkill,
    ArchiveSkill,
    ClearRecord,
    DeleteSkill,
    EntryIntent,
    Intent,
    MendRecord,
    MergeSkills,
    PinSkill,
    RecordPass,
    RedactSecret,
    RepairMemory,
    ReplaceEntry,
    RestoreEntry,
    RestoreSkill,
    RevertFiles,
    SwitchSkill,
    UndoChange,
    Verdict,
    WriteSkill,
    verdict_of,
)
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.skills import State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import count

_DONE = {Verdict.TRIM: "shortened", Verdict.MOVE: "moved", Verdict.REMOVE: "removed"}
AGED = {State.ARCHIVED: "archived", State.STALE: "marked stale", State.ACTIVE: "reactivated"}
STAGED = "staged"  # the kind of the items of a write that the host held
EDITED = "Edited: "  # starts the reason for clearing a held write whose text the operator changed
REVIEW = "review"  # the source of what a review of conversations proposes
_NAMED = 3


def summarise(items: Sequence[Item], snapshot: Snapshot) -> str:
    intents = [item.intent for item in items]
    if intents and all(isinstance(intent, RecordPass | AgeSkill) for intent in intents):
        aged = Counter(intent.to for intent in intents if isinstance(intent, AgeSkill))
        tally = ", ".join(f"{aged[to]:,} {done}" for to, done in AGED.items() if aged[to])
        return f"Curator pass: {tally or 'nothing due'}"
    if redactions := [intent for intent in intents if isinstance(intent, RedactSecret)]:
        touched = len({path for redaction in redactions for path in redaction.files})
        return f"Redact {count(len(redactions), 'secret')} in {count(touched, 'file')}"
    if asked := next((item.reason for item in items if isinstance(item.intent, ClearRecord)), None):
        cuts = sum(item.kind != STAGED for item in items)
        return asked + (f", after trimming {count(cuts, 'entry', 'entries')}" if cuts else "")
    if items and items[-1].sources and items[:-1]:
        return f"{summarise(items[-1:], snapshot)}, after trimming {count(len(items) - 1, 'entry', 'entries')}"
    parts = []
    if edits := [intent for intent in intents if isinstance(intent, EntryIntent)]:
        verdicts = Counter(map(verdict_of, edits))
        files = " and ".join(dict.fromkeys(snapshot.file(edit.entry.target).name for edit in edits))
        parts.append(f"Trim {files}: " + ", ".join(f"{verdicts[v]} {done}" for v, done in _DONE.items() if verdicts[v]))
    if mended := sum(isinstance(intent, MendRecord) for intent in intents):
        parts.append(f"Repair {count(mended, 'usage record')}")
    others = [item for item in items if not isinstance(item.intent, EntryIntent | MendRecord)]
    for kind, run in groupby(others, lambda item: item.kind):
        alike = list(run)
        if names := [name for item in alike if (name := subject_of(item.intent))]:
            more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
            parts.append(f"{kind.capitalize()} {', '.join(names[:_NAMED])}{more}")
        elif len(alike) > _NAMED and isinstance(alike[0].intent, RestoreEntry):
            parts.append(f"Restore {len(alike):,} entries")
        else:
            parts += [_sentence(item, snapshot) for item in alike]
    return "; ".join(parts) or "Nothing to change"


def path_of(intent: Intent) -> str | None:
    """The one skill that an intent is about, if it is about one."""
    if isinstance(intent, AgeSkill | ArchiveSkill | DeleteSkill | RestoreSkill):
        return intent.skill.path
    return intent.path if isinstance(intent, WriteSkill | PinSkill | AdoptSkill | SwitchSkill) else None


def subject_of(intent: Intent) -> str | None:
    """What to call that skill, or the record that is mended."""
    if isinstance(intent, AgeSkill):
        return intent.name
    if isinstance(intent, MendRecord):
        return intent.key
    path = intent.to if isinstance(intent, RestoreSkill) else path_of(intent)
    return path and path.rpartition("/")[2]


def _sentence(item: Item, snapshot: Snapshot) -> str:
    intent = item.intent
    if isinstance(intent, RepairMemory):
        return f"Repair {snapshot.file(intent.target).name}"
    if isinstance(intent, RestoreEntry):
        return f"Restore “{excerpt(intent.entry.text, 50)}”"
    if isinstance(intent, AddEntry):
        return (
            f"Add “{excerpt(intent.entry.text, 50)}” to {intent.destination or snapshot.file(intent.entry.target).name}"
        )
    if isinstance(intent, ReplaceEntry):
        return f"Replace “{excerpt(intent.entry.text, 30)}” with “{excerpt(intent.new_text, 30)}”"
    if isinstance(intent, MergeSkills):
        paths = [ref.path for ref in (intent.survivor, *intent.absorbed)]
        names = [path.rpartition("/")[2] for path in paths]
        survivor, *absorbed = names if len(set(names)) == len(names) or intent.umbrella else paths
        if intent.umbrella:
            return f"Gather {count(len(absorbed), 'skill')} under {survivor}"
        return f"Merge {', '.join(absorbed)} into {survivor}"
    return item.reason if isinstance(intent, UndoChange | RevertFiles) else item.reason.partition(". ")[0]
