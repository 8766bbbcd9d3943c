"""Capacity bars."""

from collections.abc import Iterator, Sequence

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from trimtab.core.domain.memory import Budget, MemoryFile, Pressure, Resize
from trimtab.core.safety.display import shown
from trimtab.core.text.files import plain
from trimtab.core.text.words import count
from trimtab.render.text import Hanging, safe, signed


class Bar:
    """As wide as it is given room for; the full width is the hard cap."""

    def __init__(self, budget: Budget, chars: int) -> None:
        self._budget, self._chars = budget, chars

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield _bar(self._budget, self._chars, options.max_width)


def _bar(budget: Budget, chars: int, width: int) -> Text:
    filled = min(round(chars / budget.limit * width), width)
    return Text.assemble(("█" * filled, "bad" if chars > budget.limit else "accent"), ("░" * (width - filled), "faint"))


def reading(file: MemoryFile) -> str:
    chars = f"{file.chars:,}/{file.budget.limit:,} chars"
    lines = f", {file.lines:,}/{file.line_budget.limit:,} lines" if file.line_budget else ""
    return f"{file.percent}% — {chars}{lines}"


def standing(file: MemoryFile) -> Text:
    if file.unloaded:
        return safe("switched off", "muted") if file.unloaded.chosen else safe("not loaded", "bad")
    budget, used = file.gauge
    if file.pressure is Pressure.HARD:
        return safe(f"{used - budget.limit:,} over the cap" if used > budget.limit else "cut", "bad")
    return safe(f"{count(budget.limit - used, budget.unit[:-1])} left")


def capacity(file: MemoryFile) -> RenderableType:
    """A file's name and reading, and its bar."""
    name, (budget, used) = safe(f"{file.name:<11}", "strong"), file.gauge
    if file.chars is None:
        return name + safe(f"unreadable: {file.problem}", "bad")
    entries = "" if file.line_budget else f" · {count(file.host_entries, 'entry', 'entries')}"
    head = name + safe(reading(file)) + safe(f"{entries} · ", "muted") + standing(file)
    return Group(
        head, Bar(budget, used), safe(f"The cap is {budget.limit:,} {budget.unit} ({budget.limit_source}).", "muted")
    )


def unseen_view(file: MemoryFile, reveal: bool = False) -> RenderableType:
    """The lines that the model never gets, with their numbers."""
    first, last = file.unseen or (1, 0)
    lines = list(enumerate(shown(plain(file.source), reveal).split("\n"), 1))[first - 1 : last]
    rows = [(safe(f"{number:>4}", "muted"), safe(text, "warn", reveal)) for number, text in lines]
    return Group(safe(f"The model never sees {file.unseen_words} of {file.name}:", "bad"), Hanging(rows))


def warnings_about(files: Sequence[MemoryFile]) -> Iterator[str]:
    """What the operator should know before trimming."""
    for file in files:
        if note := file.problem or file.misreading:
            yield f"{file.name}: {note}"
        if file.unloaded and file.entries:
            yield f"{file.name} is not loaded: {file.unloaded.reason}."
        if file.frozen:
            yield f"Only the agent may change {file.name}. Press a for the text to give it."
        if file.unseen and file.enabled:
            yield f"The model never sees {file.unseen_words} of {file.name}, marked ✂."


class BeforeAndAfter:
    """Two bars of one width for each file, so that they can be compared by eye."""

    def __init__(self, sizes: Sequence[Resize]) -> None:
        self._sizes = sizes

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        named = max((len(size.file.name) for size in self._sizes), default=0)
        width = max((options.max_width - named - len(" now  100%  → after  100% −1,000 chars")) // 2, 1)
        for size in self._sizes:
            name, (budget, now, after) = safe(f"{size.file.name:<{named}}", "strong"), size.gauge
            if size.file.chars is None:
                yield name + safe(" unreadable", "bad")
                continue
            yield Text.assemble(
                name,
                *((" now ", "muted"), _bar(budget, now, width), f" {budget.percent(now):>3}%"),
                *(("  → after ", "muted"), _bar(budget, after, width), f" {budget.percent(after):>3}%"),
                (f" {signed(after - now):>6} {budget.unit}", "strong"),
                no_wrap=True,
            )
