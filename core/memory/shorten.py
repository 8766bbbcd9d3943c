"""Cut a wordy entry down to its rule. Words are only ever dropped, never made up."""

import re

from trimtab.core.memory import cues
from trimtab.core.memory.cues import either
from trimtab.core.memory.sentences import (
    directs,
    is_story,
    literals,
    numbers,
    past_verbs,
    prose,
    sentences,
    states,
    uncuttable_hidden,
)
from trimtab.core.safety.secrets import find_secrets
from trimtab.core.text.stop_words import STOP_WORDS
from trimtab.core.text.words import weight

_MIN_SAVING = 0.2
_MIN_STORY_WEIGHT = 110  # in a shorter entry, a word about the past is the rule's reason

# What comes after one of these is the point, and what comes before led up to it.
_LESSON = re.compile(
    r"\b(?:lessons?(?: learn(?:ed|t))?|takeaway|upshot|moral|conclusion|bottom line|in short|long story short|tl;dr|rule"
    r"|to summari[sz]e|to sum up|learn(?:ed|t) the hard way|worth noting|note to self)\b[^:.→]{0,80}(?::|→)\**\s*"
    r"|\b(?:going f(?:orwar|w)d|from now on|in (?:the )?future|from then on|henceforth)\b[,:]?\s*"
    r"|\b(?:the )?(?:arrangement|rule|lesson|takeaway|upshot|agreement) (?:now )?is(?: that| to|:)\s*"
    r"|(?:所以|因此)?(?:结论|教训|总之|总结|规则)是?[：:，]|(?:所以|因此)(?:[他她]希望)?(?:以后|今后)?|(?:^|(?<=[，。]))(?:以后|今后|从此)",
    re.IGNORECASE,
)
_FINDING = re.compile(
    r"\b(?:turn(?:ed|s) out|(?:finally|eventually) (?:realised|realized|found|discovered|figured out))(?: that)?,? (?!to be)"
    r"|\b(?:root )?cause was that |(?:才发现|才搞清楚|才知道|才明白|最后发现|后来发现)，?(?:原来是?)?|原来是",
    re.IGNORECASE,
)
_THEREFORE = re.compile(r"[,;—] ?(?:and )?(?:so|therefore|which is why|hence)(?! that| far)[, ]+|→ ?", re.IGNORECASE)
_REPORTED = re.compile(
    r"\b(?:said|says|mentioned|explained|told me|noted|stated|complained|pointed out|made (?:it )?clear|emphasi[sz]ed|noticed?|learned)\b"
    r"[^.]{0,120}?\bthat (?=\w)",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\b(?:it (?:seems|appears) that|it(?: is|'s) (?:\w+ )?(?:worth|important to) (?:not(?:e|ing)|remember(?:ing)?|mentioning|(?:bear|keep)(?:ing)? in mind)"
    r"(?:,[^,]{0,40},)? that|(?:please )?(?:note|remember|keep in mind|be aware) that|as (?:I|we) (?:found out|learned|discovered)[^,]{0,30},"
    r"|generally speaking|basically|actually|really|honestly|obviously|of course|for future reference|just so you know|for what it's worth"
    r"|as a matter of fact|needless to say|at the end of the day|quite a lot|as well(?=\.)|a lot(?= when)|FYI)(?![\w-]),? ?|\((?:good to know|noted|lol)!*\)"
    r"|总的来说|一般来说|说实话|其实|基本上|还是比较|这个人吧",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r" ?(?:\([^()]{25,}\)|（[^（）]{12,}）)|, (?:which|and) (?:we|I) [^.;]+(?=\.)| ?[—;-] backstory:[^.]*"
)
_REMARK = either(
    """annoy\\w+ frustrat\\w+ upset angry embarrass\\w+ funny mess nightmare painful saga story finding happy glad
    luckily thankfully worked_fine all_good since""",
    "生气 着急 不愉快 折腾 教训 麻烦 郁闷",
)
_LEANS_BACK = re.compile(
    r"^\W*(?:it|this|that|these|those|there|then|so|otherwise|instead|the same|the fix|fix|workaround|solution)\b(?! seems)"
    r"|^\W*(?:\w+ ){1,3}(?:it|this|that|them)(?:[.,]| again| first| before| instead)|^[这那它否]"
    r"|\b(?:this|that)\.$|^\W*(?:\w+ ){1,2}(?:it|them)\b(?! is|'s)|\b(?:at|to|on|with|from|use) (?:that|those) \w",
    re.IGNORECASE,
)
_FIRM = either("must should never always don't do_not doesn't does_not cannot", "必 不要 不得 不能 一律 禁止")
_CONSEQUENCE = re.compile(r"[:;；：]|\b(?:because|means|that is|that the)\b|因为", re.IGNORECASE)
_SPEAKER = re.compile(
    r"\b((?:The )?[Uu]ser|[A-Z][a-z]+) (?:has |had |once )?(?:got|feels|said|says|mentioned|explained|told|noted|stated|complained|pointed)\b"
)
_NARRATOR = either("I I've me my we our us spent wasted took", "我")
_CONCLUDING = re.compile(
    r"(?:so|therefore|for (?:that|this) reason|because of (?:that|this)|as a result),? |总之，?", re.IGNORECASE
)
_CONTEXT = re.compile(r"\b(?:when|while|if|whenever|for|on|in|during)\b", re.IGNORECASE)


def shorten(text: str) -> str | None:
    """The entry's rule without the story around it, or None if there is too little to gain."""
    if "\n" in text:
        return None
    shorter = _polished(_without_story(text) if weight(text) >= _MIN_STORY_WEIGHT else text)
    shorter = _with_subject(shorter, text)
    worthwhile = weight(shorter) <= weight(text) * (1 - _MIN_SAVING) and weight(shorter) >= 15
    return shorter if worthwhile and literals(text) <= literals(shorter) else None


def without_secrets(text: str) -> str | None:
    """The entry without the clauses that hold a secret, or None if nothing else is in it."""
    for secret in reversed(find_secrets(text)):
        if text[secret.end : secret.end + 1] == "@":
            text = text[: secret.start].removesuffix(":") + text[secret.end :]
            continue
        start = max((m.end() for m in re.finditer(r"[.,;]\s|[，。；\n]", text[: secret.start])), default=0)
        end = re.compile(r"[.,;](?:\s|$)|[，。；\n]|$").search(text, secret.end)
        text = text[:start] + text[end.end() if end else len(text) :]
    return text.strip(" \n,;，；") or None


def rule_of(text: str) -> str:
    """The text without its sentences of story and comment."""
    return "".join(part for part in sentences(text) if not _spare(part))


def dropped(original: str, wording: str) -> list[str]:
    """The literals, numbers and negations of `original` that a new wording lacks."""
    gone = [literal for literal in sorted(literals(original)) if literal not in wording]
    rule = rule_of(original)
    gone += sorted(number for number in numbers(rule) - numbers(wording) if number not in "".join(gone))
    negation = cues.NEGATION.search(rule)
    return [*gone, negation[0]] if negation and not cues.NEGATION.search(wording) else gone


def _without_story(text: str) -> str:
    parts = sentences(text)
    cut = [_from_its_point(part, part is parts[-1]) for part in parts]
    # A sentence that had a lead-in cut off is the point, whatever its tense.
    keep = [short != part or not _spare(part) for part, short in zip(parts, cut, strict=True)]
    if len(parts) > 1 and directs(parts[-1]) and not past_verbs(parts[-1][:20]):
        concluded = _CONCLUDING.match(parts[-1])
        if concluded and cut[-1] == parts[-1]:
            cut[-1] = _capitalised(parts[-1][concluded.end() :])
        keep[:-1] = [
            kept and not _preamble(part, bool(concluded)) for part, kept in zip(parts, keep[:-1], strict=False)
        ]
    rule = [part for part, kept in zip(cut, keep, strict=True) if kept]
    # A story leads up to its rule, or follows an explicit one. Facts beside other facts are no story.
    if not any(map(directs, rule)) and not (keep[-1] and weight(cut[-1]) >= 30) and set(rule) <= set(parts):
        return text
    if any(not kept and _lists_facts(part) for part, kept in zip(parts, keep, strict=True)):
        return text
    for index in range(len(parts) - 1, 0, -1):
        keep[index - 1] |= keep[index] and bool(_LEANS_BACK.search(cut[index]))
    remaining = "".join(part for part, kept in zip(cut, keep, strict=True) if kept)
    for index, part in enumerate(parts):
        keep[index] |= any(literal not in remaining for literal in literals(part))
    return "".join(part for part, kept in zip(cut, keep, strict=True) if kept)


def _preamble(sentence: str, concluded: bool) -> bool:
    """Whether a long sentence before a rule only tells how the rule came about."""
    body = prose(sentence)
    rules = cues.IMPERATIVE.match(body) or (not concluded and (cues.WISH.search(body) or _FIRM.search(body)))
    told = _NARRATOR.search(body) or _SPEAKER.search(body)
    return weight(body) >= _MIN_STORY_WEIGHT and bool(told) and not rules and not _decides(body) and not numbers(body)


def _lists_facts(sentence: str) -> bool:
    """A terse note such as "Engine pinned to 4.3" is past in form only. A story has a teller, a time or a mood."""
    body = prose(sentence)
    if _NARRATOR.search(body) or _REMARK.search(body) or cues.WHEN.search(body) or cues.PAST_ELSEWHERE.search(body):
        return False
    terse, figures = weight(body) < 50, bool(numbers(body))
    return (terse and figures) or (past_verbs(body) < 2 and (terse or figures or bool(cues.STILL_TRUE.search(body))))


def _spare(sentence: str) -> bool:
    """Whether a sentence is story or comment. A story may use a rule's words, so its first verb decides."""
    body = prose(sentence)
    if cues.IMPERATIVE.match(body) or cues.WISH.search(body) or _FIRM.search(body) or _decides(body):
        return False
    holds = min(
        (m.start() for cue in (cues.PRESENT, cues.ORDER, cues.IMPERATIVE) if (m := cue.search(body))),
        default=None,
    )
    if holds is None and past_verbs(body):
        return True
    if past_verbs(body[:holds]):
        return not _THEREFORE.search(body) and not cues.IMPERATIVE.search(body) and not _CONSEQUENCE.search(body)
    comment = _REMARK.search(body) and not numbers(body) and not cues.NEGATION.search(body)
    return bool(comment) and not cues.ORDER.search(body)


def _decides(sentence: str) -> bool:
    """A decision or a request in the past tense is still in force."""
    return bool(
        re.search(
            r"\b(?:switched|moved|migrated|chose|agreed|asked (?:me )?(?:not|to|if|whether|that)|requested|insisted|please|installed|renamed)\b|改[用为成]|换成",
            sentence,
            re.IGNORECASE,
        )
    )


def _from_its_point(sentence: str, last: bool) -> str:
    """The sentence from where its lead-in ends. Reported speech that sets no rule is left whole, as story."""
    for pivot in (_FINDING, _LESSON, _THEREFORE, _REPORTED):
        match = pivot.search(uncuttable_hidden(sentence))
        if match is None:
            continue
        lead, point = sentence[: match.start()], sentence[match.end() :]
        if pivot is _FINDING:
            return _capitalised(point) if _lets_go(lead, point) else sentence
        anecdote = past_verbs(lead) > 0 or _REMARK.search(lead) or (pivot is not _THEREFORE and not directs(lead))
        if pivot is _THEREFORE and not (directs(point) and (_REPORTED.search(lead) or past_verbs(lead) > 1)):
            continue
        if pivot is _REPORTED and (_CONTEXT.match(lead) or (not directs(point) and is_story(lead) and not last)):
            continue
        if anecdote and _lets_go(lead, point) and not _LEANS_BACK.search(point) and weight(point) >= 15:
            if pivot is _LESSON and states(lead) and not past_verbs(lead) and not _REMARK.search(lead):
                continue
            return _capitalised(point)
    return sentence


def _lets_go(lead: str, point: str) -> bool:
    firm = cues.IMPERATIVE.search(prose(lead)) or (
        (_FIRM.search(lead) or cues.WISH.search(lead)) and not _REPORTED.search(lead)
    )
    return not firm and all(literal in point for literal in literals(lead))


def _polished(text: str) -> str:
    def unless_it_matters(aside: re.Match[str]) -> str:
        inside = aside[0]
        return (
            ""
            if (past_verbs(inside) or _REMARK.search(inside)) and not directs(inside) and not literals(inside)
            else inside
        )

    pieces = re.split(r"(`[^`]*`|\"[^\"]*\")", _ASIDE.sub(unless_it_matters, text))
    pieces[::2] = [re.sub(r" +(?=[.,;](?:\s|$))|(?<= ) +", "", _FILLER.sub("", piece)) for piece in pieces[::2]]
    shorter = "".join(pieces).lstrip(" ,，→").rstrip()
    return shorter if text.startswith(shorter[:8]) else _capitalised(shorter)


def _with_subject(shorter: str, original: str) -> str:
    """Where the cut took the name that a pronoun stood for, the name takes the pronoun's place."""
    name = _SPEAKER.search(original)
    if name is None or name[1].lower() in STOP_WORDS or name[1] in shorter:
        return shorter
    return re.sub(r"^(?:S?[Hh]e|They(?= would| should))\b", name[1], shorter)


def _capitalised(text: str) -> str:
    """Only an article or a pronoun gets a capital: any other word may be a command, and stays as typed."""
    plain = text.split(" ", 1)[0] in ("the", "a", "an", "he", "she", "they", "we")
    return text[0].upper() + text[1:] if plain else text
