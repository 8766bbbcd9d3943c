"""The profiles of one installation, as they are now. Reading them writes nothing."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.homes import profiles_beside
from trimtab.core.hosts.shared.address import Address, real
from trimtab.core.workspace import Workspace


class Profile(Struct, frozen=True):
    """`snapshot` is None, and `problem` says why, if it cannot be opened. `open` gives it for changing."""

    name: str
    address: Address
    open: Callable[[], Workspace]
    is_current: bool = False
    snapshot: Snapshot | None = None
    problem: str = ""
    shares_new_skills: bool = False  # whether its new skills go into a folder that another profile reads


def read_profiles(workspace: Workspace, snapshot: Snapshot) -> list[Profile]:
    """The open profile first. The others are read-only whenever it is."""
    host, around = workspace.host, workspace.neighbours() if workspace.neighbours else None
    others = [known for known in profiles_beside(workspace) if not known.leads_to(workspace)]
    bearers = Counter([host.profile, *(known.address.profile for known in others)])
    here = Address(host.name, host.home, host.profile, host.choice)
    profiles = [Profile(host.profile, here, lambda: workspace, True, snapshot)]
    for known in others:
        address, opener = known.address, partial(known.open, workspace.read_only)
        name = address.profile if bearers[address.profile] == 1 else address.choice or str(address.home)
        try:
            other = known.open(True)
            shared = _new_skills_folder(other) == _new_skills_folder(workspace)
            profiles.append(Profile(name, address, opener, snapshot=other.snapshot(around), shares_new_skills=shared))
        except (TrimtabError, OSError) as error:
            profiles.append(Profile(name, address, opener, problem=str(error)))
    return [replace(profiles[0], shares_new_skills=any(p.shares_new_skills for p in profiles)), *profiles[1:]]


def others_than(source: Profile, profiles: Iterable[Profile]) -> list[Profile]:
    if not (others := [profile for profile in profiles if profile.name != source.name]):
        raise Refused(f"There is no other profile to copy to: {source.name} is the only one.")
    return others


def find_profiles(profiles: list[Profile], names: Iterable[str]) -> list[Profile]:
    """Each once, by its name in any letter case."""
    found = {}
    for name in names:
        matches = [profile for profile in profiles if profile.name == name] or [
            profile for profile in profiles if profile.name.casefold() == name.strip().casefold()
        ]
        if len(matches) != 1:
            raise TrimtabError(f"There is no profile {name!r}. There are: {', '.join(p.name for p in profiles)}.")
        found[matches[0].name] = matches[0]
    return list(found.values())


def _new_skills_folder(workspace: Workspace) -> Path:
    return real(workspace.host.home / workspace.host.places.spelled(workspace.host.layout.skills_folder))
