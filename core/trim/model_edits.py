"""Let a model edit: ask it, referee its answer, and with a live one, have it mend its faults and read the result."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import to_builtins
from msgspec.structs import replace

from trimtab.core.actions.record.events import Record, age_key
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.llm.model import Model
from trimtab.core.memory.clauses import by_sentence, clauses, joined
from trimtab.core.memory.directives import Force, forces, protected
from trimtab.core.memory.edits import MemoryEdits
from trimtab.core.memory.facts import Words
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.secrets import mask
from trimtab.core.trim.edits import LEFT_OUT, Cost, Edit
from trimtab.core.trim.planner import Plan
from trimtab.core.trim.referee import Referee
from trimtab.core.trim.request import CHECK, INSTRUCTIONS, REPAIR, Answer, Proposed, Readings, Request

_QUOTED_SHARE = 0.3  # of a rule's words, that a quotation of it must have


def model_edits(workspace: Workspace, snapshot: Snapshot, plan: Plan, percent: int, model: Model) -> list[Edit] | None:
    """Those that could be applied, each with its cost. None if there was no usable answer."""
    request = Request(snapshot, plan, _ages(workspace, snapshot), percent)
    document, rows = request.document(), len(request.editable)
    if not rows or (answer := model.ask("Trim", INSTRUCTIONS, document, Answer, rows)) is None:
        return None
    judged = _Judged(Referee(workspace, snapshot, plan, request))
    judged.take(answer.edits)
    if model.live and judged.refused:
        refused = [to_builtins(proposed) | {"fault": fault} for proposed, fault, _ in judged.refused]
        again = document | {"accepted": to_builtins(judged.accepted), "refused": refused}
        if mended := model.ask("Trim, mending what was refused", INSTRUCTIONS + REPAIR, again, Answer, len(refused)):
            judged.mend(mended.edits)
    for proposed, fault, edit in judged.refused:
        if edit is None:
            model.failures.append(f"Trim: an edit of {excerpt(', '.join(proposed.entries))} was set aside: {fault}.")
    sound = _read_back(workspace, snapshot, request, judged.sound, model) if model.live else judged.sound
    return [*sound, *(edit for _, _, edit in judged.refused if edit)]


def _ages(workspace: Workspace, snapshot: Snapshot) -> dict[Entry, datetime | None]:
    known = Record(workspace).ages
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


def _read_back(
    workspace: Workspace, snapshot: Snapshot, request: Request, edits: Sequence[Edit], model: Model
) -> list[Edit]:
    """Ask, in a request of its own, whether each rule can be read from the new files. The answer can only unselect."""
    memory = MemoryEdits(snapshot, workspace.host.document)
    memory.carry_out([intent for edit in edits for intent in edit.intents])
    after = mask("\n".join(text for document in memory.documents.values() for text in document.entries))
    asked = [
        (edit, sentence)
        for edit in edits
        for entry in edit.entries
        for sentence in _possible_rules(mask(request.text_of(entry)), entry.target is Target.USER)
        if sentence not in after
    ]
    if not asked:
        return list(edits)
    document = {"memory": after, "sentences": [{"n": n, "text": text} for n, (_, text) in enumerate(asked, 1)]}
    answer = model.ask("Trim, reading the rules back", CHECK, document, Readings, len(asked))
    readings, doubts = {reading.n: reading for reading in answer.sentences} if answer else {}, dict[Edit, str]()
    for n, (edit, sentence) in enumerate(asked, 1):
        if (reading := readings.get(n)) is None:
            doubts.setdefault(edit, f"the model did not say whether “{excerpt(sentence, 120)}” can still be read")
        elif reading.is_rule and not _bears_out(reading.quote, sentence, after):
            doubts.setdefault(edit, f"asked again, the model could not find “{excerpt(sentence, 120)}” in the result")
    return [
        replace(edit, cost=Cost.UNSURE, reason=f"{LEFT_OUT}{doubts[edit]}. {edit.reason}") if edit in doubts else edit
        for edit in edits
    ]


def _possible_rules(text: str, about_user: bool) -> Iterator[str]:
    """Each sentence that the word lists do not rule out."""
    parts, force, guarded = clauses(text), forces(text), protected(text, about_user)
    for sentence in by_sentence(parts):
        if about_user or any(index in guarded or force[index] > Force.NONE for index in sentence):
            yield joined([parts[index] for index in sentence])


def _bears_out(quote: str, sentence: str, memory: str) -> bool:
    return " ".join(quote.split()) in " ".join(memory.split()) and Words.of(quote).share(sentence) >= _QUOTED_SHARE
