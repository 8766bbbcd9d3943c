"""`trimtab homes copy`, `replace` and `patch`: one change, proposed to several profiles."""

import shlex
import sys
from typing import Annotated

import typer
from msgspec.structs import replace as replaced

from trimtab.cli import json_output
from trimtab.cli.completion import profiles as profile_names
from trimtab.cli.options import Name, OneFile, SomeNames
from trimtab.cli.output import emit, show, tell
from trimtab.cli.session import Session, command
from trimtab.core.changes import proposal_store
from trimtab.core.changes.forecast import forecast_sizes
from trimtab.core.domain.change import Change
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.edits.entries import find_entry
from trimtab.core.edits.skills import open_file, propose_patch
from trimtab.core.profiles.batch import Request, Result, Share, approve_each, prepare, preview_of_all
from trimtab.core.profiles.entry_requests import entry_copying, entry_editing
from trimtab.core.profiles.siblings import Profile, find_profiles, others_than, read_profiles
from trimtab.core.profiles.skill_requests import skill_copying, skill_editing
from trimtab.core.profiles.skills import SkillCopy
from trimtab.render.previews import preview_view
from trimtab.render.text import safe

_TO = typer.Option("--to", metavar="PROFILE", autocompletion=profile_names, help="Copy to this profile. Repeatable.")
_ENTRY = typer.Option("--entry", metavar="TEXT", help="An entry, or a part that only one entry has. Repeatable.")
_SIMILAR = typer.Option("--replace-similar", help="Put an entry in place of a similar one, instead of beside it.")


@command("make_room", "override", "dry_run", "yes", "reveal")
def copy(
    session: Session,
    names: SomeNames = None,
    parts: Annotated[list[str] | None, _ENTRY] = None,
    to: Annotated[list[str] | None, _TO] = None,
    to_all: Annotated[bool, typer.Option("--all", help="Copy to every other profile.")] = False,
    replacing: Annotated[bool, _SIMILAR] = False,
    target: OneFile = None,
) -> None:
    """Propose to copy skills or entries from this profile to others. A skill replaces a copy that differs.

    Example: trimtab homes copy deploy-shop --all
    """
    if bool(names) == bool(parts):
        raise typer.BadParameter("give either skills or --entry TEXT")
    if bool(to) == to_all:
        raise typer.BadParameter("give either --to PROFILE or --all")
    snapshot = session.snapshot
    profiles = read_profiles(session.workspace, snapshot)
    source, others = profiles[0], others_than(profiles[0], profiles)
    targets = find_profiles(profiles, to) if to else others
    if any(profile.is_current for profile in targets):
        raise TrimtabError(f"{source.name} is the profile that this copies from. Name another source with --profile.")
    if parts:
        entries = [find_entry(snapshot, part, target) for part in parts]
        _offer(session, entry_copying(source, entries, profiles, targets, replacing))
    else:
        _offer(session, skill_copying([SkillCopy(source.name, s, snapshot) for s in session.skills(names)], targets))


