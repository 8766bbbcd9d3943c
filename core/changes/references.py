"""Find whatever points at skills that are about to leave, and decide which of it follows them."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.findings import high
from trimtab.core.domain.intents import Holder, Reference
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.capabilities import HasJobs
from trimtab.core.safety.scanner import added_findings
from trimtab.core.skills.package import list_files
from trimtab.core.skills.redirects import Redirects, bare_names, named_skills
from trimtab.core.text.file_names import is_printable
from trimtab.core.text.files import read_text
from trimtab.core.workspace import Workspace

_FEW = 20  # when more skills leave at once, other skills are not searched for their bare names


def find_references(
    workspace: Workspace, snapshot: Snapshot, redirects: Redirects, detach: bool = False
) -> list[Reference]:
    """With no heir, a cron job is rid of the skill only if the operator asked to `detach` it."""
    if not redirects.skills:
        return []
    jobs = workspace.host.job_references(redirects) if isinstance(workspace.host, HasJobs) else []
    if not (redirects.heir or detach):
        jobs = [
            replace(job, left=job.left or "`--detach`, on the command line, takes it out of the job too")
            for job in jobs
        ]
    return [*jobs, *_in_skills(snapshot, redirects), *_in_memory(workspace, snapshot, redirects)]


def _in_skills(snapshot: Snapshot, redirects: Redirects) -> Iterator[Reference]:
    needles = {word for skill in redirects.skills.values() for word in (skill.name, skill.folder.name)}
    folders = {skill.folder.resolve(): path for path, skill in redirects.skills.items()}
    few = len(redirects.skills) <= _FEW
    for holder in snapshot.skills:
        if not holder.live or redirects.skills.get(holder.path) is holder:
            continue
        try:
            files = _own_files(holder, snapshot)
        except Unreadable:
            continue  # what cannot be read points at nothing
        for file, link in files:
            if link:
                target = (
                    (holder.folder / file).resolve(strict=False) if os.path.exists(holder.folder / file) else Path()
                )
                if folder := next((above for above in (target, *target.parents) if above in folders), None):
                    yield Reference(folders[folder], Holder.SKILL, holder.path, file, "a link into its folder")
                continue
            text = _text(holder.folder / file)
            if not few or any(needle in text for needle in needles):
                narrower = holder.found_in.serves_all_homes and not all(
                    skill.found_in.serves_all_homes for skill in (*redirects.skills.values(), redirects.heir or holder)
                )
                held = (
                    holder.locked
                    or ("it serves other homes too, where the name may mean another skill" if narrower else "")
                    or (None if file.endswith(".md") and is_printable(file) else "only Markdown is rewritten")
                )
                followed = redirects.in_skill(text, holder, file)
                if not held and followed.text != text and high(added_findings(text, followed.text, file)):
                    held = "the scanner would stop the rewritten line"
                for skill, left in redirects.with_bare_names(followed) if few else followed.found:
                    yield Reference(skill, Holder.SKILL, holder.path, file, left or held)


def _own_files(skill: Skill, snapshot: Snapshot) -> list[tuple[str, bool]]:
    """Each with whether it is a link, and without those of a skill inside it."""
    files = [(name, stat.S_ISLNK(status.st_mode)) for name, status in list_files(skill.folder)]
    folders = (name.removesuffix(SKILL_FILE) for name, _ in files if name.endswith(f"/{SKILL_FILE}"))
    inner = tuple(folder for folder in folders if snapshot.own_skill(f"{skill.path}/{folder[:-1]}"))
    return [(name, link) for name, link in files if not name.startswith(inner)]


def _text(path: Path) -> str:
    try:
        return read_text(path) or ""
    except Unreadable:
        return ""


def _in_memory(workspace: Workspace, snapshot: Snapshot, redirects: Redirects) -> Iterator[Reference]:
    for file in snapshot.memory:
        room = file.budget.limit - (file.chars or 0)
        for entry in file.entries:
            followed, held = redirects.in_text(entry, at_home=False), None
            if redirects.heir and redirects.heir.name in {*bare_names(entry), *named_skills(entry)}:
                held = "it also names the skill that stays, so it may be telling them apart"
            elif file.frozen:
                held = f"only the agent may change {file.name}"
            elif (growth := len(followed.text) - len(entry)) > max(room, 0):
                held = f"{file.name} has no room for the longer name"
            elif followed.text != entry and workspace.host.blocked(followed.text):
                held = "the agent's safety filter would hide the entry"
            else:
                room -= growth
            for skill, left in redirects.with_bare_names(followed):
                left = left or held
                yield Reference(skill, Holder.MEMORY, file.target, entry, left, None if left else followed.text)
