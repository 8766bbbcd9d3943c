"""Choose the model, and open it."""

from collections.abc import Callable
from threading import Event

from msgspec import Struct

from trimtab.core.domain.endpoint import Endpoint, Purpose, Route
from trimtab.core.domain.errors import ModelFailure, Unreadable
from trimtab.core.domain.settings import ModelSettings
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.capabilities import HasModel
from trimtab.core.llm.by_hand import BY_HAND, ModelByHand
from trimtab.core.llm.cache import AnswerCache
from trimtab.core.llm.endpoints import own_endpoint
from trimtab.core.llm.model import Model
from trimtab.core.notebook import Notebook
from trimtab.core.safety.mask import SecretMask
from trimtab.core.workspace import Workspace


class NoModel(ModelFailure):
    """Neither Trimtab nor the host names a model."""


class ModelChoice(Struct, frozen=True):
    """How to reach a model. `text` is its name or its command. No route means the one in config.yaml."""

    route: Route | None = None
    text: str = ""


def choose_model(workspace: Workspace, purpose: Purpose) -> Endpoint:
    """Pick the model for a command or a job. Copy and paste works only in the dashboard, so it is passed over."""
    choice = standing_choice(workspace)
    if choice is None or choice.route is Route.BY_HAND:
        choice = ModelChoice(Route.HOST)
    return endpoint_of(workspace, choice, purpose)


def standing_choice(workspace: Workspace) -> ModelChoice | None:
    """Return the model that Trimtab's config names, or else the one last chosen in the dashboard."""
    if is_configured(workspace):
        return ModelChoice()
    remembered = _choice_file(workspace).read()
    return remembered if remembered.route else None


def is_configured(workspace: Workspace) -> bool:
    settings = workspace.settings().model
    return bool(settings.name or settings.base_url or settings.command)


def remember(workspace: Workspace, choice: ModelChoice) -> bool:
    """Save the choice if possible, and return whether it will hold for later runs."""
    if workspace.read_only or is_configured(workspace):
        return choice.route is None
    _choice_file(workspace).update(lambda _: choice)
    return True


def endpoint_of(workspace: Workspace, choice: ModelChoice, purpose: Purpose) -> Endpoint:
    """Resolve a choice. Unreadable settings stop this, since they may name a model on this machine."""
    if choice.route is Route.BY_HAND:
        return BY_HAND
    config, variables = f"{workspace.state_label}/config.yaml", workspace.host.environment()
    try:
        settings = workspace.settings_as_written()
    except Unreadable as error:
        raise ModelFailure(f"{config}: {error.cause}. Nothing is sent until that is mended.") from error
    if choice.route is None:
        return own_endpoint(settings.model, variables, config)
    if choice.route is not Route.HOST:
        named = ModelSettings(command=choice.text) if choice.route is Route.COMMAND else ModelSettings(choice.text)
        return own_endpoint(named, variables, "the dashboard")
    if isinstance(workspace.host, HasModel) and (endpoint := workspace.host.model(purpose, workspace.read_only)):
        return endpoint
    raise NoModel(
        f"No model is set. Press I in the dashboard to choose one, or name one in {config}, such as "
        "`model: {name: ollama/qwen3:8b}`. For a trim, a merge or drift, --ask and --answer work with any chat window."
    )


def open_model(
    workspace: Workspace,
    snapshot: Snapshot,
    endpoint: Endpoint,
    progress: Callable[[str], None] = lambda doing: None,
    cancel: Event | None = None,
) -> Model:
    mask = mask_for(workspace, snapshot, endpoint.key)
    return Model(endpoint, snapshot.settings.model, mask, AnswerCache(workspace.cache), progress, cancel)


def open_by_hand(workspace: Workspace, snapshot: Snapshot, answer: str | None) -> Model:
    """With no answer, asking the model raises Unanswered, which holds the request."""
    return ModelByHand(snapshot.settings.model, mask_for(workspace, snapshot), AnswerCache(workspace.cache), answer)


def mask_for(workspace: Workspace, snapshot: Snapshot, *values: str) -> SecretMask:
    """Make a mask that knows the secrets in the agent's variables and in its memory."""
    mask = SecretMask(workspace.host.environment(), *values)
    mask.learn(entry.text for entry in snapshot.entries())
    return mask


def _choice_file(workspace: Workspace) -> Notebook[ModelChoice]:
    return Notebook(workspace, "model.json", ModelChoice)
