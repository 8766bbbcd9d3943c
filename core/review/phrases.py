"""The phrases by which a user asks for something to be remembered, or never done again."""

import re
from enum import Enum, auto

from msgspec import Struct

from trimtab.core.text.patterns import lazy_regex


class RequestKind(Enum):
    KEEP = auto()  # remember the pattern's `what`, or else what was said around it
    OBEY = auto()  # do the pattern's `what` from now on
    STOP = auto()  # never repeat what was just done


class Cue(Struct, frozen=True):
    kind: RequestKind
    pattern: str
    example: str
    near_miss: str


_LEAD = (
    r"(?:(?:ok(?:ay)?|oh|no(?! more)|actually|wait|sorry|right|fyi|note|ps|also|and|but|so|btw|by the way|please|pls|just|hey|seriously|thanks|one more thing|important"
    r"|(?:can|could|will|would) you|i (?:want|need|would like) you to|you (?:should|must|need to))\b[\s,:;!.—–-]*"
    r"|(?:好的?|对了|另外|还有|请你?|麻烦你?|帮我|你要?|一定要)[，,\s]*){0,5}"
)
_KEEP = (
    r"(?:(?:always )?remember|memori[sz]e|(?:keep|bear) (?:this |that |it )?in mind|(?:don't|do not|never) forget|make a (?:mental )?note(?: of)?"
    r"|note (?:this |that )?(?:down|for (?:later|next time|the future))|(?:save|add|commit) (?:this |that |it )?(?:to|in) (?:your )?memory"
    r"|(?:something|one thing|a thing|things?) to (?:remember|keep in mind|note)|worth (?:remembering|noting)|(?:add|put) (?:this |that |it )?(?:to|in) your notes"
    r"|for (?:future reference|the record)|merke? dir|recuerda|retiens|souviens-toi|запомни)\b"
    r"|记住了?|记一下|记下来?|牢记|别忘了"
)
_IT = r"(?:\s*(?:(?:this|that|it|these (?:\w+ )?(?:steps|things)|the following|que|for (?:later|me|next time|the future)|from now on|going forward|please)\b|这一?[点个条]|哦|啊|吧)){0,3}"
_GAP = r"[\s,:;，：—–-]*"
_NEVER = r"(?:don't|dont|do not|never)(?: ever)?"
PLEASANTRY = r"(?:[\s,]+(?:please|ok(?:ay)?|thanks))?"
_END = rf"{PLEASANTRY}\W*$"
CUES = (
    Cue(
        RequestKind.STOP,
        rf"(?P<what>.*?){_GAP}{_LEAD}(?:{_NEVER} (?:do|let) (?:that|this|it)(?: happen)?(?: ever)? again|stop doing (?:that|this)|(?:以后|下次)?(?:别|不要|不许)再?(?:这样|这么|那样)[做干]?了?){_END}",
        "You restarted nginx at noon. Don't do that again.",
        "I promise I won't do that again.",
    ),
    Cue(
        RequestKind.KEEP,
        rf"{_LEAD}(?:that's |it's )?worth (?:remembering|noting)(?P<what>)(?:[,.!].*)?",
        "Worth remembering, I think.",
        "Is it worth remembering?",
    ),
    Cue(
        RequestKind.KEEP,
        rf"{_LEAD}(?:{_KEEP})(?! (?:when|how|what|where|who|why|if|me|the time)\b){_IT}{_GAP}(?P<what>.*)",
        "Please remember that staging uses port 7001.",
        "Remember when we moved the shop?",
    ),
    Cue(
        RequestKind.KEEP,
        rf"(?P<what>.+?)(?:[,;，—–]|\s-)\s*{_LEAD}(?:{_KEEP}){_IT}{_END}",
        "Staging uses port 7001, remember that.",
        "It was port 7001, I remember that.",
    ),
    Cue(
        RequestKind.OBEY,
        rf"{_LEAD}(?:(?:from now on|going forward|in (?:the )?future)\b|今后|从现在起|以后(?=都|请|不要|别|一律))(?!,? (?:(?:we|i) (?:may|might|could)|(?:it|that|things|everything)(?:'s|'ll| (?:should|will|is|are))))"
        rf"{_GAP}(?P<what>.+)",
        "From now on, answer in German.",
        "In the future we might move to Postgres.",
    ),
    Cue(
        RequestKind.OBEY,
        rf"{_LEAD}(?P<what>.+?),? from now on{_END}",
        "Use metric units from now on.",
        "What changes from now on?",
    ),
    Cue(
        RequestKind.OBEY,
        rf"{_LEAD}(?P<what>{_NEVER} (?!(?:try|ask|say|run|send|do) (?:it|that|this)\b)\S+ .+?(?= again\b)|(?:别|不要|不许)再.{{2,}})(?: again(?!.*\b(?:just|already|yet|now|until)\b)(?P<rest>.*))?",
        "Never force-push to main again.",
        "Don't run the tests again, they just passed.",
    ),
    Cue(
        RequestKind.OBEY,
        rf"{_LEAD}(?P<what>(?:(?:don't|do not|never) ever|(?<=you to )(?:always|never)|I never want (?:you|to see you))\b.+)",
        "Don't ever deploy on a Friday.",
        "I never wanted that.",
    ),
    Cue(
        RequestKind.OBEY,
        rf"{_LEAD}(?P<what>(?:no more|stop \w+ing|{_NEVER}) .+?)[,.]? (?:ever|for good|permanently){_END}",
        "No more emoji in commits, ever.",
        "Stop printing the log.",
    ),
)
_PATTERNS = [(cue, lazy_regex(cue.pattern, re.IGNORECASE | re.DOTALL)) for cue in CUES]
_POLITE = lazy_regex(r"\W*(?:\w+\W+)?(?:can|could|will|would) you\b", re.IGNORECASE)
_SELF = lazy_regex(r"\b(?:I|we|they|he|she)(?: \w+)?$", re.IGNORECASE)
_LONGEST = 600  # characters of a sentence


def cue_in(sentence: str) -> tuple[RequestKind, str] | None:
    if len(sentence) > _LONGEST or (sentence.endswith(("?", "？")) and not _POLITE.match(sentence)):
        return None
    for cue, pattern in _PATTERNS:
        match = pattern.fullmatch(sentence.replace("’", "'").lstrip("-* "))
        if match and not (cue.kind is RequestKind.STOP and _SELF.search(match["what"])):
            return cue.kind, (match["what"] + (match.groupdict().get("rest") or "")).strip()
    return None
