"""A skill's use, from OpenClaw's own table and from the reads in its transcripts."""

import os
from collections.abc import Sequence
from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.base.catalog import Tally
from trimtab.core.hosts.base.logs import time_of
from trimtab.core.hosts.base.records import Records, Used, record_key
from trimtab.core.hosts.openclaw.provenance import DATABASE
from trimtab.core.hosts.shared.database import opened

ByName = dict[str, list[tuple[str, Used]]]


class Tallies:
    """The table has no row for a read outside the gateway, and the transcripts none for one that is long past.

    The table shows that the agent was at work only by the rows of the skills in its `own` folders.
    """

    def __init__(self, home: Path, own: Sequence[Path], records: Records, problems: list[Problem]) -> None:
        self._home, self._read = home, _by_name(records.uses)
        counted: dict[str, Used] = {}
        try:
            with opened(home / DATABASE, home / DATABASE, "skill_usage") as database:
                query = "SELECT skill_file, use_count, last_used_at_ms FROM skill_usage"
                for file, number, last in database.execute(query) if database else ():
                    if (at := time_of(last)) and isinstance(number, int) and number > 0:
                        counted[record_key(home, os.path.dirname(str(file)))] = Used(number, at)
        except Unreadable as error:
            problems.append(Problem(error.path, error.cause))
        here = (used.last for key, used in counted.items() if any(map((home / key).is_relative_to, own)))
        self._counted, self._until = _by_name(counted), max(here, default=None)

    def __call__(self, folder: str, name: str) -> Tally:
        counted, read = (self._of(folder, known) for known in (self._counted, self._read))
        if not (counted or read):
            return Tally()
        number = max(sum(used.count for used in found) for found in (counted, read))
        return Tally(Used(number, max(used.last for used in (*counted, *read))), self._until if counted else None)

    def _of(self, folder: str, known: ByName) -> list[Used]:
        """In a sandbox, a container or the original of a copied home, the same skill has another path."""
        tail = "/".join(folder.split("/")[-2:])
        return [
            used
            for key, used in known.get(os.path.basename(folder), ())
            if os.path.realpath(self._home / key) == os.path.realpath(folder)
            or (
                f"/{key}".endswith(f"/{tail}")
                and (os.path.isabs(key) or key.startswith("sandboxes/") or not (self._home / key).exists())
            )
        ]


def _by_name(uses: dict[str, Used]) -> ByName:
    found: ByName = {}
    for key, used in uses.items():
        found.setdefault(os.path.basename(key), []).append((key, used))
    return found
