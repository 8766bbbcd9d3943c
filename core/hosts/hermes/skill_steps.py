"""What a change to skills does to Hermes's usage records, its curator's state and its cron jobs."""

import re
from collections.abc import Sequence
from pathlib import Path

from trimtab.core.domain.curator import Fix, Pause
from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import (
    AddEntry,
    AdoptSkill,
    AgeSkill,
    Departure,
    Destination,
    Intent,
    MendRecord,
    MergeSkills,
    MoveEntry,
    PauseCurator,
    PinSkill,
    Place,
    RebuildRecords,
    RecordPass,
    RestoreSkill,
    WriteSkill,
)
from trimtab.core.domain.places import Places
from trimtab.core.domain.skills import MAX_SKILL_CHARS, SKILL_FILE, SUPPORT, Skill, State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.hermes import layout, usage
from trimtab.core.hosts.hermes.curator_state import KEEP_PROPOSING, parse_state, pause_of, write_state
from trimtab.core.hosts.hermes.jobs import redirect_jobs
from trimtab.core.hosts.hermes.learned_files import is_scanned
from trimtab.core.hosts.hermes.records import UsageRecords
from trimtab.core.hosts.shared.skill_files import SkillFiles
from trimtab.core.hosts.shared.skill_steps import SkillSteps
from trimtab.core.journal.draft import Draft
from trimtab.core.skills.redirects import Redirects
from trimtab.core.text.files import digest

_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")
_NEW_SKILLS = "procedures"  # the category of skills made from memory
_NAMED = 10  # skills per transition, in the summary that Hermes shows


