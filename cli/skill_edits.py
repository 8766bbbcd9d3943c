"""`trimtab skills create`, `edit`, `patch`, `delete` and `check`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from trimtab.cli.approval import Offer
from trimtab.cli.completion import skill_names
from trimtab.cli.output import emit, show, tell
from trimtab.cli.session import Detach, Json, Names, Override, Reveal, Yes, open_home, warn
from trimtab.core.curator.lifecycle import propose_deletion
from trimtab.core.domain.errors import Refused, TrimtabError, Unreadable
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.edits.skills import new_path, open_file, outline_for, propose_creation, propose_edit, propose_patch
from trimtab.core.skills.checks import check_skills
from trimtab.core.skills.lookup import find_skill
from trimtab.core.text.files import decode, read_text
from trimtab.core.text.words import count
from trimtab.render.curator import severity_cell
from trimtab.render.text import Hanging, line, safe
from trimtab.tui.external_editor import ScratchFile

Name = Annotated[str, typer.Argument(metavar="SKILL", autocompletion=skill_names, help="A name or path.")]
Source = Annotated[str | None, typer.Option("--from", metavar="FILE", help="Take the text from here; - is stdin.")]
File = Annotated[str, typer.Option("--file", metavar="PATH", help="Which of the skill's files.")]


def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="NAME or CATEGORY/NAME.")],
    category: Annotated[str, typer.Option(metavar="NAME", help="The folder to put it in.", show_default=False)] = "",
    source: Source = None,
    description: Annotated[str, typer.Option(metavar="TEXT", help="When to use it.", show_default=False)] = "",
    body: Annotated[str, typer.Option(metavar="TEXT", help="Its instructions.", show_default=False)] = "",
    override: Override = "",
    yes: Yes = False,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Propose a new skill. It is taken from a SKILL.md, made of --description and --body, or written in $EDITOR.

    Example: trimtab skills create devops/rotate-logs --from draft.md
    """
    if source and (description or body):
        raise typer.BadParameter(
            "it has the whole SKILL.md, so leave out --description and --body", param_hint="--from"
        )
    workspace = open_home(context)
    path = new_path(workspace.snapshot(), f"{category.strip('/')}/{name}")
    start = outline_for(path.rpartition("/")[2], description, body)

    def offer(text: str) -> None:
        Offer(
            workspace, propose_creation(workspace, path, text), workspace.snapshot(), as_json, reveal, override
        ).propose(yes)

    if source or body:
        offer(_read(source) if source else start)
    else:
        _in_editor(SKILL_FILE, start, offer, workspace.read_only)


def edit(
    context: typer.Context,
    name: Name,
    source: Source = None,
    file: File = SKILL_FILE,
    override: Override = "",
    yes: Yes = False,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Propose new text for a skill's file. It is written in $EDITOR, or taken --from a file. If it is refused, your
    text is kept in a file.

    Example: trimtab skills edit csv-clean --file references/notes.md
    """
    workspace = open_home(context)
    opened = open_file(find_skill(workspace.snapshot().skills, name), file)

    def offer(text: str) -> None:
        Offer(
            workspace, propose_edit(workspace, opened, text), workspace.snapshot(), as_json, reveal, override
        ).propose(yes)

    if source:
        offer(_read(source))
    else:
        _in_editor(opened.file, opened.text, offer, workspace.read_only)


def patch(
    context: typer.Context,
    name: Name,
    old: Annotated[str, typer.Option(metavar="TEXT", help="The exact text to replace.")],
    new: Annotated[str, typer.Option(metavar="TEXT", help="What takes its place. May be empty.")],
    everywhere: Annotated[bool, typer.Option("--all", "--replace-all", help="Replace every occurrence.")] = False,
    file: File = SKILL_FILE,
    override: Override = "",
    yes: Yes = False,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Propose to replace one piece of text in a skill.

    Example: trimtab skills patch csv-clean --old "python2" --new "python3"
    """
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    proposal = propose_patch(workspace, open_file(find_skill(snapshot.skills, name), file), old, new, everywhere)
    Offer(workspace, proposal, snapshot, as_json, reveal, override).propose(yes)


def delete(
    context: typer.Context,
    names: Names,
    detach: Detach = False,
    yes: Yes = False,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Propose to delete skills, live or archived. It can be undone.

    Example: trimtab skills delete tidy-csv
    """
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    proposal = propose_deletion(workspace, snapshot, [find_skill(snapshot.skills, name) for name in names], detach)
    Offer(workspace, proposal, snapshot, as_json, reveal).propose(yes)


def check(
    context: typer.Context,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[SKILL…]", autocompletion=skill_names, help="Just these.")
    ] = None,
    advice: Annotated[bool, typer.Option(help="Include departures from the agentskills.io format.")] = True,
    as_json: Json = False,
) -> None:
    """Report faults in skills, and give advice. Findings do not change the exit code.

    It finds invalid skills, name clashes, dead links, and descriptions that the index cuts or confuses.

    Example: trimtab --home ./skills skills check --no-advice
    """
    snapshot = open_home(context).snapshot()
    warn(snapshot.problems)
    chosen = [find_skill(snapshot.skills, name) for name in names] if names else [s for s in snapshot.skills if s.live]
    findings = [flaw for flaw in check_skills(chosen, snapshot) if advice or not flaw.advice]
    if as_json:
        emit({"findings": findings})
        return
    rows = [
        (
            severity_cell(flaw),
            line(f"{flaw.path}:{flaw.line}", "strong") + safe(f"  {flaw.message}") + safe(f"  {flaw.rule}", "muted"),
        )
        for flaw in findings
    ]
    advised = sum(flaw.advice for flaw in findings)
    tally = f"{count(len(chosen), 'skill')} checked: {count(len(findings) - advised, 'finding')}"
    show(Hanging(rows), safe(f"{tally}, and advice on {count(advised, 'point')}." if advised else f"{tally}."))


def _read(source: str) -> str:
    text = decode(sys.stdin.buffer.read(), "stdin") if source == "-" else read_text(Path(os.path.expanduser(source)))
    if text is None:
        raise Unreadable(source, "no such file")
    return text


def _in_editor(name: str, start: str, offer: Callable[[str], None], read_only: bool) -> None:
    if read_only:
        raise Refused("Trimtab was started with --read-only, so an edit could not be kept.")
    if not sys.stdin.isatty() and not (os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise Refused("There is no terminal to edit on. Use --from FILE (- is stdin) or, for a new skill, --body.")
    scratch = ScratchFile(name, start)
    text = scratch.edit()
    try:
        offer(text)
    except (TrimtabError, typer.Abort):
        if text == start:
            scratch.discard()
        else:
            tell(f"Your text is in {scratch.path}. Mend it there, then pass that to --from.")
        raise
    scratch.discard()
