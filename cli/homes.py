"""`trimtab homes` and `homes compare`."""

import shutil
import sys
from collections.abc import Sequence
from typing import Annotated

import typer
from msgspec.structs import replace
from rich.text import Text

from trimtab.cli import json_output
from trimtab.cli.completion import skill_names
from trimtab.cli.output import emit, show, show_table, tell
from trimtab.cli.session import Session, command
from trimtab.core.homes import HomeSummary, known_homes, summarise_homes
from trimtab.core.profiles import comparison
from trimtab.core.profiles.comparison import Compared, Comparison
from trimtab.core.profiles.entries import compare_entries
from trimtab.core.profiles.siblings import Profile, read_profiles
from trimtab.core.profiles.skills import ComparedSkill, compare_skills, version_differences
from trimtab.core.skills.lookup import matching, no_such_skill
from trimtab.core.text.words import fold
from trimtab.render.comparison import LEGEND, comparison_view, headings, kind_of, letter, mark, tally, title_of
from trimtab.render.homes import cells, options
from trimtab.render.text import line, safe

_LISTED = 20  # rows, unless more than that differ
_NAME_WIDTH = 28
_NAME = typer.Argument(metavar="[NAME]", autocompletion=skill_names, help="A skill, or a part of an entry.")


@command()
def homes(session: Session) -> None:
    """List every profile, agent and project, the worst first. It writes nothing.

    With --home or --host, only those.

    Example: trimtab --host claude-code homes
    """
    if session.context.invoked_subcommand:
        return
    given = session.options
    found = summarise_homes(session.demos.homes() if given.demo else known_homes(given.host, given.home))
    if session.as_json:
        emit(list(map(_document, found)))
        return
    headers = ("", "Host", "Profile", ">Full", ">Skills", ">Shared", "Needs you*")
    show_table(headers, map(cells, found), "No home was found. Give one with --home DIR, or look around with --demo.")
    for home in found:
        for problem in home.problems[1:]:  # the first is in the table
            tell(
                f"Warning: {home.known.address.host} · {home.known.address.profile}: {problem.path}: {problem.message}"
            )
    if found and not given.demo:
        tell("Open one with `trimtab --host HOST --profile PROFILE`, or with H in the dashboard.")


def _document(home: HomeSummary) -> json_output.Document:
    address = home.known.address
    return json_output.fields(address, "host", "profile") | {
        "home": str(address.home),
        "options": options(home),
        "memory": list(map(json_output.memory_file, home.memory)),
        **json_output.fields(home, "skills", "shared", "problems"),
        "inbox": home.waiting,
        "attention": [json_output.fields(need, "urgent", "text") for need in home.needs],
    }


@command("reveal")
def compare(
    session: Session,
    name: Annotated[str | None, _NAME] = None,
    every: Annotated[bool, typer.Option("--all", help="List every entry and skill.")] = False,
) -> None:
    """Compare entries and skills across profiles. With a name, show how its copies differ. It writes nothing.

    Example: trimtab homes compare
    """
    session.context.obj = replace(session.options, read_only=True)
    profiles = read_profiles(session.workspace, session.snapshot)
    found = comparison.compare(profiles) if name is None else _named(profiles, name)
    for problem in _problems(found):
        tell(f"Warning: {problem['profile']} is not fully compared. {problem['message']}")
    if session.as_json:
        emit(_comparison_document(found, with_diffs=name is not None), session.reveal)
    elif name is not None:
        for row in found.rows:
            title = row.name if isinstance(row, ComparedSkill) else f"An entry of {row.target.upper()}.md"
            show(line(title, "strong"), comparison_view(row, found.opened, session.reveal, not sys.stdout.isatty()), "")
    elif len(profiles) == 1:
        show(safe(f"There is nothing to compare: {profiles[0].name} is the only profile here."))
    else:
        _show_rows(found, every, session.reveal)


def _named(profiles: list[Profile], name: str) -> Comparison:
    """The skill with this name or path in any profile, or else the entries that have this text."""
    live = [skill for profile in profiles if profile.snapshot for skill in profile.snapshot.skills if skill.live]
    if names := dict.fromkeys(skill.name.casefold() for skill in matching(live, name)):
        return Comparison(profiles, [], [row for each in names for row in compare_skills(profiles, each)])
    part = fold(name.strip())
    entries = [row for row in compare_entries(profiles) if any(part in fold(each.text) for each in row.versions)]
    if not entries:
        raise no_such_skill(live, name, "skill or entry", "trimtab homes compare --all")
    return Comparison(profiles, entries, [])


def _show_rows(found: Comparison, every: bool, reveal: bool) -> None:
    names, rows = found.opened, found.rows
    uneven = [row for row in rows if row.differs or len(row.profiles) < len(names)]
    listed = rows if every else uneven[: max(_LISTED, sum(row.differs for row in rows))]
    show(*map(safe, tally(found)))
    if not listed:
        return
    room = shutil.get_terminal_size().columns - len("memory  ")
    titles = headings(names, room - _NAME_WIDTH)
    width = max(room - sum(Text(title).cell_len + 2 for title in titles), _NAME_WIDTH)

    def row_cells(row: Compared) -> Sequence[Text]:
        title = line(title_of(row), reveal=reveal)
        title.truncate(width, overflow="ellipsis")
        return [safe(kind_of(row), "muted"), title, *(mark(row, name) for name in names)]

    show("")
    show_table(("Kind", "Entry or skill", *titles), map(row_cells, listed), "")
    show("", safe(LEGEND, "muted"))
    if titles[0] == "1":
        show(line("   ".join(f"{number} {name}" for number, name in enumerate(names, 1)), "muted"))
    if len(listed) < len(rows):
        tell(f"--all lists the other {len(rows) - len(listed):,}.")
    tell("`trimtab homes compare NAME` shows a diff, and `trimtab homes copy` copies.")


def _problems(found: Comparison) -> list[json_output.Document]:
    closed = [(profile.name, profile.problem) for profile in found.profiles if profile.problem]
    unread = dict.fromkeys(pair for row in found.rows for pair in row.unreadable.items())
    return [{"profile": name, "message": message} for name, message in (*closed, *unread)]


def _comparison_document(found: Comparison, with_diffs: bool) -> json_output.Document:
    entries = [
        json_output.fields(wording, "text", "profiles")
        | json_output.fields(row, "target", "differs")
        | {"similar": [other.text for other in row.versions if other is not wording]}
        for row in found.entries
        for wording in row.versions
    ]
    skills = [_skill_document(row, with_diffs) for row in found.skills]
    return {"profiles": found.opened, "entries": entries, "skills": skills, "problems": _problems(found)}


def _skill_document(row: ComparedSkill, with_diffs: bool) -> json_output.Document:
    copies = [
        {"profile": copy.profile, "version": letter(index), "path": copy.skill.relative}
        | json_output.fields(copy.skill, "origin", "state", "pinned")
        for index, version in enumerate(row.versions)
        for copy in version.copies
    ]
    document = json_output.fields(row, "name", "profiles", "differs", "archived_in") | {"copies": copies}
    if with_diffs:
        document["diffs"] = [
            {"version": letter(index), "files": json_output.files(version_differences(row.versions[0], version))}
            for index, version in enumerate(row.versions[1:], 1)
        ]
    return document
