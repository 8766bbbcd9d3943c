"""Turn the operator's own choices into intents: entries to combine, or to send somewhere."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import Destination, EntryIntent, MoveEntry, Place
from trimtab.core.domain.memory import Entry, Kind, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import bank, destinations
from trimtab.core.memory.procedures import split_steps
from trimtab.core.safety.secrets import has_secret
from trimtab.core.skills.lookup import find_skill
from trimtab.core.trim.combination import combined
from trimtab.core.trim.edits import Edit, moved, rewritten, scope_of
from trimtab.core.trim.proofs import without_secrets


def combination(entries: Sequence[Entry], wording: str | None, snapshot: Snapshot) -> Sequence[EntryIntent]:
    """An entry that comes from under another heading than the first brings that heading along."""
    if len(entries) < 2:
        raise Refused("It takes two or more entries to combine.")
    cleaned = [replace(entry, text=_clean(entry)) for entry in entries]
    for index, entry in enumerate(cleaned):
        if scope_of(entry, snapshot) != scope_of(cleaned[0], snapshot):
            cleaned[index] = replace(entry, text=snapshot.file(entry.target).standalone(entry.text))
    return rewritten(entries, wording or combined(cleaned))


def moves(
    current: Sequence[EntryIntent], to: Destination, stays: str | None, snapshot: Snapshot
) -> Sequence[MoveEntry]:
    """Send the entries of the `current` intents to one place instead."""
    if to.place is Place.SKILL:
        skill = find_skill(snapshot.skills, to.name)
        if skill.locked:
            raise Refused(f"{skill.name} cannot be changed: {skill.locked}.")
        to = Destination(Place.SKILL, skill.path)
    wordings = [_left_by(intent, to, snapshot) for intent in current] if stays is None else [stays]
    intents = moved([intent.entry for intent in current], to, snapshot, wordings)
    only_links = snapshot.bank.linked and all(bank.links(intent.entry.text) for intent in intents)
    if only_links and to.place in bank.PLACES and Edit(intents, Kind.POINTER, "").saving <= 0:
        raise Refused("That line is a link to a note already, so moving it frees nothing. Shorten or remove it.")
    return intents


def likely_destinations(entry: Entry, note_files: Iterable[str], snapshot: Snapshot) -> list[Destination]:
    """Where an entry could go, the likeliest first."""
    related = destinations.skills_about(entry.text, snapshot, widely=True)
    new = destinations.new_skill_for(entry.text, destinations.taken_names(snapshot))
    skills = [new, *(Destination(Place.SKILL, skill.path) for skill in related if skill.changeable)]
    known = (Destination(Place.TOPIC, name[:-3]) for name in note_files if name != "handoff.md")
    notes = [destinations.topic_for(entry.text), *known, Destination(Place.HANDOFF)]
    if entry.target is not snapshot.place_for(Target.USER):
        notes.append(Destination(Place.USER))
    return list(dict.fromkeys(skills + notes if split_steps(entry.text) else notes + skills))


def carrying_no_secret(intent: EntryIntent) -> EntryIntent:
    if isinstance(intent, MoveEntry) and has_secret(intent.entry.text):
        return replace(intent, carried=without_secrets(intent.entry.text) or None)
    return intent


def _clean(entry: Entry) -> str:
    return without_secrets(entry.text) if has_secret(entry.text) else entry.text


def _left_by(intent: EntryIntent, to: Destination, snapshot: Snapshot) -> str:
    """The rules that a proposed move leaves behind stay, wherever the rest is sent."""
    if isinstance(intent, MoveEntry) and intent.pointer:
        lead = destinations.move(intent.entry, intent.destination, snapshot, described=intent.about).pointer
        return intent.pointer.removeprefix(lead or "").strip()
    return destinations.closing_rules(_clean(intent.entry)) if to.place in (Place.SKILL, Place.NEW_SKILL) else ""
