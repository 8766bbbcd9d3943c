"""Propose to take secrets out of all their places, and say what that leaves to do."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from trimtab.core.changes.proposal_store import numbered
from trimtab.core.changes.redaction import lines_digest, out_of_reach, spellings_of
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import RedactSecret
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.occurrences import occurrences, replaced
from trimtab.core.secrets.inventory import Inventory, KnownSecret
from trimtab.core.secrets.naming import VALID, name_for
from trimtab.core.secrets.traces import other_profiles, traces, tracked_by_git
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace

SOURCE = "secrets"
_ROTATE = (
    "Rotate each value, since a model's provider may have it: get a new one, revoke the old one, "
    "and give the variable the new value in the agent's environment."
)
_NAMED = 3  # files of one folder, above which the folder is named


class Leftovers(Struct, frozen=True):
    """What a redaction cannot do for one secret. Paths are relative to the home, or whole."""

    id: str
    variable: str
    tracked_by_git: list[str]
    out_of_reach: list[str]


class Redaction(Struct, frozen=True):
    proposal: Proposal
    leftovers: list[Leftovers]
    unsearched: list[str]


def propose_redaction(
    workspace: Workspace, snapshot: Snapshot, known: Inventory, secrets: Sequence[KnownSecret], variable: str = ""
) -> Redaction:
    host, others = workspace.host, other_profiles(workspace)
    taken, environment = _earlier_names(workspace), host.environment()
    values = [value for secret in known.secrets for value in secret.spellings]
    if variable and (len(secrets) > 1 or not re.fullmatch(VALID, variable)):
        raise Refused("Give a name for one secret at a time, in letters, digits and underscores, such as SHOP_TOKEN.")
    elsewhere = traces([workspace, *others], {secret.id: secret.spellings for secret in secrets})
    unsearched, asked, leftovers = list(map(host.places.spelled, elsewhere.unsearched)), [], []
    reachable = {secret.id: _reachable(workspace, snapshot, known, secret) for secret in secrets}
    changed = {path: text for texts in reachable.values() for path, text in texts.items()}
    for secret in secrets:
        texts = reachable[secret.id]
        names = {name for name, owner in taken.items() if owner != secret.id}
        if variable in names:
            raise Refused(f"{variable} stands for another secret already ({taken[variable]}). Choose another name.")
        taken[name := variable or name_for(secret, names, environment, values)] = secret.id
        cleaned = {host.places.locate(path) for path, text in changed.items() if _comes_clean(text, secret, secrets)}
        held = sorted(
            {*elsewhere.files[secret.id], *(host.home / host.places.spelled(place.path) for place in secret.places)}
        )
        remaining = [file for file in held if file not in cleaned]
        left = Leftovers(
            secret.id, name, *(list(map(host.places.spelled, files)) for files in (tracked_by_git(held), remaining))
        )
        notes = [*_advice(left), *_in_other_profiles(secret, remaining, workspace, others)]
        if name in environment and environment[name] not in secret.spellings:
            notes.append(f"{name} already has another value. If that is not its replacement, choose a name with --as.")
        if unsearched and secret is secrets[-1]:
            notes.append(f"These are packed or unreadable, and were not searched: {_listed(unsearched)}.")
        intent = RedactSecret(secret.id, name, tuple(texts), lines_digest(texts, secret.spellings), tuple(notes))
        places = count(sum(place.path in texts for place in secret.places), "place")
        asked.append((intent, "redact", f"{secret.id} ({secret.mention.kind}) becomes {name}, in {places}."))
        leftovers.append(left)
    return Redaction(numbered(workspace, SOURCE, asked), leftovers, unsearched)


def _reachable(workspace: Workspace, snapshot: Snapshot, known: Inventory, secret: KnownSecret) -> dict[str, str]:
    """The value is found again in these files when the change is applied, since the proposal does not hold it."""
    barred = {place.path: out_of_reach(workspace.host, snapshot, place.path) for place in secret.places}
    texts = {path: known.texts[path] for path, why in barred.items() if not why}
    if not spellings_of(secret.id, texts.values()):
        path, why = next((path, why) for path, why in barred.items() if why)
        raise Refused(f"The secret {secret.id} is in {path}, which Trimtab may not change: {why}. Take it out there.")
    return texts


def _comes_clean(text: str, secret: KnownSecret, redacted: Sequence[KnownSecret]) -> bool:
    rest = replaced(text, occurrences(text, {value for each in redacted for value in each.spellings}), " ")
    return not any(value in rest for value in secret.spellings)


def _earlier_names(workspace: Workspace) -> dict[str, str]:
    """Each variable that stands for a secret already, with that secret's id."""
    intents = (item.intent for change in workspace.history().changes if change.in_effect for item in change.items)
    return {intent.variable: intent.secret for intent in intents if isinstance(intent, RedactSecret)}


def _advice(left: Leftovers) -> Iterator[str]:
    yield _ROTATE
    if left.tracked_by_git:
        yield f"Git tracks {_listed(left.tracked_by_git)}, so {left.id} may be in its history and its remotes."
    if left.out_of_reach:
        places = _listed(left.out_of_reach)
        yield f"The text of {left.id} stays where it is out of reach, or may mean something else: {places}."


def _in_other_profiles(
    secret: KnownSecret, files: Sequence[Path], workspace: Workspace, others: Sequence[Workspace]
) -> Iterator[str]:
    for host in (other.host for other in others if other.host.home != workspace.host.home):
        if any(host.files.is_learned(host.places.stored(file)) for file in files):
            command = shlex.join(["trimtab", "--home", str(host.home), "secrets", "redact", secret.id])
            yield f"The profile {host.profile} has it too: `{command}`."


def _listed(paths: Sequence[str]) -> str:
    """Many files in one folder are counted."""
    by_folder: dict[str, list[str]] = {}
    for path in paths:
        by_folder.setdefault(path.rpartition("/")[0] if path.startswith("/") else path.partition("/")[0], []).append(
            path
        )
    return ", ".join(
        f"{count(len(files), 'file')} under {folder}/" if len(files) > _NAMED else ", ".join(files)
        for folder, files in by_folder.items()
    )
