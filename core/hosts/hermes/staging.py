"""Turn intents into changes to a Hermes home's files."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from trimtab.core.domain.change import MoveFolder
from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import CopiedFile, LinkedFile, MergeSkills, MoveEntry, Place
from trimtab.core.domain.skills import SKILL_FILE, Skill, State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.hermes import layout, usage
from trimtab.core.hosts.hermes.catalog import usage_keys
from trimtab.core.hosts.hermes.scan import is_scanned
from trimtab.core.journal.draft import Content, Draft
from trimtab.core.memory import bank
from trimtab.core.memory.destinations import taken_names, title_of
from trimtab.core.skills import from_memory
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.merge import MAX_SKILL_CHARS
from trimtab.core.skills.merge_header import MAX_DESCRIPTION

_SKILL_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")
_NEW_SKILLS = "procedures"  # the category of skills made from memory


def stage_destination(intent: MoveEntry, snapshot: Snapshot, draft: Draft) -> None:
    destination, text = intent.destination, intent.entry.text
    if destination.place in (Place.TOPIC, Place.HANDOFF):
        bank.file_note(draft, destination, text, snapshot.taken)
    elif destination.place is Place.SKILL:
        path = f"{layout.SKILLS}/{destination.name}/{SKILL_FILE}"
        _write_skill(draft, path, from_memory.with_section(draft.text(path) or "", title_of(text), text))
    elif destination.place is Place.NEW_SKILL:
        name = destination.name
        if not _SKILL_NAME.fullmatch(name) or not is_scanned(name):
            raise Refused(f"{name!r} cannot name a Hermes skill. Use up to 64 lowercase letters, digits and hyphens.")
        folder = f"{layout.SKILLS}/{_category(snapshot)}{name}"
        if name in taken_names(snapshot) or (draft.text(f"{folder}/{SKILL_FILE}") is None and draft.exists(folder)):
            raise Outdated(f"There is already a skill or folder called {name}. Pick another name.")
        path = f"{folder}/{SKILL_FILE}"
        begun = draft.text(path)  # by an earlier item of the same change
        title = title_of(text)
        _write_skill(
            draft,
            path,
            from_memory.with_section(begun, title, text) if begun else from_memory.new_skill(name, title, text),
        )


def _category(snapshot: Snapshot) -> str:
    """A new skill must not land inside another skill, or behind a link."""
    usable = not any(
        skill.path == _NEW_SKILLS or (skill.path.startswith(f"{_NEW_SKILLS}/") and not skill.origin.owned)
        for skill in snapshot.skills
    )
    return f"{_NEW_SKILLS}/" if usable else ""


def stage_merge(intent: MergeSkills, snapshot: Snapshot, draft: Draft) -> None:
    """The survivor is complete before anything is archived."""
    folder = f"{layout.SKILLS}/{intent.survivor.path}"
    for file in intent.files:
        path = f"{folder}/{file.path}"
        if isinstance(file, CopiedFile):
            source = draft.content(f"{layout.SKILLS}/{file.skill}/{file.source}")
            draft.put(path, source and Content(source.data, source.mode & 0o777))
        elif isinstance(file, LinkedFile):
            draft.put(path, Content(file.target.encode(), 0o777, link=True))
        elif file.path == SKILL_FILE:
            _write_skill(draft, path, file.text)
        else:
            draft.write(path, file.text, file.mode)
    skills = {skill.path: skill for skill in reversed(snapshot.skills) if skill.live}
    absorbed = [skills[ref.path] for ref in intent.absorbed]
    for skill in absorbed:
        draft.folder(MoveFolder(f"{layout.SKILLS}/{skill.path}", _archive_path(skill, snapshot.taken, draft)))
    _hand_over_usage(skills[intent.survivor.path], absorbed, snapshot, draft)


def _archive_path(skill: Skill, now: datetime, draft: Draft) -> str:
    """Named as Hermes names it, so that Hermes can restore it."""
    plain = path = f"{layout.SKILLS}/{layout.ARCHIVE}/{skill.folder.name}"
    while draft.exists(path):
        path = f"{plain}-{now.astimezone(UTC):%Y%m%d%H%M%S}"
        now += timedelta(seconds=1)
    return path


def _hand_over_usage(survivor: Skill, absorbed: Sequence[Skill], snapshot: Snapshot, draft: Draft) -> None:
    source = draft.text(layout.USAGE)
    records = usage.parse_usage(source)
    names = Counter(skill.name for skill in snapshot.skills if skill.live)
    own = usage_keys(survivor.name, survivor.path, names)
    keys = dict.fromkeys(
        key for skill in absorbed for key in usage_keys(skill.name, skill.path, names) if key not in own
    )

    def record(name: str) -> usage.Record:
        if not isinstance(records.get(name), dict):
            records[name] = usage.new_record(snapshot.taken)
        return records[name]  # type: ignore[no-any-return]

    if history := usage.records_under(records, keys):
        usage.inherit(record(survivor.name), history)
    for name, going in Counter(skill.name for skill in absorbed).items():
        if going == names[name]:  # otherwise a live skill still shares the record
            record(name).update(state=State.ARCHIVED.value, archived_at=snapshot.taken.isoformat())
    if records != usage.parse_usage(source):
        draft.write(layout.USAGE, usage.render_usage(records, source), 0o600)


def _write_skill(draft: Draft, path: str, text: str) -> None:
    """Refuse what Hermes's own skill tool would, unless the file already had that fault."""
    before = draft.text(path)
    known = _faults(before) if before else []
    if faults := [fault for fault in _faults(text) if fault not in known]:
        raise Refused(f"{path} would not be a valid skill: {faults[0]}.")
    if before and parse_skill(before).fields.get("name") != parse_skill(text).fields.get("name"):
        raise Refused(f"{path} must keep its name: its usage record and whatever refers to it go by that.")
    draft.write(path, text)


def _faults(source: str) -> list[str]:
    text = parse_skill(source)
    checks = (
        (text.fault, text.fault),
        ("name" not in text.fields, "its frontmatter has no name"),
        (not text.description, "its frontmatter has no description"),
        (len(text.description) > MAX_DESCRIPTION, f"its description is over {MAX_DESCRIPTION:,} characters"),
        (not text.body.strip(), "it has no body"),
        (
            len(source) > MAX_SKILL_CHARS,
            f"it is over {MAX_SKILL_CHARS:,} characters; put the new text in a reference file",
        ),
    )
    return [str(fault) for fails, fault in checks if fails]
