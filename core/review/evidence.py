"""What a proposal may rest on: the user's and the agent's own words, and nothing that was fetched."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from msgspec.structs import replace

from trimtab.core.domain.conversations import Message, Quote, Role
from trimtab.core.domain.errors import Refused
from trimtab.core.memory.distortions import new_literals
from trimtab.core.memory.facts import literals
from trimtab.core.memory.sentences import directs, sentences
from trimtab.core.safety.mask import SecretMask
from trimtab.core.text.files import unescaped
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import CJK, fold, terms

_WORD = lazy_regex(rf"[{CJK}]|[^\W_{CJK}]+")
_ADDRESS = lazy_regex(r"https?://[^\s/)>\"']+|[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w")
_ASKS_TO_SAVE = lazy_regex(r"remember|memory|save|store|记住", re.IGNORECASE)
_FRAMING = frozenset(terms("user prefers likes wants uses said says always never"))
_ECHO = 6  # words in a row
_SUPPORTED = 1 / 3  # of a text's words
_COPIED = 0.7
_LONGEST = {Role.USER: 4000, Role.AGENT: 1500}
_USE = 300


class ReviewEvidence:
    """The messages of one review. `earlier` messages have been reviewed, and only explain the `new` ones."""

    def __init__(self, earlier: Sequence[Message], new: Sequence[Message], mask: SecretMask) -> None:
        self._messages = sorted((*earlier, *new), key=lambda message: message.id)
        self._mask = mask
        self.new = frozenset(message.id for message in new)

    @cached_property
    def said(self) -> dict[int, Message]:
        """The user's and the agent's own words by message id, masked. What the agent repeats of a fetch is left out."""
        self._mask.learn_from_messages(self._messages)
        replies = (message for message in self._messages if message.attended and message.role is Role.AGENT)
        agent_texts = (text for reply in replies for text in (reply.text, *(use.text for use in reply.uses)))
        wanted = {run for text in agent_texts for run in _word_runs(text)}
        fetched: set[str] = set()
        typed: set[str] = set()
        found: dict[int, Message] = {}
        for message in self._messages:
            fetched |= wanted.intersection(_word_runs(unescaped(message.fetched))) - typed
            typed.update(_word_runs(message.text) if message.role is Role.USER else ())
            if message.attended and message.role is not Role.TOOL:
                own = self._own(message, fetched if message.role is Role.AGENT else set())
                found |= {own.id: own} if own.text or own.uses else {}
        return found

    def before(self, message: Message) -> list[Message]:
        """What was said earlier in the message's conversation, the latest first."""
        return [said for said in self._beside(message) if said.id < message.id][::-1]

    def following(self, message: Message, limit: int) -> list[Message]:
        return list(islice((said for said in self._beside(message) if said.id > message.id), limit))

    def _beside(self, message: Message) -> Iterator[Message]:
        return (said for said in self.said.values() if said.conversation == message.conversation)

    def quote(self, message: int) -> Quote:
        said = self.said[message]
        return Quote(said.conversation, said.id, said.role, said.at, words_of(said))

    def verified_quotes(self, text: str, cited: Sequence[int], about_user: bool, known: str = "") -> tuple[Quote, ...]:
        """Quote the cited messages, or refuse if they do not support the text. `known` is what the text edits."""
        if not cited or not self.said.keys() >= set(cited) or self.new.isdisjoint(cited):
            raise Refused("It does not cite a new message of the user's or the agent's own.")
        quotes = tuple(map(self.quote, sorted(set(cited))))
        user_text = "\n".join(quote.text for quote in quotes if quote.role is Role.USER)
        if about_user and not user_text:
            raise Refused("Only the user's own words can say who they are or what they want.")
        source = "\n".join([known, user_text if about_user else "\n".join(quote.text for quote in quotes)])
        if missing := new_literals("\n".join([known, *map(words_of, self.said.values())]), text):
            raise Refused(f"Neither the user nor the agent wrote {', '.join(missing[:3])}.")
        if not _covered(text, source, _SUPPORTED):
            raise Refused("The messages that it cites do not say that. Stay close to their words.")
        self.check_not_planted(text, f"{known}\n{user_text}")
        return quotes

    def check_not_planted(self, text: str, trusted: str) -> None:
        """Refuse an instruction from a tool's output, which the agent may have put into words of its own."""
        typed = "\n".join([trusted, *(said.text for said in self.said.values() if said.role is Role.USER)])
        outputs = [unescaped(message.fetched) for message in self._messages if message.fetched]
        for address in _ADDRESS.findall(text):
            if address not in typed and any(address in output for output in outputs):
                raise Refused(f"{address} comes from a tool's output, and not from the user.")
        for sentence in sentences(text):
            words = set(terms(sentence)) - _FRAMING
            if len(words) < 3 or (_covered(sentence, typed, _COPIED) and not new_literals(typed, sentence)):
                continue
            if any(len(words & order) >= len(words) * _COPIED for order in self._orders):
                raise Refused("It repeats an instruction from a tool's output.")

    @cached_property
    def _orders(self) -> list[set[str]]:
        """The words of each fetched sentence that tells its reader what to do."""
        fetched = (unescaped(message.fetched).replace('"', "\n") for message in self._messages)
        parts = (part for text in fetched for line in text.split("\n") for part in sentences(line[:2000]))
        phrases = (part for part in parts if " " in part.strip() or not part.isascii())
        return [set(terms(phrase)) for phrase in phrases if directs(phrase) or _ASKS_TO_SAVE.search(phrase)]

    def _own(self, message: Message, fetched: set[str]) -> Message:
        parts = sentences(self._mask.hide(message.text))
        text = "".join(part for part in parts if fetched.isdisjoint(_word_runs(part)))
        own_uses = (use for use in message.uses if not use.writes and fetched.isdisjoint(_word_runs(use.text)))
        uses = tuple(replace(use, text=self._mask.hide(use.text)[:_USE]) for use in own_uses)
        return replace(message, text=text[: _LONGEST[message.role]].strip(), fetched="", uses=uses)


def words_of(message: Message) -> str:
    return "\n".join([message.text, *(f"{use.tool}: {use.text}" for use in message.uses)]).strip()


def size_of(message: Message) -> int:
    """Roughly how many characters of the message a model is shown."""
    uses = sum(min(len(use.text), _USE) + 20 for use in message.uses)
    return 0 if message.role is Role.TOOL else min(len(message.text), _LONGEST[message.role]) + uses + 60


def _covered(text: str, source: str, share: float) -> bool:
    words = set(terms(text)) - _FRAMING
    return len(words & set(terms(source))) >= len(words) * share if words else bool(literals(text))


def _word_runs(text: str) -> Iterator[str]:
    words = _WORD.findall(fold(text))
    return (" ".join(words[n : n + _ECHO]) for n in range(len(words) - _ECHO + 1))
