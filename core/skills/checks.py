"""What is wrong with a skill, and where it departs from the agentskills.io format."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.findings import Severity
from trimtab.core.domain.skills import MAX_DESCRIPTION, SKILL_FILE, Skill, SkillRules
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.frontmatter import SkillText, parse_skill
from trimtab.core.skills.outline import outline
from trimtab.core.skills.package import list_files, skill_text
from trimtab.core.skills.related import related_names
from trimtab.core.text.files import BOM, plain, read_text

_LINK = r"\]\((?![a-z][a-z0-9+.-]*:|[#/~$<{])([^\s()#?*{<]+)(?:#[^\s)]*)?(?: \"[^\"]*\")?\)"
_LINK_DEFINITION = r"(?m)^ {0,3}\[[^\]^]+\]: +([\w.][\w./%-]*\.\w{1,5})(?:#\S*)? *$"
_SUPPORT_PATH = r"`((?:references|templates|assets|scripts)/[\w./-]+\.\w+)[` ]"
_STANDARD_KEYS = frozenset({"name", "description", "license", "compatibility", "metadata", "allowed-tools"})
_MAX_LINES, _MAX_CHARS = 500, 20_000  # the format advises 5,000 tokens


class Flaw(Struct, frozen=True):
    """`path` is a file, relative to the skill's root. Advice is about portability, and never a fault."""

    rule: str
    severity: Severity
    skill: str
    path: str
    line: int
    message: str
    advice: bool = False


class _PortabilityRule(Struct, frozen=True):
    name: str
    is_broken: Callable[[Skill, SkillText, str], object]  # given the skill, its parsed text and its source
    message: str


def _maps_to_strings(value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(inner, str) for inner in value.values())


_PORTABILITY_RULES = (
    _PortabilityRule(
        "name-format",
        lambda skill, *_: len(skill.name) > 64 or not re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", skill.name),
        "A portable name is up to 64 lowercase letters and digits, with single hyphens between them.",
    ),
    _PortabilityRule(
        "name-unlike-folder",
        lambda skill, *_: skill.name != skill.folder.name,
        "The name differs from the folder's, so tools disagree on what to call it.",
    ),
    _PortabilityRule(
        "extra-keys",
        lambda _, text, __: text.fields.keys() - _STANDARD_KEYS,
        "It has top-level keys that the format does not define. They belong under `metadata`.",
    ),
    _PortabilityRule(
        "metadata-shape",
        lambda _, text, __: not _maps_to_strings(text.fields.get("metadata", {})),
        "The format's `metadata` maps strings to strings.",
    ),
    _PortabilityRule(
        "allowed-tools-shape",
        lambda _, text, __: not isinstance(text.fields.get("allowed-tools", ""), str),
        "The format's `allowed-tools` is one string with spaces between the tools.",
    ),
    _PortabilityRule(
        "compatibility-length",
        lambda _, text, __: not 1 <= len(str(text.fields.get("compatibility", "-") or "")) <= 500,
        "`compatibility` should have 1 to 500 characters.",
    ),
    _PortabilityRule(
        "flow-yaml",
        lambda _, text, __: re.search(r"^\s*[\w-]+:\s+[\[{]", text.header, re.MULTILINE),
        "The reference validator rejects YAML in [brackets] or {braces}.",
    ),
    _PortabilityRule(
        "bom", lambda _, __, source: source.startswith(BOM), "The reference validator rejects a byte order mark."
    ),
    _PortabilityRule(
        "long",
        lambda _, text, __: text.body.count("\n") > _MAX_LINES or len(text.body) > _MAX_CHARS,
        "It is over 500 lines or about 5,000 tokens. Detail can go to references/.",
    ),
)


def check_skills(chosen: Sequence[Skill], snapshot: Snapshot) -> list[Flaw]:
    """Findings for the chosen skills, the worst first. Read-only skills get no advice."""
    checker = _Checker(snapshot.skills, snapshot.rules)
    found = [finding for skill in chosen for finding in checker.check(skill)]
    return sorted(found, key=lambda flaw: (flaw.advice, flaw.severity.rank, flaw.path, flaw.line))


