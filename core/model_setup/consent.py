"""Say where text would go, and keep the operator's agreement to each destination."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

import msgspec
import platformdirs

from trimtab.core.domain.endpoint import Endpoint, Route
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.state_record import Notebook
from trimtab.core.text.files import digest
from trimtab.core.workspace import Workspace

_ALLOW_VARIABLE = "TRIMTAB_ALLOW_COMMAND"


def disclosure(endpoint: Endpoint, contents: str) -> str:
    if endpoint.route is Route.BY_HAND:
        return f"Trimtab sends nothing. You copy a request that holds {contents}. Secrets are masked first."
    if endpoint.route is Route.COMMAND:
        where = "That program runs as you, and decides where the text goes"
    elif endpoint.local:
        where = "That address is on this machine, but the server there may pass the text on"
    else:
        where = "That is not on this machine"
    through = ", through the agent's own client" if endpoint.route is Route.HOST else ""
    return (
        f"This sends {contents} to {endpoint.destination}{through}, as set in {endpoint.source}. {where}. "
        "Secrets are masked first."
    )


def is_new(workspace: Workspace, endpoint: Endpoint) -> bool:
    """Whether the operator has yet to agree to this destination."""
    if endpoint.route is Route.COMMAND:
        allowed = os.environ.get(_ALLOW_VARIABLE) == shlex.join(endpoint.command)
        return not allowed and not os.path.exists(_consent_file(workspace, endpoint))
    return endpoint.route is not Route.BY_HAND and endpoint.destination not in _destinations(workspace).read()


def agree(workspace: Workspace, endpoint: Endpoint) -> None:
    """Record the operator's agreement to this destination."""
    if not is_new(workspace, endpoint):
        return
    if endpoint.route is Route.COMMAND:
        with suppress(OSError):  # the question then comes again
            path = _consent_file(workspace, endpoint)
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            path.write_bytes(os.fsencode(f"{workspace.host.home}\n{shlex.join(endpoint.command)}\n"))
    elif not workspace.read_only:
        _destinations(workspace).update(lambda known: [*known, endpoint.destination])


def agree_unasked(workspace: Workspace, endpoint: Endpoint) -> None:
    """With nobody to ask, the settings count as agreement to an address, but never to a command."""
    if endpoint.route is Route.COMMAND and is_new(workspace, endpoint):
        raise ModelFailure(
            "That command was not run, because you have not agreed to it yet. Use it once on a terminal, or set "
            f"{_ALLOW_VARIABLE}={shlex.quote(shlex.join(endpoint.command))}"
        )
    agree(workspace, endpoint)


def _destinations(workspace: Workspace) -> Notebook[list[str]]:
    return Notebook(workspace, "destinations.json", list[str])


def _consent_file(workspace: Workspace, endpoint: Endpoint) -> Path:
    """Consent to a command is kept outside the home, since whoever can plant a command there could plant it too."""
    name = digest(msgspec.json.encode([os.fsencode(workspace.host.home.absolute()), endpoint.command]))
    return platformdirs.user_state_path("trimtab") / "commands" / name
