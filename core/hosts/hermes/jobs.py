"""cron/jobs.json: which skills the scheduled jobs depend on, and how they follow a skill that leaves."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import Conflict, Refused, Unreadable
from trimtab.core.domain.intents import Holder, Reference
from trimtab.core.hosts.hermes import layout
from trimtab.core.journal.draft import Draft
from trimtab.core.skills.redirects import ELSEWHERE, Redirects, bare_names, named_skills
from trimtab.core.text.files import parse_json, render_json, text_or_nothing
from trimtab.core.text.three_way import revert_fields

_TEXTS = ("workdir", "script", "prompt")  # these may reach into a skill's folder


class Job(Struct, frozen=True, dict=True):
    id: str
    name: str
    skills: tuple[str, ...]  # as written: a name, a category path or an absolute path
    text: str
    script: str  # the text of the script that it runs
    idle: bool  # whether it has nothing to do

    def names(self, name: str) -> bool:
        """The only form that Hermes's own curator understands."""
        return name in self.words and any(ref.lstrip("/") == name for ref in self.skills)

    def uses(self, name: str | None, path: str) -> bool:
        """`name` is None where another skill keeps it, so that only the path can mean this one."""
        if path.rpartition("/")[2] not in self.words and not (name and name in self.words):
            return False
        if any(means(ref, name, path) for ref in self.skills) or name in named_skills(self.text):
            return True
        escaped = re.escape(path)
        reaching = rf"skills/{escaped}(?![\w-]|\.\w)"
        return bool(
            re.search(rf"^{escaped}(?:/|$)|{reaching}", self.text, re.MULTILINE) or re.search(reaching, self.script)
        )

    def may_use(self, name: str, path: str) -> bool:
        """A bare name in its prompt counts too."""
        return self.uses(name, path) or (name in self.text and name in bare_names(self.text))

    @cached_property
    def words(self) -> str:
        return "\n".join((*self.skills, self.text, self.script))


def parse_jobs(source: str, home: Path) -> tuple[Job, ...]:
    return tuple(_job(fields, home) for fields in _listed(parse_json(source, layout.JOBS)))


def follow_jobs(
    source: str, home: Path, redirects: Redirects, only: Collection[str] | None = None
) -> tuple[str, list[Reference]]:
    """The file with its jobs, or `only` those, pointed at the heir or rid of the skills; and what pointed there."""
    data = parse_json(source, layout.JOBS)
    references = []
    for fields in _listed(data):
        job = _job(fields, home)
        if only is None or job.id in only:
            in_script = [(path, "its script is never rewritten") for path, _ in redirects.in_text(job.script).found]
            found = dict.fromkeys(
                [*_follow_list(fields, job, redirects), *_follow_texts(fields, redirects), *in_script]
            )
            references += [Reference(path, Holder.JOB, job.name, job.id, left) for path, left in found]
    unchanged = data == parse_json(source, layout.JOBS)
    return source if unchanged else render_json(data, source, ensure_ascii=source.isascii()), references


def redirect_jobs(draft: Draft, home: Path, redirects: Redirects, references: Sequence[Reference]) -> list[str]:
    """Rewrite the jobs that follow a skill which leaves, and refuse if any other needs it. Returns notes."""
    if (source := draft.text(layout.JOBS)) is None:
        return []
    in_jobs = [reference for reference in references if reference.holder is Holder.JOB]
    following = {reference.part for reference in in_jobs if reference.left is None}
    draft.write(layout.JOBS, source := follow_jobs(source, home, redirects, following)[0])
    jobs = parse_jobs(source, home)
    for job in jobs:
        for skill in redirects.skills.values():
            if job.uses(skill.name if skill.name in redirects.names else None, skill.path):
                why = next((f": {held.left}" for held in in_jobs if held.part == job.id and held.left), "")
                raise Refused(f"The cron job “{job.name}” would be left without {skill.name}{why}.")
    return [
        f"The cron job “{job.name}” now has nothing to run. Pause or remove it in Hermes."
        if job.idle
        else f"An undo puts the skill back into the cron job “{job.name}”; a restore does not."
        for job in jobs
        if job.id in following and not redirects.heir
    ]


