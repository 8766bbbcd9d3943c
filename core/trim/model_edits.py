"""Let a model edit: ask it and referee its answer. A live model also corrects its faults and checks the result."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, to_builtins

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.memory import Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.events import AgentHistory, age_key
from trimtab.core.llm.model import Model
from trimtab.core.memory.clauses import by_sentence, clauses, joined
from trimtab.core.memory.directives import RuleLevel, is_specific, rule_levels
from trimtab.core.memory.edits import MemoryEdits
from trimtab.core.memory.facts import Words
from trimtab.core.memory.languages import is_readable
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.secrets import mask
from trimtab.core.trim.edits import Edit, entries_of
from trimtab.core.trim.planner import TrimPlan
from trimtab.core.trim.referee import Referee
from trimtab.core.trim.request import CHECK, INSTRUCTIONS, REPAIR, Answer, Proposed, Readings, TrimRequest
from trimtab.core.workspace import Workspace

_CARELESS = 0.4  # of a model's edits. If more fail, it is not trusted with anything that may be a rule
_QUOTED_SHARE = 0.3  # of a rule's words, that a quotation of it must have


class JudgedAnswer(Struct, frozen=True):
    edits: list[Edit]  # those that could be applied, even if they have failed a check
    unusable: int  # how many could not even be offered


def model_edits(
    workspace: Workspace, snapshot: Snapshot, plan: TrimPlan, percent: int, model: Model
) -> JudgedAnswer | None:
    """Returns None if the model gave no usable answer."""
    known = AgentHistory(workspace).ages
    ages = {entry: age.since for entry in snapshot.entries() if (age := known.get(age_key(entry.text)))}
    request = TrimRequest(snapshot, plan, ages, percent)
    document, rows = request.document(), len(request.editable)
    if not rows or (answer := model.ask("Trim", INSTRUCTIONS, document, Answer, rows)) is None:
        return None
    judged = _Judged(Referee(workspace, snapshot, plan, request))
    judged.take(answer.edits)
    careless = len(judged.refused) > max(len(answer.edits) * _CARELESS, 1)
    if model.live and judged.refused:
        refused = [to_builtins(proposed) | {"fault": fault} for proposed, fault, _ in judged.refused]
        again = document | {"accepted": to_builtins(judged.accepted), "refused": refused}
        if retry := model.ask("Trim, retrying the refused edits", INSTRUCTIONS + REPAIR, again, Answer, len(refused)):
            judged.take_retry(retry.edits)
    unusable = [(proposed, fault) for proposed, fault, edit in judged.refused if edit is None]
    for proposed, fault in unusable:
        model.failures.append(f"Trim: an edit of {excerpt(', '.join(proposed.entries))} could not be used: {fault}.")
    after = _memory_after(workspace, snapshot, judged.sound)
    changed = [(edit, text) for edit in judged.sound for text in _possible_rules(edit, request) if text not in after]
    if careless:
        distrust = "many of this model's edits failed, and this one changes"
        doubts = {edit: f"{distrust} “{excerpt(text, 120)}”" for edit, text in changed}
    else:
        doubts = _read_back(changed, after, model) if model.live and changed else {}
    sound = (edit.failed(doubts[edit]) if edit in doubts else edit for edit in judged.sound)
    return JudgedAnswer([*sound, *(edit for _, _, edit in judged.refused if edit)], len(unusable))


class _Judged:
    """The edits so far. A refused one is kept with its fault, and as an `Edit` too if the operator could take it."""

    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self.sound: list[Edit] = []
        self.accepted: list[Proposed] = []
        self.refused: list[tuple[Proposed, str, Edit | None]] = []

    def take(self, proposals: Sequence[Proposed]) -> None:
        for proposed in proposals:
            try:
                edit = self._referee.judge(proposed)
                if edit and not entries_of(self.sound).isdisjoint(edit.entries):
                    raise Refused("an earlier edit has one of its entries")
            except Refused as error:
                self.refused.append((proposed, str(error), None))
                continue
            if edit and edit.fault:
                self.refused.append((proposed, edit.fault, edit))
            elif edit:
                self.sound.append(edit)
                self.accepted.append(proposed)

    def take_retry(self, proposals: Sequence[Proposed]) -> None:
        """A second try that fails too is passed over, and the first is shown."""
        first = list(self.refused)
        self.take(proposals)
        accepted = {name for proposed in self.accepted for name in proposed.entries}
        self.refused = [refusal for refusal in first if accepted.isdisjoint(refusal[0].entries)]


def _memory_after(workspace: Workspace, snapshot: Snapshot, edits: Sequence[Edit]) -> str:
    memory = MemoryEdits(snapshot, workspace.host.document)
    memory.carry_out([intent for edit in edits for intent in edit.intents])
    return mask("\n".join(text for document in memory.documents.values() for text in document.entries))


def _possible_rules(edit: Edit, request: TrimRequest) -> Iterator[str]:
    """Yield each sentence of the edit's entries that is not plainly a fact."""
    for entry in edit.entries:
        text = mask(request.text_of(entry))
        parts, levels = clauses(text), rule_levels(text)
        for sentence in by_sentence(parts):
            said, is_unmarked = joined(parts, sentence), max(levels[index] for index in sentence) is RuleLevel.NONE
            if entry.target is Target.USER or not (is_unmarked and is_readable(text) and is_specific(said)):
                yield said


def _read_back(changed: Sequence[tuple[Edit, str]], after: str, model: Model) -> dict[Edit, str]:
    """Ask, in a request of its own, whether each rule can be read from the new files. Returns the doubts."""
    document = {"memory": after, "sentences": [{"n": n, "text": text} for n, (_, text) in enumerate(changed, 1)]}
    answer = model.ask("Trim, checking that no rule was lost", CHECK, document, Readings, len(changed))
    readings, doubts = {reading.n: reading for reading in answer.sentences} if answer else {}, dict[Edit, str]()
    for n, (edit, sentence) in enumerate(changed, 1):
        if (reading := readings.get(n)) is None:
            doubts[edit] = f"the model did not confirm that memory still says “{excerpt(sentence, 120)}”"
        elif reading.is_rule and not _quotes_rule(reading.quote, sentence, after):
            doubts[edit] = f"asked again, the model could not find “{excerpt(sentence, 120)}” in the result"
    return doubts


def _quotes_rule(quote: str, sentence: str, memory: str) -> bool:
    return " ".join(quote.split()) in " ".join(memory.split()) and Words.of(quote).share(sentence) >= _QUOTED_SHARE
