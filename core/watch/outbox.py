"""What is still to be told to Discord, and what has been. It is stored, so part of the state format."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.findings import Finding, Severity
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.mask import SecretMask
from trimtab.core.state_record import Notebook
from trimtab.core.text.words import count
from trimtab.core.watch.discord import Channel, Shut, channel_of, literal
from trimtab.core.workspace import Workspace

if TYPE_CHECKING:  # an audit has no use for the review's rules, which are slow to compile
    from trimtab.core.review.run import Review

_KEPT = 20  # notices, while Discord is down
_LISTED = 6


class Outbox(Struct, frozen=True):
    since: datetime | None = None  # runs from before this are not posted
    not_before: datetime | None = None
    runs: dict[str, tuple[str, str]] = {}  # each one's message, and the hash of what that says
    notes: tuple[str, ...] = ()
    alerted: tuple[str, ...] = ()


def outbox_of(workspace: Workspace) -> Notebook[Outbox]:
    return Notebook(workspace, "discord.json", Outbox)


def announce_review(workspace: Workspace, done: "Review") -> None:
    if done.turns and is_posting(workspace):
        note = f"**Review** {literal(done.summary)}" + (" (in the inbox)" if done.finds else "")
        outbox_of(workspace).update(lambda box: replace(box, notes=(*box.notes, note)[-_KEPT:]))


def announce_alerts(workspace: Workspace, findings: Sequence[Finding]) -> None:
    """Each high or medium finding once, for as long as it stands. The text that it found is not sent."""
    if not is_posting(workspace):
        return
    mask = SecretMask(workspace.host.environment())
    standing = [finding for finding in findings if finding.severity is not Severity.LOW]

    def updated(box: Outbox) -> Outbox:
        new = [finding for finding in standing if finding.id not in box.alerted]
        lines = [
            f"- {finding.severity}: {literal(excerpt(mask.hide(f'{finding.rule} in {finding.path}'), 140))}"
            for finding in new
        ]
        more = [f"and {len(new) - _LISTED:,} more"] * (len(new) > _LISTED)
        note = "\n".join([f"**Audit** {count(len(new), 'new alert')}", *lines[:_LISTED], *more])
        notes = (*box.notes, note) if new else box.notes
        return replace(box, notes=notes[-_KEPT:], alerted=tuple(finding.id for finding in standing))

    outbox_of(workspace).update(updated)


def channel_for(workspace: Workspace) -> Channel | None:
    """None while the settings are unreadable, since they may say not to post. Raises Shut if they lack a token."""
    settings, unreadable = workspace.read_settings()
    return None if unreadable or workspace.read_only else channel_of(settings.discord, workspace.host.environment())


def is_posting(workspace: Workspace) -> bool:
    with suppress(Shut):  # the relay says so
        return channel_for(workspace) is not None
    return False
