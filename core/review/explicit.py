"""With no model: what the user asked outright to be remembered, or never to be done again."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct

from trimtab.core.domain.conversations import Message, Role
from trimtab.core.memory import cues
from trimtab.core.memory.sentences import directs, sentences
from trimtab.core.review.grounds import Grounds
from trimtab.core.text.files import plain
from trimtab.core.text.words import has_cjk


class Asks(Enum):
    KEEP = auto()  # `what`, or else what was said around it
    OBEY = auto()  # `what`, from now on
    STOP = auto()  # what was just done


class Cue(Struct, frozen=True):
    asks: Asks
    pattern: str
    example: str
    near_miss: str


class Wish(Struct, frozen=True):
    text: str
    messages: tuple[int, ...]
    correction: bool = False


_LEAD = (
    r"(?:(?:ok(?:ay)?|oh|no|also|and|but|so|btw|by the way|please|pls|just|hey|seriously|thanks|one more thing|important"
    r"|(?:can|could|will|would) you|i (?:want|need|would like) you to|you (?:should|must|need to))\b[\s,:;!.—–-]*"
    r"|(?:好的?|对了|另外|还有|请你?|麻烦你?|帮我|你要?|一定要)[，,\s]*){0,5}"
)
_KEEP = (
    r"(?:(?:always )?remember|memori[sz]e|(?:keep|bear) (?:this |that |it )?in mind|(?:don't|do not|never) forget|make a (?:mental )?note(?: of)?"
    r"|note (?:this |that )?(?:down|for (?:later|next time|the future))|(?:save|add|commit) (?:this |that |it )?(?:to|in) (?:your )?memory"
    r"|for (?:future reference|the record)|merke? dir|recuerda|retiens|souviens-toi|запомни)\b"
    r"|记住了?|记一下|记下来?|牢记|别忘了"
)
_IT = r"(?:\s*(?:(?:this|that|it|these steps|the following|que|for (?:later|me|next time|the future)|from now on|going forward|please)\b|这一?[点个条]|哦|啊|吧)){0,3}"
_GAP = r"[\s,:;，：—–-]*"
_NEVER = r"(?:don't|dont|do not|never)(?: ever)?"
_END = r"(?:[\s,]+(?:please|ok(?:ay)?|thanks))?\W*$"
CUES = (
    Cue(
        Asks.STOP,
        rf"(?P<what>.*?){_GAP}{_LEAD}(?:{_NEVER} (?:do|let) (?:that|this|it)(?: happen)?(?: ever)? again|stop doing (?:that|this)|(?:以后|下次)?(?:别|不要|不许)再?(?:这样|这么|那样)[做干]?了?){_END}",
        "You restarted nginx at noon. Don't do that again.",
        "I promise I won't do that again.",
    ),
    Cue(
        Asks.KEEP,
        rf"{_LEAD}(?:{_KEEP})(?! (?:when|how|what|where|who|why|if|me|the time)\b){_IT}{_GAP}(?P<what>.*)",
        "Please remember that staging uses port 7001.",
        "Remember when we moved the shop?",
    ),
    Cue(
        Asks.KEEP,
        rf"(?P<what>.+?)(?:[,;，—–]|\s-)\s*{_LEAD}(?:{_KEEP}){_IT}{_END}",
        "Staging uses port 7001, remember that.",
        "It was port 7001, I remember that.",
    ),
    Cue(
        Asks.OBEY,
        rf"{_LEAD}(?:(?:from now on|going forward|in (?:the )?future)\b|今后|从现在起|以后(?=都|请|不要|别|一律))(?!,? (?:we|i) (?:may|might|could))"
        rf"{_GAP}(?P<what>.+)",
        "From now on, answer in German.",
        "In the future we might move to Postgres.",
    ),
    Cue(
        Asks.OBEY,
        rf"{_LEAD}(?P<what>.+?),? from now on{_END}",
        "Use metric units from now on.",
        "What changes from now on?",
    ),
    Cue(
        Asks.OBEY,
        rf"{_LEAD}(?P<what>{_NEVER} (?!(?:try|ask|say|run|send|do) (?:it|that|this)\b)\S+ .+?(?= again\b)|(?:别|不要|不许)再.{{2,}})(?: again(?P<rest>.*))?",
        "Never force-push to main again.",
        "Don't run it again.",
    ),
)
_COMPILED = [(cue, re.compile(cue.pattern, re.IGNORECASE | re.DOTALL)) for cue in CUES]
_PASTED = re.compile(r"```.*?(?:```|\Z)|^\s*>[^\n]*|\"\"\".*?\"\"\"", re.DOTALL | re.MULTILINE)
_POLITE = re.compile(r"\W*(?:\w+\W+)?(?:can|could|will|would) you\b", re.IGNORECASE)
_SPEAKER = re.compile(r"\b(?:I|[Mm]y|me|mine)\b|我")
_SELF = re.compile(r"\b(?:I|we|they|he|she)(?: \w+)?$", re.IGNORECASE)
_HABIT = cues.either("before after when whenever if instead", "之前 之后 时")
_LONGEST = 600  # characters of a sentence


def wishes(message: Message, grounds: Grounds) -> Iterator[Wish]:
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


def attributed(text: str) -> str:
    """In memory, "I" would be the agent."""
    if not _SPEAKER.search(text) or text.startswith(("Never again", "不要再")):
        return text
    return f"用户说：{text}" if has_cjk(text) else f"User says: {text}"


def cue_in(sentence: str) -> tuple[Asks, str] | None:
    if len(sentence) > _LONGEST or (sentence.endswith(("?", "？")) and not _POLITE.match(sentence)):
        return None
    for cue, pattern in _COMPILED:
        match = pattern.fullmatch(sentence.replace("’", "'").lstrip("-* "))
        if match and not (cue.asks is Asks.STOP and _SELF.search(match["what"])):
            return cue.asks, (match["what"] + (match.groupdict().get("rest") or "")).strip()
    return None


def _as_rule(what: str) -> str:
    """ "Remember to" sets a task, unless it is for every time. A task keeps its words, by which the gate knows it."""
    if task := re.match(r"to (.+)", what, re.DOTALL):
        habit = cues.ORDER.search(what) or _HABIT.search(what)
        return _sentence(task[1]) if habit else f"TODO: {task[1]}"
    return _sentence(what)


def _stop(told: str, then: str, message: Message, grounds: Grounds) -> Iterator[Wish]:
    """What was done, in the user's words if they say, and otherwise the agent's last call."""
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
            if use := next((use for use in reversed(earlier.uses) if use.text), None):
                yield Wish(f"Never again use {use.tool} for `{use.text}`.", (earlier.id, message.id), True)
                return
        for earlier in grounds.before(message)[:1]:
            if earlier.role is Role.AGENT and len(did := sentences(earlier.text or " ")[0].split()) > 2:
                yield Wish(f"Never again: {_sentence(' '.join(did))}", (earlier.id, message.id), True)


def _just_said(message: Message, grounds: Grounds) -> Iterator[Wish]:
    """A bare "remember that" is about the agent's answer or, if that said nothing, the user's line before it."""
    for earlier in [one for one in grounds.before(message) if one.text][:2]:
        if _tells(earlier.text) and (len(earlier.text.split()) > 3 or has_cjk(earlier.text)):
            yield Wish(_sentence(earlier.text), (earlier.id, message.id))
            return


def _tells(text: str) -> bool:
    return _has_words(text) and not text.rstrip().endswith(("?", "？")) and (" " in text.strip() or has_cjk(text))


def _has_words(text: str) -> bool:
    return re.search(r"\w\w", text) is not None


def _sentence(text: str) -> str:
    text = re.sub(r"(?:[\s,]+(?:please|ok(?:ay)?|thanks))?[\s.!?,;。！？，]*$", "", text.strip(), flags=re.IGNORECASE)
    common = re.match(r"(?:the|my|our|we|i|an?|you|always|never|don't|do|use|all)\b", text) or cues.IMPERATIVE.match(
        text
    )
    return (text[0].upper() + text[1:] if common else text) + ("。" if has_cjk(text) else "." * ("\n" not in text))
