"""The base of a host with no curator of its own. A subclass says where its files are and how it reads them."""

import os
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path

from msgspec import Struct

from trimtab.core.domain.curator import Curator, Pause
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.intents import Intent
from trimtab.core.domain.memory import Bank, MemoryFile, Target
from trimtab.core.domain.places import Places
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.skills import SKILL_FILE, IndexLine, Skill, SkillRules
from trimtab.core.domain.snapshot import Instructions, Problem, Snapshot, Update
from trimtab.core.domain.steps import Step
from trimtab.core.hosts.base.catalog import BaseCatalog, Tally, UseEvidence, lost_pins
from trimtab.core.hosts.base.own_files import OwnFiles, Watch
from trimtab.core.hosts.base.records import RecordedArchive, Records, parse_records, revert_records, rewritten
from trimtab.core.hosts.base.skill_steps import BaseSkillSteps
from trimtab.core.hosts.base.skill_usage import is_worth_keeping
from trimtab.core.hosts.base.transcripts import LogTranscripts
from trimtab.core.hosts.capabilities import UsageFromTranscripts
from trimtab.core.hosts.protocol import HomeLayout, Host
from trimtab.core.hosts.shared.address import Address
from trimtab.core.hosts.shared.catalog import with_distinct_paths
from trimtab.core.hosts.shared.entry_list import EntryList
from trimtab.core.hosts.shared.memory_steps import keep_reachable, revert_text, stage_memory
from trimtab.core.hosts.shared.other_homes import OtherHomes, Reach
from trimtab.core.hosts.shared.roots import Root, SkillIndex, Visibility
from trimtab.core.hosts.shared.scan import ARCHIVE, Scan, Scanner, SkillFolder, WalkRules
from trimtab.core.hosts.shared.skill_files import SkillFiles
from trimtab.core.journal.draft import Draft
from trimtab.core.memory.formats import Document
from trimtab.core.skills.package import GENERATED
from trimtab.core.text.files import MAX_DATA_BYTES, read_text

_INTERVAL = 168  # hours between scheduled passes
_ARCHIVE_WALK = WalkRules(lambda name: True)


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

    texts: tuple[tuple[Path, str, bool], ...] = ()  # and whether it is cut
    files: tuple[Path, ...] = ()  # where a change, or a new file, would alter those
    folders: tuple[Path, ...] = ()  # likewise, for any file in them


