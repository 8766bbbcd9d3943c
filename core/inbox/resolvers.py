"""Bind the writes that the agent asked for to the entries and files as they are now."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from rapidfuzz import fuzz, process

from trimtab.core.changes.differences import Difference
from trimtab.core.curator.lifecycle import propose_archive, propose_deletion
from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import (
    AddEntry,
    Intent,
    RemovedFile,
    RemoveEntry,
    ReplaceEntry,
    SkillFile,
    TextFile,
    WriteSkill,
)
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.staged import Act, EntryWrite, SkillWrite
from trimtab.core.edits.skills import open_file
from trimtab.core.inbox.clause_replace import clause_replace
from trimtab.core.safety.display import excerpt
from trimtab.core.skills.lookup import matching
from trimtab.core.skills.package import folder_digest, list_files
from trimtab.core.text.files import plain, styled_like
from trimtab.core.workspace import Workspace

_NEAR = 70  # similarity, of 100
_MAX_ALIGNED = 2000  # characters of a patch's text, since finding its near match is quadratic


class EntryResolver:
    """A replace takes the place of a whole entry, though the agent sometimes means only the clause that it quotes.

    `wiped` has what each entry would lose by that. With `clause_only`, such a replace changes just its clause.
    """

    def __init__(self, snapshot: Snapshot, lenient: bool, clause_only: bool = False) -> None:
        self._snapshot, self._lenient, self._clause_only = snapshot, lenient, clause_only
        self.wiped: dict[Entry, tuple[str, ...]] = {}

    def resolve(self, writes: Sequence[EntryWrite]) -> Iterator[Intent]:
        for target in Target:
            if wanted := [write for write in writes if write.target is target]:
                yield from self._net(target, wanted)

    def _net(self, target: Target, writes: Sequence[EntryWrite]) -> Iterator[Intent]:
        """What the writes come to together. Each slot is an entry as it is on disk, and as it is to be."""
        file = self._snapshot.file(target)
        if file.problem:
            raise Refused(f"{file.path} cannot be changed: {file.problem}.")
        slots: list[list[str]] = [[entry, entry] for entry in file.entries]
        for write in writes:
            texts, text = [now for _, now in slots], plain(write.text)
            if write.act is Act.ADD:
                slots += [["", text]] if text not in texts else []
                continue
            slot = slots[texts.index(entry := self._meant(write, list(filter(None, texts)), file.name))]
            meant = clause_replace(entry, plain(write.old), text) if write.act is Act.REPLACE else None
            if write.act is Act.PATCH:
                text = entry.replace(plain(write.old), text, 1).strip()
            elif meant and self._clause_only:
                text = meant.entry
            elif meant:
                self.wiped[Entry(target, slot[0])] = meant.others
            slot[1] = "" if write.act is Act.REMOVE else text
        changed = [(was, now) for was, now in slots if was != now]
        back = {was for was, _ in changed} & {now for _, now in changed}  # a text that leaves and returns just stays
        slots = [["" if text in back else text for text in slot] for slot in changed]
        yield from (RemoveEntry(Entry(target, was)) for was, now in slots if was and not now)
        yield from (ReplaceEntry(Entry(target, was), now) for was, now in slots if was and now)
        yield from (AddEntry(Entry(target, now)) for was, now in slots if now and not was)

    def _meant(self, write: EntryWrite, entries: list[str], file: str) -> str:
        old = plain(write.whole or write.old)
        holding = [] if write.whole else list(dict.fromkeys(entry for entry in entries if old in entry))
        found = [old] if old in entries else holding
        if len(found) > 1:
            raise Outdated(f"“{excerpt(old)}” is in {len(found)} entries of {file}, so it is not clear which is meant.")
        if found:
            return found[0]
        near = process.extractOne(old[:_MAX_ALIGNED], entries, scorer=fuzz.partial_ratio, score_cutoff=_NEAR)
        if near and self._lenient:
            return near[0]
        raise Outdated(
            f"“{excerpt(old)}” is no longer in {file}." + (f" The nearest is “{excerpt(near[0])}”." if near else "")
        )


class SkillResolver:
    """Each write sees the result of those before it."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, lenient: bool) -> None:
        self._workspace, self._snapshot, self._lenient = workspace, snapshot, lenient
        self._staged_at = snapshot.taken  # of the write in hand
        self._files: dict[str, dict[str, str | None]] = {}  # by the skill's path
        self._created: dict[str, bool] = {}  # each with whether it is the agent's own
        self.steps: list[Difference] = []

    def resolve(self, writes: Sequence[tuple[SkillWrite, datetime]]) -> Iterator[Intent]:
        """Each write comes with the time that it was staged."""
        for n, (write, staged_at) in enumerate(writes, 1):
            self._staged_at = staged_at
            if write.act in (Act.DELETE, Act.ARCHIVE):
                if n < len(writes):
                    raise Refused("Other writes follow the deletion of a skill. Approve the deletion on its own.")
                if new := self._new(write):
                    del self._files[new]
                else:
                    self._files.pop(self._skill(write.skill).path, None)
                    yield self._removal(write)
            elif write.act is Act.CREATE:
                if taken := self._live(posixpath.basename(write.skill)):
                    raise Outdated(f"There is a skill at {taken[0].path} already.")
                self._created[write.skill], self._files[write.skill] = write.by_agent, {SKILL_FILE: write.text}
                self._note(write, write.skill, None, write.text)
            else:
                self._write(write)
        for path, texts in self._files.items():
            skill = None if path in self._created else self._snapshot.own_skill(path)
            files = [RemovedFile(name) if text is None else TextFile(name, text) for name, text in texts.items()]
            ordered: list[SkillFile] = sorted(files, key=lambda file: file.path == SKILL_FILE)
            yield WriteSkill(
                path, folder_digest(skill) if skill else None, tuple(ordered), self._created.get(path, False)
            )

    def _new(self, write: SkillWrite) -> str | None:
        return next((path for path in self._created if write.skill in (path, posixpath.basename(path))), None)

    def _write(self, write: SkillWrite) -> None:
        new = self._new(write)
        skill, file = None if new else self._skill(write.skill), posixpath.normpath(write.file)
        texts = self._files.setdefault(skill.path if skill else str(new), {})
        where, on_disk = f"{write.skill}/{file}", skill is not None and file not in texts
        if skill and write.act is not Act.PATCH and os.path.lexists(skill.folder / file):
            self._check_age(where, (skill.folder / file).lstat().st_mtime)
        if write.act is Act.REMOVE and skill and on_disk and os.path.lexists(skill.folder / file):
            texts[file] = None  # it need not be text
            return
        source = open_file(skill, file).source if skill and on_disk else texts.get(file)
        if source is None and write.act is not Act.REPLACE:
            raise Outdated(f"{where} does not exist.")
        if write.act is Act.PATCH:
            texts[file] = styled_like(source or "", self._patched(plain(source or ""), write, where))
        else:
            texts[file] = None if write.act is Act.REMOVE else write.text
        self._note(write, skill.path if skill else str(new), source, texts[file])

    def _note(self, write: SkillWrite, folder: str, before: str | None, after: str | None) -> None:
        action = f"step {len(self.steps) + 1}, {write.act}"
        self.steps.append(Difference(f"{folder}/{write.file}", action, plain(before or ""), plain(after or "")))

    def _patched(self, text: str, write: SkillWrite, where: str) -> str:
        old, new = plain(write.old), plain(write.text)
        if (found := text.count(old)) > 1 and not write.everywhere and not self._lenient:
            raise Outdated(f"“{excerpt(old)}” is in {where} {found} times, so it is not clear which is meant.")
        if found:
            return text.replace(old, new, -1 if write.everywhere else 1)
        lines, span = text.split("\n"), old.strip("\n").count("\n") + 1
        stretches = ["\n".join(lines[n : n + span]) for n in range(len(lines))] if len(old) <= _MAX_ALIGNED else []
        near = process.extractOne(old.strip("\n"), stretches, scorer=fuzz.ratio, score_cutoff=_NEAR)
        if near and self._lenient:
            return "\n".join([*lines[: near[2]], new.strip("\n"), *lines[near[2] + span :]])
        if near and near[0].split() == old.split():
            raise Outdated(f"“{excerpt(old)}” is at line {near[2] + 1} of {where}, but with other spacing.")
        hint = f" The nearest is line {near[2] + 1}: “{excerpt(near[0])}”." if near else ""
        raise Outdated(f"“{excerpt(old)}” is no longer in {where}.{hint}")

    def _removal(self, write: SkillWrite) -> Intent:
        skill = self._skill(write.skill)
        self._check_age(skill.name, max(status.st_mtime for _, status in list_files(skill.folder)))
        propose = propose_archive if write.act is Act.ARCHIVE else propose_deletion
        return propose(self._workspace, self._snapshot, [skill]).items[0].intent

    def _check_age(self, what: str, written: float) -> None:
        if written > self._staged_at.timestamp() and not self._lenient:
            when = datetime.fromtimestamp(min(written, 1e11), UTC).astimezone()
            raise Outdated(
                f"{what} was written on {when:%Y-%m-%d at %H:%M}, after the agent proposed this. "
                "Applying this would lose that edit."
            )

    def _skill(self, name: str) -> Skill:
        found = self._live(name)
        if len(found) != 1:
            lead = f"{len(found)} skills are called" if found else "There is no live skill"
            raise Outdated(f"{lead} {excerpt(name)}.")
        return found[0]

    def _live(self, name: str) -> list[Skill]:
        """The agent's tool goes by the folder first."""
        live = [skill for skill in self._snapshot.skills if skill.live]
        return [skill for skill in live if skill.path.rpartition("/")[2] == name] or matching(live, name)
