"""What is wrong with a skill, and how to fix it."""

import shlex
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.findings import Severity
from trimtab.core.domain.skills import EDITING, LONG_SKILL_CHARS, MAX_DESCRIPTION, SKILL_FILE, Guard, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.dead_links import LinkFinder
from trimtab.core.skills.description import masked_line
from trimtab.core.skills.frontmatter import SkillText, parse_skill
from trimtab.core.skills.lookup import CommandArguments
from trimtab.core.skills.package import skill_text
from trimtab.core.skills.portability import PORTABILITY_RULES
from trimtab.core.skills.related import related_names
from trimtab.core.text.files import plain

# What each rule means for the agent. Within a severity, findings are listed in this order.
HEADLINES = {
    "invalid": "Not a valid skill",
    "name-clash": "Shares its name",
    "too-long-to-patch": "Too long for the agent to patch",
    "nearly-too-long": "Nearly too long to patch",
    "indistinguishable": "Looks the same as another skill to the model",
    "dead-link": "Links to a missing file",
    "bundled-edited": "Edited, so it gets no updates",
    "long": "Costly to load",
    "description-cut": "The model sees only part of its description",
    "dead-related-skill": "Names a skill that is gone",
}
_NEARLY = 0.9


class Flaw(Struct, frozen=True):
    """`path` is a file, relative to the skill's root. `fix` is a command, if there is one.

    Advice does not change what the agent does, or is about a skill that is not the operator's to change.
    """

    rule: str
    severity: Severity
    skill: str
    path: str
    line: int
    message: str
    advice: bool = False
    fix: str | None = None

    @property
    def subcommand(self) -> str:
        """Which `trimtab skills` command the fix is, or an empty string."""
        return self.fix.split()[2] if self.fix and self.fix.startswith("trimtab skills ") else ""


def check_skills(chosen: Sequence[Skill], snapshot: Snapshot, edited: Iterable[tuple[Skill, str]] = ()) -> list[Flaw]:
    """Findings for the chosen skills, the worst first. `edited` has bundled skills, each with the way to reset it."""
    checker, order = _Checker(snapshot), {rule: rank for rank, rule in enumerate(HEADLINES)}
    found = [flaw for skill in chosen for flaw in checker.check(skill)]
    message = "It differs from the copy that was installed, so updates skip it. A reset discards the edit."
    found += [_flaw(skill, "bundled-edited", Severity.MEDIUM, message, reset) for skill, reset in edited]

    def place(flaw: Flaw) -> tuple[object, ...]:
        kind = flaw.advice, flaw.severity.rank, order.get(flaw.rule, len(order)), flaw.rule
        return *kind, flaw.subcommand != "relink", flaw.path, flaw.line

    return sorted(dict.fromkeys(found), key=place)


