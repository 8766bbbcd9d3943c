"""A row for each profile, on the Overview."""

from collections.abc import Sequence

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from trimtab.core.attention import Topic
from trimtab.core.domain.memory import Pressure
from trimtab.core.homes import HomeSummary, KnownHome
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import count
from trimtab.render.text import line, safe

_LONGEST_NAME = 14
_MOST_ROWS = 10
_BAR = 5


class ProfileRows:
    """A summary is None until its profile has been read. With no room for rows, they share one line."""

    def __init__(
        self, rows: Sequence[tuple[KnownHome, HomeSummary | None]], here: KnownHome | None, brief: bool
    ) -> None:
        self._rows, self._here, self._brief = rows, here, brief

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        names = [self._name(known) for known, _ in self._rows]
        named, is_brief = max(name.cell_len for name in names), self._brief or len(names) > _MOST_ROWS
        parts = []
        for place, (name, (_, summary)) in enumerate(zip(names, self._rows, strict=True)):
            if is_brief:
                part = name + Text(" ") + _percent(summary) + _alarm(summary)
            else:
                name.align("left", named + 1)
                part = name + _in_full(summary)
                part.truncate(options.max_width, overflow="ellipsis")
            part.apply_meta({"profile": place})
            parts.append(part)
        yield from [Text("  ").join(parts)] if is_brief else parts

    def _name(self, known: KnownHome) -> Text:
        name = excerpt(known.address.profile, _LONGEST_NAME)
        return (
            safe("● ", "accent") + line(name, "strong")
            if known is self._here
            else Text("" if self._brief else "  ") + line(name)
        )


def _percent(summary: HomeSummary | None) -> Text:
    if not (file := summary and summary.fullest):
        return safe("–" if summary else "…", "muted")
    return safe(f"{file.percent}%", "bad" if file.pressure is Pressure.HARD else "")


def _alarm(summary: HomeSummary | None) -> Text:
    return safe(" !" if summary and any(need.urgent for need in summary.needs) else "", "bad")


def _in_full(summary: HomeSummary | None) -> Text:
    percent, file = _percent(summary), summary and summary.fullest
    percent.align("right", 5)
    filled = min(round(file.percent * _BAR / 100), _BAR) if file else 0
    row = safe("━" * filled, "accent") + safe("━" * (_BAR - filled), "faint") + percent
    if summary is None or not summary.needs:
        return row + safe("   nothing needs you" if summary else "", "muted")
    first = summary.needs[0]
    text = f"{count(len(summary.problems), 'problem')} with files" if first.topic is Topic.PROBLEMS else first.text
    return row + safe(" ! " if first.urgent else "   ", "bad") + line(text, "" if first.urgent else "muted")
