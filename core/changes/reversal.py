"""Put the inverse of a change's steps into a draft, against the files as they are now."""

import os
from collections.abc import Sequence
from pathlib import Path

from trimtab.core.changes.gate.preconditions import ARCHIVING
from trimtab.core.domain.errors import Conflict, Refused, Unreadable
from trimtab.core.domain.intents import AgeSkill, ArchiveSkill, Departure, Intent, MergeSkills, RevertFiles, WriteSkill
from trimtab.core.domain.skills import EDITING, SKILL_FILE, Guard, Origin, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import FileState, MoveFolder, PutFile, Step
from trimtab.core.journal.draft import Content, Draft
from trimtab.core.journal.steps import StepStatus, step_status
from trimtab.core.safety.secrets import ERASED
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import list_files
from trimtab.core.text.three_way import revert_lines
from trimtab.core.workspace import Workspace

_MAY_BE_AN_UPDATE = "{} was installed, not written here. If that change was an update, this takes back the update."


class Reversal:
    """`intents` are those of the first change in a chain of undos, and `forward` says if the steps carried them out."""

    def __init__(
        self, workspace: Workspace, snapshot: Snapshot, draft: Draft, intents: Sequence[Intent], forward: bool
    ) -> None:
        self._workspace, self._snapshot, self._draft = workspace, snapshot, draft
        self._locate = workspace.state.disk.locate
        self._skills = {skill.folder: skill for skill in snapshot.skills}
        self._passing = (
            EDITING if any(isinstance(intent, WriteSkill | RevertFiles) for intent in intents) else (Guard.SCHEDULED,)
        )
        self._survivors = {intent.survivor.path for intent in intents if isinstance(intent, MergeSkills)}
        # A skill must be able to come back whatever has become of the things that pointed at it, or of its fellows.
        self._returns = forward and any(isinstance(intent, Departure) for intent in intents)
        self._each_alone = sum(isinstance(intent, AgeSkill | ArchiveSkill) for intent in intents) > 1
        self._seen_only = any(isinstance(intent, RevertFiles) for intent in intents)
        self._reverts = self._seen_only and not forward  # as opposed to undoing a revert
        self._created: set[Path] = set()
        self._returning: list[Skill] = []
        self._installed: set[str] = set()
        self._notes: list[str] = []

    def stage(self, steps: Sequence[Step]) -> list[str]:
        inverse = [step.inverse() for step in reversed(steps)]
        new_files = (step.path for step in inverse if isinstance(step, PutFile) and step.before is None)
        self._created = {self._locate(path).parent for path in new_files if path.endswith(f"/{SKILL_FILE}")}
        for step in inverse:
            if isinstance(step, PutFile):
                self._file(step)
            elif isinstance(step, MoveFolder):
                self._move(step)
            else:
                self._draft.folder(step)
        going = self._going()
        self._warn_of_twins()
        notes = self._workspace.host.after_undo(self._returning, going, self._snapshot, self._draft)
        if self._seen_only and self._notes and not self._draft.plan().steps:
            raise Refused(f"Nothing was changed. {' '.join(self._notes)}")
        idle = [] if self._draft.plan().steps else ["Nothing of that change is left to undo."]
        return [*self._notes, *notes, *map(_MAY_BE_AN_UPDATE.format, sorted(self._installed)), *idle]

    def _file(self, step: PutFile) -> None:
        owner = self._owner(self._locate(step.path))
        incidental = self._returns and step.before and step.after and not (owner and owner.path in self._survivors)
        removes_skill = step.after is None and step.path.endswith(f"/{SKILL_FILE}")
        try:
            if owner and not removes_skill:
                self._check(owner, step.path)
            self._notes += _revert_file(self._workspace, step, self._draft)
        except Unreadable as error:
            if not self._seen_only:
                raise
            why = (
                "Trimtab has no copy of it. "
                "It was too large, or the history had reached its size limit (`retention_megabytes`)"
            )
            if step.path.endswith(f"/{SKILL_FILE}"):
                raise Refused(f"{step.path} cannot be restored: {why}.") from error
            self._notes.append(f"{step.path} {'stays as it is' if step.before else 'does not come back'}: {why}.")
        except Refused:
            if not incidental:
                raise
            self._notes.append(f"{step.path} has changed or become protected since, so it stays as it is.")

    def _check(self, skill: Skill, path: str) -> None:
        """The agent edits skills that Trimtab leaves alone, and the operator must be able to take such an edit back."""
        passing: Sequence[Guard] = self._passing
        if self._seen_only and not self._locate(path).parent.resolve().is_relative_to(skill.folder.resolve()):
            raise Refused(f"{path} is now behind a link that leads out of {skill.name}, so it is left alone.")
        if self._seen_only and _is_installed_copy(skill):
            passing = (*passing, Guard.BUNDLED, Guard.READ_ONLY)
            self._installed.add(skill.name)
        if reason := skill.barred(*passing):
            raise Refused(f"This would change {skill.name}, which is protected: {reason}.")

    def _owner(self, file: Path) -> Skill | None:
        """The innermost live skill that the file is in, unless that is one which is coming back."""
        folder = next((above for above in file.parents if above in self._skills or above in self._created), None)
        skill = self._skills.get(folder) if folder else None
        return skill if skill and skill.live else None

    def _move(self, step: MoveFolder) -> None:
        state, skill = step_status(self._workspace.state.disk, step), self._skills.get(self._locate(step.path))
        if state is StepStatus.DONE:
            return
        if state is StepStatus.PENDING and (skill is None or skill.file.problem or step.holds in ("", skill.name)):
            self._draft.folder(step)
            self._returning += [skill] if skill and not skill.live else []
            return
        if state is StepStatus.PENDING:
            why = f"{step.path} is another skill now"
        else:
            why = (
                f"{step.to} exists already"
                if os.path.lexists(self._locate(step.to))
                else f"{step.path} is no longer there"
            )
        if not self._each_alone:
            raise Refused(f"{step.holds or 'A folder'} cannot be moved back: {why}. Nothing was written.")
        self._notes.append(f"{step.holds} is not moved back: {why}.")

    def _going(self) -> list[Skill]:
        """The live skills that are taken away. One may have been pinned, or added to, since the change."""
        steps = [step for step in self._draft.plan().steps if isinstance(step, PutFile | MoveFolder)]
        removed = {self._locate(step.path) for step in steps if isinstance(step, MoveFolder) or step.after is None}
        going = [s for s in self._snapshot.skills if s.live and removed & {s.folder, s.folder / SKILL_FILE}]
        passing = [guard for guard in ARCHIVING if not (guard is Guard.BUNDLED and self._reverts)]
        for skill in going:
            if reason := skill.barred(*passing) or skill.anchored:
                raise Refused(f"This would take away {skill.name}, which is protected: {reason}.")
            files = () if skill.folder in removed else list_files(skill.folder)
            if later := next((name for name, _ in files if skill.folder / name not in removed), None):
                raise Refused(
                    f"{skill.name} has had {later} added since that change. To remove all of it, delete the skill."
                )
        return going

    def _warn_of_twins(self) -> None:
        texts = (
            self._draft.content(self._workspace.host.places.stored(folder / SKILL_FILE))
            for folder in self._created - self._skills.keys()
        )
        names = [str(parse_skill(text.data.decode(errors="replace")).fields.get("name")) for text in texts if text]
        for name in (*names, *(skill.name for skill in self._returning)):
            if self._snapshot.rules.names_clash and any(
                other.path not in self._survivors for other in self._snapshot.named(name)
            ):
                self._notes.append(f"Another live skill is called {name}, so the agent can load neither by name.")


