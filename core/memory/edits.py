"""Carry intents out on memory documents."""

from collections.abc import Sequence

from trimtab.core.domain.intents import (
    AddEntry,
    Destination,
    Intent,
    MergeSkills,
    MoveEntry,
    Place,
    RemoveEntry,
    RepairMemory,
    ReplaceEntry,
    RestoreEntry,
    TrimEntry,
    left_behind,
)
from trimtab.core.domain.memory import Entry, Resize, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.memory import bank
from trimtab.core.memory.formats import Opener


class MemoryEdits:
    """Both memory files, as a series of intents changes them."""

    def __init__(self, snapshot: Snapshot, opener: Opener) -> None:
        self.documents = {target: opener(target, snapshot.file(target).source) for target in Target}
        self._snapshot, self._opener = snapshot, opener

    @property
    def sizes(self) -> list[Resize]:
        documents = ((file, self.documents[file.target]) for file in self._snapshot.memory)
        return [Resize(file, document.chars, document.lines) for file, document in documents]

    def apply_all(self, intents: Sequence[Intent]) -> list[dict[Target, int]]:
        """Returns each intent's exact effect on the sizes. Repairs go last, since they can reword entries."""
        deltas: list[dict[Target, int]] = [{} for _ in intents]
        sizes = {target: document.chars for target, document in self.documents.items()}

        def measure(index: int, touched: list[Target]) -> None:
            for target in touched:
                size = self.documents[target].chars
                deltas[index][target] = deltas[index].get(target, 0) + size - sizes[target]
                sizes[target] = size

        for index in sorted(range(len(intents)), key=lambda index: isinstance(intents[index], RepairMemory)):
            measure(index, self._apply(intents[index]))
        for index, intent in enumerate(intents):  # a later item may have taken away the pointer that it relied on
            measure(index, self._point_at(intent) if isinstance(intent, MoveEntry | AddEntry) else [])
        return deltas

    def carry_out(self, intents: Sequence[Intent]) -> None:
        """Apply the intents without measuring each step, which is faster than `apply_all`."""
        for intent in sorted(intents, key=lambda intent: isinstance(intent, RepairMemory)):
            self._apply(intent)

    def stop_pointing(self, destination: Destination) -> list[Target]:
        """Remove the pointers to a note that is gone. Returns the files that it touched."""
        files, touched = self._snapshot.bank, []
        for target, document in self.documents.items():
            for entry in (entry for entry in document.entries if bank.leads_to(files, entry, destination)):
                others = [topic for topic in bank.topics(entry) if topic != bank.topic_of(destination)]
                if files.linked and (len(bank.links(entry)) > 1 or not entry.startswith("[")):
                    continue
                if not files.linked and (others or not bank.is_ours(files, entry)):
                    document.replace(entry, bank.with_topics(entry, others))
                else:
                    document.remove(entry)
                touched.append(target)
        return touched

    def _apply(self, intent: Intent) -> list[Target]:
        """Returns the files that it touched. An entry that is gone is passed over: the gate reports it."""
        if isinstance(intent, RepairMemory):
            self.documents[intent.target].repair()
            return [intent.target]
        if isinstance(intent, MergeSkills):
            return [target for trim in entry_rewrites(intent) for target in self._apply(trim)]
        if isinstance(intent, AddEntry):
            return self._add(intent)
        if isinstance(intent, ReplaceEntry):
            return self._apply(TrimEntry(intent.entry, intent.new_text))
        if not isinstance(intent, TrimEntry | MoveEntry | RemoveEntry | RestoreEntry):
            return []
        target, text = intent.entry.target, intent.entry.text
        document = self.documents[target]
        if isinstance(intent, RestoreEntry):
            if intent.stand_in is not None and intent.stand_in in document:
                own = self._opener(target, intent.setting).entries[-1:] if intent.setting else []
                document.replace(intent.stand_in, own[0] if own else text)
            else:
                document.restore(text, intent.setting)
            return [target]
        if text not in document:
            return []
        if (wording := left_behind(intent)) is not None:
            document.replace(text, wording)
        else:
            document.remove(text)
        if not isinstance(intent, MoveEntry):
            return [target]
        if intent.destination.place is Place.USER:
            self.documents[Target.USER].add(intent.carried or self._snapshot.file(target).standalone(text))
            return [target, Target.USER]
        return [target, *self._point_at(intent)]

    def _add(self, intent: AddEntry) -> list[Target]:
        if text := intent.pointer if intent.destination else intent.entry.text:
            self.documents[intent.entry.target].add(text)
            return [intent.entry.target]
        return self._point_at(intent)

    def _point_at(self, intent: MoveEntry | AddEntry) -> list[Target]:
        """See that a pointer leads to the note. The user's file shares that of the agent's notes, if they have room."""
        own, destination, files = intent.entry.target, intent.destination, self._snapshot.bank
        if destination is None or destination.place not in bank.PLACES:
            return []
        if not bank.can_name(files, destination.name or destination.place):
            return []  # staging says why
        topic, notes = bank.topic_of(destination), self._snapshot.file(Target.MEMORY)
        shares = own is Target.USER and notes.enabled and not (notes.frozen or notes.unseen or notes.problem)
        shares = shares and self.documents[Target.MEMORY].chars + len(topic) + 2 <= notes.budget.limit
        targets = [own, Target.MEMORY] if shares else [own]
        entries = ((target, entry) for target in targets for entry in self.documents[target].entries)
        pointers = [(target, entry) for target, entry in entries if bank.is_pointer(files, entry)]
        if any(bank.leads_to(files, entry, destination) for _, entry in pointers):
            return []
        for target, entry in pointers:
            if bank.can_extend(files, entry):
                self.documents[target].replace(entry, bank.with_topics(entry, [*bank.topics(entry), topic]))
                return [target]
        self.documents[own].add(bank.pointer(files, destination, intent.about if isinstance(intent, MoveEntry) else ""))
        return [own]


def entry_rewrites(intent: MergeSkills) -> list[TrimEntry]:
    """Reword the entries that name a skill which the merge absorbs."""
    reworded = dict.fromkeys((reference.where, reference.part, reference.new_text) for reference in intent.references)
    return [TrimEntry(Entry(Target(where), text), new_text) for where, text, new_text in reworded if new_text]
