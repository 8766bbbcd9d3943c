"""Which skill a request leads to."""

from collections.abc import Sequence

import humanize
from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.domain.evidence import RequestSource
from trimtab.core.domain.skills import Skill, State
from trimtab.core.index.bench import BenchResult, Contender, Miss
from trimtab.core.index.fixes import Placing, can_edit, place_among
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import count
from trimtab.render.findings import STAND_IN
from trimtab.render.skills import as_the_model_sees
from trimtab.render.text import Hanging, facts, line, safe

SOURCES = {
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
    table = (
        Hanging(rows)
        if rows
        else safe("No skill's name or description, as the model sees it, shares a word with that request.", "warn")
    )
    return Group(table, safe(STAND_IN, "muted"))


def description_view(
    name: str, text: str, seen: str, rivals: Sequence[Skill], placed: Placing | None = None
) -> RenderableType:
    unseen = text[len(seen.removesuffix("...")) :] if len(seen) < len(text.strip("'\"")) else ""
    lines = [as_the_model_sees(rival, "") for rival in rivals] or [
        safe("No other skill shares a word with it.", "good")
    ]
    return facts(
        ("Request", line(excerpt(placed.goal.request, 120)) if placed else None),
        ("Result", _placing_view(placed) if placed else None),
        ("Model sees", safe(f"{name}: {seen}", "strong")),
        ("Cut off", safe(excerpt(unseen, 130), "warn") if unseen else safe("Nothing", "good")),
        ("Similar", Text("\n").join(lines)),
    )


def _placing_view(placed: Placing) -> Text:
    wanted = placed.goal.wanted
    if placed.place is None:
        return safe(f"✗ {wanted} is not picked: what the model sees of it has none of the request's words.", "warn")
    if placed.rival is None:
        return safe(f"✓ {wanted} comes 1st", "good") + safe(", going by matching words.", "muted")
    standing = "ties with" if placed.place == 1 else f"comes {humanize.ordinal(placed.place)}, behind"
    return safe(f"✗ {wanted} {standing} {placed.rival}.", "warn")


def limit_mark(skill: Skill) -> Text:
    """To go in front of a skill whose picks cannot be fixed by editing it."""
    if not skill.index.cost:
        return safe("disabled  " if skill.state is State.DISABLED else "hidden  ", "accent")
    return safe("" if can_edit(skill) else "read-only  ", "accent")


def score_bar(contender: Contender, best: Contender) -> Text:
    return safe(f"{contender.score:4.1f} ", "muted") + _bar(contender, best)


def place_bar(contender: Contender, field: Sequence[Contender]) -> Text:
    if not contender.score:
        return safe("no shared word", "warn")
    place = place_among(contender.score, (other.score for other in field))
    return safe(f"{humanize.ordinal(place):>4} ") + _bar(contender, field[0])


def _bar(contender: Contender, best: Contender) -> Text:
    return safe("━" * max(round(_BAR * contender.score / best.score), 1), "good" if contender is best else "muted")


def bench_headline(result: BenchResult) -> Text:
    if not result.tried:
        return safe(
            "Nothing to try: no request is saved, no conversation used a skill, and no skill says when to use it."
        )
    sources = ", ".join(
        f"{result.sources[source]:,} {words}" for source, words in SOURCES.items() if result.sources[source]
    )
    who = "The model" if result.by_model else "Word matching"
    score = f"{who} got {result.picked:,} of {result.tried:,} test requests right"
    more = f"; {result.untried:,} more were not tried" if result.untried else ""
    caveat = "" if result.by_model else " A model gets far more right."
    return safe(score, "strong") + safe(f" ({sources}{more}).{caveat}", "muted")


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
    parts: list[RenderableType] = (
        [safe("Wrong picks (expected → picked):", "strong"), Hanging(misses), Text()] if misses else []
    )
    parts += [thefts_view(result), Text()] if result.thefts else []
    parts += [safe(f"The conversations could not be read: {result.problem}", "warn")] if result.problem else []
    return Group(
        *parts, bench_headline(result), *([safe(STAND_IN, "muted")] if result.tried and not result.by_model else [])
    )


def miss_view(miss: Miss, fix: str) -> RenderableType:
    return facts(
        ("Request", line(excerpt(miss.request.text, 300)) + safe(f"  {SOURCES[miss.request.source]}", "muted")),
        ("Expected", as_the_model_sees(miss.wanted, "good")),
        ("Picked", as_the_model_sees(miss.got, "warn") if miss.got else "no skill"),
        ("To fix", fix),
    )


def thefts_view(result: BenchResult) -> RenderableType:
    rows = [
        safe(f"  {theft.thief.name}", "strong")
        + safe(f" took {count(theft.requests, 'request')} from ")
        + safe(theft.wanted.name, "strong")
        for theft in result.thefts[:_THEFTS]
    ]
    return Group(safe("Skills that are picked in place of another:", "strong"), *rows)
