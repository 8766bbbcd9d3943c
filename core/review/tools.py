"""The only tools that a reviewing model has. None of them writes: each write becomes a proposal."""

import re
from typing import Any

from msgspec import Struct

from trimtab.core.domain.conversations import Quote
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import TextFile, WriteSkill
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.edits.entries import find_entry, route_in
from trimtab.core.edits.skills import new_path, open_file, outline_for, patched_once
from trimtab.core.llm.schemas import parsed, schema_of
from trimtab.core.llm.wire import Invocation
from trimtab.core.memory.fact_ledger import ledger
from trimtab.core.memory.router import Tier
from trimtab.core.review.evidence import ReviewEvidence, words_of
from trimtab.core.review.proposals import FindCollector
from trimtab.core.safety.display import excerpt
from trimtab.core.skills.lookup import matching
from trimtab.core.text.files import plain, styled_like
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import terms

_LISTED = 40
_STEP = lazy_regex(r"^\s*(?:\d+[.)、]|[-*] |```)", re.MULTILINE)
_PROPOSED = "Proposed. The operator will decide."


class ReadMemory(Struct, frozen=True):
    """Read both memory files, with the room left in each."""


class SaveMemory(Struct, frozen=True):
    """Propose one short entry. `messages` are the ids that say it. `replaces` quotes an entry that it supersedes."""

    target: Target
    text: str
    messages: list[int]
    replaces: str = ""


class ListSkills(Struct, frozen=True):
    """List the skills that are nearest to these conversations."""


class ReadSkill(Struct, frozen=True):
    """Read one skill."""

    name: str


class CreateSkill(Struct, frozen=True):
    """Propose a skill: a lower-case-with-hyphens name, when to use it, and numbered steps in Markdown."""

    name: str
    description: str
    body: str
    messages: list[int]


class PatchSkill(Struct, frozen=True):
    """Propose to replace `old`, which occurs once in an editable skill, with `new`."""

    name: str
    old: str
    new: str
    messages: list[int]


_MEMORY = {"read_memory": ReadMemory, "save_memory": SaveMemory}
_SKILLS = {"list_skills": ListSkills, "read_skill": ReadSkill, "create_skill": CreateSkill, "patch_skill": PatchSkill}


class ReviewTools:
    """A `light` review has only the tools for memory. Pinned and read-only skills are neither listed nor read."""

    def __init__(self, snapshot: Snapshot, evidence: ReviewEvidence, collector: FindCollector, light: bool) -> None:
        self._snapshot, self._evidence, self._collector = snapshot, evidence, collector
        self._kinds: dict[str, type] = {**_MEMORY, **({} if light else _SKILLS)}
        self._skills = [skill for skill in snapshot.skills if skill.live and skill.changeable]
        self._own = collector.own_skills()
        self._asked: set[object] = set()
        self._read: set[object] = set()
        self._patched: dict[str, tuple[str, tuple[Quote, ...]]] = {}

    @property
    def offered(self) -> list[dict[str, Any]]:
        tools = []
        for name, kind in self._kinds.items():
            schema = schema_of(kind)
            function = {"name": name, "description": schema.pop("description"), "parameters": schema}
            tools.append({"type": "function", "function": function})
        return tools

    def next_step(self) -> None:
        """What was asked for counts as read only once the model has been shown it."""
        self._read |= self._asked

    def run(self, call: Invocation) -> object:
        """Raises TrimtabError for a call that is not carried out."""
        if call.name not in self._kinds:
            raise Refused(f"There is no such tool. There are only {', '.join(self._kinds)}.")
        given: object = parsed(call.arguments, self._kinds[call.name])
        match given:
            case ReadMemory():
                self._asked.add(ReadMemory)
                return {
                    file.target: {"entries": file.entries, "room": file.budget.limit - (file.chars or 0)}
                    for file in self._snapshot.memory
                }
            case ListSkills():
                return self._list()
            case ReadSkill():
                self._asked.add((skill := self._skill(given.name)).path)
                return {"text": open_file(skill).text, "editable": skill.path in self._own}
            case SaveMemory():
                self._save(given)
            case CreateSkill():
                self._create(given)
            case PatchSkill():
                self._patch(given)
        return _PROPOSED

    def _list(self) -> object:
        self._asked.add(ListSkills)
        words = {term for message in self._evidence.said.values() for term in terms(words_of(message))}
        nearest = sorted(self._skills, key=lambda skill: -len(words & set(terms(f"{skill.name} {skill.description}"))))
        return [
            {"name": skill.name, "description": skill.description, "editable": skill.path in self._own}
            for skill in nearest[:_LISTED]
        ]

    def _save(self, given: SaveMemory) -> None:
        self._require(ReadMemory, "read_memory")
        text = plain(given.text).strip()
        if (home := self._collector.home_of(text)) not in (Tier.USER, Tier.MEMORY):
            raise Refused(f"It does not belong in memory. {route_in(self._snapshot, text).reason}")
        old = find_entry(self._snapshot, given.replaces, None) if given.replaces.strip() else None
        target = old.target if old else Target.USER if home is Tier.USER else given.target
        about_user = target is Target.USER or home is Tier.USER
        sources = self._evidence.verified_quotes(text, given.messages, about_user, old.text if old else "")
        self._collector.check_not_proposed(text, sources)
        gone = [f"“{fact}”" for fact in ledger((old,), text).gone] if old else []
        reason = "The model found it in a conversation."
        if gone:
            reason += f" The old entry's {', '.join(gone)} would go."
        self._collector.add_fact(Entry(target, text), sources, reason, old)

    def _create(self, given: CreateSkill) -> None:
        self._require(ListSkills, "list_skills")
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", given.name):
            raise Refused("A skill's name is lower-case letters, digits and hyphens.")
        home = route_in(self._snapshot, body := plain(given.body)).home
        if home is not Tier.SKILL and (home is Tier.TODO or len(_STEP.findall(body)) < 2):
            raise Refused("It is not a procedure with steps.")
        sources = self._evidence.verified_quotes(f"{given.description}\n{body}", given.messages, False)
        file = TextFile(SKILL_FILE, outline_for(given.name, given.description, body))
        intent = WriteSkill(new_path(self._snapshot, given.name), None, (file,), by_agent=True)
        self._collector.add_skill(intent, sources, "The model found this procedure in a conversation.")

    def _patch(self, given: PatchSkill) -> None:
        skill = self._skill(given.name)
        if skill.path not in self._own:
            raise Refused(f"{skill.name} was not created by a review, so a review does not edit it.")
        self._require(skill.path, "read_skill")
        opened, old, new = open_file(skill), plain(given.old), plain(given.new)
        text, sources = self._patched.get(skill.path, (opened.text, ()))
        text = patched_once(text, given.old, given.new, skill.name)
        quotes = self._evidence.verified_quotes(new or old, given.messages, False, old)
        sources = tuple(dict.fromkeys((*sources, *quotes)))
        file = TextFile(SKILL_FILE, styled_like(opened.source or "", text))
        intent = WriteSkill(skill.path, opened.digest, (file,))
        self._collector.add_skill(intent, sources, "The model found a correction to it.")
        self._patched[skill.path] = text, sources

    def _skill(self, name: str) -> Skill:
        found = matching(self._skills, name)
        if len(found) != 1:
            raise Refused(f"There is no one skill “{excerpt(name)}” that a review may read.")
        return found[0]

    def _require(self, reading: object, tool: str) -> None:
        if reading not in self._read:
            raise Refused(f"Read before you write: call {tool}, and wait for its result.")