def revert_jobs(before: str, after: str, current: str) -> str:
    """Field by field, since the scheduler rewrites this file at every run."""
    old, new, data = (parse_json(text or "[]", layout.JOBS) for text in (before, after, current))
    present = {_identity(job): job for job in _listed(data)}
    for was, became in zip(_listed(old), _listed(new), strict=True):
        if job := present.get(_identity(was)):
            for key in revert_fields(was, became, job):
                raise Conflict(layout.JOBS, f"{key} = {job.get(key)!r}", f"{key} = {was.get(key)!r}")
    return render_json(data, current, ensure_ascii=current.isascii()) if current else current


def _listed(data: Any) -> list[dict[str, Any]]:
    jobs = data.get("jobs", []) if isinstance(data, dict) else data
    if not isinstance(jobs, list):
        raise Unreadable(layout.JOBS, "should be a JSON object with a `jobs` list")
    return [job for job in jobs if isinstance(job, dict)]


def _identity(job: dict[str, Any]) -> str:
    return str(job.get("id") or job.get("name"))


def _job(job: dict[str, Any], home: Path) -> Job:
    named = job.get("skill") if job.get("skills") is None else job["skills"]
    refs = tuple(str(ref).strip() for ref in (named if isinstance(named, list) else [named]) if ref)
    text = "\n".join(str(job.get(field) or "") for field in _TEXTS)
    idle = not (refs or str(job.get("prompt") or "").strip() or job.get("script"))
    return Job(_identity(job), str(job.get("name") or job.get("id") or "unnamed"), refs, text, _script(job, home), idle)


def _script(job: dict[str, Any], home: Path) -> str:
    """Hermes runs a script only from its scripts folder."""
    name, folder = str(job.get("script") or ""), os.path.realpath(home / layout.SCRIPTS)
    path = os.path.realpath(os.path.join(folder, os.path.expanduser(name))) if name.isprintable() else ""
    return text_or_nothing(Path(path)) if path.startswith(f"{folder}/") else ""


def means(ref: str, name: str | None, path: str) -> bool:
    relative = ref.removesuffix("/SKILL.md").strip("/").replace(":", "/").removeprefix("./")
    if name is not None and relative in (name, posixpath.basename(path), posixpath.join(posixpath.dirname(path), name)):
        return True
    if "/" in relative and relative == path:
        return True
    root = "/skills" if "/skills/" in f"/{relative}" else ""  # an external folder can have any name
    is_path = bool(root) or ref.startswith(("/", "~", "$"))
    return is_path and "/" in relative and f"/{relative}".endswith(f"{root}/{path}")


def _follow_list(fields: dict[str, Any], job: Job, redirects: Redirects) -> Iterator[tuple[str, str | None]]:
    kept = []
    for ref in job.skills:
        named = ((skill, skill.name if skill.name in redirects.names else None) for skill in redirects.skills.values())
        leaving = (skill for skill, name in named if means(ref, name, skill.path))
        if (skill := next(leaving, None)) is None:
            kept.append(ref)
            continue
        lead = ref.removesuffix("/SKILL.md").rstrip("/").removesuffix(skill.path).removesuffix("skills/")
        is_path = ref.startswith(("/", "~", "$")) and ref.strip("/") != skill.name
        foreign = is_path and lead != "/" and not redirects.is_home(lead)
        renamed = redirects.renamed_in(job.text, skill)
        left = f"it names {renamed[0]}, which gets another name in the merge" if renamed else None
        left = ELSEWHERE if foreign else left
        yield skill.path, left
        kept += [ref] if left else [redirects.heir_name] if redirects.heir_name else []
    if kept != list(job.skills):
        fields["skills"], fields["skill"] = list(dict.fromkeys(kept)), kept[0] if kept else None


def _follow_texts(fields: dict[str, Any], redirects: Redirects) -> Iterator[tuple[str, str | None]]:
    for field in _TEXTS:
        if isinstance(fields.get(field), str):
            followed = redirects.in_text(fields[field])
            fields[field] = followed.text
            yield from redirects.with_bare_names(followed)
