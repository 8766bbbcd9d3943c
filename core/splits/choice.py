"""Which pieces of a skill stay in SKILL.md, and which go into one file together."""

import re
from collections.abc import Collection, Sequence
from enum import IntEnum
from itertools import groupby

from trimtab.core.skills.description import FILLED_IN
from trimtab.core.splits.pieces import Piece
from trimtab.core.text.patterns import lazy_regex


class Need(IntEnum):
    """How soon the agent needs a piece."""

    OPENING = 0
    WHEN = 1
    WARNING = 2
    RECIPE = 3
    DETAIL = 4
    LOOKUP = 5


_HEADING_WORDS = {
    Need.WHEN: r"\bwhen (?:not )?to use|\buse (?:this |it )?when|\bwhen this skill|^\W*trigger|触发|何时|适用|使用场景",
    Need.WARNING: (
        r"\b(?:warnings?|cautions?|pitfalls?|gotchas?|never|do not|don'?t|critical|important|safety|rules"
        r"|guardrails|constraints|anti-?patterns?|mistakes|red flags|preferences|principles|philosophy)\b"
        r"|⚠|🚨|⛔|注意|警告|禁止|不要|陷阱|坑|安全|铁律|红线|偏好|原则"
    ),
    Need.RECIPE: (
        r"\b(?:quick ?start|workflow|procedure|steps?|usage|how to use|instructions|process|recipe|prerequisites"
        r"|preconditions|overview|your task|phase \d)\b|流程|步骤|用法|使用方|快速|前置|概述"
    ),
    Need.LOOKUP: r"\b(?:appendix|change ?log|history|examples?|faq|troubleshooting)\b|附录|示例|历史|更新日志",
}
_OWN_FOLDER = lazy_regex(r"\$\{(?:HERMES|CLAUDE)_SKILL_DIR\}|\{baseDir\}")
_LOUD_WARNING = lazy_regex(r"\b(?:WARNING|DANGER|DO NOT|NEVER)\b|⚠|🚨|⛔|严禁|切勿")
_FIRST_SHARE = 0.4  # of the room, so that a long list of pitfalls does not push out the recipe


def need_of(piece: Piece, text: str) -> Need:
    """The outermost heading that says anything decides, except that a warning is one wherever it is."""
    if not piece.trail:
        return Need.OPENING if piece.start == 0 else Need.RECIPE
    said = [
        need
        for heading in piece.trail
        for need, words in _HEADING_WORDS.items()
        if re.search(words, heading.title.lower())
    ]
    need = said[0] if said else Need.DETAIL
    if Need.WARNING in said or (need > Need.RECIPE and _LOUD_WARNING.search(text)):
        need = min(need, Need.WARNING)
    return min(need, Need.RECIPE) if FILLED_IN.search(text) or _OWN_FOLDER.search(text) else need


def choose_kept(needs: dict[Piece, Need], room: int) -> set[Piece]:
    """What is needed first stays piece by piece. Any other section stays whole or not at all."""
    kept: set[Piece] = set()
    left = room
    for share in (_FIRST_SHARE, 1):
        for need in (Need.OPENING, Need.WHEN, Need.WARNING, Need.RECIPE):
            allowed = min(left, room * share)
            wanted = [piece for piece in needs if needs[piece] is need and piece not in kept]
            for section in _sections(wanted, 1 if need is Need.RECIPE else None):
                for piece in section:
                    if piece.chars > allowed:
                        break  # a later step, or a later part of a section, makes no sense without this one
                    kept.add(piece)
                    allowed, left = allowed - piece.chars, left - piece.chars
    rest = _sections([piece for piece in needs if piece not in kept], 1)
    for section in sorted(rest, key=lambda section: needs[section[0]] is Need.LOOKUP):
        if (chars := sum(piece.chars for piece in section)) <= left:
            kept.update(section)
            left -= chars
    return kept


def group_moved(pieces: Sequence[Piece], kept: Collection[Piece], most: int) -> list[list[Piece]]:
    """Runs of pieces, one for each file. A section gets a file of its own, unless the one before it is very short."""
    above_kept = {heading for piece in kept for heading in piece.trail}
    runs: list[list[Piece]] = []
    chars = 0
    for piece in (piece for piece in pieces if piece not in kept):
        if runs and piece.heading not in above_kept and _joins(runs[-1], chars, piece, most):
            runs[-1].append(piece)
            chars += piece.chars
        else:
            runs.append([piece])
            chars = piece.chars
    return runs


def _joins(run: Sequence[Piece], chars: int, piece: Piece, most: int) -> bool:
    first, is_short = run[0], chars < most // 16
    if run[-1].end != piece.start or (chars + piece.chars > most and not is_short):
        return False
    if first.trail[:1] == piece.trail[:1]:
        return True
    return is_short and len(first.trail) == 1 and first.heading is not None


def _sections(pieces: Sequence[Piece], depth: int | None) -> list[list[Piece]]:
    """Neighbours whose first `depth` headings are the same, or all of them if it is None."""
    return [list(section) for _, section in groupby(pieces, lambda piece: piece.trail[:depth])]