def _is_installed_copy(skill: Skill) -> bool:
    """Whether it came with the agent or from its hub, and no link leads from its folder to someone else's files."""
    is_here = skill.folder.resolve() == Path(skill.root).resolve() / skill.path
    return skill.origin in (Origin.BUNDLED, Origin.HUB) and is_here


def _revert_file(workspace: Workspace, step: PutFile, draft: Draft) -> list[str]:
    """`step` leads from what the change wrote back to what it found. Returns what the operator should be told."""

    def content(state: FileState | None) -> Content | None:
        return Content(workspace.blob(state.blob), state.mode, state.link) if state else None

    written, wanted, found = content(step.before), content(step.after), draft.content(step.path, step.link)
    data = [None if version is None else version.data for version in (wanted, written, found)]
    if data[2] in data[:2]:
        is_whole_file = step.before is None and step.path not in workspace.host.layout.memory_paths
        if wanted and ERASED.encode() in wanted.data and is_whole_file:
            draft.put(step.path, Content(wanted.data.replace(ERASED.encode(), b"ERASED"), wanted.mode), step.link)
            return [f"{step.path} comes back with ERASED in place of a secret."]
        draft.put(step.path, wanted, step.link)
        return []
    try:
        before, after, current = ((version or b"").decode() for version in data)
    except UnicodeDecodeError as error:
        raise Conflict(
            step.path, "other contents, which are not text", "the earlier contents" if wanted else ""
        ) from error
    config = workspace.config_file(step.path)
    merged = (
        config.reverted(before, after, current) if config else workspace.host.revert(step.path, before, after, current)
    )
    if merged is None:
        if None in data or step.link:  # half of a file that is being created or deleted is no use
            raise Conflict(step.path, current, before)
        merged = revert_lines(step.path, before, after, current)
    draft.write(step.path, merged, (found or wanted or written or Content(b"")).mode)
    return []
