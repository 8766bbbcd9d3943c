"""The skills that the agent has loaded today."""

from contextlib import suppress
from datetime import datetime

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.capabilities import UsageFromTranscripts
from trimtab.core.workspace import Workspace


def loaded_today(workspace: Workspace, snapshot: Snapshot, now: datetime) -> list[str]:
    """Their names, the latest first. A host's own record of use is no guide, since a patch counts there too."""
    uses: dict[str, datetime] = {}
    if isinstance(workspace.host, UsageFromTranscripts):
        uses = {s.name: s.usage.last_activity for s in snapshot.skills if s.usage and s.usage.last_activity}
    with suppress(Unreadable):  # whatever lists the conversations reports it
        for name, at in workspace.host.transcripts.last_uses().items():
            uses |= {
                skill.name: at
                for skill in snapshot.named(name.rpartition("/")[2]) or filter(None, [snapshot.skill_at(name)])
            }
    today = now.astimezone().date()
    return sorted((name for name, at in uses.items() if at.astimezone().date() == today), key=uses.__getitem__)[::-1]