@command("make_room", "override", "dry_run", "yes", "reveal")
def replace(
    session: Session,
    old: Annotated[str, typer.Argument(metavar="OLD", help="An entry, or a part that only one entry has.")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The new text of the whole entry.")],
    target: OneFile = None,
) -> None:
    """Propose new text for an entry, in this profile and every other that has exactly the same entry.

    Example: trimtab homes replace "port 7001" "Staging uses port 7002."
    """
    entry = find_entry(session.snapshot, old, target)
    profiles = read_profiles(session.workspace, session.snapshot)
    _offer(session, entry_editing(profiles[0], entry, text, profiles))


@command("override", "dry_run", "yes", "reveal")
def patch(
    session: Session,
    name: Name,
    old: Annotated[str, typer.Option("--old", metavar="TEXT", help="Text that the file has exactly once.")],
    new: Annotated[str, typer.Option("--new", metavar="TEXT", help="What takes its place.")],
    file: Annotated[str, typer.Option("--file", metavar="PATH", help="A file of the skill.")] = SKILL_FILE,
) -> None:
    """Propose to replace some text in a skill, in this profile and every other whose file has the same text.

    Example: trimtab homes patch deploy-shop --old "# Deploy" --new "# Release"
    """
    workspace, opened = session.workspace, open_file(session.skill(name), file)
    propose_patch(workspace, opened, old, new)  # text that is not there is said once, not for each profile
    profiles = read_profiles(workspace, session.snapshot)
    _offer(session, skill_editing(opened, profiles, lambda each: propose_patch(workspace, each, old, new)))


def _offer(session: Session, request: Request) -> None:
    """Exit code 0 means that no profile refused or failed, and that nothing was left out."""
    shares = prepare(replaced(request, make_room=session.make_room, override=session.override))
    if not session.as_json:
        view = preview_view(preview_of_all(request, shares), session.reveal, not sys.stdout.isatty())
        show(safe(request.summary, "strong"), view)
    unsaved = "Dry run" if session.dry_run else "Read-only" if session.workspace.read_only else ""
    may_ask = session.can_ask and not unsaved and any(share.ready for share in shares)
    if (session.yes and not session.dry_run) or (may_ask and typer.confirm("\nApply this?")):
        results = list(approve_each(shares))
    elif unsaved:
        results = [Result(share, error=share.obstacle) for share in shares]
        tell(f"{unsaved}: nothing was changed or saved.")
    else:
        results = list(map(_left_in_inbox, shares))
    for result in results:
        if result.error or result.outcome or (result.share.ready and not unsaved):
            tell(f"{result.share.profile.name}: {_outcome(session, result)}")
    if session.as_json:
        documents = [_document(result, saved=not unsaved) for result in results]
        emit({"summary": request.summary, "profiles": documents}, session.reveal)
    if any(result.error or result.share.skipped for result in results):
        raise typer.Exit(1)


def _left_in_inbox(share: Share) -> Result:
    if share.ready and share.workspace and share.proposal:
        try:
            proposal_store.save(share.workspace, replaced(share.proposal, skipped=()))
        except (TrimtabError, OSError) as error:
            return Result(share, error=str(error))
    return Result(share, error=share.obstacle)


def _outcome(session: Session, result: Result) -> str:
    share, trimtab = result.share, _command_for(session, result.share.profile)
    if result.error or not share.proposal:
        remedy = " To apply it anyway, add --override WHY." if share.preview.overridable else ""
        if share.preview.lacks_only_room:
            remedy = " No harmless trim frees that much." if session.make_room else " Or add --make-room."
        return f"not changed. {result.error}{remedy}"
    if isinstance(result.outcome, Change):
        return f"applied. To undo it, run `{trimtab} undo {result.outcome.id}`."
    if result.outcome:
        return f"deferred until a conversation ends. Apply it now with `{trimtab} apply {share.proposal.id} --now`."
    return f"not changed. It waits in that profile's inbox: `{trimtab} apply {share.proposal.id}`."


def _command_for(session: Session, profile: Profile) -> str:
    """The start of a command that opens this profile."""
    given, address = session.options, profile.address
    words = ["trimtab", *(("--host", address.host) if given.host else ())]
    if given.home:
        words += ["--home", str(address.home), *(("--profile", address.choice) if address.choice else ())]
    else:
        words += ["--profile", address.choice or address.profile]
    return shlex.join(words)


def _document(result: Result, saved: bool) -> json_output.Document:
    share, proposal = result.share, None
    if share.proposal and share.workspace and (snapshot := share.profile.snapshot):
        deltas = forecast_sizes(share.workspace.host, snapshot, share.proposal.items).deltas
        proposal = json_output.proposal(share.proposal, share.preview, deltas, snapshot.index_cost)
        proposal["id"] = share.proposal.id if saved and not result.error else None
    applied = isinstance(result.outcome, Change)
    if result.error:
        status = "failed" if share.ready else "blocked"
    else:
        status = "applied" if applied else "deferred" if result.outcome else "ready" if share.ready else "unchanged"
    return {
        "profile": share.profile.name,
        "status": status,
        "applied": applied,
        "error": result.error or None,
        "proposal": proposal,
    }
