"""The list of skills in OpenClaw's prompt, and how it shrinks to fit its budget."""

from bisect import bisect_left
from collections.abc import Sequence
from html import escape

from trimtab.core.domain.skills import SKILL_FILE, IndexLine, Skill
from trimtab.core.hosts.shared.roots import SkillIndex, Visibility
from trimtab.core.text.files import utf16_length, utf16_start
from trimtab.core.text.words import count

MOST_SKILLS, MOST_CHARS = 150, 18_000
_LONGEST, _SHORTEST = 220, 4  # descriptions, once they are cut
# The lengths of its fixed texts. Those that vary go by whether descriptions are whole, cut or left out.
_ITEM, _DESCRIBED = 65, 32
_WRAPPER = (370, 378, 363)
_NOTE_IF_ALL = (0, 103, 101)
_NOTE_IF_SOME = (74, 115, 113)
_ESCAPES = {"&": 4, "<": 3, ">": 3, '"': 5, "'": 5}
_PUNCTUATION = str.maketrans({mark: chr(rank) for rank, mark in enumerate(" _-,;:!?.'\"()[]{}@*/\\&#%", 1)})


def collated(text: str) -> tuple[str, str]:
    """The order of JavaScript's `localeCompare`, for Latin names."""
    return text.lower().translate(_PUNCTUATION), text.swapcase()


def build_listing(visibilities: Sequence[Visibility], user_home: str, most_skills: int, most_chars: int) -> SkillIndex:
    """Over the budget, descriptions are cut, then left out, and then the last skills by name go."""
    listed = sorted(visibilities, key=lambda sight: collated(sight.name))[:most_skills]
    bare = [_ITEM + _size(visibility.name) + _size(_location(visibility, user_home)) for visibility in listed]

    def lines(number: int, cut: int | None) -> list[tuple[str, int]]:
        views = (
            visibility.description if cut is None else _cut(visibility.description, cut)
            for visibility in listed[:number]
        )
        return [
            (view, cost + (_DESCRIBED + _size(view) if view else 0)) for view, cost in zip(views, bare, strict=False)
        ]

    def total(number: int, cut: int | None) -> int:
        form = 0 if cut is None else 1 if cut else 2
        total = len(visibilities)
        note = _NOTE_IF_ALL[form] if number == total else _NOTE_IF_SOME[form] + len(f"{number}{total}")
        return note + _WRAPPER[form] + sum(cost for _, cost in lines(number, cut)) if number else 0

    number, cut = len(listed), None
    if total(number, None) > most_chars:
        number = bisect_left(range(len(listed) + 1), True, key=lambda n: total(n, 0) > most_chars) - 1
        cuts = range(_SHORTEST, _LONGEST + 1)
        fitting = bisect_left(cuts, True, key=lambda length: total(number, length) > most_chars)
        cut = cuts[fitting - 1] if fitting else 0
    effects = [f"descriptions cut to {cut}" if cut else "names only"] if cut is not None else []
    effects += [f"{count(len(visibilities) - number, 'skill')} left out"] if number < len(visibilities) else []
    shown = {visibility.key: IndexLine(*line) for visibility, line in zip(listed, lines(number, cut), strict=False)}
    return SkillIndex(total(number, cut), shown, most_chars, ", ".join(effects))


def index_text(skills: Sequence[Skill], user_home: str) -> str:
    lines = []
    for skill in sorted(skills, key=lambda skill: collated(skill.name)):
        location = _shortened(skill.key.removesuffix("/."), user_home)
        fields = {"name": skill.name, "description": skill.index.description, "location": location}
        tagged = (f"    <{tag}>{escape(text)}</{tag}>" for tag, text in fields.items() if text)
        lines += ["  <skill>", *tagged, "  </skill>"]
    return "".join(f"{line}\n" for line in lines).replace("&#x27;", "&apos;")


def _location(sight: Visibility, user_home: str) -> str:
    folder = sight.found.real if sight.root.label in ("managed", "personal") else sight.key.removesuffix("/.")
    return _shortened(folder, user_home)


def _shortened(folder: str, user_home: str) -> str:
    short = f"~{folder.removeprefix(user_home)}" if folder.startswith(f"{user_home}/") else folder
    return f"{short}/{SKILL_FILE}"


def _size(text: str) -> int:
    return utf16_length(text) + sum(text.count(mark) * more for mark, more in _ESCAPES.items())


def _cut(description: str, most: int) -> str:
    text = " ".join(description.split()) if most else ""
    return text if utf16_length(text) <= most else f"{utf16_start(text, most - 3).rstrip()}..."
