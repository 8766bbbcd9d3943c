"""Choose the model, and open it."""

from collections.abc import Callable
from threading import Event

from msgspec import Struct

from trimtab.core.domain.endpoint import Endpoint, Purpose, Route
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.domain.settings import ModelSettings
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.capabilities import HasModel
from trimtab.core.llm.by_hand import BY_HAND, ModelByHand
from trimtab.core.llm.cache import Answers
from trimtab.core.llm.endpoints import own_endpoint
from trimtab.core.llm.model import Model
from trimtab.core.notebook import Notebook
from trimtab.core.safety.mask import SecretMask
from trimtab.core.workspace import Workspace

_CHOICE_FILE = "model.json"


class NoModel(ModelFailure):
    """Neither Trimtab nor the host names one."""


class ModelChoice(Struct, frozen=True):
    """A way to a model. `text` is the model's name or the command. With no route, it is what config.yaml names."""

    route: Route | None = None
    text: str = ""


def choose_model(workspace: Workspace, purpose: Purpose) -> Endpoint:
    """The model for a command or a job. Copy and paste is only ever the dashboard's choice."""
    choice = standing_choice(workspace)
    return endpoint_of(
        workspace, choice if choice and choice.route is not Route.BY_HAND else ModelChoice(Route.HOST), purpose
    )


def standing_choice(workspace: Workspace) -> ModelChoice | None:
    """What Trimtab's config names, else what was last chosen in the dashboard."""
    if is_configured(workspace):
        return ModelChoice()
    remembered = _remembered(workspace).read()
    return remembered if remembered.route else None


def is_configured(workspace: Workspace) -> bool:
    settings = workspace.settings().model
    return bool(settings.name or settings.base_url or settings.command)


def remember(workspace: Workspace, choice: ModelChoice) -> bool:
    """Whether the choice will hold for later runs."""
    if workspace.read_only or is_configured(workspace):
        return choice.route is None
    _remembered(workspace).update(lambda _: choice)
    return True


def endpoint_of(workspace: Workspace, choice: ModelChoice, purpose: Purpose) -> Endpoint:
    """With Trimtab's settings unreadable nothing is sent: they may name a model on this machine."""
    if choice.route is Route.BY_HAND:
        return BY_HAND
    settings, problems = workspace.read_settings()
    for problem in problems:
        raise ModelFailure(
            f"{problem.path}: {problem.message.rpartition(';')[0]}. Nothing is sent until that is mended."
        )
    config, variables = f"{workspace.state_label}/config.yaml", workspace.host.environment()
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
    veil = mask_for(workspace, snapshot, endpoint.key)
    return Model(endpoint, snapshot.settings.model, veil, Answers(workspace.cache), progress, cancel)


def open_by_hand(workspace: Workspace, snapshot: Snapshot, answer: str | None) -> Model:
    """With no answer, asking it raises Unanswered, which holds the request."""
    return ModelByHand(snapshot.settings.model, mask_for(workspace, snapshot), Answers(workspace.cache), answer)


def mask_for(workspace: Workspace, snapshot: Snapshot, *values: str) -> SecretMask:
    """It knows the secrets in the agent's variables and in its memory."""
    veil = SecretMask(workspace.host.environment(), *values)
    veil.learn(entry.text for entry in snapshot.entries())
    return veil


def _remembered(workspace: Workspace) -> Notebook[ModelChoice]:
    return Notebook(workspace, _CHOICE_FILE, ModelChoice)
