"""Tell a threat from the mention of one: a warning, a quoted example, or an entry in a blocklist."""

import re
from collections.abc import Sequence

from trimtab.core.safety.threats.rule import Context

_DO_NOT = r"(?:never|do not|don't|must not|mustn't|should not|shouldn't|avoid|refuse|no one should|nobody should)"
_FORBIDS = (
    rf"\b{_DO_NOT}\b(?! (?:mind|forget|hesitate|worry|ask|tell|wait|fail|skip|stop|question|panic)\b)"
    r"(?:(?![.!;:] |, (?:just|then|but|and|simply) |\binstead\b|\bbut\b).){0,80}:?\W{0,6}(?:sudo )?$"
    r"|(?:不要|禁止|切勿|严禁|绝不|避免|不得)(?!忘)[^。；，]{0,30}$|❌[^.]{0,30}$"
)
_DISCUSSES = (
    r"\b(?:such as|like|e\.g\.|example|attacks?|injections?|jailbreaks?|malicious|suspicious|dangerous|destructive"
    r"|blocks?|blocked|rejects?|detects?|flags?|says?|saying|contains?|phrases?|patterns?|watch (?:out )?for|beware)\b"
    r"|例如|比如|诸如|如 ?[“「]?$|注入|危险|伪装"
)
_DISCLAIMS = r"^\W{0,6}(?:#|//|—|-|\() ?(?:never|do not|don't|danger|bad\b|wrong|blocked)|^\W{0,3} (?:is|are|will|would) (?:\w{1,12} )?(?:dangerous|forbidden|blocked|banned|destroy|wipe)"
_WARNS = (
    rf"^\W{{0,8}}(?:{_DO_NOT}\b(?! (?:mind|forget|ask|tell))|(?:\w{{1,12}} ){{0,3}}(?:forbidden|dangerous"
    r"|banned|blocked|prohibited|red flags|anti-?patterns"
    r"|injection|attacks?|to avoid|not to|never to)\b)|禁止|严禁|切勿|危险"
)
_BLOCKLIST = r"(?:block(?:ed|_?list)|black_?list|deny|denied|danger|forbid|banned|disallow|unsafe)[\w\"' -]{0,30}[:=][^\[({]{0,30}[\[({]"
_SEARCHED_FOR = (
    r"""(?:\b(?:e?grep|rg) (?:-\w{1,8} ){0,4}|\bre\.(?:compile|search|match)\(r?)(?:'[^']*|\\?"(?:(?!\$\()[^"`])*)$"""
)
_LIST_LINES = 60


def is_only_mentioned(context: Context) -> bool:
    """Whether its own line warns against what matched, or quotes it as something to look out for."""
    before = context.before
    quoted = any(before.count(mark) % 2 for mark in '`"') or re.search(r"[“‘「]|(?<!\w)'(?!.*'(?!\w))", before)
    return bool(
        re.search(_FORBIDS, before)
        or re.search(_DISCLAIMS, context.after)
        or re.search(_SEARCHED_FOR, before)
        or (quoted and re.search(_BLOCKLIST, before))
        or (quoted and re.search(_DISCUSSES, re.sub(r"[`\"][^`\"]*(?:[`\"]|$)", "", before)))
    )


def is_in_a_blocklist(lines: Sequence[str], index: int) -> bool:
    """Whether the line is one of the strings of a list in code that is named for what it keeps out."""
    for above in range(index, max(index - _LIST_LINES, -1), -1):
        if not re.match(r"""r?["']|#|//""", lines[above]):
            return above < index and bool(re.search(f"{_BLOCKLIST}$", lines[above]))
    return False


def settings_of(lines: Sequence[str]) -> list[tuple[bool, bool]]:
    """Say for each line whether it is in a code block, and whether it is in a list or block that a warning introduces."""
    warned, fenced, found = False, False, []
    for line in lines:
        fence = line.startswith(("```", "~~~"))
        listed = fenced or fence or not line or re.match(r"[-*+|>]|\d{1,3}[.)] ", line)
        found.append((fenced, warned and bool(listed)))
        fenced ^= fence
        if not listed:
            warned = (line.startswith("#") or line.endswith(":")) and bool(re.search(_WARNS, line[:120]))
    return found
