"""`trimtab skills list` and `show`."""

from itertools import groupby
from typing import Annotated

import typer
from rich.text import Text

from trimtab.cli import json_output
from trimtab.cli.options import Name
from trimtab.cli.output import emit, show, show_table, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.curator.last_uses import with_last_uses
from trimtab.core.domain.skills import State
from trimtab.core.skills.catalog_view import INSIDE, CatalogView, SkillOrder, category_of
from trimtab.core.skills.lookup import find_skill
from trimtab.core.skills.package import list_files, skill_text
from trimtab.render.skills import NO_USAGE, USAGE_COLUMNS, catalog_cells, skill_detail, state_cell, usage_note
from trimtab.render.text import safe

_HEADERS = ("Name*", "State", "Origin?", "Pin", ">LRU", "Last active?", "Next?", ">Uses?", ">Chars?", "Description*")
_DESCRIPTION = 72


@command()
def list_skills(
    session: Session,
    query: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORD…]", help="Words to filter by, such as a name, a state or an origin."),
    ] = None,
    state: Annotated[State | None, typer.Option(case_sensitive=False, help="Just the skills in this state.")] = None,
    sort: Annotated[SkillOrder, typer.Option(case_sensitive=False)] = SkillOrder.NAME,
    inside: Annotated[bool, typer.Option("--inside", help="Look for the words inside the skills' text.")] = False,
) -> None:
    """List every skill, archived ones too. With --sort category, they are grouped.

    Example: trimtab skills list agent backup --sort lru
    """
    snapshot = with_last_uses(session.workspace, session.snapshot)
    warn(snapshot.problems)
    catalog = CatalogView(snapshot.skills)
    words = " ".join(f"{INSIDE}{word}" if inside else word for word in " ".join(query or ()).split())
    skills = [skill for skill in catalog.arranged(words, sort) if state in (None, skill.state)]
    if session.as_json:
        emit(list(map(json_output.skill, skills)))
        return
    headers = [header for header in _HEADERS if snapshot.has_usage or header.strip(">*?") not in USAGE_COLUMNS]
    rows: list[list[Text]] = []
    for category, run in groupby(skills, category_of if sort is SkillOrder.CATEGORY else lambda skill: ""):
        cells = [catalog_cells(skill, snapshot.taken, catalog.found_inside(skill, words)) for skill in run]
        rows += [[safe(f"{category} ({len(cells):,})", "accent")]] if category else []
        for row in cells:
            row["Description"].truncate(_DESCRIPTION, overflow="ellipsis")
            rows.append([row[header.strip(">*?")] for header in headers])
    show_table(headers, rows, "No skill matches." if snapshot.skills else "This home has no skills yet.")
    if any(skill.last_seen for skill in skills):
        tell("~ marks a date taken from past conversations, for a skill with no usage record.")
    if skills and not snapshot.has_usage:
        tell(NO_USAGE)
    elif note := usage_note(skills):
        tell(note)


@command("reveal")
def show_skill(session: Session, name: Name) -> None:
    """Show one skill. This includes what the model sees of it, its usage, its files and its text.

    Example: trimtab skills show csv-clean
    """
    snapshot = with_last_uses(session.workspace, session.snapshot)
    skill = find_skill(snapshot.skills, name)
    if session.as_json:
        files = [path for path, _ in list_files(skill.folder)]
        emit(json_output.skill(skill) | {"files": files, "text": skill_text(skill)}, session.reveal)
    else:
        title = safe(f"{skill.name}  ", "strong") + state_cell(skill) + safe(f" · {skill.origin}", "muted")
        show(title, skill_detail(skill, snapshot, session.reveal))
