"""The Host protocol, for a host that only has to say where its files are and how it reads them."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path

from msgspec import Struct

from trimtab.core.domain.curator import Curator, Pause
from trimtab.core.domain.endpoint import Endpoint, Purpose
from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.intents import Intent, RebuildRecords, Reference
from trimtab.core.domain.memory import Bank, MemoryFile, Target
from trimtab.core.domain.places import Places
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Instructions, Problem, Snapshot
from trimtab.core.domain.staged import Staged
from trimtab.core.domain.steps import Step
from trimtab.core.hosts.base.catalog import Catalog, Facts, Tally, lost_pins
from trimtab.core.hosts.base.evidence import is_worth_keeping
from trimtab.core.hosts.base.own_files import OwnFiles, Watch
from trimtab.core.hosts.base.past import BasePast
from trimtab.core.hosts.base.records import Records, parse_records, revert_records, rewritten
from trimtab.core.hosts.base.roots import Root, SkillIndex, Visibility
from trimtab.core.hosts.base.skill_steps import SkillSteps
from trimtab.core.hosts.base.transcripts import LogTranscripts
from trimtab.core.hosts.protocol import Defaults, Past, Transcripts
from trimtab.core.hosts.shared.address import Address
from trimtab.core.hosts.shared.cap_edit import CapEdit, stage_cap
from trimtab.core.hosts.shared.config_file import ConfigFile
from trimtab.core.hosts.shared.memory_steps import keep_reachable, revert_text, stage_memory
from trimtab.core.hosts.shared.neighbours import Neighbourhood, Reach
from trimtab.core.hosts.shared.scan import ARCHIVE, Found, Scan, Scanner, Walk
from trimtab.core.hosts.shared.skill_files import SkillFiles
from trimtab.core.journal.draft import Draft, Plan
from trimtab.core.memory.document import MemoryDocument
from trimtab.core.memory.formats import Document
from trimtab.core.skills.package import GENERATED
from trimtab.core.skills.redirects import Redirects
from trimtab.core.text.files import MAX_DATA_BYTES, read_text

_INTERVAL = 168  # hours between scheduled passes
_SHELF = Walk(lambda name: True)


class Setup(Struct, frozen=True):
    """What a home's config and memory say, at one moment."""

    memory: tuple[MemoryFile, ...] = ()
    unreadable: str | None = None  # a config without which it is not known what may be changed
    files: tuple[Path, ...] = ()  # those that it was read from
    sandboxed: bool = False
    edit_lock: bool | None = None
    reviews: bool = False
    no_new_skills: str | None = None
    runs_here: bool = False


class Loaded(Struct, frozen=True):
    """The files besides memory that the agent loads on every turn, each with the text that the model gets."""

    texts: tuple[tuple[Path, str], ...] = ()
    files: tuple[Path, ...] = ()  # where a change, or a new file, would alter those
    folders: tuple[Path, ...] = ()  # likewise, for any file in them


