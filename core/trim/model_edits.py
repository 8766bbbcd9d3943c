"""Let a model edit: ask it, referee its answer, and with a live one, have it mend its faults and read the result."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import to_builtins
from msgspec.structs import replace

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.events import AgentHistory, age_key
from trimtab.core.llm.model import Model
from trimtab.core.memory.clauses import by_sentence, clauses, joined
from trimtab.core.memory.directives import Force, forces, is_specific
from trimtab.core.memory.edits import MemoryEdits
from trimtab.core.memory.facts import Words
from trimtab.core.memory.languages import is_readable
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.secrets import mask
from trimtab.core.trim.edits import LEFT_OUT, Cost, Edit
from trimtab.core.trim.planner import TrimPlan
from trimtab.core.trim.referee import Referee
from trimtab.core.trim.request import CHECK, INSTRUCTIONS, REPAIR, Answer, Proposed, Readings, TrimRequest
from trimtab.core.workspace import Workspace

_CARELESS = 0.4  # of its edits. If more fail, a model's word counts for nothing that may be a rule
_QUOTED_SHARE = 0.3  # of a rule's words, that a quotation of it must have


def model_edits(
    workspace: Workspace, snapshot: Snapshot, plan: TrimPlan, percent: int, model: Model
) -> list[Edit] | None:
    """Those that could be applied, each with its cost. None if there was no usable answer."""
    request = TrimRequest(snapshot, plan, _ages(workspace, snapshot), percent)
    document, rows = request.document(), len(request.editable)
    if not rows or (answer := model.ask("Trim", INSTRUCTIONS, document, Answer, rows)) is None:
        return None
    judged = _Judged(Referee(workspace, snapshot, plan, request))
    judged.take(answer.edits)
    careless = len(judged.refused) > max(len(answer.edits) * _CARELESS, 1)
    if model.live and judged.refused:
        refused = [to_builtins(proposed) | {"fault": fault} for proposed, fault, _ in judged.refused]
        again = document | {"accepted": to_builtins(judged.accepted), "refused": refused}
        if mended := model.ask("Trim, mending what was refused", INSTRUCTIONS + REPAIR, again, Answer, len(refused)):
            judged.mend(mended.edits)
    for proposed, fault, edit in judged.refused:
        if edit is None:
            model.failures.append(f"Trim: an edit of {excerpt(', '.join(proposed.entries))} was set aside: {fault}.")
    after = _memory_after(workspace, snapshot, judged.sound)
    changed = [(edit, text) for edit in judged.sound for text in _possible_rules(edit, request) if text not in after]
    if careless:
        doubts = {
            edit: f"many of this model's edits failed, and this one changes “{excerpt(text, 120)}”"
            for edit, text in changed
        }
    else:
        doubts = _read_back(changed, after, model) if model.live and changed else {}
    sound = (
        replace(edit, cost=Cost.UNSURE, reason=f"{LEFT_OUT}{doubts[edit]}. {edit.reason}") if edit in doubts else edit
        for edit in judged.sound
    )
    return [*sound, *(edit for _, _, edit in judged.refused if edit)]


def _ages(workspace: Workspace, snapshot: Snapshot) -> dict[Entry, datetime | None]:
    known = AgentHistory(workspace).ages
    return {entry: age.since if (age := known.get(age_key(entry.text))) else None for entry in snapshot.entries()}


class _Judged:
    """The edits so far. One that was refused is kept with its fault, and as an edit if the operator could take it."""

    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self.sound: list[Edit] = []
        self.accepted: list[Proposed] = []
        self.refused: list[tuple[Proposed, str, Edit | None]] = []

    def take(self, proposals: Sequence[Proposed]) -> None:
        for proposed in proposals:
            try:
                edit = self._referee.judge(proposed)
                if edit and any(set(edit.entries).intersection(other.entries) for other in self.sound):
                    raise Refused("an earlier edit has one of its entries")
            except Refused as error:
                self.refused.append((proposed, str(error), None))
                continue
            if edit and edit.cost is Cost.UNSURE:
                self.refused.append((proposed, edit.reason.removeprefix(LEFT_OUT), edit))
            elif edit:
                self.sound.append(edit)
                self.accepted.append(proposed)

    def mend(self, proposals: Sequence[Proposed]) -> None:
        """A second try that fails too is passed over, and the first is shown."""
        first = list(self.refused)
        self.take(proposals)
        mended = {name for proposed in self.accepted for name in proposed.entries}
        self.refused = [refusal for refusal in first if mended.isdisjoint(refusal[0].entries)]


def _memory_after(workspace: Workspace, snapshot: Snapshot, edits: Sequence[Edit]) -> str:
    memory = MemoryEdits(snapshot, workspace.host.document)
    memory.carry_out([intent for edit in edits for intent in edit.intents])
    return mask("\n".join(text for document in memory.documents.values() for text in document.entries))


def _possible_rules(edit: Edit, request: TrimRequest) -> Iterator[str]:
    """Each sentence of its entries that is not plainly a fact."""
    for entry in edit.entries:
        text = mask(request.text_of(entry))
        parts, force = clauses(text), forces(text)
        for sentence in by_sentence(parts):
            said = joined([parts[index] for index in sentence])
            is_plain = is_readable(text) and is_specific(said) and max(force[index] for index in sentence) is Force.NONE
            if entry.target is Target.USER or not is_plain:
                yield said


def _read_back(changed: Sequence[tuple[Edit, str]], after: str, model: Model) -> dict[Edit, str]:
    """Ask, in a request of its own, whether each rule can be read from the new files. Returns the doubts."""
    document = {"memory": after, "sentences": [{"n": n, "text": text} for n, (_, text) in enumerate(changed, 1)]}
    answer = model.ask("Trim, reading the rules back", CHECK, document, Readings, len(changed))
    readings, doubts = {reading.n: reading for reading in answer.sentences} if answer else {}, dict[Edit, str]()
    for n, (edit, sentence) in enumerate(changed, 1):
        if (reading := readings.get(n)) is None:
            doubts[edit] = f"the model did not say whether “{excerpt(sentence, 120)}” can still be read"
        elif reading.is_rule and not _bears_out(reading.quote, sentence, after):
            doubts[edit] = f"asked again, the model could not find “{excerpt(sentence, 120)}” in the result"
    return doubts


def _bears_out(quote: str, sentence: str, memory: str) -> bool:
    return " ".join(quote.split()) in " ".join(memory.split()) and Words.of(quote).share(sentence) >= _QUOTED_SHARE
