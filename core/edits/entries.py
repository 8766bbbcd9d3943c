"""Add, replace and remove memory entries, through the save gate."""

from difflib import get_close_matches

from msgspec.structs import replace

from trimtab.core.changes.proposal_store import numbered
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import AddEntry, Destination, Place, RemoveEntry, ReplaceEntry
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import destinations
from trimtab.core.memory.router import LONG_ENTRY, Placement, Tier, route
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.secrets import has_secret
from trimtab.core.text.files import plain
from trimtab.core.workspace import Workspace

_TARGETS = {Tier.USER: Target.USER, Tier.MEMORY: Target.MEMORY}


def route_in(snapshot: Snapshot, text: str) -> Placement:
    if not text.strip():
        raise Refused("The text is empty.")
    found = route(plain(text), destinations.taken_names(snapshot))
    return replace(found, home=Tier(snapshot.place_for(Target.USER))) if found.home is Tier.USER else found


def propose_addition(workspace: Workspace, snapshot: Snapshot, text: str, target: Target | None = None) -> Proposal:
    """With no `target` it goes where the gate sends it. With one, the gate only advises."""
    text, found = plain(text).strip(), route_in(snapshot, text)
    if any(entry.text == text and target in (None, entry.target) for entry in snapshot.entries()):
        return numbered(workspace, "add", [])
    if target or found.home in _TARGETS or has_secret(text):  # the scanner says why a secret is refused
        chosen = target or _TARGETS.get(found.home, Target.MEMORY)
        intent, reason = AddEntry(Entry(chosen, text)), _advice(found, chosen)
    elif destination := _destination(found.home, text, snapshot):
        entry, stays = Entry(Target.MEMORY, text), destinations.closing_rules(text) if found.home is Tier.SKILL else ""
        pointer = destinations.move(entry, destination, snapshot, stays).pointer
        intent, reason = AddEntry(entry, destination, pointer), found.reason
    else:
        raise Refused(f"Not saved. {found.reason} To save it anyway, name its file with --target.")
    return numbered(workspace, "add", [(intent, found.home.value, reason)])


def propose_replacement(
    workspace: Workspace, snapshot: Snapshot, old: str, text: str, target: Target | None = None
) -> Proposal:
    entry, text = find_entry(snapshot, old, target), plain(text).strip()
    found = route_in(snapshot, text)
    asked = (ReplaceEntry(entry, text), found.home.value, _advice(found, entry.target))
    return numbered(workspace, "replace", [asked] if text != entry.text else [])


def propose_removal(workspace: Workspace, snapshot: Snapshot, old: str, target: Target | None = None) -> Proposal:
    entry = find_entry(snapshot, old, target)
    found = route_in(snapshot, entry.text)
    reason = (
        f"Removed by you. {'It looks like something that the agent needs.' if found.home in _TARGETS else found.reason}"
    )
    return numbered(workspace, "remove", [(RemoveEntry(entry), found.home.value, reason)])


def find_entry(snapshot: Snapshot, part: str, target: Target | None) -> Entry:
    """By all of its text, or else by a part that no other entry has."""
    part, files = plain(part).strip(), [file for file in snapshot.memory if target in (None, file.target)]
    entries = [Entry(file.target, text) for file in files for text in file.entries]
    found = [entry for entry in entries if entry.text == part] or [
        entry for entry in entries if part and part in entry.text
    ]
    if len(found) == 1:
        return found[0]
    if found:
        listed = "".join(f"\n  {entry.target}: {excerpt(entry.text)}" for entry in found)
        raise Refused(f"{len(found)} entries have “{excerpt(part)}”. Quote more of one, or give --target:{listed}")
    near = get_close_matches(part, [entry.text for entry in entries], n=1, cutoff=0.5)
    unread = "".join(f" {file.path}: {file.problem}." for file in files if file.problem)
    raise Refused(f"No entry has “{excerpt(part)}”.{f' The nearest is “{excerpt(near[0])}”.' if near else ''}{unread}")


def guidance(snapshot: Snapshot) -> str:
    if not snapshot.memory:
        raise Refused("This kind of home has no memory, so there is nothing to guide.")
    notes, user = (snapshot.file(snapshot.place_for(target)) for target in (Target.MEMORY, Target.USER))
    listing = f"linked from {notes.name}" if snapshot.bank.linked else "listed in INDEX.md there"
    return f"""## What to save, and where

Memory is read on every turn, so keep there only what you would get wrong without it. Take the first that fits:

1. A lasting preference of the user's, or who they are: {user.name} (under {user.budget.soft_limit:,} characters).
2. A fact that holds across tasks: one line in {notes.name} (under {notes.budget.soft_limit:,} characters).
3. The steps of a job: a skill.
4. What happened, or where a project stands: that project's documents.
5. Reference of more than {LONG_ENTRY} characters: a file in {snapshot.bank.spelled}/, {listing}.
6. Logs, tables and other raw data: a file of their own.
7. Something still to do: the todo list.
8. Anything else: do not save it.

Write the rule, not the story behind it. Replace an entry that has become wrong instead of adding another.
Never save a password, key or token; save where it is kept.

## Keeping skills true

When a skill's step fails or the user corrects it, patch that skill before you finish. Look for an existing skill
before you create one. Start a description with when to use it, since only its start is shown to you.
Leave pinned skills as they are, and tell the user what you would change."""


def _advice(found: Placement, target: Target) -> str:
    if _TARGETS.get(found.home) is not target:
        return f"Trimtab would not save it in this file (it suggests: {found.home}). {found.reason}"
    return found.reason + (f" Shorter: “{found.wording}”" if found.wording else "")


def _destination(home: Tier, text: str, snapshot: Snapshot) -> Destination | None:
    """Trimtab does not know where a project keeps its documents, so those notes go to the memory bank."""
    if home is Tier.SKILL:
        existing = [skill for skill in destinations.skills_about(text, snapshot) if skill.changeable]
        if existing:
            return Destination(Place.SKILL, existing[0].path)
        return destinations.new_skill_for(text, destinations.taken_names(snapshot))
    if home is Tier.TODO:
        return Destination(Place.HANDOFF)
    return destinations.topic_for(text) if home in (Tier.PROJECT, Tier.BANK) else None
