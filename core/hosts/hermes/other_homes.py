"""Who else reaches a home's skills."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from trimtab.core.domain.errors import Unreadable
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.config import read_config
from trimtab.core.hosts.hermes.discovery import profile_name, profiles_beside
from trimtab.core.hosts.hermes.jobs import parse_jobs
from trimtab.core.hosts.shared.address import Address
from trimtab.core.hosts.shared.other_homes import OtherHomes, Reach
from trimtab.core.text.files import MAX_DATA_BYTES, read_text


def address_of(home: Path) -> Address:
    skills = read_config(home, []).skills
    own = (home / layout.SKILLS, *filter(None, [skills.create_dir]))
    return Address(layout.NAME, home, profile_name(home), None, own, (*skills.external_dirs, *skills.project_dirs))


def reach_around(home: Path, external: Sequence[Path], neighbours: OtherHomes) -> Reach:
    """Another profile reaches its own skills folder, its external folders, and wherever its links and jobs lead."""
    reach = neighbours.reach(neighbours.homes(but=layout.NAME), [home / layout.SKILLS], external)
    for other in (address_of(profile) for profile in profiles_beside(home) if profile.resolve() != home):
        links = [*neighbours.links(other.own[0]), *_job_paths(other.home)]
        reach.add(f"the profile {other.profile}", (*other.own, *other.borrowed), links)
    return reach


def _job_paths(home: Path) -> Iterator[str]:
    with suppress(Unreadable):
        for job in parse_jobs(read_text(home / layout.JOBS, MAX_DATA_BYTES) or "[]", home):
            for path in re.findall(r"(?<![\w.}/])(?:~|\$HOME)?/[\w./-]*", job.words):
                if "/skills/" in path.rstrip("/"):
                    yield os.path.realpath(os.path.expanduser(path.replace("$HOME", "~")))
