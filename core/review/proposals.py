"""Put what a review found through the save gate, and make proposals of what passes."""

from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace
from rapidfuzz import fuzz, process

from trimtab.core.changes import proposal_store
from trimtab.core.changes.apply import preview
from trimtab.core.changes.gate.objections import overflow
from trimtab.core.changes.summary import REVIEW, path_of
from trimtab.core.domain.conversations import Quote
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import (
    AddEntry,
    DeleteSkill,
    EntryIntent,
    Intent,
    Place,
    RemoveEntry,
    ReplaceEntry,
    WriteSkill,
)
from trimtab.core.domain.memory import Entry
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.edits.entries import propose_addition, route_in
from trimtab.core.inbox.queue import waiting
from trimtab.core.memory import cues, destinations
from trimtab.core.memory.bank import is_pointer
from trimtab.core.memory.repeats import disagreement, says_it_all, word_for_word
from trimtab.core.memory.router import HOLDS_SECRET, LONG_ENTRY, Tier, is_passing
from trimtab.core.memory.sentences import directs, past_verbs, sentences
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.secrets import PLACEHOLDER
from trimtab.core.text.files import digest
from trimtab.core.text.markdown import is_heading
from trimtab.core.text.words import fold, terms
from trimtab.core.trim.room import with_room
from trimtab.core.workspace import Workspace

_MOST_REPLACED = 3
_ALIKE = 80  # of 100
_SAME_FACT = 0.6  # of its words
_PROGRESS = cues.any_of(
    "half-?way so_far (?:almost|nearly|not)_(?:done|finished) (?:still|currently)_working left_off in_progress",
    "做到 做了一半 还没做完 进行中",
)


class FindKind(StrEnum):
    """Where a find would be saved, the most valuable first."""

    USER = "user"
    MEMORY = "memory"
    SKILL = "skill"


class ReviewFind(Struct, frozen=True):
    kind: FindKind
    name: str  # the skill's name, if it is a skill
    proposal: Proposal
    hash: str


