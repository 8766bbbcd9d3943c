"""Put changes to memory, and to the memory bank, into a draft."""

from collections.abc import Sequence

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import AddEntry, Intent, MoveEntry, RestoreEntry
from trimtab.core.domain.memory import Bank, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.shared.memory_undo import revert_memory
from trimtab.core.journal.draft import Draft
from trimtab.core.memory import bank
from trimtab.core.memory.edits import MemoryEdits
from trimtab.core.memory.formats import Document, Opener


def stage_memory(intents: Sequence[Intent], snapshot: Snapshot, draft: Draft, opener: Opener) -> None:
    """Call it once the skills that take entries are in the draft: a text is cut only after it is safe elsewhere."""
    edits = MemoryEdits(snapshot, opener)
    for intent in intents:
        if isinstance(intent, MoveEntry | AddEntry) and intent.destination and intent.destination.place in bank.PLACES:
            document, text = edits.documents[intent.entry.target], intent.entry.text
            section, text = document.quoted(text) if text in document else ("", text)
            text, about = (intent.carried or text, intent.about) if isinstance(intent, MoveEntry) else (text, "")
            bank.file_note(snapshot.bank, draft, intent.destination, text, section, about, snapshot.taken)
    touched = {target for deltas in edits.apply_all(intents) for target in deltas}
    returning = [intent for intent in intents if isinstance(intent, RestoreEntry)]
    for target in touched if returning else ():  # an entry is back in memory before it leaves its note
        draft.write(snapshot.file(target).path, snapshot.file(target).source, 0o600)
    for intent in returning:
        if intent.note and bank.take_back(snapshot.bank, draft, intent.note, intent.section):
            touched.update(edits.stop_pointing(intent.note))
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
    """An undo must not take away the only way to notes that were moved later, or leave a way to a note that goes."""
    files = snapshot.bank
    if not draft.touches(files.folder):
        return
    if not files.linked:
        bank.keep_listed(files, draft)
    for file in (file for file in snapshot.memory if not file.problem):
        document = opener(file.target, source := draft.text(file.path) or "")
        for pointer in (entry for entry in file.entries if bank.is_pointer(files, entry)):
            if files.linked:
                _keep_link(files, draft, document, pointer)
            else:
                _keep_topics(snapshot, draft, document, pointer)
        if document.render() != source:
            draft.write(file.path, document.render(), 0o600)


def _keep_link(files: Bank, draft: Draft, document: Document, pointer: str) -> None:
    needed = any(bank.has_later_notes(files, draft, name) for name in bank.links(pointer))
    if needed and not set(bank.links(pointer)) <= set(bank.links(document.render())):
        document.add(pointer)


def _keep_topics(snapshot: Snapshot, draft: Draft, document: Document, pointer: str) -> None:
    """`pointer` is as it stands on disk."""
    if not bank.can_extend(files := snapshot.bank, pointer):
        return
    notes = {topic: bank.name_of(files, bank.destination_of(topic)) for topic in bank.topics(pointer)}
    needed = [topic for topic, name in notes.items() if bank.has_later_notes(files, draft, name)]
    paths = {topic: f"{files.folder}/{name}" for topic, name in notes.items()}
    going = {topic for topic, path in paths.items() if draft.original(path) and not draft.content(path)}
    stays = next((entry for entry in document.entries if bank.can_extend(files, entry)), None)
    if stays:
        left = [topic for topic in (*bank.topics(stays), *needed) if topic not in going]
        if left or not bank.is_ours(files, stays) or _lists_unnamed_notes(snapshot, draft):
            document.replace(stays, bank.with_topics(stays, left))
        else:
            document.remove(stays)
    elif needed or (not notes and draft.content(bank.index_of(files))):
        document.add(bank.with_topics(pointer, needed))


def _lists_unnamed_notes(snapshot: Snapshot, draft: Draft) -> bool:
    """Whether the index leads to a note that no pointer names, so that one with no topics is still of use."""
    files = snapshot.bank
    pointers = (entry.text for entry in snapshot.entries() if bank.can_extend(files, entry.text))
    named = {bank.name_of(files, bank.destination_of(topic)) for text in pointers for topic in bank.topics(text)}
    return not named.issuperset(bank.links(draft.text(bank.index_of(files)) or ""))


def _check_readable(written: set[str], read_back: Sequence[str], name: str) -> None:
    """A comment that is never closed swallows whatever is added after it, and so does a code fence."""
    closed = (entry for entry in read_back if not entry.startswith(("<!--", "```", "~~~")) or entry in written)
    starts = {line.strip().removeprefix("- ") for entry in closed for line in entry.split("\n")}
    for entry in written - set(read_back):
        if not any(entry.partition("\n")[0].partition("<!--")[0].strip().removeprefix("- ") in line for line in starts):
            raise Refused(f"The new text would not be an entry of {name}. Close any open comment or code fence there.")
