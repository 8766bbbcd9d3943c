"""The arguments and options that several commands share."""

from typing import Annotated

import typer

from trimtab.cli.completion import known_ids, skill_names
from trimtab.core.domain.memory import Target


def _flag(*names: str, does: str) -> tuple[object, object]:
    return Annotated[bool, typer.Option(*names, help=does)], False


def _file(name: str, does: str) -> tuple[object, object]:
    return Annotated[str | None, typer.Option(name, metavar="FILE", help=does)], None


_MODEL = typer.Option(
    "--model/--no-model", help="Ask the model too. The default is `model.enabled`.", show_default=False
)
_OVERRIDE = typer.Option(
    metavar="WHY",
    help="Apply it even if the safety scan or the test of skill picks objects. WHY is recorded.",
    show_default=False,
)

# The type and the default of each option that `Session` holds for a command.
SESSION_OPTIONS = {
    "use_model": (Annotated[bool | None, _MODEL], None),
    "ask": _file("--ask", "Write the request to FILE (- for stdout) and stop, so that you can paste it into any chat."),
    "answer": _file("--answer", "Read the chat's reply to --ask from FILE (- for stdin), and go on as with --model."),
    "make_room": _flag("--make-room", does="If memory is full, trim just enough to fit this, in the same change."),
    "override": (Annotated[str, _OVERRIDE], ""),
    "dry_run": _flag("--dry-run", does="Only show it: change nothing and save nothing."),
    "yes": _flag("--yes", "-y", does="Apply without asking."),
    # A direct command never asks, but whoever adds --yes out of habit should not get an error for it.
    "idle_yes": (Annotated[bool, typer.Option("--yes", "-y", hidden=True)], False),
    "reveal": _flag("--reveal", does="Show secrets instead of masking them."),
    "as_json": _flag("--json", does="Print one JSON document."),
}

Detach = Annotated[bool, typer.Option("--detach", help="Also take it out of the cron jobs that list it.")]
Name = Annotated[str, typer.Argument(metavar="SKILL", autocompletion=skill_names, help="A name or path.")]
Names = Annotated[list[str], typer.Argument(metavar="SKILL…", autocompletion=skill_names, help="Names or paths.")]
SomeNames = Annotated[
    list[str] | None, typer.Argument(metavar="[SKILL…]", autocompletion=skill_names, help="Just these skills.")
]
Id = Annotated[str, typer.Argument(metavar="ID", autocompletion=known_ids)]
OneFile = Annotated[Target | None, typer.Option("--target", case_sensitive=False, help="Just this file.")]