class HermesSkillSteps(SkillSteps):
    agent = "Hermes"

    def __init__(self, places: Places, root: str, spellings: Sequence[str], snapshot: Snapshot, draft: Draft) -> None:
        """New skills go into `root`."""
        super().__init__(snapshot, draft, SkillFiles(draft, snapshot, places, root, _too_long), spellings)
        self._records = UsageRecords(places.home, snapshot, draft)
        self._aged: list[AgeSkill] = []

    def _check_name(self, name: str, what: str) -> None:
        if not _NAME.fullmatch(name) or not is_scanned(name):
            raise Refused(f"{name!r} cannot name a Hermes {what}. Use up to 64 lowercase letters, digits and hyphens.")

    def _finds(self, path: str) -> bool:
        return all(is_scanned(part) and not part.startswith(".") for part in Path(path).parts)

    def _hides(self, folder: Path, name: str) -> bool:
        return name in SUPPORT and (folder / SKILL_FILE).exists()

    def _archive(self, skill: Skill) -> None:
        self._files.archive(skill)
        self._records.archived(skill)

    def _forget(self, deleted: Sequence[Skill]) -> None:
        self._records.deleted(deleted)

    def _redirect_jobs(self, departures: Sequence[Departure], redirects: Redirects) -> list[str]:
        references = [reference for intent in departures for reference in intent.references]
        return redirect_jobs(self._draft, self._places.home, redirects, references)

    def _save(self) -> list[str]:
        return self._records.save()

    def _record(self, intent: Intent) -> None:
        records = self._records
        match intent:
            case MergeSkills():
                if intent.umbrella:
                    self._create(intent.survivor.path, by_agent=False)
                survivor = self._skill(intent.survivor.path)
                records.hand_over(survivor, [self._skill(ref.path) for ref in intent.absorbed])
                records.restart_clocks([survivor.name])
            case WriteSkill(digest=None):
                self._create(intent.path, intent.by_agent)
            case WriteSkill():
                records.patched(self._skill(intent.path).name)
            case RestoreSkill():
                outer = self._skill(intent.skill.path)
                for skill in (outer, *self._snapshot.inside(outer)):
                    records.restored(skill)
            case AgeSkill():
                self._aged.append(intent)
                if intent.to is not State.ARCHIVED:
                    records.set_state(intent.name, intent.to)
            case RecordPass():
                self._stamp(intent)
            case PinSkill(pinned=True):
                records.of(self._skill(intent.path).name)["pinned"] = True
            case PinSkill():
                for record in usage.records_under(records.all, records.keys_of(self._skill(intent.path))):
                    record |= {"pinned": False} if record.get("pinned") else {}
            case AdoptSkill():
                self._adopt(self._skill(intent.path))
            case PauseCurator():
                self._pause(intent.pause)
            case MendRecord():
                self._mend(intent)
            case RebuildRecords():
                found = self._draft.original(layout.USAGE)
                if found is None or digest(found.data) != intent.digest:
                    raise Outdated(f"{layout.USAGE} has changed since this repair was proposed.")
                self._draft.write(layout.USAGE, intent.text, 0o600)

    def _receive(self, intent: MoveEntry | AddEntry, destination: Destination) -> None:
        if destination.place is Place.SKILL:
            self._records.restart_clocks([self._skill(destination.name).name])
        self._files.receive(intent, destination, self._category())

    def _category(self) -> str:
        """A new skill must not land inside another skill, or behind a link."""
        usable = not any(
            skill.path == _NEW_SKILLS or (skill.path.startswith(f"{_NEW_SKILLS}/") and not skill.origin.owned)
            for skill in self._snapshot.skills
        )
        return f"{_NEW_SKILLS}/" if usable else ""

    def _create(self, path: str, by_agent: bool) -> None:
        name = path.rpartition("/")[2]
        if outer := self._snapshot.around(path):
            raise Refused(f"{outer.path} is a skill, not a category.")
        if self._records.reserved(name):
            raise Refused(f"{name} is the name of a bundled or hub skill, so Hermes would take this for that one.")
        self._records.all.pop(name, None)  # a record left by an earlier skill would age this one
        if by_agent:
            self._records.of(name)["created_by"] = "agent"

    def _adopt(self, skill: Skill) -> None:
        record = self._records.of(skill.name)
        record["created_by"] = "agent"
        if not any(usage.moment(record.get(field)) for field in ("created_at", *usage.ACTIVITY)):
            record["created_at"] = self._snapshot.taken.isoformat()
        self._records.restart_clocks([skill.name])

    def _stamp(self, intent: RecordPass) -> None:
        for name in set(intent.unrecorded) & set(self._snapshot.curator.unrecorded):
            self._records.of(name)
        done = []
        for state, word in ((State.ARCHIVED, "archived"), (State.STALE, "marked stale"), (State.ACTIVE, "reactivated")):
            if names := [intent.name for intent in self._aged if intent.to is state]:
                done.append(f"{len(names)} {word} ({', '.join(names[:_NAMED])}{', …' if len(names) > _NAMED else ''})")
        fields = parse_state(self._draft.text(layout.CURATOR_STATE))
        fields |= {
            "last_run_at": self._snapshot.taken.isoformat(),
            "run_count": usage.counter(fields, "run_count") + 1,
            "last_run_summary": f"Trimtab: {'; '.join(done) or 'no changes'}",
            "last_run_duration_seconds": None,
            "last_report_path": None,
        }
        write_state(self._draft, fields)

    def _pause(self, pause: Pause) -> None:
        fields = parse_state(self._draft.text(layout.CURATOR_STATE))
        if pause_of(fields) is not pause:
            fields.pop(KEEP_PROPOSING, None)
            fields |= {"paused": pause is not Pause.NONE} | ({KEEP_PROPOSING: True} if pause is Pause.HOST else {})
            write_state(self._draft, fields)

    def _mend(self, intent: MendRecord) -> None:
        records = self._records
        if intent.fix is Fix.MARK_ARCHIVED:
            records.set_state(intent.key, State.ARCHIVED)
        elif intent.fix is Fix.MARK_ACTIVE:
            records.set_state(intent.key, State.ACTIVE)
            records.restart_clocks([intent.key])
        elif (stray := records.all.pop(intent.key)) and intent.fix is Fix.COMBINE:
            heir = records.of(intent.into)
            usage.inherit(heir, [stray])
            # Its marker would make a hand-written skill age, and its state is not the skill's.
            unknown = stray.keys() - heir.keys() - {"created_by", "agent_created", "state", "archived_at", "created_at"}
            heir |= {field: stray[field] for field in unknown} | ({"pinned": True} if stray.get("pinned") else {})
            if not self._snapshot.named(intent.into):
                records.set_state(intent.into, State.ARCHIVED)


def _too_long(text: str) -> str | None:
    return f"{MAX_SKILL_CHARS:,} characters" if len(text) > MAX_SKILL_CHARS else None
