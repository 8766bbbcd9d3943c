"""What the rules suspect of one entry, but cannot prove. Each is offered unselected, and worded as a guess."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from trimtab.core.domain.intents import Destination, MoveEntry, Place, RemoveEntry, SkillRef, TrimEntry
from trimtab.core.domain.memory import Entry, Kind, Spot, Target
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import bank, cues, destinations
from trimtab.core.memory.clauses import Clause, by_sentence, clauses, joined, without
from trimtab.core.memory.dates import ending_of
from trimtab.core.memory.directives import RuleLevel, holds_rule, is_reason, rule_level
from trimtab.core.memory.facts import literals, word_count
from trimtab.core.memory.kinds import is_about_user, is_event, lists_skills, matching_rule
from trimtab.core.memory.protection import protected_clauses
from trimtab.core.memory.repeats import says_it_all
from trimtab.core.memory.sentences import sentences
from trimtab.core.safety.display import excerpt
from trimtab.core.text.files import digest
from trimtab.core.text.words import weight
from trimtab.core.trim import moves
from trimtab.core.trim.edits import Cost, Edit, moved, with_drops

_LONG_LINK = 200  # characters of an index line
_LONG_PASSAGE = 1500
_WORTH_CUTTING = 0.1  # of an entry
_WORDY = 180  # characters, counting one of an unspaced script as three
_LIMITS = cues.any_of("only unless except not", "只 仅 除 非 不要")
# Under such a heading, a date or a task is there to stay.
_LASTING = cues.any_of(
    "important dates birthdays? anniversar\\w+ milestones? checklists? every each", "重要 纪念 生日 每"
)


class Guesser:
    def __init__(self, snapshot: Snapshot, skill_text: Callable[[Skill], str | None]) -> None:
        self._snapshot, self._skill_text = snapshot, skill_text
        self._names = destinations.taken_names(snapshot)

    def whole(self, entry: Entry, spot: Spot) -> Edit | None:
        """Guess that all of the entry is spare, or belongs somewhere else."""
        text, snapshot = entry.text, self._snapshot
        if lists_skills(text, self._names):
            return self._removal(entry, Kind.SKILL_INVENTORY, "a list of skills, which the agent is given anyway")
        if covered := self._covered(entry):
            return covered
        lasting = _LASTING.search(spot.scope)
        ending = ending_of(text, snapshot.taken.astimezone().date())
        if ending and ending.written in sentences(text)[0] and not lasting:
            guess = f"it was only for a time that ended on {ending.day}"
            return replace(self._removal(entry, Kind.EXPIRED, guess), evidence=ending.written)
        if (rule := matching_rule(text)) is None or rule.kind in (Kind.PROJECT_DETAIL, Kind.REFERENCE):
            return self._about_user(entry)
        if rule.kind is Kind.PROCEDURE:
            edit = moves.to_a_skill(entry, snapshot, self._names) if entry.target is Target.MEMORY else None
        elif lasting:
            return None
        elif rule.kind is Kind.DATED_EVENT:
            return self._removal(entry, rule.kind, rule.guess)
        else:
            place = Destination(Place.HANDOFF) if rule.kind is Kind.TODO else Destination(Place.TOPIC, "history")
            edit = Edit(moved([entry], place, snapshot, [destinations.closing_rules(text)]), rule.kind, "")
        return edit and replace(edit, reason=f"This looks like {rule.guess}.")

    def part(self, entry: Entry) -> Edit | None:
        """Guess that the entry is detail for a note, or that some of it is spare."""
        if (rule := matching_rule(entry.text)) and rule.kind in (Kind.PROJECT_DETAIL, Kind.REFERENCE):
            edit = moves.to_a_note([entry], self._snapshot, careful=False)
            return edit and replace(edit, kind=rule.kind, reason=f"This looks like {rule.guess}.")
        intents = (TrimEntry(entry, without(entry.text, _stale_clauses(entry.text, self._snapshot))),)
        if not 0 < len(intents[0].new_text) <= len(entry.text) * (1 - _WORTH_CUTTING):
            return None
        reason = "Part of this looks like background, or like something that is over."
        return with_drops(Edit(intents, Kind.WORDY, reason), self._snapshot)

    def project(self, entries: list[Entry], note: Destination) -> Edit | None:
        """Offer to move a project's entries to one note. Those with a rule in them are left where they are."""
        detail = [entry for entry in entries if not holds_rule(entry.text)]
        edit = moves.to_a_note(detail, self._snapshot, careful=False, destination=note)
        if edit is None or len(edit.intents) < 2:
            return None
        guess = f"These {len(edit.intents)} entries open with the same name, so they may be about one project."
        return replace(edit, reason=guess, evidence=note.name)

    def by_markup(self, entry: Entry, spot: Spot) -> Edit | None:
        """Offer to move a note that the host promoted by itself, or an index line that has grown into a note."""
        files, (name, *others) = self._snapshot.bank, bank.links(entry.text) or [""]
        topic = name.removesuffix(".md")
        if spot.kind is Kind.PROMOTED:
            topic, reason = "promoted", spot.reason
        elif files.linked and len(entry.text) > _LONG_LINK and entry.text[0] == "[" and not others:
            reason = "This looks too long for an index line. The detail could go to its file."
        else:
            return None
        if not bank.can_name(files, topic):
            return None
        cost = Cost.UNSURE if protected_clauses(entry.text, entry.target is Target.USER) else Cost.MOVED
        intents = moved([entry], Destination(Place.TOPIC, topic), self._snapshot)
        edit = Edit(intents, spot.kind or Kind.POINTER, reason, cost)
        return edit if edit.saving > 0 else None

    def _removal(self, entry: Entry, kind: Kind, guess: str) -> Edit:
        return with_drops(Edit((RemoveEntry(entry),), kind, f"This looks like {guess}."), self._snapshot)

    def _about_user(self, entry: Entry) -> Edit | None:
        """Offer to move a fact about the user to their file, while that has room under its soft cap."""
        user = self._snapshot.file(Target.USER)
        room = user.budget.soft_limit - user.chars if user.enabled and user.chars is not None else 0
        if entry.target is Target.USER or not is_about_user(entry.text) or len(entry.text) > room:
            return None
        reason = "This looks like a fact about the user, which has a file of its own."
        return Edit((MoveEntry(entry, Destination(Place.USER)),), Kind.USER_FACT, reason)

    def _covered(self, entry: Entry) -> Edit | None:
        """A skill is read only if the agent thinks to, so it never covers a rule, or anything about the user."""
        if entry.target is Target.USER or holds_rule(entry.text) or word_count(entry.text) < 6:
            return None
        for skill in destinations.skills_about(entry.text, self._snapshot, widely=True):
            text = self._skill_text(skill) or ""
            if any(literal not in text for literal in literals(entry.text)):
                continue
            for passage in re.split(r"\n\s*\n", text):
                if len(passage) <= _LONG_PASSAGE and says_it_all(entry.text, passage):
                    intent = RemoveEntry(entry, covered_by=SkillRef(skill.path, digest(text.encode())))
                    reason = f"One passage of the skill {skill.name} seems to say all of this."
                    return Edit((intent,), Kind.COVERED, reason, evidence=excerpt(passage, _LONG_PASSAGE))
        return None


def _stale_clauses(text: str, snapshot: Snapshot) -> set[int]:
    """The indexes of the sentences about what is over. In a long entry, also of its reasons, examples and asides."""
    parts, cut = clauses(text), set[int]()
    for sentence in by_sentence(parts):
        labels = {at - back for at in sentence if parts[at].is_label for back in (0, 1)}
        body = [index for index in sentence if sentence.start or index not in labels]  # the entry's own label stays
        said = joined(parts, body)
        if said and (is_event(said) or ending_of(said, snapshot.taken.astimezone().date())):
            cut.update(body)
        for index in sentence[1:] if weight(text) >= _WORDY else ():
            if (parts[index].is_aside and not parts[index].is_label) or is_reason(parts[index].text):
                reach = [index] if parts[index].is_aside else _to_the_next_stop(parts, index)
                words = joined(parts, reach)
                if not (rule_level(words) is RuleLevel.RULE or literals(words) or _LIMITS.search(words)):
                    cut.update(reach)
    return cut


def _to_the_next_stop(parts: Sequence[Clause], start: int) -> range:
    return range(start, next((at for at in range(start, len(parts)) if parts[at].pause > 1), len(parts) - 1) + 1)
