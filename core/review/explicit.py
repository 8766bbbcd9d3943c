"""With no model: what the user asked outright to be remembered, or never to be done again."""

import re
from collections.abc import Iterator

from msgspec import Struct

from trimtab.core.domain.conversations import Message, Role
from trimtab.core.memory import cues
from trimtab.core.memory.sentences import directs, sentences
from trimtab.core.review.evidence import ReviewEvidence
from trimtab.core.review.phrases import Asks, cue_in
from trimtab.core.text.files import plain
from trimtab.core.text.words import has_cjk


class Wish(Struct, frozen=True):
    text: str
    messages: tuple[int, ...]
    correction: bool = False


_PASTED = re.compile(r"```.*?(?:```|\Z)|^\s*>[^\n]*|\"\"\".*?\"\"\"", re.DOTALL | re.MULTILINE)
_SPEAKER = re.compile(r"\b(?:I|[Mm]y|me|mine)\b|我")
_HABIT = re.compile(
    r"\b(?:before|after|instead|(?:when|if) (?!(?:you|it|that|we)(?:'re| are|'s| is|'ve)? (?:done|finish)))", re.I
)
_RETRACTION = re.compile(
    r"\b(?:(?:forget|scratch) (?:that|it)|(?:don't|do not) (?:save|remember|keep) (?:that|it))\b|不用记|别记"
)
_LOOKING = re.compile(
    r"\w*(?:read|view|list|search)\w* "
    r"|\w+ (?:ls|cat|df|du|ps|pwd|echo|head|tail|grep|which|\w+ (?:status|log|diff|ps))\b"
)


def wishes(message: Message, grounds: ReviewEvidence) -> Iterator[Wish]:
    """What the user quotes or pastes is not their wish."""
    parts = sentences(_PASTED.sub("", plain(message.text)))
    found = [cue_in(part.strip()) for part in parts]
    for n, (asks, what) in ((n, one) for n, one in enumerate(found) if one):
        before = parts[n - 1].strip() if n and not found[n - 1] and _tells(parts[n - 1]) else ""
        after = "".join(parts[n + 1 :]).strip() if not any(found[n + 1 :]) else ""
        if asks is Asks.STOP:
            yield from _stop(what or before, parts[n + 1] if after else "", message, grounds)
        elif _has_words(what):
            listed = after if re.search(r"[:：]$", what) or re.match(r"(?:\d+[.)]|[-*]) ", after) else ""
            if text := _as_rule(f"{what}\n{listed}".strip()):
                yield Wish(text, (message.id,), asks is Asks.OBEY)
        elif text := after if parts[n].rstrip().endswith((":", "：")) else before or after.partition("\n\n")[0]:
            yield Wish(_sentence(text), (message.id,))
        else:
            yield from _just_said(message, grounds)


def is_retracted(wish: Wish, grounds: ReviewEvidence) -> bool:
    """By the user's next turn."""
    later = grounds.following(grounds.said[wish.messages[-1]], 50)
    reply = next((one.text for one in later if one.role is Role.USER), "").lower().replace("’", "'")
    return any(not reply[: match.start()].endswith(("n't ", "not ", "never ")) for match in _RETRACTION.finditer(reply))


def attributed(text: str) -> str:
    """In memory, "I" would be the agent."""
    if not _SPEAKER.search(text) or text.startswith(("Never again", "不要再")):
        return text
    return f"用户说：{text}" if has_cjk(text) else f"User says: {text}"


def _as_rule(what: str) -> str:
    """ "Remember to" sets a task, unless it is for every time. A task keeps its words, by which the gate knows it."""
    if task := re.match(r"to (.+)", what, re.DOTALL):
        habit = cues.ORDER.search(what) or _HABIT.search(what)
        return _sentence(task[1]) if habit else f"TODO: {task[1]}"
    return _sentence(what)


def _stop(told: str, then: str, message: Message, grounds: ReviewEvidence) -> Iterator[Wish]:
    """What was done, in the user's words if they say, and otherwise the agent's last call that did more than look."""
    instead = f" {_sentence(then)}" if directs(then) else ""
    if len(told.split()) > 2 or (has_cjk(told) and len(told) > 4):
        text = f"不要再这样：{_sentence(told)}" if has_cjk(told) else f"Never again: {_sentence(told)}"
        yield Wish(
            _sentence(told) + instead if directs(told) and cues.NEGATION.search(told) else text + instead,
            (message.id,),
            True,
        )
    elif instead:
        yield Wish(instead.strip(), (message.id,), True)
    else:
        for earlier in grounds.before(message):
            if earlier.role is Role.USER:
                break
            if use := next(
                (use for use in reversed(earlier.uses) if use.text and not _LOOKING.match(f"{use.tool} {use.text}")),
                None,
            ):
                yield Wish(f"Never again use {use.tool} for `{use.text}`.", (earlier.id, message.id), True)
                return
        for earlier in grounds.before(message)[:1]:
            if earlier.role is Role.AGENT and len(did := sentences(earlier.text or " ")[0].split()) > 2:
                yield Wish(f"Never again: {_sentence(' '.join(did))}", (earlier.id, message.id), True)


def _just_said(message: Message, grounds: ReviewEvidence) -> Iterator[Wish]:
    """A bare "remember that" is about the agent's answer or, if that said nothing, the user's line before it."""
    earlier = [one for one in grounds.before(message) if one.text][:2]
    for said in earlier:
        text = "".join(filter(_tells, sentences(said.text))).strip()
        if len(text.split()) > 3 or has_cjk(text):
            asked = earlier[1:] if said is earlier[0] and re.match(r"(?:It|They|That)\b", text) else []
            cited = (*asked, said, message)  # an answer that has no subject needs its question
            yield Wish(" ".join([*(one.text for one in asked), _sentence(text)]), tuple(one.id for one in cited))
            return


def _tells(text: str) -> bool:
    return _has_words(text) and not text.rstrip().endswith(("?", "？")) and (" " in text.strip() or has_cjk(text))


def _has_words(text: str) -> bool:
    return re.search(r"\w\w", text) is not None


def _sentence(text: str) -> str:
    text = re.sub(r"(?:[\s,]+(?:please|ok(?:ay)?|thanks))?[\s.!?,;。！？，]*$", "", text.strip(), flags=re.IGNORECASE)
    text = re.sub("^please,? ", "", text, flags=re.IGNORECASE)
    common = re.match(
        r"(?:the|this|my|our|we|i|an?|you|always|never|don't|do|use|all)\b", text
    ) or cues.IMPERATIVE.match(text)
    return (text[0].upper() + text[1:] if common else text) + ("。" if has_cjk(text) else "." * ("\n" not in text))
