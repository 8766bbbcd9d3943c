"""Put changes to memory, and to the memory bank, into a draft."""

from collections.abc import Sequence

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import AddEntry, Intent, MoveEntry
from trimtab.core.domain.memory import Bank, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.journal.draft import Draft
from trimtab.core.memory import bank
from trimtab.core.memory.edits import MemoryEdits
from trimtab.core.memory.formats import Opener
from trimtab.core.memory.reverting import revert_memory


def stage_memory(intents: Sequence[Intent], snapshot: Snapshot, draft: Draft, opener: Opener) -> None:
    """Call it once the skills that take entries are in the draft: a text is cut only after it is safe elsewhere."""
    edits = MemoryEdits(snapshot, opener)
    for intent in intents:
        if isinstance(intent, MoveEntry | AddEntry) and intent.destination and intent.destination.place in bank.PLACES:
            document, text = edits.documents[intent.entry.target], intent.entry.text
            section, text = document.quoted(text) if text in document else ("", text)
            bank.file_note(snapshot.bank, draft, intent.destination, text, section, snapshot.taken)
    touched = {target for deltas in edits.apply_all(intents) for target in deltas}
    for target in (Target.USER, Target.MEMORY):  # entries move only to the user's file, so it goes first
        if target in touched:
            file, text = snapshot.file(target), edits.documents[target].render()
            _check_readable(
                set(edits.documents[target].entries) - set(file.entries), opener(target, text).entries, file.name
            )
            draft.expect(file.path, file.source)
            draft.write(file.path, text, 0o600)


def revert_text(
    path: str, texts: tuple[str, str, str], target: Target | None, files: Bank, opener: Opener
) -> str | None:
    """`texts` are those before the change, after it, and now. None if the file is neither memory nor in the bank."""
    if target:
        return revert_memory(path, *texts, files, lambda source: opener(target, source))
    return bank.revert_notes(files, path, *texts) if path.startswith(f"{files.folder}/") else None


def keep_reachable(snapshot: Snapshot, draft: Draft, opener: Opener) -> None:
    """An undo must not take away the only way to notes that were moved later."""
    files, notes = snapshot.bank, snapshot.file(Target.MEMORY)
    pointers = [entry for entry in notes.entries if bank.is_pointer(files, entry)]
    if not draft.touches(files.folder):
        return
    if files.linked:
        needed = [entry for entry in pointers if any(_keeps_notes(draft, files, name) for name in bank.links(entry))]
    else:
        needed = pointers[:1] if bank.keep_listed(files, draft) else []
    document = opener(Target.MEMORY, draft.text(notes.path) or "") if needed else None
    for entry in needed:
        if document and not (files.linked and set(bank.links(entry)) <= set(bank.links(document.render()))):
            document.add(entry)
            draft.write(notes.path, document.render(), 0o600)


def _keeps_notes(draft: Draft, files: Bank, name: str) -> bool:
    path = f"{files.folder}/{name}"
    return "/" not in name and draft.rewrites(path) and bank.MOVED in (draft.text(path) or "")


def _check_readable(written: set[str], read_back: Sequence[str], name: str) -> None:
    """A comment that is never closed swallows whatever is added after it, and so does a code fence."""
    starts = {
        line.strip().removeprefix("- ")
        for entry in read_back
        if not entry.startswith(("<!--", "```", "~~~")) or entry in written
        for line in entry.split("\n")
    }
    for entry in written - set(read_back):
        if not any(entry.partition("\n")[0].partition("<!--")[0].strip().removeprefix("- ") in line for line in starts):
            raise Refused(f"The new text would not be an entry of {name}. Close any open comment or code fence there.")
