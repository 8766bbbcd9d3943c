"""What the curator has done and will do."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated

import typer
from rich.text import Text

from trimtab.cli import json_output
from trimtab.cli.output import emit, show, show_table
from trimtab.cli.session import Session, command, warn
from trimtab.core.curator.archive import Archive
from trimtab.core.curator.lifecycle import unmanaged
from trimtab.core.curator.passes import countdowns, due
from trimtab.core.domain.curator import Fix, Pause
from trimtab.core.domain.skills import Origin, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.skills.catalog_view import SkillOrder, arrange
from trimtab.core.text.words import count
from trimtab.render.curator import last_pass, next_pass, standing, thresholds
from trimtab.render.skills import activity, counters, name_cell, outlook, state_cell, totals
from trimtab.render.text import Hanging, ago, facts, line, safe

_FEW = 5


class UsageOrder(StrEnum):
    ACTIVITY = "activity"
    RECENT = "recent"
    NAME = "name"


@command()
def status(session: Session) -> None:
    """Show the curator's last and next run, and the pinned and idle skills."""
    workspace, snapshot = session.workspace, session.snapshot
    warn(snapshot.problems)
    curator, now = snapshot.curator, snapshot.taken
    pinned = [skill.name for skill in snapshot.skills if skill.live and skill.pinned]
    idlest = [skill for skill in arrange(snapshot.skills, order=SkillOrder.LRU)[:_FEW] if skill.lru_rank]
    exposed = [skill for skill in snapshot.skills if skill.ageing.by_host]
    coming = countdowns(snapshot)[:_FEW]
    if session.as_json:
        emit(_document(snapshot, pinned, least_recently_used=idlest, next_to_age=coming, held=exposed))
        return
    waiting, wrong = len(due(snapshot)), len(snapshot.mismatches)
    risks = ", ".join(skill.name for skill in exposed)
    is_damaged = any(mismatch.fix is Fix.REBUILD for mismatch in snapshot.mismatches)
    at_risk = safe(f"{risks}: still needed, but the agent's curator can archive what is not pinned", "warn")
    at_odds = safe(f"{count(wrong, 'usage record')} to repair: see `trimtab curator repair`", "warn")
    table = facts(
        ("Curator", standing(curator, workspace.host.title)),
        ("Last run", line(" · ".join(filter(None, (last_pass(curator, now), curator.last_summary))))),
        ("Next run", next_pass(curator, now)),
        ("Ageing", thresholds(curator)),
        ("Skills", totals(snapshot)),
        ("Pinned", ", ".join(pinned) or ("unknown" if is_damaged else "none")),
        ("Due now", f"{count(waiting, 'skill')}: see `trimtab curator run`" if waiting else None),
        ("At risk", at_risk if risks else None),
        ("Records", at_odds if wrong else None),
    )
    show(table)
    for title, skills in (("Least recently used", idlest), ("Next to go stale or be archived", coming)):
        rows = [
            (safe("  ") + line(skill.name), safe(activity(skill, now), "muted"), outlook(skill, now))
            for skill in skills
        ]
        if rows:
            show(Text(), safe(title, "strong"), Hanging(rows))


def _document(snapshot: Snapshot, pinned: list[str], **skills: list[Skill]) -> json_output.Document:
    curator = snapshot.curator
    return {
        **json_output.fields(curator, "enabled", "last_run", "runs", "prune_builtins", "assumed"),
        **json_output.fields(curator, "interval_hours", "stale_after_days", "archive_after_days"),
        "paused": curator.pause is not Pause.NONE,
        "keep_proposing": curator.pause is Pause.HOST,
        "last_summary": curator.last_summary or None,
        "next_due": json_output.time(curator.due) if next_pass(curator, snapshot.taken) else None,
        "skills": snapshot.skill_counts(),
        "pinned": pinned,
        "due": len(due(snapshot)),
        **{name: list(map(json_output.skill, listed)) for name, listed in skills.items()},
        "mismatches": [
            {"record": wrong.key, "fix": wrong.fix, "reason": wrong.reason} for wrong in snapshot.mismatches
        ],
    }


@command()
def usage(
    session: Session,
    sort: Annotated[UsageOrder, typer.Option(case_sensitive=False)] = UsageOrder.ACTIVITY,
    provenance: Annotated[Origin | None, typer.Option(case_sensitive=False, help="Just this origin.")] = None,
) -> None:
    """List how often each live skill was used, viewed and patched.

    Example: trimtab curator usage --sort recent
    """
    snapshot = session.snapshot
    skills = arrange(
        snapshot.skills, provenance or "", SkillOrder.RECENT if sort is UsageOrder.RECENT else SkillOrder.NAME
    )
    if sort is UsageOrder.ACTIVITY:
        skills.sort(key=lambda s: -(s.usage.uses + s.usage.views + s.usage.patches) if s.usage else 1)
    _list(snapshot, [skill for skill in skills if skill.live], session.as_json, "There are no such skills.")


@command()
def list_unmanaged(session: Session) -> None:
    """List the hand-written skills. The curator leaves them alone until you adopt them."""
    snapshot = session.snapshot
    _list(snapshot, arrange(unmanaged(snapshot)), session.as_json, "There are no hand-written skills.")


@command()
def list_archived(session: Session) -> None:
    """List the archived skills, and where each would return to."""
    workspace, snapshot = session.workspace, session.snapshot
    warn(snapshot.problems)
    shelf = Archive(workspace, snapshot)
    found = [(skill, shelf.archived_at(skill), shelf.former_path(skill)) for skill in arrange(shelf.skills)]
    if session.as_json:
        emit([json_output.skill(s) | {"archived_at": json_output.time(at), "returns_to": to} for s, at, to in found])
        return
    rows = ((name_cell(s), ago(at, snapshot.taken) if at else "unknown", s.path, to) for s, at, to in found)
    show_table(("Name*", "Archived", "Path*", "Returns to*"), rows, "The archive is empty.")


def _list(snapshot: Snapshot, skills: list[Skill], as_json: bool, empty: str) -> None:
    warn(snapshot.problems)
    if as_json:
        emit(list(map(json_output.skill, skills)))
        return
    rows: Iterator[list[Text | str]] = (
        [name_cell(s), s.origin, state_cell(s), "pin" if s.pinned else "", *counters(s), activity(s, snapshot.taken)]
        for s in skills
    )
    show_table(("Name*", "Origin", "State", "Pin", ">Uses", ">Views", ">Patches", "Last active"), rows, empty)