class BaseHost(ABC):
    """The methods that a host may need to override come first. Their defaults suit a bare folder of skills."""

    name: str
    title: str
    profile = "default"
    choice: str | None = None
    guessed = False
    instructions = ""
    notice = ""  # when the agent sees a change
    lenient = True
    bank = Bank()

    def __init__(self, places: Places, state_folder: str, skills_folder: str, records_path: str) -> None:
        self.places, self.home = places, places.home
        self.state_folder, self.skills_folder, self._records_path = state_folder, skills_folder, records_path
        self.spellings: Sequence[str] = (str(self.home),)
        self.memory_paths: Mapping[str, Target] = {}
        self.configs: Mapping[str, ConfigFile] = {}
        self.transcripts: Transcripts = LogTranscripts(list, lambda event, log: ())
        self._watch = Watch([], set())

    @abstractmethod
    def roots(self, problems: list[Problem]) -> list[Root]:
        """The one whose names win comes first."""

    @abstractmethod
    def sights(self, scans: Sequence[tuple[Root, Scan]], problems: list[Problem]) -> list[Visibility]:
        """Each skill that was found, as the host reads it."""

    def setup(self, settings: Settings, problems: list[Problem]) -> Setup:
        return Setup()

    def always_loaded(self) -> Loaded:
        return Loaded()

    def listing(self, sights: Sequence[Visibility], tally: Callable[[str, str], Tally]) -> SkillIndex:
        """Of the skills that the model may be told of. By the format's own rule, each has its name and description."""
        lines = {one.key: (one.description, len(one.name) + len(one.description)) for one in sights}
        return SkillIndex(sum(cost for _, cost in lines.values()), lines)

    def with_evidence(self, records: Records, now: datetime) -> Records:
        """With the uses that its transcripts add. Raises Unreadable."""
        return records

    def tally(self, records: Records, problems: list[Problem]) -> Callable[[str, str], Tally]:
        """A skill's use, by its folder and its name: from the records, and from any counter of the host's."""
        return lambda folder, name: Tally()

    def archived_name(self, found: Found) -> str:
        return found.name

    def siblings(self) -> list[Address]:
        """The homes in the same folder, this one among them."""
        return []

    def finds(self, path: str) -> bool:
        """Whether it would load a skill at this path in a root."""
        return not any(part.startswith((".", "<")) or part in GENERATED for part in path.split("/"))

    def too_long(self, text: str) -> str | None:
        """The limit that a SKILL.md with this text would pass."""
        return None

    def document(self, target: Target, source: str) -> Document:
        return MemoryDocument(source)

    def check(self, plan: Plan) -> None:  # noqa: B027  most hosts mind no outside edit
        pass

    def edit_cap(self, target: Target, chars: int) -> CapEdit:
        raise Refused(f"The cap is fixed in {self.title}, and no setting changes it.")

    def defaults(self) -> Defaults:
        return {}

    def environment(self) -> Mapping[str, str]:
        return os.environ

    def index_view(self, description: str) -> str:
        return description.strip()

    def reach(self, roots: Sequence[Root], neighbours: Neighbourhood) -> Reach:
        known = neighbours.homes()
        if not any((one.host, one.home) == (self.name, self.home) for one in known):
            known += neighbours.once(("homes", self.name, self.home), self.siblings)
        others = [one for one in known if (one.host, one.home, one.choice) != (self.name, self.home, self.choice)]
        own, borrowed = ([root.folder for root in roots if root.origin.owned is owned] for owned in (True, False))
        return neighbours.reach(others, own, borrowed)

    def read(self, settings: Settings, now: datetime, neighbours: Neighbourhood) -> Snapshot:
        problems, damage, gaps = list[Problem](), list[Problem](), list[Problem]()
        setup, records = self.setup(settings, problems), self._records(damage)
        try:
            records = neighbours.once(("evidence", self.home), partial(self.with_evidence, records, now))
        except Unreadable as error:
            gaps.append(Problem(error.path, error.cause))
        tally, roots = self.tally(records, gaps), self.roots(problems)
        scans = [(root, Scanner(root.walk).scan(root.folder)) for root in roots]
        shelves = [(root, Scanner(_SHELF).scan(root.folder, ARCHIVE)) for root in roots if root.origin.owned]
        live = self.sights(scans, problems)
        shown = [one for one in live if not (one.problem or one.unloaded or one.disabled or one.hidden)]
        unknown = setup.unreadable or next((self.places.spelled(one.path) for one in damage), None)
        gap = next((f"its use is unknown until {self.places.spelled(one.path)} can be read" for one in gaps), None)
        listing, reach = self.listing(shown, tally), self.reach(roots, neighbours)
        facts = Facts(
            str(self.home), records, tally, listing, reach, self.lenient, unknown, gap, cache(self._last_talk)
        )
        archived = [self._shelved(root, scan) for root, scan in shelves]
        skills = Catalog(facts, settings.ageing, now).skills(live, [one for each in archived for one in each])
        problems += [*damage, *gaps, *(Problem(file.path, file.problem) for file in setup.memory if file.problem)]
        problems += [Problem(fault.path, fault.cause) for _, scan in (*scans, *shelves) for fault in scan.faults]
        problems += [Problem(f"{one.key}/{SKILL_FILE}", one.problem) for one in skills if one.problem and one.live]
        own, locate = [root.folder for root in roots if root.origin.owned], self.places.locate
        problems += lost_pins(self.home, records, own, self.places.spelled(self._records_path))
        whole = {*own, locate(self.state_folder), *[locate(self.bank.folder)] * self.bank.linked}
        loaded, stored = self.always_loaded(), map(locate, (*self.memory_paths, self._records_path))
        self._watch = Watch([*setup.files, *loaded.files, *loaded.folders, *stored, *own], {*whole, *loaded.folders})
        folders = self._watch.folders.union(*(scan.folders for _, scan in (*scans, *shelves)))
        folders |= {str(folder) for folder in loaded.folders if os.path.isdir(folder)}
        return Snapshot(
            now,
            setup.memory,
            tuple(skills),
            listing.total,
            tuple(dict.fromkeys(Problem(self.places.spelled(one.path), one.message) for one in problems)),
            frozenset(folders),
            _curator(records, settings, unknown),
            settings=settings,
            sandboxed=setup.sandboxed,
            edit_lock=setup.edit_lock,
            host_reviews=setup.reviews,
            bank=self.bank,
            index_limit=listing.limit,
            index_remark=listing.remark,
            no_new_skills=setup.no_new_skills,
            instructions=tuple(Instructions(self.places.spelled(file), text) for file, text in loaded.texts),
            runs_here=setup.runs_here,
        )

    def memory(self, settings: Settings) -> tuple[MemoryFile, ...]:
        return self.setup(settings, []).memory

    def concerns(self, path: Path) -> bool:
        return self._watch.concerns(path)

    def notices(self, paths: Sequence[str]) -> list[str]:
        return [self.notice] if self.notice and not all(map(self.holds_records, paths)) else []

    def locks(self, steps: Sequence[Step]) -> list[Path]:
        """The host has none. This one is between the homes that share the records, and so the skills."""
        return [self.places.locate(f"{self._records_path}.lock")]

    def usage_to_keep(self, now: datetime) -> tuple[Path, str] | None:
        with suppress(Unreadable):  # the snapshot reports it
            source = read_text(file := self.places.locate(self._records_path), MAX_DATA_BYTES)
            stored = parse_records(source, self._records_path)
            if is_worth_keeping(stored, fresh := self.with_evidence(stored, now)):
                return file, rewritten(source, self._records_path, fresh)
        return None

    def stage(self, intents: Sequence[Intent], snapshot: Snapshot, draft: Draft) -> list[str]:
        files = SkillFiles(draft, snapshot, self.places, self.skills_folder, self.too_long)
        SkillSteps(snapshot, draft, files, self.places, self._records_path, self.finds).stage(intents, self.spellings)
        stage_memory(intents, snapshot, draft, self.document)
        return stage_cap(intents, draft, self.edit_cap)

    def revert(self, path: str, before: str, after: str, current: str) -> str | None:
        if path in self.configs:
            return self.configs[path].reverted(before, after, current)
        if path == self._records_path:
            parse_records(current, self.places.spelled(path))
            return revert_records(path, before, after, current)
        return revert_text(path, (before, after, current), self.memory_paths.get(path), self.bank, self.document)

    def after_undo(
        self, returning: Sequence[Skill], going: Sequence[Skill], snapshot: Snapshot, draft: Draft
    ) -> list[str]:
        keep_reachable(snapshot, draft, self.document)
        return []

    def learned_files(self) -> dict[str, os.stat_result]:
        return self._files().learned()

    def is_learned(self, path: str) -> bool:
        return path != self._records_path and self._files().is_learned(path)

    def holds_records(self, path: str) -> bool:
        return path == self._records_path

    def past(self) -> Past:
        problems: list[Problem] = []
        return BasePast(self.home, self._records(problems), problems)

    def rebuilt_records(self, last_written: Callable[[str], bytes], now: datetime) -> tuple[RebuildRecords, str]:
        raise Refused(f"Mend {self.places.spelled(self._records_path)} by hand, or move it away.")

    def job_references(self, redirects: Redirects) -> list[Reference]:
        return []

    def staged(self) -> list[Staged]:
        return []

    def model(self, purpose: Purpose, read_only: bool) -> Endpoint | None:
        return None

    def blocked(self, entry: str) -> str | None:
        return None

    def _records(self, problems: list[Problem]) -> Records:
        try:
            return parse_records(read_text(self.places.locate(self._records_path), MAX_DATA_BYTES), self._records_path)
        except Unreadable as error:
            problems.append(Problem(error.path, f"{error.cause}. It holds the pins: mend it, or move it away"))
            return Records()

    def _files(self) -> OwnFiles:
        return OwnFiles(self.places, [root for root in self.roots([]) if root.origin.owned], tuple(self.memory_paths))

    def _last_talk(self) -> datetime | None:
        with suppress(Unreadable):
            return next((message.at for message in self.transcripts.latest(1)), None)
        return None

    def _shelved(self, root: Root, scan: Scan) -> list[Visibility]:
        return [
            Visibility(
                one, root, self.archived_name(one), str(one.head.fields.get("description") or "").strip(), root.origin
            )
            for one in scan.skills
        ]


def _curator(records: Records, settings: Settings, unknown: str | None) -> Curator:
    passes = records.curator
    return Curator(
        enabled=True,
        pause=Pause.ALL if passes.paused else Pause.NONE,
        last_run=passes.last_run,
        runs=passes.runs,
        due=passes.last_run and passes.last_run + timedelta(hours=_INTERVAL),
        interval_hours=_INTERVAL,
        stale_after_days=settings.ageing.stale_after_days,
        archive_after_days=settings.ageing.archive_after_days,
        obstacle=unknown and f"{unknown} cannot be read",
        hosted=False,
    )