class _Checker:
    def __init__(self, snapshot: Snapshot) -> None:
        self._rules, self._links = snapshot.rules, LinkFinder(snapshot)
        self._by_name: dict[str, list[Skill]] = {}
        self._by_index_line: dict[str, list[Skill]] = {}
        live = [skill for skill in snapshot.skills if skill.live]
        for skill in live:
            for name in _names(skill):
                self._by_name.setdefault(name, []).append(skill)
            if skill.index.cost and skill.index.description:
                self._by_index_line.setdefault(skill.index.description, []).append(skill)
        self._by_path: dict[str, list[Skill]] = {}
        for skill in live:
            for path in {skill.path, skill.relative}:
                self._by_path.setdefault(path, []).append(skill)
        self._arguments = CommandArguments(live)
        self._archived = {skill.name for skill in snapshot.skills if not skill.live}

    def check(self, skill: Skill) -> Iterator[Flaw]:
        yield from self._clashes(skill)
        try:
            source = skill_text(skill)
            dead_links = list(self._dead_links(skill))
        except Unreadable as error:
            yield _flaw(skill, "invalid", Severity.HIGH, f"It cannot be read: {error.cause}.")
            return
        text = parse_skill(source)
        yield from self._invalid(skill, text)
        for flaw in (*self._size(skill, source), *self._description(skill, source), *dead_links):
            if skill.origin.owned or flaw.rule == "indistinguishable":
                yield flaw
            elif flaw.rule not in ("long", "description-cut"):
                yield replace(flaw, advice=True)
        if skill.origin.owned:
            yield from (replace(flaw, advice=True) for flaw in self._advice(skill, text, source))

    def _clashes(self, skill: Skill) -> Iterator[Flaw]:
        clash = self._rules.names_clash
        for name in _names(skill):
            rivals = [rival for rival in self._by_name.get(name, ()) if rival.key != skill.key]
            if rivals := [rival for rival in rivals if clash or rival.name == skill.name == name]:
                where = ", ".join(rival.key.removeprefix(f"{skill.root}/") for rival in rivals)
                effect = "it cannot be loaded by name" if clash else "only one of them is loaded"
                message = f"{name} also names {where}, so {effect}."
                severity = Severity.HIGH if clash else Severity.MEDIUM
                yield _flaw(skill, "name-clash", severity, message, self._archive_one([skill, *rivals]))

    def _archive_one(self, namesakes: Sequence[Skill]) -> str | None:
        """The same one for each of them: the least used, and then the one that is more out of the way."""
        movable = [skill for skill in namesakes if not skill.barred(Guard.BROKEN) and not skill.anchored]
        spare = min(movable, key=lambda skill: (skill.uses, -len(skill.path), skill.key), default=None)
        return shlex.join(["trimtab", "curator", "archive", self._arguments.of(spare)]) if spare else None

    def _invalid(self, skill: Skill, text: SkillText) -> Iterator[Flaw]:
        problems = faults(text)[: 1 if text.fault else None]
        for fault in problems:
            if not self._rules.needs_frontmatter and not skill.file.problem:
                yield replace(_flaw(skill, "invalid", Severity.LOW, f"Not portable: {fault}."), advice=True)
            else:
                yield _flaw(skill, "invalid", Severity.HIGH, f"Not a valid skill: {fault}.", self._fix("edit", skill))
        if skill.file.problem and not problems:
            message = f"It does not load: {skill.file.problem}."
            yield _flaw(skill, "invalid", Severity.HIGH, message, self._fix("edit", skill))

    def _size(self, skill: Skill, source: str) -> Iterator[Flaw]:
        chars, limit = len(plain(source)), self._rules.patch_limit
        if limit and chars > limit:
            rule, severity, effect = (
                "too-long-to-patch",
                Severity.HIGH,
                f"Past {limit:,}, the agent can no longer patch it.",
            )
        elif limit and chars >= limit * _NEARLY:
            rule, severity, effect = (
                "nearly-too-long",
                Severity.MEDIUM,
                f"Past {limit:,}, the agent's patches will fail.",
            )
        elif chars >= LONG_SKILL_CHARS:
            rule, severity, effect = "long", Severity.LOW, "The agent reads them all on every use."
        else:
            return
        yield _flaw(skill, rule, severity, f"It has {chars:,} characters. {effect}", self._fix("split", skill))

    def _description(self, skill: Skill, source: str) -> Iterator[Flaw]:
        """Namesakes that read alike have one fault, which is the name."""
        line = _line_of(source, "description:")
        alike = [other for other in self._by_index_line.get(skill.index.description, ()) if other.name != skill.name]
        if skill.index.cost and alike:
            message = f"{alike[0].name} also reads “{masked_line(skill)}” in the index."
            yield _flaw(
                skill, "indistinguishable", Severity.MEDIUM, message, self._fix("describe", skill, "--model"), line
            )
        if skill.is_cut:
            message = f"The model sees only “{masked_line(skill)}”"
            yield _flaw(skill, "description-cut", Severity.LOW, message, self._fix("describe", skill, "--model"), line)

    def _dead_links(self, skill: Skill) -> Iterator[Flaw]:
        for dead in self._links.dead_links(skill):
            message = f"{dead.link.path} does not exist."
            if repair := self._links.repair(skill, dead):
                owner = "This skill" if repair.found.skill.key == skill.key else repair.found.skill.path
                message, fix = f"{message} {owner} has {repair.found.path}.", self._fix("relink", skill)
            else:
                fix = self._fix("edit", skill, *(() if dead.file == SKILL_FILE else ("--file", dead.file)))
            yield _flaw(skill, "dead-link", Severity.MEDIUM, message, fix, dead.link.line + 1, dead.file)

    def _advice(self, skill: Skill, text: SkillText, source: str) -> Iterator[Flaw]:
        for name in related_names(text.fields):
            if name.casefold() not in self._by_name and name not in self._by_path:
                message = f"The related skill {name} {'is archived' if name in self._archived else 'does not exist'}."
                yield _flaw(skill, "dead-related-skill", Severity.LOW, message, line=_line_of(source, name))
        for rule in () if text.fault else PORTABILITY_RULES:
            if rule.is_broken(skill, text, source):
                yield _flaw(skill, rule.name, Severity.LOW, rule.message)

    def _fix(self, subcommand: str, skill: Skill, *options: str) -> str | None:
        if skill.barred(*EDITING):
            return None
        return shlex.join(["trimtab", "skills", subcommand, self._arguments.of(skill), *options])


def faults(text: SkillText) -> list[str]:
    """What makes a SKILL.md invalid for any host."""
    checks = (
        (text.fault, text.fault),
        (not str(text.fields.get("name") or "").strip(), "its frontmatter has no name"),
        (not text.description, "its frontmatter has no description"),
        (len(text.description) > MAX_DESCRIPTION, f"its description is over {MAX_DESCRIPTION:,} characters"),
        (not text.body.strip(), "it has no body"),
    )
    return [str(fault) for fails, fault in checks if fails]


def _flaw(
    skill: Skill,
    rule: str,
    severity: Severity,
    message: str,
    fix: str | None = None,
    line: int = 1,
    file: str = SKILL_FILE,
) -> Flaw:
    return Flaw(rule, severity, skill.path, f"{skill.path}/{file}", line, message, fix=fix)


def _names(skill: Skill) -> list[str]:
    return list(dict.fromkeys((skill.name.casefold(), skill.folder.name.casefold())))


def _line_of(source: str, wanted: str) -> int:
    return source.count("\n", 0, max(source.find(wanted), 0)) + 1
