"""With no model: what the user asked outright to be remembered, or never to be done again."""

import re
from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct

from trimtab.core.domain.conversations import Message, Role
from trimtab.core.memory import cues
from trimtab.core.memory.sentences import directs, sentences
from trimtab.core.review.evidence import ReviewEvidence
from trimtab.core.review.phrases import PLEASANTRY, RequestKind, cue_in
from trimtab.core.text.files import plain
from trimtab.core.text.patterns import lazy_regex
from trimtab.core.text.words import has_cjk


class MemoryRequest(Struct, frozen=True):
    """What the user asked to be remembered, and the ids of the messages that say it."""

    text: str
    messages: tuple[int, ...]
    correction: bool = False


_PASTED = lazy_regex(r"```.*?(?:```|\Z)|^\s*>[^\n]*|\"\"\".*?\"\"\"", re.DOTALL | re.MULTILINE)
_WORD = lazy_regex(r"\w\w")
_SPEAKER = lazy_regex(r"\b(?:I|[Mm]y|me|mine)\b|我")
_COMMON_OPENING = lazy_regex(r"(?:the|this|my|our|we|i|an?|you|always|never|don't|do|use|all)\b")
_HABIT = lazy_regex(
    r"\b(?:before|after|instead|(?:when|if) (?!(?:you|it|that|we)(?:'re| are|'s| is|'ve)? (?:done|finish)))", re.I
)
_RETRACTION = lazy_regex(
    r"\b(?:(?:forget|scratch) (?:that|it)|(?:don't|do not) (?:save|remember|keep) (?:that|it))\b|不用记|别记"
)
_LOOKING = lazy_regex(
    r"\w*(?:read|view|list|search)\w* "
    r"|\w+ (?:ls|cat|df|du|ps|pwd|echo|head|tail|grep|which|\w+ (?:status|log|diff|ps))\b"
)


def requests_in(message: Message, evidence: ReviewEvidence) -> Iterator[MemoryRequest]:
    """Find the requests in a message. What the user quotes or pastes is not their own request."""
    parts = sentences(_PASTED.sub("", plain(message.text)))
    found = [cue_in(part.strip()) for part in parts]
    for n, (kind, what) in ((n, cue) for n, cue in enumerate(found) if cue):
        before = parts[n - 1].strip() if n and not found[n - 1] and _is_statement(parts[n - 1]) else ""
        after = "".join(parts[n + 1 :]).strip() if not any(found[n + 1 :]) else ""
        if kind is RequestKind.STOP:
            yield from _what_to_stop(what or before, parts[n + 1] if after else "", message, evidence)
        elif _WORD.search(what):
            listed = after if re.search(r"[:：]$", what) or re.match(r"(?:\d+[.)]|[-*]) ", after) else ""
            if text := _as_rule(f"{what}\n{listed}".strip()):
                yield MemoryRequest(text, (message.id,), kind is RequestKind.OBEY)
        elif text := after if parts[n].rstrip().endswith((":", "：")) else before or after.partition("\n\n")[0]:
            yield MemoryRequest(_sentence(text), (message.id,))
        else:
            yield from _just_said(message, evidence)


def is_retracted(request: MemoryRequest, evidence: ReviewEvidence) -> bool:
    """Whether the user takes the request back in their next turn."""
    later = evidence.following(evidence.said[request.messages[-1]], 50)
    reply = next((said.text for said in later if said.role is Role.USER), "").lower().replace("’", "'")
    return any(not reply[: match.start()].endswith(("n't ", "not ", "never ")) for match in _RETRACTION.finditer(reply))


def attributed(text: str) -> str:
    """Say that the words are the user's, since in memory "I" would be the agent."""
    if not _SPEAKER.search(text) or text.startswith(("Never again", "不要再")):
        return text
    return f"用户说：{text}" if has_cjk(text) else f"User says: {text}"


def _as_rule(what: str) -> str:
    """Unless it is for every time, "remember to" sets a task. A task is marked TODO, by which the gate knows it."""
    if task := re.match(r"to (.+)", what, re.DOTALL):
        habit = cues.ORDER.search(what) or _HABIT.search(what)
        return _sentence(task[1]) if habit else f"TODO: {task[1]}"
    return _sentence(what)


def _what_to_stop(mistake: str, then: str, message: Message, evidence: ReviewEvidence) -> Iterator[MemoryRequest]:
    """Take what was done from the user's words, or else from the agent's last call that did more than look."""
    instead = f" {_sentence(then)}" if directs(then) else ""
    if len(mistake.split()) > 2 or (has_cjk(mistake) and len(mistake) > 4):
        is_ban = directs(mistake) and cues.PLAIN_NEGATION.search(mistake)
        opening = "" if is_ban else "不要再这样：" if has_cjk(mistake) else "Never again: "
        yield MemoryRequest(opening + _sentence(mistake) + instead, (message.id,), True)
    elif instead:
        yield MemoryRequest(instead.strip(), (message.id,), True)
    else:
        for reply in takewhile(lambda said: said.role is not Role.USER, evidence.before(message)):
            for use in reversed(reply.uses):
                if use.text and not _LOOKING.match(f"{use.tool} {use.text}"):
                    yield MemoryRequest(f"Never again use {use.tool} for `{use.text}`.", (reply.id, message.id), True)
                    return
        for reply in evidence.before(message)[:1]:
            if reply.role is Role.AGENT and len(did := sentences(reply.text or " ")[0].split()) > 2:
                yield MemoryRequest(f"Never again: {_sentence(' '.join(did))}", (reply.id, message.id), True)


def _just_said(message: Message, evidence: ReviewEvidence) -> Iterator[MemoryRequest]:
    """A bare "remember that" is about the agent's answer or, if that said nothing, the user's line before it."""
    earlier = [said for said in evidence.before(message) if said.text][:2]
    for said in earlier:
        text = "".join(filter(_is_statement, sentences(said.text))).strip()
        if len(text.split()) > 3 or has_cjk(text):
            asked = earlier[1:] if said is earlier[0] and re.match(r"(?:It|They|That)\b", text) else []
            cited = tuple(source.id for source in (*asked, said, message))  # with no subject, it needs its question
            yield MemoryRequest(" ".join([*(question.text for question in asked), _sentence(text)]), cited)
            return


def _is_statement(text: str) -> bool:
    asks = text.rstrip().endswith(("?", "？"))
    return bool(_WORD.search(text)) and not asks and (" " in text.strip() or has_cjk(text))


def _sentence(text: str) -> str:
    text = re.sub(rf"{PLEASANTRY}[\s.!?,;。！？，]*$", "", text.strip(), flags=re.IGNORECASE)
    text = re.sub("^please,? ", "", text, flags=re.IGNORECASE)
    if _COMMON_OPENING.match(text) or cues.IMPERATIVE.match(text):
        text = text[0].upper() + text[1:]
    return text + ("。" if has_cjk(text) else "" if "\n" in text else ".")