class _Checker:
    def __init__(self, skills: Sequence[Skill], rules: SkillRules) -> None:
        self._rules = rules
        live = [skill for skill in skills if skill.live]
        self._by_name: dict[str, list[Skill]] = {}
        for skill in live:
            for name in dict.fromkeys((skill.name.casefold(), skill.path.rpartition("/")[2].casefold())):
                self._by_name.setdefault(name, []).append(skill)
        self._paths = {skill.path for skill in live}
        self._archived = {skill.name for skill in skills if not skill.live}
        self._index_lines = Counter(skill.index.description for skill in live if skill.index.cost)

    def check(self, skill: Skill) -> Iterator[Flaw]:
        def finding(rule: str, severity: Severity, message: str, file: str = SKILL_FILE, line: int = 1) -> Flaw:
            return Flaw(rule, severity, skill.path, f"{skill.path}/{file}", line, message)

        for name in dict.fromkeys((skill.name.casefold(), skill.folder.name.casefold())):
            rivals = [rival for rival in self._by_name.get(name, ()) if rival.key != skill.key]
            if rivals := [rival for rival in rivals if self._rules.names_clash or rival.name == skill.name == name]:
                where = ", ".join(rival.key.removeprefix(f"{skill.root}/") for rival in rivals)
                effect = "it cannot be loaded by name" if self._rules.names_clash else "only one of them is loaded"
                severity = Severity.HIGH if self._rules.names_clash else Severity.MEDIUM
                yield finding("name-clash", severity, f"{name} also names {where}, so {effect}.")
        try:
            source = skill_text(skill)
            documents = [name for name, _ in list_files(skill.folder) if name.endswith(".md")]
        except Unreadable as error:
            yield finding("invalid", Severity.HIGH, f"It cannot be read: {error.cause}.")
            return
        text = parse_skill(source)
        for fault in faults(text)[: 1 if text.fault else None]:
            if not self._rules.needs_frontmatter and not skill.file.problem:
                yield replace(finding("invalid", Severity.LOW, f"Not portable: {fault}."), advice=True)
            else:
                yield finding("invalid", Severity.HIGH, f"Not a valid skill: {fault}.")
        if skill.file.problem and not faults(text):
            yield finding("invalid", Severity.HIGH, f"It does not load: {skill.file.problem}.")
        line = _line_of(source, "description:")
        if skill.index.cost and skill.index.description and self._index_lines[skill.index.description] > 1:
            message = f"Another skill also reads “{skill.index.description}” in the index."
            yield finding("indistinguishable", Severity.MEDIUM, message, line=line)
        if skill.index.cost and len(skill.index.description) < len(skill.description.strip("'\"")):
            yield finding(
                "description-cut", Severity.LOW, f"Cut in the index to “{skill.index.description}”", line=line
            )
        for name in related_names(text.fields):
            if name.casefold() not in self._by_name and name not in self._paths:
                message = f"The related skill {name} {'is archived' if name in self._archived else 'does not exist'}."
                yield finding("dead-related-skill", Severity.LOW, message, line=_line_of(source, name))
        for file in documents:
            for number, target in _dead_links(skill, file):
                yield finding("dead-link", Severity.MEDIUM, f"{target} does not exist.", file, number)
        for rule in _PORTABILITY_RULES if skill.origin.owned and not text.fault else ():
            if rule.is_broken(skill, text, source):
                yield replace(finding(rule.name, Severity.LOW, rule.message), advice=True)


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


def _dead_links(skill: Skill, file: str) -> Iterator[tuple[int, str]]:
    """A path in backticks counts only if the skill has that folder: `scripts/x` may be in the user's project."""
    try:
        source = plain(read_text(skill.folder / file) or "")
    except Unreadable:
        return
    if not any(re.search(pattern, source) for pattern in (_LINK, _LINK_DEFINITION, _SUPPORT_PATH)):
        return
    prose = (unit for section in outline(source) for unit in section.units if not unit.code or "|" in unit.lines[0])
    for number, line in (pair for unit in prose for pair in enumerate(unit.lines, unit.start + 1)):
        written = [*re.findall(_LINK, re.sub(r"`[^`]*`(?!\])", "", line)), *re.findall(_LINK_DEFINITION, line)]
        linked = [path for path in written if re.search(r"[./]\w", path)]
        paths = re.findall(_SUPPORT_PATH, line)
        named = [p for p in paths if p.startswith("references/") or (skill.folder / p.partition("/")[0]).is_dir()]
        for target in dict.fromkeys([*linked, *named]):
            bases = ((skill.folder / file).parent, skill.folder)
            if not any(os.path.exists(os.path.join(base, unquote(target))) for base in bases):
                yield number, target


def _line_of(source: str, wanted: str) -> int:
    return source.count("\n", 0, max(source.find(wanted), 0)) + 1
