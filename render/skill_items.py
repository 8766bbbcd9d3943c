"""The items of a change to skills, and what points at the skills that it takes away."""

from collections.abc import Sequence
from itertools import groupby

from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.changes.summary import STAGED, subject_of
from trimtab.core.domain.conversations import Quote
from trimtab.core.domain.intents import (
    AddEntry,
    AgeSkill,
    Departure,
    EntryIntent,
    Holder,
    MergeSkills,
    RedactSecret,
    Reference,
    ReplaceEntry,
    RestoreEntry,
    SkillIntent,
    verdict_of,
)
from trimtab.core.domain.proposal import Item
from trimtab.core.safety.display import excerpt
from trimtab.render.text import Hanging, line, safe

_TONES = {"archive": "warn", "delete": "bad", "drop": "warn", "record": "muted"}


def kind_cell(item: Item) -> Text:
    intent = item.intent
    label = f"{intent.was} → {intent.to}" if isinstance(intent, AgeSkill) else item.kind
    return safe(label, _TONES.get(item.kind, "accent"))


def item_lines(items: Sequence[Item]) -> list[RenderableType]:
    """A line for each item about a skill or a new entry, then the references. A merge has its own account."""
    plain = (
        item
        for item in items
        if isinstance(item.intent, SkillIntent | AddEntry | ReplaceEntry | RedactSecret) and item.kind != STAGED
    )
    listed = [item for item in plain if not isinstance(item.intent, MergeSkills)]
    rows = []
    for item in listed:
        number = f"{item.n:>{len(str(listed[-1].n))}}" if len(listed) > 1 and item.kind != "record" else ""
        reason = safe("" if item.selected else "Left out. ", "warn") + safe(item.reason)
        rows.append((safe(number, "muted"), kind_cell(item), line(subject_of(item.intent) or "", "strong"), reason))
    references = [
        reference for item in items if isinstance(item.intent, Departure) for reference in item.intent.references
    ]
    sources = [quote for item in items for quote in item.sources]
    makes_room = sources or any(isinstance(item.intent, AddEntry | ReplaceEntry | RestoreEntry) for item in items)
    trims = ((item.intent, item.reason) for item in items if makes_room and isinstance(item.intent, EntryIntent))
    cuts = [(safe(verdict_of(cut).value, "warn"), line(f"“{excerpt(cut.entry.text)}” {why}")) for cut, why in trims]
    tables: list[RenderableType] = [Hanging(table) for table in (rows, cuts) if table]
    return tables + ([sources_view(sources)] if sources else []) + ([references_view(references)] if references else [])


def lost_view(merge: MergeSkills) -> RenderableType:
    return Group(*(safe(f"  − {text}", "removed") for text in merge.lost_lines))


def sources_view(quotes: Sequence[Quote]) -> RenderableType:
    """The messages that a proposal rests on."""
    parts: list[RenderableType] = []
    for conversation, run in groupby(quotes, lambda quote: quote.conversation):
        said = list(run)
        rows = [(safe(f"  {quote.role} #{quote.message}", "accent"), line(quote.text)) for quote in said]
        parts += [
            line(f"From conversation {conversation}, {said[0].at.astimezone():%Y-%m-%d %H:%M}:", "muted"),
            Hanging(rows),
        ]
    return Group(*parts)


def references_view(references: Sequence[Reference]) -> RenderableType:
    rewritten = {_place(reference) for reference in references if not reference.left}
    several = len({reference.skill for reference in references}) > 1
    rows = []
    for reference in references:
        left = safe("  also left" if _place(reference) in rewritten else "  left", "warn")
        whose = f"{reference.skill.rpartition('/')[2]}: " if several else ""
        holder = safe(whose + _holder(reference)) + safe(f" ({reference.left})" if reference.left else "", "muted")
        rows.append((left if reference.left else safe("  rewritten", "good"), holder))
    return Group(
        safe(f"What points at {'them' if several else references[0].skill.rpartition('/')[2]}:", "strong"),
        Hanging(rows),
    )


def _place(reference: Reference) -> tuple[str, ...]:
    return reference.skill, reference.where, reference.part


def _holder(reference: Reference) -> str:
    match reference.holder:
        case Holder.JOB:
            return f"the cron job “{excerpt(reference.where)}”"
        case Holder.MEMORY:
            return f"the {reference.where} entry “{excerpt(reference.part)}”"
    return f"{reference.where}/{reference.part}"
