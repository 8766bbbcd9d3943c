"""`trimtab memory limit`."""

from typing import Annotated

import typer

from trimtab.cli.approval import Offer
from trimtab.cli.session import Json, Yes, open_home
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.memory import Target
from trimtab.core.trim.limit import propose_limit


def limit(
    context: typer.Context,
    chars: Annotated[int, typer.Argument(metavar="CHARS", min=1, help="The new cap, in characters.")],
    target: Annotated[Target, typer.Option(case_sensitive=False, help="The file whose cap changes.")] = Target.MEMORY,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Propose another cap for a memory file, in the agent's config.

    Example: trimtab memory limit 3000
    """
    workspace = open_home(context)
    snapshot, host = workspace.snapshot(), workspace.host
    proposal = propose_limit(workspace, snapshot, target, chars)
    if yes and host.guessed:
        raise Refused(f"Nothing was changed: {host.profile} is only one of several homes. Name one with --profile.")
    Offer(workspace, proposal, snapshot, as_json, reveal=False).propose(yes)
