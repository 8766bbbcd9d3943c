"""The hosts that Trimtab supports."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.hosts import claude_code, folder, hermes, openclaw
from trimtab.core.hosts.shared.address import Address, Likeness, NoHome
from trimtab.core.hosts.shared.other_agents import may_be_another_agents, other_agent

if TYPE_CHECKING:
    from trimtab.core.hosts.protocol import Host, HostKind
    from trimtab.core.hosts.shared.other_homes import OtherHomes

KINDS: tuple["HostKind", ...] = (hermes, openclaw, claude_code, folder)
NAMES = ", ".join(kind.NAME for kind in KINDS)


def kind_for(name: str | None, home: Path | None = None, payload: bytes = b"") -> "HostKind":
    """The named host, else the one that sent the payload, else the one whose home this is most like, else the first."""
    if name is not None:
        wanted = name.strip().lower().replace("_", "-").replace(" ", "-")
        if found := next((kind for kind in KINDS if wanted == kind.NAME), None):
            return found
        raise TrimtabError(f"Unknown host {name!r}. Supported: {NAMES}.")
    if sender := next((kind for kind in KINDS if kind.sent(payload)), None):
        return sender
    if home and may_be_another_agents(home):
        return folder
    best, likeness = KINDS[0], Likeness.NONE
    for kind in KINDS:
        if home and likeness < Likeness.CERTAIN and (like := kind.recognises(home.absolute())) > likeness:
            best, likeness = kind, like
    return best


def open_home(name: str | None, home: Path | None, profile: str | None) -> "Host":
    """With neither a name nor a folder, the first host that has a home in its usual place.

    The search ends at a host that the operator may have meant, so that no change goes to another agent.
    """
    if name is not None or home:
        return _its_own(kind_for(name, home).open_home(home, profile))
    looked = []
    for kind in KINDS:
        try:
            return _its_own(kind.open_home(None, profile))
        except NoHome as error:
            if error.meant or _homes_of(kind):
                raise TrimtabError(f"{error} For another kind of agent, add --host.") from error
            looked += [error.looked] if error.looked else []
    raise TrimtabError(f"No home found: {'; '.join(looked)}. Give one with --home DIR, or look around with --demo.")


def find_homes(name: str | None, home: Path | None) -> list[Address]:
    kinds = [kind_for(name, home)] if name is not None or home else KINDS
    return [address for kind in kinds for address in kind.homes(home)]


def other_homes() -> "OtherHomes":
    from trimtab.core.hosts.shared.other_homes import OtherHomes  # more than the hook needs

    return OtherHomes({kind.NAME: partial(_homes_of, kind) for kind in KINDS})


def _its_own(host: "Host") -> "Host":
    if host.name != folder.NAME and (agent := other_agent(host.home)):
        raise TrimtabError(f"{host.home} is {agent}'s folder. To open its skills, give it with --home and no --host.")
    return host


def _homes_of(kind: "HostKind") -> list[Address]:
    try:
        return kind.homes(None)
    except (TrimtabError, OSError):
        return []  # another host's trouble must not keep this home from opening
