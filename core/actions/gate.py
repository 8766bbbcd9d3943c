"""The rules that every change must pass: when it is proposed, and again under the locks."""

import os
from collections.abc import Iterator, Sequence

from msgspec import Struct

from trimtab.core.domain.errors import Outdated, Refused, TrimtabError
from trimtab.core.domain.intents import (
    CopiedFile,
    Intent,
    MergeSkills,
    MoveEntry,
    Place,
    RemoveEntry,
    RepairMemory,
    RestoreEntry,
    SkillRef,
    TextFile,
    TrimEntry,
    left_behind,
)
from trimtab.core.domain.memory import Entry, MemoryFile, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.protocol import Host
from trimtab.core.memory.document import DELIMITER_LINE
from trimtab.core.memory.shorten import dropped
from trimtab.core.safety.display import UNSAFE, excerpt
from trimtab.core.safety.secrets import PLACEHOLDER, find_secrets, has_secret
from trimtab.core.skills.package import Package, load_package, skill_text
from trimtab.core.text.files import digest
from trimtab.core.text.words import count


class Objection(Struct, frozen=True):
    """Why a proposal cannot be applied. `n` is the item at fault, if it is one item."""

    n: int | None
    message: str
    outdated: bool = False

    def __str__(self) -> str:
        return f"Item {self.n}: {self.message}" if self.n else self.message


class Ruling(Struct, frozen=True):
    objections: tuple[Objection, ...]
    warnings: tuple[str, ...]


def rule_on(items: Sequence[Item], snapshot: Snapshot, host: Host) -> Ruling:
    """Judge the items that are about to be carried out together."""
    gate = _Gate([item.intent for item in items], snapshot, host)
    objections: list[Objection] = []
    warnings: list[str] = []
    for item in items:
        number = item.n if len(items) > 1 or not isinstance(item.intent, MergeSkills) else None
        try:
            warnings += [str(Objection(number, warning)) for warning in gate.check(item.intent)]
        except TrimtabError as error:
            objections.append(Objection(number, str(error), isinstance(error, Outdated)))
    return Ruling(tuple(objections or gate.capacity()), tuple(warnings))


def check_mergeable(survivor: Skill, absorbed: Sequence[Skill]) -> None:
    if not absorbed or len({skill.key for skill in (survivor, *absorbed)}) <= len(absorbed):
        raise Refused("A merge needs a survivor and at least one other skill, each named once.")
    _check_changeable(survivor)
    for skill in absorbed:
        if reason := skill.protected or skill.anchored:
            raise Refused(f"{skill.name} cannot be absorbed: {reason}.")
        if skill.index_cost and not survivor.index_cost and survivor.name != skill.name:
            raise Refused(
                f"{survivor.name} is disabled or hidden, so the model would lose {skill.name}. Pick another survivor."
            )


def _check_changeable(skill: Skill) -> None:
    if skill.protected:
        raise Refused(f"{skill.name} cannot be changed: {skill.protected}.")


