"""Turn Trimtab's own model settings into an endpoint."""

import os
import shlex
import shutil
from collections.abc import Mapping

from trimtab.core.domain.endpoint import Endpoint, Route
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.domain.settings import ModelSettings
from trimtab.core.safety.display import shown

# With an address, any other prefix is part of the model's name on an OpenAI-style server.
_PROVIDERS = ("openai", "anthropic", "ollama", "ollama_chat", "azure", "gemini", "openrouter", "hosted_vllm")
_OLLAMA = "http://localhost:11434"
_MAX_COMMAND = 500  # characters, so that it fits on the screen that asks for consent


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
