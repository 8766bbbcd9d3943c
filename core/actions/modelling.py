"""Choose the model, and open it."""

from collections.abc import Callable
from threading import Event

from trimtab.core.actions.notes import Notebook
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.endpoint import Endpoint, Purpose
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.llm.cache import Answers
from trimtab.core.llm.choosing import own_endpoint
from trimtab.core.llm.model import Model
from trimtab.core.safety.veil import Veil


def choose_model(workspace: Workspace, purpose: Purpose) -> Endpoint:
    """Trimtab's own, else the host's. With its settings unreadable there is none: they may name a local one."""
    settings, problems = workspace.read_settings()
    for problem in problems:
        raise ModelFailure(
            f"{problem.path}: {problem.message.rpartition(';')[0]}. Nothing is sent until that is mended."
        )
    config = f"{workspace.state_label}/config.yaml"
    if settings.model.name or settings.model.base_url:
        return own_endpoint(settings.model, workspace.host.environment(), config)
    if endpoint := workspace.host.model(purpose):
        return endpoint
    raise ModelFailure(
        f"No model is set. Name one in {config}, such as `model: {{name: ollama/qwen3:8b}}`, "
        f"or set up {workspace.host.title}'s own."
    )


def disclosure(endpoint: Endpoint, what: str) -> str:
    where = "That is on this machine" if endpoint.local else "That is not on this machine"
    return (
        f"This sends {what} to {endpoint.destination}, as set in {endpoint.source}. {where}. Secrets are masked first."
    )


def is_new(workspace: Workspace, endpoint: Endpoint) -> bool:
    """Whether the operator has yet to agree to this destination."""
    return endpoint.destination not in _destinations(workspace).read()


def agree(workspace: Workspace, endpoint: Endpoint) -> None:
    if not workspace.read_only and is_new(workspace, endpoint):
        _destinations(workspace).update(lambda known: [*known, endpoint.destination])


def open_model(
    workspace: Workspace,
    snapshot: Snapshot,
    endpoint: Endpoint,
    progress: Callable[[str], None] = lambda doing: None,
    cancel: Event | None = None,
) -> Model:
    veil = veil_for(workspace, snapshot, endpoint.key)
    return Model(endpoint, snapshot.settings.model, veil, Answers(workspace.cache), progress, cancel)


def veil_for(workspace: Workspace, snapshot: Snapshot, *values: str) -> Veil:
    """It knows the secrets in the agent's variables and in its memory."""
    veil = Veil(workspace.host.environment(), *values)
    veil.learn(entry.text for entry in snapshot.entries())
    return veil


def _destinations(workspace: Workspace) -> Notebook[list[str]]:
    return Notebook(workspace, "destinations.json", list[str])
