"""One request, carried out in several profiles. Each gets a proposal of its own: its own gate, history and undo."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.changes.apply import preview
from trimtab.core.changes.approval import approve
from trimtab.core.changes.deferred_store import Deferred
from trimtab.core.changes.gate.objections import Objection
from trimtab.core.changes.preview import Preview
from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.domain.change import Change
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.findings import high
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.history.recorder import record_versions
from trimtab.core.hosts.shared.address import real
from trimtab.core.profiles.siblings import Profile
from trimtab.core.safety.secrets import mask
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace

# Given a profile and its latest snapshot, the item for one skill or entry, or None if it is so already.
Planner = Callable[[Profile, Snapshot], Item | None]


class Request(Struct, frozen=True):
    """`summary` names the change without its profiles, such as "Copy deploy-shop"."""

    source: str
    summary: str
    planners: Sequence[Planner]
    targets: Sequence[Profile]
    make_room: bool = False
    override: str = ""


class Share(Struct, frozen=True):
    """One profile's part of a request. With no proposal, there is nothing to do there or it cannot be done."""

    profile: Profile
    preview: Preview
    workspace: Workspace | None = None
    proposal: Proposal | None = None

    @property
    def ready(self) -> bool:
        return self.proposal is not None and not self.preview.objections

    @property
    def skipped(self) -> tuple[str, ...]:
        """Why each skill or entry that is left out of the proposal cannot be copied."""
        return self.proposal.skipped if self.proposal else ()

    @property
    def obstacle(self) -> str:
        if self.preview.overridable and (found := high(self.preview.findings)):
            places = count(len(found), "place")
            return f"The scanner found something serious in {places} ({found[0].rule}). Take that out of it first."
        return " ".join(objection.message for objection in self.preview.objections)


class Result(Struct, frozen=True):
    share: Share
    outcome: Change | Deferred | None = None
    error: str = ""


def prepare(request: Request) -> list[Share]:
    """Writes nothing, apart from settling a change that a crash interrupted."""
    shares: list[Share] = []
    for profile in request.targets:
        try:
            share = _share(request, profile)
        except (TrimtabError, OSError) as error:
            share = Share(profile, Preview(request.summary, (Objection(None, str(error)),)))
        if (paths := _paths(share)) and (twin := next((s for s in shares if paths <= _paths(s)), None)):
            share = Share(profile, Preview(f"It reads the same files as {twin.profile.name}, so that change covers it"))
        shares.append(share)
    return shares


def preview_of_all(request: Request, shares: Sequence[Share]) -> Preview:
    """A section for each profile that changes. It can be applied if any of them can."""
    ready = [share for share in shares if share.ready]
    blocked = [share for share in shares if share.preview.objections]
    overridable = any(share.preview.overridable for share in blocked)
    refusals = [f"{share.profile.name} will not change: {share.obstacle}" for share in blocked]
    objections = [Objection(None, f"{s.profile.name}: {s.obstacle}", overridable=overridable) for s in blocked]
    idle = [share for share in shares if not share.ready and not share.preview.objections]
    parts = tuple(map(_section, ready or [share for share in blocked if share.preview.overridable]))
    changing = [f"This changes {', '.join(share.profile.name for share in ready)}."] if ready[1:] else []
    return Preview(
        request.summary,
        () if ready else tuple(objections),
        tuple(refusals) if ready else (),
        (*changing, *(f"{share.profile.name}: {share.preview.summary}." for share in idle)),
        parts=parts,
        waits_until=max(filter(None, (part.waits_until for part in parts)), default=None),
    )


def approve_each(shares: Sequence[Share], now: bool = False) -> Iterator[Result]:
    """One profile that fails does not stop the rest."""
    for share in shares:
        if not (share.ready and share.workspace and share.proposal):
            yield Result(share, error=share.obstacle)
            continue
        try:
            record_versions(share.workspace)  # so that its History tells the agent's earlier changes from this one
            yield Result(share, approve(share.workspace, share.proposal, now))
        except (TrimtabError, OSError) as error:
            yield Result(share, error=str(error))


def _share(request: Request, profile: Profile) -> Share:
    if profile.problem:
        raise Refused(f"It cannot be opened. {profile.problem}")
    workspace = profile.open()
    recovered, snapshot = workspace.recover(), workspace.snapshot()

    def proposed(items: Sequence[Item]) -> Proposal:
        numbered = [replace(item, n=n) for n, item in enumerate(items, 1)]
        return replace(new_proposal(workspace, request.source, numbered), override=mask(request.override.strip()))

    items, skipped = [], []
    for planner in request.planners:
        try:
            if item := planner(profile, snapshot):
                if request.planners[1:]:
                    _check_alone(preview(workspace, proposed([item]), snapshot))
                items.append(item)
        except TrimtabError as error:
            skipped.append(str(error))
    if not items and skipped:
        raise Refused(" ".join(skipped))
    if not items:
        return Share(profile, Preview("It has the same already"))
    proposal = replace(proposed(items), skipped=tuple(skipped))
    shown = preview(workspace, proposal, snapshot)
    if request.make_room and shown.lacks_only_room:
        from trimtab.core.trim.room import made_to_fit  # brings the trim rules

        proposal, shown = made_to_fit(workspace, snapshot, proposal, shown)
    return Share(profile, replace(shown, warnings=(*recovered, *shown.warnings)), workspace, proposal)


def _check_alone(shown: Preview) -> None:
    """An item that can never be applied is left out, so that it does not hold up the others."""
    if shown.objections and not shown.overridable and not shown.lacks_only_room:
        raise Refused(" ".join(objection.message for objection in shown.objections))


def _paths(share: Share) -> set[Path]:
    """The files that it would write, apart from the host's records."""
    if not (share.ready and share.workspace):
        return set()
    host = share.workspace.host
    written = (file.path for file in share.preview.files if not host.files.is_bookkeeping(file.path))
    return {real(host.places.locate(path)) for path in written}


def _section(share: Share) -> Preview:
    shown = share.preview
    gauges = ((size.file.name, *size.gauge) for size in shown.sizes)
    sizes = [f"{name} goes from {cap.percent(now)}% to {cap.percent(after)}% full." for name, cap, now, after in gauges]
    return replace(shown, summary=f"{share.profile.name}: {shown.summary}", notes=(*sizes, *shown.notes))