class _Gate:
    def __init__(self, intents: Sequence[Intent], snapshot: Snapshot, host: Host) -> None:
        self._intents, self._snapshot, self._host = intents, snapshot, host
        self._present = set(snapshot.entries())
        self._removed = {intent.entry for intent in intents if isinstance(intent, RemoveEntry)}
        self._leaving = {intent.entry for intent in intents if isinstance(intent, TrimEntry | MoveEntry | RemoveEntry)}

    def check(self, intent: Intent) -> Iterator[str]:
        """Raises an objection, and yields warnings."""
        if isinstance(intent, MergeSkills):
            yield from self._merge(intent)
        elif isinstance(intent, RepairMemory):
            if not self._readable(intent.target).misreading:
                raise Outdated("the file no longer needs repair.")
        elif isinstance(intent, RestoreEntry):
            yield from self._restore(intent.entry)
        elif isinstance(intent, TrimEntry | MoveEntry | RemoveEntry):
            file = self._readable(intent.entry.target)
            if intent.entry not in self._present:
                raise Outdated(f"“{excerpt(intent.entry.text)}” is no longer in {file.name}.")
            if (wording := left_behind(intent)) is not None:
                self._wording(wording, intent.entry.text)
                if Entry(file.target, wording) in self._leaving - {intent.entry}:
                    raise Refused(
                        "the new wording is that of another entry, which is being changed too. Keep that one."
                    )
            if isinstance(intent, RemoveEntry):
                self._removal(intent)
            elif isinstance(intent, MoveEntry):
                self._move(intent)
            elif gone := dropped(intent.entry.text, intent.new_text):
                yield f"the new wording drops {', '.join(gone)}."

    def capacity(self) -> Iterator[Objection]:
        """A file may shrink while staying over its cap, but not grow past it. A repair is always allowed."""
        intents = [intent for intent in self._intents if not isinstance(intent, RepairMemory)]
        deltas = self._host.measure(intents, self._snapshot)
        for file in self._snapshot.memory:
            growth = sum(delta.get(file.target, 0) for delta in deltas)
            if growth > 0 and (over := (file.chars or 0) + growth - file.budget.limit) > 0:
                yield Objection(
                    None,
                    f"{file.name} would grow to {over:,} over its cap of {file.budget.limit:,}. Free that much first.",
                )

    def _readable(self, target: Target) -> MemoryFile:
        file = self._snapshot.file(target)
        if file.problem:
            raise Refused(f"{file.path} cannot be changed: {file.problem}.")
        return file

    def _wording(self, text: str, original: str) -> None:
        if not text or text != text.strip():
            raise Refused("the new wording is empty, or has space around it. To drop the entry, use REMOVE.")
        if DELIMITER_LINE.search(text):
            raise Refused("a line with only § would split the entry in two.")
        if set(UNSAFE.findall(text)) - set(original):
            raise Refused("the new wording has control characters in it.")
        if len(PLACEHOLDER.findall(text)) > len(PLACEHOLDER.findall(original)):
            raise Refused("the new wording has a mask (••••) in it, where a secret was hidden.")
        if has_secret(text) or any(original[s.start : s.end] in text for s in find_secrets(original)):
            raise Refused("the new wording holds a secret.")
        if why := self._host.blocked(text):
            raise Refused(f"the model would never see the new wording: {why}.")

    def _removal(self, intent: RemoveEntry) -> None:
        if survivor := intent.survivor:
            if survivor not in self._present:
                raise Outdated(f"it was to go in favour of “{excerpt(survivor.text)}”, which is no longer there.")
            if survivor in self._removed:
                raise Refused(
                    f"it goes in favour of “{excerpt(survivor.text)}”, which is being removed too. Keep one of them."
                )
        if ref := intent.covered_by:
            skill = self._skill(ref.path)
            if not skill.index_cost or digest(skill_text(skill).encode()) != ref.digest:
                raise Outdated(f"the skill {skill.name}, which covered it, has changed.")

    def _move(self, intent: MoveEntry) -> None:
        text, place = intent.entry.text, intent.destination.place
        if has_secret(text):
            raise Refused("it holds a secret, and a secret is never moved. Remove it, or trim the secret out first.")
        if why := self._host.blocked(text):
            raise Refused(f"moving it would get it past the host's filter ({why}). Reword it or remove it.")
        if place is Place.USER:
            if intent.entry.target is Target.USER:
                raise Refused("it is in the user's file already.")
            if not self._readable(Target.USER).enabled:
                raise Refused("the user's file is switched off in the host's config.")
            if Entry(Target.USER, text) in self._removed:
                raise Refused("the same text is being removed from the user's file.")
        elif place is Place.SKILL:
            _check_changeable(skill := self._skill(intent.destination.name))
            if not skill.index_cost:
                raise Refused(f"{skill.name} is disabled or hidden, so the model would never find the text there.")
        elif place is not Place.NEW_SKILL:
            self._readable(Target.MEMORY)  # the pointer goes there

    def _restore(self, entry: Entry) -> Iterator[str]:
        file = self._readable(entry.target)
        if entry in self._present:
            raise Outdated(f"that entry is in {file.name} already.")
        if PLACEHOLDER.fullmatch(entry.text):
            raise Refused("its text has been erased from Trimtab's state.")
        if has_secret(entry.text):
            yield "this puts a secret back into memory."
        if why := self._host.blocked(entry.text):
            yield f"the model will not see it: {why}."

    def _merge(self, intent: MergeSkills) -> Iterator[str]:
        survivor, *absorbed = skills = [self._skill(ref.path) for ref in (intent.survivor, *intent.absorbed)]
        check_mergeable(survivor, absorbed)
        packages = [
            unchanged(skill, ref) for skill, ref in zip(skills, (intent.survivor, *intent.absorbed), strict=True)
        ]
        for skill, ref in zip(absorbed, intent.absorbed, strict=True):
            if skill.last_activity != ref.last_activity:
                raise Outdated(f"{skill.name} has been used since this merge was proposed.")
        sources = "\n".join(text for p in packages for text in (p.text, *(file.text or "" for file in p.files)))
        inside = os.path.realpath(survivor.folder) + os.sep
        for file in intent.files:
            if not os.path.realpath(survivor.folder / file.path).startswith(inside):
                raise Refused(f"{file.path} would be written outside {survivor.name}'s folder.")
            if not isinstance(file, TextFile):
                continue
            if set(PLACEHOLDER.findall(file.text)) - set(PLACEHOLDER.findall(sources)):
                raise Refused(f"{file.path} has a mask (••••) in it, where a secret was hidden.")
            secrets = {file.text[secret.start : secret.end] for secret in find_secrets(file.text)}
            if any(secret not in sources for secret in secrets):
                raise Refused(f"the edit adds a secret to {file.path}.")
            if any(secret not in packages[0].text for secret in secrets):
                yield f"{file.path} takes over what looks like a secret from an absorbed skill."
        copied = {(file.skill, file.source): file.path for file in intent.files if isinstance(file, CopiedFile)}
        for package in packages[1:]:
            for support in package.files:
                if (path := copied.get((package.skill.path, support.path))) and has_secret(support.text or ""):
                    yield f"{path} takes over what looks like a secret from an absorbed skill."
        if intent.lost_lines:
            lines = "".join(f"\n  {line.strip()}" for line in intent.lost_lines)
            yield f"This merge loses {count(len(intent.lost_lines), 'line')}:{lines}"

    def _skill(self, path: str) -> Skill:
        skill = self._snapshot.own_skill(path)
        if skill is None:
            raise Outdated(f"there is no live skill at {path}.")
        return skill


def unchanged(skill: Skill, ref: SkillRef) -> Package:
    package = load_package(skill)
    if package.digest != ref.digest:
        raise Outdated(f"{skill.name} has changed since this merge was proposed.")
    return package