class BaseHost(Host, UsageFromTranscripts):
    """The methods that a host may need to override come first. Their defaults suit a bare folder of skills."""

    profile = "default"
    notice = ""  # when the agent sees a change
    rules = SkillRules(needs_frontmatter=False, names_clash=False)
    bank = Bank()
    files: OwnFiles

    def __init__(self, places: Places, layout: HomeLayout, records_path: str) -> None:
        """`records_path` is where Trimtab keeps the usage, states and pins of this home's skills."""
        self.places, self.layout, self._records_path = places, layout, records_path
        self.files = OwnFiles(places, self._own_roots, layout.memory_paths, records_path)
        self.transcripts = LogTranscripts(list, lambda event, log: ())

    @abstractmethod
    def roots(self, problems: list[Problem]) -> list[Root]:
        """The one whose names win comes first."""

    @abstractmethod
    def visibilities(self, scans: Sequence[tuple[Root, Scan]], problems: list[Problem]) -> list[Visibility]:
        """Each skill that was found, as the host reads it."""

    def setup(self, settings: Settings, problems: list[Problem]) -> Setup:
        return Setup()

    def always_loaded(self) -> Loaded:
        return Loaded()

    def listing(self, visibilities: Sequence[Visibility], tally: Callable[[str, str], Tally]) -> SkillIndex:
        """Of the skills that the model may be told of. By the format's own rule, each has its name and description."""
        lines = {
            skill.key: IndexLine(skill.description, len(skill.name) + len(skill.description)) for skill in visibilities
        }
        return SkillIndex(sum(line.cost for line in lines.values()), lines)

    def with_evidence(self, records: Records, now: datetime) -> Records:
        """With the uses that its transcripts add. Raises Unreadable."""
        return records

    def tally(self, records: Records, problems: list[Problem]) -> Callable[[str, str], Tally]:
        """A skill's use, by its folder and its name: from the records, and from any counter of the host's."""
        return lambda folder, name: Tally()

    def archived_name(self, found: SkillFolder) -> str:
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
        return EntryList(source)

    def reach(self, roots: Sequence[Root], neighbours: OtherHomes) -> Reach:
        known = neighbours.homes()
        if not any((address.host, address.home) == (self.name, self.home) for address in known):
            known += neighbours.once(("homes", self.name, self.home), self.siblings)
        here = self.name, self.home, self.choice
        others = [address for address in known if (address.host, address.home, address.choice) != here]
        own, borrowed = ([root.folder for root in roots if root.origin.owned is owned] for owned in (True, False))
        return neighbours.reach(others, own, borrowed)

    def read(self, settings: Settings, now: datetime, neighbours: OtherHomes, update: Update | None) -> Snapshot:
        problems, damage, gaps = list[Problem](), list[Problem](), list[Problem]()
        setup, records = self.setup(settings, problems), self._records(damage)
        try:
            records = neighbours.once(("evidence", self.home), partial(self.with_evidence, records, now))
        except Unreadable as error:
            gaps.append(Problem(error.path, error.cause))
        tally, roots = self.tally(records, gaps), self.roots(problems)
        unknown = setup.unreadable or (self.places.spelled(damage[0].path) if damage else None)
        gap = f"its use is unknown until {self.places.spelled(gaps[0].path)} can be read" if gaps else None

        earlier = update and update.earlier.reusable
        scanner = Scanner(earlier, update.changed) if update and isinstance(earlier, dict) else Scanner()
        scans = [(root, scanner.scan(root.folder, root.walk)) for root in roots]
        archives = [(root, scanner.scan(root.folder, _ARCHIVE_WALK, ARCHIVE)) for root in roots if root.origin.owned]
        live = self.visibilities(scans, problems)
        listing = self.listing([skill for skill in live if skill.is_offered], tally)
        reach, evidence = self.reach(roots, neighbours), UseEvidence(records, tally, gap, cache(self._last_message))
        catalog = BaseCatalog(live, listing, reach, unknown, self.home, evidence, self.rules, settings.ageing, now)
        shelved = ((found, root) for root, scan in archives for found in scan.skills)
        archived = (Visibility(f, root, self.archived_name(f), f.description, root.origin) for f, root in shelved)
        skills = tuple(with_distinct_paths(catalog.skills(archived, {})))

        problems += [*damage, *gaps, *(Problem(file.path, file.problem) for file in setup.memory if file.problem)]
        problems += [Problem(fault.path, fault.cause) for _, scan in (*scans, *archives) for fault in scan.faults]
        problems += [Problem(f"{s.key}/{SKILL_FILE}", s.file.problem) for s in skills if s.file.problem and s.live]
        own, locate = [root.folder for root in roots if root.origin.owned], self.places.locate
        problems += lost_pins(self.home, records, own, self.places.spelled(self._records_path))
        whole = {*own, locate(self.layout.state_folder), *([locate(self.bank.folder)] if self.bank.linked else [])}
        loaded, stored = self.always_loaded(), map(locate, (*self.layout.memory_paths, self._records_path))
        self.files.watch = watch = Watch(
            [*setup.files, *loaded.files, *loaded.folders, *stored, *own], {*whole, *loaded.folders}
        )
        folders = watch.folders.union(*(scan.folders for _, scan in (*scans, *archives)))
        folders |= {str(folder) for folder in loaded.folders if os.path.isdir(folder)}
        return Snapshot(
            now,
            setup.memory,
            skills,
            listing.total,
            tuple(dict.fromkeys(Problem(self.places.spelled(problem.path), problem.message) for problem in problems)),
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
            instructions=tuple(
                Instructions(self.places.spelled(file), text, "over its cap, and cut" if cut else "")
                for file, text, cut in loaded.texts
            ),
            runs_here=setup.runs_here,
            rules=self.rules,
            reusable=scanner.scans,
        )

    def notices(self, paths: Sequence[str]) -> list[str]:
        return [self.notice] if self.notice and not all(map(self.files.is_bookkeeping, paths)) else []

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
        files = SkillFiles(draft, snapshot, self.places, self.layout.skills_folder, self.too_long)
        steps = BaseSkillSteps(snapshot, draft, files, self.layout.spellings, self._records_path, self.finds)
        notes = steps.stage(intents)
        stage_memory(intents, snapshot, draft, self.document)
        return notes

    def revert(self, path: str, before: str, after: str, current: str) -> str | None:
        if path == self._records_path:
            parse_records(current, self.places.spelled(path))
            return revert_records(path, before, after, current)
        return revert_text(path, (before, after, current), self.layout.memory_paths.get(path), self.bank, self.document)

    def after_undo(
        self, returning: Sequence[Skill], going: Sequence[Skill], snapshot: Snapshot, draft: Draft
    ) -> list[str]:
        keep_reachable(snapshot, draft, self.document)
        return []

    def archive_records(self) -> RecordedArchive:
        return RecordedArchive(self.home, self._records([]))

    def _records(self, problems: list[Problem]) -> Records:
        try:
            return parse_records(read_text(self.places.locate(self._records_path), MAX_DATA_BYTES), self._records_path)
        except Unreadable as error:
            problems.append(Problem(error.path, f"{error.cause}. It holds the pins: fix it, or move it away"))
            return Records()

    def _own_roots(self) -> list[Root]:
        return [root for root in self.roots([]) if root.origin.owned]

    def _last_message(self) -> datetime | None:
        with suppress(Unreadable):
            return next((message.at for message in self.transcripts.latest(1)), None)
        return None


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
    )