class FindCollector:
    """Collects a review's finds. Each method raises Refused, saying why, for what should not be proposed."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, offered: Collection[str]) -> None:
        self._workspace, self._snapshot, self._offered = workspace, snapshot, offered
        self._finds: dict[str, ReviewFind] = {}

    @cached_property
    def _waiting(self) -> list[Proposal]:
        """The inbox's proposals. Reading a full inbox is slow, and most reviews find nothing to compare with it."""
        return [entry.proposal for entry in waiting(self._workspace, self._snapshot) if entry.proposal]

    @property
    def finds(self) -> list[ReviewFind]:
        return sorted(self._finds.values(), key=lambda find: list(FindKind).index(find.kind))

    def home_of(self, text: str, correction: bool = False) -> Tier:
        """A correction is a rule of the user's, even where it tells of what went wrong."""
        found = route_in(self._snapshot, text)
        if PLACEHOLDER.search(text):
            raise Refused(HOLDS_SECRET)
        if _PROGRESS.search(text) and not (correction or "\n" in text or cues.IMPERATIVE.match(text)):
            raise Refused("It tells how far a task has got, which goes out of date.")
        lasting = found.home is not Tier.TODO and (past_verbs(text) or not is_passing(text))
        if correction and lasting and len(text) <= LONG_ENTRY:
            return Tier.USER
        if found.home not in (Tier.USER, Tier.MEMORY, Tier.SKILL, Tier.BANK):
            raise Refused(found.reason)
        return found.home

    def add_fact(self, entry: Entry, sources: Sequence[Quote], reason: str, old: Entry | None = None) -> None:
        """The fact replaces `old`, or else any entry that it contradicts or outdates."""
        entry = Entry(self._snapshot.place_for(entry.target), entry.text)
        if unloaded := self._snapshot.file(entry.target).unloaded:
            raise Refused(f"{self._snapshot.file(entry.target).name} is not loaded: {unloaded.reason}.")
        if why := self._workspace.host.blocked(entry.text):
            raise Refused(f"The agent would never be shown it: {why}.")
        present = [saved for saved in self._snapshot.entries() if saved != old]
        known, outdated = [*present, *filter(None, map(_written, self._intents()))], []
        for other in known:
            if word_for_word(entry.text, other.text) or says_it_all(entry.text, other.text):
                where = "Memory has" if other in present else "The inbox has"
                raise Refused(f"{where} that already: “{excerpt(other.text)}”")
        for other in known:
            disagrees = len(sentences(other.text)) == 1 and disagreement(other.text, entry.text)
            if not disagrees and not says_it_all(other.text, entry.text):
                continue
            if other not in present:
                outdated.append(other)
            elif old is None:
                old, entry = other, Entry(other.target, entry.text)
                reason += " It repeats, outdates or contradicts this entry, so it replaces it."
        texts = [saved.text for saved in present if old is None]
        if near := process.extractOne(entry.text, texts, scorer=fuzz.ratio, score_cutoff=_ALIKE):
            reason += f" If it corrects “{excerpt(near[0])}”, remove that."
        intent = ReplaceEntry(old, entry.text) if old else AddEntry(entry)
        item = Item(1, intent, entry.target.value, reason, sources=tuple(sources))
        self._keep(FindKind(entry.target), "", entry.text, item)
        for key, find in list(self._finds.items()):  # the user's later word stands
            if _written(find.proposal.items[-1].intent) in outdated:
                del self._finds[key]

    def check_not_proposed(self, text: str, sources: Sequence[Quote]) -> None:
        """The rules may have had the same fact from the same message, in other words."""
        words, cited = set(terms(text)), {(quote.conversation, quote.message) for quote in sources}
        for item in (proposal.items[-1] for proposal in self._proposals()):
            same_source = any((quote.conversation, quote.message) in cited for quote in item.sources)
            other = _written(item.intent) if same_source else None
            if other and len(words.intersection(terms(other.text))) >= len(words) * _SAME_FACT:
                raise Refused(f"The inbox has that already: “{excerpt(other.text)}”")

    def add_elsewhere(self, text: str, sources: Sequence[Quote], reason: str) -> None:
        """Propose a procedure or a long reference. Of the skills that exist, only a review's own are added to."""
        for item in propose_addition(self._workspace, self._snapshot, text).items:
            intent = item.intent
            assert isinstance(intent, AddEntry) and intent.destination
            if intent.destination.place is Place.SKILL and intent.destination.name not in self.own_skills():
                place = destinations.new_skill_for(text, destinations.taken_names(self._snapshot))
                intent = AddEntry(intent.entry, place, destinations.move(intent.entry, place, self._snapshot).pointer)
            assert intent.destination
            found = Item(1, intent, item.kind, reason, sources=tuple(sources))
            if intent.destination.place in (Place.SKILL, Place.NEW_SKILL):
                self._keep(FindKind.SKILL, intent.destination.name.rpartition("/")[2], text, found)
            else:
                self._keep(FindKind.MEMORY, "", text, found)

    def add_skill(self, intent: WriteSkill, sources: Sequence[Quote], reason: str) -> None:
        """A later write to the same skill takes the place of an earlier one."""
        item = Item(1, intent, "patch" if intent.digest else "create", reason, sources=tuple(sources))
        name = intent.path.rpartition("/")[2]
        self._keep(FindKind.SKILL, name, repr(intent.files) if intent.digest else name, item, intent.path)

    def own_skills(self) -> set[str]:
        """The paths of the skills that a review created."""
        changes = [change for change in self._workspace.history().changes if change.in_effect]
        own: set[str] = set()
        for intent in (item.intent for change in changes if change.source == REVIEW for item in change.items):
            if isinstance(intent, WriteSkill) and intent.digest is None:
                own.add(intent.path)
            elif isinstance(intent, AddEntry) and intent.destination and intent.destination.place is Place.NEW_SKILL:
                own |= {skill.path for skill in self._snapshot.named(intent.destination.name)}
        deleted = (item.intent for change in changes for item in change.items)
        return own - {path_of(intent) for intent in deleted if isinstance(intent, DeleteSkill)}

    def _keep(self, kind: FindKind, name: str, content: str, item: Item, key: str = "") -> None:
        hashed = digest(fold(content).encode(errors="replace"))[:16]
        if hashed in self._offered or hashed in self._finds:
            raise Refused("It has been proposed before.")
        proposal = proposal_store.new_proposal(self._workspace, REVIEW, [item])
        shown = preview(self._workspace, proposal, self._snapshot)
        if shown.lacks_only_room:
            proposal = proposal_store.new_proposal(self._workspace, REVIEW, self._making_room(proposal))
        elif shown.objections and not shown.for_agent:
            raise Refused(shown.objections[0].message)
        self._finds[key or hashed] = ReviewFind(kind, name, proposal, hashed)

    def _making_room(self, proposal: Proposal) -> Sequence[Item]:
        """Add a trim if there is one. Otherwise remove the least needed entries that no other find has claimed."""
        intent, host = proposal.items[0].intent, self._workspace.host
        claims = (*self._intents(REVIEW), intent)
        claimed = {claim.entry for claim in claims if isinstance(claim, EntryIntent | ReplaceEntry)}
        if trimmed := with_room(self._workspace, self._snapshot, proposal, claimed):
            return trimmed.items
        target, over = next(iter(overflow([intent], self._snapshot, host).items()))
        file = self._snapshot.file(target)
        texts = [text for text in file.entries if Entry(target, text) not in claimed and not is_heading(text)]
        texts = [text for text in texts if not is_pointer(self._snapshot.bank, text)]
        texts.sort(key=lambda text: (directs(text), len(text) < over, abs(len(text) - over)))
        reason = f"{file.name} is full, and no entry is clearly unneeded. This one looks least needed, so check it."
        for needed in range(1, _MOST_REPLACED + 1):
            cuts = [RemoveEntry(Entry(target, text)) for text in texts[:needed]]
            if not overflow([*cuts, intent], self._snapshot, host):
                items = [*(Item(0, cut, "gives way", reason) for cut in cuts), *proposal.items]
                return [replace(item, n=n) for n, item in enumerate(items, 1)]
        return proposal.items

    def _proposals(self, source: str | None = None) -> Iterator[Proposal]:
        pending = (*self._waiting, *(find.proposal for find in self._finds.values()))
        return (proposal for proposal in pending if source in (None, proposal.source))

    def _intents(self, source: str | None = None) -> Iterator[Intent]:
        return (item.intent for proposal in self._proposals(source) for item in proposal.acting)


def _written(intent: Intent) -> Entry | None:
    if isinstance(intent, ReplaceEntry):
        return Entry(intent.entry.target, intent.new_text)
    return intent.entry if isinstance(intent, AddEntry) else None


def tally(finds: Sequence[ReviewFind]) -> str:
    """Sum the finds up, as in `+user: 1 · +memory: 2 · +skill: aws-deploy`."""
    counts = {kind: sum(find.kind is kind for find in finds) for kind in (FindKind.USER, FindKind.MEMORY)}
    parts = [f"+{kind}: {number}" for kind, number in counts.items() if number]
    return " · ".join([*parts, *(f"+skill: {find.name}" for find in finds if find.name)]) or "nothing to keep"
