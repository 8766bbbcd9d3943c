"""skills.json: the usage, states and pins that Trimtab keeps. It is part of the state format."""

import posixpath
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import Skill
from trimtab.core.hosts.shared.scan import unsuffixed
from trimtab.core.text.files import parse_object, render_json
from trimtab.core.text.three_way import revert_fields

FILE = "skills.json"
FORMAT = 1
Time = Annotated[datetime, Meta(tz=True)]


class SkillRecord(Struct, frozen=True, omit_defaults=True):
    pinned: bool = False
    adopted: bool = False
    state: Literal["active", "stale"] = "active"
    since: Time | None = None  # no idleness is counted before this
    inherited: int = 0  # the uses of the skills that it absorbed
    inherited_at: Time | None = None
    archived_from: str = ""
    archived_at: Time | None = None


class Used(Struct, frozen=True):
    count: int
    last: Time


class Covered(Struct, frozen=True):
    """The stretch whose transcripts have all been `read`."""

    since: Time
    until: Time
    read: Time


class PassRecord(Struct, frozen=True, omit_defaults=True):
    paused: bool = False
    last_run: Time | None = None
    runs: int = 0


class Records(Struct, frozen=True):
    """`skills` goes by the folder, and `uses` by what the transcripts call a skill."""

    format: int = FORMAT
    skills: dict[str, SkillRecord] = {}
    uses: dict[str, Used] = {}
    covered: Covered | None = None
    curator: PassRecord = PassRecord()


def record_key(home: object, folder: object) -> str:
    return str(folder).removeprefix(f"{home}/")


def parse_records(source: str | None, path: str) -> Records:
    fields = parse_object(source or None, path)
    if isinstance(found := fields.get("format"), int) and found > FORMAT:
        raise Unreadable(path, f"in format {found}, from a newer Trimtab")
    try:
        records = msgspec.convert(fields, Records, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Unreadable(path, f"{error}. A time is written like 2026-01-05T09:00:00Z") from error
    for part in filter(None, (*records.skills.values(), *records.uses.values(), records.covered, records.curator)):
        for value in msgspec.structs.astuple(part):
            if isinstance(value, datetime) and not 1 < value.year < 9000:
                raise Unreadable(path, f"the time {value.isoformat()} is out of range")
    return records


def rewritten(source: str | None, path: str, new: Records) -> str:
    """Only what differs is written, so fields that Trimtab does not know stay."""
    fields = parse_object(source or None, path) | {"format": FORMAT}
    _patch(fields, *(msgspec.to_builtins(records) for records in (parse_records(source, path), new)))
    return render_json(fields, source or "\n", sort_keys=True, ensure_ascii=False)


def revert_records(path: str, before: str, after: str, current: str) -> str:
    """Field by field. A later pin, state or pass stays, and so does all the usage."""
    old, new, fields = (parse_object(text or None, path) for text in (before, after, current))
    was, became, skills = old.get("skills", {}), new.get("skills", {}), fields.setdefault("skills", {})
    for key in was.keys() | became.keys():
        revert_fields(was.get(key, {}), became.get(key, {}), skills.setdefault(key, {}))
    revert_fields(old.get("curator", {}), new.get("curator", {}), fields.setdefault("curator", {}))
    fields["skills"] = {key: record for key, record in skills.items() if record}
    return render_json(fields, current, sort_keys=True, ensure_ascii=False)


def _patch(fields: dict[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() | new.keys():
        if key not in new:
            fields.pop(key, None)
        elif old.get(key) == new[key]:
            continue
        elif isinstance(fields.get(key), dict) and isinstance(new[key], dict):
            _patch(fields[key], old.get(key) or {}, new[key])
        else:
            fields[key] = new[key]


class RecordedArchive:
    def __init__(self, home: Path, records: Records) -> None:
        self._home, self._records = home, records

    def former_path(self, skill: Skill) -> str:
        return posixpath.join(skill.found_in.prefix, self._record(skill).archived_from or unsuffixed(skill.folder.name))

    def archived_at(self, skill: Skill, exactly: bool = False) -> datetime | None:
        return self._record(skill).archived_at

    def was_called(self, skill: Skill, wanted: str) -> bool:
        return wanted in (former := self.former_path(skill), posixpath.basename(former))

    def _record(self, skill: Skill) -> SkillRecord:
        return self._records.skills.get(record_key(self._home, skill.key), SkillRecord())
