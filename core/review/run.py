"""A review: read on from the cursor, and leave what is worth keeping in the inbox."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from datetime import datetime

from msgspec import Struct

from trimtab.core.changes import proposal_store
from trimtab.core.domain.conversations import Message, Role
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.llm.model import Model
from trimtab.core.memory.router import Tier
from trimtab.core.model_setup.choice import mask_for
from trimtab.core.review.evidence import ReviewEvidence, size_of
from trimtab.core.review.explicit import MemoryRequest, attributed, is_retracted, requests_in
from trimtab.core.review.model_run import run_model
from trimtab.core.review.progress import Cursor, ReviewProgress, first_cursor, first_messages, progress_of, rewound
from trimtab.core.review.proposals import FindCollector, ReviewFind, tally
from trimtab.core.review.tools import ReviewTools
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.mask import SecretMask
from trimtab.core.workspace import Workspace

SENT = "what you and the agent said in recent conversations, your memory entries and your own unpinned skills"
_PAGE = 200  # messages
_CONTEXT = 30  # earlier messages, for each conversation
_MODEL_CHARS = 24_000
_TRIES = 3  # after so many failures the model gets one turn at a time, and one that it cannot answer is skipped
_SEARCHED = 1000  # earlier messages of a conversation that are searched for secrets
_LIGHT_STEPS = 3
_REMEMBERED = 5000


class Review(Struct, frozen=True):
    turns: int
    finds: list[ReviewFind]
    passed_over: list[tuple[str, str]]  # each text that was not proposed, and why
    behind: bool  # the model has more to read
    model_failed: bool = False

    @property
    def summary(self) -> str:
        return tally(self.finds) + (" (the model did not finish)" if self.model_failed else "")


def review(
    workspace: Workspace,
    snapshot: Snapshot,
    model: Model | None = None,
    conversation: str | None = None,
    since: datetime | None = None,
    save: bool = True,
) -> Review:
    """With a `conversation`, run a lighter review of just that one. With `since`, read again from that time."""
    with workspace.alone("review", "Another review of this home is running.") if save else nullcontext():
        progress = progress_of(workspace).read()
        reviewer = _Reviewer(workspace, snapshot, progress, conversation)
        begun = progress.rules and (progress.model or not model)
        first = Cursor() if begun else first_cursor(workspace.host.transcripts)
        rules = reviewer.by_rules(rewound(progress.rules, since) or first)
        by_model = reviewer.by_model(model, rewound(progress.model, since) or first) if model else progress.model
        passed_over = list(dict.fromkeys(reviewer.passed_over))
        done = Review(len(reviewer.turns), reviewer.collector.finds, passed_over, reviewer.behind, reviewer.failed)
        if save and (reviewer.read_any or progress.at):
            for find in done.finds:  # before the cursor moves: their ids make it harmless to do this twice
                proposal_store.save(workspace, find.proposal)
            offered = (*progress.offered, *(find.hash for find in done.finds))[-_REMEMBERED:]
            failures = progress.failures + 1 if reviewer.failed else 0
            behind = progress.behind if model and conversation else reviewer.behind
            summary = done.summary if done.turns else progress.summary
            updated = ReviewProgress(rules, by_model, workspace.clock(), summary, behind, failures, offered)
            progress_of(workspace).update(lambda _: updated)
        return done


class _Reviewer:
    def __init__(self, workspace: Workspace, snapshot: Snapshot, progress: ReviewProgress, only: str | None) -> None:
        self._snapshot, self._only, self._transcripts = snapshot, only, workspace.host.transcripts
        self._mask = mask_for(workspace, snapshot)
        self._room = _MODEL_CHARS >> progress.failures if progress.failures < _TRIES else 0  # it may have been too much
        self.collector = FindCollector(workspace, snapshot, set(progress.offered))
        self.passed_over: list[tuple[str, str]] = []
        self.turns: set[int] = set()
        self.read_any = self.behind = self.failed = False

    def by_rules(self, cursor: Cursor) -> Cursor:
        for page in self._pages(cursor):
            new = self._new(page, cursor)
            evidence = self._evidence(new, self._mask)
            for message in (message for message in new if message.is_turn):
                self.turns.add(message.id)
                for request in requests_in(message, evidence):
                    try:
                        self._propose(request, evidence)
                    except TrimtabError as error:
                        self._pass_over(request.text, str(error))
            cursor = cursor.past(page, self._only)
        return cursor

    def by_model(self, model: Model, cursor: Cursor) -> Cursor:
        """Run the model once, over as many messages as fit. The cursor stays if the model fails."""
        read, new = self._batch(cursor)
        for first in first_messages(new).values():
            model.mask.learn_from_messages(self._transcripts.leading_to(first, _SEARCHED))
        evidence = self._evidence(new, model.mask)
        if evidence.new.isdisjoint(evidence.said):
            return cursor.past(read, self._only)
        self.turns.update(message.id for message in new if message.is_turn)
        steps = self._snapshot.settings.review.steps
        tools = ReviewTools(self._snapshot, evidence, self.collector, light=bool(self._only))
        finished = run_model(model, evidence, tools, min(steps, _LIGHT_STEPS) if self._only else steps, self._pass_over)
        self.failed = not finished and not model.cancelled
        if hopeless := self.failed and not model.given_up and not self._room:
            model.failures.append(f"The turn at message {new[0].id} is skipped: the model keeps failing on it.")
        return cursor.past(read, self._only) if finished or hopeless else cursor

    def _batch(self, cursor: Cursor) -> tuple[list[Message], list[Message]]:
        """The messages that one run gets through, and the new ones among them."""
        read: list[Message] = []
        new, size = list[Message](), 0
        for page in self._pages(cursor):
            unread = {message.id for message in self._new(page, cursor)}
            for message in page:
                if message.id in unread:
                    if size > self._room and (message.is_turn or size > 2 * _MODEL_CHARS):
                        self.behind = True
                        return read, new
                    new.append(message)
                    size += size_of(message)
                read.append(message)
        return read, new

    def _propose(self, request: MemoryRequest, evidence: ReviewEvidence) -> None:
        if not evidence.said.keys() >= set(request.messages):
            raise Refused("It is not in the user's own words.")
        sources, text = list(map(evidence.quote, request.messages)), self._mask.hide(request.text)
        if any(source.role is Role.AGENT for source in sources):
            evidence.check_not_planted(text, "")
        if is_retracted(request, evidence):
            raise Refused("The user took it back.")
        home = self.collector.home_of(text, request.correction)
        reason = "The user corrected the agent." if request.correction else "The user asked for it to be remembered."
        if home in (Tier.USER, Tier.MEMORY):
            worded = attributed(text) if all(source.role is Role.USER for source in sources) else text
            self.collector.add_fact(Entry(Target(home) if worded == text else Target.USER, worded), sources, reason)
        else:
            self.collector.add_elsewhere(text, sources, reason)

    def _pass_over(self, text: str, why: str) -> None:
        self.passed_over.append((excerpt(self._mask.hide(text), 100), self._mask.hide(why)))

    def _pages(self, cursor: Cursor) -> Iterator[list[Message]]:
        position = self._transcripts.find(cursor.mark)
        while page := self._transcripts.after(position, _PAGE):
            self.read_any, position = True, page[-1].id
            yield page

    def _new(self, page: Sequence[Message], cursor: Cursor) -> list[Message]:
        return [message for message in cursor.unread(page) if self._only in (None, message.conversation)]

    def _evidence(self, new: Sequence[Message], mask: SecretMask) -> ReviewEvidence:
        contexts = (self._transcripts.leading_to(first, _CONTEXT) for first in first_messages(new).values())
        return ReviewEvidence([message for context in contexts for message in context], new, mask)
