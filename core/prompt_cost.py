"""What every turn pays for: each part of the prompt that the home supplies."""

from collections.abc import Iterable

from msgspec import Struct

from trimtab.core.domain.memory import MemoryFile
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.text.words import count, weight

_CHARS_A_TOKEN = 4  # in English. `weight` makes up for Chinese, Japanese and Korean


class PromptPart(Struct, frozen=True):
    """`tokens` is an estimate. `cut` says what the model does not get of it."""

    part: str
    chars: int
    tokens: int
    cut: str = ""


def prompt_parts(snapshot: Snapshot) -> list[PromptPart]:
    """The largest first. What costs nothing is left out, unless that is because it is cut."""
    whole = [skill for skill in snapshot.skills if skill.preload_cost]
    shortened = sum(skill.is_cut for skill in snapshot.listed)
    index_cut = snapshot.index_remark or (f"{count(shortened, 'description')} cut short" if shortened else "")
    parts = [
        *map(_of_memory, snapshot.memory),
        _part("skills index", snapshot.index_cost, (skill.index.description for skill in snapshot.listed), index_cut),
        _part("skills loaded in full", snapshot.preload_cost, (), "") if whole else None,
        *(_part(file.path, len(file.text), [file.text], file.cut) for file in snapshot.instructions),
    ]
    return sorted((part for part in parts if part and (part.chars or part.cut)), key=lambda part: -part.chars)


def _of_memory(file: MemoryFile) -> PromptPart:
    if file.unloaded:
        return PromptPart(file.name, 0, 0, "not loaded" if file.entries else "")
    seen = [entry for entry in file.entries if entry not in file.withheld and not file.hides(entry)]
    chars = max((file.chars or 0) - sum(map(len, file.entries)) + sum(map(len, seen)), 0)
    withheld = f"{count(len(file.withheld), 'entry', 'entries')} withheld" if file.withheld else ""
    return _part(file.name, chars, seen, f"{file.unseen_words} cut" if file.unseen else withheld)


def _part(name: str, chars: int, texts: Iterable[str], cut: str) -> PromptPart:
    extra = sum(weight(text) - len(text) for text in texts if not text.isascii())
    return PromptPart(name, chars, round((chars + extra) / _CHARS_A_TOKEN), cut)
