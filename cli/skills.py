"""`trimtab skills list` and `show`."""

from typing import Annotated

import typer

from trimtab.cli import json_output
from trimtab.cli.options import Name
from trimtab.cli.output import emit, show, show_table, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.curator.last_uses import with_last_uses
from trimtab.core.domain.skills import State
from trimtab.core.skills.catalog_view import SkillOrder, arrange
from trimtab.core.skills.lookup import find_skill
from trimtab.core.skills.package import list_files, skill_text
from trimtab.render.skills import catalog_cells, skill_detail, state_cell
from trimtab.render.text import safe


@command()
def list_skills(
    session: Session,
    query: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORD…]", help="Words to filter by, such as a name, a state or an origin."),
    ] = None,
    state: Annotated[State | None, typer.Option(case_sensitive=False, help="Just the skills in this state.")] = None,
    sort: Annotated[SkillOrder, typer.Option(case_sensitive=False)] = SkillOrder.NAME,
) -> None:
    """List every skill, archived ones too.

    Example: trimtab skills list agent backup --sort lru
    """
    snapshot = with_last_uses(session.workspace, session.snapshot)
    warn(snapshot.problems)
    skills = [skill for skill in arrange(snapshot.skills, " ".join(query or ()), sort) if state in (None, skill.state)]
    if session.as_json:
        emit(list(map(json_output.skill, skills)))
        return
    rows = (catalog_cells(skill, snapshot.taken)[:9] for skill in skills)
    empty = "No skill matches." if snapshot.skills else "This home has no skills yet."
    show_table(("Name*", "State", "Origin?", "Pin", ">LRU", "Last active", "Next", ">Uses?", ">Chars?"), rows, empty)
    if any(skill.last_seen for skill in skills):
        tell("~ is from the transcripts, for a skill with no usage record.")


@command("reveal")
def show_skill(session: Session, name: Name) -> None:
    """Show one skill. With what the model sees of it, its usage, its files and its text.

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
