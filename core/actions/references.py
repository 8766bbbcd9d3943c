"""Find whatever points at skills that are about to leave, and decide which of it follows them."""

import re
import stat
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.intents import Holder, Reference
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.package import list_files
from trimtab.core.skills.redirects import NO_HEIR, Followed, Redirects
from trimtab.core.text.files import read_text

# A name of one word is too often just that word.
_COMPOUND = re.compile(r"(?<![\w/.-])[a-z0-9]+(?:[-_][a-z0-9]+)+(?![\w/-]|\.\w)", re.ASCII)
_UNSURE = "the name may not mean the skill there"
_FEW = 20  # when more skills leave at once, other skills are not searched for their bare names


def find_references(
    workspace: Workspace, snapshot: Snapshot, redirects: Redirects, detach: bool = False
) -> list[Reference]:
    """With no heir, a cron job is rid of the skill only if the operator asked to `detach` it."""
    if not redirects.skills:
        return []
    jobs = workspace.host.job_references(redirects)
    if not (redirects.heir or detach):
        jobs = [
            replace(job, left=job.left or "`--detach`, on the command line, takes it out of the job too")
            for job in jobs
        ]
    return [*jobs, *_in_skills(snapshot, redirects), *_in_memory(workspace, snapshot, redirects)]


def _in_skills(snapshot: Snapshot, redirects: Redirects) -> Iterator[Reference]:
    needles = {word for skill in redirects.skills.values() for word in (skill.name, skill.folder.name)}
    few = len(redirects.skills) <= _FEW
    for holder in snapshot.skills:
        if not holder.live or redirects.skills.get(holder.path) is holder:
            continue
        for file, text, rewritable in _texts(holder, snapshot):
            if not few or any(needle in text for needle in needles):
                held = holder.locked or (None if rewritable else "only Markdown is rewritten")
                for skill, left in _found(redirects.in_skill(text, holder, file), text if few else "", redirects):
                    yield Reference(skill, Holder.SKILL, holder.path, file, left or held)


def _texts(skill: Skill, snapshot: Snapshot) -> Iterator[tuple[str, str, bool]]:
    """Its text files, without those of a skill inside it. What cannot be read points at nothing."""
    with suppress(Unreadable):
        files = list(list_files(skill.folder))
        inner = tuple(
            name.removesuffix(SKILL_FILE)
            for name, _ in files
            if name.endswith(f"/{SKILL_FILE}") and snapshot.own_skill(f"{skill.path}/{name.rpartition('/')[0]}")
        )
        for name, status in files:
            with suppress(Unreadable):
                if not name.startswith(inner) and (text := read_text(skill.folder / name)):
                    yield name, text, name.endswith(".md") and name.isprintable() and stat.S_ISREG(status.st_mode)


def _in_memory(workspace: Workspace, snapshot: Snapshot, redirects: Redirects) -> Iterator[Reference]:
    for file in snapshot.memory:
        room = file.budget.limit - (file.chars or 0)
        for entry in file.entries:
            followed, held = redirects.in_text(entry), None
            if (growth := len(followed.text) - len(entry)) > max(room, 0):
                held = f"{file.name} has no room for the longer name"
            elif followed.text != entry and workspace.host.blocked(followed.text):
                held = "the host's filter would hide the entry"
            else:
                room -= growth
            for skill, left in _found(followed, entry, redirects):
                left = left or held
                yield Reference(skill, Holder.MEMORY, file.target, entry, left, None if left else followed.text)


def _found(followed: Followed, text: str, redirects: Redirects) -> list[tuple[str, str | None]]:
    """What was followed, and the other skills that the text seems to name."""
    sure = {skill for skill, _ in followed.found}
    named = (redirects.names[name].path for name in dict.fromkeys(_COMPOUND.findall(text)) if name in redirects.names)
    unsure = [(skill, _UNSURE if redirects.heir else NO_HEIR) for skill in named if skill not in sure]
    return list(dict.fromkeys([*followed.found, *unsure]))
