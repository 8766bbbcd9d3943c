"""Choose the model, and open it."""

import os
import shlex
import shutil
from collections.abc import Callable, Mapping
from threading import Event

from msgspec import Struct

from trimtab.core.domain.endpoint import Endpoint, Purpose, Route
from trimtab.core.domain.errors import ModelFailure, Unreadable
from trimtab.core.domain.settings import ModelSettings
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.capabilities import HasModel
from trimtab.core.llm.cache import AnswerCache
from trimtab.core.llm.copy_paste import BY_HAND, ModelByHand
from trimtab.core.llm.model import Model
from trimtab.core.safety.display import shown
from trimtab.core.safety.mask import SecretMask
from trimtab.core.state_record import Notebook
from trimtab.core.workspace import Workspace

# With an address, any other prefix is part of the model's name on an OpenAI-style server.
_PROVIDERS = ("openai", "anthropic", "ollama", "ollama_chat", "azure", "gemini", "openrouter", "hosted_vllm")
_OLLAMA = "http://localhost:11434"
_MAX_COMMAND = 500  # characters, so that it fits on the screen that asks for consent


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
        raise ModelFailure(f"{config}: {error.cause}. Nothing is sent until that is fixed.") from error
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


def own_endpoint(settings: ModelSettings, variables: Mapping[str, str], source: str) -> Endpoint:
    """An address that the operator gave gets no key but the one that `key_env` names."""
    if settings.command:
        if settings.name or settings.base_url:
            raise ModelFailure(f"In {source}, give either `model.command` or `model.name` and its address, not both.")
        return _command_endpoint(settings, source)
    name = settings.name.strip() or "default"
    url = settings.base_url.strip().rstrip("/").removesuffix("/chat/completions")
    provider, slash, rest = name.partition("/")
    provider = provider.lower()
    if url and not (slash and provider in _PROVIDERS):
        provider, rest = "openai", name
    elif not rest:
        raise ModelFailure(f"In {source}, give `model.name` as provider/model, or add `model.base_url`.")
    if provider.startswith("ollama"):
        provider, url = "ollama_chat", url.removesuffix("/v1") or _OLLAMA
    variable = settings.key_env.strip() or ("" if url else f"{provider.upper()}_API_KEY")
    if variable and not variables.get(variable):
        named = variable if variable.isupper() and variable.isidentifier() else "the variable that `key_env` names"
        raise ModelFailure(f"{name} needs a key: set {named}, in the environment or the home's .env.")
    return Endpoint(f"{provider}/{rest}", source, url, variables.get(variable, ""))


def _command_endpoint(settings: ModelSettings, source: str) -> Endpoint:
    """The operator agrees to a command as it is shown, so one that cannot be shown whole is refused."""
    written, setting = settings.command, f"The command in {source}"
    try:
        words = shlex.split(written) if isinstance(written, str) else [str(word) for word in written]
    except ValueError as error:
        raise ModelFailure(f"{setting} cannot be read: {str(error).lower()}.") from error
    command = tuple(os.path.expanduser(word) if word.startswith("~/") else word for word in words)
    line = shlex.join(command)
    if len(line) > _MAX_COMMAND or not line.isprintable() or shown(line) != line:
        raise ModelFailure(
            f"{setting} cannot be shown in full. Keep it to one line of {_MAX_COMMAND} characters, with no secret: "
            "keys belong in the environment."
        )
    program = command[0] if command else ""
    if not shutil.which(program) or ("/" in program and not os.path.isabs(program)):
        raise ModelFailure(f"{setting} starts with `{program}`, which is neither on PATH nor a program's full path.")
    return Endpoint(f"command/{os.path.basename(program)}", source, route=Route.COMMAND, command=command)
