"""`trimtab skills …`."""

import shlex
from collections.abc import Sequence
from itertools import combinations
from typing import Annotated

import typer
from rich.text import Text

from trimtab.cli import documents, manifest, merges, skill_edits
from trimtab.cli.completion import skill_names
from trimtab.cli.output import emit, progress, show, show_table, tell
from trimtab.cli.session import Json, Reveal, open_home, warn
from trimtab.core.changes.decisions import keep_apart, load_decisions
from trimtab.core.curator.last_uses import with_last_uses
from trimtab.core.domain.skills import Skill, State
from trimtab.core.merges.finder import OverlapFinder
from trimtab.core.merges.groups import Group, why_survivor
from trimtab.core.skills.catalog_view import SkillOrder, arrange
from trimtab.core.skills.lookup import command_argument, find_skill
from trimtab.core.skills.package import list_files, skill_text
from trimtab.render.skills import activity, counters, name_cell, outlook, skill_detail, state_cell
from trimtab.render.text import safe

app = typer.Typer(help="List, check, edit and merge skills.", no_args_is_help=True)

_BY = "A skill's name or path."


@app.command("list")
def list_skills(
    context: typer.Context,
    query: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORD…]", help="Words to filter by, such as a name, a state or an origin."),
    ] = None,
    state: Annotated[State | None, typer.Option(case_sensitive=False, help="Just the skills in this state.")] = None,
    sort: Annotated[SkillOrder, typer.Option(case_sensitive=False)] = SkillOrder.NAME,
    as_json: Json = False,
) -> None:
    """List every skill, archived ones too.

    Example: trimtab skills list agent backup --sort lru
    """
    snapshot = with_last_uses(workspace := open_home(context), workspace.snapshot())
    warn(snapshot.problems)
    skills = [skill for skill in arrange(snapshot.skills, " ".join(query or ()), sort) if state in (None, skill.state)]
    if as_json:
        emit(list(map(documents.skill, skills)))
        return
    rows = (
        (
            name_cell(s),
            state_cell(s),
            s.origin,
            "pin" * s.pinned,
            str(s.lru_rank or "–"),
            activity(s, snapshot.taken),
            outlook(s, snapshot.taken),
            counters(s)[0],
            f"{s.file.chars:,}",
        )
        for s in skills
    )
    empty = "No skill matches." if snapshot.skills else "This home has no skills yet."
    show_table(("Name*", "State", "Origin?", "Pin", ">LRU", "Last active", "Next", ">Uses?", ">Chars?"), rows, empty)
    if any(skill.last_seen for skill in skills):
        tell("~ is from the transcripts, for a skill with no usage record.")


@app.command("show")
def show_skill(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="SKILL", autocompletion=skill_names, help=_BY)],
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Show one skill. With what the model sees of it, its usage, its files and its text.

    Example: trimtab skills show csv-clean
    """
    snapshot = with_last_uses(workspace := open_home(context), workspace.snapshot())
    skill = find_skill(snapshot.skills, name)
    if as_json:
        files = [path for path, _ in list_files(skill.folder)]
        emit(documents.skill(skill) | {"files": files, "text": skill_text(skill)}, reveal)
    else:
        title = safe(f"{skill.name}  ", "strong") + state_cell(skill) + safe(f" · {skill.origin}", "muted")
        show(title, skill_detail(skill, snapshot, reveal))


@app.command()
def overlaps(
    context: typer.Context,
    limit: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The N best pairs, whatever their score or owner.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find skills that do the same job.

    Example: trimtab skills overlaps --limit 10
    """
    workspace = open_home(context)
    snapshot, (decisions, faults) = workspace.snapshot(), load_decisions(workspace)
    warn([*snapshot.problems, *faults])
    with progress("Comparing skills") as report:
        finder = OverlapFinder(workspace.cache, report)
        pairs = finder.suggested(snapshot.skills, decisions) if limit is None else finder.best(snapshot.skills, limit)
    if as_json:
        emit(
            [
                {
                    "a": p.a.path,
                    "b": p.b.path,
                    "score": round(p.score, 4),
                    "same_job": p.same_job,
                    "reason": p.reason,
                }
                for p in pairs
            ]
        )
    elif limit is None and pairs:
        show(
            *(
                line
                for group in finder.groups(snapshot.skills, decisions)
                for line in _group_lines(group, snapshot.skills)
            )
        )
    else:
        rows = ((f"{pair.score:.2f}", pair.a.path, pair.b.path, pair.reason) for pair in pairs)
        show_table(
            (">Score", "A*", "B*", "Why*"),
            rows,
            "No skills look like duplicates. `--limit N` lists the closest pairs anyway.",
        )


def _group_lines(group: Group, skills: Sequence[Skill]) -> list[Text]:
    survivor = group.skills[0]
    lines = [safe(f"{group.score:.2f}  " + ", ".join(skill.name for skill in group.skills), "strong")]
    lines += [safe(f"      {group.pairs[0].reason}")]
    lines += [
        safe(f"      {skill.name} stays as it is: {why}.", "warn") for skill in group.skills if (why := skill.locked)
    ]
    if group.mergeable:
        command = shlex.join(
            [
                "trimtab",
                "skills",
                "merge",
                *(command_argument(skill, skills) for skill in (survivor, *group.absorbable)),
            ]
        )
        lines += [
            safe(f"      Keep {survivor.name}: {why_survivor(group)}."),
            safe(f"      {command}", "accent"),
        ]
    return [*lines, safe("")]


@app.command()
def distinct(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="SKILL SKILL…", autocompletion=skill_names, help=_BY)],
    forget: Annotated[bool, typer.Option("--forget", help="Let them be suggested again.")] = False,
    as_json: Json = False,
) -> None:
    """Remember that these skills are not duplicates.

    Example: trimtab skills distinct csv-clean csv-plot
    """
    workspace = open_home(context)
    skills = workspace.snapshot().skills
    pairs = list(combinations(dict.fromkeys(find_skill(skills, name).path for name in names), 2))
    if not pairs:
        raise typer.BadParameter("name at least two different skills")
    keep_apart(workspace, pairs, apart=not forget)
    tell("They may be suggested again." if forget else "They will not be suggested as duplicates again.")
    if as_json:
        emit([{"a": a, "b": b, "distinct": not forget} for a, b in pairs])


for command in (
    merges.merge,
    merges.drift,
    skill_edits.create,
    skill_edits.edit,
    skill_edits.patch,
    skill_edits.delete,
    skill_edits.check,
    manifest.lock,
    manifest.verify,
):
    app.command()(command)
