"""`trimtab memory route`, `add`, `replace`, `remove` and `guidance`."""

import sys
from typing import Annotated

import typer

from trimtab.cli.approval import Offer
from trimtab.cli.options import OneFile
from trimtab.cli.output import emit, show, tell
from trimtab.cli.session import Session, command
from trimtab.core.domain.memory import Target
from trimtab.core.edits import entries
from trimtab.core.memory.router import Tier
from trimtab.core.text.files import decode
from trimtab.render.text import facts, safe

Wording = Annotated[str, typer.Argument(metavar="TEXT", help="The text; - is stdin.")]
Old = Annotated[str, typer.Argument(metavar="OLD", help="An entry, or a part that only one entry has.")]


@command()
def route(session: Session, text: Wording) -> None:
    """Say where a fact belongs.

    Example: trimtab memory route "Prefers short answers."
    """
    snapshot = session.snapshot
    found = entries.route_in(snapshot, _read(text))
    file = snapshot.file(Target(found.home)).name if found.home in (Tier.USER, Tier.MEMORY) else None
    if session.as_json:
        emit({"destination": found.home, "file": file, "reason": found.reason, "wording": found.wording})
    else:
        show(
            facts(("Belongs in", safe(file or found.home, "strong")), ("Why", found.reason), ("Shorter", found.wording))
        )


@command("make_room", "override", "yes", "reveal")
def add(session: Session, text: Wording, target: OneFile = None) -> None:
    """Propose to save a fact where it belongs. Trimtab picks the place, unless you give --target.

    Example: trimtab memory add "Staging uses port 7001."
    """
    proposal = entries.propose_addition(session.workspace, session.snapshot, _read(text), target)
    Offer(session, proposal).propose()


@command("make_room", "override", "yes", "reveal")
def replace(session: Session, old: Old, text: Wording, target: OneFile = None) -> None:
    """Propose new text for a whole entry.

    Example: trimtab memory replace "port 7001" "Staging uses port 7002."
    """
    proposal = entries.propose_replacement(session.workspace, session.snapshot, old, _read(text), target)
    Offer(session, proposal).propose()


@command("yes", "reveal")
def remove(session: Session, old: Old, target: OneFile = None) -> None:
    """Propose to remove an entry.

    Example: trimtab memory remove "port 7001"
    """
    workspace, snapshot = session.workspace, session.snapshot
    Offer(session, entries.propose_removal(workspace, snapshot, old, target)).propose()


@command()
def guidance(session: Session) -> None:
    """Print a short text for the agent's own instructions. It says what to save, and where."""
    host = session.workspace.host
    text, file = entries.guidance(session.snapshot), host.places.spelled(host.layout.instructions)
    if session.as_json:
        emit({"file": file, "text": text})
    else:
        print(text)
        tell(f"\nPaste this into {host.home / file}.")


def _read(text: str) -> str:
    return decode(sys.stdin.buffer.read(), "stdin") if text == "-" else text
