"""`trimtab skills create`, `edit`, `patch`, `delete` and `check`."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from trimtab.cli.approval import Offer
from trimtab.cli.options import Detach, Name, Names, SomeNames
from trimtab.cli.output import emit, show, tell
from trimtab.cli.session import Session, command, warn
from trimtab.core.curator.lifecycle import propose_deletion
from trimtab.core.domain.errors import Refused, TrimtabError, Unreadable
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.edits.skills import new_path, open_file, outline_for, propose_creation, propose_edit, propose_patch
from trimtab.core.hosts.capabilities import edited_bundled
from trimtab.core.skills.checks import check_skills
from trimtab.core.text.files import decode, read_text
from trimtab.core.text.words import count
from trimtab.render.flaws import flaws_view
from trimtab.render.text import safe
from trimtab.tui.external_editor import ScratchFile

Source = Annotated[str | None, typer.Option("--from", metavar="FILE", help="Take the text from here; - is stdin.")]
File = Annotated[str, typer.Option("--file", metavar="PATH", help="Which of the skill's files.")]


@command("override", "yes", "reveal")
def create(
    session: Session,
    name: Annotated[str, typer.Argument(metavar="NAME", help="NAME or CATEGORY/NAME.")],
    category: Annotated[str, typer.Option(metavar="NAME", help="The folder to put it in.", show_default=False)] = "",
    source: Source = None,
    description: Annotated[str, typer.Option(metavar="TEXT", help="When to use it.", show_default=False)] = "",
    body: Annotated[str, typer.Option(metavar="TEXT", help="Its instructions.", show_default=False)] = "",
) -> None:
    """Propose a new skill. Give its text with --from, or --description and --body, or write it in $EDITOR.

    Example: trimtab skills create devops/rotate-logs --from draft.md
    """
    if source and (description or body):
        raise typer.BadParameter(
            "it has the whole SKILL.md, so leave out --description and --body", param_hint="--from"
        )
    workspace = session.workspace
    path = new_path(session.snapshot, f"{category.strip('/')}/{name}")
    start = outline_for(path.rpartition("/")[2], description, body)
    propose = partial(propose_creation, workspace, path)
    if source or body:
        Offer(session, propose(_read(source) if source else start)).propose()
    else:
        _in_editor(session, SKILL_FILE, start, propose)


@command("override", "yes", "reveal")
def edit(session: Session, name: Name, source: Source = None, file: File = SKILL_FILE) -> None:
    """Propose new text for a skill's file. It is written in $EDITOR, or taken --from a file. If it is refused, your
    text is kept in a file.

    Example: trimtab skills edit csv-clean --file references/notes.md
    """
    workspace = session.workspace
    opened = open_file(session.skill(name), file)
    propose = partial(propose_edit, workspace, opened)
    if source:
        Offer(session, propose(_read(source))).propose()
    else:
        _in_editor(session, opened.file, opened.text, propose)


@command("override", "yes", "reveal")
def patch(
    session: Session,
    name: Name,
    old: Annotated[str, typer.Option(metavar="TEXT", help="The exact text to replace.")],
    new: Annotated[str, typer.Option(metavar="TEXT", help="What takes its place. May be empty.")],
    everywhere: Annotated[bool, typer.Option("--all", "--replace-all", help="Replace every occurrence.")] = False,
    file: File = SKILL_FILE,
) -> None:
    """Propose to replace one piece of text in a skill.

    Example: trimtab skills patch csv-clean --old "python2" --new "python3"
    """
    proposal = propose_patch(session.workspace, open_file(session.skill(name), file), old, new, everywhere)
    Offer(session, proposal).propose()


@command("yes", "reveal")
def delete(session: Session, names: Names, detach: Detach = False) -> None:
    """Propose to delete skills, live or archived. It can be undone.

    Example: trimtab skills delete tidy-csv
    """
    workspace, snapshot = session.workspace, session.snapshot
    proposal = propose_deletion(workspace, snapshot, session.skills(names), detach)
    Offer(session, proposal).propose()


@command()
def check(
    session: Session,
    names: SomeNames = None,
    advice: Annotated[
        bool | None, typer.Option(help="List the advice too. By default, only --json does.", show_default=False)
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every finding of a kind, however many.")] = False,
) -> None:
    """List the problems in skills that affect the agent, each with its fix. Findings do not change the exit code.

    It finds invalid skills, name clashes, skills that are too long, bundled skills that were edited, dead links, and
    descriptions that the index cuts or confuses. Advice, which is mostly about the agentskills.io format, is counted.

    Example: trimtab --home ./skills skills check --advice
    """
    snapshot = session.snapshot
    warn(snapshot.problems)
    chosen = session.skills(names) if names else [s for s in snapshot.skills if s.live]
    found = check_skills(chosen, snapshot, edited_bundled(session.workspace.host, chosen))
    with_advice = session.as_json if advice is None else advice
    listed = [flaw for flaw in found if with_advice or not flaw.advice]
    if session.as_json:
        emit({"findings": listed})
        return
    advised = sum(flaw.advice for flaw in found)
    tally = f"{count(len(chosen), 'skill')} checked: {count(len(found) - advised, 'finding')}"
    if advised and advice is not False:
        tally += f", and advice on {count(advised, 'point')}{'' if advice else ', which --advice lists'}"
    show(*flaws_view(listed, everything or bool(advice or names)), safe(f"{tally}."))


def _read(source: str) -> str:
    text = decode(sys.stdin.buffer.read(), "stdin") if source == "-" else read_text(Path(os.path.expanduser(source)))
    if text is None:
        raise Unreadable(source, "no such file")
    return text


def _in_editor(session: Session, name: str, start: str, propose: Callable[[str], Proposal]) -> None:
    if session.workspace.read_only:
        raise Refused("Trimtab was started with --read-only, so an edit could not be kept.")
    if not sys.stdin.isatty() and not (os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise Refused("There is no terminal to edit on. Use --from FILE (- is stdin) or, for a new skill, --body.")
    scratch = ScratchFile(name, start)
    text = scratch.edit()
    session.read_again()
    try:
        Offer(session, propose(text)).propose()
    except (TrimtabError, typer.Abort):
        if text == start:
            scratch.discard()
        else:
            tell(f"Your text is in {scratch.path}. Fix it there, then pass that to --from.")
        raise
    scratch.discard()
