"""What every turn pays for."""

from collections.abc import Sequence

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from trimtab.core.prompt_cost import PromptPart
from trimtab.core.safety.display import excerpt
from trimtab.render.text import line, safe

_LISTED = 6
_BAR = 8
_LONGEST_NAME = 21


def prompt_total(parts: Sequence[PromptPart]) -> str:
    chars, tokens = sum(part.chars for part in parts), sum(part.tokens for part in parts)
    return f"Each turn costs {chars:,} chars, ~{_rounded(tokens)} tokens"


def prompt_in_brief(parts: Sequence[PromptPart]) -> Text:
    named = (
        line(f"{_name(part)} {part.chars:,}") + safe(" (some is cut off)" if part.cut else "", "warn")
        for part in _fewer(parts)
    )
    return safe(" · ", "muted").join(named)


class PromptTable:
    def __init__(self, parts: Sequence[PromptPart]) -> None:
        self._parts = _fewer(parts)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        named = max((safe(_name(part)).cell_len for part in self._parts), default=0)
        largest = max((part.chars for part in self._parts), default=0) or 1
        for part in self._parts:
            name, cells = line(_name(part)), round(part.chars / largest * _BAR * 2)
            name.align("left", named)
            bar = safe(f" {'━' * (cells // 2) + '╸' * (cells % 2 or not cells):<{_BAR}}", "accent")
            row = name + bar + safe(f" {part.chars:>7,}") + safe(f"  {'~' + _rounded(part.tokens):>7} tokens", "muted")
            cut = safe("  ") + line(part.cut, "warn")
            yield from [row + cut] if row.cell_len + cut.cell_len <= options.max_width or not part.cut else [row, cut]


def _fewer(parts: Sequence[PromptPart]) -> list[PromptPart]:
    """With the smallest as one, where there are many."""
    if len(parts) <= _LISTED:
        return list(parts)
    rest = parts[_LISTED - 1 :]
    cut = ", ".join(f"{_name(part)}: {part.cut}" for part in rest if part.cut)
    others = PromptPart(f"{len(rest):,} others", sum(p.chars for p in rest), sum(p.tokens for p in rest), cut)
    return [*parts[: _LISTED - 1], others]


def _name(part: PromptPart) -> str:
    return excerpt(part.part if len(part.part) <= _LONGEST_NAME else part.part.rpartition("/")[2], _LONGEST_NAME)


def _rounded(tokens: int) -> str:
    return f"{round(tokens, -2 if tokens >= 1000 else -1) or tokens:,}"
