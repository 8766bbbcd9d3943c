"""`trimtab secrets …`."""

from collections.abc import Sequence
from typing import Annotated

import typer
from msgspec.structs import asdict

from trimtab.cli.approval import Offer
from trimtab.cli.output import emit, progress, show, tell
from trimtab.cli.session import Session, command
from trimtab.core.audit.disk_scan import DiskScanner
from trimtab.core.domain.errors import Refused
from trimtab.core.history.erasure import Erasure
from trimtab.core.history.forget import ELSEWHERE, number_of, secrets_of
from trimtab.core.secrets.inventory import Inventory, chosen, inventory
from trimtab.core.secrets.own_copies import Erased, erase_everywhere, reaches_other_profiles
from trimtab.core.secrets.redaction import propose_redaction
from trimtab.core.text.words import count
from trimtab.render.secrets import secrets_view
from trimtab.render.text import safe


@command()
def secrets(
    session: Session,
    every: Annotated[bool, typer.Option("--all", help="List the dismissed and ignored ones too.")] = False,
) -> None:
    """List each secret once, masked, with its places in memory, notes, skills and the archive.

    Example: trimtab secrets
    """
    if session.context.invoked_subcommand:
        return
    known, spelled = _inventory(session).secrets, session.workspace.host.places.spelled
    listed = [secret for secret in known if every or not secret.hidden]
    if session.as_json:
        places = ([{"path": spelled(at.path), "line": at.line} for at in secret.places] for secret in listed)
        emit([asdict(secret.mention) | {"places": at} for secret, at in zip(listed, places, strict=True)])
        return
    total = count(sum(len(secret.places) for secret in listed), "place")
    found = f"{count(len(listed), 'secret')} in {total}. Take one out with `trimtab secrets redact ID`."
    more = f" {len(known) - len(listed):,} dismissed or ignored: see --all." if len(known) > len(listed) else ""
    show(
        *([secrets_view(listed, spelled), ""] if listed else []),
        safe((found if listed else "No secret was found.") + more),
    )


@command("yes", "dry_run")
def redact(
    session: Session,
    ids: Annotated[list[str], typer.Argument(metavar="ID…", help="From `trimtab secrets`.")],
    variable: Annotated[
        str, typer.Option("--as", metavar="NAME", help="The variable's name, for one secret.", show_default=False)
    ] = "",
    erase: Annotated[
        bool, typer.Option("--erase", help="Then erase Trimtab's own copies, in every profile. This cannot be undone.")
    ] = False,
) -> None:
    """Replace secrets with the names of environment variables, in all their places and in one change.

    Example: trimtab secrets redact 5f3a9c07 --as SHOP_DB_PASSWORD
    """
    workspace, known = session.workspace, _inventory(session)
    redaction = propose_redaction(workspace, session.snapshot, known, chosen(known, ids), variable)
    offer, identity = Offer(session, redaction.proposal), redaction.proposal.id
    offer.extra |= {"secrets": redaction.leftovers, "unsearched": redaction.unsearched, "erased": None}

    def erase_copies() -> bool:
        values = secrets_of(workspace, workspace.snapshot(), identity)
        if erase or (session.can_ask and not session.yes and typer.confirm(f"\n{erasure_question(values)}")):
            try:
                offer.extra["erased"] = erase_and_tell(session, values)
            except Refused as error:
                tell(f"Nothing was erased. {error}")
        return bool(offer.extra["erased"])

    offer.erase_copies = erase_copies
    offer.propose()
    if erase and not offer.extra["erased"] and not session.dry_run:
        raise typer.Exit(1)


def erasure_question(values: Sequence[Erasure]) -> str:
    secrets = count(number_of(values), "secret")
    if reaches_other_profiles(values):
        return f"Erase {secrets} from Trimtab's own copies, in every profile? There is no undo after that."
    return f"Erase {secrets} for good?"


def erase_and_tell(session: Session, values: Sequence[Erasure]) -> Erased:
    erased = erase_everywhere(session.workspace, values)
    advice = "The redaction can no longer be undone." if reaches_other_profiles(values) else ELSEWHERE
    tell(f"Erased {count(number_of(values), 'secret')} from {count(erased.copies, 'copy', 'copies')}. {advice}")
    for profile, why in erased.left.items():
        tell(f"The copies in the profile {profile} were left. {why}")
    return erased


def _inventory(session: Session) -> Inventory:
    with progress("Scanning") as report:
        return inventory(session.workspace, session.snapshot, DiskScanner(report))
