"""OpenClaw's record of who wrote a memory file.

It notes the hash of each version that the agent writes. If the file differs from that at the agent's next write,
the file becomes untrusted for good, and is left out of every prompt.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import Unreadable
from trimtab.core.hosts.openclaw.agents import Agent
from trimtab.core.hosts.openclaw.discovery import is_state, usual_states
from trimtab.core.hosts.shared.database import opened
from trimtab.core.text.files import digest

DATABASE = "state/openclaw.sqlite"
_ROWS = """SELECT entry_key, value_json FROM plugin_state_entries
    WHERE plugin_id = 'core:memory-artifact-provenance' AND namespace = 'workspace-files' AND entry_key LIKE ?"""


class Provenance(Struct, frozen=True):
    hash: str
    trusted: bool


def provenance_of(agent: Agent, others: Sequence[Agent], file: str, current: str) -> Provenance | None:
    """`file` is relative to the workspace, and `current` is its hash. Raises Unreadable.

    A gateway in a container knows the workspace by a path that we cannot see, so a row for these very
    bytes counts too, unless it is another agent's. A workspace that no config names is sought in every state folder.
    """
    rows: list[Any] = []
    for state in [agent.state] if agent.state else (*filter(is_state, agent.workspace.parents), *usual_states()):
        with opened(state / DATABASE, state / DATABASE, "plugin_state_entries") as database:
            rows += database.execute(_ROWS, (f"%:{digest(os.fsencode(file))}",)) if database else ()
    by_workspace = {str(key).partition(":")[0]: _parsed(value) for key, value in rows}
    if key := next((key for key in _keys(agent) if key in by_workspace), None):
        if by_workspace[key] is None:
            raise Unreadable(DATABASE, f"its record of who wrote {file} is in an unknown form")
        return by_workspace[key]
    theirs = {key for other in others for key in _keys(other)}
    unclaimed = (row for key, row in by_workspace.items() if row and key not in theirs)
    return next((row for row in unclaimed if row.trusted and row.hash == current), None)


def _keys(agent: Agent) -> list[str]:
    return [digest(os.fsencode(folder)) for folder in (agent.workspace, agent.written)]


def _parsed(value: str) -> Provenance | None:
    with suppress(ValueError, TypeError, KeyError):
        fields = json.loads(value)
        return Provenance(str(fields["fileHash"]), fields["originClass"] != "untrusted")
    return None
