"""`trimtab memory route`, `add`, `replace`, `remove` and `guidance`."""

import sys
from typing import Annotated

import typer

from trimtab.cli.approval import Offer, roomy
from trimtab.cli.output import emit, show, tell
from trimtab.cli.session import Json, MakeRoom, Override, Reveal, Yes, open_home
from trimtab.core.domain.memory import Target
from trimtab.core.edits import entries
from trimtab.core.memory.router import Tier
from trimtab.core.text.files import decode
from trimtab.render.text import facts, safe

Wording = Annotated[str, typer.Argument(metavar="TEXT", help="The text; - is stdin.")]
Old = Annotated[str, typer.Argument(metavar="OLD", help="An entry, or a part that only one entry has.")]
Which = Annotated[Target | None, typer.Option("--target", case_sensitive=False, help="This file.")]


def route(context: typer.Context, text: Wording, as_json: Json = False) -> None:
    """Say where a fact belongs.

    Example: trimtab memory route "Prefers short answers."
    """
    snapshot = open_home(context).snapshot()
    found = entries.route_in(snapshot, _read(text))
    file = snapshot.file(Target(found.home)).name if found.home in (Tier.USER, Tier.MEMORY) else None
    if as_json:
        emit({"destination": found.home, "file": file, "reason": found.reason, "wording": found.wording})
    else:
        show(
            facts(("Belongs in", safe(file or found.home, "strong")), ("Why", found.reason), ("Shorter", found.wording))
        )


def add(
    context: typer.Context,
    text: Wording,
    target: Which = None,
    make_room: MakeRoom = False,
    override: Override = "",
    yes: Yes = False,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Propose to save a fact where it belongs. --target overrules the save gate.

    Example: trimtab memory add "Staging uses port 7001."
    """
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    proposal = roomy(workspace, snapshot, entries.propose_addition(workspace, snapshot, _read(text), target), make_room)
    Offer(workspace, proposal, snapshot, as_json, reveal, override).propose(yes)


def replace(
    context: typer.Context,
    old: Old,
    text: Wording,
    target: Which = None,
    make_room: MakeRoom = False,
    override: Override = "",
    yes: Yes = False,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Propose new text for a whole entry.

    Example: trimtab memory replace "port 7001" "Staging uses port 7002."
    """
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    proposal = roomy(
        workspace, snapshot, entries.propose_replacement(workspace, snapshot, old, _read(text), target), make_room
    )
    Offer(workspace, proposal, snapshot, as_json, reveal, override).propose(yes)


def remove(
    context: typer.Context,
    old: Old,
    target: Which = None,
    yes: Yes = False,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Propose to remove an entry.

    Example: trimtab memory remove "port 7001"
    """
    workspace = open_home(context)
    snapshot = workspace.snapshot()
    Offer(workspace, entries.propose_removal(workspace, snapshot, old, target), snapshot, as_json, reveal).propose(yes)


def guidance(context: typer.Context, as_json: Json = False) -> None:
    """Print a short text for the agent's own instructions. It says what to save, and where."""
    workspace = open_home(context)
    text, file = (
        entries.guidance(workspace.snapshot()),
        workspace.host.places.spelled(workspace.host.layout.instructions),
    )
    if as_json:
        emit({"file": file, "text": text})
    else:
        print(text)
        tell(f"\nPaste this into {workspace.host.home / file}.")


def _read(text: str) -> str:
    return decode(sys.stdin.buffer.read(), "stdin") if text == "-" else text
