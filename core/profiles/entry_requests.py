"""Copy entries to other profiles, or reword one in every profile that has it."""

from collections.abc import Sequence
from functools import partial

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import AddEntry, ReplaceEntry
from trimtab.core.domain.memory import Entry
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory.bank import is_pointer
from trimtab.core.profiles.batch import Request
from trimtab.core.profiles.entries import ComparedEntry, Wording, compare_entries, locate
from trimtab.core.profiles.siblings import Profile
from trimtab.core.safety.display import excerpt
from trimtab.core.text.files import plain
from trimtab.core.text.words import count


def entry_copying(
    source: Profile, entries: Sequence[Entry], profiles: Sequence[Profile], targets: Sequence[Profile], replacing: bool
) -> Request:
    """That an entry is similar is a guess, so the copy takes its place only if `replacing`."""
    compared, planners = compare_entries(profiles), []
    for entry in dict.fromkeys(entries):
        _check_portable(source, entry)
        planners.append(partial(_copy, source.name, *_located(compared, source, entry), replacing))
    what = count(len(planners), "entry", "entries") if planners[1:] else f"“{excerpt(entries[0].text, 40)}”"
    return Request("copy", f"Copy {what} from {source.name}", planners, targets)


def entry_editing(source: Profile, entry: Entry, text: str, profiles: Sequence[Profile]) -> Request:
    """For the profiles that have exactly this entry, and those of which that cannot be told."""
    row, wording = _located(compare_entries(profiles), source, entry)
    if (text := plain(text).strip()) == entry.text:
        raise Refused("That is its text already.")
    if not text:
        raise Refused("The text is empty.")

    def plan(profile: Profile, snapshot: Snapshot) -> Item:
        return Item(0, ReplaceEntry(entry, text), "replace", "The same edit is made wherever this entry is.")

    targets = [p for p in profiles if wording.held.get(p.name) == entry or p.problem or p.name in row.unreadable]
    return Request("replace", f"Edit “{excerpt(entry.text, 40)}” wherever it is", [plan], targets)


def _located(compared: Sequence[ComparedEntry], source: Profile, entry: Entry) -> tuple[ComparedEntry, Wording]:
    if (found := locate(compared, source.name, entry)) is None:
        raise Refused(f"“{excerpt(entry.text)}” is a heading, repeats another entry, or is no longer in {source.name}.")
    return found


def _check_portable(source: Profile, entry: Entry) -> None:
    if source.snapshot and is_pointer(source.snapshot.bank, entry.text):
        raise Refused(f"“{excerpt(entry.text)}” points at notes that only {source.name} has, so it is not copied.")


def _copy(
    source: str, row: ComparedEntry, wording: Wording, replacing: bool, profile: Profile, snapshot: Snapshot
) -> Item | None:
    file = snapshot.file(row.target)
    if wording.text in map(file.standalone, file.entries):
        return None
    similar = next((other.held[profile.name] for other in row.versions if profile.name in other.held), None)
    if similar and replacing:
        return Item(0, ReplaceEntry(similar, wording.text), "replace", f"Takes the wording from {source}.")
    beside = f" A similar entry stays: “{excerpt(similar.text)}”" if similar else ""
    return Item(0, AddEntry(Entry(row.target, wording.text)), "copy", f"From {source}.{beside}")
