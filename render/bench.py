"""Which skill a request leads to."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.domain.evidence import RequestSource
from trimtab.core.index.bench import BenchResult, Contender
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import count
from trimtab.render.findings import STAND_IN
from trimtab.render.skills import as_the_model_sees
from trimtab.render.text import Hanging, line, safe

_SOURCES = {
    RequestSource.SAVED: "saved",
    RequestSource.TRANSCRIPT: "from conversations",
    RequestSource.SKILL: "from “when to use” sections",
}
_BAR = 10
_THEFTS = 10


def contenders_view(contenders: Sequence[Contender], by_model: bool) -> RenderableType:
    if by_model:
        picks = [safe("The model picks ", "good") + as_the_model_sees(pick.skill) for pick in contenders]
        return Group(*picks) if picks else safe("The model would load no skill.", "warn")
    rows = [(score_bar(contender, contenders[0]), as_the_model_sees(contender.skill)) for contender in contenders]
    table = Hanging(rows) if rows else safe("No line of the index shares a word with that request.", "warn")
    return Group(table, safe(STAND_IN, "muted"))


def score_bar(contender: Contender, best: Contender) -> Text:
    bar = "━" * max(round(_BAR * contender.score / best.score), 1)
    return safe(f"{contender.score:4.1f} ", "muted") + safe(bar, "good" if contender is best else "muted")


def bench_headline(result: BenchResult) -> Text:
    if not result.tried:
        return safe("Nothing to try: no case is saved, no conversation used a skill, and no skill says when to use it.")
    sources = ", ".join(
        f"{result.sources[source]:,} {words}" for source, words in _SOURCES.items() if result.sources[source]
    )
    who = "The model picked" if result.by_model else "The stand-in picked"
    score = f"{who} the right skill for {result.picked:,} of {count(result.tried, 'request')}"
    more = f"; {result.untried:,} more were not tried" if result.untried else ""
    return safe(score, "strong") + safe(f" ({sources}{more}).", "muted")


def bench_view(result: BenchResult) -> RenderableType:
    """The misses first, so that the totals are what is left on the screen."""
    misses = [
        (
            line(miss.wanted.name, "strong"),
            line(f"→ {miss.got.name if miss.got else 'no skill'}", "warn")
            + safe(f"  “{excerpt(miss.request.text, 90)}”"),
        )
        for miss in result.misses
    ]
    parts: list[RenderableType] = [safe("Misses:", "strong"), Hanging(misses), Text()] if misses else []
    parts += [thefts_view(result), Text()] if result.thefts else []
    parts += [safe(f"The conversations could not be read: {result.problem}", "warn")] if result.problem else []
    return Group(
        *parts, bench_headline(result), *([safe(STAND_IN, "muted")] if result.tried and not result.by_model else [])
    )


def thefts_view(result: BenchResult) -> RenderableType:
    rows = [
        safe(f"  {theft.thief.name}", "strong")
        + safe(f" took {count(theft.requests, 'request')} from ")
        + safe(theft.wanted.name, "strong")
        for theft in result.thefts[:_THEFTS]
    ]
    return Group(safe("Skills that steal from each other:", "strong"), *rows)
