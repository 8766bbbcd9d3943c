"""Audit the merges that the host's own curator made, and bring back what they lost."""

from msgspec import Struct

from trimtab.core.changes.gate.preconditions import check_editable
from trimtab.core.changes.proposal_store import numbered
from trimtab.core.curator.archive import Archive
from trimtab.core.curator.merge_coverage import Carried, carried
from trimtab.core.domain.curator import PastMerge
from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.intents import CopiedFile, DataFile, LinkedFile, MergeSkills, SkillFile, TextFile, WriteSkill
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import SKILL_FILE, MainFile, Skill, State
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.hosts.capabilities import HasCurator
from trimtab.core.merges.planner import MergeChoices, plan_merge
from trimtab.core.skills.lookup import matching
from trimtab.core.skills.package import Package, SavedSkill, SupportFile, folder_digest, load_package
from trimtab.core.text.files import decode
from trimtab.core.workspace import Workspace

_UNRELATED_BELOW = 20  # percent: a target that took less than this is no home for the rest


class AbsorbedSkill(Struct, frozen=True):
    """One absorbed skill. With no surviving copy, there is no `where`, `copy` or `carried`."""

    merge: PastMerge
    target: Package | None  # the skill that stands for the merge's target today
    where: str | None = None
    copy: Package | None = None
    carried: Carried | None = None
    backed_up: bool = False  # the copy is in no folder of its own

    @property
    def live(self) -> bool:
        return self.copy is not None and self.copy.skill.live

    @property
    def recoverable(self) -> bool:
        return self.carried is not None and not self.live and not self.carried.complete

    @property
    def comes_back_whole(self) -> bool:
        """Whether it is better restored than added to its target."""
        usable = self.target is not None and self.target.skill.changeable
        return not usable or self.carried is None or self.carried.percent < _UNRELATED_BELOW


class PastMergeAudit:
    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._workspace, self._snapshot = workspace, snapshot
        self._archive = Archive(workspace, snapshot)
        self._live = [skill for skill in snapshot.skills if skill.live]
        self._history = workspace.host.curator_history() if isinstance(workspace.host, HasCurator) else None
        self._merges = self._history.merges() if self._history else []
        self._heirs = {merge.name: merge.into for merge in reversed(self._merges)} | {
            ref.path.rpartition("/")[2]: item.intent.survivor.path
            for change in workspace.history().changes
            if change.in_effect
            for item in change.items
            if isinstance(item.intent, MergeSkills)
            for ref in item.intent.absorbed
        }

    @property
    def problems(self) -> list[Problem]:
        return self._history.problems if self._history else []

    def absorbed(self) -> list[AbsorbedSkill]:
        """Newest first."""
        found = []
        for merge in self._merges:
            try:
                found.append(self._audit(merge))
            except Unreadable as error:
                self.problems.append(Problem(error.path, error.cause))
        return found

    def propose_recovery(self, absorbed: AbsorbedSkill, whole: bool | None = None) -> Proposal:
        name, copy = absorbed.merge.name, absorbed.copy
        if copy is None:
            raise Refused(f"No copy of {name} is left in the archive or in a backup.")
        if absorbed.live:
            raise Refused(f"{name} is live again, at {copy.skill.path}.")
        if not (absorbed.comes_back_whole if whole is None else whole):
            return self._complete(absorbed, copy)
        if not absorbed.backed_up:
            return self._archive.propose_restore([copy.skill])
        files = (*(_written(file.path, file) for file in copy.files), TextFile(SKILL_FILE, copy.text))
        intent = WriteSkill(copy.skill.path, None, files)
        return numbered(self._workspace, "recover", [(intent, "recreate", f"From its copy in {absorbed.where}.")])

    def _audit(self, merge: PastMerge) -> AbsorbedSkill:
        heir = self._heir(merge.into)
        target = load_package(heir) if heir else None
        if skill := self._skill(merge.name):
            copy = load_package(skill)
            return AbsorbedSkill(merge, target, skill.path, copy, carried(copy, target))
        if self._history and (saved := self._history.copy_of(merge.name)):
            copy = _package(merge.name, saved)
            return AbsorbedSkill(merge, target, saved.where, copy, carried(copy, target), backed_up=True)
        return AbsorbedSkill(merge, target)

    def _skill(self, name: str) -> Skill | None:
        if live := matching(self._live, name):
            return live[0]
        copies = matching(self._archive.skills, name)
        return self._archive.newest(copies) if copies else None

    def _heir(self, name: str) -> Skill | None:
        """A target may have been merged into another since."""
        chain = [name]
        while not matching(self._live, chain[-1]) and (later := self._heirs.get(chain[-1].rpartition("/")[2])):
            if later in chain:
                break
            chain.append(later)
        return next(filter(None, map(self._skill, reversed(chain))), None)

    def _complete(self, absorbed: AbsorbedSkill, copy: Package) -> Proposal:
        if (target := absorbed.target) is None:
            raise Refused(f"{absorbed.merge.into} no longer exists, so {absorbed.merge.name} can only come back whole.")
        check_editable(target.skill)
        if not absorbed.recoverable:
            return numbered(self._workspace, "recover", [])
        documents = [file.text for file in target.files if file.path.endswith(".md") and file.text]
        merge = plan_merge(target, [copy], self._workspace.host.index_view, MergeChoices(), documents)
        sources = {file.path: file for file in copy.files}
        files = [_written(f.path, sources[f.source]) if isinstance(f, CopiedFile) else f for f in merge.intent.files]
        reason = " ".join(
            [f"It gets the missing parts of {absorbed.merge.name}, from the copy in {absorbed.where}.", *merge.notes]
        )
        intent = WriteSkill(target.skill.path, folder_digest(target.skill), tuple(files))
        return numbered(self._workspace, "recover", [(intent, "complete", reason)])


def _package(name: str, saved: SavedSkill) -> Package:
    text = decode(next((file.data for file in saved.files if file.path == SKILL_FILE), b""), f"{saved.where}: {name}")
    skill = Skill(name, saved.where, saved.path, "", MainFile(len(text)), state=State.ARCHIVED)
    return Package(skill, text, tuple(file for file in saved.files if file.path != SKILL_FILE))


def _written(path: str, file: SupportFile) -> SkillFile:
    if file.link:
        return LinkedFile(path, file.data.decode(errors="replace"))
    return DataFile(path, file.data, file.mode) if file.text is None else TextFile(path, file.text, file.mode)
