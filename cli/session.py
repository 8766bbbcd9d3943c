"""The global options, and the flags that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer
from msgspec import Struct

from trimtab.cli.completion import known_ids, skill_names
from trimtab.cli.output import tell
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.snapshot import Problem
from trimtab.core.history.recorder import record_versions
from trimtab.core.workspace import Workspace, open_workspace

if TYPE_CHECKING:
    from trimtab.core.demo.homes import Demos

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Apply without asking.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show it: change nothing and save nothing.")]
Detach = Annotated[bool, typer.Option("--detach", help="Also take it out of the cron jobs that list it.")]
Names = Annotated[list[str], typer.Argument(metavar="SKILL…", autocompletion=skill_names, help="Names or paths.")]
Id = Annotated[str, typer.Argument(metavar="ID", autocompletion=known_ids)]
Override = Annotated[
    str,
    typer.Option(metavar="WHY", help="Let it past the scanner and the evidence, on the record.", show_default=False),
]
MakeRoom = Annotated[bool, typer.Option("--make-room", help="Trim just enough first, in the same change.")]
UseModel = Annotated[
    bool | None,
    typer.Option("--model/--no-model", help="Ask the model too. The default is `model.enabled`.", show_default=False),
]
Ask = Annotated[
    str | None,
    typer.Option(
        "--ask", metavar="FILE", help="Write the request for a model, to paste into any chat, and stop. - is stdout."
    ),
]
Answer = Annotated[
    str | None,
    typer.Option("--answer", metavar="FILE", help="Read the reply to --ask, and go on as with --model. - is stdin."),
]
Reveal = Annotated[bool, typer.Option("--reveal", help="Show secrets instead of masking them.")]


_FEW = 3


class GlobalOptions(Struct, frozen=True):
    home: Path | None
    host: str | None
    profile: str | None
    read_only: bool
    demo: bool


def open_home(context: typer.Context) -> Workspace:
    """Open the home that the options name, settle any change that a crash interrupted, and note what has changed."""
    options: GlobalOptions = context.obj
    if options.demo:
        if context.parent:
            tell("This is a throwaway home: the next command gets a new one, with other ids.")
        return demos_of(context).open(options.host, options.read_only)
    workspace = open_workspace(options.home, options.host, options.profile, options.read_only)
    if workspace.host.guessed and context.parent:
        tell(
            f"Nothing says which home is meant, so this is {workspace.host.profile}. `trimtab homes` lists the others."
        )
    for message in workspace.recover_on_opening():
        tell(message)
    if not context.command_path.startswith("trimtab curator") and context.parent:  # the dashboard looks for itself
        warn(record_versions(workspace))
    return workspace


def demos_of(context: typer.Context) -> "Demos":
    from trimtab.core.demo.homes import demos  # brings the trim rules

    if "demos" not in context.meta:
        context.meta["demos"] = context.with_resource(demos())
    return cast("Demos", context.meta["demos"])


def warn(problems: Iterable[Problem]) -> None:
    """Many broken skills would bury the report."""
    listed = list(problems)
    broken = [problem for problem in listed if problem.path.endswith(SKILL_FILE)]
    for problem in listed:
        if len(broken) <= _FEW or not problem.path.endswith(SKILL_FILE):
            tell(f"Warning: {problem.path}: {problem.message}")
    if len(broken) > _FEW:
        tell(f"Warning: {len(broken):,} skills are broken. `trimtab status` says why.")
