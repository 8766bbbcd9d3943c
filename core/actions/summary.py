"""One line that says what a set of items does."""

from collections import Counter
from collections.abc import Sequence

from trimtab.core.domain.intents import (
    EntryIntent,
    MergeSkills,
    RepairMemory,
    RestoreEntry,
    Verdict,
    verdict_of,
)
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.display import excerpt

_DONE = {Verdict.TRIM: "shortened", Verdict.MOVE: "moved", Verdict.REMOVE: "removed"}


def summarise(items: Sequence[Item], snapshot: Snapshot) -> str:
    intents = [item.intent for item in items]
    edits = [intent for intent in intents if isinstance(intent, EntryIntent)]
    parts = []
    if edits:
        verdicts = Counter(map(verdict_of, edits))
        files = " and ".join(dict.fromkeys(snapshot.file(edit.entry.target).name for edit in edits))
        parts.append(f"Trim {files}: " + ", ".join(f"{verdicts[v]} {done}" for v, done in _DONE.items() if verdicts[v]))
    for item in items:
        intent = item.intent
        if isinstance(intent, RepairMemory):
            parts.append(f"Repair {snapshot.file(intent.target).name}")
        elif isinstance(intent, RestoreEntry):
            parts.append(f"Restore “{excerpt(intent.entry.text, 50)}”")
        elif isinstance(intent, MergeSkills):
            survivor, *absorbed = (ref.path.rpartition("/")[2] for ref in (intent.survivor, *intent.absorbed))
            parts.append(f"Merge {', '.join(absorbed)} into {survivor}")
        elif not isinstance(intent, EntryIntent):
            parts.append(item.reason)
    return "; ".join(parts) or "Nothing to change"
