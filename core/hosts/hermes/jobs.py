"""cron/jobs.json: which skills the scheduled jobs depend on, and how they follow a skill that leaves."""

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.intents import Holder, Reference
from trimtab.core.hosts.hermes import layout
from trimtab.core.skills.redirects import Redirects, called
from trimtab.core.text.files import parse_json, render_json
from trimtab.core.text.three_way import revert_fields

_TEXTS = ("workdir", "script", "prompt")  # these may reach into a skill's folder


class Job(Struct, frozen=True):
    name: str
    skills: tuple[str, ...]  # as written: a name, a category path or an absolute path
    text: str

    def names(self, name: str) -> bool:
        """The only form that Hermes's own curator understands."""
        return any(ref.lstrip("/") == name for ref in self.skills)

    def uses(self, name: str | None, path: str) -> bool:
        words, folder = "\n".join((*self.skills, self.text)), path.rpartition("/")[2]
        if folder not in words and not (name and name in words):
            return False
        if any(_means(ref, name, path) for ref in self.skills):
            return True
        if name and name in self.text and name in called(self.text):
            return True
        reaching = rf"(?:^|(?<![\w.-])skills/){re.escape(path)}(?:/|$)|skills/{re.escape(path)}(?![\w-]|\.\w)"
        return path in self.text and bool(re.search(reaching, self.text, re.MULTILINE))


def parse_jobs(source: str) -> tuple[Job, ...]:
    return tuple(map(_job, _listed(parse_json(source, layout.JOBS))))


def follow_jobs(source: str, redirects: Redirects, only: Collection[str] | None = None) -> tuple[str, list[Reference]]:
    """The file with its jobs, or `only` those, pointed at the heir or rid of the skills; and what pointed there."""
    data = parse_json(source, layout.JOBS)
    references = []
    for fields in _listed(data):
        job = _job(fields)
        if only is None or job.name in only:
            found = dict.fromkeys([*_follow_list(fields, job, redirects), *_follow_texts(fields, redirects)])
            references += [Reference(path, Holder.JOB, job.name, left=left) for path, left in found]
    unchanged = data == parse_json(source, layout.JOBS)
    return source if unchanged else render_json(data, source, ensure_ascii=source.isascii()), references


def revert_jobs(before: str, after: str, current: str) -> str:
    """Field by field, since the scheduler rewrites this file at every run."""
    old, new, data = (parse_json(text or "[]", layout.JOBS) for text in (before, after, current))
    present = {_identity(job): job for job in _listed(data)}
    for was, became in zip(_listed(old), _listed(new), strict=True):
        if job := present.get(_identity(was)):
            revert_fields(layout.JOBS, was, became, job)
    return render_json(data, current, ensure_ascii=current.isascii()) if current else current


def _listed(data: Any) -> list[dict[str, Any]]:
    jobs = data.get("jobs", []) if isinstance(data, dict) else data
    if not isinstance(jobs, list):
        raise Unreadable(layout.JOBS, "should be a JSON object with a `jobs` list")
    return [job for job in jobs if isinstance(job, dict)]


def _identity(job: dict[str, Any]) -> str:
    return str(job.get("id") or job.get("name"))


def _job(job: dict[str, Any]) -> Job:
    named = job.get("skill") if job.get("skills") is None else job["skills"]
    refs = (str(ref).strip() for ref in (named if isinstance(named, list) else [named]) if ref)
    text = "\n".join(str(job.get(field) or "") for field in _TEXTS)
    return Job(str(job.get("name") or job.get("id") or "unnamed"), tuple(refs), text)


def _means(ref: str, name: str | None, path: str) -> bool:
    """`name` is None where another skill keeps it, so that only the path can mean this one."""
    ref = ref.removesuffix("/SKILL.md").strip("/")
    by_name = name is not None and ref in (
        name,
        posixpath.basename(path),
        posixpath.join(posixpath.dirname(path), name),
    )
    return by_name or ("/" in ref and f"/{ref}".endswith(f"/{path}"))


def _follow_list(fields: dict[str, Any], job: Job, redirects: Redirects) -> Iterator[tuple[str, None]]:
    kept = []
    for ref in job.skills:
        leaving = (
            skill
            for skill in redirects.skills.values()
            if _means(ref, skill.name if skill.name in redirects.names else None, skill.path)
        )
        if (skill := next(leaving, None)) is None:
            kept.append(ref)
            continue
        yield skill.path, None
        kept += [redirects.heir_name] if redirects.heir_name else []
    if kept != list(job.skills):
        fields["skills"], fields["skill"] = list(dict.fromkeys(kept)), kept[0] if kept else None


def _follow_texts(fields: dict[str, Any], redirects: Redirects) -> Iterator[tuple[str, str | None]]:
    for field in _TEXTS:
        if isinstance(fields.get(field), str):
            followed = redirects.in_text(fields[field])
            fields[field] = followed.text
            yield from followed.found
